"""What `teach` fixes: scores and a cut-off that judge each photo on its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from suchlike.archive import Arrays
from suchlike.learn.background import Background
from suchlike.learn.detector_level import choose_level
from suchlike.learn.discriminant import Floats
from suchlike.learn.looks import study
from suchlike.learn.pool import Pool, Rows
from suchlike.learn.rerank import look_closer, rough_scores
from suchlike.learn.scorer import LEVEL, Pictures, cutoff_for
from suchlike.learn.separating import separate

if TYPE_CHECKING:
    from suchlike.learn.classifier_weights import ClassWeights

_VERSION = 1
_TYPICAL = 0.35  # How far above the cut-off a typical member scores.
_MOST_KEPT = 48  # Examples of each look.
_CHUNK_SCORES = 4_000_000


@dataclass(frozen=True, eq=False)
class Detector:
    """A linear score for each look. A photo matches when the best of them is above `cutoff`."""

    weights: NDArray[np.float32]  # (d, looks)
    biases: NDArray[np.float32]  # (looks,)
    cutoff: float
    suspects: tuple[int, ...]  # The examples that look wrong.
    # Some of the examples and their looks, to settle between concepts that claim one photo.
    examples: NDArray[np.float32]
    looks: NDArray[np.int64]

    @property
    def dimensions(self) -> int:
        return len(self.weights)

    def score(self, vectors: Floats) -> NDArray[np.float32]:
        # In double precision, so that the other rows do not show in the rounding.
        scores = np.asarray(vectors, np.float64) @ self.weights + self.biases
        best: NDArray[np.float32] = scores.max(1).astype(np.float32)
        return best

    def scores(self, pictures: Pictures) -> NDArray[np.float32]:
        return score_all([self], pictures.whole)[:, 0]

    def to_arrays(self) -> Arrays:
        return {
            "version": np.array([_VERSION], np.int64),
            "weights": self.weights,
            "biases": self.biases,
            "cutoff": np.array([self.cutoff]),
            "suspects": np.array(self.suspects, np.int64),
            "examples": self.examples,
            "looks": self.looks,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Detector":
        """The inverse of `to_arrays`. Raises ValueError for anything else."""

        def array(name: str, kind: str, rank: int) -> NDArray[Any]:
            if name not in arrays:
                raise ValueError(f"its detector lacks {name}")
            value = np.asarray(arrays[name])
            if value.dtype.kind != kind or value.ndim != rank or not (abs(value) < 1e30).all():
                raise ValueError(f"its detector's {name} cannot be used")
            return value

        if array("version", "i", 1).tolist() != [_VERSION]:
            raise ValueError("a newer version of suchlike made its detector")
        weights = array("weights", "f", 2).astype(np.float32)
        biases = array("biases", "f", 1).astype(np.float32)
        examples = array("examples", "f", 2).astype(np.float32)
        looks = array("looks", "i", 1).astype(np.int64)
        cutoff, suspects = array("cutoff", "f", 1), array("suspects", "i", 1).astype(np.int64)
        if (
            not weights.size
            or weights.shape[1] != len(biases)
            or examples.shape != (len(looks), len(weights))
            or np.unique(looks).tolist() != list(range(len(biases)))
            or len(cutoff) != 1
            or (suspects < 0).any()
        ):
            raise ValueError("its detector's arrays do not fit together")
        return cls(weights, biases, float(cutoff[0]), tuple(suspects.tolist()), examples, looks)


def learn_detector(
    examples: Floats,
    pool: Pool,
    library: Background,
    packaged: Background | None,
    *,
    negatives: Floats | None = None,
    strictness: float = 0.0,
) -> Detector:
    """Search `pool` as `rank` does, and learn from what is found and what only looks like it."""
    cutoff = cutoff_for(strictness)
    lesson = study(examples, negatives, library, packaged)
    discriminants = lesson.discriminants()
    roughs = rough_scores(lesson, discriminants, pool)
    columns, biases, kept = [], [], []
    for look, discriminant, rough in zip(lesson.looks, discriminants.T, roughs, strict=True):
        _, found = look_closer(lesson, look, discriminant, pool, rough)
        separator = separate(lesson, look, found.vectors, found.belief)
        level = choose_level(lesson, look, separator, found)
        if len(lesson.negatives):
            # No negative may match, unless the examples could then hardly match either.
            refused = float(((lesson.negatives - lesson.centre) @ separator.weights).max())
            level = max(level, min(refused + 0.1 * (1 - refused), (1 + level) / 2))
        scale = _TYPICAL / (1 - level)
        columns.append(scale * separator.weights)
        biases.append(LEVEL - scale * (level + float(lesson.centre @ separator.weights)))
        kept.append(look.vectors[:: (len(look.vectors) - 1) // _MOST_KEPT + 1])
    looks = np.repeat(np.arange(len(kept), dtype=np.int64), [len(vectors) for vectors in kept])
    weights = np.stack(columns, 1, dtype=np.float32)
    return Detector(
        weights, np.array(biases, np.float32), cutoff, lesson.suspects, np.vstack(kept), looks
    )


def score_all(detectors: Sequence[Detector], pool: Pool) -> NDArray[np.float32]:
    """Shape (len(pool), len(detectors)), within the pool's rounding."""
    if not len(pool) or not detectors:
        return np.zeros((len(pool), len(detectors)), np.float32)
    scores = pool.dot(np.hstack([detector.weights for detector in detectors]))
    scores = scores + np.concatenate([detector.biases for detector in detectors])
    return np.maximum.reduceat(scores, _first_columns(detectors), axis=1)


def find_matches(
    detectors: Sequence[Detector], pool: Pool
) -> list[tuple[Rows, NDArray[np.float32]]]:
    """For each detector, the rows that match, in order, and their exact scores. One pass in all."""
    if not detectors:
        return []
    weights = np.hstack([detector.weights for detector in detectors])
    bars = np.concatenate([_lowest_product(detector) for detector in detectors])
    owners = np.repeat(np.arange(len(detectors)), [len(d.biases) for d in detectors])
    found = [([np.zeros(0, np.intp)], [np.zeros(0, np.float32)]) for _ in detectors]
    step = min(max(_CHUNK_SCORES // len(bars), 1024), 32768)
    for start in range(0, len(pool), step):
        passed = pool.dot(weights, start, min(start + step, len(pool))) > bars
        rows, columns = np.divmod(np.flatnonzero(passed), len(bars))
        claims = owners[columns]
        for index in np.unique(claims):
            candidates = start + np.unique(rows[claims == index])
            scores = detectors[index].score(pool.take(candidates))
            kept = scores > detectors[index].cutoff
            found[index][0].append(candidates[kept])
            found[index][1].append(scores[kept])
    return [(np.concatenate(rows), np.concatenate(scores)) for rows, scores in found]


def decide(
    detectors: Sequence[Detector], vectors: Floats, always: bool = False
) -> tuple[Rows, NDArray[np.float32], Rows]:
    """Each vector's concept, its score and the runner-up, among one or more detectors.

    -1 stands for none. Where no concept matches, the score is that of the runner-up.
    """
    scores = np.stack([detector.score(vectors) for detector in detectors], 1)
    passed = (scores > np.array([detector.cutoff for detector in detectors], np.float32)) | always
    claims = _claims(detectors, vectors) if len(detectors) > 1 else scores
    best = np.where(passed.any(1), np.where(passed, claims, -np.inf).argmax(1), -1)
    others = np.where(np.arange(len(detectors)) == best[:, None], -np.inf, claims)
    runner_up = np.where(np.isfinite(others.max(1)), others.argmax(1), -1)
    return best, scores[np.arange(len(scores)), np.where(best < 0, runner_up, best)], runner_up


def _claims(detectors: Sequence[Detector], vectors: Floats) -> Floats:
    """Scores that set the concepts against each other, whatever library each was taught in."""
    claims = _rivalry(tuple(detectors)).scores(np.asarray(vectors, np.float64))
    best: Floats = np.maximum.reduceat(claims, _first_columns(detectors), axis=1)
    return best


@lru_cache(maxsize=4)  # A batch is decided one photo at a time.
def _rivalry(detectors: tuple[Detector, ...]) -> "ClassWeights":
    from suchlike.learn.classifier_weights import Examples, Rivalry  # SciPy is slow to import.

    looks = [
        Examples.of(detector.examples[detector.looks == look])
        for detector in detectors
        for look in range(len(detector.biases))
    ]
    everything = Background.of(np.vstack([detector.examples for detector in detectors]))
    return Rivalry.of(everything, looks)[1]


def _first_columns(detectors: Sequence[Detector]) -> Rows:
    return np.cumsum([0, *(len(detector.biases) for detector in detectors[:-1])])


def _lowest_product(detector: Detector) -> Floats:
    """For each look, the least that `Pool.dot` may give for a photo that matches."""
    rounding = 0.005 * np.linalg.norm(detector.examples, axis=1).max()
    lowest: Floats = detector.cutoff - detector.biases
    lowest -= rounding * np.linalg.norm(detector.weights, axis=0)
    return lowest
