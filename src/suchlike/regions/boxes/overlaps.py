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
    return _of_union(shared(first, second), areas(first)[:, None], areas(second))


def _of_union(common: Floats, ours: Floats, theirs: Floats) -> Floats:
    return np.asarray(common / (ours + theirs - common + 1e-12))


def same_box(first: Floats, second: Floats) -> NDArray[np.bool_]:
    return overlaps(first, second) > _SAME


def same_instance(first: Floats, second: Floats) -> NDArray[np.bool_]:
    """Whether they are the same box, or one lies within the other."""
    common, ours, theirs = shared(first, second), areas(first)[:, None], areas(second)
    return (_of_union(common, ours, theirs) > _SAME) | (common > _WITHIN * np.minimum(ours, theirs))


def distinct(corners: Floats, scores: Floats) -> list[int]:
    """The best box of each instance, best first."""
    left, kept = np.argsort(-scores, kind="stable"), []
    while len(left):
        best, left = left[0], left[1:]
        kept.append(int(best))
        left = left[~same_instance(corners[[best]], corners[left])[0]]
    return kept
