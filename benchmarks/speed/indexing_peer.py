"""The recipe by which rclip 4.0.8 indexes a folder, as a program for indexing.py to time.

    python benchmarks/speed/indexing_peer.py MODEL.onnx FOLDER

Threads decode each photo at a reduced size and cut it to 256 px, three batches ahead of a float32
ViT-B/32 that takes batches of 8 on all cores. rclip's database, hashing and progress bar are left
out, in its favour. It reads no HEIC on Linux, so those are decoded in full.
"""

import os
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SIDE = 256
BATCH = 8
LAYERS = 12


def write_random_model(path):
    """CLIP's ViT-B/32 for 256 px. Its speed does not depend on the values of its weights."""
    from suchlike.encoders.onnx.graph import Graph, WeightFile

    random = np.random.default_rng(0)
    graph = Graph(WeightFile(path.with_suffix(".bin")))

    def weights(*shape):
        return (random.random(shape, np.float32) - 0.5) * 0.05

    def linear(x, inputs, outputs):
        return graph("Gemm", x, weights(inputs, outputs), weights(outputs))

    def norm(x):
        return graph("LayerNormalization", x, 1 + weights(768), weights(768))

    def heads(x):
        x = graph("Reshape", linear(x, 768, 768), [-1, 65, 12, 64])
        return graph("Transpose", x, perm=[0, 2, 1, 3])

    x = graph.input("input", np.float32, ["batch", 3, SIDE, SIDE])
    x = graph("Conv", x, weights(768, 3, 32, 32), strides=[32, 32])
    x = graph("Transpose", graph("Reshape", x, [0, 768, 64]), perm=[0, 2, 1])
    x = graph("Add", graph("Pad", x, [0, 1, 0, 0, 0, 0]), weights(65, 768))
    x = norm(graph("Reshape", x, [-1, 768]))
    for _ in range(LAYERS):
        y = norm(x)
        scores = graph("ms.FusedMatMul", heads(y), heads(y), transB=1, alpha=0.125)
        y = graph(
            "Transpose", graph("MatMul", graph("Softmax", scores), heads(y)), perm=[0, 2, 1, 3]
        )
        x = graph("Add", x, linear(graph("Reshape", y, [-1, 768]), 768, 768))
        x = graph("Add", x, linear(graph("ms.Gelu", linear(norm(x), 768, 3072)), 3072, 768))
    x = graph("Gather", graph("Reshape", x, [-1, 65, 768]), 0, axis=1)
    graph.save(path, linear(norm(x), 768, 512))


def prepare(path):
    with Image.open(path) as photo:
        if photo.format in ("JPEG", "MPO"):
            photo.draft("RGB", (SIDE, SIDE))
        picture = photo.convert("RGB")
    width, height = (side * SIDE // min(picture.size) for side in picture.size)
    left, top = (width - SIDE) // 2, (height - SIDE) // 2
    picture = picture.resize((width, height), Image.Resampling.BICUBIC)
    pixels = np.asarray(picture.crop((left, top, left + SIDE, top + SIDE)), np.float32)
    return ((pixels - 115) / 68).transpose(2, 0, 1)


def index(model, folder):
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    from suchlike.cores import usable_cores

    paths = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    if any(path.suffix.lower() == ".heic" for path in paths):
        import pillow_heif

        pillow_heif.register_heif_opener()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    with ThreadPoolExecutor(min(16, usable_cores())) as loaders:
        ahead = deque(loaders.submit(prepare, path) for path in paths[: 3 * BATCH])
        waiting = deque(paths[3 * BATCH :])
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        count = 0
        while ahead:
            batch = []
            while ahead and len(batch) < BATCH:
                batch.append(ahead.popleft().result())
                if waiting:
                    ahead.append(loaders.submit(prepare, waiting.popleft()))
            count += len(session.run(None, {session.get_inputs()[0].name: np.stack(batch)})[0])
    print(count)


if __name__ == "__main__":
    index(*sys.argv[1:])
