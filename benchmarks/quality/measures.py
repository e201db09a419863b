"""Searches a simulated library through the product, and measures the answers."""

from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from libraries import Scene
from suchlike.learn.ranking import rank

from suchlike.learn import cutoff_network
from suchlike.learn.detector import learn_detector
from suchlike.learn.pool import ArrayPool
from suchlike.studies.metrics import step_average_precision

FIRST_SEED = 1000  # Settings were chosen, and coefficients fitted, with lower seeds.


def seeded(count: int):
    return [np.random.default_rng(FIRST_SEED + seed) for seed in range(count)]


@contextmanager
def coefficients(held_out: Path | None, name: str):
    """Use the cut-off's coefficients that were fitted without the set `name`, if asked to."""
    name = "digits" if name == "pixels" else name
    with patch.object(
        cutoff_network, "PATH", held_out / f"{name}.json" if held_out else cutoff_network.PATH
    ):
        cutoff_network.formulas.cache_clear()
        yield
    cutoff_network.formulas.cache_clear()


def find(scene: Scene, examples, **options):
    return rank(examples, ArrayPool(scene.vectors), scene.library, scene.packaged, **options)


def teach(scene: Scene, examples, **options):
    pool = ArrayPool(scene.vectors)
    return learn_detector(examples, pool, scene.library, scene.packaged, **options)


def precision(scores, truth) -> float:
    """Average precision."""
    return step_average_precision(truth[np.argsort(-scores, kind="stable")])


def f1(kept, truth) -> float:
    return 2 * (kept & truth).sum() / max(kept.sum() + truth.sum(), 1)


def best_f1(scores, truth) -> float:
    """The F1 of the best cut in hindsight."""
    right = truth[np.argsort(-scores, kind="stable")].cumsum()
    return (2 * right / (np.arange(len(truth)) + 1 + truth.sum())).max()


def removed(baseline, ours) -> float:
    """The percentage of the baseline's error, 1 - mAP, that is gone."""
    return 100 * (1 - (1 - np.mean(ours)) / (1 - np.mean(baseline)))


class Cuts:
    """Gathers cut-offs, and tells common, rare and absent concepts apart by their size."""

    def __init__(self):
        self._present = {"common": [], "rare": []}
        self._absent = []

    def add(self, scores, cutoff, truth):
        if truth.any():
            pair = f1(scores > cutoff, truth), best_f1(scores, truth)
            self._present["common" if truth.sum() > 8 else "rare"].append(pair)
        else:
            self._absent.append(np.mean(scores > cutoff))

    def __str__(self):
        parts = []
        for kind, pairs in self._present.items():
            if pairs:
                ours, best = 100 * np.mean(pairs, 0)
                parts.append(f"{kind} F1 {ours:.1f}, {100 * ours / best:.1f}% of best")
        if self._absent:
            nothing = np.mean(np.equal(self._absent, 0))
            parts.append(f"absent keeps {np.mean(self._absent):.2%}, nothing in {nothing:.0%}")
        return "; ".join(parts)
