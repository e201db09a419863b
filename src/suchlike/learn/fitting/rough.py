"""Fits the rough score, by which a large library is sifted, to that library."""

from collections.abc import Sequence

import numpy as np

from suchlike.learn.detector import LinearScore
from suchlike.learn.discriminant import Floats
from suchlike.learn.fitting.lens import Facet, Weights
from suchlike.learn.fitting.setting import Setting

_FROM_PICTURES = 4096  # A smaller library is not sifted until it has doubled.
_RIDGE = 1.0  # In variances of a whole vector.


def with_fitted_rough(
    score: LinearScore, setting: Setting, facets: Sequence[Facet], listed: Weights
) -> LinearScore:
    """Regress what the rough score misses on the whole vector, which halves its error on matches.

    It learns from a sample of the library, and from the `listed` best pictures, which are centred.
    """
    if score.part_weights is None or score.rough_weights is None:
        return score
    if len(setting.pictures) < _FROM_PICTURES or (sample := setting.sample).parts is None:
        return score
    part_weights = score.part_weights.astype(np.float32)
    of_listed = listed[1] @ part_weights + facets[1].centre @ part_weights
    whole: Floats = np.vstack([sample.whole, listed[0][:, 0] + facets[0].centre], dtype=np.float32)
    missed = np.vstack([sample.parts @ part_weights, of_listed]).max(1) + score.bias
    missed += whole @ (score.weights - score.rough_weights) - score.rough_bias
    mean = whole.mean(0)
    whole -= mean
    products = whole.T @ whole
    products.flat[:: len(products) + 1] += _RIDGE * setting.whole.variance
    more = np.linalg.solve(products, (missed - missed.mean()).astype(np.float32) @ whole)
    return score._replace(
        rough_weights=score.rough_weights + more,
        rough_bias=score.rough_bias + float(missed.mean() - mean @ more),
    )
