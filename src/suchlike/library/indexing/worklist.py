"""What one run of indexing has to do. It spills to a temporary file, so memory stays flat."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from suchlike.errors import LibraryError
from suchlike.library.records import OnChange, PhotoChange
from suchlike.photos.formats import is_video
from suchlike.store.tables.files import StoredFile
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
    beside_still: bool  # A clip that has a photo's name, and so may be half of a Live Photo.

    @property
    def path(self) -> Path:
        return Path(os.fsdecode(os.path.join(self.directory, self.name)))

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
            f"""CREATE TABLE tasks ({", ".join(Task._fields)}, clip);
            CREATE TABLE gone (id INTEGER PRIMARY KEY, content_id, size, mtime_ns);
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

    def add(self, tasks: list[Task], gone: Iterable[StoredFile]) -> None:
        """Note files to read, and files that are no longer there."""
        marks = ", ".join("?" * (len(Task._fields) + 1))
        try:
            self._lists.executemany(
                f"INSERT INTO tasks VALUES ({marks})",
                ((*task, is_video(task.name)) for task in tasks),
            )
            self._lists.executemany(
                "INSERT INTO gone VALUES (?, ?, ?, ?)",
                ((file.id, file.content_id, file.size, file.mtime_ns) for file in gone),
            )
        except sqlite3.OperationalError as error:
            raise LibraryError(
                f"Cannot write to the folder for temporary files: {error}."
            ) from error
        self.total += len(tasks)

    def hold_back(self, admits: Callable[[Path], bool]) -> None:
        """Leave to a later run the files that `admits` refuses, but not one that has only moved."""
        rows = self._lists.execute(
            "SELECT rowid, * FROM tasks "
            "WHERE (size, mtime_ns) NOT IN (SELECT size, mtime_ns FROM gone)"
        )
        held = []
        for rowid, *fields, _ in rows:
            if not admits((task := Task(*fields)).path):
                held.append((rowid,))
                self.seals.pop(task.directory_id, None)
        self._lists.executemany("DELETE FROM tasks WHERE rowid = ?", held)
        self.total -= len(held)

    def count(self, *, clips: bool) -> int:
        query = "SELECT count(*) FROM tasks WHERE clip = ?"
        return int(self._lists.execute(query, (clips,)).fetchone()[0])

    def tasks(self, *, clips: bool) -> Iterator[Task]:
        order = _SPREAD if self._spread and self.total > _SHORT else "rowid"
        rows = self._lists.execute(f"SELECT * FROM tasks WHERE clip = ? ORDER BY {order}", (clips,))
        return (Task(*row[:-1]) for row in rows)

    def gone(self) -> Iterator[tuple[int, int | None]]:
        return self._lists.execute("SELECT id, content_id FROM gone")

    def claim(self, content_id: int) -> int | None:
        """The id of a vanished file with this content, which then counts as moved."""
        query = "SELECT id FROM gone WHERE content_id = ? LIMIT 1"
        if row := self._lists.execute(query, (content_id,)).fetchone():
            self._lists.execute("DELETE FROM gone WHERE id = ?", row)
        return row[0] if row else None
