"""The space of parts. They stay packed, and are read only for the rows asked about.

A picture's parts lie beside its whole vector in the database, and a search reads both.
"""

import sqlite3
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.background import Background
from suchlike.learn.parts import PARTS, packed_size, part_codes, unpack_parts
from suchlike.learn.pool import in_pieces, scattered
from suchlike.store.caches.matrix import Matrix
from suchlike.store.caches.pools import Snapshot, StoredPool
from suchlike.store.tables.vectors import Ids, Vectors, read_parts

# The parts of this many photos, 131,072 in all, give a covariance as good as that of any more.
_COUNTED_PHOTOS = 16384
_ROWS_A_STEP = 64  # Their floats fit the processor's cache.


class PartsMatrix(Matrix):
    rows_a_step = 512

    def _to_count(self, connection: sqlite3.Connection, ids: Ids) -> Vectors:
        packed = _from_database(connection, self._kind, ids, self._dimensions)
        return unpack_parts(packed, self._dimensions).reshape(-1, self._dimensions)

    def _counted(self, snapshot: Snapshot) -> Ids:
        """An even sample, which changes only by the photos that come and go, or by halving."""
        ids = super()._counted(snapshot)
        halvings = (max(len(ids) - 1, 0) // _COUNTED_PHOTOS).bit_length()
        # No rhythm in the ids, such as RAW and JPEG in turn, shows in it.
        return np.extract(scattered(ids) < 0.5**halvings, ids)


class StoredParts:
    """A `learn.pool.PartsPool`. Use it inside the transaction of its pool, of the parts' space."""

    def __init__(self, pool: StoredPool) -> None:
        self._pool = pool
        self.present = pool.present

    @property
    def background(self) -> Background:
        """Of single parts. Its count is of parts too, and in a large library of a sample."""
        return self._pool.snapshot.background

    def take(self, rows: NDArray[Any]) -> Vectors:
        snapshot, rows = self._pool.snapshot, np.asarray(rows, np.intp)
        taken = np.zeros((len(rows), PARTS, snapshot.dimensions), np.float32)
        for places in in_pieces(np.flatnonzero(self.present[rows]), _ROWS_A_STEP):
            codes = snapshot.read(self._pool.ids[rows[places]], self._codes).astype(np.float32)
            codes *= (np.vecdot(codes, codes) ** -0.5)[..., None]
            taken[places] = codes
        return taken

    def _codes(self, ids: Ids) -> NDArray[np.int8]:
        snapshot = self._pool.snapshot
        with snapshot.database.read() as connection:
            packed = _from_database(connection, snapshot.kind, ids, snapshot.dimensions)
        return part_codes(packed, snapshot.dimensions)


def _from_database(connection: sqlite3.Connection, kind: str, ids: Ids, dimensions: int) -> bytes:
    found = read_parts(connection, kind, ids)
    data = b"".join(found.get(id, b"") for id in ids.tolist())
    if len(data) != len(ids) * packed_size(dimensions):
        raise sqlite3.DatabaseError("a photo's parts are missing")
    return data
