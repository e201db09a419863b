"""The candidates, each linked to its nearest. Any picture can be placed among them.

Likenesses run on another scale in every domain. Who is whose neighbour does not, and a random walk
along the links fills a class of any size before it leaks into the next.
"""

from dataclasses import dataclass, replace

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.scoring.views import Rowwise, Views, sameness

_NEIGHBOURS = 14
_OF_PART = 0.3  # Its share in a likeness, beside the whole picture's.
_ONE_SIDED = 0.1  # The worth of a link that only one of its ends has chosen.
_LEAK = 0.01  # Of a node's links. A picture that is like nothing learns nothing from them.
_MARK_STEPS = 3


@dataclass(frozen=True)
class Placed(Rowwise):
    part: Floats  # The one that is most like the thing.
    of_wholes: Floats  # (pictures, nodes): likenesses, and 0 for the picture itself or its burst.
    of_parts: Floats
    links: Floats  # (pictures, nodes): they sum to about 1.
    degree: Floats  # What they summed to before.
    nearest: Floats  # (pictures, 4): the likeness of the first, second, fifth and last neighbour.


@dataclass(frozen=True)
class Graph:
    chooser: Floats  # A picture's part is chosen by its product with this.
    whole: Floats  # (nodes, d)
    part: Floats
    bars: Floats  # The likeness of each node's last neighbour.
    neighbours: int

    @classmethod
    def of(cls, nodes: Views, chooser: Floats, neighbours: int | None) -> tuple["Graph", Placed]:
        count = neighbours or min(_NEIGHBOURS, len(nodes) // 5 + 1)
        graph = cls(chooser, nodes.whole, nodes.part(chooser), np.zeros(0, np.float32), count)
        placed = graph._placed(graph.whole, graph.part, None)
        return replace(graph, bars=placed.nearest[:, -1].copy()), placed

    def place(self, views: Views) -> Placed:
        return self._placed(views.whole, views.part(self.chooser), self.bars)

    def _placed(self, whole: Floats, part: Floats, bars: Floats | None) -> Placed:
        """Without `bars`, these are the nodes themselves."""
        of_wholes, of_parts = whole @ self.whole.T, part @ self.part.T
        other = 1 - sameness(of_wholes)
        of_wholes *= other
        of_parts *= other
        likeness = joint(of_wholes, of_parts)
        nearest = np.zeros((len(whole), 4), np.float32)
        if len(self.whole):
            places = np.array([0, 1, 4, self.neighbours]).clip(0, len(self.whole) - 1)
            nearest = np.sort(likeness)[:, -1 - places]
        bars = nearest[:, -1] if bars is None else bars
        ours, theirs = (np.maximum(likeness - bar, 0) for bar in (nearest[:, -1:], bars))
        links = (np.minimum(ours, theirs) + _ONE_SIDED * (ours + theirs)) * other
        degree = links.sum(1) + _LEAK
        return Placed(whole, part, of_wholes, of_parts, links / degree[:, None], degree, nearest)


@dataclass(frozen=True)
class Marks:
    """A few pictures, with which any other is compared."""

    whole: Floats
    part: Floats
    walks: Floats  # (marks, nodes): where a short walk from each ends.

    @classmethod
    def of(cls, pictures: Placed, nodes: Placed) -> "Marks":
        return cls(pictures.whole, pictures.part, walked(nodes, pictures.links, _MARK_STEPS))

    def kernels(self, pictures: Placed) -> Floats:
        """Shape (3, pictures, marks): the likeness of wholes, of parts, and in the graph."""
        reached = pictures.links @ self.walks.T
        of_graph = reached / (reached + 1)
        return np.stack([pictures.whole @ self.whole.T, pictures.part @ self.part.T, of_graph])


def joint(of_wholes: Floats, of_parts: Floats) -> Floats:
    return (1 - _OF_PART) * of_wholes + _OF_PART * of_parts


def walked(nodes: Placed, starts: Floats, steps: int) -> Floats:
    """For each row of `starts`, how densely a walk from there covers each node.

    That is about 1 within a cluster that the walk has filled, and about 0 outside.
    """
    density = starts / nodes.degree
    for _ in range(steps):
        density = density @ nodes.links.T
    usual = (density * density) @ nodes.degree / (density @ nodes.degree + 1e-12)
    return np.asarray(density / (usual[..., None] + 1e-12), np.float32)


def cuts(nodes: Placed, scores: Floats) -> Floats:
    """Down a ranking by `scores`: the share of the links that ending there would cut."""
    order = np.argsort(-scores, kind="stable")
    upwards = np.vecdot(nodes.links, (scores > scores[:, None]).astype(np.float32))
    kept = np.cumsum(nodes.degree[order])
    cut = np.cumsum((nodes.degree * (nodes.links.sum(1) - 2 * upwards))[order])
    smaller = np.minimum(kept, nodes.degree.sum() - kept)
    return np.asarray((cut.clip(0) + 0.1) / (smaller + 0.1), np.float32).clip(0, 1)
