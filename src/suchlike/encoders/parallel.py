"""Encoding pictures that are already in memory, on several cores."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import batch_size_of, encode_checked
from suchlike.encoders.protocol import Encoder


def encode_all(
    encoder: Encoder, pictures: Sequence[NDArray[np.uint8]], threads: int
) -> NDArray[np.float32]:
    """Vectors of shape (len(pictures), dimensions), not normalised."""
    size = batch_size_of(encoder)
    batches = [pictures[at : at + size] for at in range(0, len(pictures), size)]
    if not batches:
        return np.empty((0, encoder.dimensions), np.float32)
    encode = functools.partial(encode_checked, encoder)
    if min(threads, len(batches)) <= 1:
        return np.concatenate(list(map(encode, batches)))
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(threads, "suchlike-encode")
    try:
        return np.concatenate(list(executor.map(encode, batches)))
    finally:
        executor.shutdown(cancel_futures=True)
