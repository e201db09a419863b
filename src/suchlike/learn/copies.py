"""Exact and near copies: bursts, exports, a RAW and its JPEG."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.background import Background
from suchlike.learn.discriminant import Decorrelator, Floats

# Near copies are this much closer, in squared distance, than two photos picked at random.
_NEARNESS = 0.07
_ALL_PAIRS = 4096  # Up to this many photos, every pair is compared.
_CHUNK = 512


def unit(vectors: NDArray[Any]) -> NDArray[Any]:
    """Scale to unit length along the last axis, in float32 at least. A zero vector stays zero."""
    vectors = np.asarray(vectors, np.promote_types(vectors.dtype, np.float32))
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def squared_distances(first: Floats, second: Floats) -> Floats:
    """Shape (len(first), len(second))."""
    distances: Floats = first @ second.T
    distances *= -2
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return distances


def copy_radius(background: Decorrelator) -> float:
    """The squared distance within which two photos are near copies.

    It follows the library's spread, since in a narrow domain all photos are close.
    """
    floor = 1e-3 * float(background.mean @ background.mean)
    return 2 * _NEARNESS * max(background.variance, floor)


def leaders(near: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each row, the first row that it is `near` to and that follows no other, or itself."""
    first = np.arange(len(near))
    leads = np.ones(len(near), bool)
    for row in np.flatnonzero(near.argmax(1) < first) if len(near) else ():
        if len(earlier := np.flatnonzero(near[row, :row] & leads[:row])):
            first[row], leads[row] = earlier[0], False
    return first


def distinct(
    vectors: Floats, library: Background | None = None, packaged: Background | None = None
) -> NDArray[np.bool_]:
    """A mask that keeps the first of each group of near copies.

    Without the library's statistics, nearness is judged as among everyday photos.
    """
    vectors = np.asarray(vectors, np.float32)
    if library is None:
        vectors, radius = unit(vectors), 2 * _NEARNESS
    else:
        radius = copy_radius(Decorrelator.of(library, packaged))
    keep = np.ones(len(vectors), bool)
    keep[:_ALL_PAIRS] = _first_ones(vectors[:_ALL_PAIRS], radius)
    if len(vectors) > _ALL_PAIRS:
        for rows in _cells(vectors):
            rows = rows[keep[rows]]
            keep[rows] = _first_ones(vectors[rows], radius)
    return keep


def _first_ones(vectors: Floats, radius: float) -> NDArray[np.bool_]:
    keep = np.zeros(len(vectors), bool)
    for start in range(0, len(vectors), _CHUNK):
        chunk = vectors[start : start + _CHUNK]
        rows = np.flatnonzero((squared_distances(chunk, vectors[keep]) >= radius).all(1))
        first = leaders(squared_distances(chunk[rows], chunk[rows]) < radius)
        keep[start + rows[first]] = True
    return keep


def _cells(vectors: Floats) -> list[NDArray[np.intp]]:
    """Overlapping sets of rows, such that near copies almost always share one."""
    pivots = vectors[:: max(256, len(vectors) // 1024)]
    mean = pivots.mean(0)
    pivots = unit(pivots - mean)
    nearest = np.concatenate(
        [
            np.argpartition((vectors[start : start + _ALL_PAIRS] - mean) @ pivots.T, -2)[:, -2:]
            for start in range(0, len(vectors), _ALL_PAIRS)
        ]
    ).ravel()
    order = np.argsort(nearest, kind="stable")
    return np.split(order // 2, np.flatnonzero(np.diff(nearest[order])) + 1)
