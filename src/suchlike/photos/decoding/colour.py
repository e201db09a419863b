"""Every pixel format and colour space, to 8-bit sRGB."""

import functools
import io
from typing import TYPE_CHECKING

from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform


def flatten(picture: Image.Image) -> Image.Image:
    """An opaque 8-bit picture in mode L, RGB or CMYK. What is transparent becomes white."""
    picture.load()
    if picture.mode.startswith(("I", "F")):
        import numpy as np

        from suchlike.photos.decoding.depth import eight_bits

        return eight_bits(np.asarray(picture))
    if picture.has_transparency_data:
        if picture.mode == "La":
            picture = picture.convert("LA")
        mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
        if picture.mode != mode + "A":
            picture = picture.convert(mode + "A")
        paper = Image.new(mode, picture.size, "white")
        paper.paste(picture, mask=picture)
        return paper
    if picture.mode in ("L", "RGB", "CMYK"):
        return picture
    return picture.convert("L" if picture.mode == "1" else "RGB")


def to_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    """A flattened picture in sRGB. A profile that is damaged or does not fit is ignored."""
    if isinstance(profile, bytes) and (transform := _transform(profile, picture.mode)):
        return transform.apply(picture)
    return picture if picture.mode == "RGB" else picture.convert("RGB")


@functools.lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        return ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            flags=ImageCms.Flags.NOCACHE,  # Its cache of one pixel is not safe between threads.
        )
    except (ImageCms.PyCMSError, OSError):
        return None
