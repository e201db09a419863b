"""Weighs the signs for each possible cut-off, with coefficients fitted on simulated libraries.

`benchmarks/quality/fit.py` makes `judge.json`. Run it again after any change to the signs.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from suchlike.learn.discriminant import Floats

PATH = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Formula:
    """Turns each row of signs into one number, through a layer of `tanh` units."""

    low: Floats  # Signs are held to the range seen in fitting.
    high: Floats
    inner: Floats
    bias: Floats
    outer: Floats

    def __call__(self, signs: Floats) -> Floats:
        units = np.tanh(np.clip(signs, self.low, self.high) @ self.inner + self.bias)
        merits: Floats = units @ self.outer
        return merits


@cache
def formulas() -> dict[str, Formula]:
    return {
        name: Formula(**{part: np.array(values, np.float32) for part, values in parts.items()})
        for name, parts in json.loads(PATH.read_text()).items()
    }


def beliefs(name: str, signs: Floats) -> Floats:
    """The belief that each row of `signs` describes the right choice. They sum to one."""
    merits = formulas()[name](signs)
    odds = np.exp(merits - merits.max())
    shares: Floats = odds / odds.sum()
    return shares
