"""Why a copy that is not the keeper must stay all the same."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from suchlike.errors import InputError
from suchlike.library.duplicates.reports import Copy, DuplicateSet
from suchlike.photos.formats import RAW_EXTENSIONS, VIDEO_EXTENSIONS

# What editors, phones and Google Takeout write beside a photo.
_SIDECARS = frozenset({"aae", "arp", "dop", "json", "on1", "pp3", "txt", "xml", "xmp"})
# The other half of a RAW and JPEG pair, or of a Live Photo.
_PARTNERS = frozenset(map(os.fsdecode, RAW_EXTENSIONS | VIDEO_EXTENSIONS))
_TAKEOUT = ".supplemental-metadata"


class Holds:
    """It remembers the folders that it has listed, so make one for each job."""

    def __init__(self) -> None:
        self._listing = lru_cache(4096)(_companions_by_stem)

    def set_of(self, copies: Sequence[Copy]) -> DuplicateSet:
        """With the first as the keeper."""
        keeper = replace(copies[0], held=None)
        others = (replace(copy, held=self.reason(copy, keeper)) for copy in copies[1:])
        return DuplicateSet((keeper, *others))

    def reason(self, copy: Copy, keeper: Copy) -> str | None:
        if copy._pinned:
            return copy._pinned
        if copy._state and keeper._state:
            if copy._state.identity == keeper._state.identity:
                return "it is the keeper under another name"
            if copy._state.link:
                return "it is only a link"
            if copy._state.names > 1:
                return "it has other names, as hard links"
        try:
            kept = self._companions(keeper.path)
            for companion in self._companions(copy.path):
                if not any(_alike(companion, other) for other in kept):
                    kind = "sidecar" if _extension(companion) in _SIDECARS else "partner"
                    return f"the keeper lacks its {kind} {companion.name}"
        except OSError as error:
            return f"its sidecars cannot be checked ({error.strerror})"
        return None

    def _companions(self, photo: Path) -> list[Path]:
        listing = self._listing(photo.parent)
        names = [
            name for stem in (photo.name, photo.stem) for name in listing.get(stem.lower(), ())
        ]
        return [photo.parent / name for name in names if name != photo.name]


def with_keeper(found: DuplicateSet, keep: Path) -> DuplicateSet:
    if keep not in found.paths:
        raise InputError(f"{keep} is not in the set of {found.keep}.")
    copies = sorted(found.copies, key=lambda copy: copy.path != keep)
    return replace(found, copies=tuple(copies)) if found.similar else Holds().set_of(copies)


def _companions_by_stem(folder: Path) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in sorted(os.listdir(folder)):
        stem, _, extension = name.lower().rpartition(".")
        if extension in _SIDECARS or extension in _PARTNERS:
            found[stem.removesuffix(_TAKEOUT)].append(name)
    return found


def _alike(one: Path, other: Path) -> bool:
    if _extension(one) != _extension(other):
        return False
    if _extension(one) in _PARTNERS:  # It is large, and is not what goes to the trash.
        return one.stat().st_size == other.stat().st_size
    return filecmp.cmp(one, other, shallow=False)


def _extension(path: Path) -> str:
    return path.suffix[1:].lower()
