"""The photos that a search looks through, as vectors."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]


class Pool(Protocol):
    """One row for each distinct photo. It may hold millions, so `dot` is the costly call."""

    def __len__(self) -> int: ...

    def dot(self, weights: NDArray[Any], rows: Rows | None = None) -> NDArray[np.float32]:
        """All rows, or these ascending ones, times weights (d, k). May err by 0.001 of |w||x|."""
        ...

    def rounded(self, rows: Rows) -> NDArray[np.float32]:
        """The vectors of these ascending rows as `dot` sees them. It is quicker than `take`."""
        ...

    def take(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        """The exact vectors of these rows, in the order given."""
        ...


class PartsPool(Protocol):
    """The parts of a pool's pictures, by the same rows. Some pictures may have none yet."""

    @property
    def present(self) -> NDArray[np.bool_]:
        """For each row, whether it has parts."""
        ...

    def take(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        """The exact parts, of shape (len(rows), parts, d). Zeros for a row that has none."""
        ...


class ArrayPool:
    """A pool over an array of shape (n, d)."""

    def __init__(self, vectors: NDArray[Any]) -> None:
        self._vectors = np.asarray(vectors, np.float32)

    def __len__(self) -> int:
        return len(self._vectors)

    def dot(self, weights: NDArray[Any], rows: Rows | None = None) -> NDArray[np.float32]:
        return self._vectors[slice(None) if rows is None else rows] @ weights.astype(np.float32)

    def rounded(self, rows: Rows) -> NDArray[np.float32]:
        return self.take(rows)

    def take(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        taken: NDArray[np.float32] = self._vectors[rows]
        return taken


class ArrayParts:
    """Parts in an array of shape (n, parts, d), with zeros for a picture that has none."""

    def __init__(self, parts: NDArray[Any]) -> None:
        self._parts = np.asarray(parts, np.float32)
        self.present = np.asarray(self._parts[:, 0].any(1), np.bool_)

    def take(self, rows: NDArray[Any]) -> NDArray[np.float32]:
        taken: NDArray[np.float32] = self._parts[rows]
        return taken


def middle(values: NDArray[Any]) -> float:
    """The median. NumPy's own imports `numpy.ma`, which would slow the start of every `find`."""
    ranked = np.sort(values)
    return float(ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2


def in_pieces(rows: NDArray[Any], size: int) -> list[NDArray[Any]]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def scattered(numbers: NDArray[Any]) -> NDArray[np.float64]:
    """From 0 to 1, and evenly spread over any run of numbers: steps of the golden ratio."""
    return np.asarray(numbers * 0.6180339887 % 1)


def every_nth(total: int, step: int) -> Rows:
    """One row of each `step`, at places that follow no period that the rows might have."""
    blocks = np.arange(total // step)
    return blocks * step + (scattered(blocks) * step).astype(np.intp)


def best_rows(scores: NDArray[Any], count: int) -> Rows:
    """The rows of the `count` highest scores, best first, and in their own order when tied."""
    rows = None
    if count and len(scores) > 64 * (sampled := count // 24 + 16):
        # A sample gives a bar that a few more than `count` rows pass: a partition of all is slow.
        bar = np.partition(scores[::32], -sampled)[-sampled]
        rows = np.flatnonzero(scores >= bar)
    if rows is None or len(rows) < count:
        rows = np.arange(len(scores))
    if 0 < count < len(rows):
        kept = scores[rows]
        rows = rows[kept >= np.partition(kept, -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
