from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.classifier import PositiveOnlyClassifier
from suchlike.learn.classifier_weights import OWN_SCATTER, RIDGE

RANDOM = np.random.default_rng(0)
MIXING = RANDOM.normal(size=(12, 12))
UNLABELLED = RANDOM.normal(size=(300, 12)) @ MIXING + 1
Y = np.repeat(["a", "bb", "c", "d"], [5, 30, 1, 8])
X = (RANDOM.normal(size=(4, 12))[np.unique(Y, return_inverse=True)[1]] * 2) @ MIXING
X = X + RANDOM.normal(size=X.shape)
COVARIANCE = np.cov(UNLABELLED.T, bias=True)
DIFFERENCES = np.array([X[name == Y].mean(0) for name in np.unique(Y)]) - UNLABELLED.mean(0)
OPTIONS = [{}, {"ridge": 2.0}, {"ridge": 0, "scoring": "paper"}, {"scoring": "paper"}]


@parametrize_with_checks([PositiveOnlyClassifier()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_the_papers_formula_and_arg_max():
    paper = PositiveOnlyClassifier(UNLABELLED, ridge=0, scoring="paper").fit(X, Y)
    weights = DIFFERENCES @ np.linalg.inv(COVARIANCE)
    np.testing.assert_allclose(paper.decision_function(UNLABELLED), UNLABELLED @ weights.T)
    winners = np.unique(Y)[(UNLABELLED @ weights.T).argmax(1)]
    assert paper.predict(UNLABELLED).tolist() == winners.tolist()


def test_a_huge_ridge_gives_the_mean_difference():
    slopes = PositiveOnlyClassifier(UNLABELLED, ridge=1e9, scoring="paper").fit(X, Y).coef_
    np.testing.assert_allclose(slopes * 1e9 * np.trace(COVARIANCE) / 12, DIFFERENCES, rtol=1e-5)


def test_the_default_weights_equal_a_direct_solution():
    slopes = PositiveOnlyClassifier(UNLABELLED, scoring="paper").fit(X, Y).coef_
    for slope, difference, name in zip(slopes, DIFFERENCES, np.unique(Y), strict=True):
        own = X[name == Y] - X[name == Y].mean(0)
        ridge = RIDGE * np.trace(COVARIANCE) / len(own) * np.eye(12)
        matrix = COVARIANCE + OWN_SCATTER * own.T @ own / len(own) + ridge
        np.testing.assert_allclose(matrix @ slope, difference)


def test_standardised_scores_count_the_backgrounds_deviations():
    scores = PositiveOnlyClassifier(UNLABELLED).fit(X, Y).class_scores(UNLABELLED)
    np.testing.assert_allclose(scores.mean(0), 0, atol=1e-9)
    np.testing.assert_allclose(scores.std(0), 1, atol=0.02)


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("background", [None, UNLABELLED, Background.of(UNLABELLED)])
def test_learning_in_steps_equals_learning_at_once(background, options):
    whole = PositiveOnlyClassifier(background, **options).fit(X, Y)
    by_class, by_batch = clone(whole), clone(whole)
    for name in ("d", "a", "c", "bb"):
        by_class.add_class(name, X[name == Y])
    for rows in np.array_split(np.random.default_rng(1).permutation(len(X)), 5):
        by_batch.partial_fit(X[rows], Y[rows])
    for stepwise in (by_class, by_batch):
        assert stepwise.classes_.tolist() == ["a", "bb", "c", "d"]
        assert stepwise.class_count_.tolist() == [5, 30, 1, 8]
        np.testing.assert_allclose(stepwise.class_scores(X), whole.class_scores(X), atol=1e-7)


@pytest.mark.parametrize("options", OPTIONS[:2])
@pytest.mark.parametrize("background", [None, UNLABELLED])
def test_a_new_class_leaves_the_others_untouched(background, options):
    classifier = PositiveOnlyClassifier(background, **options).fit(X[Y != "bb"], Y[Y != "bb"])
    slopes, offsets = classifier.coef_.copy(), classifier.intercept_.copy()
    classifier.add_class("bb", X[Y == "bb"])
    assert np.array_equal(classifier.coef_[[0, 2, 3]], slopes)
    assert np.array_equal(classifier.intercept_[[0, 2, 3]], offsets)
    assert classifier.score(X, Y) == 1


def test_more_examples_of_one_class_leave_the_others_untouched():
    classifier = PositiveOnlyClassifier(UNLABELLED).fit(X, Y)
    before = classifier.coef_.copy()
    classifier.partial_fit(UNLABELLED[:2], ["c", "c"])
    assert (classifier.coef_ == before).all(1).tolist() == [True, True, False, True]


@pytest.mark.parametrize("background", [None, UNLABELLED])
def test_one_class_alone_ranks(background):
    classifier = PositiveOnlyClassifier(background).fit(X[5:8], Y[5:8])
    scores = classifier.decision_function(X)
    assert scores[Y == "bb"].min() > scores[Y != "bb"].max()
    assert set(classifier.predict(X)) == {"bb"}
    assert classifier.add_class("a", X[:5]).score(X[:35], Y[:35]) == 1


@pytest.mark.parametrize("background", [None, UNLABELLED])
@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_scale_of_the_vectors_does_not_matter(background, scale):
    plain = PositiveOnlyClassifier(background).fit(X, Y).class_scores(X)
    scaled = PositiveOnlyClassifier(None if background is None else background * scale)
    np.testing.assert_allclose(scaled.fit(X * scale, Y).class_scores(X * scale), plain, atol=1e-7)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("background", [None, np.ones((5, 40)), np.eye(3, 40)])
@pytest.mark.parametrize("vectors", [np.zeros((30, 40)), np.ones((30, 40)), np.eye(30, 40)])
def test_degenerate_vectors_give_finite_scores(vectors, background, options):
    classifier = PositiveOnlyClassifier(background, **options).fit(vectors, np.arange(30))
    assert np.isfinite(classifier.class_scores(vectors)).all()


def test_a_later_change_to_the_background_changes_nothing():
    background = Background.of(UNLABELLED)
    classifier = PositiveOnlyClassifier(background).add_class("a", X[:5])
    background.update(X)
    classifier.add_class("twin", X[:5])
    np.testing.assert_allclose(*classifier.coef_)


def test_it_keeps_up_with_an_svm_on_random_splits_of_digits():
    digits, labels = load_digits(return_X_y=True)
    digits = Normalizer().transform(digits)
    splits = StratifiedShuffleSplit(3, train_size=200, test_size=1000, random_state=0)
    svm = cross_val_score(LinearSVC(C=10), digits, labels, cv=splits).mean()
    for background in (None, digits):
        ours = cross_val_score(PositiveOnlyClassifier(background), digits, labels, cv=splits)
        assert ours.mean() > svm - 0.02


def test_a_class_between_two_others_can_win():
    pipeline = make_pipeline(PositiveOnlyClassifier())
    assert cross_val_score(pipeline, *load_iris(return_X_y=True)).mean() > 0.93


@pytest.mark.parametrize(
    ("label", "vectors", "message"),
    [
        ("a", X[:2], "exists already"),
        (7, X[:2], "all strings or all numbers"),
        (["x", "y"], X[:2], "a string or a number"),
        ("new", X[0], r"shape \(n, d\)"),
        ("new", X[:0], "0 sample"),
        ("new", X[:2, :5], "5 features"),
        ("new", X[:2] * np.nan, "NaN"),
    ],
)
def test_a_refused_class_changes_nothing(label, vectors, message):
    classifier = PositiveOnlyClassifier().partial_fit(X, Y)
    with pytest.raises(ValueError, match=message):
        classifier.add_class(label, vectors)
    expected = PositiveOnlyClassifier().partial_fit(X, Y).partial_fit(X[:1], Y[:1])
    assert np.array_equal(classifier.partial_fit(X[:1], Y[:1]).coef_, expected.coef_)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ridge": -1}, "ridge must be"),
        ({"ridge": "auto"}, "ridge must be"),
        ({"ridge": np.nan}, "ridge must be"),
        ({"scoring": "best"}, "scoring must be"),
        ({"background": UNLABELLED[:, :3]}, "has 3 dimensions"),
        ({"background": Background(12)}, "2 or more vectors"),
    ],
)
def test_bad_options_are_named(options, message):
    classifier = PositiveOnlyClassifier(**options)
    with pytest.raises(InputError, match=message):
        classifier.fit(X, Y)
    with pytest.raises(NotFittedError):
        classifier.predict(X)


def test_the_example_in_the_docs_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "vectors.md").read_text(encoding="utf-8")
    exec(page.split("```python\n")[1].split("```")[0], {})
    assert capsys.readouterr().out.count("'tent'") == 5
