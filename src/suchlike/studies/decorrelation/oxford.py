"""The ground-truth layout of Oxford5k and Paris6k (Philbin et al.)."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from suchlike.errors import InputError
from suchlike.photos.geometry import Box
from suchlike.studies.listings import name_skipped, read_lines

_SUFFIX = "_query.txt"
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_QUERY = re.compile(r"(.+?)" + rf"[\s;\"]+({_NUMBER})" * 4)
_QUERY_WITH_COMMAS = re.compile(r"([^,]+?)" + rf"[\s\"]*,[\s\"]*({_NUMBER})" * 4)


class LandmarkQuery(NamedTuple):
    """The numbers are rows of the photos that `read_queries` was given."""

    name: str
    file: Path
    photo: int
    box: Box
    positives: frozenset[int]
    junk: frozenset[int]


def read_queries(folder: Path, photos: Sequence[Path]) -> list[LandmarkQuery]:
    """Every NAME_query.txt under `folder`, with its NAME_good, NAME_ok and NAME_junk.txt."""
    files = _query_files(folder)
    names = _Names(photos)
    queries, problems = [], []
    for name, file in files.items():
        photo_name, box = _read_query(file)
        good, ok, junk = (
            names.rows(file.with_name(f"{name}_{part}.txt")) for part in ("good", "ok", "junk")
        )
        if (photo := names.row(photo_name, file)) is None:
            problems.append(f"the query {name}: there is no photo named {photo_name}")
        else:
            queries.append(LandmarkQuery(name, file, photo, box, (good | ok) - junk, junk))
    if not queries:
        raise InputError(f"No query in {folder} has its photo. For one, {problems[0]}.")
    name_skipped([*problems, *names.unknown.values()])
    return queries


def _query_files(folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    seen = set()
    for directory, children, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(directory)) in seen:
            children.clear()
            continue
        seen.add(real)
        children[:] = sorted(child for child in children if not child.startswith("."))
        for name in names:
            if name.endswith(_SUFFIX) and not name.startswith("."):
                path = Path(directory, name)
                if (first := found.setdefault(name.removesuffix(_SUFFIX), path)) != path:
                    raise InputError(f"{first} and {path} are one query. Use --groundtruth.")
    if not found:
        raise InputError(
            f"{folder} has no file named like all_souls_1{_SUFFIX}. "
            "If the ground truth is elsewhere, name its folder with --groundtruth."
        )
    return dict(sorted(found.items()))


def _read_query(file: Path) -> tuple[str, Box]:
    lines = [line for _, line in read_lines(file)]
    text = lines[0] if len(lines) == 1 else ""
    match = _QUERY.fullmatch(text) or _QUERY_WITH_COMMAS.fullmatch(text)
    corners = [float(number) for number in match.groups()[1:]] if match else []
    if not match or not all(map(math.isfinite, corners)):
        raise InputError(
            f"{file} must hold one line: a photo's name, then left, top, right and bottom, "
            f"such as 'tower_07 68.2 17 324 477.9'. It holds {' / '.join(lines)[:80]!r}."
        )
    left, top, right, bottom = map(round, corners)
    if right <= left or bottom <= top:
        raise InputError(f"{file}: the box is empty. Its numbers are left, top, right and bottom.")
    return match[1], Box(left, top, right - left, bottom - top)


class _Names:
    """The ground truth names a photo without its folder and extension."""

    def __init__(self, photos: Sequence[Path]) -> None:
        self._photos = photos
        self._rows: dict[str, list[int]] = defaultdict(list)
        for row, photo in enumerate(photos):
            self._rows[photo.stem].append(row)
            self._rows[photo.name].append(row)
        self.unknown: dict[str, str] = {}

    def row(self, name: str, file: Path) -> int | None:
        # Oxford's queries carry a prefix that the files lack.
        rows = self._rows.get(name) or self._rows.get(name.removeprefix("oxc1_"))
        if rows and len(rows) > 1:
            first, second = (self._photos[row] for row in rows[:2])
            raise InputError(f"{file} names {name}, which could be {first} or {second}.")
        return rows[0] if rows else None

    def rows(self, file: Path) -> frozenset[int]:
        rows = set()
        for number, name in read_lines(file):
            if (row := self.row(name, file)) is None:
                self.unknown.setdefault(
                    name, f"{file}, line {number}: no photo is named {name[:80]}"
                )
            else:
                rows.add(row)
        return frozenset(rows)
