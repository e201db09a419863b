"""The blocks of metadata inside a photo's file: XMP, IPTC, and what people fill in of EXIF.

The containers are walked here, since no decoder hands over all three for every format, and
since no pixel has to be decoded: a huge photo or a RAW file costs as little as any other.
"""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import BinaryIO

_Blocks = Iterator[tuple[str, bytes]]

_LARGEST_BLOCK = 16 << 20  # And about the most that is taken from one file.
_SCANNED = 32 << 20  # At each end of a file whose container is not walked.
_MOST_BLOCKS = 100
_DAMAGE = (struct.error, zlib.error, ValueError, OverflowError)
_PHOTOSHOP, _EXIF_DIRECTORY = 34377, 34665
_TAGS = {
    270: "ImageDescription",
    274: "Orientation",
    315: "Artist",
    700: "xmp",
    18246: "Rating",
    33432: "Copyright",
    33723: "iptc",
    36867: "DateTimeOriginal",
    36881: "OffsetTimeOriginal",
    37510: "UserComment",
    40091: "XPTitle",
    40092: "XPComment",
    40093: "XPAuthor",
    40094: "XPKeywords",
}


def read_blocks(path: Path) -> list[tuple[str, bytes]]:
    """Each under "xmp", "iptc" or an EXIF tag's name, up to any damage. Raises OSError."""
    blocks, size = [], 0
    with path.open("rb") as file, suppress(*_DAMAGE):
        for name, data in islice(_in_container(file), _MOST_BLOCKS):
            blocks.append((name, data))
            if (size := size + len(data)) > _LARGEST_BLOCK:
                break
    return blocks


def _in_container(file: BinaryIO) -> _Blocks:
    start = file.read(12)
    if start.startswith(b"\xff\xd8"):
        return _jpeg(file)
    if start.startswith(b"\x89PNG"):
        return _png(file)
    if start.startswith(b"RIFF"):
        return _webp(file)
    if start.startswith((b"II", b"MM")):  # TIFF, and most RAW formats.
        return _tiff(file)
    return _scan(file)


def _jpeg(file: BinaryIO) -> _Blocks:
    file.seek(2)
    photoshop, extension = [], {}
    while byte := file.read(1):
        if byte != b"\xff":
            continue
        while (marker := file.read(1)) == b"\xff":
            pass
        if marker in (b"", b"\xda", b"\xd9"):  # The pixels begin.
            break
        if marker < b"\xc0" or b"\xd0" <= marker <= b"\xd8":  # These have no length.
            continue
        data = file.read(max(0, int.from_bytes(file.read(2)) - 2))
        name, _, body = data.partition(b"\0")
        if name == b"http://ns.adobe.com/xap/1.0/":
            yield "xmp", body
        elif name == b"http://ns.adobe.com/xmp/extension/":
            extension[body[:40]] = body[40:]  # Keyed by a digest, a length and an offset.
        elif name == b"Photoshop 3.0":
            photoshop.append(body)
        elif name == b"Exif":
            yield from _exif(data)
    yield from _photoshop(b"".join(photoshop))
    if extension:
        yield "xmp", b"".join(extension[key] for key in sorted(extension))


def _png(file: BinaryIO) -> _Blocks:
    file.seek(8)
    while len(header := file.read(8)) == 8 and header[4:] != b"IEND":
        length, kind = struct.unpack(">I4s", header)
        end = file.tell() + length + 4
        if kind == b"eXIf":
            yield from _exif(_read(file, length))
        elif kind in (b"iTXt", b"zTXt", b"tEXt"):
            with suppress(*_DAMAGE):
                yield from _png_text(kind, _read(file, length))
        file.seek(end)


def _png_text(kind: bytes, data: bytes) -> _Blocks:
    name, _, text = data.partition(b"\0")
    packed = kind == b"zTXt" or (kind == b"iTXt" and text.startswith(b"\1"))
    if kind != b"tEXt":
        text = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
    if packed:
        text = zlib.decompressobj().decompress(text, _LARGEST_BLOCK)
    if name == b"XML:com.adobe.xmp":
        yield "xmp", text
    elif name.startswith(b"Raw profile type "):  # A name, a length, then hexadecimal digits.
        profile = bytes.fromhex(b"".join(text.split()[2:]).decode())
        if name.endswith(b"xmp"):
            yield "xmp", profile
        elif name.endswith(b"iptc") and b"8BIM" not in profile:
            yield "iptc", profile
        elif name.endswith((b"iptc", b"8bim")):
            yield from _photoshop(profile)
        else:
            yield from _exif(profile)


def _webp(file: BinaryIO) -> _Blocks:
    while len(header := file.read(8)) == 8:
        kind, length = struct.unpack("<4sI", header)
        end = file.tell() + length + length % 2
        if kind == b"XMP ":
            yield "xmp", _read(file, length)
        elif kind == b"EXIF":
            yield from _exif(_read(file, length))
        file.seek(end)


def _exif(data: bytes) -> _Blocks:
    with suppress(*_DAMAGE):
        yield from _tiff(io.BytesIO(data.removeprefix(b"Exif\0\0")))


def _tiff(file: BinaryIO) -> _Blocks:
    file.seek(0)
    header = file.read(16)
    order = "<" if header.startswith(b"II") else ">"
    big = struct.unpack_from(order + "H", header, 2)[0] == 43
    pointer = struct.Struct(order + ("Q" if big else "I"))
    number = struct.Struct(order + ("Q" if big else "H"))
    entry = struct.Struct(order + ("HHQ8s" if big else "HHI4s"))
    size = file.seek(0, io.SEEK_END)

    def directory(offset: int) -> dict[int, tuple[int, int, bytes]]:
        file.seek(min(size, offset))
        table = _read(file, number.unpack(file.read(number.size))[0] * entry.size)
        rows = entry.iter_unpack(table[: len(table) // entry.size * entry.size])
        return {tag: (unit, count, value) for tag, unit, count, value in rows}

    entries = directory(pointer.unpack_from(header, pointer.size)[0])
    if _EXIF_DIRECTORY in entries:
        with suppress(*_DAMAGE):
            entries = directory(pointer.unpack(entries[_EXIF_DIRECTORY][2])[0]) | entries
    for tag, (unit, count, value) in entries.items():
        if tag not in _TAGS and tag != _PHOTOSHOP:
            continue
        length = count * {3: 2, 4: 4, 8: 2}.get(unit, 1)
        file.seek(min(size, pointer.unpack(value)[0]))
        data = value[:length] if length <= pointer.size else _read(file, length)
        if tag == _PHOTOSHOP:
            yield from _photoshop(data)
        elif _TAGS[tag] in ("Orientation", "Rating") and unit in (3, 4, 8):
            whole = int.from_bytes(data, "little" if order == "<" else "big", signed=True)
            yield _TAGS[tag], b"%d" % whole
        elif _TAGS[tag] == "UserComment" and data.startswith(b"UNICODE"):
            wide = data[8:].decode("utf-16-le" if order == "<" else "utf-16-be", "ignore")
            yield "UserComment", wide.removeprefix("\ufeff").encode()
        elif _TAGS[tag] == "UserComment":
            yield "UserComment", data[8:]  # Past the name of its character set.
        elif _TAGS[tag].startswith("XP"):
            yield _TAGS[tag], data.decode("utf-16-le", "ignore").encode()
        else:
            yield _TAGS[tag], data


def _scan(file: BinaryIO) -> _Blocks:
    """HEIC, AVIF, GIF, CR3, RAF and others store XMP and EXIF as they are, so a search works."""
    size = file.seek(0, io.SEEK_END)
    for offset in (0,) if size <= 2 * _SCANNED else (0, size - _SCANNED):
        file.seek(offset)
        data = file.read(size if size <= 2 * _SCANNED else _SCANNED)
        end = 0
        for found in re.finditer(rb"<(x:x[ma]pmeta|rdf:RDF)[\s>]", data):
            if found.start() >= end:
                closing = b"</" + found[1] + b">"
                if (close := data.find(closing, found.end())) < 0:
                    break
                end = close + len(closing)
                yield "xmp", data[found.start() : end]
        for header in (b"\0\0MM\0*", b"\0\0II*\0", b"CMT1II*\0"):
            if (start := data.find(header)) >= 0:
                start += len(header) - 4
                yield from _exif(data[start : start + _LARGEST_BLOCK])
        if data.startswith(b"8BPS"):
            yield from islice(_photoshop(data), 1)


def _photoshop(data: bytes) -> _Blocks:
    for found in re.finditer(rb"8BIM\x04\x04(.)", data, re.DOTALL):
        start = found.end() + (found[1][0] | 1)  # Past a name, which is padded to an even length.
        yield "iptc", data[start + 4 : start + 4 + int.from_bytes(data[start : start + 4])]


def _read(file: BinaryIO, length: int) -> bytes:
    return file.read(min(length, _LARGEST_BLOCK))
