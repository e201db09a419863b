"""`duplicates`: the sets of copies in a folder, in two, or in the whole library."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from suchlike.advice import Advice
from suchlike.encoders.spaces import SKETCHES
from suchlike.errors import InputError
from suchlike.learn.neighbours.search import gather, links_of
from suchlike.learn.pool import Rows
from suchlike.library.duplicates.candidates import Likenesses
from suchlike.library.duplicates.checks import CHANGED, CLIP_SECONDS, Checks
from suchlike.library.duplicates.culling import merits, shots_of
from suchlike.library.duplicates.dependants import Dependants
from suchlike.library.duplicates.holds import Holds
from suchlike.library.duplicates.keepers import Entrant, entrants_of, sets_of_copies
from suchlike.library.duplicates.loose import LOOSE, LooseCopies
from suchlike.library.duplicates.missing import missing
from suchlike.library.duplicates.remembered import candidates_among
from suchlike.library.duplicates.reports import Copy, Duplicates, DuplicateSet
from suchlike.library.indexing.folders import check_folders
from suchlike.library.indexing.indexer import Indexer
from suchlike.library.records import Skipped, photo_of
from suchlike.library.selection.files import grouped
from suchlike.library.selection.scope import Scope
from suchlike.library.selection.selection import Selection
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.photos.formats import is_raw
from suchlike.photos.scanning.scan import walk
from suchlike.progress import OnProgress, Progress
from suchlike.store.database import Database
from suchlike.store.tables import copy_choices, files, folders
from suchlike.store.tables.files import ANY_FILE, PhotoRow
from suchlike.store.tables.spaces import lacking
from suchlike.store.tables.vectors import Ids, id_array
from suchlike.text import counted


def duplicates(
    database: Database,
    vectors: StoredVectors,
    indexer: Indexer,
    checks: Checks,
    selection: Selection,
    against: Path | None,
    *,
    similar: bool,
    loose: bool,
    progress: OnProgress,
) -> Duplicates:
    within = selection.within
    if similar and loose:
        raise InputError("`similar` and `loose` cannot be used together.")
    if within and against and within.resolve() == against.resolve():
        raise InputError(f"{within} cannot be compared with itself. Give two folders.")
    given = [path for path in (against, within) if path]
    if against:  # A card may hold only clips, and a backup nothing yet.
        given = [p for p in given if not p.is_dir() or any(listing.photos for listing in walk(p))]
    check_folders(database, given, None)
    report, notes = None, tuple[Advice, ...]()
    for folder in given:
        indexed, more = indexer.refresh(Selection(folder, selection.refresh), progress)
        report, notes = indexed if folder == within else None, more or notes
    notes += indexer.prepare(selection, progress)
    search = _CopySearch(database, vectors, checks, selection, against, progress)
    notes += search.complete_sketches(indexer)
    with checks.running():
        found = search.run(similar=similar, loose=loose)
    found.indexed, found.notes = report, notes + found.notes
    return found


class _CopySearch:
    """The selected photos `here` are searched. With `against`, only their copies `there` count."""

    def __init__(
        self,
        database: Database,
        vectors: StoredVectors,
        checks: Checks,
        selection: Selection,
        against: Path | None,
        progress: OnProgress,
    ) -> None:
        within = selection.within
        self._database = database
        self._vectors = vectors
        self._wanted = selection.condition
        self._against = against
        self._progress = progress
        self._checks = checks
        self._skipped: dict[Path, Skipped] = {}
        with database.read() as connection:
            if not against:  # A scope says what is wrong with a folder that has no indexed photo.
                Scope(database, vectors, selection)
            self._choices = copy_choices.load(connection)
            tops = [within] if within else [f.path for f in folders.all_folders(connection)]
            self._here = {id for top in tops for id in folders.directories_within(connection, top)}
            self._there = set(folders.directories_within(connection, against) if against else ())
        # Where one folder holds the other, the inner one keeps its photos.
        if within and against and within.is_relative_to(against):
            self._there -= self._here
        self._here -= self._there
        self._cards = [top for top in tops if within or not top.is_relative_to(against or top)]
        if against and not (within or self._here):
            raise InputError(f"The library has no photos outside {against}. Give some with --in.")

    def complete_sketches(self, indexer: Indexer) -> tuple[Advice, ...]:
        """Those of photos that an older version indexed."""
        with self._database.read() as connection:
            wanting = lacking(connection, SKETCHES.kind)
            directories = sorted(self._here | self._there)
            if wanting:
                inside = id_array(files.content_list(connection, directories))
                wanting = np.intersect1d(wanting, inside).tolist()
        if not wanting:
            return ()
        stage = "Reading photos, this once"
        _, failed = indexer.fill([SKETCHES], wanting, progress=self._progress, stage=stage)
        if failed:
            fact = f"{counted(failed, 'photo')} could not be read, so some copies may be missed."
            return (Advice("no-sketches", fact, "Connect their drive, or run `suchlike index`."),)
        return ()

    def run(self, *, similar: bool, loose: bool) -> Duplicates:
        with self._database.read() as connection:
            here = sorted(self._here) if self._against else []
            photos = files.photos_in(connection, here, self._wanted)
            unwanted = {row.path for row in files.photos_in(connection, here)} - {
                row.path for row in photos
            }
        sets, searched = self._search(similar, loose) if photos or not self._against else ([], 0)
        found = Duplicates(sorted(sets, key=lambda s: (-s.spare_bytes, -len(s.copies), s.keep)))
        found.searched, found.similar, found.against = searched, similar, self._against
        found.loose = loose
        if self._against and similar:
            listed = {path for one in found for path in one.paths}
            unlike = (photo.path for photo in photos if photo.path not in listed)
            found.why_missing = dict.fromkeys(unlike, "nothing there is similar")
        elif self._against:
            indexed = {photo.path for photo in photos}
            held = missing(self._checks, found, self._cards, self._against, indexed, unwanted)
            found.why_missing, found.searched = held.lacking, held.searched
            if not held.searched:
                raise InputError(f"There are no photos or clips in {self._cards[0]}.")
        found.skipped = (*self._skipped.values(), *self._checks.skipped.values())
        return found

    def _search(self, similar: bool, loose: bool) -> tuple[list[DuplicateSet], int]:
        threads, progress = self._vectors.threads, self._progress
        with self._database.read() as connection:
            pool = self._vectors.snapshot().pool()
            here, there = (
                np.bincount(
                    id_array(files.content_list(connection, sorted(side), wanted)),
                    minlength=len(pool.snapshot.copies),
                )[pool.contents]
                for side, wanted in ((self._here, self._wanted), (self._there, ANY_FILE))
            )
            chosen = pool.leading & (here + there > 0)
            pool, here, there = pool.where(chosen), here[chosen], there[chosen]
            known = cache(partial(Likenesses.of, self._vectors, pool))  # With nothing new, unread.
            neighbours = cache(lambda: known().neighbours(threads, progress))

            def search(new: Rows | None) -> Rows:
                if new is not None:
                    return known().candidates_of(new, threads, progress)
                return known().candidates(neighbours(), here > 0, threads, progress)

            if self._against:
                close = search(None)
            else:
                about = pool.snapshot.kind, self._cards, self._wanted
                sketched = self._vectors.snapshot(SKETCHES).pool(pool).present
                close = candidates_among(self._database, about, pool.ids, sketched, search)
            if similar or loose:
                likenesses = known()
        links = links_of(close)
        rows = {*links, *np.flatnonzero((here > 0) & (here + there > 1)).tolist()}
        if similar:
            rows.update(likenesses.in_bursts(neighbours()), clips := self._clips(pool.contents))
        if loose:
            others = there if self._against else here
            pairs = likenesses.loose_candidates(neighbours(), close, here > 0, others > 0)
            rows.update(pairs.ravel().tolist())
        entrants = self._entrants(sorted(rows), pool.contents[sorted(rows)].tolist())
        pictures = sets_of_copies(self._checks, self._choices, links, entrants, threads, progress)

        if similar:
            pictures = [s for rows in pictures for s in shots_of(self._checks, rows, entrants)]
            hidden = {row for members in pictures for row in members[1:]}
            shown = {row: ones[0] for row, ones in entrants.items() if row not in hidden}
            order = sorted(shown, key=lambda row: (-shown[row].pixels, shown[row].order))
            shots = likenesses.bursts(neighbours(), (row for row in order if row not in clips))
            shots = [[row for row in rows if row not in clips] for rows in shots]
            shots += self._recordings({row: shown[row].row for row in order if row in clips})
            shots = [[row for row in rows if row in shown] for rows in shots]
            copies = {rows[0]: rows for rows in pictures}
            of_shot = {
                shot: [one.row for row in copies.get(shot, [shot]) for one in entrants[row]]
                for rows in shots
                for shot in rows
            }
            merit = merits(self._database, self._checks, of_shot, progress)
            for shot_rows in shots:
                shot_rows.sort(key=lambda row: (shown[row].chosen[0], merit[row]), reverse=True)
            sets = self._bursts([shown[row] for row in rows] for rows in shots)
        else:
            alone = sorted(entrants.keys() - {row for members in pictures for row in members})
            pictures += [[row] for row in alone]
            families = [[rows] for rows in pictures]
            if loose:
                loosely = LooseCopies(self._checks, self._database.cache, threads, progress)
                families = loosely.joined(pictures, entrants, pairs)
            sets = self._sets(
                [[one for row in rows for one in entrants[row]] for rows in family]
                for family in families
            )
        return list(sets), int(here.sum())

    def _clips(self, contents: Ids) -> set[int]:
        """The rows of the clips among these contents."""
        with self._database.read() as connection:
            photos = files.photos_in(connection, sorted(self._here | self._there))
        clips = [photo.content_id for photo in photos if photo.duration is not None]
        return set(np.flatnonzero(np.isin(contents, clips)).tolist())

    def _recordings(self, clips: dict[int, PhotoRow]) -> list[list[int]]:
        """Those that are one recording, encoded twice. Only clips of one length are read."""
        rows = np.array(sorted(clips, key=lambda row: clips[row].duration or 0))
        lengths = np.array([clips[row].duration for row in rows.tolist()])
        starts, ends = (np.searchsorted(lengths, lengths + way * CLIP_SECONDS) for way in (-1, 1))
        links = {int(row): rows[a:b].tolist() for row, a, b in zip(rows, starts, ends, strict=True)}

        def joins(leader: int, others: list[int]) -> list[int]:
            self._progress(Progress("Comparing clips", 0, None))
            return [row for row in others if self._checks.one_recording(clips[leader], clips[row])]

        return list(gather(clips, links, joins))

    def _entrants(self, rows: list[int], contents: list[int]) -> dict[int, list[Entrant]]:
        """The files of these rows that are as they were indexed."""
        with self._database.read() as connection:
            photos = [
                photo
                for side, wanted in ((self._here, self._wanted), (self._there, ANY_FILE))
                for photo in (files.photos_with(connection, contents, wanted) if side else ())
                if photo.directory_id in side
            ]
        groups = grouped(photos, contents)
        entrants = entrants_of(self._database, dict(zip(rows, groups, strict=True)), self._there)
        for one in (one for ones in entrants.values() for one in ones if not one.state):
            self._skipped[one.row.path] = Skipped(one.row.path, CHANGED)
        return {
            row: [o for o in ones if o.state] for row, ones in entrants.items() if ones[0].state
        }

    def _is_listed(self, members: Sequence[Entrant]) -> bool:
        return len(members) > 1 and (not self._against or len({m.favoured for m in members}) > 1)

    def _sets(self, families: Iterable[list[list[Entrant]]]) -> Iterator[DuplicateSet]:
        """A family has the true copies of one picture, and then those of each loose copy."""
        sets, loose = [], set[int]()
        for own, *others in families:
            loose.update(one.row.id for members in others for one in members)
            if others or len(own) > 1:
                sets.append(own + [one for members in others for one in members])
        rows = [one.row for members in sets for one in members]
        self._checks.prepare(rows)
        holds = Holds(self._checks, Dependants(self._database, (r.content_id for r in rows)))
        there = f"it is in {self._against}"
        for members in sets:
            first = members[0].row
            if members[0].is_clip:
                members[1:] = [
                    m for m in members[1:] if self._checks.identical(first.path, m.row.path)
                ]
            # Several names of one file are no copies, but they do put a photo in both folders.
            listed = self._unignored(members if self._against else _one_name_each(members))
            if self._is_listed(listed):
                pins = (
                    there if one.favoured else LOOSE if one.row.id in loose else None
                    for one in listed
                )
                yield holds.set_of(list(map(_copy, listed, pins)))

    def _unignored(self, members: list[Entrant]) -> list[Entrant]:
        kept: list[Entrant] = []
        for one in members if self._choices.ignored else ():
            if not any(self._choices.ignores(one.row.digest, other.row.digest) for other in kept):
                kept.append(one)
        return kept or members

    def _bursts(self, sets: Iterable[list[Entrant]]) -> Iterator[DuplicateSet]:
        for members in sets:
            developed = {
                one.row.path.with_suffix("") for one in members if not is_raw(one.row.name)
            }
            members = [
                one
                for one in members
                if not (is_raw(one.row.name) and one.row.path.with_suffix("") in developed)
            ]
            if self._is_listed(members := self._unignored(members)):
                yield DuplicateSet(tuple(_copy(one, None) for one in members), similar=True)


def _one_name_each(members: Sequence[Entrant]) -> list[Entrant]:
    first: dict[object, Entrant] = {}
    for one in members:
        first.setdefault(one.state and one.state.identity, one)
    return list(first.values())


def _copy(one: Entrant, pinned: str | None) -> Copy:
    assert one.state
    return Copy(photo_of(one.row), one.state.size, None, one.favoured, one.state, pinned, one.row)
