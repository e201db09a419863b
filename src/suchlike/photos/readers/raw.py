"""Camera RAW, from the preview that the camera embedded where that is large enough."""

import contextlib
import io
import struct
from datetime import datetime
from typing import IO

import rawpy
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from suchlike.photos.dates.times import from_seconds
from suchlike.photos.decoding.faults import despite_damage
from suchlike.photos.decoding.layer import Layer
from suchlike.photos.decoding.orientation import turned
from suchlike.photos.formats import Unreadable, check_pixel_count
from suchlike.photos.readers.jpeg import reduce_decoding, reduction_for, same_shape
from suchlike.photos.readers.reader import Level, Reader

# LibRaw's "flip" as an EXIF orientation.
_ORIENTATIONS = (1, 2, 4, 3, 5, 8, 6, 7)
# A sensor has a margin that the camera's own picture leaves out.
_SHAPE_TOLERANCE = 0.04
_CRW_FACTS, _CRW_TIME = 0x300A, 0x180E


class UnknownCamera(Unreadable):
    """LibRaw does not take the file for RAW."""


def _crw_time(file: IO[bytes]) -> datetime | None:
    """A CRW counts seconds on the camera's clock, which LibRaw would move to this time zone."""

    def record(heap: bytes, wanted: int) -> bytes:
        table = int.from_bytes(heap[-4:], "little")
        (count,) = struct.unpack_from("<H", heap, table)
        entries = struct.iter_unpack("<HII", heap[table + 2 : table + 2 + 10 * count])
        return next((heap[at : at + size] for kind, size, at in entries if kind == wanted), b"")

    file.seek(0)
    head = file.read(14)
    if head[6:] != b"HEAPCCDR":
        return None
    file.seek(int.from_bytes(head[2:6], "little"))
    with contextlib.suppress(struct.error):
        (seconds,) = struct.unpack_from("<I", record(record(file.read(), _CRW_FACTS), _CRW_TIME))
        return from_seconds(seconds) if seconds else None
    return None


class RawReader(Reader):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        with self._open() as raw:
            sizes = raw.sizes
            self._preview: bytes | Image.Image | None = None
            with contextlib.suppress(rawpy.LibRawError, TypeError, ValueError):
                data = raw.extract_thumb().data
                self._preview = data if isinstance(data, bytes) else Image.fromarray(data)
        self.orientation = _ORIENTATIONS[sizes.flip & 7]
        aspect = sizes.pixel_aspect or 1
        stored = (round(sizes.width * max(aspect, 1)), round(sizes.height / min(aspect, 1)))
        upright = turned(stored, self.orientation)

        self._preview_side = 0
        self._preview_orientation = self.orientation
        with despite_damage():  # Without a sound preview, the photo is developed.
            preview = self._open_preview()
            check_pixel_count(*preview.size)
            if same_shape(preview.size, stored, _SHAPE_TOLERANCE):
                self._preview_side = max(preview.size)
            elif same_shape(preview.size, upright, _SHAPE_TOLERANCE):
                self._preview_side, self._preview_orientation = max(preview.size), 1
        super().__init__(upright, _crw_time(file))

    def level_for(self, shrink: float) -> Level:
        spare = shrink * self._preview_side / max(self.width, self.height)
        # A full-size preview lacks the sensor's margin, and still serves the smallest box.
        if spare >= min(shrink, 1) * (1 - _SHAPE_TOLERANCE):
            return Level(reduction_for(spare), preview=1)
        return Level(2 if shrink >= 2 else 1)

    def decode(self, level: Level) -> Layer:
        if level.preview:
            try:
                return self._decode_preview(level.reduction)
            except OSError:
                return self.layer(Level())
        try:
            with self._open() as raw:
                pixels = raw.postprocess(
                    half_size=level.reduction == 2, use_camera_wb=True, user_flip=0
                )
        except rawpy.LibRawError:
            if not self._preview_side:
                raise
            return self._decode_preview(1)  # A new camera's compression: better soft than nothing.
        grey = pixels.shape[2] == 1
        return Layer(Image.fromarray(pixels[:, :, 0] if grey else pixels), self.orientation)

    def _decode_preview(self, reduction: int) -> Layer:
        picture = self._open_preview()
        extent = reduce_decoding(picture, reduction) if isinstance(picture, JpegImageFile) else None
        return Layer(picture, self._preview_orientation, picture.info.get("icc_profile"), extent)

    def _open_preview(self) -> Image.Image:
        if isinstance(self._preview, Image.Image):
            return self._preview
        return JpegImageFile(io.BytesIO(self._preview or b""))

    def _open(self) -> "rawpy.RawPy":
        self._file.seek(0)
        try:
            return rawpy.imread(self._file)
        except rawpy.LibRawError:
            raise UnknownCamera("damaged RAW file, or a camera that rawpy does not know") from None
