"""Checks of what callers pass in, made before anything is changed."""

import math
import os
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeAlias

from suchlike.errors import InputError
from suchlike.library.records import Example, Zoom
from suchlike.photos.scanning.scan import photo_paths
from suchlike.store.location import absolute

PathLike: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = PathLike | Iterable[PathLike]
Examples: TypeAlias = PathLike | Example | Iterable[PathLike | Example]


def as_list(given: object) -> list[Any]:
    """One thing or several, as a list."""
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        return list(given)
    return [given]


def checked_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{path!r} is not a path.")
    if not os.fspath(path) or "\0" in os.fspath(path):
        raise InputError(f"{os.fspath(path)!r} is not a path.")
    return absolute(path)


def checked_pattern(pattern: PathLike) -> str:
    if not isinstance(pattern, str | os.PathLike):
        raise InputError(f"{pattern!r} is not a pattern to exclude.")
    return os.fspath(pattern)


def unfold(paths: Sequence[Path]) -> list[Path]:
    """The photos that these files and folders stand for, each once."""
    if not paths:
        raise InputError("Give at least one photo or folder.")
    found = []
    for path in paths:
        if not (inside := photo_paths(path)):
            raise InputError(f"There are no photos in {path}.")
        found += inside
    return list(dict.fromkeys(found))


def check_count(name: str, value: int | None, least: int = 1, *, needed: bool = False) -> None:
    if (needed or value is not None) and not (isinstance(value, Integral) and value >= least):
        raise InputError(f"`{name}` must be a whole number from {least} up, not {value!r}.")


def check_number(name: str, value: float | None, least: float, most: float = math.inf) -> None:
    if value is None or (
        isinstance(value, Real) and math.isfinite(value) and least <= value <= most
    ):
        return
    span = f"from {least} up" if most == math.inf else f"from {least} to {most}"
    raise InputError(f"`{name}` must be a number {span}, not {value!r}.")


def chosen_zoom(given: Zoom | None, saved: Zoom | None = None) -> Zoom | None:
    """`given`, or without it a concept's own. 0 means no zoom."""
    if given is None:
        return saved
    if given == "all":
        return "all"
    check_count("zoom", given, 0)
    return int(given) or None
