"""Noticing changes without being told, at a bounded cost."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

# Each kind of look gets this share of a core, and keeps a slow drive busy this share of the time.
_SHARE_OF_A_CORE = 0.003
_SHARE_OF_THE_TIME = 0.05


class DirectoryStamps:
    """A directory's own time changes when a file in it comes, goes or is renamed.

    Its drive and number change when the drive is unplugged or mounted. Writing into a file that
    is there already changes none of them.
    """

    def __init__(self) -> None:
        self._stamps: dict[str, tuple[int, ...] | None] = {}

    def follow(self, directories: Iterable[str]) -> None:
        """One that is new counts as changed once, since it may have done so after it was listed."""
        self._stamps = {path: self._stamps.get(path, ()) for path in directories}

    def renew(self, directories: set[str]) -> None:
        self._stamps |= {path: stamp_of(path) for path in directories & self._stamps.keys()}

    def changed(self) -> set[str]:
        before, self._stamps = self._stamps, {path: stamp_of(path) for path in self._stamps}
        return {path for path, stamp in before.items() if stamp != self._stamps[path]}


def stamp_of(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


class Pace:
    """Spaces out a repeated job by what it cost, so that a large library is looked at seldom."""

    def __init__(self) -> None:
        self._ended = time.monotonic()
        self._pause = 0.0

    def is_due(self, least_pause: float) -> bool:
        return time.monotonic() - self._ended >= max(least_pause, self._pause)

    @contextmanager
    def timing(self) -> Iterator[None]:
        start, work = time.monotonic(), time.thread_time()
        yield
        self._ended = time.monotonic()
        self._pause = max(
            (time.thread_time() - work) / _SHARE_OF_A_CORE,
            (self._ended - start) / _SHARE_OF_THE_TIME,
        )

    def forget_cost(self) -> None:
        """The last run had more to do than the next will."""
        self._pause = 0
