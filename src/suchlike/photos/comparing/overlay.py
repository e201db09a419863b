"""Whether two photos show one picture: lay one over the other, small, and look for a difference.

A copy differs from its original by one tone curve, by its sharpness, and by noise that is spread
all over it. In the next shot of a burst, or the next page of a form, the framing or some small part
has changed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from suchlike.photos.comparing.filters import Levels, bends_in, blurred, local_mean
from suchlike.photos.comparing.sketches import ALIKE, LUMA, SIDE, placings, sketches_of, turned
from suchlike.photos.source import Pixels

LONGEST = 640  # The side at which photos are compared, unless one of them is smaller.
_OPPOSITE = {5: 6, 6: 5}  # Every other turn undoes itself.
_WHOLE = (0.0, 0.0, 1.0, 1.0)
_LEAST_SIDE = 16
_LEAST_AREA = 0.55  # A trim that leaves less than this makes another picture.
_OVERHANG = 0.004  # Of a side, besides half a pixel.
_MARGIN = 0.1  # How far outside a picture the alignment may stray.
_WINDOW = 7
_LEVELS = np.arange(256)
# What saving a copy can explain, down to JPEG quality 20. Levels are from 0 to 255.
_DETAIL_LOST = 0.3  # The share of the fine detail, and of the colour.
_ROUNDING = 1.2  # Levels, anywhere.
_NOISE = 2.4  # Times the difference in the median window.
_ON_EDGES = 0.12  # The share of a window's own contrast,
_LIFT = 60  # which grows by one for this many levels of brightening.
_HUE = 24  # Levels of colour in any one window.


class _Difference(NamedTuple):
    """Each is in multiples of what saving a copy can explain."""

    detail: float  # Over the whole picture.
    place: float  # In the worst window.
    colour: float


class Overlay(NamedTuple):
    """How two pictures lie on one another, once the first has had its `turn`."""

    turn: int
    first_inside: bool  # Or else the second lies inside the first.
    edges: tuple[float, ...]  # Of the inner one, in shares of the outer one's sides.

    @property
    def is_trim(self) -> bool:
        return bool(np.abs(np.subtract(self.edges, _WHOLE)).max() > _OVERHANG / 2)


def overlay_of(one: Pixels, other: Pixels) -> Overlay | None:
    """None unless either shows all or most of the other, and no more."""
    if min(*one.shape[:2], *other.shape[:2]) < _LEAST_SIDE:
        return None
    small = (Image.fromarray(pixels).resize((SIDE, SIDE)) for pixels in (one, other))
    sketches = sketches_of(np.stack([np.asarray(picture) for picture in small]))
    (forth,), (back,) = placings(sketches[1], sketches[:1]), placings(sketches[0], sketches[1:])
    rough = max(forth, back)
    if rough.fit < ALIKE:
        return None
    inside, turn, edges = rough is forth, rough.turn, np.array(rough.edges, np.float64)
    if not inside:  # That placing turns `other`, and its edges are in `one` as it is.
        turn = _OPPOSITE.get(turn, turn)
        edges = _turned_edges(edges, turn)
    first, second = (_Sheet(p) for p in (turned(one, turn), other)[:: 1 if inside else -1])
    if rough.edges == _WHOLE and _agree(first, second, edges):
        return Overlay(turn, inside, _WHOLE)
    found = _aligned(first, second, edges)
    # A trim may be too slight for the sketches to tell which picture is the inner one.
    if found is not None and np.prod(extent := found[2:] - found[:2]) > 1 + _OVERHANG:
        first, second, inside = second, first, not inside
        inside_out = (np.array(_WHOLE) - np.tile(found[:2], 2)) / np.tile(extent, 2)
        found = _aligned(first, second, inside_out.clip(0, 1))
    if found is None or not _agree(first, second, found):
        return None
    return Overlay(turn, inside, tuple(found.tolist()))


def _turned_edges(edges: NDArray[np.float64], turn: int) -> NDArray[np.float64]:
    left, top, right, bottom = edges[[1, 0, 3, 2]] if turn & 4 else edges
    left, right = (1 - right, 1 - left) if turn & 1 else (left, right)
    top, bottom = (1 - bottom, 1 - top) if turn & 2 else (top, bottom)
    return np.array([left, top, right, bottom])


def _agree(inner: "_Sheet", outer: "_Sheet", edges: NDArray[np.float64]) -> bool:
    """Whether `inner` is the part of `outer` between these edges."""
    # A camera that has moved sees something new at one edge, which a trim never does.
    overhang = max(*-edges[:2], *edges[2:] - 1)
    extent = edges[2:] - edges[:2]
    if overhang > _OVERHANG + 0.5 / min(*inner.size, *outer.size) or extent.prod() < _LEAST_AREA:
        return False
    size = np.minimum(inner.size, outer.size * extent) / 2
    parts = inner.part(_WHOLE), outer.part(edges.tolist())
    # Brightening loses the highlights, so the curve leads from the darker picture.
    lift = parts[1].mean() - parts[0].mean()
    darker, brighter = parts if lift > 0 else parts[::-1]
    if abs(lift) > _ROUNDING:  # Before shrinking blurs the lost highlights into the rest.
        darker = darker.with_levels_of(brighter)
    # At its very edge a trimmed picture lacks what the other has blurred in.
    inside = np.s_[1:-1, 1:-1]
    return max(_measured(darker.at(size)[inside], brighter.at(size)[inside], abs(lift))) < 1


def toned(source: Levels, target: Levels) -> Levels:
    """`source`, with its whole levels moved to where `target` has them. Channels share a curve."""
    levels = source.astype(np.intp)
    counts, sums = (np.bincount(levels.ravel(), weights, 256) for weights in (None, target.ravel()))
    counts, own, sums = (each.reshape(64, 4).sum(1) for each in (counts, counts * _LEVELS, sums))
    knots, shifts = (each[counts > 0] / counts[counts > 0] for each in (own, sums - own))
    return np.asarray(_LEVELS + np.interp(_LEVELS, knots, shifts), np.float32).take(levels)


def level_shares(picture: Image.Image) -> NDArray[np.float64]:
    """How much of it has each level, in any channel."""
    counts = np.reshape(picture.histogram(), (-1, 256)).sum(0)
    return np.asarray(counts / counts.sum())


def curve_between(own: NDArray[np.float64], other: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each level, the one that has the same rank among the `other` shares."""
    return np.asarray(np.searchsorted(other.cumsum(), own.cumsum() - own / 2).clip(0, 255))


class _Part(NamedTuple):
    picture: Image.Image
    box: tuple[float, float, float, float]

    def at(self, size: NDArray[np.floating]) -> Levels:
        width, height = np.maximum(np.rint(size), 8).astype(int).tolist()
        shrunk = self.picture.resize((width, height), Image.Resampling.BILINEAR, self.box)
        return np.asarray(shrunk, np.float32)

    def shares(self) -> NDArray[np.float64]:
        return level_shares(self.picture.crop(self.box))

    def mean(self) -> float:
        return float(self.shares() @ np.arange(256))

    def with_levels_of(self, other: "_Part") -> "_Part":
        curve = curve_between(self.shares(), other.shares())
        return _Part(self.picture.point(curve.tolist() * 3), self.box)


class _Sheet:
    """A picture from which any part can be cut, also one that reaches a little past its edges."""

    def __init__(self, pixels: Pixels) -> None:
        self.size = np.array(pixels.shape[1::-1])
        across, down = self._margin = np.ceil(self.size * _MARGIN).astype(int) + 1
        self._colour = Image.fromarray(np.pad(pixels, ((down,), (across,), (0,)), "edge"))
        self._grey = self._colour.convert("L")

    def part(self, edges: Sequence[float], *, grey: bool = False) -> _Part:
        left, top, right, bottom = (np.reshape(edges, (2, 2)) * self.size + self._margin).flat
        return _Part(self._grey if grey else self._colour, (left, top, right, bottom))


def _aligned(
    inner: _Sheet, outer: _Sheet, edges: NDArray[np.float64]
) -> NDArray[np.float64] | None:
    """Where `inner` lies in `outer`, by Lucas and Kanade's method from coarse to fine."""
    finest = min(inner.size.max(), outer.size.max()) / 2
    for side in sorted({min(side, finest) for side in (24, 64, 160)}):
        size = inner.size * side / inner.size.max()
        target = blurred(inner.part(_WHOLE, grey=True).at(size), 0.7)
        height, width = target.shape
        xs, ys = (np.arange(width) + 0.5) / width, (np.arange(height)[:, None] + 0.5) / height
        down, across = np.gradient(target, 1 / height, 1 / width)
        by_edge = np.stack([across * (1 - xs), down * (1 - ys), across * xs, down * ys])
        slopes = by_edge[:, 1:-1, 1:-1].reshape(4, -1)
        normal = slopes @ slopes.T
        normal += np.eye(4) * (1e-4 * np.trace(normal) + 1e-6)
        for _ in range(8):
            moved = blurred(outer.part(edges.tolist(), grey=True).at(size), 0.7)
            # The curve through both pictures' sorted levels needs no alignment.
            moved.flat[np.argsort(moved, axis=None)] = np.sort(target, axis=None)
            step = np.linalg.solve(normal, slopes @ (target - moved)[1:-1, 1:-1].ravel())
            edges = edges + step * np.tile(edges[2:] - edges[:2], 2)
            if max(*-edges[:2], *edges[2:] - 1) > _MARGIN or min(edges[2:] - edges[:2]) < 0.5:
                return None
            if np.abs(step).max() * side < 0.03:
                break
    return edges


def _measured(darker: Levels, brighter: Levels, lift: float) -> _Difference:
    lifted = toned(darker, brighter)
    one, other = (blurred(levels @ LUMA, 0.7) for levels in (lifted, brighter))
    mean, left = (one + other) / 2, one - other
    bends = bends_in(mean)
    left -= bends * (np.vdot(bends, left) / (np.vdot(bends, bends) + 1))  # One may be sharper.
    detail, detail_left = (v - local_mean(v, _WINDOW) for v in (mean, left))

    nearby = _local_size(left)
    # A curve and a shrinking do not commute, so edges differ more the more the levels have moved.
    on_edges = _ON_EDGES + lift / _LIFT
    explained = _ROUNDING + _NOISE * float(np.median(nearby)) + on_edges * _local_size(detail)

    hue, hue_left = (rgb - (rgb @ LUMA)[..., None] for rgb in (brighter, lifted - brighter))
    patches = [local_mean(channel, _WINDOW) for channel in hue_left.transpose(2, 0, 1)]
    return _Difference(
        detail=_size(detail_left) / (_DETAIL_LOST * _size(detail) + 1e-6),
        place=float((nearby / explained).max()),
        colour=max(
            _size(hue_left) / (_ROUNDING + _DETAIL_LOST * _size(hue)),
            float(np.abs(patches).max()) / _HUE,
        ),
    )


def _size(values: Levels) -> float:
    return float(np.sqrt(np.vdot(values, values) / values.size))


def _local_size(values: Levels) -> Levels:
    sizes: Levels = np.sqrt(np.abs(local_mean(values**2, _WINDOW)))
    return sizes
