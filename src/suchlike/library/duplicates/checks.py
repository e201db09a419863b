"""Comparing the pixels of two photos. The verdicts are kept, so no pair is read twice."""

import filecmp
import json
import os
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import xxhash

from suchlike.errors import PhotoError, describe_failure
from suchlike.library.engine import Engine
from suchlike.library.records import Skipped
from suchlike.photos.comparing.origin import Origin
from suchlike.photos.geometry import Sizing
from suchlike.photos.source import Pixels, shrunk_to
from suchlike.store.caches.disk_cache import DiskCache
from suchlike.store.tables.files import PhotoRow

if TYPE_CHECKING:
    from suchlike.photos.comparing.ancestry import Middle
    from suchlike.photos.decoding.pool import OpenPhoto

CHANGED = "it has changed or gone since it was indexed"
_METHOD = b"2"  # Raised whenever a verdict could come out differently.
_CACHE_BYTES = 8_000_000  # About 400,000 verdicts.
_REMEMBERED = 32  # Photos, of about a megabyte each.


class Comparison(NamedTuple):
    """`lead` and `tags` are above 0 where the first photo is the better, and else below."""

    same: bool
    lead: float = 0  # In being less compressed. It counts between photos of one size.
    tags: int = 0  # In having metadata.


class Checks:
    """Any thread may use it. A photo that cannot be read is no copy, and is put in `skipped`."""

    def __init__(self, engine: Engine) -> None:
        self.skipped: dict[bytes, Skipped] = {}
        self._engine = engine
        self._cache = DiskCache(engine.cache / "copies", _CACHE_BYTES)
        self._overview = lru_cache(_REMEMBERED)(self._read_overview)

    def compare(self, one: PhotoRow, other: PhotoRow) -> Comparison:
        if one.digest == other.digest:
            return Comparison(True)
        if one.digest > other.digest:
            same, lead, tags = self.compare(other, one)
            return Comparison(same, -lead, -tags)
        name = xxhash.xxh3_128_hexdigest(_METHOD + one.digest + other.digest)
        with suppress(TypeError, ValueError):
            return Comparison(*json.loads(self._cache.read(name) or b""))
        try:
            found = self._look(one, other)
        except PhotoError as error:
            photo = one if error.path == str(one.path) else other
            self.skipped[photo.digest] = Skipped(photo.path, error.reason)
            return Comparison(False)
        self._cache.write(name, json.dumps(found).encode())
        return found

    def identical(self, one: PhotoRow, other: PhotoRow) -> bool:
        """Byte for byte, which a clip's digest does not promise."""
        try:
            states = [(os.fsencode(p.path), (s := p.path.stat()).st_mtime_ns) for p in (one, other)]
            name = xxhash.xxh3_128_hexdigest(repr((states, s.st_size)).encode())
            if (kept := self._cache.read(name)) not in (b"True", b"False"):
                kept = str(filecmp.cmp(one.path, other.path, shallow=False)).encode()
                self._cache.write(name, kept)
        except OSError as error:
            self.skipped[other.digest] = Skipped(other.path, describe_failure(error))
            return False
        return kept == b"True"

    def _look(self, one: PhotoRow, other: PhotoRow) -> Comparison:
        from suchlike.photos.comparing.ancestry import lead
        from suchlike.photos.comparing.overlay import turn_between

        if one.digest in self.skipped or other.digest in self.skipped:
            failed = self.skipped.get(one.digest) or self.skipped[other.digest]
            raise PhotoError(failed.path, failed.reason)
        (first, its), (second, others) = self._overview(one), self._overview(other)
        if its.holds_more or others.holds_more or its.is_another_shot_than(others):
            return Comparison(False)
        tags = (its.tags > others.tags) - (its.tags < others.tags)
        turn = turn_between(first, second)
        if turn is None and its.profile != others.profile:  # A copy often loses the profile.
            first = self._overview(one, profiled=False)[0] if its.profile else first
            second = self._overview(other, profiled=False)[0] if others.profile else second
            if turn_between(first, second) is not None:
                return Comparison(True, its.profile - others.profile, tags)
        if turn is None:
            return Comparison(False)
        if one.width * one.height != other.width * other.height:
            return Comparison(True, 0, tags)
        return Comparison(True, round(lead(self._middle(one), self._middle(other), turn), 3), tags)

    def _read_overview(self, row: PhotoRow, *, profiled: bool = True) -> tuple[Pixels, Origin]:
        from suchlike.photos.comparing.overlay import LONGEST

        with self._engine.decoders().open(row.path) as photo:
            _check(photo, row)
            size = shrunk_to(LONGEST, photo.width, photo.height)
            return photo.pixels(Sizing(*size), profiled=profiled), photo.origin

    def _middle(self, row: PhotoRow) -> "Middle":
        from suchlike.photos.comparing.ancestry import Middle, middle_of

        pixels, origin = self._overview(row)
        box = middle_of(row.width, row.height)
        if pixels.shape[:2] == (row.height, row.width):
            return Middle(pixels[box.y : box.bottom, box.x : box.right], box, origin)
        with self._engine.decoders().open(row.path) as photo:
            _check(photo, row)
            return Middle(photo.pixels(Sizing(box.width, box.height), box), box, origin)


def _check(photo: "OpenPhoto", row: PhotoRow) -> None:
    if photo.digest != row.digest:
        raise PhotoError(row.path, CHANGED)
