"""A linear map from an encoder's vectors to those of the model of words, fitted on public photos.

It guesses how well an unread photo will fit some words. `scripts/make_words_map.py` makes it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.archive import pack, unpack
from suchlike.learn.background import Background
from suchlike.learn.discriminant import Decorrelator

Floats = NDArray[np.float32]

FILE = Path(__file__).with_name("picture_map.safetensors")
_RIDGE = 1.0  # Against a scatter of unit vectors, so it matters less the more photos there are.


@dataclass(frozen=True)
class PictureMap:
    """A unit vector `x` of the encoder stands for `x @ matrix + offset` in the space of words."""

    matrix: Floats
    offset: Floats

    @classmethod
    def fit(cls, whole: Floats, words: Floats) -> "PictureMap":
        """Ridge regression, on the same photos' unit vectors in both spaces."""
        spread = Decorrelator.of(Background.of(whole))
        crossed = (words - words.mean(0)).T @ (whole - spread.mean) / len(whole)
        matrix = spread.solve(crossed, _RIDGE / len(whole) / spread.mean_eigenvalue).T
        offset = words.mean(0) - spread.mean @ matrix
        return cls(matrix.astype(np.float32), offset.astype(np.float32))

    def packed(self, kinds: Sequence[str], words_kind: str) -> bytes:
        """In int8, for the encoders of these `kinds`."""
        steps = np.maximum(np.abs(self.matrix).max(0), 1e-30) / 127
        codes = np.round(self.matrix / steps).astype(np.int8)
        arrays = {"codes": codes, "steps": steps, "offset": self.offset}
        return pack({"from": list(kinds), "to": words_kind}, arrays)


@cache
def packaged_map(kind: str, words_kind: str) -> PictureMap | None:
    header, arrays = unpack(FILE.read_bytes())
    if kind not in header["from"] or words_kind != header["to"]:
        return None
    return PictureMap(arrays["codes"] * arrays["steps"], arrays["offset"])
