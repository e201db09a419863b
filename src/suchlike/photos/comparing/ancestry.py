"""Which of two copies of one size was made from the other.

A file's size does not tell: a JPEG that is saved again as a PNG, or at a higher quality, grows and
gains nothing. But JPEG rounds each of a block's frequencies to a whole number of steps. The picture
that it was made from lies evenly within half a step of those values. A picture that was made from
it lies close around them, or, if it was compressed harder, strays further than half a step.
"""

import math
from typing import NamedTuple

import numpy as np

from suchlike.photos.comparing.filters import Levels
from suchlike.photos.comparing.origin import Origin
from suchlike.photos.comparing.overlay import toned
from suchlike.photos.comparing.sketches import LUMA, turned, turned_back
from suchlike.photos.geometry import Box
from suchlike.photos.source import Pixels

_SIDE = 384
_LEAST_VALUES = 50
_WHOLE_LEVELS = 0.8  # What rounding the pixels to whole levels may add.
_CLOSE = 0.35
_PRESENT, _RICHER = 2, 1.15  # Levels, above which a frequency counts, and a ratio of such counts.
_FEW_STRAYS, _HARDLY_ANY = 0.15, 0.04
# Fitted on the copies that benchmarks/copies plants with the seed 1.
_STRAY_WEIGHT, _STRAY_FLOOR = 0.16, 0.003
_STEPS = np.arange(8)
_WAVES = np.asarray(  # JPEG's cosine transform, as a matrix.
    np.cos(np.pi * np.outer(_STEPS, _STEPS + 0.5) / 8) / np.where(_STEPS, 2, 8**0.5)[:, None],
    np.float32,
)
_TURN_OF_ORIENTATION = {1: 0, 2: 1, 3: 3, 4: 2, 5: 4, 6: 5, 7: 7, 8: 6}


class Middle(NamedTuple):
    """The pixels in a photo's `middle_of`, at full size."""

    pixels: Pixels
    box: Box
    origin: Origin


def middle_of(width: int, height: int) -> Box:
    """A box that shows the same part of a picture however that is turned or mirrored."""
    x, y = (max(0, (side - _SIDE) // 2) for side in (width, height))
    return Box(x, y, width - 2 * x, height - 2 * y)


def lead(one: Middle, other: Middle, turn: int) -> float:
    """Above 0 if `one` is the less compressed, and below if `other` is. `turn` makes them alike.

    Under `origin.CLEAR_LEAD` either way, it is little more than a guess.
    """
    losses = one.origin.loss, other.origin.loss
    first = _rounding(one, turned_back(other.pixels, turn))
    second = _rounding(other, turned(one.pixels, turn))
    if first and second:
        if min(first.strays, second.strays) < _FEW_STRAYS or max(first, second).close > _CLOSE:
            return second.evenness - first.evenness
    elif jpeg := first or second:
        if jpeg.close > _CLOSE:
            return 1 if first else -1
        if jpeg.strays < _FEW_STRAYS and None in losses:
            return -1 if first else 1
    elif losses.count(0) == 1 and np.array_equal(turned(one.pixels, turn), other.pixels):
        return 1 if losses[1] == 0 else -1  # A lossy file's pixels, saved without loss.
    # A picture that was once compressed hard stays poor, however finely it is saved afterwards.
    for sign, rounding in ((1, first), (-1, second)):
        if rounding and rounding.richness > _RICHER:
            return sign
        if rounding and rounding.strays > _FEW_STRAYS and 0 in losses:
            return 0  # The lossless one is not its source, and may have come by a lossy format.
    # Nothing shows that one came from the other, so their headers decide, if they can.
    if losses[0] is None or losses[1] is None:
        return 0
    return math.log((losses[1] + 1) / (losses[0] + 1))


def is_source_of(jpeg: Middle, other: Pixels) -> bool:
    """Whether `other` lies close around the JPEG's values, and so was made from it."""
    rounding = _rounding(jpeg, other)
    return rounding is not None and rounding.close > _CLOSE


def is_saved_from(jpeg: Middle, other: Pixels) -> bool:
    """Whether saving `other` would have given this JPEG, value for value."""
    rounding = _rounding(jpeg, other)
    return rounding is not None and rounding.strays < _HARDLY_ANY


class _Rounding(NamedTuple):
    """How another picture lies around a JPEG's values."""

    close: float  # 1 if right on them, and 0 if evenly spread.
    strays: float  # The share that is further off than rounding explains.
    richness: float  # How many frequencies the JPEG has, for each that the other picture has.

    @property
    def evenness(self) -> float:
        """Higher for the JPEG that was made from the other picture."""
        return -self.close - _STRAY_WEIGHT * math.log(self.strays + _STRAY_FLOOR)


def _rounding(jpeg: Middle, other: Pixels) -> _Rounding | None:
    if len(jpeg.origin.steps) != 64 or jpeg.pixels.shape != other.shape:
        return None
    # The blocks begin at the corner of the picture as it is stored.
    turn = _TURN_OF_ORIENTATION[jpeg.origin.orientation]
    x, y = (-edge % 8 for edge in (jpeg.box[1::-1] if turn & 4 else jpeg.box[:2]))
    own, theirs = (turned_back(p, turn)[y:, x:].astype(np.float32) for p in (jpeg.pixels, other))
    steps = np.reshape(jpeg.origin.steps, (8, 8)).clip(1)
    own, theirs = _frequencies(own), _frequencies(toned(theirs, own))
    values, offsets = np.abs(own) / steps, np.abs(theirs - own) / steps
    # Most values are rounded to zero, and are near zero in any picture.
    telling = values > 0.6
    telling[:, 0, 0] = False
    if telling.sum() < _LEAST_VALUES:
        return None
    strays = offsets > 0.5 + _WHOLE_LEVELS / steps
    present = [1 + np.count_nonzero(np.abs(one) > _PRESENT) for one in (own, theirs)]
    close = np.cos(2 * np.pi * offsets[telling]).mean()
    return _Rounding(close, strays[telling].mean(), float(present[0] / present[1]))


def _frequencies(levels: Levels) -> Levels:
    rows, columns = levels.shape[0] // 8, levels.shape[1] // 8
    grey = levels[: 8 * rows, : 8 * columns].reshape(-1, 3) @ LUMA
    across = (grey.reshape(-1, 8) @ _WAVES.T).reshape(rows, 8, 8 * columns)
    blocks = (_WAVES @ across).reshape(rows, 8, columns, 8).swapaxes(1, 2)
    return np.asarray(blocks.reshape(-1, 8, 8))
