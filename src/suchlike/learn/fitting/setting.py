"""The unlabelled photos that examples are seen against."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.discriminant import PACKAGED_WORTH, Decorrelator
from suchlike.learn.parts import PARTS
from suchlike.learn.pool import every_nth, middle
from suchlike.learn.scorer import Pictures, PictureVectors

_SAMPLE = 2048
_ALIKE = 0.25  # Vectors have much in common if their variance is under this part of |mean|^2.
_SAME_SUBJECT = 0.05  # Of the squared distance from the library's middle to its farthest photos.


@dataclass(frozen=True)
class Setting:
    """A library's pictures and statistics, and the packaged ones that a small library leans on."""

    pictures: Pictures
    library: Background
    packaged: Background | None = None
    library_parts: Callable[[], Background] | None = None  # Called only where parts are used.
    packaged_parts: Background | None = None

    @cached_property
    def whole(self) -> Decorrelator:
        return Decorrelator.of(self.library, self.packaged)

    @cached_property
    def parts(self) -> Decorrelator | None:
        """None unless most of the pictures have parts, and something is known of parts."""
        pool = self.pictures.parts
        if pool is None or self.library_parts is None or 2 * pool.present.sum() < len(pool.present):
            return None
        library = self.library_parts()
        if not library.count and self.packaged_parts is None:
            return None
        share = PACKAGED_WORTH / (PACKAGED_WORTH + library.count / PARTS)
        return Decorrelator.of(library, self.packaged_parts, share)

    @cached_property
    def sample(self) -> PictureVectors:
        """About a thousand of the pictures that have parts, evenly spread."""
        pool = self.pictures.parts
        rows = np.arange(len(self.pictures)) if pool is None else np.flatnonzero(pool.present)
        return self.pictures.take(rows[every_nth(len(rows), len(rows) // 1024 + 1)])

    @cached_property
    def uncrowded(self) -> "Setting":
        """The same, unless most pictures are all but one picture: those then count once.

        Otherwise the frames of a fixed camera would be the background, and could not stand out.
        """
        library, total = self.library, len(self.pictures)
        if total < 64 or np.trace(library.covariance) > _ALIKE * library.mean @ library.mean:
            return self
        rows = every_nth(total, total // _SAMPLE + 1)
        vectors = self.pictures.whole.take(rows)
        distances = ((vectors - np.sort(vectors, 0)[len(vectors) // 2]) ** 2).sum(1)
        near = _SAME_SUBJECT * np.sort(distances)[-8]
        if middle(distances) >= near:
            return self
        kept = distances > 2 * near
        kept[distances.argmin()] = True
        setting = replace(self, library=Background.of(vectors[kept]))
        if self.pictures.parts is None or self.library_parts is None:
            return setting
        parts = self.pictures.parts.take(rows[kept & self.pictures.parts.present[rows]])
        background = Background.of(parts.reshape(-1, library.dimensions))
        return replace(setting, library_parts=lambda: background)
