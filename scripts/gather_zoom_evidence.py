"""Search small sets with zoom, and save what it saw, for `fit_zoom_calibration.py`.

    python scripts/gather_zoom_evidence.py SET SOURCE OUT

SET and its SOURCE folder:
  signs    GTSDB (Houben et al.), as in the test images
  canvases what benchmarks/regions/zoom_canvases.py makes
  everyday PASCAL VOC 2007 (Everingham et al.), as in the test images: its small things
  pasted   the test images: Caltech-101 (Fei-Fei, Fergus, Perona) on MiniPlaces (Zhou et al.)
  resisc   a folder a class of NWPU-RESISC45 (Cheng, Han and Lu)
  rsscn    a folder a class of RSSCN7 (Zou, Ni, Zhang and Wang)

Each search is by the examples alone, so any part of its photos is a search too: one in which the
thing is common, rare or absent. Stop it at any time. It goes on where it was.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from suchlike.encoders.catalogue import describe, load_encoder
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.excerpt import take_excerpt
from suchlike.photos.geometry import Box
from suchlike.progress import silent
from suchlike.regions.views import size_of
from suchlike.regions.zoom.scales import Stage
from suchlike.regions.zoom.seeking import seek
from suchlike.regions.zoom.teaching import draft
from suchlike.regions.zoom.zoomer import Sample, Target, Zoomer

PHOTOS = 32  # Are searched, unless --photos says otherwise. The examples come from others.
GROUND = {"desert", "farmland", "forest", "mountain", "wetland", "Forest", "Grass"}
SMALL = [
    "bicycle",
    "bird",
    "boat",
    "bottle",
    "car",
    "chair",
    "dog",
    "pottedplant",
    "sheep",
    "tvmonitor",
]


def signs(source, _out, random):
    things = defaultdict(list)
    with (source / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            x, y, right, bottom = (int(row[key]) for key in ("left", "top", "right", "bottom"))
            things[row["image"]].append((row["kind"], Box(x, y, right - x, bottom - y)))
    paths = random.permutation(sorted((source / "images").iterdir()))
    return [(path, things[path.name]) for path in paths]


def everyday(source, _out, random):
    things = defaultdict(list)
    with (source / "boxes.csv").open() as file:
        for row in (row for row in csv.DictReader(file) if row["kind"] in SMALL):
            box = Box(*(int(float(row[key])) for key in ("x", "y", "width", "height")))
            things[row["image"]].append((row["kind"], box))
    return [
        (source / "images" / name, things[name])
        for name in random.permutation(sorted(things))
        if all(min(box[2:]) > 16 and size_of(box) < 130 for _, box in things[name])
    ]


def mosaics(ground, pictures, out, random, *, least, each):
    """Three by three tiles of `ground`, of which `each` hold one of `pictures`, by kind."""
    pictures = {kind: list(random.permutation(paths)) for kind, paths in pictures.items()}
    tile, photos = 160, []
    for number in range(PHOTOS + 40):
        canvas, things = Image.new("RGB", (3 * tile, 3 * tile)), []
        left = [kind for kind in sorted(pictures) if pictures[kind]]
        kinds = random.choice(left, min(each, len(left)), replace=False)
        for turn, cell in enumerate(random.permutation(9).tolist()):
            x, y = cell % 3 * tile, cell // 3 * tile
            canvas.paste(Image.open(random.choice(ground)).resize((tile, tile)), (x, y))
            if turn < len(kinds):
                picture = Image.open(pictures[kinds[turn]].pop()).convert("RGB")
                picture.thumbnail([round(least * (tile / least) ** random.random())] * 2)
                canvas.paste(picture, (x, y))
                things.append((str(kinds[turn]), Box(x, y, *picture.size)))
        canvas.save(out / f"{number:03}.jpg", quality=90)
        photos.append((out / f"{number:03}.jpg", things))
    return photos


def classes(folder):
    return {one.name: sorted(one.iterdir()) for one in sorted(folder.iterdir()) if one.is_dir()}


def pasted(source, out, random):
    objects = classes(source / "objects")
    kinds = {kind: objects[kind] for kind in random.choice(sorted(objects), 16, replace=False)}
    return mosaics(sorted(source.glob("places/*/*.jpg")), kinds, out, random, least=36, each=4)


def aerial(source, out, random):
    found = classes(source)
    ground = [path for kind in sorted(GROUND & found.keys()) for path in found.pop(kind)]
    return mosaics(ground, found, out, random, least=160, each=len(found) // 3)


def examples_of(kind, photos, out, random, *, cut):
    """Five of them: boxes, or if `cut`, close-ups that are photos of their own."""
    boxes = {path: box for path, things in photos for name, box in things if name == kind}
    chosen = [(path, boxes[path]) for path in random.permutation(list(boxes))[:5]]
    for number, (path, box) in enumerate(chosen if cut else []):
        close_up = out / f"{kind}-{number}.png"
        Image.open(path).crop((box.x, box.y, box.right, box.bottom)).save(close_up)
        chosen[number] = close_up, None
    return chosen


def evidence(zoomer, kind, stages, targets):
    sample = Sample(zoomer.viewer, targets, (), silent, 0, partial=False)
    with zoomer.using([one.digest for one in (*stages, *targets)]):
        first = draft(stages, sample, kind)
        searches = sample.of_photos(
            range(len(targets)), lambda at, see: seek(first.concept, *sample.sizes[at], 4, see)
        )
    finds = [(photo, find) for photo, seeker in searches.items() for find in seeker.finds]
    return {
        "photos": [photo for photo, _ in finds],
        "vectors": [find.vector for _, find in finds],
        "likenesses": [find.lead.likeness for _, find in finds],
        "close_ups": [example.close_up for example in first.examples],
        "sizes": [example.sizes for example in first.examples],
        **{f"patches{at}": example.patches for at, example in enumerate(first.examples)},
    }


def main():
    sets = {"signs": signs, "canvases": signs, "everyday": everyday, "pasted": pasted}
    sets |= {"resisc": aerial, "rsscn": aerial}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("set", choices=sets)
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rounds", type=int, default=3, help="searches for each kind")
    parser.add_argument("--photos", type=int, default=PHOTOS, help="how many to search")
    options = parser.parse_args()
    (folder := options.out / options.set).mkdir(parents=True, exist_ok=True)
    photos = sets[options.set](options.source, folder, np.random.default_rng(0))
    searched, rest = photos[: options.photos], photos[options.photos :]
    kinds = sorted({kind for _, things in rest for kind, _ in things})
    encoder, info, decoders = load_encoder(), describe("dinov2-small"), DecoderPool(1)
    zoomer = Zoomer(folder / "cache", 10**9, info, lambda: encoder, decoders, 1)
    targets = []
    for path, _ in searched:
        with decoders.open(path) as photo:
            targets.append(Target(path, photo.digest, photo.width, photo.height))
    for turn in range(options.rounds):
        for number, kind in enumerate(kinds):
            if (saved := folder / f"{kind}-{turn}.npz").exists():
                continue
            random, stages = np.random.default_rng([turn, number]), []
            shown = examples_of(kind, rest, folder, random, cut=random.random() < 0.35)
            for path, box in shown[: (1, 5, 2)[(turn + number) % 3]]:
                with decoders.open(path) as photo:
                    stages.append(Stage(take_excerpt(photo, box)))
            truth = [any(name == kind for name, _ in things) for _, things in searched]
            np.savez(saved, truth=truth, **evidence(zoomer, info.kind, stages, targets))
            print(saved, flush=True)
    decoders.close()


if __name__ == "__main__":
    main()
