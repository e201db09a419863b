"""Very large photos are read in bounded memory, and those past the limit not at all."""

import io
import os
import sys

import numpy as np
import pytest
from photos.samples import difference, encoded, png, scene, tall_jpeg, usage
from PIL import Image

from suchlike.errors import PhotoError
from suchlike.photos.decoding.layer import Layer
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.formats import Unreadable
from suchlike.photos.geometry import Sizing
from suchlike.photos.readers import png as png_reader
from suchlike.photos.readers.reader import Level

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@linux
@pytest.mark.parametrize(
    ("format", "width", "height"),
    [("JPEG", 16320, 12240), ("PNG", 16320, 12240), ("PNG", 790, 36000)],
)
def test_a_giant_needs_a_fraction_of_its_decoded_size(write, format, width, height):
    band = scene().resize((width, 1), box=(0, 0, 192, 1)).resize((width, 16))
    if format == "JPEG":
        data = tall_jpeg(band, height // 16)
    else:
        same_as_above = b"\2" + bytes(3 * width)
        rows = [b"\0" + band.tobytes()[: 3 * width], *[same_as_above] * (height - 1)]
        data = png(width, height, rows)
    with DecoderPool(1) as pool:
        with pool.open(write(data)) as photo:
            assert (photo.width, photo.height) == (width, height)
            pixels = photo.pixels(Sizing(168, 168, keep_aspect=True, multiple=14))
        assert usage(pool)[0] < min(150, 4 * width * height / 1e6)
    assert difference(pixels, band.resize(pixels.shape[1::-1])) < 3


def in_strips_and_whole(data):
    reader = png_reader.PngReader(io.BytesIO(data))
    whole = Layer(Image.open(io.BytesIO(data))).picture
    return reader.decode(Level(3)).picture.convert("RGB"), whole.reduce(3).convert("RGB")


def test_strips_agree_with_a_whole_decode_for_every_kind_of_png(data, monkeypatch):
    monkeypatch.setattr(png_reader, "WHOLE_UP_TO_PIXELS", 1)
    monkeypatch.setattr(png_reader, "_STRIP_BYTES", 1)
    paths = [p for p in data.glob("formats/png/*.png") if "interlace" not in Image.open(p).info]
    assert len(paths) > 20
    for path in paths:
        if not path.name.startswith("tb") or "16" not in path.name:  # No 16-bit colour key.
            assert difference(*in_strips_and_whole(path.read_bytes())) < 1, path


@pytest.mark.parametrize(("depth", "colour_type", "length"), [(8, 2, 93), (16, 6, 248), (2, 0, 8)])
def test_strips_undo_every_filter_across_their_borders(monkeypatch, depth, colour_type, length):
    monkeypatch.setattr(png_reader, "_STRIP_BYTES", 1)
    monkeypatch.setattr(png_reader, "WHOLE_UP_TO_PIXELS", 1)
    random = np.random.default_rng(0)
    rows = [bytes([row % 5]) + random.bytes(length) for row in range(40)]
    rounding = 0.5 * (depth == 16)  # Pillow drops the low bytes.
    assert difference(*in_strips_and_whole(png(31, 40, rows, depth, colour_type))) <= rounding
    with pytest.raises(Unreadable, match="cut off"):
        in_strips_and_whole(png(31, 40, rows[:30], depth, colour_type))


@linux
@pytest.mark.parametrize(
    ("beginning", "size", "reason"),
    [
        (png(30000, 30000, []), 1000, "30000 x 30000 pixels is over the limit of 300 megapixels"),
        (png(30000, 30000, []), 1 << 30, "over the limit of 300 megapixels"),
        (tall_jpeg(Image.new("RGB", (20000, 16)), 1000), 1 << 30, "20000 x 16000"),
        (b"a disk image", 1 << 30, "not a photo"),
        (encoded(scene()), 3 << 30, "over the limit of 2 GiB"),
    ],
    ids=range(5),
)
def test_what_is_past_a_limit_is_refused_from_its_header(
    read, write, decoders, beginning, size, reason
):
    read(encoded(scene()))
    before = usage(decoders)[1]
    path = write(beginning)
    os.truncate(path, size)
    with pytest.raises(PhotoError, match=reason):
        read(path, (8, 8))
    assert usage(decoders)[1] - before < 5
    path.unlink()


@linux
def test_a_large_file_is_decoded_without_being_held(write):
    path = write(encoded(scene(), "PNG"))
    os.truncate(path, 100 << 20)
    with DecoderPool(1) as pool:
        with pool.open(path) as photo:
            assert difference(photo.pixels(Sizing(192, 128)), scene()) == 0
        assert usage(pool)[0] < 60
