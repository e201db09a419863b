from datetime import datetime

import numpy as np
import pytest
from photos.samples import difference, dng, encoded, scene, stored

from suchlike.errors import PhotoError
from suchlike.photos import formats
from suchlike.photos.decoding.content import read_content
from suchlike.photos.geometry import Box

SENSOR = scene((384, 256))
PREVIEW = scene((192, 128), seed=1)  # Another picture, to tell which of the two was read.
SMALL = (96, 64)


@pytest.fixture(autouse=True)
def _rawpy(require):
    require(formats.raw_available(), "rawpy is not installed")


def shows(pixels, picture):
    """Developing chooses its own brightness, so compare the patterns."""
    wanted = np.asarray(picture.resize(pixels.shape[1::-1]))
    return np.corrcoef(pixels.ravel(), wanted.ravel())[0, 1] > 0.97


@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_preview_serves_when_large_enough_and_both_are_upright(read, write, orientation):
    path = write(dng(SENSOR, orientation, stored(PREVIEW, orientation)), "a.DNG")
    assert difference(read(path, SMALL), PREVIEW.resize(SMALL)) < 4
    assert read(path).shape == (256, 384, 3)
    assert shows(read(path), SENSOR)
    assert shows(read(path, box=Box(0, 40, 120, 100)), SENSOR.crop((0, 40, 120, 140)))


def test_a_preview_that_is_already_upright_is_not_turned_again(read, write):
    assert shows(read(write(dng(SENSOR, 6, PREVIEW), "a.dng"), SMALL), PREVIEW)


@pytest.mark.parametrize("preview", [None, PREVIEW.resize((48, 32)), PREVIEW.resize((200, 200))])
def test_without_a_fitting_preview_the_photo_is_developed(read, write, preview):
    assert shows(read(write(dng(SENSOR, 1, preview), "a.dng"), SMALL), SENSOR)


def test_the_time_taken(decoders, write):
    with decoders.open(write(dng(SENSOR, taken="2011:02:03 04:05:06"), "a.dng")) as photo:
        assert photo.taken == datetime(2011, 2, 3, 4, 5, 6)


def test_extensions_that_lie(read, write):
    assert shows(read(write(dng(SENSOR), "raw.tif"), SMALL), SENSOR)
    assert difference(read(write(encoded(SENSOR), "jpeg.cr2")), SENSOR) < 4
    assert difference(read(write(encoded(SENSOR, "TIFF"), "tiff.nef")), SENSOR) < 4


def test_a_damaged_file_is_refused(read, write):
    with pytest.raises(PhotoError, match="damaged RAW file"):
        read(write(b"junk" * 1000, "a.nef"))


def test_without_rawpy_the_reason_says_what_to_install(write, monkeypatch):
    with_rawpy = formats.reader_version()
    monkeypatch.setattr(formats, "raw_available", lambda: False)
    with pytest.raises(formats.Unreadable, match="pip install rawpy"):
        read_content(bytes(write(dng(SENSOR), "a.dng")), lambda: None)
    assert formats.reader_version() != with_rawpy
