"""Lists the photos under a folder, without opening any."""

import os
import stat
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from suchlike.errors import InputError, describe_failure
from suchlike.photos.scanning.directory import Directory, Listing
from suchlike.photos.scanning.exclusions import SYSTEM_FOLDERS, Exclusions, joined
from suchlike.photos.scanning.stores import among_previews, is_previews, keeps_photos_apart
from suchlike.photos.videos.files import is_live_photo, stills_beside

_SEPARATOR = os.fsencode(os.sep)


def walk(
    root: Path,
    exclude: Sequence[str] = (),
    start: bytes = b"",
    *,
    previews: bool = False,
    videos: bool = False,
    peek: bool = False,
    enters: Callable[[bytes], bool] | None = None,
) -> Iterator[Listing]:
    """Every directory under `root`, or under its subdirectory `start`: parents first, each once.

    Links to folders are followed, but a folder that has a real path in `root` keeps that one.
    The folders in which other photo programs keep their previews are entered only with `previews`.
    With `videos`, clips are listed as photos. A directory that `enters` refuses is passed over.
    With `peek`, each listing ends at its first photo or video.
    """
    top = os.fsencode(root)
    exclusions = Exclusions(root, exclude) if exclude else None
    real_top = os.path.realpath(top)
    inside = os.path.join(real_top, b"")
    seen = set()
    pending = [(start, os.path.realpath(os.path.join(top, start)))]
    links: deque[tuple[bytes, bytes]] = deque()
    while pending or links:
        if pending:
            directory, real = pending.pop()
            is_passed = among_previews if directory == start else is_previews
        else:
            directory, link = links.popleft()
            real, is_passed = os.path.realpath(link), among_previews
            above = os.path.join(real, b"")
            # A link to a folder above is a loop, and would bring in everything beside the root.
            if link.startswith(above) or inside.startswith(above):
                continue
            if real.startswith(inside) and reaches(real[len(inside) :].replace(_SEPARATOR, b"/")):
                continue
        if real in seen or (not previews and is_passed(os.fsdecode(real))):
            continue
        seen.add(real)
        if enters and not enters(directory):
            continue
        found = Directory(os.path.join(top, directory), directory, exclusions, videos, peek)
        loose = not previews and keeps_photos_apart(os.fsdecode(real))
        yield found.listing._replace(photos=[]) if loose else found.listing
        if found.listing.error:
            continue
        folders, linked = sorted(found.folders, reverse=True), sorted(found.linked)
        for queue, names in ((pending, folders), (links, linked)):
            queue.extend((joined(directory, name), os.path.join(real, name)) for name in names)


def reaches(directory: bytes, exclude: Sequence[str] = (), root: Path | None = None) -> bool:
    """Whether a walk enters this relative directory. Absolute patterns need the `root`."""
    exclusions = Exclusions(root or Path("/"), exclude)
    parent = b""
    for name in filter(None, directory.split(b"/")):
        if name[:1] == b"." or name.lower() in SYSTEM_FOLDERS:
            return False
        if exclusions.cover(parent, name, is_folder=True):
            return False
        parent = joined(parent, name)
    return True


def photo_paths(path: Path, *, videos: bool = False) -> list[Path]:
    """A file itself, or the photos under a folder: sorted and absolute."""
    path = Path(os.path.abspath(path))
    try:
        if not stat.S_ISDIR(path.stat().st_mode):
            return [path]
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {describe_failure(error)}") from None
    found = []
    previews = among_previews(os.path.realpath(path))  # If asked for.
    for listing in walk(path, previews=previews, videos=videos):
        if listing.error and not listing.directory:
            raise InputError(f"{path}: {listing.error}")
        folder = path / os.fsdecode(listing.directory)
        files = {name: folder / os.fsdecode(name) for name, _, _ in listing.photos}
        live = {name for name in stills_beside(files) if is_live_photo(files[name])}
        found += [file for name, file in files.items() if name not in live]
    return sorted(found)
