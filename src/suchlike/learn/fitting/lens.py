"""How one look compares pictures: as wholes and by their best parts, each de-correlated."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Decorrelator, Floats
from suchlike.learn.scorer import PictureVectors

# The best of a picture's parts scores this many standard deviations above their mean, by chance.
_BEST_BY_CHANCE = 1.0

Weights = Sequence[Floats]  # One vector for each facet, or one array of them.


@dataclass(frozen=True)
class Facet:
    """One space of vectors. A picture has one in that of wholes, and several in that of parts."""

    background: Decorrelator
    centre: Floats  # Where the photos that do not match lie, on the whole.
    ridge: float
    graph_ridge: float  # Neighbours are found with less de-correlation than scores.
    of_parts: bool = False

    def centred(self, pictures: PictureVectors) -> Floats:
        """Shape (pictures, vectors a picture, d)."""
        if self.of_parts:
            assert pictures.parts is not None
            return pictures.parts - self.centre
        return pictures.whole[:, None] - self.centre

    def directions(self, centred: Floats, *, for_graph: bool = False) -> Floats:
        """Whitened and of unit length, so that their products are cosines."""
        ridge = self.graph_ridge if for_graph else self.ridge
        return unit(self.background.damped(centred, ridge, 0.5))

    def discriminant(self, differences: Floats) -> Floats:
        """Weights under which the background's vectors have a standard deviation of 1."""
        weights = unit(self.background.damped(differences, self.ridge, 1))
        scaled: Floats = weights / self.background.deviation(weights)[..., None]
        return scaled

    def chance(self, weights: Floats) -> float:
        """What a picture without the thing scores."""
        return _BEST_BY_CHANCE * float(self.background.deviation(weights)) * self.of_parts


@dataclass(frozen=True)
class Lens:
    """Facets, and the share of each in a score and in finding a picture's neighbours."""

    facets: Sequence[Facet]
    shares: Sequence[float]
    graph_shares: Sequence[float]

    def centred(self, pictures: PictureVectors) -> list[Floats]:
        return [facet.centred(pictures) for facet in self.facets]

    def discriminants(self, differences: Weights) -> list[Floats]:
        each = zip(self.facets, self.shares, differences, strict=True)
        return [share * facet.discriminant(difference) for facet, share, difference in each]

    def chance(self, weights: Weights) -> float:
        return sum(facet.chance(each) for facet, each in zip(self.facets, weights, strict=True))

    def cosines(self, chosen: Weights, differences: Weights) -> Floats:
        """Of each picture to a concept."""
        each = zip(self.facets, self.shares, chosen, differences, strict=True)
        terms = [share * f.directions(ours) @ f.directions(its) for f, share, ours, its in each]
        return np.asarray(sum(terms))

    def nodes(self, chosen: Weights) -> Floats:
        """One unit vector for each picture, whose products say which are neighbours."""
        return self._joined(chosen, [share**0.5 for share in self.graph_shares])

    def probe(self, differences: Weights) -> Floats:
        """A concept, such that its product with a node weighs the facets as a score does."""
        pairs = zip(self.shares, self.graph_shares, strict=True)
        return self._joined(differences, [share / in_graph**0.5 for share, in_graph in pairs])

    def _joined(self, vectors: Weights, scales: Sequence[float]) -> Floats:
        each = zip(self.facets, scales, vectors, strict=True)
        return np.hstack([scale * f.directions(ours, for_graph=True) for f, scale, ours in each])


def chosen(centred: Weights, weights: Weights) -> list[Floats]:
    """In each facet, each picture's best vector. `weights` are for all, or a row for each."""
    return [
        stack[np.arange(len(stack)), (stack @ each[..., None])[..., 0].argmax(1)]
        for stack, each in zip(centred, weights, strict=True)
    ]


def scored(centred: Weights, weights: Weights) -> Floats:
    """The sum over the facets of each picture's best score."""
    pairs = zip(centred, weights, strict=True)
    return np.asarray(sum((stack @ each[..., None])[..., 0].max(1) for stack, each in pairs))
