"""Where a zoom's matches end: between what chance turns up and what the examples score."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Levels(NamedTuple):
    """Raw scores."""

    floor: float
    typical: float
    cutoff: float


def levels(examples: NDArray[np.floating], sample: NDArray[np.floating]) -> Levels:
    typical = float(np.median(examples))
    low = sample[sample < 0.7 * typical]
    floor = float(np.median(np.append(low, 0.45 * typical)))
    typical = max(typical, floor + 0.1)
    return Levels(floor, typical, floor + 0.55 * (typical - floor))
