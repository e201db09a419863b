"""Transactions on the library's SQLite database, from any thread."""

import logging
import os
import shutil
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from suchlike.advice import Advice
from suchlike.atomic import make_private_folder
from suchlike.errors import DamagedLibrary, LibraryError, describe_failure
from suchlike.store import exchange, migrations
from suchlike.store.location import check_place, close_to_others
from suchlike.store.locks import PATIENCE, execute_when_free, held, held_if_free
from suchlike.store.tables.contents import new_epoch

WAY_BACK = (
    "`suchlike check --repair` saves all that can be read, and `suchlike restore FILE` puts a "
    "backup in its place."
)
_WAITING = "Waiting for another command that is writing to this library."
_LOG_TRIES = 40


class Database:
    """Nothing is made on disk before the first write. Until then, reads see an empty library."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / "library.sqlite"
        self.cache = folder / "cache"  # Anything in it may be lost.
        self.before_unlock: Callable[[str], None] = lambda job: None
        self._idle: list[tuple[sqlite3.Connection, int | None]] = []  # Each with its file's id.
        self._thread = threading.local()
        self._closed = False
        self._damage: DamagedLibrary | None = None
        check_place(folder, self.file)
        try:
            with self.read() as connection:
                outdated = migrations.format_of(connection) < len(migrations.MIGRATIONS)
            if outdated:
                self._migrate()
        except DamagedLibrary as damage:  # It opens all the same, to be repaired or restored.
            self._damage = damage
        if self.exists:
            close_to_others(folder)

    def _migrate(self) -> None:
        with self.write() as connection:  # Nothing is written between the backup and the change.
            found = migrations.format_of(connection)
            if found < len(migrations.MIGRATIONS):  # Another command may have come first.
                backup = self.folder / "backups" / f"format-{found}.sqlite"
                logging.getLogger("suchlike").warning(
                    "Upgrading the library, once. A copy of it as it was is kept in %s.", backup
                )
                self.back_up(backup)
                # Zeroing a dropped table would double the writing, and the backup has it anyway.
                connection.execute("PRAGMA secure_delete = FAST")
                migrations.migrate(connection)
                connection.execute("PRAGMA secure_delete = ON")
                # An earlier version's caches may be in forms that nothing would read or trim.
                for folder in self.folder.glob("cache/*/"):
                    if folder.name != "uploads":
                        shutil.rmtree(folder, ignore_errors=True)

    @property
    def exists(self) -> bool:
        return os.path.lexists(self.file) or os.path.lexists(f"{self.file}-wal")

    def read(self) -> AbstractContextManager[sqlite3.Connection]:
        """One unchanging view. Inside another transaction of this thread, that one's view."""
        return self._transaction(writing=False)

    def write(self) -> AbstractContextManager[sqlite3.Connection]:
        """All of the block's changes, or none."""
        return self._transaction(writing=True)

    def write_soon(self, change: Callable[[sqlite3.Connection], None]) -> None:
        """Make a change now, or inside a transaction once that has ended.

        A view cannot write if another command has written since it began.
        """
        if getattr(self._thread, "connection", None):
            self._thread.changes.append(change)
            return
        with self.write() as connection:
            change(connection)

    def settings(self) -> dict[str, Any]:
        with self.read() as connection:
            return dict(connection.execute("SELECT name, value FROM settings"))

    @property
    def identity(self) -> str:
        """What tells this library from any other. A backup has it too."""
        return str(self.settings()["identity"])

    def set(self, **values: str | bytes | int | None) -> None:
        with self.write() as connection:
            connection.executemany("REPLACE INTO settings VALUES (?, ?)", values.items())

    @contextmanager
    def lock(self, job: str) -> Iterator[None]:
        """Be the only one that is doing `job`, such as "indexing"."""
        self._make_folder()
        waiting = f"Waiting for another command that is {job} in this library."
        with held(self.folder / f"{job}.lock", waiting):
            yield
            self.before_unlock(job)

    @contextmanager
    def lock_if_free(self, job: str) -> Iterator[bool]:
        """Like `lock`, but soon gives up, and then yields False."""
        self._make_folder()
        with held_if_free(self.folder / f"{job}.lock", PATIENCE) as free:
            yield free
            if free:
                self.before_unlock(job)

    def back_up(self, target: Path) -> None:
        """Copy what is committed, as of one moment, to a file that appears whole or not at all."""
        draft = target.with_name(f".{target.name}.draft")
        try:
            make_private_folder(target.parent)
            draft.unlink(missing_ok=True)
            with closing(self._connect()) as source, closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")
                source.backup(copy)
                copy.execute("PRAGMA journal_mode = DELETE")  # One file, whoever opens it.
            draft.replace(target)
        except (OSError, sqlite3.OperationalError) as error:
            raise LibraryError(
                f"Cannot copy the library to {target}: {describe_failure(error)}."
            ) from error
        except sqlite3.DatabaseError as error:
            raise self.damaged(error) from error
        finally:
            with suppress(OSError):
                draft.unlink()

    def overwrite_with(self, draft: Path) -> None:
        """Take over another database's content in one transaction, which all commands follow."""
        self._prepare(draft)
        with self.write():
            pass  # It makes the database if there is none, and raises if it is past opening.
        try:
            with closing(sqlite3.connect(draft)) as source, closing(self._connect()) as live:
                source.backup(live, progress=lambda *_: None)  # Ctrl-C acts between two waits.
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def exchange_for(self, draft: Path, kept: Path, along: Iterable[Path] = ()) -> None:
        """Move the file, just as it is, and the paths `along` to the folder `kept`, for `draft`."""
        self._prepare(draft)
        self._disconnect()
        with self._exchanging():
            exchange.exchange(self.file, draft, kept, along)
        self._damage = None

    @contextmanager
    def _exchanging(self) -> Iterator[None]:
        try:
            with self.lock("starting"):
                exchange.finish(self.file)
                yield
                close_to_others(self.folder)
        except OSError as error:
            raise LibraryError(
                f"Cannot replace {self.file}: {describe_failure(error)}. Stop the other "
                "commands that use this library, and try again."
            ) from error

    def compact(self) -> None:
        """Write the file anew and empty its log, so that nothing deleted lingers in either."""
        try:
            with closing(self._connect()) as connection:
                execute_when_free(connection, "VACUUM", _WAITING)
                emptying = "PRAGMA wal_checkpoint(TRUNCATE)"
                if all(connection.execute(emptying).fetchone()[0] for _ in range(_LOG_TRIES)):
                    logging.getLogger("suchlike").warning(
                        "Another command is reading the library, so what was deleted stays in "
                        "its files until all commands have ended."
                    )
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error

    def _prepare(self, draft: Path) -> None:
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            new_epoch(connection)  # No running command may go on with what it had cached.
            connection.execute("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    def _disconnect(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    def damaged(self, cause: object) -> DamagedLibrary:
        fact = f"The library's database {self.file} is damaged ({cause}), and was left as it is."
        error = DamagedLibrary(Advice("damaged", fact, WAY_BACK))
        error.cause = str(cause)
        return error

    @contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[sqlite3.Connection]:
        if outer := getattr(self._thread, "connection", None):
            yield outer
            return
        if self._closed:
            raise LibraryError(f"The library {self.folder} has been closed.")
        if exchange.is_under_way(self.file):
            with self._exchanging():
                self._damage = None
        if self._damage:
            raise self._damage
        changes: list[Callable[[sqlite3.Connection], None]] = []
        try:
            if writing and not self.exists:
                self._create()
            with self._borrow() as connection:
                try:
                    self._thread.connection, self._thread.changes = connection, changes
                    execute_when_free(
                        connection, "BEGIN IMMEDIATE" if writing else "BEGIN", _WAITING
                    )
                    self._check_format(connection)
                    yield connection
                    if writing:
                        connection.execute(
                            "UPDATE settings SET value = value + 1 WHERE name = 'generation'"
                        )
                    connection.commit()
                finally:
                    self._thread.connection = None
                    connection.rollback()
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            raise self._explain(error) from error
        for change in changes:
            self.write_soon(change)

    @contextmanager
    def _borrow(self) -> Iterator[sqlite3.Connection]:
        if not self.exists:
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
                empty.deserialize(_blank())
                yield empty
            return
        file = self._file_id()
        try:
            connection, its_file = self._idle.pop()
        except IndexError:
            connection, its_file = self._connect(), file
        if its_file != file:  # Another command has repaired the library.
            connection.close()
            connection = self._connect()
        try:
            yield connection
        finally:
            self._idle.append((connection, file))
            if self._closed:
                self.close()

    def _file_id(self) -> int | None:
        with suppress(OSError):
            return self.file.stat().st_ino
        return None

    def _connect(self) -> sqlite3.Connection:
        # SQLite would take an empty file for a new database, and delete its log.
        if not self.file.exists() or not self.file.stat().st_size:
            raise self.damaged("the file is empty or missing")
        connection = sqlite3.connect(
            self.file, timeout=PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            execute_when_free(connection, "PRAGMA synchronous = FULL", _WAITING)
            # Room for the inner pages of a million photos, which every search walks through.
            connection.execute("PRAGMA cache_size = -24000")
            connection.execute("PRAGMA foreign_keys = ON")
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(f"PRAGMA journal_size_limit = {16 << 20}")
        except BaseException as error:
            connection.close()
            if isinstance(error, UnicodeDecodeError):  # SQLite's complaint quotes the damage.
                raise self.damaged("its schema cannot be read") from error
            raise
        return connection

    def _check_format(self, connection: sqlite3.Connection) -> None:
        # The first read takes the transaction's lock, which a recovery after a crash may hold.
        execute_when_free(connection, "PRAGMA schema_version", _WAITING)
        if connection.execute("PRAGMA application_id").fetchone()[0] != migrations.APPLICATION_ID:
            raise self.damaged("it is not a suchlike library")
        found, known = migrations.format_of(connection), len(migrations.MIGRATIONS)
        if found > known:
            raise LibraryError(
                f"The library {self.folder} is from a newer version of suchlike: it has format "
                f"{found}, and this version knows {known}. Upgrade suchlike to open it."
            )

    def _make_folder(self) -> None:
        try:
            make_private_folder(self.folder)
        except OSError as error:
            raise LibraryError(f"Cannot make {self.folder}: {error.strerror}.") from error

    def _create(self) -> None:
        """Build it aside, so that a database which exists is never a half-made one."""
        with self.lock("starting"):
            if self.exists:
                return
            draft = self.folder / "library.draft"
            try:
                for leftover in self.folder.glob("library.draft*"):
                    leftover.unlink()
                with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                    connection.execute("BEGIN")
                    migrations.migrate(connection)
                    connection.commit()
                    connection.execute("PRAGMA journal_mode = WAL")
                make_private_folder(self.folder / "cache")
                close_to_others(self.folder)
                draft.replace(self.file)
            except OSError as error:
                raise LibraryError(f"Cannot make {self.file}: {error.strerror}.") from error

    def _explain(self, error: sqlite3.DatabaseError) -> LibraryError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            return LibraryError(
                f"The disk that holds the library {self.folder} is full or failing ({error}). "
                "What was done is kept: free some space, and run the command again."
            )
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            return LibraryError(
                f"The library {self.folder} is read-only or cannot be opened ({error}). "
                "Check its permissions, or choose another with --library."
            )
        return self.damaged(error)


@cache
def _blank() -> bytes:
    """A library with nothing in it, which stands in for one that does not exist yet."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
        migrations.migrate(empty)
        return empty.serialize()
