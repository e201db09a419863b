import numpy as np
import pytest
from scipy import ndimage

from suchlike.photos.comparing.filters import bends_in, blurred, local_mean


@pytest.mark.parametrize("shape", [(3, 4), (8, 8), (40, 75)])
def test_filters_agree_with_scipy(shape):
    levels = np.random.default_rng(0).uniform(0, 255, shape).astype(np.float32)
    for ours, theirs in (
        (blurred(levels, 1.2), ndimage.gaussian_filter(levels, 1.2)),
        (local_mean(levels, 11), ndimage.uniform_filter(levels, 11)),
        (bends_in(levels), ndimage.laplace(levels)),
    ):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
