"""The picture of the background's correlations: figure 3 of Desai et al."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.discriminant import Floats
from suchlike.studies.decorrelation.experiment import Experiment
from suchlike.studies.report import Cell, Table, drawing, spread, write_table
from suchlike.text import printable

IMAGENET_OUTPUTS = "resnet-50-outputs"
# ImageNet's 1000 classes are sorted by WordNet's ids, which leaves them in these runs.
_RUNS = {"animals": (0, 398), "artefacts": (398, 921), "other": (921, 1000)}


def correlations(experiment: Experiment, encoders: Sequence[str], out: Path) -> list[Table]:
    """Draw the correlations of all photos, and measure those of each split's training photos."""
    rows: list[list[Cell]] = []
    across = min(len(encoders), 3)
    down = -(-len(encoders) // across)
    with drawing(out / "correlations.png", 5.6 * across + 1, 5.4 * down + 0.5) as figure:
        grid = figure.subplots(down, across, squeeze=False).ravel()
        for axes, encoder in zip(grid, encoders, strict=False):
            features = experiment.features(encoder)
            matrix = correlation(features.background.covariance).astype(np.float32)
            image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1)
            axes.set(title=printable(encoder), xlabel="dimension")
            if encoder == IMAGENET_OUTPUTS:
                middles = [sum(run) / 2 for run in _RUNS.values()]
                axes.set_yticks(middles, list(_RUNS), rotation=90, va="center")
                axes.tick_params(axis="y", length=0)
                for _, end in list(_RUNS.values())[:-1]:
                    axes.axhline(end - 0.5, color="black", lw=0.5)
                    axes.axvline(end - 0.5, color="black", lw=0.5)
            measured = [
                _measures(Background.of(features.vectors[split.train]).covariance, encoder)
                for split in experiment.splits
            ]
            rows += [[encoder, name, *spread([m[name] for m in measured])] for name in measured[0]]
        for axes in grid[len(encoders) :]:
            axes.remove()
        figure.colorbar(image, ax=grid[: len(encoders)], label="correlation", shrink=0.8)
        figure.suptitle(
            printable(f"The background's correlations ({experiment.dataset.folder.name})")
        )
    title = f"Correlations among the training photos ({experiment.summary})"
    table = Table(title, ("encoder", "measure", "mean", "sd"), rows, digits=3)
    write_table(out / "correlations.csv", table)
    return [table]


def correlation(covariance: Floats) -> Floats:
    """A dimension that never varies is correlated with nothing."""
    deviations = np.sqrt(np.diag(covariance))
    deviations[deviations == 0] = np.inf
    matrix: Floats = covariance / np.outer(deviations, deviations)
    return matrix


def _measures(covariance: Floats, encoder: str) -> dict[str, float]:
    matrix = correlation(covariance)
    measures = {
        "mean absolute correlation": _off_diagonal(np.abs(matrix)),
        # The participation ratio: d for isotropic vectors, and 1 for vectors on a line.
        "effective dimensions": float(np.trace(covariance) ** 2 / ((covariance**2).sum() or 1)),
    }
    if encoder == IMAGENET_OUTPUTS:
        animals, artefacts = slice(*_RUNS["animals"]), slice(*_RUNS["artefacts"])
        measures["animals with animals"] = _off_diagonal(matrix[animals, animals])
        measures["artefacts with artefacts"] = _off_diagonal(matrix[artefacts, artefacts])
        measures["animals with artefacts"] = float(matrix[animals, artefacts].mean())
    return measures


def _off_diagonal(matrix: Floats) -> float:
    return float((matrix.sum() - np.trace(matrix)) / max(matrix.size - len(matrix), 1))
