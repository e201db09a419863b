"""Parts of photos and clips as users name them, in W3C Media Fragments.

dog.jpg#xywh=160,120,320,240
walk.mp4#t=12.5&xywh=160,120,320,240
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from suchlike.errors import InputError
from suchlike.photos.geometry import Box

_KEYS = ("t=", "xywh=")
_BOX = re.compile(r"(?:(pixel|percent):)?" + ",".join([r" *(-?\d{1,9}(?:\.\d+)?) *"] * 4), re.ASCII)
_CLOCK = r"(?:\d{1,9}:){0,2}\d{1,9}(?:\.\d*)?"
_TIMES = re.compile(rf"(?:npt:)?({_CLOCK})?(?:,({_CLOCK}))?", re.ASCII)


class Fragment(NamedTuple):
    path: Path
    box: Box | None = None
    time: float | None = None


def parse_fragment(text: str) -> Fragment:
    """The file, the box and the time that `text` names. A file that has that very name wins.

    A span of time stands for its middle. A box in percent is turned into pixels here, for which
    the file is opened.

    >>> parse_fragment("walk.mp4#t=1:02.5&xywh=160,120,320,240")[1:]
    (Box(x=160, y=120, width=320, height=240), 62.5)
    """
    name, mark, fragment = text.rpartition("#")
    if not (mark and fragment.startswith(_KEYS)) or os.path.lexists(os.path.expanduser(text)):
        return Fragment(Path(text))
    box = time = None
    for key, _, value in (part.partition("=") for part in fragment.split("&")):
        if name and key == "xywh" and (match := _BOX.fullmatch(value)):
            box = _box(Path(os.path.expanduser(name)), match)
        elif name and key == "t" and value and (match := _TIMES.fullmatch(value)):
            start, end = _seconds(match[1] or "0"), _seconds(match[2] or match[1] or "0")
            if end < start:
                raise InputError(f"{text}: the span ends before it starts. A decimal point is '.'.")
            time = (start + end) / 2
        else:
            raise InputError(
                f"{text}: no such file, and not a part of one either. Write a box as "
                "photo.jpg#xywh=X,Y,WIDTH,HEIGHT in pixels, or with percent: before the numbers, "
                "and a moment as clip.mp4#t=SECONDS or clip.mp4#t=MM:SS."
            )
    return Fragment(Path(name), box, time)


def fragment_text(box: Box | None, time: float | None) -> str:
    """What follows a file's name to mean this part of it.

    >>> fragment_text(Box(1, 2, 30, 40), 12.5)
    '#t=12.5&xywh=1,2,30,40'
    """
    parts = [] if time is None else [f"t={time:.3f}".rstrip("0").rstrip(".")]
    parts += [f"xywh={','.join(map(str, box))}"] if box else []
    return "#" + "&".join(parts) if parts else ""


def _seconds(clock: str) -> float:
    return sum(float(part) * 60.0**place for place, part in enumerate(clock.split(":")[::-1]))


def _box(path: Path, match: re.Match[str]) -> Box:
    x, y, width, height = (float(number) for number in match.groups()[1:])
    across = down = 1.0
    if match[1] == "percent":
        from suchlike.photos.decoding.pool import DecoderPool  # Slow to load, and seldom needed.

        with DecoderPool(1) as decoders, decoders.open(path) as photo:
            across, down = photo.width / 100, photo.height / 100
    left, top = round(x * across), round(y * down)
    right, bottom = round((x + width) * across), round((y + height) * down)
    return Box(left, top, right - left, bottom - top)
