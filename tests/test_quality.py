"""A floor under the quality of the main job: a fixed sample of real photos, and the real model.

Each floor lies a few points under what is measured, which differs a little between processors.
"""

import csv
import shutil
from collections import defaultdict

import numpy as np
import pytest
from PIL import Image

from suchlike import Library
from suchlike.studies.metrics import step_average_precision

pytestmark = pytest.mark.model


def scene(match):
    return match.path.name.rpartition("~")[2]


def measured(library, examples, right, unsure=()):
    """Average precision and F1."""
    found = [m for m in library.find(examples, all=True) if scene(m) not in unsure]
    truth = np.array([scene(match) in right for match in found])
    kept = np.array([match.match for match in found])
    return step_average_precision(truth), 2 * (truth & kept).sum() / (truth.sum() + kept.sum())


def reframed(photo, folder, shots):
    """Further shots of its scene."""
    with Image.open(photo) as picture:
        for shot, (x, y) in enumerate([(0, 0), (0.25, 0.1)][:shots]):
            box = np.multiply([x, y, x + 0.75, y + 0.75], picture.size * 2)
            picture.crop(tuple(box)).save(folder / f"{shot}~{photo.name}")


def everyday(library, folder, data, count, shots=0, given=5):
    """Index so many photos, and measure the search for each kind that they hold."""
    photos = sorted((data / "everyday/images").iterdir())
    folder.mkdir()
    inside = {shutil.copy(photo, folder) and photo.name for photo in photos[:count]}
    for photo in photos[:count]:
        reframed(photo, folder, shots)
    sizes, unsure = defaultdict(dict), defaultdict(set)
    with (data / "everyday/boxes.csv").open() as file:
        for row in csv.DictReader(file):
            kind, name, size = row["kind"], row["image"], int(row["width"]) * int(row["height"])
            if row["difficult"] == "1":
                unsure[kind].add(name)
            else:
                sizes[kind][name] = max(size, sizes[kind].get(name, 0))
    library.index(folder)
    figures = []
    for kind, right in sizes.items():
        others = sorted(right.keys() - inside, key=right.get, reverse=True)
        chosen = sorted(others[: len(others) // 2])[:given]
        examples = [data / "everyday/images" / name for name in chosen]
        if right.keys() & inside:
            figures.append(measured(library, examples, right, unsure[kind] - right.keys()))
    return np.mean(figures, 0)


def test_everyday_photos(tmp_path, data):
    with Library(tmp_path / "real") as library:
        precision, f1 = everyday(library, tmp_path / "photos", data, 300)
    assert precision > 0.77
    assert f1 > 0.62


def test_scenes_that_were_each_shot_several_times(tmp_path, data):
    with Library(tmp_path / "real") as library:
        _, f1 = everyday(library, tmp_path / "photos", data, 250, shots=2, given=1)
    assert f1 > 0.44


def test_a_first_small_folder(tmp_path, data):
    with Library(tmp_path / "real") as library:
        _, f1 = everyday(library, tmp_path / "photos", data, 60)
    assert f1 > 0.58


def test_one_example_of_what_a_small_folder_lacks(tmp_path, data):
    classes = [sorted(folder.iterdir()) for folder in sorted((data / "objects").glob("*/"))]
    (folder := tmp_path / "photos").mkdir()
    for photo in (photo for photos in classes[:6] for photo in photos[:5]):
        shutil.copy(photo, folder / f"{photo.parent.name}-{photo.name}")
    alone = [shutil.copy(c[0], folder / f"{c[0].parent.name}.jpg") for c in classes[6:16]]
    with Library(tmp_path / "real") as library:
        library.index(folder)
        outside = [library.find(photos[0]).match_count for photos in classes[16:36]]
        inside = [library.find(photo).match_count - 1 for photo in alone]
    assert np.mean(outside) < 3
    assert np.mean(inside) < 3


def test_photos_with_one_subject(tmp_path, data):
    classes = [sorted(folder.iterdir()) for folder in sorted((data / "objects").glob("*/"))[::3]]
    (tmp_path / "photos").mkdir()
    names = [{f"{p.parent.name}-{p.name}": p for p in photos[5:17]} for photos in classes[3:]]
    for name, photo in (pair for each in names for pair in each.items()):
        shutil.copy(photo, tmp_path / "photos" / name)
    with Library(tmp_path / "real") as library:
        library.index(tmp_path / "photos")
        pairs = zip(classes[3:], names, strict=True)
        precision, f1 = np.mean([measured(library, c[:5], right) for c, right in pairs], 0)
        absent = [library.find(photos[:5]).match_count for photos in classes[:3]]
    assert precision > 0.97
    assert f1 > 0.9
    assert sum(absent) <= 2
