"""Whether two photos are one picture, and what the pixels of each have that the other's lack."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from suchlike.photos.comparing import ancestry, sharpness
from suchlike.photos.comparing.detail import FILTERS, Pair, resizing_errors
from suchlike.photos.comparing.origin import CLEAR_LEAD, Origin
from suchlike.photos.comparing.overlay import Overlay
from suchlike.photos.comparing.sketches import turned, turned_back
from suchlike.photos.source import Pixels, shrunk_to

# In multiples of what saving explains. From 1 to this, they may be copies, but neither is spare.
_ANOTHER_PICTURE = 2
_MIRRORS = (1, 2, 4, 7)
_CLIPPED = 0.002
_SOFTER = 1.25
_RECOLOURED = 1.5  # Levels. Brightening shifts colours too, and may have twice that.
_STRETCH = 0.015  # Besides a rounded pixel.
# What enlarging leaves unexplained, over what shrinking does: under the first it surely came first,
# and under the second it may have.
_ENLARGED = 0.8, 1.25
_DIFFERS = "it differs from the keeper at full size"

_Turn = Callable[[Pixels], Pixels]


class Version(NamedTuple):
    """One of the two, at full size unless it is huge."""

    pixels: Pixels
    alpha: "Pixels | None"  # None if it is opaque.
    origin: Origin


class Verdict(NamedTuple):
    """`ahead` and `lead` are above 0 where the first is the better to keep, and else below."""

    same: bool
    ahead: int = 0  # In being whole, in transparency or in true pixels.
    lead: float = 0  # In being less compressed. It counts between photos of one size.
    adds: str | None = None  # Why the second cannot stand in for the first,
    other_adds: str | None = None  # and the reverse.

    @property
    def agrees(self) -> bool:
        """Whether they are one picture at full size too."""
        return self.same and self.adds != _DIFFERS

    def reversed(self) -> "Verdict":
        return Verdict(self.same, -self.ahead, -self.lead, self.other_adds, self.adds)


def verdict_on(one: Version, other: Version, overlay: Overlay) -> Verdict:
    first, second = _picture(one.pixels, overlay.turn), _picture(other.pixels)
    pair = Pair.of(first, second, overlay)
    retoned, trim = pair.retoned, not _is_rounding(overlay, pair)
    toned = pair.toned_alike() if retoned else pair
    difference = toned.difference()
    if one.alpha is not None and other.alpha is not None:
        alphas = _picture(one.alpha, overlay.turn), _picture(other.alpha)
        difference = max(difference, Pair.of(*alphas, overlay).difference())
    # A trim that was also resized is placed too roughly to call the two different.
    if difference > _ANOTHER_PICTURE and not trim:
        return Verdict(False)

    ahead = int(np.sign(first.width * first.height - second.width * second.height))
    lead, enlarged = 0.0, False
    if first.size == second.size:
        lead = round(ancestry.lead(_middle(one), _middle(other), overlay.turn), 3)
    elif ahead and not trim:
        there, back = partial(turned, turn=overlay.turn), partial(turned_back, turn=overlay.turn)
        enlarged = (
            _is_enlargement(one, other, there, back)
            if ahead > 0
            else _is_enlargement(other, one, back, there)
        )
    lossless = one.origin.loss == other.origin.loss == 0 and first.size == second.size
    differs = difference > 1 or (lossless and not _are_equal(one, other, overlay.turn))
    differs = differs or (first.size == second.size and _one_is_softer(first, second))
    barred = trim and _has_bars(second if overlay.first_inside else first, overlay)
    clipped, stretched = pair.clipped, _is_stretched(first, second, overlay)
    recoloured = max(toned.tint, toned.local_tint / 3) > _RECOLOURED * (1 + retoned)

    def adds(own: Version, keeper: Version, sign: int) -> str | None:
        larger, finer = ahead * sign > 0, lead * sign >= CLEAR_LEAD
        derived = ahead * sign < 0 or lead * sign <= -CLEAR_LEAD
        outer = trim and overlay.first_inside == (sign < 0)
        denser = trim and min(own.pixels.shape[:2]) > min(pair.one.size) + 2
        reasons = {
            "its transparency differs": (own.alpha is None) != (keeper.alpha is None),
            _DIFFERS: differs,
            "it has other proportions": stretched,
            "one of the two has a plain border": barred,
            "it has more pixels, although it seems to be an enlargement": enlarged and larger,
            "the keeper seems to be an enlargement of it": enlarged,
            "it shows more at its edges": outer,
            "it has more pixels": larger or (denser and not outer),
            "it is less compressed": finer
            or (not derived and own.origin.loss == 0 and keeper.origin.loss != 0),
            "it may be less compressed": bool(own.origin.steps)
            and keeper.origin.loss == 0
            and not derived,
            # The two are compared in sRGB, which does not hold every colour.
            "it has another colour space": own.origin.gamut not in (0, keeper.origin.gamut),
            "its brightness differs": retoned and (not derived or clipped * sign < -_CLIPPED),
            "its colours differ": recoloured,
            "it is mirrored, and may be the right way round": overlay.turn in _MIRRORS
            and not derived,
            "it is turned, and may be the right way up": overlay.turn != 0
            and (own.origin.orientation != 1 or not derived),
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    better = -ahead if enlarged else ahead
    if barred:
        better = 1 if overlay.first_inside else -1
    better = better or (one.alpha is not None) - (other.alpha is not None)
    return Verdict(True, better, lead, adds(one, other, 1), adds(other, one, -1))


def _is_enlargement(large: Version, small: Version, as_small: _Turn, as_large: _Turn) -> bool:
    """The turns lay each picture as the other lies."""
    larger = _picture(as_small(large.pixels))
    upward, downward = resizing_errors(larger, _picture(small.pixels))
    if not _ENLARGED[0] * downward <= upward < _ENLARGED[1] * downward:
        return upward < downward
    # The noise of saving hides the answer, but JPEG's rounding may tell.
    if small.origin.steps:
        return any(ancestry.is_source_of(_middle(small), v) for v in _middles(larger, small))
    enlarged = _middles(_picture(as_large(small.pixels)), large)
    return any(ancestry.is_saved_from(_middle(large), pixels) for pixels in enlarged)


def _middles(picture: Image.Image, like: Version) -> Iterator[Pixels]:
    """Its middle at another version's size, by each of the usual filters."""
    size = like.pixels.shape[1::-1]
    box = ancestry.middle_of(*size)
    scale = np.tile(np.divide(picture.size, size), 2)
    source = np.minimum([box.x, box.y, box.right, box.bottom] * scale, picture.size * 2)
    return (np.asarray(picture.resize((box.width, box.height), f, tuple(source))) for f in FILTERS)


def _one_is_softer(first: Image.Image, second: Image.Image) -> bool:
    """By more than saving does, as with two shots from a tripod."""
    size = shrunk_to(sharpness.LONGEST, *first.size)
    small = (picture.convert("L").resize(size, reducing_gap=2) for picture in (first, second))
    lines = [sharpness.sharpness_in(np.asarray(picture)).lines for picture in small]
    return max(lines) > _SOFTER * min(lines) > 0


def _has_bars(outer: Image.Image, overlay: Overlay) -> bool:
    """Whether all that the outer picture adds to the inner one is of one level."""
    levels = np.asarray(outer.convert("L").resize((200, 200), Image.Resampling.BOX))
    left, top, right, bottom = np.rint(np.multiply(overlay.edges, 200))
    margin = np.ones(levels.shape, np.bool_)
    margin[max(0, int(top) - 1) : int(bottom) + 1, max(0, int(left) - 1) : int(right) + 1] = False
    return bool(margin.any() and levels[margin].std() < 1.5)


def _is_stretched(first: Image.Image, second: Image.Image, overlay: Overlay) -> bool:
    inner, outer = (first, second) if overlay.first_inside else (second, first)
    left, top, right, bottom = overlay.edges
    ratio = (
        inner.width / inner.height * outer.height * (bottom - top) / outer.width / (right - left)
    )
    return bool(abs(np.log(ratio)) > _STRETCH + 1 / min(*inner.size, *outer.size))


def _is_rounding(overlay: Overlay, pair: Pair) -> bool:
    """Whether the trim is under a pixel, as when a side was rounded in shrinking."""
    trims = np.abs(np.subtract(overlay.edges, (0, 0, 1, 1))) * (pair.one.size * 2)
    return not overlay.is_trim or bool(trims.max() < 0.75)


def _are_equal(one: Version, other: Version, turn: int) -> bool:
    planes = [(one.pixels, other.pixels), (one.alpha, other.alpha)]
    both = ((own, theirs) for own, theirs in planes if own is not None and theirs is not None)
    return all(np.array_equal(turned(own, turn), theirs) for own, theirs in both)


def _picture(pixels: Pixels, turn: int = 0) -> Image.Image:
    picture = Image.fromarray(turned(pixels, turn))
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _middle(version: Version) -> ancestry.Middle:
    box = ancestry.middle_of(*version.pixels.shape[1::-1])
    pixels = version.pixels[box.y : box.bottom, box.x : box.right]
    return ancestry.Middle(pixels, box, version.origin)
