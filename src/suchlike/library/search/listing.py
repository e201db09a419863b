"""From a score for each picture to the files that are listed, in their order."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from suchlike.errors import InputError
from suchlike.learn.decision import DOUBTFUL, Judged
from suchlike.learn.pool import best_rows
from suchlike.library.arguments import check_count
from suchlike.library.examples.reading import as_example
from suchlike.library.scoring.scorer import Scored, answered_rows
from suchlike.library.scoring.words.reading import unread_in
from suchlike.library.search.query import LoadedQuery
from suchlike.library.search.results import Hit, Results
from suchlike.library.selection.scope import Scope
from suchlike.photos.geometry import Box
from suchlike.store.tables.concepts import EncodedExample
from suchlike.store.tables.files import PhotoRow
from suchlike.store.tables.vectors import Ids

_NEAR_MISSES = 24


class Distinct(Protocol):
    """Shows one photo in place of several."""

    def best_rows(self, scores: NDArray[np.float32], wanted: int, refused: set[int]) -> Ids: ...

    def shown(self, rows: Ids) -> tuple[Ids, list[list[PhotoRow]]]: ...


@dataclass(frozen=True)
class Listing:
    """How results are listed: the matches, unless it is the `top` so many, or `all`."""

    top: int | None = None
    all: bool = False
    questions: int = 0
    distinct: Callable[[Scope], Distinct] | None = None
    boxes: bool = False

    def __post_init__(self) -> None:
        check_count("top", self.top)
        check_count("questions", self.questions, 0)
        if self.top is not None and self.all:
            raise InputError("`top` and `all` cannot be used together.")


def results_of(sought: LoadedQuery, scope: Scope, scored: Scored, listing: Listing) -> Results:
    distinct = listing.distinct(scope) if listing.distinct else None
    read = scope.words.read if sought.has_words else None
    ranking = _Ranking(scope, scored, sought.given, distinct, read)
    hits, near_misses, match_count = ranking.choose(listing.top, everything=listing.all)
    examples = tuple(map(as_example, sought.positives))
    return Results(
        _hits=hits,
        cutoff=ranking.cutoff,
        match_count=match_count,
        searched=ranking.searched,
        **ranking.expectations(),
        examples=examples,
        suspects=tuple(examples[number] for number in scored.suspects),
        near_misses=tuple(hit.built() for hit in near_misses),
        questions=tuple(hit.built() for hit in ranking.questions(listing.questions)),
        skipped=scored.skipped,
        partial=scored.partial,
        text=sought.wanted[0].concept.text,
        by_words=sought.has_words,
        understood=sought.understood,
        unread=unread_in(scope) if sought.has_words else 0,
        _doubtful=ranking.doubtful() if listing.boxes and not listing.distinct else (),
        _unread_contents=scope.pool.contents[~scope.words.read] if sought.has_words else (),
    )


class _Ranking:
    def __init__(
        self,
        scope: Scope,
        scored: Scored,
        samples: Sequence[EncodedExample],
        distinct: Distinct | None,
        read: NDArray[np.bool_] | None,
    ) -> None:
        examples, refused = answered_rows(scope, samples)
        scored = scored.told(examples, refused)
        self._scope, self._read = scope, read
        self._boxes, self._chances, self._present = scored.boxes, scored.chances, scored.present
        self._distinct = distinct
        self._given = {sample.path for sample in samples}
        self.cutoff = float(np.float32(scored.cutoff))
        scores = self._scores = scored.scores  # Changed in place: a pass over them all is felt.
        if scope.selection.is_filtered:
            scores[scope.copies == 0] = -np.inf
        left_out = np.flatnonzero(scores == -np.inf)
        self.searched = scope.total - scope.pool.where(left_out).count_files(scope.copies[left_out])
        scope.pool.keep_best(scores)
        self._rows = int(np.count_nonzero(scores > -np.inf))

        self._answered = scope.rows_of(sample.digest for sample in samples)
        examples = examples[np.isfinite(scores[examples])]
        # The examples come first.
        own, scores[examples] = scores[examples], -np.inf
        best_other = max(float(scores.max()), self.cutoff)
        scores[examples] = np.maximum(own, best_other + 1e-3 * max(1.0, abs(best_other)))
        self._examples, self._refused = set(examples.tolist()), set(refused.tolist())

    def choose(self, top: int | None, *, everything: bool) -> tuple[list[Hit], list[Hit], int]:
        """The photos to list, the near misses, and the number of matches."""
        above = np.flatnonzero(self._scores > self.cutoff)
        spare = _NEAR_MISSES + len(self._refused)
        wanted = self._rows if everything else min(max(len(above) + spare, top or 0), self._rows)
        if self._distinct:
            rows = self._distinct.best_rows(self._scores, wanted, self._refused)
            matching = match_count = int(np.count_nonzero(self._scores[rows] > self.cutoff))
        else:
            rows = best_rows(self._scores, wanted)
            matching, match_count = len(above), int(self._scope.copies[above].sum())
        listed = rows if everything else rows[: top or matching]
        misses = rows[matching:][:spare]
        misses = misses[[row not in self._refused for row in misses.tolist()]]
        return (
            self.hits(listed)[:top],
            self.hits(misses)[:_NEAR_MISSES],
            match_count,
        )

    def expectations(self) -> dict[str, Any]:
        """The chance that these photos have the thing, and how many mistakes to expect."""
        chances = np.where(self._scores > -np.inf, self._chances, 0)
        copies, above = self._scope.copies, np.flatnonzero(self._scores > self.cutoff)
        expected, found = float(chances @ copies), float(chances[above] @ copies[above])
        present = max(min(self._present, 1 - math.exp(-expected)), float(chances.max(initial=0)))
        wrong = float(copies[above].sum()) - found
        return {
            "present": present,
            "likely_wrong": wrong,
            "likely_missed": max(expected - found, 0),
        }

    def doubtful(self) -> list[Hit]:
        """The best photos that do not match, but might: about as many at most as do."""
        rows = np.flatnonzero((self._chances > DOUBTFUL) & (self._scores > -np.inf))
        below = rows[self._scores[rows] <= self.cutoff]
        most = _NEAR_MISSES + len(rows) - len(below)
        return self.hits(below[np.argsort(-self._scores[below], kind="stable")[:most]])

    def questions(self, count: int) -> list[Hit]:
        """The photos whose yes or no would help most."""
        if not count:
            return []
        from suchlike.learn.searching.questions import most_helpful

        judged = Judged(self._scores, self._chances, self._present, self.cutoff)
        rows = most_helpful(judged, self._scope.pool, self._answered, count)
        return self.hits(rows, one_each=True)

    def hits(self, rows: Ids, *, one_each: bool = False) -> list[Hit]:
        hits = []
        shown, files = (
            self._distinct.shown(rows) if self._distinct else (rows, self._scope.photos(rows))
        )
        found = (
            self._scores[rows].tolist(),
            self._chances[rows].tolist(),
            files,
            self._scope.places(shown),
        )
        for row, score, chance, photos, (time, box) in zip(shown.tolist(), *found, strict=True):
            if len(photos) > 1:
                photos.sort(key=lambda photo: (photo.path not in self._given, photo.path))
            if self._boxes is not None:
                box = Box(*self._boxes[row].tolist())
            read = None if self._read is None else bool(self._read[row])
            for photo in photos[: 1 if one_each else None]:
                roles = score > self.cutoff, row in self._examples
                hits.append(Hit(photo, score, *roles, box, time, chance, read=read))
        return hits
