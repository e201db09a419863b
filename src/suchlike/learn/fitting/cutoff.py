"""Where the matches end: some way from a picture without the thing to a typical match.

`cutoff.json` holds the coefficients, by the names of `evidence.py`.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting.evidence import LEVELS, Evidence

PATH = Path(__file__).with_name("cutoff.json")
_ALIKE = 0.1  # Of `apart`.
_WHEN_PRESENT = 0.2, 1.0
_WHEN_ABSENT = 0.7, 1.2


class CutoffRule(NamedTuple):
    level: dict[str, float]  # How far, as a sum of inputs.
    firmness: float  # How much it costs to slide away from there, to a gap.
    places: dict[str, float]
    presence: dict[str, float]  # The thing is absent if this sum is below 0.

    def belief(self, evidence: Evidence) -> Floats:
        """In each of `LEVELS`."""
        level = np.clip(_weighed(self.level, evidence), *_WHEN_PRESENT)
        costs = self.firmness * (LEVELS - level) ** 2
        for name, coefficient in self.places.items():
            costs += coefficient * evidence.places[name]
        odds = np.exp(costs.min() - costs)
        return np.asarray(odds / odds.sum())

    def level_of(self, evidence: Evidence) -> float:
        """In parts of a typical match's lift."""
        belief, empty = self.belief(evidence), evidence.places["nothing"]
        if evidence.case == "several" and belief @ empty > 0.5 and not empty.all():
            # Presence is decided apart. A thing that is there cannot end above the best photo.
            belief = belief * (1 - empty) / (belief @ (1 - empty))
        return float(np.interp(0.5, np.cumsum(belief) - belief / 2, LEVELS))

    def is_absent(self, evidence: Evidence) -> bool:
        """Never where several examples cannot be told from the library's best photos."""
        alike = evidence.case == "several" and evidence.inputs["apart"] < _ALIKE
        return not alike and _weighed(self.presence, evidence) < 0


def level_above(best: float) -> float:
    """For a thing that is absent: above the library's `best` photo, with room for later matches."""
    return float(np.clip(best + 0.02, *_WHEN_ABSENT))


def _weighed(coefficients: dict[str, float], evidence: Evidence) -> float:
    return sum(coefficient * evidence.inputs[name] for name, coefficient in coefficients.items())


@cache
def rules() -> dict[str, CutoffRule]:
    """By `Evidence.case`."""
    stored = json.loads(PATH.read_bytes())["cases"]
    return {case: CutoffRule(**rule) for case, rule in stored.items()}
