"""A space as of one moment, and chosen pictures of it as the pool that `learn` looks through."""

import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.background import Background
from suchlike.recent import Recent
from suchlike.store.caches.segments import ScanWeights, Segment
from suchlike.store.database import Database
from suchlike.store.tables.vectors import Ids, Vectors, normalised, read_vectors

Mask = NDArray[np.bool_]

_RECENT = 3000  # Pictures. One search reads about half as many, and the next mostly the same.


@dataclass(frozen=True)
class Snapshot:
    """A space's vectors as of one transaction. Use it inside that transaction.

    A slot is a place in the segments, taken one after another.
    """

    database: Database
    kind: str
    dimensions: int
    normalisation: str
    threads: int
    segments: Sequence[Segment]
    copies: NDArray[np.int32]  # By content id: how many files have it.
    statistics: "Callable[[Snapshot], Background]"
    remembered: dict[str, Any] = field(default_factory=dict)  # What was derived from it.

    @cached_property
    def background(self) -> Background:
        """Of the contents that some file has, in which a clip counts as one photo."""
        return self.statistics(self)

    @cached_property
    def stored(self) -> Ids:
        """By slot, the picture's id."""
        return _joined([segment.ids for segment in self.segments])

    @cached_property
    def starts(self) -> Ids:
        """Each segment's first slot, and then the number of slots."""
        return np.cumsum([0, *(len(segment.ids) for segment in self.segments)])

    def by_segment(self, slots: Ids) -> list[tuple[Segment, slice, Ids]]:
        """Each segment with some of these ascending slots, their place among them, and its rows."""
        spans = pairwise(np.searchsorted(slots, self.starts).tolist())
        each = zip(self.segments, self.starts.tolist(), spans, strict=False)
        return [(one, slice(a, b), slots[a:b] - first) for one, first, (a, b) in each if a < b]

    @cached_property
    def _live(self) -> "StoredPool":
        contents = _joined([segment.contents for segment in self.segments])
        everything = StoredPool(self, self.stored, contents, np.arange(len(contents)))
        return everything if self.copies.all() else everything.where(self.copies[contents] > 0)

    @cached_property
    def live_copies(self) -> NDArray[np.int32]:
        """For each row of `pool()`, how many files have its content."""
        return self.copies[self._live.contents]

    @cached_property
    def total(self) -> int:
        return self._live.count_files(self.live_copies)

    def pool(self, like: "StoredPool | None" = None) -> "StoredPool":
        """The pictures that some file has, or else just the rows of a pool of another space."""
        if like is None:
            return self._live
        known = self.remembered.get("pool")
        if known is None or known.ids is not like.ids:
            same = np.array_equal(self.stored, like.ids)
            slots = np.arange(len(like)) if same else places_in(self.stored, like.ids)
            known = self.remembered["pool"] = StoredPool(self, like.ids, like.contents, slots)
        return cast(StoredPool, known)

    def read(self, ids: Ids, load: Callable[[Ids], NDArray[Any]]) -> NDArray[Any]:
        """What `load` gives for these pictures. It is asked only for those not read lately."""
        if not 0 < len(ids) <= _RECENT // 4:
            return load(ids)
        rows = self._recent.get_each(ids.tolist(), lambda new: map(np.copy, load(np.array(new))))
        return np.array(rows)

    @cached_property
    def _recent(self) -> Recent[int, NDArray[Any]]:
        return Recent(_RECENT)

    def vectors(self, ids: Ids) -> Vectors:
        """Of these pictures, which must all have one."""
        return self.read(ids, self._from_database)

    def _from_database(self, ids: Ids) -> Vectors:
        with self.database.read() as connection:
            found, vectors = read_vectors(connection, self.kind, ids, self.dimensions)
            if len(found) != len(ids):
                raise sqlite3.DatabaseError("a vector is missing")
        return normalised(vectors, self.normalisation)


@dataclass(frozen=True)
class StoredPool:
    """A `learn.pool.Pool` with a row for each of some pictures, in ascending order of id.

    A picture that has no vector in this space is not `present`, and counts as a vector of zeros.
    """

    snapshot: Snapshot
    ids: Ids
    contents: Ids  # By row. The frames of a clip are neighbours.
    slots: Ids  # By row, or -1.
    remembered: dict[str, Any] = field(default_factory=dict)  # What was derived from it.

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def present(self) -> Mask:
        return self.slots >= 0

    def where(self, rows: Mask | Ids) -> "StoredPool":
        """The pool of these rows, given as a mask or ascending."""
        return StoredPool(self.snapshot, self.ids[rows], self.contents[rows], self.slots[rows])

    def rows_of(self, ids: Sequence[int]) -> Ids:
        """The rows of those of these pictures that are here, ascending."""
        rows = places_in(self.ids, np.array(sorted(set(ids)), np.int64))
        return np.extract(rows >= 0, rows)

    @cached_property
    def _frames(self) -> tuple[Ids, Ids]:
        """The rows that share their content with others, and where each content's begin there."""
        repeats = np.flatnonzero(self.contents[1:] == self.contents[:-1])
        shared = np.zeros(len(self), np.bool_)
        shared[repeats] = shared[repeats + 1] = True
        rows = np.flatnonzero(shared)
        return rows, np.flatnonzero(np.diff(self.contents[rows], prepend=0))

    @cached_property
    def leading(self) -> Mask:
        """One row of each content. A clip's is its middle frame, since the first may be black."""
        rows, starts = self._frames
        leading = np.ones(len(self), np.bool_)
        leading[rows] = False
        leading[rows[starts + np.diff(starts, append=len(rows)) // 2]] = True
        return leading

    def count_files(self, copies: NDArray[Any]) -> int:
        """The sum of a number that each row has for its content, taking each content once."""
        return int(copies.sum(where=self.leading if len(self._frames[0]) else True))

    def keep_best(self, scores: NDArray[np.float32]) -> None:
        """Make rows into photos: all but each content's best score become minus infinity."""
        rows, starts = self._frames
        order = rows[np.lexsort((-scores[rows], np.searchsorted(rows[starts], rows, "right")))]
        scores[np.delete(order, starts)] = -np.inf

    def take(self, rows: NDArray[Any]) -> Vectors:
        present = self.slots[rows] >= 0
        taken = np.zeros((len(present), self.snapshot.dimensions), np.float32)
        taken[present] = self.snapshot.vectors(self.ids[rows][present])
        return taken

    @cached_property
    def _complete(self) -> bool:
        return bool(self.present.all())

    def dot(self, weights: NDArray[Any], rows: Ids | None = None) -> Vectors:
        slots = self.slots if rows is None else self.slots[rows]
        if self._complete:
            return self._dot(weights, slots)
        out = np.zeros((len(slots), weights.shape[1]), np.float32, order="F")
        out[slots >= 0] = self._dot(weights, slots[slots >= 0])
        return out

    def _dot(self, weights: NDArray[Any], slots: Ids) -> Vectors:
        # Column by column in memory, since callers work on one column at a time.
        out = np.empty((len(slots), weights.shape[1]), np.float32, order="F")
        if not out.size:
            return out
        prepared = ScanWeights.of(np.asarray(weights, np.float32))
        jobs = [
            partial(segment.dot, prepared, rows, out[part])
            for segment, part, rows in self.snapshot.by_segment(slots)
        ]
        _share_out(jobs, self.snapshot.threads)
        return out

    def rounded(self, rows: NDArray[Any]) -> Vectors:
        present = self.present[rows]
        out = np.zeros((len(rows), self.snapshot.dimensions), np.float32)
        if found := self.snapshot.by_segment(self.slots[rows[present]]):
            # All segments' rows are scaled at once, since each has only a few.
            codes = np.concatenate([segment.codes.take(at, 0) for segment, _, at in found])
            scales = np.concatenate([segment.scales.take(at) for segment, _, at in found])
            vectors = codes.astype(np.float32)
            vectors *= scales[:, None]
            for segment, part, _ in found:
                vectors[part] += segment.centre
            out[present] = vectors
        return out


def places_in(ascending: Ids, wanted: Ids) -> Ids:
    """Where each of `wanted` is, or -1."""
    if not len(ascending):
        return np.full(len(wanted), -1)
    places = np.searchsorted(ascending, wanted)
    return np.where(ascending.take(places, mode="clip") == wanted, places, -1)


def _joined(arrays: Sequence[Ids]) -> Ids:
    return np.concatenate([np.empty(0, np.int64), *arrays])


def _share_out(jobs: Sequence[Callable[[], None]], threads: int) -> None:
    """Run these jobs. This thread takes part, as waking it for each result is slow."""
    waiting = iter(jobs)

    def work() -> None:
        for job in waiting:
            job()

    with ThreadPoolExecutor(threads) as workers:
        others = [workers.submit(work) for _ in range(min(threads, len(jobs)) - 1)]
        work()
    for other in others:
        other.result()
