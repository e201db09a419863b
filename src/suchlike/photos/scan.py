"""Lists the photos under a folder, without opening any."""

import contextlib
import fnmatch
import os
import re
import stat
import sys
import unicodedata
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from suchlike.errors import InputError
from suchlike.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS

_SEPARATOR = os.fsencode(os.sep)
# Trash, snapshots and thumbnail stores that do not hide behind a leading dot.
_SYSTEM_FOLDERS = frozenset(
    {
        b"@eadir",
        b"@recycle",
        b"@recently-snapshot",
        b"#recycle",
        b"#snapshot",
        b"$recycle.bin",
        b"recycler",
        b"system volume information",
        b"network trash folder",
        b"lost+found",
        b"__macosx",
    }
)


class Listing(NamedTuple):
    """What one directory holds."""

    directory: bytes  # Relative to the root and "/"-separated; b"" for the root.
    photos: list[tuple[bytes, int, int]]  # Name, size and mtime_ns, in no particular order.
    videos: int
    problems: list[tuple[bytes, str]]  # Name and reason, for what only looks like a photo.
    error: str | None  # The directory could not be listed.
    device: int
    # Other names that lead nowhere just now. Each may be a folder on an unplugged drive.
    unreachable: Sequence[bytes] = ()


class _Exclusions:
    """Shell patterns: for a name at any depth or, with a slash, for a path from the root."""

    def __init__(self, root: Path, patterns: Sequence[str]) -> None:
        inside = _fold(root.as_posix()).rstrip("/") + "/"
        self._rules = []
        for pattern in patterns:
            pattern = _fold(pattern.replace(os.sep, "/"))
            if pattern.startswith(inside):
                pattern = "/" + pattern.removeprefix(inside)
            folders_only = pattern.endswith("/")
            whole_path = "/" in pattern.rstrip("/")
            pattern = pattern.removeprefix("./").strip("/")
            # The pattern also stands for itself: brackets are common in folder names.
            match = re.compile(rf"{fnmatch.translate(pattern)}|{re.escape(pattern)}\Z").match
            self._rules.append((match, whole_path, folders_only))

    def cover(self, directory: bytes, name: bytes, is_folder: bool) -> bool:
        path = _fold(os.fsdecode(_join(directory, name)))
        for match, whole_path, folders_only in self._rules:
            if folders_only and not is_folder:
                continue
            # With the leading slash, "*/drafts/*" also covers "drafts" at the top.
            forms = (path, "/" + path) if whole_path else (path.rpartition("/")[2],)
            if any(match(form) for form in forms):
                return True
        return False


def walk(root: Path, exclude: Sequence[str] = (), start: bytes = b"") -> Iterator[Listing]:
    """Every directory under `root`, or under its subdirectory `start`: parents first, each once.

    Links to folders are followed, but a folder that has a real path in `root` keeps that one.
    """
    top = os.fsencode(root)
    exclusions = _Exclusions(root, exclude) if exclude else None
    real_top = os.path.realpath(top)
    inside = os.path.join(real_top, b"")
    seen = set()
    pending = [(start, os.path.realpath(os.path.join(top, start)))]
    links: deque[tuple[bytes, bytes]] = deque()
    while pending or links:
        if pending:
            directory, real = pending.pop()
        else:
            directory, link = links.popleft()
            real = os.path.realpath(link)
            above = os.path.join(real, b"")
            # A link to a folder above is a loop, and would bring in everything beside the root.
            if link.startswith(above) or inside.startswith(above):
                continue
            if real.startswith(inside) and reaches(real[len(inside) :].replace(_SEPARATOR, b"/")):
                continue
        if real in seen:
            continue
        seen.add(real)
        listing, folders, linked = _list(os.path.join(top, directory), directory, exclusions)
        yield listing
        for queue, names in ((pending, sorted(folders, reverse=True)), (links, sorted(linked))):
            queue.extend((_join(directory, name), os.path.join(real, name)) for name in names)


def reaches(directory: bytes, exclude: Sequence[str] = (), root: Path | None = None) -> bool:
    """Whether a walk enters this relative directory. Absolute patterns need the `root`."""
    exclusions = _Exclusions(root or Path("/"), exclude)
    parent = b""
    for name in filter(None, directory.split(b"/")):
        if name[:1] == b"." or name.lower() in _SYSTEM_FOLDERS:
            return False
        if exclusions.cover(parent, name, is_folder=True):
            return False
        parent = _join(parent, name)
    return True


def photo_paths(path: Path) -> list[Path]:
    """A file itself, or the photos under a folder: sorted and absolute."""
    path = Path(os.path.abspath(path))
    try:
        if not stat.S_ISDIR(path.stat().st_mode):
            return [path]
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {describe_failure(error)}") from None
    found = []
    for listing in walk(path):
        if listing.error and not listing.directory:
            raise InputError(f"{path}: {listing.error}")
        folder = path / os.fsdecode(listing.directory)
        found += [folder / os.fsdecode(name) for name, _, _ in listing.photos]
    return sorted(found)


def describe_failure(error: Exception) -> str:
    """The system's own words for a failure, to follow a path and a colon."""
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return text[0].lower() + text[1:]


def _list(
    path: bytes, directory: bytes, exclusions: _Exclusions | None
) -> tuple[Listing, list[bytes], list[bytes]]:
    """One directory's listing, its folders, and its links to folders."""
    try:
        device = os.stat(path).st_dev
        with _entries(path) as entries:
            listing, folders, linked = _sort_out(entries, directory, exclusions)
        # Had the drive gone meanwhile, its files would seem deleted.
        if os.stat(path).st_dev != device:
            raise OSError("its drive went away")
    except OSError as error:
        return Listing(directory, [], 0, [], describe_failure(error), 0), [], []
    return listing._replace(device=device), folders, linked


@contextlib.contextmanager
def _entries(path: bytes) -> Iterator[Iterator[os.DirEntry[str]]]:
    with contextlib.ExitStack() as stack:
        place: int | str = os.fsdecode(path)
        if os.scandir in os.supports_fd:  # The system then looks up one name, not a whole path.
            place = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, place)
        yield stack.enter_context(os.scandir(place))


def _sort_out(
    entries: Iterator[os.DirEntry[str]], directory: bytes, exclusions: _Exclusions | None
) -> tuple[Listing, list[bytes], list[bytes]]:
    photos, problems, unreachable, videos = [], [], [], 0
    folders: list[bytes] = []
    linked: list[bytes] = []
    encoding, errors = sys.getfilesystemencoding(), sys.getfilesystemencodeerrors()
    for entry in entries:
        name = entry.name.encode(encoding, errors)
        if name[0] == 46:  # A leading dot.
            continue
        stem, _, extension = name.rpartition(b".")
        extension = extension.lower() if stem else b""
        is_photo = extension in PHOTO_EXTENSIONS
        try:
            is_file = entry.is_file()
            is_folder = not is_file and stat.S_ISDIR(entry.stat().st_mode)
            if exclusions and exclusions.cover(directory, name, is_folder):
                continue
            if is_file:
                if is_photo:
                    status = entry.stat()
                    photos.append((name, status.st_size, status.st_mtime_ns))
                elif extension in VIDEO_EXTENSIONS:
                    videos += 1
            elif is_folder:
                if name.lower() not in _SYSTEM_FOLDERS:
                    (linked if _is_link(entry) else folders).append(name)
            elif is_photo:
                problems.append((name, "not a regular file"))
        except OSError as error:
            if name.lower() in _SYSTEM_FOLDERS or (
                exclusions and exclusions.cover(directory, name, not is_photo)
            ):
                continue
            gone = isinstance(error, FileNotFoundError)
            if gone and not entry.is_symlink():
                continue  # Deleted since the directory was read.
            if is_photo:
                reason = "a link to a file that is missing" if gone else describe_failure(error)
                problems.append((name, reason))
            else:
                unreachable.append(name)
    return Listing(directory, photos, videos, problems, None, 0, unreachable), folders, linked


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":  # Junctions can loop too.
        return bool(entry.stat(follow_symlinks=False).st_reparse_tag)
    return entry.is_symlink()


def _join(directory: bytes, name: bytes) -> bytes:
    return directory + b"/" + name if directory else name


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
