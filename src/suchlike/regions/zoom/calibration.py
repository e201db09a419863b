"""From raw scores to matches and probabilities, by models that `fit_zoom_calibration.py` fits.

Raw scores differ from one kind of thing and photo to another. So what the examples and a sample
of photos score says where matches begin, and how likely a match is there.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.decision import ABSENT, Judged, chance
from suchlike.regions.zoom.concept import CLOSE_UP_SHARE, Floats, PatchConcept
from suchlike.regions.zoom.examples import ZoomExample
from suchlike.regions.zoom.look_alikes import set_apart
from suchlike.regions.zoom.seeking import Find

FILE = Path(__file__).with_name("calibration.json")
_USUAL = 0.48  # An example's raw score by the others, before any has been seen.
_HIGHEST = 0.72  # Examples that agree better flatter it: real sightings are smaller and worse lit.
_FAR_BELOW = 0.6  # Of the best finds. A match that scores less has to pass the first guess.
_ABOVE_GUESS = 0.03  # More would lose a thing that is in most photos, and keep few others out.
# For evidence unlike any that was fitted to, such as another encoder's.
_LEVELS, _LINES, _PRIORS = (0.25, 0.7), (-1.4, 0.8), (-2, 4)

Doubles = NDArray[np.float64]


class Calibration(NamedTuple):
    """The weights of each model's terms."""

    level: Doubles
    line: Doubles
    slope: Doubles
    prior: Doubles
    presence: Doubles  # Of the `margins`.


class Evidence(NamedTuple):
    """What a concept has seen."""

    left_out: Floats  # Each example's raw score by the others. Empty if there is only one.
    # Of the best find in each photo of the sample: its raw score, and its lead's likeness.
    scores: Floats
    likenesses: Floats


@cache
def packaged() -> Calibration:
    weights = json.loads(FILE.read_bytes())
    return Calibration(*(np.array(weights[name]) for name in Calibration._fields))


def method() -> str:
    """Changes with the calibration, so that what was learned with another is not used."""
    return repr([weights.tolist() for weights in packaged()])


def terms(evidence: Evidence) -> Doubles:
    """Each figure of the sample leans on three usual photos, so that it may be small or empty.

    The last term is a first guess at the level: near the examples' own, and well above chance.
    The one before it is the lowest that the level may be.
    """
    left_out, scores, likenesses = evidence
    typical = _USUAL
    if count := len(left_out):
        # The whole concept has one example more than the one that gave these scores.
        measured = min(_HIGHEST, float(np.median(left_out)) * (1 + 0.12 / (count - 1)))
        typical = (count * measured + 0.5 * _USUAL) / (count + 0.5)
    plain = np.median([*scores[scores < 0.75 * typical], 0.25, 0.25, 0.25])
    common = min(1, 4 * (scores > 0.9 * typical).sum() / max(len(scores), 8))
    low, middle, high = np.quantile([*scores, 0.18, 0.24, 0.3], [0.3, 0.5, 0.9])
    best = np.sort([*scores, 0.3, 0.3, 0.3])[-3:].mean()
    # Close-ups bear out the leads of a thing that is there, and not those of chance.
    lead = np.median([*likenesses, 0.28, 0.34, 0.4])
    seen = len(scores) / (len(scores) + 4)
    guess = max((0.93 - 0.13 * common) * typical, plain + 0.18 - 0.09 * common)
    floor = min(guess, _FAR_BELOW * best)
    # In tenths and about a middling score, so that one ridge suits all the terms.
    sample = 10 * (np.array([plain, middle, high, best, lead]).clip(max=_HIGHEST) - 0.35)
    others = 10 * (np.array([typical, low, min(best, typical), floor, guess]) - 0.35)
    # The fewer the examples, the less they tell, and the more the sample has to.
    few, nearly = 1 / max(count, 1), np.clip(10 * (best - typical) + 1, 0, 2)
    joint = [few * common, *few * sample, (1 - few) * nearly, common * sample[-1]]
    return np.array([1, few, seen, common, *joint, *sample, *others])


def level_of(terms: Doubles, weights: Doubles) -> float:
    floor, guess = terms[-2:] / 10 + 0.35
    return float(np.clip(np.clip(terms @ weights, floor, guess + _ABOVE_GUESS), *_LEVELS))


def line_of(terms: Doubles, weights: Doubles) -> float:
    return float(np.clip(terms @ weights, *_LINES))


def margins(logits: Doubles, line: float) -> Doubles:
    """By how much the best photo, and the best three, pass the line."""
    best = np.sort(logits)[-3:] - line
    return np.array([best[-1], best.mean()])


def presence(logits: Doubles, line: float, prior: float, weights: Doubles) -> float:
    """The chance that any of these photos holds the thing.

    Their chances cannot be added up, since mistakes come together: look-alikes look alike.
    """
    if not len(logits):
        return 0.0
    present = chance(max(prior + margins(logits, line) @ weights, logits.max()))
    return float(max(present, ABSENT if logits.max() > line else 0))


def evidence_of(
    examples: Sequence[ZoomExample], vectors: Floats, likenesses: Floats, photos: NDArray[np.intp]
) -> tuple[Evidence, Floats, Floats]:
    """From the close-ups in a sample's `photos`. With the weights, and the examples' likenesses."""
    weights, left_out, own = set_apart(examples, vectors)
    return Evidence(left_out, *best_finds(weights, vectors, likenesses, photos)), weights, own


def best_finds(
    weights: Floats, vectors: Floats, likenesses: Floats, photos: NDArray[np.intp]
) -> tuple[Floats, Floats]:
    """The raw score and the likeness of each photo's best find."""
    scores = CLOSE_UP_SHARE * (vectors @ weights) + (1 - CLOSE_UP_SHARE) * likenesses
    order = np.argsort(-scores, kind="stable")
    best = order[np.unique(photos[order], return_index=True)[1]]
    return np.asarray(scores[best], np.float32), likenesses[best]


def calibrated(
    concept: PatchConcept, examples: Sequence[ZoomExample], searches: Sequence[Sequence[Find]]
) -> PatchConcept:
    """`searches` has the close-ups of each photo of a sample, and may be empty."""
    finds = [find for each in searches for find in each]
    evidence, weights, likenesses = evidence_of(
        examples,
        np.array([find.vector for find in finds], np.float32).reshape(-1, len(concept.outline)),
        np.array([find.lead.likeness for find in finds], np.float32),
        np.repeat(np.arange(len(searches)), np.array([len(each) for each in searches], int)),
    )
    fitted, seen = packaged(), terms(evidence)
    return replace(
        concept,
        weights=weights,
        level=level_of(seen, fitted.level),
        line=line_of(seen, fitted.line),
        prior=float(np.clip(seen @ fitted.prior, *_PRIORS)),
        slope=float(fitted.slope),
        promising=0.85 * float(np.median(likenesses) if len(likenesses) else 0.8),
    )


def judge(concept: PatchConcept, scores: Floats, unlabelled: NDArray[np.bool_]) -> Judged:
    """Photos by their scores. Only the `unlabelled` ones speak for the thing's being there."""
    others = concept.logits(scores[unlabelled]).astype(float)
    present = presence(others, concept.line, concept.prior, packaged().presence)
    return concept.judged(scores, present)
