"""What a file's header says of how it was made."""

import math
import zlib
from collections.abc import Sequence
from datetime import UTC
from typing import TYPE_CHECKING, NamedTuple

from suchlike.photos.dates.times import parse_time

if TYPE_CHECKING:
    from suchlike.photos.readers.reader import Reader

# Other lossy formats do not say how hard they were compressed. Those of the web count as JPEG
# quality 50, and those that hold originals as unknown.
_USUAL_LOSS = {"HEIC": None, "JPEG XL": None, "WebP": 58.0, "AVIF": 58.0, "GIF": 58.0}
_BURST_SECONDS = 600
CLEAR_LEAD = 0.04  # From here up, one copy counts as less compressed than another.


class Origin(NamedTuple):
    loss: float | None = 0  # The mean quantisation step. 0 for a format that loses nothing.
    steps: Sequence[int] = ()  # A JPEG's 64 steps for brightness, row by row.
    orientation: int = 1  # As in EXIF.
    second: float | None = None  # When the shutter opened, in seconds on the camera's clock.
    fraction: str = ""  # Of that second.
    exposure: float | None = None
    profile: bool = False  # It names a colour space.
    gamut: int = 0  # A checksum of its profile and inks, unless that is sRGB's.
    holds_more: bool = False  # Than the picture shown: frames, pages, layers or bands.

    def is_another_shot_than(self, other: "Origin") -> bool:
        """Whether the camera says so. Times far apart say nothing: a clock may have been set."""
        if self.second is None or other.second is None:
            return False
        if self.second != other.second:
            return abs(self.second - other.second) < _BURST_SECONDS
        if self.fraction and other.fraction and self.fraction != other.fraction:
            return True
        if self.exposure and other.exposure:
            return not math.isclose(self.exposure, other.exposure, rel_tol=0.1)
        return False


def origin_of(reader: "Reader", format: str) -> Origin:
    """Runs in the decoder's process."""
    from PIL import Image
    from PIL.ExifTags import IFD, Base

    from suchlike.photos.decoding.exif import directory_of, tag

    source = reader.unturned
    header, exif = getattr(source, "header", None), source.exif or Image.Exif()
    steps = tuple(getattr(header, "quantization", {}).get(0, ()))
    details = directory_of(exif, IFD.Exif)
    shot = parse_time(str(tag(details, Base.DateTimeOriginal)))
    exposure = tag(details, Base.ExposureTime)
    profile = getattr(source, "profile", None) or b""
    inks = b"CMYK" * (getattr(header, "mode", "") == "CMYK")
    layered = format in ("PSD", "RAW") or getattr(header, "is_animated", False)
    return Origin(
        loss=sum(steps) / len(steps) if steps else _USUAL_LOSS.get(format, 0),
        steps=steps,
        orientation=reader.orientation,
        second=shot.replace(tzinfo=UTC).timestamp() if shot else None,
        fraction=str(tag(details, Base.SubsecTimeOriginal) or "").rstrip("0 \0"),
        exposure=float(exposure) if hasattr(exposure, "__float__") else None,
        profile=bool(profile),
        gamut=0 if b"sRGB" in profile.replace(b"\0", b"") else zlib.crc32(profile + inks),
        holds_more=source.holds_more or layered,
    )


def without_profile(reader: "Reader") -> "Reader":
    """A reader that has decoded nothing yet, made to give its colours' numbers as they are."""
    from suchlike.photos.readers.reader import PillowReader

    if isinstance(source := reader.unturned, PillowReader):
        source.profile = None
    return reader
