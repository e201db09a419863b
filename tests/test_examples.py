"""The examples run: those of docstrings, and the Python and the commands of the README and docs/.

A page's examples run in order, in a home folder that `home` furnishes. A photo, clip or concept
that a command names is made for it. Any other file needs adding to `home`.
"""

import doctest
import importlib
import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import click
import onnx
import pytest
from clips import shots, write_clip
from fakes import picture, write_photos

from suchlike import Library
from suchlike.cli import main
from suchlike.cli.app import app
from suchlike.encoders import catalogue

ROOT = Path(__file__).parents[1]
SNIPPET = re.compile(r"^```py(?:thon)?\n(.*?)^```", re.MULTILINE | re.DOTALL)
MODULES = [
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts)
    for path in sorted(ROOT.glob("src/**/*.py"))
    if ">>> " in path.read_text("utf-8")
]
TEXTS = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}
PAGES = [page for page, text in TEXTS.items() if SNIPPET.search(text)]
SHELL = re.compile(r"^```(?:sh|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ |time )?suchlike ((?:.*\\\n)*.*)", re.MULTILINE)
CALLS = {
    page: [shlex.split(line.replace("\\\n", ""), comments=True) for line in lines]
    for page, text in TEXTS.items()
    if (lines := COMMAND.findall("".join(SHELL.findall(text))))
}
# These never end, or need a cluster, a data set or other weights. They have tests of their own,
# and here only their flags are checked.
NOT_RUN = {"serve", "watch", "evaluate", "--ray", "--encoder", "--ocr", "--says"}
NOT_RUN |= {"--boxes", "--coco", "--yolo", "cars/"}  # That folder is what --yolo writes.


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
    for name in ("inbox", "incoming", "survey", "other-things", "media/card", "Pictures/2024"):
        write_photos(tmp_path / name, 2, ["red", "green"], first_seed=40)
    for name in ("labelled", "checked"):
        write_photos(tmp_path / name, 6, ["red", "blue"], first_seed=50)
    (tmp_path / "mnt/nas").mkdir(parents=True)
    monkeypatch.setattr("send2trash.send2trash", Path.unlink)
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n" * 5))  # For the commands that ask first.
    onnx.save(onnx.helper.make_model(onnx.helper.make_graph([], "empty", [], [])), "model.onnx")

    entry = catalogue.ENTRIES[catalogue.DEFAULT]
    traits = {name: getattr(encoder, name) for name in ("kind", "dimensions", "sizing")}
    entry = replace(entry, info=replace(entry.info, parts=False, **traits))
    monkeypatch.setitem(catalogue.ENTRIES, catalogue.DEFAULT, entry)
    monkeypatch.setattr("suchlike.encoders.onnx.cache.load_cached", lambda *_: encoder)


def test_examples_are_found():
    assert "suchlike.text" in MODULES
    assert {"README.md", "docs/python.md"} <= set(PAGES)
    assert {"README.md", "docs/commands.md"} <= set(CALLS)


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


@pytest.mark.parametrize("page", CALLS)
def test_a_pages_commands_run(page, home, capsys):
    for call in CALLS[page]:
        check_flags(call)
    # An absolute path, such as a drive's, is taken as one inside the home folder.
    calls = [[word.lstrip("/") for word in c] for c in CALLS[page] if not NOT_RUN & set(c)]
    if calls:
        make_what_is_named(calls)
    for call in calls:
        words, target = (call[:-2], call[-1]) if call[-2:-1] == [">"] else (call, None)
        status, (out, err) = main(words), capsys.readouterr()
        assert status == 0, f"suchlike {shlex.join(call)}\n{err}"
        if target:
            Path(target).write_text(out, "utf-8")


def check_flags(call):
    command, words = app, call
    while words and isinstance(command, click.Group) and not words[0].startswith("-"):
        command, words = command.get_command(click.Context(command), words[0]), words[1:]
        assert command, call
    command.make_parser(click.Context(command)).parse_args(list(words))


def make_what_is_named(calls):
    concepts = {"kayaking"}
    for call in calls:
        for before, word in pairwise(call):
            path = Path(word.partition("#")[0])
            if before in ("--concept", "--without"):
                concepts.add(word)
            elif path.suffix == ".jpg" and not path.exists():
                picture("red", sum(bytes(path)), (1000, 600)).save(path)
            elif path.suffix in (".mp4", ".mov") and not path.exists():
                frames = shots((picture("red", 0, (1000, 640)), 2))[:3]
                write_clip(path, frames, times=[0, 60, 70], preset="ultrafast")
    with Library() as library:
        library.index("~/Pictures")
        for concept in concepts:
            library.teach(concept, "trip")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="no systemd")
@pytest.mark.parametrize(("page", "scope"), [("upkeep", "--user"), ("web", "--system")])
def test_systemd_accepts_a_pages_unit(page, scope, tmp_path):
    text = re.search(r"```ini\n([^`]*)", TEXTS[f"docs/{page}.md"])[1]
    unit = tmp_path / "suchlike.service"
    unit.write_text(re.sub(r"(?<=ExecStart=)\S+/suchlike", sys.executable, text))
    checked = subprocess.run(
        ["systemd-analyze", scope, "verify", unit],
        env={"HOME": tmp_path, "XDG_RUNTIME_DIR": tmp_path, "PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr
