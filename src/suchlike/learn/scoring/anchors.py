"""The few photos that stand for a library: all of the best, and ever fewer of the rest."""

import numpy as np

from suchlike.learn.copies import leaders
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Rows, best_rows
from suchlike.learn.scoring.views import sameness

_SORTED = 8192  # Below so many of the best, a sample of the scores is sorted.
_PRIOR = 3, 0.1  # A spread leans on so many photos with this standard deviation.


def thinned(weights: Floats, count: int, whole: float) -> tuple[Rows, Floats]:
    """Up to `count` places in a ranking, and what each stands for. The first `whole` share stay.

    Each place of the ranking stands for `weights` photos already.
    """
    if len(weights) <= count:
        return np.arange(len(weights)), weights
    kept = int(whole * count)
    ends = np.cumsum(weights[kept:])
    # Steps grow with the rank, which spaces them evenly in its logarithm.
    steps = np.arange(count - kept)
    low, high = 0.0, 1.0
    for _ in range(20):
        growth = (low + high) / 2
        low, high = (growth, high) if np.exp(growth * steps).sum() < ends[-1] else (low, growth)
    sizes = np.exp(high * steps)
    sizes *= ends[-1] / sizes.sum()
    summed = np.bincount(np.searchsorted(ends, np.cumsum(sizes) - sizes / 2), sizes)
    places = np.flatnonzero(summed)
    stands_for = np.concatenate([weights[:kept], summed[places]], dtype=np.float32)
    return np.concatenate([np.arange(kept), kept + places]), stands_for


def shortlist(scores: Floats, count: int) -> tuple[Rows, Floats]:
    """Rows by their scores, best first, and how many each stands for."""
    rows = best_rows(scores, min(len(scores), _SORTED))
    weights = np.ones(len(rows), np.float32)
    if (left := len(scores) - len(rows)) > 0:
        rest = np.arange(0, len(scores), len(scores) // 2048)
        rest = rest[scores[rest] < scores[rows[-1]]]
        rows = np.concatenate([rows, rest[np.argsort(-scores[rest], kind="stable")]])
        weights = np.append(weights, np.full(len(rest), left / max(len(rest), 1), np.float32))
    places, weights = thinned(weights, count, 0.6)
    return rows[places], weights


def bursts(whole: Floats) -> tuple[Rows, Rows]:
    """The first picture of each burst, however short, and how many pictures that has."""
    sizes = np.bincount(leaders(sameness(whole @ whole.T) > 0.5))
    return np.flatnonzero(sizes), sizes[sizes > 0]


def moments(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The mean and the spread of each column, over a library that these rows stand for."""
    photos, deviation = _PRIOR
    mean = weights @ columns / (weights.sum() + 1)
    squares = weights @ (columns - mean) ** 2 + photos * deviation**2
    return mean, np.sqrt(squares / (weights.sum() + photos)) + 0.005
