"""Places where a view resembles the concept, and the close-ups that check them."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.photos.boxes import box_around
from suchlike.photos.geometry import Box
from suchlike.regions.views import CLOSE_UP_LEVEL, CLOSE_UP_SIDE, View, size_of

CLOSE_UP_FRAME = 1.6  # A close-up is this many times as wide as its thing.
_LEAST_CLOSE_UP = 28  # Pixels. Beyond five times enlarged, all that the encoder sees is blur.
_EDGE = 0.6  # A thing ends where its likeness falls below this much of its peak.


class Lead(NamedTuple):
    """Something in `box` whose best patch has `likeness`, from -1 to 1."""

    likeness: float
    box: Box
    view: View


def leads(view: View, likeness: NDArray[np.float32], count: int) -> list[Lead]:
    """The best separate blobs of `likeness`, which has shape (rows, columns, sizes)."""
    best = likeness.max(-1)
    found: list[Lead] = []
    while len(found) < count and np.isfinite(best.max()):
        row, column = np.unravel_index(best.argmax(), best.shape)
        weights = blob(likeness[..., likeness[row, column].argmax()], int(row), int(column))
        found.append(Lead(float(best[row, column]), extent(view, weights), view))
        best = np.where(_grown(weights > 0), -np.inf, best)
    return found


def blob(heat: NDArray[np.float32], row: int, column: int) -> NDArray[np.float32]:
    """Weights for the patches that hang together with a peak, and 0 for all others."""
    above = heat - _EDGE * heat[row, column]
    inside = np.zeros(heat.shape, bool)
    inside[row, column] = True
    while (more := _grown(inside) & (above > 0) & ~inside).any():
        inside |= more
    return np.where(inside, np.maximum(above, np.float32(1e-6)), 0)


def extent(view: View, weights: NDArray[np.float32]) -> Box:
    """The box that has the centre and the spread of `weights`, within the view."""
    left, right = _ends(weights.sum(0), view.box.x, view.box.width)
    top, bottom = _ends(weights.sum(1), view.box.y, view.box.height)
    return Box(left, top, right - left, bottom - top)


def close_up(lead: Lead, width: int, height: int) -> View:
    """A small view that frames a lead, in a photo of this size.

    Sizes and places lie on a lattice, so that concepts with the same lead share a cached view.
    """
    box = lead.box
    size = math.sqrt(size_of(box) * max(box.width, box.height))
    # A blob of a patch or two is blurred wider than its thing. A large one is only a part of it.
    span = size * lead.view.side / size_of(lead.view.box)
    wanted = max(CLOSE_UP_FRAME * size * min(math.sqrt(span / 2.2), 1.5), _LEAST_CLOSE_UP)
    side = 2 ** (round(2 * math.log2(wanted)) / 2)
    across, down = min(round(side), width), min(round(side), height)
    step = side / 6
    x = round(round((box.x + box.width / 2) / step) * step - across / 2)
    y = round(round((box.y + box.height / 2) / step) * step - down / 2)
    x, y = min(max(x, 0), width - across), min(max(y, 0), height - down)
    return View(Box(x, y, across, down), CLOSE_UP_SIDE, CLOSE_UP_LEVEL)


def framing(box: Box, width: int, height: int) -> View:
    """The close-up of a box that is known to be tight."""
    side = round(1.7 * math.sqrt(size_of(box) * max(box.width, box.height)))
    side = max(side, _LEAST_CLOSE_UP)
    return View(box_around(box, side, side, width, height), CLOSE_UP_SIDE, CLOSE_UP_LEVEL)


def overlap(first: Box, second: Box) -> float:
    """The area of the intersection over that of the union."""
    across = max(0, min(first.right, second.right) - max(first.x, second.x))
    down = max(0, min(first.bottom, second.bottom) - max(first.y, second.y))
    areas = first.width * first.height + second.width * second.height
    return across * down / (areas - across * down)


def _ends(weights: NDArray[np.float32], start: int, length: int) -> tuple[int, int]:
    places = (np.arange(len(weights)) + 0.5) / len(weights)
    shares = weights / weights.sum()
    centre = float(shares @ places)
    variance = float(shares @ (places - centre) ** 2)
    half = math.sqrt(12 * variance + len(weights) ** -2) / 2
    low = min(max(round((centre - half) * length), 0), length - 1)
    return start + low, start + min(max(round((centre + half) * length), low + 1), length)


def _grown(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    grown = mask.copy()
    grown[1:] |= mask[:-1]
    grown[:-1] |= mask[1:]
    tall = grown.copy()
    grown[:, 1:] |= tall[:, :-1]
    grown[:, :-1] |= tall[:, 1:]
    return grown
