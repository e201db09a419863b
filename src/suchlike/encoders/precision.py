"""Choosing the fastest precision that agrees with float32 on this machine.

On x86 without VNNI, int8 products are summed in pairs in 16 bits, and saturate without any error.
A processor's name does not tell, so each candidate is run.
"""

import logging
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.network import Network, Precision, Tensors

log = logging.getLogger("suchlike")


def build_fastest(
    drafts: Path, info: EncoderInfo, network: Network, tensors: Tensors, device: Device
) -> tuple[Precision, Path]:
    """Write candidates under `drafts`, and return the first that agrees, with its folder."""
    width, height = info.sizing.fit(4, 3)
    y, x = np.mgrid[:height, :width]
    pictures = [np.dstack([x * k, y * k, x + y]).astype(np.uint8) for k in (1, 2, 3, 5)]

    def attempt(precision: Precision) -> NDArray[np.float32]:
        (drafts / precision).mkdir(parents=True)
        network.write(drafts / precision, info, tensors, precision)
        vectors = network.open(drafts / precision, info, device).encode(pictures)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    reference = attempt("float32")
    for precision in network.candidates(device):
        if (attempt(precision) * reference).sum(1).mean() > 0.98:
            return precision, drafts / precision
    return "float32", drafts / "float32"
