import os

import pytest


def test_classify_counts_every_concept_and_keeps_its_folders_true(cli, taught, photos, tmp_path):
    out, batch = tmp_path / "sorted", [*photos["red"][:2], photos["green"][0]]
    ran = cli("classify", *batch, "--link-to", out, "--with-none")
    assert ran.err.splitlines()[-3:] == ["  0  blue", "  2  red", "  1  none of these"]
    assert sorted(os.listdir(out)) == ["_none", "red"]
    cli("teach", "green", *photos["green"][:3])
    assert "holds 1 stale entry" in cli("classify", *batch, "--link-to", out).err
    assert "Removed 1 stale entry" in cli("classify", *batch, "--link-to", out, "--sync").err
    assert sorted(os.listdir(out)) == ["green", "red"]


def test_find_syncs_its_album_and_hands_on_a_gallery(cli, taught, tmp_path):
    album, gallery = tmp_path / "album", tmp_path / "a.html"
    cli("find", "--concept", "red", "--top", 5, "--copy-to", album)
    cli("find", "--concept", "red", "--top", 2, "--copy-to", album, "--sync")
    assert len(os.listdir(album)) == 2
    cli("find", "--concept", "red", "--html", gallery, "--no-paths")
    assert tmp_path.name not in gallery.read_text()


@pytest.mark.parametrize("flag", ["--sync", "--no-paths", "--with-none"])
def test_a_flag_that_would_do_nothing_is_refused(cli, flag):
    assert f"{flag} needs" in cli("classify", "inbox", flag, status=2).err


def test_audit(cli, photos, folder, tmp_path):
    misfiled = photos["red"][0].rename(folder / "blue/misfiled.jpg")
    ran = cli("audit", folder, "--json", "--html", tmp_path / "a.html")
    first = ran.rows[0]
    assert first == {
        "path": str(misfiled),
        "label": "blue",
        "suggested": "red",
        "score": first["score"],
    }
    assert "Checked 48 photos in 6 classes" in ran.err
    assert "more like red" in (tmp_path / "a.html").read_text()
