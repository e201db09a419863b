"""The folders of large photos that indexing.py times, made from one phone's photo."""

import io

import pillow_heif
from PIL import Image

PHONE_PHOTO = "formats/cameras/iphone_13_pro_max.HEIC"


def write_large_jpegs(data, folder, count):
    """12-megapixel JPEGs at a phone's quality, with no preview. No two have the same bytes."""
    photo = pillow_heif.open_heif(data / PHONE_PHOTO).to_pillow().convert("RGB")
    views = []
    for turn in Image.Transpose:
        file = io.BytesIO()
        photo.transpose(turn).save(file, "JPEG", quality=92)
        views.append(file.getvalue())
    folder.mkdir()
    for number in range(count):
        view = views[number % len(views)]
        comment = b"\xff\xfe\x00\x0a%08d" % number
        (folder / f"{number}.jpg").write_bytes(view[:20] + comment + view[20:])  # After JFIF's.


def write_heics(data, folder, count):
    """Copies of a 12-megapixel HEIC with a thumbnail, each with an unused box of its own."""
    photo = (data / PHONE_PHOTO).read_bytes()
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.heic").write_bytes(photo + b"\0\0\0\x10free%08d" % number)
