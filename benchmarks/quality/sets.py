"""Labelled pictures as vectors, for the quality benchmark and for training the scorer.

A set is a folder with a subfolder for each class, or with `images/` and a `boxes.csv` or
`labels.csv` that gives each image's kinds. It is encoded once, and then read from a cache.
"""

import csv
import tempfile
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from platformdirs import user_cache_path
from sklearn.datasets import load_digits

from suchlike import Box, Example, Library
from suchlike.encoders.catalogue import DEFAULT, WORDS, load_text_encoder
from suchlike.learn.copies import unit
from suchlike.library.examples.reading import ExampleReader
from suchlike.library.examples.stored import vectors_of
from suchlike.progress import silent
from suchlike.studies.decorrelation.oxford import read_queries

CACHE = user_cache_path("suchlike") / "quality"
JUNK = -1  # Neither right nor wrong.
RETAKES = 3
SPOKEN = {"diningtable": "dining table", "pottedplant": "potted plant", "tvmonitor": "tv monitor"}
# Kinds of `things` that the scorer is never trained to find.
HELD_OUT_KINDS = (
    *("zebra", "toilet", "donut", "keyboard", "refrigerator", "frisbee"),
    *("skis", "vase", "tie", "orange", "stop sign", "sandwich"),
)
# Kinds of `everyday` that it is trained to find.
TRAINED_KINDS = (
    *("aeroplane", "bird", "bottle", "car", "chair"),
    *("diningtable", "horse", "person", "sheep", "train"),
)


@dataclass(frozen=True, eq=False)
class PhotoSet:
    """A picture is an array of shape (9, d), its whole vector and its parts, or (1, d)."""

    name: str
    encoder: str
    paths: np.ndarray
    pictures: np.ndarray
    kinds: list[str]
    truth: np.ndarray  # (kinds, photos): 1, 0 or JUNK.
    sizes: np.ndarray  # (kinds, photos): the share of the photo that the largest one covers.
    boxes: np.ndarray | None = None  # (kinds, photos, 4): that one's box.
    words: np.ndarray | None = None  # (photos, d), in the space of words.

    def only(self, rows) -> "PhotoSet":
        of_photos = {name: getattr(self, name) for name in ("paths", "pictures", "words")}
        of_kinds = {name: getattr(self, name) for name in ("truth", "sizes", "boxes")}
        return replace(
            self,
            **{name: array[rows] for name, array in of_photos.items() if array is not None},
            **{name: array[:, rows] for name, array in of_kinds.items() if array is not None},
        )


@cache
def load(folder: Path, encoder: str = DEFAULT, step: int = 1, words: bool = False) -> PhotoSet:
    """One photo in `step`. With `words`, they are read for words too."""
    paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in (".jpg", ".jpeg", ".png"))
    paths = np.array(paths)[::step]
    name = folder.name if step == 1 else f"{folder.name}-{step}"
    pictures = encoded(name, paths, encoder=encoder)
    read = encoded(name, paths, encoder=WORDS)[:, 0] if words else None
    table = next(folder.glob("*.csv"), None)
    labels = _listed(table, paths) if table else _by_folder(paths)
    return PhotoSet(folder.name, encoder, paths, pictures, *labels, words=read)


def _by_folder(paths):
    kinds, labels = np.unique([path.parent.name for path in paths], return_inverse=True)
    truth = (labels == np.arange(len(kinds))[:, None]).astype(np.int8)
    return kinds.tolist(), truth, truth.astype(np.float16), None


def _listed(table, paths):
    rows = {path.name: row for row, path in enumerate(paths)}
    with table.open() as file:
        things = [thing for thing in csv.DictReader(file) if thing["image"] in rows]
    kinds = sorted({thing["kind"] for thing in things})
    truth, sizes = np.zeros((len(kinds), len(paths)), np.int8), np.zeros((len(kinds), len(paths)))
    boxes = np.zeros((*truth.shape, 4), int)
    for thing in things:
        at = kinds.index(thing["kind"]), rows[thing["image"]]
        if thing.get("difficult") == "1":
            truth[at] = truth[at] or JUNK
            continue
        box = [int(thing.get(side, 1)) for side in ("x", "y", "width", "height")]
        truth[at] = 1
        if (size := box[2] * box[3] / _area(paths[at[1]])) > sizes[at]:
            sizes[at], boxes[at] = size, box
    return kinds, truth, sizes, boxes


@cache
def _area(path):
    with Image.open(path) as photo:
        return photo.width * photo.height


def encoded(name, paths, boxes=None, encoder=DEFAULT):
    file = Path(CACHE, encoder, f"{name}.npy")
    if not file.exists():
        boxes = [None] * len(paths) if boxes is None else [Box(*map(int, box)) for box in boxes]
        examples, pictures = list(map(Example, paths, boxes)), []
        with tempfile.TemporaryDirectory() as folder, Library(folder, encoder=encoder) as library:
            info = library._choice.info
            reader = ExampleReader(library._database, library._models, info, pixels=False)
            for start in range(0, len(examples), 1000):
                read = reader.read(examples[start : start + 1000], (), silent)
                # Identical files are read as one.
                if len(read) < len(examples[start : start + 1000]):
                    read = [reader.read([e], (), silent)[0] for e in examples[start : start + 1000]]
                vectors = vectors_of(read, info, "l2")
                parts = [] if vectors.parts is None else [vectors.parts]
                pictures.append(np.concatenate([vectors.whole[:, None], *parts], 1))
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, np.concatenate(pictures).astype(np.float16))
    pictures = np.load(file)
    if len(pictures) != len(paths):
        raise SystemExit(f"{file} was made from other photos. Delete it.")
    return pictures


@cache
def boxed(photos: PhotoSet, each: int) -> dict[int, tuple[np.ndarray, np.ndarray]]:
    """By kind, the rows of the photos in which it is largest, and the pictures of its boxes."""
    rows = np.argsort(-photos.sizes, kind="stable")[:, :each]
    kinds, places = np.nonzero(np.take_along_axis(photos.sizes, rows, 1) > 0.02)
    rows = rows[kinds, places]
    boxes = photos.boxes[kinds, rows]
    pictures = encoded(f"{photos.name}-boxes-{each}", photos.paths[rows], boxes, photos.encoder)
    return {kind: (rows[kinds == kind], pictures[kinds == kind]) for kind in set(kinds.tolist())}


@cache
def cropped(photos: PhotoSet, step: int) -> tuple[np.ndarray, np.ndarray]:
    """Every so many rows, and the pictures of a random box near the middle of each."""
    rows = np.arange(0, len(photos.paths), step)
    return rows, _cut(f"{photos.name}-crops-{step}", photos, rows, (0.35, 0.85), (0.2, 0.8))


@cache
def retaken(photos: PhotoSet) -> np.ndarray:
    """For each photo, the pictures of `RETAKES` further shots, which are framed a bit otherwise."""
    rows = np.repeat(np.arange(len(photos.paths)), RETAKES)
    shots = _cut(f"{photos.name}-retakes", photos, rows, (0.6, 0.9), (0, 1))
    return shots.reshape(-1, RETAKES, *shots.shape[1:])


def _cut(name, photos, rows, sizes, places):
    random, boxes = np.random.default_rng(0), []
    for path in photos.paths[rows]:
        with Image.open(path) as photo:
            size = np.array(photo.size) * random.uniform(*sizes, 2)
            boxes.append([*(photo.size - size) * random.uniform(*places, 2), *size])
    return encoded(name, photos.paths[rows], boxes, photos.encoder)


def digits() -> PhotoSet:
    """Handwritten digits as pictures: a domain so narrow that any two have a cosine of 0.8."""
    folder = Path(CACHE, "digits")
    if not folder.exists():
        for row, (pixels, label) in enumerate(
            islice(zip(*load_digits(return_X_y=True), strict=True), 600)
        ):
            (folder / str(label)).mkdir(parents=True, exist_ok=True)
            small = Image.fromarray((pixels.reshape(8, 8) * 15).astype(np.uint8))
            small.resize((64, 64)).save(folder / str(label) / f"{row}.png")
    return load(folder)


def landmarks(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Pictures of the photos and of the queries' boxes, and the truth for each query."""
    paths = sorted((folder / "images").iterdir())
    queries = read_queries(folder, paths)
    truth = np.zeros((len(queries), len(paths)), int)
    for row, query in zip(truth, queries, strict=True):
        row[list(query.positives)], row[list(query.junk)] = 1, JUNK
    boxes = encoded("buildings", [paths[q.photo] for q in queries], [q.box for q in queries])
    return encoded("landmarks", paths), boxes, truth


@cache
def _text_encoder():
    return load_text_encoder()


@cache
def text_vector(text: str) -> np.ndarray:
    file = Path(CACHE, "texts", f"{text.encode().hex()[:240]}.npy")
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, unit(_text_encoder().encode_text([text])[0]))
    return np.load(file)
