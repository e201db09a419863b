"""The orientation and the time taken. Damaged metadata never makes a photo unreadable."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from PIL import Image
from PIL.ExifTags import IFD, Base

from suchlike.photos.dates.times import parse_time

_XMP_TIMES = ("exif:DateTimeOriginal", "photoshop:DateCreated", "xmp:CreateDate", "xap:CreateDate")


def exif_of(picture: Image.Image) -> Image.Exif:
    try:
        return Image.Image.getexif(picture)  # The PNG reader's own would decode the picture.
    except Exception:
        return Image.Exif()


def parsed_exif(data: bytes) -> Image.Exif:
    exif = Image.Exif()
    with contextlib.suppress(Exception):
        exif.load(data)
    return exif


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
    times = (parse_time(_text(value)) for value in _recorded_times(exif, info))
    return next(filter(None, times), None)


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
