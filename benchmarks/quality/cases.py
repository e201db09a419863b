"""Awkward searches: small and crowded libraries, untidy examples, very large concepts."""

import time
from dataclasses import replace

import numpy as np
from libraries import PhotoSet, arrange, crowded, mixed
from measures import best_f1, f1, find, precision, seeded, teach

from suchlike.learn.copies import unit

HEADING = "cosine mAP    mAP  best F1  find F1   tag F1  accused"


class ImitationPool:
    """Any number of vectors in the clusters of real ones, in little memory.

    Each is a blend of two photos of one class and one of any. `spent` is the time in its methods.
    """

    def __init__(self, photos: PhotoSet, size: int, random):
        self._vectors, self.spent = photos.vectors, 0.0
        order = np.argsort(photos.labels, kind="stable")
        first, anything = random.integers(len(order), size=(2, size))
        labels, counts = photos.labels[first], np.bincount(photos.labels)
        second = order[(counts.cumsum() - counts)[labels] + random.integers(counts[labels])]
        self._parts = (first, 0.65), (second, 0.5), (anything, 0.45)

    def __len__(self):
        return len(self._parts[0][0])

    def dot(self, weights, start=0, stop=None):
        return self._blend(lambda: self._vectors @ weights, slice(start, stop))

    def take(self, rows):
        return self._blend(lambda: self._vectors, rows)

    def _blend(self, values, rows):
        start, table = time.process_time(), values()
        blend = sum(table[photos[rows]] * share for photos, share in self._parts)
        self.spent += time.process_time() - start
        return blend


def cases(run):
    print(f"{'':44}{HEADING}")
    for name in ("objects", "scenes15"):
        for title, make in _CASES.items():
            _report(f"{name}: {title}", [make(run.sets[name], r) for r in seeded(20 * run.repeats)])
    for title, make in _LARGE_CASES.items():
        _report(title, [make(run.sets["places"], random) for random in seeded(8 * run.repeats)])
    for name in ("signs", "digits", "pixels"):
        _report(name, [_plain(run.sets[name], random) for random in seeded(20 * run.repeats)])


def _report(title, searches):
    rows = []
    for scene, examples, truth in searches:
        ranking, detector = find(scene, examples), teach(scene, examples)
        rows.append(
            (
                precision(scene.vectors @ examples.mean(0), truth),
                precision(ranking.scores, truth),
                best_f1(ranking.scores, truth),
                f1(ranking.scores > ranking.cutoff, truth),
                f1(detector.score(scene.vectors) > detector.cutoff, truth),
                bool(ranking.suspects),
            )
        )
    print(f"{title:45}" + "".join(f"{100 * value:9.0f}" for value in np.mean(rows, 0)), flush=True)


def _present(scene, random):
    return random.permutation([label for label in np.unique(scene.labels) if label >= 0])


def _plain(photos, random, count=5):
    scene = mixed(photos, random, spare=max(count, 5))
    label = _present(scene, random)[0]
    return scene, scene.spare[label][:count], scene.labels == label


def _inside(photos, random):
    scene = mixed(photos, random)
    truth = scene.labels == _present(scene, random)[0]
    return scene, scene.vectors[truth][:5], truth


def _wrong(photos, random):
    scene = mixed(photos, random)
    label, other = _present(scene, random)[:2]
    return scene, np.vstack([scene.spare[label][:4], scene.spare[other][:1]]), scene.labels == label


def _looks(*counts):
    def make(photos, random):
        scene = mixed(photos, random)
        labels = _present(scene, random)[: len(counts)]
        examples = [scene.spare[label][:count] for label, count in zip(labels, counts, strict=True)]
        return scene, np.vstack(examples), np.isin(scene.labels, labels)

    return make


def _burst(photos, random):
    scene, examples, truth = _plain(photos, random)
    shaken = unit(examples[0] + 0.2 * unit(random.normal(size=(10, examples.shape[1]))))
    return scene, np.vstack([examples, shaken]).astype(np.float32), truth


def _small(classes, each, count=3, packaged=True):
    def make(photos, random):
        labels = random.choice(photos.classes, classes, replace=False)
        scene = arrange(photos, dict.fromkeys(labels, each), random)
        scene = scene if packaged else replace(scene, packaged=None)
        return scene, scene.spare[labels[0]][:count], scene.labels == labels[0]

    return make


def _crowded(share, count=5, inside=False):
    def make(photos, random):
        label = random.choice(photos.classes)
        size = min(100, (photos.labels == label).sum() - 5)
        scene = crowded(photos, label, size, round(size / share) - size, random, inside)
        return scene, scene.spare[label][:count], scene.labels == label

    return make


def _nearest_classes(photos, random, count):
    means = np.stack([photos.vectors[photos.labels == label].mean(0) for label in photos.classes])
    means = unit(means - means.mean(0))
    return photos.classes[np.argsort(-means @ random.choice(means))[:count]]


def _narrow(photos, random):
    return _plain(photos.only(_nearest_classes(photos, random, len(photos.classes) // 3)), random)


def _broad(count):
    def make(photos, random):
        """The 25 classes most like one of them, as one concept of a thousand photos."""
        labels = _nearest_classes(photos, random, 25)
        scene = arrange(photos, dict.fromkeys(photos.classes, 37), random)
        spare = random.permutation(np.vstack([scene.spare[label] for label in labels]))
        return scene, spare[:count], np.isin(scene.labels, labels)

    return make


def _numerous(count):
    def make(photos, random):
        """Blends of places, one class of which has about 1,500 photos in 12,000."""
        photos = photos.only(random.choice(photos.classes, 8, replace=False))
        first, anything = random.integers(len(photos.labels), size=(2, 12_000))
        labels = photos.labels[first]
        members = {k: np.flatnonzero(photos.labels == k) for k in photos.classes}
        second = [random.choice(members[label]) for label in labels]
        vectors = photos.vectors[first] + 0.8 * photos.vectors[second]
        vectors += 0.8 * unit(random.normal(size=vectors.shape)) + 0.3 * photos.vectors[anything]
        blends = replace(photos, vectors=unit(vectors), labels=labels)
        scene = arrange(blends, dict.fromkeys(photos.classes, 1350), random)
        return scene, scene.spare[labels[0]][:count], scene.labels == labels[0]

    return make


_CASES = {
    "2 examples": lambda photos, random: _plain(photos, random, 2),
    "3 examples": lambda photos, random: _plain(photos, random, 3),
    "5 examples": _plain,
    "20 examples": lambda photos, random: _plain(photos, random, 20),
    "5 examples that are in the pool": _inside,
    "5 and a burst of 10 more": _burst,
    "4 and a wrong one": _wrong,
    "two looks, 3 + 2": _looks(3, 2),
    "three looks, 3 + 3 + 3": _looks(3, 3, 3),
    "only the most alike classes": _narrow,
    "10 photos, 3 examples": _small(5, 2),
    "10 photos, nothing packaged": _small(5, 2, packaged=False),
    "30 photos, 3 examples": _small(6, 5),
    "30 photos, 1 example": _small(6, 5, 1),
    "80% match": _crowded(0.8),
    "80% match, 1 example": _crowded(0.8, 1),
    "80% match, in a larger library": _crowded(0.8, inside=True),
    "all match": _crowded(1),
}
_LARGE_CASES = {
    "places: a quarter match, 20 examples": _broad(20),
    "places: a quarter match, 200 examples": _broad(200),
    "blends: 1,350 match, 1 example": _numerous(1),
    "blends: 1,350 match, 5 examples": _numerous(5),
}
