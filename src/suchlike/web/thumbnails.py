"""Upright JPEGs of photos, in sizes that a browser can show, cached by content."""

from pathlib import Path
from typing import Literal, NamedTuple

from suchlike.photos.boxes import check_box
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Box
from suchlike.store.caches.disk_cache import DiskCache

Size = Literal["small", "large"]

# The thumbnail inside a phone's HEIC is 320 x 240, and far quicker to read than the photo.
_SMALL_SHORT_SIDE = 240
_SMALL_LONGEST = 960
_LARGE_LONGEST = 2560
_VERSION = 2


class Cut(NamedTuple):
    """Which picture of a photo or a clip is wanted."""

    size: Size
    box: Box | None
    time: float | None


class Thumbnails:
    def __init__(self, cache: DiskCache, decoders: DecoderPool) -> None:
        self._cache = cache
        self._decoders = decoders

    def cached(self, digest: str, cut: Cut) -> bytes | None:
        content = self._cache.read(_name(digest, cut))
        # A crash can leave a cache file empty or cut short.
        return content if content and content.endswith(b"\xff\xd9") else None

    def make(self, path: Path, cut: Cut) -> tuple[bytes, str]:
        """The JPEG, and the digest that the file has now."""
        with self._decoders.open(path, cut.time) as photo:
            part = cut.box and check_box(path, cut.box, photo.width, photo.height)
            if cut.size == "large":
                content = photo.jpeg(_LARGE_LONGEST, part)
            else:
                short, long = sorted(part[2:] if part else (photo.width, photo.height))
                longest = min(round(_SMALL_SHORT_SIDE * long / short), _SMALL_LONGEST)
                content = photo.jpeg(longest, part, quality=82)
            digest = photo.digest.hex()
        self._cache.write(_name(digest, cut), content)
        return content, digest


def _name(digest: str, cut: Cut) -> str:
    moment = [] if cut.time is None else [f"at{round(1000 * cut.time)}"]
    # A digest begins with its version, so its end is what spreads files over subfolders.
    parts = [digest[-2:], digest, f"{cut.size}{_VERSION}", *map(str, cut.box or ()), *moment]
    return "-".join(parts) + ".jpg"
