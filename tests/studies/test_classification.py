import shutil

import numpy as np
import pytest
from fakes import write_photos
from PIL import Image
from sklearn.metrics import balanced_accuracy_score

from suchlike.cli import main
from suchlike.learn.classifier import PositiveOnlyClassifier
from suchlike.studies.decorrelation.correlations import correlation
from suchlike.studies.decorrelation.experiment import Experiment, ExperimentSettings
from suchlike.studies.decorrelation.methods import OURS, OURS_ALONE, PAPER, linear_svm, with_ridge
from suchlike.studies.vectors import VectorSource


@pytest.fixture
def folder(photos, tmp_path):
    return tmp_path / "photos"


def test_all_studies_write_a_table_and_a_plot(evaluate, table, fake, folder, tmp_path):
    (folder / "red").rename(folder / "=$\\red{$ 猫")
    write_photos(tmp_path / "elsewhere", 4, ["red", "blue"], first_seed=50)
    status, shown, _ = evaluate(
        "all", folder, "--splits", 2, "--background", tmp_path / "elsewhere"
    )
    assert status == 0
    assert len(fake.seen) == 48 + 8
    names = "accuracy auc ridge normalisation norms background encoders encoders-auc correlations"
    for name in [*names.split(), "sheets"]:
        assert table(f"{name}.csv")
        assert Image.open(tmp_path / "out" / f"{name}.png").format == "PNG"
    assert Image.open(tmp_path / "out" / "sheets.jpg").format == "JPEG"

    ours = [row for row in table("accuracy.csv") if row["method"] == "suchlike"]
    assert [(row["examples"], row["splits"]) for row in ours] == [(n, "2") for n in "125"]
    assert float(ours[-1]["accuracy"]) > 90
    assert any(float(row["sd"]) > 0 for row in table("accuracy.csv"))
    backgrounds = {row["background"] for row in table("background.csv")}
    assert backgrounds == {"all photos", "training photos", "elsewhere/"}
    assert "'=$\\red{$ 猫" in {row["class"] for row in table("sheets.csv")}
    assert "linear SVM, C = 1" in shown


def test_sheets_say_what_a_perfect_ranking_gets(evaluate, table, photos, folder):
    for path in photos["red"][6:]:
        path.unlink()
    _, shown, _ = evaluate("sheets", folder, "--splits", 2, "--examples", 5)
    best = {row["class"]: float(row["at best (%)"]) for row in table("sheets.csv")}
    # The top has 16 places, for which red has 1 photo left, and the others 3.
    assert (best["red"], best["blue"]) == (6.25, 18.75)
    assert "6 classes cannot reach 100%" in shown


def test_a_table_says_when_the_photos_are_too_few_for_the_paper(evaluate, folder):
    _, shown, _ = evaluate("accuracy", folder, "--splits", 1, "--examples", 1)
    assert "48 photos are too few for the dimensions of fake (64)" in shown.splitlines()[-1]
    write_photos(folder, 3, first_seed=8)
    _, shown, _ = evaluate("accuracy", folder, "--splits", 1, "--examples", 1)
    assert "paper" in shown and "too few" not in shown


def test_a_failed_study_removes_only_the_folders_that_it_made(evaluate, folder, tmp_path):
    (tmp_path / "mine").mkdir()
    for out in ("mine/new/deeper", "mine"):
        assert evaluate("accuracy", folder / "red", "--out", tmp_path / out)[0] == 1
        assert list((tmp_path / "mine").iterdir()) == []


def test_the_methods_measured_are_the_public_classifier(fake, folder):
    with VectorSource(threads=1) as source:
        experiment = Experiment(ExperimentSettings(folder, splits=2), source, "fake")
        features = experiment.features("fake")
        vectors, labels = features.vectors, experiment.dataset.labels
        trial, test = experiment.trial(features, 1, 2), experiment.splits[1].test
        for method, classifier in (
            (OURS, PositiveOnlyClassifier(vectors)),
            (OURS_ALONE, PositiveOnlyClassifier()),
            (PAPER, PositiveOnlyClassifier(vectors, ridge=0, scoring="paper")),
            (with_ridge(3, True), PositiveOnlyClassifier(vectors, ridge=3)),
        ):
            classifier.fit(trial.vectors, trial.labels)
            np.testing.assert_allclose(method.learn(trial).slopes, classifier.coef_, rtol=1e-6)
            expected = 100 * balanced_accuracy_score(
                labels[test], classifier.predict(vectors[test])
            )
            assert experiment.measure(features, method).accuracy[1, 1] == pytest.approx(expected)


def test_two_classes_are_enough_for_the_svm(fake, tmp_path):
    write_photos(tmp_path / "two", 8, ["red", "blue"])
    with VectorSource(threads=1) as source:
        experiment = Experiment(ExperimentSettings(tmp_path / "two", splits=1), source, "fake")
        measured = experiment.measure(experiment.features("fake"), linear_svm(1))
    assert measured.accuracy[0, -1] == measured.auc[0, -1] == 100


def test_sift_learns_its_vocabulary_from_the_photos(tmp_path):
    paths = write_photos(tmp_path / "two", 2, ["red", "blue"])
    with VectorSource(threads=1) as source:
        experiment = Experiment(ExperimentSettings(tmp_path / "two"), source, "sift")
        vectors = experiment.features("sift").vectors
        assert source.learn_sift(paths["red"]).kind != experiment.kind("sift")
    assert vectors.shape == (4, 3200)
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, rtol=1e-5)


def test_broken_photos_and_small_classes_are_named(evaluate, table, photos, folder):
    photos["red"][0].write_bytes(b"broken")
    for path in photos["blue"][1:] + photos["pink"][3:]:
        path.unlink()
    status, shown, errors = evaluate("auc", folder, "--splits", 1)
    assert status == 0
    assert f"Skipped {photos['red'][0]}" in errors
    assert "the class blue: it has fewer than two" in errors
    assert "1 class cannot give 5 examples, and the smallest gives 2: pink" in errors
    assert "5 classes" in shown
    assert table("auc.csv")[-1]["examples"] == "5"


def test_correlation_with_a_constant_dimension():
    vectors = np.random.default_rng(0).normal(size=(20, 3)) * [1, 5, 0]
    expected = np.pad(np.corrcoef(vectors[:, :2].T), (0, 1))
    np.testing.assert_allclose(correlation(np.cov(vectors.T)), expected)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["accuracy", "{}/nowhere"], 1, "nowhere does not exist"),
        (["accuracy", "{}/red"], 1, "needs two or more subfolders"),
        (["accuracy", "{}/red/0.jpg"], 1, "is not a folder"),
        (["accuracy", "{}", "--examples", "1,8"], 1, "leaves photos to test on is 7"),
        (["accuracy", "{}", "--examples", "0"], 2, "list of numbers"),
        (["accuracy", "{}", "--examples", "1,,x"], 2, "list of numbers"),
        (["accuracy", "{}", "--encoder", "overfeat"], 1, "no encoder named 'overfeat'"),
        (["accuracy", "{}", "--out", "{}/results"], 1, "Choose a folder outside it"),
        (["accuracy", "{}", "--partitions", "{}"], 1, "has no Training_01.txt"),
        (["accuracy", "{}", "--svm-c", "0"], 2, "--svm-c"),
        (["background", "{}", "--background", "{}/nowhere"], 1, "nowhere does not exist"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(
    evaluate, fake, folder, arguments, status, message
):
    result, shown, errors = evaluate(*(argument.format(folder) for argument in arguments))
    assert (result, shown, fake.seen) == (status, "", [])
    assert message in errors.splitlines()[0]


def test_a_folder_of_broken_photos(evaluate, folder):
    for path in folder.rglob("*.jpg"):
        path.write_bytes(b"")
    status, _, errors = evaluate("ridge", folder)
    assert status == 1
    assert "Skipped 23 more." in errors
    assert "two or more readable photos each" in errors.splitlines()[-1]


@pytest.mark.model
def test_resnets_outputs_are_pictured_with_their_groups(data, table, tmp_path):
    for name in ("beaver", "airplanes"):
        shutil.copytree(data / "objects" / name, tmp_path / "few" / name)
    options = ["--per-class", "4", "--splits", "1", "--encoder", "resnet-50-outputs"]
    out = ["--out", str(tmp_path / "out")]
    assert main(["evaluate", "correlations", str(tmp_path / "few"), *out, *options]) == 0
    found = {row["measure"]: float(row["mean"]) for row in table("correlations.csv")}
    assert found["animals with animals"] > found["animals with artefacts"]
