"""What is encoded of each content: a photo's one picture, or some frames of a clip."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import xxhash

from suchlike.photos.geometry import Box
from suchlike.store.tables.files import OUTDATED

STAMP_BYTES = 16
_AMONG = "IN (SELECT value FROM json_each(?))"


class Place(NamedTuple):
    """Where a picture is in its content. A whole photo has neither a time nor a box."""

    time: float | None = None
    box: Box | None = None


def add_picture(connection: sqlite3.Connection, content_id: int, place: Place) -> int:
    """Add all of a content's pictures one after another, in the order of their times."""
    box = place.box and json.dumps([int(side) for side in place.box])
    query = "INSERT INTO pictures (content_id, time, box) VALUES (?, ?, ?)"
    cursor = connection.execute(query, (content_id, place.time, box))
    assert cursor.lastrowid is not None
    return cursor.lastrowid


def of_content(connection: sqlite3.Connection, digest: bytes) -> dict[Place, int]:
    """The ids of the pictures of the content with this digest, ascending."""
    rows = connection.execute(
        "SELECT pictures.id, time, box FROM pictures JOIN contents ON contents.id = content_id "
        "WHERE digest = ? ORDER BY pictures.id",
        (digest,),
    )
    return {_place(time, box): id for id, time, box in rows}


def whole_at(connection: sqlite3.Connection, digest: bytes, time: float | None) -> int | None:
    """The id of a photo's picture, or of a clip's at just that time."""
    row = connection.execute(
        "SELECT pictures.id FROM pictures JOIN contents ON contents.id = content_id "
        "WHERE digest = ? AND time IS ? AND box IS NULL",
        (digest, time),
    ).fetchone()
    return row[0] if row else None


def places(connection: sqlite3.Connection, ids: Sequence[int]) -> list[Place]:
    rows = connection.execute(
        f"SELECT id, time, box FROM pictures WHERE id {_AMONG} AND coalesce(time, box) NOT NULL",
        (json.dumps(ids),),
    )
    found, whole = {id: _place(time, box) for id, time, box in rows}, Place()
    return [found.get(id, whole) for id in ids]


def digest_of(connection: sqlite3.Connection, id: int) -> bytes:
    """That of a picture's content. Empty if there is no such picture."""
    query = "SELECT digest FROM contents WHERE id = (SELECT content_id FROM pictures WHERE id = ?)"
    row = connection.execute(query, (id,)).fetchone()
    return bytes(row[0]) if row else b""


def stamp_of(connection: sqlite3.Connection, last: int) -> bytes:
    """For a cache by picture id, up to `last`. It changes if the ids may mean other pictures.

    The digest tells apart a database that was put back from a copy, and grew differently.
    """
    [(epoch,)] = connection.execute("SELECT value FROM settings WHERE name = 'epoch'")
    return xxhash.xxh3_128_digest(epoch.encode() + digest_of(connection, last))


def read_again(connection: sqlite3.Connection, content_ids: Iterable[int]) -> None:
    """Drop these contents' pictures and vectors, and have the next indexing read their files."""
    among = json.dumps(list(content_ids))
    connection.execute(f"DELETE FROM pictures WHERE content_id {_AMONG}", (among,))
    connection.execute(f"UPDATE files SET size = ? WHERE content_id {_AMONG}", (OUTDATED, among))
    connection.execute(
        "UPDATE directories SET signature = NULL "
        f"WHERE id IN (SELECT directory_id FROM files WHERE content_id {_AMONG})",
        (among,),
    )


def drop_outdated(connection: sqlite3.Connection, content_id: int) -> bool:
    """Make room for a new reading of a content that a migration has marked. Says if it had."""
    if not connection.execute("DELETE FROM outdated WHERE content_id = ?", (content_id,)).rowcount:
        return False
    connection.execute("DELETE FROM pictures WHERE content_id = ?", (content_id,))
    return True


def _place(time: float | None, box: str | None) -> Place:
    return Place(time, Box(*json.loads(box)) if box else None)


def last_id(connection: sqlite3.Connection) -> int:
    return int(connection.execute("SELECT ifnull(max(id), 0) FROM pictures").fetchone()[0])
