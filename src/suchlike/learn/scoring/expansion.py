"""What the best photos add to the examples: the paper's query expansion, and walks in the graph."""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.scoring.anchors import moments
from suchlike.learn.scoring.graph import Placed, walked
from suchlike.learn.scoring.views import Views

_STEPS = 1, 3, 8, 24  # Each walk goes on from the last.
_SEEDS = 5  # Walks start from about so many of the best nodes, and from the examples.


@dataclass(frozen=True)
class Expansion:
    found: Floats  # (nodes, 2): weights of those that seem to match, by rank and by a walk.
    scores: Floats  # (nodes, 2): as they are, and as their neighbourhoods have them.
    walks: Floats  # (nodes, walks)

    @classmethod
    def of(cls, nodes: Placed, scores: Floats, weights: Floats, given: Floats) -> "Expansion":
        """`given` has the examples' links to each node."""
        near = nodes.links @ scores
        around = nodes.links @ near
        smooth = scores + near + nodes.links @ around
        starts, walks = np.exp(-_ranks(smooth, weights) / _SEEDS) + given, []
        for steps in _STEPS:
            walks.append(walked(nodes, starts, steps))
            starts = walks[-1] * nodes.degree
        reached = walks[1] * nodes.degree
        found = _found(smooth, weights), reached / max(reached.sum(), 1e-6)
        return cls(np.stack(found, 1), np.stack([scores, around], 1), np.stack(walks, 1))

    def likenesses(self, pictures: Placed) -> Floats:
        """Shape (pictures, 6). The last two are the scores of the neighbours, near and farther."""
        to_found = (1.5 * each @ self.found for each in (pictures.of_wholes, pictures.of_parts))
        return np.hstack([*to_found, pictures.links @ self.scores])

    def reach(self, pictures: Placed) -> Floats:
        """For each walk, the logarithm of how densely it covers the picture's place."""
        return np.asarray(np.log(pictures.links @ self.walks + 0.05))


def expanded(views: Views, first: Floats, weights: Floats, part: Floats, count: float) -> Floats:
    """The `first` scores, and the likeness of each picture to the other best ones."""
    found = _found(first, weights)
    spaces = views.whole, views.part(chooser_of(views, first, weights, part, count))
    columns = np.stack([each @ (found @ each) - found for each in spaces], 1)
    return np.asarray(first + columns @ (0.5 / moments(columns, weights)[1]) / max(count, 1) ** 0.5)


def chooser_of(views: Views, scores: Floats, weights: Floats, part: Floats, count: float) -> Floats:
    """The `part` of so many examples, turned to what the best pictures share."""
    if not part.size:
        return part
    trust, found = np.float32(1.5 / max(count, 1) ** 0.5), _found(scores, weights)
    best = np.flatnonzero(found > 1e-3)
    among, found = views[best], found[best]
    chooser = part + trust * unit(found @ among.parts.mean(1))
    for _ in range(2):
        chooser = part + trust * unit(found @ among.part(chooser))
    return np.asarray(chooser)


def _ranks(scores: Floats, weights: Floats) -> Floats:
    order, ranks = np.argsort(-scores, kind="stable"), np.zeros_like(weights)
    ranks[order] = np.cumsum(weights[order])
    return ranks


def _found(scores: Floats, weights: Floats) -> Floats:
    """How far each picture joins the examples."""
    ranks = _ranks(scores, weights).clip(0, 600)
    found = (np.exp(-ranks / 10) + 0.2 * np.exp(-ranks / 50)) * weights * (ranks < 600)
    return np.asarray(found / max(found.sum(), 1e-6))
