"""The labelled vectors that the quality benchmark and the fitting of the cut-off share."""

import csv
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from libraries import NO_CLASS, PhotoSet
from PIL import Image
from sklearn.datasets import load_digits

from suchlike.encoders.catalogue import DEFAULT
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.photos.geometry import Box
from suchlike.photos.scanning.scan import photo_paths
from suchlike.studies.datasets import read_class_folders
from suchlike.studies.decorrelation.oxford import read_queries
from suchlike.studies.vectors import VectorSource

EVERYDAY = ("objects", "scenes15", "places")
JUNK = -1


@dataclass(frozen=True)
class Landmarks:
    photos: np.ndarray
    queries: np.ndarray
    truth: np.ndarray  # (queries, photos): 1, 0 or JUNK.


def load(data: Path) -> tuple[dict[str, PhotoSet], Landmarks]:
    """Encode the sets, or take them from the studies' cache of vectors."""
    labelled = {}
    with VectorSource() as source:

        def encode(paths, boxes=None):
            vectors = source.vectors(DEFAULT, paths, boxes)
            for error in vectors.errors.values():
                raise error
            return unit(vectors.values)

        for name in EVERYDAY:
            dataset = read_class_folders(data / name)
            labelled[name] = encode(dataset.paths), dataset.labels
        labelled["signs"] = _signs(data / "signs", encode)
        labelled["digits"] = _digits(encode)
        landmarks = _landmarks(data / "landmarks", encode)

    # As classes: a photo's building is that of the first query that counts it as right.
    found = landmarks.truth == 1
    clear = found.any(0) | (landmarks.truth == 0).all(0)
    buildings = np.where(found.any(0), found.argmax(0), NO_CLASS)
    labelled["landmarks"] = landmarks.photos[clear], buildings[clear]

    everyday = {name: Background.of(labelled[name][0]) for name in EVERYDAY}
    sets = {}
    for name, (vectors, labels) in labelled.items():
        others = [background for other, background in everyday.items() if other != name]
        sets[name] = PhotoSet(name, vectors, labels, sum(others[1:], others[0]))
    # Stands for a user's own encoder: few dimensions, and no packaged statistics.
    pixels, digits = load_digits(return_X_y=True)
    sets["pixels"] = PhotoSet("pixels", unit(pixels).astype(np.float32), digits, None)
    return sets, landmarks


def _signs(folder, encode):
    """Road signs cut from their photos: a narrow domain."""
    with (folder / "boxes.csv").open() as file:
        rows = list(csv.DictReader(file))
    where = {path.name: path for path in photo_paths(folder)}
    corners = [[int(row[side]) for side in ("left", "top", "right", "bottom")] for row in rows]
    boxes = [Box(left, top, right - left, bottom - top) for left, top, right, bottom in corners]
    kinds = np.array([row["kind"] for row in rows])
    labels = np.where(kinds == "other", NO_CLASS, np.unique(kinds, return_inverse=True)[1])
    return encode([where[row["image"]] for row in rows], boxes), labels


def _digits(encode):
    """Handwritten digits as pictures: a domain so narrow that any two have a cosine of 0.8."""
    pixels, labels = load_digits(return_X_y=True)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{row}.png") for row in range(600)]
        for path, picture in zip(paths, pixels, strict=False):
            Image.fromarray((picture.reshape(8, 8) * 15).astype(np.uint8)).resize((64, 64)).save(
                path
            )
        return encode(paths), labels[: len(paths)]


def _landmarks(folder, encode):
    paths = photo_paths(folder / "images")
    queries = read_queries(folder, paths)
    truth = np.zeros((len(queries), len(paths)), int)
    for row, query in zip(truth, queries, strict=True):
        row[list(query.positives)], row[list(query.junk)] = 1, JUNK
    crops = encode([paths[query.photo] for query in queries], [query.box for query in queries])
    return Landmarks(encode(paths), crops, truth)
