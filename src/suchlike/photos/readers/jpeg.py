"""JPEG, decoded at a half, a quarter or an eighth of its size where that is enough."""

from typing import IO

from PIL.JpegImagePlugin import JpegImageFile

from suchlike.photos.layer import Layer
from suchlike.photos.readers.reader import PillowReader


class JpegReader(PillowReader):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, JpegImageFile)

    def level_for(self, shrink: float) -> int:
        return next((scale for scale in (8, 4, 2) if scale <= shrink), 1)

    def decode(self, level: int) -> Layer:
        picture = self.undecoded()
        draft = picture.draft(None, (picture.width // level, picture.height // level))
        return Layer(picture, self.orientation, self.profile, draft[1][2:] if draft else None)
