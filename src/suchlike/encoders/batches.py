"""Pictures in, vectors out: the shapes that encoders take and give."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.protocol import Encoder, TokenEncoder
from suchlike.encoders.spaces import SKETCHES, Space, parts_kind
from suchlike.errors import EncoderError, InputError
from suchlike.learn.parts import pack_parts, parts_of
from suchlike.photos.geometry import Sizing

# By kind: a vector, not normalised, or packed parts as an array of bytes.
ByKind = dict[str, NDArray[Any]]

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
    return _checked(encoder, encoder.encode(pictures), len(pictures))


def _checked(encoder: Encoder, given: Any, count: int) -> NDArray[np.float32]:
    vectors = np.asarray(given, np.float32)
    if vectors.shape != (expected := (count, encoder.dimensions)):
        raise EncoderError(
            f"The encoder {encoder.kind} gave an array of shape {vectors.shape}, not {expected}."
        )
    return vectors


@dataclass(frozen=True)
class EncoderSet:
    """The encoders of some spaces. Each runs once for a picture, whatever it is asked for."""

    encoders: Sequence[Encoder]
    with_parts: Collection[str] = ()  # Kinds of encoder.

    @classmethod
    def of(cls, spaces: Sequence[Space], load: Callable[[EncoderInfo], Encoder]) -> "EncoderSet":
        infos = {space.encoder.kind: space.encoder for space in spaces}
        with_parts = {space.encoder.kind for space in spaces if space.parts}
        return cls([load(info) for info in infos.values()], with_parts)

    def sized(self, pixels: Callable[[Sizing], NDArray[np.uint8]]) -> list[NDArray[np.uint8]]:
        """One picture for each encoder. A sketch is shrunk from the first, to spare a decode."""
        pictures: list[NDArray[np.uint8]] = []
        for encoder in self.encoders:
            if encoder.kind == SKETCHES.kind and pictures and min(pictures[0].shape[:2]) >= 64:
                from PIL import Image

                size = encoder.sizing.width, encoder.sizing.height
                pictures.append(np.asarray(Image.fromarray(pictures[0]).resize(size)))
            else:
                pictures.append(pixels(encoder.sizing))
        return pictures

    def encode(self, pictures: Sequence[Sequence[NDArray[np.uint8]]]) -> list[ByKind]:
        """Each picture comes once for each encoder, resized by that one's `sizing`."""
        results: list[ByKind] = [{} for _ in pictures]
        for encoder, sized in zip(self.encoders, zip(*pictures, strict=True), strict=True):
            tokens: Sequence[NDArray[np.float32]] = ()
            if encoder.kind in self.with_parts:
                given, tokens = zip(*cast(TokenEncoder, encoder).encode_tokens(sized), strict=True)
                vectors = _checked(encoder, given, len(sized))
            else:
                vectors = encode_checked(encoder, list(sized))
            for result, vector in zip(results, vectors, strict=True):
                result[encoder.kind] = vector.copy()
            for result, patches in zip(results, tokens, strict=False):
                if np.isfinite(patches).all():
                    packed = np.frombuffer(pack_parts(parts_of(patches)), np.uint8)
                    result[parts_kind(encoder.kind)] = packed
                else:  # The picture then fails as it does for a vector that is not finite.
                    result[encoder.kind][:] = np.nan
        return results


def as_patches(batch: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Pictures of shape (count, height, width, 3) as (count, patches, side * side * 3)."""
    count, height, width, _ = batch.shape
    if height % side or width % side:
        raise InputError(
            f"A picture's sides must be multiples of {side} pixels, not {width} by {height}."
        )
    patches = batch.reshape(count, height // side, side, width // side, side * 3).swapaxes(2, 3)
    return patches.reshape(count, -1, side * side * 3)
