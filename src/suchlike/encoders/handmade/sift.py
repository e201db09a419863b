"""Dense SIFT with VLFeat's definition (its flat window), computed only where it is asked for.

Descriptors stand on a lattice that is fixed to the picture. So those of a part of the picture are
exactly the whole picture's, and cost only that part's share of the time.
"""

from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.photos.geometry import Box

DIMENSIONS = 128
_BIN = 4  # Pixels. A descriptor is 4 x 4 bins, which makes a patch of 16 pixels.
_SPAN = 3 * _BIN  # From the middle of a descriptor's first bin to that of its last.
SMALLEST_SIDE = _SPAN + 1
_TILE = 128  # Pixels. The planes of gradients of a tile this wide stay in the processor's cache.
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
    rows, down = _strips(box.y, box.bottom, height, step)
    columns, across = _strips(box.x, box.right, width, step)
    if len(down) == len(across) == 1:
        return _describe(picture, down[0], across[0])
    descriptors = np.empty((rows, columns, DIMENSIONS), np.float32)
    for row, column in product(down, across):
        descriptors[row.descriptors, column.descriptors] = _describe(picture, row, column)
    return descriptors


class _Strip(NamedTuple):
    """One axis of a tile of descriptors."""

    descriptors: slice
    pixels: slice
    pooling: NDArray[np.float32]  # (bins, pixels): the triangular weights.
    bins: NDArray[np.intp]  # (descriptors, 4): which of those bins each descriptor has.


@lru_cache(maxsize=1024)
def _strips(low: int, high: int, length: int, step: int) -> tuple[int, list[_Strip]]:
    """The number of descriptors centred from `low` up to `high`, and their strips."""
    first = max(0, -((_SPAN // 2 - low) // step)) * step
    starts = range(first, min(high - _SPAN // 2, length - _SPAN), step)
    parts = min(len(starts), -(-len(starts) * step // _TILE))
    edges = [len(starts) * part // max(1, parts) for part in range(parts + 1)]
    return len(starts), [_strip(starts, slice(*ends), length) for ends in pairwise(edges)]


def _strip(starts: range, part: slice, length: int) -> _Strip:
    centres, bins = np.unique(np.add.outer(starts[part], _BIN * np.arange(4)), return_inverse=True)
    # One pixel more than the triangles reach, for the central differences.
    low, high = max(0, int(centres[0]) - _BIN), min(length, int(centres[-1]) + _BIN + 1)
    offsets = np.arange(1 - _BIN, _BIN)
    # Past the picture's edge, the last gradient continues.
    pixels = np.clip(centres[:, None] + offsets, 0, length - 1) - low
    pooling = np.zeros((len(centres), high - low), np.float32)
    np.add.at(pooling, (np.arange(len(centres))[:, None], pixels), _BIN - abs(offsets))
    return _Strip(part, slice(low, high), pooling, bins.reshape(-1, 4))


def _describe(picture: NDArray[np.uint8], down: _Strip, across: _Strip) -> NDArray[np.float32]:
    planes = _gradient_planes(picture[down.pixels, across.pixels])
    pooled = down.pooling @ planes.reshape(len(planes), -1)
    pooled = across.pooling @ pooled.reshape(len(pooled), -1, 8)
    bins = pooled.take(across.bins, axis=1).take(down.bins, axis=0)
    descriptors = bins.swapaxes(1, 2).reshape(-1, DIMENSIONS)
    descriptors *= _WINDOW
    _normalise(descriptors)
    np.minimum(descriptors, 0.2, out=descriptors)
    _normalise(descriptors)
    return descriptors.reshape(len(down.bins), len(across.bins), DIMENSIONS)


def _gradient_planes(window: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Each pixel's gradient, split between two of 8 orientations: (height, width, 8)."""
    grey = window.astype(np.float32, order="C")
    if grey.ndim == 3:
        grey = (grey.reshape(-1, 3) @ _LUMA).reshape(grey.shape[:2])
    # Twice the central differences: the scale is lost when descriptors are normalised.
    dx, dy = np.empty_like(grey), np.empty_like(grey)
    np.subtract(grey.ravel()[2:], grey.ravel()[:-2], out=dx.ravel()[1:-1])
    np.subtract(grey[2:], grey[:-2], out=dy[1:-1])
    for along, gradient in ((grey, dy), (grey.T, dx.T)):
        # The first and the last together, which have a neighbour on one side only.
        last = len(along) - 1
        gradient[::last] = 2 * (along[1 :: last - 1] - along[: last : last - 1])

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


def _normalise(descriptors: NDArray[np.float32]) -> None:
    lengths = np.sqrt(np.vecdot(descriptors, descriptors))
    descriptors *= (1 / (lengths + 1e-7))[:, None]


def _window() -> NDArray[np.float32]:
    """A Gaussian two bins wide over the descriptor, flattened to its mean in each bin."""
    pixels = _BIN * (np.arange(4)[:, None] - 1.5) + np.arange(1 - _BIN, _BIN)
    means = np.exp(-0.5 * (pixels / (2 * _BIN)) ** 2).mean(axis=1)
    return np.repeat(np.outer(means, means), 8).astype(np.float32)


_WINDOW = _window()
