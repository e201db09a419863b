"""Running DINOv2 (Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision")."""

import functools
import math
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import as_patches, by_shape
from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.onnx.network import Network, Precision, Tensors
from suchlike.encoders.onnx.runtime import Session

PATCH = 14


class Dinov2Encoder:
    """A picture's vector is its class token."""

    patch_size = PATCH

    def __init__(self, folder: Path, info: EncoderInfo, device: Device) -> None:
        self.kind = info.kind
        self.dimensions = info.dimensions
        self.sizing = info.sizing
        # On a processor this is 1, as int8 takes its scales from all the pictures of a run.
        self.batch_size = device.batch_size
        self._folder = folder
        self._device = device
        self._lock = threading.Lock()
        self._sessions: dict[str, Session] = {}
        table = np.load(folder / "positions.npy")
        self._positions = functools.lru_cache(16)(functools.partial(resize_positions, table))

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        for indices, batch in by_shape(pictures, self.batch_size):
            vectors[indices] = self._run("vector", batch)[:, 0]
        return vectors

    def encode_patches(self, pictures: Sequence[NDArray[np.uint8]]) -> list[NDArray[np.float32]]:
        return [patches for _, patches in self.encode_tokens(pictures)]

    def encode_tokens(
        self, pictures: Sequence[NDArray[np.uint8]]
    ) -> list[tuple[NDArray[np.float32], NDArray[np.float32]]]:
        """Each picture's class token and its patch tokens, from one pass."""
        found = {}
        for indices, batch in by_shape(pictures, self.batch_size):
            grid = (batch.shape[1] // PATCH, -1, self.dimensions)
            for index, tokens in zip(indices, self._run("tokens", batch), strict=True):
                found[index] = tokens[0].copy(), tokens[1:].reshape(grid)
        return [found[index] for index in range(len(pictures))]

    def _run(self, graph: str, batch: NDArray[np.uint8]) -> NDArray[np.float32]:
        patches = as_patches(batch, PATCH)
        positions = self._positions(batch.shape[1] // PATCH, batch.shape[2] // PATCH)
        with self._lock:  # Most processes need only one of the two graphs.
            if graph not in self._sessions:
                self._sessions[graph] = Session(
                    self._folder / f"{graph}.onnx", self._device, tuned=True
                )
        return self._sessions[graph].run({"patches": patches, "positions": positions})


def resize_positions(table: NDArray[np.float32], rows: int, columns: int) -> NDArray[np.float32]:
    """Position embeddings for a square grid, (1 + side * side, d), as (1 + rows * columns, d)."""
    side = math.isqrt(len(table))
    grid = table[1:].reshape(side, side, -1)
    for axis, size in enumerate((rows, columns)):
        # PyTorch's bicubic interpolation: four taps with a = -0.75, and no antialiasing.
        centres = (np.arange(size)[:, None] + 0.5) * side / size - 0.5
        taps = np.floor(centres).astype(int) + np.arange(-1, 3)
        d = np.abs(taps - centres).astype(np.float32)
        weights = np.where(
            d <= 1, (1.25 * d - 2.25) * d * d + 1, ((3.75 - 0.75 * d) * d - 6) * d + 3
        )
        near = grid.take(taps, axis, mode="clip")
        grid = np.einsum("itjd,it->ijd" if axis == 0 else "ijtd,jt->ijd", near, weights)
    return np.concatenate([table[:1], grid.reshape(rows * columns, -1)])


def _write(folder: Path, info: EncoderInfo, tensors: Tensors, precision: Precision) -> None:
    from suchlike.encoders.models.dinov2_graph import (
        write_dinov2,  # Only a build needs the onnx package.
    )

    write_dinov2(folder, info.dimensions, tensors, precision)


NETWORK = Network(
    version=5, cpu_precisions=("int8", "int8-reduced"), write=_write, open=Dinov2Encoder
)
