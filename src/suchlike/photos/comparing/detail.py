"""Two copies at the smaller one's full size, where one changed digit shows.

Saving and shrinking leave errors all over a picture, and larger ones where it has more contrast. So
each pixel's difference is judged against that of the others with as much contrast around them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from suchlike.photos.comparing.filters import Levels, bends_in, blurred, local_mean
from suchlike.photos.comparing.overlay import Overlay, curve_between, level_shares
from suchlike.photos.comparing.sketches import LUMA

_TILE, _RIM = 512, 2
_WINDOW = 11
_CONTRASTS = 8  # Classes, each with twice the contrast of the one before.
_USUAL = 0.85  # The share of a class whose difference counts as the usual one.
_FEW = 200  # Pixels, which a class is pooled with its neighbours to reach.
_SHIFT = 0.01  # Of a side: how far off an overlay may be.
_PATCH = 192
_CELL = 40  # Pixels: a few of JPEG's blocks of colour.
_RETONED = 2.5  # Levels, on average.
FILTERS = tuple(Image.Resampling[name] for name in ("LANCZOS", "BICUBIC", "BILINEAR", "BOX"))


class _Allowance(NamedTuple):
    """What saving can explain in one pixel, after a blur. Levels are from 0 to 255."""

    blur: float
    least: float
    times_usual: float
    most: float


# Set on the copies that benchmarks/copies plants with the seed 1.
_BRIGHTNESS = _Allowance(0.8, 7, 5, 42)
_COLOUR = _Allowance(1.2, 12, 5, 48)  # At half the size, as JPEG keeps it.


class Pair(NamedTuple):
    """What two pictures both show, in RGB and at one size."""

    one: Image.Image
    other: Image.Image

    @classmethod
    def of(cls, one: Image.Image, other: Image.Image, overlay: Overlay) -> "Pair":
        """`one` has had its turn."""
        inner, outer = (one, other) if overlay.first_inside else (other, one)
        left, top, right, bottom = box = _box_of(inner, outer, overlay)
        size = min(inner.width, round(right - left)), min(inner.height, round(bottom - top))
        inner = inner.resize(size, Image.Resampling.BICUBIC)
        outer = outer.resize(size, Image.Resampling.BICUBIC, box)
        return cls(inner, outer) if overlay.first_inside else cls(outer, inner)

    @property
    def retoned(self) -> bool:
        """Whether one is brighter than the other, or has more contrast."""
        own, other = (level_shares(picture.reduce(4)) for picture in self)
        return bool(own @ np.abs(curve_between(own, other) - np.arange(256)) > _RETONED)

    @property
    def clipped(self) -> float:
        """How much more of `one` than of `other` is plain white or black, as a share."""
        more = level_shares(self.one) - level_shares(self.other)
        return float(more[:3].sum() + more[-3:].sum())

    @property
    def tint(self) -> float:
        """In levels: how far saturation or white balance sets the two apart. Noise evens out."""
        own, other = (_hues(picture, 16) for picture in self)
        causes = np.column_stack([own + other, np.ones(len(own))])
        shift = causes @ np.linalg.lstsq(causes, own - other, rcond=1e-3)[0]
        return float(np.sqrt(np.mean(shift**2)))

    @property
    def local_tint(self) -> float:
        """The same in the worst place, of those so large that saving leaves their colour."""
        cells = int(np.clip(min(self.one.size) // _CELL, 1, 8))
        return float(np.abs(_hues(self.one, cells) - _hues(self.other, cells)).max())

    def toned_alike(self) -> "Pair":
        """Brightening loses the highlights, so the darker one is changed."""
        darker, brighter = sorted(self, key=lambda one: float(level_shares(one) @ np.arange(256)))
        curve = curve_between(level_shares(darker), level_shares(brighter))
        return Pair(darker.point(curve.tolist() * 3), brighter)

    def difference(self) -> float:
        """In the worst place, and in multiples of what saving a copy can explain."""
        greys = (picture.convert("L") for picture in self)
        found = [_difference(*greys, allowance=_BRIGHTNESS)]
        colours = (picture.reduce(2).convert("YCbCr").split()[1:] for picture in self)
        found += [_difference(*two, allowance=_COLOUR) for two in zip(*colours, strict=True)]
        return max(found)


def resizing_errors(large: Image.Image, small: Image.Image) -> tuple[float, float]:
    """In levels: what enlarging `small` leaves unexplained, and what shrinking `large` does."""
    x, y = _busiest(small)
    size = min(_PATCH, small.width), min(_PATCH, small.height)
    scale = np.tile(np.divide(large.size, small.size), 2)
    # Whole pixels of the large one, where each filter lands as it would in the whole picture.
    box = np.rint(np.array([x, y, x + size[0], y + size[1]]) * scale)
    patch = large.crop(tuple(box))
    source = tuple(np.minimum(box / scale, small.size * 2))
    actual = _grey(patch.resize(size, FILTERS[0]))
    enlarged = (small.resize(patch.size, way, source) for way in FILTERS)
    upward = min(_spread(_grey(one.resize(size, FILTERS[0])) - actual) for one in enlarged)

    own = (x, y, x + size[0], y + size[1])
    source = tuple(np.minimum(own * scale, large.size * 2))
    target = _grey(small.crop(own))
    shrunk = (large.resize(size, way, source) for way in FILTERS)
    downward = min(_spread(_grey(one) - target) for one in shrunk)
    return upward, downward


def _hues(picture: Image.Image, cells: int) -> Levels:
    """The mean colour, less its brightness, in each cell of a square grid."""
    small = picture.resize((cells, cells), Image.Resampling.BOX)
    levels = np.asarray(small, np.float32).reshape(-1, 3)
    return np.asarray(levels - (levels @ LUMA)[:, None], np.float32)


def _box_of(
    inner: Image.Image, outer: Image.Image, overlay: Overlay
) -> tuple[float, float, float, float]:
    """Where `inner` lies in `outer`. A trim that was not resized is placed to the pixel."""
    if not overlay.is_trim:
        return 0, 0, outer.width, outer.height
    box = np.clip(overlay.edges, 0, 1) * (outer.size * 2)
    slack = np.subtract(outer.size, inner.size)
    reach = int(_SHIFT * max(outer.size)) + 2
    if slack.min() >= 0 and np.abs(box[2:] - box[:2] - inner.size).max() <= reach:
        from scipy.fft import irfft2, rfft2

        x, y = _busiest(inner)
        near = np.rint(box[:2]).astype(int).clip(0, slack)
        patch = np.array([x, y, min(x + _PATCH, inner.width), min(y + _PATCH, inner.height)])
        own, theirs = _grey(inner.crop(tuple(patch))), outer.crop(tuple(patch + np.tile(near, 2)))
        phases = rfft2(_grey(theirs)) * rfft2(own).conj()
        fits = irfft2(phases / (np.abs(phases) + 1), own.shape)
        sides = np.array(own.shape)
        shift = (np.unravel_index(fits.argmax(), own.shape) + sides // 2) % sides - sides // 2
        corner = (near + shift[::-1]).clip(0, slack)
        box = np.hstack([corner, corner + inner.size])
    left, top, right, bottom = box.tolist()
    return left, top, right, bottom


def _busiest(picture: Image.Image) -> tuple[int, int]:
    """The corner of a patch with much detail."""
    xs, ys = (
        np.linspace(0, max(0, side - _PATCH), 6).astype(int).tolist() for side in picture.size
    )

    def detail(corner: tuple[int, int]) -> float:
        x, y = corner
        box = x, y, min(x + _PATCH, picture.width), min(y + _PATCH, picture.height)
        return float(np.abs(np.diff(_grey(picture.crop(box)))).mean())

    return max(sorted({(x, y) for x in xs for y in ys}), key=detail)


def _difference(one: Image.Image, other: Image.Image, *, allowance: _Allowance) -> float:
    counts = np.zeros(_CONTRASTS * 1024, np.int64)  # By contrast, and by quarters of a level.
    for box in _tiles(*one.size):
        first, second = (np.asarray(picture.crop(box), np.float32) for picture in (one, other))
        if first.min() == first.max() == second.min() == second.max():
            counts[0] += first.size
            continue
        first, second = (blurred(v, allowance.blur) for v in (first, second))
        # The lesser contrast, so that a mark which only one has counts as lying on plain ground.
        contrast = np.minimum(_contrast(first), _contrast(second))
        kinds = np.log2(contrast + 1).astype(np.intp).clip(0, _CONTRASTS - 1)
        left = (4 * np.abs(_unexplained(first, second))).astype(np.intp).clip(0, 1023)
        cells = (kinds * 1024 + left)[_RIM:-_RIM, _RIM:-_RIM]
        counts += np.bincount(cells.ravel(), minlength=len(counts))
    table, worst = counts.reshape(_CONTRASTS, -1), 0.0
    for kind in np.flatnonzero(table.any(1)).tolist():
        pools = (table[max(0, kind - reach) : kind + reach + 1].sum(0) for reach in range(8))
        pool = next((pool for pool in pools if pool.sum() >= _FEW), table.sum(0))
        usual = np.searchsorted(pool.cumsum(), _USUAL * pool.sum()) / 4
        explained = min(allowance.least + allowance.times_usual * usual, allowance.most)
        worst = max(worst, float(np.flatnonzero(table[kind])[-1] / 4 / explained))
    return worst


def _tiles(width: int, height: int) -> Iterator[tuple[int, int, int, int]]:
    """They overlap by their rims."""
    for y in range(0, height - 2 * _RIM, _TILE):
        for x in range(0, width - 2 * _RIM, _TILE):
            yield x, y, min(x + _TILE + 2 * _RIM, width), min(y + _TILE + 2 * _RIM, height)


def _unexplained(one: Levels, other: Levels) -> Levels:
    """Their difference, less what comes of one being sharper, or shifted by part of a pixel."""
    left = one - other
    down, across = np.gradient((one + other) / 2)
    for cause in (bends_in(one + other), down, across):
        left -= cause * (np.vdot(cause, left) / (np.vdot(cause, cause) + 1))
    return left


def _contrast(levels: Levels) -> Levels:
    mean, squares = (local_mean(v, _WINDOW) for v in (levels, levels**2))
    return np.asarray(np.sqrt(np.abs(squares - mean**2)))


def _grey(picture: Image.Image) -> Levels:
    return np.asarray(picture.convert("F"))


def _spread(values: NDArray[np.float32]) -> float:
    return float(values[3:-3, 3:-3].std())
