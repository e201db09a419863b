"""`tag`: every concept that each photo matches."""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import compress, repeat
from typing import TYPE_CHECKING

import numpy as np

from suchlike.blas import one_core_a_product
from suchlike.bulk import in_bulk
from suchlike.learn.decision import DOUBTFUL
from suchlike.library.indexing.indexer import Indexer
from suchlike.library.records import Answers, Skipped, Tag, Tagged, tagged
from suchlike.library.scoring.scorer import judge_each
from suchlike.library.scoring.zoom import zoom_target
from suchlike.library.selection.files import grouped
from suchlike.library.selection.scope import Scope
from suchlike.library.selection.selection import Selection
from suchlike.library.sorting.verdicts import Scorers, Verdict
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import contents, files, folders

if TYPE_CHECKING:
    from suchlike.library.boxes.boxer import Boxer

_FEW = 2048  # So many photos' vectors are read sooner than a large library's matrix is opened.


@one_core_a_product()
def tag(
    database: Database,
    vectors: StoredVectors,
    indexer: Indexer,
    scorers: Scorers,
    selection: Selection,
    progress: OnProgress,
    only: Sequence[int] | None = None,
    boxer: "Boxer | None" = None,
) -> Answers[Tagged]:
    """`only` holds the ids of the files to tag, where that is not all of them."""
    report, notes = indexer.refresh(selection, progress)
    with database.read() as connection:
        photos = _few(connection, selection, only)
    reading = scorers.read_for_words(selection, photos, progress)
    with database.read() as connection:
        scope = Scope(database, vectors, selection, photos)
        notes += reading.notes(scope) if reading else ()
        if photos is None and scorers.zooms:
            photos = files.photos_in(connection, scope.directories, selection.condition)
        verdicts, unsure = _matches(scorers, scope, doubtful_too=bool(boxer))
        told = {c.id: c.digest for d in scorers.told if (c := contents.by_digest(connection, d))}
        if photos is None:
            ids, paths = files.paths_in(connection, scope.directories, selection.condition)
        else:
            ids, paths = (
                [photo.content_id for photo in photos],
                [str(photo.path) for photo in photos],
            )
    answers: Answers[Tagged] = Answers()
    answers.concepts = scorers.all_names
    skipped = list(report.skipped) if report else []
    if photos is not None and scorers.zooms:
        times = defaultdict(list)
        places = scope.places(np.arange(len(scope.pool)))
        for id, place in zip(scope.pool.contents.tolist(), places, strict=True):
            times[id].append(place.time)
        groups = grouped(photos, each := list(times))
        frames = [[zoom_target(g, time) for time in times[g[0].content_id]] for g in groups]
        zoomed = scorers.zoom_each(frames, progress)
        verdicts = {
            each[row]: verdicts.get(each[row], []) + v
            for row, v in zoomed.verdicts.items()
            if row not in zoomed.failed  # A clip of which only some frames were seen.
        }
        for id, said in verdicts.items():
            said = scorers.corrected(told.get(id, b""), said)
            unsure[id] = unsure.get(id, ()) + tuple(v.concept for v in said if v.unsure)
        looked_at = [id in verdicts for id in ids]
        ids, paths = list(compress(ids, looked_at)), list(compress(paths, looked_at))
        skipped += [Skipped(p.path, why) for row, why in zoomed.failed.items() for p in groups[row]]
        answers.partial = zoomed.partial
    if boxer:
        from suchlike.library.sorting.boxing import box_verdicts

        chosen = set(ids)
        verdicts = {i: scorers.corrected(told.get(i, b""), v) for i, v in verdicts.items()}
        wanted = [i for i in verdicts if i in chosen and any(v.worth_boxing for v in verdicts[i])]
        with database.read() as connection:
            groups = grouped(files.photos_with(connection, wanted), wanted)
        copies = {group[0].content_id: group for group in groups if group}
        left = set(wanted)
        if not answers.partial:
            concepts = scorers.with_pictures()
            left, failed, answers.partial = box_verdicts(
                verdicts, copies, concepts, boxer, progress
            )
            skipped += failed
        boxed = [id not in left for id in ids]
        ids, paths = list(compress(ids, boxed)), list(compress(paths, boxed))
    with in_bulk():
        tags = {id: _tags(scorers.corrected(told.get(id, b""), v)) for id, v in verdicts.items()}
        answers += map(
            tagged, paths, map(tags.get, ids, repeat(())), map(unsure.get, ids, repeat(()))
        )
    answers.skipped, answers.notes, answers.indexed = (
        tuple(skipped),
        notes,
        report,
    )
    return answers


def _few(
    connection: sqlite3.Connection, selection: Selection, only: Sequence[int] | None
) -> list[files.PhotoRow] | None:
    """The photos to tag, if they were named or are few."""
    if only is not None:
        return files.photos_among(connection, only)
    if (within := selection.within) and 0 < folders.photos_within(connection, within) <= _FEW:
        inside = folders.directories_within(connection, within)
        return files.photos_in(connection, inside, selection.condition)
    return None


def _tags(verdicts: Sequence[Verdict]) -> tuple[Tag, ...]:
    matches = sorted((v for v in verdicts if v.match), key=lambda verdict: -verdict.score)
    return tuple(Tag(v.concept, v.score, v.box, v.time, v.probability, v.boxes) for v in matches)


def _matches(
    scorers: Scorers, scope: Scope, *, doubtful_too: bool
) -> tuple[dict[int, list[Verdict]], dict[int, tuple[str, ...]]]:
    """By content id: the matches, and the concepts that the photo is not clearly without."""
    verdicts: dict[int, list[Verdict]] = defaultdict(list)
    unsure: dict[int, tuple[str, ...]] = defaultdict(tuple)
    if not any(concept.text for concept in scorers.plain):
        scope = scope.narrowed()
    each = judge_each(scorers.fitted(), scope)
    for concept, (scorer, scored) in zip(scorers.plain, each, strict=True):
        scored = scored.answered(scope, concept.samples)
        scope.pool.keep_best(scored.scores)
        listed = scored.matches
        if doubtful_too:
            listed |= (scored.chances > DOUBTFUL) & (scored.scores > -np.inf)
        rows = np.flatnonzero(listed)
        found = (a[rows].tolist() for a in (scope.pool.contents, scored.scores, scored.chances))
        for id, score, chance, (time, box) in zip(*found, scope.places(rows), strict=True):
            match = score > np.float32(scored.cutoff)
            verdicts[id].append(Verdict(concept.name, score, chance, bool(match), box, time))
        doubtful = scored.unsure
        if scorer.needs_words:
            doubtful |= ~scope.words.read & (scored.chances > 0)
        for id in set(scope.pool.contents[doubtful].tolist()):
            unsure[id] += (concept.name,)
    return verdicts, unsure
