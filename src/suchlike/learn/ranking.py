"""Ranks a pool by a few examples, and says where the matches end."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.copies import squared_distances
from suchlike.learn.discriminant import Floats
from suchlike.learn.expansion import expanded_scores, linear_scores
from suchlike.learn.looks import Look, SortedExamples, study
from suchlike.learn.pool import Pool, Rows, best_rows, middle
from suchlike.learn.rerank import Finding, look_closer, rough_scores
from suchlike.learn.scorer import LEVEL, cutoff_for
from suchlike.learn.shortlist import Shortlist

METHODS = ("auto", "none", "average", "svm", "lda", "graph")
_SECOND_PASS_UP_TO = 120_000  # Rows. In a larger pool, a second pass would be felt.
_MOST_BLAMED = 4096
_REFUSED = -0.3  # The most margin that the copy of a negative can have.


@dataclass(frozen=True)
class Ranking:
    """A photo matches when its score is above `cutoff`."""

    scores: NDArray[np.float32]  # One for each row of the pool. Higher is better.
    cutoff: float
    suspects: tuple[int, ...]  # The examples that look wrong.
    copies: Rows  # The rows that are exact or near copies of the other examples.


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
    """Score every row of `pool` against `examples`, of shape (n, d).

    `library` holds the statistics of the whole library, of which `pool` may be a part.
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
    cutoff = cutoff_for(strictness)
    lesson = study(examples, negatives, library, packaged)
    if not len(pool):
        return Ranking(np.zeros(0, np.float32), cutoff, lesson.suspects, np.zeros(0, np.intp))
    if expand in ("auto", "graph"):
        scores, copies = _by_graph(lesson, pool, neighbours, ridge)
        return Ranking(scores, _clear_of_the_crowd(cutoff, scores), lesson.suspects, copies)

    # The paper's methods have no cut-off, so they keep as many photos as the graph does.
    scores, copies = _by_graph(lesson, pool, None, None)
    matches = int(np.count_nonzero(scores > _clear_of_the_crowd(cutoff, scores)))
    examples = np.asarray(examples, np.float32)
    scores = expanded_scores(expand, examples, lesson, pool, neighbours, ridge)
    return Ranking(scores, _level_keeping(matches, scores), lesson.suspects, copies)


def _clear_of_the_crowd(cutoff: float, scores: Floats) -> float:
    """In a large pool, a lowered cut-off goes only part of the way down to the typical photo."""
    if cutoff >= LEVEL or len(scores) < 1000:
        return cutoff
    sample = np.sort(scores[:: len(scores) // 1000])
    room = LEVEL - float(sample[len(sample) // 2])
    return cutoff if room <= 0 else LEVEL - (LEVEL - cutoff) * min(1.0, room / LEVEL)


def _by_graph(
    lesson: SortedExamples, pool: Pool, neighbours: int | None, ridge: float | None
) -> tuple[NDArray[np.float32], Rows]:
    """Each photo's score for the look that it fits best, and the examples' copies."""
    discriminants = lesson.discriminants(ridge)
    roughs = rough_scores(lesson, discriminants, pool)
    largest = max(look.count for look in lesson.looks)
    each, listed, copied = [], [], []
    for look, discriminant, rough in zip(lesson.looks, discriminants.T, roughs, strict=True):
        head, found = look_closer(lesson, look, discriminant, pool, rough, neighbours)
        if found.shortlist is head:
            margins = _within_shortlist(found, rough)
        else:
            margins = _beyond_shortlist(lesson, look, head, found, pool, rough)
        if len(head.copies):
            top = max(float(margins[head.rows].max(initial=0)), 0.4)
            margins[head.copies] = top + 0.01 + 0.1 * (head.copies_rough - head.copies_rough.min())
        if look.count < largest:
            # A look that few examples share is the likelier to be a mistake, so it comes later.
            margins[margins > 0] *= (1 + look.count / largest) / 2
        each.append(margins)
        listed += [head.rows, head.copies]
        copied.append(head.copies)

    scores = each[0]
    for margins in each[1:]:
        np.maximum(scores, margins, out=scores)
    copies = np.array(sorted(set(np.concatenate(copied).tolist())), np.intp)
    if len(lesson.negatives):
        refused = _copies_of_negatives(lesson, pool, np.unique(np.concatenate(listed)))
        scores[refused] = np.minimum(scores[refused], _REFUSED)
        copies = np.setdiff1d(copies, refused)
    scores += LEVEL
    return scores.astype(np.float32, copy=False), copies


def _within_shortlist(best: Finding, rough: Floats) -> Floats:
    """Margins for the whole pool, when the shortlist holds every match.

    The other photos keep their rough order, and go on from where the shortlist's last ones are.
    """
    head, listed = best.shortlist, best.margins
    if not len(listed):  # All that was read are copies, and there may be more of them.
        rough -= 0.7 * head.copies_rough.min()
        return rough
    level = min(middle(listed[-max(1, len(listed) // 4) :]), -0.02)
    rough += level - head.rough[-1]
    # Near copies share a margin, and keep their rough order too.
    rough[head.rows] = listed + 1e-4 * (head.rough - head.rough[0])
    return rough


def _beyond_shortlist(
    lesson: SortedExamples, look: Look, head: Shortlist, wide: Finding, pool: Pool, rough: Floats
) -> Floats:
    """Margins for the whole pool, when only a sample of the matches could be looked at.

    One linear score orders them all, and is cut where it keeps as much of the sample.
    """
    sample = wide.shortlist
    if len(pool) * len(lesson.looks) <= _SECOND_PASS_UP_TO:
        vectors = np.vstack([look.vectors, wide.vectors])
        shares = np.concatenate([look.weights, 0.3 * wide.belief**2])
        grown = replace(lesson, looks=(replace(look, vectors=vectors, weights=shares),))
        weights = grown.discriminants()[:, 0]
        margins = linear_scores(weights, -float(weights @ lesson.centre), pool, exact=256)
    else:
        margins = rough
        margins[sample.rows], margins[head.rows] = sample.rough, head.rough
    found = int(np.count_nonzero(wide.margins > 0))
    if found == len(sample.rows):
        margins -= margins[sample.rows].min() - 0.1
    else:
        margins -= _level_keeping(found, margins[sample.rows])
    if len(lesson.negatives):
        rows = best_rows(margins, _MOST_BLAMED)
        margins[rows] = lesson.discount(look, lesson.directions(pool.take(rows)), margins[rows])
    return margins


def _copies_of_negatives(lesson: SortedExamples, pool: Pool, rows: Rows) -> Rows:
    vectors = pool.take(rows)
    examples = np.vstack([look.vectors for look in lesson.looks])
    against = squared_distances(vectors, lesson.negatives).min(1)
    credit = squared_distances(vectors, examples).min(1)
    refused: Rows = rows[(against < lesson.radius) & (against <= credit)]
    return refused


def _level_keeping(count: int, scores: Floats) -> float:
    """A level that the best `count` of `scores` are above."""
    ranked = scores[best_rows(scores, count + 1)]
    if count == 0:
        return float(ranked[0]) + 0.01
    if count >= len(scores):
        return float(ranked[-1]) - 0.01
    return float(ranked[-2] + ranked[-1]) / 2
