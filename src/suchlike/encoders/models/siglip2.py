"""Running SigLIP2 (Tschannen et al., "SigLIP 2") on pictures. `siglip2_text` is its other half."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import as_patches, by_shape
from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.onnx.network import Network, Precision, Tensors
from suchlike.encoders.onnx.runtime import Session

_GRAPH = "vector.onnx"
_PATCH = 16


class Siglip2Encoder:
    """A picture's vector is its patch tokens, pooled by attention."""

    def __init__(self, folder: Path, info: EncoderInfo, device: Device) -> None:
        self.kind = info.kind
        self.dimensions = info.dimensions
        self.sizing = info.sizing
        self.batch_size = device.batch_size
        self._session = Session(folder / _GRAPH, device, tuned=True)

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        for indices, batch in by_shape(pictures, self.batch_size):
            vectors[indices] = self._session.run({"patches": as_patches(batch, _PATCH)})
        return vectors


def _write(folder: Path, info: EncoderInfo, tensors: Tensors, precision: Precision) -> None:
    from suchlike.encoders.models.siglip2_graph import write_pictures  # It needs the onnx package.

    write_pictures(folder / _GRAPH, tensors, precision)


NETWORK = Network(
    version=1, cpu_precisions=("int8", "int8-reduced"), write=_write, open=Siglip2Encoder
)
