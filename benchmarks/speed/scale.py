"""Searching, tagging and adding to libraries of synthetic vectors, up to a million.

python benchmarks/speed/scale.py [COUNT...] [--keep FOLDER]
"""

import argparse
import itertools
import tempfile
import time
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image
from synthetic import make_library
from timing import SUCHLIKE, medians, peak_megabytes, run

from suchlike import Library
from suchlike.learn.pool import ArrayPool, best_rows
from suchlike.learn.scorer import Pictures
from suchlike.library.concepts import teaching
from suchlike.library.concepts.learning import saved_scorer
from suchlike.progress import silent
from suchlike.store.caches.pools import StoredPool
from suchlike.store.tables import contents
from suchlike.store.tables.concepts import EncodedExample, StoredConcept

CONCEPTS = 100
QUERIES = 10


def teach(engine, subjects):
    """Concepts of five library photos each, from the commonest subject to the rarest."""
    snapshot = engine.snapshot()
    possible = np.flatnonzero(np.bincount(subjects) >= 10)
    random, taught = np.random.default_rng(0), []
    for number, subject in enumerate(
        possible[np.linspace(0, len(possible) - 1, CONCEPTS, dtype=int)]
    ):
        ids = random.choice(np.flatnonzero(subjects == subject), 5, replace=False) + 1
        with engine.database.read() as connection:
            found = [contents.by_id(connection, id) for id in ids.tolist()]
        samples = (
            EncodedExample(Path("example.jpg"), None, *content[1:], vector)
            for content, vector in zip(found, snapshot.vectors(ids), strict=True)
        )
        taught.append(StoredConcept(f"{number:02}", tuple(samples)))
    teaching.save(engine, engine.info, teaching.fit_all(engine, engine.info, taught, silent))


def queries(library):
    engine = library._engine
    snapshot = engine.snapshot()
    exact = np.empty((len(snapshot.stored), snapshot.dimensions), np.float32)
    for start in range(0, len(exact), 50_000):
        exact[start : start + 50_000] = snapshot.vectors(snapshot.stored[start : start + 50_000])
    names = [f"{number:02}" for number in range(0, CONCEPTS, CONCEPTS // QUERIES)]
    recalls = []
    for name in names:
        scorer = saved_scorer(engine, teaching.load_concept(engine, name, pixels=False))
        truth = scorer.scores(Pictures(ArrayPool(exact)))
        found = {
            match.photo.id for match in library.find(concept=name, top=105) if not match.example
        }
        own = {match.photo.id for match in library.find(concept=name, top=5)}
        best = [id for id in snapshot.stored[best_rows(truth, 105)].tolist() if id not in own][:100]
        recalls.append(len(found.intersection(best)) / 100)
    one, other = itertools.cycle(names), itertools.cycle(names)
    product, every, top = medians(
        lambda: exact @ exact[0],
        lambda: library.find(concept=next(one)),
        lambda: library.find(concept=next(other), top=100),
        repeats=2 * QUERIES,
    )
    print(f"  float32 product {product * 1e3:.0f} ms")
    print(f"  warm query, all matches {every * 1e3:.0f} ms ({every / product:.2f} x)")
    print(f"  warm query, top 100 {top * 1e3:.0f} ms ({top / product:.2f} x)")
    print(f"  of the exact top 100: {np.mean(recalls):.1%}, at least {min(recalls):.0%}")


def tagging(library):
    scanned, dot = [], StoredPool.dot

    def counting(pool, *arguments, **options):
        products = dot(pool, *arguments, **options)
        scanned.append(len(products))
        return products

    with mock.patch.object(StoredPool, "dot", counting):
        start = time.perf_counter()
        photos = len(library.tag())
    seconds = time.perf_counter() - start
    print(f"  tag, {CONCEPTS} concepts: {seconds:.1f} s, {sum(scanned) / photos:.2f} passes")


def adding(library, scratch):
    random = np.random.default_rng()

    def add_ten():
        folder = Path(tempfile.mkdtemp(dir=scratch))
        for number in range(10):
            noise = random.integers(0, 256, (24, 32, 3), np.uint8)
            Image.fromarray(noise).resize((320, 240)).save(folder / f"{number}.jpg")
        library.index(folder)

    add, search = medians(add_ten, lambda: library.find(concept="50", top=100), repeats=3)
    print(f"  adding ten photos {add * 1e3:.0f} ms, and the next query {search * 1e3:.0f} ms")


def measure(count, scratch):
    path = scratch / f"library-{count}"
    if not path.exists():
        subjects = make_library(path, count)
        with closing(Library(path)) as library:
            teach(library._engine, subjects)
    with Library(path) as library:
        status = library.status()
        print(
            f"{count:,} photos: database {status.database_bytes / 1e6:.0f} MB, "
            f"caches {status.cache_bytes / 1e6:.0f} MB"
        )
        queries(library)
        find = [*SUCHLIKE, "find", "--concept", "50", "--library", path]
        (seconds,) = medians(lambda: run(*find), repeats=5)
        print(f"  whole find --concept process {seconds:.2f} s, {peak_megabytes(*find):.0f} MB")
        tagging(library)
        adding(library, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder in which libraries are kept for reuse")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        for count in options.counts:
            measure(count, options.keep or Path(temporary))
