"""What a walk passes over: the user's patterns, and the folders that systems keep."""

import fnmatch
import os
import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

# Trash, snapshots and thumbnail stores that do not hide behind a leading dot.
SYSTEM_FOLDERS = frozenset(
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


class Exclusions:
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
        path = _fold(os.fsdecode(joined(directory, name)))
        for match, whole_path, folders_only in self._rules:
            if folders_only and not is_folder:
                continue
            # With the leading slash, "*/drafts/*" also covers "drafts" at the top.
            forms = (path, "/" + path) if whole_path else (path.rpartition("/")[2],)
            if any(match(form) for form in forms):
                return True
        return False


def joined(directory: bytes, name: bytes) -> bytes:
    return directory + b"/" + name if directory else name


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()
