"""What a concept keeps of an example, so that it outlives the example's file."""

import io
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from suchlike.errors import PhotoError
from suchlike.photos.boxes import box_around, check_box, clip_box
from suchlike.photos.formats import MAX_PIXELS
from suchlike.photos.geometry import Box, Sizing
from suchlike.photos.source import Pixels, region_of, shrunk_to

if TYPE_CHECKING:
    from PIL import Image

    from suchlike.photos.decoding.layer import Layer
    from suchlike.photos.decoding.pool import OpenPhoto

OVERVIEW_SIDE = 512
DETAIL_SIDE = 1536
# The detail is this many times the box, and no smaller than a region that zoom looks at.
_SURROUNDINGS = 3
_LEAST_DETAIL_SIDE = 768
_SHARED_MARGIN = 0.45  # Of the box's side. Under a half, since resampling reaches a little further.
_QUALITY = 92
# Excerpts also come from strangers' concept files.
_MAX_KEPT_PIXELS = 4096 * 4096
_NAME = "a concept's example"


@dataclass(frozen=True)
class Excerpt:
    """A source of pixels in the coordinates of the original photo.

    Boxes inside `detail_box` are cut from `detail`, and all others from `overview`.
    """

    width: int
    height: int
    box: Box | None
    overview: bytes = field(repr=False)  # A small JPEG of the whole photo.
    detail: bytes | None = field(default=None, repr=False)  # A JPEG of the box's surroundings.
    detail_box: Box | None = None

    def pixels(self, sizing: Sizing, box: Box | None = None) -> Pixels:
        """The whole photo or `box`, resized to `sizing.fit` of its size."""
        import numpy as np

        region = self._region(box)
        return np.array(self._render(region, sizing.fit(region.width, region.height)))

    def picture(self) -> bytes:
        """A small JPEG of the box, or of the photo."""
        from suchlike.photos.decoding.layer import jpeg_bytes

        # Always encoded anew, so that a stranger's bytes never reach a browser.
        region = self._region(self.box)
        size = shrunk_to(OVERVIEW_SIDE, region.width, region.height)
        return jpeg_bytes(self._render(region, size), 85)

    @property
    def is_cut_out(self) -> bool:
        """Whether it shows nothing outside `detail_box`. Its overview is then a single pixel."""
        return self.detail is not None and self._overview.picture.size == (1, 1)

    def cut_out(self) -> "Excerpt":
        """For handing on: of a photo with a box, only the box and a margin around it."""
        from PIL import Image

        from suchlike.photos.decoding.layer import jpeg_bytes

        if self.box is None:
            return self
        x, y, width, height = self._region(self.box)
        across, down = int(_SHARED_MARGIN * width), int(_SHARED_MARGIN * height)
        kept = self._region(Box(x - across, y - down, width + 2 * across, height + 2 * down))
        if self.is_cut_out and kept == self.detail_box:
            return self
        if self.detail is not None and self.detail_box:
            scale = self._detail.picture.width / self.detail_box.width
        else:
            scale = self._overview.picture.width / self.width
        size = max(1, round(kept.width * scale)), max(1, round(kept.height * scale))
        detail = jpeg_bytes(self._render(kept, size), _QUALITY)
        blank = jpeg_bytes(Image.new("RGB", (1, 1), "grey"), _QUALITY)
        return replace(self, overview=blank, detail=detail, detail_box=kept)

    def _region(self, box: Box | None) -> Box:
        if min(self.width, self.height) < 1 or self.width * self.height > MAX_PIXELS:
            raise PhotoError(_NAME, f"it claims to be {self.width} x {self.height} pixels")
        return region_of(_NAME, box, self.width, self.height)

    def _render(self, region: Box, size: tuple[int, int]) -> "Image.Image":
        if self.detail is not None and (around := self.detail_box):
            moved = region._replace(x=region.x - around.x, y=region.y - around.y)
            if clip_box(moved, around.width, around.height) == moved:
                return self._detail.render(moved, (around.width, around.height), size)
        return self._overview.render(region, (self.width, self.height), size)

    @cached_property
    def _overview(self) -> "Layer":
        return _decode(self.overview)

    @cached_property
    def _detail(self) -> "Layer":
        return _decode(self.detail or b"")


def take_excerpt(photo: "OpenPhoto", box: Box | None) -> Excerpt:
    """Keep enough of `photo`, or of a box in it, to encode it again with any encoder."""
    width, height = photo.width, photo.height
    # A panorama keeps as many pixels as a photo of 4 by 3, or its short side would be a blur.
    stretch = max(1.0, (0.75 * max(width, height) / min(width, height)) ** 0.5)
    overview = photo.jpeg(round(OVERVIEW_SIDE * stretch), quality=_QUALITY, exact=True)
    if box is None:
        return Excerpt(width, height, None, overview)
    box = check_box(photo.path, box, width, height)
    side = max(_SURROUNDINGS * max(box.width, box.height), _LEAST_DETAIL_SIDE)
    around = box_around(box, side, side, width, height)
    detail = photo.jpeg(DETAIL_SIDE, around, _QUALITY)
    return Excerpt(width, height, box, overview, detail, around)


def _decode(data: bytes) -> "Layer":
    from PIL.JpegImagePlugin import JpegImageFile

    from suchlike.photos.decoding.layer import Layer

    try:
        picture = JpegImageFile(io.BytesIO(data))
        # Each scan of a progressive JPEG costs a pass over the picture, and there can be millions.
        if picture.width * picture.height <= _MAX_KEPT_PIXELS and data.count(b"\xff\xda") < 100:
            return Layer(picture)
    except Exception:  # Pillow raises every kind of error on bad data.
        raise PhotoError(_NAME, "its picture is not a valid JPEG") from None
    raise PhotoError(_NAME, "its picture is too large")
