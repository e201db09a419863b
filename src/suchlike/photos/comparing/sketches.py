"""The quick checks, on sketches: tiny grey pictures, of any brightness and contrast."""

from functools import cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Sketches = NDArray[np.float32]  # Of shape (n, SIDE * SIDE).

SIDE = 16
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
TURNS = range(8)
ALIKE = 0.9  # The least fit that is worth a look at the photos themselves.
_CELLS = 10
_OUTLINE_CELLS = 6
_FREQUENCIES = 8
# Each edge is tried at these trims, as shares of a side.
_SPANS = tuple((start, 1 - end) for start, end in product((0, 0.045, 0.09, 0.135), repeat=2))


class Placing(NamedTuple):
    """Where one picture, once turned, lies in another: in shares of that one's width and height."""

    fit: float  # The correlation of their gradients there.
    turn: int
    edges: tuple[float, float, float, float]  # Left, top, right, bottom.


def turned(pixels: NDArray[Any], turn: int) -> NDArray[Any]:
    """One of the eight ways to turn and mirror a picture. From 4 up, its sides change places."""
    pixels = pixels.swapaxes(0, 1) if turn & 4 else pixels
    return pixels[:: -1 if turn & 2 else 1, :: -1 if turn & 1 else 1]


def turned_back(pixels: NDArray[Any], turn: int) -> NDArray[Any]:
    pixels = turned(pixels, turn & 3)
    return pixels.swapaxes(0, 1) if turn & 4 else pixels


def sketches_of(pictures: NDArray[np.uint8]) -> Sketches:
    """From colour pictures of shape (n, SIDE, SIDE, 3). A blank one gives zeros."""
    greys = (pictures @ LUMA).reshape(len(pictures), -1)
    greys -= greys[:, :1].copy()
    return np.asarray(greys - greys.mean(1, keepdims=True), np.float32)


def spectra(sketches: Sketches) -> NDArray[np.float32]:
    """How strong each frequency is, which no turning or mirroring changes."""
    steps = np.arange(_FREQUENCIES)
    waves = np.cos(np.pi * steps[:, None] * (np.arange(SIDE) + 0.5) / SIDE).astype(np.float32)
    # Weighted by frequency, since the lowest are strong in every photo.
    strengths = np.sqrt(
        np.abs(waves @ _square(sketches) @ waves.T) * np.hypot(steps, steps[:, None])
    )
    rows, columns = np.triu_indices(_FREQUENCIES, 1)
    across, down = strengths[:, rows, columns], strengths[:, columns, rows]
    kinds = across + down, np.abs(across - down), strengths[:, steps[1:], steps[1:]]
    return np.hstack([kind - kind.mean(1, keepdims=True) for kind in kinds], dtype=np.float32)


def outlines(sketches: Sketches) -> NDArray[np.float32]:
    """Their gradients, blurred too much to show a trim."""
    cells = _resampler(((0, 1),), _OUTLINE_CELLS)
    return slopes_of(cells @ _square(sketches) @ cells.T)


def outline_fits(ones: NDArray[np.float32], others: NDArray[np.float32]) -> NDArray[np.float32]:
    """Row by row, how well two `outlines` agree when turned."""
    ones, others = np.ascontiguousarray(ones.T), np.ascontiguousarray(others.T)
    turns = zip(*_turns_of_slopes(_OUTLINE_CELLS), strict=True)
    return np.asarray(np.max([signs @ (ones[places] * others) for places, signs in turns], 0))


def placings(outer: NDArray[np.float32], inners: Sketches) -> list[Placing]:
    """For each of `inners`, the turn and the trim of the sketch `outer` that fit it best."""
    cuts = _resampler(_SPANS, _CELLS)
    trims = (cuts @ _square(outer)[0] @ cuts.T).reshape(len(_SPANS), _CELLS, len(_SPANS), _CELLS)
    slopes = slopes_of(trims.swapaxes(1, 2).reshape(-1, _CELLS, _CELLS))
    whole = cuts[:_CELLS]
    fits = (turned_slopes(whole @ _square(inners) @ whole.T) @ slopes.T).reshape(len(inners), -1)
    found = []
    for best, fit in zip(fits.argmax(1).tolist(), fits.max(1).tolist(), strict=True):
        turn, trim = divmod(best, len(slopes))
        (top, bottom), (left, right) = (_SPANS[span] for span in divmod(trim, len(_SPANS)))
        found.append(Placing(fit, turn, (left, top, right, bottom)))
    return found


def _square(sketches: Sketches) -> NDArray[np.float32]:
    lengths = np.linalg.norm(sketches, axis=-1, keepdims=True)
    return np.asarray(sketches / lengths.clip(1e-9), np.float32).reshape(-1, SIDE, SIDE)


def slopes_of(pictures: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each picture's gradients as a unit vector. A blank picture gives zeros, and fits nothing."""
    slopes = _gradients(pictures)
    # The root keeps one strong edge, such as a horizon, from deciding alone.
    slopes /= np.sqrt(np.abs(slopes) + 0.002)
    slopes /= np.sqrt(np.einsum("ij,ij->i", slopes, slopes) + 1e-6)[:, None]
    return slopes


def _gradients(pictures: NDArray[Any]) -> NDArray[Any]:
    return np.hstack([np.diff(pictures, axis=axis).reshape(len(pictures), -1) for axis in (1, 2)])


def turned_slopes(pictures: NDArray[np.float32]) -> NDArray[np.float32]:
    """Of shape (n, turns, gradients)."""
    places, signs = _turns_of_slopes(pictures.shape[1])
    return np.asarray(slopes_of(pictures)[:, places] * signs)


@cache
def _turns_of_slopes(side: int) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """A turn only moves a picture's gradients about, and flips some: from where, and which."""
    ramp = np.exp(np.arange(side * side) / 2).reshape(side, side)  # No two gradients are equal.
    turns = np.stack([turned(ramp, turn) for turn in TURNS])
    slopes = _gradients(turns)
    places = (np.abs(slopes)[..., None] == slopes[0]).argmax(2)
    return places, np.sign(slopes).astype(np.float32)


@cache
def _resampler(spans: tuple[tuple[float, float], ...], cells: int) -> NDArray[np.float32]:
    """For each span, the rows that average a sketch's rows into that span's cells."""
    steps = (np.arange(cells) + 0.5) / cells
    centres = np.concatenate([start + (end - start) * steps for start, end in spans])
    offsets = (np.arange(SIDE) + 0.5) / SIDE - centres[:, None]
    weights = np.exp(-0.5 * (offsets * cells / 0.45) ** 2)
    return np.asarray(weights / weights.sum(1, keepdims=True), np.float32)
