"""The scorer of examples: weights and a cut-off that judge each picture on its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.archive import Arrays
from suchlike.learn.background import Background
from suchlike.learn.copies import squared_distances
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Rows, best_rows, in_pieces
from suchlike.learn.scorer import LEVEL, REACH, Pictures, PictureVectors
from suchlike.learn.sifting import sift, sifted

if TYPE_CHECKING:
    from suchlike.learn.classifier_weights import ClassWeights

_CHUNK_SCORES = 4_000_000
_ALL_PARTS_UP_TO = 8192  # Pictures. More are sifted: only the promising have their parts read,
_HOPELESS = 0.5  # and for `find_matches` none whose rough score is this far under the cut-off.
_SURE_OF = 128  # The best so many are sifted out, even where they do not match.
_COUNTED = 16384  # Pictures read, at most, only to count the matches that are not listed.
_EXACT = 512  # So many of the best scores are worked out from exact vectors,
_SPARE = 48  # or in a sifted pool those that are listed, and so many more.
_PIECE = 128  # So many rows' parts fit the processor's cache.
_CLOSER_PIECE = 2048
_COPY_BONUS = 1.0

Scores = NDArray[np.float32]


class LinearScore(NamedTuple):
    """`weights . whole + the highest of part_weights . part + bias`, for one look.

    With parts, `rough_weights . whole + rough_bias` stands in for it where they are not at hand.
    """

    weights: Floats
    bias: float
    part_weights: Floats | None = None
    rough_weights: Floats | None = None
    rough_bias: float = 0.0


class PartWeights(NamedTuple):
    """What a detector that uses parts has besides. Each look has a column, as in `Detector`."""

    part_weights: NDArray[np.float32]
    rough_weights: NDArray[np.float32]
    rough_biases: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Detector:
    """A `LinearScore` for each look. A picture matches when the best of them is above `cutoff`."""

    weights: NDArray[np.float32]  # (d, looks)
    biases: NDArray[np.float32]  # (looks,)
    cutoff: float
    suspects: tuple[int, ...]  # The examples that look wrong.
    # Some of the examples and their looks, to settle between concepts that claim one photo.
    examples: NDArray[np.float32]
    looks: NDArray[np.int64]
    parts: PartWeights | None = None
    version: int = 2  # Of its stored form. Version 1 has no parts, and no radius.
    radius: float = 0.0  # A picture within this squared distance of an example is a near copy.

    @classmethod
    def of(
        cls,
        scores: Sequence[LinearScore],
        cutoff: float,
        suspects: tuple[int, ...],
        examples: NDArray[np.float32],
        looks: NDArray[np.int64],
    ) -> "Detector":
        columns = list(zip(*scores, strict=True))
        with_parts = scores[0].part_weights is not None
        weights, biases, *rest = (
            np.array(c, np.float32).T for c in columns[: 5 if with_parts else 2]
        )
        parts = PartWeights(*rest) if with_parts else None
        return cls(weights, biases, cutoff, suspects, examples, looks, parts)

    @property
    def dimensions(self) -> int:
        return len(self.weights)

    def score(self, pictures: PictureVectors) -> Scores:
        """Exactly. A picture whose parts are all zero has none."""
        # In double precision, or row by row, so that the other rows do not show in the rounding.
        whole = np.asarray(pictures.whole, np.float64)
        if not self.parts or pictures.parts is None:
            return self._summed(whole, 0.0, np.False_)
        columns = np.ascontiguousarray(self.parts.part_weights.T)
        of_parts = np.vecdot(pictures.parts[:, :, None], columns).max(1)
        return self._summed(whole, of_parts, pictures.parts[:, :1].any(2))

    def _summed(self, whole: Floats, of_parts: Floats | float, has_parts: Any) -> Scores:
        scores = whole @ self.weights + self.biases
        if self.parts:
            rough = whole @ self.parts.rough_weights + self.parts.rough_biases
            scores = np.where(has_parts, scores + of_parts, rough)
        best = scores.max(1)
        if self.radius:
            # Someone who shows a photo expects its copies first. This changes no verdict.
            sure = best > LEVEL + REACH
            nearness = 1 - squared_distances(whole[sure], self.examples).min(1) / self.radius
            best[sure] += _COPY_BONUS * np.maximum(nearness, 0)
        return np.asarray(best, np.float32)

    def scores(self, pictures: Pictures) -> Scores:
        """Exact for the best and for those at the cut-off, and else within the pool's rounding.

        Where the pool is sifted, that holds for the matches and the best, and the others are rough.
        """
        scores = _scan([self], pictures, 0, len(pictures))[:, 0]
        exact = _EXACT
        if self.sifts(pictures):
            best, most = max(_SURE_OF, pictures.listed or 0), None
            if pictures.listed:
                exact, most = min(pictures.listed + _SPARE, exact), _COUNTED + 16 * pictures.listed
            scores = sifted(scores, partial(self.closer_scores, pictures), self.cutoff, best, most)
        near = np.flatnonzero(scores > self.cutoff - self.rounding / 4)
        doubtful = near[scores[near] < self.cutoff + self.rounding / 4]
        rows = np.concatenate([best_rows(scores, exact), doubtful[:_EXACT]])
        scores[rows] = self.score_rows(pictures, rows)
        return scores

    def score_rows(self, pictures: Pictures, rows: Rows) -> Scores:
        pieces = in_pieces(rows, _PIECE) or [rows]
        return np.concatenate(
            [self.score(pictures.take(p, parts=bool(self.parts))) for p in pieces]
        )

    def closer_scores(self, pictures: Pictures, rows: Rows) -> Scores:
        """Of these ascending rows, with their parts, and within the pool's rounding."""
        assert self.parts and pictures.parts is not None
        scores = []
        for piece in in_pieces(rows, _CLOSER_PIECE):
            of_parts = pictures.parts.best(self.parts.part_weights, piece)
            has_parts = pictures.parts.present[piece, None]
            scores.append(self._summed(pictures.whole.rounded(piece), of_parts, has_parts))
        return np.concatenate(scores)

    def sifts(self, pictures: Pictures) -> bool:
        return bool(self.parts) and pictures.parts is not None and len(pictures) > _ALL_PARTS_UP_TO

    @property
    def rounding(self) -> float:
        """The most by which `Pool.dot` may put a score wrong, with room to spare."""
        length = np.linalg.norm(self.examples, axis=1).max()
        return float(0.005 * length * np.linalg.norm(self.weights, axis=0).max())

    def to_arrays(self) -> Arrays:
        arrays: Arrays = {
            "version": np.array([self.version], np.int64),
            "weights": self.weights,
            "biases": self.biases,
            "cutoff": np.array([self.cutoff]),
            "suspects": np.array(self.suspects, np.int64),
            "examples": self.examples,
            "looks": self.looks,
        }
        arrays |= {"radius": np.array([self.radius])} if self.version > 1 else {}
        arrays |= self.parts._asdict() if self.parts else {}
        return {name: np.ascontiguousarray(array) for name, array in arrays.items()}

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

        if (version := array("version", "i", 1).tolist()) not in ([1], [2]):
            raise ValueError("a newer version of suchlike made its detector")
        weights = array("weights", "f", 2).astype(np.float32)
        biases = array("biases", "f", 1).astype(np.float32)
        examples = array("examples", "f", 2).astype(np.float32)
        looks = array("looks", "i", 1).astype(np.int64)
        cutoff, suspects = array("cutoff", "f", 1), array("suspects", "i", 1).astype(np.int64)
        radius = float(array("radius", "f", 1).max(initial=0)) if version != [1] else 0.0
        parts = None
        if arrays.keys() & set(PartWeights._fields):
            each = zip(PartWeights._fields, (2, 2, 1), strict=True)
            parts = PartWeights(*(array(name, "f", rank).astype(np.float32) for name, rank in each))
        if (
            not weights.size
            or (parts and [one.shape for one in parts] != [*[weights.shape] * 2, biases.shape])
            or weights.shape[1] != len(biases)
            or examples.shape != (len(looks), len(weights))
            or np.unique(looks).tolist() != list(range(len(biases)))
            or len(cutoff) != 1
            or (suspects < 0).any()
        ):
            raise ValueError("its detector's arrays do not fit together")
        doubted = tuple(suspects.tolist())
        return cls(
            weights, biases, float(cutoff[0]), doubted, examples, looks, parts, version[0], radius
        )


def _scan(detectors: Sequence[Detector], pictures: Pictures, start: int, stop: int) -> Scores:
    """Shape (stop - start, len(detectors)), from one pass, and within the pool's rounding.

    A detector that sifts gives its rough scores.
    """
    if start == stop:
        return np.zeros((0, len(detectors)), np.float32)
    looks = [len(detector.biases) for detector in detectors]
    closer = [
        bool(d.parts) and pictures.parts is not None and not d.sifts(pictures) for d in detectors
    ]
    terms = [d.parts[1:] if d.parts else (d.weights, d.biases) for d in detectors]
    terms += [(d.weights, d.biases) for d in compress(detectors, closer)]
    weights, biases = zip(*terms, strict=True)
    products = pictures.whole.dot(np.hstack(weights), start, stop)
    products += np.concatenate(biases)
    scores, of_wholes = np.hsplit(products, [sum(looks)])
    if pictures.parts is not None and any(closer):
        rows = np.flatnonzero(pictures.parts.present[start:stop])
        part_weights = [d.parts.part_weights for d in compress(detectors, closer) if d.parts]
        of_parts = pictures.parts.best(np.hstack(part_weights), start + rows)
        scores[np.ix_(rows, np.repeat(closer, looks))] = of_wholes[rows] + of_parts
    if len(detectors) == sum(looks):
        return scores
    each = np.hsplit(scores, _first_columns(detectors)[1:])
    return np.stack([columns.max(1) for columns in each]).T


def find_matches(detectors: Sequence[Detector], pictures: Pictures) -> list[tuple[Rows, Scores]]:
    """For each detector, the rows that match, in order, and their exact scores. One pass in all."""
    if not detectors:
        return []
    bars = [d.cutoff - (_HOPELESS if d.sifts(pictures) else d.rounding) for d in detectors]
    hopeful = [([np.zeros(0, np.intp)], [np.zeros(0, np.float32)]) for _ in detectors]
    step = max(_CHUNK_SCORES // len(bars), 1024)
    for start in range(0, len(pictures), step):
        scanned = _scan(detectors, pictures, start, min(start + step, len(pictures)))
        for column, bar, (rows, rough) in zip(scanned.T, bars, hopeful, strict=True):
            passed = np.flatnonzero(column > bar)
            rows.append(start + passed)
            rough.append(column[passed])
    return [
        _confirmed(detector, pictures, np.concatenate(rows), np.concatenate(rough))
        for detector, (rows, rough) in zip(detectors, hopeful, strict=True)
    ]


def _confirmed(
    detector: Detector, pictures: Pictures, rows: Rows, rough: Scores
) -> tuple[Rows, Scores]:
    if detector.sifts(pictures):
        closer = partial(detector.closer_scores, pictures)
        read, scores = sift(rough, lambda at: closer(rows[at]), detector.cutoff)
        rows = np.sort(rows[read[scores > detector.cutoff - detector.rounding / 4]])
    scores = detector.score_rows(pictures, rows)
    kept = scores > detector.cutoff
    return rows[kept], scores[kept]


def rival_claims(detectors: Sequence[Detector], vectors: Floats) -> Floats:
    """Shape (vectors, detectors): how `classify` sets concepts of version 1 against each other."""
    if len(detectors) == 1:
        return np.zeros((len(vectors), 1))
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
