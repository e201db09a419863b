"""The neighbour graph of a shortlist, and the scores that it gives to a look."""

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.looks import Look, SortedExamples
from suchlike.learn.pool import Rows, middle

NEIGHBOURS = 20
_DIFFUSION = 0.97
_DIFFUSION_STEPS = 30


class NeighbourGraph:
    """Each of some unit vectors with its nearest others. `similar` holds all their products."""

    def __init__(self, directions: Floats, similar: Floats, neighbours: int) -> None:
        self.directions = directions
        self._rows = np.arange(len(directions))[:, None]
        self._count = max(1, min(neighbours, len(directions) - 1))
        self.nearest, self.closeness = self._nearest(similar)
        # Cubing lets a small class keep to itself, although it has fewer members than neighbours.
        self.weights = self.closeness**3

        self._smoothed = self._smooth(directions, self.nearest, self.weights)
        nearest, closeness = self._nearest(self._smoothed @ self._smoothed.T)
        self._smoother = self._smooth(self._smoothed, nearest, closeness**3)

        # Diffusion travels far, so it takes only mutual links, and prefers the very nearest.
        reach = min(self._count, max(1, round(0.6 * neighbours)))
        self._inner = self.nearest[:, :reach]
        back = self._inner[self._inner] == self._rows[:, :, None]
        place = np.maximum(back.argmax(2), np.arange(reach)).astype(np.float32)
        links = self.weights[:, :reach] * back.any(2) * np.exp(-4 * place / neighbours)
        scale = 1 / np.sqrt(links.sum(1) + 1e-6)
        self._links = _DIFFUSION * links * scale[:, None] * scale[self._inner]

    def score(self, lesson: SortedExamples, look: Look, discriminant: Floats) -> Floats:
        """How well each photo fits `look`, on about the scale of a cosine.

        One example says little of what varies, so the graph leads the way. With more, their mean
        does, and the graph only takes the noise out of each photo.
        """
        mean = look.weights @ lesson.directions(look.vectors) / look.count
        likeness = self.directions @ mean

        diffused = self._diffuse(likeness)
        found = unit((diffused * np.maximum(likeness, 0) ** 2) @ self.directions)
        expanded = unit(mean * look.count / 3 + found)
        followed = (self._smoothed @ expanded + self.directions @ expanded) / 2
        followed += 0.2 * np.log1p(100 * diffused)

        decorrelated = self.directions @ unit(discriminant)
        around = (decorrelated[self.nearest] * self.weights).sum(1) / (self.weights.sum(1) + 1e-6)
        # A photo that is close to everything is less remarkable for being close to the examples.
        hubness = self.closeness[:, :10].mean(1)
        smoothed = 0.4 * (self._smoother @ unit(mean)) + 0.3 * (decorrelated + around)
        smoothed -= 0.35 * (hubness - middle(hubness))

        share = look.count**-1.5
        scores: Floats = (share * followed + (1 - share) * smoothed) / (1 + share)
        return scores

    @property
    def steadied(self) -> Floats:
        """Between each photo and its neighbourhood."""
        steadied: Floats = (self.directions + self._smoothed) / 2
        return steadied

    def _diffuse(self, likeness: Floats) -> Floats:
        """See Iscen et al., "Efficient Diffusion on Region Manifolds"."""
        places = np.argsort(np.argsort(-likeness)).astype(np.float32)
        seeds = np.maximum(likeness, 1e-3) ** 3 * np.exp(-places / 4) * (places < 40)
        seeds /= seeds.sum()
        spread: Floats = seeds
        for _ in range(_DIFFUSION_STEPS):
            spread = seeds + np.einsum("ij,ij->i", self._links, spread[self._inner])
        return spread

    def _nearest(self, similar: Floats) -> tuple[Rows, Floats]:
        np.fill_diagonal(similar, -2)
        nearest = np.argpartition(similar, -self._count)[:, -self._count :]
        nearest = nearest[self._rows, np.argsort(-similar[self._rows, nearest])]
        return nearest, np.maximum(similar[self._rows, nearest], 0)

    def _smooth(self, vectors: Floats, nearest: Rows, weights: Floats) -> Floats:
        """Turn each vector half way to its neighbours, which takes off what is its own alone."""
        matrix = np.zeros((len(vectors), len(vectors)), np.float32)
        matrix[self._rows, nearest] = weights
        return unit(vectors + unit(matrix @ vectors))
