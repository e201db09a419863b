"""`duplicates`: the sets of copies in a folder, in two, or in the whole library."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from suchlike.advice import Advice
from suchlike.encoders.spaces import SKETCHES
from suchlike.errors import InputError
from suchlike.library.duplicates.candidates import Likenesses
from suchlike.library.duplicates.checks import CHANGED, Checks
from suchlike.library.duplicates.holds import Holds
from suchlike.library.duplicates.keepers import Entrant, entrants_of, sets_of_copies
from suchlike.library.duplicates.reports import Copy, Duplicates, DuplicateSet
from suchlike.library.engine import Engine
from suchlike.library.indexing import run
from suchlike.library.indexing.filling import fill
from suchlike.library.records import Skipped
from suchlike.library.search.results import photo_of
from suchlike.library.search.scope import Scope, grouped
from suchlike.library.upkeep.folders import check_folders
from suchlike.photos.formats import is_raw
from suchlike.progress import OnProgress
from suchlike.store.tables import files, folders
from suchlike.store.tables.spaces import lacking
from suchlike.store.tables.vectors import id_array
from suchlike.text import counted


def duplicates(
    engine: Engine,
    within: Path | None,
    against: Path | None,
    *,
    similar: bool,
    refresh: bool,
    progress: OnProgress,
) -> Duplicates:
    if within and against and within.resolve() == against.resolve():
        raise InputError(f"{within} cannot be compared with itself. Give two folders.")
    check_folders(engine.database, [path for path in (against, within) if path], None)
    report, notes = None, tuple[Advice, ...]()
    if refresh:
        notes = run.refresh(engine, against, progress)[1]
        report, more = run.refresh(engine, within, progress)
        notes = more or notes
    search = _CopySearch(engine, within, against, progress)
    notes += search.complete_sketches()
    found = search.run(similar=similar)
    found.indexed, found.notes = report, notes + found.notes
    return found


class _CopySearch:
    """The photos `here` are searched. With `against`, only their copies `there` count."""

    def __init__(
        self, engine: Engine, within: Path | None, against: Path | None, progress: OnProgress
    ) -> None:
        self._engine = engine
        self._against = against
        self._progress = progress
        self._checks = Checks(engine)
        self._skipped: dict[Path, Skipped] = {}
        self._richer: list[Path] = []  # Spare copies with more metadata than their keepers.
        with engine.database.read() as connection:
            # Making a scope says what is wrong with a folder that has no indexed photo.
            for folder in (within, against) if against else (within,):
                Scope(engine, folder)
            tops = [within] if within else [f.path for f in folders.all_folders(connection)]
            self._here = {id for top in tops for id in folders.directories_within(connection, top)}
            self._there = set(folders.directories_within(connection, against) if against else ())
        # Where one folder holds the other, the inner one keeps its photos.
        if within and against and within.is_relative_to(against):
            self._there -= self._here
        self._here -= self._there
        if not self._here:
            raise InputError(f"The library has no photos outside {against}. Give some with --in.")

    def complete_sketches(self) -> tuple[Advice, ...]:
        """Those of photos that an older version indexed."""
        with self._engine.database.read() as connection:
            wanting = lacking(connection, SKETCHES.kind)
            directories = sorted(self._here | self._there)
            if wanting:
                inside = id_array(files.content_list(connection, directories, None))
                wanting = np.intersect1d(wanting, inside).tolist()
        if not wanting:
            return ()
        stage = "Reading photos, this once"
        if failed := fill(self._engine, [SKETCHES], wanting, progress=self._progress, stage=stage)[
            1
        ]:
            fact = f"{counted(failed, 'photo')} could not be read, so some copies may be missed."
            return (Advice("no-sketches", fact, "Connect their drive, or run `suchlike index`."),)
        return ()

    def run(self, *, similar: bool) -> Duplicates:
        engine, progress = self._engine, self._progress
        with engine.database.read() as connection:
            pool = engine.snapshot().pool()
            here, there = (
                np.bincount(
                    id_array(files.content_list(connection, sorted(side), None)),
                    minlength=len(pool.snapshot.copies),
                )[pool.contents]
                for side in (self._here, self._there)
            )
            chosen = pool.leading & (here + there > 0)
            pool, here, there = pool.where(chosen), here[chosen], there[chosen]
            likenesses = Likenesses.of(engine, pool)
        neighbours = likenesses.neighbours(engine.threads, progress)
        links = likenesses.candidates(neighbours, here > 0, engine.threads, progress)
        rows = {*links, *np.flatnonzero((here > 0) & (here + there > 1)).tolist()}
        if similar:
            rows.update(likenesses.in_bursts(neighbours))
        entrants = self._entrants(sorted(rows), pool.contents[sorted(rows)].tolist())
        pictures = sets_of_copies(engine, self._checks, links, entrants, progress)

        if similar:
            hidden = {row for members in pictures for row in members[1:]}
            shown = {row: ones[0] for row, ones in entrants.items() if row not in hidden}
            order = sorted(shown, key=lambda row: (-shown[row].pixels, shown[row].order))
            shots = likenesses.bursts(neighbours, order)
            sets = self._bursts([shown[row] for row in rows if row in shown] for rows in shots)
        else:
            alone = sorted(entrants.keys() - {row for members in pictures for row in members})
            pictures += [[row] for row in alone]
            sets = self._sets([one for row in rows for one in entrants[row]] for rows in pictures)
        found = Duplicates(sorted(sets, key=lambda s: (-s.spare_bytes, -len(s.copies), s.keep)))
        found.searched, found.similar, found.against = int(here.sum()), similar, self._against
        found.skipped = (*self._skipped.values(), *self._checks.skipped.values())
        if self._richer:
            copies = counted(len(self._richer), "spare copy has", "spare copies have")
            fact = f"{copies} metadata that the keeper lacks, such as {min(self._richer).name}."
            found.notes = (Advice("spare-metadata", fact),)
        if self._against:
            found.missing = self._missing(found)
        return found

    def _entrants(self, rows: list[int], contents: list[int]) -> dict[int, list[Entrant]]:
        """The files of these rows that are as they were indexed."""
        with self._engine.database.read() as connection:
            photos = files.photos_with(connection, contents)
        directories = self._here | self._there
        groups = grouped((p for p in photos if p.directory_id in directories), contents)
        entrants = entrants_of(self._engine, dict(zip(rows, groups, strict=True)), self._there)
        for one in (one for ones in entrants.values() for one in ones if not one.state):
            self._skipped[one.row.path] = Skipped(one.row.path, CHANGED)
        return {
            row: [o for o in ones if o.state] for row, ones in entrants.items() if ones[0].state
        }

    def _is_listed(self, members: Sequence[Entrant]) -> bool:
        return len(members) > 1 and (not self._against or len({m.favoured for m in members}) > 1)

    def _sets(self, sets: Iterable[list[Entrant]]) -> Iterator[DuplicateSet]:
        holds = Holds()
        for members in sets:
            first = members[0]
            if first.is_clip:
                members[1:] = [m for m in members[1:] if self._checks.identical(first.row, m.row)]
            names = Counter(one.state.identity for one in members if one.state)
            # Several names of one file are no copies, but they do put a photo in both folders.
            listed = members if self._against else _one_name_each(members)
            if self._is_listed(listed):
                found = holds.set_of([_copy(one, self._pin(one, names)) for one in listed])
                self._richer += [
                    copy.path
                    for one, copy in zip(listed, found.copies, strict=True)
                    if not copy.held and self._checks.compare(one.row, first.row).tags > 0
                ]
                yield found

    def _pin(self, one: Entrant, names: Counter[object]) -> str | None:
        """What holds a file, whichever is the keeper."""
        assert one.state
        if one.favoured:
            return f"it is in {self._against}"
        if names[one.state.identity] > one.state.names and not one.state.link:
            return "a link leads to it"
        return None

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
            if self._is_listed(members):
                yield DuplicateSet(tuple(_copy(one, None) for one in members), similar=True)

    def _missing(self, found: Duplicates) -> tuple[Path, ...]:
        listed = {copy.photo.id for one in found for copy in one.copies}
        with self._engine.database.read() as connection:
            photos = files.photos_in(connection, sorted(self._here))
        return tuple(photo.path for photo in photos if photo.id not in listed)


def _one_name_each(members: Sequence[Entrant]) -> list[Entrant]:
    first: dict[object, Entrant] = {}
    for one in members:
        first.setdefault(one.state and one.state.identity, one)
    return list(first.values())


def _copy(one: Entrant, pinned: str | None) -> Copy:
    assert one.state
    return Copy(photo_of(one.row), one.state.size, None, one.favoured, one.state, pinned)
