"""Which photos to ask the user about."""

from collections.abc import Sequence

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Pool, Rows, best_rows
from suchlike.learn.ranking import Ranking

_CANDIDATES = 8  # For each question.
_BLUR = 0.06  # The odds of a match grow about e-fold with this much score,
_EVEN = 0.03  # and are even this far above the cut-off.


def most_helpful(
    ranking: Ranking, pool: Pool, answered_rows: Sequence[int] | Rows, count: int
) -> Rows:
    """Up to `count` rows whose yes or no would help most, the most helpful first.

    An answer also settles the photos like it, so those that are asked about differ.
    """
    known = np.concatenate([np.asarray(answered_rows, np.intp), ranking.copies])
    wanted = min(_CANDIDATES * count, count + 500)
    matches = int(np.count_nonzero(ranking.scores > ranking.cutoff))
    rows = best_rows(ranking.scores, 2 * matches + wanted + len(known))
    rows = rows[~np.isin(rows, known)]
    if not len(rows) or count < 1:
        return rows[:0]
    gains = _expected_gains(ranking.scores[rows] - ranking.cutoff)
    best = best_rows(gains, wanted)
    rows, gains = rows[best], gains[best]

    vectors = pool.take(rows)
    directions = unit(vectors - vectors.mean(0))
    settles = np.maximum(directions @ directions.T, 0) ** 2
    asked: list[int] = []
    for _ in range(min(count, len(rows))):
        worth = gains * (settles @ gains) ** 0.25
        worth[asked] = -1
        asked.append(int(worth.argmax()))
        gains *= np.maximum(1 - settles[asked[-1]], 0)
    return rows[asked]


def _expected_gains(margins: Floats) -> Floats:
    """What an answer on each photo of a ranking should add to its average precision."""
    chance = 0.99 * (1 + np.tanh((margins - _EVEN) / (2 * _BLUR))) / 2
    places = np.arange(1, len(margins) + 1)
    precision = np.cumsum(chance) / places
    # A no lifts every match below it by one place. A yes takes the photo to the top.
    if_no = np.cumsum((chance * precision / places)[::-1])[::-1]
    if_yes = 1 - precision + np.cumsum(chance * (1 - precision) / places)
    gains: Floats = (1 - chance) * if_no + chance * if_yes
    return gains
