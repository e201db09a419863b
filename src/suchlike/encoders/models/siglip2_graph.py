"""SigLIP2 as two ONNX graphs, one for pictures and one for text, whose vectors can be compared."""

from pathlib import Path

import numpy as np

from suchlike.encoders.models.transformer import BLOCKS, HEAD_WIDTH, Architecture, Transformer
from suchlike.encoders.onnx.network import Precision, Tensors

_WIDTH = 768
_HEADS = _WIDTH // HEAD_WIDTH
_MID_GREY = np.float32(127.5)  # The model sees pixels from -1 to 1.


def write_pictures(path: Path, tensors: Tensors, precision: Precision) -> None:
    """The graph takes `patches`, uint8 of shape (batch, 196, 16 * 16 * 3)."""
    model = Transformer(path.parent, _architecture("vision_model"), tensors, precision)
    name = "vision_model.embeddings"
    kernel = tensors(f"{name}.patch_embedding.weight").transpose(2, 3, 1, 0) / _MID_GREY
    grey = (128 - _MID_GREY) * kernel.sum((0, 1, 2))
    offsets = tensors(f"{name}.position_embedding.weight") + tensors(f"{name}.patch_embedding.bias")
    tokens = model.graph(
        "Add", model.embed_patches(kernel), (offsets + grey) @ model.centred_rotation
    )
    for block in range(BLOCKS):
        tokens = model.block(tokens, block)
    model.graph.save(path, _pool(model, tokens, tensors))


def write_text(path: Path, tensors: Tensors, precision: Precision) -> None:
    """The graph takes `tokens`, of shape (batch, 64, width): rows of the table of tokens."""
    model = Transformer(path.parent, _architecture("text_model"), tensors, precision)
    graph, positions = model.graph, tensors("text_model.embeddings.position_embedding.weight")
    rows = graph.as_floats(graph.input("tokens", np.float32, ["batch", *positions.shape]))
    tokens = graph("MatMul", graph("Add", rows, positions), model.centred_rotation)
    for block in range(BLOCKS - 1):
        tokens = model.block(tokens, block)
    last = model.normalise(model.block(tokens, BLOCKS - 1, only=len(positions) - 1))
    head = model.after_norm("text_model.final_layer_norm", model.layer("text_model.head"))
    graph.save(path, graph("Flatten", model.exactly(last, head)))


def _architecture(tower: str) -> Architecture:
    return Architecture(
        _WIDTH,
        blocks=f"{tower}.encoder.layers",
        norms=("layer_norm1", "layer_norm2"),
        attention=(
            "self_attn.q_proj",
            "self_attn.k_proj",
            "self_attn.v_proj",
            "self_attn.out_proj",
        ),
        layer_scales=None,
        activation="ms.FastGelu",
        scaled_by_token=range(BLOCKS),
        # With the first block in int8 too, photos agree with float32 to 0.989, not 0.999.
        never_int8=(0,) if tower == "vision_model" else (),
    )


def _pool(model: Transformer, tokens: str, tensors: Tensors) -> str:
    """One learned query attends to all the tokens, and an MLP follows.

    The query is constant, so it folds into the keys' matrix. Each head then averages the tokens
    first and takes the value of that, which spares 196 keys and values.
    """
    graph, name = model.graph, "vision_model.head"
    matrices = np.split(tensors(f"{name}.attention.in_proj_weight").T, 3, axis=1)
    biases = np.split(tensors(f"{name}.attention.in_proj_bias"), 3)
    query = (tensors(f"{name}.probe")[0, 0] @ matrices[0] + biases[0]) / HEAD_WIDTH**0.5
    (keys, _), (values, value_bias) = (
        model.after_norm("vision_model.post_layernorm", (matrices[part], biases[part]))
        for part in (1, 2)
    )
    normal = model.normalise(tokens)
    logits = graph("MatMul", normal, (keys * query).reshape(_WIDTH, _HEADS, -1).sum(2))
    weights = graph("Softmax", graph("Transpose", logits, perm=[0, 2, 1]))
    averages = graph("Unsqueeze", graph("MatMul", weights, normal), [2])
    heads = graph("MatMul", averages, values.reshape(_WIDTH, _HEADS, -1).swapaxes(0, 1))
    mixed = graph("Add", graph("Flatten", heads), value_bias)
    pooled = model.exactly(mixed, model.layer(f"{name}.attention.out_proj"))

    norm = (tensors(f"{name}.layernorm.{part}") for part in ("weight", "bias"))
    hidden = graph("LayerNormalization", pooled, *norm, epsilon=1e-6)
    hidden = graph("ms.FastGelu", model.exactly(hidden, model.layer(f"{name}.mlp.fc1")))
    return graph("Add", pooled, model.exactly(hidden, model.layer(f"{name}.mlp.fc2")))
