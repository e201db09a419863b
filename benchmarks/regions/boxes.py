"""Boxes from five boxed examples, five whole photos or a name, in photos that have the kind.

    python benchmarks/regions/boxes.py DATA WORK [--fit]

WORK keeps the model's output for about 650 photos. `--fit` first makes the packaged statistics.
"""

import argparse
import csv
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image

from suchlike.encoders import catalogue
from suchlike.encoders.protocol import Proposals
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.naming.vocabulary import listed_words
from suchlike.learn.packaged import compress, packaged_path
from suchlike.regions.boxes import subjects
from suchlike.regions.boxes.judge import Judge, Shown
from suchlike.regions.boxes.looking import LINE, instances
from suchlike.regions.boxes.overlaps import areas
from suchlike.regions.boxes.viewer import packed, unpacked
from suchlike.studies.regions.box_measures import UNSCORED, box_average_precision, hits


def listed(text):
    return [kind.strip() for kind in text.split(",")]


TUNED = listed("chair, cup, bowl, dog, cell phone, bus, tv, vase, horse, remote, donut, sheep")
# No constant was chosen on these kinds of things/.
HELD_OUT = listed("""car, bottle, backpack, potted plant, sink, motorcycle, tie, knife,
    tennis racket, bird, keyboard, apple, bear, book, carrot, couch, dining table, fork, orange,
    refrigerator, scissors, snowboard, toaster, train, zebra""")
EVERYDAY = ["aeroplane", "bicycle", "boat", "cat", "cow", "sofa", "train", "person"]
SETS = "things", "crowds", "everyday"  # Crowds takes its examples from things.
EXAMPLES, EACH, LEAST_AREA, MOST_PHOTOS = 5, 12, 0.005, 25
KIND = catalogue.BOXES.kind
model, reader = cache(catalogue.load_box_encoder), cache(catalogue.load_box_text_encoder)


class Set:
    """The first photos of a set that give each of `kinds` at least `each` photos, or else all.

    `rest` adds the set's other kinds.
    """

    def __init__(self, folder, work, kinds=(), each=0, *, rest=False):
        self.rows = defaultdict(lambda: defaultdict(list))
        for row in csv.DictReader((folder / "boxes.csv").read_text().splitlines()):
            numbers = [float(row[key]) for key in ("x", "y", "width", "height", "difficult")]
            self.rows[row["kind"]][row["image"]].append(numbers)
        names = [] if kinds else sorted(path.name for path in (folder / "images").iterdir())
        for kind in [*kinds, *(sorted(self.rows) if rest else ())]:
            lacking = max(0, each - sum(name in self.rows[kind] for name in names))
            names += [name for name in sorted(self.rows[kind]) if name not in names][:lacking]
        self.proposals, self.sizes = {}, {}
        for name in names:
            photo, kept = Image.open(folder / "images" / name), work / f"{folder.name}-{name}.npz"
            if not kept.exists():
                pixels = np.asarray(photo.convert("RGB").resize((768, 768)))
                np.savez(kept, **model().propose(pixels)._asdict())
            with np.load(kept) as arrays:
                made = Proposals(*(arrays[field] for field in Proposals._fields))
            self.proposals[name], self.sizes[name] = unpacked(packed(made)), photo.size

    def truth(self, kind, name):
        """The boxes as shares of the photo, and which of them are unscored."""
        rows = np.reshape(self.rows[kind].get(name, []), (-1, 5))
        corners = np.hstack([rows[:, :2], rows[:, :2] + rows[:, 2:4]]) / (self.sizes[name] * 2)
        return corners, (rows[:, 4] > 0) | (areas(corners) < LEAST_AREA)

    def having(self, kind):
        return [name for name in sorted(self.proposals) if not self.truth(kind, name)[1].all()]

    def examples(self, kind):
        """From the half of the photos in which the thing is largest, as a user would pick them."""
        largest = {}
        for name in self.having(kind):
            corners, unscored = self.truth(kind, name)
            largest[name] = corners[np.argmax(areas(corners) * ~unscored)]
        half = sorted(largest, key=lambda name: -areas(largest[name]))
        half = half[: max(EXAMPLES + 2, len(half) // 2)]
        chosen = np.random.default_rng(0).permutation(half)[:EXAMPLES].tolist()
        return {name: Shown(self.proposals[name], largest[name]) for name in chosen}


def judge_of(kind, examples, given):
    if given == "name":
        return Judge.of([], [], reader().encode_text([f"a photo of a {kind}"])[0], KIND)
    shown = [one if given == "boxes" else one._replace(corners=None) for one in examples.values()]
    return Judge.of(shown, [], None, KIND)


def measure(judge, photos, kind, names):
    """AP at an overlap of a half, and the F1 of the boxes that are listed."""
    scores, results, total = [], [], 0
    for name in names:
        found = instances(judge, 1000, 1000, lambda view, name=name: photos.proposals[name])
        truth, unscored = photos.truth(kind, name)
        scores.append(found.logits)
        results.append(hits(found.corners / 1000, truth, unscored, LEAST_AREA))
        total += np.count_nonzero(~unscored)
    scores, results = np.concatenate(scores), np.concatenate(results)
    listed = results[(scores > LINE) & (results != UNSCORED)]
    return box_average_precision(scores, results, total), 2 * listed.sum() / (len(listed) + total)


def fit(things):
    """No label is used."""
    photos = things.proposals.values()
    vectors = np.vstack([photo.vectors[::4] for photo in photos])
    packaged_path(KIND, "l2").write_bytes(compress(Background.of(vectors), KIND))
    words = unit(reader().encode_text([f"a photo of a {word}" for word in listed_words()]))
    usual = np.mean([subjects.shows(photo, words) for photo in photos], axis=0)
    subjects.names_path(KIND).write_bytes(subjects.packed(subjects.Names(words, usual)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--fit", action="store_true")
    given = parser.parse_args()
    given.work.mkdir(parents=True, exist_ok=True)
    kinds_of = {"things": TUNED + HELD_OUT[:12], "crowds": (), "everyday": EVERYDAY}
    each = {"things": EACH + 2, "crowds": 0, "everyday": EACH}
    sets = {
        name: Set(given.data / name, given.work, kinds_of[name], each[name], rest=name == "things")
        for name in SETS
    }
    if given.fit:
        fit(sets["things"])
    print("| photos | kinds | boxes: AP50, F1 | whole photos | name |\n|---|--:|--:|--:|--:|")
    for title, photos in sets.items():
        source, kinds = (photos, EVERYDAY) if title == "everyday" else (sets["things"], HELD_OUT)
        figures = []
        for kind in kinds:
            examples = source.examples(kind)
            names = [name for name in photos.having(kind) if name not in examples][:MOST_PHOTOS]
            if len(examples) == EXAMPLES and len(names) > 1:
                judges = (judge_of(kind, examples, way) for way in ("boxes", "whole", "name"))
                figures.append([measure(judge, photos, kind, names) for judge in judges])
        cells = " | ".join(f"{100 * ap:.0f}, {100 * f1:.0f}" for ap, f1 in np.mean(figures, axis=0))
        print(f"| {title} | {len(figures)} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
