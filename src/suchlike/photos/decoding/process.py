"""One decoder process, as its parent sees it."""

import contextlib
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from suchlike.errors import SuchlikeError, describe_failure
from suchlike.photos.decoding import wire

_START_SECONDS = 120
_TICK_SECONDS = 0.25

# The process takes its parent's import path. Its output is set aside before anything is
# imported, because only messages may go there.
_PROGRAM = """\
import os, sys
replies = os.dup(1)
os.dup2(2, 1)
sys.path[:] = sys.argv[1:]
from suchlike.photos.decoding.worker import main
main(replies)
"""


class Died(Exception):
    """The process ended before it answered."""

    def __init__(self, status: int | None) -> None:
        super().__init__(status)
        self.status = status


class Silent(Exception):
    """The process did not answer in time."""


class DecoderProcess:
    """Answers one request at a time. `stop` may be called from any thread."""

    def __init__(self) -> None:
        # The working directory is left out: it may be a stranger's folder of photos.
        import_path = [*filter(None, map(str, sys.path)), str(Path(__file__).parents[3])]
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, *import_path],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
                # Ctrl-C is for the parent alone, on POSIX and on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            raise SuchlikeError(
                f"Cannot start a process to decode photos: {describe_failure(error)}."
            ) from None
        self.usable = True
        self._started = False
        self._sending = threading.Lock()
        self._replies: queue.SimpleQueue[wire.Message | None] = queue.SimpleQueue()
        # A thread, because Windows cannot wait on a pipe with a timeout, and because a process
        # stuck on a dead drive may keep its pipe open even when killed.
        threading.Thread(target=self._listen, name="suchlike-decoder", daemon=True).start()

    def ask(self, fields: dict[str, Any], payload: bytes, seconds: float) -> wire.Message:
        """The reply, unless the process dies or gives no sign of progress for `seconds`."""
        assert self._process.stdin
        try:
            if not self._started:
                self._await_start()
            with self._sending, contextlib.suppress(OSError, ValueError):  # Its death shows below.
                wire.send(self._process.stdin, fields, payload)
            while "progress" in (reply := self._next(seconds)).fields:
                pass
        except BaseException:
            self.stop()  # Also on Ctrl-C: a late reply would be taken for the next photo's.
            raise
        return reply

    def tell(self, fields: dict[str, Any]) -> None:
        """Send a request that has no reply."""
        assert self._process.stdin
        with self._sending, contextlib.suppress(OSError, ValueError):
            wire.send(self._process.stdin, fields)

    def stop(self) -> None:
        assert self._process.stdin
        self.usable = False
        self._process.kill()
        self._replies.put(None)
        with self._sending:
            self._process.stdin.close()
        self._status()

    def _await_start(self) -> None:
        try:
            problem = self._next(_START_SECONDS).fields.get("error")
        except Silent:
            problem = "it does not answer"
        except Died as death:
            if not self.usable or (death.status or 0) < 0:
                raise
            problem = f"{sys.executable} ended with status {death.status}"
        if problem:
            raise SuchlikeError(f"Cannot start a process to decode photos: {problem}.")
        self._started = True

    def _next(self, seconds: float) -> wire.Message:
        # Counting ticks, not reading the clock, leaves out any time spent suspended.
        for _ in range(max(1, round(seconds / _TICK_SECONDS))):
            try:
                reply = self._replies.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                continue
            if reply is None:
                self._replies.put(None)
                raise Died(self._status())
            return reply
        raise Silent

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as pipe, contextlib.suppress(EOFError, OSError, ValueError):
            while True:
                self._replies.put(wire.receive(pipe))
        self._replies.put(None)

    def _status(self) -> int | None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(timeout=2)
        return self._process.returncode
