"""Patch tokens in half a byte a number."""

import struct

import numpy as np
from numpy.typing import NDArray

_SHAPE = struct.Struct("<HHI")
_LEVELS = 15


def compress(tokens: NDArray[np.float32]) -> bytes:
    """Pack finite tokens of shape (rows, columns, dimensions).

    Each dimension is spread over its own range in this view, so nothing is clipped: the rare
    patch, which is the one that a search wants, keeps its extremes.
    """
    rows, columns, dimensions = tokens.shape
    flat = tokens.reshape(-1, dimensions).astype(np.float32)
    low = flat.min(0)
    step = (flat.max(0) - low) / _LEVELS
    codes = np.rint((flat - low) / np.where(step > 0, step, 1)).astype(np.uint8).ravel()
    codes = np.append(codes, np.zeros(len(codes) % 2, np.uint8))
    ranges = np.stack([low, step]).astype("<f4")
    pairs = codes[0::2] | codes[1::2] << 4
    return b"".join([_SHAPE.pack(rows, columns, dimensions), ranges.tobytes(), pairs.tobytes()])


def expand(data: bytes) -> NDArray[np.float32]:
    """The tokens that `compress` packed, each within a thirtieth of its dimension's range."""
    rows, columns, dimensions = _SHAPE.unpack_from(data)
    ranges = np.frombuffer(data, "<f4", 2 * dimensions, _SHAPE.size)
    pairs = np.frombuffer(data, np.uint8, offset=_SHAPE.size + ranges.nbytes)
    codes = np.empty(2 * len(pairs), np.float32)
    codes[0::2], codes[1::2] = pairs & 15, pairs >> 4
    tokens = codes[: rows * columns * dimensions].reshape(rows, columns, dimensions)
    tokens *= ranges[dimensions:]
    tokens += ranges[:dimensions]
    return tokens
