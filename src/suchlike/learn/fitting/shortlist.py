"""The few hundred photos that a scorer learns from, so that its cost stays flat."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import leaders, squared_distances
from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting.draft import Draft
from suchlike.learn.fitting.lens import Weights, scored
from suchlike.learn.pool import Rows, best_rows, every_nth, middle
from suchlike.learn.scorer import Pictures

SHORTLIST = 320
_CANDIDATES = 2048  # Of the best by their whole vectors, this many have their parts looked at,
_LARGE = 8192  # and half as many in a pool this large, whose best are all good ones.
_SPARE = 48  # Read beyond the end, so that the pool's rounding does not decide who is in.
_MOST_READ = 4096
# A list has no room for what does not match if its last photo has this part of an example's lift.
_STILL_ALIKE = 0.55


@dataclass(frozen=True)
class Shortlist:
    """The best photos by a draft, best first: one of each burst, and none that the user gave."""

    centred: Weights
    step: int  # It is drawn from one in so many of the pool's rows.
    given: NDArray[np.bool_]  # For each example and negative, whether the pool has a copy.

    def __len__(self) -> int:
        return len(self.centred[0])


def draw_up(draft: Draft, pictures: Pictures, given: Floats, radius: float) -> Shortlist:
    """Where the matches run on past the list, it is drawn again from a sample of the pool.

    `given` are the vectors of the examples and negatives, and `radius` tells near copies.
    """
    weights = draft.weights
    chance = draft.lens.chance(weights)
    rough = np.zeros(0, np.float32)
    if len(pictures):
        rough = pictures.whole.dot(weights[0][:, None])[:, 0]
    step, seen, usual = 1, np.zeros(len(given), np.bool_), None
    while True:
        among = every_nth(len(rough), step) if step > 1 else None
        rows, vectors, complete = _best_distinct(draft, pictures, rough, among, given, radius, seen)
        centred = draft.lens.centred(pictures.take(rows, vectors, parts=len(weights) > 1))
        scores = scored(centred, weights)
        order = np.argsort(-scores, kind="stable")[:SHORTLIST]
        listed = Shortlist([stack[order] for stack in centred], step, seen)
        if complete:
            return listed
        if len(order) < SHORTLIST:  # Copies filled all that was read.
            step *= 2
            continue
        lifts = scores[order] - chance
        if usual is None:
            usual = middle(draft.held_out) - chance if draft.look.several else lifts[:10].mean()
        if lifts[-1] < _STILL_ALIKE * usual or len(rough) < 4 * step * SHORTLIST:
            return listed
        # A power of two seldom changes with the pool's rounding, or with a few more photos.
        far = lifts[-1] > 1.5 * _STILL_ALIKE * usual and len(rough) > 16 * step * SHORTLIST
        step *= 8 if far else 2


def _best_distinct(
    draft: Draft,
    pictures: Pictures,
    rough: Floats,
    among: Rows | None,
    given: Floats,
    radius: float,
    seen: NDArray[np.bool_],
) -> tuple[Rows, Floats, bool]:
    """Rows, their whole vectors, and whether no row was left unread. It marks `seen` of `given`."""
    weights, wanted = draft.weights, SHORTLIST + _SPARE
    total = len(rough if among is None else among)
    while True:
        count = (
            max(wanted, _CANDIDATES // (1 + (len(rough) > _LARGE))) if len(weights) > 1 else wanted
        )
        rows = best_rows(rough, count) if among is None else among[best_rows(rough[among], count)]
        if len(weights) > 1:
            assert pictures.parts is not None
            rows = np.sort(rows[pictures.parts.present[rows]])
            scores = rough[rows] + pictures.parts.best(weights[1][:, None], rows)[:, 0]
            rows = rows[best_rows(scores, wanted)]
        vectors = pictures.whole.take(rows) if len(rows) else given[:0]
        near = squared_distances(vectors, given) < radius
        seen |= near.any(0)
        kept = np.flatnonzero(~near.any(1))
        first = leaders(squared_distances(vectors[kept], vectors[kept]) < radius)
        kept = kept[first == np.arange(len(kept))]
        if len(kept) >= SHORTLIST or wanted >= min(total, _MOST_READ):
            return rows[kept], vectors[kept], wanted >= total
        wanted = min(2 * wanted, _MOST_READ)
