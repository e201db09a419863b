"""The folders of large photos that indexing.py times, made from one phone's photo."""

import io
import struct

import pillow_heif
from PIL import Image

PHONE_PHOTO = "formats/cameras/iphone_13_pro_max.HEIC"


def write_large_jpegs(data, folder, count, kind):
    """12-megapixel JPEGs of some `kind`, at a phone's quality. No two have the same bytes."""
    photo = pillow_heif.open_heif(data / PHONE_PHOTO).to_pillow().convert("RGB")
    views = []
    for turn in Image.Transpose:
        file, view = io.BytesIO(), photo.transpose(turn)
        if kind == "preview":
            views.append(_with_preview(view))
        else:
            view.save(file, "JPEG", quality=92, progressive=kind == "progressive")
            views.append(file.getvalue())
    folder.mkdir()
    for number in range(count):
        view = views[number % len(views)]
        comment = b"\xff\xfe\x00\x0a%08d" % number
        (folder / f"{number}.jpg").write_bytes(view[:20] + comment + view[20:])  # After JFIF's.


def _with_preview(photo):
    """As a camera appends one. Pillow writes the Multi-Picture Format, but names no kind."""
    file, preview = io.BytesIO(), photo.resize(tuple(side * 2 // 5 for side in photo.size))
    photo.save(file, "MPO", quality=92, save_all=True, append_images=[preview])
    entry = Image.open(file).mpinfo[0xB002][1]
    plain, named = (struct.pack("<3L", k, entry["Size"], entry["DataOffset"]) for k in (0, 0x10002))
    return file.getvalue().replace(plain, named, 1)


def write_heics(data, folder, count):
    """Copies of a 12-megapixel HEIC with a thumbnail, each with an unused box of its own."""
    photo = (data / PHONE_PHOTO).read_bytes()
    folder.mkdir()
    for number in range(count):
        (folder / f"{number}.heic").write_bytes(photo + b"\0\0\0\x10free%08d" % number)
