"""The one rule by which pictures of more than 8 bits reach 8, whatever their format.

Cameras and scanners put 8 to 14 bits into a 16-bit file without saying so. A picture is therefore
taken to run from 0 to the smallest usual white that holds it. If it uses less than half of that
range, as heights and temperatures do, it is stretched from its darkest value to its brightest.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Values: TypeAlias = NDArray[Any]  # Of shape (height, width, bands).
# What a last band is. Survey software labels any fourth band as alpha, so there it is "doubtful".
Alpha: TypeAlias = Literal["none", "plain", "premultiplied", "doubtful"]

SAMPLE_PIXELS = 1 << 18
_WHITES = (255, 1023, 4095, 16383, 65535, 2**32 - 1)
_FLOAT_OVERSHOOT = 1.5  # Floating point runs to 1, and highlights go past it.
_UNDERSHOOT = 0.1  # Of white: how far below 0 noise may reach.
_STRAY_PERCENT = 0.5  # Scattered pixels at either end count only when they are more than this.
_FEW_VALUES = 16  # A picture with no more is a mask or a drawing, and each of its values counts.
_LEAST_OPAQUE = 0.1  # Of what real alpha leaves visible, this share at least is fully opaque.
_BLOCK_VALUES = 1 << 20


def eight_bits(values: NDArray[Any], alpha: Alpha = "none") -> Image.Image:
    """A whole picture of shape (height, width) or (height, width, bands).

    >>> np.asarray(eight_bits(np.array([[0, 2048, 4095]], np.uint16))).tolist()
    [[0, 128, 255]]
    """
    values = np.atleast_3d(values)
    step = sampling_step(values.shape[0] * values.shape[1])
    return Tones([values[::step, ::step]], alpha).picture(values)


def sampling_step(pixels: int) -> int:
    """Every how many rows and columns to take, for a sample that `Tones` measures quickly."""
    return math.ceil(math.sqrt(pixels / SAMPLE_PIXELS))


class Tones:
    """Measured once on pieces of a picture, so that all its parts get the same brightness.

    The bands are grey, RGB or CMYK, and then alpha if there is any. 8-bit colours stay as they are.
    """

    def __init__(
        self, pieces: Sequence[Values], alpha: Alpha = "none", no_data: float | None = None
    ) -> None:
        self._colours = pieces[0].shape[2] - (alpha != "none")
        self._premultiplied = alpha == "premultiplied"
        self._opaque = None if alpha == "none" else _opaque_value(pieces, alpha == "doubtful")
        self._no_data = no_data
        self.black, self.white, self._median = 0.0, 255.0, 0.0
        if pieces[0].dtype != np.uint8:
            known = [self._known(piece) for piece in pieces]
            self.black, self.white = _range(known, pieces[0].dtype.kind == "f")
            self._median = float(np.median(numbers)) if len(numbers := _numbers(known)) else 0.0

    def picture(self, values: Values) -> Image.Image:
        """In mode L, RGB or CMYK, or one of the first two with alpha."""
        bands = self._scaled(values[:, :, : self._colours])
        mode = {1: "L", 3: "RGB", 4: "CMYK"}[self._colours]
        if self._opaque and mode != "CMYK":
            alpha = values[:, :, -1] * np.float32(255 / self._opaque) + 0.5
            bands = np.dstack([bands, np.fmin(np.fmax(alpha, 0), 255).astype(np.uint8)])
            mode += "a" if self._premultiplied else "A"
        return Image.frombytes(mode, (values.shape[1], values.shape[0]), bands.tobytes())

    def _scaled(self, values: Values) -> NDArray[np.uint8]:
        if values.dtype == np.uint8:
            return values if self.black < self.white else ~values
        result, scale = np.empty(values.shape, np.uint8), 255 / (self.white - self.black)
        rows = max(1, _BLOCK_VALUES // values[0].size)
        for top in range(0, len(values), rows):
            stored = values[top : top + rows]
            with np.errstate(all="ignore"):
                block = stored.astype(np.promote_types(values.dtype, np.float32))
                block = (block - self.black) * scale
                # A no-data value inside the range, such as 0, is a true colour in other places.
                if self._no_data is not None and not self.black <= self._no_data <= self.white:
                    block[stored == self._no_data] = np.nan
            _mend(block, (self._median - self.black) * scale)
            result[top : top + rows] = block.clip(0, 255) + 0.5
        return result

    def _known(self, piece: Values) -> Values:
        """The colours, with NaN for whatever is not a part of the picture."""
        colours = piece[:, :, : self._colours]
        known = np.isfinite(colours)
        if self._no_data is not None:
            with np.errstate(over="ignore"):
                known &= colours != self._no_data
        if self._opaque:
            known &= piece[:, :, -1:] > 0
        return np.where(known, colours.astype(float), np.nan)


def _range(pieces: Sequence[Values], floating: bool) -> tuple[float, float]:
    """The values that become black and white."""
    distinct = np.unique(_numbers(pieces))
    if not len(distinct):
        return 0, 1
    if len(distinct) > _FEW_VALUES:
        # One value far from all others is a no-data value that the file does not declare.
        low, high = distinct[1], distinct[-2]
        reach = 2 * (high - low)
        pieces = [np.where((p < low - reach) | (p > high + reach), np.nan, p) for p in pieces]
    low, high = _extremes(pieces)
    if low == high:
        low, high = distinct[0], distinct[-1]
    white = _usual_white(high, floating)
    if low >= -_UNDERSHOOT * white and high - low >= white / 2:
        return 0, white
    one_colour = len(distinct) <= pieces[0].shape[2] and all((p == p[0, 0]).all() for p in pieces)
    return (0, white) if one_colour or low == high else (float(low), float(high))


def _extremes(pieces: Sequence[Values]) -> tuple[float, float]:
    """Without hot and dead pixels: a rare value counts only where it fills a square of four."""
    low, high = np.percentile(_numbers(pieces), [_STRAY_PERCENT, 100 - _STRAY_PERCENT])
    for piece in pieces:
        square = np.stack([piece[:-1, :-1], piece[:-1, 1:], piece[1:, :-1], piece[1:, 1:]])
        low = np.fmin.reduce(square.max(axis=0), axis=None, initial=low)
        high = np.fmax.reduce(square.min(axis=0), axis=None, initial=high)
    return low, high


def _usual_white(high: float, floating: bool) -> float:
    if floating and high <= _FLOAT_OVERSHOOT:
        return 1
    return next((white for white in _WHITES if high <= white), float(high))


def _opaque_value(pieces: Sequence[Values], doubtful: bool) -> float | None:
    """None if the band is something else than transparency, such as infrared."""
    values = _numbers([piece[:, :, -1] for piece in pieces])
    visible = values[values > 0]
    if doubtful and (not len(visible) or np.mean(visible == visible.max()) < _LEAST_OPAQUE):
        return None
    high = float(values.max(initial=0))
    return high if doubtful else _usual_white(high, values.dtype.kind == "f")


def _numbers(pieces: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return np.concatenate([piece[np.isfinite(piece)] for piece in pieces])


def _mend(block: Values, filling: float) -> None:
    """In values from 0 to 255, give gaps and hot pixels the mean of their sound neighbours.

    Specks of black or white would change what the encoder sees far more. The inside of a large gap
    gets `filling`, and that of a glint stays white.
    """
    sound = (block > -255) & (block < 2 * 255)
    if sound.all():
        return
    glints = np.isfinite(block) & (block > 255)
    sums, counts = (_sum_of_nine(part) for part in (np.where(sound, block, 0), sound.astype("u1")))
    patches = np.where(counts > 0, sums / np.maximum(counts, 1), np.where(glints, 255, filling))
    np.copyto(block, patches, where=~sound)


def _sum_of_nine(values: Values) -> Values:
    padded = np.pad(values, ((1, 1), (1, 1), (0, 0)))
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    return np.asarray(rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:])
