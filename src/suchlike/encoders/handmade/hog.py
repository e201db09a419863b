"""A baseline that learns nothing.

Dalal and Triggs, "Histograms of Oriented Gradients for Human Detection".
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import by_shape
from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.errors import InputError

_CELL = 16
_ORIENTATIONS = 9


class HogEncoder:
    """Cells of 16 px with 9 unsigned orientations, in overlapping blocks of 2 by 2 cells."""

    def __init__(self, info: EncoderInfo, device: Device) -> None:
        if device.gpu is not None:
            raise InputError(f"The encoder {info.name} runs only on the cpu, not on {device}.")
        self.kind = info.kind
        self.dimensions = info.dimensions
        self.sizing = info.sizing

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        for indices, (picture,) in by_shape(pictures, 1):
            if picture.shape[:2] != (self.sizing.height, self.sizing.width):
                raise InputError(
                    f"HOG takes pictures of {self.sizing.width} by {self.sizing.height} pixels, "
                    f"not {picture.shape[1]} by {picture.shape[0]}."
                )
            vectors[indices] = _blocks(_cells(picture)).ravel()
        return vectors


def _cells(picture: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Histograms of shape (rows, columns, orientations)."""
    padded = np.pad(picture, ((1, 1), (1, 1), (0, 0)), "edge").astype(np.float32)
    across = padded[1:-1, 2:] - padded[1:-1, :-2]
    down = padded[2:, 1:-1] - padded[:-2, 1:-1]
    strongest = (across**2 + down**2).argmax(2, keepdims=True)
    across, down = (np.take_along_axis(part, strongest, 2)[..., 0] for part in (across, down))
    strength = np.hypot(across, down)

    # Each pixel's vote is split between the two nearest orientations.
    position = np.arctan2(down, across) * (_ORIENTATIONS / np.pi)
    lower = np.floor(position).astype(int)
    upper_share = position - lower
    rows, columns = picture.shape[0] // _CELL, picture.shape[1] // _CELL
    y, x = np.indices(strength.shape, sparse=True)
    first_bin = (y // _CELL * columns + x // _CELL) * _ORIENTATIONS
    histograms = np.zeros(rows * columns * _ORIENTATIONS)
    for orientation, share in ((lower, 1 - upper_share), (lower + 1, upper_share)):
        bins = first_bin + orientation % _ORIENTATIONS
        histograms += np.bincount(bins.ravel(), (strength * share).ravel(), len(histograms))
    return histograms.reshape(rows, columns, _ORIENTATIONS)


def _blocks(cells: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each 2 by 2 cells, normalised, clipped at 0.2 and normalised again."""
    corners = [cells[:-1, :-1], cells[:-1, 1:], cells[1:, :-1], cells[1:, 1:]]
    # One faint vote in every bin gives a blank picture a vector that can be normalised.
    blocks = np.concatenate(corners, axis=2) + 1
    blocks = np.minimum(blocks / np.linalg.norm(blocks, axis=2, keepdims=True), 0.2)
    return np.asarray(blocks / np.linalg.norm(blocks, axis=2, keepdims=True))
