"""A copy is spare only if its keeper holds all that it holds."""

import ctypes
import io
import os
import shutil
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from photos.samples import with_large_preview
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

from suchlike import InputError, Library
from suchlike.photos.metadata.reading import read_metadata
from suchlike.photos.metadata.sidecar import read_sidecar

MOVIE = b"\0\0\0\x18ftypmp42" + bytes(range(256)) * 4


def xmp(body):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF'
        ' xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description'
        ' xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"{body}</rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def saying(stars=None, keyword=None, place=None, caption=None, date=None, artist=None):
    """Options for saving a JPEG that says these things."""
    exif, body = Image.Exif(), f"<xmp:Rating>{stars}</xmp:Rating>" * bool(stars)
    body += f"<dc:subject><rdf:Bag><rdf:li>{keyword}</rdf:li></rdf:Bag></dc:subject>" * bool(
        keyword
    )
    if place:
        exif.get_ifd(0x8825).update({1: "S", 2: (place, 30, 1.5), 3: "W", 4: (9, 8, 7), 6: 12.5})
    if date:
        exif.get_ifd(0x8769).update({0x9003: f"{date}:05:06 10:00:00", 0x9011: "+02:00"})
    exif.update({tag: text for tag, text in ((270, caption), (315, artist)) if text})
    return {"exif": exif, "xmp": xmp(body) if body else None}


def older(path):
    os.utime(path, (0, 10**9))
    return path


def spare(found):
    return {copy.path.name for one in found for copy in one.spare}


def held(found):
    return {copy.path.name: copy.held for one in found for copy in one.copies if copy.held}


def test_another_programs_files_and_an_albums_targets_stay(library, root, tmp_path):
    places = ["X.photoslibrary/originals/A/apple.jpg", "immich/upload/u/immich.jpg", "linked.jpg"]
    for number, place in enumerate(places):
        (root / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(older(root / f"{number}.jpg"), root / place)
    (root / "immich/upload/.immich").touch()
    before = library.duplicates(within=root)
    library.make_album(album := tmp_path / "album", [root / "linked.jpg"], link=True)
    assert library.trash(before).trashed == ()
    assert held(library.duplicates(within=root)) == {
        "apple.jpg": "it belongs to Apple Photos",
        "immich.jpg": "it belongs to Immich",
        "linked.jpg": f"a link in the album {album} leads to it",
    }
    shutil.rmtree(album)
    assert spare(library.duplicates(within=root)) == {"linked.jpg"}


def test_more_than_the_picture_is_never_spare(library, root, scene):
    imagecodecs = pytest.importorskip("imagecodecs")
    (root / "motion.jpg").write_bytes(older(root / "0.jpg").read_bytes() + MOVIE)
    scene(1).resize((100, 75)).save(root / "small.jpg")
    (root / "small.jpg").write_bytes((root / "small.jpg").read_bytes() + b"unknown bytes" * 9)
    (cut := scene(7).convert("RGBA")).paste((0, 0, 0, 0), (0, 0, 60, 60))
    cut.save(root / "cut-out.png")
    cut.resize((100, 75)).save(root / "half-cut-out.png")
    Image.alpha_composite(Image.new("RGBA", cut.size, "white"), cut).save(root / "flat.png")
    (root / "deep.png").write_bytes(imagecodecs.png_encode(np.asarray(scene(8), np.uint16) * 257))
    scene(8).save(root / "shallow.png")
    scene(9).convert("RGBA").resize((100, 75)).save(root / "opaque.png")
    scene(9).save(root / "9.png")
    older(root / "flat.png"), older(root / "shallow.png")
    found = library.duplicates(within=root)
    assert spare(found) == {"0.jpg", "half-cut-out.png", "shallow.png", "opaque.png"}
    assert held(found).keys() == {"small.jpg", "flat.png"}


def test_a_damaged_or_enlarged_file_is_not_the_keeper(library, root, scene):
    for seed, name, share, progressive in ((7, "cut", 0.95, False), (8, "scans", 0.92, True)):
        scene(seed, (400, 300)).save(file := io.BytesIO(), "JPEG", progressive=progressive)
        (root / f"{name}.jpg").write_bytes(file.getvalue()[: int(share * file.tell())])
        whole = Image.open(file).reduce(2) if progressive else Image.open(file)
        whole.save(root / f"whole-{seed}.jpg", quality=90)
        older(root / f"{name}.jpg")
    for number, way in enumerate((Image.LANCZOS, Image.BILINEAR, Image.NEAREST)):
        Image.open(root / f"{number}.jpg").resize((400, 300), way).save(root / f"big{number}.jpg")
        older(root / f"big{number}.jpg")
    (
        scene(9).save(root / "9.png"),
        scene(9).resize((400, 300), Image.LANCZOS).save(root / "big9.jpg"),
    )
    found = library.duplicates(within=root)
    keepers = {one.keep.name for one in found}
    assert keepers - {"whole-7.jpg"} == {"0.jpg", "1.jpg", "2.jpg", "9.png", "whole-8.jpg"}
    assert not spare(found)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_one_changed_digit_or_white_word_makes_another_picture(library, root, suffix):
    font = ImageFont.load_default(16)
    for number in (330, 380):
        page = Image.new("RGB", (1920, 1080), "white")
        lines = (f"Row {row}: {number if row == 9 else row * 7} euros due" for row in range(40))
        ImageDraw.Draw(page).text((300, 99), "\n".join(lines), "black", font)
        page.save(root / f"page-{number}{suffix}", quality=85)
        logo = Image.new("RGBA", (300, 200))
        ImageDraw.Draw(logo).ellipse((20, 20, 140, 140), "red")
        ImageDraw.Draw(logo).text((170, 90), f"Number {number}", "white", font)
        logo.save(root / f"logo-{number}.png")
    assert library.duplicates(within=root) == []


def test_a_gentle_edit_is_not_spare_for_keeping_the_old_preview(library, root, scene):
    photo, (y, x) = scene(9, (2048, 1536)), np.mgrid[:1536, :2048]
    glow = 5 * np.exp(-((x - 1000) ** 2 + (y - 1100) ** 2) / 45_000)[..., None]
    edit = Image.fromarray(np.rint(np.asarray(photo) + glow).clip(0, 255).astype(np.uint8))
    for name, picture in (("photo.jpg", photo), ("edit.jpg", edit)):
        (root / name).write_bytes(with_large_preview(picture, photo.reduce(2)))
    assert not spare(library.duplicates(within=root))


def test_a_gentle_tint_in_one_place_is_not_spare(library, root, scene):
    photo, (y, x) = scene(9, (640, 480)), np.mgrid[:480, :640]
    blush = np.exp(-((x - 280) ** 2 + (y - 210) ** 2) / 4500)[..., None] * [10, -4, 0]
    edit = Image.fromarray(np.rint(np.asarray(photo) + blush).clip(0, 255).astype(np.uint8))
    photo.save(root / "photo.jpg", quality=95)
    edit.save(root / "edit.jpg", quality=85)
    assert not spare(library.duplicates(within=root))


def test_edits_that_may_be_the_original_are_held(library, root, scene):
    scene(0, (400, 300)).crop((20, 0, 400, 280)).save(root / "trim.png")
    scene(0, (400, 300)).reduce(2).save(root / "0.jpg", quality=90)
    ImageEnhance.Brightness(scene(1, (400, 300))).enhance(1.4).save(root / "bright.png")
    scene(1, (400, 300)).reduce(2).save(root / "1.jpg", quality=90)
    (mask := np.array(scene(7)))[70, 70] ^= 1
    Image.fromarray(mask).save(root / "a.png"), scene(7).save(root / "b.png")
    assert held(library.duplicates(within=root)) == {
        "0.jpg": "it shows more at its edges",
        "1.jpg": "its brightness differs",
        "b.png": "it differs from the keeper at full size",
    }


def test_any_namesake_holds_a_copy_unless_it_is_one_too(library, root):
    long = "a" * 50
    beside = {"IMG_1": "IMG_1_HEVC.MOV", long: f"{long[:46]}.json", "map": "map.jgw", "x": "x.qq"}
    for number, (stem, companion) in enumerate(beside.items()):
        shutil.copy(older(root / f"{number}.jpg"), root / f"{stem}.jpg")
        (root / companion).write_text("{}")
    Image.open(root / "4.jpg").save(root / "4.png")
    found = library.duplicates(within=root)
    assert [held(found)[f"{stem}.jpg"].split()[-1] for stem in beside] == [*beside.values()]
    assert library.trash(found).trashed == (root / "4.png",)


def test_merging_frees_a_copy_unless_values_conflict(library, root, scene):
    said = {"stars": 4, "keyword": "kayak", "place": 38, "caption": "Calm & clear", "date": 2019}
    scene(0).save(root / "0.jpg", **saying(keyword="own", artist="Me"))
    scene(0).reduce(2).save(root / "says-all.jpg", **saying(**said))
    scene(1).save(root / "1.jpg", **saying(stars=2))
    scene(1).reduce(2).save(root / "conflicts.jpg", **saying(stars=5))
    for stars in (1, 2):
        scene(2).reduce(2).save(root / f"disagrees-{stars}.jpg", **saying(stars=stars))
    shutil.copy(older(root / "3.jpg"), root / "beside.jpg")
    (root / "beside.xmp").write_bytes(xmp("<xmp:Rating>3</xmp:Rating>"))
    found, bytes_before = library.duplicates(within=root), (root / "0.jpg").read_bytes()
    assert not spare(found)
    planned = library.merge(found, dry_run=True)
    assert not list(root.glob("*.jpg.xmp")) and library.merge(found) == planned
    assert {path.name for path in root.glob("*.jpg.xmp")} == {"0.jpg.xmp", "3.jpg.xmp"}
    merged, copy = read_sidecar(bytes(root / "0.jpg.xmp")), read_metadata(root / "says-all.jpg")
    assert (merged.place, merged.taken, merged.zone) == (copy.place, copy.taken, "+02:00")
    assert (merged.stars, merged.caption, merged.keywords) == (4, said["caption"], ("kayak", "own"))
    assert merged.fields["dc:creator"] == "Me" and (root / "0.jpg").read_bytes() == bytes_before

    found = library.duplicates(within=root)
    assert spare(found) == {"says-all.jpg", "beside.jpg"} and library.merge(found) == []
    (root / "0.jpg.xmp").unlink()
    assert library.trash(found).trashed == (root / "beside.jpg",)


def test_choices_go_by_content_outlive_the_library_and_can_be_undone(library, root, encoder):
    Image.open(root / "0.jpg").reduce(2).save(root / "small.jpg")
    Image.open(root / "1.jpg").save(root / "other.png")
    shutil.copy(older(root / "2.jpg"), root / "same.jpg")
    before = library.duplicates(within=root)
    library.ignore(root / "other.png", root / "1.jpg")
    assert library.trash([one for one in before if one.keep.name == "1.jpg"]).trashed == ()
    library.keep(root / "same.jpg"), library.keep(root / "0.jpg"), library.keep(root / "small.jpg")
    for name in ("small.jpg", "other.png"):
        (root / name).rename(root / f"moved-{name}")
    with Library(library.path, encoder=encoder) as again:
        found = again.duplicates(within=root)
    assert {one.keep.name for one in found} == {"moved-small.jpg", "same.jpg"}
    assert (spare(found), held(found)) == ({"2.jpg"}, {"0.jpg": "it has more pixels"})
    library.ignore(root / "1.jpg", root / "moved-other.png", undo=True)
    library.keep(root / "moved-small.jpg", undo=True)
    assert spare(library.duplicates()) == {"2.jpg", "moved-small.jpg", "moved-other.png"}
    with pytest.raises(InputError, match="nothing to undo"):
        library.keep(root / "3.jpg", undo=True)


def test_missing_lists_all_that_the_backup_does_not_hold_whole(library, root, scene, tmp_path):
    (card := tmp_path / "card").mkdir()
    for name in ("saved.mp4", "lost.mp4", "rotten.mov", "odd.exr", "broken.jpg", "old.bak"):
        (card / name).write_bytes(MOVIE + name.encode())
    (card / "notes.txt").write_text("No media.")
    shutil.copy(card / "saved.mp4", root / "renamed.mp4")
    (root / "rotten.mov").write_bytes(MOVIE + b"rotten.mow")
    unread = {"lost.mp4", "rotten.mov", "odd.exr", "broken.jpg", "old.bak"}
    assert {p.name for p in library.duplicates(within=card, against=root).missing} == unread

    scene(0, (600, 450)).save(card / "large.jpg")
    Image.open(card / "large.jpg").reduce(3).save(root / "0.jpg")
    scene(1).save(card / "placed.jpg", quality=80, **saying(place=38))
    scene(2).reduce(2).save(card / "small.jpg")
    scene(7).save(card / "only-linked.jpg")
    (root / "link.jpg").symlink_to(card / "only-linked.jpg")
    why = library.duplicates(within=card, against=root).why_missing
    assert {path.name for path in why} == unread | {"large.jpg", "placed.jpg", "only-linked.jpg"}
    assert "more pixels" in why[card / "large.jpg"] and "place" in why[card / "placed.jpg"]
    (empty := tmp_path / "empty").mkdir()
    assert len(library.duplicates(within=card, against=empty).missing) == 10
    shutil.copy(card / "lost.mp4", empty)
    assert library.duplicates(within=empty, against=root).missing == (empty / "lost.mp4",)


@pytest.mark.parametrize(("drive", "answer", "goes"), [(3, 0, 1), (4, 0, 0), (2, 0, 0), (3, -1, 0)])
def test_windows_deletes_nothing_for_good(library, root, monkeypatch, drive, answer, goes):
    shutil.copy(older(root / "0.jpg"), root / "copy.jpg")
    found = library.duplicates(within=root)
    kernel = SimpleNamespace(GetDriveTypeW=lambda root: drive)
    kernel.GetVolumePathNameW = kernel.GetVolumeNameForVolumeMountPointW = lambda *_: 1
    shell = SimpleNamespace(SHQueryRecycleBinW=lambda *_: answer)
    monkeypatch.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel, shell32=shell), False)
    report = library.trash(found)
    assert (len(report.trashed), (root / "copy.jpg").exists()) == (goes, not goes)
    assert goes or "no recycle bin" in report.left[0].reason


def test_a_clip_encoded_twice_is_similar_and_never_spare(library, root, scene):
    pytest.importorskip("av")
    from clips import shots, write_clip

    first, second, third = (scene(seed, (192, 144)) for seed in (7, 8, 9))
    write_clip(root / "a.mp4", shots((first, 1), (second, 2)))
    write_clip(root / "b.webm", shots((first.reduce(2), 1), (second.reduce(2), 2)), "libvpx")
    write_clip(root / "same-start.mp4", shots((first, 1), (third, 2)))
    library.index(root, videos=True)
    (found,) = library.duplicates(similar=True)
    assert [path.name for path in found.paths] == ["a.mp4", "b.webm"] and not found.spare
    assert library.duplicates() == []


@pytest.mark.parametrize("seed", range(2))
def test_no_set_of_files_loses_anything_to_the_trash(library, tmp_path, scene, seed):
    imagecodecs = pytest.importorskip("imagecodecs")
    random, holds = np.random.default_rng(seed), {}
    (folder := tmp_path / "made-up").mkdir()
    for number in range(48):
        subject, shrink = number % 8, int(random.choice([1, 1, 2]))
        picture, path = scene(subject).reduce(shrink), folder / f"{number}.png"
        things = {("size", size) for size in range(shrink, 3)}
        if (kind := random.random()) < 0.12:
            path.write_bytes(imagecodecs.png_encode(np.asarray(picture, np.uint16) * 256 + 99))
            things.add(("depth", 16))
        elif kind < 0.24:
            (picture := picture.convert("RGBA")).putalpha(254)
            picture.save(path)
            things.add(("alpha", 254))
        else:
            names = ["stars", "keyword", "place", "caption", "artist"]
            said = {name: int(random.integers(1, 3)) for name in names if random.random() < 0.15}
            texts = {name: str(said[name]) for name in said.keys() & {"caption", "artist"}}
            picture.save(path := path.with_suffix(".jpg"), quality=90, **saying(**said | texts))
            things.update(said.items())
            if random.random() < 0.15:
                path.write_bytes(path.read_bytes() + MOVIE + (tail := random.bytes(1)))
                things.add(("trailer", tail))
        if random.random() < 0.2:
            beside = random.choice([".xmp", ".aae", ".wld", ".qq"]), str(random.integers(2))
            path.with_suffix(beside[0]).write_text(beside[1])
            things.add(beside)
        os.utime(path, (0, random.integers(10**9, 1.6 * 10**9)))
        holds[path] = {(subject, thing) for thing in things}
    assert len(library.trash(library.duplicates(within=folder)).trashed) >= 4
    left = (things for path, things in holds.items() if path.exists())
    assert set().union(*left) == set().union(*holds.values())


def test_a_turn_other_colours_or_a_larger_file_do_not_cost_the_original(library, root, scene):
    (upright := Image.Exif())[274] = 6
    scene(0).save(root / "turned.jpg", quality=80, exif=upright)
    scene(3).convert("CMYK").reduce(2).save(root / "inks.tif")
    ImageEnhance.Color(scene(1)).enhance(0.92).save(root / "1.jpg", quality=95)
    scene(1).save(root / "vivid.jpg", quality=90)
    scene(2).convert("CMYK").save(root / "inks.jpg", quality=70)
    for seed, format, suffix in ((7, "JPEG", "jpg"), (8, "WEBP", "png")):
        scene(seed).save(original := root / f"original-{seed}.jpg", quality=90)
        Image.open(original).save(sent := io.BytesIO(), format, quality=50)
        Image.open(sent).save(root / f"{seed}.{suffix}", quality=98)
    for poorer in root.glob("?.*"):
        older(poorer)
    found = library.duplicates(within=root)
    assert len(found) == 6 and spare(found) <= {"0.jpg", "2.jpg", "7.jpg", "8.png"}


def test_notes_that_programs_keep_elsewhere_hold_a_copy(library, root):
    notes = {
        "CaptureOne/Settings153/copy-0.jpg.cos": "edits",
        ".picasa.ini": "[copy-1.jpg]\nstar=yes\n[copy-2.jpg]\nbackuphash=1\n",
        "._copy-3.jpg": "com.apple.metadata:_kMDItemUserTags Red",
        "._copy-4.jpg": "com.apple.quarantine",
    }
    for name, text in notes.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for number in range(6):
        shutil.copy(older(root / f"{number}.jpg"), root / f"copy-{number}.jpg")
    expected = {"copy-2.jpg", "copy-4.jpg", "copy-5.jpg"}
    with suppress(AttributeError, OSError):  # The system or the drive has no such attributes.
        os.setxattr(root / "copy-5.jpg", "user.xdg.tags", b"family")
        expected.remove("copy-5.jpg")
    assert spare(library.duplicates(within=root)) == expected


def test_a_photo_is_kept_rather_than_its_copy_in_an_album(library, root):
    (photo := root / "holiday/0.jpg").parent.mkdir()
    (root / "0.jpg").rename(photo)
    library.index(root)
    library.make_album(root / "a", [photo], link=False)
    assert [one.keep for one in library.duplicates(within=root)] == [photo]


def test_a_comment_from_save_for_web_holds_a_copy_and_its_quality_does_not(library, root):
    quality, comment = b"\0\1\0\4\0\0\0\x3c", b"\0\2\0\x08\0\0\0\2\0M\0e"
    for number, notes in enumerate((quality, quality + comment)):
        jpeg, body = older(root / f"{number}.jpg").read_bytes(), b"Ducky" + notes + b"\0\0"
        segment = b"\xff\xec" + (len(body) + 2).to_bytes(2) + body
        (root / f"web-{number}.jpg").write_bytes(jpeg[:2] + segment + jpeg[2:])
    assert spare(library.duplicates(within=root)) == {"web-0.jpg", "1.jpg"}
