"""`find --distinct`: one photo of each burst, and of each set of copies the keeper."""

import numpy as np

from suchlike.learn.neighbours.search import bursts
from suchlike.library.duplicates.candidates import Likenesses
from suchlike.library.duplicates.checks import Checks
from suchlike.library.duplicates.keepers import components, entrants_of, sets_of_copies
from suchlike.library.engine import Engine
from suchlike.library.search.scope import Scope
from suchlike.progress import OnProgress
from suchlike.store.tables.files import PhotoRow
from suchlike.store.tables.vectors import Ids

# An original may rank lower than its copy, so this many more rows are searched for keepers.
_FURTHER = 2000


class Distinct:
    """Use it inside the scope's read transaction."""

    def __init__(self, engine: Engine, scope: Scope, progress: OnProgress) -> None:
        self._engine = engine
        self._scope = scope
        self._progress = progress
        self._checks = Checks(engine)
        self._keepers: dict[int, int] = {}

    @staticmethod
    def reach(count: int) -> int:
        """How many of the best rows `among` needs, to judge the first `count`."""
        return count + _FURTHER

    def among(self, ranked: Ids, count: int, refused: set[int]) -> Ids:
        """The first `count` of these rows, less those that repeat a better one."""
        engine, progress = self._engine, self._progress
        rows = np.sort(ranked)
        order = np.searchsorted(rows, ranked[:count]).tolist()
        likenesses = Likenesses.of(engine, self._scope.pool.where(rows))
        neighbours = likenesses.neighbours(engine.threads, progress)
        allowed = ~np.isin(rows, list(refused))
        wanted = np.isin(rows, ranked[:count])
        links = likenesses.candidates(neighbours, wanted, engine.threads, progress)
        linked = [row for members in components(links, order) for row in members if allowed[row]]
        photos = dict(zip(linked, self._scope.photos(rows[linked]), strict=True))
        sets = sets_of_copies(engine, self._checks, links, entrants_of(engine, photos), progress)
        keeper_of = {row: members[0] for members in sets for row in members}

        firsts: dict[int, int] = {}  # By keeper, the best row of its set.
        for row in order:
            firsts.setdefault(keeper_of.get(row, row), row)
        near = bursts(likenesses.vectors, neighbours, firsts.values())
        hidden = {row for burst in near for row in burst[1:]}
        shown = {int(rows[row]): int(rows[k]) for k, row in firsts.items() if row not in hidden}
        self._keepers = shown
        return np.fromiter(shown, np.int64, len(shown))

    def keepers(self, rows: Ids) -> Ids:
        """For each row, the one that is shown in its place."""
        return np.array([self._keepers.get(row, row) for row in rows.tolist()], np.int64)

    def files(self, photos: list[list[PhotoRow]]) -> list[list[PhotoRow]]:
        """Of each row's identical files, the one to keep."""
        several = {number: group for number, group in enumerate(photos) if len(group) > 1}
        best = {n: [ones[0].row] for n, ones in entrants_of(self._engine, several).items()}
        return [best.get(number, group) for number, group in enumerate(photos)]
