"""Tells whether version 1 of the readers misread a picture, so that only those are encoded again.

That version gave every TIFF and PNG to Pillow, which keeps the high byte of deep colours.
"""

from typing import IO, cast

from PIL import Image, ImageChops, ImageStat
from PIL.PngImagePlugin import PngImageFile
from PIL.TiffImagePlugin import TiffImageFile

from suchlike.photos.decoding.layer import Layer
from suchlike.photos.geometry import Box
from suchlike.photos.readers.png import PngReader
from suchlike.photos.readers.reader import Reader
from suchlike.photos.readers.tiff.reader import TiffReader

_SIZE = (64, 64)
_ROUNDING = 3  # Of 255: the most by which two sound readings differ, as a root mean square.


def was_misread(file: IO[bytes], reader: Reader) -> bool:
    file.seek(0)
    if isinstance(reader, TiffReader):
        picture: Image.Image = TiffImageFile(file)
        orientation = 1  # Pillow turns it as it decodes.
    elif isinstance(reader, PngReader) and reader.is_deep:
        picture, orientation = PngImageFile(file), reader.orientation
    else:
        return False
    whole = Box(0, 0, reader.width, reader.height)
    layer = Layer(_as_it_was(picture), orientation, picture.info.get("icc_profile"))
    before, now = layer.render(whole, whole[2:], _SIZE), reader.render(whole, _SIZE)
    return max(ImageStat.Stat(ImageChops.difference(before, now)).rms) > _ROUNDING


def _as_it_was(picture: Image.Image) -> Image.Image:
    """Deep grey was scaled by its very brightest and darkest pixels."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    if picture.mode not in ("I", "F", "I;16"):
        picture = picture.convert("I")
    low, high = cast("tuple[float, float]", picture.getextrema())
    black, white = 0.0, next((white for white in (255, 1023, 4095, 65535) if high <= white), high)
    if picture.mode == "F" and high <= 1.5:
        white = 1
    if low < -0.1 * white:
        black, white = low, max(high, low + 1)
    scale = 255 / (white - black)
    return picture.point(lambda value: value * scale + (0.5 - black * scale)).convert("L")
