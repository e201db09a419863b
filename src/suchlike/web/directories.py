"""What the folder chooser shows: the names of folders, and never of files."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from fastapi import HTTPException
from platformdirs import user_pictures_path

from suchlike.errors import InputError


def parse_path(text: str) -> Path:
    """A whole path as typed, or a `file:` URI, which can also hold names that are not UTF-8."""
    with suppress(ValueError):  # A malformed URI, or characters that no file's name can have.
        path = os.path.expanduser(_from_uri(text) if text.startswith("file:") else text)
        if b"\0" not in os.fsencode(path) and os.path.isabs(path):
            return Path(os.path.normpath(path))
    raise InputError(f"Give the folder's whole path, such as {user_pictures_path()}.")


def _from_uri(text: str) -> str:
    uri = urlsplit(text)
    path = os.fsdecode(unquote_to_bytes(uri.path))
    if sys.platform == "win32":
        path = f"//{uri.netloc}{path}" if uri.netloc else path.removeprefix("/")
    return path


def subfolders(folder: Path) -> list[Path]:
    """The folders in `folder`, by name, without the hidden ones."""
    try:
        with os.scandir(folder) as entries:
            names = [e.name for e in entries if not e.name.startswith(".") and os.path.isdir(e)]
    except (FileNotFoundError, NotADirectoryError) as error:
        raise HTTPException(404, f"There is no folder {folder}.") from error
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
            with suppress(HTTPException, InputError):
                found += subfolders(Path(mounts))
        found.append(Path("/"))
    return [path for path in dict.fromkeys(found) if os.path.isdir(path)]
