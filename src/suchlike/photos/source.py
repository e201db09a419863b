"""What every holder of a photo's pixels offers."""

import os
from typing import TYPE_CHECKING, Protocol, TypeAlias

from suchlike.errors import PhotoError
from suchlike.photos.boxes import clip_box
from suchlike.photos.geometry import Box, Sizing

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Upright sRGB, of shape (height, width, 3).
Pixels: TypeAlias = "NDArray[np.uint8]"


class PixelSource(Protocol):
    """A photo from which any part can be cut at any size."""

    @property
    def width(self) -> int: ...

    @property
    def height(self) -> int: ...

    def pixels(self, sizing: Sizing, box: Box | None = None) -> Pixels:
        """The whole photo or `box`, resized to `sizing.fit` of its size."""
        ...


def region_of(name: str | os.PathLike[str], box: Box | None, width: int, height: int) -> Box:
    """What a request for `box` covers of a photo of this size."""
    region = Box(0, 0, width, height) if box is None else clip_box(box, width, height)
    if region is None:
        raise PhotoError(name, f"the box lies outside the photo, of {width} x {height} pixels")
    return region


def shrunk_to(longest: int, width: int, height: int) -> tuple[int, int]:
    """A size of the same shape with no side over `longest`, or over what JPEG can hold."""
    scale = min(1, min(longest, 65_000) / max(width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
