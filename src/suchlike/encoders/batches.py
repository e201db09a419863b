"""Pictures in, vectors out: the shapes that encoders take and give."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.protocol import Encoder
from suchlike.errors import EncoderError, InputError

# More pixels than this in one run would only cost a GPU's memory.
_MOST_PIXELS = 128 * 224 * 224


def by_shape(
    pictures: Sequence[NDArray[np.uint8]], batch_size: int
) -> Iterator[tuple[list[int], NDArray[np.uint8]]]:
    """Stacks of at most `batch_size` pictures of one shape, each with its pictures' indices."""
    groups: dict[tuple[int, ...], list[int]] = {}
    for index, picture in enumerate(pictures):
        if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
            raise InputError(
                "A picture must be an array of uint8 with the shape (height, width, 3), "
                f"not of {picture.dtype} with the shape {picture.shape}."
            )
        groups.setdefault(picture.shape, []).append(index)
    for (height, width, _), group in groups.items():
        step = max(1, min(batch_size, _MOST_PIXELS // (height * width)))
        for start in range(0, len(group), step):
            indices = group[start : start + step]
            yield indices, np.stack([pictures[index] for index in indices])


def batch_size_of(encoder: Encoder) -> int:
    """How many pictures the encoder likes in one call."""
    return max(1, getattr(encoder, "batch_size", 1))


def encode_checked(encoder: Encoder, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
    """Call an encoder, which may be a user's, and hold it to one vector for each picture."""
    vectors = np.asarray(encoder.encode(pictures), np.float32)
    if vectors.shape != (expected := (len(pictures), encoder.dimensions)):
        raise EncoderError(
            f"The encoder {encoder.kind} gave an array of shape {vectors.shape}, not {expected}."
        )
    return vectors
