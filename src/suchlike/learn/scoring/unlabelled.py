"""The unlabelled photos that a concept is seen against, and their statistics in each space."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.copies import squared_distances
from suchlike.learn.discriminant import PACKAGED_WORTH, Decorrelator, Floats
from suchlike.learn.parts import PARTS
from suchlike.learn.pictures import Pictures, PictureVectors
from suchlike.learn.pool import Rows, every_nth, middle
from suchlike.learn.words.estimates import PartlyRead
from suchlike.recent import Recent

# Ridges, in mean eigenvalues, and how many main axes are damped.
_WHOLE, _PARTS = (20.0, 96), (7.0, 48)
_USUAL_WIDTH = 384  # Longer vectors have smaller eigenvalues, and need ridges larger in proportion.
_IGNORANCE = 3  # Where nothing is packaged, "vectors point anywhere" counts as so many photos.
_SAMPLE = 2048
_MOST_COMPARED = 2048  # Rows, in looking for the examples among the pictures.
_SAME = 0.07  # Of the library's spread: how far rounding may part a picture from itself.
_ALIKE = 0.25  # Vectors have much in common if their variance is under this part of |mean|^2.
_SAME_SUBJECT = 0.05  # Of the squared distance from the library's middle to its farthest photos.


@dataclass(frozen=True)
class Statistics:
    """Of one space: the library's, and the packaged ones that a small library leans on."""

    library: Background
    packaged: Background | None = None


@dataclass(frozen=True)
class Whitener:
    """`(S + ridge * I)^-1/2 (x - m)` but for a factor. The paper's discriminant is its product."""

    mean: Floats
    general: Floats  # The mean of photos at large.
    axes: Floats  # (d, axes)
    damping: Floats  # What is taken off along each axis.
    spread: float  # The root of the mean squared distance from `mean`.

    @classmethod
    def of(cls, of: Statistics, ridge: float, axes: int, each: int = 1) -> "Whitener":
        """`each` is the number of vectors that one photo has."""
        library, general = of.library, of.packaged
        worth = PACKAGED_WORTH
        if general is None:
            worth, general = _IGNORANCE, _anywhere(library)
        background = Decorrelator.of(library, general, worth / (worth + library.count / each))
        values, vectors, rest = background.main_axes(axes)
        ridge *= max(library.dimensions / _USUAL_WIDTH, 1)
        damping = 1 - np.sqrt((rest + ridge) / (values + ridge))
        means = background.mean.astype(np.float32), general.mean.astype(np.float32)
        axes_and_damping = vectors.astype(np.float32), damping.astype(np.float32)
        return cls(*means, *axes_and_damping, background.variance**0.5)

    def damped(self, vectors: Floats) -> Floats:
        flat = vectors.reshape(-1, len(self.mean))
        return (flat - (flat @ self.axes * self.damping) @ self.axes.T).reshape(vectors.shape)

    def __call__(self, vectors: Floats) -> Floats:
        """Of unit length. A vector of zeros, which a picture lacks, stays zero."""
        return _where_present(self.damped(vectors - self.mean), vectors)

    def plain(self, vectors: Floats) -> Floats:
        """Seen against photos at large: what most of a library shares is still there."""
        return _where_present(vectors - self.general, vectors)

    @property
    def narrowness(self) -> float:
        """How far the library's mean is from that of photos at large, from 0 to 1."""
        offset = float(np.square(self.mean - self.general).sum())
        return offset / (offset + self.spread**2)


@dataclass(frozen=True)
class Unlabelled:
    """A library. `rivals` are examples of any concept that are not in it: they show a domain."""

    pictures: Pictures
    of_wholes: Statistics
    of_parts: Callable[[], Statistics] | None = None  # Called only where parts are used.
    of_words: Statistics | None = None  # Given where examples are compared in that space too.
    usual_in_words: Floats | None = None  # The mean of photos at large, in that space.
    rivals: PictureVectors | None = None
    ridge: float | None = None  # In place of the usual ones.

    @cached_property
    def searches(self) -> Recent[bytes, Any]:
        """What `scorer.fit` has learned from examples. A no changes none of it."""
        return Recent(3)

    @cached_property
    def whole(self) -> Whitener:
        extra = self.rivals.whole if self.rivals else None
        return self._whitener(
            self._adjusted(self.of_wholes, self.pictures.whole.take, extra), *_WHOLE
        )

    @cached_property
    def parts(self) -> Whitener | None:
        """None unless most of the pictures have parts."""
        pool = self.pictures.parts
        if pool is None or self.of_parts is None or 2 * pool.present.sum() < len(pool.present):
            return None
        extra = self.rivals.parts if self.rivals else None
        return self._whitener(self._adjusted(self.of_parts(), pool.take, extra), *_PARTS, PARTS)

    @cached_property
    def words(self) -> Whitener | None:
        return self._whitener(self.of_words, *_WHOLE) if self.of_words else None

    def with_words(
        self, words: PartlyRead, statistics: Statistics | None, usual: Floats | None
    ) -> "Unlabelled":
        """The same pictures in the space of words too."""
        pictures = replace(self.pictures, words=words)
        library = replace(self, pictures=pictures, of_words=statistics, usual_in_words=usual)
        vars(library).update(whole=self.whole, parts=self.parts)  # They are costly to work out.
        return library

    def text_level(self, text: Floats | None) -> float:
        """The cosine of these words with a usual photo. It falls as they ask for more."""
        usual = self.usual_in_words
        return 0.0 if text is None or usual is None else float(usual @ text)

    def copies_of(self, vectors: Floats, scanned: Floats, expected: Floats) -> tuple[Rows, Rows]:
        """The rows that hold one of these whole vectors, and which of them are there.

        `scanned` has the rows' products with some direction, and `expected` the vectors'.
        """
        tolerance = 0.02 * scanned[:: len(scanned) // 4096 + 1].std() + 1e-6
        above = np.flatnonzero(scanned > expected.min() - 8 * tolerance)
        above = above[np.argsort(scanned[above], kind="stable")]
        ends = np.searchsorted(scanned[above], expected + np.outer([-8, 8], tolerance))
        middles = np.searchsorted(scanned[above], expected)
        most = _MOST_COMPARED // len(vectors)
        spans = zip(*np.clip(ends, middles - most, middles + most), strict=True)
        rows = np.array(sorted({row for a, b in spans for row in above[a:b].tolist()}), np.intp)
        distances = squared_distances(self.pictures.whole.rounded(rows), vectors)
        same = distances < (_SAME * self.whole.spread) ** 2
        return rows[same.any(1)], np.flatnonzero(same.any(0))

    def _whitener(self, of: Statistics, ridge: float, axes: int, each: int = 1) -> Whitener:
        return Whitener.of(of, ridge if self.ridge is None else max(self.ridge, 0.01), axes, each)

    def _adjusted(
        self, statistics: Statistics, take: Callable[[Rows], Floats], extra: Floats | None
    ) -> Statistics:
        library = statistics.library if self._distinct is None else _of(take(self._distinct))
        return Statistics(library if extra is None else library + _of(extra), statistics.packaged)

    @cached_property
    def _distinct(self) -> Rows | None:
        """If most pictures are all but one picture: the others, and that one once.

        Otherwise the frames of a fixed camera would be the background, and could not stand out.
        """
        library, total = self.of_wholes.library, len(self.pictures)
        if total < 64 or np.trace(library.covariance) > _ALIKE * library.mean @ library.mean:
            return None
        rows = every_nth(total, total // _SAMPLE + 1)
        vectors = self.pictures.whole.take(rows)
        distances = ((vectors - np.sort(vectors, 0)[len(vectors) // 2]) ** 2).sum(1)
        near = _SAME_SUBJECT * np.sort(distances)[-8]
        if middle(distances) >= near:
            return None
        kept = distances > 2 * near
        kept[distances.argmin()] = True
        return np.asarray(rows[kept])


def _of(vectors: Floats) -> Background:
    flat = vectors.reshape(-1, vectors.shape[-1])
    return Background.of(flat[flat.any(1)])


def _where_present(changed: Floats, vectors: Floats) -> Floats:
    """At unit length, in place, and zero where `vectors` are."""
    lengths = np.sqrt(np.vecdot(changed, changed)) + np.float32(1e-30)
    changed *= ((np.vecdot(vectors, vectors) > 0) / lengths)[..., None]
    return changed


def _anywhere(library: Background) -> Background:
    """Vectors as long as the library's, in no direction more than in another."""
    size = library.dimensions
    square = float(np.trace(library.covariance) + library.mean @ library.mean) or 1.0
    state = {
        "count": np.array([1]),
        "mean": np.zeros(size),
        "scatter": np.eye(size) * square / size,
    }
    return Background.from_arrays(state)
