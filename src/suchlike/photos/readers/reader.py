"""What the readers of all formats share."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import IO, NamedTuple

from PIL import Image, ImageFile

from suchlike.photos.decoding.exif import exif_of, orientation_of
from suchlike.photos.decoding.layer import Layer
from suchlike.photos.decoding.orientation import as_stored, between, turned, upright
from suchlike.photos.formats import check_pixel_count
from suchlike.photos.geometry import Box


class Level(NamedTuple):
    """One way to decode a photo."""

    reduction: int = 1
    preview: int = 0  # Which smaller copy in the file it is from, counted from 1.


class Reader:
    """A photo whose header has been read. Each resolution is decoded once, when first needed."""

    orientation = 1  # What the file itself asks for, which `render` has applied.
    exif: Image.Exif | None = None
    tags: Mapping[str, str] = {}  # A clip's.
    holds_more = False  # Than the picture that `render` shows: pages, bands or depth.
    exact = False  # Then a JPEG's preview does not serve, since only its top is checked.

    def __init__(self, upright_size: tuple[int, int], taken: datetime | None = None) -> None:
        """`taken` is for a time that only the decoder can find: a clip's, or a CRW's."""
        check_pixel_count(*upright_size)
        self.width, self.height = upright_size
        self.taken = taken
        self._layers: dict[Level, Layer] = {}

    @property
    def unturned(self) -> "Reader":
        """The reader of the file itself."""
        return self

    def render(self, region: Box, size: tuple[int, int]) -> Image.Image:
        level = self.level_for(min(region.width / size[0], region.height / size[1]))
        return self.layer(level).render(region, (self.width, self.height), size)

    def layer(self, level: Level) -> Layer:
        if level not in self._layers:
            self._layers[level] = self.decode(level)
        return self._layers[level]

    def level_for(self, shrink: float) -> Level:
        """The cheapest way to decode that is at most `shrink` times smaller than the photo."""
        return Level()

    def decode(self, level: Level) -> Layer:
        raise NotImplementedError


class TurnedReader(Reader):
    """A photo with `orientation` in place of the one that its file asks for."""

    def __init__(self, reader: Reader, orientation: int) -> None:
        self._reader = reader
        self._turn = between(reader.orientation, orientation)
        self.orientation = orientation
        super().__init__(turned((reader.width, reader.height), self._turn), reader.taken)

    @property
    def unturned(self) -> Reader:
        return self._reader

    def render(self, region: Box, size: tuple[int, int]) -> Image.Image:
        box = as_stored(region, (self.width, self.height), self._turn)
        return upright(self.unturned.render(box, turned(size, self._turn)), self._turn)


class PillowReader(Reader):
    """A format that Pillow decodes. Of several frames or pages, the first is the photo."""

    def __init__(self, file: IO[bytes], plugin: Callable[[IO[bytes]], ImageFile.ImageFile]) -> None:
        self.file = file
        self._plugin = plugin
        self.header = self.open()
        self._unused = True
        self.exif: Image.Exif = self.read_exif()
        self.orientation = orientation_of(self.exif)
        self.profile: bytes | None = self.header.info.get("icc_profile") or self.named_profile()
        super().__init__(self.upright_size())

    def open(self) -> ImageFile.ImageFile:
        self.file.seek(0)
        return self._plugin(self.file)

    def undecoded(self) -> ImageFile.ImageFile:
        """A picture to decode. Pillow decodes each only once, and at one size."""
        unused, self._unused = self._unused, False
        return self.header if unused else self.open()

    def read_exif(self) -> Image.Exif:
        return exif_of(self.header)

    def named_profile(self) -> bytes | None:
        """The profile of a colour space that the file names without embedding it."""
        return None

    def upright_size(self) -> tuple[int, int]:
        return turned(self.header.size, self.orientation)

    def decode(self, level: Level) -> Layer:
        return Layer(self.undecoded(), self.orientation, self.profile)
