"""Average precision, in the two forms that the studies report, as fractions of 1."""

import numpy as np
from numpy.typing import ArrayLike


def average_precision(ranked: ArrayLike, positives: int | None = None) -> float:
    """Oxford's measure: the trapezoid area under precision against recall, from precision 1.

    `ranked` says, best first, whether each result is right. Leave junk out beforehand.
    `positives` is how many there are to find, when some are not in `ranked`.

    >>> average_precision([False, True])
    0.25
    """
    ranks = np.flatnonzero(np.asarray(ranked, dtype=bool)) + 1
    total = len(ranks) if positives is None else positives
    if total < max(len(ranks), 1):
        raise ValueError(f"Average precision needs positives: {len(ranks)} found of {total}.")
    found = np.arange(1, len(ranks) + 1)
    after = found / ranks
    before = np.where(ranks > 1, (found - 1) / np.maximum(ranks - 1, 1), 1.0)
    return float((before + after).sum() / 2 / total)


def step_average_precision(ranked: ArrayLike) -> float:
    """scikit-learn's measure, for a ranking: the mean of the precision at each right result.

    >>> step_average_precision([False, True])
    0.5
    """
    from sklearn.metrics import average_precision_score

    return float(average_precision_score(ranked, -np.arange(np.size(ranked))))
