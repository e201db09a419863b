"""The cache of arrays: files that are never edited, so that a search can map them.

A file's checksum is seeded with a stamp of what it was made from, so one that is stale fails the
check just as a damaged one does, and is made again.
"""

import mmap
from contextlib import suppress
from pathlib import Path

import xxhash

from suchlike.atomic import replacing
from suchlike.errors import SuchlikeError

_CHECKSUM_BYTES = 64  # Padded, to keep the arrays aligned.


def save(path: Path, stamp: str, body: bytes) -> None:
    """Failing to write only costs time, so it is no error."""
    with suppress(OSError, SuchlikeError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, durable=False) as file:
            file.writelines([_checksum(stamp, body), body])


def mapped(path: Path, stamp: str) -> memoryview | None:
    """The body, unless the file is missing, stale or damaged."""
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except (OSError, ValueError):
        return None
    body = memoryview(data)[_CHECKSUM_BYTES:]
    return body if data[:_CHECKSUM_BYTES] == _checksum(stamp, body) else None


def _checksum(stamp: str, body: bytes | memoryview) -> bytes:
    seed = xxhash.xxh3_64_intdigest(stamp.encode())
    return xxhash.xxh3_64_digest(body, seed).ljust(_CHECKSUM_BYTES, b"\0")
