"""ICC profiles for the wide colour spaces that files name without embedding a profile."""

import functools
import struct
from collections.abc import Callable

# The red, green and blue primaries in XYZ, adapted to D50 as ICC requires.
_ADOBE_RGB = ((0.6097, 0.3111, 0.0195), (0.2053, 0.6257, 0.0609), (0.1492, 0.0632, 0.7446))
_DISPLAY_P3 = ((0.5151, 0.2412, -0.0011), (0.2920, 0.6922, 0.0419), (0.1571, 0.0666, 0.7841))
_BT_2020 = ((0.6735, 0.2790, -0.0019), (0.1657, 0.6753, 0.0300), (0.1250, 0.0456, 0.7969))
_D50 = (0.9642, 1.0, 0.8249)

# Code points of ITU-T H.273, as HEIC and AVIF use them.
_CODED_PRIMARIES = {9: _BT_2020, 11: _DISPLAY_P3, 12: _DISPLAY_P3}
_PERCEPTUAL_QUANTISER = 16


@functools.cache
def adobe_rgb() -> bytes:
    return _profile(_ADOBE_RGB, lambda value: value**2.2)


@functools.cache
def coded_profile(primaries: int, transfer: int) -> bytes | None:
    """The profile for H.273 code points, or None where sRGB is near enough."""
    if primaries not in _CODED_PRIMARIES:
        return None
    curve = _high_dynamic_range if transfer == _PERCEPTUAL_QUANTISER else _srgb_curve
    return _profile(_CODED_PRIMARIES[primaries], curve)


def _srgb_curve(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)


def _high_dynamic_range(value: float) -> float:
    """SMPTE ST 2084, with white paper at 203 nits and brighter things pressed in below 1."""
    power = value ** (1 / 78.84375)
    nits = 10_000 * (max(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610)
    light = float(nits / 203)
    return light if light < 0.8 else 1 - 0.04 / (light - 0.6)


def _profile(
    primaries: tuple[tuple[float, float, float], ...], curve: Callable[[float], float]
) -> bytes:
    points = (round(65535 * curve(step / 255)) for step in range(256))
    table = struct.pack(">4s4xI256H", b"curv", 256, *points)
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed(_D50)}
    for channel, primary in zip((b"r", b"g", b"b"), primaries, strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(primary)
        tags[channel + b"TRC"] = table
    directory, end = struct.pack(">I", len(tags)), 132 + 12 * len(tags)
    for name, data in tags.items():
        directory += struct.pack(">4sII", name, end, len(data))
        end += len(data)
    header = struct.pack(">I4xI12s12x4s28x", end, 0x02400000, b"mntrRGB XYZ ", b"acsp")
    return (header + _fixed(_D50)).ljust(128, b"\0") + directory + b"".join(tags.values())


def _fixed(xyz: tuple[float, float, float]) -> bytes:
    return struct.pack(">3i", *(round(value * 65536) for value in xyz))
