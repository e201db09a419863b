"""Boxes, excerpts and pictures in memory."""

import dataclasses
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from photos.samples import difference, encoded, exif, scene, stored, tall_jpeg
from PIL import Image

from suchlike.errors import InputError, PhotoError
from suchlike.photos.boxes import check_box, clip_box, enclosing_square
from suchlike.photos.excerpt import Excerpt, take_excerpt
from suchlike.photos.fragment import parse_fragment
from suchlike.photos.geometry import Box, Sizing
from suchlike.photos.memory import MemoryPhoto

PLAIN = scene()
WHOLE = Sizing(*PLAIN.size)


def test_fragments(write):
    assert parse_fragment("a#1.jpg") == (Path("a#1.jpg"), None, None)
    for numbers in ("1,2,30,40", "pixel:1,2,30,40", "1.2, 2, 30, 40"):
        assert parse_fragment(f"a#1.jpg#xywh={numbers}")[:2] == (Path("a#1.jpg"), Box(1, 2, 30, 40))
    turned = write(encoded(stored(PLAIN, 6), exif=exif(6)))
    assert parse_fragment(f"{turned}#xywh=percent:25,50,50,25")[:2] == (turned, Box(48, 64, 96, 32))
    real = write(b"", "b.jpg#xywh=1,2,3,4")
    assert parse_fragment(str(real)) == (real, None, None)


@pytest.mark.parametrize(
    "numbers", ["", "1,2,3", "1,2,3,4,5", "a,b,c,d", "em:1,2,3,4", "1e9,1,1,1"]
)
def test_a_malformed_fragment_shows_the_right_form(numbers):
    with pytest.raises(InputError, match="X,Y,WIDTH,HEIGHT"):
        parse_fragment(f"a.jpg#xywh={numbers}")


@pytest.mark.parametrize(
    "time", ["62.5", "npt:62.5", "1:02.5", "00:01:02.500", "60,65", ",125", "62.5&xywh=1,2,3,4"]
)
def test_a_moment_in_each_of_its_spellings(time):
    assert parse_fragment(f"a#1.mp4#t={time}")[::2] == (Path("a#1.mp4"), 62.5)
    assert parse_fragment(f"a.mp4#xywh=1,2,3,4&t={time}")[1:] == (Box(1, 2, 3, 4), 62.5)


@pytest.mark.parametrize("time", ["", "-1", "nan", "1m30s", "12,5", "1&track=2"])
def test_a_malformed_moment_is_refused(time):
    with pytest.raises(InputError, match=r"t=SECONDS|decimal point"):
        parse_fragment(f"a.mp4#t={time}")


def test_boxes_are_clipped_or_refused():
    assert check_box("a.jpg", Box(-5, 40, 20, 99), 100, 50) == Box(0, 40, 15, 10)
    refused = {"empty": (1, 1, 0, 9), "outside": (100, 0, 9, 9), "only 2 x 9": (98, 0, 9, 9)}
    for reason, box in refused.items():
        with pytest.raises(InputError, match=f"a.jpg: the box .*{reason}"):
            check_box("a.jpg", Box(*box), 100, 50)


@given(*[st.integers(0, 59)] * 2, *[st.integers(1, 100)] * 2)
def test_the_enclosing_square_holds_the_box_and_lies_in_the_photo(x, y, width, height):
    box = clip_box(Box(x, y, width, height), 100, 60)
    square = enclosing_square(box, 100, 60)
    assert clip_box(square, 100, 60) == square
    assert square.x <= box.x and square.y <= box.y
    assert square.right >= box.right and square.bottom >= box.bottom
    assert (square.width, square.height) == (max(box[2:]), min(60, max(box[2:])))


def test_an_excerpt_keeps_its_box_sharp_and_the_rest_small(decoders, write):
    picture, box = scene((2400, 1600)), Box(2300, 700, 64, 48)
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8))
    picture.paste(noise, box[:2])
    with decoders.open(write(encoded(picture, quality=95))) as photo:
        excerpt, whole = take_excerpt(photo, box), take_excerpt(photo, None)
    assert difference(excerpt.pixels(Sizing(64, 48), box), noise.convert("RGB")) < 5
    assert difference(whole.pixels(Sizing(64, 48), box), noise.convert("RGB")) > 40
    for part in (Box(0, 0, 2400, 1600), Box(0, 300, 900, 900), Box(1900, 500, 300, 300)):
        wanted = picture.resize((60, 40), box=(part.x, part.y, part.right, part.bottom))
        assert difference(excerpt.pixels(Sizing(60, 40), part), wanted) < 3
    sizes = [Image.open(io.BytesIO(kept.picture())).size for kept in (excerpt, whole)]
    assert sizes == [(64, 48), (512, 341)]
    assert len(excerpt.overview) + len(excerpt.detail) < 200_000


@pytest.mark.parametrize(
    "change",
    [
        {"overview": b""},
        {"overview": encoded(PLAIN, "PNG")},
        {"overview": encoded(PLAIN)[:900]},
        {"overview": tall_jpeg(Image.new("RGB", (9000, 16)), 500)},
        {"width": 0},
        {"width": 10**400},
        {"box": Box(900, 0, 9, 9)},
        {"box": Box(0, 0, 9, 9), "detail": b"junk", "detail_box": Box(0, 0, 50, 50)},
    ],
)
def test_a_strangers_excerpt_is_checked(change):
    sound = Excerpt(192, 128, None, encoded(PLAIN))
    assert sound.picture()
    with pytest.raises(PhotoError):
        dataclasses.replace(sound, **change).picture()


def test_pictures_in_memory_are_read_like_files():
    array = np.asarray(PLAIN)
    opened = [
        Image.open(io.BytesIO(encoded(stored(PLAIN, 6), format, exif=exif(6))))
        for format in ("PNG", "TIFF")
    ]
    arrays = [array, array / 255, array.astype(float), array.astype(int), array * np.uint16(257)]
    for picture in [PLAIN, PLAIN.convert("RGBA"), *opened, *arrays]:
        assert np.array_equal(MemoryPhoto(picture).pixels(WHOLE), array)
    for grey in (array[:, :, 0], array[:, :, :1]):
        assert np.array_equal(MemoryPhoto(grey).pixels(WHOLE), array[:, :, [0, 0, 0]])
    assert np.array_equal(
        MemoryPhoto(array).pixels(Sizing(9, 7), Box(3, 4, 9, 7)), array[4:11, 3:12]
    )


@pytest.mark.parametrize(
    "array", [np.zeros(9), np.zeros((3, 9, 9)), np.zeros((0, 9)), np.full((9, 9), np.nan), [["a"]]]
)
def test_an_array_that_is_no_picture_is_refused(array):
    with pytest.raises(InputError, match="picture"):
        MemoryPhoto(array)
