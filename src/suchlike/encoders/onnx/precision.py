"""Choosing the fastest precision that agrees with float32 on this machine.

On x86 without VNNI, int8 products are added in pairs in 16 bits, and saturate without any error.
A processor's name does not tell, so each candidate is run.
"""

import logging
import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.onnx.network import Network, Precision
from suchlike.encoders.onnx.weights import read_tensors
from suchlike.photos.geometry import Sizing

# The trial pictures lose about twice as much to int8 as photos do, so these limits are stricter
# than they look. The median bears the main one, as a single picture may lose a lot by chance.
MEDIAN_COSINE = 0.99
MEAN_COSINE = 0.98
_PICTURES = 12
log = logging.getLogger("suchlike")


def build_fastest(
    drafts: Path, info: EncoderInfo, network: Network[Any], weights: Path, device: Device
) -> tuple[Precision, Path]:
    """Write candidates under `drafts`, and return the first that agrees, with its folder."""
    pictures = trial_pictures(info.sizing)
    trial = network.trial or (lambda encoder: encoder.encode(pictures))
    holder = drafts / "common"
    holder.mkdir(parents=True)
    if network.write_common:
        network.write_common(holder, weights)
    common = os.listdir(holder)

    def completed(precision: Precision) -> Path:
        """The candidate's folder. The common files are large, so they move from one to the next."""
        nonlocal holder
        folder = drafts / precision
        if not folder.exists():
            folder.mkdir()
            network.write(folder, info, read_tensors(weights), precision)
        for name in common:
            (holder / name).replace(folder / name)
        holder = folder
        return folder

    if candidates := network.candidates(device):
        # The reference comes from the processor, so that it also vouches for a GPU.
        reference = trial(network.open(completed("float32"), info, Device()))
        for precision in candidates:
            if agrees(trial(network.open(completed(precision), info, device)), reference):
                return precision, holder
        log.warning("%s runs in float32 here, as nothing faster gave the same vectors.", info.name)
    return "float32", completed("float32")


def cosines(vectors: NDArray[np.float32], reference: NDArray[np.float32]) -> NDArray[np.float32]:
    """The cosine between each row and its reference. NaN where one is not finite, or is zero."""
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(vectors, axis=-1) * np.linalg.norm(reference, axis=-1)
        return np.asarray((vectors * reference).sum(-1) / lengths)


def agrees(vectors: NDArray[np.float32], reference: NDArray[np.float32]) -> bool:
    found = cosines(vectors, reference)
    return bool(found.mean() >= MEAN_COSINE and np.median(found) >= MEDIAN_COSINE)


def trial_pictures(sizing: Sizing, count: int = _PICTURES) -> list[NDArray[np.uint8]]:
    """Overlapping shapes of all sizes, which have the edges and contrasts of photos."""
    width, height = sizing.fit(4, 3)
    y, x = np.mgrid[:height, :width].astype(np.float32) / width
    pictures = []
    for seed in range(count):
        random = np.random.default_rng(seed)
        # Bright pixels make the largest products, and white backgrounds are common.
        picture = np.full((height, width, 3), 255.0 if seed % 2 else 128.0)
        for radius in np.geomspace(0.25 if seed % 2 else 0.7, 0.01, 60):
            left, top, turn, stretch = random.uniform((0.1, 0.1, 0, 1), (0.9, 0.65, np.pi, 4))
            along = ((x - left) * np.cos(turn) + (y - top) * np.sin(turn)) / radius
            across = ((y - top) * np.cos(turn) - (x - left) * np.sin(turn)) / radius * stretch
            inside = along**2 + across**2 < 1
            colour = random.uniform(0, 255) + random.normal(0, 30, 3)
            grain = random.normal(0, random.uniform(0, 12), inside.sum())
            picture[inside] = colour + (40 * across[inside] + grain)[:, None]
        pictures.append(picture.clip(0, 255).astype(np.uint8))
    return pictures
