import subprocess
import sys

import numpy as np
import pytest
from sklearn.svm import SVC

from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.pool import ArrayPool, best_rows
from suchlike.learn.scorer import Pictures, PictureVectors
from suchlike.learn.searching import ranking as searching
from suchlike.learn.searching.questions import most_helpful
from suchlike.learn.searching.ranking import METHODS

SIZES = [30, 6, 0, *[20] * 12]  # A common class, a rare one and an absent one, among others.


def rank(examples, setting, negatives=None, **options):
    against = None if negatives is None else PictureVectors(negatives)
    return searching.rank(PictureVectors(examples), setting, negatives=against, **options)


def matches(ranking):
    return ranking.scores > ranking.cutoff


def f1(kept, truth):
    return 2 * (kept & truth).sum() / (kept.sum() + truth.sum())


@pytest.mark.parametrize("count", [1, 2, 5, 200])
@pytest.mark.parametrize("label", [0, 1, 2], ids=["common", "rare", "absent"])
def test_the_matches_are_the_class(world, label, count):
    vectors, labels = world.library(SIZES)
    ranking = rank(world.draw(label, count), world.setting(vectors))
    assert (matches(ranking) == (labels == label)).all()
    assert ranking.suspects == ()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [SIZES, [3, 3, 3]], ids=["large", "smaller than K"])
def test_every_method_finds_the_class_and_stops(world, method, sizes):
    vectors, labels = world.library(sizes)
    ranking = rank(world.draw(0, 1), world.setting(vectors), expand=method)
    assert f1(matches(ranking), labels == 0) > 0.85


def test_the_papers_methods_are_as_written(world):
    vectors, _ = world.library(SIZES)
    query = world.draw(0, 1)
    distances = np.linalg.norm(vectors - query, axis=1)
    positives = np.vstack([query, vectors[np.argsort(distances)[:7]]])
    training = np.vstack([positives, vectors[np.argsort(-distances)[:200]]])
    svm = SVC(kernel="linear", C=1).fit(training, np.arange(208) < 8)
    weights = np.linalg.solve(np.cov(vectors.T), positives.mean(0) - vectors.mean(0))
    for method, expected in {
        "none": -(distances**2),
        "average": -((vectors - positives.mean(0)) ** 2).sum(1),
        "svm": svm.decision_function(vectors),
        "lda": vectors @ weights,
    }.items():
        scores = rank(query, world.setting(vectors), expand=method, neighbours=7, ridge=0).scores
        assert np.corrcoef(scores, expected)[0, 1] > 0.99999, method


def test_none_with_several_examples_is_the_discriminant(world):
    vectors, _ = world.library(SIZES)
    examples, covariance = world.draw(0, 4), np.cov(vectors.T)
    covariance += 25 * np.diag(covariance).mean() * np.eye(96)
    expected = vectors @ np.linalg.solve(covariance, examples.mean(0) - vectors.mean(0))
    scores = rank(examples, world.setting(vectors), expand="none").scores
    assert np.corrcoef(scores, expected)[0, 1] > 0.99999


def test_none_is_distance_when_lengths_differ(world):
    vectors = world.library(SIZES)[0] * world.random.uniform(1, 9, (sum(SIZES), 1))
    scores = rank(vectors[:1], world.setting(vectors), expand="none").scores
    assert np.corrcoef(scores, -((vectors - vectors[0]) ** 2).sum(1))[0, 1] > 0.99999


@pytest.mark.parametrize("scale", [1 / 15, 50])
def test_the_scale_of_the_vectors_does_not_matter(world, scale):
    vectors, examples = world.library(SIZES)[0], world.draw(0, 3)
    scaled = rank(examples * scale, world.setting(vectors * scale))
    np.testing.assert_allclose(
        scaled.scores, rank(examples, world.setting(vectors)).scores, 0, 1e-3
    )


def test_a_narrow_domain_is_no_different(world):
    vectors, labels = world.library(SIZES)
    common = 3 * world.centres[-1]
    ranking = rank(unit(world.draw(0, 5) + common), world.setting(unit(vectors + common)))
    assert (matches(ranking) == (labels == 0)).all()


@pytest.mark.parametrize("sizes", [[80, 5, 5, 5, 5], [40]], ids=["most", "all"])
def test_a_library_that_mostly_matches(world, sizes):
    vectors, labels = world.library(sizes)
    assert f1(matches(rank(world.draw(0, 5), world.setting(vectors))), labels == 0) > 0.95


def test_the_matches_go_on_past_the_shortlist(world):
    vectors, labels = world.library([2000, *[300] * 20])
    assert f1(matches(rank(world.draw(0, 5), world.setting(vectors))), labels == 0) > 0.98


def test_a_wrong_example_is_pointed_out_and_not_followed(world):
    vectors, labels = world.library(SIZES)
    examples = np.vstack([world.draw(0, 2), world.draw(5, 1), world.draw(0, 2)])
    ranking = rank(examples, world.setting(vectors))
    assert ranking.suspects == (2,)
    assert (matches(ranking) == (labels == 0)).all()


@pytest.mark.parametrize("counts", [(3, 2), (1, 1), (2, 1), (6, 3, 3)])
def test_several_looks_are_all_found_and_none_accused(world, counts):
    vectors, labels = world.library([20] * 15)
    examples = np.vstack([world.draw(label, count) for label, count in enumerate(counts)])
    ranking = rank(examples, world.setting(vectors))
    assert ranking.suspects == ()
    assert f1(matches(ranking), labels < len(counts)) > 0.95


def test_a_burst_counts_as_one_example(world):
    vectors, examples = world.library(SIZES)[0], world.draw(0, 3)
    burst = np.vstack([examples, world.around(examples[0], 20, 0.03)])
    plain, shaken = (rank(given, world.setting(vectors)) for given in (examples, burst))
    np.testing.assert_allclose(shaken.scores, plain.scores, atol=0.02)


def test_a_wrong_burst_does_not_outvote_the_rest(world):
    examples = np.vstack([world.draw(0, 4), world.around(world.draw(5, 1)[0], 6, 0.03)])
    assert rank(examples, world.setting(world.library(SIZES)[0])).suspects == tuple(range(4, 10))


@pytest.mark.parametrize("count", [30, 700])
def test_copies_of_the_query_come_first_and_use_up_no_neighbours(world, count):
    (vectors, labels), query = world.library(SIZES), world.draw(0, 1)
    library = Background.of(vectors)
    alone = rank(query, world.setting(vectors))
    pool = ArrayPool(np.vstack([vectors, world.around(query[0], count, 0.1)]))
    ranking = rank(query, Setting(Pictures(pool), library))
    assert ranking.scores[len(labels) :].min() > ranking.scores[: len(labels)].max()
    assert np.corrcoef(ranking.scores[: len(labels)], alone.scores)[0, 1] > 0.9999


@pytest.mark.parametrize("method", METHODS)
def test_a_negative_and_its_like_drop(world, method):
    world.centres[3] = unit(world.centres[0] + 0.5 * world.centres[3])
    vectors, labels = world.library(SIZES)
    examples, refused = world.draw(0, 3), np.flatnonzero(labels == 3)[:3]
    before = rank(examples, world.setting(vectors), expand=method)
    after = rank(examples, world.setting(vectors), expand=method, negatives=vectors[refused])
    assert not matches(after)[refused].any()
    assert matches(after)[labels == 3].sum() < matches(before)[labels == 3].sum() - 3
    assert matches(after)[labels == 0].mean() > 0.6


def test_strictness_moves_only_the_cutoff(world):
    world.centres[3] = unit(world.centres[0] + world.centres[3])
    vectors, examples = world.library(SIZES)[0], world.draw(0, 3)
    loose, usual, strict = (
        rank(examples, world.setting(vectors), strictness=s) for s in (-1, 0, 1)
    )
    assert (loose.scores == strict.scores).all()
    assert loose.cutoff < usual.cutoff < strict.cutoff
    assert matches(loose).sum() > matches(strict).sum()


def test_the_pools_rounding_does_not_change_the_best(world):
    class RoughPool(ArrayPool):
        def dot(self, weights, start=0, stop=None):
            noise = world.random.normal(size=(len(self), 1)) * np.linalg.norm(weights, axis=0)
            return (super().dot(weights) + 0.001 * noise).astype(np.float32)

    vectors, examples = world.library([150] * 40)[0], world.draw(0, 3)
    exact = rank(examples, world.setting(vectors))
    rough = rank(examples, Setting(Pictures(RoughPool(vectors)), Background.of(vectors)))
    assert (best_rows(exact.scores, 100) == best_rows(rough.scores, 100)).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [0, 1, 2, 30])
@pytest.mark.parametrize("kind", ["zeros", "identical", "some zeros"])
def test_degenerate_vectors_give_finite_scores(world, method, size, kind):
    vectors = {
        "zeros": np.zeros((33, 96), np.float32),
        "identical": np.ones((33, 96), np.float32),
        "some zeros": world.draw(0, 33) * (np.arange(33) % 2)[:, None],
    }[kind]
    for examples, negatives in ((vectors[-1:], None), (vectors[-5:], vectors[:2])):
        setting = world.setting(vectors[:size])
        ranking = rank(examples, setting, negatives=negatives, expand=method)
        assert (ranking.scores.shape, ranking.scores.dtype) == ((size,), np.float32)
        assert np.isfinite([*ranking.scores, ranking.cutoff]).all()


@pytest.mark.parametrize("dimensions", [64, 2048])
def test_other_dimensions(make_world, dimensions):
    world = make_world(dimensions)
    vectors, labels = world.library([15] * 8)
    assert (matches(rank(world.draw(0, 3), world.setting(vectors))) == (labels == 0)).all()


@pytest.mark.parametrize(
    "wrong",
    [
        {"expand": "best"},
        {"neighbours": -1},
        {"ridge": float("nan")},
        {"strictness": 2},
        {"examples": np.zeros((0, 96))},
        {"examples": np.ones((2, 5))},
        {"negatives": np.full((1, 96), np.inf)},
    ],
)
def test_wrong_arguments_are_refused(world, wrong):
    setting = world.setting(world.draw(0, 5))
    with pytest.raises(InputError):
        rank(**{"examples": world.draw(0, 1)} | wrong, setting=setting)


def test_the_default_ranking_imports_nothing_slow():
    code = """if True:
        import sys, numpy as np
        from suchlike.learn.background import Background
        from suchlike.learn.searching.ranking import PictureVectors, Setting, rank
        vectors = PictureVectors(np.eye(30))
        rank(vectors[:2], Setting(vectors.pictures(), Background(30)))
        sys.exit(bool({"scipy", "sklearn", "numpy.ma"} & sys.modules.keys()))
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("size", [0, 5, 100_000])
def test_best_rows_is_the_start_of_a_stable_sort(world, size):
    scores = world.random.normal(size=size).round(2)
    assert (best_rows(scores, 300) == np.argsort(-scores, kind="stable")[:300]).all()


def test_questions_are_new_doubtful_and_not_copies_of_each_other(world):
    world.centres[3] = unit(world.centres[0] + 0.7 * world.centres[3])
    vectors, labels = (np.concatenate([part, part]) for part in world.library(SIZES))
    ranking, pool = rank(vectors[:3], world.setting(vectors)), ArrayPool(vectors)
    margins = ranking.scores - ranking.cutoff
    first = most_helpful(margins, pool, [], 6)
    assert len(np.unique(vectors[first], axis=0)) == 6
    assert np.isin(labels[first], (0, 3)).all()
    assert not np.isin(most_helpful(margins, pool, first, 6), first).any()
    assert len(most_helpful(margins, pool, np.arange(len(pool)), 6)) == 0


def test_the_lowest_strictness_stays_clear_of_the_typical_photo(world):
    vectors, labels = world.library([1200, *[100] * 28])
    for count in (1, 3, 20):
        ranking = rank(world.draw(0, count), world.setting(vectors), strictness=-1)
        assert matches(ranking)[labels > 0].mean() < 0.1


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("label", [0, 1], ids=["the subject", "another thing"])
def test_a_subject_that_dominates_the_library(world, label, count):
    others, labels = world.library([0, *[20] * 15])
    frames = world.around(world.centres[0], 5000 + count, 0.1)
    examples = world.draw(1, count) if label else frames[5000:]
    ranking = rank(examples, world.setting(np.vstack([frames[:5000], others])))
    truth = np.append([0] * 5000, labels) == label
    assert f1(matches(ranking), truth) > (0.8 if label else 0.99)
