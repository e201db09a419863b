"""What the folder chooser shows: the names of folders, and never of files."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from platformdirs import user_pictures_path

from suchlike.errors import InputError


def parse_path(text: str) -> Path:
    """A whole path as typed, or a `file:` URI, which can also hold names that are not UTF-8."""
    if text.startswith("file:"):
        uri = urlsplit(text)
        text = os.fsdecode(unquote_to_bytes(uri.path))
        if sys.platform == "win32":
            text = f"//{uri.netloc}{text}" if uri.netloc else text.removeprefix("/")
    path = os.path.expanduser(text)
    if "\0" in path or not os.path.isabs(path):
        raise InputError(f"Give the folder's whole path, such as {user_pictures_path()}.")
    return Path(os.path.normpath(path))


def subfolders(folder: Path) -> list[Path]:
    """The folders in `folder`, by name, without the hidden ones."""
    try:
        with os.scandir(folder) as entries:
            names = [e.name for e in entries if not e.name.startswith(".") and os.path.isdir(e)]
    except (FileNotFoundError, NotADirectoryError) as error:
        raise InputError(f"There is no folder {folder}.") from error
    except OSError as error:
        raise InputError(f"Cannot open {folder}: {error.strerror or error}.") from error
    return [folder / name for name in sorted(names, key=str.casefold)]


def places() -> list[Path]:
    """Where photos usually are: pictures, home, mounted drives, and the top of the disk."""
    home = Path.home()
    found = [user_pictures_path(), home]
    if sys.platform == "win32":
        found += [Path(f"{letter}:\\") for letter in "CDEFGHIJKLMNOPQRSTUVWXYZ"]
    else:
        for mounts in ("/Volumes", f"/media/{home.name}", f"/run/media/{home.name}", "/mnt"):
            with suppress(InputError):
                found += subfolders(Path(mounts))
        found.append(Path("/"))
    return [path for path in dict.fromkeys(found) if os.path.isdir(path)]
