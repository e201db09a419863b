"""Which pictures to read next for some words, and when to stop.

The idea is that of looking at regions one after another, applied across photos: look where it is
most promising, learn from that, and stop when looking finds nothing more.
"""

import math

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.pool import Rows, best_rows

_LEAST_PATIENCE = 32
_WITHOUT_A_MAP = 3  # How many times more patient to be, when the first guesses are blind.


def next_rows(
    promise: NDArray[np.float32],
    matches: NDArray[np.bool_],
    read: NDArray[np.bool_],
    wanted: NDArray[np.bool_],
    *,
    has_map: bool,
) -> Rows:
    """The `wanted` rows to read now, best first. None when it is time to stop.

    Going down the pictures by their promise, it is time when the last few before the first unread
    one held no match. That depends only on what has been read, so asking again reads nothing.
    """
    unread = np.flatnonzero(wanted & ~read)
    patience = max(_LEAST_PATIENCE, math.isqrt(np.count_nonzero(wanted)))
    if len(unread) <= patience:
        return unread
    if not has_map:
        patience *= _WITHOUT_A_MAP
        if (lacking := patience - np.count_nonzero(read)) > 0:
            return unread[:: math.ceil(len(unread) / lacking)]
    passed = np.flatnonzero(wanted & read & (promise >= promise[unread].max()))
    last = passed[best_rows(-promise[passed], patience)]
    if len(last) == patience and not matches[last].any():
        return unread[:0]
    # Each round costs a pass over the library, so they grow as the matches do.
    count = max(patience // 2, int(matches.sum()) // 4)
    return unread[best_rows(promise[unread], count)]
