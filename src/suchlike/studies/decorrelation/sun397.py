"""SUN397 (Xiao et al.) with its official partitions: Training_01.txt, Testing_01.txt and so on."""

import os
import re
from pathlib import Path

import numpy as np

from suchlike.errors import InputError
from suchlike.studies.datasets import Dataset, Split, existing_folder, first_of_each
from suchlike.studies.listings import read_lines

_PARTITION = re.compile(r"(Training|Testing)_(\d+)\.txt", re.IGNORECASE)


def find_partitions(folder: Path) -> Path | None:
    """Where the official archives leave the partition files, if `folder` is SUN397."""
    is_sun = any(os.path.isfile(place / "ClassName.txt") for place in (folder, folder / "SUN397"))
    places = [folder, folder / "Partitions", folder / "SUN397" / "Partitions"]
    if is_sun or folder.name == "SUN397":
        places += [folder.parent / "Partitions", folder.parent]
    found = next((place for place in places if _partition_files(place)), None)
    if is_sun and found is None:
        # Read as class folders, its classes would be the letters a to y.
        raise InputError(
            f"{folder} looks like SUN397, but Training_01.txt is not in it or beside it. "
            "Name the folder that has it with --partitions."
        )
    return found


def read_partitions(
    folder: Path, partitions: Path, count: int, per_class: int | None = None
) -> tuple[Dataset, list[Split]]:
    """The first `count` partitions and the photos in them, `per_class` at most from each list."""
    files = _partition_files(existing_folder(partitions))
    if not files:
        raise InputError(f"{partitions} has no Training_01.txt, nor any other partition file.")
    lists = []
    for number in sorted({number for _, number in files})[:count]:
        for part, other in (("Training", "Testing"), ("Testing", "Training")):
            if (part, number) not in files:
                raise InputError(f"{files[other, number]} has no {part}_{number:02}.txt beside it.")
        train, test = (_read_list(files[part, number]) for part in ("Training", "Testing"))
        if both := sorted(set(train) & set(test)):
            raise InputError(
                f"/{both[0]} is in both {files['Training', number]} and "
                f"{files['Testing', number].name}. A photo cannot test what it trained."
            )
        lists += [train, test]
    names = sorted(set().union(*lists))
    root = _photo_root(folder, names)
    classes, labels = np.unique([_class_of(name) for name in names], return_inverse=True)
    row_of = {name: row for row, name in enumerate(names)}
    rows = [np.array([row_of[name] for name in listed]) for listed in lists]
    rows = [first_of_each(listed, labels, per_class or len(names)) for listed in rows]
    dataset = Dataset(folder, tuple(classes.tolist()), tuple(root / name for name in names), labels)
    used = np.isin(np.arange(len(names)), np.concatenate(rows))
    splits = [Split(train, test) for train, test in zip(rows[::2], rows[1::2], strict=True)]
    return dataset.keep(used), [split.keep(used) for split in splits]


def _partition_files(folder: Path) -> dict[tuple[str, int], Path]:
    try:
        found = [_PARTITION.fullmatch(name) for name in os.listdir(folder)]
    except OSError:
        return {}
    return {(match[1].title(), int(match[2])): folder / match[0] for match in found if match}


def _read_list(path: Path) -> list[str]:
    """Relative paths, in order, each once."""
    names = []
    for number, line in read_lines(path):
        parts = [part for part in line.replace("\\", "/").split("/") if part not in ("", ".")]
        if len(parts) < 2 or ".." in parts or not re.fullmatch(r".+\.\w+", parts[-1]):
            raise InputError(
                f"{path}, line {number}: {line[:80]!r} is not a photo's path, "
                "such as /a/abbey/sun_aaalbzqrimafwbiv.jpg."
            )
        names.append("/".join(parts))
    if not names:
        raise InputError(f"{path} lists no photos.")
    return list(dict.fromkeys(names))


def _class_of(name: str) -> str:
    """a/apartment_building/outdoor/x.jpg is of the class apartment_building/outdoor."""
    parts = name.split("/")[:-1]
    return "/".join(parts[1:] if len(parts) > 1 and parts[0] == parts[1][0] else parts)


def _photo_root(folder: Path, names: list[str]) -> Path:
    probes = names[:: len(names) // 100 + 1]
    for root in (folder, folder / "SUN397"):
        if any(os.path.exists(root / name) for name in probes):
            return root
    raise InputError(f"The partitions' photos, such as /{names[0]}, are not in {folder}.")
