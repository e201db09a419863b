"""TIFFs as surveys, microscopes and scanners write them."""

import io
import sys

import numpy as np
import pytest
import tifffile
from photos.samples import STORE, difference, encoded, scene, tiff, usage
from PIL import Image

from suchlike.errors import PhotoError
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.geometry import Box, Sizing

PLAIN = np.asarray(scene())
GREY = np.asarray(scene().convert("L"))
DEEP = PLAIN * np.uint16(257)
INFRARED = np.asarray(scene(seed=3))[:, :, :1]
MASK = np.where(np.arange(192) < 96, 255, 0).astype(np.uint8)[None, :, None].repeat(128, 0)
BAND_NAMES = "".join(
    f'<Item name="DESCRIPTION" sample="{band}" role="description">{name}</Item>'
    for band, name in enumerate(["Blue", "Green", "Red", "Red edge"])
)


def planar(values, **options):
    return tiff(np.moveaxis(values, 2, 0), planarconfig="separate", **options)


def bands(values, **options):
    return tiff(values, photometric="minisblack", planarconfig="contig", **options)


KINDS = {
    "8 bits in 16": lambda: tiff(PLAIN.astype(np.uint16)),
    "12 bits in 16": lambda: tiff(PLAIN * np.uint16(16), compression="zlib", predictor=True),
    "planar": lambda: planar(DEEP),
    "planar strips": lambda: planar(DEEP, rowsperstrip=24, compression="lzw"),
    "planar tiles": lambda: planar(DEEP, tile=(48, 80), compression="zstd"),
    "big-endian": lambda: tiff(DEEP, byteorder=">", bigtiff=True),
    "signed": lambda: tiff((DEEP.astype(np.int32) - 32768).astype(np.int16)),
    "32 bits": lambda: tiff(PLAIN * np.uint32(0x01010101), compression="packbits"),
    "half float": lambda: tiff((PLAIN / 255).astype(np.float16)),
    "float": lambda: tiff((PLAIN / 255).astype(np.float32), compression="zlib", predictor=True),
    "double": lambda: tiff(PLAIN / 1.0, compression="lzma"),
    "complex": lambda: bands((PLAIN * 1j).astype(np.complex64)),
    "jpeg tiles": lambda: tiff(PLAIN, compression="jpeg", tile=(64, 64)),
    "webp": lambda: tiff(PLAIN, compression="webp"),
    "lerc": lambda: tiff(DEEP, compression="lerc", tile=(64, 64)),
    "three grey bands": lambda: bands(DEEP),
    "seven bands": lambda: bands(np.dstack([PLAIN, *[INFRARED] * 4]) / np.float32(255)),
    "named bands": lambda: bands(
        np.dstack([PLAIN[:, :, ::-1], INFRARED]), extratags=[(42112, "s", 0, BAND_NAMES)]
    ),
    "infrared": lambda: planar(np.dstack([PLAIN, INFRARED]), extrasamples=["unspecified"]),
    "infrared called alpha": lambda: tiff(np.dstack([PLAIN, INFRARED]), extrasamples=[2]),
    "mask band": lambda: tiff(np.dstack([PLAIN, MASK]), extrasamples=["unspecified"]),
    "16-bit inks": lambda: tiff(np.dstack([~DEEP, 0 * MASK]), photometric="separated"),
    "palette": lambda: encoded(scene().quantize(), "TIFF"),
    "shared jpeg tables": lambda: encoded(scene(), "TIFF", compression="jpeg"),
    "volume": lambda: tiff(np.stack([PLAIN, 0 * PLAIN]), volumetric=True, tile=(2, 32, 32)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_gives_the_plain_picture(read, kind):
    data = KINDS[kind]()
    assert difference(read(data), PLAIN) < (20 if kind == "signed" else 5)  # It is stretched.
    assert np.array_equal(read(data, box=Box(50, 70, 90, 40)), read(data)[70:110, 50:140])


@pytest.mark.parametrize(
    ("values", "options", "shown"),
    [
        (~GREY, {"photometric": "miniswhite"}, GREY),
        (~(GREY * np.uint16(257)), {"photometric": "miniswhite"}, GREY),
        (GREY > 128, {"photometric": "minisblack"}, (GREY > 128) * 255),
        (GREY >> 4, {"photometric": "minisblack", "bitspersample": 4}, (GREY >> 4) * 17),
        (GREY * np.uint16(16), {"photometric": "minisblack", "bitspersample": 12}, GREY),
    ],
    ids=range(5),
)
def test_grey_of_any_depth_and_either_way_round(read, values, options, shown):
    assert difference(read(tiff(values, **options))[:, :, 0], shown) < 1


def test_a_fax_is_read(read):
    page = Image.fromarray(GREY > 128)
    assert difference(read(encoded(page, "TIFF", compression="group4")), page.convert("RGB")) == 0


@pytest.mark.parametrize("scale", [1, 16, 257])
def test_real_alpha_is_still_white(read, scale):
    data = tiff(np.dstack([PLAIN, MASK]) * np.uint16(scale), extrasamples=["unassalpha"])
    assert difference(read(data), np.where(MASK, PLAIN, 255)) < 1


@pytest.mark.parametrize("nested", [False, True])
def test_an_overview_serves_a_glance_and_a_mask_never_does(read, nested):
    other, file = np.asarray(scene((48, 32), seed=5)), io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(PLAIN, tile=(32, 32), subifds=1 if nested else None, metadata=None)
        if not nested:
            writer.write(np.ones((64, 96), bool), subfiletype=5, photometric="mask", metadata=None)
        writer.write(other, subfiletype=1, metadata=None)
    assert difference(read(file.getvalue(), (48, 32)), other) == 0
    assert difference(read(file.getvalue(), (96, 64)), scene().resize((96, 64))) < 1


@pytest.mark.parametrize(
    "layout", [{}, {"tile": (256, 256)}, {"rowsperstrip": 50, "compression": 8}]
)
def test_boxes_of_a_large_turned_file_are_in_place_and_as_bright_as_the_whole(read, write, layout):
    picture = scene((2403, 1801))
    values = STORE[7](np.asarray(picture)) * np.uint16(16)
    fast = {"compressionargs": {"level": 0}} if "compression" in layout else {}
    path = write(tiff(values, extratags=[(274, "H", 1, 7)], **layout, **fast))
    for box in (Box(0, 0, 2403, 1801), Box(501, 403, 900, 700), Box(2343, 1761, 60, 40)):
        wanted = picture.resize((60, 40), box=(box.x, box.y, box.right, box.bottom))
        assert difference(read(path, (60, 40), box), wanted) < 1.5


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_an_orthophoto_is_never_held_whole_and_a_box_reads_little_of_it(tmp_path, write):
    tile, path = np.asarray(scene((256, 256))) * np.uint16(16), tmp_path / "ortho.tif"
    shape = {"shape": (6144, 6144, 3), "dtype": np.uint16, "tile": (256, 256)}
    tifffile.imwrite(path, (tile for _ in range(24 * 24)), photometric="rgb", **shape)
    with DecoderPool(1) as pool:
        with pool.open(path) as photo:
            photo.pixels(Sizing(168, 168))
        peak, before = usage(pool)
        with pool.open(path, digest=photo.digest) as photo:
            part = photo.pixels(Sizing(256, 256), Box(2560, 3072, 256, 256))
        assert usage(pool)[1] - before < path.stat().st_size / 1e6 / 8
    assert peak < 150 < path.stat().st_size / 1e6
    assert difference(part, scene((256, 256))) < 1
    path.unlink()


def test_tiles_that_a_sparse_file_leaves_out_are_black(read):
    tiles = iter([PLAIN[:, :96], None])
    pixels = read(tiff(tiles, shape=PLAIN.shape, dtype=np.uint8, tile=(128, 96)))
    assert np.array_equal(pixels, np.where(MASK, PLAIN, 0))


def test_a_cut_off_file_and_a_giant_are_refused_with_their_reasons(read):
    with pytest.raises(PhotoError, match="cut off"):
        read(tiff(DEEP)[:50_000])
    giant = tiff(
        iter([b"x"] * 4),
        compression="zlib",
        shape=(20_000, 20_000, 3),
        dtype="u1",
        tile=(10_000, 10_000),
    )
    with pytest.raises(PhotoError, match="over the limit of 300 megapixels"):
        read(giant)
