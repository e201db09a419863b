"""Copies and galleries for handing on."""

import av
import lxml.html
import numpy as np
import pytest
from fakes import picture
from PIL import Image, PngImagePlugin

from suchlike import InputError

SECRET = b"Aunt Secret"


def telling(path, **options):
    exif = Image.Exif()
    exif[0x112], exif[0x13B] = 6, SECRET.decode()
    exif[0x8769] = {0x9003: "2020:05:06 07:08:09", 0xA431: SECRET.decode(), 0x927C: SECRET}
    exif[0x8825] = {1: "N", 2: (38.0, 42.0, 0.0), 3: "W", 4: (9.0, 8.0, 0.0)}
    picture("red", size=(96, 64)).save(path, exif=exif, xmp=b"<x>" + SECRET + b"</x>", **options)
    return path


def test_shared_photos_keep_only_their_pixels_turn_and_date(library, tmp_path):
    (text := PngImagePlugin.PngInfo()).add_text("Author", SECRET.decode())
    same = [
        telling(tmp_path / "a.jpg", comment=SECRET),
        telling(tmp_path / "b.jpg", progressive=True),
        telling(tmp_path / "c.png", pnginfo=text),
    ]
    for path in same:
        path.write_bytes(path.read_bytes() + SECRET)
    unclosed = telling(tmp_path / "d.jpg")
    unclosed.write_bytes(unclosed.read_bytes()[:-2] + b"\0\0\0\x18ftypmp42" + SECRET)
    given, out = [*same, unclosed, telling(tmp_path / "e.webp")], tmp_path / "out"
    report = library.make_album(out, given, share=True)
    assert (report.added, report.converted) == (5, 2)
    for copy in out.iterdir():
        assert SECRET not in copy.read_bytes()
        with Image.open(copy) as image:
            exif = image.getexif()
            assert exif.get_ifd(0x8769) == {0x9003: "2020:05:06 07:08:09"}
            assert not exif.get_ifd(0x8825)
            assert (exif.get(0x112), image.size) in [(6, (96, 64)), (None, (64, 96))]
    for path in same:
        with Image.open(path) as original, Image.open(out / path.name) as copy:
            assert original.tobytes() == copy.tobytes()
    again = library.make_album(out, given[1:], share=True, sync=True)
    assert (again.added, again.present, again.removed) == (0, 4, 1)


@pytest.mark.parametrize(("name", "codec"), [("a.mp4", "libx264"), ("a.avi", "mjpeg")])
def test_a_shared_clip_keeps_its_frames_and_no_notes(library, tmp_path, name, codec):
    with av.open(clip := tmp_path / name, "w") as container:
        container.metadata["title"] = SECRET.decode()
        stream = container.add_stream(codec, 5)
        stream.width, stream.height = 96, 64
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for seed in range(5):
            frame = av.VideoFrame.from_image(picture("red", seed, size=(96, 64)))
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    assert library.make_album(tmp_path / "out", [clip], share=True).added == 1
    (copy,) = (tmp_path / "out").iterdir()
    assert SECRET in clip.read_bytes()
    assert SECRET not in copy.read_bytes() and b"x264 - core" not in copy.read_bytes()
    with av.open(clip) as before, av.open(copy) as after:
        frames = ([f.to_ndarray(format="rgb24") for f in c.decode()] for c in (before, after))
        np.testing.assert_array_equal(*frames)
    assert library.make_album(tmp_path / "out", [clip], share=True).present == 1


def test_shared_and_whole_copies_are_not_mixed(library, tmp_path):
    a, b = telling(tmp_path / "a.jpg"), telling(tmp_path / "b.jpg", quality=50)
    library.make_album(tmp_path / "whole", [a])
    with pytest.raises(InputError, match=r"a\.jpg was not made with --share"):
        library.make_album(tmp_path / "whole", [b], share=True)
    library.make_album(tmp_path / "shared", [a], share=True)
    with pytest.raises(InputError, match="was made with --share"):
        library.make_album(tmp_path / "shared", [a])
    with pytest.raises(InputError, match="link"):
        library.make_album(tmp_path / "links", [a], share=True, link=True)
    renamed = (tmp_path / "shared").rename(tmp_path / "renamed")
    assert library.make_album(renamed, [a, b], share=True).added == 1
    library.make_class_folders(tmp_path / "set", {a: "red"}, share=True)
    assert SECRET not in (tmp_path / "set/red/a.jpg").read_bytes()


def test_a_shared_gallery_shows_only_the_matches(library, photos, tmp_path):
    results = library.find(photos["red"][:3], within=tmp_path / "photos")
    results.write_html(tmp_path / "a.html", share=True)
    page = lxml.html.fromstring((tmp_path / "a.html").read_bytes())
    assert len(page.xpath("//section")) == 1
    assert len(page.xpath("//figure")) == results.match_count > 0
