"""Every pixel format and colour space, to 8-bit sRGB."""

import functools
import io
from typing import TYPE_CHECKING, cast

from PIL import Image

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform


def flatten(picture: Image.Image) -> Image.Image:
    """An opaque 8-bit picture in mode L, RGB or CMYK. What is transparent becomes white."""
    picture.load()
    if picture.mode.startswith(("I", "F")):
        return _to_eight_bits(picture)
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


def _to_eight_bits(picture: Image.Image) -> Image.Image:
    # Pillow's own conversion clips at 255, which turns a 16-bit picture white.
    if picture.mode not in ("I", "F", "I;16"):
        picture = picture.convert("I")
    low, high = cast("tuple[float, float]", picture.getextrema())
    # Scanners and microscopes put 8 to 12 bits into a 16-bit file without saying so.
    whites = (1.5, 255, 1023, 4095, 65535) if picture.mode == "F" else (255, 1023, 4095, 65535)
    black, white = 0.0, next((float(white) for white in whites if high <= white), high)
    if white == 1.5:  # Floating point runs to 1, and highlights overshoot.
        white = 1
    if low < -0.1 * white:
        black, white = low, max(high, low + 1)
    scale = 255 / (white - black)
    return picture.point(lambda value: value * scale + (0.5 - black * scale)).convert("L")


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
