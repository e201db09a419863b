"""Moving and the trash lose nothing, wherever they are stopped."""

import errno
import itertools
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from fakes import picture

from suchlike import InputError
from suchlike.actions.moving import journal

RATED = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syn'
    'tax-ns#"><rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreateDate="2001-02-03'
    'T04:05:06"/></rdf:RDF></x:xmpmeta>'
)


@pytest.fixture
def root(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def trash(tmp_path, monkeypatch):
    """Send2Trash's own code for Linux, with a trash of the test's."""
    if sys.platform == "win32":
        pytest.skip("Windows has another trash")
    from send2trash import plat_other

    monkeypatch.setenv("XDG_DATA_HOME", str(data := tmp_path / "data"))
    send = lambda path: plat_other.trash_move(bytes(path), bytes(data / "Trash"))  # noqa: E731
    monkeypatch.setattr("send2trash.send2trash", send)
    return data / "Trash"


def write(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        if name.endswith((".jpg", ".png")):
            picture("red", sum(bytes(Path(folder.name, name)))).save(folder / name)
        else:
            (folder / name).write_text(f"{folder.name} {name}")
    return [folder / name for name in names]


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def indexed(library):
    return {photo.path for photo in library.photos()}


def test_companions_go_unless_a_remaining_photo_uses_them(library, root, out):
    going = ["a.jpg", "a.jpg.xmp", "a.CR2", "a.CR2.xmp", "a.xmp", "a.MOV", "b.jpg", "c.jpg"]
    staying = ["a.txt", "b.heic", "b.mov", "b.xmp", "c-edited.jpg", "c.jpg.json"]
    write(root, *going, *staying)
    plan = library.plan_move([root / "a.jpg", root / "b.jpg", root / "c.jpg"], out)
    assert {file.path.name for file in plan.files} == set(going) and not out.exists()
    reasons = {file.path.name: file.reason for file in plan.staying}
    assert reasons["b.mov"] == "b.heic also uses it" and "shares the name" in reasons["a.txt"]
    library.move(plan)
    assert (set(tree(out)), set(tree(root))) == (set(going), set(staying))


def test_names_in_use_are_avoided_by_the_whole_set(library, root, out):
    write(out, "a.xmp", "IMG_1.png")
    photos = [write(root / name, "a.jpg", "a.jpg.xmp")[0] for name in "xy"]
    photos.append(write(root, "IMG_1.jpg", "IMG_O1.AAE")[0])
    before, there = tree(root), tree(out)
    library.move(library.plan_move(photos, out))
    new = {"a-2.jpg", "a-2.jpg.xmp", "a-3.jpg", "a-3.jpg.xmp", "2/IMG_1.jpg", "2/IMG_O1.AAE"}
    assert set(tree(out)) == {*there, *new} and tree(out)["a-3.jpg.xmp"] == b"y a.jpg.xmp"
    (out / "a-2.xmp").write_text("rated since")
    library.undo()
    assert (tree(root), tree(out)) == (before | {"x/a.xmp": b"rated since"}, there)


def test_the_library_follows_without_reading(library, root, out):
    a, b, _ = write(root, "a.jpg", "b.jpg", "c.jpg")
    (root / "a.jpg.xmp").write_text(RATED)
    library.index(root)
    before = {photo.path: photo for photo in library.photos()}
    library.move(library.plan_move([a], root / "in/side"))
    moved = library.photo(before[a].id)
    assert (moved.path, moved.taken) == (root / "in/side/a.jpg", before[a].taken)
    assert library.move(library.plan_move([b], out)).unindexed == 1
    assert indexed(library) == {moved.path, root / "c.jpg"}
    assert library.index().unchanged == 2
    assert [file.to for file in library.undo().files] == [b]
    library.undo()
    assert indexed(library) == set(before) and library.index().unchanged == 3
    assert library.undo().files == ()


def test_what_must_stay_is_left(library, root, out, tmp_path):
    (owned,) = write(root / "X.photoslibrary/originals/A", "o.jpg")
    linked, edited, late, fine = write(root, "l.jpg", "e.jpg", "n.jpg", "f.jpg")
    library.index(root)
    library.make_album(tmp_path / "album", [linked], link=True)
    shutil.copy(fine, edited)
    plan = library.plan_move([owned, linked, edited, late, fine, root / "gone.jpg"], out)
    assert {file.path.name for file in plan.left} == {"o.jpg", "l.jpg", "e.jpg", "gone.jpg"}
    write(root, "n.xmp")
    assert [file.path for file in library.move(plan).left] == [late]
    assert set(tree(out)) == {"f.jpg"}
    with pytest.raises(InputError, match="Apple Photos"):
        library.plan_move([late], owned.parent)
    fine.write_text("another")
    assert "in the way" in library.undo().left[0].reason and fine.read_text() == "another"
    fine.unlink()
    out.rename(away := tmp_path / "away")
    assert "drive is away" in library.undo().left[0].reason
    away.rename(out)
    assert [file.to for file in library.undo().files] == [fine]


def test_the_trash_is_undone(library, root, trash):
    photo = write(root, "a b%.jpg", "a b%.xmp", "other.jpg")[0]
    library.index(root)
    before = tree(root)
    library.move(library.plan_trash([photo]))
    assert set(tree(trash / "files")) == {"a b%.jpg", "a b%.xmp"} and photo not in indexed(library)
    library.undo()
    assert (tree(root), tree(trash)) == (before, {}) and photo in indexed(library)


class Killed(BaseException):
    pass


class Disk:
    """Drives that can fail or die at any change. A dead process changes nothing more."""

    def __init__(self, monkeypatch, kind):
        self.kind, self.countdown, self.error = kind, None, Killed
        for name in ("link", "rename", "unlink", "fsync"):
            monkeypatch.setattr(os, name, self.watched(name, getattr(os, name)))
        for name in ("settle", "record"):
            monkeypatch.setattr(journal, name, self.watched(name, getattr(journal, name)))

    def watched(self, name, function):
        def call(*arguments, **options):
            if self.countdown is not None and (self.error is Killed or name in dir(os)):
                self.countdown -= 1
                if self.countdown == -1 or (self.countdown < 0 and self.error is Killed):
                    raise self.error
            if name in ("link", "rename"):
                if "two" in self.kind and len({Path(p).parent for p in arguments}) > 1:
                    raise OSError(errno.EXDEV, "another drive")
                if name == "link" and "FAT" in self.kind:
                    raise OSError(errno.EPERM, "no links")
            return None if name == "fsync" else function(*arguments, **options)

        return call

    def stops(self, step, call):
        self.countdown = step
        with suppress(Killed):
            call()
        stopped, self.countdown = self.countdown < 0, None
        return stopped


@pytest.mark.parametrize(
    ("kind", "when"),
    [("one", "move"), ("one FAT", "move, then again"), ("two", "undo"), ("two FAT", "failure")],
)
def test_a_stop_at_any_step_loses_nothing(library, root, out, monkeypatch, kind, when):
    photos = write(root, "a.jpg", "b.jpg", "a.xmp")[:2]
    library.index(root)
    before, disk = tree(root), Disk(monkeypatch, kind)
    if when == "failure":
        disk.error = OSError(errno.ENOSPC, "full")

    def move():
        library.move(library.plan_move(photos, out))

    for step in itertools.count():
        if when == "undo":
            move()
        stopped = disk.stops(step, library.undo if when == "undo" else move)
        assert before.items() <= {*tree(root).items(), *tree(out).items()}
        if when == "move, then again":
            move()
            assert (tree(root), tree(out), indexed(library)) == ({}, before, set())
        if when == "failure":
            assert (root / "a.jpg").exists() == (root / "a.xmp").exists()
        assert not library.undo().left
        assert tree(root) == before and indexed(library) == set(photos)
        assert not [name for name in tree(out) if not name.startswith(".suchlike")]
        if not stopped:
            break
    assert step > 3


@pytest.mark.parametrize(("seconds", "goes"), [(3, True), (60, False)])
def test_a_long_recording_is_no_partner_of_a_photo_of_its_name(library, root, seconds, goes):
    (photo,) = write(root, "IMG_1.jpg")
    header = b"\0\0\0\x1cmvhd" + bytes(12) + (600).to_bytes(4) + (600 * seconds).to_bytes(4)
    (clip := root / "IMG_1.MOV").write_bytes(b"\0\0\0\x0cftypqt  \0\0\0\x24moov" + header)
    assert len(library.plan_trash([photo]).files) == 1 + goes
    assert len(library.plan_trash([clip]).files) == 1 + goes
