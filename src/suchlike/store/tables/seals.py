"""Checksums of saved concepts, which cannot be computed again as vectors can.

A concept's checksum covers whatever columns it and its examples have. Its second half is for the
pictures, which most commands never read.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import xxhash

_PICTURES = ("overview", "detail")


def seal(connection: sqlite3.Connection, id: int) -> None:
    """Call it after any change to a concept's rows."""
    query = "UPDATE concepts SET checksum = ? WHERE id = ?"
    connection.execute(query, (_checksum(connection, id, pictures=True), id))


def is_intact(connection: sqlite3.Connection, id: int, *, pictures: bool = True) -> bool:
    query = "SELECT CAST(checksum AS BLOB) FROM concepts WHERE id = ?"
    (saved,) = connection.execute(query, (id,)).fetchone() or (None,)
    try:
        return bytes(saved or b"").startswith(_checksum(connection, id, pictures=pictures))
    except sqlite3.DatabaseError:
        return False


@contextmanager
def resealing(connection: sqlite3.Connection, ids: Iterable[int] | None = None) -> Iterator[None]:
    """Change these concepts, or any, in the block. One that was damaged before still shows it."""
    columns = _columns(connection, "concepts")
    if ids is None:
        ids = [id for (id,) in connection.execute("SELECT id FROM concepts")] if columns else []
    sound = [id for id in ids if "checksum" not in columns or is_intact(connection, id)]
    yield
    for id in sound if "checksum" in _columns(connection, "concepts") else ():
        seal(connection, id)


def _checksum(connection: sqlite3.Connection, id: int, *, pictures: bool) -> bytes:
    own = [name for name in _columns(connection, "concepts") if name not in ("id", "checksum")]
    theirs = [name for name in _columns(connection, "examples") if name not in _PICTURES]
    examples = "FROM examples WHERE concept_id = ? ORDER BY id"
    halves = [[(own, "FROM concepts WHERE id = ?"), (theirs, examples)]]
    halves += [[(list(_PICTURES), examples)]] * pictures
    checksum = b""
    for queries in halves:
        digest = xxhash.xxh3_64()
        for columns, source in queries:
            for row in connection.execute(f"SELECT {', '.join(columns)} {source}", (id,)):
                for value in row:
                    data = value if isinstance(value, bytes) else ascii(value).encode()
                    digest.update(len(data).to_bytes(8) + data)
        checksum += digest.digest()
    return checksum


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    return [
        name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))
    ]
