"""The protocol of the classification studies: splits, numbers of examples, and what is measured."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from suchlike.encoders.catalogue import describe
from suchlike.encoders.protocol import Encoder
from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.classifier_weights import ClassWeights, Examples
from suchlike.learn.discriminant import Decorrelator, Floats
from suchlike.progress import Progress
from suchlike.store.tables.vectors import normalised
from suchlike.studies.datasets import (
    Dataset,
    Split,
    existing_folder,
    first_of_each,
    random_splits,
    read_class_folders,
)
from suchlike.studies.decorrelation.sun397 import find_partitions, read_partitions
from suchlike.studies.listings import name_skipped
from suchlike.studies.vector_file import is_vector_file
from suchlike.studies.vectors import SIFT, VectorSource
from suchlike.text import counted

EXAMPLES = (1, 2, 5, 10, 20, 50)


@dataclass(frozen=True)
class ExperimentSettings:
    folder: Path
    splits: int = 10
    examples: Sequence[int] = ()  # None given: those of EXAMPLES that the classes allow.
    per_class: int | None = None
    seed: int = 0
    partitions: Path | None = None
    backgrounds: Sequence[Path] = ()
    svm_c: float = 1.0


@dataclass(frozen=True)
class Features:
    """Every photo's vector, from one encoder under one normalisation."""

    encoder: str
    normalisation: str
    vectors: NDArray[np.float32]

    @cached_property
    def background(self) -> Decorrelator:
        """All the photos, without their labels, as in the paper."""
        return Decorrelator.of(Background.of(self.vectors))


@dataclass(frozen=True)
class Trial:
    """The first few training photos of every class, in one split."""

    features: Features
    split: int
    vectors: NDArray[np.float32]
    labels: NDArray[np.intp]

    @cached_property
    def classes(self) -> list[Examples]:
        return [Examples.of(self.vectors[self.labels == k]) for k in np.unique(self.labels)]


class Method(NamedTuple):
    """Two methods of the same name give the same weights, and are measured only once."""

    name: str
    learn: Callable[[Trial], ClassWeights]


class Measured(NamedTuple):
    """Percentages, of shape (splits, numbers of examples)."""

    accuracy: Floats
    auc: Floats


class Experiment:
    """A data set, split. `encoder` is the one that finds out which photos can be read."""

    def __init__(self, settings: ExperimentSettings, source: VectorSource, encoder: str) -> None:
        self.settings, self.source = settings, source
        self._measured: dict[tuple[str, str, str], Measured] = {}
        self._dimensions: dict[str, int] = {}
        folder = existing_folder(settings.folder)
        if partitions := settings.partitions or find_partitions(folder):
            self._use_partitions(folder, partitions, encoder)
        else:
            self._use_class_folders(folder, encoder)

    @property
    def summary(self) -> str:
        classes, splits = len(self.dataset.classes), counted(len(self.splits), "split")
        return f"{self.dataset.folder.name}, {classes} classes, {splits}"

    def encoder(self, name: str) -> str | Encoder:
        """What `VectorSource` needs for this name."""
        return self._sift if name == SIFT else name

    def kind(self, name: str) -> str:
        if is_vector_file(name):
            return name
        return self._sift.kind if name == SIFT else describe(name).kind

    def features(self, encoder: str, normalisation: str = "l2") -> Features:
        found = self.source.vectors(self.encoder(encoder), self.dataset.paths)
        for error in found.errors.values():
            raise InputError(f"{encoder} failed on a photo that the study needs. {error}")
        self._dimensions[encoder] = found.values.shape[1]
        return Features(encoder, normalisation, normalised(found.values, normalisation))

    def caveat(self, encoders: Sequence[str]) -> str:
        """Why the paper's formula must fail, if it must. Call it after `features`."""
        photos = len(self.dataset.paths)
        wide = [f"{Path(e).name} ({d:,})" for e in encoders if (d := self._dimensions[e]) >= photos]
        if not wide:
            return ""
        return (
            f"{photos:,} photos are too few for the dimensions of {', '.join(wide)}: their "
            "covariance has no inverse, so the paper's formula with no ridge is near chance."
        )

    def trial(self, features: Features, split: int, size: int) -> Trial:
        rows = first_of_each(self.splits[split].train, self.dataset.labels, size)
        return Trial(features, split, features.vectors[rows], self.dataset.labels[rows])

    def measure(self, features: Features, method: Method) -> Measured:
        key = features.encoder, features.normalisation, method.name
        if key not in self._measured:
            results = list(self._measure(features, method))
            by_measure = 100 * np.array(results).T.reshape(2, len(self.splits), len(self.sizes))
            self._measured[key] = Measured(*by_measure)
        return self._measured[key]

    def _measure(self, features: Features, method: Method) -> Iterator[tuple[float, float]]:
        stage = f"{Path(features.encoder).name}: {method.name}"
        for index, split in enumerate(self.splits):
            self.source.progress(Progress(stage, index, len(self.splits)))
            # In float64, because the paper's weights are huge and nearly cancel.
            tests, truth = (
                features.vectors[split.test].astype(float),
                self.dataset.labels[split.test],
            )
            for size in self.sizes:
                scores = method.learn(self.trial(features, index, size)).scores(tests)
                areas = [roc_auc_score(truth == k, column) for k, column in enumerate(scores.T)]
                yield balanced_accuracy_score(truth, scores.argmax(1)), float(np.mean(areas))

    @cached_property
    def _sift(self) -> Encoder:
        return self.source.learn_sift(self.dataset.paths)

    def _readable(self, encoder: str) -> NDArray[np.bool_]:
        found = self.source.vectors(self.encoder(encoder), self.dataset.paths)
        name_skipped(list(found.errors.values()))
        return found.readable

    def _use_class_folders(self, folder: Path, encoder: str) -> None:
        settings = self.settings
        self.dataset: Dataset = read_class_folders(folder, settings.per_class, settings.seed)
        self._choose_sizes(_trainable(self.dataset.labels))  # Fail before the long work.
        readable, labels = self._readable(encoder), self.dataset.labels
        enough = np.bincount(labels, readable) >= 2
        name_skipped(
            [
                f"the class {self.dataset.classes[k]}: it has fewer than two readable photos"
                for k in np.flatnonzero(~enough)
            ]
        )
        if enough.sum() < 2:
            raise InputError(f"{folder} needs two classes with two or more readable photos each.")
        self.dataset = self.dataset.keep(readable & enough[labels])
        trainable = _trainable(self.dataset.labels)
        self.sizes = self._choose_sizes(trainable)
        self._note_small_classes(trainable)
        train = np.minimum(trainable, self.sizes[-1])
        self.splits = random_splits(self.dataset.labels, train, settings.splits, settings.seed)

    def _use_partitions(self, folder: Path, partitions: Path, encoder: str) -> None:
        settings = self.settings
        dataset, splits = read_partitions(folder, partitions, settings.splits, settings.per_class)
        self._choose_sizes(_check_partitions(dataset, splits, partitions))
        self.dataset = dataset
        readable = self._readable(encoder)
        self.dataset, self.splits = dataset.keep(readable), [s.keep(readable) for s in splits]
        trainable = _check_partitions(self.dataset, self.splits, partitions)
        self.sizes = self._choose_sizes(trainable)
        self._note_small_classes(trainable)

    def _choose_sizes(self, trainable: NDArray[np.intp]) -> list[int]:
        """The typical class decides, so that one small class does not cut the curve short."""
        most = max(1, int(np.sort(trainable)[len(trainable) // 2]))
        sizes = sorted(set(self.settings.examples)) or [n for n in EXAMPLES if n <= most]
        if sizes[-1] > most:
            raise InputError(
                f"{self.settings.folder} has too few photos for {sizes[-1]} examples a class. "
                f"The most that leaves photos to test on is {most}."
            )
        return sizes

    def _note_small_classes(self, trainable: NDArray[np.intp]) -> None:
        if small := int((trainable < self.sizes[-1]).sum()):
            logging.getLogger("suchlike").info(
                "%s cannot give %s examples, and the smallest gives %s: %s.",
                counted(small, "class", "classes"),
                self.sizes[-1],
                trainable.min(),
                self.dataset.classes[trainable.argmin()],
            )


def _trainable(labels: NDArray[np.intp]) -> NDArray[np.intp]:
    """How many photos each class can train on, when a fifth at least is kept for testing."""
    sizes = np.bincount(labels)
    return sizes - np.maximum(sizes // 5, 1)


def _check_partitions(
    dataset: Dataset, splits: Sequence[Split], partitions: Path
) -> NDArray[np.intp]:
    """How many training photos each class has in every split."""
    classes = len(dataset.classes)
    if classes < 2:
        raise InputError(f"The partitions in {partitions} need readable photos of two classes.")
    counts = np.array(
        [
            [np.bincount(dataset.labels[rows], minlength=classes) for rows in split]
            for split in splits
        ]
    )
    for split, part, k in np.argwhere(counts == 0):
        raise InputError(
            f"Partition {split + 1} in {partitions} has no readable "
            f"{('training', 'testing')[part]} photo of the class {dataset.classes[k]}."
        )
    fewest: NDArray[np.intp] = counts[:, 0].min(0)
    return fewest
