"""The measures that the studies report, as fractions of 1."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def average_precision(ranked: ArrayLike, positives: int | None = None) -> float:
    """Oxford's measure: the trapezoid area under precision against recall, from precision 1.

    `ranked` says, best first, whether each result is right. Leave junk out beforehand.
    `positives` is how many there are to find, when some are not in `ranked`.

    >>> average_precision([False, True])
    0.25
    """
    ranks, found, total = _hits(ranked, positives)
    after = found / ranks
    before = np.where(ranks > 1, (found - 1) / np.maximum(ranks - 1, 1), 1.0)
    return float((before + after).sum() / 2 / total)


def step_average_precision(ranked: ArrayLike, positives: int | None = None) -> float:
    """The mean of the precision at each right result, as scikit-learn defines it.

    >>> step_average_precision([False, True])
    0.5
    """
    ranks, found, total = _hits(ranked, positives)
    return float((found / ranks).sum() / total)


def balanced_accuracy(truth: ArrayLike, predicted: ArrayLike) -> float:
    """The mean of the confusion matrix's diagonal: each class in `truth` counts equally.

    >>> balanced_accuracy([0, 0, 0, 1], [0, 0, 0, 0])
    0.5
    """
    _, classes, sizes = np.unique(truth, return_inverse=True, return_counts=True)
    right = np.asarray(truth) == np.asarray(predicted)
    return float((np.bincount(classes, weights=right) / sizes).mean())


def area_under_roc(relevant: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive outscores a negative. A tie counts as half.

    >>> area_under_roc([True, False, True, False], [4, 3, 2, 1])
    0.75
    """
    wanted, values = np.asarray(relevant, dtype=bool), np.asarray(scores)
    positives, negatives = values[wanted], np.sort(values[~wanted])
    if not len(positives) or not len(negatives):
        raise ValueError("The area under the ROC curve needs a positive and a negative.")
    beaten = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(beaten.mean() / 2 / len(negatives))


def _hits(
    ranked: ArrayLike, positives: int | None
) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
    """Each right result's rank from 1, how many are found by then, and how many exist."""
    ranks = np.flatnonzero(np.asarray(ranked, dtype=bool)) + 1
    total = len(ranks) if positives is None else positives
    if total < max(len(ranks), 1):
        raise ValueError(f"Average precision needs positives: {len(ranks)} found of {total}.")
    return ranks, np.arange(1, len(ranks) + 1), total
