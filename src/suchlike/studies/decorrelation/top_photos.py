"""Each class's best-scoring photos, marked right or wrong: figure 7 of Desai et al."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import best_rows
from suchlike.progress import Progress
from suchlike.studies.datasets import first_of_each
from suchlike.studies.decorrelation.experiment import Experiment, Features
from suchlike.studies.decorrelation.methods import OURS
from suchlike.studies.report import COLOURS, Cell, Table, drawing, spread, write_table
from suchlike.studies.sheets import Thumbnail, write_sheets
from suchlike.text import counted, printable

TOP = 20
USUAL_EXAMPLES = 5
EXAMPLES_SHOWN = 3
CLASSES_PLOTTED = 50


def top_photos(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Sheets for the first split, and the share of right photos over all splits."""
    sizes, dataset = experiment.sizes, experiment.dataset
    # More examples would leave a small class with too few photos to fill its top.
    size = min(sizes, key=lambda size: abs(size - USUAL_EXAMPLES))
    tables = []
    for number, features in enumerate(map(experiment.features, encoders), 1):
        name = "sheets" if len(encoders) == 1 else f"sheets-{number}-{Path(features.encoder).stem}"
        tops = [_tops(experiment, features, split, size) for split in range(len(experiment.splits))]
        right = dataset.labels[np.array(tops)] == np.arange(len(dataset.classes))[:, None]
        precision = 100 * right.mean(axis=2)
        ceiling = _ceiling(experiment, size, right.shape[2])
        examples = first_of_each(
            experiment.splits[0].train, dataset.labels, min(size, EXAMPLES_SHOWN)
        )
        rows = [
            (
                label,
                [Thumbnail(dataset.paths[row]) for row in examples[dataset.labels[examples] == k]]
                + [Thumbnail(dataset.paths[row], bool(dataset.labels[row] == k)) for row in top],
            )
            for k, (label, top) in enumerate(zip(dataset.classes, tops[0], strict=True))
        ]
        subject = f"top {right.shape[2]} from {counted(size, 'example')}, {features.encoder}"
        title = f"Some examples, unmarked, and then each class's {subject}"
        experiment.source.progress(Progress("Drawing sheets", 0, None))
        write_sheets(out / f"{name}.jpg", rows, experiment.source.decoders, title=title)
        title = f"Right photos in the {subject} ({experiment.summary})"
        tables.append(_write_precision(out, name, title, dataset.classes, precision, ceiling))
    return tables


def _others(experiment: Experiment, split: int, size: int) -> np.ndarray:
    """The rows of the split's photos that are no class's examples."""
    train, test = experiment.splits[split]
    examples = first_of_each(train, experiment.dataset.labels, size)
    return np.setdiff1d(np.concatenate([train, test]), examples)


def _ceiling(experiment: Experiment, size: int, top: int) -> Floats:
    """Each class's precision under a perfect ranking: it may have fewer photos left than `top`."""
    labels, classes = experiment.dataset.labels, len(experiment.dataset.classes)
    left = [
        np.bincount(labels[_others(experiment, split, size)], minlength=classes)
        for split in range(len(experiment.splits))
    ]
    return np.asarray((100 * np.minimum(left, top) / top).mean(0))


def _tops(experiment: Experiment, features: Features, split: int, size: int) -> list[np.ndarray]:
    """Each class's best rows."""
    others = _others(experiment, split, size)
    scores = OURS.learn(experiment.trial(features, split, size)).scores(features.vectors[others])
    count = min(TOP, *(len(test) for _, test in experiment.splits))
    return [others[best_rows(column, count)] for column in scores.T]


def _write_precision(
    out: Path, name: str, title: str, classes: Sequence[str], precision: Floats, ceiling: Floats
) -> Table:
    order = np.argsort(precision.mean(0) / ceiling, kind="stable")
    rows: list[list[Cell]] = [[classes[k], *spread(precision[:, k]), ceiling[k]] for k in order]
    columns = ("class", "right (%)", "sd", "at best (%)")
    note = ""
    if small := int((ceiling < 100).sum()):
        note = (
            f"With too few photos left to fill the top, {counted(small, 'class', 'classes')} "
            "cannot reach 100%. 'At best' is what a perfect ranking gets."
        )
    write_table(out / f"{name}.csv", Table(title, columns, rows))
    shown = order[:CLASSES_PLOTTED]
    means, deviations = np.array([spread(precision[:, k]) for k in shown]).T
    with drawing(out / f"{name}.png", 8.5, 1.4 + 0.17 * len(shown), note) as figure:
        axes = figure.subplots()
        places = range(len(shown))
        if small:
            axes.barh(places, ceiling[shown], fill=False, zorder=2, lw=0.8, label="at best")
            figure.legend(loc="outside right center")
        axes.barh(places, means, xerr=deviations, color=COLOURS[5], ecolor="#444444")
        axes.set_yticks(places, [printable(classes[k])[:40] for k in shown])
        hardest = f", the {len(shown)} hardest classes" if len(shown) < len(order) else ""
        axes.set(xlabel=f"right (%){hardest}", xlim=(0, 100), ylim=(len(shown) - 0.4, -0.6))
        axes.grid(True, axis="x")
        figure.suptitle(printable(title))
    overall: list[Cell] = ["all classes", *spread(precision.mean(1)), float(ceiling.mean())]
    return Table(f"{title}: the hardest classes", columns, [*rows[:10], overall], 1, note)
