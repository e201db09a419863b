"""The matrix that a search scans, and a space's statistics: caches that follow the database."""

import itertools
import sqlite3
import threading
from contextlib import suppress
from pathlib import Path

import numpy as np

from suchlike import archive
from suchlike.learn.background import Background
from suchlike.store.caches import array_files
from suchlike.store.caches.pools import Mask, Snapshot, places_in
from suchlike.store.caches.segments import Segment
from suchlike.store.database import Database
from suchlike.store.tables import contents, pictures, spaces
from suchlike.store.tables.vectors import Ids, Vectors, id_array, normalised, owners, read_vectors

SEGMENT_BLOCKS = 16
_LAYOUT = 2


class Matrix:
    """Brings one space's caches up to date when asked, at a cost that follows what has changed."""

    rows_a_step = 4096  # Pictures read at a time for the statistics.

    def __init__(
        self,
        database: Database,
        folder: Path,
        threads: int,
        kind: str,
        dimensions: int,
        normalisation: str,
        scanned: bool = True,
    ) -> None:
        """Of a space that is never `scanned`, the matrix only says which pictures have a vector."""
        self._database = database
        self._folder = folder
        self._threads = threads
        self._kind = kind
        self._dimensions = dimensions
        self._normalisation = normalisation
        self._width = dimensions if scanned else 0
        self._lock = threading.Lock()
        self._latest: tuple[tuple[str, int], Snapshot] | None = None

    def snapshot(self) -> Snapshot:
        with self._database.read() as connection, self._lock:
            settings = self._database.settings()
            state = settings["epoch"], settings["generation"]
            if self._latest and self._latest[0] == state:
                return self._latest[1]
            source = f"{_LAYOUT} {state[0]} {self._kind} {self._normalisation} {self._width}"
            copies = np.ones(contents.last_id(connection) + 1, np.int32)
            ids, counts = map(id_array, contents.unusual_counts(connection))
            copies[ids] = counts
            snapshot = Snapshot(
                self._database,
                self._kind,
                self._dimensions,
                self._normalisation,
                self._threads,
                self._segments(connection, source),
                copies,
                lambda snapshot: self._statistics(snapshot, source),
            )
            self._latest = state, snapshot
            return snapshot

    def excerpt(self, content_ids: Ids) -> Snapshot:
        """Of only these contents, straight from the database, at a cost that follows their number.

        Each counts as one file's.
        """
        with self._database.read() as connection:
            ids, owning = owners(connection, self._kind, content_ids)
            segments = [self._build(connection, "", ids, owning, None)] if len(ids) else []
        return Snapshot(
            self._database,
            self._kind,
            self._dimensions,
            self._normalisation,
            self._threads,
            segments,
            np.ones(content_ids.max(initial=0) + 1, np.int32),
            lambda _: self.snapshot().background,
        )

    def _segments(self, connection: sqlite3.Connection, source: str) -> list[Segment]:
        known = {one.stamp: one for one in self._latest[1].segments} if self._latest else {}
        segments = {}
        for number, group in itertools.groupby(
            spaces.blocks(connection, self._kind), lambda block: block.number // SEGMENT_BLOCKS
        ):
            blocks, path = list(group), self._folder / f"{number}.int8"
            stamp = " ".join([source, *(f"{block.number}:{block.stamp}" for block in blocks)])
            count = sum(block.vectors for block in blocks)
            segment = known.get(stamp) or Segment.open(path, stamp, count, self._width)
            if segment is None:
                span = SEGMENT_BLOCKS * spaces.BLOCK
                ids, owning = owners(
                    connection, self._kind, range(number * span, (number + 1) * span)
                )
                if len(ids) != count:
                    raise sqlite3.DatabaseError("a vector is missing")
                segment = self._build(connection, stamp, ids, owning, path)
            segments[path] = segment
        for path in self._folder.glob("*.*"):
            if path.stem.isdecimal() and path not in segments:
                with suppress(OSError):
                    path.unlink()
        return list(segments.values())

    def _build(
        self, connection: sqlite3.Connection, stamp: str, ids: Ids, owning: Ids, path: Path | None
    ) -> Segment:
        """A segment from the database, which is also saved if there is a `path`."""
        vectors = np.zeros((len(ids), 0), np.float32)
        vectors = self._to_count(connection, ids) if self._width else vectors
        if len(vectors) != len(ids):
            raise sqlite3.DatabaseError("a vector is missing")
        segment = Segment.build(stamp, ids, owning, vectors)
        if path:
            segment.save(path)
        return segment

    def _to_count(self, connection: sqlite3.Connection, ids: Ids) -> Vectors:
        _, vectors = read_vectors(connection, self._kind, ids, self._dimensions)
        return normalised(vectors, self._normalisation)

    def _counted(self, snapshot: Snapshot) -> Ids:
        """The pictures that the statistics are of."""
        pool = snapshot.pool()
        return np.extract(pool.leading, pool.ids)

    def _statistics(self, snapshot: Snapshot, source: str) -> Background:
        """The saved ones, plus what came and less what went."""
        ids = self._counted(snapshot)
        if not len(ids):
            return Background(self._dimensions)
        wanted = np.zeros(snapshot.stored[-1] + 1, np.bool_)
        wanted[ids] = True
        path = self._folder / "statistics"
        background, counted = Background(self._dimensions), np.zeros_like(wanted)
        with suppress(ValueError):
            header, arrays = archive.unpack(bytes(array_files.mapped(path, source) or b""))
            last = header["last"]
            if last < len(wanted) and header["stamp"] == self._stamp(last):
                saved = np.unpackbits(arrays.pop("counted"), count=len(wanted)).view(np.bool_)
                gone = np.flatnonzero(saved & ~wanted)
                # What was deleted cannot be subtracted. And subtracting most of a sum would leave
                # little but its rounding errors.
                readable = (places_in(snapshot.stored, gone) >= 0).all()
                if readable and len(gone) < np.count_nonzero(saved & wanted):
                    background, counted = Background.from_arrays(arrays), saved
        if np.array_equal(counted, wanted):
            return background
        background = background + self._of(wanted & ~counted) - self._of(counted & ~wanted)
        header = {"last": int(ids[-1]), "stamp": self._stamp(int(ids[-1]))}
        arrays = background.to_arrays() | {"counted": np.packbits(wanted)}
        array_files.save(path, source, archive.pack(header, arrays))
        return background

    def _stamp(self, last: int) -> str:
        with self._database.read() as connection:
            return pictures.stamp_of(connection, last).hex()

    def _of(self, chosen: Mask) -> Background:
        background, ids = Background(self._dimensions), np.flatnonzero(chosen)
        with self._database.read() as connection:
            for start in range(0, len(ids), self.rows_a_step):
                background.update(self._to_count(connection, ids[start:][: self.rows_a_step]))
        return background
