"""Decoded pixels as the file stores them, and how a part of them becomes upright sRGB."""

import io
from dataclasses import dataclass

from PIL import Image

from suchlike.photos.decoding.colour import flatten, to_srgb
from suchlike.photos.geometry import Box

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def turned(size: tuple[int, int], orientation: int) -> tuple[int, int]:
    """A stored size as it is when upright, or the other way round."""
    return (size[1], size[0]) if orientation >= 5 else size


@dataclass
class Layer:
    """A whole photo at some resolution.

    Turning and colour conversion are left until a part has been shrunk, when they cost little.
    """

    picture: Image.Image
    orientation: int = 1  # As in EXIF.
    profile: bytes | None = None
    # How much of `picture` is the photo: a reduced decode rounds its size up.
    extent: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        self.picture = flatten(self.picture)

    def render(self, region: Box, whole: tuple[int, int], size: tuple[int, int]) -> Image.Image:
        """`region` of an upright photo of size `whole`, resized to `size`."""
        xs, ys = (region.x, region.right), (region.y, region.bottom)
        width, height = turned(whole, self.orientation)
        if self.orientation >= 5:
            xs, ys = ys, xs
        if self.orientation in (2, 3, 7, 8):
            xs = (width - xs[1], width - xs[0])
        if self.orientation in (3, 4, 6, 7):
            ys = (height - ys[1], height - ys[0])
        across, down = self.extent or self.picture.size
        left, right = (x * across / width for x in xs)
        top, bottom = (y * down / height for y in ys)
        part = self.picture.resize(
            turned(size, self.orientation),
            Image.Resampling.BICUBIC,
            (left, top, right, bottom),
            reducing_gap=3,
        )
        if self.orientation in _TURNS:
            part = part.transpose(_TURNS[self.orientation])
        return to_srgb(part, self.profile)


def jpeg_bytes(picture: Image.Image, quality: int) -> bytes:
    """A JPEG with no metadata. From quality 90 on, colour keeps its full resolution."""
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality, subsampling=0 if quality >= 90 else 2, comment=b"")
    return file.getvalue()
