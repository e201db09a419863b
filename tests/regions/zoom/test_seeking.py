"""What one photo's search finds, and where it looks."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from zoom_scenes import COLOURS, scene

from suchlike.archive import pack, unpack
from suchlike.photos.geometry import Box
from suchlike.photos.memory import MemoryPhoto
from suchlike.regions.looking import look
from suchlike.regions.views import encode_views, glance, regions
from suchlike.regions.zoom.candidates import overlap
from suchlike.regions.zoom.concept import PatchConcept
from suchlike.regions.zoom.positions import habit_of, odds
from suchlike.regions.zoom.seeking import CLEAR, Seeker, regions_of, seek
from suchlike.studies.regions.zoom_methods import centred_on


@pytest.fixture
def sought(learned, quick_encoder, tmp_path):
    def run(things, budget=4, size=(720, 540), concept=learned[1]["red"]):
        photo = MemoryPhoto(Image.open(scene(tmp_path / "a.jpg", things, 99, size)))
        return seek(concept, *size, budget, lambda v: encode_views(quick_encoder, photo, [v])[0])

    return run


def levels(seeker):
    return [view.level for view in seeker.trail]


@given(st.integers(1, 9000), st.integers(1, 9000))
def test_regions_lie_in_the_photo_and_cover_it(width, height):
    views = regions_of(width, height)
    for level in {view.level for view in views}:
        boxes = [view.box for view in views if view.level == level]
        for length, spans in (
            (width, {(box.x, box.right) for box in boxes}),
            (height, {(box.y, box.bottom) for box in boxes}),
        ):
            starts, ends = zip(*sorted(spans), strict=True)
            assert (starts[0], ends[-1]) == (0, length)
            assert all(start <= end for start, end in zip(starts[1:], ends, strict=False))
    assert sum(view.level == 1 for view in views) <= 16


def test_the_loop_keeps_the_budget_and_batches_photos():
    class Greedy:
        def see(self, view, tokens):
            pass

        def choose(self, unseen):
            return unseen[0] if unseen else None

    batches = []

    def fetch(asked):
        batches.append(len(asked))
        return [None if index == 1 and view.level else np.zeros(1) for index, view in asked]

    whole, parts = glance(400, 400), regions(400, 400)
    trails = look([Greedy(), Greedy()], [whole] * 2, [parts] * 2, 3, fetch)
    assert trails == [[whole, *parts[:3]], [whole]]
    assert batches == [2, 2, 1, 1]


@pytest.mark.parametrize(
    "box",
    [
        Box(100, 60, 16, 16),
        Box(348, 258, 24, 24),  # Where four regions meet.
        Box(704, 524, 16, 16),
        Box(200, 100, 90, 60),
        Box(150, 80, 400, 380),
        Box(0, 0, 720, 540),
    ],
)
def test_a_thing_is_found_at_any_size_and_place(sought, box):
    seeker = sought([("red", box), ("blue", Box(600, 20, 24, 24))])
    assert seeker.best.score > seeker.concept.cutoff
    assert centred_on(seeker.best.box, box)
    assert overlap(seeker.best.box, box) > 0.3


def test_the_looking_ends_when_the_answer_is_clear(sought):
    thing = [("red", Box(500, 400, 28, 28))]
    assert levels(sought(thing)).count(1) <= 1
    assert levels(sought(thing, "all")).count(1) == 16
    absent = sought([("blue", Box(500, 400, 28, 28))], 3)
    assert 1 <= levels(absent).count(1) <= 3
    assert absent.best.score < absent.concept.cutoff


def test_the_looking_goes_on_only_where_the_glance_leaves_it_open(learned):
    concept, whole = learned[1]["red"], glance(720, 540)
    detector = concept.detectors[0, 0]

    def regions_seen(likeness, hints):
        def see(view):
            white = np.zeros((*view.shape, len(detector)), "f")
            if view == whole:
                white[:] = likeness * detector
                for row, column in hints:
                    white[row, column] = 0.4 * detector
            return white

        seeker = Seeker(concept, 720, 540, 4)
        seeker.run(whole, regions_of(720, 540), see)
        return levels(seeker).count(1)

    assert regions_seen(0, [(1, 1)]) == 1
    assert regions_seen(0, [(1, 1), (-2, -2)]) == 2
    assert regions_seen(0.15, []) == 4


def test_a_very_large_photo_is_zoomed_into_twice(sought):
    assert levels(sought([], size=(3200, 2400))).count(1) == 4
    box = Box(2111, 1403, 40, 40)
    seeker = sought([("red", box)], "all", size=(3200, 2400))
    second = [view for view in seeker.trail if view.level == 2]
    assert centred_on(box, second[0].box)
    assert levels(seeker).count(1) == len(second) == 16
    assert seeker.best.score > seeker.concept.cutoff
    assert centred_on(seeker.best.box, box)


@pytest.mark.parametrize("size", [(1, 1), (5, 300), (3000, 8), (170, 170)])
def test_any_shape_gets_a_score_and_a_box_inside_it(sought, size):
    best = sought([], size=size).best
    assert np.isfinite(best.score)
    assert 0 <= best.box.x < best.box.right <= size[0]
    assert 0 <= best.box.y < best.box.bottom <= size[1]


def test_a_habit_of_place_is_learned_only_where_there_is_one():
    random = np.random.default_rng(0)
    assert np.mean([habit_of(random.random((12, 2))) for _ in range(20)]) < 0.1
    places = random.normal((0.7, 0.5), 0.05, (12, 2))
    there, elsewhere = odds(places, habit_of(places), np.array([[0.7, 0.5], [0.1, 0.1]]))
    assert there > 5 and 0.1 < elsewhere < 1


def test_close_ups_alone_teach_a_small_thing(bench, sought, tmp_path):
    Image.new("RGB", (200, 160), COLOURS["red"]).save(tmp_path / "close.jpg")
    concept = bench.zoomer().learn([bench.excerpt(tmp_path / "close.jpg")], [], [])
    box = Box(90, 400, 20, 20)
    best = sought([("red", box)], concept=concept).best
    assert centred_on(best.box, box)
    assert best.score > concept.cutoff > sought([], concept=concept).best.score


@pytest.mark.parametrize("boxed", [True, False])
def test_a_negative_rules_out_a_look_alike(bench, survey, sought, tmp_path, boxed):
    box = Box(300, 200, 30, 30)
    examples = [bench.excerpt(*example) for example in survey.things["red"][:3]]
    negative = bench.excerpt(scene(tmp_path / "n.jpg", [("orange", box)]), box if boxed else None)
    plain, told = (bench.zoomer().learn(examples, each, []) for each in ([], [negative]))
    before, after = (sought([("orange", box)], concept=c).best.score for c in (plain, told))
    assert after < min(before - 0.1, told.cutoff)
    assert sought([("red", box)], concept=told).best.score > told.cutoff


def test_a_negative_raises_no_score(bench, survey, learned, sought, tmp_path):
    box, targets = Box(300, 200, 30, 30), learned[0][:9]
    examples = [bench.excerpt(*example) for example in survey.things["red"][3:5]]
    negative = bench.excerpt(scene(tmp_path / "n.jpg", [("orange", box)]), box)
    plain, told = (bench.zoomer().learn(examples, each, targets) for each in ([], [negative]))
    scores = bench.zoomer().search([plain, told], targets, 4).scores
    assert (told.judged(scores[:, 1]).chances <= plain.judged(scores[:, 0]).chances).all()
    both = [("orange", Box(80, 60, 120, 120)), ("red", box)]
    before, after = (sought(both, concept=concept).best for concept in (plain, told))
    assert told.cutoff < after.score <= before.score and centred_on(after.box, box)


def test_a_wrong_example_is_named_and_strictness_moves_only_the_cutoff(bench, survey):
    shown = [*survey.things["red"][:2], survey.things["blue"][0], survey.things["red"][2]]
    examples = [bench.excerpt(*example) for example in shown]
    loose, strict = (bench.zoomer().learn(examples, [], [], strictness=s) for s in (-1, 1))
    assert loose.suspects == (2,)
    assert loose.cutoff < strict.cutoff < CLEAR
    assert np.array_equal(loose.weights, strict.weights) and loose.level == strict.level


def test_a_saved_concept_scores_the_same(learned, sought):
    concept = learned[1]["red"]
    loaded = PatchConcept.from_arrays(unpack(pack({}, concept.to_arrays()))[1])
    thing = [("red", Box(100, 60, 16, 16))]
    assert sought(thing, concept=loaded).best[:2] == sought(thing, concept=concept).best[:2]
    assert (loaded.cutoff, loaded.suspects) == (concept.cutoff, concept.suspects)


def test_a_damaged_concept_is_refused(learned):
    arrays = learned[1]["red"].to_arrays()
    for name, array in arrays.items():
        for bad in (np.zeros((3, 5, 7)), np.full(array.shape or (), np.nan)):
            if bad.size:
                with pytest.raises(ValueError, match="zoom"):
                    PatchConcept.from_arrays(arrays | {name: bad})
        with pytest.raises(ValueError, match=name):
            PatchConcept.from_arrays({key: arrays[key] for key in arrays if key != name})
