"""Where the matches for some words end, as a cosine.

The constants are SigLIP2's, whose cosine for a thing and a photo of it is about 0.1. The model's
own sigmoid is of no use for this. `benchmarks/words/quality.py` measures the rule.
"""

import numpy as np
from numpy.typing import NDArray

_WAY = 0.7  # From the typical other photo to the typical match.
_HIGHEST_OTHER = 0.055  # So that a thing that fills the library is not cut in half.
_FIRST_MATCHES = 4
_ROUNDS = 30

# A thing that is not there gives this cosine to fewer than one photo in a thousand.
_CLEAR = 0.09
# As the share of such clear photos rises between these, the least that a match needs falls.
_SHARES = (0.0025, 0.013)
_FLOORS = (0.097, 0.01)
# Counted with the library, so that one clear photo among ten is not taken for a tenth of all.
_IMAGINED_CLEAR, _IMAGINED_PHOTOS = 0.5, 100

# The more a text asks for, the lower is its cosine with a usual photo, and the higher must a
# match's be. Otherwise "dog on a sofa" would keep every dog and every sofa.
_USUAL_COSINES = (-0.01, 0.015)
_FLOORS_OF_PHRASES = (0.09, 0.02)


def cutoff_line(
    scores: NDArray[np.float32],
    cosines: NDArray[np.float32],
    read: NDArray[np.bool_],
    usual: float | None = None,
) -> float:
    """For `scores` on the scale of the `cosines`. Only what has been `read` is evidence.

    `usual` is the mean cosine of photos in general, if that is known.
    """
    clear = np.count_nonzero(read & (cosines > _CLEAR))
    share = (clear + _IMAGINED_CLEAR) / (len(scores) + _IMAGINED_PHOTOS)
    floor = float(np.interp(share, _SHARES, _FLOORS))
    if usual is not None:
        floor = max(floor, float(np.interp(usual, _USUAL_COSINES, _FLOORS_OF_PHRASES)))
    if not len(scores):
        return floor
    return max(floor, _between(np.sort(np.where(read, scores, np.minimum(scores, floor)))))


def _between(ranked: NDArray[np.float32]) -> float:
    """The line that lies _WAY from the median below it to the median above it.

    The search begins at the top, so that a tight group of matches ends it.
    """
    first = max(len(ranked) - _FIRST_MATCHES, 0)
    for _ in range(_ROUNDS):
        other = min(float(ranked[first // 2]), _HIGHEST_OTHER)
        line = other + _WAY * (float(ranked[(first + len(ranked)) // 2]) - other)
        first = min(int(np.searchsorted(ranked, np.float32(line), "right")), len(ranked) - 1)
    return line
