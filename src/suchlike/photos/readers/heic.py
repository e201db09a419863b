"""HEIC, from its thumbnail where that is large enough. libheif turns it upright."""

import math
from typing import IO

from pillow_heif import HeifImageFile, options

from suchlike.photos.decoding.layer import Layer
from suchlike.photos.decoding.profiles import coded_profile
from suchlike.photos.readers.reader import Level, PillowReader


class HeicReader(PillowReader):
    def __init__(self, file: IO[bytes]) -> None:
        options.DECODE_THREADS = 1
        options.DEPTH_IMAGES = options.AUX_IMAGES = False
        super().__init__(file, HeifImageFile)
        self.orientation = self.header.info.get("original_orientation") or 1
        if self.orientation not in range(1, 9):
            self.orientation = 1
        self._thumbnail_sides = [side for side in self.header.info["thumbnails"] if side]

    def named_profile(self) -> bytes | None:
        codes = self.header.info.get("nclx_profile")
        if not codes:
            return None
        return coded_profile(codes["color_primaries"], codes["transfer_characteristics"])

    def upright_size(self) -> tuple[int, int]:
        return self.header.size

    def level_for(self, shrink: float) -> Level:
        longest = max(self.width, self.height)
        sides = [side for side in self._thumbnail_sides if longest / shrink - 1 <= side < longest]
        return Level(math.ceil(longest / min(sides)), preview=1) if sides else Level()

    def decode(self, level: Level) -> Layer:
        if not level.preview:
            return Layer(self.undecoded(), 1, self.profile)
        picture = self.undecoded()
        size = (self.width // level.reduction - 1, self.height // level.reduction - 1)
        # It takes a thumbnail only if its shape, crop, rotation and colours are the photo's.
        return Layer(picture, 1, self.profile) if picture.draft(None, size) else self.layer(Level())
