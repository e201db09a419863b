"""Groups of like photos, with no number to choose: the communities of the neighbour graph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from suchlike.learn.copies import unit
from suchlike.learn.neighbours.search import (
    Directions,
    Floats32,
    Neighbours,
    bursts,
    gather,
    links_of,
    nearest,
    rows_by_label,
    unique_pairs,
    within_reach,
)
from suchlike.learn.pool import PartsPool, Rows, in_pieces
from suchlike.progress import OnProgress, silent

NEIGHBOURS = 10
_ONE_WAY = 0.1  # What a link counts for while only one of its two photos chose the other.
_RESOLUTION = 4  # How many times more links than by chance two groups need, to become one.
# Chance is reckoned as among at least `_FEW` photos, or a whole subject would be no more than
# chance. Past `_MANY` it falls with the root of their number, or a stray link would join subjects.
_FEW, _MANY = 200, 2000
_ROUNDS = 24
_ONE_SUBJECT = 0.8  # The cosine between the centres of two groups that are joined.
_LEAST_PHOTOS = 3
_LEAST_FIT = 0.45  # Of a photo to the rest of its group: by its best part, its whole and its links.
_AT_ONCE = 1024  # Photos whose parts are in memory.


@dataclass(frozen=True)
class Parts:
    """The parts of the photos to be grouped, which are these `rows` of `pool`."""

    pool: PartsPool
    rows: Rows
    mean: Floats32

    def fit(self, members: Rows, otherwise: Floats32) -> Floats32:
        """How near each member's best part is to what the others show.

        A snapshot of a room may lie near the sofas as a whole, and yet hold no sofa.
        """
        rows, fit = self.rows[members], otherwise.copy()
        pieces = in_pieces(np.flatnonzero(self.pool.present[rows]), _AT_ONCE)
        shown = None
        for piece in pieces:
            parts = self.pool.take(rows[piece]) - self.mean
            own = unit(parts.mean(1))
            if shown is None:  # So many photos say enough about the rest.
                shown = own.sum(0)
            others = unit(shown - own * (piece is pieces[0]))
            lengths = np.sqrt(np.vecdot(parts, parts)).clip(1e-20)
            fit[piece] = (np.vecdot(parts, others[:, None]) / lengths).max(1)
        return fit


def groups_of(
    directions: Directions,
    parts: Parts | None = None,
    threads: int = 1,
    progress: OnProgress = silent,
) -> list[Rows]:
    """Each group's rows, most typical first. A row that fits nowhere is in none.

    A burst counts as one photo, or it would use up its members' neighbours and become a group. Its
    other shots come after all the leaders.
    """
    leader_of = np.arange(len(directions))
    for burst in bursts(directions, NEIGHBOURS, threads, progress):
        leader_of[burst] = burst[0]
    leaders, leader_of = np.unique(leader_of, return_inverse=True)
    if len(leaders) < len(directions):
        directions = directions.where(leaders)
    neighbours = nearest(directions, NEIGHBOURS, threads, progress)

    graph = _graph(neighbours)
    labels = _rejoined(_communities(graph), graph, directions)
    count = int(labels.max()) + 1
    weights = neighbours.cosines.clip(0) ** 2
    at_home = (weights * (labels[neighbours.rows] == labels[:, None])).sum(1)
    at_home /= weights.sum(1).clip(1e-20)
    fit = np.zeros(len(labels))
    for rows in rows_by_label(labels, count):
        vectors = directions[rows]
        whole = np.vecdot(vectors, unit(vectors.sum(0) - vectors))
        best = parts.fit(leaders[rows], whole) if parts else whole
        fit[rows] = (2 * best + whole + at_home[rows]) / 4
    labels[fit < _LEAST_FIT] = -1
    sizes = np.bincount(labels[labels >= 0], minlength=count)

    fit = fit[leader_of]
    fit[leaders] += 2
    return [
        rows[np.argsort(-fit[rows], kind="stable")]
        for rows, size in zip(rows_by_label(labels[leader_of], count), sizes, strict=True)
        if size >= _LEAST_PHOTOS
    ]


def _graph(neighbours: Neighbours) -> sparse.csr_array:
    size, count = neighbours.rows.shape
    weights = neighbours.cosines.clip(0).ravel() ** 2
    starts = np.arange(size + 1) * count
    chosen = sparse.csr_array((weights, neighbours.rows.flatten(), starts), (size, size))
    return sparse.csr_array(chosen.minimum(chosen.T) + _ONE_WAY * (chosen + chosen.T))


def _communities(graph: sparse.csr_array) -> Rows:
    """Louvain's method (Blondel et al., 2008): move nodes, merge each community, and repeat.

    NetworkX's moves one node at a time, in Python, and takes 15 times as long.
    """
    labels = np.arange(graph.shape[0])
    size = np.clip(len(labels), _FEW, np.sqrt(_MANY * max(len(labels), _MANY)))
    chance = _RESOLUTION / (size * (graph.sum() / len(labels) or 1))
    random = np.random.default_rng(0)
    while True:
        names, moved = np.unique(_moved(graph, chance, random), return_inverse=True)
        labels = moved[labels]
        if len(names) == len(moved):
            return labels
        members = _membership(moved)
        graph = sparse.csr_array(members.T @ graph @ members)[: len(names), : len(names)]


def _moved(graph: sparse.csr_array, chance: float, random: np.random.Generator) -> Rows:
    """Each node's community, once none gains by moving to a neighbour's."""
    size = graph.shape[0]
    labels, degrees = np.arange(size), graph.sum(1)
    between = sparse.csr_array(graph - sparse.diags_array(graph.diagonal()))
    unsettled = np.arange(size)
    for _ in range(_ROUNDS):
        links = sparse.coo_array(between[unsettled] @ _membership(labels))
        nodes, targets = unsettled[links.coords[0]], links.coords[1]
        volumes, own = np.bincount(labels, degrees, size), targets == labels[nodes]
        gains = links.data - chance * degrees[nodes] * (volumes[targets] - own * degrees[nodes])
        staying = -chance * degrees * (volumes[labels] - degrees)
        staying[nodes[own]] = gains[own]
        best = staying.copy()
        np.maximum.at(best, nodes, gains)
        moves = (gains == best[nodes]) & (gains > staying[nodes] + 1e-6)
        if not moves.any():
            break
        stirred = np.zeros(size, np.bool_)
        stirred[nodes[moves]] = True
        moves &= (random.random(size) < 0.5)[nodes]  # If all moved at once, pairs would swap.
        labels[nodes[moves]] = targets[moves]
        stirred[between[nodes[moves]].indices] = True
        unsettled = np.flatnonzero(stirred)  # Those that want to move, or have seen a neighbour go.
    return labels


def _rejoined(labels: Rows, graph: sparse.csr_array, directions: Directions) -> Rows:
    """Modularity cuts a large subject into pieces, which their centres give away."""
    members = rows_by_label(labels, labels.max() + 1)
    centres = unit(np.array([directions[rows].sum(0) for rows in members]))
    pairs = unique_pairs(labels[np.transpose(graph.nonzero())])
    largest_first = np.argsort(-np.bincount(labels), kind="stable").tolist()
    names = np.arange(len(members))
    for pieces in gather(largest_first, links_of(pairs), within_reach(centres, _ONE_SUBJECT)):
        names[pieces] = pieces[0]
    return names[labels]


def _membership(labels: Rows) -> sparse.csr_array:
    size = len(labels)
    return sparse.csr_array((np.ones(size, np.float32), labels, np.arange(size + 1)), (size, size))
