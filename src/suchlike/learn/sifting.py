"""Judging a large library, where exact scores are costly and rough ones take one scan.

A photo's whole vector says much about its score. So rows are judged in the order of their rough
scores until that stops paying, and the cost follows the matches and not the library.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.decision import SPAN, Scores
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Pool, Rows, best_rows, every_nth

_TAUGHT = 192, 1024  # The rough score is fitted to more exact ones, the more matches there are.
_FLOOR = -0.6  # They are taken to be no further than this under the cut-off.
_RIDGE = 2.0  # In variances of a whole vector.
_CANDIDATES = 4096, 32  # Rows that get a rough score: at least, and for each match.
_SORTED = 2048  # Below so many of the best hints, only a sample is put in order.
_LEAST_STEP = 96  # Rows. Later steps each read a quarter more.
_DRY = 0.004  # A step that adds no more than this share to what was found is the last,
_NEAR = 0.15  # unless rough scores are not yet this far under the cut-off.
_MISSES = 32  # So many of the best photos that do not match are exact too.
_PATIENCE = 4  # Rows for each that is listed, to seek those that do not match,
_HOPELESS = 0.5  # unless they are this far under the cut-off, where chance orders them.
_MOST = 1024, 6  # Rows read when only the best are listed: so many, and so many more for each.
_SAMPLE = 256  # Rows from which further matches are then estimated.

Exact = Callable[[Rows], Scores]


class _Sample(NamedTuple):
    rows: Rows
    counts: Floats  # How many rows each stands for.
    scores: Scores

    def above(self, score: float) -> int:
        return round(float(self.counts @ (self.scores > score)))


class _Reader:
    """Judges no row twice."""

    def __init__(self, exact: Exact, total: int) -> None:
        self._exact = exact
        self.done = np.zeros(total, np.bool_)
        self.scores = np.empty(total, np.float32)

    def __call__(self, rows: Rows) -> Scores:
        left = np.sort(rows[~self.done[rows]])
        self.scores[left], self.done[left] = self._exact(left), True
        return self.scores[rows]

    def sample(self, order: Rows, counts: Floats, size: int, whole: int) -> _Sample:
        """Up to `size` rows of a ranking: the first `whole`, and ever fewer of the rest."""
        ends = np.cumsum(counts[whole:])
        start = whole or ends[-1] / 8
        edges = np.geomspace(start, start + ends[-1], size - whole + 1) - start
        summed = np.bincount(np.searchsorted(ends, (edges[1:] + edges[:-1]) / 2), np.diff(edges))
        places = np.flatnonzero(summed)
        rows = np.concatenate([order[:whole], order[whole + places]])
        return _Sample(rows, np.concatenate([counts[:whole], summed[places]]), self(rows))


def sifted(pool: Pool, hints: Floats, exact: Exact, cutoff: float, listed: int | None) -> Scores:
    """A score for every row: exact for nearly all of the matches and the best, and else rough.

    `hints` are in about the right order. Where only the best `listed` are wanted, a sample says
    how many more of the rows match. Rough scores never come before exact ones that count.
    """
    read, ranking, best = _Reader(exact, len(pool)), _ranking(hints), listed or 0
    most = _MOST[0] + _MOST[1] * best if best else 2 * len(pool)
    size = min(_TAUGHT[0], len(pool) // 2)
    taught = read.sample(*ranking, size, size // 2)
    matches, near = taught.above(cutoff), taught.above(cutoff - _NEAR)
    counting = 2 * matches <= most  # Otherwise only the best are sought.
    if (more := min(near, most // 6, _TAUGHT[1], len(pool) // 2)) > 1.5 * size:
        taught = read.sample(*ranking, more, more // 2)

    rows = _best_unordered(hints, max(_CANDIDATES[0], _CANDIDATES[1] * max(near, best)))
    rough, left_out = _fitted(pool, hints, rows, taught, cutoff + _FLOOR)
    most = most if counting else most // 2 + best
    order, dry = _best_first(rough, lambda at: read(rows[at]), cutoff, best, most, counting)
    found, counted = np.sort(read(rows[order])), len(order) == len(rows) or (dry and counting)
    shown = max(best, int(np.count_nonzero(found > cutoff)) + _MISSES if counted else 0)
    ceiling = float(found[-min(shown, len(found))]) - 1e-4

    inside, below = np.isin(taught.rows, rows), min(ceiling, cutoff)
    scores = _levelled(hints, hints[taught.rows], taught, ~inside, below)
    unread = np.flatnonzero(~read.done[rows])
    tail = inside & ~np.isin(taught.rows, rows[order])
    scores[rows[unread]] = _levelled(rough[unread], left_out, taught, tail, below)
    if not counted and len(unread):
        doubtful = rows[unread[best_rows(rough[unread], 4 * max(near, len(order)))]]
        sample = read.sample(doubtful, np.ones(len(doubtful)), _SAMPLE, 0)
        scores[doubtful] = np.minimum(_by_rank(sample, len(doubtful)), ceiling)
    done = np.flatnonzero(read.done)
    scores[done] = read.scores[done]
    return scores


def _ranking(hints: Floats) -> tuple[Rows, Floats]:
    """The best rows and then a sample of the rest, in order, with how many each stands for."""
    best = best_rows(hints, min(_SORTED, len(hints)))
    rest = every_nth(len(hints), len(hints) // (4 * _SORTED) + 1)
    rest = rest[hints[rest] < hints[best[-1]]]
    counts = np.full(len(best) + len(rest), (len(hints) - len(best)) / max(len(rest), 1))
    counts[: len(best)] = 1
    return np.concatenate([best, rest[np.argsort(-hints[rest])]]), counts


def _best_unordered(hints: Floats, count: int) -> Rows:
    """About so many, ascending. All of them, if a scan of so many would be no quicker."""
    if 3 * count > len(hints):
        return np.arange(len(hints))
    sample = hints[every_nth(len(hints), step := count // 256 + 1)]
    return np.flatnonzero(hints >= np.partition(sample, -count // step)[-count // step])


def _fitted(
    pool: Pool, hints: Floats, rows: Rows, taught: _Sample, floor: float
) -> tuple[Scores, Scores]:
    """A ridge regression on hints and whole vectors: for these rows, and for those taught.

    Each of those is left out of its own, so that it shows how the regression errs.
    """
    order = np.argsort(taught.rows)
    vectors, own = pool.rounded(taught.rows[order])[np.argsort(order)], hints[taught.rows]
    variance = float(vectors.var(0).sum()) + 1e-12
    scale = np.float32(3 * variance**0.5 / (own.std() + 1e-9))  # It is hardly shrunk.
    inputs = np.hstack([vectors, scale * own[:, None]], dtype=np.float32)
    mean, scores = inputs.mean(0), np.maximum(taught.scores, np.float32(floor))
    inputs -= mean
    wide = len(inputs) < len(mean)
    products = inputs @ inputs.T if wide else inputs.T @ inputs
    products.flat[:: len(products) + 1] += _RIDGE * variance
    shares = np.linalg.inv(products) @ inputs if wide else inputs @ np.linalg.inv(products)
    weights = (scores - scores.mean()) @ shares
    errors = (scores - scores.mean() - inputs @ weights) / (1 - np.vecdot(inputs, shares))
    rough = pool.dot(weights[:-1, None], rows)[:, 0] + scale * weights[-1] * hints[rows]
    return rough + (scores.mean() - mean @ weights), scores - errors


def _best_first(
    rough: Scores, read: Exact, cutoff: float, best: int, most: int, counting: bool
) -> tuple[Rows, bool]:
    """The rows read, up to about `most`, and whether the `best` and the matches have run dry."""
    order, scores = np.zeros(0, np.intp), np.zeros(0, np.float32)
    near = int(np.count_nonzero(rough >= cutoff - _NEAR)) * counting
    while (done := len(scores)) < min(most, len(rough)):
        # No step can be the last before the rows that are near have been read.
        step = max(min(max(done // 4, max(near * 4 // 5, best) - done), most - done), _LEAST_STEP)
        if done + step > len(order) < len(rough):
            order = best_rows(rough, min(4 * (done + step), len(rough)))
        scores = np.concatenate([scores, read(order[done : done + step])])
        passed = (scores > cutoff) & counting
        if len(scores) < _PATIENCE * best or not counting:
            leading = best_rows(scores, best)
            passed[leading] = scores[leading] > cutoff - _HOPELESS
        if passed[done:].sum() <= _DRY * passed.sum() and len(scores) > near:
            return order[: len(scores)], True
    return order[: len(scores)], False


def _levelled(
    rough: Floats, own: Floats, taught: _Sample, like: NDArray[np.bool_], ceiling: float
) -> Scores:
    """In the same order, but with chances that add up as those of the taught rows `like` them.

    `own` are the taught rows' rough scores.
    """
    like = like if like.sum() > 1 else np.ones_like(like)
    own, scores = own[like].astype(float), taught.scores[like].astype(float)
    own -= (middle := float(own.mean()))
    steepest = scores.std() / (own.std() + 1e-15)
    slope = float(np.clip(own @ scores / (own @ own + 1e-30), steepest / 5, steepest))
    odds = [taught.counts[like] @ np.exp(SPAN * s) for s in (scores.clip(-9, ceiling), slope * own)]
    levelled = rough * np.float32(slope)
    levelled += np.float32(np.log(odds[0] / odds[1]) / SPAN - slope * middle)
    over = np.flatnonzero(levelled > (bend := ceiling - 0.02))
    levelled[over] = ceiling - 0.02 / (1 + 10 * (levelled[over] - bend))
    return np.asarray(levelled, np.float32)


def _by_rank(sample: _Sample, total: int) -> Floats:
    """The scores of the `total` rows that it stands for, best first."""
    order = np.argsort(-sample.scores)
    ranks = np.cumsum(sample.counts[order]) - sample.counts[order] / 2
    return np.interp(np.arange(total), ranks, sample.scores[order])
