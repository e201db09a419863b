"""The sizes and times of a directory's files, which are most of the work of a refresh.

A long walk hands a part of them to a small second process. A thread would only slow it down, since
each call is too short to be worth passing the interpreter's lock over.
"""

import marshal
import os
import select
import sys
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeAlias, TypeVar

Stamp: TypeAlias = tuple[bytes, int, int]  # Name, size and mtime_ns.
_File = TypeVar("_File")

_ALONE_UP_TO = 5000  # Files. Fewer do not pay for starting a process.
_BATCH = 100
_LEAST_BATCH = 8
# The answers to this many batches fit in a pipe, so the two sides cannot block each other.
_MOST_ASKED = 6

# It answers None to any failure, and the parent then finds out for itself what is wrong.
_PROGRAM = """\
import marshal, os, sys
while True:
    path, names = marshal.loads(marshal.load(sys.stdin.buffer))
    stamps = folder = None
    try:
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        stamps = [((s := os.stat(name, dir_fd=folder)).st_size, s.st_mtime_ns) for name in names]
    except OSError:
        pass
    if folder is not None:
        os.close(folder)
    answer = marshal.dumps(stamps, 2)
    os.write(1, len(answer).to_bytes(4) + answer)
"""


class Batch:
    """Some files of one directory. Once it is `done`, each has a stamp or a failure."""

    def __init__(self, directory: bytes, names: list[bytes]) -> None:
        self.directory = directory
        self.names = names
        self.stamps: list[Stamp] = []
        self.failures: list[tuple[bytes, OSError]] = []
        self.done = False

    def fill(self, stat: Callable[[_File], os.stat_result], files: Sequence[_File]) -> None:
        for name, file in zip(self.names, files, strict=True):
            try:
                status = stat(file)
            except OSError as error:
                self.failures.append((name, error))
            else:
                self.stamps.append((name, status.st_size, status.st_mtime_ns))
        self.done = True


class Stamper:
    """For one walk. Close it to end its process."""

    def __init__(self, cores: int) -> None:
        # On Windows a directory's listing holds the sizes and times already.
        self._may_start = cores > 1 and os.name == "posix"
        self._process: _Process | None = None
        self._asked: deque[Batch] = deque()
        self._count = 0

    def begin(
        self, directory: bytes, names: list[bytes], entries: list[os.DirEntry[str]]
    ) -> list[Batch]:
        """Do each batch at once, unless the process has time for it."""
        self._count += len(names)
        if self._may_start and self._count > _ALONE_UP_TO:
            self._may_start = False
            with suppress(OSError):
                self._process = _Process()
        batches = []
        for start in range(0, len(names), _BATCH):
            batches.append(batch := Batch(directory, names[start : start + _BATCH]))
            while self._process and self._asked and self._process.has_answered():
                self._receive()
            worth_asking = len(batch.names) >= _LEAST_BATCH and len(self._asked) < _MOST_ASKED
            if self._process and worth_asking:
                self._process.ask(batch)
                self._asked.append(batch)
            else:
                batch.fill(os.DirEntry.stat, entries[start : start + _BATCH])
        return batches

    def finish(self, batches: Sequence[Batch]) -> None:
        for batch in batches:
            while not batch.done:
                self._receive()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.stop()

    def _receive(self) -> None:
        batch, answer = self._asked.popleft(), None
        try:
            answer = self._process.answer() if self._process else None
        except (EOFError, OSError, ValueError):
            self.close()
        if answer is None:
            batch.fill(os.stat, [os.path.join(batch.directory, name) for name in batch.names])
        else:
            batch.stamps = [(name, *rest) for name, rest in zip(batch.names, answer, strict=True)]
            batch.done = True


class _Process:
    def __init__(self) -> None:
        from subprocess import DEVNULL, PIPE, Popen

        self._process = Popen(
            [sys.executable, "-I", "-S", "-c", _PROGRAM],
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,  # Ctrl-C is for the parent alone.
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout
        self._poll = select.poll()
        self._poll.register(self._answers, select.POLLIN)

    def ask(self, batch: Batch) -> None:
        with suppress(OSError):  # Its death shows in `answer`.
            marshal.dump(marshal.dumps((batch.directory, batch.names), 2), self._requests)
            self._requests.flush()

    def has_answered(self) -> bool:
        return bool(self._poll.poll(0))

    def answer(self) -> list[tuple[int, int]] | None:
        """Unbuffered, so that `has_answered` sees the next one. Raises EOFError if it has died."""
        length = int.from_bytes(os.read(self._answers.fileno(), 4))
        answer: list[tuple[int, int]] | None = marshal.loads(
            os.read(self._answers.fileno(), length)
        )
        return answer

    def stop(self) -> None:
        from subprocess import TimeoutExpired

        self._process.kill()
        for pipe in (self._requests, self._answers):
            with suppress(OSError):
                pipe.close()
        with suppress(TimeoutExpired):  # A dead drive can hold even a killed process.
            self._process.wait(timeout=2)
