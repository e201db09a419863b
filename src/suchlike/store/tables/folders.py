"""The library's folders, and the directories inside them."""

import json
import os
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

# A directory's `mount`, if it is not 0: when it was last seen with photos, it was...
ON_OTHER_DRIVE = 1  # ...on another drive than its parent,
BY_LINK = 2  # ...or else a link to a folder.
_BEING_INDEXED = b""  # As a signature.


class StoredFolder(NamedTuple):
    id: int
    path: Path
    exclude: tuple[str, ...]
    videos: bool  # Its clips are indexed too.


class DirectoryRow(NamedTuple):
    id: int
    signature: bytes | None
    mount: int
    photos: int
    problem: str | None


def all_folders(connection: sqlite3.Connection) -> list[StoredFolder]:
    """Parents come before the folders inside them."""
    rows = connection.execute("SELECT id, path, exclude, with_videos FROM folders ORDER BY path")
    return [
        StoredFolder(id, Path(os.fsdecode(path)), tuple(json.loads(exclude)), bool(videos))
        for id, path, exclude, videos in rows
    ]


def holder(folders: Sequence[StoredFolder], path: Path) -> StoredFolder | None:
    """The innermost folder that is `path` or holds it."""
    return next((folder for folder in reversed(folders) if path.is_relative_to(folder.path)), None)


def relative(path: Path, folder: Path) -> bytes:
    """A directory's path as it is stored."""
    return b"/".join(map(os.fsencode, path.relative_to(folder).parts))


def is_under(directory: bytes, top: bytes) -> bool:
    return not top or directory == top or directory.startswith(top + b"/")


def save_folder(
    connection: sqlite3.Connection, path: Path, exclude: Sequence[str], videos: bool = False
) -> StoredFolder:
    """Add a folder or set its choices. It takes over what an outer folder had indexed there."""
    outer = holder(all_folders(connection), path)
    connection.execute(
        "INSERT INTO folders (path, exclude, with_videos) VALUES (?, ?, ?) "
        "ON CONFLICT (path) DO UPDATE "
        "SET exclude = excluded.exclude, with_videos = excluded.with_videos",
        (os.fsencode(path), json.dumps(list(exclude)), videos),
    )
    folder = next(folder for folder in all_folders(connection) if folder.path == path)
    if outer and outer.id != folder.id:
        top = relative(path, outer.path)
        connection.executemany(
            "UPDATE directories SET folder_id = ?, path = ? WHERE id = ?",
            [
                (folder.id, inside[len(top) + 1 :], directory.id)
                for inside, directory in directories(connection, outer.id, top).items()
            ],
        )
    return folder


def move_folder(connection: sqlite3.Connection, id: int, path: Path) -> None:
    connection.execute("UPDATE folders SET path = ? WHERE id = ?", (os.fsencode(path), id))


def delete_folder(connection: sqlite3.Connection, id: int) -> None:
    connection.execute("DELETE FROM folders WHERE id = ?", (id,))


def totals(connection: sqlite3.Connection) -> dict[int, tuple[int, int]]:
    """The numbers of photos and videos, by folder id."""
    rows = connection.execute(
        "SELECT folders.id, total(photos), total(videos) FROM folders "
        "LEFT JOIN directories ON folder_id = folders.id GROUP BY folders.id"
    )
    return {id: (int(photos), int(videos)) for id, photos, videos in rows}


def directories(
    connection: sqlite3.Connection, folder_id: int, top: bytes = b""
) -> dict[bytes, DirectoryRow]:
    """A folder's directories at and under `top`, by path, parents first."""
    rows = connection.execute(
        "SELECT path, id, signature, mount, photos, problem FROM directories "
        "WHERE folder_id = ? AND path >= ? AND (? OR path < ?) ORDER BY path",
        (folder_id, top, not top, top + b"0"),  # "0" is the byte after "/".
    )
    return {row[0]: DirectoryRow(*row[1:]) for row in rows if is_under(row[0], top)}


def directories_within(connection: sqlite3.Connection, path: Path) -> list[int]:
    """The ids of all directories at and under `path`, whichever folder they belong to."""
    return [directory.id for directory in _within(connection, path)]


def photos_within(connection: sqlite3.Connection, path: Path) -> int:
    return sum(directory.photos for directory in _within(connection, path))


def _within(connection: sqlite3.Connection, path: Path) -> Iterator[DirectoryRow]:
    for folder in all_folders(connection):
        if folder.path.is_relative_to(path):
            yield from directories(connection, folder.id).values()
        elif path.is_relative_to(folder.path):
            yield from directories(connection, folder.id, relative(path, folder.path)).values()


def open_directory(
    connection: sqlite3.Connection, folder_id: int, path: bytes, problem: str | None
) -> int:
    """Make a directory's row if need be, note that its files are in doubt, and return its id."""
    connection.execute(
        "INSERT INTO directories (folder_id, path, signature, problem) VALUES (?, ?, ?, ?) "
        "ON CONFLICT (folder_id, path) DO UPDATE "
        "SET signature = excluded.signature, problem = excluded.problem",
        (folder_id, path, None if problem else _BEING_INDEXED, problem),
    )
    query = "SELECT id FROM directories WHERE folder_id = ? AND path = ?"
    return int(connection.execute(query, (folder_id, path)).fetchone()[0])


def seal_directory(
    connection: sqlite3.Connection, id: int, signature: bytes | None, videos: int
) -> None:
    """Note that a directory's files agree with the listing that has this signature."""
    connection.execute(
        "UPDATE directories SET signature = ?, videos = ? WHERE id = ?", (signature, videos, id)
    )


def set_other_formats(connection: sqlite3.Connection, id: int, counts: Mapping[str, int]) -> None:
    query = "UPDATE directories SET other_formats = ? WHERE id = ?"
    connection.execute(query, (json.dumps(counts) if counts else None, id))


def other_formats(connection: sqlite3.Connection, within: Sequence[Path] = ()) -> dict[str, int]:
    """How many pictures of each extension have no reader, the commonest first."""
    rows = connection.execute(
        "SELECT id, other_formats FROM directories WHERE other_formats NOT NULL"
    ).fetchall()
    ids = {id for path in within if rows for id in directories_within(connection, path)}
    counts: Counter[str] = Counter()
    for id, text in rows:
        if not within or id in ids:
            counts.update(json.loads(text))
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def set_mount(connection: sqlite3.Connection, folder_id: int, path: bytes, mount: int) -> None:
    query = "UPDATE directories SET mount = ? WHERE folder_id = ? AND path = ?"
    connection.execute(query, (mount, folder_id, path))


def mounts(connection: sqlite3.Connection, folder_id: int) -> dict[bytes, int]:
    """The `mount` of each directory that has one, parents first."""
    query = "SELECT path, mount FROM directories WHERE folder_id = ? AND mount ORDER BY path"
    return dict(connection.execute(query, (folder_id,)))


def finished(connection: sqlite3.Connection) -> set[int]:
    """The ids of the folders whose latest indexing came to its end."""
    query = "SELECT folder_id FROM directories GROUP BY folder_id HAVING NOT max(signature IS ?)"
    return {id for (id,) in connection.execute(query, (_BEING_INDEXED,))}


def delete_directories(connection: sqlite3.Connection, ids: Sequence[int]) -> None:
    connection.executemany("DELETE FROM directories WHERE id = ?", [(id,) for id in ids])


def absorb(connection: sqlite3.Connection, outer: StoredFolder, inner: StoredFolder) -> None:
    """Make one folder an ordinary part of another that holds it."""
    top = relative(inner.path, outer.path)
    # Until it is seen with photos again, its top counts as a mount point, and so is kept if empty.
    connection.executemany(
        "UPDATE directories SET folder_id = ?, path = ?, mount = ? WHERE id = ?",
        [
            (
                outer.id,
                top + b"/" + path if path else top,
                directory.mount or not path,
                directory.id,
            )
            for path, directory in directories(connection, inner.id).items()
        ],
    )
    delete_folder(connection, inner.id)
