"""Running ResNet-50 (He et al., "Deep Residual Learning for Image Recognition")."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import by_shape
from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.onnx.network import Network, Precision, Tensors
from suchlike.encoders.onnx.runtime import Session

_GRAPH = "vector.onnx"
_CLASSES = 1000


class ResnetEncoder:
    """A picture's vector is the pooled layer, or the outputs for ImageNet's classes."""

    def __init__(self, folder: Path, info: EncoderInfo, device: Device) -> None:
        self.kind = info.kind
        self.dimensions = info.dimensions
        self.sizing = info.sizing
        self.batch_size = device.batch_size
        self._session = Session(folder / _GRAPH, device)

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        for indices, batch in by_shape(pictures, self.batch_size):
            vectors[indices] = self._session.run({"pixels": batch})
        return vectors


def _write(folder: Path, info: EncoderInfo, tensors: Tensors, precision: Precision) -> None:
    from suchlike.encoders.models.resnet_graph import (
        write_resnet,  # Only a build needs the onnx package.
    )

    write_resnet(folder / _GRAPH, tensors, precision, classify=info.dimensions == _CLASSES)


NETWORK = Network(version=1, cpu_precisions=(), write=_write, open=ResnetEncoder)
