"""The rows of saved concepts and their examples."""

import json
import os
import sqlite3
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from suchlike.learn.parts import packed_size
from suchlike.photos.excerpt import Excerpt
from suchlike.photos.geometry import Box
from suchlike.store.tables.vectors import Vectors


@dataclass(frozen=True, eq=False)
class EncodedExample:
    """An example that has been read: all that is needed of it once its file is gone."""

    path: Path
    box: Box | None
    digest: bytes
    width: int
    height: int
    vector: Vectors  # Not normalised.
    excerpt: Excerpt | None = None
    negative: bool = False
    suspect: bool = False
    id: int | None = None  # Once it is saved.
    parts: bytes | None = None  # Packed. With a box, those of what is inside it.
    time: float | None = None  # Of a clip's frame. Without it, the middle one stands for the clip.

    @property
    def identity(self) -> tuple[bytes, Box | None, float | None]:
        return self.digest, self.box, self.time


@dataclass(frozen=True)
class StoredConcept:
    name: str
    samples: tuple[EncodedExample, ...]
    strictness: float = 0.0
    zoom: int | Literal["all"] | None = None
    library_size: int = 0
    detector: bytes = b""
    zoom_detector: bytes | None = None

    def accusing(self, suspects: Sequence[EncodedExample]) -> "StoredConcept":
        """With just these of its samples marked as suspects."""
        samples = (replace(sample, suspect=sample in suspects) for sample in self.samples)
        return replace(self, samples=tuple(samples))


def key(name: str) -> str:
    """A name is the same whether its accents are composed or not."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def names(connection: sqlite3.Connection) -> list[str]:
    return [name for (name,) in connection.execute("SELECT name FROM concepts ORDER BY key")]


def load(connection: sqlite3.Connection, name: str, *, pixels: bool) -> StoredConcept | None:
    row = connection.execute(
        "SELECT id, name, strictness, zoom, library_size, detector, zoom_detector FROM concepts "
        "WHERE key = ?",
        (key(name),),
    ).fetchone()
    if row is None:
        return None
    examples = connection.execute(
        "SELECT id, path, digest, width, height, box, negative, suspect, vector, parts, "
        f"detail_box, {'overview, detail' if pixels else 'NULL, NULL'} "
        "FROM examples WHERE concept_id = ? ORDER BY id",
        (row[0],),
    )
    samples = []
    for id, path, digest, width, height, box, negative, suspect, vector, parts, *kept in examples:
        try:
            box, (detail_box, overview, detail) = _box(box), kept
            excerpt = overview and Excerpt(width, height, box, overview, detail, _box(detail_box))
            vector = np.frombuffer(vector, "<f4")
            if parts is not None and len(parts) != packed_size(len(vector)):
                raise ValueError("its parts have the wrong size")
        except (TypeError, ValueError) as error:
            raise sqlite3.DatabaseError("an example cannot be read") from error
        place = Path(os.fsdecode(path))
        samples.append(
            EncodedExample(
                place,
                box,
                digest,
                width,
                height,
                vector,
                excerpt,
                bool(negative),
                bool(suspect),
                id,
                parts,
            )
        )
    return StoredConcept(row[1], tuple(samples), *row[2:])


def save(connection: sqlite3.Connection, concept: StoredConcept) -> None:
    """Add a concept, or replace the one of that name. Examples keep their ids."""
    connection.execute(
        """INSERT INTO concepts (key, name, strictness, zoom, library_size, detector, zoom_detector)
        VALUES (:key, :name, :strictness, :zoom, :library_size, :detector, :zoom_detector)
        ON CONFLICT (key) DO UPDATE SET strictness = :strictness, zoom = :zoom,
            library_size = :library_size, detector = :detector, zoom_detector = :zoom_detector""",
        vars(concept) | {"key": key(concept.name)},
    )
    query = "SELECT id FROM concepts WHERE key = ?"
    (id,) = connection.execute(query, (key(concept.name),)).fetchone()
    connection.execute("DELETE FROM examples WHERE concept_id = ?", (id,))
    connection.executemany(
        "INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(sample.id, id, *_columns(sample)) for sample in concept.samples],
    )


def rename(connection: sqlite3.Connection, old: str, new: str) -> None:
    query = "UPDATE concepts SET key = ?, name = ? WHERE key = ?"
    connection.execute(query, (key(new), new, key(old)))


def delete(connection: sqlite3.Connection, name: str) -> None:
    # The pictures of a forgotten concept should not linger in the file's free pages.
    connection.execute("PRAGMA secure_delete = ON")
    connection.execute("DELETE FROM concepts WHERE key = ?", (key(name),))


def _columns(sample: EncodedExample) -> Sequence[object]:
    excerpt = sample.excerpt
    return (
        os.fsencode(sample.path),
        sample.digest,
        sample.width,
        sample.height,
        _text(sample.box),
        sample.negative,
        sample.suspect,
        sample.vector.astype("<f4").tobytes(),
        *((_text(excerpt.detail_box), excerpt.overview, excerpt.detail) if excerpt else [None] * 3),
        sample.parts,
    )


def _text(box: Box | None) -> str | None:
    return json.dumps([int(side) for side in box]) if box else None


def _box(text: str | None) -> Box | None:
    return Box(*json.loads(text)) if text else None
