"""The segments and scans that a JPEG is made of."""

import re
from collections.abc import Iterator

END = b"\xff\xd9"
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_SCAN, _STEPS = b"\xff\xda", b"\xff\xdb"
# What may come between two scans, each with a length that it can have: tables, or the next scan.
_BETWEEN_SCANS = re.compile(
    rb"\xff(\xc4[\0-\x04]|\xdb\0[\x43\x84]|\xdd\0\x04|\xda\0[\x08\n\x0c\x0e])"
)


def end_of_picture(data: bytes) -> int:
    """Where its last scan ends. Some phones leave out the end marker, and append a video."""
    return max(_starts(data))


def means_only(data: bytes) -> bytes | None:
    """A progressive JPEG with just the scans of its blocks' means, or None if it is not whole.

    They are all that shows at an eighth of its size, and take a tenth of the file.
    """
    *starts, end = _starts(data)
    if not (starts and data.startswith(END, end)):
        return None
    kept = [data[: starts[0]]]
    for start, stop in zip(starts, [*starts[1:], end], strict=True):
        header = data[start : start + 2 + int.from_bytes(data[start + 2 : start + 4])]
        if header.startswith(_STEPS):
            kept.append(_without_smoothing(header))
        elif not (header.startswith(_SCAN) and header[-3]):  # That is its first frequency.
            kept.append(data[start:stop])
    return b"".join([*kept, END])


def _starts(data: bytes) -> Iterator[int]:
    """Of each segment of the first picture, and then of what follows it."""
    at, scanning = 2, False
    while marker := _MARKER.search(data, at):
        yield marker.start()
        if scanning and not _BETWEEN_SCANS.match(data, marker.start()):
            return
        scanning |= marker[0] == _SCAN
        at = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
    yield len(data)


def _without_smoothing(tables: bytes) -> bytes:
    """libjpeg blurs a picture that lacks scans, unless a low frequency's step is zero."""
    changed, at = bytearray(tables), 4
    while at < len(changed):
        size = 2 if changed[at] >> 4 else 1
        changed[at + 1 + size : at + 1 + 2 * size] = bytes(size)
        at += 1 + 64 * size
    return bytes(changed)
