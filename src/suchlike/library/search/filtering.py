"""`find` with filters alone, and what filters add to the results of any search."""

from dataclasses import replace

import numpy as np

from suchlike.advice import Advice
from suchlike.bulk import in_bulk
from suchlike.errors import InputError
from suchlike.library.indexing.indexer import Indexer
from suchlike.library.indexing.preparing import UNDESCRIBED, photos_where
from suchlike.library.search.listing import Listing
from suchlike.library.search.results import Hit, Results
from suchlike.library.selection.left_out import why_empty
from suchlike.library.selection.scope import Scope
from suchlike.library.selection.selection import Selection
from suchlike.library.selection.unread import unread_for_text
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import files, folders, texts
from suchlike.store.tables.files import PhotoRow


def filtered(
    database: Database,
    vectors: StoredVectors,
    indexer: Indexer,
    selection: Selection,
    listing: Listing,
    progress: OnProgress,
) -> Results:
    """Newest first. Nothing is judged, so each is a match with a score and a probability of 1."""
    report, notes, stopped = None, tuple[Advice, ...](), False
    try:
        report, notes = indexer.refresh(selection, progress)
    except KeyboardInterrupt:
        stopped = True
    within, wanted = selection.within, selection.condition
    with database.read() as connection:
        totals = (photos for photos, _ in folders.totals(connection).values())
        if not (searched := folders.photos_within(connection, within) if within else sum(totals)):
            raise KeyboardInterrupt if stopped else InputError(why_empty(database, within))
        inside = folders.directories_within(connection, within) if within else None
        with in_bulk():
            photos, count = files.newest_in(
                connection, inside, wanted, None if listing.distinct else listing.top
            )
        if listing.distinct and photos:
            photos = _distinct(Scope(database, vectors, selection), listing, photos)
            count = len(photos)
    with in_bulk():
        hits = [Hit(photo, 1.0, True, False, None, None, 1.0) for photo in photos[: listing.top]]
    return Results(
        _hits=hits,
        cutoff=0.0,
        match_count=count,
        searched=searched,
        present=float(count > 0),
        likely_wrong=0.0,
        likely_missed=0.0,
        examples=(),
        suspects=(),
        near_misses=(),
        notes=notes,
        indexed=report,
        partial=stopped,
        by_date=True,
    )


def annotated(database: Database, results: Results, selection: Selection) -> Results:
    """With the lines that `says` matched, and the photos of which a filter could not tell."""
    codes, hits, unknown = {note.code for note in results.notes}, results._hits, []
    if "no-metadata" in codes:
        unknown += [row.content_id for row in photos_where(database, selection, UNDESCRIBED)]
    if codes & {"text-unread", "text-unreachable"}:
        unknown += unread_for_text(database, selection).tolist()
    if selection.says:
        with database.read() as connection:
            lines = (texts.line_with(connection, h.row.content_id, selection.says[0]) for h in hits)
            hits = [hit._replace(says=line) for hit, line in zip(hits, lines, strict=True)]
    unread = [*results._unread_contents, *unknown] if unknown else results._unread_contents
    return replace(results, _hits=hits, _unread_contents=unread)


def _distinct(scope: Scope, listing: Listing, photos: list[PhotoRow]) -> list[PhotoRow]:
    assert listing.distinct
    recency = np.full(len(scope.snapshot.copies), -np.inf, np.float32)
    recency[[photo.content_id for photo in reversed(photos)]] = np.arange(len(photos))
    scores = recency[scope.pool.contents]
    scope.pool.keep_best(scores)
    distinct = listing.distinct(scope)
    _, shown = distinct.shown(distinct.best_rows(scores, len(photos), set()))
    return sorted((group[0] for group in shown), key=lambda photo: (-photo.taken, -photo.id))
