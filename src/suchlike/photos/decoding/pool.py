"""Opens photos in separate processes, since a decoder may crash or hang on a bad file."""

import contextlib
import os
import signal
import threading
import weakref
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from suchlike.errors import DecodingFault, PhotoError
from suchlike.photos.comparing.origin import Origin
from suchlike.photos.dates.times import local_time
from suchlike.photos.decoding.process import DecoderProcess, Died, Silent
from suchlike.photos.decoding.wire import Message
from suchlike.photos.geometry import Box, Sizing
from suchlike.photos.metadata.record import Metadata
from suchlike.photos.source import Pixels, region_of, shrunk_to

# A sleeping disk or a busy network may take this long to give its next megabyte.
STALLED_DRIVE_SECONDS = 120
# Larger photos get more time, and are decoded one at a time, whatever the number of workers.
_LARGE_PIXELS = 64_000_000
# Each thread of a clip's decoder holds frames of its own, and other files keep the rest busy.
_THREADS_A_CLIP = 2

_CLOSED = "reading was stopped"


class DecoderPool:
    """Up to `workers` decoder processes, started when needed. Any thread may use it.

    A decoder that takes over `timeout` seconds for an ordinary photo counts as hung.
    """

    def __init__(self, workers: int, timeout: float = 30) -> None:
        self.workers = workers
        self.timeout = timeout
        self._changed = threading.Condition()
        self._idle: list[DecoderProcess] = []
        self._busy: set[DecoderProcess] = set()
        self._closed = False
        self._large = threading.Lock()
        weakref.finalize(self, _stop, self._idle)  # For a pool that is dropped unclosed.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End every process. Calls in flight raise a passing `PhotoError`."""
        with self._changed:
            self._closed = True
            processes = [*self._idle, *self._busy]
            self._idle.clear()
            self._changed.notify_all()
        _stop(processes)

    @contextlib.contextmanager
    def open(
        self, path: Path, time: float | None = None, *, digest: bytes = b""
    ) -> Iterator["OpenPhoto"]:
        """Wait for a worker, and have it read and hash the file.

        A clip shows its frame at `time` seconds, or else the one in its middle. A caller that knows
        the file to be unchanged gives its `digest`, and a very large file is then read only where
        it is decoded.
        """
        photo = OpenPhoto(self, path, self._borrow(path), time, digest)
        try:
            photo._read()
            yield photo
        finally:
            self._give_back(photo._release())

    def _borrow(self, path: Path) -> DecoderProcess:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._busy) < self.workers)
            if self._closed:
                raise PhotoError(path, _CLOSED, passing=True)
            process = self._idle.pop() if self._idle else DecoderProcess()
            self._busy.add(process)
            return process

    def _replace(self, path: Path, old: DecoderProcess) -> DecoderProcess:
        with self._changed:
            if self._closed:
                raise PhotoError(path, _CLOSED, passing=True)
            process = DecoderProcess()
            self._busy.remove(old)
            self._busy.add(process)
            return process

    def _give_back(self, process: DecoderProcess) -> None:
        with self._changed:
            self._busy.remove(process)
            if process.usable and not self._closed:
                self._idle.append(process)
            self._changed.notify_all()


def _stop(processes: list[DecoderProcess]) -> None:
    for process in processes:
        process.stop()


class OpenPhoto:
    """A photo held by a worker. A bad file raises `PhotoError`, also for a crash or a hang.

    The pixels given for a request never depend on earlier requests.
    """

    digest: bytes  # Of the content. Its first byte is the version of the hash.
    size: int
    mtime_ns: int
    is_clip: bool

    def __init__(
        self,
        pool: DecoderPool,
        path: Path,
        process: DecoderProcess,
        time: float | None,
        given: bytes,
    ) -> None:
        self.path = path
        self._time = time
        self._given = given
        self._pool = pool
        self._process = process
        self._asking = threading.Lock()
        self._released = False
        self._read_seconds = 0.0

    @property
    def width(self) -> int:
        return int(self._header["width"])

    @property
    def height(self) -> int:
        return int(self._header["height"])

    @cached_property
    def metadata(self) -> Metadata:
        """What the file says, without its sidecars."""
        said = Metadata.unpacked(bytes(self._ask({"do": "metadata"}, self._pool.timeout).payload))
        if said.taken and said.taken.tzinfo:
            # Most clips know only UTC. The best guess at their camera's zone is this computer's.
            return replace(said, taken=local_time(int(said.taken.timestamp())))
        return said

    @property
    def taken(self) -> datetime | None:
        """When the photo was taken, by the camera's clock."""
        return self.metadata.taken

    @property
    def origin(self) -> Origin:
        return Origin(**self._ask({"do": "origin"}, self._pool.timeout).fields)

    @property
    def ends_early(self) -> bool:
        """Whether a JPEG's end marker comes before its last pixels. Only decoding shows it."""
        return bool(self._decode({"do": "ending"}).fields["early"])

    @property
    def duration(self) -> float | None:
        """A clip's, in seconds."""
        return float(self._header["duration"]) if self.is_clip else None

    @property
    def time(self) -> float | None:
        """Of the frame that a clip shows."""
        if self._time is None and self.duration is not None:
            return round(self.duration / 2, 3)
        return self._time

    def new_frames(self) -> Iterator[float]:
        """Show each frame of a clip that has something new in turn, and yield its time."""
        after = None
        while True:
            after = self._ask({"do": "next", "after": after}, self._pool.timeout).fields["time"]
            if after is None:
                return
            self._time = after
            yield after

    def pixels(
        self, sizing: Sizing, box: Box | None = None, *, profiled: bool = True, exact: bool = False
    ) -> Pixels:
        """The whole photo or `box`, resized to `sizing.fit` of its size.

        Unless `profiled`, its colours are as a program that ignores the profile shows them.
        Unless `exact`, they may be those of a preview, which can lack an edit.
        """
        import numpy as np

        region = region_of(self.path, box, self.width, self.height)
        width, height = sizing.fit(region.width, region.height)
        do = "pixels" if profiled else "unprofiled"
        request = {"do": do, "box": region, "size": (width, height), "exact": exact}
        return np.frombuffer(self._decode(request).payload, np.uint8).reshape(height, width, 3)

    def alpha(self, size: tuple[int, int]) -> "Pixels | None":
        """Its opacity at that width and height, or None if it is opaque throughout."""
        import numpy as np

        data = self._decode({"do": "alpha", "size": size}).payload
        return np.frombuffer(data, np.uint8).reshape(size[::-1]) if data else None

    def jpeg(
        self, longest: int, box: Box | None = None, quality: int = 85, *, exact: bool = False
    ) -> bytes:
        """The whole photo or `box` as an upright sRGB JPEG, with no side over `longest`.

        One that is passed on must be `exact`: a preview may still show what was painted over.
        """
        region = region_of(self.path, box, self.width, self.height)
        size = shrunk_to(longest, region.width, region.height)
        request = {"do": "jpeg", "box": region, "size": size, "quality": quality, "exact": exact}
        return bytes(self._decode(request).payload)

    @cached_property
    def _header(self) -> dict[str, Any]:
        return self._ask({"do": "header"}, self._pool.timeout).fields

    def _decode(self, request: dict[str, Any]) -> Message:
        pixels = self.width * self.height
        seconds = self._pool.timeout * max(1, pixels / 16_000_000)
        with self._pool._large if pixels > _LARGE_PIXELS else contextlib.nullcontext():
            return self._ask(request | {"time": self.time}, seconds)

    def _read(self) -> None:
        fields = self._ask(None, 0).fields
        self.digest = bytes.fromhex(fields["digest"])
        self.size, self.mtime_ns = fields["size"], fields["mtime_ns"]
        self._read_seconds, self.is_clip = fields["seconds"], fields["clip"]
        if self._time is not None and not self.is_clip:
            raise PhotoError(self.path, "it is a photo, and only a clip has times")

    def _release(self) -> DecoderProcess:
        self._released = True
        self._process.tell({"do": "close"})
        return self._process

    def _ask(self, request: dict[str, Any] | None, seconds: float) -> Message:
        """Ask the worker, or with no request have it open the file.

        A process may be ended from outside, so only a second death is held against the photo.
        """
        if self._released:
            raise ValueError(f"{self.path} is no longer open.")
        with self._asking:
            try:
                return self._try(request, seconds)
            except Died:
                self._process = self._pool._replace(self.path, self._process)
            try:
                if request and self._try(None, 0).fields["digest"] != self.digest.hex():
                    self._process.stop()
                    raise PhotoError(self.path, "it changed while it was read", passing=True)
                return self._try(request, seconds)
            except Died as death:
                raise self._blame(death) from None

    def _try(self, request: dict[str, Any] | None, seconds: float) -> Message:
        try:
            if request:
                request = request | {"threads": min(self._pool.workers, _THREADS_A_CLIP)}
                # A very large file is not held in memory, so decoding may wait for its drive.
                reply = self._process.ask(request, b"", seconds + 2 * self._read_seconds)
            else:
                name = os.fsencode(Path(self.path).absolute())
                reply = self._process.ask(
                    {"do": "open", "digest": self._given.hex()}, name, STALLED_DRIVE_SECONDS
                )
        except Silent:
            if request:
                raise PhotoError(self.path, f"the decoder hung for {seconds:.0f} s") from None
            raise PhotoError(self.path, "its drive does not answer", passing=True) from None
        if "fault" in reply.fields:
            raise DecodingFault(
                f"Reading {self.path} failed through a fault in suchlike or in a package that it "
                f"uses ({reply.fields['fault']}). Nothing is held against the file. Upgrade or "
                "reinstall suchlike, and report this if it stays."
            )
        if "error" in reply.fields:
            raise PhotoError(self.path, reply.fields["error"], reply.fields["passing"])
        return reply

    def _blame(self, death: Died) -> PhotoError:
        if self._pool._closed:
            return PhotoError(self.path, _CLOSED, passing=True)
        if death.status in (-9, -signal.SIGTERM):
            return PhotoError(self.path, "the decoder was killed: out of memory?", passing=True)
        return PhotoError(self.path, "the decoder crashed on it")
