"""A look's weights before the cut-off: from its examples, and then with the library's help."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting.graph import NeighbourGraph
from suchlike.learn.fitting.lens import Facet, Lens, Weights, chosen, scored
from suchlike.learn.fitting.looks import Look
from suchlike.learn.scorer import PictureVectors

# Each pair holds for one example and for very many.
_PARTS_SHARE = 0.45, 0.65
_SMOOTHING = 0.62, 0.68  # The share of a photo's neighbours in its score.
_HUBNESS = 0.14, 0.33  # A photo that is close to everything is less remarkable for a high score.
_PARTS_IN_GRAPH = 0.2
_PREFERENCE = 2.7  # A facet's odds grow with this power of how well examples find each other in it.
_FOUND_WORTH = 6.0  # In examples: what the photos found are worth together, beside one example.
_FOUND_FADE = 1.7
_FOUND_FOCUS = 2.0
_SEEDS_SMOOTHED = 0.43
_BY_NODES = 0.6  # Of the smoothing, the part that moves the vectors. The rest averages scores.
_DIFFUSED = 0.06
_LIKE_ONE = 0.6  # A match of a single example scores about this part of what that does.
_BEST_PART = 0.3  # Its share in an example, once the concept can tell which it is.
_EMPHASIS = 0.4, 2.0  # An example weighs 1 over its held-out lift, taken within these limits.
_REPULSION = 0.1  # How far very many negatives turn the concept away.
_STIFFNESS = 0.45  # The ridge of the regression that fits weights to the graph's scores.


@dataclass(frozen=True)
class Draft:
    """A concept is a direction in each facet. Its weights are its discriminant, and `extra`."""

    lens: Lens
    look: Look
    examples: Weights  # Centred, like all vectors here.
    summaries: Weights  # One vector for each example.
    emphasis: Floats  # Of each example.
    avoided: Weights  # What the negatives take off the examples' mean.
    found: Weights  # Of unit length: the mean of the library's photos that seem to match.
    extra: Weights

    @classmethod
    def of(
        cls, facets: list[Facet], look: Look, examples: PictureVectors, negatives: PictureVectors
    ) -> "Draft":
        """The plain mean of the examples, and of all their parts, whatever area each covers."""
        lens = Lens(facets, [1.0] * len(facets), [1.0] * len(facets))
        zeros = [np.zeros_like(facet.centre) for facet in facets]
        repulsion = _REPULSION / (len(negatives) + 2)
        avoided = [repulsion * stack.mean(1).sum(0) for stack in lens.centred(negatives)]
        centred, even = lens.centred(examples), np.ones(len(examples), np.float32)
        draft = cls(lens, look, centred, [s.mean(1) for s in centred], even, avoided, zeros, zeros)
        return draft if len(facets) == 1 else replace(draft, lens=draft._balanced())

    def _balanced(self) -> Lens:
        """Parts count for more where they are what the examples have in common."""
        odds = 1.0
        if self.look.several:
            whole, parts = (
                max(float(np.average(lift, weights=self.look.weights)), 0.3)
                for lift in self._lifts(self.lens.discriminants(self._held_out_concepts()))
            )
            odds = (parts / whole) ** _PREFERENCE
        usual = self.between(_PARTS_SHARE), _PARTS_IN_GRAPH
        share, in_graph = (odds * part / (odds * part + 1 - part) for part in usual)
        return Lens(self.lens.facets, (1 - share, share), (1 - in_graph, in_graph))

    def _lifts(self, weights: Weights) -> list[Floats]:
        each = zip(self.lens.facets, self.examples, weights, strict=True)
        return [scored([stack], [rows]) - facet.chance(rows[0]) for facet, stack, rows in each]

    def between(self, pair: tuple[float, float]) -> float:
        return pair[1] + (pair[0] - pair[1]) / self.look.count

    def _concepts(self, shares: Floats) -> list[Floats]:
        """For examples weighed by `shares`, or by each of its rows."""
        worth = _FOUND_WORTH / self.look.count**_FOUND_FADE
        shares = shares * self.emphasis
        shares = shares / np.maximum(shares.sum(-1, keepdims=True), 1e-9)
        each = zip(self.summaries, self.avoided, self.found, strict=True)
        return [unit(shares @ rows - off) + worth * found for rows, off, found in each]

    def _held_out_concepts(self) -> list[Floats]:
        return self._concepts(self.look.pairs)

    @cached_property
    def concept(self) -> list[Floats]:
        return self._concepts(self.look.weights)

    @cached_property
    def weights(self) -> list[Floats]:
        return self._with_extra(self.concept)

    @cached_property
    def held_out(self) -> Floats:
        """Each example's score, had it and its burst not been given."""
        return scored(self.examples, self._with_extra(self._held_out_concepts()))

    @cached_property
    def plain(self) -> "Draft":
        """Without what was learned from the library's photos."""
        zeros = [np.zeros_like(each) for each in self.found]
        return replace(self, found=zeros, extra=zeros)

    @cached_property
    def lifts(self) -> tuple[float, float]:
        """The examples' usual score less `chance`: their own, and that to expect of a new match."""
        weights = self.weights
        chance = self.lens.chance(weights)
        own = max(self.look.usual(scored(self.examples, weights)) - chance, 1e-3)
        new = self.look.usual(self.held_out) - chance if self.look.several else _LIKE_ONE * own
        return own, max(new, 0.1 * own)

    def _with_extra(self, concept: Weights) -> list[Floats]:
        pairs = zip(self.lens.discriminants(concept), self.extra, strict=True)
        return [weights + extra for weights, extra in pairs]

    def _focused(self) -> "Draft":
        """Lean on each example's best part, and on the examples that the others find least."""
        if not self.look.several:
            return self
        weights = self.weights
        lifts = (self.held_out - self.lens.chance(weights)) / self.lifts[1]
        pairs = zip(self.summaries, chosen(self.examples, weights), strict=True)
        summaries = [mean + _BEST_PART * (best - mean) for mean, best in pairs]
        return replace(self, summaries=summaries, emphasis=1 / np.clip(lifts, *_EMPHASIS))

    def refined(self, listed: Weights, neighbours: int) -> tuple["Draft", NeighbourGraph]:
        """Learn from a shortlist's graph, and put what it shows into the weights.

        So the gain reaches every photo, be it in the list, further down, or yet to come.
        """
        lens, best = self.lens, chosen(listed, self.weights)
        nodes = lens.nodes(best)
        graph = NeighbourGraph(nodes, neighbours)
        likeness = (nodes + _SEEDS_SMOOTHED * (graph.smoothed - nodes)) @ lens.probe(self.concept)
        diffused = graph.diffused(likeness)
        belief = unit(diffused * np.maximum(likeness, 1e-3) ** _FOUND_FOCUS)
        grown = replace(self, found=[unit(belief @ vectors) for vectors in best])._focused()

        concept, weights = grown.concept, grown.weights
        best = chosen(listed, weights)
        own = lens.cosines(best, concept)
        around = graph.averaging @ own
        around += _BY_NODES * (graph.smoothed @ lens.probe(concept) - around)
        wanted = own + self.between(_SMOOTHING) * (around - own)
        wanted -= self.between(_HUBNESS) * graph.hubness
        wanted += _DIFFUSED / self.look.count**1.5 * np.log1p(100 * diffused)

        scores = scored(listed, weights)
        wanted = scores.mean() + (wanted - wanted.mean()) * scores.std() / (wanted.std() + 1e-9)
        return replace(grown, extra=regressed(lens, best, wanted - scores, _STIFFNESS)), graph


def regressed(lens: Lens, best: Weights, wanted: Floats, ridge: float | Floats) -> list[Floats]:
    """Weights in each facet whose products with the `best` vectors add up to about `wanted`."""
    scaled = [
        rows / facet.background.variance for facet, rows in zip(lens.facets, best, strict=True)
    ]
    products = np.asarray(sum(ours @ rows.T for ours, rows in zip(scaled, best, strict=True)))
    products.flat[:: len(products) + 1] += ridge
    solved = np.linalg.solve(products, wanted.astype(np.float32))
    return [solved @ rows for rows in scaled]
