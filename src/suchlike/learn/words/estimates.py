"""Each picture's cosine with some words: exact where it has been read, and estimated elsewhere."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.pool import ArrayPool, PartsPool, Pool, Rows, best_rows
from suchlike.learn.words.picture_map import Floats, PictureMap

_RIDGE = 0.5  # In mean squared lengths of a vector.
_MOST_PAIRS = 512
_MOST_GUESSES = 8
_EXACT = 512  # So many of the best cosines are worked out from exact vectors.


class PartlyRead:
    """The same rows in two spaces. `words` has a vector only where a picture has been `read`."""

    def __init__(
        self,
        whole: Pool,
        words: Pool,
        read: NDArray[np.bool_],
        picture_map: PictureMap | None,
        parts: PartsPool | None = None,
        guesses: dict[bytes, Floats] | None = None,
    ) -> None:
        """The map's `guesses` may be shared by all that have the same `whole` and `parts`."""
        self._guesses = {} if guesses is None else guesses
        self.pool = words
        self.read = read
        self.has_map = picture_map is not None
        self._whole, self._parts = whole, parts
        self._map = picture_map
        self._exact: dict[bytes, Floats] = {}  # By direction.
        self._estimated: dict[bytes, Floats] = {}

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        """For a few pictures, given their unit vectors in the space of words, or zeros."""
        pool = ArrayPool(vectors)
        return cls(pool, pool, np.asarray(vectors.any(1)), None)

    def cosines(self, direction: Floats) -> Floats:
        """With a unit vector in the space of words, for every row."""
        key = direction.tobytes()
        if key not in self._exact:
            scanned = self._exact[key] = self.pool.dot(direction[:, None])[:, 0]
            best = best_rows(scanned, _EXACT)
            scanned[best] = self.pool.take(best) @ direction
        exact = self._exact[key]
        if self.read.all():
            return exact
        if key not in self._estimated:
            self._estimated[key] = self._estimates(direction, exact)
        estimated = self._estimated[key]
        return np.where(self.read, exact, estimated)

    def _estimates(self, direction: Floats, exact: Floats) -> Floats:
        """The map's guess, corrected by a ridge regression of its errors on the pictures read."""
        estimates = np.zeros(len(exact), np.float32)
        if self._map:
            if (guess := self._guesses.get(key := direction.tobytes())) is None:
                if len(self._guesses) >= _MOST_GUESSES:
                    self._guesses.clear()
                guess = self._guesses[key] = self._map.cosines(self._whole, self._parts, direction)
            estimates += guess
        if not len(rows := self._pairs(exact)):
            return estimates
        vectors = self._whole.take(rows).astype(np.float64)
        products = vectors @ vectors.T
        scale = products.diagonal().mean() + 1e-30
        # The 1 added to every product lets the errors have a mean.
        inverse = np.linalg.inv(products / scale + 1 + _RIDGE * np.eye(len(rows)))
        shares = inverse @ (exact[rows] - estimates[rows])
        estimates += self._whole.dot((shares @ vectors / scale)[:, None])[:, 0] + shares.sum()
        return estimates

    def _pairs(self, exact: Floats) -> Rows:
        """The rows that were read or, of many, the best and an even sample."""
        rows = np.flatnonzero(self.read)
        if len(rows) <= _MOST_PAIRS:
            return rows
        half = _MOST_PAIRS // 2
        return np.union1d(rows[best_rows(exact[rows], half)], rows[:: len(rows) // half])
