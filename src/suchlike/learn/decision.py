"""From probabilities to matches: the line, strictness, the user's word, and AND, OR and NOT.

A *score* is a photo's log-odds, shifted and scaled so that the matches begin at 0.5.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Rows, best_rows

LEVEL = 0.5
REACH = 0.2  # How far strictness moves the cut-off, either way.
SPAN = 6.0  # Log-odds for one unit of score: a clear match gets about 1, and most photos -0.3.
ABSENT = 0.5  # With less chance of being there, a thing is "probably not in your photos".
DOUBTFUL = 0.1  # A photo that does not match is worth a closer look if it has this chance.
_CLEARLY_NOT = 0.2, 0.06  # Under the cut-off. The second holds where strictness has raised that.
_WHEN_ABSENT = 0.35  # The chance above which a later photo matches, if none does now,
_VOUCHED = 0.18  # and if it also beats all of a large library that lacks the thing.
_LOWEST, _LOWEST_TOGETHER = 0.1, 0.04  # Chances under which no line lies: for one thing, and more.
_ABSENT_HARM = 0.15  # Many matches of a thing that is absent, against finding one that is there.
_FLOOD_HARM = 10.0  # And further, for the share of a large library that they are.
_COMMON = 1.0  # What finding a common thing is worth beyond that: more photos are at stake.
_SURE = 0.5  # The least margin of a photo on which the user has spoken.
_SPARED = 0.98  # Of the true matches so far: the share that a yes is expected to leave.
_CLEAR = 0.75  # And it leaves every match with this chance.

Scores = NDArray[np.float32]


def chance(logits: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


def logit(chances: Any) -> Any:
    return np.log(chances + 1e-12) - np.log(1 - chances + 1e-12)


@dataclass(frozen=True)
class Judged:
    """For each of some pictures. A score of minus infinity says that it could not be judged."""

    scores: Scores
    chances: Scores
    present: float  # The chance that the library has the thing, the examples aside.
    cutoff: float = LEVEL

    @classmethod
    def of(cls, logits: Floats, line: float, present: float) -> "Judged":
        logits = np.asarray(logits, np.float32)
        return cls(scores_of(logits, line), chance(logits), present)

    @property
    def matches(self) -> NDArray[np.bool_]:
        return self.scores > self.cutoff

    @property
    def unsure(self) -> NDArray[np.bool_]:
        """No match, but not clearly so. Such a photo keeps a tag, or tags would flicker."""
        return ~self.matches & (self.scores > self.cutoff - _CLEARLY_NOT[self.cutoff > LEVEL])

    def at(self, strictness: float) -> Self:
        return replace(self, cutoff=cutoff_for(strictness))

    def told(self, yes: Rows, no: Rows) -> Self:
        """The user's word on these rows is final."""
        scores, chances = self.scores.copy(), self.chances.copy()
        yes, no = (rows[np.isfinite(scores[rows])] for rows in (yes, no))
        scores[no], chances[no] = np.minimum(scores[no], self.cutoff - _SURE), 0
        scores[yes], chances[yes] = np.maximum(scores[yes], self.cutoff + _SURE), 1
        return replace(self, scores=scores, chances=chances)


def scores_of(logits: Floats, line: float) -> Scores:
    return np.asarray((logits - np.float32(line - LEVEL * SPAN)) / np.float32(SPAN), np.float32)


def cutoff_for(strictness: float) -> float:
    if not -1 <= strictness <= 1:
        raise InputError(f"Strictness runs from -1 to 1, so it cannot be {strictness}.")
    return LEVEL + REACH * strictness


def line_for(chances: Floats, counts: Floats, present: float, lowest: float = _LOWEST) -> float:
    """The log-odds above which photos match, where each chance is that of `counts` photos.

    The set with the highest expected F1 holds the photos whose chance is over half of that F1.
    Where the thing is probably absent, the line lies above them all.
    """
    if present < ABSENT or not len(chances):
        return float(logit(np.clip(chances.max(initial=0) + 0.01, _WHEN_ABSENT, 0.9)))
    order = np.argsort(-chances, kind="stable")
    found = np.cumsum((counts * chances)[order]) / present
    best = float((2 * found / (np.cumsum(counts[order]) + found[-1])).max())
    return float(logit(np.clip(present * best / 2, lowest, 0.5)))


def best_line(
    lines: Floats, outlook: Floats, logits: Floats, counts: Floats, present: float
) -> float:
    """Of `lines`, by the F1 that each is expected to give, its harm, and its F1 in a new batch.

    Each logit is that of `counts` photos. The fewer there are, the more a few wrong ones show,
    and the more the line is for the photos to come.
    """
    photos = float(counts.sum())
    harm = _ABSENT_HARM * (1 + 8 * np.exp(-photos / 80)) * (photos > 0)
    worths = np.array([1, _COMMON, -harm, 0.15 + 2 * np.exp(-photos / 10)])
    flood = (1 - present) * ((logits > lines[:, None]) @ counts) / (photos + 1000)
    return float(lines[np.argmax(outlook @ worths - _FLOOD_HARM * flood)])


def line_for_later(line: float, logits: Floats, counts: Floats) -> float:
    """Raised above all of these photos, none of which matches."""
    least = _VOUCHED + (_WHEN_ABSENT - _VOUCHED) * np.exp(-counts.sum() / 100)
    return float(max(line, logit(least), logits.max(initial=-np.inf) + 0.05))


def sparing(line: float, logits: Floats, counts: Floats, before: Judged) -> float:
    """The line after a yes, lowered until it keeps what had been found `before` and is right."""
    if not (held := np.flatnonzero(before.matches)).size:
        return line
    order = held[np.argsort(-logits[held], kind="stable")]
    right = np.cumsum(chance(logits[order]) * counts[order])
    last = order[min(np.searchsorted(right, _SPARED * right[-1]), len(order) - 1)]
    clear = logits[before.chances > _CLEAR].min(initial=np.inf)
    return float(min(line, logits[last] - 0.05, clear - 0.05))


def combined(wanted: Sequence[Judged], unwanted: Sequence[Judged], *, any_of: bool) -> Judged:
    """All or any of the `wanted` things, and none of the others, taken as independent.

    What matches each thing on its own matches here. For all of several, so does a photo that is
    likely enough as a whole: one of two things is often small, and just misses its own line.
    """
    margins = np.array([one.scores - np.float32(one.cutoff) for one in wanted])
    each, presence = np.array([one.chances for one in wanted]), [one.present for one in wanted]
    if any_of or len(wanted) == 1:
        chances, margin = 1 - np.prod(1 - each, 0), margins.max(0)
        present = 1 - float(np.prod(1 - np.array(presence)))
    else:
        chances = np.prod(each, 0)
        best = best_rows(chances, min(each.shape[1], 20_000))
        present = min(*presence, 1 - float(np.exp(-2 * chances.sum())))
        line = line_for(chances[best], np.ones(len(best)), present, _LOWEST_TOGETHER)
        margin = scores_of(logit(chances), line) - np.mean([one.cutoff for one in wanted])
        margin = np.where(margins.min(0) > 0, np.maximum(margin, chances / 1000), margin)
    for other in unwanted:
        chances = chances * (1 - other.chances)
        margin = np.where(other.matches, np.minimum(margin, other.cutoff - other.scores), margin)
    judged = np.isfinite([one.scores for one in (*wanted, *unwanted)]).all(0)
    scores = np.where(judged, LEVEL + margin, -np.inf).astype(np.float32)
    return Judged(scores, chances.astype(np.float32), present)
