"""A JPEG or PNG with its pixels as they are, and of all that it says only its turn and its date.

Cameras write places and serial numbers where they please, so only what is known to be needed stays.
"""

import re
import zlib

from PIL import ExifTags, Image

from suchlike.photos.metadata.record import Metadata
from suchlike.photos.readers.jpeg_scans import END, end_of_picture

_MARKER = re.compile(rb"\xff[^\0\xd0-\xd7\xff]")
_CLIP = re.compile(rb"\0\0\0.ftyp", re.S)  # Some phones put one in place of the end marker.
_SCAN, _JFIF, _EXIF, _PROFILE, _ADOBE, _COMMENT = 0xDA, 0xE0, 0xE1, 0xE2, 0xEE, 0xFE
_CODING = {*range(0xC0, 0xD0), _SCAN, 0xDB, 0xDC, 0xDD} - {0xC8}
_PNG_PIXELS = {b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND", b"acTL", b"fcTL", b"fdAT", b"pHYs"}
_PNG_COLOURS = {b"gAMA", b"cHRM", b"sRGB", b"iCCP", b"cICP", b"mDCV", b"cLLI", b"sBIT", b"bKGD"}


def stripped_jpeg(data: bytes, said: Metadata) -> bytes | None:
    """None if it is not certain where the picture ends and a trailer begins."""
    if not data.startswith(END, end_of_picture(data)):
        return None
    kept: list[bytes] = []
    jfif, at = b"", 2
    while marker := _MARKER.search(data, at):
        if marker[0] == END:
            exif = _exif(said)
            return b"".join([b"\xff\xd8", jfif, exif and _segment(_EXIF, exif), *kept, END])
        kind, start = marker[0][1], marker.end()
        at = start + max(2, int.from_bytes(data[start : start + 2]))
        body = data[start + 2 : at]
        if kind in _CODING or (kind == _PROFILE and body.startswith(b"ICC_PROFILE\0")):
            kept.append(_segment(kind, body))
        elif kind == _JFIF and body.startswith(b"JFIF\0"):
            jfif = _segment(kind, body[:12] + b"\0\0")  # With no thumbnail.
        elif kind == _ADOBE and body.startswith(b"Adobe"):
            kept.append(_segment(kind, body[:12]))
        elif kind >> 4 != 0xE and kind != _COMMENT:
            return None
        if kind == _SCAN and (following := _MARKER.search(data, at)):
            if _CLIP.search(data, at, following.start()):
                return None
            kept.append(data[at : following.start()])
    return None


def stripped_png(data: bytes, said: Metadata) -> bytes | None:
    """None if it is cut off."""
    kept, at = [data[:8]], 8
    while (end := at + 12 + int.from_bytes(data[at : at + 4])) <= len(data):
        name = data[at + 4 : at + 8]
        if name in _PNG_PIXELS or name in _PNG_COLOURS:
            kept.append(data[at:end])
        if name == b"IHDR" and (exif := _exif(said).removeprefix(b"Exif\0\0")):
            chunk = b"eXIf" + exif
            kept.append(len(exif).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4))
        if name == b"IEND":
            return b"".join(kept)
        at = end
    return None


def _segment(kind: int, body: bytes) -> bytes:
    return bytes([0xFF, kind]) + (len(body) + 2).to_bytes(2) + body


def _exif(said: Metadata) -> bytes:
    exif = Image.Exif()
    if said.orientation not in (None, 1):
        exif[ExifTags.Base.Orientation] = said.orientation
    if said.taken:
        exif[ExifTags.IFD.Exif] = {
            ExifTags.Base.DateTimeOriginal: f"{said.taken:%Y:%m:%d %H:%M:%S}"
        }
    return exif.tobytes() if exif else b""
