"""Encoding pictures that are already in memory, on several cores."""

import functools
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import batch_size_of, encode_checked
from suchlike.encoders.protocol import Encoder, PatchEncoder

Result = TypeVar("Result")


def encode_all(
    encoder: Encoder, pictures: Sequence[NDArray[np.uint8]], threads: int
) -> NDArray[np.float32]:
    """Vectors of shape (len(pictures), dimensions), not normalised."""
    encode = functools.partial(encode_checked, encoder)
    parts = _spread(encode, pictures, batch_size_of(encoder), threads)
    return np.concatenate(parts) if parts else np.empty((0, encoder.dimensions), np.float32)


def encode_all_patches(
    encoder: PatchEncoder, pictures: Sequence[NDArray[np.uint8]], threads: int
) -> list[NDArray[np.float32]]:
    """For each picture, tokens of shape (rows, columns, dimensions)."""
    parts = _spread(encoder.encode_patches, pictures, batch_size_of(encoder), threads)
    return [tokens for part in parts for tokens in part]


def _spread(
    encode: Callable[[Sequence[NDArray[np.uint8]]], Result],
    pictures: Sequence[NDArray[np.uint8]],
    batch_size: int,
    threads: int,
) -> list[Result]:
    batches = [pictures[at : at + batch_size] for at in range(0, len(pictures), batch_size)]
    if min(threads, len(batches)) <= 1:
        return [encode(batch) for batch in batches]
    from concurrent.futures import ThreadPoolExecutor

    executor = ThreadPoolExecutor(threads, "suchlike-encode")
    try:
        return list(executor.map(encode, batches))
    finally:
        executor.shutdown(cancel_futures=True)
