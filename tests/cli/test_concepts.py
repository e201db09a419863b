"""teach, concepts, classify and tag."""

import os
import shlex
import shutil

import lxml.html
import pytest


def sections(path):
    page = lxml.html.fromstring(path.read_bytes())
    return {s.find("h2").text.strip(): s.xpath(".//a/@title") for s in page.xpath("//section")}


def test_teaching_and_correcting(cli, taught, photos, tmp_path):
    cli("teach", "red", photos["red"][4], "--not", photos["pink"][0], "--strictness", 0.5)
    (shown,) = cli("concepts", "show", "red", "--json").rows
    assert [example["negative"] for example in shown["examples"]].count(True) == 1
    first = shown["examples"][0]["id"]
    ran = cli("teach", "red", "--remove", first, "--remove", photos["red"][1])
    assert "3 examples and 1 negative" in ran.err
    listed = {row["name"]: row for row in cli("concepts", "--json").rows}
    assert (listed["red"]["examples"], listed["red"]["strictness"]) == (3, 0.5)
    assert "NAME comes first" in cli("teach", *photos["red"][:2], status=2).err

    shutil.rmtree(photos["red"][0].parent)
    cli("find", "--concept", "red", "--html", tmp_path / "a.html", "--paths")
    page = lxml.html.fromstring((tmp_path / "a.html").read_bytes())
    assert len(page.xpath("//section[1]//img")) == 3


def test_a_concepts_life(cli, photos, folder, tmp_path):
    cli("teach", "--from", folder)
    assert sorted(cli("concepts").paths) == sorted(photos)
    cli("concepts", "rename", "red", "=röt/猫")
    assert "\n'=röt/猫," in cli("concepts", "--csv").text
    cli("concepts", "export", "=röt/猫", tmp_path / "whole")
    cli("concepts", "export", "=röt/猫", "--out", tmp_path / "bare", "--no-pixels")
    assert (tmp_path / "bare").stat().st_size < (tmp_path / "whole").stat().st_size
    cli("concepts", "import", tmp_path / "whole", status=1)
    cli("concepts", "import", tmp_path / "whole", "--replace")
    cli("concepts", "import", tmp_path / "bare", "--name", "again")
    cli("concepts", "forget", "blue", "unknown", status=1)
    cli("concepts", "forget", "blue", "green", "cyan", "pink", "yellow")
    assert cli("concepts", "refresh").err.count("Refreshed") == 2
    assert sorted(cli("concepts").paths) == ["=röt/猫", "again"]


def test_classify(cli, taught, photos, folder, tmp_path):
    dataset, gallery = tmp_path / "dataset", tmp_path / "a.html"
    rows = cli(
        "classify", folder, "--json", "--copy-to", dataset, "--html", gallery, "--paths"
    ).rows
    assert all(
        list(row) == ["path", "concept", "score", "runner_up", "probability"] for row in rows
    )
    answer = {row["path"]: row["concept"] for row in rows}
    assert len(answer) == 48
    assert [answer[str(photos[c][0])] for c in ("red", "blue", "green")] == ["red", "blue", None]
    assert cli("classify", folder).paths == [path for path in answer if answer[path]]
    assert sorted(os.listdir(dataset)) == ["blue", "red"]
    for concept in ("red", "blue"):
        paths = sorted(path for path in answer if answer[path] == concept)
        assert len(os.listdir(dataset / concept)) == len(paths)
        assert sorted(sections(gallery)[concept]) == paths
    assert str(photos["green"][0]) in sections(gallery)["None of these"]
    forced = cli("classify", folder / "red", "--always", "--concept", "blue", "--json").rows
    assert {row["concept"] for row in forced} == {"blue"}


def test_tag_lists_every_photo_in_json_and_the_matches_elsewhere(cli, taught, folder, tmp_path):
    (folder / "bad.jpg").write_bytes(b"no picture")
    ran = cli("tag", "--in", folder, "--json", "--html", tmp_path / "a.html", "--paths")
    assert "bad.jpg" in ran.err
    assert len(ran.rows) == 48
    matched = [row for row in ran.rows if row["matches"]]
    assert 8 <= len(matched) < 48
    assert all(
        list(tag) == ["concept", "score", "probability"]
        for row in matched
        for tag in row["matches"]
    )
    assert cli("tag").paths == [row["path"] for row in matched]
    assert cli("tag", "--csv").text.splitlines()[0] == "path,concept,score,probability"
    assert sorted(cli("tag", "red").paths) == sorted(sections(tmp_path / "a.html")["red"])
    assert not list(folder.rglob("*.xmp"))


@pytest.mark.parametrize("short", [[], ["--short-names"]])
def test_sidecars_there_and_back(cli, taught, photos, folder, tmp_path, short):
    def written():
        return {str(path): path.stat().st_mtime_ns for path in folder.rglob("*.xmp")}

    planned = cli("tag", "--in", folder, "--xmp", "--dry-run", *short).paths
    assert written() == {}
    cli("tag", "--in", folder, "--xmp", *short)
    first, sidecar = written(), folder / ("red/0.xmp" if short else "red/0.jpg.xmp")
    assert sorted(first) == sorted(planned)
    assert "No sidecar was changed" in cli("tag", "--xmp", *short).err
    assert written() == first

    cli("concepts", "rename", "red", "crimson")
    cli("tag", "blue", "--xmp")
    assert "suchlike|red" in sidecar.read_text()
    cli("tag", "--xmp")
    assert "suchlike|crimson" in sidecar.read_text()
    assert "suchlike|red" not in sidecar.read_text()

    cli("tag", "crimson", "--untag")
    assert not sidecar.exists()
    assert written()
    cli("tag", "--untag", "--in", folder, "--library", tmp_path / "unused")
    assert written() == {}
    assert not (tmp_path / "unused").exists()


def test_sidecar_problems(cli, taught, folder, monkeypatch):
    (folder / "red/0.jpg.xmp").write_text("broken")
    with monkeypatch.context() as patch:
        patch.setattr(
            "suchlike.actions.sidecars.planning._why_unwritable",
            lambda path: "its folder is read-only",
        )
        assert "could not be written" in cli("tag", "--xmp", status=1).err
    assert f"Left {folder}/red/0.jpg.xmp alone" in cli("tag", "--xmp", status=1).err
    assert (folder / "red/1.jpg.xmp").exists()


def test_more_photos_after_a_flag_that_takes_one_are_refused(cli, taught, photos, folder):
    a, b, c = photos["pink"][:3]
    cli("teach", "--none", a, b)
    for call in (
        ["find", a, "--not", b, c],
        ["find", "--concept", "red", f"--not={b}", c],
        ["teach", "new", a, "--not", b, c, "--strictness", 0.5],
        ["teach", "red", "--remove", 1, 2],
        ["teach", "--none", "--remove", a, b],
        ["find", a, "--in", folder / "blue", folder / "red"],
        ["find", "--in", folder / "blue", folder / "red", "--only", "photos"],
        ["find", "--name", a, b, c],
        ["find", a, "--move-to", folder / "blue", folder / "red"],
        ["find", a, "--in", folder / "red", folder / "blue"],
        ["find", "--in", folder / "red", folder.parent, a],
        ["find", "--name", "*.png", "*.jpg"],
        ["find", "--place", "New", "York"],
        ["teach", "new", "--text", "red", "kayak"],
        ["index", "--exclude", folder / "blue", folder / "red", folder],
        ["index", "--exclude", folder / "red", folder / "blue"],
        ["index", "--exclude", "*.png", folder / "red", folder],
        ["index", "--exclude", "*.png", "*.gif", folder],
        ["index", folder / "red", "--exclude", "Screenshots", folder / "blue"],
    ):
        assert "Nothing was changed" in cli(*call, status=2).err
    assert cli("concepts").paths == ["blue", "red"]
    assert len(cli("concepts", "show", "--none").paths) == 2


def test_an_argument_may_follow_a_flag_where_that_has_one_meaning(cli, taught, photos, folder):
    a, b = photos["green"][:2]
    cli("find", "--not", a, "--", b)
    cli("find", "--in", folder / "blue", folder / "red")
    cli("find", "--in", folder, a, b)
    cli("find", "--in", folder, folder / "red", a)
    cli("find", "--concept", "red", folder / "green")
    cli("index", "--exclude", "*.png", folder)
    cli("index", "--exclude", "*.png", folder / "red", folder / "blue")
    assert "1 negative" in cli("teach", "--not", a, "red").err


@pytest.mark.parametrize(("flag", "sizes"), [("--not", (1, 3)), ("--remove", (1, 0))])
def test_the_refusal_gives_both_spellings(cli, taught, photos, flag, sizes):
    def size():
        (row,) = [row for row in cli("concepts", "--json").rows if row["name"] == "red"]
        return row["examples"], row["negatives"]

    told = cli("teach", "red", flag, *photos["red"][:3], status=2).err
    assert "Nothing was changed" in told and size() == (4, 0)
    all_of_them, first_only = (shlex.split(line) for line in told.splitlines() if line[0] == " ")
    cli(*all_of_them[1:])
    assert size() == sizes
    cli("teach", "red", photos["red"][0])
    cli(*first_only[1:])
    assert size() == (3, int(flag == "--not"))


def test_words_that_lack_their_quotes_are_shown_with_them(cli):
    told = cli("find", "--text", "dog", "on", "a", "sofa", "--top", 3, status=2).err
    assert "suchlike find --text 'dog on a sofa' --top 3" in told


def test_a_box_is_not_taken_for_a_name(cli, photos):
    boxes = [f"{path}#xywh=0,0,40,40" for path in photos["red"][:2]]
    assert "NAME comes first" in cli("teach", *boxes, status=2).err


def test_tags_of_the_last_forgotten_concept_lead_to_untag(cli, taught):
    cli("concepts", "forget", "red", "blue")
    assert "--untag" in cli("tag", "--xmp", status=1).err
