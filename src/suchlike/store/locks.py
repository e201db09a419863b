"""Waiting for other commands, with a message instead of an error."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from suchlike.errors import LibraryError

# SQLite cannot be interrupted while it waits, so each wait is short and Ctrl-C acts between two.
PATIENCE = 0.5


def execute_when_free(connection: sqlite3.Connection, statement: str, waiting: str) -> None:
    """Run a statement that needs a lock, however long another connection holds it."""
    told = False
    while True:
        try:
            connection.execute(statement).fetchall()
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
        if not told:
            logging.getLogger("suchlike").warning(waiting)
            told = True


@contextmanager
def held(path: Path, waiting: str) -> Iterator[None]:
    """Hold a lock against other threads and processes. It ends with the process, however it dies.

    The lock is that of an empty SQLite database, which works alike on every system.
    """
    with closing(_lock(path, waiting)):
        yield


def _lock(path: Path, waiting: str) -> sqlite3.Connection:
    try:
        if path.exists() and path.stat().st_size:
            path.write_bytes(b"")  # Only damage puts anything in it.
        connection = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
        try:
            execute_when_free(connection, "PRAGMA journal_mode = OFF", waiting)
            execute_when_free(connection, "BEGIN IMMEDIATE", waiting)
        except BaseException:
            connection.close()
            raise
    except (OSError, sqlite3.Error) as error:
        raise LibraryError(f"Cannot lock {path}: {error}.") from error
    return connection
