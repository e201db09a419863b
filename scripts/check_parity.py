"""Check that the float32 graphs give the vectors of the makers' models in transformers.

    pip install torch transformers
    python scripts/check_parity.py PHOTO_OR_FOLDER [--encoder NAME]...

Both sides get the same pixels, and SigLIP2 and OWL-ViT the same words. The status is 1 if any
cosine is below 0.9999.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

from suchlike.encoders.catalogue import BOX_WEIGHTS, BOXES, ENTRIES, WORDS
from suchlike.encoders.devices import Device
from suchlike.encoders.models import owlvit, owlvit_text, siglip2_text
from suchlike.encoders.onnx.precision import cosines
from suchlike.encoders.onnx.weights import find_weights, read_tensors
from suchlike.learn.copies import unit
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Sizing
from suchlike.photos.scanning.scan import photo_paths

LEAST = 0.9999
CLIP_MEAN = 0.48145466, 0.4578275, 0.40821073
CLIP_DEVIATION = 0.26862954, 0.26130258, 0.27577711
NAMES = [name for name, entry in ENTRIES.items() if entry.weights] + [BOXES.name]
TEXTS = [
    "dog",
    "TV monitor",
    "A child in a pink dress is climbing some stairs, and it's 5 o'clock.",
    "Kühe auf der Weide",
    "雪の中の猫",
    "закат над морем 🌅",
]


def pretrained(family, weights):
    return family.from_pretrained(weights.repository, revision=weights.revision, token=False)


def reference_model(entry):
    """A function from one picture to the output of transformers: one row for each token."""
    import torch
    from transformers import Dinov2Model, ResNetForImageClassification, SiglipVisionModel

    families = {"dinov2": Dinov2Model, "siglip2": SiglipVisionModel}
    family = families.get(entry.module, ResNetForImageClassification)
    model = pretrained(family, entry.weights)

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


def our_text(network, info, weights):
    with tempfile.TemporaryDirectory() as name:
        folder, path = Path(name), find_weights(weights, None)
        network.write_common(folder, path)
        network.write(folder, info, read_tensors(path), "float32")
        return network.open(folder, info, Device()).encode_text(TEXTS)


def compare_text(entry):
    """Our vectors of TEXTS and theirs, each from its own tokenizer."""
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    ours = our_text(siglip2_text.NETWORK, entry.info, entry.weights)
    tokens = pretrained(AutoTokenizer, entry.weights)(
        [text.lower() for text in TEXTS], padding="max_length", max_length=64, return_tensors="pt"
    )
    with torch.inference_mode():
        theirs = pretrained(SiglipTextModel, entry.weights)(tokens.input_ids)
    return ours, theirs.pooler_output.numpy()


def compare_boxes(paths):
    """Like `compare`, for OWL-ViT. A row of logits has one box's for each of TEXTS."""
    import torch
    from transformers import AutoTokenizer, OwlViTForObjectDetection

    model = pretrained(OwlViTForObjectDetection, BOX_WEIGHTS)
    tokens = pretrained(AutoTokenizer, BOX_WEIGHTS)(
        TEXTS, padding="max_length", max_length=16, truncation=True, return_tensors="pt"
    )
    words, pairs = unit(our_text(owlvit_text.NETWORK, BOXES, BOX_WEIGHTS)), defaultdict(list)
    with DecoderPool(1) as decoders, tempfile.TemporaryDirectory() as folder:
        tensors = read_tensors(find_weights(BOX_WEIGHTS, None))
        owlvit.NETWORK.write(Path(folder), BOXES, tensors, "float32")
        graph = owlvit.NETWORK.open(Path(folder), BOXES, Device())
        for path in paths:
            with decoders.open(path) as photo:
                picture = photo.pixels(graph.sizing)
            pixels = torch.tensor((picture / 255 - CLIP_MEAN) / CLIP_DEVIATION, dtype=torch.float32)
            with torch.inference_mode():
                theirs = model(pixel_values=pixels.permute(2, 0, 1)[None], **tokens)
            ours = graph.propose(picture)
            centres, sizes = np.split(theirs.pred_boxes[0].numpy(), 2, axis=1)
            corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
            logits = (ours.vectors @ words.T + ours.shifts[:, None]) * ours.scales[:, None]
            pairs["corners"].append((ours.corners, corners))
            pairs["vectors"].append((ours.vectors, unit(theirs.class_embeds[0].numpy())))
            pairs["logits"].append((logits, theirs.logits[0].numpy()))
            pairs["text"].append((words, unit(theirs.text_embeds[0].numpy())))
    return pairs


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
    return pairs


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("--encoder", action="append", choices=NAMES)
    parser.add_argument("--count", type=int, default=8, help="how many of the photos to use")
    arguments = parser.parse_args()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("USE_HUB_KERNELS", "0")  # The reference is plain PyTorch.
    paths = photo_paths(arguments.photos)
    if not paths:
        parser.error(f"{arguments.photos} holds no photos")
    paths = paths[:: max(1, len(paths) // arguments.count)][: arguments.count]
    passed = True
    for name in arguments.encoder or NAMES:
        compared = compare_boxes(paths) if name == BOXES.name else compare(ENTRIES[name], paths)
        for what, pairs in compared.items():
            ours, theirs = map(np.vstack, zip(*pairs, strict=True))
            least = cosines(ours.astype(float), theirs.astype(float)).min()
            lengths = np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
            error = np.abs(lengths - 1).max()
            passed &= bool(least >= LEAST and error < 0.01)
            print(f"{name}, {what}: least cosine {least:.7f}, lengths within {error:.1e}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
