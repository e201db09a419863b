"""Shows an example to the encoder at many sizes, since the thing sought may have any of them."""

import math
from functools import cached_property

import numpy as np
import xxhash
from numpy.typing import NDArray

from suchlike.learn.copies import unit
from suchlike.photos.boxes import box_around, check_box, clip_box
from suchlike.photos.excerpt import Excerpt
from suchlike.photos.geometry import Box, Sizing
from suchlike.photos.source import Pixels
from suchlike.regions.views import CLOSE_UP_LEVEL, CLOSE_UP_SIDE, REGION_SIDE, Tokens, View, size_of

_VERSION = b"stage 1"  # Part of the name under which staged views are cached.


class Stage:
    """An example on a backdrop without edges: a source of pixels whose boxes may overhang."""

    def __init__(self, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        self.width, self.height = excerpt.width, excerpt.height
        box = excerpt.box or Box(0, 0, self.width, self.height)
        self.thing = check_box("A concept's example", box, self.width, self.height)

    @cached_property
    def digest(self) -> bytes:
        excerpt = self.excerpt
        geometry = repr((self.width, self.height, self.thing, excerpt.detail_box)).encode()
        return xxhash.xxh3_128_digest(
            _VERSION + geometry + excerpt.overview + (excerpt.detail or b"")
        )

    def view(self, span: float) -> View:
        """A view of a region's size, in which the thing is about `span` patches across.

        Tokens depend on the size of their view and on their place in it. So each view has the
        size of those searched, and another place for the thing.
        """
        thing = self.thing
        random = np.random.default_rng([*self.digest, round(100 * span)])
        side = max(1, round(size_of(thing) / span * REGION_SIDE))
        x = _start(thing.x, thing.width, side, self.width, random.uniform(0.1, 0.9))
        y = _start(thing.y, thing.height, side, self.height, random.uniform(0.1, 0.9))
        return View(Box(x, y, side, side), REGION_SIDE, 1)

    def close_up(self, frame: float) -> View:
        """A close-up that is `frame` times as wide as the thing."""
        thing = self.thing
        side = round(frame * math.sqrt(size_of(thing) * max(thing.width, thing.height)))
        box = box_around(thing, side, side, self.width, self.height)
        if frame > 1.5 and size_of(box) < 1.3 * size_of(thing):  # The photo has no surroundings.
            box = Box((self.width - side) // 2, (self.height - side) // 2, side, side)
        return View(box, CLOSE_UP_SIDE, CLOSE_UP_LEVEL)

    def pixels(self, sizing: Sizing, box: Box | None = None) -> Pixels:
        whole = Box(0, 0, self.width, self.height)
        box = box or whole
        width, height = sizing.fit(box.width, box.height)
        canvas = _backdrop(width, height, [*self.digest, box.width])
        for layer in (None if self.excerpt.is_cut_out else whole, self.excerpt.detail_box):
            if layer is None or (part := _common(layer, box)) is None:
                continue
            left, right = (round((x - box.x) * width / box.width) for x in (part.x, part.right))
            top, bottom = (round((y - box.y) * height / box.height) for y in (part.y, part.bottom))
            if right > left and bottom > top:
                size = Sizing(right - left, bottom - top)
                canvas[top:bottom, left:right] = self.excerpt.pixels(size, part)
        return canvas


def coverage(view: View, box: Box) -> NDArray[np.float64]:
    """How much of each patch of the view lies inside `box`, from 0 to 1."""
    rows, columns = view.shape
    across = np.diff(np.linspace(view.box.x, view.box.right, columns + 1).clip(box.x, box.right))
    down = np.diff(np.linspace(view.box.y, view.box.bottom, rows + 1).clip(box.y, box.bottom))
    return np.outer(down * rows / view.box.height, across * columns / view.box.width)


def pooled(white: Tokens, cover: NDArray[np.float64]) -> NDArray[np.float32]:
    """The direction of the whitened patches that a box has this `coverage` of."""
    return unit(np.tensordot(cover.astype(np.float32) ** 2, white, 2))


def _start(at: int, length: int, side: int, photo: int, share: float) -> int:
    """Where a view of `side` starts, so that it holds the thing and as much photo as it can."""
    low, high = sorted((at, at + length - side))
    first, last = sorted((0, photo - side))
    low, high = (min(max(end, first), last) for end in (low, high))
    return round(low + share * (high - low))


def _common(first: Box, second: Box) -> Box | None:
    moved = first._replace(x=first.x - second.x, y=first.y - second.y)
    part = clip_box(moved, second.width, second.height)
    return part and part._replace(x=part.x + second.x, y=part.y + second.y)


def _backdrop(width: int, height: int, seed: list[int]) -> Pixels:
    """Dull rectangles of all sizes on top of each other: clutter that depicts nothing."""
    random = np.random.default_rng(seed)
    count = 120
    colours = random.uniform(50, 200, (count, 1)) + random.normal(0, 16, (count, 3))
    sides = max(width, height) / np.arange(1, count + 1)[:, None] ** 0.6
    halves = sides * random.uniform(0.2, 0.8, (count, 2))
    centres = random.random((count, 2)) * (width, height)
    corners = np.hstack([centres - halves, centres + halves]).clip(0).astype(int)
    canvas = np.full((height, width, 3), 120, np.uint8)
    for (left, top, right, bottom), colour in zip(corners, colours.clip(0, 255), strict=True):
        canvas[top:bottom, left:right] = colour
    return canvas
