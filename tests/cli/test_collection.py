"""index, folders, status, settings and embed."""

import shutil

import numpy as np


def test_index_counts_and_names_what_it_left_out(cli, photos, folder):
    (folder / "bad.jpg").write_bytes(b"no picture")
    for name in ("a.mov", "b.mp4"):
        (folder / name).write_bytes(b"video")
    ran = cli("index", folder, "--json")
    (report,) = ran.rows
    (skipped,) = report.pop("skipped")
    assert report == {"added": 48, "changed": 0, "moved": 0, "removed": 0, "unchanged": 0}
    assert skipped["path"] == str(folder / "bad.jpg")
    assert ran.err.splitlines() == [
        f"Skipped {skipped['path']}: {skipped['reason']}",
        "Passed over 2 videos.",
    ]
    photos["red"][0].unlink()
    photos["red"][1].rename(folder / "moved.jpg")
    assert cli("index").text == "0 added, 0 changed, 1 moved, 1 removed, 46 unchanged, 1 skipped\n"
    assert f"{skipped['path']}: {skipped['reason']}" in cli("status").text
    (status,) = cli("status", "--json").rows
    assert (status["photos"], status["videos"], status["skipped"]) == (47, 2, [skipped])


def test_patterns_are_remembered_until_cleared(cli, folder):
    cli("index", folder, "--exclude", "red", "--exclude", "0.jpg")
    cli("index", folder)
    listed = {"path": str(folder), "photos": 35, "away": False, "exclude": ["red", "0.jpg"]}
    assert cli("folders", "--json").rows == [listed]
    cli("index", folder, "--exclude", "")
    assert cli("folders", "--json").rows == [{**listed, "photos": 48, "exclude": []}]


def test_a_folder_that_moved_is_away_until_relocated(cli, folder, tmp_path, encoder):
    cli("index", folder)
    encoder.seen.clear()
    shutil.move(folder, tmp_path / "elsewhere")
    assert "kept" in cli("index").err
    assert "away" in cli("status").text
    cli("folders", "relocate", folder, tmp_path / "elsewhere")
    assert cli("index", "--json").rows[0]["unchanged"] == 48
    assert encoder.seen == []


def test_embed_writes_exactly_the_file_named(cli, photos, folder, tmp_path):
    (folder / "red/bad.jpg").write_bytes(b"no picture")
    assert "bad.jpg" in cli("embed", folder / "red", "--out", tmp_path / "vectors").err
    with np.load(tmp_path / "vectors") as arrays:
        assert list(arrays["paths"]) == list(map(str, photos["red"]))
        assert arrays["vectors"].shape == (8, 64)
        assert np.allclose(np.linalg.norm(arrays["vectors"], axis=1), 1)
    assert cli("folders").paths == []
    cli("embed", folder / "red/bad.jpg", "--out", tmp_path / "none.npz", status=1)
    assert not (tmp_path / "none.npz").exists()


def test_settings_are_kept(cli, folder):
    cli("index", folder / "red", "--normalisation", "l1")
    assert "500 MB" in cli("settings", "--zoom-cache-limit", "500MB").text
    (settings,) = cli("settings", "--json").rows
    assert (settings["normalisation"], settings["zoom_cache_limit"]) == ("l1", 500_000_000)
    assert cli("settings", "--normalisation", "l2", "--json").rows[0]["normalisation"] == "l2"
    assert cli("settings", "--encoder", "hog", "--json").rows[0]["encoder"] == "hog"


def test_exclude_takes_a_path_as_the_shell_completes_it(cli, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    assert cli("index", "photos", "--exclude", "photos/red/", "--json").rows[0]["added"] == 40
