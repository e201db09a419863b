"""Simulated libraries and searches, made from labelled pictures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from sets import JUNK, PhotoSet

from suchlike.encoders.catalogue import DEFAULT, WORDS, describe
from suchlike.encoders.spaces import parts_kind
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.packaged import packaged_background
from suchlike.learn.pictures import PictureVectors
from suchlike.learn.pool import ArrayPool
from suchlike.learn.scoring.sought import Sought
from suchlike.learn.scoring.unlabelled import Statistics, Unlabelled
from suchlike.learn.words.estimates import PartlyRead
from suchlike.learn.words.picture_map import packaged_map

_COUNTED = 6000  # Vectors, which give statistics as good as any more do.


def vectors(pictures: np.ndarray, words: np.ndarray | None = None) -> PictureVectors:
    pictures = pictures.astype(np.float32, copy=False)
    parts = pictures[:, 1:] if pictures.shape[1] > 1 else None
    return PictureVectors(pictures[:, 0], parts, None if words is None else np.float32(words))


def vectors_in(photos: PhotoSet, rows) -> PictureVectors:
    return vectors(photos.pictures[rows], None if photos.words is None else photos.words[rows])


def joined(*each: PictureVectors) -> PictureVectors:
    """In the spaces that all have."""
    spaces = ([getattr(one, space) for one in each] for space in ("whole", "parts", "words"))
    return PictureVectors(
        *(None if any(a is None for a in arrays) else np.vstack(arrays) for arrays in spaces)
    )


def shaken(pictures: PictureVectors, by, random) -> PictureVectors:
    """Near copies, as in a burst. `by` is one number, or one for each."""

    def shake(array):
        noise = unit(random.standard_normal(array.shape, np.float32))
        return unit(array + (np.float32(by) * noise.T).T)

    parts = None if pictures.parts is None else shake(pictures.parts)
    return PictureVectors(shake(pictures.whole), parts, pictures.words)


@dataclass(frozen=True, eq=False)
class Collection:
    """A library. `encoder` names the packaged statistics, if any."""

    photos: PictureVectors
    encoder: str | None = DEFAULT
    rivals: PictureVectors | None = None
    second: bool = False  # Examples are compared in the space of words too.

    def __len__(self) -> int:
        return len(self.photos)

    @cached_property
    def unlabelled(self) -> Unlabelled:
        photos, kind = self.photos, describe(self.encoder).kind if self.encoder else ""
        words_kind = describe(WORDS).kind
        usual = packaged_background(words_kind, "l2").mean
        return Unlabelled(
            photos.pictures(),
            _statistics(photos.whole, kind),
            None if photos.parts is None else lambda: _statistics(photos.parts, parts_kind(kind)),
            _statistics(photos.words, words_kind) if self.second else None,
            usual if photos.words is not None and photos.words.shape[1] == len(usual) else None,
            self.rivals,
        )

    def partly_read(self, read: np.ndarray) -> Unlabelled:
        """The same, if only these photos have been read for words."""
        whole = self.unlabelled
        guess = packaged_map(describe(DEFAULT).kind, describe(WORDS).kind)
        guess = guess if self.encoder == DEFAULT else None
        pool = ArrayPool(self.photos.words * read[:, None])
        words = PartlyRead(whole.pictures.whole, pool, read, guess, whole.pictures.parts)
        return whole.with_words(words, None, whole.usual_in_words)


def _statistics(vectors: np.ndarray, kind: str) -> Statistics:
    each = vectors.shape[1] if vectors.ndim == 3 else 1
    rows = vectors[:: len(vectors) * each // _COUNTED + 1].reshape(-1, vectors.shape[-1])
    rows = rows[rows.any(1)]
    mean = rows.sum(0) / max(len(rows), 1)
    scatter = (rows - mean).T @ (rows - mean) * (len(vectors) * each / max(len(rows), 1))
    state = {"count": np.array([len(vectors) * each]), "mean": mean, "scatter": scatter}
    return Statistics(Background.from_arrays(state), packaged_background(kind, "l2"))


@dataclass(frozen=True)
class Search:
    library: Collection
    sought: Sought
    truth: np.ndarray  # For each of the library's photos: 1, 0 or JUNK.
    batch: PictureVectors | None = None  # New photos, which are judged instead.
    more: Sequence[Sought] = ()  # Further things that a match must have.


def picked(sizes: np.ndarray, among: np.ndarray, count: int, random):
    """Rows of examples, as a user would pick them: from the half in which the thing is largest."""
    rows = random.permutation(among[sizes[among] > 0])
    rows = rows[np.argsort(-sizes[rows], kind="stable")][: max((len(rows) + 1) // 2, count)]
    return random.permutation(rows)[:count]


def thinned(photos: PhotoSet, rows: np.ndarray, keeping: dict[int, int], random) -> np.ndarray:
    """These rows, with only so many photos left of some kinds."""
    held = (photos.truth[list(keeping)][:, rows] != 0).sum(0)
    kept = held == 0
    for kind, count in keeping.items():
        alone = np.flatnonzero((photos.truth[kind, rows] == 1) & (held == 1))
        kept[random.permutation(alone)[:count]] = True
    return rows[kept]


def arranged(photos: PhotoSet, sizes: dict[int, int], random, spare: int = 5) -> np.ndarray:
    """Rows of so many photos of each class, of which some are always left over."""
    rows = [np.zeros(0, int)]
    for kind, size in sizes.items():
        members = random.permutation(np.flatnonzero(photos.truth[kind] == 1))
        rows.append(members[: max(min(int(size), len(members) - spare), 0)])
    return random.permutation(np.concatenate(rows))


def both(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The truth about two kinds in one photo."""
    return np.where((first == 0) | (second == 0), 0, np.where(first + second == 2, 1, JUNK))
