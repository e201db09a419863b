"""What `teach` fixes: a score and a cut-off that judge each photo on its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from suchlike.archive import Arrays
from suchlike.learn.background import Background
from suchlike.learn.discriminant import Decorrelator, Floats, default_ridge
from suchlike.learn.pool import ArrayPool, Pool, Rows


@dataclass(frozen=True)
class Detector:
    weights: NDArray[np.float32]
    bias: float
    cutoff: float
    suspects: tuple[int, ...]

    @property
    def dimensions(self) -> int:
        return len(self.weights)

    def to_arrays(self) -> Arrays:
        return {
            "weights": self.weights,
            "levels": np.array([self.bias, self.cutoff]),
            "suspects": np.array(self.suspects, np.int64),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Detector":
        try:
            bias, cutoff = arrays["levels"].tolist()
            return cls(arrays["weights"], bias, cutoff, tuple(arrays["suspects"].tolist()))
        except KeyError as error:
            raise ValueError(f"it lacks {error}") from error


def learn_detector(
    examples: Floats,
    pool: Pool,
    library: Background,
    packaged: Background | None,
    *,
    negatives: Floats | None = None,
    strictness: float = 0.0,
) -> Detector:
    background = Decorrelator.of(library, packaged)
    difference = examples.mean(0) - background.mean
    if negatives is not None and len(negatives):
        difference = difference - 0.3 * (negatives.mean(0) - background.mean)
    weights = background.solve_once(difference, default_ridge(len(examples)))
    weights /= abs(weights @ (examples.mean(0) - background.mean)) or 1
    cutoff = 0.6 - 0.15 / len(examples) + 0.2 * strictness
    return Detector(weights.astype(np.float32), -float(weights @ background.mean), cutoff, ())


def score_all(detectors: Sequence[Detector], pool: Pool) -> NDArray[np.float32]:
    weights = np.stack([detector.weights for detector in detectors], 1)
    return pool.dot(weights) + np.array([detector.bias for detector in detectors], np.float32)


def find_matches(
    detectors: Sequence[Detector], pool: Pool
) -> list[tuple[Rows, NDArray[np.float32]]]:
    scores = score_all(detectors, pool).T
    rows = [np.flatnonzero(s > d.cutoff) for s, d in zip(scores, detectors, strict=True)]
    return [(r, s[r]) for r, s in zip(rows, scores, strict=True)]


def decide(
    detectors: Sequence[Detector], vectors: Floats, always: bool = False
) -> tuple[Rows, NDArray[np.float32], Rows]:
    scores = score_all(detectors, ArrayPool(vectors))
    passed = (scores > [detector.cutoff for detector in detectors]) | always
    best = np.where(passed.any(1), np.where(passed, scores, -np.inf).argmax(1), -1)
    others = np.where(np.arange(len(detectors)) == best[:, None], -np.inf, scores)
    runner_up = np.where(np.isfinite(others.max(1)), others.argmax(1), -1)
    return best, scores[np.arange(len(scores)), np.where(best < 0, runner_up, best)], runner_up
