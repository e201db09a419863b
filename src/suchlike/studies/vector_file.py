"""Vectors that were computed elsewhere, in the file that `suchlike embed` writes."""

import os
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError, describe_failure

MOST_DIMENSIONS = 16384  # Their covariance takes 2 GB.
_PROBES = 200

_Parts = tuple[str, ...]


def is_vector_file(name: str) -> bool:
    return name.lower().endswith(".npz")


class VectorFile:
    """The arrays `paths` and `vectors`, row for row.

    The paths may be relative, or from another machine. The first photos asked for show which
    folder there is which folder here.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        names, self.values = _load(path)
        self._rows: dict[_Parts, int] = {}
        for row, name in enumerate(names):
            first = self._rows.setdefault(_parts(name), row)
            if not np.array_equal(self.values[first], self.values[row], equal_nan=True):
                raise InputError(f"{path} has two different vectors for {name}. Keep one.")
        self._roots: tuple[_Parts, _Parts] | None = None  # There, and here.

    def rows(self, photos: Sequence[Path]) -> list[int | None]:
        """Each photo's row, if it has one."""
        wanted = [_parts(os.path.abspath(photo)) for photo in photos]
        there, here = self._roots = self._roots or self._find_roots(wanted)
        moved = (there + one[len(here) :] if one[: len(here)] == here else None for one in wanted)
        return [self._rows.get(other or one) for one, other in zip(wanted, moved, strict=True)]

    def _find_roots(self, wanted: Sequence[_Parts]) -> tuple[_Parts, _Parts]:
        if any(one in self._rows for one in wanted):
            return (), ()
        probes = wanted[:: len(wanted) // _PROBES + 1]
        namesakes = defaultdict(list)
        for stored in self._rows:
            namesakes[stored[-1:]].append(stored)
        votes = Counter(_heads(other, one) for one in probes for other in namesakes[one[-1:]])
        (best, count), *others = votes.most_common(2) or [(((), ()), 0)]
        if 2 * count <= len(probes):
            raise InputError(
                f"{self.path} lacks most of the photos, such as {'/'.join(probes[0])}: its first "
                f"path is {'/'.join(next(iter(self._rows)))}. Its paths must end as the photos' "
                "do, from the class folder on."
            )
        if others and others[0][1] == count:
            raise InputError(
                f"In {self.path}, both {'/'.join(best[0])} and {'/'.join(others[0][0][0])} have "
                "paths like these photos'. Keep only the right ones, or give absolute paths."
            )
        return best


def _parts(name: str | bytes) -> _Parts:
    text = unicodedata.normalize("NFC", os.fsdecode(name).strip()).replace("\\", "/")
    first, *rest = text.split("/")
    return tuple(part for part in (first, *filter(None, rest)) if part != ".")


def _heads(one: _Parts, other: _Parts) -> tuple[_Parts, _Parts]:
    """The two paths without the end that they share."""
    while one and other and one[-1] == other[-1]:
        one, other = one[:-1], other[:-1]
    return one, other


def _load(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    advice = "Write it with numpy.savez(FILE, paths=list_of_strings, vectors=array)."
    try:
        with path.open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise InputError(f"{path} is not a NumPy .npz file. {advice}")
            with np.lib.npyio.NpzFile(file) as arrays:
                if missing := {"paths", "vectors"} - arrays.keys():
                    raise InputError(f"{path} has no array named `{min(missing)}`. {advice}")
                names, values = np.asarray(arrays["paths"]), np.asarray(arrays["vectors"])
    except OSError as error:
        raise InputError(f"Cannot read {path}: {describe_failure(error)}.") from error
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {describe_failure(error)}. {advice}") from error
    if names.dtype.kind not in "US" or values.dtype.kind not in "biuf":
        raise InputError(f"In {path}, `paths` must be text and `vectors` numbers. {advice}")
    if values.ndim != 2 or len(values) != names.size or not values.size:
        raise InputError(
            f"{path} has {names.size:,} paths, and vectors of the shape {values.shape}. "
            "It needs one row for each path."
        )
    if values.shape[1] > MOST_DIMENSIONS:
        raise InputError(
            f"The vectors in {path} have {values.shape[1]:,} dimensions, and the studies take "
            f"{MOST_DIMENSIONS:,} at most."
        )
    with np.errstate(over="ignore"):
        return names.ravel().tolist(), values.astype(np.float32, copy=False)
