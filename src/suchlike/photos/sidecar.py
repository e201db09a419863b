"""What a photo's XMP sidecar says of when it was taken, and of which way up it is."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from suchlike.photos.dates.times import parse_time
from suchlike.photos.formats import RAW_EXTENSIONS, is_raw

_LARGEST_BYTES = 16 << 20
_EXIF, _TIFF = "http://ns.adobe.com/exif/1.0/", "http://ns.adobe.com/tiff/1.0/"
_TIMES = (
    ("exif", _EXIF, "DateTimeOriginal"),
    ("photoshop", "http://ns.adobe.com/photoshop/1.0/", "DateCreated"),
    ("xmp", "http://ns.adobe.com/xap/1.0/", "CreateDate"),
    ("exif", _EXIF, "DateTimeDigitized"),
)
_OURS = b'x:xmptk="suchlike"'


class SidecarFacts(NamedTuple):
    taken: datetime | None = None
    orientation: int | None = None


def sidecar_names(photo: bytes) -> Iterator[bytes]:
    """photo.jpg.xmp comes before photo.xmp, and the first that exists is the sidecar."""
    for stem in (photo, os.path.splitext(photo)[0]):
        yield from (stem + b".xmp", stem + b".XMP")


def read_small_file(path: bytes) -> bytes:
    """Raises OSError, or ValueError for what is too large to be a note on a photo."""
    facts = os.stat(path)
    if not stat.S_ISREG(facts.st_mode) or facts.st_size > _LARGEST_BYTES:
        raise ValueError(f"it is not a file of {_LARGEST_BYTES >> 20} MB or less")
    with open(path, "rb") as file:
        return file.read()


def read_sidecar(path: bytes) -> SidecarFacts:
    """Raises OSError, or ValueError with the cause."""
    from suchlike.xmp.document import Field, Xmp

    data = read_small_file(path)
    document = Xmp(data, salvage=True)
    # A sidecar that `tag` wrote repeats the photo's lesser dates, which must not outrank its EXIF.
    fields = _TIMES[:1] if _OURS in data else _TIMES
    times = (parse_time(text) for field in fields for text in document.values(Field(*field)))
    turns = document.values(Field("tiff", _TIFF, "Orientation"))
    orientation = next((int(turn) for turn in turns if turn in list("12345678")), None)
    return SidecarFacts(next(filter(None, times), None), orientation)


def sidecar_orientation(photo: bytes) -> int | None:
    """The orientation that takes the place of the file's own, if its sidecar has one."""
    for path in filter(os.path.isfile, sidecar_names(photo)):
        with suppress(OSError, ValueError):  # Indexing names a sidecar that cannot be read.
            orientation = read_sidecar(path).orientation
            return orientation if orientation and not _is_for_a_raw(path, photo) else None
        break
    return None


def _is_for_a_raw(sidecar: bytes, photo: bytes) -> bool:
    """A JPEG that was made from a RAW file shares its photo.xmp, but is upright already."""
    stem = sidecar[: -len(b".xmp")]
    if stem == photo or is_raw(photo):
        return False
    endings = (ending for raw in RAW_EXTENSIONS for ending in (raw, raw.upper()))
    return any(os.path.isfile(stem + b"." + ending) for ending in endings)
