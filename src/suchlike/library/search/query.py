"""`find`: learn afresh from the examples and the library as it is now, and list the results."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time
from pathlib import Path
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from suchlike.advice import Advice
from suchlike.blas import one_core_a_product
from suchlike.encoders.catalogue import EncoderInfo
from suchlike.errors import InputError
from suchlike.learn.pool import best_rows
from suchlike.learn.ranking import rank
from suchlike.library.arguments import Examples, check_count, check_number, chosen_zoom
from suchlike.library.concepts.teaching import load_concept
from suchlike.library.engine import Engine
from suchlike.library.examples.reading import ExampleReader, is_small, merged, split, vectors_of
from suchlike.library.indexing.run import refresh
from suchlike.library.records import Example, Expand, Skipped, Zoom
from suchlike.library.search.listing import MatchListing, Scored
from suchlike.library.search.results import Results
from suchlike.library.search.scope import ZOOM_SAMPLE, Scope, zoom_target
from suchlike.library.upkeep.folders import check_folders
from suchlike.library.zoom.teaching import check_boxes, learn_zoom
from suchlike.photos.dates.times import to_seconds
from suchlike.progress import OnProgress
from suchlike.store.tables.concepts import EncodedExample, StoredConcept
from suchlike.store.tables.vectors import Ids


@dataclass(frozen=True, kw_only=True)
class Query:
    """The arguments of `Library.find`."""

    examples: Examples
    negatives: Examples
    concept: str | None
    within: Path | None
    refresh: bool
    top: int | None
    all: bool
    expand: Expand
    neighbours: int | None
    ridge: float | None
    square: bool
    strictness: float | None
    distinct: bool
    before: date | None
    after: date | None
    zoom: Zoom | None
    questions: int

    def __post_init__(self) -> None:
        check_count("top", self.top)
        check_count("neighbours", self.neighbours, 0)
        check_count("questions", self.questions, 0)
        check_number("ridge", self.ridge, 0)
        check_number("strictness", self.strictness, -1, 1)
        if self.top is not None and self.all:
            raise InputError("`top` and `all` cannot be used together.")
        if self.expand not in get_args(Expand):
            methods = ", ".join(get_args(Expand))
            raise InputError(f"There is no expansion {self.expand!r}. Choose from {methods}.")
        if self.period and self.period[0] >= self.period[1]:
            raise InputError(f"No time is both after {self.after} and before {self.before}.")

    @property
    def period(self) -> tuple[int, int] | None:
        """From `after`, which is included, up to `before`, which is not."""
        if self.after is None and self.before is None:
            return None
        return _seconds(self.after or date.min), _seconds(self.before or date.max)


def _seconds(moment: date) -> int:
    if not isinstance(moment, date):
        raise InputError(f"`before` and `after` take a date or a datetime, not {moment!r}.")
    return to_seconds(moment if isinstance(moment, datetime) else datetime.combine(moment, time()))


@dataclass
class _Search:
    engine: Engine
    info: EncoderInfo
    query: Query
    concept: StoredConcept  # Saved or not, with all that the query adds.
    progress: OnProgress
    skipped: list[Skipped] = field(default_factory=list)
    partial: bool = False

    @one_core_a_product()
    def run(self) -> Results:
        with self.engine.database.read():
            self.engine.expect(self.info)
            scope = Scope(self.engine, self.query.within, self.query.period)
            scored = self._rank(scope)
            if not self.concept.zoom:
                return self._results(scope, scored)
        # A zoom can take hours, and a transaction that long would make the database's log grow.
        scored = self._zoom(scope, scored, self.concept.zoom)
        with self.engine.database.read():
            self.engine.expect(self.info)
            return self._results(scope, scored)

    def _rank(self, scope: Scope) -> Scored:
        positives, negatives = (
            vectors_of(samples, self.info, scope.snapshot.normalisation)
            for samples in split(self.concept.samples)
        )
        ranking = rank(
            positives,
            scope.pool,
            scope.snapshot.background,
            scope.packaged,
            negatives=negatives if len(negatives) else None,
            expand=self.query.expand,
            neighbours=self.query.neighbours,
            ridge=self.query.ridge,
            strictness=self.concept.strictness,
        )
        questions = np.empty(0, np.int64)
        if self.query.questions and not self.concept.zoom:
            from suchlike.learn.questions import most_helpful

            answered = np.concatenate([self._answered(scope), np.flatnonzero(scope.copies == 0)])
            questions = most_helpful(ranking, scope.pool, answered, self.query.questions)
        return Scored(ranking.scores, ranking.cutoff, ranking.suspects, questions)

    def _answered(self, scope: Scope) -> Ids:
        return scope.rows_of(sample.digest for sample in self.concept.samples)

    def _zoom(self, scope: Scope, whole: Scored, zoom: Zoom) -> Scored:
        order = best_rows(whole.scores, len(whole.scores))
        groups = scope.photos(order)
        rows = order[[bool(group) for group in groups]]
        groups = [group for group in groups if group]
        targets = [zoom_target(group) for group in groups]
        sample = sorted(targets, key=lambda target: target.digest)[:ZOOM_SAMPLE]
        zoomer = self.engine.zoomer(self.info)
        detector = learn_zoom(
            self.engine, zoomer, self.concept, sample, self.progress, partial=True
        )
        outcome = zoomer.search([detector], targets, zoom, progress=self.progress)
        self.partial = outcome.partial
        for number, error in sorted(outcome.failed.items()):
            self.skipped += [Skipped(photo.path, error.reason) for photo in groups[number]]
        scores = np.full(len(scope.pool), -np.inf, np.float32)
        scores[rows] = np.nan_to_num(outcome.scores[:, 0], nan=-np.inf)
        boxes: NDArray[np.int64] = np.zeros((len(scores), 4), np.int64)
        boxes[rows] = outcome.boxes[:, 0]
        for example in reversed(split(self.concept.samples)[0]):
            if example.box:
                boxes[scope.rows_of([example.digest])] = example.box
        doubt = np.abs(scores - detector.cutoff)
        doubt[self._answered(scope)] = np.inf
        questions = best_rows(-doubt, min(self.query.questions, int(np.isfinite(doubt).sum())))
        return Scored(scores, detector.cutoff, detector.suspects, questions, boxes)

    def _results(self, scope: Scope, scored: Scored) -> Results:
        positives = split(self.concept.samples)[0]
        examples = tuple(Example(sample.path, sample.box, sample.time) for sample in positives)
        distinct = None
        if self.query.distinct:
            from suchlike.library.duplicates.distinct import Distinct

            distinct = Distinct(self.engine, scope, self.progress)
        listing = MatchListing(scope, scored, self.concept.samples, distinct)
        hits, near_misses, match_count = listing.choose(self.query.top, everything=self.query.all)
        return Results(
            _hits=hits,
            cutoff=listing.cutoff,
            match_count=match_count,
            searched=listing.searched,
            examples=examples,
            suspects=tuple(examples[number] for number in scored.suspects),
            near_misses=tuple(hit.built() for hit in near_misses),
            questions=tuple(hit.built() for hit in listing.hits(scored.questions, one_each=True)),
            skipped=tuple(self.skipped),
            notes=self._notes(positives) + scope.notes(),
            partial=self.partial,
        )

    def _notes(self, positives: Sequence[EncodedExample]) -> tuple[Advice, ...]:
        could_zoom = self.info.patch_size and not self.concept.zoom and self.query.zoom is None
        if could_zoom and any(map(is_small, positives)):
            remedy = "To find things that small, add --zoom 4."
            return (Advice("small-box", "A box is a small part of its photo.", remedy),)
        return ()


def find(engine: Engine, query: Query, progress: OnProgress) -> Results:
    info = engine.info
    concept = StoredConcept("", ())
    if query.concept is not None:
        concept = load_concept(engine, query.concept, pixels=False)
    zoom = chosen_zoom(query.zoom, concept.zoom)
    # Whatever can be refused is refused before the library is touched.
    if zoom:
        engine.zoomer(info)
        if query.concept is not None:
            concept = load_concept(engine, query.concept, pixels=True)
    if query.within:
        check_folders(engine.database, [query.within], None)
    engine.check_device()
    reader = ExampleReader(engine, info, pixels=bool(zoom), square=query.square)
    samples = merged(concept.samples, reader.read(query.examples, query.negatives, progress))
    if not split(samples)[0]:
        if concept.samples:
            raise InputError(f"Every example of '{concept.name}' is ruled out. Keep at least one.")
        raise InputError("Give at least one example, or the name of a concept.")
    if zoom:
        check_boxes(samples)
    strictness = concept.strictness if query.strictness is None else query.strictness
    concept = replace(concept, samples=tuple(samples), strictness=strictness, zoom=zoom)
    report, notes = refresh(engine, query.within if query.refresh else None, progress)
    results = _Search(engine, info, query, concept, progress).run()
    reader.cache.save()
    return replace(results, indexed=report, notes=notes + results.notes)
