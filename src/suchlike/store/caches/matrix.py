"""The matrix that a search scans, and the library's statistics: caches that follow the database."""

import sqlite3
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike import archive
from suchlike.atomic import replacing
from suchlike.errors import SuchlikeError
from suchlike.learn.background import Background
from suchlike.store.caches.segments import ScanWeights, Segment
from suchlike.store.database import Database
from suchlike.store.tables import contents
from suchlike.store.tables.vectors import (
    Ids,
    Vectors,
    id_array,
    normalised,
    read_range,
    read_vectors,
)

SEGMENT_ROWS = 16384
_LAYOUT = 1


@dataclass(frozen=True)
class Snapshot:
    """The vectors as of one transaction. Use it inside that transaction."""

    database: Database
    generation: int
    dimensions: int
    normalisation: str
    threads: int
    segments: dict[int, Segment]
    copies: NDArray[np.int32]  # By content id: how many files have it.
    background: Background

    @cached_property
    def ids(self) -> Ids:
        """The contents that some file has."""
        return np.flatnonzero(self.copies)

    @cached_property
    def live_copies(self) -> NDArray[np.int32]:
        return self.copies[self.ids]

    @cached_property
    def total(self) -> int:
        return int(self.copies.sum())

    def pool(self, ids: Ids | None = None) -> "StoredPool":
        return StoredPool(self, self.ids if ids is None else ids)

    def vectors(self, ids: Ids) -> Vectors:
        with self.database.read() as connection:
            return normalised(read_vectors(connection, ids, self.dimensions), self.normalisation)


@dataclass(frozen=True)
class StoredPool:
    """Some of the library's contents, in ascending order of id, as `learn.pool.Pool` has them."""

    snapshot: Snapshot
    ids: Ids

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: NDArray[Any]) -> Vectors:
        return self.snapshot.vectors(self.ids[rows])

    def dot(self, weights: NDArray[Any], start: int = 0, stop: int | None = None) -> Vectors:
        ids = self.ids[start:stop]
        # Column by column in memory, since callers work on one column at a time.
        out = np.empty((len(ids), weights.shape[1]), np.float32, order="F")
        if not out.size:
            return out
        prepared = ScanWeights.of(np.asarray(weights, np.float32))

        def multiply(number: int) -> None:
            first = number * SEGMENT_ROWS
            part = slice(*np.searchsorted(ids, (first, first + SEGMENT_ROWS)))
            if part.stop > part.start:
                self.snapshot.segments[number].dot(prepared, ids[part] - first, out[part])

        numbers = range(ids[0] // SEGMENT_ROWS, ids[-1] // SEGMENT_ROWS + 1)
        _share_out(multiply, numbers, self.snapshot.threads)
        return out

    def rows_of(self, ids: list[int]) -> Ids:
        """The rows of those of `ids` that are here."""
        wanted = np.array(sorted(set(ids)), np.int64)
        rows = np.searchsorted(self.ids, wanted)
        rows = rows[rows < len(self.ids)]
        return np.extract(self.ids[rows] == wanted[: len(rows)], rows)


def _share_out(job: Callable[[int], None], numbers: Sequence[int], threads: int) -> None:
    """Run a job for each number. This thread takes part, as waking it for each result is slow."""
    waiting = iter(numbers)

    def work() -> None:
        for number in waiting:
            job(number)

    with ThreadPoolExecutor(threads) as workers:
        others = [workers.submit(work) for _ in range(min(threads, len(numbers)) - 1)]
        work()
    for other in others:
        other.result()


class Matrix:
    """Brings the caches up to date when asked, at a cost that follows what has changed."""

    def __init__(self, database: Database, folder: Path, threads: int) -> None:
        self._database = database
        self._folder = folder
        self._threads = threads
        self._lock = threading.Lock()
        self._latest: Snapshot | None = None

    def snapshot(self, dimensions: int, normalisation: str) -> Snapshot:
        with self._database.read() as connection, self._lock:
            settings = self._database.settings()
            latest = self._latest
            state = (settings["generation"], dimensions, normalisation)
            if latest and (latest.generation, latest.dimensions, latest.normalisation) == state:
                return latest
            source = _Source(connection, settings["epoch"], dimensions, normalisation)
            segments = self._segments(source, latest.segments if latest else {})
            copies = np.zeros(contents.last_id(connection) + 1, np.int32)
            for number, segment in segments.items():
                copies[number * SEGMENT_ROWS :][: len(segment.scales)] = segment.present
            ids, counts = map(id_array, contents.unusual_counts(connection))
            copies[ids] = counts
            self._latest = Snapshot(
                self._database,
                *state,
                self._threads,
                segments,
                copies,
                self._statistics(source, copies > 0),
            )
            return self._latest

    def _segments(self, source: "_Source", known: dict[int, Segment]) -> dict[int, Segment]:
        segments = {}
        last = contents.last_id(source.connection)
        while last:
            number, offset = divmod(last, SEGMENT_ROWS)
            first, stamp = last - offset, source.stamp(last)
            path = self._folder / f"{number}.int8"
            segment = known.get(number)
            if segment is None or segment.stamp != stamp:
                segment = Segment.open(path, stamp, offset + 1, source.dimensions)
            if segment is None:
                ids, vectors = read_range(source.connection, first, last + 1, source.dimensions)
                if last not in ids:
                    raise sqlite3.DatabaseError("a vector is missing")
                segment = Segment.build(
                    stamp, ids - first, normalised(vectors, source.normalisation)
                )
                segment.save(path)
            segments[number] = segment
            last = contents.last_id(source.connection, below=first)
        for path in self._folder.glob("*.int8"):
            if path.stem.isdecimal() and int(path.stem) not in segments:
                with suppress(OSError):
                    path.unlink()
        return segments

    def _statistics(self, source: "_Source", live: NDArray[np.bool_]) -> Background:
        """Those of the live contents: the saved ones, plus what came and less what went."""
        if not live.any():
            return Background(source.dimensions)
        path = self._folder / "statistics"
        background, counted = Background(source.dimensions), np.zeros_like(live)
        with suppress(OSError, ValueError):
            header, arrays = archive.unpack(path.read_bytes())
            if header["stamp"] == source.stamp(header["last"]):
                saved = np.unpackbits(arrays.pop("counted"), count=len(live)).view(np.bool_)
                # Subtracting most of a sum would leave little but its rounding errors.
                if np.count_nonzero(saved & ~live) < np.count_nonzero(saved & live):
                    background, counted = Background.from_arrays(arrays), saved
        if np.array_equal(counted, live):
            return background
        background = background + source.statistics(np.flatnonzero(live & ~counted))
        background = background - source.statistics(np.flatnonzero(counted & ~live))
        header = {"last": len(live) - 1, "stamp": source.stamp(len(live) - 1)}
        with suppress(SuchlikeError), replacing(path, durable=False) as file:
            file.write(
                archive.pack(header, background.to_arrays() | {"counted": np.packbits(live)})
            )
        return background


@dataclass(frozen=True)
class _Source:
    connection: sqlite3.Connection
    epoch: str
    dimensions: int
    normalisation: str

    def stamp(self, last: int) -> str:
        """Names the vectors up to an id. Within an epoch they are only ever added to.

        The digest tells apart a database that was restored from a backup and then grew differently.
        """
        content = contents.by_id(self.connection, last)
        digest = content.digest.hex() if content else ""
        return f"{_LAYOUT} {self.epoch} {self.normalisation} {last} {digest}"

    def statistics(self, ids: Ids) -> Background:
        background = Background(self.dimensions)
        for start in range(0, len(ids), 4096):
            vectors = read_vectors(self.connection, ids[start : start + 4096], self.dimensions)
            background.update(normalised(vectors, self.normalisation))
        return background
