"""What the best photos for some words have in common, among the library's own parts.

Words miss a bottle at the edge of a table, since the photo is about something else. But that
bottle has a part of its own, which is like those of the photos that the words did find.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from suchlike.learn.discriminant import Decorrelator
from suchlike.learn.pool import PartsPool, best_rows, middle
from suchlike.learn.words.picture_map import Floats

_BEST = 120
_FADING = 80  # A photo's weight falls by e over this many places.
_RIDGE = 10
_WORTH = 0.022  # In cosines, of one standard deviation of the best part's score.
_TRUSTED = (4, 20)  # With so few photos in effect it counts for nothing, and with so many in full.
_SAMPLE = 1000  # Rows that tell the usual score.
_HELPED = 3000  # In a larger library, only the best by words have their parts read.


@dataclass(frozen=True)
class SharedLook:
    """Takes from a picture's cosine as much as its best part falls short of the best photos'.

    It never adds. So a photo that the words fit exactly, as a sentence may, is not overtaken by
    one that is merely more typical.
    """

    weights: Floats
    enough: float  # The best part's score from which nothing is taken.
    least: float  # A picture with a lower cosine does not have its parts read.
    # Such a picture, or one without parts, loses less the nearer it is to the best photos.
    usual: float
    usual_loss: float
    best: float

    def applied(self, cosines: Floats, parts: PartsPool | None) -> Floats:
        losses = np.interp(cosines, (self.usual, self.best), (self.usual_loss, 0))
        if parts is not None:
            rows = np.flatnonzero(parts.present & (cosines >= self.least))
            found = parts.best(self.weights[:, None], rows)[:, 0]
            losses[rows] = np.maximum(self.enough - found, 0)
        return cosines - losses.astype(np.float32)


def shared_look(
    cosines: Floats, read: NDArray[np.bool_], parts: PartsPool, spread: Decorrelator
) -> SharedLook | None:
    """None where too few photos stand out. `spread` is that of the parts."""
    usable = np.flatnonzero(read & parts.present)
    rows = usable[best_rows(cosines[usable], _BEST)]
    if len(rows) <= _TRUSTED[0]:
        return None
    usual = middle(cosines)
    half_way = (usual + cosines[rows[:3]].mean()) / 2
    rows = rows[cosines[rows] > half_way]
    shares = (cosines[rows] - half_way) * np.exp(-np.arange(len(rows)) / _FADING)
    shares /= shares.sum()
    if not (len(rows) and (trust := np.interp(1 / (shares @ shares), _TRUSTED, (0, 1)))):
        return None

    own = parts.take(rows)
    weights = spread.solve_once(shares @ own.mean(1) - spread.mean, _RIDGE)
    chosen = own[np.arange(len(rows)), (own @ weights).argmax(1)]
    weights = spread.solve_once(shares @ chosen - spread.mean, _RIDGE).astype(np.float32)

    present = np.flatnonzero(parts.present)
    sample = present[:: len(present) // _SAMPLE + 1]
    found = parts.best(weights[:, None], sample)[:, 0]
    best = float(shares @ cosines[rows])
    # Where the thing fills the library, the best photos differ from the rest only by chance.
    scale = np.float32(trust * min(_WORTH, (best - usual) / 2) / max(found.std(), 1e-12))
    enough = float(scale * (shares @ (own @ weights).max(1)))
    least = float(cosines[best_rows(cosines, _HELPED)[-1]]) if len(cosines) > _HELPED else -1
    usual_loss = max(enough - middle(scale * found), 0)
    return SharedLook(scale * weights, enough, least, usual, usual_loss, best)
