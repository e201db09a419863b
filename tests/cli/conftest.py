import json
import os
import sys
from typing import NamedTuple

import pytest

import suchlike
from suchlike.cli import main


class Ran(NamedTuple):
    status: int
    out: bytes
    err: str

    @property
    def text(self):
        return self.out.decode()

    @property
    def rows(self):
        return [json.loads(line) for line in self.text.splitlines()]

    @property
    def paths(self):
        return [os.fsdecode(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsysbinary, monkeypatch, encoder):
    """Run a command in this process, with the fake encoder, and check its exit status."""
    real = suchlike.Library

    def with_fake(path=None, **options):
        return real(path, **{**options, "encoder": options.get("encoder") or encoder})

    monkeypatch.setattr(suchlike, "Library", with_fake)
    monkeypatch.setattr("suchlike.cli.terminal.FIRST_LINE_DELAY", 3600)

    def run(*arguments, status=0, terminal=False):
        with monkeypatch.context() as patch:
            patch.setattr("suchlike.cli.output.is_terminal", lambda s: terminal and s is sys.stdout)
            ended = main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        assert ended == status, err.decode()
        return Ran(ended, out, err.decode())

    return run


@pytest.fixture
def folder(photos, tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def taught(cli, photos, folder):
    """An indexed library that knows red and blue."""
    cli("index", folder)
    for colour in ("red", "blue"):
        cli("teach", colour, *photos[colour][:4])
