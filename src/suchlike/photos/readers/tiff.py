"""TIFF, which Pillow turns upright by itself as it decodes."""

from typing import IO

from PIL.TiffImagePlugin import IMAGELENGTH, IMAGEWIDTH, TiffImageFile

from suchlike.photos.layer import Layer, turned
from suchlike.photos.readers.reader import PillowReader


class TiffReader(PillowReader):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, TiffImageFile)

    def upright_size(self) -> tuple[int, int]:
        return turned((self.exif[IMAGEWIDTH], self.exif[IMAGELENGTH]), self.orientation)

    def decode(self, level: int) -> Layer:
        return Layer(self.undecoded(), 1, self.profile)
