"""The page, in the system's Chromium. Every wait is for a condition."""

import csv
import io
import os
import re
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from fakes import picture
from playwright.sync_api import expect
from web.driving import bring, press, settle, state, tile

from suchlike.errors import InputError

HOSTILE = '<img src=x onerror="alert(1)"> & ${x} #?%'


def marked(page):
    return int(page.locator(".grid.by-keys:focus .tile.cursor").get_attribute("data-photo"))


def test_from_an_empty_library_to_a_concept_and_its_sidecars(
    visit, library, id_of, photos, tmp_path
):
    (tmp_path / "photos/broken.jpg").write_bytes(b"no photo")
    os.utime(photos["red"][0], (4e9, 4e9))  # The newest photo is at the top.
    page = visit()
    assert "token" not in page.url and page.evaluate("document.cookie") == ""
    press(page, "Add a folder")
    page.get_by_role("textbox", name="Folder").fill(str(tmp_path / "photos"))
    press(page, "Add this folder")
    expect(page.locator(".toast")).to_contain_text("Added 48 photos. Skipped 1 file.")
    press(page, "See why")
    expect(page.locator(".rows li", has_text="broken.jpg").locator(".reason")).not_to_be_empty()

    page.get_by_role("link", name="Photos").click()
    red = [id_of(path) for path in photos["red"]]
    tile(page, red[0], "timeline").click()
    for photo in red[1:3]:
        settle(page)
        tile(page, photo).click()
    settle(page)
    expect(page.locator(".chip.like")).to_have_count(3)
    count = library.find(photos["red"][:3]).match_count
    expect(page.locator(".cut-off")).to_contain_text(f"{count} matches above")
    above = page.locator(".ranking .tile:not(.below)")
    expect(above).to_have_count(count)

    with page.expect_download() as download:
        press(page, "Download list")
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text())))
    assert len(rows) == count and {str(p) for p in photos["red"][:3]} <= {r["path"] for r in rows}

    press(page, "Save as concept")
    page.get_by_label("Name").fill("Red things")
    press(page, "Save")
    press(page, "Write sidecars")
    write = page.get_by_role("button", name=re.compile(r"Write \d+ sidecars"))
    expect(write).to_be_visible()
    shown = page.locator(".sidecars li .file").evaluate_all(
        "files => files.map(file => `${file.lastChild.textContent}/${file.firstChild.textContent}`)"
    )
    assert list(tmp_path.rglob("*.xmp")) == []
    write.click()
    expect(page.get_by_role("heading", name=f"Wrote {len(shown)} sidecars")).to_be_visible()
    assert sorted(map(str, tmp_path.rglob("*.xmp"))) == sorted(shown)
    assert "Red things" in photos["red"][0].with_suffix(".jpg.xmp").read_text()
    assert [concept.name for concept in library.concepts()] == ["Red things"]

    press(page, "Done")
    press(page, "Write sidecars")
    expect(page.get_by_role("heading", name="Nothing to change")).to_be_visible()
    page.get_by_label("for Lightroom").check()
    expect(write).to_be_visible()


def test_the_chooser_and_searching_while_indexing(visit, encoder, photos, tmp_path, monkeypatch):
    monkeypatch.setattr("suchlike.web.directories.places", lambda: [tmp_path])
    monkeypatch.setattr("suchlike.library.indexing.encoding._FILES_A_COMMIT", 8)
    encoder.hold(after=30)
    page = visit(tolerate="status of 404")
    press(page, "Add a folder")
    page.get_by_role("textbox", name="Folder").fill(str(tmp_path / "mistyped"))
    page.keyboard.press("Enter")
    expect(page.locator("dialog .problem")).to_contain_text("There is no folder")
    expect(page.locator(".subfolders")).to_contain_text("There is no folder")
    page.get_by_role("textbox", name="Folder").fill(typed := f"{tmp_path / 'photos'}{os.sep}")
    expect(page.locator(".subfolder")).to_have_count(6)
    expect(page.locator("dialog .problem")).to_be_empty()
    expect(page.get_by_role("textbox", name="Folder")).to_have_value(typed)
    page.locator(".place").click()
    page.locator(".subfolder", has_text="photos").hover()
    page.mouse.down(), page.mouse.up()
    expect(page.locator(".subfolder")).to_have_count(6)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    press(page, "Add this folder")
    page.locator(".timeline .tile").first.click()
    settle(page)
    expect(page.locator(".banners .meter")).to_contain_text("of 48")
    encoder.release()
    expect(page.locator(".banners .meter")).to_be_hidden()
    expect(page.locator(".toolbar .count")).to_contain_text("of 48")


def test_the_keyboard_alone(visit, library, ids):
    page = visit()
    keys = page.keyboard.press
    expect(page.locator(".timeline .tile").first).to_be_visible()
    keys("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    keys("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    keys("t")
    keys("End")
    keys("Home")
    keys("ArrowDown")
    expect(page.get_by_role("slider", name="Date")).to_have_attribute(
        "aria-valuetext", "January 2019"
    )
    keys("Enter")
    keys("Home")
    keys("ArrowRight")
    assert marked(page) == ids["pink"][-2]
    keys("Enter")
    keys("ArrowRight")
    expect(page.locator(".viewer .name")).to_have_text("5.jpg")
    expect(page.locator(".viewer")).to_contain_text(", by its file's time")
    keys("Escape")
    expect(page.locator(".viewer")).to_be_hidden()
    assert marked(page) == ids["pink"][5]
    keys(" ")
    settle(page)

    keys("ArrowRight")
    accepted = marked(page)
    keys("y")
    settle(page)
    rejected = marked(page)
    keys("n")
    assert state(page) == f"#matches?like={ids['pink'][5]}+{accepted}&not={rejected}"
    expect(tile(page, rejected)).to_have_count(0)
    keys("u")
    expect(tile(page, rejected)).to_be_visible()
    settle(page)

    keys("q")
    asked = page.locator(".question:focus-within").get_attribute("data-photo")
    keys("n")
    assert state(page).endswith(f"&not={asked}")
    settle(page)
    expect(page.locator(".question:focus-within")).not_to_have_attribute("data-photo", asked)
    keys("-")
    keys("s")
    page.keyboard.type("sunny days")
    keys("Enter")
    expect(page.locator(".tray .saved")).to_have_text("sunny days")
    concept = library.concept("sunny days")
    assert [e.negative for e in concept.examples] == [False, False, True]
    assert concept.strictness == pytest.approx(0.1)
    for key in ("-", "s", "Enter"):
        keys(key)
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert library.concept("sunny days").strictness == pytest.approx(0.2)


def test_saving_under_a_name_in_use_keeps_its_cut_off_and_zoom(visit, library, few_ids):
    first, second, _ = few_ids["red"]
    library.teach("red", library.photo(first).path, strictness=0.4, zoom=1)
    page = visit(f"#matches?like={second}")
    press(page, "Save as concept")
    page.get_by_label("Name").fill("red")
    press(page, "Save")
    expect(page.locator(".tray .saved")).to_have_text("red")
    concept = library.concept("red")
    assert (len(concept.examples), concept.strictness, concept.zoom) == (2, 0.4, 1)


def test_a_concepts_last_example_cannot_be_rejected(visit, library, ids, photos):
    library.teach("red", photos["red"][:2])
    page = visit("#matches?concept=red")
    for photo in ids["red"][:2]:
        settle(page)
        tile(page, photo).hover()
        tile(page, photo).locator(".no").click()
    expect(page.locator(".toast")).to_contain_text("only example")
    assert state(page) == f"#matches?concept=red&not={ids['red'][0]}"


def test_tags_can_be_removed_after_the_last_concept(visit, api, library, ids, photos, tmp_path):
    library.teach("red", photos["red"][:4])
    preview = api.end_of(api.send_json("/sidecars/preview"))
    count = len(api.result("/sidecars/write", preview=preview["id"])["changes"])
    library.forget_concept("red")
    page = visit("#concepts")
    press(page, "Remove all tags")
    expect(page.locator(".tags .removed")).to_have_text(["\N{MINUS SIGN} red"] * count)
    expect(page.locator(".tags .deleted")).to_have_count(count)
    assert len(list(tmp_path.rglob("*.xmp"))) == count
    press(page, f"Remove tags from {count} sidecars")
    expect(page.get_by_role("heading", name="Removed tags")).to_be_visible()
    assert list(tmp_path.rglob("*.xmp")) == []


def test_a_folder_that_failed_is_tried_again_after_a_reload(
    visit, api, library, photos, monkeypatch
):
    def fail(*_, **__):
        raise InputError("See `suchlike status`.")

    with monkeypatch.context() as patch:
        patch.setattr(library, "index", fail)
        api.end_of(api.send_json("/index", folder=str(photos["red"][0].parent)))
    page = visit()
    expect(page.locator(".trouble")).to_contain_text("See “suchlike status”.")
    with page.expect_request("**/index") as asked:
        press(page, "Try again")
    assert asked.value.post_data_json == {"folder": photos["red"][0].parent.as_uri()}


def test_the_list_of_an_earlier_zoom_is_not_downloaded(visit, encoder, few_ids):
    red = few_ids["red"]
    page = visit(f"#matches?like={red[0]}&zoom=on")
    settle(page)
    encoder.hold()
    page.evaluate(f"location.hash = '#matches?like={few_ids['blue'][0]}@8,8,40,40&zoom=on'")
    expect(page.locator(".notes .meter")).to_be_visible()
    press(page, "Download list")
    expect(page.locator(".toast")).to_contain_text("The search is not over")
    encoder.release()
    settle(page)
    assert page.locator(".toast.bad").count() == 0
    with page.expect_download() as download:
        press(page, "Download list")
    assert "blue" in download.value.path().read_text().splitlines()[1]


def test_back_and_reload_keep_the_state(visit, library, ids):
    first, second = ids["green"][:2]
    page = visit(f"#matches?like={first}")
    settle(page)
    tile(page, second).click()
    slider = page.get_by_role("slider", name="Cut-off")
    above = page.locator(".ranking .tile:not(.below)")
    examples = [library.photo(id).path for id in (first, second)]
    few, many = (library.find(examples, strictness=end).match_count for end in (1, -1))
    slider.fill("-1")
    slider.fill("1")
    settle(page)
    tile(page, second).hover()
    tile(page, second).locator(".open").click()
    page.reload()
    expect(page.locator(".viewer .name")).to_have_text("1.jpg")
    page.go_back()
    expect(page.locator(".viewer")).to_be_hidden()
    expect(slider).to_have_value("1")
    expect(above).to_have_count(many)
    press(page, "Undo")
    expect(slider).to_have_value("-1")
    expect(above).to_have_count(few)
    for _ in range(4):
        page.go_back()
    expect(page.locator(".chip.like")).to_have_count(1)
    page.go_forward()
    expect(page.locator(".chip.like")).to_have_count(2)


def test_a_box_by_pointer_and_by_keys_and_zoom(visit, encoder, few_ids):
    photo = few_ids["red"][0]
    page = visit(f"#photos?open={photo}")
    expect(page.locator(".viewer .name")).to_have_text("0.jpg")
    frame = page.locator(".frame").bounding_box()
    for share, action in ((1 / 2, page.mouse.down), (1 / 4, page.mouse.up)):
        page.mouse.move(frame["x"] + frame["width"] * share, frame["y"] + frame["height"] * share)
        action()
    press(page, "Find this part")
    assert state(page) == f"#matches?like={photo}@24,18,24,18"
    press(page, "View example 1")
    expect(page.locator(".viewer .boxes rect")).to_have_attribute("x", "24")
    for key in ("b", "ArrowRight", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert state(page) == f"#matches?like={photo}@24,18,24,18+{photo}@35,24,32,27"
    settle(page)

    encoder.hold()
    press(page, "Turn on zoom")
    expect(page.get_by_role("switch", name="Zoom")).to_be_checked()
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        press(page, "Stop and show")
    encoder.release()
    press(page, "Carry on")
    expect(page.locator(".ranking .tile .boxes")).to_have_count(6)
    expect(page.locator(".notes .meter")).to_be_hidden()
    page.get_by_role("switch", name="Zoom").click()
    expect(page.locator(".ranking .tile .boxes")).to_have_count(1)  # The one that was drawn.


def test_a_photo_is_dropped_and_pasted(visit, ids):
    page = visit(tolerate="status of 400")
    expect(page.locator(".timeline .tile").first).to_be_visible()

    for count, how in enumerate(("drop", "paste"), 1):
        picture("blue", seed=90 + count).save(file := io.BytesIO(), "PNG")
        bring(page, how, {"outside.png": file.getvalue()})
        expect(page.locator(".chip.like .thumbnail[data-state=loaded]")).to_have_count(1)
        expect(page.locator(".chip.like")).to_have_count(count)
    bring(page, "drop", {"outside.png": b"Only words."})
    expect(page.locator(".toast.bad")).to_contain_text("outside.png")
    page.reload()
    best = page.locator(".ranking .tile[aria-posinset='1']").get_attribute("data-photo")
    assert int(best) in ids["blue"]
    press(page, "Save as concept")
    page.get_by_label("Name").fill("blue")
    press(page, "Save")
    page.locator(".tray .saved").click()
    expect(page.get_by_title("outside.png (dropped or pasted)")).to_have_count(2)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows refuses such file names")
def test_names_stay_text_while_a_concept_is_edited(visit, library, id_of, photos, tmp_path):
    folder = tmp_path / HOSTILE
    shutil.copytree(photos["red"][0].parent, folder)
    odd = (folder / "0.jpg").rename(folder / f"{HOSTILE}.jpg")
    (folder / f"{HOSTILE}.png").write_bytes(b"no photo")
    library.index(folder, photos["blue"][0].parent)
    library.teach("plain", [odd, folder / "1.jpg", folder / "2.jpg"])
    page = visit(f"#folders?open={id_of(odd)}")
    expect(page.locator(".viewer .name")).to_have_text(odd.name)
    page.keyboard.press("Escape")
    expect(page.get_by_text(f"{HOSTILE}.png", exact=True)).to_be_visible()

    page.get_by_role("link", name="Concepts").click()
    press(page, "Edit")
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill(HOSTILE)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name=HOSTILE)).to_be_visible()
    page.reload()
    press(page, "Remove 1.jpg")
    press(page, "Remove")
    expect(page.locator(".example")).to_have_count(2)
    press(page, "Add examples")
    tile(page, id_of(folder / "3.jpg"), "timeline").click()
    press(page, "Save changes")
    press(page, "Save")
    press(page, "Write sidecars")
    expect(page.locator(".tags .added").first).to_have_text(f"+ {HOSTILE}")
    assert page.locator("img[src=x]").count() == 0
    names = [example.path.name for example in library.concept(HOSTILE).examples]
    assert names == [odd.name, "2.jpg", "3.jpg"]

    press(page, "Cancel")
    page.locator(".tray .saved").click()
    press(page, "Delete")
    press(page, "Delete", page.get_by_role("dialog"))
    expect(page.get_by_text("No concepts yet")).to_be_visible()
    assert library.concepts() == [] and list(tmp_path.rglob("*.xmp")) == []


def test_errors_say_what_to_do(visit, server, ids):
    page = visit("#matches?like=99999", tolerate="Failed to load resource")
    expect(page.locator(".matches .blank")).to_contain_text("photo is no longer in the library")
    page.evaluate("location.hash = '#matches?concept=nope'")
    expect(page.locator(".matches .blank")).to_contain_text("'nope'. The Concepts view lists them.")
    press(page, "Start a new search")
    server.access.token = "as after a restart"
    page.locator(".timeline .tile").first.click()
    expect(page.locator(".trouble")).to_contain_text("Open the new address")


def test_a_dark_phone(visit, ids):
    page = visit(size=(360, 700), color_scheme="dark", has_touch=True, is_mobile=True)
    page.locator(".timeline .tile").first.tap()
    settle(page)
    page.locator(".question").first.get_by_role("button", name="No").tap()
    expect(page.locator(".chip.not")).to_have_count(1)
    controls = page.locator(":is(.top, .toolbar, .questions) :is(a, button, input):visible")
    edges = controls.evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
    assert len(edges) > 10 and max(edges) <= 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 22)")
    press(page, "Light or dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_grid_taller_than_any_element_reaches_its_last_photo(visit, library, ids, monkeypatch):
    count = 150_000
    shapes = np.c_[np.arange(count) + 1000, np.full((count, 2), (3, 2)), np.arange(count)[::-1]]
    shapes = np.c_[shapes, np.full((count, 2), -1)]
    shapes[:, 3] *= 3000
    shapes[: count // 2, 1] = 9
    real = library.photo(ids["red"][0])
    monkeypatch.setattr(library, "photo_shapes", lambda **_: shapes)
    monkeypatch.setattr(library, "photo", lambda _: real)
    page = visit(size=(400, 600))
    expect(tile(page, 1000, "timeline")).to_be_in_viewport()
    grid = page.locator(".timeline")
    assert grid.evaluate("grid => grid.scrollHeight") == 8_000_000
    grid.evaluate("grid => grid.scrollTop = grid.scrollHeight")
    last = tile(page, 1000 + count - 1, "timeline")
    expect(last).to_be_in_viewport(ratio=1)
    assert page.locator(".tile").count() < 100
    page.keyboard.press("Home")
    expect(tile(page, 1000, "timeline")).to_be_in_viewport(ratio=1)
    page.keyboard.press("End")
    expect(last).to_be_in_viewport(ratio=1)


def test_a_cut_off_far_down_is_reached_without_loading_all_above(visit, library, ids, monkeypatch):
    real = library.photo(ids["red"][0])
    found = library.find(real.path, top=1)

    def find(_examples, top, strictness, **_):
        count = 20_000 - round(5000 * (strictness or 0))
        [hit] = found._hits
        hits = [
            hit._replace(row=hit.row._replace(id=1000 + i), match=i < count, example=False)
            for i in range(top)
        ]
        return replace(found, _hits=hits, match_count=count, searched=50_000)

    monkeypatch.setattr(library, "find", find)
    monkeypatch.setattr(library, "photo", lambda _: real)
    page = visit(f"#matches?like={real.id}", size=(800, 500))
    settle(page)
    page.keyboard.press("End")
    expect(page.locator(".ranking .tile").first).to_have_attribute("aria-setsize", "200")
    settle(page)
    page.keyboard.press("c")
    expect(tile(page, 1000 + 20_000)).to_be_in_viewport()
    expect(tile(page, 1000 + 20_000)).to_have_attribute("aria-setsize", "200")
    line = page.locator(".cut-off")
    height = line.bounding_box()["y"]
    press(page, "Fewer")
    expect(line).to_contain_text("19,500 matches above")
    assert line.bounding_box()["y"] == pytest.approx(height, abs=1)
    page.keyboard.press("Home")
    expect(tile(page, 1000)).to_be_in_viewport()
