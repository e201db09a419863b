"""Waiting until a file has finished copying."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

from suchlike.store.location import network_type

QUIET_SECONDS = 1.5
# A program may keep a finished file open for as long as it runs.
_OPEN_SECONDS = 60
# A file this old is taken at once. The margin is wide because a server's clock is not ours.
_OLD_SECONDS = 600


class _Held(NamedTuple):
    size: int
    mtime_ns: int
    since: float


class Settling:
    """A file has settled when its size and time stay as they are, and nothing is writing to it."""

    def __init__(self) -> None:
        self._waiting: dict[str, _Held] = {}
        self._settled: dict[str, _Held] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._waiting

    def admits(self, file: Path) -> bool:
        """Whether a file may be read now. If not, `ripened` tells when."""
        try:
            status = os.stat(path := str(file))
        except OSError:
            return True  # Reading it will say what is wrong.
        stamp = status.st_size, status.st_mtime_ns
        settled = self._settled.get(path)
        old = time.time() - max(status.st_mtime, status.st_ctime) > _OLD_SECONDS
        if old or (settled and settled[:2] == stamp):
            return True
        self._waiting.setdefault(path, _Held(*stamp, time.monotonic()))
        return False

    def ripened(self) -> set[str]:
        """The directories in which a file that was held back has settled, or has gone."""
        directories, now = set(), time.monotonic()
        for path, held in list(self._waiting.items()):
            if now - held.since < QUIET_SECONDS:
                continue
            try:
                status = os.stat(path)
            except OSError:
                pass
            else:
                if (status.st_size, status.st_mtime_ns) != held[:2]:
                    self._waiting[path] = _Held(status.st_size, status.st_mtime_ns, now)
                    continue
                if now - held.since < _OPEN_SECONDS and _is_open_for_writing(path):
                    continue
            self._settled[path] = self._waiting.pop(path)
            directories.add(os.path.dirname(path))
        return directories

    def forget_settled(self) -> None:
        self._settled.clear()


def _is_open_for_writing(path: str) -> bool:
    """Tells a copy that has stalled from one that is done. Only Linux says, and only to the owner.

    It refuses a lease on such a file. Network file systems refuse leases for other reasons too.
    """
    if sys.platform != "linux":
        return False
    import fcntl
    import signal

    try:
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as f:
            # Breaking a lease sends a signal. The usual one would end us, and this one is ignored.
            fcntl.fcntl(f, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(f, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return not network_type(Path(path))
    except OSError:
        pass
    return False
