"""HDR and wide colours, as an ordinary photo of the same scene would show them.

Light is measured in whites: 1 is a sheet of paper, which ITU-R BT.2408 puts at 203 cd/m².
The curves are those of ITU-R BT.2100, and the codes those of ITU-T H.273.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Colours: TypeAlias = NDArray[np.float32]  # (..., 3): red, green and blue.

PQ, HLG = 16, 18
_BT2020, _DCI_P3, _DISPLAY_P3 = 9, 11, 12

_WHITE_NITS = 203
_HLG_PEAK_NITS = 1000
_BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_FROM_P3 = [[1.2249, -0.2249, 0], [-0.0421, 1.0421, 0], [-0.0196, -0.0786, 1.0983]]
_TO_SRGB_PRIMARIES = {
    _BT2020: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],
    _DCI_P3: _FROM_P3,
    _DISPLAY_P3: _FROM_P3,
}
# Light up to here is kept as it is, and all that is brighter shares the rest of the range.
_KNEE = 0.6


def is_ordinary(transfer: int, primaries: int) -> bool:
    return transfer not in (PQ, HLG) and primaries not in _TO_SRGB_PRIMARIES


def to_srgb(signal: Colours, transfer: int, primaries: int) -> NDArray[np.uint8]:
    """`signal` runs from 0 to 1.

    >>> to_srgb(np.full((1, 3), 0.38, np.float32), HLG, 9) // 10 * 10  # A grey card.
    array([[100, 100, 100]], dtype=uint8)
    """
    hdr = transfer in (PQ, HLG)
    light = {PQ: _pq_light, HLG: _hlg_light}.get(transfer, _srgb_light)(signal)
    if matrix := _TO_SRGB_PRIMARIES.get(primaries):
        light = np.maximum(light @ np.array(matrix, np.float32).T, 0)
    if hdr:
        light = _roll_off(light)
    light = np.minimum(light, 1)
    coded = np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)
    return np.asarray(coded * 255 + 0.5).astype(np.uint8)


def _srgb_light(signal: Colours) -> Colours:
    return np.where(signal > 0.04045, ((signal + 0.055) / 1.055) ** 2.4, signal / 12.92)


def _pq_light(signal: Colours) -> Colours:
    power = signal ** (1 / 78.84375)
    share = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
    return np.asarray(share ** (16384 / 2610) * (10_000 / _WHITE_NITS))


def _hlg_light(signal: Colours) -> Colours:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    scene = np.where(signal > 0.5, bright, signal**2 / 3)
    gain = (scene @ _BT2020_LUMINANCE)[..., None] ** 0.2  # The display's gamma of 1.2.
    return np.asarray(scene * gain * (_HLG_PEAK_NITS / _WHITE_NITS))


def _roll_off(light: Colours) -> Colours:
    """Bring highlights under 1. All three colours are dimmed alike, which keeps the hue."""
    peak = np.maximum(light.max(axis=-1, keepdims=True), _KNEE)
    over = (peak - _KNEE) / (1 - _KNEE)
    return np.asarray(light * ((_KNEE + (1 - _KNEE) * over / (1 + over)) / peak))
