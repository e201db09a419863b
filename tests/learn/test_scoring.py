import subprocess
import sys
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.svm import SVC

from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.pictures import Pictures, PictureVectors
from suchlike.learn.pool import ArrayPool, best_rows
from suchlike.learn.scoring import storing
from suchlike.learn.scoring.scorer import fit
from suchlike.learn.scoring.sought import Sought
from suchlike.learn.scoring.unlabelled import Statistics
from suchlike.learn.searching import expansion
from suchlike.learn.searching.questions import most_helpful

METHODS = ("auto", *expansion.METHODS)
SIZES = [30, 6, 0, *[20] * 12]  # A common class, a rare one and an absent one, among others.


def rank(
    examples, library, negatives=None, expand="auto", strictness=0, neighbours=None, ridge=None
):
    sought = Sought(
        PictureVectors(examples), None if negatives is None else PictureVectors(negatives)
    )
    scorer = fit(sought, library)
    judged = scorer.judge(library.pictures, strictness)
    if expand != "auto":
        asked = replace(sought, neighbours=neighbours), replace(library, ridge=ridge)
        judged = expansion.reordered(judged, expand, *asked, library.pictures.whole)
    return SimpleNamespace(**vars(judged), judged=judged, suspects=scorer.suspects)


def matches(ranking):
    return ranking.scores > ranking.cutoff


def f1(kept, truth):
    return 2 * (kept & truth).sum() / (kept.sum() + truth.sum())


@pytest.mark.parametrize("count", [1, 2, 5, 200])
@pytest.mark.parametrize("label", [0, 1, 2], ids=["common", "rare", "absent"])
def test_the_matches_are_the_class(world, label, count):
    vectors, labels = world.library(SIZES)
    ranking = rank(world.draw(label, count), world.unlabelled(vectors))
    assert (matches(ranking) == (labels == label)).all()
    assert ranking.suspects == ()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("sizes", [SIZES, [3, 3, 3]], ids=["large", "smaller than K"])
def test_every_method_finds_the_class_and_stops(world, method, sizes):
    vectors, labels = world.library(sizes)
    ranking = rank(world.draw(0, 1), world.unlabelled(vectors), expand=method)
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
        scores = rank(query, world.unlabelled(vectors), expand=method, neighbours=7, ridge=0).scores
        assert np.corrcoef(scores, expected)[0, 1] > 0.99999, method


def test_none_with_several_examples_is_the_discriminant(world):
    vectors, _ = world.library(SIZES)
    examples, covariance = world.draw(0, 4), np.cov(vectors.T)
    covariance += 25 * np.diag(covariance).mean() * np.eye(96)
    expected = vectors @ np.linalg.solve(covariance, examples.mean(0) - vectors.mean(0))
    scores = rank(examples, world.unlabelled(vectors), expand="none").scores
    assert np.corrcoef(scores, expected)[0, 1] > 0.99999


def test_none_is_distance_when_lengths_differ(world):
    vectors = world.library(SIZES)[0] * world.random.uniform(1, 9, (sum(SIZES), 1))
    scores = rank(vectors[:1], world.unlabelled(vectors), expand="none").scores
    assert np.corrcoef(scores, -((vectors - vectors[0]) ** 2).sum(1))[0, 1] > 0.99999


@pytest.mark.parametrize("scale", [1 / 15, 50])
def test_the_scale_of_the_vectors_does_not_matter(world, scale):
    vectors, examples = world.library(SIZES)[0], world.draw(0, 3)
    scaled = rank(examples * scale, world.unlabelled(vectors * scale))
    np.testing.assert_allclose(
        scaled.scores, rank(examples, world.unlabelled(vectors)).scores, 0, 1e-3
    )


def test_a_narrow_domain_is_no_different(world):
    vectors, labels = world.library(SIZES)
    common = 3 * world.centres[-1]
    ranking = rank(unit(world.draw(0, 5) + common), world.unlabelled(unit(vectors + common)))
    assert (matches(ranking) == (labels == 0)).all()


@pytest.mark.parametrize("sizes", [[80, 5, 5, 5, 5], [40]], ids=["most", "all"])
def test_a_library_that_mostly_matches(world, sizes):
    vectors, labels = world.library(sizes)
    general = Statistics(Background.of(vectors), Background.of(world.library([20] * 40)[0]))
    library = replace(world.unlabelled(vectors), of_wholes=general)
    assert f1(matches(rank(world.draw(0, 5), library)), labels == 0) > 0.95


def test_the_matches_go_on_past_the_shortlist(world):
    vectors, labels = world.library([2000, *[300] * 20])
    assert f1(matches(rank(world.draw(0, 5), world.unlabelled(vectors))), labels == 0) > 0.98


def test_a_wrong_example_is_pointed_out_and_not_followed(world):
    vectors, labels = world.library(SIZES)
    examples = np.vstack([world.draw(0, 2), world.draw(5, 1), world.draw(0, 2)])
    ranking = rank(examples, world.unlabelled(vectors))
    assert ranking.suspects == (2,)
    assert (matches(ranking) == (labels == 0)).all()


@pytest.mark.parametrize("counts", [(3, 2), (1, 1), (2, 1), (6, 3, 3)])
def test_several_looks_are_all_found_and_none_accused(world, counts):
    vectors, labels = world.library([20] * 15)
    examples = np.vstack([world.draw(label, count) for label, count in enumerate(counts)])
    ranking = rank(examples, world.unlabelled(vectors))
    assert ranking.suspects == ()
    assert f1(matches(ranking), labels < len(counts)) > 0.95


def test_a_burst_counts_as_one_example(world):
    vectors, examples = world.library(SIZES)[0], world.draw(0, 3)
    burst = np.vstack([examples, world.around(examples[0], 20, 0.03)])
    plain, shaken = (rank(given, world.unlabelled(vectors)) for given in (examples, burst))
    np.testing.assert_allclose(shaken.chances, plain.chances, atol=0.05)


def test_a_wrong_burst_does_not_outvote_the_rest(world):
    examples = np.vstack([world.draw(0, 4), world.around(world.draw(5, 1)[0], 6, 0.03)])
    assert rank(examples, world.unlabelled(world.library(SIZES)[0])).suspects == tuple(range(4, 10))


@pytest.mark.parametrize("count", [30, 700])
def test_copies_of_the_query_come_first_and_use_up_no_neighbours(world, count):
    (vectors, labels), query = world.library(SIZES), world.draw(0, 1)
    copies = world.around(query[0], count, 0.1)
    ranking = rank(query, world.unlabelled(np.vstack([vectors, copies])))
    assert ranking.scores[len(labels) :].min() > ranking.scores[: len(labels)].max()
    assert (labels[best_rows(ranking.scores[: len(labels)], 30)] == 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_a_negative_and_its_like_drop(world, method):
    world.centres[3] = unit(world.centres[0] + 0.5 * world.centres[3])
    vectors, labels = world.library(SIZES)
    examples, refused = world.draw(0, 3), np.flatnonzero(labels == 3)[:3]
    before = rank(examples, world.unlabelled(vectors), expand=method)
    after = rank(examples, world.unlabelled(vectors), expand=method, negatives=vectors[refused])
    assert not matches(after)[refused].any()
    assert matches(after)[labels == 3].sum() < matches(before)[labels == 3].sum() - 3
    assert matches(after)[labels == 0].mean() > 0.6


def test_strictness_moves_only_the_cutoff(world):
    ever_less_alike = [world.around(world.centres[0], 1, by) for by in np.linspace(0.9, 5, 60)]
    vectors, examples = np.vstack([world.library(SIZES)[0], *ever_less_alike]), world.draw(0, 3)
    loose, usual, strict = (
        rank(examples, world.unlabelled(vectors), strictness=s) for s in (-1, 0, 1)
    )
    assert (loose.scores == strict.scores).all()
    assert loose.cutoff < usual.cutoff < strict.cutoff
    assert matches(loose).sum() > matches(strict).sum()


def test_the_pools_rounding_does_not_change_the_best(world):
    class RoughPool(ArrayPool):
        def dot(self, weights, rows=None):
            noise = world.random.normal(size=(len(self), 1)) * np.linalg.norm(weights, axis=0)
            rough = (super().dot(weights) + 0.001 * noise).astype(np.float32)
            return rough if rows is None else rough[rows]

    vectors, examples = world.library([150] * 40)[0], world.draw(0, 3)
    exact = rank(examples, world.unlabelled(vectors))
    rough = rank(
        examples, replace(world.unlabelled(vectors), pictures=Pictures(RoughPool(vectors)))
    )
    assert f1(matches(exact), matches(rough)) > 0.99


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
        library = world.unlabelled(vectors[:size])
        ranking = rank(examples, library, negatives=negatives, expand=method)
        assert (ranking.scores.shape, ranking.scores.dtype) == ((size,), np.float32)
        assert np.isfinite([*ranking.scores, ranking.cutoff]).all()


@pytest.mark.parametrize("dimensions", [64, 2048])
def test_other_dimensions(make_world, dimensions):
    world = make_world(dimensions)
    vectors, labels = world.library([15] * 8)
    assert (matches(rank(world.draw(0, 3), world.unlabelled(vectors))) == (labels == 0)).all()


def test_the_default_ranking_imports_nothing_slow():
    code = """if True:
        import sys, numpy as np
        from suchlike.learn.background import Background
        from suchlike.learn.pictures import PictureVectors
        from suchlike.learn.scoring.scorer import Sought, fit
        from suchlike.learn.scoring.unlabelled import Statistics, Unlabelled
        vectors = PictureVectors(np.eye(30, dtype=np.float32))
        library = Unlabelled(vectors.pictures(), Statistics(Background.of(vectors.whole)))
        fit(Sought(vectors[:2]), library).judge(library.pictures)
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
    ranking, pool = rank(vectors[:3], world.unlabelled(vectors)), ArrayPool(vectors)
    judged = ranking.judged
    first = most_helpful(judged, pool, [], 6)
    assert len(np.unique(vectors[first], axis=0)) == 6
    assert np.isin(labels[first], (0, 3)).all()
    assert not np.isin(most_helpful(judged, pool, first, 6), first).any()
    assert len(most_helpful(judged, pool, np.arange(len(pool)), 6)) == 0


def test_the_lowest_strictness_stays_clear_of_the_typical_photo(world):
    vectors, labels = world.library([1200, *[100] * 28])
    for count in (1, 3, 20):
        ranking = rank(world.draw(0, count), world.unlabelled(vectors), strictness=-1)
        assert matches(ranking)[labels > 0].mean() < 0.2


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("label", [0, 1], ids=["the subject", "another thing"])
def test_a_subject_that_dominates_the_library(world, label, count):
    others, labels = world.library([0, *[20] * 15])
    frames = world.around(world.centres[0], 5000 + count, 0.1)
    examples = world.draw(1, count) if label else frames[5000:]
    ranking = rank(examples, world.unlabelled(np.vstack([frames[:5000], others])))
    truth = np.append([0] * 5000, labels) == label
    assert f1(matches(ranking), truth) > (0.8 if label else 0.99)


def busy(world, count, thing=None):
    """Pictures of eight things, of which the whole vector sees the first. `thing` is the last."""
    labels = world.random.integers(1, 40, (count, 8))
    if thing is not None:
        labels[:, -1] = thing
    parts = np.array([[world.around(world.centres[k], 1, 0.6)[0] for k in row] for row in labels])
    return unit(parts[:, 0] + parts.mean(1)), parts


def test_parts_find_a_thing_that_is_not_the_subject(world):
    whole, parts = map(np.vstack, zip(busy(world, 30, 0), busy(world, 270), strict=True))
    library, examples = world.unlabelled(whole, parts), busy(world, 20, 0)
    with_parts, without = (
        fit(Sought(PictureVectors(*examples[:spaces])), library).judge(library.pictures).scores
        for spaces in (2, 1)
    )
    assert (
        np.mean(best_rows(with_parts, 30) < 30) > 0.9 > 0.7 > np.mean(best_rows(without, 30) < 30)
    )


def test_a_picture_without_parts_is_judged_by_its_whole(world):
    vectors, labels = world.library([20] * 10)
    parts = np.array([world.around(vector, 8, 0.5) for vector in vectors])
    scorer = fit(Sought(PictureVectors(vectors[:4], parts[:4])), world.unlabelled(vectors, parts))
    parts[::2] = 0
    assert f1(scorer.judge(PictureVectors(vectors, parts).pictures()).matches, labels == 0) > 0.9


def look_alikes(world):
    world.centres[1] = unit(world.centres[0] + 0.6 * world.centres[1])
    return world.library([30, 30, *[20] * 12])


@pytest.mark.parametrize("seed", range(4))
def test_a_no_raises_no_chance(make_world, seed):
    world = make_world(seed=seed)
    (vectors, labels), examples = look_alikes(world), world.draw(0, 2)
    library, refused = world.unlabelled(vectors), world.random.permutation(vectors[30:80])
    each = [rank(examples, library, refused[:count]) for count in range(8)]
    for before, after in pairwise(each):
        assert (after.chances <= before.chances + 1e-6).all()
    assert each[-1].chances[labels == 1].sum() < 0.7 * each[0].chances[labels == 1].sum()


@pytest.mark.parametrize("seed", range(4))
def test_a_yes_loses_no_clear_match_and_is_not_doubted(make_world, seed):
    world = make_world(seed=seed)
    (vectors, labels), examples = look_alikes(world), world.draw(0, 1)
    library = world.unlabelled(vectors)
    for row in np.argsort(rank(examples, library).scores[:30])[:3]:
        before = rank(examples, library)
        after = rank(examples := np.vstack([examples, vectors[row]]), library)
        assert matches(after)[before.chances > 0.8].all()
        assert matches(after)[labels == 0].sum() >= 0.9 * matches(before)[labels == 0].sum()
        assert after.suspects == ()


def test_a_picture_is_judged_alone_and_the_same_after_storing(world):
    vectors, _ = look_alikes(world)
    parts = np.array([world.around(vector, 8, 0.5) for vector in vectors])
    pictures, library = PictureVectors(vectors, parts), world.unlabelled(vectors, parts)
    scorer = fit(Sought(pictures[:3], pictures[30:32]), library)
    together = scorer.judge(library.pictures).scores
    stored, notes = storing.unpacked(storing.packed(scorer, {"size": 3}))
    assert (stored.judge(library.pictures).scores == together).all() and notes == {"size": 3}
    alone = [scorer.judge(pictures[row : row + 1].pictures()).scores[0] for row in range(0, 90, 9)]
    np.testing.assert_allclose(alone, together[:90:9], atol=1e-4)


def test_a_thing_that_the_library_lacks_is_absent_and_still_found_in_a_new_batch(world):
    vectors, _ = world.library(SIZES)
    scorer = fit(Sought(PictureVectors(world.draw(2, 5))), world.unlabelled(vectors))
    batch, labels = world.library([5] * 20)
    assert scorer.present < 0.5
    found = scorer.judge(PictureVectors(batch).pictures(np.ones(len(batch), bool))).matches
    assert (found == (labels == 2)).all()
