"""A damaged cache is rebuilt. A damaged database is reported, and left as it is."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from fakes import FakeEncoder, picture

from suchlike import Library
from suchlike.errors import LibraryError

DAMAGE = {
    "emptied": lambda data: b"",
    "halved": lambda data: data[: len(data) // 2],
    "noise": lambda data: random.Random(0).randbytes(len(data)),
    "zeros after the start": lambda data: data[:4096].ljust(len(data), b"\0"),
}


def flip_a_late_byte(data):
    return data[:-200] + bytes([data[-200] ^ 0x40]) + data[-199:]


@pytest.fixture
def path(folder, tmp_path):
    picture("blue", 99).save(tmp_path / "outside.jpg")
    with Library(tmp_path / "library", encoder=FakeEncoder()) as library:
        library.index(folder)
        library.teach("blue", folder / "blue")
        return library.path


def ranking(path):
    with Library(path, encoder=(encoder := FakeEncoder())) as library:
        results = library.find(path.parent / "outside.jpg", all=True)
    assert len(encoder.seen) <= 1
    return [(match.path, match.score) for match in results]


@pytest.mark.parametrize("damage", [*DAMAGE.values(), flip_a_late_byte], ids=[*DAMAGE, "one byte"])
def test_every_cache_is_rebuilt(path, damage):
    before = ranking(path)
    caches = {file: file.read_bytes() for file in (path / "cache").rglob("*") if file.is_file()}
    assert len(caches) >= 2
    for file, data in caches.items():
        file.write_bytes(damage(data))
    assert ranking(path) == before
    assert all(file.read_bytes() == data for file, data in caches.items() if file.suffix == ".int8")


def test_the_cache_may_be_deleted_or_be_unusable(path):
    before = ranking(path)
    shutil.rmtree(path / "cache")
    assert ranking(path) == before
    shutil.rmtree(path / "cache")
    (path / "cache").write_text("not a folder")
    assert ranking(path) == before


def test_a_database_restored_from_a_backup_does_not_use_newer_caches(path, folder, expect_whole):
    backup = (path / "library.sqlite").read_bytes()
    for colour in ("red", "green"):
        (path / "library.sqlite").write_bytes(backup)
        picture(colour, 70).save(folder / "new.jpg")
        with Library(path, encoder=FakeEncoder()) as library:
            library.index()
        expect_whole(path, folder)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_database_is_reported_and_never_replaced(path, folder, damage):
    file = path / "library.sqlite"
    file.write_bytes(damaged := DAMAGE[damage](file.read_bytes()))
    for call in (Library.status, lambda it: it.index(folder), lambda it: it.find(concept="blue")):
        with (
            pytest.raises(LibraryError, match=r"library\.sqlite is damaged"),
            Library(path, encoder=FakeEncoder()) as library,
        ):
            call(library)
        assert file.read_bytes() == damaged


def test_any_one_lost_page_gives_the_right_answer_or_a_plain_error(path):
    file, reported = path / "library.sqlite", 0
    before, sound = ranking(path), file.read_bytes()
    for start in range(0, len(sound), 4096):
        file.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        shutil.rmtree(path / "cache/matrix", ignore_errors=True)
        try:
            assert ranking(path) == before
        except LibraryError as error:
            assert "is damaged" in str(error)
            reported += 1
    assert reported


def test_zeros_inside_a_stored_vector_are_reported(path):
    with closing(sqlite3.connect(path / "library.sqlite")) as connection, connection:
        (direction,) = connection.execute("SELECT data FROM vectors WHERE rowid = 7").fetchone()
        damaged = bytes(64) + direction[64:]
        connection.execute("UPDATE vectors SET data = ? WHERE rowid = 7", (damaged,))
    with pytest.raises(LibraryError, match="is damaged"):
        ranking(path)
