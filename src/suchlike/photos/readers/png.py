"""PNG. A large one is decoded in strips, each shrunk before the next is read."""

import math
import struct
import zlib
from collections.abc import Iterator
from typing import IO

from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from suchlike.photos.decoding.colour import flatten
from suchlike.photos.decoding.layer import Layer
from suchlike.photos.decoding.metadata import exif_of
from suchlike.photos.formats import Unreadable
from suchlike.photos.readers.reader import Level, PillowReader

WHOLE_UP_TO_PIXELS = 16_000_000
_STRIP_BYTES = 1 << 21
_MAX_EXIF_BYTES = 1 << 20
# By PNG's colour type, and the Pillow mode that holds as many bytes unchanged.
_CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
_BYTE_MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


class PngReader(PillowReader):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, PngImageFile)

    def read_exif(self) -> Image.Exif:
        if "exif" not in self.header.info:  # It may follow the pixels.
            for name, length in self._chunks():
                if name == b"eXIf" and length <= _MAX_EXIF_BYTES:
                    self.header.info["exif"] = self.file.read(length)
        return exif_of(self.header)

    def level_for(self, shrink: float) -> Level:
        reduction = math.ceil(math.sqrt(self.width * self.height / WHOLE_UP_TO_PIXELS))
        in_strips = reduction <= shrink and not self.header.info.get("interlace")
        return Level(reduction if in_strips else 1)

    def decode(self, level: Level) -> Layer:
        if level.reduction == 1:
            return super().decode(level)
        extent = (self.header.width / level.reduction, self.header.height / level.reduction)
        picture, top = None, 0
        for strip in self._strips(level.reduction):
            small = flatten(strip).reduce(level.reduction)
            picture = picture or Image.new(small.mode, (small.width, math.ceil(extent[1])))
            picture.paste(small, (0, top))
            top += small.height
        assert picture
        return Layer(picture, self.orientation, self.profile, extent)

    def _strips(self, multiple: int) -> Iterator[Image.Image]:
        """The picture from the top, at 8 bits, some `multiple` of rows at a time.

        Pillow decodes only whole pictures, so each strip is handed to it as one. PNG stores a row
        as its difference from the row above, so the last row of a strip also leads the next.
        """
        self.file.seek(16)
        width, height, depth, colour_type = struct.unpack(">IIBB", self.file.read(10))
        channels = _CHANNELS[colour_type]
        mode = _BYTE_MODES[channels]
        stride = 1 + math.ceil(width * channels * depth / 8)
        above = bytes(width * channels if depth >= 8 else stride - 1)
        step = multiple * max(1, _STRIP_BYTES // (stride * multiple))
        inflater, compressed = zlib.decompressobj(), self._compressed()
        for top in range(0, height, step):
            count = min(step, height - top)
            data = bytearray()
            while missing := count * stride - len(data):
                source = inflater.unconsumed_tail or next(compressed, b"")
                part = inflater.decompress(source, missing)
                if not part and (inflater.eof or not source):
                    raise Unreadable("cut off: the end of the picture is missing")
                data += part
            if depth == 16:  # The high bytes never depend on the low ones.
                rows = (data[start : start + stride] for start in range(0, len(data), stride))
                data = bytearray().join(row[:1] + row[1::2] for row in rows)
            size = (len(above) // channels, count + 1)
            stored = zlib.compress(b"\0" + above + data, 0)
            strip = Image.frombytes(mode, size, stored, "zip", mode).crop((0, 1, *size))
            above = strip.crop((0, count - 1, size[0], count)).tobytes()
            yield self._interpret(strip, depth)

    def _interpret(self, strip: Image.Image, depth: int) -> Image.Image:
        """Give a strip of plain bytes its palette and transparency."""
        header = self.header
        if depth < 8 or header.mode == "P":
            packing = header.mode if depth == 8 or header.mode == "1" else f"{header.mode};{depth}"
            size = (header.width, strip.height)
            strip = Image.frombytes(header.mode, size, strip.tobytes(), "raw", packing)
        if header.mode == "P" and header.palette:
            strip.putpalette(header.palette.palette)
        if "transparency" in header.info and depth <= 8:
            strip.info["transparency"] = header.info["transparency"]
        return strip

    def _compressed(self) -> Iterator[bytes]:
        for name, length in self._chunks():
            while name == b"IDAT" and (data := self.file.read(min(length, 1 << 16))):
                length -= len(data)
                yield data

    def _chunks(self) -> Iterator[tuple[bytes, int]]:
        """The name and length of each chunk, with the file placed at its data."""
        position = self.file.seek(8)
        while len(head := self.file.read(8)) == 8:
            length, name = struct.unpack(">I4s", head)
            if name == b"IEND" or not name.isalpha():
                return
            yield name, length
            position = self.file.seek(position + length + 12)
