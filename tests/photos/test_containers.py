"""The same picture gives the same pixels, whatever holds it."""

import contextlib
import io
from datetime import datetime

import numpy as np
import pytest
from photos.samples import (
    ADOBE,
    BT2020,
    P3,
    difference,
    encoded,
    exif,
    exif_with_thumbnail,
    in_space,
    png_chunk,
    scene,
    sidecar,
    stored,
    with_large_preview,
)
from PIL import Image, ImageCms

from suchlike.errors import PhotoError
from suchlike.photos.decoding.profiles import coded_profile
from suchlike.photos.excerpt import take_excerpt
from suchlike.photos.geometry import Box, Sizing
from suchlike.photos.readers.jpeg_scans import means_only

PLAIN = scene()
GREY = PLAIN.convert("L")
VIDEO = b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 20


def two_frames(format):
    return encoded(PLAIN, format, save_all=True, append_images=[scene(seed=1)])


def in_lab():
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    return ImageCms.profileToProfile(PLAIN, *profiles, outputMode="LAB")


CONTAINERS = {
    "progressive": lambda: encoded(PLAIN, progressive=True),
    "cmyk": lambda: encoded(PLAIN.convert("CMYK")),
    "multi-picture": lambda: two_frames("MPO"),
    "motion photo": lambda: encoded(PLAIN) + VIDEO,
    "padded": lambda: encoded(PLAIN) + bytes(5000),
    "damaged exif": lambda: encoded(PLAIN, exif=b"Exif\0\0II*\0\xff\xff\xff\x7fjunk"),
    "damaged profile": lambda: encoded(PLAIN, icc_profile=b"junk" * 100),
    "palette": lambda: encoded(PLAIN.quantize(), "PNG"),
    "opaque alpha": lambda: encoded(PLAIN.convert("RGBA"), "PNG"),
    "animated png": lambda: two_frames("PNG"),
    "animated gif": lambda: two_frames("GIF"),
    "animated webp": lambda: two_frames("WEBP"),
    "pages": lambda: two_frames("TIFF"),
    "lzw": lambda: encoded(PLAIN, "TIFF", compression="tiff_lzw"),
    "bigtiff": lambda: encoded(PLAIN, "TIFF", big_tiff=True),
    "cmyk tiff": lambda: encoded(PLAIN.convert("CMYK"), "TIFF"),
    "lab": lambda: encoded(in_lab(), "TIFF"),
    "bmp": lambda: encoded(PLAIN, "BMP"),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_a_container_gives_the_plain_picture_under_any_name(read, name):
    assert difference(read(CONTAINERS[name]()), PLAIN) < 5


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_each_orientation_is_applied_once_also_to_boxes(read, format):
    box = Box(8, 24, 80, 40)
    for orientation in range(1, 9):
        data = encoded(stored(PLAIN, orientation), format, exif=exif(orientation))
        assert difference(read(data), PLAIN) < 4, orientation
        assert difference(read(data, box=box), PLAIN.crop((8, 24, 88, 64))) < 6, orientation
        assert difference(read(data, (24, 16)), PLAIN.resize((24, 16))) < 6, orientation


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", [0, 9, 65535])
def test_an_invalid_orientation_means_upright(read, format, orientation):
    assert difference(read(encoded(PLAIN, format, exif=exif(orientation))), PLAIN) < 4


def test_png_orientation_may_follow_the_pixels(read):
    data = encoded(stored(PLAIN, 6), "PNG")
    data = data[:-12] + png_chunk(b"eXIf", exif(6).removeprefix(b"Exif\0\0")) + data[-12:]
    assert difference(read(data), PLAIN) == 0


@pytest.mark.parametrize(
    ("format", "dtype", "white"),
    [
        ("PNG", "<u2", 65535),
        ("TIFF", "<u2", 65535),
        ("TIFF", ">u2", 65535),
        ("TIFF", "<u2", 4095),
        ("TIFF", "<i4", 65535),
        ("TIFF", "<f4", 1),
    ],
)
def test_deep_grey_keeps_its_shades(read, format, dtype, white):
    deep = Image.fromarray((np.asarray(GREY) / 255 * white).astype(dtype))
    assert difference(read(encoded(deep, format)), GREY.convert("RGB")) < 1


@pytest.mark.parametrize("format", ["PNG", "WEBP", "TIFF", "GIF", "HEIF", "AVIF"])
def test_what_is_transparent_is_white_whatever_lies_under_it(read, format):
    cut_out, on_paper = PLAIN.convert("RGBA"), PLAIN.copy()
    cut_out.paste((0, 90, 0, 0), (96, 0, 192, 128))
    on_paper.paste("white", (96, 0, 192, 128))
    assert difference(read(encoded(cut_out, format)), on_paper) < 4


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_a_wide_gamut_profile_is_applied(read, format):
    wide = in_space(PLAIN, BT2020)
    assert difference(wide, PLAIN) > 8
    assert difference(read(encoded(wide, format, icc_profile=coded_profile(9, 13))), PLAIN) < 4


def perceptual_quantiser(light):
    power = (light * 203 / 10_000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def test_colour_spaces_that_are_only_named_are_applied(read):
    adobe = in_space(PLAIN, ADOBE, lambda light: light ** (1 / 2.2))
    marked = exif(details={40961: 0xFFFF, 40965: {1: "R03"}})
    assert difference(read(encoded(adobe, exif=marked, quality=98, subsampling=0)), PLAIN) < 1.5

    def heic(picture, primaries, transfer):
        codes = {"color_primaries": primaries, "transfer_characteristics": transfer}
        return encoded(picture, "HEIF", quality=95, chroma=444, **codes)

    assert difference(read(heic(in_space(PLAIN, P3), 12, 13)), PLAIN) < 1.5
    assert difference(read(heic(in_space(PLAIN, BT2020, perceptual_quantiser), 9, 16)), PLAIN) < 4

    avif = encoded(in_space(PLAIN, BT2020), "AVIF")
    assert difference(read(avif.replace(b"nclx\0\x01", b"nclx\0\x09")), PLAIN) < 4


def test_real_orientations_come_out_upright(read, data):
    for folder in ("orientation", "avif"):
        first, *others = (read(path, (48, 48)) for path in sorted(data.glob(f"formats/{folder}/*")))
        assert len(others) >= 3
        for other in others:
            assert difference(first, other) < 12 < difference(first, other[:, ::-1])


def test_every_real_file_is_read_and_none_is_blank(read, data):
    paths = [*data.glob("formats/png/*.png"), *data.glob("formats/cameras/*")]
    assert len(paths) > 40
    for path in paths:
        assert read(path, (32, 32)).std() > 5, path


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("padding", [0, 9000])
def test_a_jpeg_without_its_tail_is_used(read, progressive, padding):
    picture = scene((640, 480))
    data = encoded(picture, progressive=progressive)
    pixels = read(data[: len(data) * 3 // 4] + bytes(padding))
    assert difference(pixels[:300], np.asarray(picture)[:300]) < 4
    assert difference(pixels[-16:], picture.crop((0, 464, 640, 480))) < 4 or pixels[-16:].std() == 0


@pytest.mark.parametrize("padding", [0, 9000])
def test_a_jpeg_that_is_mostly_missing_is_refused(read, padding):
    data = encoded(scene((640, 480)))
    with pytest.raises(PhotoError, match=r"cut off: only [12]\d% of the picture"):
        read(data[: len(data) // 4] + bytes(padding), (80, 60))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "empty"),
        (b"<html>Not found</html>", "not a photo"),
        (VIDEO, "a video"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n", "not a photo"),
        (encoded(PLAIN, "PPM"), "not a photo"),
        (b"\xff\xd8\xff" + b"junk" * 50, "damaged or unsupported JPEG"),
        (encoded(PLAIN, "PNG")[:900], "cut off"),
        (b"\0\0\0\x18ftypheic" + bytes(80), "damaged or unsupported HEIC"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_named_with_its_reason(read, write, content, reason):
    path = write(content)
    with pytest.raises(PhotoError, match=reason) as caught:
        read(path)
    assert caught.value.path == str(path)
    assert not caught.value.passing


def test_randomly_damaged_files_give_pixels_or_a_photo_error(read):
    random, refused = np.random.default_rng(0), 0
    for format in ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "HEIF", "AVIF"):
        sound = np.frombuffer(encoded(scene((48, 32)), format, exif=exif(6)), np.uint8)
        for _ in range(12):
            data = sound.copy()
            data[random.integers(30, min(400, len(data)), 3)] = random.integers(0, 256, 3)
            try:
                assert read(data.tobytes(), (8, 8)).shape == (8, 8, 3)
            except PhotoError:
                refused += 1
    assert 0 < refused < 96


SUMMER = datetime(2019, 7, 14, 10, 30, 5)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"])
def test_the_time_taken_wins_over_the_time_edited(decoders, write, format):
    tags = exif(details={36867: "2019:07:14 10:30:05"}, DateTime="2024:01:01 00:00:00")
    with decoders.open(write(encoded(PLAIN, format, exif=tags))) as photo:
        assert photo.taken == SUMMER


@pytest.mark.parametrize(
    ("options", "taken"),
    [
        ({}, None),
        ({"exif": exif(details={36867: "0000:00:00 00:00:00"})}, None),
        ({"exif": exif(details={36867: "2019:13:45 00:00:00"})}, None),
        ({"exif": exif(details={36867: "    :  :  ", 36868: "2019:07:14 10:30:05"})}, SUMMER),
        ({"exif": exif(DateTime="2019-07-14 10:30:05")}, SUMMER),
        ({"xmp": sidecar(CreateDate="2019-07-14T10:30:05+02:00")}, SUMMER),
    ],
    ids=range(6),
)
def test_odd_times(decoders, write, options, taken):
    with decoders.open(write(encoded(PLAIN, **options))) as photo:
        assert photo.taken == taken


def test_a_small_box_of_a_large_photo_is_sharp_whatever_was_asked_before(decoders, write):
    stripes = np.zeros((1200, 1600), np.uint8)
    stripes[:, ::2] = 255
    small, box = Sizing(40, 40), Box(801, 600, 40, 40)
    path = write(encoded(Image.fromarray(stripes), quality=95))
    with decoders.open(path) as photo:
        glance = photo.pixels(small)
        assert difference(photo.pixels(small, box)[:, :, 0], stripes[600:640, 801:841]) < 4
        assert np.array_equal(photo.pixels(small), glance)


def test_a_reduced_decode_keeps_boxes_in_place_at_awkward_sizes(read):
    picture = scene((1001, 803))
    data = encoded(stored(picture, 7), exif=exif(7), quality=95)
    wanted = picture.resize((40, 40), box=(0, 150, 400, 550))
    assert difference(read(data, (40, 40), Box(0, 150, 400, 400)), wanted) < 2


def test_jpegs_are_upright_bare_and_never_enlarged(decoders, write):
    with decoders.open(write(encoded(stored(PLAIN, 6), exif=exif(6), comment="secret"))) as photo:
        large, small, part = photo.jpeg(999), photo.jpeg(48), photo.jpeg(999, Box(150, 0, 99, 20))
    assert difference(Image.open(io.BytesIO(large)), PLAIN) < 4
    assert b"secret" not in large
    assert not Image.open(io.BytesIO(large)).getexif()
    assert [Image.open(io.BytesIO(data)).size for data in (small, part)] == [(48, 32), (42, 20)]


class TestThumbnails:
    LARGE = scene((2048, 1536))

    def marked(self, picture):
        """Alike at the top, and recognisable at the bottom."""
        thumbnail = picture.resize((512, 384))
        thumbnail.paste("black", (0, 300, 512, 384))
        return thumbnail

    def test_a_true_thumbnail_serves_small_requests_only(self, read, write):
        path = write(encoded(self.LARGE, exif=exif_with_thumbnail(self.marked(self.LARGE))))
        assert read(path, (160, 120))[-10:].max() < 10
        assert difference(read(path, (400, 300)), self.LARGE.resize((400, 300))) < 3

    @pytest.mark.parametrize("edit", ["other", "turned", "mirrored", "grey", "shape", "plain top"])
    def test_a_thumbnail_left_over_from_before_an_edit_is_not_used(self, read, edit):
        picture = self.LARGE.copy()
        if edit == "plain top":
            picture.paste("white", (0, 0, 2048, 700))
        thumbnail = {
            "other": scene((512, 384), seed=1),
            "turned": stored(self.marked(picture), 3),
            "mirrored": stored(self.marked(picture), 2),
            "grey": self.marked(picture).convert("L"),
            "shape": self.marked(picture).resize((512, 288)),
            "plain top": self.marked(picture),
        }[edit]
        pixels = read(encoded(picture, exif=exif_with_thumbnail(thumbnail)), (160, 120))
        assert difference(pixels, picture.resize((160, 120))) < 3

    def test_a_true_large_preview_serves_small_requests_and_no_other_picture_does(self, read):
        photo, preview = self.LARGE.resize((2560, 1920)), self.LARGE.resize((1280, 960))
        preview.paste("black", (0, 750, 1280, 960))
        data, small = with_large_preview(photo, preview), photo.resize((160, 120))
        assert read(data, (160, 120))[-10:].max() < 10
        assert difference(read(data, (640, 480)), photo.resize((640, 480))) < 3
        stale, other_eye = stored(preview, 2), 0x020002
        for data in (
            with_large_preview(photo, stale),
            with_large_preview(photo, preview, other_eye),
            with_large_preview(photo, preview)[:-9000],
        ):
            assert difference(read(data, (160, 120)), small) < 3

    @pytest.mark.parametrize("orientation", [None, 3])
    def test_a_jpeg_to_pass_on_hides_what_was_painted_over(self, decoders, write, orientation):
        photo, preview = self.LARGE.resize((2560, 1920)), self.LARGE.resize((1280, 960))
        photo.paste("black", (0, 600, 2560, 1320))
        path = write(with_large_preview(photo, preview))
        if orientation:
            path.with_name(f"{path.name}.xmp").write_bytes(sidecar(Orientation=orientation))
        with decoders.open(path) as opened:
            made = opened.jpeg(360, exact=True), take_excerpt(opened, None).overview
            quick = opened.jpeg(360)
        middles = [
            np.asarray(Image.open(io.BytesIO(data)).resize((40, 30)))[13:17].max()
            for data in (*made, quick)
        ]
        assert max(middles[:2]) < 10 < middles[2]

    @pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
    def test_the_means_of_a_progressive_jpeg_show_what_all_its_scans_do(self, read, mode):
        photo = scene((640, 480)).convert(mode)
        plain, data = (encoded(photo, subsampling=0, progressive=way) for way in (False, True))
        assert len(means_only(data)) < len(data) * 0.7 and means_only(data[:-9]) is None
        assert difference(read(data, (80, 60)), read(plain, (80, 60))) < 0.01

    def test_a_heic_thumbnail_is_enough_for_a_glance_but_not_for_a_box(self, read, data, write):
        whole = (data / "formats/cameras/iphone_13_pro_max.HEIC").read_bytes()
        # Without the full picture's data, whatever still works came from the thumbnail.
        gutted = write(whole[:200_000] + bytes(len(whole) - 200_000))
        for size in ((140, 196), (240, 320)):
            assert np.array_equal(read(gutted, size), read(whole, size))
        corner = Box(2024, 3032, 1000, 1000)
        with contextlib.suppress(PhotoError):  # The decoder may also refuse the zeros.
            assert read(gutted, (140, 196), corner).std((0, 1)).max() < 2
