"""Which photos to ask the user about."""

from collections.abc import Sequence

import numpy as np

from suchlike.learn.pool import Pool, Rows, best_rows
from suchlike.learn.ranking import Ranking


def most_helpful(
    ranking: Ranking, pool: Pool, answered_rows: Sequence[int] | Rows, count: int
) -> Rows:
    """The rows whose yes or no would help most, the most helpful first."""
    known = np.concatenate([np.asarray(answered_rows, np.intp), ranking.copies])
    rows = best_rows(-np.abs(ranking.scores - ranking.cutoff), count + len(known))
    return rows[~np.isin(rows, known)][:count]
