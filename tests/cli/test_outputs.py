"""No command writes over the library's own files, or over a file of another kind."""

import os
import zipfile

import numpy as np
import pytest

from suchlike import InputError, Library, archive


@pytest.fixture
def writers(taught, folder):
    return {
        "concept": ("concepts", "export", "red"),
        "gallery": ("find", "--concept", "red", "--top", "1", "--html"),
        "vectors": ("embed", folder / "red/0.jpg", "--out"),
    }


def test_the_librarys_own_files_are_never_written(cli, writers, tmp_path, encoder):
    library = tmp_path / "library"
    (tmp_path / "link").symlink_to(library / "library.sqlite")
    (tmp_path / "there").symlink_to(library)
    names = ("library.sqlite", "library.sqlite-wal", "indexing.lock", "cache/new")
    own = [*(library / name for name in names), tmp_path / "link", tmp_path / "there/cache/new"]
    before = (library / "library.sqlite").read_bytes()
    for command in writers.values():
        for path in own:
            assert "part of the library" in cli(*command, path, status=1).err
    assert (
        "part of the library" in cli("find", "--concept", "red", "--copy-to", own[3], status=1).err
    )
    with Library(library, encoder=encoder) as opened, pytest.raises(InputError, match="part of"):
        opened.export_concept("red", own[0])
    assert (library / "library.sqlite").read_bytes() == before
    cli("concepts", "export", "red", library / "red.concept")


def test_the_library_may_be_named_after_the_file(cli, tmp_path):
    other = tmp_path / "other"
    ran = cli("embed", "a.jpg", "--out", other / "library.sqlite", "--library", other, status=1)
    assert "part of the library" in ran.err


def test_a_file_is_replaced_only_by_one_of_its_kind(cli, writers, tmp_path):
    for kind, command in writers.items():
        (tmp_path / kind).touch()  # As mktemp leaves it.
        cli(*command, tmp_path / kind)
    (tmp_path / "notes.txt").write_text("Dear diary")
    (tmp_path / "model").write_bytes(archive.pack({"format": "other"}, {"a": np.zeros(3)}))
    with zipfile.ZipFile(tmp_path / "thesis.docx", "w") as file:
        file.writestr("word/document.xml", "<words/>")
    for kind, command in writers.items():
        for other in {*writers, "notes.txt", "model", "thesis.docx"} - {kind}:
            before = (tmp_path / other).read_bytes()
            assert "Will not write over" in cli(*command, tmp_path / other, status=1).err
            assert (tmp_path / other).read_bytes() == before
        cli(*command, tmp_path / kind)
        cli(*command, os.devnull)
