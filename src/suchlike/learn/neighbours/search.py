"""Each photo's nearest others, in a whole library.

Every photo asks at once, so cells are compared as matrices of bytes. That is quicker than an index
such as FAISS's or USearch's, which answers one photo after another.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, NamedTuple

import numkong
import numpy as np
from numpy.typing import NDArray

from suchlike.blas import one_core_a_product
from suchlike.learn.pool import Pool, Rows, in_pieces
from suchlike.progress import OnProgress, Progress, silent
from suchlike.threads import map_in_order

Floats32 = NDArray[np.float32]
Links = Mapping[int, Sequence[int]]
Joins = Callable[[int, list[int]], Iterable[int]]

NEAR = 0.93  # From this cosine up, two photos are of one burst, or copies.
_CHUNK = 2048
_BLOCK = 2**17  # Cosines at once, which fit the processor's cache.
_MOST_WAITING = 2**19  # Neighbours that have been met and not yet ranked.
_ALL_PAIRS = 8192  # Up to this many rows, the search is exact.
_CELL = 256  # Rows in a cell, on average. More in a vast library, where finding one's cell costs.
_PROBES, _PROBES_IF_NEAR = 6, 2
_LARGEST_CELL = 4096


@dataclass(frozen=True)
class Directions:
    """Unit vectors at a byte a number, so that a million fit in memory. Index it like an array."""

    codes: NDArray[np.int8]
    scales: Floats32

    @classmethod
    def made(cls, vectors_of: Callable[[Rows], NDArray[Any]], count: int) -> "Directions":
        width = vectors_of(np.arange(min(1, count))).shape[1]
        made = cls(np.empty((count, width), np.int8), np.empty(count, np.float32))
        for rows in in_pieces(np.arange(count), 512):
            vectors = vectors_of(rows)
            codes = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True).clip(1e-20)))
            made.codes[rows] = codes
            made.scales[rows] = 1 / np.sqrt(np.vecdot(codes, codes)).clip(1)
        return made

    @classmethod
    def of(cls, pool: Pool, change: Callable[[Floats32], NDArray[Any]]) -> "Directions":
        """The directions of a pool's vectors after a `change`, which may centre or whiten them."""
        take = pool.rounded if len(pool) > _ALL_PAIRS else pool.take
        return cls.made(lambda rows: change(take(rows)), len(pool))

    def changed(self, change: Callable[[Floats32], NDArray[Any]]) -> "Directions":
        return self.made(lambda rows: change(self[rows]), len(self))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Floats32:
        return np.asarray(self.codes[rows] * self.scales[rows][..., None], np.float32)

    def where(self, rows: NDArray[Any]) -> "Directions":
        return Directions(self.codes[rows], self.scales[rows])

    def cosines(self, rows: Rows, others: "Directions") -> Iterator[tuple[Rows, Floats32]]:
        """A few of these rows at a time, with their cosines with all the `others`."""
        packed = numkong.dots_pack(others.codes, dtype="int8")
        for piece in in_pieces(rows, max(_BLOCK // len(others), 32)):
            cosines = np.asarray(numkong.dots_packed(self.codes[piece], packed)).astype(np.float32)
            cosines *= others.scales
            cosines *= self.scales[piece, None]
            yield piece, cosines


class Neighbours(NamedTuple):
    """Of shape (n, count), nearest first. A place that is not filled has the row itself, and -1."""

    rows: Rows
    cosines: Floats32

    def pairs(self, least: float) -> Rows:
        """Of shape (pairs, 2): each two neighbours that are this close, once."""
        rows, places = np.nonzero(self.cosines >= least)
        return unique_pairs(np.stack([rows, self.rows[rows, places]], axis=1))


class _Met(NamedTuple):
    """For each of some pairs."""

    rows: Rows
    others: Rows
    cosines: Floats32

    @staticmethod
    def joined(each: "Sequence[_Met]") -> "_Met":
        return _Met(*map(np.concatenate, zip(*each, strict=True)))


def unique_pairs(pairs: Rows) -> Rows:
    numbers = np.unique(pairs.min(1).astype(np.int64) << 32 | pairs.max(1))
    return np.stack([numbers >> 32, numbers & 0xFFFFFFFF], axis=1)


def nearest(
    directions: Directions,
    count: int,
    threads: int = 1,
    progress: OnProgress = silent,
    only: Rows | None = None,
    least: float = -1,
) -> Neighbours:
    """Each row's `count` nearest others, if nearer than `least`. Every run gives the same.

    Many rows are sorted into cells by k-means, and each is compared with the rows of its few
    nearest cells alone, so the time grows little faster than their number. If `only` some rows
    ask, they are compared with all, and the others get no neighbours.
    """
    everyone = np.arange(len(directions))
    found = Neighbours(
        np.repeat(everyone[:, None], count, axis=1), np.full((len(everyone), count), -1, np.float32)
    )

    def compare(job: tuple[Rows, Rows]) -> _Met:
        asking, members = job
        met = []
        for piece, cosines in directions.cosines(asking, directions.where(members)):
            own = np.searchsorted(members, piece).clip(max=len(members) - 1)
            inside = np.flatnonzero(members[own] == piece)
            cosines[inside, own[inside]] = -2
            rows, columns = _above(cosines, bars[piece], count)
            met.append(_Met(piece[rows], members[columns], cosines[rows, columns]))
        return _Met.joined(met)

    with one_core_a_product():
        # Once a row has looked into its own cell, it wants little of what the others hold.
        waves = [[(everyone, everyone)]]
        if only is not None:
            cells = [(only, members) for members in _chunks(everyone)]
            waves = [cells[:1], cells[1:]]
        elif len(everyone) > _ALL_PAIRS:
            waves = _cells(directions, _PROBES if least < NEAR else _PROBES_IF_NEAR, threads)
        waves = [
            [(part, own) for asking, own in wave for part in _chunks(asking)] for wave in waves
        ]
        done, total = 0, sum(map(len, waves))
        for jobs in waves:
            bars, waiting, size = np.maximum(found.cosines[:, -1], np.float32(least)), [], 0
            with closing(map_in_order(compare, jobs, threads)) as results:
                for met in results:
                    progress(Progress("Finding neighbours", done, total))
                    waiting.append(met)
                    done, size = done + 1, size + len(met.rows)
                    if size > _MOST_WAITING:
                        _rank(found, waiting)
                        waiting, size = [], 0
            if size:
                _rank(found, waiting)
    return found


def _above(cosines: Floats32, bars: Floats32, count: int) -> tuple[Rows, Rows]:
    """The rows and columns of those above their row's bar: at least its `count` highest."""
    passing = cosines > bars[:, None]
    if np.count_nonzero(passing) <= 2 * count * len(cosines):
        rows, columns = np.divmod(np.flatnonzero(passing), cosines.shape[1])
        return rows, columns
    best = np.argpartition(cosines, -count, axis=1)[:, -count:]
    rows, places = np.nonzero(np.take_along_axis(passing, best, 1))
    return rows, best[rows, places]


def _rank(found: Neighbours, met: Sequence[_Met]) -> None:
    """Add to `found` those that were met and are nearer. Of equals, the earlier one stays."""
    new, count = _Met.joined(met), found.rows.shape[1]
    asking = np.flatnonzero(np.bincount(new.rows))
    old = np.repeat(asking, count), found.rows[asking].ravel(), found.cosines[asking].ravel()
    rows, others, cosines = _Met.joined([_Met(*old), new])
    order = np.argsort(4.0 * rows - cosines, kind="stable")
    best = order[np.searchsorted(rows[order], asking)[:, None] + np.arange(count)]
    found.rows[asking], found.cosines[asking] = others[best], cosines[best]


def links_of(pairs: Rows) -> Links:
    """For each row that is in a pair, the rows that it is paired with."""
    links = defaultdict(list)
    for one, other in pairs.tolist():
        links[one].append(other)
        links[other].append(one)
    return dict(links)


def gather(order: Iterable[int], links: Links, joins: Joins) -> Iterator[list[int]]:
    """Sets of two or more rows, each with its leader first. Rows get to lead in `order`.

    A set grows along the links, by the rows that `joins(leader, rows)` returns. Each is judged
    against the leader itself, so a chain of small changes never becomes one set.

    >>> chain = {0: [1], 1: [0, 2], 2: [1, 3], 3: [2]}
    >>> list(gather(range(4), chain, lambda leader, rows: [r for r in rows if r - leader < 2]))
    [[0, 1], [2, 3]]
    """
    taken: set[int] = set()
    for leader in order:
        if leader in taken or leader not in links:
            continue
        taken.add(leader)
        members, latest, tried = [leader], [leader], set[int]()
        while rows := {row for member in latest for row in links[member]} - tried - taken:
            tried |= rows
            members += (latest := list(joins(leader, sorted(rows))))
        taken.update(members)
        if len(members) > 1:
            yield members


def within_reach(vectors: Directions | NDArray[Any], cosine: float) -> Joins:
    """For `gather`: a row joins if its unit vector is this close to the leader's."""
    return lambda leader, rows: np.extract(vectors[rows] @ vectors[leader] >= cosine, rows).tolist()


def bursts(
    directions: Directions, count: int, threads: int, progress: OnProgress
) -> list[list[int]]:
    """The sets of rows that are `NEAR` their leader, as found among `count` neighbours of each."""
    links = links_of(nearest(directions, count, threads, progress, least=NEAR).pairs(NEAR))
    return list(gather(sorted(links), links, within_reach(directions, NEAR)))


def _cells(directions: Directions, tries: int, threads: int) -> list[list[tuple[Rows, Rows]]]:
    """For each cell, the rows that look into it and its own rows: first its own, then guests."""
    random = np.random.default_rng(0)
    count = min(len(directions) // _CELL, int(2 * len(directions) ** 0.5))
    sample = random.choice(len(directions), 32 * count, replace=False)
    centres = directions.where(sample[:count])
    for _ in range(4):
        homes = np.concatenate([each.argmax(1) for _, each in directions.cosines(sample, centres)])
        sums = [directions[sample[rows]].sum(0) for rows in rows_by_label(homes, count)]
        centres = Directions.made((centres[:] + sums).__getitem__, count)

    def probe(rows: Rows) -> NDArray[np.int32]:
        cosines = np.vstack([each for _, each in directions.cosines(rows, centres)])
        chosen = np.empty((len(rows), tries), np.int32)
        for place in range(tries):
            chosen[:, place] = cosines.argmax(1)
            cosines[np.arange(len(rows)), chosen[:, place]] = -2
        return chosen

    probes = np.concatenate(list(map_in_order(probe, _chunks(np.arange(len(directions))), threads)))
    at_home, visiting = [], []
    lookers = rows_by_label(probes[:, 1:].ravel(), count)
    for guests, members in zip(lookers, rows_by_label(probes[:, 0], count), strict=True):
        # Thousands of blank frames land in one cell, and would take a quadratic time.
        shares = -(-len(members) // _LARGEST_CELL)
        guests = guests // (tries - 1)
        for share in range(shares):
            if len(own := members[members % shares == share]):
                at_home.append((own, own))
                visiting.append((guests[guests % shares == share], own))
    return [at_home, visiting]


def rows_by_label(labels: Rows, count: int) -> list[Rows]:
    """For each label from 0 to `count`, the rows that have it, ascending."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.searchsorted(labels[order], np.arange(count + 1)))[1:-1]


def _chunks(rows: NDArray[Any]) -> list[NDArray[Any]]:
    return in_pieces(rows, _CHUNK)
