"""Finds the instances in one photo: at a glance, and with zoom in regions that suit their size."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from suchlike.encoders.protocol import Proposals
from suchlike.photos.boxes import box_around
from suchlike.photos.geometry import Box
from suchlike.regions.boxes.judge import Judge, logits
from suchlike.regions.boxes.overlaps import Floats, corners_of, distinct, shared
from suchlike.regions.views import View, glance, regions, size_of

Propose = Callable[[View], Proposals]

LINE = -0.7  # The log-odds above which a box is listed. It gives the best F1.
_FLOOR = -5.0  # Boxes below it are dropped at once.
_THINGS_ACROSS = 14  # A region is about this many times as wide as the thing.
_LEAST_REGION = 256  # Pixels. Beyond three times enlarged, the model sees only blur.
_MUCH_SMALLER = 0.7  # Than the examples. Such a lead gets a region of its own.
_EDGE = 0.01  # Of a region: a box this near its edge is cut off.


class Found(NamedTuple):
    """The distinct boxes of one photo in pixels, best first, with those that are not listed."""

    corners: Floats
    logits: Floats


class Closer(NamedTuple):
    """How to zoom. `size` is the side in pixels that the thing is expected to have, if known."""

    budget: int | Literal["all"]
    size: float | None = None
    lead: Box | None = None  # Where the search saw one.


def instances(
    judge: Judge, width: int, height: int, propose: Propose, closer: Closer | None = None
) -> Found:
    corners, evidence = _look(judge, glance(width, height), propose, width, height)
    if closer:
        corners, evidence = _zoom(judge, propose, closer, corners, evidence, width, height)
    if not len(corners):
        return Found(corners, evidence[0])
    odds = logits(evidence)
    kept = distinct(corners, odds)
    return Found(corners[kept], odds[kept])


def example_view(box: Box | None, width: int, height: int) -> View:
    """A small thing is shown to the model as zoom would show it."""
    whole = glance(width, height)
    if box is None or (side := _region_side(size_of(box))) > 0.7 * max(width, height):
        return whole
    return View(box_around(box, side, side, width, height), whole.side, 1)


def _region_side(size: float) -> int:
    return round(max(_THINGS_ACROSS * size, _LEAST_REGION))


def _look(
    judge: Judge, view: View, propose: Propose, width: int, height: int
) -> tuple[Floats, Floats]:
    """The plausible boxes in a view, in the photo's pixels. A neighbour has those that it cuts."""
    proposals, box = propose(view), view.box
    evidence, shares = judge.evidence(proposals), proposals.corners
    inner = np.array([box.x > 0, box.y > 0, box.right < width, box.bottom < height])
    cut = ((np.abs(shares - [0, 0, 1, 1]) < _EDGE) & inner).any(1)
    corners = shares * ([box.width, box.height] * 2) + [box.x, box.y] * 2
    wanted = (evidence[0] >= min(_FLOOR, evidence[0].max())) & ~cut
    wanted &= (corners[:, 2:] - corners[:, :2] >= 1).all(1)
    return corners[wanted], evidence[:, wanted]


def _zoom(
    judge: Judge,
    propose: Propose,
    closer: Closer,
    corners: Floats,
    evidence: Floats,
    width: int,
    height: int,
) -> tuple[Floats, Floats]:
    """Only a region that turns up nothing spends the budget, and one that does refunds a look."""
    size = closer.size or (size_of(closer.lead) if closer.lead else math.inf)
    size = min(size, max(width, height) / _THINGS_ACROSS / 2)
    if closer.lead and size_of(closer.lead) < _MUCH_SMALLER * size:
        more = _look(judge, example_view(closer.lead, width, height), propose, width, height)
        corners, evidence = np.vstack([corners, more[0]]), np.hstack([evidence, more[1]])
        own = np.arange(len(corners)) >= len(corners) - len(more[0])
    else:
        own = np.zeros(len(corners), bool)
    views = _regions(size, width, height)
    if not views:
        return corners, evidence
    boxes = np.array([corners_of(view.box) for view in views])
    side = size_of(views[0].box)
    small = (corners[:, 2:] - corners[:, :2]).max(1) < side / 7  # It lies whole in some region.
    holds = shared(boxes, corners[small]) > 0
    votes = np.where(holds, evidence[0, small], 2 * _FLOOR).max(1, initial=2 * _FLOOR)
    if closer.lead:
        middles = (boxes[:, :2] + boxes[:, 2:] - corners_of(closer.lead).reshape(2, 2).sum(0)) / 2
        votes[np.linalg.norm(middles, axis=1).argmin()] = np.inf
    left = len(views) if closer.budget == "all" else closer.budget
    unseen, seen = np.ones(len(views), bool), []
    while left > 0 and unseen.any():
        at = int(np.where(unseen, votes, -np.inf).argmax())
        unseen[at] = False
        seen.append(_look(judge, views[at], propose, width, height))
        if fruitful := bool((seen[-1][1][0] > LINE).any()):
            beside = shared(boxes[[at]], boxes)[0] > 0
            votes[beside] = np.maximum(votes[beside], LINE)
        left += 1 if fruitful else -1
    # Where a region was seen, it knows better than the glance.
    inside = (boxes[~unseen, None, :2] <= corners[:, :2]) & (
        boxes[~unseen, None, 2:] >= corners[:, 2:]
    )
    kept = own | ~(small & inside.all(2).any(0))
    return (
        np.vstack([corners[kept], *(found for found, _ in seen)]),
        np.hstack([evidence[:, kept], *(found for _, found in seen)]),
    )


def _regions(size: float, width: int, height: int) -> list[View]:
    """Their number grows in steps, so that concepts of about one size share them in the cache."""
    steps = round(2 * math.log2(max(width, height) / _region_side(size)))
    if steps < 1:
        return []
    side = max(width, height) / 2 ** (steps / 2)
    rows, columns = (max(1, round(1.2 * length / side - 0.2)) for length in (height, width))
    return regions(width, height, rows, columns) if rows * columns > 1 else []
