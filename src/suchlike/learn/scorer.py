"""What examples are fitted to. `find` applies one, `teach` saves it, and `tag` applies it again."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from suchlike.archive import Arrays
from suchlike.errors import InputError
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import ArrayParts, ArrayPool, PartsPool, Pool, Rows
from suchlike.learn.words.estimates import PartlyRead

LEVEL = 0.5  # Scores are shifted so that the cut-off lies here, until strictness moves it.
REACH = 0.2  # How far strictness moves it, either way.
ZOOM_REACH = 0.15  # Zoom's scores spread less than those of whole photos.


@dataclass(frozen=True)
class Pictures:
    """The same pictures, row for row, in each space that a scorer may use."""

    whole: Pool
    parts: PartsPool | None = None
    words: PartlyRead | None = None
    # No more than so many of the best will be listed, so a vast number of matches may be estimated.
    listed: int | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return len(self.whole)

    def take(
        self, rows: Rows, whole: Floats | None = None, *, parts: bool = True
    ) -> "PictureVectors":
        """These rows, exactly. `whole` has their whole vectors, if those were read already."""
        taken = self.parts.take(rows) if parts and self.parts is not None else None
        return PictureVectors(self.whole.take(rows) if whole is None else whole, taken)


@dataclass(frozen=True)
class PictureVectors:
    """A few pictures in memory, such as the examples."""

    whole: Floats  # (n, d)
    parts: Floats | None = None  # (n, parts, d)

    def __len__(self) -> int:
        return len(self.whole)

    def __getitem__(self, rows: Rows | slice) -> "PictureVectors":
        return PictureVectors(self.whole[rows], None if self.parts is None else self.parts[rows])

    def pictures(self) -> Pictures:
        parts = None if self.parts is None else ArrayParts(self.parts)
        return Pictures(ArrayPool(self.whole), parts)


class Scorer(Protocol):
    """A photo matches when its score is above `cutoff`. Zoom's scorer reads pixels for it."""

    @property
    def cutoff(self) -> float: ...

    @property
    def suspects(self) -> tuple[int, ...]:
        """The examples that look wrong."""
        ...

    def to_arrays(self) -> Arrays: ...


class VectorScorer(Scorer, Protocol):
    """A scorer that needs only stored vectors. A picture's score depends on that picture alone."""

    def scores(self, pictures: Pictures) -> NDArray[np.float32]:
        """One for each row."""
        ...


def cutoff_for(strictness: float, reach: float = REACH) -> float:
    if not -1 <= strictness <= 1:
        raise InputError(f"Strictness runs from -1 to 1, so it cannot be {strictness}.")
    return LEVEL + reach * strictness
