"""What one directory holds: photos, videos, folders, and names that lead nowhere."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from suchlike.errors import describe_failure
from suchlike.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from suchlike.photos.scanning.exclusions import SYSTEM_FOLDERS, Exclusions
from suchlike.photos.scanning.stamps import Batch, Stamp, Stamper


class Listing(NamedTuple):
    """What one directory holds."""

    directory: bytes  # Relative to the root and "/"-separated; b"" for the root.
    photos: list[Stamp]  # In no particular order.
    videos: int
    problems: list[tuple[bytes, str]]  # Name and reason, for what only looks like a photo.
    error: str | None  # The directory could not be listed.
    device: int
    # Other names that lead nowhere just now. Each may be a folder on an unplugged drive.
    unreachable: Sequence[bytes] = ()


class Directory:
    """One that has been read, but whose photos' stamps may be on their way still."""

    def __init__(
        self, path: bytes, directory: bytes, exclusions: Exclusions | None, stamper: Stamper
    ) -> None:
        self.folders: list[bytes] = []
        self.linked: list[bytes] = []
        self.error: str | None = None
        self._path = path
        self._directory = directory
        self._exclusions = exclusions
        self._stamper = stamper
        self._batches: list[Batch] = []
        self._videos = 0
        self._problems: list[tuple[bytes, str]] = []
        self._unreachable: list[bytes] = []
        try:
            self._device = os.stat(path).st_dev
            with _entries(path) as entries:
                self._batches = stamper.begin(path, *self._sort_out(entries))
        except OSError as error:
            self.error = describe_failure(error)

    def is_ready(self) -> bool:
        return all(batch.done for batch in self._batches)

    def listing(self) -> Listing:
        self._stamper.finish(self._batches)
        try:
            # Had the drive gone meanwhile, its files would seem deleted.
            if not self.error and os.stat(self._path).st_dev != self._device:
                self.error = "its drive went away"
        except OSError as error:
            self.error = describe_failure(error)
        if self.error:
            return Listing(self._directory, [], 0, [], self.error, 0)
        photos, problems = [], self._problems
        for batch in self._batches:
            photos += batch.stamps
            problems += [
                (name, describe_failure(failure))
                for name, failure in batch.failures
                if not isinstance(failure, FileNotFoundError)  # Deleted since it was listed.
            ]
        return Listing(
            self._directory, photos, self._videos, problems, None, self._device, self._unreachable
        )

    def _sort_out(
        self, entries: Iterator[os.DirEntry[str]]
    ) -> tuple[list[bytes], list[os.DirEntry[str]]]:
        """Note what each entry is, and return the photos with their names."""
        names, photos, exclusions = [], [], self._exclusions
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
                if exclusions and exclusions.cover(self._directory, name, is_folder):
                    continue
                if is_file:
                    if is_photo:
                        names.append(name)
                        photos.append(entry)
                    elif extension in VIDEO_EXTENSIONS:
                        self._videos += 1
                elif is_folder:
                    if name.lower() not in SYSTEM_FOLDERS:
                        (self.linked if _is_link(entry) else self.folders).append(name)
                elif is_photo:
                    self._problems.append((name, "not a regular file"))
            except OSError as error:
                self._note_failure(name, entry, error, is_photo)
        return names, photos

    def _note_failure(
        self, name: bytes, entry: os.DirEntry[str], error: OSError, is_photo: bool
    ) -> None:
        if name.lower() in SYSTEM_FOLDERS or (
            self._exclusions and self._exclusions.cover(self._directory, name, not is_photo)
        ):
            return
        gone = isinstance(error, FileNotFoundError)
        if gone and not entry.is_symlink():
            return  # Deleted since the directory was read.
        if is_photo:
            reason = "a link to a file that is missing" if gone else describe_failure(error)
            self._problems.append((name, reason))
        else:
            self._unreachable.append(name)


@contextlib.contextmanager
def _entries(path: bytes) -> Iterator[Iterator[os.DirEntry[str]]]:
    with contextlib.ExitStack() as stack:
        place: int | str = os.fsdecode(path)
        if os.scandir in os.supports_fd:  # The system then looks up one name, not a whole path.
            place = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, place)
        yield stack.enter_context(os.scandir(place))


def _is_link(entry: os.DirEntry[str]) -> bool:
    if sys.platform == "win32":  # Junctions can loop too.
        return bool(entry.stat(follow_symlinks=False).st_reparse_tag)
    return entry.is_symlink()
