"""An SQLite file of vectors by kind and content. Losing it costs only time."""

import logging
import os
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.pipeline import Encoded
from suchlike.errors import SuchlikeError
from suchlike.photos.geometry import Box

# A new format, or a mended reader, gets a new file, so that two versions can share a machine.
FILE_NAME = "study-vectors-2.sqlite"
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, size, mtime_ns, digest);
CREATE TABLE IF NOT EXISTS vectors (kind, box, digest, vector, PRIMARY KEY (kind, box, digest));
"""


def cache_path() -> Path:
    if named := os.environ.get("SUCHLIKE_STUDY_CACHE"):
        return Path(named).expanduser() / FILE_NAME
    from platformdirs import user_cache_path

    return user_cache_path("suchlike", appauthor=False) / FILE_NAME


class VectorCache:
    """Several runs may share it. One that is damaged or cannot be written stops no study."""

    def __init__(self) -> None:
        self._path = cache_path()
        self._files: list[tuple[object, ...]] = []
        self._vectors: list[tuple[object, ...]] = []
        self._database: sqlite3.Connection | None = None
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=60)
            self._database.executescript(_SCHEMA)
        except (OSError, sqlite3.DatabaseError) as error:
            self._give_up(error)

    def digest(self, path: Path) -> bytes | None:
        """The content of a file whose size and time are as they were, without reading it."""
        try:
            status = path.stat()
        except OSError:
            return None
        rows = self._select(
            "SELECT digest FROM files WHERE path = ? AND size = ? AND mtime_ns = ?",
            (os.fsencode(os.path.abspath(path)), status.st_size, str(status.st_mtime_ns)),
        )
        return rows[0][0] if rows else None

    def digests(self, kind: str) -> set[bytes]:
        """The contents whose whole photo has a vector of this kind."""
        rows = self._select("SELECT digest FROM vectors WHERE kind = ? AND box = ''", (kind,))
        return {digest for (digest,) in rows}

    def vector(
        self, kind: str, digest: bytes | None, box: Box | None
    ) -> NDArray[np.float32] | None:
        rows = self._select(
            "SELECT vector FROM vectors WHERE kind = ? AND box = ? AND digest = ?",
            (kind, _key(box), digest),
        )
        return np.frombuffer(rows[0][0], "<f4") if rows else None

    def add(self, kind: str, result: Encoded) -> NDArray[np.float32]:
        """Note a file for the next `save`, and return its vector, which may be an older one."""
        path = os.fsencode(os.path.abspath(result.path))
        self._files.append((path, result.size, str(result.mtime_ns), result.digest))
        if result.vector is not None:
            data = result.vector.astype("<f4").tobytes()
            self._vectors.append((kind, _key(result.box), result.digest, data))
            return result.vector
        if (vector := self.vector(kind, result.digest, result.box)) is None:
            raise SuchlikeError(f"{self._path} failed while in use. Run the command again.")
        return vector

    def save(self) -> None:
        files, vectors, self._files, self._vectors = self._files, self._vectors, [], []
        if database := self._database:
            try:
                with database:
                    database.executemany("REPLACE INTO files VALUES (?, ?, ?, ?)", files)
                    database.executemany("REPLACE INTO vectors VALUES (?, ?, ?, ?)", vectors)
            except sqlite3.DatabaseError as error:
                self._give_up(error)

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _select(self, query: str, values: Sequence[object]) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall() if self._database else []
        except sqlite3.DatabaseError as error:
            self._give_up(error)
            return []

    def _give_up(self, error: Exception) -> None:
        self.close()
        if getattr(error, "sqlite_errorname", "") in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            with suppress(OSError):
                self._path.unlink()
        logging.getLogger("suchlike").warning(
            "This run keeps no vectors, because %s cannot be used: %s.",
            self._path,
            getattr(error, "strerror", None) or error,
        )


def _key(box: Box | None) -> str:
    return ",".join(map(str, box or ()))
