"""A concept as vectors: all that the user gave."""

from dataclasses import dataclass

import xxhash

from suchlike.learn.discriminant import Floats
from suchlike.learn.pictures import PictureVectors


@dataclass(frozen=True)
class Sought:
    """There is at least one example, or a text. A yes is an example, and a no a negative."""

    examples: PictureVectors
    negatives: PictureVectors | None = None
    text: Floats | None = None  # The unit vector of its words.
    boxed: float = 0.0  # The share of the examples that are boxes and not whole photos.
    neighbours: int | None = None  # How many of its nearest a photo is linked to.

    def digest(self) -> bytes:
        """Of all but the negatives."""
        digest = xxhash.xxh3_128(repr((self.boxed, self.neighbours)).encode())
        for array in *vars(self.examples).values(), self.text:
            digest.update(b"-" if array is None else b"+" + array.tobytes())
        return digest.digest()
