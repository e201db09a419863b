from dataclasses import replace

import numpy as np
import pytest

from suchlike.archive import pack, unpack
from suchlike.learn.copies import unit
from suchlike.learn.detector import Detector, LinearScore, find_matches
from suchlike.learn.fitting.fit import fit_detector
from suchlike.learn.pool import ArrayPool
from suchlike.learn.scorer import Pictures, PictureVectors

SIZES = [30, 6, 0, *[20] * 12]


def learn_detector(examples, setting, negatives=None):
    against = None if negatives is None else PictureVectors(negatives)
    return fit_detector(PictureVectors(examples), setting, negatives=against)


def decide(detectors, vectors):
    """The best of the detectors that match each vector, or -1."""
    margins = np.stack([score(one, vectors) - one.cutoff for one in detectors], 1)
    return np.where(margins.max(1) > 0, margins.argmax(1), -1)


def score(detector, vectors):
    return detector.score(PictureVectors(vectors))


@pytest.fixture
def detectors(world):
    setting = world.setting(world.library(SIZES)[0])
    return [learn_detector(world.draw(label, 5), setting) for label in range(3)]


@pytest.mark.parametrize("sizes", [SIZES, [0]], ids=["in a library", "in an empty one"])
@pytest.mark.parametrize("count", [2, 5, 200])
def test_a_new_batch_is_sorted_and_strangers_get_none(world, sizes, count):
    setting = world.setting(world.library(sizes)[0])
    detectors = [learn_detector(world.draw(label, count), setting) for label in range(3)]
    vectors, labels = world.library([20] * 20)
    best = decide(detectors, vectors)
    assert np.mean(best[labels < 3] == labels[labels < 3]) > (0.9 if count > 2 else 0.8)
    assert np.mean(best[labels >= 3] == -1) > 0.98


def test_an_unknown_narrow_domain_is_not_all_one_concept(world):
    common = 1.5 * world.centres[-1]
    detector = learn_detector(unit(world.draw(0, 5) + common), world.setting(world.draw(0, 0)))
    vectors, labels = world.library([20] * 10)
    kept = score(detector, unit(vectors + common)) > detector.cutoff
    assert kept[labels == 0].mean() > 0.8
    assert kept[labels > 0].mean() < 0.1


def test_find_matches_is_exact_in_one_pass_over_a_rough_pool(world, detectors):
    passed = []

    class RoughPool(ArrayPool):
        def dot(self, weights, start, stop):
            passed.extend(range(start, stop))
            return super().dot(weights, start, stop) - 0.002 * np.linalg.norm(weights, axis=0)

    vectors = unit(world.draw(0, 40_000) + world.draw(1, 40_000) + world.draw(9, 40_000))
    found = find_matches(detectors, Pictures(RoughPool(vectors)))
    assert passed == list(range(40_000))
    assert 0 < len(found[0][0]) < 40_000
    for detector, (rows, scores) in zip(detectors, found, strict=True):
        exact = score(detector, vectors)
        assert rows.tolist() == np.flatnonzero(exact > detector.cutoff).tolist()
        np.testing.assert_allclose(scores, exact[rows], atol=1e-6)


def test_a_near_copy_of_an_example_leads_a_sifted_pool_whatever_its_weights_give_it():
    random = np.random.default_rng(0)
    whole = unit(random.normal(size=(20_000, 64)) + 6 * np.eye(64)[0]).astype(np.float32)
    weights = 2 * np.eye(64, dtype=np.float32)[0]
    middling = int(np.argsort(whole[:, 0])[10_000])
    look = LinearScore(weights, 0.0, 0 * weights, weights, 0.0)
    detector = Detector.of([look], 0.5, (), whole[[middling]], np.zeros(1, np.int64))
    pictures = PictureVectors(whole, whole[:, None]).pictures()
    scores = replace(detector, radius=0.1).scores(replace(pictures, listed=10))
    assert detector.sifts(pictures) and scores.argmax() == middling


def test_looks_negatives_and_a_wrong_example(world):
    world.centres[3] = unit(world.centres[0] + 0.8 * world.centres[3])
    examples = np.vstack([world.draw(0, 4), world.draw(1, 4), world.draw(5, 1)])
    setting, negatives = world.setting(world.library(SIZES)[0]), world.draw(3, 4)
    detector = learn_detector(examples, setting, negatives=negatives)
    vectors, labels = world.library([20] * 8)
    kept = detector.scores(Pictures(ArrayPool(vectors))) > detector.cutoff
    assert detector.suspects == (8,)
    assert (score(detector, negatives) < detector.cutoff).all()
    assert kept[labels < 2].mean() > 0.8
    assert kept[labels == 3].mean() < 0.4
    assert not kept[labels == 5].any()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, 1])
@pytest.mark.parametrize("size", [0, 1, 20])
def test_degenerate_vectors_give_a_usable_detector(world, value, size):
    vectors = np.full((20, 96), value, np.float32)
    setting = world.setting(vectors[:size])
    both = [learn_detector(vectors[:3], setting, negatives=vectors[:k]) for k in (0, 1)]
    both = [Detector.from_arrays(detector.to_arrays()) for detector in both]
    assert all(np.isfinite(score(one, vectors)).all() for one in both)
    assert [len(rows) for rows, _ in find_matches(both, Pictures(ArrayPool(vectors[:0])))] == [0, 0]


def test_a_detector_survives_packing(world, detectors):
    again = Detector.from_arrays(unpack(pack({}, detectors[0].to_arrays()))[1])
    vectors = world.draw(0, 5)
    assert (score(again, vectors) == score(detectors[0], vectors)).all()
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
        Detector.from_arrays(arrays | {"version": np.array([3])})
