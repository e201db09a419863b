"""Linear scores that let classes compete, for `PositiveOnlyClassifier` and the studies.

Ridges here are shares of the total variance. The noise in a mean of n examples is about 1/n of
that, however many dimensions there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from suchlike.learn.background import Background
from suchlike.learn.discriminant import Decorrelator, Floats

# Against a background.
RIDGE = 0.5  # Divided by the class's number of examples.
OWN_SCATTER = 0.5  # What varies among a class's own examples cannot be what defines it.
SPREAD_FLOOR = 0.0008  # A background underrates the directions in which it hardly varies.
# Against each other.
SHARED_RIDGE = 0.4  # Divided by the number of all examples.
SHARED_RIDGE_FLOOR = 0.0005
LIFT = 0.3


class ClassWeights(NamedTuple):
    """`slopes` has shape (classes, d), and `offsets` (classes,)."""

    slopes: Floats
    offsets: Floats

    def scores(self, vectors: Floats) -> Floats:
        """Shape (len(vectors), classes)."""
        return vectors @ self.slopes.T + self.offsets


@dataclass(frozen=True)
class Examples:
    """One class: its mean, and at most d rows whose outer products sum to its scatter."""

    count: int
    mean: Floats
    deviations: Floats

    @classmethod
    def of(cls, vectors: Floats) -> "Examples":
        mean = vectors.mean(0, dtype=np.float64)
        return cls(len(vectors), mean, _compact(vectors - mean))

    def __add__(self, other: "Examples") -> "Examples":
        count, step = self.count + other.count, other.mean - self.mean
        between = step * np.sqrt(self.count * other.count / count)
        deviations = _compact(np.vstack([self.deviations, other.deviations, between]))
        return Examples(count, self.mean + step * other.count / count, deviations)


def against_background(
    background: Decorrelator,
    classes: Sequence[Examples],
    ridge: float | None = None,
    standardised: bool = True,
) -> ClassWeights:
    """Each class's weights, from its own examples and the background alone.

    With a `ridge`, in mean eigenvalues, the slope is `(S + ridge * I)^-1 (mean - m)`.
    Standardised scores count the background's deviations from its mean. Others are `w . x`.
    """
    differences = np.array([examples.mean for examples in classes]) - background.mean
    if ridge is None:
        slopes = _tuned_slopes(background, classes, differences)
    else:
        slopes = background.solve(differences, ridge)
    if not standardised:
        return ClassWeights(slopes, np.zeros(len(slopes)))
    floor = SPREAD_FLOOR * background.variance
    spread = np.vecdot(slopes @ background.covariance + floor * slopes, slopes)
    slopes = slopes / _root(spread)[:, None]
    return ClassWeights(slopes, -slopes @ background.mean)


@dataclass(frozen=True)
class Rivalry:
    """What stands in for a background when there is none: how the classes vary within."""

    centre: Floats
    factor: tuple[Floats, bool]  # Cholesky's, of the covariance within classes and its ridge.
    lift: float

    @classmethod
    def of(
        cls, everything: Background, classes: Sequence[Examples]
    ) -> tuple["Rivalry", ClassWeights]:
        """From two or more classes, and the statistics of all their examples together."""
        means = np.array([examples.mean for examples in classes])
        shares = np.array([examples.count for examples in classes]) / everything.count
        between = (means - everything.mean) * np.sqrt(shares)[:, None]
        total = Decorrelator.of(everything)
        within = total.covariance
        within -= between.T @ between
        ridge = SHARED_RIDGE / everything.count + SHARED_RIDGE_FLOOR
        within.flat[:: len(within) + 1] += ridge * total.variance
        # Every class counts alike, so that a large one does not become the centre.
        centre = means.mean(0)
        factor = cho_factor(within.T, overwrite_a=True, check_finite=False)
        slopes = cho_solve(factor, (means - centre).T, check_finite=False).T
        rivalry = cls(centre, factor, LIFT * float(np.vecdot(slopes, means - centre).mean()))
        return rivalry, rivalry._scaled(slopes, means)

    def weights(self, classes: Sequence[Examples]) -> ClassWeights:
        """For classes that came later."""
        means = np.array([examples.mean for examples in classes])
        slopes = cho_solve(self.factor, (means - self.centre).T, check_finite=False).T
        return self._scaled(slopes, means)

    def _scaled(self, slopes: Floats, means: Floats) -> ClassWeights:
        # The angle to the class's mean, seen from a point `lift` above the centre. From the
        # centre itself, a class that lies between the others could never win.
        lengths = _root(np.vecdot(slopes, means - self.centre) + self.lift)
        return ClassWeights(slopes / lengths[:, None], (self.lift - slopes @ self.centre) / lengths)


def by_cosine(classes: Sequence[Examples]) -> ClassWeights:
    """Scores in the order of the cosine to each class's mean."""
    means = np.array([examples.mean for examples in classes])
    return ClassWeights(means / _root(np.vecdot(means, means))[:, None], np.zeros(len(means)))


def _tuned_slopes(
    background: Decorrelator, classes: Sequence[Examples], differences: Floats
) -> Floats:
    """`(S + OWN_SCATTER * C + ridge * I)^-1 (mean - m)`, where C is the class's covariance.

    In the eigenbasis of S all but C is diagonal, and C has low rank: Woodbury's identity.
    """
    values, basis = background.eigen
    slopes = differences @ basis
    ends = np.cumsum([len(examples.deviations) for examples in classes])
    turned = np.split(np.vstack([examples.deviations for examples in classes]) @ basis, ends[:-1])
    for slope, deviations, examples in zip(slopes, turned, classes, strict=True):
        gains = 1 / (values + RIDGE * background.variance / examples.count)
        slope *= gains
        inner = (deviations * gains) @ deviations.T
        inner.flat[:: len(inner) + 1] += examples.count / OWN_SCATTER
        slope -= gains * (np.linalg.solve(inner, deviations @ slope) @ deviations)
    return slopes @ basis.T


def _compact(rows: Floats) -> Floats:
    return np.asarray(np.linalg.qr(rows, mode="r")) if len(rows) > rows.shape[1] else rows


def _root(squares: Floats) -> Floats:
    """A divisor: a class with no direction at all keeps its zeros."""
    return np.sqrt(np.where(squares > 0, squares, 1))
