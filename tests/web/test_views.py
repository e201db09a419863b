"""Words, limits, Explore, Duplicates, clips and files in the browser, mostly by keyboard."""

import re
import shutil
import threading
import zipfile

import numpy as np
import pytest
from fake_boxes import FakeBoxes, row_of, write_rows
from fakes import picture
from PIL import Image
from playwright.sync_api import expect
from web.driving import look_again, press, settle, state, tab_to, tile

from suchlike import Example, Library

RATED = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"
 xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag><rdf:li>Sun &amp; sea</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


def matches(page):
    tiles = page.locator(".ranking .tile:not(.below)")
    return set(tiles.evaluate_all("all => all.map(tile => Number(tile.dataset.photo))"))


def test_words_ask_before_the_download_and_mix_with_answers_and_limits(
    visit, library, ids, photos, words, monkeypatch
):
    monkeypatch.setattr(library, "words_download", lambda: 0 if words.read else 1_500_000_000)
    page = visit()
    keys = page.keyboard.press
    expect(page.locator(".timeline .tile").first).to_be_visible()
    keys("/")
    page.keyboard.type("blue 2 you?")  # Outside the box, these keys would act.
    keys("Enter")
    tab_to(page, page.get_by_role("button", name="Download 1.5 GB"))
    assert words.read == 0
    gate, encode = threading.Event(), words.encode
    monkeypatch.setattr(words, "encode", lambda pictures: gate.wait(90) and encode(pictures))
    keys("Enter")
    expect(page.locator(".notes .meter")).to_contain_text("Reading for words")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        press(page, "Stop and show")
    gate.set()
    expect(page.locator(".notes")).to_contain_text("of 48 photos have been read for words so far")
    press(page, "Carry on")
    settle(page)
    assert matches(page) == set(ids["blue"])
    expect(page.locator(".matches")).to_contain_text("of 48, all read")

    tile(page, ids["blue"][0]).click()
    settle(page)
    tile(page, ids["blue"][1]).hover()
    keys("n")
    assert state(page).endswith(f"you%3F&like={ids['blue'][0]}&not={ids['blue'][1]}")
    keys("l")
    page.get_by_label("Until").fill("2019-01-08")
    keys("Enter")
    expect(page.locator(".toolbar .count")).to_contain_text("of 36")
    keys("l")
    press(page, "Choose a folder")
    press(page, "blue", page.locator(".subfolders"))
    expect(page.get_by_role("textbox", name="Folder")).to_have_value(str(photos["blue"][0].parent))
    press(page, "Choose this folder")
    press(page, "Apply")
    expect(page.locator(".toolbar .count")).to_contain_text("of 4")
    expect(page.locator(".chip.limit")).to_contain_text(["blue", "Until 8 Jan 2019"])

    keys("s")
    page.keyboard.type("Sky")
    keys("Enter")
    expect(page.locator(".toast")).to_contain_text("Saved")
    concept = library.concept("Sky")
    assert (concept.text, len(concept.examples)) == ("blue 2 you?", 2)
    keys("x")
    keys("/")
    page.keyboard.type("sk")
    keys("ArrowDown")
    keys("Enter")
    settle(page)
    assert state(page) == "#matches?concept=Sky" and ids["blue"][1] not in matches(page)


def test_a_group_becomes_a_search(visit, library, ids):
    groups = library.groups()
    page = visit()
    expect(page.locator(".timeline .tile").first).to_be_visible()
    page.keyboard.press("3")
    expect(page.locator(".explore .card")).to_have_count(len(groups))
    tab_to(page, page.locator(".explore .card button").first)
    page.keyboard.press("Enter")
    settle(page)
    expect(page.locator(".chip.like")).to_have_count(len(groups[0].examples))
    assert matches(page) == {match.photo.id for match in library.find(groups[0].examples)}


def test_the_keeper_is_changed_and_the_trash_asks_first(visit, copies, trashed):
    page = visit("#duplicates")
    keys = page.keyboard.press
    expect(page.locator(".set")).to_have_count(2)
    expect(page.locator(".keeper .name")).to_have_text([re.compile(r"^[ab]\.jpg$")] * 2)
    tab_to(page, page.locator(f".copy[data-photo='{copies['a']}'] input"))
    keys("ArrowRight")
    expect(page.locator(".keeper", has_text="a copy.jpg")).to_be_visible()
    page.reload()
    expect(page.locator(".keeper", has_text="a copy.jpg")).to_be_visible()
    tab_to(page, page.get_by_role("button", name="Trash all spare copies"))
    keys("Enter")
    expect(page.get_by_role("dialog").locator(".name")).to_have_count(2)
    keys("Enter")  # It starts on Cancel.
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert trashed == []
    keys("Enter")
    tab_to(page, page.get_by_role("button", name="Move to the trash"))
    keys("Enter")
    expect(page.locator(".toast")).to_contain_text("Moved 2 spare copies")
    expect(page.get_by_role("heading", name="No duplicates")).to_be_visible()
    assert sorted(path.name for path in trashed) == ["a.jpg", "b copy.jpg"]
    assert page.locator(".duplicates .note").count() == 0


def test_a_clip_is_marked_and_shown_and_played_at_its_best_moment(visit, library, few_ids, clip):
    page = visit(tolerate="status of 404")
    expect(tile(page, clip, "timeline").locator(".clip")).to_have_text("0:06")
    tile(page, few_ids["blue"][0], "timeline").click()
    settle(page)
    found = library.find(library.photo(few_ids["blue"][0]).path, all=True)
    [best] = [match.time for match in found if match.photo.id == clip]
    assert best >= 4
    expect(tile(page, clip).locator("img")).to_have_attribute("src", re.compile(f"time={best:g}"))
    tile(page, clip).hover()
    page.keyboard.press("Enter")
    expect(page.locator(".viewer .details")).to_contain_text(f"0:0{int(best)} / 0:06")
    page.keyboard.press("p")
    page.wait_for_function("() => document.querySelector('video')?.played.length")
    started = page.locator("video").evaluate("video => video.played.start(0)")
    assert started == pytest.approx(best, abs=0.2)
    page.keyboard.press("y")
    assert float(re.search(rf"\+{clip}~([\d.]+)", state(page))[1]) >= best
    expect(page.locator("video")).to_have_count(0)

    library.photo(clip).path.write_bytes(b"Not a format that a browser knows.")
    page.evaluate(f"location.hash = '#photos?open={clip}'")
    expect(page.locator(".viewer .name")).to_have_text("clip.webm")
    press(page, "Play")
    expect(page.locator(".viewer .hint")).to_contain_text("cannot")


def test_a_concept_is_exported_and_imported_and_the_library_backed_up(
    visit, library, encoder, few_ids, tmp_path
):
    library.teach("red", [library.photo(id).path for id in few_ids["red"]])
    page = visit("#concepts?edit=red")
    tab_to(page, page.get_by_role("button", name="Export"))
    page.keyboard.press("Enter")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.suggested_filename == "red.concept"
    press(page, "All concepts")
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files(download.value.path())
    page.get_by_label("another name").fill("again")
    page.keyboard.press("Enter")
    expect(page.locator(".card .name")).to_have_text(["again", "red"])

    page.get_by_role("link", name="Folders").click()
    press(page, "Back up")
    with page.expect_download() as download:
        press(page, "Back up", page.get_by_role("dialog"))
    with Library(tmp_path / "restored", encoder=encoder) as restored:
        restored.restore(download.value.path())
        assert len(restored.photos()) == 6 and len(restored.concept("again").examples) == 3


def test_new_and_edited_photos_appear_without_a_reload(visit, library, id_of, few_ids, tmp_path):
    first, edited, _ = few_ids["red"]
    page = visit(f"#matches?like={first}&not={edited}")
    settle(page)
    page.get_by_role("link", name="Photos").click()
    images = [tile(page, edited, "timeline").locator("img"), page.locator(".chip.not img")]
    for image in images:
        expect(image).to_have_js_property("naturalWidth", 96)
    picture("green", size=(60, 90)).save(library.photo(edited).path)
    shutil.copy(library.photo(few_ids["blue"][0]).path, new := tmp_path / "few/new.jpg")
    library.index()  # As the command line would: the server is not told.
    look_again(page)
    expect(tile(page, id_of(new), "timeline")).to_be_visible()
    for image in images:
        expect(image).to_have_js_property("naturalWidth", 60)
    page.get_by_role("link", name="Matches").click()
    expect(tile(page, id_of(new))).to_be_visible()


def test_a_keeper_and_a_photo_that_is_no_copy_are_remembered(visit, library, copies):
    page = visit("#duplicates")
    page.locator(f".copy[data-photo='{copies['a copy']}'] input").check()
    expect(page.locator(".keeper", has_text="a copy.jpg")).to_be_visible()
    no_copy = page.locator(".set", has_text="b copy.jpg").get_by_role("button", name="Not a copy")
    no_copy.click()
    expect(page.locator(".set")).to_have_count(1)
    assert [one.keep.name for one in library.duplicates()] == ["a copy.jpg"]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".set")).to_have_count(2)
    assert len(library.duplicates()) == 2


def test_a_held_copy_is_merged_and_a_change_of_photos_is_noticed(visit, library, copies):
    copy = library.photo(copies["a copy"]).path
    library.keep(library.photo(copies["a"]).path)
    copy.with_name(f"{copy.name}.xmp").write_text(RATED)
    page = visit("#duplicates")
    held = page.locator(".set", has_text="a copy.jpg")
    expect(held.locator(".reason")).to_contain_text("the keeper lacks")
    held.locator(f".copy[data-photo='{copies['a copy']}'] input").check()
    expect(held.locator(".spare")).to_have_count(1)
    expect(held.locator(".reason")).to_have_count(0)
    held.locator(f".copy[data-photo='{copies['a']}'] input").check()
    press(page, "Merge")
    press(page, "Merge", page.get_by_role("dialog"))
    expect(held.locator(".spare")).to_have_count(1)
    assert "Rating" in copy.with_name("a.jpg.xmp").read_text()
    picture("pink").save(library.photo(copies["single"]).path)
    library.index()
    look_again(page)
    press(page, "Update")
    expect(page.locator(".duplicates .note")).to_have_count(0)
    expect(held.locator(".keeper .name")).to_have_text("a.jpg")


def test_under_a_sub_path_and_from_a_link_on_another_site(window, serve, few_ids):
    server = serve(public_url="http://localhost/my/photos")
    address = f"http://localhost:{server.access.port}/my/photos/"
    with window.new_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(f"{address}?token={server.access.token}#matches?like={few_ids['red'][0]}")
        settle(page)
        expect(page.locator(".tile img").first).to_have_attribute("data-state", "loaded")
        assert all(url.startswith(address) for url in asked)
        elsewhere = f"{server.access.origin}/elsewhere"  # 127.0.0.1 is another site than localhost.
        link = f'<a href="{address}">Photos</a>'
        page.route(elsewhere, lambda route: route.fulfill(body=link, content_type="text/html"))
        page.goto(elsewhere)
        page.get_by_role("link").click()
        expect(page.locator(".timeline .tile")).to_have_count(6)


def test_filters_are_suggested_become_chips_and_live_in_the_address(visit, library, few_ids):
    rated = {few_ids["red"][0], few_ids["red"][1], few_ids["blue"][0]}
    for path in (library.photo(id).path for id in rated):
        path.with_name(f"{path.name}.xmp").write_text(RATED)
    library.index()
    page = visit()
    expect(page.locator(".timeline .tile").first).to_be_visible()
    page.keyboard.type("/sun")
    expect(page.locator(".choices li").nth(1)).to_have_text("“sun”Text in the picture")
    page.get_by_role("option", name="Sun & sea").click()
    settle(page)
    assert matches(page) == rated and state(page) == "#matches?keyword=Sun%20%26%20sea"
    page.keyboard.press("l")
    page.get_by_label("Stars").select_option("4")
    press(page, "Apply")
    tile(page, few_ids["red"][0]).click()
    page.reload()
    expect(page.locator(".chip.limit .saved")).to_have_text(["Sun & sea", "4 stars or more"])
    expect(page.locator(".toolbar .count")).to_contain_text("of 3")


def test_a_burst_is_culled_to_its_best_shot(visit, library, few_ids, trashed, tmp_path):
    (folder := tmp_path / "burst").mkdir()
    grain = np.random.default_rng(0).integers(0, 256, (8, 10, 3), np.uint8)
    scene = Image.fromarray(grain).resize((220, 170), Image.BICUBIC)
    for n in range(3):
        scene.crop((4 * n, 2 * n, 200 + 4 * n, 150 + 2 * n)).save(folder / f"{n}.jpg", quality=90)
    library.index(folder)
    [burst] = library.duplicates(similar=True)
    page = visit("#duplicates")
    page.get_by_role("link", name="Bursts").click()
    expect(page.locator(".shot label")).to_have_text([path.name for path in burst.paths])
    press(page, "Select the rest")
    press(page, f"View {burst.keep.name}")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".viewer .name")).to_have_text(burst.paths[1].name)
    page.keyboard.press("Space")
    page.keyboard.press("Escape")
    press(page, "Trash")
    press(page, "Move to the trash")
    expect(page.locator(".shot")).to_have_count(2)
    assert trashed == [burst.paths[2]]


def test_photos_are_selected_tagged_moved_put_back_and_trashed(
    visit, library, few_ids, trashed, tmp_path
):
    page = visit(tolerate="status of 404")
    keys, count = page.keyboard.press, page.locator(".selection strong")
    tiles = [tile(page, photo.id, "timeline") for photo in library.photos()]
    tiles[0].drag_to(tiles[2])
    expect(count).to_have_text("3 selected")
    tiles[4].click(modifiers=["Shift"])
    tiles[1].click()
    expect(count).to_have_text("4 selected")
    keys("Escape")
    tile(page, few_ids["red"][0], "timeline").click()
    settle(page)
    keys("a")
    expect(count).to_have_text(f"{len(matches(page))} selected")
    keys("Escape")
    for key in ("Home", "Shift+ArrowRight", "Space"):
        keys(key)
    expect(count).to_have_text("1 selected")
    press(page, "Tag")
    page.keyboard.type("Mine\n")
    press(page, "Write 1 sidecar")
    press(page, "Done")
    files = sorted(path for path in (tmp_path / "few").rglob("*.*"))
    assert [path.name for path in files if path.suffix == ".xmp"] == ["0.jpg.xmp"]

    press(page, "Move to")
    expect(page.get_by_role("textbox", name="Folder", exact=True)).to_have_value(
        str(tmp_path / "few")
    )
    page.get_by_label("A new folder").fill("Best #1")
    keys("Enter")
    expect(page.get_by_role("dialog", name="Move 1 photo and 1 companion file?")).to_be_visible()
    assert not (tmp_path / "few/Best #1").exists()
    press(page, "Move")
    expect(page.locator(".toast")).to_contain_text("Moved 1 photo")
    assert len(list((tmp_path / "few/Best #1").iterdir())) == 2
    press(page, "Undo", page.locator(".toast"))
    expect(page.locator(".toast")).to_contain_text("Put back 1 photo")
    assert sorted((tmp_path / "few").rglob("*.*")) == files

    tile(page, few_ids["blue"][0]).click(modifiers=["Control"])
    doomed = library.photo(few_ids["blue"][0]).path
    press(page, "Trash")
    press(page, "Move to the trash")
    expect(page.locator(".toast")).to_contain_text("Moved 1 photo.")
    assert trashed == [doomed]


def test_boxes_are_counted_judged_and_exported(visit, library, id_of, monkeypatch, tmp_path):
    FakeBoxes().install(monkeypatch)
    monkeypatch.setattr(library, "boxes_download", lambda: 0)
    library.index(rows := write_rows(tmp_path / "rows"))
    example, three = id_of(rows / "red-2.png"), id_of(rows / "red-3.png")
    box = ",".join(map(str, row_of(1)[0]))
    page = visit(f"#matches?like={example}@{box}&open={three}")
    keys, boxes = page.keyboard.press, page.locator(".instance")
    press(page, "Show where")
    expect(page.locator(".viewer .hint")).to_contain_text("3 boxes")
    boxes.last.click()
    keys("n")
    expect(boxes).to_have_count(2)
    tab_to(page, boxes.first)
    wanted = boxes.first.get_attribute("style").partition(" z-index")[0]
    keys("Space"), keys("b")
    expect(page.locator(".draft")).to_have_attribute("style", wanted)
    keys("Shift+ArrowDown"), keys("Enter")
    expect(page.locator(".instance.accepted")).to_have_count(1)
    assert re.search(rf"\+{three}@[\d,]+&not={three}@", state(page))
    keys("Escape")
    keys("b")
    expect(tile(page, three).locator(".remark")).to_have_text("2 boxes")
    press(page, "Export boxes")
    page.get_by_label("YOLO").check()
    with page.expect_download() as download:
        press(page, "Download")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert "data.yaml" in archive.namelist()
        assert not [name for name in archive.namelist() if "/." in f"/{name}"]
        assert len(archive.read("labels/red-3.txt").splitlines()) == 2


def test_adjusting_a_saved_box_replaces_it(visit, library, id_of, monkeypatch, tmp_path):
    FakeBoxes().install(monkeypatch)
    monkeypatch.setattr(library, "boxes_download", lambda: 0)
    library.index(rows := write_rows(tmp_path / "rows"))
    path, old = rows / "red-3.png", row_of(1)[0]
    library.teach("red", [Example(path, old)])
    page = visit(f"#matches?concept=red&boxes=on&open={id_of(path)}")
    page.locator(".instance.accepted").click()
    for key in ("b", "Shift+ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".draft")).to_be_hidden()
    press(page, "Close")
    settle(page)
    expect(tile(page, id_of(path)).locator(".remark")).to_have_text("3 boxes")
    press(page, "Save changes")
    expect(page.get_by_role("dialog")).to_contain_text("1 example and 1 rejected box")
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Saved")
    [kept] = library.concept("red").examples
    assert not kept.negative and kept.box.height > old[3]
