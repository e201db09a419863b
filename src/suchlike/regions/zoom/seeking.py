"""Seeks a concept in one photo: a glance, the regions that it points to, and close-ups."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.photos.geometry import Box
from suchlike.regions.looking import look
from suchlike.regions.views import CLOSE_UP_LEVEL, See, Tokens, View, glance, regions, size_of
from suchlike.regions.zoom.candidates import Lead, close_up, leads, overlap
from suchlike.regions.zoom.concept import SPANS, Floats, PatchConcept
from suchlike.regions.zoom.positions import odds

Budget = int | Literal["all"]

CLEAR = 0.68  # A score that ends the looking. It is above the strictest cut-off.
_WARMTH = 0.05  # This much more likeness makes a patch e times as worth a look.
_PIXELS_A_REGION = 160  # A small photo gets fewer regions, as they would only be enlarged.
_VERY_LARGE = 2200  # From here on a region is shrunk over three times, so it has its own regions.
_FINE_GRID = 12
_FINE_LOOKS = 16  # With "all", as all 144 would cost ten times as much.
_SPECK = SPANS.index(1.5) + 1  # Only a thing this small is helped by a second zoom.
_HINT = 0.7  # Of a promising likeness.
_SAME_CLOSE_UP = 0.35
_RIVAL = 0.9  # A lead with less than this much of the best one's likeness is not checked.
# A region is worth a look if it has this many times the root of all the glance's votes, at a budget
# of 4. So the looking ends sooner in a dull photo, or once the one good place has been seen.
_WORTH = 2.5


class Find(NamedTuple):
    """What a close-up showed."""

    score: float
    box: Box
    vector: Floats
    lead: Lead


@lru_cache(maxsize=64)
def regions_of(width: int, height: int) -> tuple[View, ...]:
    """Every region that zoom may look at in a photo of this size."""
    size = math.sqrt(width * height)
    count = min(4, math.ceil(size / _PIXELS_A_REGION))
    first = _grid(width, height, count, 1) if count > 1 else []
    second = _grid(width, height, _FINE_GRID, 2) if size >= _VERY_LARGE else []
    return (*first, *second)


def _grid(width: int, height: int, count: int, level: int) -> list[View]:
    # A panorama is cut into more columns than rows, or its regions would be slivers.
    stretch = 2 ** max(0, math.floor(math.log2(max(width, height) / min(width, height)) / 2 + 0.3))
    short = max(1, count // stretch)
    long = count * count // short
    rows, columns = (short, long) if width >= height else (long, short)
    return regions(width, height, rows, columns, level=level)


class Seeker:
    """The `Observer` of zoom. Each seen patch casts a vote for the regions that hold it."""

    def __init__(self, concept: PatchConcept, width: int, height: int, budget: Budget) -> None:
        self.concept = concept
        self.finds: list[Find] = []
        self.leads: list[Lead] = []
        self.trail: list[View] = []
        self._budget = budget
        self._size = width, height
        self._thorough = budget == "all"
        self._close_ups = 4 if budget == "all" else min(4, 1 + (budget + 1) // 3)
        self._checked: dict[View, Lead] = {}
        self._ceiling = math.inf
        self._least_votes = 0.0
        self._looks = [0, 0, 0]
        # For each level, the places of the patches above it, and the votes that they have left.
        self._points = [np.empty((0, 2))] * 3
        self._votes = [np.empty(0)] * 3

    @property
    def best(self) -> Find:
        return max(self.finds, key=lambda find: find.score)

    def run(self, first: View, views: Sequence[View], see: See) -> None:
        """Look at `first`, and then among `views`. `see` gives whitened tokens."""
        count = len(views) if self._budget == "all" else self._budget
        [self.trail] = look([self], [first], [views], count, lambda asked: [see(asked[0][1])])

    def see(self, view: View, white: Tokens, /) -> None:
        if view.level == CLOSE_UP_LEVEL:
            lead = self._checked[view]
            vector, box = self.concept.describe(view, white)
            score = min(self.concept.score(vector, lead.likeness), self._ceiling)
            if score >= CLEAR and not self._thorough:
                # Only a negative makes the looking go on from here, and it must raise no score.
                self._ceiling = score
            self.finds.append(Find(score - self.concept.penalty(vector), box, vector, lead))
            return
        likeness = self.concept.likeness(view, white)
        self.leads = sorted(self.leads + leads(view, likeness, 2), reverse=True)
        self._looks[view.level] += 1
        spent = _holds([view], self._points[view.level])[0]
        self._votes[view.level] = np.where(spent, 0, self._votes[view.level])
        if view.level < 2:
            self._gather_votes(view, likeness)

    def choose(self, unseen: Sequence[View]) -> View | None:
        if not self._thorough:
            if self.finds and self.best.score >= CLEAR:
                return None
            # One close-up is held back for whatever the remaining regions turn up.
            if len(self._checked) + 1 < self._close_ups and (
                view := self._check(self.concept.promising)
            ):
                return view
        if region := self._next_region(unseen):
            return region
        if len(self._checked) >= self._close_ups:
            return None
        return self._check(_RIVAL * self.leads[0].likeness if self._checked else -math.inf)

    def _gather_votes(self, view: View, likeness: Floats) -> None:
        points = view.centres().reshape(-1, 2)
        best = likeness.max(-1).ravel().astype(float)
        if view.level:  # A patch counts for less, the more it looks like part of something larger.
            best = 2 * likeness[..., :_SPECK].max(-1).ravel() - best
        votes = np.exp(best / _WARMTH)
        votes *= odds(self.concept.places, self.concept.habit, points / self._size)
        below = view.level + 1
        # In a very large photo, a glance that sees nothing settles nothing.
        if not view.level and self._budget != "all" and size_of(view.box) < _VERY_LARGE:
            self._least_votes = _WORTH * math.sqrt(votes.sum()) * (4 / max(self._budget, 4)) ** 2
        self._points[below] = np.concatenate([self._points[below], points])
        self._votes[below] = np.concatenate([self._votes[below], votes])

    def _next_region(self, unseen: Sequence[View]) -> View | None:
        coarse = [view for view in unseen if view.level == 1]
        fine = [view for view in unseen if view.level == 2]
        if self._thorough:
            fine = [] if coarse or self._looks[2] >= _FINE_LOOKS else fine
        elif coarse:
            # New ground comes first, unless a region has shown a speck that may be the thing.
            speck = self._votes[2].max(initial=0) > np.exp(_HINT * self.concept.promising / _WARMTH)
            fine = fine if speck and self._looks[2] < self._looks[1] else []
        tally = [
            _holds(views, self._points[level]) @ self._votes[level]
            for level, views in ((1, coarse), (2, fine))
            if views
        ]
        votes = np.concatenate([[], *tally])
        if not len(votes) or (self._looks[1] and votes.max() < self._least_votes):
            return None
        return (coarse + fine)[int(votes.argmax())]

    def _check(self, least: float) -> View | None:
        """The close-up of the best lead that none has covered, if it has `least` likeness."""
        for lead in self.leads:
            if lead.likeness < least:
                break
            view = close_up(lead, *self._size)
            if all(overlap(view.box, done.box) < _SAME_CLOSE_UP for done in self._checked):
                self._checked[view] = lead
                return view
        return None


def seek(concept: PatchConcept, width: int, height: int, budget: Budget, see: See) -> Seeker:
    """Glance at one photo, and look at `budget` of its regions at most."""
    seeker = Seeker(concept, width, height, budget)
    seeker.run(glance(width, height), regions_of(width, height), whitened(concept, see))
    return seeker


def whitened(concept: PatchConcept, see: See) -> See:
    return lambda view: concept.whiten(view, see(view))


def _holds(views: Sequence[View], points: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether each view holds each point: (len(views), len(points))."""
    x, y, width, height = np.array([view.box for view in views]).T[..., None]
    across, down = points[:, 0] - x, points[:, 1] - y
    return np.asarray((across >= 0) & (across < width) & (down >= 0) & (down < height))
