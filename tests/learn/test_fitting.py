"""Parts, answers and the cut-off's rule."""

import numpy as np
import pytest

from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Decorrelator
from suchlike.learn.fitting.answers import MARGIN, pulls
from suchlike.learn.fitting.cutoff import CutoffRule
from suchlike.learn.fitting.evidence import LEVELS, Evidence
from suchlike.learn.fitting.fit import fit_detector
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.scorer import PictureVectors


def busy(world, count, thing=None):
    """Pictures of eight things, of which the whole vector sees the first. `thing` is the last."""
    labels = world.random.integers(1, 40, (count, 8))
    if thing is not None:
        labels[:, -1] = thing
    parts = np.array([[world.around(world.centres[k], 1, 0.6)[0] for k in row] for row in labels])
    return PictureVectors(unit(parts[:, 0] + parts.mean(1)), parts)


def joined(*each):
    return PictureVectors(np.vstack([p.whole for p in each]), np.vstack([p.parts for p in each]))


def setting_of(library):
    parts = Background.of(library.parts.reshape(-1, library.whole.shape[1]))
    return Setting(library.pictures(), Background.of(library.whole), None, lambda: parts)


def f1(kept, truth):
    return 2 * (kept & truth).sum() / (kept.sum() + truth.sum())


def test_parts_find_a_thing_that_is_not_the_subject(world):
    library, batch = (joined(busy(world, 30, 0), busy(world, 270)) for _ in range(2))
    examples, truth, setting = busy(world, 20, 0), np.arange(300) < 30, setting_of(library)
    with_parts = fit_detector(examples, setting)
    without = fit_detector(PictureVectors(examples.whole), setting)
    for pictures in (library, batch):
        assert f1(with_parts.score(pictures) > with_parts.cutoff, truth) > 0.9
        assert f1(without.score(pictures) > without.cutoff, truth) < 0.6


def test_a_picture_without_parts_is_judged_by_its_whole(world):
    vectors, labels = world.library([20] * 10)
    library = PictureVectors(vectors, np.array([world.around(v, 8, 0.5) for v in vectors]))
    detector = fit_detector(library[:4], setting_of(library))
    library.parts[::2] = 0
    scores = detector.scores(library.pictures())
    assert f1(scores > detector.cutoff, labels == 0) > 0.95
    np.testing.assert_allclose(scores[::2], detector.score(PictureVectors(vectors[::2])), atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_right_answers_help_and_never_leave_only_the_examples(make_world, seed):
    world = make_world(seed=seed)
    world.centres[1] = unit(world.centres[0] + 0.6 * world.centres[1])
    vectors, labels = world.library([30, 30, *[20] * 12])
    examples, setting, truth = world.draw(0, 3), world.setting(vectors), labels == 0
    first = fit_detector(PictureVectors(examples), setting)
    before = first.score(PictureVectors(vectors)) - first.cutoff
    asked = np.argsort(np.abs(before))[:16]
    yes, no = vectors[asked[truth[asked]]], vectors[asked[~truth[asked]]]
    second = fit_detector(
        PictureVectors(np.vstack([examples, yes])), setting, negatives=PictureVectors(no)
    )
    after = second.score(PictureVectors(vectors)) - second.cutoff
    rest = np.delete(np.arange(len(vectors)), asked)
    assert ((after > 0) == truth)[asked].all()
    assert f1(after[rest] > 0, truth[rest]) >= f1(before[rest] > 0, truth[rest])
    assert (after[rest] > 0)[truth[rest]].mean() > 0.8


def test_a_yes_only_pulls_up_and_a_no_only_down(world):
    nodes, signs = world.draw(0, 30), np.resize([1.0, -1.0], 30)
    margins = world.random.normal(0, 0.2, 30)
    strengths, _ = pulls(nodes @ nodes.T, margins, signs)
    assert (strengths * signs >= 0).all()
    assert strengths.any()
    assert not pulls(nodes @ nodes.T, 2 * MARGIN * signs, signs)[0].any()


@pytest.mark.parametrize(("case", "keeps_the_best"), [("several", True), ("one", False)])
def test_several_examples_keep_the_cutoff_under_the_best_photo(case, keeps_the_best):
    best = 0.7
    rule = CutoffRule(level={"constant": 0.9}, firmness=50, places={}, presence={})
    evidence = Evidence(case, 0, 5, {"constant": 1}, {"nothing": 1.0 * (best < LEVELS)})
    assert (rule.level_of(evidence) < best) == keeps_the_best


@pytest.mark.parametrize("dimensions", [96, 384])
def test_the_main_axes_give_the_discriminant(make_world, dimensions):
    world = make_world(dimensions)
    vectors = world.library([20] * 30)[0]
    background, difference = Decorrelator.of(Background.of(vectors)), world.draw(0, 1)[0]
    quick, exact = background.damped(difference, 10, 1), background.solve(difference, 10)
    assert unit(quick) @ unit(exact) > 0.999
    assert background.deviation(quick) == pytest.approx((vectors @ quick).std(), rel=0.02)
