"""Folders that other photo programs keep for themselves: their previews, and where not to write.

Every path here is a real one, with its links resolved.
"""

import os
from pathlib import Path
from typing import NamedTuple

_APPLE = ".photoslibrary"
_APPLE_PHOTOS = ("originals", "masters")  # The second until macOS 10.14.
_LIGHTROOM = ".lrdata"
_IMMICH_MARK = ".immich"
_IMMICH_PREVIEWS = ("thumbs", "encoded-video")
_IMMICH_FOLDERS = (*_IMMICH_PREVIEWS, "library", "upload", "profile", "backups")


class Store(NamedTuple):
    path: Path
    program: str


def store_around(folder: Path) -> Store | None:
    """The store that `folder` is, or lies in. Nothing may be written there."""
    for up in (folder, *folder.parents):
        if up.name.lower().endswith(_APPLE):
            return Store(up, "Apple Photos")
        if up.name.lower().endswith(_LIGHTROOM):
            return Store(up, "Lightroom")
        if _is_immichs(up):
            return Store(up, "Immich")
    return None


def is_previews(folder: str) -> bool:
    """Whether this very folder is one of a program's own making, and so holds no originals."""
    above, name = os.path.split(folder)
    name = name.lower()
    if keeps_photos_apart(above):
        return name not in _APPLE_PHOTOS
    return name.endswith(_LIGHTROOM) or (name in _IMMICH_PREVIEWS and _is_immichs(Path(folder)))


def keeps_photos_apart(folder: str) -> bool:
    """Whether it is a store whose photos are all in one folder inside it."""
    return folder.lower().endswith(_APPLE)


def among_previews(folder: str) -> bool:
    """Whether `folder`, or one above it, is such a folder."""
    return any(is_previews(str(up)) for up in (Path(folder), *Path(folder).parents))


def _is_immichs(folder: Path) -> bool:
    # Immich marks each of its folders, but a copy or a mount may lack some of the marks.
    places = [folder]
    if folder.name in _IMMICH_FOLDERS:
        places += [folder.parent, *(folder.parent / name for name in _IMMICH_FOLDERS)]
    return any(os.path.isfile(place / _IMMICH_MARK) for place in places)
