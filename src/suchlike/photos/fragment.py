"""Parts of photos as users name them: `dog.jpg#xywh=160,120,320,240` (W3C Media Fragments)."""

import os
import re
from pathlib import Path

from suchlike.errors import InputError
from suchlike.photos.geometry import Box

_MARK = "#xywh="
_NUMBERS = re.compile(
    r"(?:(pixel|percent):)?" + ",".join([r" *(-?\d{1,9}(?:\.\d+)?) *"] * 4), re.ASCII
)


def parse_fragment(text: str) -> tuple[Path, Box | None]:
    """The photo and the box that `text` names. A file that has that very name wins.

    A box in percent is turned into pixels here, for which the photo is opened.

    >>> parse_fragment("dog.jpg#xywh=160,120,320,240")[1]
    Box(x=160, y=120, width=320, height=240)
    """
    name, mark, numbers = text.rpartition(_MARK)
    if not mark or os.path.lexists(os.path.expanduser(text)):
        return Path(text), None
    match = _NUMBERS.fullmatch(numbers)
    if not match or not name:
        raise InputError(
            f"{text}: no such file, and not a part of one either. Write the box as "
            f"photo.jpg{_MARK}X,Y,WIDTH,HEIGHT in pixels, or with percent: before the numbers."
        )
    x, y, width, height = (float(number) for number in match.groups()[1:])
    across = down = 1.0
    if match[1] == "percent":
        from suchlike.photos.decoding.pool import DecoderPool  # Slow to load, and seldom needed.

        with DecoderPool(1) as decoders, decoders.open(Path(os.path.expanduser(name))) as photo:
            across, down = photo.width / 100, photo.height / 100
    left, top = round(x * across), round(y * down)
    right, bottom = round((x + width) * across), round((y + height) * down)
    return Path(name), Box(left, top, right - left, bottom - top)
