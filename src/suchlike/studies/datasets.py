"""Labelled photos: a folder with one subfolder a class, and random splits of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.photos.scanning.scan import photo_paths


@dataclass(frozen=True)
class Dataset:
    """Photos, and for each one the index of its class in `classes`."""

    folder: Path
    classes: tuple[str, ...]
    paths: tuple[Path, ...]
    labels: NDArray[np.intp]

    @classmethod
    def of(cls, folder: Path, photos: Mapping[str, Sequence[Path]]) -> "Dataset":
        """From each class's name and photos."""
        paths = tuple(path for members in photos.values() for path in members)
        labels = np.repeat(np.arange(len(photos)), [len(members) for members in photos.values()])
        return cls(folder, tuple(photos), paths, labels)

    def keep(self, wanted: NDArray[np.bool_]) -> "Dataset":
        """The photos under the mask, without the classes that it leaves empty."""
        present, labels = np.unique(self.labels[wanted], return_inverse=True)
        paths = tuple(self.paths[row] for row in np.flatnonzero(wanted))
        return Dataset(self.folder, tuple(self.classes[k] for k in present), paths, labels)


class Split(NamedTuple):
    """Rows of a dataset. The order of `train` matters: n examples are each class's first n."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]

    def keep(self, wanted: NDArray[np.bool_]) -> "Split":
        """The same split of `dataset.keep(wanted)`."""
        moved = np.cumsum(wanted) - 1
        return Split(*(moved[rows[wanted[rows]]] for rows in self))


def read_class_folders(folder: Path, per_class: int | None = None, seed: int = 0) -> Dataset:
    """Each subfolder is a class, with all the photos under it or a sample of `per_class`."""
    folder = existing_folder(folder)
    try:
        children = sorted(child for child in folder.iterdir() if child.is_dir())
    except OSError as error:
        raise InputError(f"Cannot list {folder}: {error.strerror}.") from error
    photos = {
        child.name: sample(paths, per_class, seed)
        for child in children
        if not child.name.startswith((".", "@")) and (paths := photo_paths(child))
    }
    if len(photos) < 2:
        raise InputError(
            f"{folder} needs two or more subfolders of photos, one for each class. "
            f"It has {len(photos)}."
        )
    return Dataset.of(folder, photos)


def existing_folder(folder: Path) -> Path:
    """The absolute path, with symlinks left as they are."""
    folder = Path(os.path.abspath(os.path.expanduser(folder)))
    if not os.path.isdir(folder):
        cause = "is not a folder" if os.path.exists(folder) else "does not exist"
        raise InputError(f"{folder} {cause}.")
    return folder


def sample(paths: Sequence[Path], count: int | None, seed: int = 0) -> list[Path]:
    """At most `count` of `paths`, in order. A larger sample contains the smaller ones."""
    rows = np.random.default_rng(seed).permutation(len(paths))[:count]
    return [paths[row] for row in np.sort(rows)]


def first_of_each(
    rows: NDArray[np.intp], labels: NDArray[np.intp], count: int | NDArray[np.intp]
) -> NDArray[np.intp]:
    """The first `count` of `rows` in each class, still in order. `count` may be one a class."""
    classes = labels[rows]
    order = np.argsort(classes, kind="stable")
    place = np.empty(len(rows), dtype=np.intp)
    place[order] = np.arange(len(rows)) - classes[order].searchsorted(classes[order])
    return rows[place < (count[classes] if isinstance(count, np.ndarray) else count)]


def random_splits(
    labels: NDArray[np.intp], train: int | NDArray[np.intp], count: int, seed: int = 0
) -> list[Split]:
    """`count` splits with `train` photos of each class to train on, and the rest to test."""
    random = np.random.default_rng(seed)
    splits = []
    for _ in range(count):
        shuffled = random.permutation(len(labels))
        chosen = first_of_each(shuffled, labels, train)
        splits.append(Split(chosen, np.setdiff1d(shuffled, chosen)))
    return splits
