"""Where the matches end."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import middle


@dataclass(frozen=True)
class Evidence:
    """All scores are lifts: a score less that of a picture without the thing."""

    library: Floats  # Of the best photos, falling.
    examples: Floats  # Of each example, held out.
    own: float  # Of the examples, not held out.
    count: float
    agreement: float
    welcome: float
    library_size: int
    present: bool


def level_of(evidence: Evidence) -> tuple[float, float]:
    """The lift at which matches begin, and that of a typical match."""
    if evidence.count > 1.5:
        typical = middle(evidence.examples)
    elif len(evidence.library) >= 10:
        typical = 0.95 * float(np.mean(evidence.library[:10]))
    else:
        typical = 0.55 * evidence.own
    typical = max(typical, 0.1 * evidence.own, 1e-6)
    return 0.68 * typical, typical
