"""Answers: a yes or a no on a photo near the line says where the line is."""

import numpy as np

from suchlike.learn.discriminant import Floats

MARGIN = 0.22  # How far past the cut-off an answered photo should be.
_SHARED = 0.1  # How alike any two photos count as, which lets answers move the line as a whole.
_DOUBT = 0.1  # The ridge: an answer may be wrong, or be about something in that photo alone.
_SWEEPS = 60


def pulls(similar: Floats, margins: Floats, signs: Floats) -> tuple[Floats, float]:
    """How hard each answered photo pulls those like it, and how far all scores shift.

    A photo's score then gains `shift + its similarity to each answered photo @ pulls`. This is
    kernel ridge regression, in which a yes (sign 1) only ever pulls up and a no (-1) down.
    `similar` holds cosines, and `margins` each photo's score less the cut-off, before its answer.
    """
    kernel = (similar + _SHARED) * np.outer(signs, signs) + _DOUBT * np.eye(len(signs))
    short = MARGIN - signs * margins
    strengths = ahead = np.zeros(len(signs))
    steps = 1 / np.abs(kernel).sum(1)
    for sweep in range(_SWEEPS):  # Projected gradient, with Nesterov's momentum.
        before, strengths = strengths, np.maximum(ahead + steps * (short - kernel @ ahead), 0)
        ahead = strengths + sweep / (sweep + 3) * (strengths - before)
    return (strengths * signs).astype(np.float32), _SHARED * float(strengths @ signs)
