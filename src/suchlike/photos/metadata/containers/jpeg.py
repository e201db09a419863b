"""A JPEG's segments, as Pillow lists them, and what follows its picture."""

import io
import re
from typing import IO

from PIL.JpegImagePlugin import JpegImageFile

from suchlike.photos.metadata.blocks import Blocks
from suchlike.photos.readers.jpeg import has_last_row
from suchlike.photos.readers.jpeg_scans import END, end_of_picture

# The last is an index of further pictures, which themselves follow the first.
_ENCODING = (b"JFIF", b"JFXX", b"ICC_PROFILE", b"Adobe", b"MPF", b"AMPF")
_ENCODERS_NOTE = re.compile(
    rb"CREATOR: gd-jpeg [^\n]*\n?|Lavc[\d.]+|Created with (The )?GIMP|Optimized by JPEGmini .*"
    rb"|File written by Adobe Photoshop.{0,8}|Intel\(R\) (IPP )?JPEG .*"
)
# Photoshop's Save for Web, which may add a comment and a copyright.
_ONLY_QUALITY = re.compile(rb"Ducky\0\x01\0\x04.{4}\0*", re.S)
_SCAN = re.compile(rb"\xff\xda\0([\x08\x0a\x0c\x0e])")


def read_header(file: IO[bytes], blocks: Blocks) -> None:
    picture = JpegImageFile(file)
    resources, extension = [], {}
    for segment, data in picture.applist:
        name, _, body = data.partition(b"\0")
        if segment == "COM":
            if not _ENCODERS_NOTE.fullmatch(data.strip(b"\0")):
                blocks.add_text("Comment", data)
        elif name == b"http://ns.adobe.com/xap/1.0/":
            blocks.add_xmp(body)
        elif name == b"http://ns.adobe.com/xmp/extension/":
            extension[body[:40]] = body[40:]  # Keyed by a digest, a length and an offset.
        elif name == b"Photoshop 3.0":
            resources.append(body)
        elif name == b"Exif":
            blocks.add_exif(data)
        elif name not in _ENCODING and not _ONLY_QUALITY.fullmatch(data):
            blocks.add_extra(f"{segment} segment", data)
    blocks.add_resources(b"".join(resources))
    blocks.add_xmp(b"".join(extension[key] for key in sorted(extension)))


def read_rest(file: IO[bytes], blocks: Blocks) -> None:
    """Whether the picture is whole, and all bytes outside its segments. It reads the whole file."""
    file.seek(0)
    data = file.getvalue() if isinstance(file, io.BytesIO) else file.read()
    at, progressive = 2, 0
    while (marker := data.find(b"\xff", at)) >= 0:
        blocks.add_extra("stray bytes", data[at:marker])
        kind = data[marker + 1 : marker + 2]
        if kind == b"\xda":
            break
        if kind == b"\xc2":
            progressive = int.from_bytes(data[marker + 9 : marker + 10])  # Its components.
        has_length = b"\xc0" <= kind < b"\xff" and not b"\xd0" <= kind <= b"\xd9"
        at = marker + (2 + int.from_bytes(data[marker + 2 : marker + 4]) if has_length else 1)
    end = end_of_picture(data)
    closed = data.startswith(END, end)
    trailer = data[end + len(END) * closed :]
    # Some phones put a video in place of the end marker. Without either, a last scan may be cut.
    blocks.whole = closed or (bool(trailer) and not progressive and has_last_row(data[:end]))
    if progressive and blocks.whole:
        blocks.whole = _is_refined(data[at:end], progressive)
    blocks.add_extra(_kind_of(trailer, blocks), trailer)


def _is_refined(scans: bytes, components: int) -> bool:
    """Whether every coefficient has come down to its last bit."""
    done: set[tuple[int, int]] = set()
    for scan in _SCAN.finditer(scans):
        header = scans[scan.end() : scan.end() + ord(scan[1]) - 2].rjust(3, b"\1")
        named, (first, last, bits) = header[1:-3:2], header[-3:]
        if not bits & 15:
            done.update((one, number) for one in named for number in range(first, last + 1))
    return len(done) >= 64 * components


def _kind_of(trailer: bytes, blocks: Blocks) -> str:
    if re.search(rb"\0\0.ftyp", trailer, re.S):
        return "video"
    if b"\xff\xd8\xff" not in trailer:
        return "trailer"
    if re.search(rb"(?i)gain-?map|iso:ts:21496", trailer[: 1 << 16]):
        return "gain map"
    return "depth map" if any(b"Depth" in packet for packet in blocks.xmp) else "further pictures"
