"""One scan of the library, and the few hundred pictures that are looked at more closely."""

import numpy as np

from suchlike.learn.discriminant import Floats
from suchlike.learn.pictures import Pictures
from suchlike.learn.pool import Rows, best_rows, every_nth
from suchlike.learn.scoring.anchors import bursts, shortlist
from suchlike.learn.scoring.unlabelled import Unlabelled
from suchlike.learn.scoring.views import Viewer, Views, sameness

_LONG_BURST, _MOST_IN_BURSTS = 8, 20_000


def scanned(
    examples: Views, vectors: Floats, viewer: Viewer, library: Unlabelled
) -> tuple[Floats, Floats]:
    """A first score for each picture, and for each example whether it is one of them.

    Those get minus infinity.
    """
    pictures, size = library.pictures, len(viewer.whole.mean)
    scores, inside = np.zeros(len(pictures), np.float32), np.zeros(len(examples), np.float32)
    if len(pictures) and viewer.text is not None and pictures.words:
        scores += 1.5 * standardised(pictures.words.cosines(viewer.text))
    if len(pictures) and len(examples):
        direction = viewer.whole.damped(examples.whole[:, :size].mean(0))
        products = pictures.whole.dot(direction[:, None])[:, 0]
        copies, found = library.copies_of(vectors, products, vectors @ direction)
        scores += standardised(products)
        scores[copies], inside[found] = -np.inf, 1
    return scores, inside


def candidates(
    scores: Floats, step: int, count: int, viewer: Viewer, pictures: Pictures
) -> tuple[Rows, Floats, Views, Rows]:
    """Rows, how many photos each stands for, their views, and which of them lead a burst.

    Up to `count` are taken from one picture in `step`.
    """
    among = every_nth(len(scores), step) if step > 1 else np.arange(len(scores))
    among = among[scores[among] > -np.inf]
    for _ in range(2):
        places, weights = shortlist(scores[among], count)
        views = viewer(pictures, rows := among[places])
        leading, sizes = bursts(views.whole)
        if len(rows) == len(among) or sizes[long := sizes > _LONG_BURST].sum() < count / 4:
            break
        # Long bursts, such as a fixed camera's, have crowded the others out.
        best = np.sort(among[best_rows(scores[among], min(_MOST_IN_BURSTS, len(among)))])
        firsts = viewer.whole(pictures.whole.take(rows[leading[long]]))
        following = sameness(viewer.whole(pictures.whole.rounded(best)) @ firsts.T).max(1) > 0.5
        among = np.union1d(np.setdiff1d(among, best[following]), rows[leading[long]])
    return rows, weights, views, leading


def standardised(scores: Floats) -> Floats:
    return scores / np.float32(scores[:: len(scores) // 4096 + 1].std() + 1e-9)
