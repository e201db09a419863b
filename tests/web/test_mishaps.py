"""Double clicks, drives that go away, stopped jobs, bad examples and a narrow window."""

import os
import shutil
import subprocess
import sys
import threading
import time

import pytest
from fakes import picture, write_photos
from playwright.sync_api import expect
from web.driving import bring, look_again, press, settle, show, state, tile

from suchlike.actions.sidecars import writing
from suchlike.cli import main

NAMESPACE = ["unshare", "--map-root-user", "--mount"]
IN_NAMESPACE = "SUCHLIKE_TEST_MAY_MOUNT"


def click_twice(page, control, between=lambda: None):
    """A double click, so slow that the page has changed under the pointer half way."""
    control.hover()
    page.mouse.down(), page.mouse.up()
    between()
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)


def test_a_double_click_answers_for_one_photo(visit, ids):
    like = "+".join(map(str, ids["red"][:3]))
    page = visit(f"#matches?like={like}")

    def counts():
        settle(page)
        return [page.locator(f".chip.{side}").count() for side in ("like", "not")]

    click_twice(page, page.get_by_role("button", name="Remove example 1"), counts)
    assert counts() == [2, 0]
    for name, wanted in (("Yes", [3, 0]), ("No", [3, 1])):
        page.locator(".question").get_by_role("button", name=name).first.dblclick()
        assert counts() == wanted
    show(page, f"#matches?like={ids['red'][0]}&open={ids['red'][4]}")
    settle(page)
    page.get_by_role("button", name="Not this").dblclick()
    assert counts() == [1, 1]


def test_brisk_answers_all_count_and_share_one_search(visit, ids):
    page = visit(f"#matches?like={ids['red'][0]}")
    settle(page)
    held = []
    page.route("**/search", lambda route: held.append(route))

    def asked():
        return page.locator(".question").evaluate_all("all => all.map((one) => one.dataset.photo)")

    others, answered = asked()[1:], []
    page.locator(".question").get_by_role("button", name="No").first.hover()
    for count in (1, 2, 3):  # To the browser, a triple click.
        answered.append(asked()[0])
        page.mouse.down(click_count=count), page.mouse.up(click_count=count)
        assert asked()[1:] == others
        page.wait_for_timeout(320)
    assert state(page).endswith("not=" + "+".join(answered)) and len(held) == 1
    on_show = asked()
    with page.expect_request("**/search") as last:
        held[0].continue_()
    assert len(last.value.post_data_json["negatives"]) == 3
    page.unroute("**/search")
    settle(page)
    assert asked() == on_show


def test_a_click_is_not_lost_when_results_come_while_it_is_pressed(visit, ids):
    page = visit(f"#matches?like={ids['red'][0]}")
    settle(page)
    held = []
    page.route("**/search", lambda route: held.append((route, route.fetch())), times=1)
    show(page, f"#matches?like={ids['blue'][0]}")
    tile(page, ids["red"][3]).hover()
    while not held:
        page.wait_for_timeout(20)
    page.evaluate("void (window.setTimeout = () => {})")  # However slow this machine, it holds.
    page.mouse.down()
    with page.expect_request_finished(lambda request: request.url.endswith("/search")):
        held[0][0].fulfill(response=held[0][1])
    time.sleep(0.1)
    page.mouse.up()
    assert state(page).endswith(f"+{ids['red'][3]}")


def test_the_keyboard_is_never_left_on_nothing(visit, ids):
    page = visit(f"#matches?like={ids['red'][0]}")
    settle(page)
    for keys in (["/", "Escape"], ["s", "x", "Enter"]):
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator(".ranking")).to_be_focused()
    page.locator(".toast").get_by_role("button", name="Dismiss").press("Enter")
    expect(page.locator(".ranking")).to_be_focused()


def test_a_bad_example_is_left_out_and_named(visit, library, few_ids):
    first, moved, third = (library.photo(id) for id in few_ids["red"])
    page = visit(f"#matches?like={moved.id}+{third.id}", tolerate="status of 400")
    settle(page)
    moved.path.rename(moved.path.with_name("elsewhere.jpg"))
    bring(page, "drop", {"a.txt": b"A", "same.jpg": first.path.read_bytes(), "b.txt": b"B"})
    expect(page.get_by_role("dialog").locator("li")).to_contain_text(["a.txt", "b.txt"])
    page.keyboard.press("Escape")
    settle(page)
    page.evaluate(f"location.hash += '&not={first.id}'")
    expect(page.locator(".notes .note")).to_contain_text([moved.path.name, "the same picture"])
    expect(tile(page, third.id)).to_be_visible()
    press(page, "Save as concept")
    page.get_by_label("Name").fill("red")
    press(page, "Save")
    expect(page.locator(".tray .saved")).to_have_text("red")
    assert [e.path.name for e in library.concept("red").examples] == [third.path.name, "same.jpg"]

    page.locator(".tray .saved").click()
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill("crimson")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="crimson")).to_be_visible()
    page.go_back()
    expect(page.locator(".tray .saved")).to_have_text("crimson")

    show(page, f"#matches?like={third.id}")
    settle(page)
    third.path.unlink()
    page.keyboard.press("-")
    expect(page.locator(".notes .note")).to_contain_text([third.path.name])
    settle(page)


def test_a_stopped_zoom_says_what_is_left_and_its_narrow_box_serves(
    visit, library, few_ids, monkeypatch
):
    find = library.find

    def stopping(*examples, zoom, progress=None, **options):
        def report(step):
            if step.stage == "Zooming" and step.done >= 3:
                raise KeyboardInterrupt

        found = find(*examples, zoom=zoom, progress=report, **options)
        if zoom:
            found._hits[:] = [
                hit._replace(box=(90, 0, 6, 30), example=False) for hit in found._hits
            ]
        return found

    monkeypatch.setattr(library, "find", stopping)
    page = visit(f"#matches?like={few_ids['red'][0]}&strictness=-1&zoom=on")
    settle(page)
    expect(page.locator(".toolbar .count")).to_contain_text("in 3 of 6")
    expect(page.locator(".notes")).to_contain_text("3 photos still to look at")
    page.locator(".ranking .tile:not(.below)[aria-selected=false]").first.click()
    assert "@80,0,16,30" in state(page)
    settle(page)
    assert "left out" not in page.locator(".notes").inner_text()


def test_queued_folders_are_listed_and_stop_together(
    visit, api, library, encoder, photos, tmp_path
):
    (tmp_path / "nothing").mkdir()
    folders = [tmp_path / "nothing", *(photos[colour][0].parent for colour in ("red", "blue"))]
    encoder.hold(after=2)
    jobs = [api.send_json("/index", folder=str(folder), videos=True) for folder in folders]
    assert encoder.waiting.wait(60)
    page = visit("#folders")
    expect(page.locator(".trouble")).to_contain_text("Indexing nothing failed. There are no photos")
    expect(page.locator(".folder .state")).to_have_text(["Indexing", "Waiting"])
    expect(page.locator(".banners .meter")).to_contain_text("red, then blue")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        press(page, "Stop")
    encoder.release()
    expect(page.locator(".toast")).to_contain_text("2 folders are unfinished")
    assert [api.end_of(job)["state"] for job in jobs] == ["failed", "stopped", "stopped"]
    expect(page.locator(".folder", has_text="red")).to_contain_text("Only partly indexed")
    press(page, "Carry on", page.locator(".toast"))
    expect(page.locator(".folder .amount")).to_have_text(["8 photos"] * 2)
    expect(page.locator(".amiss")).to_have_count(0)
    assert [folder.videos for folder in library.folders()] == [True, True]


def test_escape_lets_sidecars_finish_and_stop_says_how_far_they_got(
    visit, library, few_ids, tmp_path, monkeypatch
):
    library.teach("red", [library.photo(id).path for id in few_ids["red"]], strictness=1)
    gate, reached, write = threading.Event(), threading.Event(), writing._outcome
    monkeypatch.setattr(
        writing, "_outcome", lambda one: reached.set() or (gate.wait(60) and write(one))
    )
    page = visit("#concepts")
    press(page, "Write sidecars")
    press(page, "Write 3 sidecars")
    assert reached.wait(60)
    page.keyboard.press("Escape")
    expect(page.locator(".toast")).to_contain_text("still being changed")
    gate.set()
    expect(page.locator(".toast")).to_contain_text("Wrote 3 sidecars")

    gate.clear(), reached.clear()
    page.get_by_role("link", name="Folders").click()
    press(page, "Remove")
    expect(page.get_by_role("dialog")).to_contain_text("keep the tags")
    press(page, "Remove its tags first")
    press(page, "Remove tags from 3 sidecars")
    assert reached.wait(60)
    expect(page.locator("dialog .meter")).to_contain_text("0 of 3")
    with page.expect_response(lambda response: response.request.method == "DELETE"):
        press(page, "Stop")
    gate.set()
    expect(page.locator(".sidecars")).to_contain_text("1 of 3 sidecars")
    assert len(list(tmp_path.rglob("*.xmp"))) == 2


class Drive:
    """At `path`, a file system of its own where mounting is allowed, and otherwise a link."""

    def __init__(self, path, store):
        self.path, self._store = path, store
        self._real = IN_NAMESPACE in os.environ
        store.mkdir()
        if self._real:
            path.mkdir()
            subprocess.run(["mount", "-t", "tmpfs", "none", store], check=True)
        else:
            path.symlink_to(store.with_suffix(".plugged"))
        self.plug()

    def plug(self):
        if self._real:
            subprocess.run(["mount", "--bind", self._store, self.path], check=True)
        else:
            self._store.rename(self._store.with_suffix(".plugged"))

    def unplug(self):
        if self._real:
            subprocess.run(["umount", "--lazy", self.path], check=True)
        else:
            self._store.with_suffix(".plugged").rename(self._store)


@pytest.mark.skipif(sys.platform == "win32", reason="it needs links")
def test_drives_that_are_away_and_a_folder_that_was_emptied(
    visit, library, id_of, tmp_path, capsys
):
    for name, colour in (("outer", "red"), ("emptied", "green")):
        write_photos(tmp_path / name, 2, [colour])
    inner = Drive(tmp_path / "outer/inner", tmp_path / "one")
    whole = Drive(tmp_path / "whole", tmp_path / "two")
    [[path]] = write_photos(inner.path, 1, ["blue"]).values()
    write_photos(whole.path, 1, ["pink"])
    library.index(tmp_path / "outer", tmp_path / "emptied", whole.path)
    inner.unplug(), whole.unplug()
    shutil.rmtree(tmp_path / "emptied/green")
    for command in ("folders", "status"):
        assert main([command]) == 0
        told = "".join(capsys.readouterr())
        assert f"The drive at {inner.path} is away" in told and told.count("is there, but") == 1

    page = visit("#photos", tolerate="status of 404")
    image = tile(page, id_of(path), "timeline").locator("img")
    expect(image).to_have_attribute("data-state", "failed")
    expect(page.locator(".warnings .note")).to_contain_text([str(inner.path), str(whole.path)])
    page.get_by_role("link", name="Folders").click()
    wanted = ["no photos in it any more", f"{inner.path} is away", f"{whole.path} is away"]
    expect(page.locator(".amiss")).to_contain_text(wanted)
    press(page, "Refresh", page.locator(".folder").last)
    expect(page.locator(".toast")).to_contain_text("whole is missing or empty")
    press(page, "Forget its photos", page.locator(".folder").first)
    press(page, "Forget")
    expect(page.locator(".folder")).to_have_count(2)
    inner.plug(), whole.plug()
    look_again(page)
    expect(page.locator(".amiss")).to_have_count(0)
    expect(image).to_have_attribute("data-state", "loaded")
    assert len(library.photos()) == 4


def test_the_same_on_real_mounts(tmp_path):
    mount = ["mount", "-t", "tmpfs", "none", tmp_path]
    if not shutil.which("unshare") or subprocess.run([*NAMESPACE, *mount]).returncode:
        pytest.skip("mounting needs a namespace, and none can be made")
    test = f"{__file__}::{test_drives_that_are_away_and_a_folder_that_was_emptied.__name__}"
    command = [sys.executable, "-m", "pytest", "-q", test, f"--basetemp={tmp_path / 'inside'}"]
    environment = {**os.environ, IN_NAMESPACE: "1"}
    done = subprocess.run([*NAMESPACE, *command], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_narrow_window_shows_whole_paths_and_plain_labels(visit, library, copies):
    photo = library.photo(copies["single"])
    library.teach("green", photo.path)
    page = visit(f"#matches?like={photo.id}&not={copies['a']}&open={photo.id}", size=(390, 800))
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    folder = page.locator(".viewer .parent")
    expect(folder).to_have_text(str(photo.path.parent))
    assert folder.evaluate("text => text.getBoundingClientRect().right") <= 390
    assert folder.evaluate("text => text.scrollWidth <= text.clientWidth")
    press(page, "Copy the path")
    assert page.evaluate("navigator.clipboard.readText()") == str(photo.path)
    page.keyboard.press("Escape")
    expect(page.locator(".tray .clear .icon")).to_be_hidden()
    for view, ready, label in (
        ("matches", ".tile", "Clear"),
        ("duplicates", ".set", "Trash all spare copies"),
        ("folders", ".folder", "Add a folder"),
        ("concepts", ".card", "Remove all tags"),
    ):
        show(page, f"#{view}?like={photo.id}")
        expect(page.locator(f".view:not([inert]) {ready}").first).to_be_visible()
        expect(page.locator(".button:visible .label", has_text=label)).to_have_css("opacity", "1")
        controls = page.locator(":is(a, button, input):visible")
        edges = controls.evaluate_all("all => all.map(one => one.getBoundingClientRect().right)")
        assert max(edges) <= 390, view


def test_folders_say_what_stays_and_keep_the_focus(visit, api, library, tmp_path):
    outer, clips = tmp_path / "out\\er", tmp_path / "clips"
    write_photos(outer, 1, ["red", "green", "blue"])
    library.index(outer)
    for inner in ("red", "green"):
        library.index(outer / inner, exclude=["*.png"])
    (library.path / "backups/replaced-once").mkdir(parents=True)
    clips.mkdir()
    (clips / "a.mp4").write_bytes(b"A clip, by its name.")
    api.result("/index", folder=str(outer))
    api.end_of(api.send_json("/index", folder=str(clips)))
    page = visit("#folders")
    expect(page.locator(".trouble .note")).to_contain_text("It has videos.Include videos")
    press(page, "Remove", page.locator(".folder").first)
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"Remove {outer.name}?suchlike forgets its 1 photo.")
    expect(dialog.locator("li")).to_have_text([str(outer / "green"), str(outer / "red")])
    press(page, "Remove", dialog)
    expect(page.locator(".folder .amount")).to_have_text(["1 photo"] * 2)
    expect(page.locator(".folder :focus")).to_have_text("Remove")
    expect(page.locator(".folder").first).to_contain_text("Leaves out “*.png”")
    notice = page.locator(".warnings .note", has_text="replaced-once")
    press(page, "Dismiss", notice)
    expect(notice).to_have_count(0)


def test_the_open_photo_and_an_example_follow_their_file(visit, library, id_of, few_ids):
    photo, other, _ = map(library.photo, few_ids["red"])
    page = visit(f"#matches?like={photo.id}+{other.id}&open={photo.id}", tolerate="status of")

    def after(change):
        change()
        library.index()
        look_again(page)

    expect(page.locator(".viewer .details")).to_contain_text("96 × 72")
    after(lambda: picture("red", size=(60, 90)).save(photo.path))
    expect(page.locator(".viewer .details")).to_contain_text("60 × 90")
    content = photo.path.read_bytes()
    after(photo.path.unlink)
    expect(page.locator(".viewer .hint")).to_have_text("0.jpg is no longer in the library.")
    expect(page.locator(".viewer img")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(page.locator(".notes")).to_contain_text("left out. 0.jpg is no longer")
    after(lambda: photo.path.write_bytes(content))
    expect(page.locator(".notes .note")).to_have_count(0)
    assert state(page) == f"#matches?like={id_of(photo.path)}+{other.id}"

    page.route("**/timeline", lambda route: route.fulfill(status=500, body=""), times=1)
    page.get_by_role("link", name="Photos").click()
    press(page, "Try again")
    expect(page.locator(".timeline .tile")).to_have_count(6)
    page.route("**/timeline", lambda route: route.fulfill(status=500, body=""), times=1)
    after(library.photo(few_ids["blue"][0]).path.unlink)
    press(page, "Try again", page.locator(".stale"))
    expect(page.locator(".timeline .tile")).to_have_count(5)


def test_what_is_pasted_dropped_and_limited_goes_where_it_should(visit, library, few_ids, tmp_path):
    reds = [library.photo(id).path for id in few_ids["red"]]
    write_photos(tmp_path / "few/more", 1, ["red"], first_seed=5)
    library.index()
    library.teach("red", reds)
    library.export_concept("red", file := tmp_path / "red.concept")
    library.forget_concept("red")
    page = visit()
    expect(page.locator(".timeline .tile").first).to_be_visible()
    page.locator(".timeline").focus()
    page.keyboard.press("Space")
    expect(page.locator(".chip.like")).to_have_count(1)
    page.keyboard.press("/")
    bring(page, "paste", {"pasted.jpg": reds[0].read_bytes()})
    expect(page.locator(".chip.like")).to_have_count(2)
    bring(page, "drop", {file.name: file.read_bytes()})
    press(page, "Import", page.get_by_role("dialog"))
    expect(page.locator(".card .name")).to_have_text("red")
    show(page, f"#matches?concept=red&strictness=0&within={reds[0].parent}")
    press(page, "Write sidecars")
    expect(page.get_by_role("dialog")).to_contain_text("only for: red")
    press(page, "Write 3 sidecars")
    press(page, "Done")
    assert {path.parent for path in tmp_path.rglob("*.xmp")} == {reds[0].parent}
