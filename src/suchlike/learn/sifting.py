"""Finding the best pictures of a large pool, where exact scores are costly and rough ones cheap.

A photo's whole vector says much about what its parts will score. So rows are read in the order of
their rough scores until that stops paying, and the cost follows the matches and not the pool.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.pool import Rows, best_rows, every_nth

_LEAST_STEP = 256  # Rows. Later steps each read a quarter more.
_DRY = 0.003  # A step that adds no more than this share to what was found is the last,
_NEAR = 0.1  # unless rough scores are not yet this far under the cut-off.
_SAMPLE = 1024

Scores = NDArray[np.float32]
Exact = Callable[[Rows], Scores]  # It is given ascending rows.


def sift(
    rough: Scores, exact: Exact, cutoff: float, best: int = 0, most: int | None = None
) -> tuple[Rows, Scores]:
    """Rows and their exact scores: nearly all of the matches, and of the `best` so many.

    It gives up after reading `most` rows.
    """
    order, scores = np.zeros(0, np.intp), np.zeros(0, np.float32)
    most, near = most or len(rough), int(np.count_nonzero(rough >= cutoff - _NEAR))
    while (done := len(scores)) < min(len(rough), most):
        # No step can be the last before the rows that are near have been read.
        step = max(done // 4, _LEAST_STEP, min(near * 4 // 5, most) - done)
        if done + step > len(order) < len(rough):
            order = best_rows(rough, min(4 * (done + step), len(rough)))
        rows = order[done : done + step]
        scores = np.concatenate([scores, np.empty(len(rows), np.float32)])
        ascending = np.argsort(rows)
        scores[done + ascending] = exact(rows[ascending])
        passed = scores > cutoff
        passed[best_rows(scores, best) if best else []] = True
        if passed[done:].sum() <= _DRY * passed.sum() and rough[rows[-1]] < cutoff - _NEAR:
            break
    return order[: len(scores)], scores


def sifted(rough: Scores, exact: Exact, cutoff: float, best: int, most: int | None) -> Scores:
    """A score for every row, in place of `rough`. Those not read come after those that count.

    If `most` rows did not reach the end of the matches, a sample says how many more there are.
    """
    rows, scores = sift(rough, exact, cutoff, best, most)
    ranked = scores[best_rows(scores, best)]
    ceiling, frontier = min(cutoff, float(ranked[-1])), float(rough[rows[-1]])
    if most and len(rough) > len(rows) >= most:
        rough[rows] = -np.inf
        unread = np.flatnonzero(rough > -np.inf)
        sample = unread[every_nth(len(unread), len(unread) // _SAMPLE + 1)]
        if more := round(len(unread) * float(np.mean(exact(sample) > cutoff))):
            rough += cutoff - np.partition(rough, -more)[-more] + 1e-6
            ceiling = max(cutoff, float(ranked[-1]))
        np.minimum(rough, np.nextafter(np.float32(ceiling), np.float32(-np.inf)), out=rough)
    else:
        rough -= max(frontier - ceiling + 1e-4, 0)
    rough[rows] = scores
    return rough
