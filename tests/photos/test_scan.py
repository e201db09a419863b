import os
import sys

import pytest

from suchlike.errors import InputError
from suchlike.photos.scanning.scan import photo_paths, reaches, walk

pytestmark = pytest.mark.skipif(os.name != "posix", reason="makes links and pipes")


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    return tmp_path / "root"


def make(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"12345")


def found(root, *arguments):
    return sorted(
        os.fsdecode(os.path.join(listing.directory, name))
        for listing in walk(root, *arguments)
        for name, _, _ in listing.photos
    )


def test_photos_are_listed_videos_counted_and_the_rest_passed_over(root):
    photos = ["a.JPG", "b.HeIc", "c.cr3", "folder.jpg/d.png", "trash/e.jpg"]
    hidden = ["._a.JPG", ".trashed-1.jpg", ".git/a.jpg", "x/@eaDir/a.jpg", "$RECYCLE.BIN/a.jpg"]
    make(root, *photos, *hidden, "#recycle/a.jpg", "b.MOV", "c.mp4", "a.JPG.xmp", "jpg", "._b.MOV")
    listings = list(walk(root))
    assert found(root) == photos
    assert [listing.directory for listing in listings] == [b"", b"folder.jpg", b"trash", b"x"]
    assert (b"a.JPG", 5, (root / "a.JPG").stat().st_mtime_ns) in listings[0].photos
    assert (listings[0].videos, listings[0].device) == (2, root.stat().st_dev)
    assert not any(listing.problems or listing.error for listing in listings)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems restrict or change names")
def test_odd_names_are_kept_exactly(root):
    names = ["caf\xe9.jpg", "cafe\u0301.jpg", "a\nb.jpg", "\x1b[2J.jpg", "\udcff/\udce9.jpg"]
    make(root, *names)
    assert found(root) == sorted(names)
    assert found(root, ["caf\xe9*"]) == sorted(names[2:])


def test_links_are_followed_without_loops_or_doubles(root):
    make(root, "real/a.jpg", "../outside/deep/b.jpg", "../beside.jpg", ".store/c.jpg")
    links = {
        "alias": "real",
        "real/self": ".",
        "real/top": "..",
        "up": "..",
        "all": "/",
        "first": "../outside/deep",
        "second": "../outside",
        "third": "../outside",
        "../outside/back": "../root",
        "shown": ".store",
        "file.jpg": "real/a.jpg",
    }
    for name, target in links.items():
        (root / name).symlink_to(target)
    assert found(root) == ["file.jpg", "first/b.jpg", "real/a.jpg", "shown/c.jpg"]


def test_what_only_looks_like_a_photo_is_a_problem(root):
    os.mkfifo(root / "pipe.jpg")
    os.mkfifo(root / "pipe")
    for name, target in {"gone.jpg": "no", "loop.jpg": "loop.jpg", "drive": "/no/drive"}.items():
        (root / name).symlink_to(target)
    (listing,) = walk(root)
    problems = dict(listing.problems)
    assert set(problems) == {b"pipe.jpg", b"gone.jpg", b"loop.jpg"}
    assert "missing" in problems[b"gone.jpg"]
    assert (listing.photos, listing.unreachable) == ([], [b"drive"])


def test_an_unreadable_folder_is_reported_and_the_walk_goes_on(root, monkeypatch):
    make(root, "locked/a.jpg", "open/b.jpg")

    def scandir(path, scandir=os.scandir):  # Permissions would not stop a test run as root.
        if os.fsencode(path).rstrip(b"/").endswith(b"locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert [listing.error for listing in walk(root)] == [None, "permission denied", None]
    assert found(root) == ["open/b.jpg"]
    with pytest.raises(InputError, match="locked: permission denied"):
        photo_paths(root / "locked")


TREE = ["[old]/e.jpg", "a.PNG", "drafts/b.jpg", "trip/d.jpg", "trip/drafts/c.jpg"]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("*.png", "ebdc"),
        ("drafts", "ead"),
        ("drafts/", "ead"),
        ("a.png/", "eabdc"),
        ("/drafts", "eadc"),
        ("./drafts", "eadc"),
        ("trip/drafts", "eabd"),
        ("trip/*", "eab"),
        ("*/drafts/*", "ead"),
        ("**/drafts/**", "ead"),
        ("[old]", "abdc"),
        ("{root}/trip", "eab"),
    ],
)
def test_exclude(root, pattern, left):
    make(root, *TREE)
    assert "".join(name[-5] for name in found(root, [pattern.format(root=root)])) == left


def test_a_partial_walk_agrees_with_the_whole(root):
    make(root, *TREE)
    (root / "trip/alias").symlink_to("../drafts")
    assert found(root, ["trip/drafts"], b"trip") == ["trip/d.jpg"]
    assert reaches(b"") and reaches(b"trip/drafts", ["/drafts"])
    assert not any(reaches(name, ["drafts"]) for name in (b"a/drafts/b", b".a/b", b"a/@eaDir"))


def test_photo_paths(root, monkeypatch):
    make(root, *TREE, "notes.txt")
    monkeypatch.chdir(root)
    assert photo_paths("trip") == [root / "trip/d.jpg", root / "trip/drafts/c.jpg"]
    assert photo_paths("notes.txt") == [root / "notes.txt"]
    with pytest.raises(InputError, match="nothing: no such file"):
        photo_paths("nothing")
