"""The scorer of words that ask for several things, or for the lack of one."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from suchlike.learn.decision import Judged
from suchlike.learn.pictures import Pictures
from suchlike.learn.scoring.scorer import Scorer
from suchlike.learn.words.joining import joined
from suchlike.library.scoring.scorer import ConceptScorer


@dataclass(frozen=True)
class PhraseScorer(ConceptScorer):
    """With nothing `wanted`, any photo will do that has none of the `unwanted` things."""

    wanted: tuple[Scorer, ...]  # Of the whole phrase, and then of each thing in it.
    unwanted: tuple[Scorer, ...]
    library: Pictures

    @property
    def needs_words(self) -> bool:
        return True

    def _judged(self, pictures: Pictures) -> Judged:
        if (pictures.listed or 0) < len(pictures):  # The best of one thing may lack the other.
            pictures = replace(pictures, listed=None)
        wanted = [scorer.judge(pictures, self.strictness) for scorer in self.wanted]
        unwanted = [scorer.judge(pictures, self.strictness) for scorer in self.unwanted]
        if len(wanted) < 2 or len(pictures) >= len(self.library):
            return joined(wanted, unwanted)
        # The line for several things depends on all the photos, and must not on a folder or batch.
        each = [*map(_followed_by, [*wanted, *unwanted], self._of_library)]
        both = joined(each[: len(wanted)], each[len(wanted) :])
        own = slice(len(pictures))
        return replace(both, scores=both.scores[own], chances=both.chances[own])

    @cached_property
    def _of_library(self) -> list[Judged]:
        return [scorer.judge(self.library) for scorer in (*self.wanted, *self.unwanted)]


def _followed_by(first: Judged, second: Judged) -> Judged:
    scores, chances = (
        np.append(first.scores, second.scores),
        np.append(first.chances, second.chances),
    )
    return replace(first, scores=scores, chances=chances)
