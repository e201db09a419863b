"""Waiting for other commands, with a message instead of an error."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from suchlike.errors import LibraryError, describe_failure

# SQLite cannot be interrupted while it waits, so each wait is short and Ctrl-C acts between two.
PATIENCE = 0.5
_FOR_EVER = -1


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
    """Hold a lock against other threads and processes. The process's death releases it."""
    with held_if_free(path, PATIENCE) as free:
        if free:
            yield
            return
    logging.getLogger("suchlike").warning(waiting)
    with held_if_free(path, _FOR_EVER):
        yield


@contextmanager
def held_if_free(path: Path, patience: float = 0) -> Iterator[bool]:
    """Yield True with the lock held, or False if it is still taken after `patience` seconds."""
    from filelock import FileLock, Timeout

    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(patience)
    except Timeout:
        pass
    except OSError as error:
        raise LibraryError(f"Cannot lock {path}: {describe_failure(error)}.") from error
    try:
        yield lock.is_locked
    finally:
        lock.release()
