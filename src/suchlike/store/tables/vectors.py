"""Vectors in the database: a length and a float16 direction, so any normalisation can follow."""

import json
import sqlite3
import zlib
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import unit
from suchlike.store.tables.spaces import SPACE_ID

Vectors = NDArray[np.float32]
Ids = NDArray[np.int64]


def _split(vector: Vectors) -> tuple[float, bytes]:
    length = float(np.linalg.norm(vector.astype(np.float64)))
    return length, (vector / (length or 1.0)).astype("<f2").tobytes()


def as_stored(vector: Vectors) -> Vectors:
    """A vector as it would come back, so that a photo scores the same, indexed or not."""
    length, direction = _split(vector)
    return np.frombuffer(direction, "<f2").astype(np.float32) * np.float32(length)


def normalised(vectors: Vectors, normalisation: str) -> Vectors:
    if normalisation == "none":
        return vectors
    if normalisation == "l2":
        return np.asarray(unit(vectors), np.float32)
    sizes = np.abs(vectors).sum(axis=1)
    return np.asarray(vectors / np.where(sizes > 0, sizes, np.float32(1))[:, None], np.float32)


def id_array(joined: str) -> Ids:
    """The numbers in a result of SQLite's group_concat."""
    return np.fromstring(joined, dtype=np.int64, sep=",")


def sealed(packed: bytes) -> bytes:
    """Packed parts as they are stored."""
    return packed + _checksum(packed)


def save_vector(
    connection: sqlite3.Connection, space_id: int, picture_id: int, vector: NDArray[Any]
) -> None:
    """Save a vector, or packed parts as an array of bytes. One that is there already stays."""
    length: float | None
    if vector.dtype == np.uint8:
        length, data = None, sealed(vector.tobytes())
    else:
        length, data = _split(vector)
    query = "INSERT INTO vectors VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING"
    connection.execute(query, (picture_id, space_id, length, data))


def read_vectors(
    connection: sqlite3.Connection, kind: str, ids: Ids, dimensions: int
) -> tuple[Ids, Vectors]:
    """Those of these pictures that have a vector, in the order given, and the vectors as made."""
    return _decoded(_rows(connection, kind, ids), dimensions)


def read_parts(connection: sqlite3.Connection, kind: str, ids: Ids) -> dict[int, bytes]:
    """The packed parts of those of these pictures that have some, in the order given."""
    found = {}
    for id, _, data in _rows(connection, kind, ids):
        if not _is_whole(data):
            raise sqlite3.DatabaseError("a photo's parts are not as they were saved")
        found[id] = data[:-4]
    return found


def owners(connection: sqlite3.Connection, kind: str, among: range | Ids) -> tuple[Ids, Ids]:
    """The pictures that have a vector of this kind, and their contents.

    They are `among` a range of picture ids, or those of some contents.
    """
    if isinstance(among, range):
        test = f"picture_id >= {among.start} AND picture_id < {among.stop}"
    else:
        test = "content_id IN (SELECT value FROM json_each(:contents))"
    joined = connection.execute(
        f"""SELECT coalesce(group_concat(id), ''), coalesce(group_concat(content_id), '')
        FROM vectors JOIN pictures ON id = picture_id WHERE {test} AND space_id = {SPACE_ID}""",
        {
            "kind": kind,
            "contents": None if isinstance(among, range) else json.dumps(among.tolist()),
        },
    ).fetchone()
    ids, contents = map(id_array, joined)
    order = np.argsort(ids, kind="stable")
    return ids[order], contents[order]


def unsound(connection: sqlite3.Connection) -> list[int]:
    """The row ids of all vectors, in any space, that are not as they were saved."""
    found = []
    rows = connection.execute("SELECT rowid, length, data FROM vectors")
    while batch := rows.fetchmany(4096):
        by_size = defaultdict(list)
        for id, length, data in batch:
            if isinstance(data, bytes) and length is not None:
                by_size[len(data)].append((id, length, data))
            elif not _is_whole(data):
                found.append(id)
        for size, alike in by_size.items():
            if not _decodes(alike, size // 2):
                found += [row[0] for row in alike if not _decodes([row], size // 2)]
    return found


def _is_whole(parts: object) -> bool:
    return isinstance(parts, bytes) and len(parts) > 4 and _checksum(parts[:-4]) == parts[-4:]


def _decodes(rows: list[tuple[int, float, bytes]], dimensions: int) -> bool:
    try:
        _decoded(rows, dimensions)
    except sqlite3.DatabaseError:
        return False
    return dimensions > 0


def _rows(connection: sqlite3.Connection, kind: str, ids: Ids) -> list[tuple[int, float, bytes]]:
    # The list is the outer loop of a cross join, which keeps its order.
    query = f"""SELECT picture_id, length, data FROM json_each(:ids) CROSS JOIN vectors
        ON picture_id = value AND space_id = {SPACE_ID}"""
    return connection.execute(query, {"kind": kind, "ids": json.dumps(ids.tolist())}).fetchall()


def _checksum(packed: bytes) -> bytes:
    return zlib.crc32(packed).to_bytes(4, "little")


def _decoded(rows: list[tuple[int, float, bytes]], dimensions: int) -> tuple[Ids, Vectors]:
    ids, lengths, directions = zip(*rows, strict=True) if rows else ((), (), ())
    try:
        halves = np.frombuffer(b"".join(directions), "<f2").reshape(len(ids), dimensions)
        vectors = halves.astype(np.float32)
        scales = np.array(lengths, np.float32)
    except (TypeError, ValueError) as error:
        raise sqlite3.DatabaseError("a vector has the wrong size") from error
    # SQLite keeps no checksums, but damage seldom leaves a direction at unit length.
    squares = np.einsum("nd,nd->n", vectors, vectors)
    if not (np.isfinite(scales).all() and (np.abs(squares - (scales > 0)) < 0.004).all()):
        raise sqlite3.DatabaseError("a vector is not as it was saved")
    vectors *= scales[:, None]
    return np.array(ids, np.int64), vectors
