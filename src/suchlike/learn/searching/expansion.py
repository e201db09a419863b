"""Ranking by distance, and the three query expansions in section 5 of Desai et al."""

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import squared_distances
from suchlike.learn.discriminant import Floats, default_ridge
from suchlike.learn.fitting.looks import SortedExamples
from suchlike.learn.pool import Pool, best_rows

NEIGHBOURS = 10
SVM_NEGATIVES = 200
_EXACT = 1024  # This many of the best scores are worked out again from exact vectors.
_CHUNK = 8192

Scores = NDArray[np.float32]


def expanded_scores(
    method: str,
    examples: Floats,
    lesson: SortedExamples,
    pool: Pool,
    neighbours: int | None,
    ridge: float | None,
) -> Scores:
    """Scores by `none`, `average`, `svm` or `lda`, for a pool that is not empty."""
    if method == "none" and len(examples) > 1:
        return _discounted(_by_discriminant(examples, lesson, pool, ridge), examples, lesson, pool)
    scores = _discounted(_by_distance(examples.mean(0), lesson, pool), examples, lesson, pool)
    if method == "none":
        return scores

    # The mean of a whole small library would say nothing about the query.
    count = min(NEIGHBOURS if neighbours is None else neighbours, len(pool) // 2)
    positives = np.vstack([examples, pool.take(best_rows(scores, count))]) if count else examples
    if method == "average":
        scores = _by_distance(positives.mean(0), lesson, pool)
    elif method == "lda":
        scores = _by_discriminant(positives, lesson, pool, ridge)
    else:
        rest = len(pool) - count
        farthest = best_rows(-scores, SVM_NEGATIVES if rest >= SVM_NEGATIVES else (rest + 1) // 2)
        scores = _by_svm(positives, np.vstack([pool.take(farthest), lesson.negatives]), pool)
    return _discounted(scores, examples, lesson, pool)


def linear_scores(weights: Floats, bias: float, pool: Pool, exact: int = _EXACT) -> Scores:
    """`weights . x + bias` for the whole pool, and exactly so for the best `exact`."""
    scores = pool.dot(weights.astype(np.float32)[:, None])[:, 0] + np.float32(bias)
    rows = best_rows(scores, exact)
    scores[rows] = pool.take(rows) @ weights + bias
    return scores


def _by_distance(query: Floats, lesson: SortedExamples, pool: Pool) -> Scores:
    """One less half the squared distance, which for vectors of unit length is the cosine."""
    sample = pool.take(np.arange(0, len(pool), len(pool) // 64 + 1))
    lengths = np.einsum("ij,ij->i", sample, sample)
    if np.allclose(lengths, 1, atol=1e-3):
        return linear_scores(query, (1 - float(query @ query)) / 2, pool)
    # The lengths differ, and one product with each row does not tell them.
    chunks = np.split(np.arange(len(pool)), range(_CHUNK, len(pool), _CHUNK))
    distances = np.concatenate([((pool.take(rows) - query) ** 2).sum(1) for rows in chunks])
    scores: Scores = 1 - distances / np.float32(2 * lesson.background.variance)
    return scores


def _by_discriminant(
    positives: Floats, lesson: SortedExamples, pool: Pool, ridge: float | None
) -> Scores:
    """0 at the background's mean, and 1 at that of the positives."""
    background = lesson.background
    difference = positives.mean(0) - background.mean
    ridge = default_ridge(len(positives)) if ridge is None else ridge
    weights = background.solve_once(difference, ridge)
    weights = weights / (float(weights @ difference) or 1)
    return linear_scores(weights, -float(weights @ background.mean), pool)


def _by_svm(positives: Floats, negatives: Floats, pool: Pool) -> Scores:
    from sklearn.svm import SVC

    labels = np.arange(len(positives) + len(negatives)) < len(positives)
    machine = SVC(kernel="linear", C=1).fit(np.vstack([positives, negatives]), labels)
    return linear_scores(machine.coef_[0], float(machine.intercept_[0]), pool)


def _discounted(scores: Scores, examples: Floats, lesson: SortedExamples, pool: Pool) -> Scores:
    """The paper has no negatives. Here a photo drops if it is nearer to one than to an example."""
    if len(lesson.negatives):
        rows = best_rows(scores, _EXACT)
        vectors = pool.take(rows)
        against = np.maximum(squared_distances(vectors, lesson.negatives).min(1), 0)
        credit = np.maximum(squared_distances(vectors, examples).min(1), 0)
        nearer = np.clip(1 - against / np.maximum(credit, 1e-30), 0, 0.5) * 2
        scores[rows] -= nearer * (scores[rows] - scores.min())
    return scores
