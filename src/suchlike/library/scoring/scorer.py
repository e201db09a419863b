"""A fitted concept, as every job uses it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.decision import Judged
from suchlike.learn.discriminant import Floats
from suchlike.learn.pictures import Pictures, PictureVectors
from suchlike.learn.scoring.scorer import Scorer
from suchlike.library.examples.overrides import overrides
from suchlike.library.records import Skipped
from suchlike.library.scoring.known import KnownLogits, Recall
from suchlike.library.selection.scope import Scope
from suchlike.store.tables.concepts import EncodedExample
from suchlike.store.tables.vectors import Ids

_WORTH_RECALLING = 128  # Pictures. Fewer are judged sooner than a large library's logits are read.
_A_SCAN = 16  # Concepts. A scan waits for memory, and takes hardly longer for so many than for one.


@dataclass(frozen=True)
class Scored(Judged):
    """For each row of a scope's pool, with what else judging them has shown."""

    suspects: tuple[int, ...] = ()  # The examples that look wrong.
    boxes: NDArray[np.int64] | None = None
    skipped: tuple[Skipped, ...] = ()  # Photos that could not be opened.
    partial: bool = False  # The work was stopped.

    def answered(self, scope: Scope, examples: Sequence[EncodedExample]) -> Self:
        """With the user's word on the photos of these examples and negatives."""
        return self.told(*answered_rows(scope, examples))


def answered_rows(scope: Scope, examples: Sequence[EncodedExample]) -> tuple[Ids, Ids]:
    """Those that the user said match, and those that the user said do not."""
    told = overrides(examples)
    yes, no = (scope.rows_of(d for d in told if told[d] is said) for said in (True, False))
    return yes, no


@dataclass(frozen=True)
class ConceptScorer:
    fitted: Scorer
    newest: int  # The library's last picture when it was fitted. Later ones are new to it.
    strictness: float
    known: KnownLogits | None = field(default=None, kw_only=True, compare=False)

    @property
    def needs_words(self) -> bool:
        return self.fitted.viewer.text is not None

    @property
    def uses_words(self) -> bool:
        return self.needs_words or self.fitted.viewer.second is not None

    def judge(
        self, scope: Scope, listed: int | None = None, scanned: Floats | None = None
    ) -> Scored:
        """If only so many are `listed`, a vast number of further matches may be estimated."""
        words = scope.words if self.uses_words else None
        new = scope.pool.ids > self.newest
        pictures = Pictures(scope.pool, scope.parts, words, new=new, listed=listed)
        if self.known and not self.uses_words and len(pictures) >= _WORTH_RECALLING:
            recall = Recall(self.known, self.fitted, pictures, scope.pool.ids)
            judged = self.fitted.judge(pictures, self.strictness, scanned, recall)
            recall.keep()
        else:
            judged = self._judged(pictures)
        return Scored(**vars(judged), suspects=self.fitted.suspects)

    def judge_photos(self, photos: PictureVectors, ids: Sequence[int | None]) -> Judged:
        """Each exactly. `ids` are the library's pictures that they are, if any."""
        new = np.array([id is None or id > self.newest for id in ids], np.bool_)
        return self._judged(replace(photos.pictures(new), listed=len(photos)))

    def _judged(self, pictures: Pictures) -> Judged:
        return self.fitted.judge(pictures, self.strictness)


def judge_each(
    scorers: Iterable[ConceptScorer], scope: Scope
) -> Iterator[tuple[ConceptScorer, Scored]]:
    """Each with what it makes of the scope, which is scanned once for several."""
    waiting = iter(scorers)
    while some := list(islice(waiting, _A_SCAN)):
        scanned = scope.pool.dot(np.stack([scorer.fitted.hint for scorer in some], 1))
        for scorer, own in zip(some, scanned.T, strict=True):
            yield scorer, scorer.judge(scope, None, own)
