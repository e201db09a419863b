"""The searches of the quality benchmark. Each function yields those of one simulated library."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from libraries import Collection, Search, arranged, both, joined, picked, shaken, thinned, vectors
from libraries import vectors_in as of
from sets import JUNK, RETAKES, SPOKEN, retaken, text_vector

from suchlike.learn.copies import unit
from suchlike.learn.pictures import PictureVectors
from suchlike.learn.scoring.sought import Sought


def snapshots(photos, kinds, size, count, random, keeping=None, inside=False):
    """Photos of several things each. With `keeping`, only so many have the one that is sought."""
    rows, outside = np.split(random.permutation(len(photos.paths)), [size])
    groups = [kinds] if keeping is None else np.array_split(random.permutation(kinds), 3)
    for group in groups:
        kept = (
            rows
            if keeping is None
            else thinned(photos, rows, dict.fromkeys(group, keeping), random)
        )
        library = Collection(of(photos, kept))
        for kind in group:
            given = picked(photos.sizes[kind], kept if inside else outside, count, random)
            truth = np.where(np.isin(kept, given), JUNK, photos.truth[kind, kept])
            if keeping == 0 or (truth == 1).any():
                yield Search(library, Sought(of(photos, given)), truth)


def series(photos, kinds, size, count, random, inside=False):
    """As `snapshots`, but most scenes were shot several times, as in a camera roll."""
    rows, outside = np.split(random.permutation(len(photos.paths)), [size])
    scenes, shots = np.nonzero(np.arange(RETAKES) < random.integers(RETAKES + 1, size=(size, 1)))
    library = Collection(joined(of(photos, rows), vectors(retaken(photos)[rows[scenes], shots])))
    every = np.append(rows, rows[scenes])
    for kind in kinds:
        given = picked(photos.sizes[kind], rows if inside else outside, count, random)
        truth = np.where(np.isin(every, given), JUNK, photos.truth[kind, every])
        if (truth == 1).any():
            yield Search(library, Sought(of(photos, given)), truth)


def pairs(photos, size, count, apart, random):
    """Two kinds in one photo: from examples that have both, or as two concepts taught `apart`."""
    rows, outside = np.split(random.permutation(len(photos.paths)), [size])
    library = Collection(of(photos, rows))
    for a, b in combinations(range(len(photos.kinds)), 2):
        truth = both(photos.truth[a], photos.truth[b])
        if 20 <= (truth == 1).sum() < 0.7 * min((photos.truth[k] == 1).sum() for k in (a, b)):
            sizes = photos.sizes[[a, b]] if apart else [photos.sizes[[a, b]].min(0)]
            first, *more = (Sought(of(photos, picked(s, outside, count, random))) for s in sizes)
            yield Search(library, first, truth[rows], more=more)


def named(photos, kinds, size, random):
    """By the names of the kinds, in a library that has been read for words."""
    rows = random.permutation(len(photos.paths))[:size]
    library = Collection(of(photos, rows))
    for kind in kinds:
        text = text_vector(SPOKEN.get(photos.kinds[kind], photos.kinds[kind]))
        yield Search(library, Sought(of(photos, rows[:0]), text=text), photos.truth[kind, rows])


def _search(photos, rows, library, kinds, counts, random, right=None):
    """From so many examples of each of `kinds`, of which the first `right` are meant."""
    outside = np.setdiff1d(np.arange(len(photos.paths)), rows)
    given = [
        picked(photos.sizes[k], outside, n, random) for k, n in zip(kinds, counts, strict=True)
    ]
    truth = photos.truth[kinds[:right]][:, rows].max(0)
    return Search(library, Sought(of(photos, np.concatenate(given))), truth)


def _mixed(photos, random, spare=5):
    """Half of the classes are common, a third are rare and the rest are absent."""
    kinds = random.permutation(len(photos.kinds))
    common, rare, absent = np.split(kinds, [len(kinds) // 2, len(kinds) * 5 // 6])
    rows = arranged(photos, dict.fromkeys(common, 70) | dict.fromkeys(rare, 5), random, spare)
    return rows, Collection(of(photos, rows)), {"common": common, "rare": rare, "absent": absent}


def subjects(photos, which, count, random):
    """Photos with one subject each. `which` is common, rare or absent."""
    rows, library, kinds = _mixed(photos, random, max(count, 5))
    for kind in kinds[which][:6]:
        yield _search(photos, rows, library, [kind], [count], random)


def untidy(photos, counts, right, random, burst=0):
    """Examples of several classes, and perhaps a burst of the first one."""
    rows, library, kinds = _mixed(photos, random)
    for _ in range(6):
        chosen = random.permutation(kinds["common"])[: len(counts)]
        search = _search(photos, rows, library, chosen, counts, random, right)
        examples = search.sought.examples
        again = shaken(examples[np.zeros(burst, int)], 0.2, random)
        yield replace(search, sought=Sought(joined(examples, again)))


def folder(photos, sizes, count, random):
    """So many photos of each of some classes, of which the first is sought."""
    for _ in range(6):
        kinds = random.permutation(len(photos.kinds))
        rows = arranged(photos, dict(zip(kinds, sizes, strict=False)), random)
        yield _search(photos, rows, Collection(of(photos, rows)), kinds[:1], [count], random)


def new_batch(photos, empty, count, random):
    """Taught in a library of half the photos, or in an empty one, and applied to the others."""
    rows, others = np.array_split(random.permutation(len(photos.paths)), 2)
    library = Collection(of(photos, rows[: 0 if empty else None]))
    for kind in random.permutation(len(photos.kinds))[:8]:
        given = picked(photos.sizes[kind], rows, count, random)
        batch = others[:600]
        yield Search(
            library, Sought(of(photos, given)), photos.truth[kind, batch], of(photos, batch)
        )


def planted(photos, among, random):
    """A few photos of each of some particular things, among everyday ones, from one more."""
    rows = arranged(photos, dict.fromkeys(range(len(photos.kinds)), 6), random, spare=1)
    others = of(among, random.permutation(len(among.paths))[:1200])
    library = Collection(joined(of(photos, rows), others))
    for kind in range(len(photos.kinds)):
        search = _search(photos, rows, library, [kind], [1], random)
        yield replace(search, truth=np.append(search.truth, np.zeros(len(others), int)))


def buildings(photos, queries, truth, random):
    library = Collection(photos)
    for number, right in enumerate(truth):
        yield Search(library, Sought(queries[number : number + 1], boxed=1.0), right)


def vast(photos, size, rare, count, random):
    """Blends of real photos. Some classes are among them, and others have only 20 real photos."""
    kinds = random.permutation(len(photos.kinds))
    few = arranged(photos, dict.fromkeys(kinds[:4], 20), random)
    many = arranged(photos, dict.fromkeys(kinds[4:], 200), random)
    labels = photos.truth.argmax(0)
    many = many[np.argsort(labels[many], kind="stable")]
    first = random.integers(len(many), size=size)
    starts, ends = (
        np.searchsorted(labels[many], labels[many[first]], s) for s in ("left", "right")
    )
    blended = many[[first, random.integers(starts, ends), random.integers(len(many), size=size)]]
    pictures = np.empty((len(few) + size, *photos.pictures.shape[1:]), np.float32)
    pictures[: len(few)], real = photos.pictures[few], np.float32(photos.pictures)
    noise = 0.5 * unit(random.standard_normal((4099, *real.shape[1:]), np.float32))
    for start in range(0, size, 2000):
        a, b, c = real[blended[:, start : start + 2000]]
        mixed = unit(a + 0.8 * b + 0.3 * c) + noise[random.integers(len(noise), size=len(a))]
        pictures[len(few) + start :][: len(a)] = unit(mixed)
    library = Collection(PictureVectors(pictures[:, 0].copy(), pictures[:, 1:]))
    used = np.union1d(few, many)
    for kind in kinds[:4] if rare else kinds[4:8]:
        search = _search(photos, used, library, [kind], [count], random)
        yield replace(search, truth=1 * (labels[np.append(few, blended[0])] == kind))
