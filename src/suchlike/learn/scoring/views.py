"""Pictures as the scorer sees them: de-correlated, so that their products are likenesses."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.parts import PARTS
from suchlike.learn.pictures import Pictures, PictureVectors
from suchlike.learn.pool import Rows
from suchlike.learn.scoring.unlabelled import Whitener


@dataclass(frozen=True)
class Rowwise:
    """Arrays that each have a row for each picture."""

    whole: Floats  # De-correlated against the library.

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, rows: NDArray[Any] | slice) -> Self:
        return type(self)(*(array[rows] for array in vars(self).values()))

    def joined(self, *others: Self) -> Self:
        each = (vars(one).values() for one in (self, *others))
        return type(self)(*map(np.concatenate, zip(*each, strict=True)))


@dataclass(frozen=True)
class Views(Rowwise):
    """Vectors are of unit length, or zero where one is lacking."""

    plain: Floats  # Only centred, on photos at large.
    parts: Floats  # (n, parts, d), de-correlated. Without parts, (n, 1, 0).
    facts: Floats  # (n, 4): the cosine with the words, whether that was read, oddness, has parts.

    def part(self, direction: Floats) -> Floats:
        """Each picture's best. Without parts, the plain whole vector gives a second opinion."""
        if not direction.size:
            return self.plain
        return np.asarray(self.parts[np.arange(len(self)), (self.parts @ direction).argmax(1)])


@dataclass(frozen=True)
class Viewer:
    """The spaces that one search uses. A second encoder simply lengthens the whole vector."""

    whole: Whitener
    parts: Whitener | None
    second: Whitener | None
    text: Floats | None  # The unit vector of the concept's words.

    def __call__(self, pictures: Pictures, rows: Rows) -> Views:
        vectors = pictures.whole.take(rows)
        whole, plain, words = self.whole(vectors), self.whole.plain(vectors), pictures.words
        if self.second:
            second = np.zeros((len(rows), len(self.second.mean)), np.float32)
            if words:
                second = words.pool.take(rows)
            whole = unit(np.hstack([whole, self.second(second)]))
            plain = unit(np.hstack([plain, self.second.plain(second)]))
        facts = np.zeros((len(rows), 4), np.float32)
        if self.text is not None and words:
            facts[:, 0], facts[:, 1] = words.cosines(self.text)[rows], words.read[rows]
        distances = np.linalg.norm(vectors - self.whole.mean, axis=1)
        facts[:, 2] = np.log(distances / self.whole.spread + 0.1)
        parts = np.zeros((len(rows), 1, 0), np.float32)
        if self.parts:
            parts = np.zeros((len(rows), PARTS, len(self.parts.mean)), np.float32)
            if pictures.parts:
                parts = self.parts(pictures.parts.take(rows))
                facts[:, 3] = pictures.parts.present[rows]
        return Views(whole, plain, parts, facts)

    def of(self, vectors: PictureVectors) -> Views:
        return self(vectors.pictures(), np.arange(len(vectors)))


def sameness(likeness: Any) -> Any:
    """From 0 to 1: how far two pictures of this whole likeness are near copies, as in a burst."""
    return ((likeness - 0.88) / 0.06).clip(0, 1)
