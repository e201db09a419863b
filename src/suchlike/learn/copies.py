"""Exact and near copies: bursts, exports, a RAW and its JPEG."""

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.discriminant import Floats


def unit(vectors: Floats) -> Floats:
    """Scale to unit length along the last axis. A zero vector stays zero."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    scaled: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return scaled


def distinct(vectors: Floats) -> NDArray[np.bool_]:
    vectors = unit(vectors)
    keep = np.ones(len(vectors), bool)
    for start in range(0, len(vectors), 512):
        first = max(0, start - 2048)
        near = vectors[start : start + 512] @ vectors[first : start + 512].T > 0.95
        keep[start : start + 512] = ~np.tril(near, start - first - 1).any(1)
    return keep
