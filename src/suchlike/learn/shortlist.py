"""The few hundred photos that get a closer look, so that its cost does not grow with the pool."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import leaders, squared_distances, unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.graph import Graph
from suchlike.learn.looks import Lesson, Look
from suchlike.learn.pool import Pool, Rows, best_rows

_SPARE = 96  # Read beyond the end, so that the pool's rounding does not decide who is in.
_MOST_READ = 4096


@dataclass(frozen=True)
class Shortlist:
    """The best rows of a pool by a discriminant, best first, apart from the examples' copies."""

    rows: Rows
    rough: Floats  # The discriminant's exact scores.
    node: Rows  # Each row's place in the graph. Near copies share one.
    vectors: Floats  # One for each node.
    graph: Graph | None  # None when there are no rows.
    copies: Rows
    copies_rough: Floats
    complete: bool  # No row was left out.


def draw_up(
    lesson: Lesson,
    look: Look,
    discriminant: Floats,
    pool: Pool,
    rough: Floats,
    size: int,
    neighbours: int,
    among: Rows | None = None,
) -> Shortlist:
    """Shortlist `size` rows of the pool, or of its rows `among`, given the `rough` scores of all."""
    wanted = size + _SPARE
    while True:
        rows = best_rows(rough, wanted) if among is None else among[best_rows(rough[among], wanted)]
        vectors = pool.take(rows) if len(rows) else look.vectors[:0]
        copied = squared_distances(vectors, look.vectors).min(1) < lesson.radius
        if (~copied).sum() >= size or len(rows) < wanted or wanted >= _MOST_READ:
            break
        wanted = min(max(2 * wanted, int(copied.sum()) + size + _SPARE), _MOST_READ)

    centred = vectors - lesson.centre
    scores = centred @ discriminant
    order = np.lexsort((rows, -scores))
    listed, copies = order[~copied[order]][:size], order[copied[order]]

    lengths = np.linalg.norm(centred[listed], axis=1)
    directions = unit(centred[listed])
    similar = directions @ directions.T
    # |a - b|^2 < radius, from the products at hand.
    halves = lengths**2 / 2 - lesson.radius / 4
    first = leaders(similar * lengths * lengths[:, None] - halves > halves[:, None])
    nodes, node = np.unique(first, return_inverse=True)
    if len(nodes) < len(first):
        similar = similar[nodes][:, nodes]
    return Shortlist(
        rows[listed],
        scores[listed],
        node,
        vectors[listed[nodes]],
        Graph(directions[nodes], similar, neighbours) if len(nodes) else None,
        rows[copies],
        scores[copies],
        complete=len(listed) + len(copies) == len(rough if among is None else among),
    )


def every_nth(total: int, step: int) -> Rows:
    """One row of each `step`, at places that follow no period that the rows might have."""
    blocks = np.arange(total // step)
    return blocks * step + (blocks * 0.6180339887 % 1 * step).astype(np.intp)
