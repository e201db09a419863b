import numpy as np
import pytest

from suchlike.archive import pack, unpack
from suchlike.learn import detector_level
from suchlike.learn.copies import unit
from suchlike.learn.detector import Detector, decide, find_matches, learn_detector, score_all
from suchlike.learn.pool import ArrayPool
from suchlike.learn.ranking import rank

SIZES = [30, 6, 0, *[20] * 12]


@pytest.fixture
def detectors(world):
    setting = world.setting(world.library(SIZES)[0])
    return [learn_detector(world.draw(label, 5), *setting) for label in range(3)]


@pytest.mark.parametrize("sizes", [SIZES, [0]], ids=["in a library", "in an empty one"])
@pytest.mark.parametrize("count", [2, 5, 200])
def test_a_new_batch_is_sorted_and_strangers_get_none(world, sizes, count):
    setting = world.setting(world.library(sizes)[0])
    detectors = [learn_detector(world.draw(label, count), *setting) for label in range(3)]
    vectors, labels = world.library([20] * 20)
    best, _, _ = decide(detectors, vectors)
    assert np.mean(best[labels < 3] == labels[labels < 3]) > (0.9 if count > 2 else 0.8)
    assert np.mean(best[labels >= 3] == -1) > 0.98


def test_an_unknown_narrow_domain_is_not_all_one_concept(world):
    common = 1.5 * world.centres[-1]
    detector = learn_detector(unit(world.draw(0, 5) + common), *world.setting(world.draw(0, 0)))
    vectors, labels = world.library([20] * 10)
    kept = detector.score(unit(vectors + common)) > detector.cutoff
    assert kept[labels == 0].mean() > 0.8
    assert kept[labels > 0].mean() < 0.1


def test_always_names_a_concept_and_another_as_runner_up(world, detectors):
    vectors = world.draw(9, 10)
    none, score, closest = decide(detectors, vectors)
    best, same_score, runner_up = decide(detectors, vectors, always=True)
    assert (none == -1).all()
    assert (best == closest).all()
    assert (score == same_score).all()
    assert ((runner_up >= 0) & (runner_up != best)).all()
    assert (decide(detectors[:1], vectors, always=True)[2] == -1).all()


def test_an_answer_does_not_depend_on_the_batch(world, detectors):
    vectors = world.library([4] * 5)[0]
    alone = [np.concatenate(decide(detectors, vector[None])) for vector in vectors]
    assert (np.transpose(decide(detectors, vectors)) == alone).all()


def test_find_matches_is_exact_in_one_pass_over_a_rough_pool(world, detectors):
    passed = []

    class RoughPool(ArrayPool):
        def dot(self, weights, start, stop):
            passed.extend(range(start, stop))
            return super().dot(weights, start, stop) - 0.002 * np.linalg.norm(weights, axis=0)

    vectors = unit(world.draw(0, 40_000) + world.draw(1, 40_000) + world.draw(9, 40_000))
    found = find_matches(detectors, RoughPool(vectors))
    assert passed == list(range(40_000))
    assert 0 < len(found[0][0]) < 40_000
    for detector, (rows, scores) in zip(detectors, found, strict=True):
        exact = detector.score(vectors)
        assert rows.tolist() == np.flatnonzero(exact > detector.cutoff).tolist()
        np.testing.assert_allclose(scores, exact[rows], atol=1e-6)


def test_looks_negatives_and_a_wrong_example(world):
    world.centres[3] = unit(world.centres[0] + 0.8 * world.centres[3])
    examples = np.vstack([world.draw(0, 4), world.draw(1, 4), world.draw(5, 1)])
    setting, negatives = world.setting(world.library(SIZES)[0]), world.draw(3, 4)
    detector = learn_detector(examples, *setting, negatives=negatives)
    vectors, labels = world.library([20] * 8)
    kept = score_all([detector], ArrayPool(vectors))[:, 0] > detector.cutoff
    assert detector.suspects == (8,)
    assert (detector.score(negatives) < detector.cutoff).all()
    assert kept[labels < 2].mean() > 0.8
    assert kept[labels == 3].mean() < 0.4
    assert not kept[labels == 5].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("size", [0, 1, 20])
def test_degenerate_vectors_give_a_usable_detector(world, value, size):
    vectors = np.full((20, 96), value, np.float32)
    setting = world.setting(vectors[:size])
    both = [learn_detector(vectors[:3], *setting, negatives=vectors[:k]) for k in (0, 1)]
    both = [Detector.from_arrays(detector.to_arrays()) for detector in both]
    assert np.isfinite(decide(both, vectors)[1]).all()
    assert [len(rows) for rows, _ in find_matches(both, ArrayPool(vectors[:0]))] == [0, 0]


def test_a_detector_survives_packing(world, detectors):
    again = Detector.from_arrays(unpack(pack({}, detectors[0].to_arrays()))[1])
    vectors = world.draw(0, 5)
    assert (again.score(vectors) == detectors[0].score(vectors)).all()
    assert again.cutoff == detectors[0].cutoff


def test_every_damaged_array_is_refused(detectors):
    arrays = detectors[0].to_arrays()
    for name, array in arrays.items():
        with pytest.raises(ValueError, match="lacks"):
            Detector.from_arrays({key: value for key, value in arrays.items() if key != name})
        for damaged in (array[None], np.full(np.maximum(array.shape, 1), np.nan)):
            with pytest.raises(ValueError, match="cannot be used"):
                Detector.from_arrays(arrays | {name: damaged})
    with pytest.raises(ValueError, match="fit together"):
        Detector.from_arrays(arrays | {"looks": arrays["looks"] + 1})
    with pytest.raises(ValueError, match="newer"):
        Detector.from_arrays(arrays | {"version": np.array([2])})


def test_a_saved_cut_off_follows_what_find_showed_among_twins(make_world, monkeypatch):
    def disagreements():
        count = 0
        for seed in range(12):
            world = make_world(seed=seed)
            world.centres[1] = unit(world.centres[0] + 0.8 * world.centres[1])
            vectors = world.library([14] * 6)[0]
            examples, setting = world.draw(0, 3), world.setting(vectors)
            shown, saved = rank(examples, *setting), learn_detector(examples, *setting)
            count += np.sum((shown.scores > shown.cutoff) != (saved.score(vectors) > saved.cutoff))
        return count

    following = disagreements()
    monkeypatch.setattr(detector_level, "_LIKE_FIND", 0)
    assert following < 0.8 * disagreements()
