"""Simulated libraries and searches, made from labelled pictures."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.scorer import PictureVectors

NO_CLASS = JUNK = -1
COMMON, RARE = 70, 8


def vectors(pictures: np.ndarray, parts: bool = True) -> PictureVectors:
    return PictureVectors(pictures[:, 0], pictures[:, 1:] if parts else None)


def statistics(pictures: np.ndarray) -> tuple[Background, Background]:
    """Of wholes, and of parts."""
    parts = pictures[:, 1:].reshape(-1, pictures.shape[2])
    return Background.of(pictures[:, 0]), Background.of(parts)


@dataclass(frozen=True, eq=False)
class Scene:
    """A library, and each class's photos that are not in it."""

    pictures: np.ndarray
    packaged: tuple
    labels: np.ndarray | None = None
    spare: dict[int, np.ndarray] = field(default_factory=dict)

    @cached_property
    def setting(self) -> Setting:
        wholes, parts = statistics(self.pictures)
        pools = vectors(self.pictures).pictures()
        return Setting(pools, wholes, self.packaged[0], lambda: parts, self.packaged[1])

    def first(self, count: int) -> "Scene":
        return Scene(self.pictures[:count], self.packaged)


class Search(NamedTuple):
    scene: Scene
    examples: np.ndarray
    truth: np.ndarray  # For each of the scene's pictures: 1, 0 or JUNK.
    kind: object = None

    def from_inside(self) -> "Search":
        """The same, if the examples are photos of the library."""
        scene = Scene(np.vstack([self.scene.pictures, self.examples]), self.scene.packaged)
        return self._replace(scene=scene, truth=np.append(self.truth, [JUNK] * len(self.examples)))


@dataclass(frozen=True)
class Everyday:
    """Photos that hold several things. By kind: which photos have it, and how large."""

    pictures: np.ndarray
    truth: dict[str, np.ndarray]
    sizes: dict[str, np.ndarray]
    packaged: tuple

    def split(self, random) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a library of 1,200, and the others."""
        return tuple(np.split(random.permutation(len(self.pictures)), [1200]))

    def pick(self, kind, count, among, random) -> np.ndarray:
        """Rows of examples, as a user would pick them: from the half in which it is largest."""
        rows = among[self.truth[kind][among] == 1]
        rows = rows[np.argsort(-self.sizes[kind][rows])][: max((len(rows) + 1) // 2, count)]
        return random.permutation(rows)[:count]

    def searches(self, counts, random, keeping=None) -> Iterator[Search]:
        """For each kind. With `keeping`, the library has only so many photos of it."""
        inside, outside = self.split(random)
        groups = [list(self.truth)]
        if keeping is not None:
            # Without people, too little would be left.
            groups = np.array_split(random.permutation([k for k in self.truth if k != "person"]), 4)
        for kinds in groups:
            rows = inside if keeping is None else self._thinned(inside, kinds, keeping, random)
            scene = Scene(self.pictures[rows], self.packaged)
            for kind in kinds:
                for count in counts:
                    examples = self.pictures[self.pick(kind, count, outside, random)]
                    yield Search(scene, examples, self.truth[kind][rows], str(kind))

    def first_searches(self, size, counts, random) -> Iterator[Search]:
        """For each kind among so many photos, and for four kinds among as many without them."""
        inside, outside = self.split(random)
        lacking = random.permutation([k for k in self.truth if k != "person"])[:4].tolist()
        without = self._thinned(inside, lacking, 0, random)
        for kinds, rows in ((self.truth, inside[:size]), (lacking, without[:size])):
            scene = Scene(self.pictures[rows], self.packaged)
            for kind in kinds:
                examples = self.pictures[self.pick(kind, random.choice(counts), outside, random)]
                yield Search(scene, examples, self.truth[kind][rows], kind)

    def _thinned(self, rows, kinds, keeping, random):
        held = np.sum([self.truth[kind][rows] != 0 for kind in kinds], 0)
        kept = held == 0
        for kind in kinds:
            alone = np.flatnonzero((self.truth[kind][rows] == 1) & (held == 1))
            kept[random.permutation(alone)[:keeping]] = True
        return rows[kept]


@dataclass(frozen=True)
class PhotoSet:
    """Photos with one subject each."""

    name: str
    pictures: np.ndarray
    labels: np.ndarray
    packaged: tuple  # Made without this set, so that it is foreign.

    @property
    def classes(self) -> np.ndarray:
        return np.unique(self.labels[self.labels != NO_CLASS])

    def only(self, classes) -> "PhotoSet":
        return self._keep(np.isin(self.labels, classes))

    def halves(self, random) -> tuple["PhotoSet", "PhotoSet"]:
        taken = np.zeros(len(self.labels), bool)
        for label in np.unique(self.labels):
            members = random.permutation(np.flatnonzero(self.labels == label))
            taken[members[: len(members) // 2]] = True
        return self._keep(~taken), self._keep(taken)

    def searches(self, counts, random) -> Iterator[Search]:
        """Each class of one `mixed` library."""
        scene = mixed(self, random)
        for label in self.classes:
            for count in counts:
                yield Search(scene, scene.spare[label][:count], 1 * (scene.labels == label), label)

    def first_searches(self, size, counts, random) -> Iterator[Search]:
        """For up to four classes among at most so many photos, and for two that are absent."""
        labels = random.permutation(self.classes)
        present = np.clip(size // random.integers(3, 20), 2, len(labels) - 2)
        drawn = np.zeros(len(labels), int)
        drawn[:present] = 1 + random.multinomial(size - present, random.dirichlet(np.ones(present)))
        most = [(self.labels == label).sum() - 5 for label in labels]
        scene = arrange(self, dict(zip(labels, np.minimum(drawn, most), strict=True)), random)
        for label in (*labels[: min(present, 4)], *labels[-2:]):
            examples = scene.spare[label][: random.choice(counts)]
            yield Search(scene, examples, 1 * (scene.labels == label), label)

    def _keep(self, kept: np.ndarray) -> "PhotoSet":
        return replace(self, pictures=self.pictures[kept], labels=self.labels[kept])


def arrange(photos: PhotoSet, sizes: dict[int, int], random) -> Scene:
    """A library with this many photos of each class."""
    rows, spare = [], {}
    for label, size in sizes.items():
        members = random.permutation(np.flatnonzero(photos.labels == label))
        rows.extend(members[:size])
        spare[label] = photos.pictures[members[size:]]
    rows = random.permutation(np.array(rows, int))
    return Scene(photos.pictures[rows], photos.packaged, photos.labels[rows], spare)


def mixed(photos: PhotoSet, random, spare: int = 5, common: int = COMMON) -> Scene:
    """Half of the classes are common, a third are rare and the rest are absent."""
    classes = random.permutation(photos.classes)
    commons, rares = round(len(classes) / 2), round(len(classes) / 3)
    wanted = [common] * commons + [min(RARE, common)] * rares + [0] * len(classes)
    sizes = {
        label: max(0, min(size, (photos.labels == label).sum() - spare))
        for label, size in zip(classes, wanted, strict=False)
    }
    return arrange(photos, sizes | {NO_CLASS: len(photos.labels)}, random)


def crowded(photos: PhotoSet, share: float, count: int, random) -> Search:
    """A library of which this share is of one class."""
    label = random.choice(photos.classes)
    size = min(100, (photos.labels == label).sum() - 5)
    drawn = random.choice(photos.labels, round(size / share) - size)
    sizes = {other: (drawn == other).sum() for other in np.unique(photos.labels)} | {label: size}
    scene = arrange(photos, sizes, random)
    return Search(scene, scene.spare[label][:count], 1 * (scene.labels == label), label)


def small(photos: PhotoSet, classes: int, each: int, count: int, random) -> Search:
    labels = random.choice(photos.classes, min(classes, len(photos.classes)), replace=False)
    scene = arrange(photos, dict.fromkeys(labels, each), random)
    return Search(scene, scene.spare[labels[0]][:count], 1 * (scene.labels == labels[0]), labels[0])
