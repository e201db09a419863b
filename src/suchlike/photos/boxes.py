"""Fitting a box into a photo."""

import os

from suchlike.errors import InputError
from suchlike.photos.geometry import Box

MIN_BOX_SIDE = 4


def check_box(
    path: str | os.PathLike[str], box: Box, width: int, height: int, least: int = MIN_BOX_SIDE
) -> Box:
    """The part of `box` inside a photo of this size, if that is enough to search with."""
    subject = f"{os.fspath(path)}: the box {','.join(map(str, box))}"
    if box.width <= 0 or box.height <= 0:
        raise InputError(f"{subject} is empty. Its numbers are x, y, width and height.")
    inside = clip_box(box, width, height)
    if inside is None:
        raise InputError(f"{subject} lies outside the photo, which is {width} x {height} pixels.")
    if inside.width < min(least, width) or inside.height < min(least, height):
        raise InputError(
            f"{subject} covers only {inside.width} x {inside.height} pixels of the photo. "
            f"Make it at least {least} pixels each way."
        )
    return inside


def clip_box(box: Box, width: int, height: int) -> Box | None:
    """The part of `box` inside a photo of this size, if any."""
    left, top = max(0, int(box.x)), max(0, int(box.y))
    right, bottom = min(width, int(box.right)), min(height, int(box.bottom))
    return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None


def enclosing_square(box: Box, width: int, height: int) -> Box:
    """The smallest square around `box`, moved to lie in the photo, and cut only where it must be.

    >>> enclosing_square(Box(0, 10, 20, 60), 100, 100)
    Box(x=0, y=10, width=60, height=60)
    """
    side = max(box.width, box.height)
    return box_around(box, side, side, width, height)


def box_around(box: Box, across: int, down: int, width: int, height: int) -> Box:
    """A box of `across` by `down`, as nearly centred on `box` as the photo's edges allow."""
    across, down = min(across, width), min(down, height)
    x = min(max(0, box.x - (across - box.width) // 2), width - across)
    y = min(max(0, box.y - (down - box.height) // 2), height - down)
    return Box(x, y, across, down)
