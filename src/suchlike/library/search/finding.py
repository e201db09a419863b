"""`find`: bring the selection up to date, judge it by what is sought, and list the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import numpy as np

from suchlike.advice import Advice
from suchlike.blas import one_core_a_product
from suchlike.library.examples.reading import mostly_small
from suchlike.library.indexing.indexer import Indexer
from suchlike.library.scoring.fitting import Fitter
from suchlike.library.scoring.scorer import Scored
from suchlike.library.scoring.words.reading import Reading
from suchlike.library.scoring.zoom import Zooming
from suchlike.library.search.combining import judged_together
from suchlike.library.search.listing import Listing, results_of
from suchlike.library.search.query import LoadedQuery, Term
from suchlike.library.search.results import Results
from suchlike.library.selection.scope import Scope
from suchlike.library.selection.selection import Selection
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import folders


class Search:
    def __init__(
        self,
        database: Database,
        vectors: StoredVectors,
        indexer: Indexer,
        fitter: Fitter,
        zooming: Zooming,
    ) -> None:
        self._database = database
        self._vectors = vectors
        self._indexer = indexer
        self._fitter = fitter
        self._zooming = zooming

    def find(
        self,
        sought: LoadedQuery,
        selection: Selection,
        listing: Listing,
        progress: OnProgress,
        read: int | None = None,
    ) -> Results:
        """Ctrl-C shows the best of what is known so far, unless that would be long work too."""
        report, notes, stopped = None, tuple[Advice, ...](), False
        reading = replace(self._fitter.reading(selection, progress), most=read)
        try:
            report, notes = self._indexer.refresh(selection, progress)
            self._read_for_words(sought, reading, listing.top)
        except KeyboardInterrupt:
            if sought.zooms or not self._has_photos(selection):
                raise
            stopped = True
        with one_core_a_product(), self._judged(sought, selection, listing, progress) as judged:
            scope, scored = judged
            results = results_of(sought, scope, scored, listing)
            notes += self._advice(sought) + scope.notes()
            notes += reading.notes(scope) if sought.has_words else ()
        sought.cache.save()
        stopped |= results.partial
        return replace(results, indexed=report, notes=notes, read=reading.read, partial=stopped)

    @one_core_a_product()
    def _read_for_words(self, sought: LoadedQuery, reading: Reading, top: int | None) -> None:
        def together(scope: Scope) -> Scored:
            each = [self._judge(sought, term, scope, None) for term in sought.terms]
            return judged_together(sought, scope, each)

        if sought.zooms:  # What a zoom will find is not known yet.
            for term in (term for term in sought.terms if term.concept.text):
                reading.read_for(partial(self._fitter.judge, term.concept))
        elif sought.has_words:
            reading.read_for(together, top)

    @contextmanager
    def _judged(
        self, sought: LoadedQuery, selection: Selection, listing: Listing, progress: OnProgress
    ) -> Iterator[tuple[Scope, Scored]]:
        """The block runs in a read transaction: without zoom, the one that gave the scores."""
        single = len(sought.terms) == 1 and not (sought.zooms or listing.distinct)
        # Words and expansions learn from the photos beside those that pass the filters.
        alone = single and not (sought.has_words or sought.query.expansion)
        listed = listing.top if alone or (single and not selection.is_filtered) else None
        with self._database.read():
            self._vectors.expect(sought.info)
            scope = Scope(self._database, self._vectors, selection)
            scope = scope.narrowed() if alone else scope
            each = [self._judge(sought, term, scope, listed) for term in sought.terms]
            if not sought.zooms:
                yield scope, judged_together(sought, scope, each)
                return
        for at, term in enumerate(sought.terms):
            if term.concept.zoom and any(one.partial for one in each):
                each[at].scores.fill(-np.inf)
            elif term.concept.zoom:
                each[at] = self._zooming.judge(
                    term.concept, scope, each[at], progress, saved=term.saved
                )
        with self._database.read():
            self._vectors.expect(sought.info)
            yield scope, judged_together(sought, scope, each)

    def _judge(self, sought: LoadedQuery, term: Term, scope: Scope, listed: int | None) -> Scored:
        if expansion := sought.query.expansion:
            return expansion.judge(self._fitter, term.concept, scope, listed)
        return self._fitter.scorer(term.concept, saved=term.saved).judge(scope, listed)

    def _has_photos(self, selection: Selection) -> bool:
        with self._database.read() as connection:
            return not selection.within or folders.photos_within(connection, selection.within) > 0

    def _advice(self, sought: LoadedQuery) -> tuple[Advice, ...]:
        query = sought.query
        could_zoom = (
            sought.info.patch_size and query.zoom is None and not (sought.zooms or query.text)
        )
        if could_zoom and mostly_small(sought.positives):
            remedy = "To find things that small, add --zoom 4."
            return (Advice("small-box", "A box is a small part of its photo.", remedy),)
        return ()
