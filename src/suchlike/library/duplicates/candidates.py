"""The pairs of photos that may be copies, from their vectors and sketches alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from suchlike.blas import one_core_a_product
from suchlike.encoders.spaces import SKETCHES
from suchlike.learn.discriminant import Decorrelator
from suchlike.learn.neighbours.search import (
    NEAR,
    Directions,
    Neighbours,
    gather,
    links_of,
    nearest,
    unique_pairs,
)
from suchlike.learn.pool import Rows
from suchlike.library.spaces.vectors import StoredVectors
from suchlike.photos.comparing import sketches
from suchlike.progress import OnProgress, Progress
from suchlike.store.caches.pools import Mask, StoredPool

_BY_VECTOR, _BY_SPECTRUM = 8, 3  # Neighbours of each photo.
# Pairs of the least cosine between two photos, and the least fit of their outlines that it needs.
_VECTOR_BARS = ((0.8, 0.65), (0.55, 0.85))
_SPECTRUM_BAR = (0.65, 0.88)
_BURST_BAR = (0.85, 0.8)
_LOOSE_BAR = 0.5  # The least cosine between a photo and a loose copy of it.
_CHUNK = 1024


@dataclass(frozen=True)
class Likenesses:
    """All that the library knows of how some pictures look. It outlives its transaction."""

    vectors: Directions
    sketches: Directions
    sketched: Mask

    @classmethod
    def of(cls, stored: StoredVectors, pool: StoredPool) -> "Likenesses":
        """Call it inside the read transaction that `pool` is from."""
        mean = Decorrelator.of(pool.snapshot.background, stored.packaged()).mean.astype(np.float32)
        drawn = stored.snapshot(SKETCHES).pool(pool)
        vectors = Directions.of(pool, lambda vectors: vectors - mean)
        return cls(vectors, Directions.made(drawn.take, len(drawn)), drawn.present)

    @cached_property
    def _outlines(self) -> Directions:
        return self.sketches.changed(sketches.outlines)

    def neighbours(
        self, threads: int, progress: OnProgress, only: Rows | None = None
    ) -> Neighbours:
        return nearest(self.vectors, _BY_VECTOR, threads, progress, only, _LOOSE_BAR)

    @one_core_a_product()
    def candidates(
        self,
        neighbours: Neighbours,
        wanted: Mask,
        threads: int,
        progress: OnProgress,
        *,
        only_wanted: bool = False,
    ) -> Rows:
        """The pairs of pictures that are worth reading. Each has one end `wanted`.

        A vector survives a trim but not a turn, and a sketch's spectrum a turn but not a trim.
        """
        spectra = self.sketches.changed(sketches.spectra)
        sources = [(neighbours.pairs(cosine), fit) for cosine, fit in _VECTOR_BARS]
        few = np.flatnonzero(wanted) if only_wanted else None
        by_spectrum = nearest(spectra, _BY_SPECTRUM, threads, progress, few, _SPECTRUM_BAR[0])
        sources.append((by_spectrum.pairs(_SPECTRUM_BAR[0]), _SPECTRUM_BAR[1]))
        outlined = [self._outlined(pairs[wanted[pairs].any(1)], fit) for pairs, fit in sources]

        links, fitting = links_of(unique_pairs(np.concatenate(outlined))), []
        for done, (row, others) in enumerate(links.items()):
            progress(Progress("Comparing sketches", done, len(links)))
            placings = sketches.placings(self.sketches[row], self.sketches[others])
            fits = zip(others, placings, strict=True)
            fitting += [(row, other) for other, placing in fits if placing.fit >= sketches.ALIKE]

        near = neighbours.pairs(NEAR)
        unsketched = near[wanted[near].any(1) & ~self.sketched[near].all(1)]
        return unique_pairs(np.vstack([np.array(fitting, int).reshape(-1, 2), unsketched]))

    def candidates_of(self, rows: Rows, threads: int, progress: OnProgress) -> Rows:
        """Of a few rows. The others' neighbours are not sought."""
        wanted = np.isin(np.arange(len(self.vectors)), rows)
        neighbours = self.neighbours(threads, progress, rows)
        return self.candidates(neighbours, wanted, threads, progress, only_wanted=True)

    def bursts(self, neighbours: Neighbours, order: Iterable[int]) -> list[list[int]]:
        """Sets of shots of one scene, which are very near, or fairly near and framed alike."""

        def joins(leader: int, rows: list[int]) -> list[int]:
            cosines = self.vectors[rows] @ self.vectors[leader]
            fits = sketches.outline_fits(self._outlines[rows], self._outlines[[leader] * len(rows)])
            framed = (cosines >= _BURST_BAR[0]) & (fits >= _BURST_BAR[1])
            return list(compress(rows, (cosines >= NEAR) | framed))

        return list(gather(order, links_of(neighbours.pairs(_BURST_BAR[0])), joins))

    @staticmethod
    def in_bursts(neighbours: Neighbours) -> list[int]:
        """The rows that may be in one."""
        rows: list[int] = np.unique(neighbours.pairs(_BURST_BAR[0])).tolist()
        return rows

    @staticmethod
    def loose_candidates(neighbours: Neighbours, close: Rows, here: Mask, there: Mask) -> Rows:
        """Pairs with one end on each side. `close` are the candidates for true copies."""
        pairs = np.vstack([neighbours.pairs(_LOOSE_BAR), close])
        return np.compress((here[pairs] & there[pairs[:, ::-1]]).any(1), pairs, axis=0)

    def _outlined(self, pairs: Rows, least: float) -> Rows:
        kept = np.zeros(len(pairs), np.bool_)
        for start in range(0, len(pairs), _CHUNK):
            ones, others = self._outlines[pairs[start : start + _CHUNK].T]
            kept[start : start + _CHUNK] = sketches.outline_fits(ones, others) >= least
        return np.compress(kept, pairs, axis=0)
