"""DINOv2 as ONNX graphs: one for a picture's vector, and one for its patch tokens."""

from pathlib import Path

import numpy as np

from suchlike.encoders.graph import Graph, WeightFile
from suchlike.encoders.network import Tensors, Precision


def write_dinov2(folder: Path, width: int, W: Tensors, precision: Precision) -> None:
    weights = WeightFile(folder / "weights.bin")
    table = W("embeddings.position_embeddings")
    np.save(folder / "positions.npy", table[0, 1:].reshape(37, 37, width))
    top = 63 if precision == "int8-reduced" else 127
    for name in ("vector", "tokens"):
        g = Graph(weights)

        def lin(x, w, b, q):
            w = w.T
            if not q:
                return g("Add", g("MatMul", x, w), b)
            s = np.abs(w).max(0) / top + 1e-12
            return g("ms.DynamicQuantizeMatMul", x, np.round(w / s).astype(np.int8), s, "", b)

        def ln(x, p):
            return g("LayerNormalization", x, W(p + ".weight"), W(p + ".bias"), epsilon=1e-6)

        x = g.input("patches", np.uint8, [1, "count", 588])
        x = g(
            "Div",
            g("Sub", x, np.tile(255 * np.float32([0.485, 0.456, 0.406]), 196)),
            np.tile(255 * np.float32([0.229, 0.224, 0.225]), 196),
        )
        p = "embeddings.patch_embeddings.projection."
        x = lin(x, W(p + "weight").transpose(0, 2, 3, 1).reshape(width, -1), W(p + "bias"), 0)
        x = g("Add", x, g.input("positions", np.float32, ["count", width]))
        x = g("Concat", W("embeddings.cls_token") + table[:, :1], x, axis=1)
        for i in range(12):
            p = f"encoder.layer.{i}."
            q = precision != "float32" and i > 0
            w, b = (
                np.concatenate(
                    [W(p + f"attention.attention.{k}.{t}") for k in ("query", "key", "value")]
                )
                for t in ("weight", "bias")
            )
            a = g(
                "ms.MultiHeadAttention",
                *g.several(3, "Split", lin(ln(x, p + "norm1"), w, b, q), axis=2, num_outputs=3),
                num_heads=width // 64,
            )
            l = W(p + "layer_scale1.lambda1")
            x = g(
                "Add",
                x,
                lin(
                    a,
                    W(p + "attention.output.dense.weight") * l[:, None],
                    W(p + "attention.output.dense.bias") * l,
                    q,
                ),
            )
            y = g(
                "ms.Gelu",
                lin(ln(x, p + "norm2"), W(p + "mlp.fc1.weight"), W(p + "mlp.fc1.bias"), q),
            )
            l = W(p + "layer_scale2.lambda1")
            x = g(
                "Add", x, lin(y, W(p + "mlp.fc2.weight") * l[:, None], W(p + "mlp.fc2.bias") * l, q)
            )
        x = g("Gather", x, 0, axis=1) if name == "vector" else x
        g.save(folder / f"{name}.onnx", ln(x, "layernorm"))
