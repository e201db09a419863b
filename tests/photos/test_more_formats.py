"""JPEG XL, JPEG 2000, PSD, phones' panoramas, and photos that a sidecar turns."""

import re
import struct
from datetime import datetime

import imagecodecs
import numpy as np
import pytest
from photos.samples import (
    BT2020,
    STORE,
    difference,
    dng,
    encoded,
    exif,
    in_space,
    psd,
    scene,
    sidecar,
    stored,
    tiff,
)
from PIL import Image, ImageCms

from suchlike.errors import PhotoError
from suchlike.photos.decoding.profiles import coded_profile
from suchlike.photos.formats import file_digest, raw_available
from suchlike.photos.geometry import Box, Sizing

PLAIN = scene()
VALUES = np.asarray(PLAIN)
HALF = np.where(np.arange(192) < 96, 255, 0).astype(np.uint8)[None, :, None].repeat(128, 0)
DATED = exif(details={36867: "2019:07:14 10:30:05"})


def jxl(values, **options):
    return bytes(imagecodecs.jpegxl_encode(values, effort=1, lossless=True, **options))


def box(name, content):
    return struct.pack(">I4s", 8 + len(content), name) + content


def in_lab():
    profiles = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    return np.dstack(ImageCms.profileToProfile(PLAIN, *profiles, outputMode="LAB").split())


def indexed():
    picture = PLAIN.quantize()
    palette = np.reshape(picture.getpalette(), (256, 3)).astype(np.uint8).T.tobytes()
    return psd(np.asarray(picture), mode=2, palette=palette)


FILES = {
    "jxl": lambda: jxl(VALUES),
    "jxl in boxes": lambda: jxl(VALUES, usecontainer=True),
    "jxl float": lambda: jxl(VALUES / np.float32(255)),
    "jxl animation": lambda: jxl(np.stack([VALUES, 0 * VALUES])),
    "jp2": lambda: encoded(PLAIN, "JPEG2000"),
    "j2k": lambda: encoded(PLAIN, "JPEG2000", no_jp2=True, tile_size=(64, 64)),
    "jp2 with infrared": lambda: encoded(Image.fromarray(VALUES[:, :, [0, 1, 2, 1]]), "JPEG2000"),
    "jp2 of five bands": lambda: bytes(
        imagecodecs.jpeg2k_encode(VALUES[:, :, [0, 1, 2, 1, 1]].copy(), planar=False)
    ),
    "psd": lambda: psd(VALUES),
    "psd packed": lambda: psd(VALUES, packed=True),
    "psd with selections": lambda: psd(np.dstack([VALUES, HALF, HALF]), packed=True),
    "psd with one selection": lambda: psd(np.dstack([VALUES, HALF])),
    "psd inks": lambda: psd(np.dstack([VALUES, HALF | 255]), mode=4),
    "psd lab": lambda: psd(in_lab(), mode=9),
    "psd indexed": indexed,
    "psd linear": lambda: psd(((VALUES / 255) ** 2.2).astype(np.float32)),
    "psd wide": lambda: psd(
        np.asarray(in_space(PLAIN, BT2020)), resources={1000: b"odd", 1039: coded_profile(9, 13)}
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_each_gives_the_plain_picture(read, name):
    assert difference(read(FILES[name]()), PLAIN) < 5


@pytest.mark.parametrize("writer", [jxl, imagecodecs.jpeg2k_encode])
def test_what_is_transparent_is_white(read, writer):
    data = bytes(writer(np.dstack([VALUES, HALF])))
    assert difference(read(data), np.where(HALF, VALUES, 255)) < 1


@pytest.mark.parametrize("size", [(1001, 803), (1027, 517)])
def test_jpeg_2000_is_decoded_reduced_at_awkward_sizes(read, size):
    picture = scene(size)
    data = encoded(picture, "JPEG2000", quality_layers=[40], num_resolutions=3)
    assert difference(read(data, (30, 20)), picture.resize((30, 20))) < 3


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpeg_packed_as_jpeg_xl_keeps_its_orientation_and_date(decoders, write, orientation):
    tags = exif(orientation, details={36867: "2019:07:14 10:30:05"})
    data = imagecodecs.jpegxl_encode_jpeg(encoded(stored(PLAIN, orientation), exif=tags))
    with decoders.open(write(bytes(data))) as photo:
        assert (photo.width, photo.height) == PLAIN.size
        assert photo.taken == datetime(2019, 7, 14, 10, 30, 5)
        assert difference(photo.pixels(Sizing(192, 128)), PLAIN) < 4


def test_dates_in_psd_and_jpeg_2000(decoders, write):
    jp2 = encoded(PLAIN, "JPEG2000") + box(b"uuid", b"JpgTiffExif->JP2" + DATED[6:])
    for data in (jp2, psd(VALUES, resources={1058: DATED[6:]})):
        with decoders.open(write(data)) as photo:
            assert photo.taken == datetime(2019, 7, 14, 10, 30, 5)


def test_giants_are_refused_from_their_headers(read):
    side = struct.pack(">I", 30_000)
    j2k = encoded(PLAIN, "JPEG2000", no_jp2=True)
    square_jxl = b"\xff\x0a" + (2 << 1 | 29_999 << 3 | 1 << 21 | 1 << 24).to_bytes(4, "little")
    for data in (
        square_jxl,
        j2k[:8] + 2 * side + j2k[16:],
        psd(VALUES)[:14] + 2 * side + b"\0" * 4,
    ):
        with pytest.raises(PhotoError, match="30000 x 30000 pixels is over the limit"):
            read(data)


def test_a_psd_without_its_merged_picture_says_how_to_save_it(read):
    with pytest.raises(PhotoError, match="Maximize Compatibility"):
        read(psd(VALUES | 255, resources={1057: b"\0\0\0\1\0"}))


def test_damage_is_never_explained_in_pythons_words(read):
    small, random, reasons = VALUES[:32, :48].copy(), np.random.default_rng(0), set()
    sound = jxl(small), encoded(Image.fromarray(small), "JPEG2000"), psd(small), tiff(small)
    for data in sound:
        for length in (None, None, None, None, None, None, 14, 40, 200):
            damaged = np.frombuffer(data[:length], np.uint8).copy()
            damaged[random.integers(12, min(200, len(damaged)), 3)] = random.integers(0, 256, 3)
            try:
                read(damaged.tobytes(), (8, 8))
            except PhotoError as error:
                reasons.add(error.reason)
    assert len(reasons) > 3
    pythons = re.compile("index|key|unpack|buffer|object|shape|NoneType|argument", re.IGNORECASE)
    assert not list(filter(pythons.search, reasons))


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_panorama_with_a_video_in_place_of_its_end_marker(read, progressive, seed):
    data = encoded(scene((640, 160)), progressive=progressive)
    video = b"\0\0\0\x18ftypmp42" + np.random.default_rng(seed).bytes(50_000)
    assert difference(read(data[:-2] + video), read(data)) < 0.1


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "HEIF", "AVIF"])
def test_a_sidecars_orientation_takes_the_place_of_the_files(read, write, format):
    for own, wanted in [(1, 6), (6, 6), (6, 1), (3, 8), (8, 5)]:
        path = write(encoded(stored(PLAIN, wanted), format, exif=exif(own)))
        write(sidecar(Orientation=wanted), path.name + ".xmp")
        assert difference(read(path), PLAIN) < 4, (own, wanted)
        assert difference(read(path, box=Box(8, 24, 80, 40)), VALUES[24:64, 8:88]) < 6


def test_only_a_sidecar_that_turns_a_photo_changes_its_digest(decoders, write):
    path, digests = write(encoded(PLAIN, exif=exif(6))), []
    for content in (
        b"not XML",
        sidecar(Orientation=0),
        sidecar(Orientation=6),
        sidecar(Orientation=8),
    ):
        write(content, path.stem + ".XMP")
        with decoders.open(path) as photo:
            digests.append(photo.digest)
    assert digests[0] == digests[1] == digests[2] == file_digest(digests[3]) != digests[3]


def test_a_raw_files_sidecar_does_not_turn_the_jpeg_made_from_it(read, write, require):
    require(raw_available(), "rawpy is not installed")
    sideways = Image.fromarray(STORE[6](VALUES).copy())
    raw, jpeg = write(dng(sideways, 1, sideways), "a.DNG"), write(encoded(PLAIN), "a.jpg")
    write(sidecar(Orientation=6), "a.xmp")
    assert difference(read(raw), PLAIN) < 4
    assert difference(read(jpeg), PLAIN) < 4
