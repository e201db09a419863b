"""Vectors in the database: a length and a float16 direction, so any normalisation can follow."""

import json
import sqlite3

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import unit
from suchlike.store.tables.contents import new_epoch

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


def save_vector(connection: sqlite3.Connection, id: int, vector: Vectors) -> None:
    connection.execute("INSERT INTO vectors VALUES (?, ?, ?)", (id, *_split(vector)))


def read_vectors(connection: sqlite3.Connection, ids: Ids, dimensions: int) -> Vectors:
    """The vectors of these contents, in this order, not normalised."""
    wanted, order = np.unique(ids, return_inverse=True)
    found, vectors = _read(
        connection,
        "IN (SELECT value FROM json_each(?))",
        (json.dumps(wanted.tolist()),),
        dimensions,
    )
    if len(found) != len(wanted):
        raise sqlite3.DatabaseError("a vector is missing")
    return vectors[order]


def read_range(
    connection: sqlite3.Connection, start: int, stop: int, dimensions: int
) -> tuple[Ids, Vectors]:
    return _read(connection, ">= ? AND id < ?", (start, stop), dimensions)


def _read(
    connection: sqlite3.Connection, test: str, values: tuple[object, ...], dimensions: int
) -> tuple[Ids, Vectors]:
    query = f"SELECT id, length, direction FROM vectors WHERE id {test} ORDER BY id"
    rows = connection.execute(query, values).fetchall()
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


def save_next_vector(connection: sqlite3.Connection, id: int, kind: str, vector: Vectors) -> None:
    connection.execute("REPLACE INTO next_vectors VALUES (?, ?, ?, ?)", (id, kind, *_split(vector)))


def without_next_vector(connection: sqlite3.Connection, kind: str) -> list[int]:
    """The contents in use that have no vector of this kind yet."""
    rows = connection.execute(
        "SELECT id FROM contents WHERE copies > 0 "
        "AND id NOT IN (SELECT id FROM next_vectors WHERE kind = ?)",
        (kind,),
    )
    return [id for (id,) in rows]


def adopt_next_vectors(connection: sqlite3.Connection, kind: str) -> None:
    """Replace all vectors. A file whose content has none of the new kind is left to be indexed."""
    left = "NOT IN (SELECT id FROM next_vectors WHERE kind = ?)"
    connection.execute("UPDATE directories SET signature = NULL")
    connection.execute(
        f"DELETE FROM files WHERE content_id NOT NULL AND content_id {left}", (kind,)
    )
    connection.execute(f"DELETE FROM contents WHERE id {left}", (kind,))
    connection.execute("DELETE FROM vectors")
    connection.execute("INSERT INTO vectors SELECT id, length, direction FROM next_vectors")
    connection.execute("DELETE FROM next_vectors")
    new_epoch(connection)
