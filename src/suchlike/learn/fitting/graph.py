"""The neighbour graph of a shortlist. Photos that are alike should score alike."""

import numpy as np

from suchlike.learn.copies import unit
from suchlike.learn.discriminant import Floats
from suchlike.learn.pool import Rows, middle

NEIGHBOURS = 20
_SHARPNESS = 2.0  # A link weighs its cosine to this power.
# A link fades by this much over as many places as there are neighbours: the neighbour's place in
# the photo's own list, and the photo's place in the neighbour's. So a small class keeps to itself.
_FADE, _FADE_BACK = 0.5, 1.0
_STEP = 1.2  # How far a photo turns to its neighbours, against 1 for itself.
_SEEDS = 6.0  # Diffusion starts from about this many of the best photos.
_DIFFUSION = 0.975
_DIFFUSION_STEPS = 20
_DIFFUSION_FADE = 4.0


class NeighbourGraph:
    """Each of some unit vectors with its nearest others."""

    def __init__(self, nodes: Floats, neighbours: int) -> None:
        self.nodes = nodes
        self._rows = np.arange(len(nodes))[:, None]
        self._count = max(1, min(neighbours, len(nodes) - 1))
        places = np.arange(self._count, dtype=np.float32) / neighbours
        nearest, self.closeness = self._nearest(nodes)
        lists = np.full((len(nodes), len(nodes)), 2, np.float32)
        lists[self._rows, nearest] = places
        back = lists[nearest, self._rows]

        self.averaging = self._matrix(nearest, self.closeness, _FADE * places + _FADE_BACK * back)
        once = unit(nodes + _STEP * unit(self.averaging @ nodes))
        again = self._matrix(*self._nearest(once), _FADE * places)
        # Each node without what is its own alone.
        self.smoothed: Floats = unit(once + _STEP * unit(again @ once))

        # Diffusion travels far, so it takes only mutual links, and prefers the very nearest.
        mutual = np.maximum(back, places)
        links = self.closeness**3 * (mutual < 0.6) * np.exp(-_DIFFUSION_FADE * mutual)
        scale = 1 / np.sqrt(links.sum(1) + 1e-6)
        self._links = _DIFFUSION * links * scale[:, None] * scale[nearest]
        self.nearest = nearest

    @property
    def hubness(self) -> Floats:
        """How much closer than usual each photo is to its neighbours."""
        closeness: Floats = self.closeness[:, :10].mean(1)
        return closeness - middle(closeness)

    def diffused(self, likeness: Floats) -> Floats:
        """See Iscen et al., "Efficient Diffusion on Region Manifolds"."""
        places = np.argsort(np.argsort(-likeness)).astype(np.float32)
        seeds = np.maximum(likeness, 1e-3) ** 3 * np.exp(-places / _SEEDS)
        seeds /= seeds.sum()
        spread: Floats = seeds
        for _ in range(_DIFFUSION_STEPS):
            spread = seeds + np.einsum("ij,ij->i", self._links, spread[self.nearest])
        return spread

    def _nearest(self, nodes: Floats) -> tuple[Rows, Floats]:
        similar = nodes @ nodes.T
        np.fill_diagonal(similar, -2)
        nearest = np.argpartition(similar, -self._count)[:, -self._count :]
        nearest = nearest[self._rows, np.argsort(-similar[self._rows, nearest])]
        return nearest, np.maximum(similar[self._rows, nearest], 0)

    def _matrix(self, nearest: Rows, closeness: Floats, fading: Floats) -> Floats:
        """Each row gives the weighted mean of a photo's neighbours."""
        weights = closeness**_SHARPNESS * np.exp(-fading) + 1e-12
        matrix = np.zeros((len(nearest), len(nearest)), np.float32)
        matrix[self._rows, nearest] = weights / weights.sum(1, keepdims=True)
        return matrix
