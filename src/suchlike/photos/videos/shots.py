"""Which frames of a clip show something new, judged from tiny copies of them."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

import numpy as np
from av.video.frame import VideoFrame
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from suchlike.photos.videos.track import STEP, Moment

SKETCH_SIDE = 32
# The smallest thing whose arrival counts, as a share of the sketch: a sixth as wide and as high.
_LEAST_SHARE = 0.02
# Of the cells that differ, a shift of one cell must fail to explain this many. A pan gets there
# after about a tenth of the picture's width, and a cut or a new thing at once.
_UNEXPLAINED_SHARE = 0.55
# A cell has changed when it is off by this share of the picture's contrast, and by more than noise.
_TOLERANCE = 0.25
_NOISE_LEVELS = 4

Sketch: TypeAlias = NDArray[np.int16]  # (SKETCH_SIDE, SKETCH_SIDE, 3), from 0 to 255.


def new_moments(
    moments: Iterable[Moment], sketch_of: Callable[[VideoFrame], Sketch]
) -> Iterator[Moment]:
    """One frame for each run of frames that look alike. Blank ones count only if all are blank.

    It is the run's second frame where there is one, since the first is often still in a fade.
    """
    start: Sketch | None = None
    first: Moment | None = None  # Of a run that has given no frame yet.
    blank: Moment | None = None
    for moment in _one_a_step(moments):
        sketch = sketch_of(moment.frame)
        if np.ptp(sketch, axis=(0, 1)).max() <= _NOISE_LEVELS:
            blank = blank or moment
        elif start is None or is_new(start, sketch):
            if first:
                yield first
            start, first = sketch, moment
        elif first:
            yield moment
            first = None
    if last := blank if start is None else first:
        yield last


def is_new(before: Sketch, after: Sketch) -> bool:
    """Whether the two differ by more than noise, a shaking hand or the start of a pan."""
    contrast = max(before.std(axis=(0, 1)).mean(), after.std(axis=(0, 1)).mean())
    tolerance = max(_NOISE_LEVELS, _TOLERANCE * contrast)
    differing = (abs(after - before).max(axis=2) > tolerance).mean()
    unexplained = (np.maximum(_beyond(before, after), _beyond(after, before)) > tolerance).mean()
    return bool(unexplained >= max(_LEAST_SHARE, _UNEXPLAINED_SHARE * differing))


def _beyond(sketch: Sketch, other: Sketch) -> NDArray[np.int16]:
    """By how much each cell lies outside the range of the nine around it in `other`."""
    padded = np.pad(other, ((1, 1), (1, 1), (0, 0)), "edge")
    around = sliding_window_view(padded, (3, 3), axis=(0, 1))
    excess = np.maximum(sketch - around.max(axis=(3, 4)), around.min(axis=(3, 4)) - sketch)
    return np.asarray(excess.max(axis=2))


def _one_a_step(moments: Iterable[Moment]) -> Iterator[Moment]:
    """The first frame, and then the one that is on show a step after the one before."""
    due, shown = 0.0, None
    for moment in moments:
        if shown and (moment.time > due or moment.time < shown.time - STEP):
            yield shown
            due = shown.time + STEP
        shown = moment
    if shown:
        yield shown
