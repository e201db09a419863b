"""Concepts set against one another, with a line for "none of these" that suits their domain.

Against everyday photos, all aerial tiles look alike. But the other concepts' examples show how
alike two different things of this domain are, and each concept's own show how alike one thing is.
The line is drawn between the two.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Decorrelator, Floats

NONE = -1  # The label of a picture that is none of the things.

_BACKGROUND_RIDGE = 8  # In mean eigenvalues of the background.
_CENTRING = 0.7  # At 1, a concept that lies between the others would have no direction.
_KERNEL_SHARPNESS = 1.5
_KERNEL_RIDGE = 0.3
_MEAN_WEIGHT = 0.5  # Of the cosine to a concept's mean, beside the kernel regression.
_NONE_TARGET = -0.3
_NONE_IN_CENTRE = 0.25  # What such a picture counts for in the centre, where a concept counts 1.
_CONCEPTS_WORTH = 20  # In such pictures: how well left-out concepts show a stranger's score.
_LINE = 0.3  # Of the way from a stranger's score to a member's.
_OWN_SHARE = 0.25  # How far a concept's line follows its own examples, and not those of all.
_USUAL_GAP = 0.15  # Between a member and a stranger, which counts as much as one example.
_LEAST_STRANGER = 0.1  # Two or three concepts are all unlike, and so flatter the strangers.
_FOLDS, _CONCEPT_FOLDS = 4, 8
_MOST_EXAMPLES, _MOST_NONE = 800, 300

Labels = NDArray[np.intp]


class _Affinity:
    """How like each concept a vector is: a kernel regression, plus the cosine to its mean."""

    def __init__(self, vectors: Floats, labels: Labels, concepts: int) -> None:
        targets = (labels[:, None] == np.arange(concepts)).astype(float)
        counts, members = targets.sum(0), labels != NONE
        means = targets.T @ vectors / np.maximum(counts, 1)[:, None]
        weights = np.where(members, 1 / np.maximum(counts, 1)[labels], _NONE_IN_CENTRE)
        self._centre = _CENTRING * np.average(vectors, 0, weights)
        # What varies within a concept tells little, so those directions are shrunk.
        residuals = vectors[members] - means[labels[members]]
        _, spreads, directions = np.linalg.svd(residuals, full_matrices=False)
        variances = spreads[spreads > 1e-4] ** 2
        self._directions = directions[: len(variances)]
        self._shrinking = 1 - (1 + variances * len(variances) / (variances.sum() or 1)) ** -0.5
        self._means, self._known = self.placed(means), self.placed(vectors)
        targets[~members] = _NONE_TARGET
        self._weights = _regression(self._known, targets)
        self._absent = np.where(counts > 0, 0, -np.inf)

    def placed(self, vectors: Floats) -> Floats:
        centred = vectors - self._centre
        return unit(centred - (centred @ self._directions.T * self._shrinking) @ self._directions)

    def __call__(self, vectors: Floats) -> Floats:
        """Shape (len(vectors), concepts)."""
        placed = self.placed(vectors)
        regression = _kernel(placed, self._known) @ self._weights
        return np.asarray(regression + _MEAN_WEIGHT * placed @ self._means.T + self._absent)


@dataclass(frozen=True)
class _Refusal:
    """What takes one concept's negatives, and pictures like them, down to a stranger's score."""

    concept: int
    negatives: Floats
    weights: Floats


class Sorter:
    """Fitted to each concept's examples and negatives, and to pictures that are none of them.

    There must be two concepts, or one and some such pictures. `background` is of photos at large.
    """

    def __init__(
        self,
        examples: Sequence[Floats],
        negatives: Sequence[Floats],
        none: Floats,
        background: Decorrelator | None,
    ) -> None:
        self._whitening = (
            (background.mean, background.whitening(_BACKGROUND_RIDGE)) if background else None
        )
        room = max(_FOLDS, _MOST_EXAMPLES // len(examples))
        groups = [_thinned(none, _MOST_NONE), *(_thinned(group, room) for group in examples)]
        vectors = self._whitened(np.vstack(groups))
        labels = np.repeat(np.arange(NONE, len(examples)), list(map(len, groups)))
        self._affinity = _Affinity(vectors, labels, len(examples))

        held_out = _held_out(vectors, labels, np.arange(len(labels)) % _FOLDS)
        unknown = _held_out(vectors, labels, np.where(labels == NONE, -1, labels % _CONCEPT_FOLDS))
        strangers = unknown[labels != NONE] if len(examples) > 1 else held_out[labels == NONE]
        stranger = max(float(np.nanmean(strangers)), _LEAST_STRANGER)
        strangers = held_out[(labels == NONE) & np.isfinite(held_out)]
        stranger = (_CONCEPTS_WORTH * stranger + strangers.sum()) / (
            _CONCEPTS_WORTH + len(strangers)
        )
        counted = (labels != NONE) & (np.bincount(labels + 1)[labels + 1] > 1)
        gaps, owners = held_out[counted] - stranger, labels[counted]
        self._gap = max((gaps.sum() + _USUAL_GAP) / (len(gaps) + 1), 0.05)
        sums = np.bincount(owners, gaps - self._gap, len(examples))
        own = sums / np.maximum(np.bincount(owners, minlength=len(examples)), 1)
        self._lines = stranger + _LINE * self._gap + _OWN_SHARE * own

        self._refusals = []
        for concept, refused in enumerate(negatives):
            if len(refused):
                refused = self._whitened(_thinned(refused, _MOST_NONE))
                excess = np.maximum(self._affinity(refused)[:, concept] - stranger, 0)
                placed = self._affinity.placed(refused)
                self._refusals.append(_Refusal(concept, placed, _regression(placed, excess)))

    def margins(self, vectors: Floats) -> Floats:
        """Shape (len(vectors), concepts): 0 on a concept's line, and 1 for a typical member."""
        whitened = self._whitened(vectors)
        claims = self._affinity(whitened)
        for refusal in self._refusals:
            likeness = _kernel(self._affinity.placed(whitened), refusal.negatives)
            claims[:, refusal.concept] -= np.maximum(likeness @ refusal.weights, 0)
        return np.asarray((claims - self._lines) / ((1 - _LINE) * max(self._gap, _USUAL_GAP)))

    def _whitened(self, vectors: Floats) -> Floats:
        vectors = np.asarray(vectors, np.float64)
        if self._whitening:
            mean, matrix = self._whitening
            vectors = (vectors - mean) @ matrix
        return unit(vectors)


def _held_out(vectors: Floats, labels: Labels, folds: Labels) -> Floats:
    """Each vector's highest affinity when its fold is left out. NaN if no concept would be left."""
    best = np.full(len(labels), np.nan)
    for fold in np.unique(folds[folds >= 0]):
        out = folds == fold
        if (labels[~out] != NONE).any():
            rest = _Affinity(vectors[~out], labels[~out], labels.max() + 1)
            best[out] = rest(vectors[out]).max(1)
    return best


def _kernel(these: Floats, those: Floats) -> Floats:
    """1 for the same direction, and 0 at a right angle."""
    return np.asarray(np.expm1(_KERNEL_SHARPNESS * these @ those.T) / np.expm1(_KERNEL_SHARPNESS))


def _regression(placed: Floats, targets: Floats) -> Floats:
    return np.linalg.solve(_kernel(placed, placed) + _KERNEL_RIDGE * np.eye(len(placed)), targets)


def _thinned(vectors: Floats, most: int) -> Floats:
    return vectors[:: (len(vectors) - 1) // most + 1 or 1]
