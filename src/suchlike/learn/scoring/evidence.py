"""What the network is told about each picture. No coordinate of any vector is among it.

A picture is described by its likeness to the examples, the graph and the keys, and by no other.
"""

from dataclasses import dataclass

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.scoring.anchors import moments
from suchlike.learn.scoring.expansion import Expansion
from suchlike.learn.scoring.graph import Graph, Placed, cuts, joint
from suchlike.learn.scoring.keys import Keys
from suchlike.learn.scoring.likeness import OF_EXAMPLES, WORDS, Probes
from suchlike.learn.scoring.network import Nodes
from suchlike.learn.scoring.views import Views


@dataclass(frozen=True)
class Ranking:
    """A first order of the pictures, which chooses the anchors."""

    weights: Floats  # Of the likenesses to the examples.
    expansion: Expansion

    def scores(self, likenesses: Floats, placed: Placed) -> Floats:
        near = placed.links @ self.expansion.scores.sum(1) * self.weights.sum()
        reach = self.expansion.reach(placed)[:, 2]
        return np.asarray(likenesses @ self.weights + near / 2 + reach)


@dataclass(frozen=True)
class Evidence:
    probes: Probes
    graph: Graph
    ranking: Ranking
    keys: Keys
    ladder: Floats  # See `ladder_of`.
    scales: Floats  # (4, columns): the mean, the spread, the examples' level and the best photos'.
    context: Floats  # What is the same for every picture.

    def nodes(self, views: Views, placed: Placed, new: Floats | float = 0.0) -> Nodes:
        kernels, likenesses = self.keys.marks.kernels(placed), self.probes.likenesses(views)
        columns = columns_of(likenesses, placed, kernels, self.ranking, self.keys)
        return Nodes(self.features(views.facts, placed, columns, new, 0.0), kernels)

    def features(
        self,
        facts: Floats,
        placed: Placed,
        columns: Floats,
        new: Floats | float,
        example: Floats | float,
    ) -> Floats:
        mean, spread, *levels = self.scales
        above = columns - mean
        shares = [2 * (above / level).clip(-1, 2) for level in levels]
        scores = self.ranking.scores(columns[:, : len(self.ranking.weights)], placed)
        rank, *cut = (np.interp(scores, self.ladder[0], row) for row in self.ladder[1:])
        # How many photos are nearer than any example: none, for a picture of the very same thing.
        nearer = (25 * (joint(placed.of_wholes, placed.of_parts) - columns[:, -1:])).clip(0, 1)
        own = np.broadcast_arrays(
            *(new, example, rank / 3 - 1, (rank - self.ladder[1, 0]) / 3 + 1, *cut),
            *(np.log1p(nearer.sum(1)) / 1.5 - 2, np.log(placed.degree + 0.05)),
            4 * placed.links @ self.graph.bars - 1,
        )
        reach = self.ranking.expansion.reach(placed)
        of_graph = 4 * placed.nearest - 1.5, reach / 1.5 + 1, np.exp(reach.clip(max=1))
        context = np.broadcast_to(self.context, (len(facts), len(self.context)))
        each = 3 * columns, np.arcsinh(above / spread) / 1.5, *shares, np.transpose(own)
        return np.hstack([*each, *of_graph, facts[:, 1:], context], dtype=np.float32)


def columns_of(
    likenesses: Floats, placed: Placed, kernels: Floats, ranking: Ranking, keys: Keys
) -> Floats:
    """Every likeness: to the examples, to the best photos and to the keys."""
    return np.hstack([likenesses, ranking.expansion.likenesses(placed), keys.likenesses(kernels)])


def weights_of(likenesses: Floats, counts: Floats, examples: int, words: bool) -> Floats:
    """They add up some of the likenesses, each in its standard deviations."""
    weights = np.zeros(likenesses.shape[1], np.float32)
    weights[OF_EXAMPLES], weights[WORDS] = bool(examples) / len(OF_EXAMPLES), 1.5 * words
    return np.asarray(weights / moments(likenesses, counts)[1], np.float32)


def ladder_of(nodes: Placed, scores: Floats, counts: Floats) -> Floats:
    """Shape (5, nodes + 1): their scores, rising, and for each the logarithm of its rank.

    The other rows say how many links a line would cut: there, and at best above and below.
    """
    order = np.argsort(-scores, kind="stable")
    ranks = np.log1p(np.concatenate([[0.0], np.cumsum(counts[order])]))
    here = 4 * np.sqrt(np.append(cuts(nodes, scores), [1.0])) - 2
    above, below = np.minimum.accumulate(here), np.minimum.accumulate(here[::-1])[::-1]
    rungs = np.append(scores[order], scores.min(initial=0) - 1e-3)
    return np.stack([rungs, ranks, here, above, below])[:, ::-1]


def scales_of(of_anchors: Floats, weights: Floats, of_examples: Floats, given: Floats) -> Floats:
    mean, spread = moments(of_anchors, weights)
    # One example, left out, is like nothing: it sets no level.
    level = given @ of_examples / given.sum() - mean if given.sum() > 1.5 else mean + 1e3
    best = np.sort(of_anchors, 0)[-3:].mean(0) - mean if len(of_anchors) else mean + 1e3
    return np.array([mean, spread, np.maximum(level, 0.02), np.maximum(best, 0.02)], np.float32)
