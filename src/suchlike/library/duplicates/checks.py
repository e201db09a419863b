"""Comparing two files. The verdicts are kept, so no pair is read twice."""

import filecmp
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import lru_cache
from math import sqrt
from pathlib import Path
from threading import BoundedSemaphore
from typing import Protocol

import numpy as np

from suchlike.errors import PhotoError, describe_failure
from suchlike.library.records import Skipped
from suchlike.photos.comparing.origin import Origin
from suchlike.photos.comparing.overlay import LONGEST, overlay_of
from suchlike.photos.comparing.sketches import SIDE, Sketches, outline_fits, outlines, sketches_of
from suchlike.photos.comparing.verdict import Verdict, Version, verdict_on
from suchlike.photos.decoding.pool import DecoderPool, OpenPhoto
from suchlike.photos.geometry import Sizing
from suchlike.photos.metadata.record import Metadata
from suchlike.photos.source import Pixels, shrunk_to
from suchlike.store.caches.blobs import BlobCache, key_of
from suchlike.store.tables.files import PhotoRow

CHANGED = "it has changed or gone since it was indexed"
_METHOD = b"8"  # Raised whenever a verdict could come out differently.
_CACHE_BYTES = 80_000_000  # About 400,000 verdicts.
_REMEMBERED = 32  # Photos, of about a megabyte each.
_MOST_PIXELS = 110_000_000
_AT_ONCE = 4  # Pairs at full size, each of about 25 bytes a pixel.
_MOMENTS, _FRAME_FIT = 7, 0.9
CLIP_SECONDS = 0.35  # By which another frame rate or sound track changes a clip's length.
_DAMAGED = "it is damaged, so it cannot be compared in full"
_PROFILE = "the keeper lacks its colour profile"


class ReadMetadata(Protocol):
    def __call__(self, rows: Sequence[PhotoRow], *, sidecars: bool) -> Mapping[int, Metadata]: ...


class Checks:
    """Any thread may compare. A photo that cannot be read is no copy, and is put in `skipped`."""

    def __init__(self, decoders: DecoderPool, cache: Path, read_metadata: ReadMetadata) -> None:
        self.skipped: dict[bytes, Skipped] = {}
        self.metadata: dict[int, Metadata] = {}  # By file. One that cannot be read has none.
        self.embedded: dict[int, Metadata] = {}  # The same, without sidecars.
        self.decoders = decoders
        self._read_metadata = read_metadata
        self._cache = BlobCache(cache, "copies", _CACHE_BYTES)
        self._overview = lru_cache(_REMEMBERED)(self._read_overview)
        self._frames = lru_cache(4096)(self._read_frames)
        self._room = BoundedSemaphore(_AT_ONCE)

    def running(self) -> AbstractContextManager[None]:
        """For many comparisons, whose cache then stays open."""
        return self._cache.run()

    def prepare(self, rows: Iterable[PhotoRow]) -> None:
        """Fetch the metadata of files that are to be compared."""
        if new := [row for row in rows if row.id not in self.metadata]:
            self.embedded |= self._read_metadata(new, sidecars=False)
            self.metadata |= self._read_metadata(
                [r for r in new if r.id in self.embedded], sidecars=True
            )

    def compare(self, one: PhotoRow, other: PhotoRow) -> Verdict:
        if one.digest == other.digest:
            return Verdict(True)
        if one.digest > other.digest:
            return self.compare(other, one).reversed()
        key = key_of(_METHOD, one.digest, other.digest)
        if kept := self._cache.get(key):
            return Verdict(*json.loads(kept))
        try:
            found = self._look(one, other)
        except PhotoError as error:
            photo = one if error.path == str(one.path) else other
            self.skipped[photo.digest] = Skipped(photo.path, error.reason)
            return Verdict(False)
        self._cache.put(key, json.dumps(found).encode())
        return found

    def overview(self, row: PhotoRow) -> tuple[Pixels, Origin] | None:
        """The photo, small, and how it was made. None if it cannot be read."""
        try:
            return self._overview(row)
        except PhotoError as error:
            self.skipped[row.digest] = Skipped(row.path, error.reason)
            return None

    def identical(self, one: Path, other: Path) -> bool:
        """Byte for byte, which a clip's digest does not promise."""
        try:
            states = [(bytes(p), (s := p.stat()).st_mtime_ns, s.st_size) for p in (one, other)]
            if (kept := self._cache.get(key := key_of(sorted(states)))) is None:
                kept = str(filecmp.cmp(one, other, shallow=False)).encode()
                self._cache.put(key, kept)
        except OSError as error:
            failed = Path(error.filename or other)
            self.skipped[os.fsencode(failed)] = Skipped(failed, describe_failure(error))
            return False
        return kept == b"True"

    def one_recording(self, one: PhotoRow, other: PhotoRow) -> bool:
        """Whether two clips are as long, and show the same at each of some moments."""
        assert one.duration is not None and other.duration is not None
        if abs(one.duration - other.duration) > CLIP_SECONDS:
            return False
        frames = [self._frames(row) for row in (one, other)]
        if not all(map(len, frames)):
            return False
        shown = frames[0].any(1) | frames[1].any(1)
        unlike = np.count_nonzero(outline_fits(*map(outlines, frames))[shown] < _FRAME_FIT)
        return bool(unlike <= 1 < shown.sum() - unlike)  # One may fall on either side of a cut.

    def _read_frames(self, clip: PhotoRow) -> Sketches:
        if (data := self._cache.get(key := key_of(_METHOD, clip.digest))) is None:
            data = b""
            try:
                for moment in range(_MOMENTS):
                    time = (clip.duration or 0) * (moment + 0.5) / _MOMENTS
                    with self.decoders.open(clip.path, round(time, 3)) as frame:
                        data += frame.pixels(Sizing(SIDE, SIDE)).tobytes()
            except PhotoError as error:
                self.skipped[clip.digest] = Skipped(clip.path, error.reason)
                return np.empty(0, np.float32)
            self._cache.put(key, data)
        return sketches_of(np.frombuffer(data, np.uint8).reshape(-1, SIDE, SIDE, 3))

    def _look(self, one: PhotoRow, other: PhotoRow) -> Verdict:
        for row in (one, other):
            if failed := self.skipped.get(row.digest):
                raise PhotoError(row.path, failed.reason)
            if row.id not in self.metadata:
                raise PhotoError(row.path, "its metadata cannot be read")
        (first, its), (second, others) = self._overview(one), self._overview(other)
        if its.holds_more or others.holds_more or its.is_another_shot_than(others):
            return Verdict(False)
        overlay, profiled = overlay_of(first, second), True
        if overlay is None and its.profile != others.profile:  # A copy often loses the profile.
            plain = (self._overview(row, profiled=False)[0] for row in (one, other))
            overlay, profiled = overlay_of(*plain), False
        if overlay is None:
            return Verdict(False)

        whole = [self._is_whole(row) for row in (one, other)]
        sizes = [row.width * row.height for row in (one, other)]
        if not all(whole):
            reasons = ("the keeper is damaged" if sound else _DAMAGED for sound in whole)
            return Verdict(True, whole[0] - whole[1], 0, *reasons)
        if min(sizes) > _MOST_PIXELS:
            reason = "it is too large to be compared at full size"
            return Verdict(True, (sizes[0] > sizes[1]) - (sizes[0] < sizes[1]), 0, reason, reason)

        def verdict(profiled: bool) -> Verdict:
            with self._room:
                return verdict_on(
                    self._version(one, profiled), self._version(other, profiled), overlay
                )

        found = verdict(profiled)
        doubted = profiled and its.profile != others.profile and not found.agrees
        if doubted and (unprofiled := verdict(False)).agrees:
            found, profiled = unprofiled, False
        if profiled:
            return found
        if its.profile:
            return found._replace(lead=1, adds=_PROFILE)
        return found._replace(lead=-1, other_adds=_PROFILE)

    def _is_whole(self, row: PhotoRow) -> bool:
        if not self.metadata[row.id].whole:
            return False
        with self.decoders.open(row.path) as photo:
            _check(photo, row)
            return not photo.ends_early

    def _read_overview(self, row: PhotoRow, *, profiled: bool = True) -> tuple[Pixels, Origin]:
        with self.decoders.open(row.path) as photo:
            _check(photo, row)
            size = shrunk_to(LONGEST, photo.width, photo.height)
            # A gentle edit shows only at this size, and an editor may keep the old preview.
            return photo.pixels(Sizing(*size), profiled=profiled, exact=True), photo.origin

    def _version(self, row: PhotoRow, profiled: bool) -> Version:
        longest = max(row.width, row.height) * sqrt(_MOST_PIXELS / (row.width * row.height))
        size = shrunk_to(int(longest), row.width, row.height)
        with self.decoders.open(row.path) as photo:
            _check(photo, row)
            alpha = photo.alpha(size) if self.metadata[row.id].alpha else None
            return Version(photo.pixels(Sizing(*size), profiled=profiled), alpha, photo.origin)


def _check(photo: OpenPhoto, row: PhotoRow) -> None:
    if photo.digest != row.digest:
        raise PhotoError(row.path, CHANGED)
