"""The mean and covariance of unlabelled vectors, gathered as they come."""

import os
from numbers import Integral
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from suchlike.archive import Arrays, pack, unpack
from suchlike.atomic import replacing
from suchlike.errors import InputError

_FORMAT = "suchlike background"
_VERSION = 1
_CHUNK = 4096  # Rows turned into float64 at a time.


class Background:
    """What vectors look like in general: their count, mean and covariance.

    The statistics of two sets add up to those of their union, and a part can be taken out again.

    >>> whole = Background.of([[0, 0], [2, 0]]) + Background.of([[4, 3]])
    >>> whole.count, whole.mean.tolist()
    (3, [2.0, 1.0])
    """

    def __init__(self, dimensions: int) -> None:
        if not isinstance(dimensions, Integral) or dimensions < 1:
            raise InputError(f"A background needs 1 or more dimensions, not {dimensions!r}.")
        self._count: int = 0
        self._mean: NDArray[np.float64] = np.zeros(dimensions)
        # Outer products about the mean. About zero, they would lose a small spread to rounding.
        self._scatter: NDArray[np.float64] = np.zeros((dimensions, dimensions))

    @classmethod
    def of(cls, vectors: ArrayLike) -> "Background":
        """The statistics of an array of shape (n, dimensions)."""
        rows = _as_rows(vectors)
        background = cls(rows.shape[1])
        background.update(rows)
        return background

    @property
    def dimensions(self) -> int:
        return len(self._mean)

    @property
    def count(self) -> int:
        return self._count

    @property
    def mean(self) -> NDArray[np.float64]:
        """Shape (dimensions,). Zero while the background is empty."""
        return self._mean.copy()

    @property
    def covariance(self) -> NDArray[np.float64]:
        """Shape (dimensions, dimensions), divided by `count`. Zero while it is empty."""
        return self._scatter / max(self._count, 1)

    def update(self, vectors: ArrayLike) -> None:
        """Add an array of shape (n, dimensions). If it is refused, nothing changes."""
        rows = _as_rows(vectors)
        self._check_dimensions(rows.shape[1])
        state = self._count, self._mean, self._scatter
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK].astype(np.float64)
            if not np.isfinite(chunk).all():
                raise InputError("The vectors hold NaN or infinity.")
            mean = chunk.mean(0)
            chunk -= mean
            state = _merged(state, (len(chunk), mean, chunk.T @ chunk))
        self._count, self._mean, self._scatter = state

    def __add__(self, other: "Background") -> "Background":
        if not isinstance(other, Background):
            return NotImplemented
        return self._with(other.count, other._mean, other._scatter)

    def __sub__(self, other: "Background") -> "Background":
        """Take out vectors that were added before."""
        if not isinstance(other, Background):
            return NotImplemented
        if other.count > self.count:
            raise InputError(
                f"Cannot take {other.count} vectors from a background of {self.count}."
            )
        return self._with(-other.count, other._mean, -other._scatter)

    def __repr__(self) -> str:
        return f"<Background of {self.count} vectors in {self.dimensions} dimensions>"

    def to_arrays(self) -> Arrays:
        """The whole state, as arrays that `from_arrays` takes."""
        count = np.array([self._count], np.int64)
        return {"count": count, "mean": self.mean, "scatter": self._scatter.copy()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Background":
        """The inverse of `to_arrays`. Raises ValueError for anything else."""
        if missing := {"count", "mean", "scatter"} - arrays.keys():
            raise ValueError(f"it lacks {', '.join(sorted(missing))}")
        count = np.asarray(arrays["count"])
        mean, scatter = (np.array(arrays[name], np.float64) for name in ("mean", "scatter"))
        if count.shape != (1,) or count.dtype.kind not in "iu" or count[0] < 0:
            raise ValueError("its count is not a whole number")
        if mean.ndim != 1 or not mean.size or scatter.shape != mean.shape * 2:
            raise ValueError("its arrays do not fit together")
        if not (np.isfinite(mean).all() and np.isfinite(scatter).all()):
            raise ValueError("it holds NaN or infinity")
        background = cls(len(mean))
        background._count, background._mean, background._scatter = int(count[0]), mean, scatter
        return background

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file that is safe to open."""
        with replacing(Path(path).expanduser()) as file:
            file.write(pack({"format": _FORMAT, "version": _VERSION}, self.to_arrays()))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Background":
        """Read a file that `save` wrote."""
        try:
            header, arrays = unpack(Path(path).expanduser().read_bytes())
            if header.get("format") != _FORMAT:
                raise ValueError("it holds something else")
            if header.get("version") != _VERSION:
                raise ValueError("a newer version of suchlike wrote it")
            return cls.from_arrays(arrays)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
        except ValueError as error:
            raise InputError(f"Cannot use {path} as a background: {error}.") from error

    def _with(
        self, count: int, mean: NDArray[np.float64], scatter: NDArray[np.float64]
    ) -> "Background":
        self._check_dimensions(len(mean))
        result = Background(self.dimensions)
        own = self._count, self._mean, self._scatter
        result._count, result._mean, result._scatter = _merged(own, (count, mean, scatter))
        return result

    def _check_dimensions(self, dimensions: int) -> None:
        if dimensions != self.dimensions:
            raise InputError(f"The background has {self.dimensions} dimensions, not {dimensions}.")


_State = tuple[int, NDArray[np.float64], NDArray[np.float64]]


def _merged(first: _State, second: _State) -> _State:
    """Count, mean and scatter of two sets together. A negative count and scatter subtract."""
    count = first[0] + second[0]
    if count == 0:
        return 0, np.zeros_like(first[1]), np.zeros_like(first[2])
    step = second[1] - first[1]
    scatter = np.outer(step, step)
    scatter *= first[0] * second[0] / count
    scatter += first[2]
    scatter += second[2]
    return count, first[1] + step * (second[0] / count), scatter


def _as_rows(vectors: ArrayLike) -> NDArray[np.number]:
    try:
        rows = np.asarray(vectors)
    except ValueError as error:
        raise InputError("The vectors must all have the same length.") from error
    if rows.dtype.kind not in "biuf":
        raise InputError(f"The vectors must be real numbers, not {rows.dtype}.")
    if rows.ndim != 2:
        raise InputError(f"The vectors must have the shape (n, dimensions), not {rows.shape}.")
    return rows
