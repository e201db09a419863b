"""Check that the float32 graphs give the vectors of the makers' models in transformers.

    pip install torch transformers
    python scripts/check_parity.py PHOTO_OR_FOLDER [--encoder NAME]...

Both sides get the same pixels, and SigLIP2 the same words. The status is 1 if any cosine is below
0.9999.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np

from suchlike.encoders.catalogue import ENTRIES, WORDS
from suchlike.encoders.devices import Device
from suchlike.encoders.models import siglip2_text
from suchlike.encoders.onnx.precision import cosines
from suchlike.encoders.onnx.weights import find_weights, read_tensors
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Sizing
from suchlike.photos.scanning.scan import photo_paths

LEAST = 0.9999
NAMES = [name for name, entry in ENTRIES.items() if entry.weights]
TEXTS = [
    "dog",
    "TV monitor",
    "A child in a pink dress is climbing some stairs, and it's 5 o'clock.",
    "Kühe auf der Weide",
    "雪の中の猫",
    "закат над морем 🌅",
]


def pretrained(family, entry):
    weights = entry.weights
    return family.from_pretrained(weights.repository, revision=weights.revision, token=False)


def reference_model(entry):
    """A function from one picture to the output of transformers: one row for each token."""
    import torch
    from transformers import Dinov2Model, ResNetForImageClassification, SiglipVisionModel

    families = {"dinov2": Dinov2Model, "siglip2": SiglipVisionModel}
    family = families.get(entry.module, ResNetForImageClassification)
    model = pretrained(family, entry)

    @torch.inference_mode()
    def run(picture):
        pixels = (picture / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
        if family is SiglipVisionModel:
            pixels = picture / 127.5 - 1
        batch = torch.tensor(pixels, dtype=torch.float32).permute(2, 0, 1)[None]
        if family is SiglipVisionModel:
            return model(batch).pooler_output.numpy()
        if family is Dinov2Model:
            return model(batch).last_hidden_state[0].numpy()
        if entry.info.name.endswith("outputs"):
            return model(batch).logits.numpy()
        return model.resnet(batch).pooler_output.flatten(1).numpy()

    return run


def compare_text(entry):
    """Our vectors of TEXTS and theirs, each from its own tokenizer."""
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    with tempfile.TemporaryDirectory() as name:
        folder, network = Path(name), siglip2_text.NETWORK
        weights = find_weights(entry.weights, None)
        network.write_common(folder, weights)
        network.write(folder, entry.info, read_tensors(weights), "float32")
        ours = network.open(folder, entry.info, Device()).encode_text(TEXTS)
    tokens = pretrained(AutoTokenizer, entry)(
        [text.lower() for text in TEXTS], padding="max_length", max_length=64, return_tensors="pt"
    )
    with torch.inference_mode():
        return ours, pretrained(SiglipTextModel, entry)(tokens.input_ids).pooler_output.numpy()


def compare(entry, paths):
    """Pairs of our rows and theirs, by what they are."""
    with DecoderPool(1) as decoders, tempfile.TemporaryDirectory() as folder:
        tensors = read_tensors(find_weights(entry.weights, None))
        entry.network.write(Path(folder), entry.info, tensors, "float32")
        ours = entry.network.open(Path(folder), entry.info, Device())
        theirs = reference_model(entry)
        pairs = {}
        for index, path in enumerate(paths):
            with decoders.open(path) as photo:
                picture = photo.pixels(ours.sizing)
                pairs.setdefault("vectors", []).append(
                    (ours.encode([picture]), theirs(picture)[:1])
                )
                if entry.info.patch_size and index < 2:
                    picture = photo.pixels(Sizing(280, 280, keep_aspect=True, multiple=14))
                    tokens = ours.encode_patches([picture])[0].reshape(-1, ours.dimensions)
                    pairs.setdefault("patch tokens", []).append((tokens, theirs(picture)[1:]))
    if entry.info.name == WORDS:
        pairs["text"] = [compare_text(entry)]
    return {what: [np.vstack(side) for side in zip(*p, strict=True)] for what, p in pairs.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("--encoder", action="append", choices=NAMES)
    parser.add_argument("--count", type=int, default=8, help="how many of the photos to use")
    arguments = parser.parse_args()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    paths = photo_paths(arguments.photos)
    if not paths:
        parser.error(f"{arguments.photos} holds no photos")
    paths = paths[:: max(1, len(paths) // arguments.count)][: arguments.count]
    passed = True
    for name in arguments.encoder or NAMES:
        for what, (ours, theirs) in compare(ENTRIES[name], paths).items():
            least = cosines(ours.astype(float), theirs.astype(float)).min()
            lengths = np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
            error = np.abs(lengths - 1).max()
            passed &= bool(least >= LEAST and error < 0.01)
            print(f"{name}, {what}: least cosine {least:.7f}, lengths within {error:.1e}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
