"""Searches a simulated library, with this version or the first release, and measures."""

import importlib
import io
import subprocess
import sys
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from libraries import JUNK, Scene, vectors

from suchlike.learn.fitting import cutoff
from suchlike.learn.fitting.fit import fit_detector
from suchlike.learn.pool import ArrayPool
from suchlike.learn.searching.questions import most_helpful
from suchlike.learn.searching.ranking import rank
from suchlike.studies.metrics import step_average_precision

FIRST_SEED = 1000  # Settings were chosen, and coefficients fitted, with lower seeds.
RELEASE = "44bc8c9"
# The ranking's settings were chosen on these kinds, and not on the other ten.
FIRST_KINDS = "aeroplane bird bottle car chair diningtable horse person sheep train".split()  # noqa: SIM905


def seeded(count: float):
    return [np.random.default_rng(FIRST_SEED + seed) for seed in range(max(1, round(count)))]


def fold_of(name: str, kind) -> str:
    return f"{name}-{1 if kind in FIRST_KINDS else 2}" if name == "everyday" else name


class Ours:
    """Its methods give margins: scores less the cut-off."""

    name = "now"

    def __init__(self, held_out: Path | None):
        self._held_out = held_out

    @contextmanager
    def without(self, name, kind=None):
        """Use the cut-off's coefficients that have not seen this set or kind, if there are such."""
        path = self._held_out / f"{fold_of(name, kind)}.json" if self._held_out else cutoff.PATH
        with patch.object(cutoff, "PATH", path if path.exists() else cutoff.PATH):
            cutoff.rules.cache_clear()
            yield

    def find(self, scene: Scene, examples, negatives=None, **options):
        against = None if negatives is None else vectors(negatives)
        self.last = rank(vectors(examples), scene.setting, negatives=against, **options)
        return self.last.scores - self.last.cutoff

    def teach(self, scene: Scene, examples):
        detector = fit_detector(vectors(examples), scene.setting)
        return lambda pictures: detector.score(vectors(pictures)) - detector.cutoff

    def ask(self, scene: Scene, answered, count):
        margins = self.last.scores - self.last.cutoff
        return most_helpful(margins, scene.setting.pictures.whole, answered, count)


class Released:
    """The first release's `learn`, taken from git."""

    name = "release"

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory()
        command = ["git", "archive", "--prefix=released/", f"{RELEASE}:src/suchlike/learn"]
        packed = subprocess.check_output(command, cwd=Path(__file__).parents[2])
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(self._folder.name, filter="data")
        for file in Path(self._folder.name).glob("*/*.py"):
            file.write_text(file.read_text().replace("suchlike.learn", "released"))
        sys.path.append(self._folder.name)
        self._ranking, self._detector, self._questions = (
            importlib.import_module(f"released.{name}")
            for name in ("ranking", "detector", "questions")
        )

    @contextmanager
    def without(self, name, kind=None):
        yield  # Its coefficients were fitted on all the sets with one subject.

    def find(self, scene: Scene, examples, negatives=None, **options):
        against = None if negatives is None else negatives[:, 0]
        arguments = examples[:, 0], *self._library(scene)
        self.last = self._ranking.rank(*arguments, negatives=against, **options)
        return self.last.scores - self.last.cutoff

    def teach(self, scene: Scene, examples):
        detector = self._detector.learn_detector(examples[:, 0], *self._library(scene))
        return lambda pictures: detector.score(pictures[:, 0]) - detector.cutoff

    def ask(self, scene: Scene, answered, count):
        return self._questions.most_helpful(self.last, self._library(scene)[0], answered, count)

    def _library(self, scene):
        return ArrayPool(scene.pictures[:, 0]), scene.setting.library, scene.packaged[0]


def ranked(scores, truth):
    right = truth[np.argsort(-scores, kind="stable")]
    return right[right != JUNK] == 1


def precision(scores, truth) -> float:
    """Average precision."""
    return step_average_precision(ranked(scores, truth))


def f1(margins, truth) -> float:
    kept = (margins > 0) & (truth != JUNK)
    return 2 * (kept & (truth == 1)).sum() / max(kept.sum() + (truth == 1).sum(), 1)


def best_f1(scores, truth) -> float:
    """The F1 of the best cut in hindsight."""
    right = ranked(scores, truth).cumsum()
    return (2 * right / (np.arange(len(right)) + 1 + right[-1])).max()


class Tally:
    """Gathers searches, and tells common, rare and absent concepts apart by their size."""

    def __init__(self):
        self.present = {"common": [], "rare": []}
        self._absent = []

    def add(self, margins, truth):
        if count := (truth == 1).sum():
            figures = precision(margins, truth), f1(margins, truth), best_f1(margins, truth)
            self.present["common" if count > 8 else "rare"].append(figures)
        else:
            self._absent.append(np.mean(margins > 0))

    def __str__(self):
        parts = []
        if all(self.present.values()):
            both = [*self.present["common"], *self.present["rare"]]
            parts.append(f"mAP {100 * np.mean(both, 0)[0]:.1f}")
        for kind, rows in self.present.items():
            if rows:
                average, ours, best = 100 * np.mean(rows, 0)
                parts.append(
                    f"{kind}: mAP {average:.1f}, F1 {ours:.1f} ({ours / best:.1%} of best)"
                )
        if self._absent:
            nothing = np.mean(np.equal(self._absent, 0))
            parts.append(f"absent: keeps {np.mean(self._absent):.2%}, nothing in {nothing:.0%}")
        return "; ".join(parts)
