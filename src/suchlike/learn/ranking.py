"""Ranks a pool by a few examples, and says where the matches end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.detector import learn_detector, score_all
from suchlike.learn.discriminant import Decorrelator, Floats, default_ridge
from suchlike.learn.pool import Pool, Rows, best_rows

METHODS = ("auto", "none", "average", "svm", "lda", "graph")


@dataclass(frozen=True)
class Ranking:
    scores: NDArray[np.float32]
    cutoff: float
    suspects: tuple[int, ...]
    copies: Rows


def rank(
    examples: Floats,
    pool: Pool,
    library: Background,
    packaged: Background | None,
    *,
    negatives: Floats | None = None,
    expand: str = "auto",
    neighbours: int | None = None,
    ridge: float | None = None,
    strictness: float = 0.0,
) -> Ranking:
    if expand not in METHODS:
        raise InputError(f"There is no expansion {expand!r}. Choose from {', '.join(METHODS)}.")
    detector = learn_detector(
        examples, pool, library, packaged, negatives=negatives, strictness=strictness
    )
    scores = score_all([detector], pool)[:, 0]
    rows = best_rows(scores, 200)
    near = (unit(pool.take(rows)) @ unit(examples).T).max(1) > 0.97
    matches = int((scores > detector.cutoff).sum())
    cutoff = detector.cutoff
    if len(pool) and (
        expand in ("average", "svm", "lda") or (expand, len(examples)) == ("none", 1)
    ):
        scores = pool.dot(unit(examples.mean(0))[:, None])[:, 0]
        if expand != "none":
            positives = np.vstack([examples, pool.take(best_rows(scores, neighbours or 10))])
            weights = positives.mean(0)
            if expand == "lda":
                background = Decorrelator.of(library, packaged)
                ridge = default_ridge(len(positives)) if ridge is None else ridge
                weights = background.solve_once(weights - background.mean, ridge)
            if expand == "svm":
                from sklearn.svm import SVC

                far = pool.take(best_rows(-scores, max(1, min(200, len(pool) // 2))))
                labels = np.arange(len(positives) + len(far)) < len(positives)
                weights = SVC(kernel="linear").fit(np.vstack([positives, far]), labels).coef_[0]
            scores = pool.dot(unit(weights)[:, None])[:, 0]
        cutoff = float(scores[best_rows(scores, matches + 1)[-1]])
    return Ranking(scores, cutoff, detector.suspects, rows[near])
