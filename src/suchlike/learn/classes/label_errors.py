"""Wrong labels: each photo is compared with every class, its own counted without it.

Nothing compares photos in pairs, so time and memory grow in step with their number.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp
from scipy.stats import median_abs_deviation

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Decorrelator, Floats

FEWEST = 3  # Photos in a class. With fewer, the others say too little about each.
FLAGGED = 0.2  # The chance of being wrong at which a label is worth a look.

# In mean eigenvalues. With few photos it grows, or each would whiten its own traits away.
_RIDGE, _RIDGE_FOR_FEW = 2, 4
_FIRST_RIDGE = 1000  # The first pass hardly whitens, since wrong labels are in its statistics.
_DOUBTED_WEIGHT = 0.01  # In the second pass, of a photo that another class won in the first.
# Not from 0: where classes lie far apart, a blunt softmax would explain the slips away.
_SHARPNESSES = np.geomspace(12, 100, 16)
_ERROR_RATES = np.geomspace(0.02, 0.4, 12)  # Never 0, so that a lone slip in a clean set shows.
# A photo fits no class if it is less than this share as like each as its members are, and that
# is also this many deviations less than usual in the set.
_STRAY, _STRAY_DEVIATIONS = 0.4, 3.5
_MOST_CALIBRATING = 4000
_CHUNK = 2048

Labels = NDArray[np.intp]


class DoubtedLabel(NamedTuple):
    row: int
    suggested: int  # -1 if it fits no class.
    chance: float


def doubt_labels(vectors: Floats, labels: Labels) -> list[DoubtedLabel]:
    """Most doubtful first. `vectors` has shape (n, d), and `labels` run from 0 without a gap."""
    vectors = unit(vectors)
    first = _Classes(vectors, labels, np.ones(len(labels)), _FIRST_RIDGE)
    agreed = np.concatenate([first.cosines(rows).argmax(1) for rows in _chunks(labels)]) == labels
    ridge = _RIDGE + _RIDGE_FOR_FEW * vectors.shape[1] / len(labels)
    classes = _Classes(vectors, labels, np.where(agreed, 1, _DOUBTED_WEIGHT), ridge)

    sample = np.random.default_rng(0).permutation(len(labels))[:_MOST_CALIBRATING]
    sharpness, error_rate = _calibrated(classes.cosines(sample), labels[sample])
    own = np.concatenate([_own(classes.cosines(rows), labels[rows]) for rows in _chunks(labels)])
    by_class = np.split(own[np.argsort(labels)], np.cumsum(np.bincount(labels))[:-1])
    typical = np.maximum([np.median(members) for members in by_class], 1e-3)
    deviation = median_abs_deviation(own / typical[labels], scale="normal")
    bar = float(np.clip(1 - _STRAY_DEVIATIONS * deviation, 0.1, _STRAY))

    doubts = []
    for rows in _chunks(labels):
        cosines = classes.cosines(rows)
        right, wrong = _likelihoods(cosines, labels[rows], sharpness, error_rate)
        best, fit = cosines.argmax(1), (cosines / typical).max(1).clip(0)
        chance = np.where(best == labels[rows], 0, wrong / (right + wrong))
        stray = fit < bar
        chance[stray] = np.maximum(chance, 1 - (1 - FLAGGED) * fit / bar)[stray]
        doubts += [
            DoubtedLabel(int(rows[at]), -1 if stray[at] else int(best[at]), float(chance[at]))
            for at in np.flatnonzero(chance > FLAGGED)
        ]
    return sorted(doubts, key=lambda doubt: -doubt.chance)


class _Classes:
    """The classes' weighted means, where the spread within classes is whitened."""

    def __init__(self, vectors: Floats, labels: Labels, weights: Floats, ridge: float) -> None:
        self._vectors, self._labels, self._weights = vectors, labels, weights
        means = np.zeros((labels.max() + 1, vectors.shape[1]))
        for rows in _chunks(labels):
            np.add.at(means, labels[rows], vectors[rows] * weights[rows, None])
        means /= np.bincount(labels, weights)[:, None]
        scatter = np.zeros((vectors.shape[1],) * 2)
        for rows in _chunks(labels):
            residuals = vectors[rows] - means[labels[rows]]
            scatter += (residuals.T * weights[rows]) @ residuals
        self._centre = means.mean(0)
        self._whitening = Decorrelator(self._centre, scatter / weights.sum()).whitening(ridge)
        self._sums = np.zeros_like(means)
        for rows in _chunks(labels):
            np.add.at(self._sums, labels[rows], self._whitened(rows) * weights[rows, None])

    def cosines(self, rows: Labels) -> Floats:
        """Shape (len(rows), classes). Each photo is left out of its own class."""
        whitened, labels = self._whitened(rows), self._labels[rows]
        cosines: Floats = whitened @ unit(self._sums).T
        rest = unit(self._sums[labels] - whitened * self._weights[rows, None])
        cosines[np.arange(len(rows)), labels] = np.vecdot(whitened, rest)
        return cosines

    def _whitened(self, rows: Labels) -> Floats:
        return unit((self._vectors[rows] - self._centre) @ self._whitening)


def _calibrated(cosines: Floats, labels: Labels) -> tuple[float, float]:
    """The softmax's sharpness and the share of wrong labels that best explain these labels."""
    fits = [
        np.log(np.add(*_likelihoods(cosines, labels, sharpness, _ERROR_RATES[:, None]))).sum(1)
        for sharpness in _SHARPNESSES
    ]
    row, column = np.unravel_index(np.argmax(fits), np.shape(fits))
    return float(_SHARPNESSES[row]), float(_ERROR_RATES[column])


def _likelihoods(
    cosines: Floats, labels: Labels, sharpness: float, error_rate: float | Floats
) -> tuple[Floats, Floats]:
    """The chance that each photo got its label rightly, and that it got it by a slip."""
    belongs = np.exp(sharpness * _own(cosines, labels) - logsumexp(sharpness * cosines, axis=1))
    return (1 - error_rate) * belongs, error_rate * (1 - belongs) / (cosines.shape[1] - 1)


def _own(cosines: Floats, labels: Labels) -> Floats:
    return cosines[np.arange(len(labels)), labels]


def _chunks(labels: Labels) -> Iterator[Labels]:
    return (np.arange(at, min(at + _CHUNK, len(labels))) for at in range(0, len(labels), _CHUNK))
