"""Which pictures to read next for some words, and when to stop.

The idea is that of looking at regions one after another, applied across photos: look where the
answer is in doubt, learn from that, and stop when looking is not expected to change much.
"""

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.decision import Judged
from suchlike.learn.pool import Rows, best_rows, scattered

_LEAST = 8  # Pictures a round. So many of the best are read first, unless they are sure.
_FEW = 32  # No more unread pictures than these are all read.
_WITHOUT_A_MAP = 96  # An even sample that is read first, when the first guesses are blind.
# A picture is read if its answer has such a chance of being wrong: without a map, and with one.
_BLIND_DOUBT, _LEAST_DOUBT = 0.06, 0.03
_HALFWAY = 20  # With so many matches, that chance has risen halfway to a half.
_CHECKED = 20  # Once so many matches are read, the guess has learned what reading can teach it.
_SURE = 0.9


def next_rows(
    judged: Judged,
    read: NDArray[np.bool_],
    wanted: NDArray[np.bool_],
    top: int | None = None,
    *,
    has_map: bool,
) -> Rows:
    """The `wanted` rows to read now. None when it is time to stop.

    That depends only on what has been read, so asking again reads nothing.
    """
    unread = np.flatnonzero(wanted & ~read)
    if len(unread) <= _FEW:
        return unread
    if not has_map and (lacking := _WITHOUT_A_MAP - int(read.sum())) > 0:
        # In this order, any first few of them are even too.
        return unread[best_rows(scattered(unread), min(lacking, len(unread)))]
    scores = np.where(wanted, judged.scores, -np.inf)
    best = best_rows(scores, min(max(top or 0, _LEAST), int(wanted.sum())))
    if top or not (read[best].any() or (read.any() and judged.chances[best].min() > _SURE)):
        return best[~read[best]]
    doubts, bar = np.minimum(judged.chances, 1 - judged.chances)[unread], _BLIND_DOUBT
    if has_map:
        if np.count_nonzero(judged.matches & read & wanted) >= _CHECKED:
            return unread[:0]
        # One photo matters less, the more matches there are.
        expected = float(judged.chances[wanted].sum())
        bar = max(expected / (expected + _HALFWAY) / 2, _LEAST_DOUBT)
    else:  # So poor a guess is never enough for a match.
        doubts[judged.matches[unread]] = 1
    count = int(np.count_nonzero(doubts > bar))
    # Each round costs a pass over the library, so they grow as the doubtful pictures do.
    return unread[best_rows(doubts, min(count, max(_LEAST, count // 3)))] if count else unread[:0]
