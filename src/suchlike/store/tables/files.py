"""The rows of single files: indexed ones, and skipped ones with their reasons."""

import json
import os
import sqlite3
from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import repeat
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from suchlike.photos.dates.order import DateSource, best_date
from suchlike.photos.dates.times import from_seconds, to_seconds
from suchlike.store.tables import companions, metadata
from suchlike.store.tables.folders import StoredFolder, holder, relative

OUTDATED = -2  # A size that no file has, so that indexing takes the file for changed.
_WITH_FOLDERS = """files JOIN directories ON directories.id = directory_id
    JOIN folders ON folders.id = folder_id"""
_TAKEN_FROM = "coalesce(taken_from, iif(contents.taken IS NULL, 'file', 'embedded'))"
_AMONG = "IN (SELECT value FROM json_each(?))"


class StoredFile(NamedTuple):
    id: int
    size: int
    mtime_ns: int
    content_id: int | None
    problem: str | None
    reader: str | None
    taken_from: DateSource | None  # None until this release has dated it.


class Condition(NamedTuple):
    """What a row of `files` must meet, in SQL, and the values for its question marks."""

    sql: str = "1"
    values: tuple[object, ...] = ()

    def both(self, other: "Condition") -> "Condition":
        return Condition(f"{self.sql} AND ({other.sql})", self.values + other.values)


ANY_FILE = Condition()


class PhotoRow(NamedTuple):
    content_id: int
    id: int
    directory_id: int
    folder: bytes
    directory: bytes
    name: bytes
    width: int
    height: int
    taken: int
    taken_from: DateSource
    digest: bytes
    duration: float | None
    size: int
    mtime_ns: int

    @property
    def path(self) -> Path:
        return Path(self.path_text)

    @property
    def path_text(self) -> str:
        return _start_of(self.folder, self.directory) + os.fsdecode(self.name)


@lru_cache(4096)
def _start_of(folder: bytes, directory: bytes) -> str:
    """Of the paths of a directory's files."""
    return os.path.join(join(folder, directory), "")


def join(*parts: bytes) -> Path:
    return Path(os.fsdecode(b"/".join(part.rstrip(b"/") for part in parts if part)) or "/")


def in_directory(connection: sqlite3.Connection, directory_id: int) -> dict[bytes, StoredFile]:
    rows = connection.execute(
        "SELECT name, id, size, mtime_ns, content_id, problem, reader, taken_from FROM files "
        "WHERE directory_id = ?",
        (directory_id,),
    )
    return {row[0]: StoredFile(*row[1:]) for row in rows}


def unchanged_content(
    connection: sqlite3.Connection, folders: Sequence[StoredFolder], path: Path
) -> int | None:
    """The content of an indexed file, if its size and modification time are as they were."""
    if not (file := at_path(connection, folders, path)):
        return None
    try:
        now = path.stat()
    except OSError:
        return None
    same = (file.size, file.mtime_ns) == (now.st_size, clamped(now.st_mtime_ns))
    return file.content_id if same else None


def at_path(
    connection: sqlite3.Connection, folders: Sequence[StoredFolder], path: Path
) -> StoredFile | None:
    if not (folder := holder(folders, path.parent)):
        return None
    row = connection.execute(
        "SELECT files.id, size, mtime_ns, content_id, files.problem, reader, taken_from FROM files "
        "JOIN directories ON directories.id = directory_id "
        "WHERE folder_id = ? AND path = ? AND name = ?",
        (folder.id, relative(path.parent, folder.path), os.fsencode(path.name)),
    ).fetchone()
    return StoredFile(*row) if row else None


def clamped(number: int) -> int:
    """As an integer that SQLite takes, which a time after 2262 is not, and nor are NumPy's."""
    return max(-(2**63), min(int(number), 2**63 - 1))


def save_file(
    connection: sqlite3.Connection,
    place: tuple[int, bytes],
    size: int,
    mtime_ns: int,
    *,
    content_id: int | None = None,
    problem: str | None = None,
    reader: str | None = None,
) -> int:
    """Record the file at `place` (a directory's id and a name) with its content or its problem.

    Returns its id.
    """
    if problem is not None:
        problem = problem.encode(errors="backslashreplace").decode()
    connection.execute(
        """INSERT INTO files (directory_id, name, size, mtime_ns, content_id, problem, reader)
        VALUES (:directory, :name, :size, :mtime, :content, :problem, :reader)
        ON CONFLICT (directory_id, name) DO UPDATE SET size = :size, mtime_ns = :mtime,
            content_id = :content, problem = :problem, reader = :reader""",
        {
            "directory": place[0],
            "name": place[1],
            "size": size,
            "mtime": clamped(mtime_ns),
            "content": content_id,
            "problem": problem,
            "reader": reader,
        },
    )
    query = "SELECT id FROM files WHERE directory_id = ? AND name = ?"
    id = int(connection.execute(query, place).fetchone()[0])
    redate(connection, id)
    metadata.describe(connection, id)
    return id


def redate(connection: sqlite3.Connection, id: int) -> bool:
    """Give a file the best of its dates, and say whether that has changed anything."""
    directory_id, name, mtime_ns, embedded, *before = connection.execute(
        "SELECT directory_id, name, mtime_ns, contents.taken, files.taken, taken_from "
        "FROM files LEFT JOIN contents ON contents.id = content_id WHERE files.id = ?",
        (id,),
    ).fetchone()
    beside = companions.date_at(connection, (directory_id, name))
    taken, source = best_date(
        name, mtime_ns, None if embedded is None else from_seconds(embedded), beside
    )
    now = [to_seconds(taken), source]
    connection.execute("UPDATE files SET taken = ?, taken_from = ? WHERE id = ?", (*now, id))
    return bool(now != before)


def set_embedded_date(connection: sqlite3.Connection, content_id: int, taken: datetime) -> None:
    query = "UPDATE contents SET taken = ? WHERE id = ?"
    connection.execute(query, (to_seconds(taken), content_id))
    for photo in photos_with(connection, [content_id]):
        redate(connection, photo.id)


def outdate(connection: sqlite3.Connection, id: int) -> None:
    """Have indexing take a file for changed, until it has been read again."""
    connection.execute("UPDATE files SET size = ? WHERE id = ?", (OUTDATED, id))


def move_file(connection: sqlite3.Connection, id: int, place: tuple[int, bytes]) -> None:
    connection.execute("UPDATE files SET directory_id = ?, name = ? WHERE id = ?", (*place, id))


def delete_files(connection: sqlite3.Connection, ids: Iterable[int]) -> None:
    connection.executemany("DELETE FROM files WHERE id = ?", ((id,) for id in ids))


def forget_files(connection: sqlite3.Connection, ids: Sequence[int]) -> None:
    """Delete rows outside an indexing, such that the next one notices a file that has come back."""
    holders = f"SELECT directory_id FROM files WHERE id {_AMONG}"
    query = f"UPDATE directories SET signature = NULL WHERE id IN ({holders})"
    connection.execute(query, (json.dumps(ids),))
    delete_files(connection, ids)


def stamps(connection: sqlite3.Connection, ids: Sequence[int]) -> dict[int, tuple[int, int]]:
    """By id, each file's size and modification time when it was indexed."""
    query = f"SELECT id, size, mtime_ns FROM files WHERE id {_AMONG}"
    return {row[0]: row[1:] for row in connection.execute(query, (json.dumps(ids),))}


def directories_to_retry(connection: sqlite3.Connection, reader: str) -> set[int]:
    """Those with a skipped file whose reason may have gone."""
    query = "SELECT directory_id FROM files WHERE content_id IS NULL AND reader IS NOT ?"
    return {id for (id,) in connection.execute(query, (reader,))}


def problems(connection: sqlite3.Connection) -> list[tuple[Path, str]]:
    """Every skipped file and directory, with its reason."""
    rows = connection.execute(
        f"""SELECT folders.path, directories.path, name, files.problem FROM {_WITH_FOLDERS}
            WHERE content_id IS NULL
        UNION ALL SELECT folders.path, directories.path, x'', problem
            FROM directories JOIN folders ON folders.id = folder_id WHERE problem NOT NULL
        ORDER BY 1, 2, 3"""
    )
    return [(join(*row[:3]), row[3]) for row in rows]


def _photos(connection: sqlite3.Connection, clause: str, *values: object) -> list[PhotoRow]:
    rows = connection.execute(
        f"""SELECT content_id, files.id, directory_id, folders.path, directories.path, name,
            width, height, files.taken, {_TAKEN_FROM}, digest, duration, size, mtime_ns
        FROM {_WITH_FOLDERS} JOIN contents ON contents.id = content_id {clause}""",
        values,
    )
    return list(map(tuple.__new__, repeat(PhotoRow), rows))  # `_make` is written in Python.


def photo_by_id(connection: sqlite3.Connection, id: int) -> PhotoRow | None:
    return next(iter(_photos(connection, "WHERE files.id = ?", clamped(id))), None)


def photos_among(connection: sqlite3.Connection, ids: Sequence[int]) -> list[PhotoRow]:
    return _photos(connection, f"WHERE files.id {_AMONG}", json.dumps(ids))


def photos_with(
    connection: sqlite3.Connection, content_ids: Sequence[int], wanted: Condition = ANY_FILE
) -> list[PhotoRow]:
    # The plus keeps SQLite from trying each content with each file that a filter lists.
    clause = f"WHERE content_id {_AMONG} AND +({wanted.sql})"
    return _photos(connection, clause, json.dumps(content_ids), *wanted.values)


def photos_in(
    connection: sqlite3.Connection,
    directory_ids: Sequence[int] | None,
    wanted: Condition = ANY_FILE,
) -> list[PhotoRow]:
    """In the order of their paths. None stands for every directory."""
    sql, values = _inside(directory_ids).both(wanted)
    return _photos(
        connection, f"WHERE {sql} ORDER BY folders.path, directories.path, name", *values
    )


def newest_in(
    connection: sqlite3.Connection,
    directory_ids: Sequence[int] | None,
    wanted: Condition,
    limit: int | None,
) -> tuple[list[PhotoRow], int]:
    """The newest of the wanted photos, and how many there are in all."""
    sql, values = _inside(directory_ids).both(wanted)
    chosen = f"FROM files WHERE {sql} AND +content_id NOT NULL"
    order = f"ORDER BY taken DESC, id DESC LIMIT {clamped(limit)}" if limit else ""
    photos = _photos(connection, f"WHERE files.id IN (SELECT id {chosen} {order})", *values)
    photos.sort(key=attrgetter("taken", "id"), reverse=True)
    if len(photos) != limit:
        return photos, len(photos)
    return photos, connection.execute(f"SELECT count(*) {chosen}", values).fetchone()[0]


def _inside(directory_ids: Sequence[int] | None) -> Condition:
    if directory_ids is None:
        return ANY_FILE
    return Condition(f"directory_id {_AMONG}", (json.dumps(directory_ids),))


def paths_in(
    connection: sqlite3.Connection, directory_ids: Sequence[int] | None, wanted: Condition
) -> tuple[list[int], list[str]]:
    """The contents and the paths of `photos_in`, several times as quickly."""
    directories = connection.execute(
        "SELECT directories.id, folders.path, directories.path FROM directories "
        f"JOIN folders ON folders.id = folder_id WHERE ? OR directories.id {_AMONG} ORDER BY 2, 3",
        (directory_ids is None, json.dumps(directory_ids)),
    )
    query = "SELECT content_id, name, id FROM files WHERE directory_id = ? AND content_id NOT NULL"
    passed = None
    if wanted != ANY_FILE:  # Asked once, since a filter may go through the whole library.
        passed = set(connection.execute(f"SELECT id FROM files WHERE {wanted.sql}", wanted.values))
    content_ids: list[int] = []
    paths: list[str] = []
    for id, *parts in directories.fetchall():
        rows = connection.execute(f"{query} ORDER BY name", (id,)).fetchall()
        if rows := rows if passed is None else [row for row in rows if row[2:] in passed]:
            ids, names, _ = zip(*rows, strict=True)
            content_ids += ids
            start = _start_of(*parts)
            paths += map(start.__add__, os.fsdecode(b"/".join(names)).split("/"))
    return content_ids, paths


def last_id(connection: sqlite3.Connection) -> int:
    """Every file that comes later has a higher id."""
    return int(connection.execute("SELECT max(id) FROM files").fetchone()[0] or 0)


def ids_after(connection: sqlite3.Connection, id: int) -> list[int]:
    query = "SELECT id FROM files WHERE id > ? AND content_id NOT NULL"
    return [later for (later,) in connection.execute(query, (id,))]


def newest_photos(connection: sqlite3.Connection, offset: int, limit: int | None) -> list[PhotoRow]:
    clause = "ORDER BY files.taken DESC, files.id DESC LIMIT ? OFFSET ?"
    return _photos(connection, clause, -1 if limit is None else clamped(limit), clamped(offset))


def newest_shapes(connection: sqlite3.Connection) -> sqlite3.Cursor:
    """Rows of id, width, height, time taken, digest, and a clip's milliseconds or else -1."""
    return connection.execute(
        "SELECT files.id, width, height, files.taken, digest, "
        "CAST(coalesce(1000 * duration, -1) AS INTEGER) FROM files "
        "JOIN contents ON contents.id = content_id ORDER BY files.taken DESC, files.id DESC"
    )


def content_list(
    connection: sqlite3.Connection,
    directory_ids: Sequence[int] | None,
    wanted: Condition = ANY_FILE,
) -> str:
    """The content id of each wanted file in these directories, joined by commas.

    One string is several times faster to fetch than a million rows.
    """
    sql, values = _inside(directory_ids).both(wanted)
    query = f"SELECT coalesce(group_concat(content_id), '') FROM files WHERE {sql}"
    return str(connection.execute(query, values).fetchone()[0])
