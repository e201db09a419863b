"""The orientation and the time taken. Damaged metadata never makes a photo unreadable."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

_TIME = re.compile(r"\s*(\d{4})[:/-](\d\d)[:/-](\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?")
_XMP_TIMES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate", "xap:CreateDate")


def exif_of(picture: Image.Image) -> Image.Exif:
    try:
        return Image.Image.getexif(picture)  # The PNG reader's own would decode the picture.
    except Exception:
        return Image.Exif()


def directory_of(exif: Image.Exif, number: int) -> Mapping[int, Any]:
    try:
        return exif.get_ifd(number)
    except Exception:
        return {}


def tag(tags: Mapping[int, Any], number: int) -> Any:
    try:
        return tags.get(number)
    except Exception:  # Values are parsed when they are first asked for.
        return None


def orientation_of(exif: Image.Exif) -> int:
    """From 1 to 8. Any other value in the file means upright."""
    value = tag(exif, Base.Orientation)
    return int(value) if value in range(1, 9) else 1


def time_taken(exif: Image.Exif, info: Mapping[Any, Any]) -> datetime | None:
    """The first valid time among those that a file records, as the camera's clock showed it."""
    for value in _recorded_times(exif, info):
        if match := _TIME.match(_text(value)):
            year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
            with contextlib.suppress(ValueError):  # An unset clock writes zeros.
                if year >= 1800:
                    return datetime(year, month, day, hour, minute, second)
    return None


def _recorded_times(exif: Image.Exif, info: Mapping[Any, Any]) -> Iterator[object]:
    details = directory_of(exif, IFD.Exif)
    yield tag(details, Base.DateTimeOriginal)
    yield tag(exif, Base.DateTimeOriginal)
    yield tag(details, Base.DateTimeDigitized)
    xmp = _text(info.get("xmp"))
    for name in _XMP_TIMES:
        if match := re.search(name + r"""\s*(?:=\s*["']|>)([^"'<]*)""", xmp):
            yield match[1]
    yield info.get("Creation Time")
    yield tag(exif, Base.DateTime)


def _text(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode("latin-1")
    return value if isinstance(value, str) else ""
