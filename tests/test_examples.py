"""Every example in a docstring runs, and so does every Python snippet in the README and docs/.

A page's snippets run in order, as one program, in a home folder that `home` furnishes. A snippet
that names another file needs it added there.
"""

import doctest
import importlib
import re
from dataclasses import replace
from pathlib import Path

import onnx
import pytest
from fakes import write_photos

from suchlike.encoders import catalogue

ROOT = Path(__file__).parents[1]
SNIPPET = re.compile(r"^```py(?:thon)?\n(.*?)^```", re.MULTILINE | re.DOTALL)
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    for path in sorted(ROOT.glob("src/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]
PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    if SNIPPET.search(path.read_text("utf-8"))
]


@pytest.fixture
def home(tmp_path, monkeypatch, encoder, words):
    """The files that the docs speak of, and the fake encoder under the default one's name."""
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    write_photos(tmp_path / "Pictures")
    write_photos(tmp_path / "sorted", 6, ["red", "blue"], first_seed=10)
    for name, colour in (("trip", "red"), ("new-batch", "blue")):
        write_photos(tmp_path, 4, [colour])[colour][0].parent.rename(name)
    write_photos(tmp_path / "examples", 4, ["red", "blue"], first_seed=20)
    write_photos(tmp_path / "heap", 8, ["red", "blue", "green"], first_seed=30)
    onnx.save(onnx.helper.make_model(onnx.helper.make_graph([], "empty", [], [])), "model.onnx")

    entry = catalogue.ENTRIES[catalogue.DEFAULT]
    traits = {name: getattr(encoder, name) for name in ("kind", "dimensions", "sizing")}
    entry = replace(entry, info=replace(entry.info, parts=False, **traits))
    monkeypatch.setitem(catalogue.ENTRIES, catalogue.DEFAULT, entry)
    monkeypatch.setattr("suchlike.encoders.onnx.cache.load_cached", lambda *_: encoder)


def test_examples_are_found():
    assert "suchlike.text" in MODULES
    assert {"README.md", "docs/python.md"} <= set(PAGES)


@pytest.mark.parametrize("name", MODULES)
def test_a_modules_examples_give_what_they_show(name):
    failed, attempted = doctest.testmod(importlib.import_module(name))
    assert attempted and not failed


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_snippets_run(page, home):
    text, names = (ROOT / page).read_text("utf-8"), {"__name__": "__main__"}
    for snippet in SNIPPET.finditer(text):
        above = "\n" * text.count("\n", 0, snippet.start(1))  # So a traceback has the page's lines.
        exec(compile(above + snippet[1], ROOT / page, "exec"), names)
