"""The JSON API, as a script uses it."""

import csv
import io
import os
import re
import sys
import time
import zipfile

import pytest
from fakes import picture
from PIL import Image


def examples(ids):
    return [{"photo": photo} for photo in ids]


def test_the_routes_are_the_promised_ones(api):
    paths = api.read("/openapi.json")["paths"]
    routes = {path.removeprefix("/api/v1"): " ".join(sorted(paths[path])) for path in paths}
    assert routes == {
        "/status": "get",
        "/folders": "delete get",
        "/index": "delete post",
        "/directories": "get",
        "/timeline": "get",
        "/photos/{id}": "get",
        "/photos/{id}/picture": "get",
        "/photos/{id}/video": "get",
        "/uploads": "post",
        "/uploads/{id}": "get",
        "/uploads/{id}/picture": "get",
        "/search": "post",
        "/search/list": "post",
        "/words": "get",
        "/search/{id}/list": "get",
        "/groups": "get post",
        "/duplicates": "get post",
        "/duplicates/{id}/sets/{number}": "patch",
        "/duplicates/{id}/sets/{number}/ignored/{photo}": "delete post",
        "/duplicates/{id}/trash": "post",
        "/concepts/file": "get post",
        "/backup": "get post",
        "/concepts": "delete get patch post",
        "/concepts/picture": "get",
        "/sidecars/preview": "post",
        "/sidecars/write": "post",
        "/jobs/{id}": "delete get",
        "/jobs/{id}/current": "get",
        "/notices/{number}": "delete",
        "/boxes": "get",
        "/photos/{id}/boxes": "post",
        "/search/{id}/boxes": "post",
        "/search/ids": "post",
        "/search/{id}/ids": "get",
        "/destinations": "get",
        "/zip": "post",
        "/zip/{id}": "get",
        "/copies": "post",
        "/moves": "post",
        "/moves/preview": "post",
        "/moves/undo": "post",
        "/outliers": "get post",
        "/bursts": "get post",
        "/suggestions": "get",
        "/duplicates/{id}/sets/{number}/merge": "post",
    }


def test_index_list_and_remove_a_folder(api, photos):
    folder = photos["red"][0].parent
    (folder / "broken.jpg").write_bytes(b"no photo")
    report = api.result("/index", folder=str(folder))
    assert report["added"] == 8
    [skipped] = api.read("/status")["skipped"]
    assert skipped["path"] == str(folder / "broken.jpg") and skipped["reason"]
    [listed] = api.read("/folders")["folders"]
    assert (listed["path"], listed["photos"]) == (str(folder), 8)
    assert api.result("/index")["unchanged"] == 8
    assert api.delete("/folders", params={"folder": listed["uri"]}).status_code == 204
    assert not any(api.read("/timeline").values())


def test_the_timeline_is_newest_first_with_its_days(api, library, ids):
    timeline = api.read("/timeline")
    assert timeline["ids"] == [photo for colour in ids.values() for photo in colour][::-1]
    days = [day["date"] for day in timeline["days"] for _ in range(day["photos"])]
    assert days == [photo.taken.date().isoformat() for photo in library.photos()]


def test_indexing_can_be_stopped_and_resumed_and_the_server_answers_meanwhile(api, encoder, photos):
    folder = str(photos["red"][0].parents[1])
    encoder.hold(after=2)
    job = api.send_json("/index", folder=folder)
    assert encoder.waiting.wait(60)
    assert api.read("/folders")["indexing"]["state"] == "running"
    assert api.read("/concepts") == []
    api.delete(f"/jobs/{job['id']}")
    encoder.release()
    assert api.end_of(job)["state"] == "stopped"
    assert api.read("/status")["photos"] < 48
    api.result("/index", folder=folder)
    assert api.read("/status")["photos"] == 48


def test_the_chooser_names_folders_and_never_files(api, tmp_path):
    for name in ("b", "A", ".hidden"):
        (tmp_path / "top" / name).mkdir(parents=True)
    (tmp_path / "top/diary.txt").touch()
    listing = api.read("/directories", folder=str(tmp_path / "top"))
    assert [folder["name"] for folder in listing["folders"]] == ["A", "b"]
    assert listing["trail"][-2]["path"] == str(tmp_path)
    assert api.read("/directories")["places"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_is_shown_and_can_be_chosen(api, photos, tmp_path):
    (tmp_path / "top").mkdir()
    photos["red"][0].parent.rename(tmp_path / "top" / os.fsdecode(b"caf\xe9 #1?"))
    [folder] = api.read("/directories", folder=str(tmp_path / "top"))["folders"]
    assert folder["name"] == "caf\ufffd #1?"
    assert api.result("/index", folder=folder["uri"])["added"] == 8
    asked = examples(api.read("/timeline")["ids"][:2])
    assert "caf\ufffd" in api.send_json("/search", examples=asked)["results"][0]["photo"]["path"]
    assert api.post("/search/list", json={"examples": asked}).status_code == 200
    assert "caf\ufffd" in api.result("/concepts", name="c", examples=asked)["examples"][0]["path"]


def test_search_gives_what_the_library_gives(api, library, ids, photos):
    asked = {"examples": examples(ids["red"][:2]), "negatives": examples(ids["pink"][:1])}
    found = api.send_json("/search", **asked, strictness=-0.3, top=20, questions=3)
    own = library.find(
        photos["red"][:2], negatives=photos["pink"][:1], strictness=-0.3, top=20, questions=3
    )
    shown = [(m["photo"]["id"], m["score"], m["match"], m["example"]) for m in found["results"]]
    assert shown == [(m.photo.id, m.score, m.match, m.example) for m in own]
    assert [m["photo"]["id"] for m in found["questions"]] == [m.photo.id for m in own.questions]
    assert (found["match_count"], found["searched"]) == (own.match_count, 48)

    rest = api.send_json("/search", **asked, strictness=-0.3, top=20, offset=15)
    assert rest["results"] == found["results"][15:]

    listed = api.post("/search/list", json={**asked, "strictness": -0.3}).text
    paths = [row["path"] for row in csv.DictReader(io.StringIO(listed))]
    assert len(paths) == own.match_count
    assert paths[:2] == [str(match.path) for match in own[:2]]


def test_mistakes_get_a_plain_message(api, ids, tmp_path):
    red = ids["red"][0]
    for route, body, status, words in (
        ("/index", {"folder": str(tmp_path / "nowhere")}, 404, "no folder"),
        ("/index", {"folder": "Pictures"}, 400, "whole path"),
        ("/index", {"folder": "/a\0b"}, 400, "whole path"),
        ("/search", {}, 400, "example"),
        ("/search", {"concept": "unknown"}, 404, "unknown"),
        ("/search", {"concept": "unknown", "background": True}, 404, "unknown"),
        ("/concepts", {"name": "unknown"}, 404, "unknown"),
        ("/sidecars/preview", {"concepts": ["unknown"]}, 404, "unknown"),
        ("/search", {"examples": [{"photo": True}]}, 422, "photo"),
        ("/search", {"examples": [{"photo": red}], "top": True}, 422, "top"),
        ("/concepts", {"name": "c", "zoom": True}, 422, "zoom"),
        ("/search", {"examples": [{"photo": 9999}]}, 404, "no longer"),
        ("/search", {"examples": [{"photo": red, "box": [900, 0, 20, 20]}]}, 400, "box"),
        ("/search", {"examples": [{"photo": red}], "strictness": 2}, 422, "strictness"),
        ("/sidecars/write", {"preview": "none"}, 404, "again"),
    ):
        answer = api.post(route, json=body)
        assert answer.status_code == status and words in answer.json()["detail"], answer.text
    json = {"Content-Type": "application/json"}
    for content in (b"{", b'{"strictness": NaN}', b'{"concept": "\\udc80"}', b"\xff"):
        assert api.post("/search", content=content, headers=json).status_code in (400, 422)
    assert api.get("/directories", params={"folder": "file://[x"}).status_code == 400
    if sys.platform != "win32":  # There a name can have half of a surrogate pair.
        lone = api.post("/index", content=b'{"folder": "/\\ud800"}', headers=json)
        assert lone.status_code == 400
    failed = api.end_of(api.send_json("/sidecars/preview"))
    assert failed["state"] == "failed" and "no concepts" in failed["error"]


def test_what_a_url_names_and_is_not_there_is_404(api, tmp_path):
    concept, folder = {"name": "unknown"}, {"folder": str(tmp_path / "nowhere")}
    for answer in (
        api.delete("/concepts", params=concept),
        api.patch("/concepts", params=concept, json={"name": "new"}),
        api.get("/concepts/picture", params={**concept, "example": 1}),
        api.delete("/folders", params=folder),
        api.get("/directories", params=folder),
    ):
        assert answer.status_code == 404, answer.request


def test_a_body_with_no_required_field_may_be_left_out(api):
    for route in ("/index", "/sidecars/preview"):
        assert api.post(route).status_code == 202


def test_a_concept_of_any_name_is_taught_edited_renamed_and_deleted(api, ids):
    name = "../a/b?c#d 犬"
    lesson = {"examples": examples(ids["red"][:3]), "negatives": examples(ids["pink"][:1])}
    taught = api.result("/concepts", name=name, **lesson, strictness=0.2, zoom=0)
    assert [example["negative"] for example in taught["examples"]] == [False] * 3 + [True]
    first = taught["examples"][0]["id"]
    picture = api.get("/concepts/picture", params={"name": name, "example": first})
    assert picture.content.startswith(b"\xff\xd8")
    assert len(api.result("/concepts", name=name, remove=[first])["examples"]) == 3
    assert api.result("/concepts", name=name)["strictness"] == 0.2
    api.patch("/concepts", params={"name": name}, json={"name": ".."}).raise_for_status()
    assert [concept["name"] for concept in api.read("/concepts")] == [".."]
    assert api.send_json("/search", concept="..")["results"][0]["photo"]["id"] in ids["red"]
    api.delete("/concepts", params={"name": ".."}).raise_for_status()
    assert api.read("/concepts") == []


def test_the_sidecars_written_are_those_shown_whatever_is_taught_since(api, ids, photos, tmp_path):
    api.result("/concepts", name="red", examples=examples(ids["red"][:4]))
    unreadable = photos["red"][0].with_suffix(".jpg.xmp")
    unreadable.write_text("<broken")
    preview = api.end_of(api.send_json("/sidecars/preview"))
    shown = preview["result"]["changes"]
    assert [change["sidecar"] for change in shown if change["problem"]] == [str(unreadable)]
    assert list(tmp_path.rglob("*.xmp")) == [unreadable]

    api.result("/concepts", name="blue", examples=examples(ids["blue"][:4]))
    assert api.result("/sidecars/write", preview=preview["id"])["changes"] == shown
    assert {str(path) for path in tmp_path.rglob("*.xmp")} == {c["sidecar"] for c in shown}
    assert len(shown) >= 4 and unreadable.read_text() == "<broken"
    assert not any("blue" in path.read_text() for path in tmp_path.rglob("*.xmp"))


def test_a_new_zoom_stops_the_one_before(api, encoder, few_ids):
    ids = few_ids
    encoder.hold()
    first = api.send_json(
        "/search",
        zoom=4,
        background=True,
        examples=[{"photo": ids["red"][0], "box": [0, 0, 40, 40]}],
    )
    assert encoder.waiting.wait(60)
    second = api.send_json(
        "/search",
        zoom=4,
        background=True,
        examples=[{"photo": ids["blue"][0], "box": [0, 0, 40, 40]}],
    )
    assert api.get(f"/search/{second['id']}/list").status_code == 409
    encoder.release()
    superseded = api.end_of(first)
    assert superseded["state"] == "stopped" or superseded["result"]["partial"]
    found = api.end_of(second)["result"]
    assert not found["partial"] and all(match["box"] for match in found["results"])
    rows = list(csv.DictReader(io.StringIO(api.get(f"/search/{second['id']}/list").text)))
    assert [row["box"] for row in rows] == [",".join(map(str, m["box"])) for m in found["results"]]


def test_a_search_is_limited_to_a_folder_or_to_dates(api, ids, photos):
    asked = {"examples": examples(ids["red"][:2]), "top": 48}
    for limits, wanted in (
        ({"within": photos["blue"][0].parent.as_uri()}, ids["blue"]),
        ({"after": "2016-01-01", "before": "2017-01-01"}, ids["yellow"]),
    ):
        found = api.send_json("/search", **asked, **limits)
        assert {match["photo"]["id"] for match in found["results"]} == set(wanted)


def test_a_folder_or_a_filter_alone_lists_its_photos_newest_first(api, ids, photos):
    for where in ({"within": str(photos["red"][0].parent)}, {"before": "2015-06-01"}):
        assert api.send_json("/search/ids", **where) == ids["red"][::-1]


def test_a_lenient_search_goes_on_without_what_it_cannot_use(api, library, few_ids):
    first, second, moved = few_ids["red"]
    library.photo(moved).path.unlink()
    good = examples([first])
    narrow = {"photo": second, "box": [0, 0, 7, 30]}
    asked = {"examples": [*examples([9999, moved]), narrow, *good], "negatives": good}
    assert api.post("/search", json={**asked, "zoom": 1, "background": True}).status_code == 404
    found = api.result("/search", background=True, **asked, zoom=1, lenient=True)
    places = [(one["negative"], one["position"]) for one in found["left_out"]]
    assert places == [(False, 0), (False, 1), (False, 2), (True, 0)]
    for one, words in zip(found["left_out"], ("no longer", "2.jpg", "7 x 30", "same"), strict=True):
        assert words in one["reason"]
    assert found["example_count"] == 1 and found["results"][0]["photo"]["id"] == first
    alone = api.post("/search", json={"examples": examples([moved]), "lenient": True})
    assert alone.status_code == 400 and "2.jpg" in alone.json()["detail"]


def test_only_a_spare_copy_in_a_listed_set_goes_to_the_trash(api, library, copies, trashed):
    assert api.read("/duplicates") is None
    job = api.end_of(api.send_json("/duplicates"))
    route = f"/duplicates/{job['id']}"
    sets = {one["copies"][0]["photo"]["id"]: one["number"] for one in job["result"]["sets"]}
    assert sets.keys() == {copies["a"], copies["b"]}
    for photos in (["a"], ["single"], ["a copy", "a"], ["a copy", "single"]):
        refusal = api.post(f"{route}/trash", json={"photos": [copies[name] for name in photos]})
        assert refusal.status_code == 400 and "not a spare copy" in refusal.json()["detail"]
    other = api.end_of(api.send_json("/groups"))["id"]
    assert api.post(f"/duplicates/{other}/trash", json={"photos": [1]}).status_code == 409

    keeper = f"{route}/sets/{sets[copies['a']]}"
    assert api.patch(keeper, json={"keep": copies["b"]}).status_code == 400
    api.patch(keeper, json={"keep": copies["a copy"]}).raise_for_status()
    assert api.post(f"{route}/trash", json={"photos": [copies["a copy"]]}).status_code == 400
    assert trashed == []
    api.result(f"{route}/trash", photos=[copies["a"]])
    assert [path.name for path in trashed] == ["a.jpg"]
    now = api.read("/duplicates")["result"]
    assert ([one["number"] for one in now["sets"]], now["among"]) == ([sets[copies["b"]]], 4)


def test_a_clip_is_fetched_by_id_with_ranges_and_a_photo_is_not(api, library, few_ids, clip):
    content = library.photo(clip).path.read_bytes()
    part = api.get(f"/photos/{clip}/video", headers={"Range": "bytes=10-29"})
    assert (part.status_code, part.content) == (206, content[10:30])
    assert part.headers["content-range"] == f"bytes 10-29/{len(content)}"
    assert api.get(f"/photos/{clip}/video").content == content
    assert api.get(f"/photos/{few_ids['red'][0]}/video").status_code == 404
    assert api.read("/timeline")["durations"] == {str(clip): pytest.approx(6, abs=0.2)}
    green, blue = (api.get(f"/photos/{clip}/picture?time={time}").content for time in (1, 5))
    assert green != blue
    library.photo(clip).path.unlink()
    assert api.get(f"/photos/{clip}/video").status_code == 404


def test_a_wrong_concept_file_is_refused_by_its_own_name(api):
    job = api.post("/concepts/file", params={"file": "notes.txt"}, content=b"Only words.").json()
    assert api.end_of(job)["error"].startswith("notes.txt is not a concept file")
    assert api.get("/backup").status_code == 404


def test_after_a_stop_the_other_folders_are_still_watched(server, api, library, encoder, photos):
    red, blue = (photos[colour][0].parent for colour in ("red", "blue"))
    library.index(red)
    encoder.hold(after=2)
    job = api.send_json("/index", folder=str(blue))
    assert encoder.waiting.wait(60)
    api.delete("/index")
    encoder.release()
    assert api.end_of(job)["state"] == "stopped"

    def folders():
        return [(one["photos"], one["stalled"]) for one in api.read("/folders")["folders"]]

    stopped, _ = folders()
    encoder.waiting.clear()
    encoder.hold()
    picture("red", 99).save(red / "new.jpg")
    server.workspace.watcher.start()
    assert encoder.waiting.wait(60)
    assert folders() == [stopped, (8, False)] and stopped[1]
    encoder.release()
    deadline = time.monotonic() + 60
    while folders() != [stopped, (9, False)]:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_groups_are_outdated_by_a_changed_photo_and_not_by_a_concept(api, library, few_ids):
    job = api.end_of(api.send_json("/groups"))
    path = library.photo(few_ids["red"][0]).path
    library.teach("red", path)
    assert api.read(f"/jobs/{job['id']}/current")
    picture("pink").save(path)
    library.index()
    assert not api.read(f"/jobs/{job['id']}/current")


def test_a_renamed_concept_leaves_out_a_tag_that_was_taken_out(api, library, few_ids):
    paths = [library.photo(id).path for id in few_ids["red"]]
    library.teach("crimson", paths)
    sidecar = library.tag(xmp=True).sidecars[0].sidecar
    sidecar.write_text(re.sub(r"<rdf:li>[^<]*crimson</rdf:li>", "", sidecar.read_text(), count=3))
    api.patch("/concepts?name=crimson", json={"name": "scarlet"}).raise_for_status()
    plan = api.result("/sidecars/preview")
    adding = [change["sidecar"] for change in plan["changes"] if change["added"]]
    assert len(plan["taken_out"]) == 1 and adding and str(sidecar) not in adding


def test_a_message_calls_an_upload_by_its_name(api, photos, few_ids):
    upload = api.post("/uploads?name=mine.jpg", content=photos["red"][0].read_bytes()).json()
    refusal = api.post("/search", json={"examples": [{"photo": upload["id"], "box": [999] * 4}]})
    assert "mine.jpg" in refusal.text and upload["id"] not in refusal.text


def test_the_outliers_are_those_of_the_library(api, library, ids, photos):
    Image.new("RGB", (96, 72)).save(black := photos["red"][0].with_name("black.jpg"))
    library.index()
    listed = [photo["path"] for photo in api.result("/outliers")["outliers"]]
    assert str(black) in listed and listed == [str(o.path) for o in library.groups(outliers=True)]


def test_a_zip_holds_each_file_whole_under_a_name_of_its_own(api, library, few_ids):
    ids = [few_ids["red"][0], few_ids["blue"][0], few_ids["blue"][1]]
    red, blue, gone = (library.photo(id).path for id in ids)
    gone.unlink()
    job = api.end_of(api.send_json("/zip", photos=ids))
    assert [file["path"] for file in job["result"]["left"]] == [str(gone)]
    with zipfile.ZipFile(io.BytesIO(api.get(f"/zip/{job['id']}").content)) as archive:
        held = {name: archive.read(name) for name in archive.namelist()}
    assert held == {"0.jpg": red.read_bytes(), "0 (2).jpg": blue.read_bytes()}


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
def test_photos_go_only_where_they_may(api, serve, connect, few_ids, tmp_path):
    few, outside, photos = tmp_path / "few", tmp_path / "outside", few_ids["red"]
    outside.mkdir()
    (few / "link").symlink_to(outside)
    for folder in (outside, few / "link/new", few / "../outside", few / ".hidden", f"{few}-too"):
        for route in ("/copies", "/moves/preview"):
            assert (
                api.post(route, json={"photos": photos, "folder": str(folder)}).status_code == 403
            )
    assert not any(outside.iterdir())
    assert api.result("/copies", photos=photos, folder=str(few / "new"))["added"] == 3
    strict = connect(serve(destinations=[outside]))
    assert strict.post("/copies", json={"photos": photos, "folder": str(few)}).status_code == 403
    assert strict.result("/copies", photos=photos, folder=str(outside))["added"] == 3


def test_words_are_read_a_step_at_a_time(api, ids, words):
    asked = {"text": "blue", "top": 20, "background": True}
    assert api.result("/search", **asked, read=0)["unread"] == 48 and words.read == 0
    step = api.result("/search", **asked, read=4)
    assert (step["read"], step["unread"], words.read) == (4, 44, 4)
    assert len(step["results"]) <= 20


def test_saving_a_small_box_leaves_no_notice_about_a_flag(api, library, id_of, tmp_path, caplog):
    (folder := tmp_path / "large").mkdir()
    picture("red").resize((640, 480)).save(path := folder / "red.jpg")
    library.index(folder)
    api.result("/concepts", name="dot", examples=[{"photo": id_of(path), "box": [8, 8, 32, 32]}])
    assert "--zoom" in caplog.text
    assert not [one for one in api.read("/folders")["notices"] if "--zoom" in one["text"]]
