"""What whole photos are examples of: the thing that they all show, and most other photos lack.

The model knows things best by name, so each word of the groups' vocabulary is tried. A thing
that has no name there goes by the nearest one, which only chooses the examples' boxes.
`benchmarks/regions/boxes.py --fit` makes the packaged file.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suchlike.archive import pack, unpack
from suchlike.encoders.protocol import Proposals
from suchlike.learn.copies import unit
from suchlike.learn.decision import chance
from suchlike.regions.boxes.overlaps import Floats, areas
from suchlike.store.caches.patch_codes import compress, expand

_SHY = 1.5  # The model's logits for a thing that is there are about this much too low.
_OVERLOOKED = 0.01  # The chance that it sees nothing of the thing in an example.
_RARE = 0.7  # How much it counts for a name that few photos have it. At 1, noise would win.
# Users show photos in which a thing is large. Under this share of its photo, a box loses
# so many logits for each factor of e.
_LARGE, _SMALLNESS = 0.05, 0.6


class Names(NamedTuple):
    vectors: Floats  # Of unit length.
    usual: Floats  # For each, the chance that an everyday photo shows it.


def fits(photo: Proposals, words: Floats) -> Floats:
    """The logit that each box is the photo's subject and has each name: (boxes, names)."""
    logits = (photo.vectors @ words.T + photo.shifts[:, None]) * photo.scales[:, None]
    smallness = np.minimum(np.log((areas(photo.corners) + 1e-4) / _LARGE), 0)
    return np.asarray(logits + _SMALLNESS * smallness[:, None])


def shows(photo: Proposals, words: Floats) -> Floats:
    """For each name, the chance that the photo shows it."""
    return np.asarray(chance(fits(photo, words).max(0) + _SHY))


def shared_name(having: Sequence[Proposals], lacking: Sequence[Proposals], kind: str) -> Floats:
    """The vector of the name that best tells the photos `having` the thing from all others."""
    words, usual = packaged_names(kind)
    elsewhere = np.mean([usual, *(shows(photo, words) for photo in lacking)], axis=0)
    here = np.mean([np.log(shows(photo, words) + _OVERLOOKED) for photo in having], axis=0)
    return np.asarray(words[(here - _RARE * np.log(np.maximum(usual, elsewhere))).argmax()])


def names_path(kind: str) -> Path:
    return Path(__file__).with_name(f"{kind}.safetensors")


def packed(names: Names) -> bytes:
    codes = np.frombuffer(compress(names.vectors[None]), np.uint8)
    return pack({}, {"codes": codes, "usual": names.usual.astype(np.float32)})


@cache
def packaged_names(kind: str) -> Names:
    arrays = unpack(names_path(kind).read_bytes())[1]
    return Names(unit(expand(arrays["codes"].tobytes())[0]), arrays["usual"])
