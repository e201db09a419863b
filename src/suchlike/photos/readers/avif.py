"""AVIF. Pillow reports the container's rotation and mirroring as an EXIF orientation."""

import re
from typing import IO

from PIL import AvifImagePlugin

from suchlike.photos.decoding.profiles import coded_profile
from suchlike.photos.readers.reader import PillowReader

# Pillow does not pass on this box, which lies near the start of the file.
_COLOUR_BOX = re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL)


class AvifReader(PillowReader):
    def __init__(self, file: IO[bytes]) -> None:
        AvifImagePlugin.DEFAULT_MAX_THREADS = 1
        super().__init__(file, AvifImagePlugin.AvifImageFile)

    def named_profile(self) -> bytes | None:
        self.file.seek(0)
        codes = _COLOUR_BOX.search(self.file.read(8192))
        return coded_profile(ord(codes[1]), ord(codes[2])) if codes else None
