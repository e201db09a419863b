"""Awkward searches: small and crowded libraries, untidy examples, very large concepts."""

from dataclasses import replace
from functools import partial

import numpy as np
from libraries import Search, arrange, crowded, mixed, small
from measures import f1, precision, seeded

from suchlike.learn.copies import unit


def cases(run):
    """Awkward searches: mAP, F1, and how often an example is pointed out, for each version"""
    for title, make in _CASES.items():
        _report(
            run, title, (make(run.sets["scenes15"], random=r) for r in seeded(20 * run.repeats))
        )
    for title, make in _LARGE_CASES.items():
        _report(run, title, (make(run.sets["places"], random=r) for r in seeded(4 * run.repeats)))


def _report(run, title, searches):
    rows = []
    for scene, examples, truth, _ in searches:
        rows.append([])
        for version in run.versions:
            margins = version.find(scene, examples)
            rows[-1] += precision(margins, truth), f1(margins, truth), bool(version.last.suspects)
    print(f"  {title:42}" + "".join(f"{100 * v:6.0f}" for v in np.mean(rows, 0)), flush=True)


def _present(scene, random):
    return random.permutation([label for label in np.unique(scene.labels) if label >= 0])


def _plain(photos, count, random):
    scene = mixed(photos, random, spare=max(count, 5))
    label = _present(scene, random)[0]
    return Search(scene, scene.spare[label][:count], 1 * (scene.labels == label))


def _inside(photos, random):
    search = _plain(photos, 5, random)
    return search._replace(examples=search.scene.pictures[search.truth == 1][:5])


def _several(photos, counts, right, random):
    """Examples of several classes, of which the first `right` are meant."""
    scene = mixed(photos, random)
    labels = _present(scene, random)[: len(counts)]
    examples = [scene.spare[label][:count] for label, count in zip(labels, counts, strict=True)]
    return Search(scene, np.vstack(examples), 1 * np.isin(scene.labels, labels[:right]))


def _shaken(pictures, by, random):
    return unit(pictures + by * unit(random.standard_normal(pictures.shape, np.float32)))


def _burst(photos, random):
    search = _plain(photos, 5, random)
    burst = _shaken(np.repeat(search.examples[:1], 10, 0), 0.2, random)
    return search._replace(examples=np.vstack([search.examples, burst]))


def _broad(photos, count, random):
    """The 25 classes most like one of them, as one concept of a thousand photos."""
    means = np.stack([photos.pictures[photos.labels == k, 0].mean(0) for k in photos.classes])
    means = unit(means - means.mean(0))
    labels = photos.classes[np.argsort(-means @ random.choice(means))[:25]]
    scene = arrange(photos, dict.fromkeys(photos.classes, 37), random)
    spare = random.permutation(np.vstack([scene.spare[label] for label in labels]))
    return Search(scene, spare[:count], 1 * np.isin(scene.labels, labels))


def _numerous(photos, count, random):
    """Blends of places, one class of which has 1,350 photos in 10,800."""
    photos = photos.only(random.choice(photos.classes, 8, replace=False))
    first, anything = random.integers(len(photos.labels), size=(2, 12_000))
    labels = photos.labels[first]
    members = {k: np.flatnonzero(photos.labels == k) for k in photos.classes}
    second = [random.choice(members[label]) for label in labels]
    blends = (
        photos.pictures[first] + 0.8 * photos.pictures[second] + 0.3 * photos.pictures[anything]
    )
    photos = replace(photos, pictures=_shaken(blends, 0.8, random), labels=labels)
    scene = arrange(photos, dict.fromkeys(photos.classes, 1350), random)
    return Search(scene, scene.spare[labels[0]][:count], 1 * (scene.labels == labels[0]))


_CASES = {
    "2 examples": partial(_plain, count=2),
    "5 examples": partial(_plain, count=5),
    "20 examples": partial(_plain, count=20),
    "5 that are in the library": _inside,
    "5, and a burst of 10 more": _burst,
    "4 and a wrong one": partial(_several, counts=(4, 1), right=1),
    "two looks, 3 and 2": partial(_several, counts=(3, 2), right=2),
    "a library of 10 photos": partial(small, classes=5, each=2, count=3),
    "30 photos, 1 example": partial(small, classes=6, each=5, count=1),
    "80% of the library matches": partial(crowded, share=0.8, count=5),
    "the same, from one example": partial(crowded, share=0.8, count=1),
    "all of it matches": partial(crowded, share=1, count=5),
}
_LARGE_CASES = {
    "a quarter of all places, 20 examples": partial(_broad, count=20),
    "the same, 200 examples": partial(_broad, count=200),
    "1,350 blends match, 1 example": partial(_numerous, count=1),
    "the same, 5 examples": partial(_numerous, count=5),
}
