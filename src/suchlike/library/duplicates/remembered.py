"""The last search's candidates, so that the next one looks only for those of new photos."""

from collections.abc import Callable

import numpy as np

from suchlike.learn.neighbours.search import unique_pairs
from suchlike.learn.pool import Rows
from suchlike.store.caches.blobs import BlobCache, key_of
from suchlike.store.caches.pools import Mask
from suchlike.store.database import Database
from suchlike.store.tables import pictures
from suchlike.store.tables.vectors import Ids

_METHOD = 3  # Raised whenever other pairs could be candidates.
_CACHE_BYTES = 100_000_000  # Ten selections of a million photos.
_MOST_NEW = 2500  # Each is compared with every photo, so from here a new search is quicker.


def candidates_among(
    database: Database,
    about: object,
    ids: Ids,
    complete: Mask,
    search: Callable[[Rows | None], Rows],
) -> Rows:
    """Pairs of rows of the pictures `ids`. `search` gives those of some rows, or of all.

    `about` names the vectors and the selection. A row that is not `complete` stays new.
    Call it inside the read transaction that `ids` are from.
    """

    def stamped(numbers: Ids) -> bytes:
        with database.read() as connection:
            last = int(numbers[1:].max(initial=0))
            return pictures.stamp_of(connection, last) + numbers.tobytes()

    blobs, key = BlobCache(database.cache, "candidates", _CACHE_BYTES), key_of(_METHOD, about)
    kept = blobs.get(key) or b""
    numbers = np.frombuffer(kept[pictures.STAMP_BYTES :], np.int64)
    if kept != stamped(numbers):
        numbers = np.zeros(1, np.int64)
    known, pairs = np.split(numbers[1:], numbers[:1])
    pairs = pairs.reshape(-1, 2)
    stay = np.isin(pairs, ids).all(1)
    # Two copies may have been linked only through one that has gone.
    new = np.flatnonzero(~np.isin(ids, known) | np.isin(ids, pairs[~stay]))
    if len(new) > min(_MOST_NEW, len(ids) // 2):
        rows = search(None)
    else:
        order = np.argsort(ids)
        rows = order[np.searchsorted(ids, pairs[stay], sorter=order)]
        if len(new):
            rows = np.vstack([rows, search(new)])
    rows = unique_pairs(rows)
    numbers = np.concatenate([[complete.sum()], ids[complete], ids[rows].ravel()], dtype=np.int64)
    if (data := stamped(numbers)) != kept:
        blobs.put(key, data)
    return rows
