"""Bags of visual words over dense SIFT, pooled and normalised as Dulac-Arnold et al. do."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xxhash
from numpy.typing import NDArray

from suchlike.encoders.handmade.sift import DIMENSIONS, dense_sift
from suchlike.errors import InputError
from suchlike.photos.geometry import Box, Sizing

WORDS = 200
STEP = 8
SAMPLE = 200_000  # Descriptors from which a vocabulary is learned: a thousand for each word.


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The centres of k-means over SIFT descriptors, of shape (words, 128)."""

    words: NDArray[np.float32]

    @classmethod
    def learn(cls, descriptors: NDArray[np.float32], seed: int = 0) -> "Vocabulary":
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning
        from threadpoolctl import threadpool_limits

        if not len(descriptors):
            raise InputError("The images are too small to learn a SIFT vocabulary from.")
        means = KMeans(min(WORDS, len(descriptors)), init="random", max_iter=25, n_init=1)
        # With several threads the sums' order varies, and a seed would not fix the words.
        with threadpool_limits(1), warnings.catch_warnings():
            # Plain drawings have fewer distinct descriptors than there are words.
            warnings.simplefilter("ignore", ConvergenceWarning)
            means.set_params(random_state=seed).fit(descriptors)
        return cls(means.cluster_centers_.astype(np.float32))

    def histogram(self, descriptors: NDArray[np.float32]) -> NDArray[np.float32]:
        """Each word's count, scaled to unit length, and then the square root of each element."""
        columns, offsets = self._nearness
        nearness = descriptors.reshape(-1, DIMENSIONS) @ columns
        nearness -= offsets
        counts = np.bincount(nearness.argmax(axis=1), minlength=len(offsets)).astype(np.float32)
        counts /= max(float(counts @ counts) ** 0.5, 1)
        return np.sqrt(counts)

    @cached_property
    def _nearness(self) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return np.ascontiguousarray(self.words.T), (self.words**2).sum(axis=1) / 2


def sample_descriptors(
    picture: NDArray[np.uint8], step: int, count: int, random: np.random.Generator
) -> NDArray[np.float32]:
    """Up to `count` of a picture's descriptors, for learning a vocabulary."""
    # A coarser lattice gives the same kind of descriptor without computing all of a large photo.
    coarse = max(step, int((picture.shape[0] * picture.shape[1] / (2 * count)) ** 0.5))
    descriptors = dense_sift(picture, coarse).reshape(-1, DIMENSIONS)
    return descriptors[random.permutation(len(descriptors))[:count]]


class SiftEncoder:
    """An Encoder: the bags of words of a 4 x 4 grid's regions, one after another."""

    sizing = Sizing(256, 256, keep_aspect=True)
    _SIDE = 4

    def __init__(self, vocabulary: Vocabulary, step: int = STEP) -> None:
        self._vocabulary, self._step = vocabulary, step
        self.kind = f"sift-1/{xxhash.xxh3_64_hexdigest(vocabulary.words.tobytes())}/{step}"
        self.dimensions = self._SIDE**2 * len(vocabulary.words)

    @classmethod
    def learn(
        cls, pictures: Iterable[NDArray[np.uint8]], step: int = STEP, seed: int = 0
    ) -> "SiftEncoder":
        """Learn the vocabulary from unlabelled pictures of `sizing`. A few hundred are enough."""
        random = np.random.default_rng(seed)
        samples = [sample_descriptors(picture, step, 400, random) for picture in pictures]
        descriptors = np.concatenate(samples or [np.empty((0, DIMENSIONS), np.float32)])
        chosen = random.permutation(len(descriptors))[:SAMPLE]
        return cls(Vocabulary.learn(descriptors[chosen], seed), step)

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        vectors = [np.concatenate(self._histograms(picture)) for picture in pictures]
        return np.array(vectors, np.float32).reshape(len(pictures), self.dimensions)

    def _histograms(self, picture: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        ys, xs = (
            [length * part // self._SIDE for part in range(self._SIDE + 1)]
            for length in picture.shape[:2]
        )
        boxes = [
            Box(xs[column], ys[row], xs[column + 1] - xs[column], ys[row + 1] - ys[row])
            for row, column in np.ndindex(self._SIDE, self._SIDE)
        ]
        return [self._vocabulary.histogram(dense_sift(picture, self._step, box)) for box in boxes]
