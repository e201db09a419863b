"""The curves of section 4 of Desai et al., "De-Correlating CNN Features": figures 2, 4, 5 and 6."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.classifier_weights import ClassWeights, against_background
from suchlike.learn.discriminant import Decorrelator, Floats
from suchlike.learn.packaged import packaged_background
from suchlike.studies.curves import Curve, Curves
from suchlike.studies.decorrelation.experiment import Experiment, Features, Method, Trial
from suchlike.studies.decorrelation.methods import (
    COSINE,
    OURS,
    OURS_ALONE,
    PAPER,
    PAPER_WITH_RIDGE,
    linear_svm,
    with_ridge,
)
from suchlike.studies.report import COLOURS, Cell, Table, drawing, spread, write_table
from suchlike.text import printable

RIDGES = (0, 0.01, 0.1, 1, 3, 10, 30, 100, 1000)
NORMALISATIONS = ("l2", "l1", "none")


def accuracy(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Many-way accuracy against the number of examples, beside cosine and a linear SVM."""
    return [_methods_compared(experiment, encoders, "accuracy").write(out, "accuracy")]


def auc(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Each class on its own against the rest: the mean area under the ROC curve."""
    return [_methods_compared(experiment, encoders, "auc").write(out, "auc")]


def ridge(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Accuracy as the ridge drowns the background's correlations."""
    curves = []
    for features in map(experiment.features, encoders):
        for scoring in ("paper", "standardised"):
            methods = [with_ridge(ridge, scoring != "paper") for ridge in RIDGES]
            values = np.stack([experiment.measure(features, m).accuracy for m in methods], axis=2)
            curves += [
                Curve((features.encoder, scoring, str(size)), values[:, index])
                for index, size in enumerate(experiment.sizes)
            ]
    title, keys = f"The ridge, in mean eigenvalues ({experiment.summary})", ("encoder", "scoring")
    note = experiment.caveat(encoders)
    found = Curves(title, (*keys, "examples"), "ridge", RIDGES, "accuracy", curves, 2, note)
    return [found.write(out, "ridge")]


def normalisation(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Accuracy with L2, L1 and no normalisation, and how much the vectors' norms vary."""
    curves, norms = [], {}
    for encoder in encoders:
        for name in NORMALISATIONS:
            features = experiment.features(encoder, name)
            for method in (PAPER, PAPER_WITH_RIDGE, OURS):
                values = experiment.measure(features, method).accuracy
                curves.append(Curve((features.encoder, method.name, name), values))
            if name == "none":
                norms[features.encoder] = np.linalg.norm(features.vectors, axis=1)
    keys = ("encoder", "method", "normalisation")
    found = _by_examples(experiment, encoders, "Normalisation", keys, "accuracy", curves)
    return [found.write(out, "normalisation"), _write_norms(experiment, norms, out)]


def background(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Accuracy with backgrounds from the same photos, from fewer, and from elsewhere."""
    curves = []
    for features in map(experiment.features, encoders):
        for name, of_split in _backgrounds(experiment, features):
            for base in (PAPER, OURS):
                values = experiment.measure(features, _using(base, name, of_split)).accuracy
                curves.append(Curve((features.encoder, base.name, name), values))
    keys = ("encoder", "method", "background")
    found = _by_examples(experiment, encoders, "Backgrounds", keys, "accuracy", curves, 2)
    return [found.write(out, "background")]


def encoders_compared(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Accuracy and AUC of each encoder, learned from positives alone and with negatives."""
    methods = (PAPER, PAPER_WITH_RIDGE, OURS, linear_svm(experiment.settings.svm_c))
    measured = [
        ((method.name, features.encoder), experiment.measure(features, method))
        for features in map(experiment.features, encoders)
        for method in methods
    ]
    by_method = [
        entry for start in range(len(methods)) for entry in measured[start :: len(methods)]
    ]
    tables = []
    for measure, name in (("accuracy", "encoders"), ("auc", "encoders-auc")):
        curves = [Curve(keys, getattr(values, measure)) for keys, values in by_method]
        names = ("method", "encoder")
        found = _by_examples(experiment, encoders, "Encoders", names, measure, curves, 2)
        tables.append(found.write(out, name))
    return tables


def _by_examples(
    experiment: Experiment,
    encoders: Sequence[str],
    subject: str,
    keys: tuple[str, ...],
    measure: str,
    curves: Sequence[Curve],
    panels_a_row: int = 3,
) -> Curves:
    title = f"{subject} ({experiment.summary})"
    measure = "AUC" if measure == "auc" else measure
    note = experiment.caveat(encoders)
    return Curves(title, keys, "examples", experiment.sizes, measure, curves, panels_a_row, note)


def _methods_compared(experiment: Experiment, encoders: Sequence[str], measure: str) -> Curves:
    methods = (OURS, PAPER, linear_svm(experiment.settings.svm_c), COSINE, OURS_ALONE)
    curves = [
        Curve((features.encoder, m.name), getattr(experiment.measure(features, m), measure))
        for features in map(experiment.features, encoders)
        for m in methods
    ]
    subject = "One class against the rest" if measure == "auc" else "Many-way classification"
    return _by_examples(experiment, encoders, subject, ("encoder", "method"), measure, curves)


def _backgrounds(
    experiment: Experiment, features: Features
) -> Iterator[tuple[str, Callable[[int], Decorrelator]]]:
    """Each background's name, and its statistics for a split."""

    @lru_cache(maxsize=1)
    def training_photos(split: int) -> Decorrelator:
        return Decorrelator.of(Background.of(features.vectors[experiment.splits[split].train]))

    def fixed(statistics: Background) -> Callable[[int], Decorrelator]:
        decorrelator = Decorrelator.of(statistics)
        return lambda split: decorrelator

    yield "all photos", lambda split: features.background
    yield "training photos", training_photos
    for folder in dict.fromkeys(experiment.settings.backgrounds):
        statistics = experiment.source.background(experiment.encoder(features.encoder), [folder])
        alike = [other for other in experiment.settings.backgrounds if other.name == folder.name]
        name = f"{folder.name if len(alike) == 1 and folder.name else folder}/"
        yield name, fixed(statistics)
    if packaged := packaged_background(experiment.kind(features.encoder), "l2"):
        yield "packaged", fixed(packaged)


def _using(base: Method, name: str, of_split: Callable[[int], Decorrelator]) -> Method:
    def learn(trial: Trial) -> ClassWeights:
        ridge = 0 if base is PAPER else None
        return against_background(of_split(trial.split), trial.classes, ridge, base is not PAPER)

    return Method(f"{base.name} against {name}", learn)


def _write_norms(experiment: Experiment, norms: dict[str, Floats], out: Path) -> Table:
    from scipy.stats import gaussian_kde

    rows: list[list[Cell]] = []
    with drawing(out / "norms.png", 8.5) as figure:
        axes, handles = figure.subplots(), []
        for index, (name, values) in enumerate(norms.items()):
            mean, deviation = spread(values)
            ends = np.percentile(values, [1, 99]).tolist()
            rows.append([name, mean, deviation, 100 * deviation / (mean or 1), *ends])
            colour = COLOURS[index % len(COLOURS)]
            if deviation <= 1e-4 * mean:  # The encoder normalises by itself.
                handles.append(axes.axvline(1, color=colour))
                continue
            relative = values.astype(float) / mean
            margin = deviation / mean
            grid = np.linspace(relative.min() - margin, relative.max() + margin, 300)
            density = gaussian_kde(relative[:: len(relative) // 10_000 + 1])(grid)
            handles += axes.plot(
                grid, density, color=colour, linestyle=("-", "--", "-.")[index % 3]
            )
            axes.fill_between(grid, density, color=colour, alpha=0.14, lw=0)
        axes.set(xlabel="L2 norm, divided by its mean", ylabel="density", ylim=(0, None))
        figure.suptitle(printable(f"The norms of the vectors ({experiment.dataset.folder.name})"))
        figure.legend(handles, list(map(printable, norms)), loc="outside right center")
    columns = ("encoder", "mean", "sd", "sd/mean (%)", "1st percentile", "99th percentile")
    table = Table("L2 norms before normalisation", columns, rows)
    write_table(out / "norms.csv", table)
    return table
