"""Which directories of the library's folders need a look, from events and from polling."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from suchlike.library.upkeep.folders import Part
from suchlike.library.watching.events import Events
from suchlike.library.watching.polling import DirectoryStamps, Pace, stamp_of
from suchlike.library.watching.settling import Settling
from suchlike.photos.formats import PHOTO_EXTENSIONS, VIDEO_EXTENSIONS
from suchlike.photos.scanning.directory import COMPANION_EXTENSIONS
from suchlike.store.database import Database
from suchlike.store.location import network_type
from suchlike.store.tables import files, folders
from suchlike.store.tables.folders import StoredFolder

_POLL_SECONDS = 1.5
_EXTENSIONS = PHOTO_EXTENSIONS | VIDEO_EXTENSIONS | COMPANION_EXTENSIONS


class Lookout:
    """Polling runs beside the events, which miss a drive's return and drop some in a flood."""

    def __init__(self, database: Database, settling: Settling, *, poll: bool) -> None:
        self.folders: list[StoredFolder] = []
        self._database = database
        self._settling = settling
        self._poll_only = poll
        self._generation: int | None = None
        self._places: dict[str, tuple[int, bytes]] = {}  # A folder's id and a directory in it.
        self._stamps = DirectoryStamps()
        self._pace = Pace()
        self._roots: dict[Path, tuple[int, ...]] = {}  # Those that are there, by their identity.
        self._silent: list[Path] = []
        self._events: Events | None = None
        self._ours: dict[str, tuple[int, ...] | None] = {}  # Stamps of the last files written.
        self._poll()

    @property
    def hears_all(self) -> bool:
        """Whether a change inside a file would be reported."""
        return bool(self._events and not self._events.failed and not self._silent)

    def close(self) -> None:
        if self._events:
            self._events.close()

    def changed(self) -> set[str]:
        """The directories in which something may have changed since the last call."""
        changed = self._settling.ripened()
        if self._pace.is_due(_POLL_SECONDS):
            with self._pace.timing():
                changed |= self._poll()
        for path in self._events.take() if self._events else ():
            if self._matters(path):
                changed.add(os.path.dirname(path))
        return {directory for directory in changed if directory in self._places}

    def parts(self, directories: Iterable[str]) -> list[Part]:
        self.follow_library()
        by_folder = defaultdict(set)
        for id, inside in filter(None, map(self._places.get, directories)):
            by_folder[id].add(inside)
        return [Part(one, b"", by_folder[one.id]) for one in self.folders if one.id in by_folder]

    def follow_library(self) -> None:
        """Take up the folders and directories that any command has added since."""
        with self._database.read() as connection:
            generation = self._database.settings()["generation"]
            if generation == self._generation:
                return
            self._generation, self.folders = generation, folders.all_folders(connection)
            self._places = {
                str(files.join(os.fsencode(folder.path), inside)): (folder.id, inside)
                for folder in self.folders
                for inside in (b"", *folders.directories(connection, folder.id))
            }
        self._stamps.follow(self._places)

    def overlook(self, written: Iterable[Path]) -> None:
        """These files are our own work, and no news."""
        self._ours = {path: stamp_of(path) for path in map(str, written)}
        if self.hears_all:  # Or else a photo that came at the same moment would be missed.
            self._stamps.renew(set(map(os.path.dirname, self._ours)))

    def _matters(self, path: str) -> bool:
        if path in self._ours and stamp_of(path) == self._ours[path]:
            return False
        if path in self._settling or os.path.basename(path).startswith("."):
            return False
        extension = os.fsencode(path.rpartition(".")[2].lower())
        return extension in _EXTENSIONS or path in self._places or os.path.isdir(path)

    def _poll(self) -> set[str]:
        self.follow_library()
        roots = {one.path: stamp[:2] for one in self.folders if (stamp := stamp_of(str(one.path)))}
        if roots != self._roots and not self._poll_only:
            self._listen(roots)
        return self._stamps.changed()

    def _listen(self, roots: dict[Path, tuple[int, ...]]) -> None:
        """Anew each time, since events end with the drive that they came from."""
        self.close()
        silent = [root for root in roots if network_type(root)]
        for root in silent:
            if root not in self._silent:
                logging.getLogger("suchlike").info("%s is on the network, so it is polled.", root)
        self._roots, self._silent = roots, silent
        local = [root for root in roots if root not in silent]
        self._events = Events(local) if local else None
