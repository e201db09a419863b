"""The scorers that use the space of words: that of a text, and that of examples in two spaces."""

from dataclasses import astuple, dataclass, replace
from typing import TypeGuard

import numpy as np

from suchlike.archive import Arrays
from suchlike.learn.detector import Detector, Scores
from suchlike.learn.pool import best_rows
from suchlike.learn.scorer import LEVEL, Pictures, PictureVectors
from suchlike.learn.words.estimates import PartlyRead
from suchlike.learn.words.look import SharedLook
from suchlike.learn.words.picture_map import Floats

GAIN = 10  # From cosines to scores, which puts a typical match near 0.9, as examples do.
_WORDS_SPACE_SHARE = 0.6
_DOUBT = 0.1  # Unread pictures keep their order, within this much below the cut-off.


@dataclass(frozen=True, eq=False)
class TextScorer:
    """A picture's cosine with a text, less the `line`, mixed with what examples and answers say."""

    direction: Floats  # The text's unit vector.
    line: float
    cutoff: float
    look: SharedLook | None
    detector: Detector | None  # Of the examples.
    share: float  # The detector's.
    answer_weights: Floats  # For the whole vector.
    answer_bias: float

    @property
    def suspects(self) -> tuple[int, ...]:
        return self.detector.suspects if self.detector else ()

    @property
    def dimensions(self) -> int:
        return len(self.answer_weights)

    def scores(self, pictures: Pictures) -> Scores:
        """A picture that has not been read is ranked by its estimate, but never matches."""
        assert pictures.words is not None
        cosines = pictures.words.cosines(self.direction)
        if self.look:
            cosines = self.look.applied(cosines, pictures.parts)
        scores = GAIN * (cosines - np.float32(self.line)) + np.float32(LEVEL)
        if self.detector:
            scores += self.share * (self.detector.scores(pictures) - scores)
        if self.answer_weights.any():
            scores += pictures.whole.dot(self.answer_weights[:, None])[:, 0] + self.answer_bias
        over = (scores - (self.cutoff - _DOUBT)) / _DOUBT
        guessed = ~pictures.words.read & (over > 0)
        scores[guessed] = self.cutoff - _DOUBT / (1 + over[guessed])
        return np.asarray(scores, np.float32)

    def to_arrays(self) -> Arrays:
        numbers = np.array([self.line, self.cutoff, self.share, self.answer_bias])
        arrays: Arrays = {"text": self.direction, "text_numbers": numbers}
        arrays["answer_weights"] = self.answer_weights
        if self.look:
            weights, *rest = astuple(self.look)
            arrays |= {"look_weights": weights, "look_numbers": np.array(rest)}
        return arrays | (_under("examples.", self.detector) if self.detector else {})

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "TextScorer":
        line, cutoff, share, bias = _vector(arrays, "text_numbers", 4).tolist()
        weights = _vector(arrays, "answer_weights")
        look = detector = None
        if "look_weights" in arrays:
            numbers = _vector(arrays, "look_numbers", 5).tolist()
            look = SharedLook(_vector(arrays, "look_weights", len(weights)), *numbers)
        if examples := _within("examples.", arrays):
            detector = Detector.from_arrays(examples)
            if detector.dimensions != len(weights):
                raise ValueError("its weights for words and for examples do not fit together")
        return cls(_vector(arrays, "text"), line, cutoff, look, detector, share, weights, bias)


@dataclass(frozen=True, eq=False)
class TwoSpaceScorer:
    """The same examples, fitted in the library's own spaces and in that of words.

    A picture that has not been read for words is judged by the first alone.
    """

    detector: Detector
    in_words: Detector
    cutoff: float

    @property
    def suspects(self) -> tuple[int, ...]:
        return self.detector.suspects

    @property
    def dimensions(self) -> int:
        return self.detector.dimensions

    def scores(self, pictures: Pictures) -> Scores:
        scores = self.detector.scores(pictures)
        if pictures.words is not None and pictures.words.read.any():
            others = self.in_words.scores(Pictures(pictures.words.pool))
            scores += np.where(pictures.words.read, _WORDS_SPACE_SHARE * (others - scores), 0)
        return scores

    def levelled(self, library: Pictures) -> "TwoSpaceScorer":
        """With as many matches at LEVEL as `detector`, whose cut-off was fitted for its space."""
        count = int(np.count_nonzero(self.detector.scores(library) > LEVEL))
        scores = self.scores(library)
        best = np.concatenate([[np.inf], scores[best_rows(scores, count + 1)], [-np.inf]])
        last, following = best[count], best[count + 1]
        if last > LEVEL >= following:
            return self
        gap = min((last - following) / 2, 0.01)
        shift = LEVEL - (last - gap if last <= LEVEL else following + gap)
        biases = self.in_words.biases + np.float32(shift / _WORDS_SPACE_SHARE)
        return replace(self, in_words=replace(self.in_words, biases=biases))

    def to_arrays(self) -> Arrays:
        return self.detector.to_arrays() | _under("words.", self.in_words)


AnyScorer = Detector | TextScorer | TwoSpaceScorer


def scores_in_memory(scorer: AnyScorer, pictures: PictureVectors, in_words: Floats) -> Scores:
    """`in_words` has each picture's unit vector in the space of words, or zeros."""
    if isinstance(scorer, Detector):
        return scorer.score(pictures)
    return scorer.scores(replace(pictures.pictures(), words=PartlyRead.of(in_words)))


def is_first_version(scorer: AnyScorer) -> TypeGuard[Detector]:
    return isinstance(scorer, Detector) and scorer.version == 1


def scorer_from_arrays(arrays: Arrays, words_dimensions: int) -> AnyScorer:
    """The inverse of any of their `to_arrays`. Raises ValueError for anything else."""
    scorer: AnyScorer
    if "text" in arrays:
        scorer = TextScorer.from_arrays(arrays)
        dimensions = len(scorer.direction)
    elif in_words := _within("words.", arrays):
        detector = Detector.from_arrays(arrays)
        scorer = TwoSpaceScorer(detector, Detector.from_arrays(in_words), detector.cutoff)
        dimensions = scorer.in_words.dimensions
    else:
        return Detector.from_arrays(arrays)
    if dimensions != words_dimensions:
        raise ValueError("it was made with another model of words")
    return scorer


def _under(prefix: str, detector: Detector) -> Arrays:
    return {prefix + name: array for name, array in detector.to_arrays().items()}


def _within(prefix: str, arrays: Arrays) -> Arrays:
    return {name[len(prefix) :]: one for name, one in arrays.items() if name.startswith(prefix)}


def _vector(arrays: Arrays, name: str, length: int | None = None) -> Floats:
    value = np.asarray(arrays.get(name, 0))
    usable = value.dtype.kind == "f" and value.ndim == 1 and (abs(value) < 1e30).all()
    if not usable or not len(value) or length not in (None, len(value)):
        raise ValueError(f"its {name} cannot be used")
    return value.astype(np.float32)
