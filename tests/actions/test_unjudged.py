"""A photo that could not be judged is not a photo that no longer matches."""

import os
import shutil
from dataclasses import replace

import pytest
from fakes import write_photos
from zoom_scenes import write_survey

from suchlike import Example
from suchlike.library.scoring.words.reading import Reading


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_links_outlast_a_zoom_while_their_drive_is_away(library, tmp_path, out):
    survey = write_survey(tmp_path / "drive", 6)
    write_photos(tmp_path / "home", 2, ["green"])
    library.index(tmp_path / "drive", tmp_path / "home")
    library.teach("red", [Example(*thing) for thing in survey.things["red"][:2]], zoom=1)
    linked = library.make_album(out, library.find(concept="red"), link=True).added
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    results = library.find(concept="red")
    for photos in (results, list(results)):
        report = library.make_album(out, photos, link=True, sync=True)
        assert (report.removed, report.unjudged) == (0, linked) and linked


def test_sync_keeps_what_is_stopped_or_unreadable_and_removes_the_rest(library, photos, out):
    red, root = photos["red"], photos["red"][0].parents[1]
    library.make_album(out, red[:4], link=True)
    red[0].write_bytes(b"damaged")
    red[1].unlink()
    results = library.find(photos["blue"][:3], within=root, top=3)
    assert (
        library.make_album(out, replace(results, partial=True), link=True, sync=True).removed == 0
    )
    report = library.make_album(out, results, link=True, sync=True)
    assert (report.removed, report.unjudged) == (3, 1)
    assert (out / "0.jpg").readlink() == red[0]


def test_class_folders_keep_the_links_of_a_card_that_is_out(library, photos, out, tmp_path):
    card, (a, b) = photos["red"][0].parent, photos["blue"][:2]
    library.make_class_folders(out, {card / "0.jpg": "cat", b: "cat"}, link=True)
    shutil.move(card, tmp_path / "unplugged")
    card.mkdir()
    b.unlink()
    report = library.make_class_folders(out, {a: "dog"}, link=True, sync=True)
    assert (report.removed, report.unjudged, os.listdir(out / "cat")) == (1, 1, ["0.jpg"])


def test_a_photo_unread_for_words_keeps_its_tag_and_its_link(
    library, words, photos, out, tmp_path, monkeypatch
):
    root = tmp_path / "photos"
    library.index(root)
    library.teach("reds", photos["red"][:4])
    library.tag(xmp=True)
    linked = library.make_album(out, library.find(concept="reds"), link=True).added
    tagged = sorted(root.rglob("*.xmp"))
    assert linked and tagged
    monkeypatch.setattr(Reading, "read_for", lambda *_: None)  # As if none looked promising.
    library.teach("reds", text="red", remove=photos["red"][:4])
    results = library.find(concept="reds")
    assert results.unread == 48
    assert library.make_album(out, results, link=True, sync=True).unjudged == linked
    assert library.tag(xmp=True).sidecars == ()
    assert sorted(root.rglob("*.xmp")) == tagged


def test_copies_take_the_place_of_our_links(library, photos, out):
    red = photos["red"][:2]
    before = red[0].stat()
    library.make_album(out, red, link=True)
    assert library.make_album(out, red).added == 2
    assert library.make_album(out, red, link=True, sync=True).present == 2
    assert sorted((p.name, p.is_symlink()) for p in out.iterdir()) == [(p.name, False) for p in red]
    assert red[0].stat().st_ino == before.st_ino


def test_links_outlast_a_linked_folder_that_is_empty(library, photos, out, tmp_path):
    (drive := tmp_path / "drive").mkdir()
    photo = shutil.copy(photos["red"][0], drive)
    (link := tmp_path / "photos/linked").symlink_to(drive)
    library.make_album(out, [link / "0.jpg"], link=True)
    os.remove(photo)
    results = library.find(photos["blue"][:3], within=link.parent, top=3)
    report = library.make_album(out, results, link=True, sync=True)
    assert (report.removed, report.unjudged) == (0, 1)
