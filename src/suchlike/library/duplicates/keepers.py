"""From candidates to sets of copies, each with the one to keep first."""

import os
import stat
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from functools import reduce
from pathlib import Path
from threading import Event
from typing import NamedTuple

from suchlike.blas import one_core_a_product
from suchlike.learn.neighbours.search import Links, gather
from suchlike.library.duplicates.checks import Checks
from suchlike.library.duplicates.reports import FileState
from suchlike.library.engine import Engine
from suchlike.photos.comparing.origin import CLEAR_LEAD
from suchlike.photos.formats import is_raw
from suchlike.progress import OnProgress, Progress
from suchlike.store.tables import files
from suchlike.store.tables.files import PhotoRow
from suchlike.threads import map_in_order


class Entrant(NamedTuple):
    """An indexed file. It has no `state` if it has changed or gone since."""

    row: PhotoRow
    state: FileState | None
    favoured: bool = False  # It wins among equals.

    @property
    def pixels(self) -> int:
        return self.row.width * self.row.height

    @property
    def is_clip(self) -> bool:
        return self.row.duration is not None

    @property
    def seniority(self) -> tuple[bool, bool, bool, int, int]:
        """Lower for the file to keep, among copies that are equally good."""
        link, mtime_ns = (self.state.link, self.state.mtime_ns) if self.state else (False, 0)
        return self.state is None, not self.favoured, link, self.row.taken, mtime_ns

    @property
    def order(self) -> tuple[object, ...]:
        """A copy's name is often its original's with something added."""
        row = self.row
        return self.seniority, len(row.name), len(row.folder + row.directory), row.path


def state_of(path: Path) -> FileState | None:
    try:
        link = stat.S_ISLNK((status := os.lstat(path)).st_mode)
        status = os.stat(path) if link else status
    except OSError:
        return None
    # Some network drives number no file.
    identity = (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)
    mtime_ns = files.clamped(status.st_mtime_ns)
    return FileState(status.st_size, mtime_ns, identity, link, status.st_nlink)


def entrants_of(
    engine: Engine, photos: Mapping[int, Sequence[PhotoRow]], favoured: Collection[int] = ()
) -> dict[int, list[Entrant]]:
    """For each picture its files, the one to keep first. `favoured` has directories' ids."""
    with engine.database.read() as connection:
        indexed = files.stamps(connection, [row.id for rows in photos.values() for row in rows])

    def entrant(row: PhotoRow) -> Entrant:
        state = state_of(row.path)
        unchanged = state and state[:2] == indexed.get(row.id)
        return Entrant(row, state if unchanged else None, row.directory_id in favoured)

    return {
        picture: sorted(map(entrant, rows), key=lambda one: one.order)
        for picture, rows in photos.items()
        if rows
    }


def components(links: Links, seeds: Iterable[int]) -> list[list[int]]:
    """The rows that are linked to each of `seeds`, however indirectly."""
    return list(gather(seeds, links, lambda _, rows: rows))


@one_core_a_product()
def sets_of_copies(
    engine: Engine,
    checks: Checks,
    links: Links,
    entrants: Mapping[int, Sequence[Entrant]],
    progress: OnProgress,
) -> list[list[int]]:
    """The pictures that are copies, with the keeper first. Each was compared with that one."""
    # A RAW file holds more than any picture made from it, and one frame says little of a clip.
    best = {
        picture: ones[0]
        for picture, ones in entrants.items()
        if ones[0].state and not ones[0].is_clip and not any(is_raw(one.row.name) for one in ones)
    }
    links = {row: [other for other in links.get(row, ()) if other in best] for row in best}
    stopped = Event()

    def copies_of(leader: int, rows: list[int]) -> list[int]:
        first = best[leader].row
        return [r for r in rows if not stopped.is_set() and checks.compare(first, best[r].row).same]

    def better(one: int, other: int) -> int:
        return other if not stopped.is_set() and _beats(checks, best[other], best[one]) else one

    def sets_in(rows: list[int]) -> list[list[int]]:
        found = []
        rows.sort(key=lambda row: (-best[row].pixels, best[row].order))
        for members in gather(rows, links, copies_of):
            keeper = reduce(better, members)
            others = [row for row in members if row != keeper]
            found.append([keeper, *copies_of(keeper, others)])
        return found

    linked, sets, done = components(links, links), [], 0
    total = sum(map(len, linked))

    def report() -> None:
        progress(Progress("Comparing photos", done, total))

    results = map_in_order(sets_in, linked, engine.threads, stop=stopped.set, waiting=report)
    with closing(results):
        for rows, found in zip(linked, results, strict=True):
            sets += [members for members in found if len(members) > 1]
            done += len(rows)
            report()
    return sets


def _beats(checks: Checks, one: Entrant, other: Entrant) -> bool:
    """Most pixels, then least compressed, then with metadata, then the oldest."""
    if one.pixels != other.pixels:
        return one.pixels > other.pixels
    same, lead, tags = checks.compare(one.row, other.row)
    if not same:
        return False
    if abs(lead) >= CLEAR_LEAD:
        return lead > 0
    if tags:
        return tags > 0
    return (one.seniority, -lead, one.order) < (other.seniority, lead, other.order)
