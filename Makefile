PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo check test constraints

# Through the environment, so that a folder's name needs no quoting rules of ours.
export PHOTOS

demo: $(VENV)/.demo
	$(BIN)/python scripts/demo.py $(if $(PHOTOS),"$$PHOTOS")

check: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Three processes, since many tests wait for a program that they have started.
test: check
	$(BIN)/python -m compileall -q src  # Once, and not in each process that the tests start.
	$(BIN)/pytest --numprocesses 3

constraints: $(VENV)/.dev
	$(BIN)/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo $(VENV)/.dev: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
