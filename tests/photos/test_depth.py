"""One rule takes deep pictures to 8 bits, in every format."""

import io

import imagecodecs
import numpy as np
import pytest
from photos.samples import difference, psd, scene, tiff

from suchlike.photos.decoding.depth import eight_bits
from suchlike.photos.readers import png as png_reader
from suchlike.photos.readers.reader import Level

# From black to white, so that stretching it changes nothing.
COLOUR = ((np.asarray(scene(), float) - 40) * 1.5).clip(0, 255).astype(np.uint8)
WRITERS = {
    "TIFF": lambda values: tiff(values, photometric="rgb" if values.ndim == 3 else "minisblack"),
    "PNG": imagecodecs.png_encode,
    "JPEG XL": lambda values: imagecodecs.jpegxl_encode(values, lossless=True, effort=1),
    "JPEG 2000": imagecodecs.jpeg2k_encode,
    "PSD": psd,
}


def with_spots(values, value, count):
    rows, columns = np.random.default_rng(0).integers(0, 128, (2, count))
    values[rows, columns] = value
    return values


HABITS = {
    "full": lambda v: v * 257,
    "8 in 16": lambda v: v,
    "10 in 16": lambda v: v * 4,
    "14 in 16": lambda v: v * 64,
    "narrow": lambda v: 29_000 + v * 6,
    "hot pixels": lambda v: with_spots(v * 16, 65_535, 20),
    "dead pixels": lambda v: with_spots(29_000 + v * 6, 0, 20),
}


@pytest.mark.parametrize("format", WRITERS)
@pytest.mark.parametrize("grey", [False, True])
def test_every_habit_gives_the_same_picture(read, format, grey):
    plain = COLOUR[:, :, 1] if grey else COLOUR
    for name, habit in HABITS.items():
        pixels = read(bytes(WRITERS[format](habit(plain.astype(np.uint16)))))
        assert difference(pixels[:, :, 1] if grey else pixels, plain) < 1, name


@pytest.mark.parametrize("gap", [np.nan, np.inf, -9999, -3.4028235e38])
def test_what_has_no_data_does_not_dim_the_rest(gap):
    heights = (300 + COLOUR[:, :, 1] / np.float32(4)).astype(np.float32)
    heights[:, :20] = gap
    assert difference(np.asarray(eight_bits(heights))[:, 20:], COLOUR[:, 20:, 1]) < 1


@pytest.mark.parametrize("speck", [np.nan, -9999, 60_000])
def test_scattered_gaps_and_hot_pixels_take_their_neighbours_values(speck):
    values = with_spots(COLOUR[:, :, 1] * np.float32(16), speck, 200)
    assert np.abs(np.asarray(eight_bits(values), int) - COLOUR[:, :, 1]).max() < 60


def test_a_declared_no_data_value_may_lie_close_to_the_rest(read):
    values = 1300 + COLOUR[:, :, 1].astype(np.uint16) * 3
    values[:, :20] = 1000
    data = tiff(values, photometric="minisblack", extratags=[(42113, "s", 0, "1000")])
    assert difference(read(data)[:, 20:, 0], COLOUR[:, 20:, 1]) < 1


def test_a_night_photo_that_reaches_white_stays_dark():
    night = COLOUR // 12
    night[40:44, 40:44], night[41:43, 41:43] = 120, 250
    assert np.array_equal(eight_bits(night * np.uint16(257)), night)


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (np.full((4, 4), np.nan), [0]),
        (np.full((4, 4), 32896, np.uint16), [128]),
        (np.full((4, 4, 3), (51400, 48830, 46260), np.uint16), [180, 190, 200]),
        (np.eye(40, dtype=np.uint16), [0, 255]),
        (np.array([[0.5]]), [128]),
    ],
    ids=range(5),
)
def test_blank_pictures_and_masks(values, shown):
    assert np.unique(eight_bits(values)).tolist() == shown


def test_a_deep_png_in_strips_keeps_its_low_bytes(monkeypatch):
    monkeypatch.setattr(png_reader, "WHOLE_UP_TO_PIXELS", 1000)
    monkeypatch.setattr(png_reader, "_STRIP_BYTES", 9000)
    reader = png_reader.PngReader(io.BytesIO(imagecodecs.png_encode(COLOUR * np.uint16(4))))
    assert difference(reader.decode(Level(1)).picture, COLOUR) < 1
