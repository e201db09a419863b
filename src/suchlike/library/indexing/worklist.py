"""What one run of indexing has to do. It spills to a temporary file, so memory stays flat."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from suchlike.errors import LibraryError
from suchlike.library.records import OnChange, PhotoChange
from suchlike.store.tables.folders import all_folders

_SHORT = 256
# Runs of 16 neighbouring files, which spare a disk's head, in the order of a Fibonacci hash.
_SPREAD = "rowid / 16 * 2654435769 % 4294967296, rowid"


class Task(NamedTuple):
    """A file to read."""

    directory_id: int
    name: bytes
    directory: bytes  # Absolute.
    size: int
    mtime_ns: int
    has_row: bool
    old_content: int | None

    @property
    def place(self) -> tuple[int, bytes]:
        return self.directory_id, self.name


class Worklist:
    """With `spread`, a long list is worked off evenly, so that its start is a fair sample."""

    def __init__(self, on_change: OnChange | None = None, *, spread: bool = False) -> None:
        self.on_change = on_change
        self._spread = spread
        self.folders: set[tuple[int, Path]] = set()  # Those surveyed, with their ids.
        self.seen = 0  # Photos listed so far.
        self.total = 0
        self.kept: list[Path] = []  # Away or unreadable, and with photos in the library.
        self.counts: Counter[str] = Counter()  # By the names in IndexReport.
        self.seals: dict[int, tuple[bytes | None, int]] = {}  # Signature and videos by directory.
        self.gone_directories: list[int] = []
        self.away: list[Path] = []
        self._lists = sqlite3.connect("", check_same_thread=False)
        self._lists.executescript(
            f"""CREATE TABLE tasks ({", ".join(Task._fields)});
            CREATE TABLE gone (id INTEGER PRIMARY KEY, content_id);
            CREATE INDEX gone_content ON gone (content_id);"""
        )

    def close(self) -> None:
        self._lists.close()

    def check_folders(self, connection: sqlite3.Connection) -> None:
        """A search indexes a new folder without the lock, if another command holds that."""
        if not self.folders <= {folder[:2] for folder in all_folders(connection)}:
            raise LibraryError("The library's folders were changed meanwhile. Run this again.")

    def tell(self, changes: Iterable[PhotoChange]) -> None:
        """Pass on changes that have been committed."""
        if self.on_change:
            for change in changes:
                self.on_change(change)

    def add(self, tasks: list[Task], gone: list[tuple[int, int | None]]) -> None:
        """Note files to read, and the ids and contents of files that are no longer there."""
        try:
            self._lists.executemany("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", tasks)
            self._lists.executemany("INSERT INTO gone VALUES (?, ?)", gone)
        except sqlite3.OperationalError as error:
            raise LibraryError(
                f"Cannot write to the folder for temporary files: {error}."
            ) from error
        self.total += len(tasks)

    def tasks(self) -> Iterator[Task]:
        order = _SPREAD if self._spread and self.total > _SHORT else "rowid"
        return map(Task._make, self._lists.execute(f"SELECT * FROM tasks ORDER BY {order}"))

    def gone(self) -> Iterator[tuple[int, int | None]]:
        return self._lists.execute("SELECT id, content_id FROM gone")

    def claim(self, content_id: int) -> int | None:
        """The id of a vanished file with this content, which then counts as moved."""
        query = "SELECT id FROM gone WHERE content_id = ? LIMIT 1"
        if row := self._lists.execute(query, (content_id,)).fetchone():
            self._lists.execute("DELETE FROM gone WHERE id = ?", row)
        return row[0] if row else None
