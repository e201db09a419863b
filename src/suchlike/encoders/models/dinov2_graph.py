"""DINOv2 as two ONNX graphs: one for a picture's vector, and one for all of its tokens."""

from pathlib import Path

import numpy as np

from suchlike.encoders.models.transformer import BLOCKS, Architecture, Floats, Transformer
from suchlike.encoders.onnx.network import PIXEL_DEVIATION, PIXEL_MEAN, Precision, Tensors

_SCALED_BY_TOKEN = {384: range(3), 768: range(10)}  # For each width.


def write_dinov2(folder: Path, width: int, tensors: Tensors, precision: Precision) -> None:
    """Write vector.onnx and tokens.onnx, with the weights and positions that they share.

    Both take `patches`, uint8 of shape (batch, count, 14 * 14 * 3), and `positions`, of shape
    (1 + count, width), which is positions.npy resized to the picture's grid.
    """
    model = Transformer(folder, _architecture(width), tensors, precision)
    tokens, positions = _embed(model, width, tensors)
    np.save(folder / "positions.npy", positions)
    for block in range(BLOCKS - 1):
        tokens = model.block(tokens, block)
    unchanged = np.eye(width, dtype=np.float32), np.zeros(width, np.float32)
    last_norm = model.after_norm("layernorm", unchanged)  # It also turns the tokens back.
    vector, every = (
        model.exactly(model.normalise(model.block(tokens, BLOCKS - 1, only)), last_norm)
        for only in (0, None)
    )
    # In int8, a class token that is rounded along with the patches would be a little different.
    patches = model.graph("Slice", every, [1], [2**31], [1])
    model.graph.save(folder / "vector.onnx", vector)
    model.graph.save(folder / "tokens.onnx", model.graph("Concat", vector, patches, axis=1))


def _architecture(width: int) -> Architecture:
    return Architecture(
        width,
        blocks="encoder.layer",
        norms=("norm1", "norm2"),
        attention=(
            "attention.attention.query",
            "attention.attention.key",
            "attention.attention.value",
            "attention.output.dense",
        ),
        layer_scales=("layer_scale1.lambda1", "layer_scale2.lambda1"),
        activation="ms.Gelu",
        scaled_by_token=_SCALED_BY_TOKEN[width],
    )


def _embed(model: Transformer, width: int, tensors: Tensors) -> tuple[str, Floats]:
    """The first tokens, and the table of positions, whose first row is the class token."""
    graph, name = model.graph, "embeddings.patch_embeddings.projection"
    kernel = tensors(f"{name}.weight").transpose(2, 3, 1, 0) / PIXEL_DEVIATION[:, None]
    grey = ((128 - PIXEL_MEAN) @ kernel).sum((0, 1))
    positions = tensors("embeddings.position_embeddings")[0].copy()
    positions[0] += tensors("embeddings.cls_token")[0, 0]
    positions[1:] += tensors(f"{name}.bias") + grey
    tokens = graph("Pad", model.embed_patches(kernel), [0, 1, 0, 0, 0, 0])
    resized = graph.as_floats(graph.input("positions", np.float32, ["tokens", width]))
    return graph("Add", tokens, resized), positions @ model.centred_rotation
