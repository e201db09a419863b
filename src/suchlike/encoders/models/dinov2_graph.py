"""DINOv2 as two ONNX graphs: one for a picture's vector, and one for all of its tokens.

The graphs compute what the makers' model does, rearranged so that int8 loses little. A few of the
model's channels are twenty times the size of the rest, and would use up the 8 bits. So the tokens
are kept centred and turned by a fixed rotation, which spreads those channels over all (Ashkboos et
al., "QuaRot: Outlier-Free 4-Bit Inference in Rotated LLMs"). A LayerNorm is then a division by the
token's length, and its weights, the LayerScales and the rotation all fold into the matrices.
"""

from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.onnx.graph import Graph, WeightFile
from suchlike.encoders.onnx.network import PIXEL_DEVIATION, PIXEL_MEAN, Precision, Tensors

Floats: TypeAlias = NDArray[np.float32]
Layer: TypeAlias = tuple[Floats, Floats]  # A matrix of shape (inputs, outputs), and a bias.

_BLOCKS = 12
_HEAD_WIDTH = 64
# For each width, the blocks in which a few tokens excite the hidden layer far more than the rest.
# In block 8 of the base model it is 50 times more, and one scale for all would wipe the rest out.
_SCALED_BY_TOKEN = {384: range(3), 768: range(10)}


def write_dinov2(folder: Path, width: int, tensors: Tensors, precision: Precision) -> None:
    """Write vector.onnx and tokens.onnx, with the weights and positions that they share.

    Both take `patches`, uint8 of shape (batch, count, 14 * 14 * 3), and `positions`, of shape
    (1 + count, width), which is positions.npy resized to the picture's grid.
    """
    model = _Model(folder, width, tensors, precision)
    tokens, positions = model.embed()
    np.save(folder / "positions.npy", positions)
    for block in range(_BLOCKS - 1):
        tokens = model.block(tokens, block)
    for name in ("vector", "tokens"):
        last = model.block(tokens, _BLOCKS - 1, class_token_only=name == "vector")
        model.graph.save(folder / f"{name}.onnx", model.finish(last))


def quantise(matrix: Floats, reduced: bool) -> tuple[NDArray[np.int8], Floats]:
    """Whole numbers, and a scale for each column.

    Without VNNI, x86 adds the products of two neighbouring rows with activations up to 255 in 16
    bits. `reduced` keeps each such pair of weights within 128, so that the sum always fits. That
    costs half a bit, where halving every weight's range would cost a whole one.
    """
    peaks = np.abs(matrix).max(0)
    if reduced:
        peaks = np.maximum(peaks, np.abs(matrix[0::2] + matrix[1::2]).max(0))
    scales = np.maximum(peaks, np.float32(1e-12)) / 127
    return np.round(matrix / scales).astype(np.int8), scales


class _Model:
    def __init__(self, folder: Path, width: int, tensors: Tensors, precision: Precision) -> None:
        floats = np.float16 if precision == "float16" else np.float32
        self.graph = Graph(WeightFile(folder / "weights.bin"), floats)
        self._width = width
        self._tensors = tensors
        self._int8 = precision in ("int8", "int8-reduced")
        self._reduced = precision == "int8-reduced"
        random = np.random.default_rng(0).normal(size=(width, width))
        self._rotation = np.linalg.qr(random).Q.astype(np.float32)
        self._centred_rotation = self._rotation - self._rotation.mean(0)

    def embed(self) -> tuple[str, Floats]:
        """The first tokens, and the table of positions, whose first row is the class token."""
        graph, name = self.graph, "embeddings.patch_embeddings.projection"
        kernel = self._tensors(f"{name}.weight").transpose(2, 3, 1, 0) / PIXEL_DEVIATION[:, None]
        grey = ((128 - PIXEL_MEAN) @ kernel).sum((0, 1))
        positions = self._tensors("embeddings.position_embeddings")[0].copy()
        positions[0] += self._tensors("embeddings.cls_token")[0, 0]
        positions[1:] += self._tensors(f"{name}.bias") + grey
        matrix = kernel.reshape(-1, self._width) @ self._centred_rotation

        patches = graph.input("patches", np.uint8, ["batch", "count", len(matrix)])
        if self._int8 and not self._reduced:
            # Each rounding error is carried to the next pixel, so they cancel on smooth patches.
            scales = np.abs(matrix).max(0) / 126
            sums = np.round((matrix / scales).reshape(-1, 3, self._width).cumsum(0))
            whole = np.diff(sums, axis=0, prepend=0).reshape(matrix.shape).astype(np.int8)
            tokens = graph("ms.MatMulIntegerToFloat", patches, whole, 1.0, scales, np.uint8(128))
        else:
            # The factor keeps the weights large enough for float16.
            pixels = graph("Sub", graph("Mul", graph.as_floats(patches), 1 / 128), 1.0)
            tokens = graph("MatMul", pixels, matrix * 128)
        tokens = graph("Pad", tokens, [0, 1, 0, 0, 0, 0])
        resized = graph.as_floats(graph.input("positions", np.float32, ["tokens", self._width]))
        return graph("Add", tokens, resized), positions @ self._centred_rotation

    def block(self, tokens: str, index: int, class_token_only: bool = False) -> str:
        graph, name = self.graph, f"encoder.layer.{index}"
        query, key, value, output = self._attention_layers(name)
        normal = self._normalise(tokens)
        if class_token_only:
            tokens = graph("Slice", tokens, [0], [1], [1])
            queries = self._linear(self._normalise(tokens), query)
            attending = [queries, *self._linears(normal, [key, value])]
        else:
            attending = self._linears(normal, [query, key, value])
        mixed = graph("ms.MultiHeadAttention", *attending, num_heads=self._width // _HEAD_WIDTH)
        tokens = graph("Add", tokens, self._linear(mixed, output))

        widen = self._reading(f"{name}.norm2", f"{name}.mlp.fc1")
        narrow = self._writing(f"{name}.mlp.fc2", f"{name}.layer_scale2")
        hidden = graph("ms.Gelu", self._linear(self._normalise(tokens), widen))
        if self._int8 and index in _SCALED_BY_TOKEN[self._width]:
            return graph("Add", tokens, self._linear_by_token(hidden, narrow))
        return graph("Add", tokens, self._linear(hidden, narrow))

    def finish(self, tokens: str) -> str:
        """The last LayerNorm, which also turns the tokens back."""
        matrix = self._rotation.T * self._tensors("layernorm.weight")
        turned = self.graph("MatMul", self._normalise(tokens), matrix)
        return self.graph("Add", turned, self._tensors("layernorm.bias"))

    def _attention_layers(self, name: str) -> tuple[Layer, Layer, Layer, Layer]:
        query, key, (value, value_bias) = (
            self._reading(f"{name}.norm1", f"{name}.attention.attention.{part}")
            for part in ("query", "key", "value")
        )
        output, bias = self._writing(f"{name}.attention.output.dense", f"{name}.layer_scale1")
        # Attention averages values, so their bias and scale can move to the next matrix. They
        # are then centred, and each has a range that suits its effect.
        balance = np.sqrt(np.linalg.norm(output, axis=1) / np.linalg.norm(value, axis=0))
        return (
            query,
            key,
            (value * balance, np.zeros_like(value_bias)),
            (output / balance[:, None], bias + value_bias @ output),
        )

    def _reading(self, norm: str, linear: str) -> Layer:
        """A layer that follows a LayerNorm, for rotated tokens."""
        matrix = self._tensors(f"{linear}.weight").T
        return (
            (self._rotation.T * self._tensors(f"{norm}.weight")) @ matrix,
            self._tensors(f"{linear}.bias") + self._tensors(f"{norm}.bias") @ matrix,
        )

    def _writing(self, linear: str, scale: str) -> Layer:
        """A layer whose scaled output is added to the rotated tokens."""
        turn = self._tensors(f"{scale}.lambda1")[:, None] * self._centred_rotation
        return self._tensors(f"{linear}.weight").T @ turn, self._tensors(f"{linear}.bias") @ turn

    def _normalise(self, tokens: str) -> str:
        return self.graph(
            "SimplifiedLayerNormalization", tokens, np.ones(self._width), epsilon=1e-6
        )

    def _linear(self, values: str, layer: Layer) -> str:
        matrix, bias = layer
        if not self._int8:
            return self.graph("Add", self.graph("MatMul", values, matrix), bias)
        whole, scales = quantise(matrix, self._reduced)
        return self.graph("ms.DynamicQuantizeMatMul", values, whole, scales, "", bias)

    def _linears(self, values: str, layers: list[Layer]) -> list[str]:
        """Several layers on one input, which is quantised once."""
        if not self._int8:
            return [self._linear(values, layer) for layer in layers]
        codes, step, zero = self.graph.several(3, "DynamicQuantizeLinear", values)
        outputs = []
        for matrix, bias in layers:
            whole, scales = quantise(matrix, self._reduced)
            outputs.append(
                self.graph("ms.MatMulIntegerToFloat", codes, whole, step, scales, zero, "", bias)
            )
        return outputs

    def _linear_by_token(self, values: str, layer: Layer) -> str:
        """A layer in int8 that gives each token the whole range."""
        graph, (matrix, bias) = self.graph, layer
        peaks = graph("Max", graph("ReduceMax", values, [-1]), 0.5)
        whole, scales = quantise(matrix, self._reduced)
        product = graph("ms.DynamicQuantizeMatMul", graph("Div", values, peaks), whole, scales)
        return graph("Add", graph("Mul", product, peaks), bias)
