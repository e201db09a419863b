"""From a text, and any examples and negatives, to a scorer. docs/words.md explains each step."""

from dataclasses import replace

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.detector import Detector
from suchlike.learn.fitting.answers import pulls
from suchlike.learn.fitting.setting import Setting
from suchlike.learn.scorer import LEVEL, Pictures, PictureVectors, cutoff_for
from suchlike.learn.words.line import cutoff_line
from suchlike.learn.words.look import shared_look
from suchlike.learn.words.picture_map import Floats
from suchlike.learn.words.scorer import TextScorer, scores_in_memory

# Words find more than a few examples do, so even many examples get only this share of a score.
_EXAMPLES_SHARE = 0.35
_HALF_WORTH = 2  # The number of examples that gets half of that.
_ANSWER_RIDGE = 20
_MOST_ANSWERS = 512


def fit_text(
    direction: Floats,
    setting: Setting,
    pictures: Pictures,
    packaged: Background | None,
    strictness: float = 0.0,
) -> TextScorer:
    """For the text of this unit vector alone. `pictures` are those of the library that count.

    `packaged` has the statistics of photos in general, in the space of words.
    """
    assert pictures.words is not None
    cosines, read = pictures.words.cosines(direction), pictures.words.read
    look = None
    if pictures.parts is not None and setting.parts:
        look = shared_look(cosines, read, pictures.parts, setting.parts)
    scores = look.applied(cosines, pictures.parts) if look else cosines
    usual = None if packaged is None else float(packaged.mean @ direction)
    line = cutoff_line(scores, cosines, read, usual)
    unanswered = np.zeros(setting.library.dimensions, np.float32)
    return TextScorer(direction, line, cutoff_for(strictness), look, None, 0, unanswered, 0)


def with_examples(scorer: TextScorer, detector: Detector, count: int) -> TextScorer:
    """`detector` was fitted to `count` examples."""
    return replace(scorer, detector=detector, share=_EXAMPLES_SHARE * count / (count + _HALF_WORTH))


def with_answers(
    scorer: TextScorer, answered: PictureVectors, in_words: Floats, signs: Floats, setting: Setting
) -> TextScorer:
    """Push each example (sign 1) and negative (-1) that is not clear of the line past it.

    The pictures that are like it go with it.
    """
    latest = slice(-_MOST_ANSWERS, None)
    answered = answered[latest]
    margins = scores_in_memory(scorer, answered, in_words[latest]) - LEVEL
    spread = setting.whole
    centred = answered.whole - spread.mean
    solved = spread.solve_once(centred, _ANSWER_RIDGE)
    solved /= max(np.vecdot(solved, centred).mean(), 1e-30)
    strengths, shift = pulls(centred @ solved.T, margins, signs[latest])
    weights = (strengths @ solved).astype(np.float32)
    return replace(scorer, answer_weights=weights, answer_bias=shift - float(spread.mean @ weights))
