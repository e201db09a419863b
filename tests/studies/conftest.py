import csv

import pytest

from suchlike.cli import main
from suchlike.encoders.catalogue import ENTRIES, EncoderInfo, Entry


@pytest.fixture(autouse=True)
def _own_vector_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUCHLIKE_STUDY_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def fake(encoder, monkeypatch):
    """The fake encoder, which the studies can then ask for by the name "fake"."""
    info = EncoderInfo("fake", encoder.kind, encoder.dimensions, encoder.sizing, None)
    monkeypatch.setitem(ENTRIES, "fake", Entry(info))
    monkeypatch.setattr("suchlike.studies.vectors.load_encoder", lambda name, **options: encoder)
    return encoder


@pytest.fixture
def evaluate(fake, tmp_path, capsys):
    """Run `suchlike evaluate` into `tmp_path/out`. Returns the status, output and errors."""

    def run(*arguments):
        usual = ["--out", str(tmp_path / "out"), "--encoder", "fake", "--threads", "1"]
        status = main(["evaluate", arguments[0], *usual, *map(str, arguments[1:])])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path):
    """The rows of a CSV file in `tmp_path/out`."""

    def read(name):
        with (tmp_path / "out" / name).open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    return read
