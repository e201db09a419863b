"""Dense SIFT with VLFeat's definition (its flat window), computed only where it is asked for.

Descriptors stand on a lattice that is fixed to the picture. So those of a part of the picture are
exactly the whole picture's, and cost only that part's share of the time.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from suchlike.photos.geometry import Box

DIMENSIONS = 128
_BIN = 4  # Pixels. A descriptor is 4 x 4 bins, which makes a patch of 16 pixels.
_SPAN = 3 * _BIN  # From the middle of a descriptor's first bin to that of its last.
SMALLEST_SIDE = _SPAN + 1
_TILE = 96  # Pixels. The planes of gradients of a tile this wide stay in the processor's cache.
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def dense_sift(
    picture: NDArray[np.uint8], step: int, box: Box | None = None
) -> NDArray[np.float32]:
    """Descriptors of shape (rows, columns, 128), for those whose centre lies in `box`.

    `picture` is grey (height, width) or RGB (height, width, 3). Centres lie at 6 + `step` * k
    pixels on each axis. An element's index is `orientation + 8 * x + 32 * y`.

    >>> dense_sift(np.zeros((256, 320), np.uint8), step=8).shape
    (31, 39, 128)
    """
    height, width = picture.shape[:2]
    box = box or Box(0, 0, width, height)
    rows = _starts(box.y, box.bottom, height, step)
    columns = _starts(box.x, box.right, width, step)
    descriptors = np.empty((len(rows), len(columns), DIMENSIONS), np.float32)
    for down in _tiles(len(rows), step):
        for across in _tiles(len(columns), step):
            descriptors[down, across] = _describe(picture, rows[down], columns[across])
    return descriptors


@lru_cache(maxsize=1024)
def _starts(low: int, high: int, length: int, step: int) -> range:
    """The first bins, on one axis, of the descriptors centred from `low` up to `high`."""
    first = max(0, -((_SPAN // 2 - low) // step)) * step
    return range(first, min(high - _SPAN // 2, length - _SPAN), step)


def _tiles(count: int, step: int) -> Iterator[slice]:
    parts = min(count, -(-count * step // _TILE))
    return (slice(count * part // parts, count * (part + 1) // parts) for part in range(parts))


def _describe(picture: NDArray[np.uint8], rows: range, columns: range) -> NDArray[np.float32]:
    down, pool_down, bins_down = _pooling(rows, picture.shape[0])
    across, pool_across, bins_across = _pooling(columns, picture.shape[1])
    planes = _gradient_planes(picture[down, across])
    pooled = pool_down @ planes.reshape(len(planes), -1)
    pooled = pool_across @ pooled.reshape(len(pooled), -1, 8)
    cells = bins_down[:, None, :, None] * len(pool_across) + bins_across[None, :, None, :]
    descriptors = pooled.reshape(-1, 8).take(cells, axis=0).reshape(-1, DIMENSIONS)
    descriptors *= _WINDOW
    _normalise(descriptors)
    np.minimum(descriptors, 0.2, out=descriptors)
    _normalise(descriptors)
    return descriptors.reshape(len(rows), len(columns), DIMENSIONS)


def _gradient_planes(window: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each pixel's gradient, split between two of 8 orientations: (height, width, 8)."""
    grey = window.astype(np.float32)
    if grey.ndim == 3:
        grey = (grey.reshape(-1, 3) @ _LUMA).reshape(grey.shape[:2])
    # Twice the central differences: the scale is lost when descriptors are normalised.
    dx, dy = np.empty_like(grey), np.empty_like(grey)
    np.subtract(grey.ravel()[2:], grey.ravel()[:-2], out=dx.ravel()[1:-1])
    np.subtract(grey[2:], grey[:-2], out=dy[1:-1])
    dx[:, 0], dx[:, -1] = 2 * (grey[:, 1] - grey[:, 0]), 2 * (grey[:, -1] - grey[:, -2])
    dy[0], dy[-1] = 2 * (grey[1] - grey[0]), 2 * (grey[-1] - grey[-2])

    turn = np.arctan2(dy, dx).ravel()
    turn *= 4 / np.pi
    magnitude = np.sqrt(dx * dx + dy * dy).ravel()
    whole = np.floor(turn)
    upper = (turn - whole) * magnitude
    orientation = whole.astype(np.int8)
    pixels = np.arange(0, 8 * grey.size, 8)
    planes = np.zeros(8 * grey.size, np.float32)
    planes[pixels + (orientation & 7)] = magnitude - upper
    planes[pixels + ((orientation + 1) & 7)] = upper
    return planes.reshape(*grey.shape, 8)


@lru_cache(maxsize=1024)
def _pooling(starts: range, length: int) -> tuple[slice, NDArray[np.float32], NDArray[np.intp]]:
    """On one axis: the pixels needed, their triangular weights in each bin, and who uses which.

    The shapes are (bins, pixels) and (len(starts), 4). Past the picture's edge, the last
    gradient continues.
    """
    centres, bins = np.unique(np.add.outer(starts, _BIN * np.arange(4)), return_inverse=True)
    # One pixel more than the triangles reach, for the central differences.
    low, high = max(0, centres[0] - _BIN), min(length, centres[-1] + _BIN + 1)
    weights = np.zeros((len(centres), high - low), np.float32)
    for offset in range(1 - _BIN, _BIN):
        pixels = np.clip(centres + offset, 0, length - 1) - low
        weights[np.arange(len(centres)), pixels] += _BIN - abs(offset)
    return slice(int(low), int(high)), weights, bins.reshape(-1, 4)


def _normalise(descriptors: NDArray[np.float32]) -> None:
    lengths = np.sqrt(np.vecdot(descriptors, descriptors))
    descriptors *= (1 / (lengths + 1e-7))[:, None]


def _window() -> NDArray[np.float32]:
    """A Gaussian two bins wide over the descriptor, flattened to its mean in each bin."""
    pixels = _BIN * (np.arange(4)[:, None] - 1.5) + np.arange(1 - _BIN, _BIN)
    means = np.exp(-0.5 * (pixels / (2 * _BIN)) ** 2).mean(axis=1)
    return np.repeat(np.outer(means, means), 8).astype(np.float32)


_WINDOW = _window()
