"""Simulated libraries and searches, made from labelled vectors."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from suchlike.learn.background import Background
from suchlike.learn.copies import unit

NO_CLASS = -1
COMMON, RARE = 70, 8


@dataclass(frozen=True)
class PhotoSet:
    name: str
    vectors: np.ndarray
    labels: np.ndarray
    packaged: Background | None  # Made without this set, so that it is foreign.

    @property
    def classes(self) -> np.ndarray:
        return np.unique(self.labels[self.labels != NO_CLASS])

    def only(self, classes) -> "PhotoSet":
        return self._keep(np.isin(self.labels, classes))

    def split(self, share: float, random) -> tuple["PhotoSet", "PhotoSet"]:
        """The rest, and this share of each class."""
        taken = np.zeros(len(self.labels), bool)
        for label in np.unique(self.labels) if share else ():
            members = random.permutation(np.flatnonzero(self.labels == label))
            taken[members[: int(share * len(members))]] = True
        return self._keep(~taken), self._keep(taken)

    def _keep(self, kept: np.ndarray) -> "PhotoSet":
        return replace(self, vectors=self.vectors[kept], labels=self.labels[kept])


@dataclass(frozen=True)
class Scene:
    """A pool to search, the library around it, and each class's photos that are in neither."""

    vectors: np.ndarray
    labels: np.ndarray
    library: Background
    packaged: Background | None
    spare: dict[int, np.ndarray]
    unseen: PhotoSet | None = None  # A later batch of the same domain.

    def emptied(self) -> "Scene":
        library = Background(self.library.dimensions)
        return replace(self, vectors=self.vectors[:0], labels=self.labels[:0], library=library)


def arrange(photos: PhotoSet, sizes: dict[int, int], random, around=None) -> Scene:
    """A pool with this many photos of each class. `around` are more vectors of the library."""
    rows, spare = [], {}
    for label, size in sizes.items():
        members = random.permutation(np.flatnonzero(photos.labels == label))
        rows.extend(members[:size])
        spare[label] = photos.vectors[members[size:]]
    rows = random.permutation(np.array(rows, int))
    vectors = photos.vectors[rows]
    library = Background.of(vectors if around is None else np.vstack([vectors, around]))
    return Scene(vectors, photos.labels[rows], library, photos.packaged, spare)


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


def crowded(photos: PhotoSet, label: int, size: int, others: int, random, inside: bool) -> Scene:
    """A pool that is mostly one class: alone in the library, or `inside` a larger one."""
    drawn = random.choice(photos.labels, others)
    sizes = {other: (drawn == other).sum() for other in np.unique(photos.labels)} | {label: size}
    sizes = {k: max(0, min(size, (photos.labels == k).sum() - 5)) for k, size in sizes.items()}
    around = random.permutation(photos.vectors[photos.labels != label])[:600] if inside else None
    return arrange(photos, sizes, random, around)


def assorted(
    photos: PhotoSet, strangers: np.ndarray, random, unseen: float = 0.0
) -> Iterator[tuple[Scene, int]]:
    """Libraries of every size and make-up, each with a class to look for, without end."""
    while True:
        part = _distorted(_some_classes(_broadened(photos, random), random), strangers, random)
        part, later = part.split(unseen, random)
        wanted, kind = random.permutation(part.classes), random.random()
        if kind < 0.35:
            scene, wanted = mixed(part, random, common=random.integers(20, 130)), wanted[:6]
        elif kind < 0.75:
            size = min(_between(random, 15, 150), (part.labels == wanted[0]).sum())
            others, inside = int(size * max(random.uniform(-0.15, 0.6), 0)), random.random() < 0.3
            scene, wanted = crowded(part, wanted[0], size, others, random, inside), wanted[:1]
        else:
            scene, wanted = _uneven(part, random), wanted[:4]
        if len(scene.vectors):
            yield from ((replace(scene, unseen=later), label) for label in wanted)


def _uneven(photos: PhotoSet, random) -> Scene:
    common = _between(random, 2, 8) if random.random() < 0.1 else _between(random, 15, 150)
    sizes = {}
    for label, count in zip(*np.unique(photos.labels, return_counts=True), strict=True):
        rare = random.integers(1, min(common, 12) + 1)
        size = min(random.choice([common, rare, 0], p=[1 / 2, 1 / 3, 1 / 6]), max(count - 5, 0))
        sizes[label] = _between(random, count / 4 + 1, count + 1) if label == NO_CLASS else size
    return arrange(photos, sizes, random)


def turntables(random) -> PhotoSet:
    """Synthetic things, each seen from many sides: near views are alike, and far ones are not."""
    vectors, labels = [], []
    families = unit(random.normal(size=(6, 384)))
    for label in range(150):
        count = 120 if label < 6 else 24 if label < 30 else 4
        waves = random.normal(size=(2, 48)) * random.uniform(0.6, 1.6)
        sides = random.normal(size=(count, 2)) * [1, 0.5]
        views = np.cos(sides @ waves + random.uniform(0, 7, 48)) @ random.normal(size=(48, 384))
        own = unit(random.normal(size=(count + 1, 384)))
        clutter = random.lognormal(-0.6, 0.35, (count, 1))
        vectors.append(
            0.7 * families[label % 6] + 0.35 * own[0] + 0.7 * unit(views) + clutter * own[1:]
        )
        labels += [label if label < 30 else NO_CLASS] * count
    return PhotoSet("turntables", unit(np.vstack(vectors)).astype("f"), np.array(labels), None)


def _between(random, low: float, high: float) -> int:
    return int(np.exp(random.uniform(np.log(low), np.log(high))))


def _broadened(photos: PhotoSet, random) -> PhotoSet:
    """Now and then, join the classes that are most alike: "boat" for ketch and schooner."""
    classes = photos.classes
    if len(classes) < 40 or random.random() < 0.6:
        return photos
    centred = photos.vectors - photos.vectors.mean(0)
    means = np.stack([centred[photos.labels == label].mean(0) for label in classes])
    joined = fcluster(linkage(means, "average", "cosine"), random.uniform(0.35, 0.65), "distance")
    return replace(photos, labels=joined[np.searchsorted(classes, photos.labels)])


def _some_classes(photos: PhotoSet, random) -> PhotoSet:
    """A random choice of classes, or one class and those most like it."""
    classes = random.permutation(photos.classes)
    if random.random() < 0.35:
        means = unit(np.stack([photos.vectors[photos.labels == c].mean(0) for c in classes]))
        classes = classes[np.argsort(-means @ means[0])]
    count = len(classes) if random.random() < 0.3 else _between(random, 4, len(classes) + 1)
    return photos.only([*classes[:count], NO_CLASS])


def _distorted(photos: PhotoSet, strangers: np.ndarray, random) -> PhotoSet:
    """Imitate other domains and other encoders."""
    vectors, labels, packaged = photos.vectors.copy(), photos.labels, photos.packaged
    mean, dimensions = vectors.mean(0), vectors.shape[1]
    spread = np.linalg.norm(vectors - mean, axis=1).mean()
    if random.random() < 0.3:  # Classes as distinct as species.
        strength = random.exponential(0.6)
        for label in photos.classes:
            vectors[labels == label] += strength * (vectors[labels == label].mean(0) - mean)
    if random.random() < 0.15:  # A few strong causes that have nothing to do with the class.
        causes = random.normal(size=(len(vectors), 6)) @ unit(random.normal(size=(6, dimensions)))
        vectors += causes * spread * random.uniform(0.1, 0.25)
    if random.random() < 0.4:  # A narrow domain, whose photos all have much in common.
        vectors += unit(random.normal(size=dimensions)) * spread * random.uniform(0.4, 1.8)
    if random.random() < 0.15 and strangers.shape[1] == dimensions:  # Among everyday photos.
        count = _between(random, 100, min(len(strangers), 1500))
        vectors = np.vstack([vectors, random.choice(strangers, count, replace=False)])
        labels = np.append(labels, [NO_CLASS] * count)
    if random.random() < 0.12:  # A smaller encoder, with no packaged statistics.
        vectors = vectors @ random.normal(size=(dimensions, random.choice([64, 128]))).astype("f")
        packaged = None
    return PhotoSet(photos.name, unit(vectors), labels, packaged)
