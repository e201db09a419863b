import numpy as np
import pytest
from fake_boxes import COLOURS, FakeBoxes, row_of, scene, write_rows
from PIL import Image

from suchlike import Box, Example
from suchlike.encoders import catalogue
from suchlike.library.boxes.settling import settled
from suchlike.regions.boxes import subjects
from suchlike.regions.boxes.judge import Judge, Shown
from suchlike.regions.boxes.looking import LINE, Closer, instances
from suchlike.regions.boxes.overlaps import corners_of, overlaps
from suchlike.store.caches.blobs import ZOOM, BlobCache


@pytest.fixture
def model(monkeypatch):
    return FakeBoxes().install(monkeypatch)


@pytest.fixture
def rows(tmp_path, library, model):
    library.index(folder := write_rows(tmp_path / "rows"))
    return folder


def boxed(folder, colour="red"):
    return Example(folder / f"{colour}-2.png", row_of(1)[0])


def counts(results):
    return {match.path.stem: match.count for match in results if match.count}


REDS = {f"red-{count}": count for count in range(1, 5)}


@pytest.mark.parametrize("given", ["box", "whole", "words"])
def test_every_instance_gets_one_box(library, rows, words, given):
    query = {
        "box": {"examples": [boxed(rows)]},
        "whole": {"examples": [rows / "red-2.png", rows / "red-3.png"]},
        "words": {"text": "red"},
    }[given]
    results = library.find(**query, boxes=True, all=True)
    assert counts(results) == REDS
    assert results.instances == 10
    assert "10 boxes" in results.summary or not results.match_count
    for match in (match for match in results if match.count):
        found = sorted(instance.box for instance in match.boxes)
        assert np.abs(np.subtract(found, row_of(match.count))).max() <= 2
    assert sum(row["count"] for row in results.rows()) == 10


def test_the_summary_says_whose_boxes_it_counts(library, rows):
    examples = [rows / "red-2.png", rows / "red-3.png"]
    assert "listed" not in library.find(examples, boxes=True).summary
    results = library.find(examples, boxes=True, top=1)
    assert f"with {results[0].count} boxes in the 1 listed" in results.summary


def test_a_search_without_boxes_has_none(library, rows, model):
    assert {match.count for match in library.find(boxed(rows), all=True)} == {None}
    assert model.seen == 0


def test_the_users_boxes_are_final(library, rows):
    wrong = Example(rows / "red-3.png", row_of(3)[2])
    results = library.find(boxed(rows), negatives=[wrong], boxes=True, all=True)
    by_name = {match.path.stem: match.boxes for match in results}
    assert (by_name["red-2"][0].box, by_name["red-2"][0].score) == (row_of(1)[0], 1)
    assert all(instance.box.x < wrong.box.x - 5 for instance in by_name["red-3"])


@pytest.mark.parametrize("scale", [0.5, 1.7])
def test_a_box_drawn_tightly_or_loosely_counts_once(library, rows, scale):
    x, y, width, height = row_of(3)[0]
    drawn = Box(x, y, round(scale * width), round(scale * height))
    examples = [boxed(rows), Example(rows / "red-3.png", drawn)]
    assert counts(library.find(examples, boxes=True, all=True))["red-3"] == 3


def test_a_wrong_box_around_several_leaves_each(library, rows):
    first, _, last = row_of(3)
    wrong = Example(rows / "red-3.png", Box(0, 0, last.right + 2, 2 * first.bottom))
    results = library.find(boxed(rows), negatives=[wrong], boxes=True, all=True)
    assert counts(results)["red-3"] == 3


def test_a_second_concept_runs_no_model_and_a_removed_folder_leaves_nothing(library, rows, model):
    library.find(boxed(rows), boxes=True, all=True)
    seen, cache = model.seen, BlobCache(library.path / "cache", ZOOM, kind="fake-boxes-1")
    results = library.find(boxed(rows, "blue"), boxes=True, all=True)
    assert (results.instances, model.seen) == (10, seen)
    digest = bytes.fromhex(results[0].photo.digest)
    assert cache.get(digest, "stamp")
    library.remove_folder(rows)
    assert cache.get(digest, "stamp") is None


def test_a_concept_boxes_once_its_files_are_gone(library, rows, tmp_path):
    scene(dict.fromkeys(row_of(2, 60), "red")).save(file := tmp_path / "example.png")
    library.teach("red", [Example(file, row_of(1, 60)[0])])
    file.unlink()
    assert counts(library.find(concept="red", boxes=True, all=True)) == REDS


def test_ctrl_c_keeps_the_best_photos(library, rows):
    def stop(progress):
        if progress.stage == "Boxing" and progress.done == 2:
            raise KeyboardInterrupt

    results = library.find(boxed(rows), boxes=True, all=True, progress=stop)
    assert results.partial
    assert {m.path for m in results} == {m.path for m in library.find(boxed(rows), top=2)}
    assert all(match.count for match in results)


def test_boxes_settle_only_what_is_doubtful():
    assert settled(0.4, 0.25, 3.0)[0] > 0.5 > settled(0.6, 0.55, -5.0)[0]
    assert settled(-0.3, 0.005, 9.0)[0] < 0.5 < settled(1.2, 0.98, -np.inf)[0]
    assert settled(0.1, 0.0, 9.0) == (0.1, 0.0)


def test_zoom_counts_small_things_once_across_regions():
    places = [Box(30 + 97 * x, 30 + 71 * y, 24, 24) for x in range(12) for y in range(12)]
    picture, model = scene(dict.fromkeys(places, "red"), (1200, 900)), FakeBoxes()

    def propose(view):
        return model.propose(np.asarray(picture.resize((128, 128), box=(*corners_of(view.box),))))

    judge = Judge.of([], [], model.encode_text(["red"])[0], "")
    assert not (instances(judge, 1200, 900, propose).logits > LINE).any()
    found = instances(judge, 1200, 900, propose, Closer(2, 24))
    corners = found.corners[found.logits > LINE]
    assert len(corners) == len(places)
    assert overlaps(np.array([corners_of(box) for box in places]), corners).max(1).min() > 0.6

    picture, model.seen = scene({}, (1200, 900)), 0
    instances(judge, 1200, 900, propose, Closer(2, 24))
    assert model.seen == 3


@pytest.mark.model
def test_the_real_model_boxes_a_person_from_the_word(data):
    model, reader = catalogue.load_box_encoder(), catalogue.load_box_text_encoder()
    assert reader.tokens("A photo of 12!") == [49406, 320, 1125, 539, 272, 273, 256, 49407]
    photo = Image.open(data / "crowds/images/000000535506.jpg")
    proposals = model.propose(np.asarray(photo.resize((768, 768))))
    judge = Judge.of([], [], reader.encode_text(["a photo of a person"])[0], "")
    found = instances(judge, *photo.size, lambda view: proposals)
    truth = corners_of(Box(120, 133, 212, 499))
    assert overlaps(truth[None], found.corners[found.logits > LINE]).max() > 0.7


def test_find_and_tag_box_with_zoom(library, model, tmp_path):
    places = [Box(40 + 150 * at, 60 + 90 * at, 20, 20) for at in range(5)]
    (folder := tmp_path / "survey").mkdir()
    for count in (0, 2, 5):
        scene(dict.fromkeys(places[:count], "red"), (800, 600)).save(folder / f"{count}.png")
    library.index(folder)
    library.teach("red", [Example(folder / "5.png", places[0])], zoom=4)
    assert counts(library.find(concept="red", boxes=True, all=True)) == {"2": 2, "5": 5}
    tags = {row.path.stem: tag.count for row in library.tag(boxes=True) for tag in row.matches}
    assert tags["5"] == 5


def test_a_close_up_rules_out_what_the_model_of_boxes_confuses(library, model, tmp_path):
    (folder := tmp_path / "survey").mkdir()
    red, green = Box(100, 100, 24, 24), Box(500, 400, 24, 24)
    scene({red: "red"}, (800, 600)).save(folder / "example.png")
    scene({red._replace(x=300): "red", green: "green"}, (800, 600)).save(folder / "both.png")
    propose = model.propose

    def colour_blind(picture):
        is_green = np.abs(picture.astype(int) - COLOURS["green"]).max(2) < 50
        return propose(np.where(is_green[..., None], COLOURS["red"], picture))

    model.propose = colour_blind
    found = library.find(Example(folder / "example.png", red), within=folder, zoom=4, boxes=True)
    (boxes,) = (match.boxes for match in found if match.path.stem == "both")
    assert [abs(instance.box.x - 300) < 5 for instance in boxes] == [True]


def test_whole_photos_are_examples_of_what_other_photos_lack(model, monkeypatch):
    names = subjects.packaged_names("")
    usual = np.where([name == "blue" for name in COLOURS], 0.6, 0.05)
    monkeypatch.setattr(subjects, "packaged_names", lambda kind: names._replace(usual=usual))
    things = {Box(5, 5, 70, 110): "blue", Box(90, 10, 30, 30): "red"}
    photo = model.propose(np.asarray(scene(things, (128, 128))))
    found = instances(Judge.of([Shown(photo, None)] * 2, [], None, ""), 128, 128, lambda _: photo)
    assert found.corners[found.logits > LINE].tolist() == [[90, 10, 120, 40]]


def test_zoom_is_advised_only_if_most_boxes_are_small(library, tmp_path):
    (folder := tmp_path / "large").mkdir()
    scene({}, (800, 600)).save(path := folder / "a.png")
    small, large = ([Example(path, Box(x, 0, side, side)) for x in (0, 99)] for side in (20, 400))
    advised = [
        "small-box" in {one.code for one in library.find(examples, within=folder).notes}
        for examples in ([*small, large[0]], [small[0], *large])
    ]
    assert advised == [True, False]
