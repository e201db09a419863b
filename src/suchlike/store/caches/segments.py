"""One piece of a space's matrix, for a range of picture ids, in a file that is never edited.

A vector is `centre + scale * code`. The file holds the pictures' ids and contents, the centre, the
scales and the int8 codes.
"""

from dataclasses import dataclass
from pathlib import Path

import numkong
import numpy as np
from numpy.typing import NDArray

from suchlike.store.caches import array_files
from suchlike.store.tables.vectors import Ids, Vectors

# Without VNNI, the packed kernel takes as long for one column as the plain one does for two.
_PACKED_FROM_COLUMNS = 1 if numkong.get_capabilities().get("icelake") else 3


@dataclass(frozen=True)
class ScanWeights:
    """Weights of shape (d, k), with their int8 form."""

    exact: Vectors
    scales: Vectors
    codes: NDArray[np.int8]  # (k, d)
    packed: "numkong.PackedMatrix | None"

    @classmethod
    def of(cls, weights: Vectors) -> "ScanWeights":
        scales, codes = _quantise(weights.T)
        wide = len(codes) >= _PACKED_FROM_COLUMNS
        return cls(weights, scales, codes, numkong.dots_pack(codes, dtype="int8") if wide else None)

    def times(self, codes: NDArray[np.int8]) -> Vectors:
        """The whole-number products with each row of `codes`, of shape (k, len(codes))."""
        if self.packed is None:
            return np.asarray(numkong.cdist(self.codes, codes, metric="dot"), np.float32)
        # Transposed, NumPy's inner loops run along the rows and not along the few columns.
        return np.asarray(numkong.dots_packed(codes, self.packed)).T.astype(np.float32, order="C")


@dataclass(frozen=True)
class Segment:
    stamp: str
    ids: Ids  # Of the pictures, ascending.
    contents: Ids
    centre: Vectors
    scales: Vectors
    codes: NDArray[np.int8]

    @classmethod
    def build(cls, stamp: str, ids: Ids, contents: Ids, vectors: Vectors) -> "Segment":
        centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        return cls(stamp, ids, contents, centre, *_quantise(vectors - centre))

    @classmethod
    def open(cls, path: Path, stamp: str, rows: int, dimensions: int) -> "Segment | None":
        if (body := array_files.mapped(path, stamp)) is None:
            return None
        ids, contents = np.frombuffer(body, np.int64, 2 * rows).reshape(2, rows)
        floats = np.frombuffer(body, np.float32, dimensions + rows, 2 * ids.nbytes)
        codes = np.frombuffer(body[2 * ids.nbytes + floats.nbytes :], np.int8)
        centre, scales = floats[:dimensions], floats[dimensions:]
        return cls(stamp, ids, contents, centre, scales, codes.reshape(rows, dimensions))

    def save(self, path: Path) -> None:
        arrays = self.ids, self.contents, self.centre, self.scales, self.codes
        array_files.save(path, self.stamp, b"".join(array.tobytes() for array in arrays))

    def dot(self, weights: ScanWeights, rows: Ids, out: Vectors) -> None:
        """Write the products of these ascending rows into `out`, of shape (len(rows), k)."""
        span = slice(rows[0], rows[-1] + 1)
        length = span.stop - span.start
        # Copying codes out costs more than multiplying a few too many.
        chosen: slice | Ids = span if 3 * len(rows) > length else rows
        scaled = weights.times(self.codes[chosen])
        if scaled.shape[1] != len(rows):
            scaled, chosen = scaled.take(rows - span.start, axis=1), rows
        scaled *= self.scales[chosen]
        scaled *= weights.scales[:, None]
        np.add(scaled, (self.centre @ weights.exact)[:, None], out=out.T)


def _quantise(vectors: Vectors) -> tuple[Vectors, NDArray[np.int8]]:
    scales = np.abs(vectors).max(axis=1, initial=0) / np.float32(127)
    codes = np.rint(vectors / np.where(scales > 0, scales, np.float32(1))[:, None])
    return scales, codes.astype(np.int8, order="C")
