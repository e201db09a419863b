"""The last search's candidates, so that the next one looks only for those of new photos."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from suchlike.learn.neighbours.search import unique_pairs
from suchlike.learn.pool import Rows
from suchlike.store.caches.blobs import BlobCache, key_of
from suchlike.store.caches.pools import Mask
from suchlike.store.tables.vectors import Ids

_METHOD = 2  # Raised whenever other pairs could be candidates.
_CACHE_BYTES = 100_000_000  # Ten selections of a million photos.
_MOST_NEW = 2500  # Each is compared with every photo, so from here a new search is quicker.


def candidates_among(
    cache: Path, about: object, ids: Ids, complete: Mask, search: Callable[[Rows | None], Rows]
) -> Rows:
    """Pairs of rows of the pictures `ids`. `search` gives those of some rows, or of all.

    `about` names the vectors and the selection. A row that is not `complete` stays new.
    """
    blobs, key = BlobCache(cache, "candidates", _CACHE_BYTES), key_of(_METHOD, about)
    kept = blobs.get(key) or bytes(8)
    numbers = np.frombuffer(kept, np.int64)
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
    if numbers.tobytes() != kept:
        blobs.put(key, numbers.tobytes())
    return rows
