"""JPEG, decoded at a half, a quarter or an eighth of its size where that is enough."""

import contextlib
import io
from functools import cached_property
from typing import IO, cast

from PIL import Image, ImageChops, ImageFile, ImageStat
from PIL.ExifTags import IFD, Base, Interop
from PIL.JpegImagePlugin import JpegImageFile

from suchlike.photos.decoding.exif import directory_of, tag
from suchlike.photos.decoding.faults import despite_damage
from suchlike.photos.decoding.layer import Layer
from suchlike.photos.decoding.profiles import adobe_rgb
from suchlike.photos.formats import Unreadable
from suchlike.photos.readers.jpeg_scans import END, end_of_picture, means_only
from suchlike.photos.readers.reader import Level, PillowReader

# A preview is compressed hard, so it must be this much larger than what is asked for.
_PREVIEW_MARGIN = 1.5
# Below this size, checking a preview costs as much as it saves.
_PREVIEW_FROM_PIXELS = 3_000_000
# Only the top of a preview is checked, so a large one serves no larger views than a thumbnail does.
_LARGEST_THUMBNAIL, _LARGEST_VIEW = 1024, 600
_MP_ENTRIES = 0xB002


def reduction_for(shrink: float) -> int:
    """The most that the decoder itself can shrink by, up to `shrink`."""
    return next((reduction for reduction in (8, 4, 2) if reduction <= shrink), 1)


def reduce_decoding(picture: ImageFile.ImageFile, reduction: int) -> tuple[float, float] | None:
    """Have an undecoded JPEG come out smaller. Returns the exact size that the photo then has."""
    size = (max(1, picture.width // reduction), max(1, picture.height // reduction))
    draft = picture.draft(None, size)
    return draft[1][2:] if draft else None


def same_shape(first: tuple[int, int], second: tuple[int, int], tolerance: float = 0.02) -> bool:
    return abs(first[0] * second[1] / (first[1] * second[0]) - 1) < tolerance


class JpegReader(PillowReader):
    """Of a multi-picture file or a motion photo, only the first picture counts."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, JpegImageFile)
        self._stored_size = self.header.size
        self._true: dict[int, bool] = {}  # By preview.

    def named_profile(self) -> bytes | None:
        # How cameras mark Adobe RGB, by the DCF standard.
        if tag(directory_of(self.exif, IFD.Exif), Base.ColorSpace) != 0xFFFF:
            return None
        index = tag(directory_of(self.exif, IFD.Interop), Interop.InteropIndex)
        return adobe_rgb() if index == "R03" else None

    def level_for(self, shrink: float) -> Level:
        wanted = max(self._stored_size) / shrink
        if not self.exact and self.width * self.height >= _PREVIEW_FROM_PIXELS:
            for number, (side, _) in enumerate(self._previews, 1):
                spare = side / wanted / _PREVIEW_MARGIN
                if spare >= 1 and (side <= _LARGEST_THUMBNAIL or wanted <= _LARGEST_VIEW):
                    level = Level(reduction_for(spare), number)
                    if self._is_true(level):
                        return level
        return Level(reduction_for(shrink))

    def decode(self, level: Level) -> Layer:
        if level.preview:
            return self._layer_of(self._previews[level.preview - 1][1], level.reduction)
        if level.reduction == 8 and "progressive" in self.header.info:
            self.file.seek(0)
            with contextlib.suppress(OSError, SyntaxError):
                if means := means_only(self.file.read()):
                    return self._layer_of(means, 8)
        # A copy that was interrupted may end in zeros, which would decode as noise.
        self.file.seek(-16, io.SEEK_END)
        if any(self.file.read()):
            with contextlib.suppress(OSError):
                picture = self.undecoded()
                extent = reduce_decoding(picture, level.reduction)
                return Layer(picture, self.orientation, self.profile, extent)
        return self._decode_remains(level.reduction)

    def _layer_of(self, data: bytes, reduction: int) -> Layer:
        picture = JpegImageFile(io.BytesIO(data))
        extent = reduce_decoding(picture, reduction)
        picture.load()
        return Layer(picture, self.orientation, self.profile, extent)

    def _decode_remains(self, reduction: int) -> Layer:
        self.file.seek(0)
        data = self.file.read().rstrip(b"\0")
        end = end_of_picture(data)
        picture = JpegImageFile(io.BytesIO(data[:end] + END))
        extent = reduce_decoding(picture, reduction)
        rows = picture.height if data.startswith(END, end) else _rows_present(picture)
        if rows < picture.height / 2:
            raise Unreadable(f"cut off: only {rows / picture.height:.0%} of the picture is there")
        return Layer(picture, self.orientation, self.profile, extent)

    @cached_property
    def _previews(self) -> list[tuple[int, bytes]]:
        """The long sides and bytes of the copies that have the photo's shape, smallest first."""
        found = []
        for embedded in (self._thumbnail, self._large_preview):
            with despite_damage():  # A bad preview is no fault of the photo's.
                if data := embedded():
                    size = JpegImageFile(io.BytesIO(data)).size
                    if same_shape(size, self._stored_size) and 2 * size[0] <= self._stored_size[0]:
                        found.append((max(size), data))
        return sorted(found)

    def _thumbnail(self) -> bytes | None:
        tags = directory_of(self.exif, IFD.IFD1)
        start, length = tag(tags, Base.JpegIFOffset), tag(tags, Base.JpegIFByteCount)
        if not (isinstance(start, int) and isinstance(length, int)):
            return None
        return bytes(self.header.info["exif"][len(b"Exif\0\0") + start :][:length])

    def _large_preview(self) -> bytes | None:
        """Cameras append one, and list it in the Multi-Picture Format."""
        for entry in (cast(JpegImageFile, self.header)._getmp() or {}).get(_MP_ENTRIES, ()):
            if entry["Attribute"]["MPType"].startswith("Large Thumbnail"):
                self.file.seek(self.header.info["mpoffset"] + entry["DataOffset"])
                return self.file.read(entry["Size"])
        return None

    def _is_true(self, level: Level) -> bool:
        """Editors leave old previews behind, so compare it with the top of the photo itself."""
        if level.preview not in self._true:
            self._true[level.preview] = False
            with despite_damage():
                if "progressive" not in self.header.info:
                    length = self.file.seek(0, io.SEEK_END)
                    self.file.seek(0)
                    top = self._layer_of(self.file.read(length // 6) + END, 8).picture
                    share = _rows_present(top) / top.height
                    self._true[level.preview] = _begins_alike(self.layer(level).picture, top, share)
        return self._true[level.preview]


def has_last_row(data: bytes) -> bool:
    """Whether a picture that lacks its end marker is all there."""
    with contextlib.suppress(OSError, SyntaxError):
        picture = JpegImageFile(io.BytesIO(data + END))
        reduce_decoding(picture, 8)
        corner = picture.crop((picture.width - 1, picture.height - 1, *picture.size))
        return bool(_rows_present(corner))
    return False


def ends_early(file: IO[bytes]) -> bool:
    """Whether it was cut off, and then closed. Only then would more data change the picture."""
    file.seek(0)
    data = file.read()
    data, readings = data[: end_of_picture(data)], set()
    # A cut between two intervals leaves the decoder waiting for the next one's marker.
    more = bytes(range(1, 65))
    for ending in (b"", more + b"".join(bytes([0xFF, 0xD0 + n]) + more for n in range(8))):
        picture = JpegImageFile(io.BytesIO(data + ending + END))
        reduce_decoding(picture, 8)
        readings.add(picture.tobytes())
    return len(readings) > 1


def _rows_present(picture: Image.Image) -> int:
    """The rows above the plain grey with which the decoder fills in for missing data."""
    marks = [0 if value in (127, 128) else 255 for value in range(256)]
    present = picture.point(marks * len(picture.getbands())).getbbox(alpha_only=False)
    return present[3] if present else 0


def _begins_alike(first: Image.Image, second: Image.Image, share: float) -> bool:
    """Whether the top `share` of two pictures agrees, and has enough detail for that to count."""
    rows = int(48 * share) - 1
    if rows < 2:
        return False
    one, other = (
        picture.resize(
            (64, rows), Image.Resampling.BOX, (0, 0, picture.width, picture.height * rows / 48)
        ).convert("RGB")
        for picture in (first, second)
    )
    difference = max(ImageStat.Stat(ImageChops.difference(one, other)).rms)
    return difference < min(6, 0.2 * max(ImageStat.Stat(one).stddev))
