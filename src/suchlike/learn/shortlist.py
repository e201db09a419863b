"""The few hundred photos that get a closer look, so that its cost does not grow with the pool."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import leaders, squared_distances
from suchlike.learn.discriminant import Floats
from suchlike.learn.graph import NeighbourGraph
from suchlike.learn.looks import Look, SortedExamples
from suchlike.learn.pool import Pool, Rows, best_rows

_SPARE = 64  # Read beyond the end, so that the pool's rounding does not decide who is in.
_MOST_READ = 4096


@dataclass(frozen=True)
class Shortlist:
    """The best rows of a pool by a discriminant, best first, apart from the examples' copies."""

    rows: Rows
    rough: Floats  # The discriminant's exact scores.
    vectors: Floats
    copies: Rows
    copies_rough: Floats
    complete: bool  # No row was left out.


def draw_up(
    lesson: SortedExamples,
    look: Look,
    discriminant: Floats,
    pool: Pool,
    rough: Floats,
    size: int,
    among: Rows | None = None,
) -> Shortlist:
    """Shortlist `size` rows of the pool, or of its rows `among`, by their `rough` scores."""
    wanted = size + _SPARE
    while True:
        rows = best_rows(rough, wanted) if among is None else among[best_rows(rough[among], wanted)]
        vectors = pool.take(rows) if len(rows) else look.vectors[:0]
        copied = squared_distances(vectors, look.vectors).min(1) < lesson.radius
        if (~copied).sum() >= size or len(rows) < wanted or wanted >= _MOST_READ:
            break
        wanted = min(max(2 * wanted, int(copied.sum()) + size + _SPARE), _MOST_READ)

    scores = vectors @ discriminant - lesson.centre @ discriminant
    order = np.lexsort((rows, -scores))
    listed, copies = order[~copied[order]][:size], order[copied[order]]
    complete = len(listed) + len(copies) == len(rough if among is None else among)
    return Shortlist(
        rows[listed], scores[listed], vectors[listed], rows[copies], scores[copies], complete
    )


def connect(
    lesson: SortedExamples, vectors: Floats, neighbours: int
) -> tuple[NeighbourGraph, Rows, Rows]:
    """A graph in which near copies share a node, each node's first vector, each vector's node."""
    centred = vectors - lesson.centre
    products = centred @ centred.T
    squares = np.diag(products)
    # |a - b|^2 < radius, from the products at hand.
    halves = squares / 2 - lesson.radius / 4
    firsts, nodes = np.unique(leaders(products - halves > halves[:, None]), return_inverse=True)
    if len(firsts) < len(nodes):
        products = products[firsts][:, firsts]
    scales = 1 / np.sqrt(np.maximum(squares[firsts], 1e-30))
    products *= scales
    products *= scales[:, None]
    return NeighbourGraph(centred[firsts] * scales[:, None], products, neighbours), firsts, nodes


def every_nth(total: int, step: int) -> Rows:
    """One row of each `step`, at places that follow no period that the rows might have."""
    blocks = np.arange(total // step)
    return blocks * step + (blocks * 0.6180339887 % 1 * step).astype(np.intp)
