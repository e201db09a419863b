"""With the real model, a picture's vector does not depend on its container."""

import imagecodecs
import numpy as np
import pillow_heif
import pytest
from photos.samples import (
    BT2020,
    dng,
    encoded,
    exif,
    exif_with_thumbnail,
    in_space,
    psd,
    stored,
    tiff,
    with_large_preview,
)
from PIL import Image

from suchlike.encoders.catalogue import load_encoder
from suchlike.photos.decoding.profiles import coded_profile
from suchlike.photos.formats import raw_available


@pytest.mark.model
def test_twins_have_a_cosine_above_095(decoders, write, data, require):
    require(raw_available(), "rawpy is not installed")
    encoder = load_encoder()
    camera = data / "formats/cameras/iphone_hdr_NO.jpg"
    phone = data / "formats/cameras/iphone_13_pro_max.HEIC"
    large = Image.open(camera).convert("RGB").crop((0, 0, 3264, 2448))
    plain = large.resize((640, 480))
    grey = plain.convert("L")
    whole = encoded(plain, quality=90)
    heights = 300 + np.asarray(grey) / np.float32(4)
    heights[np.random.default_rng(0).random(heights.shape) < 0.01] = np.nan
    twins = {
        "reduced decode": (plain, camera.read_bytes()),
        "thumbnail": (plain, encoded(large, exif=exif_with_thumbnail(large.resize((512, 384))))),
        "large preview": (plain, with_large_preview(large, large.resize((1600, 1200)))),
        "progressive": (plain, encoded(large, progressive=True)),
        "heic thumbnail": (pillow_heif.open_heif(phone).to_pillow(), phone.read_bytes()),
        "cmyk": (plain, encoded(plain.convert("CMYK"), quality=90)),
        "cut off": (plain, whole[: len(whole) * 95 // 100]),
        "palette": (plain, encoded(plain, "GIF")),
        "wide": (plain, encoded(in_space(plain, BT2020), "TIFF", icc_profile=coded_profile(9, 13))),
        "16 bits": (grey, encoded(Image.fromarray(np.asarray(grey) * np.uint16(257)), "PNG")),
        "12 bits in 16": (plain, tiff(np.asarray(plain) * np.uint16(16))),
        "heights with gaps": (grey, tiff(heights, photometric="minisblack")),
        "jpeg xl": (plain, imagecodecs.jpegxl_encode(np.asarray(plain), distance=1, effort=3)),
        "jpeg 2000": (plain, encoded(plain, "JPEG2000", quality_layers=[10])),
        "psd": (plain, psd(np.asarray(plain) * np.uint16(257))),
        "no end marker": (plain, whole[:-2] + np.random.default_rng(0).bytes(9000)),
        "heic": (plain, encoded(stored(plain, 6), "HEIF", exif=exif(6))),
        "avif": (plain, encoded(stored(plain, 7), "AVIF", exif=exif(7))),
        "raw preview": (plain, dng(plain, 8, stored(plain, 8))),
        "raw developed": (plain, dng(plain, 6)),
    }

    def vector(content):
        with decoders.open(write(content)) as photo:
            (result,) = encoder.encode([photo.pixels(encoder.sizing)])
        return result / np.linalg.norm(result)

    cosines = {
        name: vector(encoded(picture, "BMP")) @ vector(twin)
        for name, (picture, twin) in twins.items()
    }
    assert min(cosines.values()) > 0.95, cosines
