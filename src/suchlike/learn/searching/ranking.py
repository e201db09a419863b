"""Ranks a pool by a few examples, and says where the matches end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting.fit import fit_detector
from suchlike.learn.fitting.looks import study
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.pool import best_rows
from suchlike.learn.scorer import Pictures, PictureVectors, VectorScorer
from suchlike.learn.searching.expansion import expanded_scores

METHODS = ("auto", "none", "average", "svm", "lda", "graph")


@dataclass(frozen=True)
class Ranking:
    """A photo matches when its score is above `cutoff`."""

    scores: NDArray[np.float32]  # One for each row. Higher is better.
    cutoff: float
    suspects: tuple[int, ...]  # The examples that look wrong.

    @classmethod
    def by(cls, scorer: VectorScorer, pictures: Pictures) -> "Ranking":
        return cls(scorer.scores(pictures), scorer.cutoff, scorer.suspects)


def rank(
    examples: PictureVectors,
    setting: Setting,
    among: Pictures | None = None,
    *,
    negatives: PictureVectors | None = None,
    expand: str = "auto",
    neighbours: int | None = None,
    ridge: float | None = None,
    strictness: float = 0.0,
) -> Ranking:
    """Score the setting's pictures, or those `among`, which may be any.

    `neighbours` is the paper's K, or the size of a neighbourhood in the graph. `ridge` is in mean
    eigenvalues, and 0 is the paper's. `strictness` runs from -1 to 1.
    """
    if expand not in METHODS:
        raise InputError(f"There is no expansion {expand!r}. Choose from {', '.join(METHODS)}.")
    if neighbours is not None and neighbours < 0:
        raise InputError(f"The number of neighbours must be 0 or more, not {neighbours}.")
    if ridge is not None and not 0 <= ridge < np.inf:
        raise InputError(f"The ridge must be a number from 0 up, not {ridge}.")
    ridge = None if ridge is None else min(ridge, 1e9)  # More would change nothing, or overflow.
    ours = expand in ("auto", "graph")
    detector = fit_detector(
        examples,
        setting,
        negatives=negatives,
        strictness=strictness,
        neighbours=neighbours if ours else None,
        ridge=ridge if ours else None,
    )
    pictures = setting.pictures if among is None else among
    ranking = Ranking.by(detector, pictures)
    if ours or not len(pictures):
        return ranking

    # The paper's methods have no cut-off, so they keep as many photos as the scorer does.
    matches = int(np.count_nonzero(ranking.scores > ranking.cutoff))
    lesson = study(examples.whole, None if negatives is None else negatives.whole, setting)
    vectors = np.asarray(examples.whole, np.float32)
    scores = expanded_scores(expand, vectors, lesson, pictures.whole, neighbours, ridge)
    return Ranking(scores, _level_keeping(matches, scores), ranking.suspects)


def _level_keeping(count: int, scores: Floats) -> float:
    """A level that the best `count` of `scores` are above."""
    ranked = scores[best_rows(scores, count + 1)]
    if count == 0:
        return float(ranked[0]) + 0.01
    if count >= len(scores):
        return float(ranked[-1]) - 0.01
    return float(ranked[-2] + ranked[-1]) / 2
