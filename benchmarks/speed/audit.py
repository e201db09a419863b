"""Time and memory of `audit`'s own work as the photos grow, on synthetic vectors.

    python benchmarks/speed/audit.py [--photos N...] [--classes 100] [--files]

With `--files` it audits class folders of tiny generated pictures through `Library`, with an encoder
that costs nothing, so that listing and reading the files count too.
"""

import argparse
import resource
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from PIL import Image

from suchlike import Library, Sizing
from suchlike.blas import one_core_a_product
from suchlike.learn.classes.label_errors import doubt_labels

DIMENSIONS = 384


class PixelEncoder:
    kind, dimensions, sizing = "pixels", DIMENSIONS, Sizing(16, 8)

    def encode(self, pictures):
        return np.reshape(pictures, (len(pictures), -1)).astype(np.float32) - 128


def labelled(count, classes):
    random = np.random.default_rng(0)
    truth = random.integers(classes, size=count)
    vectors = random.standard_normal((count, DIMENSIONS), np.float32)
    vectors += 0.5 * random.standard_normal((classes, DIMENSIONS), np.float32)[truth]
    planted = random.random(count) < 0.07
    return vectors, (truth + planted * random.integers(1, classes, count)) % classes, planted


def from_vectors(vectors, labels):
    tracemalloc.start()
    start = time.process_time()
    with one_core_a_product():
        rows = [doubt.row for doubt in doubt_labels(vectors, labels)]
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return rows, seconds, peak


def from_files(vectors, labels):
    with tempfile.TemporaryDirectory() as folder:
        for row, (vector, label) in enumerate(zip(vectors, labels, strict=True)):
            path = Path(folder, "photos", str(label), f"{row}.bmp")
            path.parent.mkdir(parents=True, exist_ok=True)
            pixels = (128 + 25 * vector).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels.reshape(8, 16, 3)).save(path)
        start = time.process_time()
        with Library(Path(folder, "library"), encoder=PixelEncoder(), threads=1) as library:
            rows = [int(doubt.path.stem) for doubt in library.audit(Path(folder, "photos"))]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        return rows, time.process_time() - start, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[10_000, 30_000, 100_000])
    parser.add_argument("--classes", type=int, default=100)
    parser.add_argument("--files", action="store_true")
    given = parser.parse_args()
    print(" photos  CPU s  peak MB  found")
    for count in given.photos:
        vectors, labels, planted = labelled(count, given.classes)
        rows, seconds, peak = (from_files if given.files else from_vectors)(vectors, labels)
        found = planted[rows].sum() / planted.sum()
        print(f"{count:7,} {seconds:6.1f} {peak / 1e6:8.0f} {found:6.0%}", flush=True)


if __name__ == "__main__":
    main()
