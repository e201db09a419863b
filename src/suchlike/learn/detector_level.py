"""The cut-off of a saved concept, which must hold for photos that the library has not seen."""

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.cutoff_network import beliefs
from suchlike.learn.discriminant import Floats
from suchlike.learn.looks import Look, SortedExamples
from suchlike.learn.rerank import Finding
from suchlike.learn.separating import Separator

# The levels to choose from, as gaps below a typical member. In a narrow domain the gap is small.
GAPS = np.concatenate([np.geomspace(0.005, 0.12, 16, endpoint=False), np.linspace(0.12, 0.96, 43)])
_LIKE_FIND = 5


def choose_level(lesson: SortedExamples, look: Look, separator: Separator, found: Finding) -> float:
    """The median of the levels, as they are believed to be the best.

    A level is favoured as far as it keeps what `find` shows, since users save what they have seen.
    """
    shares = beliefs("level", level_signs(lesson, look, separator, found.vectors, found.belief))
    kept = ((found.shortlist.vectors - lesson.centre) @ separator.weights)[:, None] > 1 - GAPS
    shown = found.margins[:, None] > 0
    agreement = (2 * (kept & shown).sum(0) + 4) / (kept.sum(0) + shown.sum() + 4)
    shares = (shares + 1e-6) * np.exp(_LIKE_FIND * agreement)
    shares /= shares.sum()
    return 1 - float(np.interp(0.5, np.cumsum(shares) - shares / 2, GAPS))


def level_signs(
    lesson: SortedExamples, look: Look, separator: Separator, vectors: Floats, belief: Floats
) -> Floats:
    """A row of signs for each of `GAPS`. `belief` says which of the library's `vectors` match."""
    levels, weights = 1 - GAPS, separator.weights
    several = len(separator.examples_left_out) > 1
    examples = float(np.clip(separator.examples_left_out.mean(), 0.05, 0.995)) if several else 0.5
    members = float(np.clip(separator.left_out.mean(), 0.05, 0.995))
    members = members if len(separator.left_out) > 1 else 0.5
    soft = np.tanh((separator.left_out[:, None] - levels) / (0.3 * (1 - members))).mean(0)

    scores = (vectors - lesson.centre) @ weights
    above = scores[:, None] > levels
    found, right, wrong = belief.sum(), belief @ above, (1 - belief) @ above
    rivals = np.sort(scores[belief <= 0.5])[-3:]
    rival = float(np.clip(rivals.mean(), 0, 0.995)) if len(rivals) else 0.0
    deviation = np.sqrt(max(float(weights @ lesson.background.covariance @ weights), 0))
    agreement = look.agreement(unit(look.vectors))
    columns = (
        levels,
        np.log(GAPS),
        np.minimum(levels / examples, 2),
        np.log(GAPS / (1 - examples)) * several,
        np.log(GAPS / (1 - members)),
        soft * (len(separator.left_out) > 1),
        np.log(GAPS / (1 - rival)),
        np.log(levels / (deviation + 0.02)),
        np.log1p(wrong),
        (found - right) / (found + 1),
        2 * right / (found + right + wrong + 1),
        np.log1p(found),
        examples,
        0.5 if agreement is None else agreement,
        1 / look.count,
        np.log(min(lesson.library_size, 300) + 10),
    )
    return np.stack(np.broadcast_arrays(*columns), 1, dtype=np.float32)
