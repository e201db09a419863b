"""Writes one picture in the containers that Pillow cannot write, or writes too tidily."""

import io
import re
import struct
import zlib
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

# How a picture is stored for each EXIF orientation, written from the standard's table.
STORE = {
    1: lambda a: a,
    2: lambda a: a[:, ::-1],
    3: lambda a: a[::-1, ::-1],
    4: lambda a: a[::-1],
    5: lambda a: a.swapaxes(0, 1),
    6: lambda a: np.rot90(a, 1),
    7: lambda a: a[::-1, ::-1].swapaxes(0, 1),
    8: lambda a: np.rot90(a, -1),
}
# The chromaticities of red, green and blue.
SRGB = ((0.64, 0.33), (0.30, 0.60), (0.15, 0.06))
P3 = ((0.68, 0.32), (0.265, 0.69), (0.15, 0.06))
ADOBE = ((0.64, 0.33), (0.21, 0.71), (0.15, 0.06))
BT2020 = ((0.708, 0.292), (0.17, 0.797), (0.131, 0.046))


def scene(size=(192, 128), seed=0):
    """A colourful picture that no turn or mirror maps to itself."""
    colours = np.random.default_rng(seed).integers(20, 236, (4, 6, 3), np.uint8)
    picture = Image.fromarray(colours).resize(size, Image.BILINEAR)
    ImageDraw.Draw(picture).ellipse((0, size[1] // 4, size[0] // 4, size[1] // 2), "#d03020")
    return picture


def stored(picture, orientation):
    return Image.fromarray(np.ascontiguousarray(STORE[orientation](np.asarray(picture))))


def exif(orientation=None, details=None, **tags):
    from PIL.ExifTags import Base

    result = Image.Exif()
    if orientation is not None:
        result[Base.Orientation] = orientation
    result.update({Base[name]: value for name, value in tags.items()})
    if details:
        result[Base.ExifOffset] = details
    return result.tobytes()


def encoded(picture, format="JPEG", **options):
    file = io.BytesIO()
    if format == "HEIF":
        import pillow_heif

        pillow_heif.from_pillow(picture).save(file, enc_params={"preset": "ultrafast"}, **options)
    else:
        picture.save(file, format, **({"speed": 10} if format == "AVIF" else {}), **options)
    return file.getvalue()


def difference(first, second):
    """The mean difference of two pictures, from 0 to 255."""
    first, second = np.asarray(first, float), np.asarray(second, float)
    assert first.shape == second.shape
    return np.abs(first - second).mean()


def linear(picture):
    values = np.asarray(picture) / 255
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def srgb_curve(light):
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def to_xyz(primaries):
    columns = np.array([[x / y, 1, (1 - x - y) / y] for x, y in primaries]).T
    return columns * np.linalg.solve(columns, [0.9505, 1, 1.089])


def in_space(picture, primaries, curve=srgb_curve):
    """The numbers that show an sRGB picture's colours in another colour space."""
    light = linear(picture) @ np.linalg.solve(to_xyz(primaries), to_xyz(SRGB)).T
    return Image.fromarray((curve(light.clip(0, 1)) * 255).round().astype(np.uint8))


def with_large_preview(picture, preview, kind=0x010002):
    """As cameras append one. Pillow writes the Multi-Picture Format, but names no kind."""
    data = encoded(picture, "MPO", save_all=True, append_images=[preview])
    entry = Image.open(io.BytesIO(data)).mpinfo[0xB002][1]
    place = entry["Size"], entry["DataOffset"]
    return data.replace(struct.pack("<3L", 0, *place), struct.pack("<3L", kind, *place), 1)


def exif_with_thumbnail(thumbnail):
    data = encoded(thumbnail, quality=80)
    first = struct.pack("<HHHIII", 1, 274, 3, 1, 1, 26)
    second = struct.pack("<HHHIIHHIII", 2, 513, 4, 1, 56, 514, 4, 1, len(data), 0)
    return b"Exif\0\0II*\0\x08\0\0\0" + first + second + data


def png_chunk(name, data):
    return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))


def png(width, height, rows, depth=8, colour_type=2):
    """A PNG of `rows`, each beginning with its filter byte, never all held in memory."""
    packer = zlib.compressobj(1)
    data = b"".join(packer.compress(row) for row in rows) + packer.flush()
    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    chunks = ((b"IHDR", header), (b"IDAT", data), (b"IEND", b""))
    return b"\x89PNG\r\n\x1a\n" + b"".join(png_chunk(*chunk) for chunk in chunks)


def tall_jpeg(band, count):
    """`count` copies of `band` one below another, joined at restart markers without decoding."""
    assert band.height == 16
    data = encoded(band, restart_marker_rows=1)
    frame, scan = data.index(b"\xff\xc0"), data.index(b"\xff\xda") + 14
    head = data[: frame + 5] + struct.pack(">H", 16 * count) + data[frame + 7 : scan]
    body = b"".join(data[scan:-2] + bytes([0xFF, 0xD0 + row % 8]) for row in range(count))
    return head + body[:-2] + b"\xff\xd9"


def dng(picture, orientation=1, preview=None, taken="2019:07:14 10:30:00"):
    """A Digital Negative whose sensor saw `picture`, with `preview` as an embedded JPEG."""
    light = linear(stored(picture, orientation))
    height, width, _ = light.shape
    rows, columns = np.ogrid[:height, :width]
    mosaic = (light[rows, columns, rows % 2 + columns % 2] * 65535).astype("<u2").tobytes()
    file = bytearray(b"II*\0\0\0\0\0")

    def append(data):
        file.extend(data + b"\0" * (len(data) % 2))
        return len(file) - len(data) - len(data) % 2

    def directory(tags):
        entries = []
        for number, (kind, values) in sorted(tags.items()):
            code = {1: "B", 2: "B", 3: "H", 4: "I", 5: "I", 10: "i"}[kind]
            data = struct.pack(f"<{len(values)}{code}", *values)
            count = len(values) // (2 if kind in (5, 10) else 1)
            data = data.ljust(4, b"\0") if len(data) <= 4 else struct.pack("<I", append(data))
            entries.append(struct.pack("<HHI", number, kind, count) + data)
        return append(struct.pack("<H", len(entries)) + b"".join(entries) + b"\0\0\0\0")

    def image(size, data, reduced, bits, compression, photometric):
        longs = {254: reduced, 256: size[0], 257: size[1], 273: append(data), 278: size[1]}
        shorts = {258: bits, 259: [compression], 262: [photometric], 277: [len(bits)]}
        return (
            {number: (4, [value]) for number, value in longs.items()}
            | {number: (3, values) for number, values in shorts.items()}
            | {279: (4, [len(data)])}
        )

    sensor = image((width, height), mosaic, 0, [16], 1, 32803)
    sensor |= {33421: (3, [2, 2]), 33422: (1, [0, 1, 1, 2]), 50717: (4, [65535])}
    children = [directory(sensor)]
    if preview:
        children.append(directory(image(preview.size, encoded(preview), 1, [8] * 3, 7, 6)))
    matrix = [part for value in np.linalg.inv(to_xyz(SRGB)).flat for part in (value * 1e4, 1e4)]
    main = image((16, 16), bytes(16 * 16 * 3), 1, [8] * 3, 1, 2) | {
        271: (2, b"Test\0"),
        272: (2, b"Camera\0"),
        274: (3, [orientation]),
        330: (4, children),
        34665: (4, [directory({36867: (2, taken.encode() + b"\0")})]),
        50706: (1, [1, 4, 0, 0]),
        50721: (10, [round(part) for part in matrix]),
        50728: (5, [1] * 6),
        50778: (3, [21]),
    }
    file[4:8] = struct.pack("<I", directory(main))
    return bytes(file)


def tiff(values, **options):
    import tifffile

    file = io.BytesIO()
    tifffile.imwrite(file, values, **{"photometric": "rgb", **options})
    return file.getvalue()


def psd(values, mode=None, packed=False, palette=b"", resources=None):
    """A Photoshop file with no layers, whose merged picture is `values`."""
    import imagecodecs

    planes = np.moveaxis(np.atleast_3d(values), 2, 0).astype(values.dtype.newbyteorder(">"))
    mode = mode or (3 if len(planes) >= 3 else 1)
    head = struct.pack(">4sH6xHIIHH", b"8BPS", 1, *planes.shape, 8 * planes.itemsize, mode)
    notes = b"".join(
        struct.pack(">4sH2xI", b"8BIM", number, len(data)) + data + bytes(len(data) % 2)
        for number, data in (resources or {}).items()
    )
    rows = [row.tobytes() for plane in planes for row in plane]
    if packed:
        rows = [imagecodecs.packbits_encode(row) for row in rows]
        rows.insert(0, struct.pack(f">{len(rows)}H", *map(len, rows)))
    sections = b"".join(struct.pack(">I", len(data)) + data for data in (palette, notes, b""))
    return head + sections + struct.pack(">H", packed) + b"".join(rows)


def sidecar(**fields):
    prefixes = {"Orientation": "tiff", "DateTimeOriginal": "exif", "CreateDate": "xmp"}
    facts = " ".join(f'{prefixes[name]}:{name}="{value}"' for name, value in fields.items())
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:tiff="http://ns.adobe.com/tiff/1.0/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" {facts}/></rdf:RDF></x:xmpmeta>""".encode()


def usage(pool):
    """The peak memory of a pool's only worker, and how much it has read, in megabytes."""
    folder = Path(f"/proc/{pool._idle[0]._process.pid}")
    peak = re.search(r"VmHWM:\s*(\d+)", (folder / "status").read_text())[1]
    return int(peak) / 1e3, int((folder / "io").read_text().split()[1]) / 1e6
