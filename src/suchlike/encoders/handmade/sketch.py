"""A photo as a tiny grey picture, by which its turned and mirrored copies are found."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.spaces import SKETCHES
from suchlike.photos.comparing.sketches import sketches_of


class SketchEncoder:
    kind = SKETCHES.kind
    dimensions = SKETCHES.encoder.dimensions
    sizing = SKETCHES.encoder.sizing

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        return sketches_of(np.stack(pictures))
