"""A picture's parts: a few vectors that sum up its patches, one for each kind of thing in it.

A picture's own vector describes its main subject, and loses the sofa that the dog lies on.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.copies import unit

# Libraries store parts, so a change to them needs a new kind in `encoders.spaces`.
PARTS = 8
_ROUNDS = 4
_BITS = 3
_MIDDLE = np.float32(2**_BITS - 1) / 2
_STEP = 0.586  # In standard deviations: the best even step for eight levels (Max, 1960).


def parts_of(tokens: NDArray[Any]) -> NDArray[np.float32]:
    """Shape (PARTS, d), of unit length, from patch tokens of shape (..., d).

    They are the centres of a k-means that is seeded farthest-first, so nothing is random.
    """
    tokens = unit(np.asarray(tokens, np.float32).reshape(-1, tokens.shape[-1]))
    seeds = [int((tokens @ tokens.mean(0)).argmax())]
    nearest = tokens @ tokens[seeds[0]]
    while len(seeds) < PARTS:
        seeds.append(int(nearest.argmin()))
        nearest = np.maximum(nearest, tokens @ tokens[seeds[-1]])
    centres = tokens[seeds]
    for _ in range(_ROUNDS):
        members = (tokens @ centres.T).argmax(1) == np.arange(PARTS)[:, None]
        # A centre that has lost all its members stays where it is.
        centres = unit(members.astype(np.float32) @ tokens + np.float32(1e-6) * centres)
    return np.asarray(centres, np.float32)


def pack_parts(parts: NDArray[Any]) -> bytes:
    """Three bits a number: 1,152 bytes for parts of 384 dimensions."""
    steps = _STEP * np.sqrt(np.mean(np.square(parts), 1, keepdims=True)) + 1e-30
    levels = np.clip(np.floor(parts / steps + _MIDDLE + 0.5), 0, 2 * _MIDDLE).astype(np.uint8)
    return np.packbits([levels.ravel() >> bit & 1 for bit in range(_BITS)], axis=1).tobytes()


def packed_size(dimensions: int) -> int:
    return _BITS * dimensions * PARTS // 8


def part_codes(packed: bytes | NDArray[np.uint8], dimensions: int) -> NDArray[np.int8]:
    """The parts of pictures packed one after another, as odd numbers from -7 to 7.

    The shape is (pictures, PARTS, dimensions). A part is its code, scaled to unit length.
    """
    flat = np.frombuffer(packed, np.uint8) if isinstance(packed, bytes) else packed.ravel()
    bits = np.unpackbits(flat).view(np.int8).reshape(-1, _BITS, PARTS, dimensions)
    codes = bits[:, -1] + bits[:, -1]
    for bit in reversed(range(_BITS - 1)):  # In place, since a search does this for many rows.
        codes += bits[:, bit]
        codes += codes
    codes -= 2**_BITS - 1
    return codes


def unpack_parts(packed: bytes | NDArray[np.uint8], dimensions: int) -> NDArray[np.float32]:
    """Shape (pictures, PARTS, dimensions), of unit length."""
    return np.asarray(unit(part_codes(packed, dimensions).astype(np.float32)), np.float32)
