"""Albums and class folders stay true, and lose nothing that is not ours to remove."""

import shutil

import pillow_heif
import pytest
from fakes import picture

both_ways = pytest.mark.parametrize("link", [False, True])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def names(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


@both_ways
def test_an_album_counts_stale_entries_and_sync_removes_only_those(library, photos, out, link):
    red = photos["red"]
    out.mkdir()
    shutil.copy(red[3], out / "3.jpg")
    (out / "4.jpg").symlink_to(red[4])
    library.make_album(out, red[:5] if link else red[:4], link=link)
    (out / "notes.txt").write_text("mine")
    report = library.make_album(out, red[:1], link=link)
    assert (report.stale, report.removed, len(names(out))) == (2, 0, 6)
    report = library.make_album(out, red[:1], link=link, sync=True)
    assert (report.stale, report.removed) == (0, 2)
    assert names(out) == ["0.jpg", "3.jpg", "4.jpg", "notes.txt"]
    assert all(path.is_file() for path in red)


@both_ways
def test_a_photo_ends_in_one_class_folder_and_earlier_batches_stay(
    library, photos, out, tmp_path, link
):
    a, b, c, d = photos["red"][:4]
    pillow_heif.from_pillow(picture("blue")).save(phone := tmp_path / "phone.heic")
    library.make_class_folders(out, {d: "cat"}, link=link)
    library.make_class_folders(out, {a: "cat", b: "dog", c: "cat", phone: "dog"}, link=link)
    later = {a: "bird", b: None, c: "cat", phone: "bird"}
    assert library.make_class_folders(out, later, link=link).stale == 3
    assert library.make_class_folders(out, later, link=link, sync=True).removed == 3
    assert names(out) == ["bird/0.jpg", "bird/phone.jpg", "cat/2.jpg", "cat/3.jpg"]
    assert not (out / "dog").exists()
    library.make_class_folders(out, later, link=link, with_none=True)
    assert names(out / "_none") == ["1.jpg"]


def test_a_last_copy_and_an_edited_one_are_never_removed(library, photos, out):
    gone, changed, edited = photos["red"][:3]
    library.make_album(out, [gone, changed, edited])
    gone.unlink()
    picture("blue").save(changed)
    picture("green").save(out / edited.name)
    report = library.make_album(out, [], sync=True)
    assert (report.removed, report.last_copies, len(names(out))) == (0, 2, 3)


def test_a_copy_that_the_original_now_links_to_is_not_removed(library, photos, out):
    photo = photos["red"][0]
    library.make_album(out, [photo])
    photo.unlink()
    photo.symlink_to(out / photo.name)
    assert library.make_album(out, [], sync=True).last_copies == 1
    assert photo.is_file()


@both_ways
def test_what_the_user_moved_is_neither_removed_nor_put_back(library, photos, out, link):
    a, b = photos["red"][:2]
    library.make_class_folders(out, {a: "cat", b: "dog"}, link=link)
    (out / "cat/0.jpg").rename(out / "dog/renamed.jpg")
    namesake = photos["blue"][0]
    for _ in range(2):
        answers = {a: "cat", b: "dog", namesake: "cat"}
        assert library.make_class_folders(out, answers, link=link, sync=True).moved == 1
        assert names(out / "dog") == ["1.jpg", "renamed.jpg"]
        assert [path.read_bytes() for path in (out / "cat").iterdir()] == [namesake.read_bytes()]


@both_ways
def test_entries_follow_a_batch_that_was_renamed(library, photos, out, tmp_path, link):
    library.make_class_folders(out, dict.fromkeys(photos["red"][:2], "cat"), link=link)
    new = (tmp_path / "photos/red").rename(tmp_path / "new")
    answers = {new / "0.jpg": "cat", new / "1.jpg": "dog"}
    library.make_class_folders(out, answers, link=link, sync=True)
    assert names(out) == ["cat/0.jpg", "dog/1.jpg"]
    assert (out / "cat/0.jpg").is_file()


@both_ways
def test_class_folders_inside_the_batch_do_not_feed_on_themselves(library, photos, out, link):
    photo = photos["red"][0]
    library.make_class_folders(out, {photo: "cat"}, link=link)
    library.make_class_folders(out, {out / "cat/0.jpg": "dog", photo: "dog"}, link=link, sync=True)
    assert names(out) == ["dog/0.jpg"]
    assert (out / "dog/0.jpg").read_bytes() == photo.read_bytes()


def test_a_stopped_run_still_knows_its_entries(library, photos, out):
    def stop(progress):
        if progress.done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        library.make_album(out, photos["red"], progress=stop)
    assert library.make_album(out, [], sync=True).removed == 3
