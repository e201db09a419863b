import os
import sqlite3
from contextlib import closing

import pytest

from suchlike import Library, SuchlikeError
from suchlike.store import location, migrations
from suchlike.store.database import Database


@pytest.fixture
def folder(tmp_path):
    with closing(Database(tmp_path / "library")) as database:
        database.set(note="kept")
    return tmp_path / "library"


def test_reading_makes_nothing_on_disk(tmp_path):
    with Library(tmp_path / "new") as library:
        assert (library.status().photos, library.index().added, library.concepts()) == (0, 0, [])
    assert not (tmp_path / "new").exists()


def test_a_newer_library_is_refused_and_left_alone(folder):
    with closing(sqlite3.connect(folder / "library.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (folder / "library.sqlite").read_bytes()
    with pytest.raises(SuchlikeError, match="newer version"):
        Library(folder)
    assert (folder / "library.sqlite").read_bytes() == before


def test_a_migration_runs_once_and_all_or_nothing(folder, monkeypatch):
    step = "UPDATE settings SET value = value || '!' WHERE name = 'note'"
    released = list(migrations.MIGRATIONS)
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, (step, "NOT SQL")])
    with pytest.raises(SuchlikeError):
        Database(folder).settings()
    monkeypatch.setattr(migrations, "MIGRATIONS", [*released, (step,)])
    for _ in range(2):
        with closing(Database(folder)) as database:
            assert database.settings()["note"] == "kept!"


def test_a_read_only_library_is_refused(folder, monkeypatch):
    # The superuser may write anywhere, so permissions cannot show this on every machine.
    monkeypatch.setattr(os, "access", lambda path, mode: not mode & os.W_OK)
    with pytest.raises(SuchlikeError, match="read-only"):
        Library(folder)


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "fuse.sshfs"])
def test_a_library_on_a_network_drive_is_refused(tmp_path, monkeypatch, kind):
    share = tmp_path.resolve() / "my share"
    (share / "local").mkdir(parents=True)
    point = str(share).replace(" ", r"\040")
    table = f"/dev/a / ext4 rw 0 0\nnas:/x {point} {kind} rw 0 0\n/dev/b {point}/local xfs rw 0 0\n"
    monkeypatch.setattr(location, "_mounts", lambda: location.parse_mounts(table))
    with pytest.raises(SuchlikeError, match=f"network file system .{kind}"):
        Library(share / "library")
    Library(share / "local" / "library").close()


def test_a_read_sees_one_state_while_another_connection_writes(folder):
    with closing(Database(folder)) as reader, closing(Database(folder)) as writer:
        with reader.read():
            writer.set(note="changed")
            assert reader.settings()["note"] == "kept"
        assert reader.settings()["note"] == "changed"
