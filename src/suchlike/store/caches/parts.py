"""The space of parts. They stay packed in the database, and are read for the rows asked about."""

import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.background import Background
from suchlike.learn.parts import PARTS, part_codes, unpack_parts
from suchlike.learn.pool import Rows
from suchlike.store.caches.matrix import Matrix
from suchlike.store.caches.pools import Snapshot, StoredPool
from suchlike.store.tables.vectors import Ids, Vectors, read_parts

# The parts of this many photos, 131,072 in all, give a covariance as good as that of any more.
_COUNTED_PHOTOS = 16384
_ROWS_A_STEP = 128  # Their floats fit the processor's cache.


class PartsMatrix(Matrix):
    """Its segments hold no vectors: they only say which pictures have parts."""

    rows_a_step = 512

    @property
    def _scanned(self) -> int:
        return 0

    def _to_scan(self, connection: sqlite3.Connection, ids: Ids) -> Vectors:
        return np.empty((len(ids), 0), np.float32)

    def _to_count(self, connection: sqlite3.Connection, ids: Ids) -> Vectors:
        packed = b"".join(read_parts(connection, self._kind, ids).values())
        return unpack_parts(packed, self._dimensions).reshape(-1, self._dimensions)

    def _counted(self, snapshot: Snapshot) -> Ids:
        """An even sample, which changes only by the photos that come and go, or by halving."""
        ids = super()._counted(snapshot)
        halvings = (max(len(ids) - 1, 0) // _COUNTED_PHOTOS).bit_length()
        # Fibonacci hashing, so that no rhythm in the ids, such as RAW and JPEG in turn, shows.
        return np.extract(ids * 2654435769 % 2**32 < 2**32 >> halvings, ids)


class StoredParts:
    """A `learn.pool.PartsPool`. Use it inside the transaction of its pool, of the parts' space."""

    def __init__(self, pool: StoredPool) -> None:
        self._pool = pool
        self.present = pool.present

    @property
    def background(self) -> Background:
        """Of single parts. Its count is of parts too, and in a large library of a sample."""
        return self._pool.snapshot.background

    def best(self, weights: NDArray[Any], rows: Rows) -> Vectors:
        best = np.zeros((len(rows), weights.shape[1]), np.float32)
        weights = np.asarray(weights, np.float32)
        for places, codes, lengths in self._read(rows):
            products = codes.reshape(-1, len(weights)) @ weights
            best[places] = (products.reshape(len(places), PARTS, -1) / lengths).max(1)
        return best

    def take(self, rows: NDArray[Any]) -> Vectors:
        taken = np.zeros((len(rows), PARTS, self._pool.snapshot.dimensions), np.float32)
        for places, codes, lengths in self._read(rows):
            taken[places] = codes / lengths
        return taken

    def _read(self, rows: NDArray[Any]) -> Iterator[tuple[Rows, Vectors, Vectors]]:
        """In steps: the places among `rows` of those with parts, the codes, and their lengths."""
        snapshot, ids = self._pool.snapshot, self._pool.ids[rows]
        present = np.flatnonzero(self.present[rows])
        with snapshot.database.read() as connection:
            for start in range(0, len(present), _ROWS_A_STEP):
                places = present[start : start + _ROWS_A_STEP]
                found = read_parts(connection, snapshot.kind, ids[places])
                try:
                    packed = b"".join(map(found.__getitem__, ids[places].tolist()))
                except KeyError:
                    raise sqlite3.DatabaseError("a photo's parts are missing") from None
                codes = part_codes(packed, snapshot.dimensions).astype(np.float32)
                yield places, codes, np.sqrt(np.vecdot(codes, codes))[..., None]
