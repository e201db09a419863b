"""Boxes with `--zoom 4` from five boxed examples: on road signs, and on canvases of 100 things.

    python benchmarks/regions/zoom_boxes.py DATA WORK [--photos 70]

The constants were fitted on other road photos, and canvases of other kinds. A canvas has 30 other
things too. WORK keeps the photos and a library, so a second run is quick.
"""

import argparse
import csv
import shutil
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from suchlike import Box, Example, Library
from suchlike.regions.boxes.overlaps import corners_of
from suchlike.studies.regions.box_measures import hits

EXAMPLES, TUNED_ON = 5, 100
SIGNS, PASTED = ("danger", "mandatory", "prohibitory"), ("sunflower", "dalmatian", "laptop")
CANVAS, CELL, THINGS, OTHERS = (2000, 1500), 125, 100, 30


def signs(data, folder, count):
    """Yields each kind, its examples, and by name the boxes of the photos to search."""
    boxes = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader((data / "signs/boxes.csv").read_text().splitlines()):
        x, y, right, bottom = (int(row[key]) for key in ("left", "top", "right", "bottom"))
        boxes[row["kind"]][row["image"]].append(Box(x, y, right - x, bottom - y))
    paths = np.random.default_rng(0).permutation(sorted((data / "signs/images").iterdir()))
    searched = paths[TUNED_ON:][:count]
    for path in searched:
        shutil.copy2(path, folder)
    for kind in SIGNS:
        shown = [Example(p, boxes[kind][p.name][0]) for p in paths if boxes[kind][p.name]]
        yield kind, shown[:EXAMPLES], {path.name: boxes[kind][path.name] for path in searched}


def canvas(data, kind, path):
    """Write it, and return the boxes of the kind."""
    random, pictures = np.random.default_rng(list(kind.encode())), sorted(data.glob("objects/*/*"))
    own = [one for one in pictures if one.parent.name == kind]
    others = random.choice([one for one in pictures if one not in own], OTHERS, replace=False)
    ground = Image.open(random.choice(sorted(data.glob("places/*/*.jpg"))))
    picture, boxes, columns = ground.convert("RGB").resize(CANVAS), [], CANVAS[0] // CELL
    cells = random.permutation(columns * (CANVAS[1] // CELL)).tolist()
    for file, cell in zip([*(own * THINGS)[:THINGS], *others], cells, strict=False):
        thing = Image.open(file).convert("RGB")
        thing.thumbnail([int(random.integers(48, 72))] * 2)
        x, y = (at * CELL + int(random.integers(50)) for at in (cell % columns, cell // columns))
        picture.paste(thing, (x, y))
        boxes.append(Box(x, y, *thing.size))
    picture.save(path, quality=92)
    return boxes[:THINGS]


def measure(library, kind, examples, folder, truth):
    right = listed = 0
    for match in library.find(examples, within=folder, zoom=4, boxes=True):
        found = np.reshape([corners_of(one.box) for one in match.boxes], (-1, 4))
        things = np.array([corners_of(box) for box in truth[match.path.name]])
        right += hits(found, things, np.zeros(len(things), bool)).sum()
        listed += len(found)
    total = sum(map(len, truth.values()))
    print(
        f"| {kind} | {total} | {listed} | {200 * right / max(1, listed + total):.0f} |", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--photos", type=int, default=70, help="how many road photos to search")
    given = parser.parse_args()
    print("| kind | things | boxes | F1 |\n|---|--:|--:|--:|")
    with Library(given.work / "library") as library:
        (folder := given.work / f"signs-{given.photos}").mkdir(parents=True, exist_ok=True)
        for kind, examples, truth in signs(given.data, folder, given.photos):
            measure(library, kind, examples, folder, truth)
        for kind in PASTED:
            (folder := given.work / kind).mkdir(exist_ok=True)
            boxes = canvas(given.data, kind, path := folder / "canvas.jpg")
            examples = [Example(path, box) for box in boxes[:EXAMPLES]]
            measure(library, kind, examples, folder, {path.name: boxes})


if __name__ == "__main__":
    main()
