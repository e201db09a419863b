"""Which photos to ask the user about."""

from collections.abc import Sequence

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Pool, Rows, best_rows

_CANDIDATES = 8  # For each question.
_BLUR = 0.1  # A photo this far from the cut-off is in less doubt by a factor of e.


def most_helpful(
    margins: Floats, pool: Pool, answered_rows: Sequence[int] | Rows, count: int
) -> Rows:
    """Up to `count` rows whose yes or no would help most, the most helpful first.

    `margins` are scores less the cut-off, and minus infinity for a row to pass over. Photos near
    the line are asked about. An answer also settles the photos like it, so those asked differ.
    """
    nearness = -np.abs(margins)
    nearness[np.asarray(answered_rows, np.intp)] = -np.inf
    rows = best_rows(nearness, min(_CANDIDATES * count, count + 500))
    rows = rows[np.isfinite(nearness[rows])]
    if not len(rows):
        return rows
    doubts = np.exp((nearness[rows] - nearness[rows[0]]) / _BLUR)
    vectors = pool.take(rows)
    directions = unit(vectors - vectors.mean(0))
    settles = np.maximum(directions @ directions.T, 0) ** 2
    asked: list[int] = []
    for _ in range(min(count, len(rows))):
        worth = doubts * (settles @ doubts) ** 0.5
        worth[asked] = -1
        asked.append(int(worth.argmax()))
        doubts *= np.maximum(1 - settles[asked[-1]], 0)
    return rows[asked]
