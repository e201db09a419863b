"""Decoded pixels as the file stores them, and how a part of them becomes upright sRGB."""

import io
import math
from collections.abc import Iterable
from dataclasses import dataclass

from PIL import Image

from suchlike.photos.decoding.colour import flatten, to_srgb
from suchlike.photos.decoding.orientation import as_stored, turned, upright
from suchlike.photos.geometry import Box


@dataclass
class Layer:
    """A photo at some resolution, or a window of it.

    Turning and colour conversion are left until a part has been shrunk, when they cost little.
    """

    picture: Image.Image
    orientation: int = 1  # As in EXIF.
    profile: bytes | None = None
    # The whole photo's exact size at this resolution: a reduced decode rounds its size up.
    extent: tuple[float, float] | None = None
    origin: tuple[int, int] = (0, 0)  # Where a window begins, at this resolution.

    def __post_init__(self) -> None:
        self.picture = flatten(self.picture)

    def render(self, region: Box, whole: tuple[int, int], size: tuple[int, int]) -> Image.Image:
        """`region` of an upright photo of size `whole`, resized to `size`."""
        box = as_stored(region, whole, self.orientation)
        width, height = turned(whole, self.orientation)
        across, down = self.extent or self.picture.size
        left, right = (x * across / width - self.origin[0] for x in (box.x, box.right))
        top, bottom = (y * down / height - self.origin[1] for y in (box.y, box.bottom))
        part = self.picture.resize(
            turned(size, self.orientation),
            Image.Resampling.BICUBIC,
            (left, top, right, bottom),
            reducing_gap=3,
        )
        return to_srgb(upright(part, self.orientation), self.profile)


def stacked(strips: Iterable[Image.Image], height: int, reduction: int) -> Image.Image:
    """A picture from its strips, shrunk as they come. All but the last divide by `reduction`."""
    picture, top = None, 0
    for strip in strips:
        small = flatten(strip).reduce(reduction)
        picture = picture or Image.new(small.mode, (small.width, math.ceil(height / reduction)))
        picture.paste(small, (0, top))
        top += small.height
    assert picture
    return picture


def jpeg_bytes(picture: Image.Image, quality: int) -> bytes:
    """A JPEG with no metadata. From quality 90 on, colour keeps its full resolution."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality, subsampling=0 if quality >= 90 else 2, comment=b"")
    return file.getvalue()
