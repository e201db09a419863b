"""TIFF, and the choice between it and camera RAW, most kinds of which are built on it."""

import contextlib
from typing import IO

from PIL import Image
from PIL.ExifTags import Base
from PIL.TiffImagePlugin import TiffImageFile

from suchlike.photos import formats
from suchlike.photos.decoding.layer import Layer, turned
from suchlike.photos.decoding.metadata import tag
from suchlike.photos.formats import Unreadable
from suchlike.photos.readers.reader import Level, PillowReader, Reader


class TiffReader(PillowReader):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, TiffImageFile)

    def upright_size(self) -> tuple[int, int]:
        return turned((self.exif[Base.ImageWidth], self.exif[Base.ImageLength]), self.orientation)

    def decode(self, level: Level) -> Layer:
        return Layer(self.undecoded(), 1, self.profile)  # Pillow turns it as it decodes.


def open_tiff_or_raw(file: IO[bytes], named_raw: bool) -> Reader:
    """Go by the content: as TIFF, a RAW file would give its thumbnail or its bare mosaic."""
    exif = Image.Exif()
    file.seek(0)
    with contextlib.suppress(Exception):
        exif.load_from_fp(file)
    digital_negative = tag(exif, Base.DNGVersion) is not None
    thumbnail_first = tag(exif, Base.NewSubfileType) == 1 and tag(exif, Base.SubIFDs)
    if named_raw or digital_negative or thumbnail_first:
        if not formats.raw_available():
            raise Unreadable(formats.RAW_MISSING)
        from suchlike.photos.readers.raw import RawReader, UnknownCamera

        try:
            return RawReader(file, exif)
        except UnknownCamera:
            file.seek(0)
            if digital_negative or formats.sniff(file.read(64)) != "TIFF":
                raise
    return TiffReader(file)
