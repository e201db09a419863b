"""ResNet-50 as an ONNX graph, with each batch normalisation folded into its convolution."""

from pathlib import Path

import numpy as np

from suchlike.encoders.onnx.graph import Graph, WeightFile
from suchlike.encoders.onnx.network import PIXEL_DEVIATION, PIXEL_MEAN, Precision, Tensors

_BLOCKS_IN_STAGES = (3, 4, 6, 3)


def write_resnet(path: Path, tensors: Tensors, precision: Precision, classify: bool) -> None:
    """The graph takes `pixels`, uint8 of shape (batch, height, width, 3).

    It gives the pooled layer, or with `classify` the 1000 outputs before the softmax.
    """
    floats = np.float16 if precision == "float16" else np.float32
    graph = Graph(WeightFile(path.with_name("weights.bin")), floats)

    def convolve(values: str, name: str, stride: int = 1) -> str:
        kernel = tensors(f"resnet.{name}.convolution.weight")
        weight, bias, mean, variance = (
            tensors(f"resnet.{name}.normalization.{part}")
            for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = weight / np.sqrt(variance + 1e-5)
        return graph(
            "Conv",
            values,
            kernel * scale[:, None, None, None],
            bias - mean * scale,
            strides=[stride] * 2,
            pads=[kernel.shape[2] // 2] * 4,
        )

    values = graph.as_floats(graph.input("pixels", np.uint8, ["batch", "height", "width", 3]))
    values = graph("Div", graph("Sub", values, PIXEL_MEAN), PIXEL_DEVIATION)
    values = graph("Transpose", values, perm=[0, 3, 1, 2])
    values = graph("Relu", convolve(values, "embedder.embedder", stride=2))
    values = graph("MaxPool", values, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, blocks in enumerate(_BLOCKS_IN_STAGES):
        for block in range(blocks):
            name = f"encoder.stages.{stage}.layers.{block}"
            stride = 2 if stage > 0 and block == 0 else 1
            shortcut = convolve(values, f"{name}.shortcut", stride) if block == 0 else values
            values = graph("Relu", convolve(values, f"{name}.layer.0"))
            values = graph("Relu", convolve(values, f"{name}.layer.1", stride))
            values = graph("Relu", graph("Add", convolve(values, f"{name}.layer.2"), shortcut))
    values = graph("Flatten", graph("GlobalAveragePool", values))
    if classify:
        values = graph(
            "Gemm", values, tensors("classifier.1.weight").T, tensors("classifier.1.bias")
        )
    graph.save(path, values)
