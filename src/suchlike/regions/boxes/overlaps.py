"""How boxes overlap. Each is a row of left, top, right and bottom."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from suchlike.photos.geometry import Box

Floats: TypeAlias = NDArray[np.floating[Any]]

_SAME = 0.4  # Of the union: two boxes that share more are around one instance.
_WITHIN = 0.8  # Of the smaller: it is a part of an instance, or the larger is a group of them.


def corners_of(box: Box) -> Floats:
    return np.array([box.x, box.y, box.right, box.bottom], np.float32)


def box_of(corners: Floats) -> Box:
    x, y, right, bottom = map(round, corners.tolist())
    return Box(x, y, max(1, right - x), max(1, bottom - y))


def areas(corners: Floats) -> Floats:
    return np.asarray((corners[..., 2:] - corners[..., :2]).prod(-1))


def shared(first: Floats, second: Floats) -> Floats:
    """The area that each of the first has in common with each of the second."""
    left, top, right, bottom = first.T[..., None]
    across = np.minimum(right, second[:, 2]) - np.maximum(left, second[:, 0])
    down = np.minimum(bottom, second[:, 3]) - np.maximum(top, second[:, 1])
    return np.asarray(np.maximum(across, 0) * np.maximum(down, 0))


def overlaps(first: Floats, second: Floats) -> Floats:
    """Intersection over union, of shape (len(first), len(second))."""
    common = shared(first, second)
    return np.asarray(common / (areas(first)[:, None] + areas(second) - common + 1e-12))


def distinct(corners: Floats, scores: Floats) -> list[int]:
    """The best box of each instance, best first."""
    left, sizes, kept = np.argsort(-scores, kind="stable"), areas(corners), []
    while len(left):
        best, left = left[0], left[1:]
        kept.append(int(best))
        common = shared(corners[[best]], corners[left])[0]
        same = common > _SAME * (sizes[best] + sizes[left] - common)
        left = left[~(same | (common > _WITHIN * np.minimum(sizes[best], sizes[left])))]
    return kept
