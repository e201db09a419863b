"""A scikit-learn classifier that learns each class from its own examples."""

import math
import warnings
from collections.abc import Hashable
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from suchlike.errors import InputError
from suchlike.learn.background import Background
from suchlike.learn.classifier_weights import (
    ClassWeights,
    Examples,
    Rivalry,
    against_background,
    by_cosine,
)
from suchlike.learn.discriminant import Decorrelator, Floats

_FLOATS = (np.float64, np.float32)


class PositiveOnlyClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A linear classifier for any vectors, which needs no negatives and takes classes one by one.

    After Desai, Eledath, Sawhney and Bansal, "De-Correlating CNN Features for Generative
    Classification". `ridge=0, scoring="paper"` is their classifier exactly.

    Parameters
    ----------
    background : Background, array of shape (n, d), or None
        Unlabelled vectors like those to be classified. With them, a class's score depends on no
        other class. Without them, the examples of all classes stand in.
    ridge : float or None
        A number gives the weights `(S + ridge * I)^-1 (class mean - m)`, where `m` and `S` are
        the background's mean and covariance, and the ridge counts mean eigenvalues of `S`.
        None suits the ridge to the number of examples, and also discounts what varies among them.
    scoring : "standardised" or "paper"
        Standardised scores are centred and scaled so that classes compete fairly.
        The paper's are the bare product of the weights and the vector.

    Attributes
    ----------
    classes_ : array of shape (classes,), sorted
    coef_ : array of shape (classes, d), with a row for each class even when there are two
    intercept_ : array of shape (classes,)
    class_count_ : array of shape (classes,), the number of examples of each class
    n_features_in_ : int

    Examples
    --------
    >>> unlabelled = np.random.default_rng(0).normal(size=(100, 2))
    >>> classifier = PositiveOnlyClassifier(unlabelled).add_class("east", [[2, 0], [3, 1]])
    >>> classifier.add_class("north", [[0, 2]]).predict([[4, 1], [-1, 3]]).tolist()
    ['east', 'north']
    """

    def __init__(
        self,
        background: Background | ArrayLike | None = None,
        *,
        ridge: float | None = None,
        scoring: Literal["standardised", "paper"] = "standardised",
    ) -> None:
        self.background = background
        self.ridge = ridge
        self.scoring = scoring

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Forget everything, and learn the classes in `y` from the rows of `X`."""
        self._learn(X, y, afresh=True)
        self._settled = len(self.classes_) > 1
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add examples of new or known classes. The result is that of `fit` on all so far.

        With a background, only the classes in `y` change. `classes` is not needed, and ignored.
        """
        self._learn(X, y, afresh=not self.__sklearn_is_fitted__())
        return self

    def add_class(self, label: Hashable, X: ArrayLike) -> Self:
        """Learn one new class from the rows of `X`, and leave the others' scores as they are.

        The exception is a classifier that has no background and was never given two classes by
        `fit`. It has only the examples to measure against, so it works as `partial_fit` does.
        """
        if np.ndim(np.array(label)) != 0 or label is None:
            raise InputError(f"A class's label must be a string or a number, not {label!r}.")
        if np.ndim(X) != 2:
            raise InputError(f"The examples must have the shape (n, d), not {np.shape(X)}.")
        fitted = self.__sklearn_is_fitted__()
        if fitted and label in self._examples:
            raise InputError(f"The class {label!r} exists already. `partial_fit` adds examples.")
        labels = np.full(np.shape(X)[0], label)
        self._learn(X, labels, afresh=not fitted, alone=fitted and self._settled)
        return self

    def class_scores(self, X: ArrayLike) -> Floats:
        """Every class's score, of shape (n, classes) however many classes there are.

        With a background, standardised scores count its standard deviations above its mean.
        """
        check_is_fitted(self)
        vectors = validate_data(self, X, reset=False, dtype=_FLOATS)
        return ClassWeights(self.coef_, self.intercept_).scores(vectors)

    def decision_function(self, X: ArrayLike) -> Floats:
        """`class_scores`, but of shape (n,) for one class, and for two: the second's lead."""
        scores = self.class_scores(X)
        if scores.shape[1] == 2:
            return scores[:, 1] - scores[:, 0]
        return scores[:, 0] if scores.shape[1] == 1 else scores

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class with the highest score."""
        best = self.class_scores(X).argmax(1)
        labels: NDArray[Any] = self.classes_[best]
        return labels

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def _learn(self, X: ArrayLike, y: ArrayLike, afresh: bool, alone: bool = False) -> None:
        self._check_options()
        if afresh and self.__sklearn_is_fitted__():
            delattr(self, "classes_")  # A refusal below must not leave half a classifier.
        vectors, y = validate_data(self, X, y, reset=afresh, dtype=_FLOATS)
        with warnings.catch_warnings():
            # One example a class is usual here, and no sign of a regression problem.
            warnings.filterwarnings("ignore", "The number of unique classes")
            check_classification_targets(y)
        labels, members = np.unique(y, return_inverse=True)
        if afresh:
            self._start(vectors.shape[1])
        elif isinstance(labels[0], str) != isinstance(self.classes_[0], str):
            raise InputError(
                f"Labels must be all strings or all numbers: {labels.tolist()[0]!r} cannot join "
                f"{self.classes_.tolist()[0]!r}."
            )
        changed = labels.tolist()
        for index, label in enumerate(changed):
            new, old = Examples.of(vectors[members == index]), self._examples.get(label)
            self._examples[label] = old + new if old else new
        if self._everything is not None:
            self._everything.update(vectors)
        if self._everything is not None and not alone:
            changed = list(self._examples)
            weights = self._weigh_all(self._everything)
        else:
            weights = self._weigh([self._examples[label] for label in changed])
        self._weights.update(zip(changed, zip(*weights, strict=True), strict=True))
        self.classes_: NDArray[Any] = labels if afresh else np.union1d(self.classes_, labels)
        order = self.classes_.tolist()
        self.coef_ = np.array([self._weights[label][0] for label in order])
        self.intercept_ = np.array([self._weights[label][1] for label in order])
        self.class_count_ = np.array([self._examples[label].count for label in order])

    def _start(self, dimensions: int) -> None:
        self._examples: dict[Hashable, Examples] = {}
        self._weights: dict[Hashable, tuple[Floats, float]] = {}
        self._settled = False
        self._everything = Background(dimensions) if self.background is None else None
        if self.background is None:
            return
        given = self.background
        background = given if isinstance(given, Background) else Background.of(given)
        if background.dimensions != dimensions:
            raise InputError(
                f"The background has {background.dimensions} dimensions, "
                f"and the examples have {dimensions}."
            )
        if background.count < 2:
            raise InputError(f"A background needs 2 or more vectors, not {background.count}.")
        self._reference: Decorrelator | Rivalry = Decorrelator.of(background)

    def _weigh_all(self, everything: Background) -> ClassWeights:
        """Renew what stands in for the background, and with it every class."""
        classes = list(self._examples.values())
        if len(classes) == 1:  # Its mean is that of all the examples, which leaves no difference.
            return by_cosine(classes)
        if self.ridge is None and self.scoring == "standardised":
            self._reference, weights = Rivalry.of(everything, classes)
            return weights
        self._reference = Decorrelator.of(everything)
        return self._weigh(classes)

    def _weigh(self, classes: list[Examples]) -> ClassWeights:
        if isinstance(self._reference, Rivalry):
            return self._reference.weights(classes)
        return against_background(self._reference, classes, self.ridge, self.scoring != "paper")

    def _check_options(self) -> None:
        ridge = self.ridge
        if ridge is not None and not (isinstance(ridge, Real) and 0 <= ridge < math.inf):
            raise InputError(f"ridge must be None, or a number from 0 up, not {ridge!r}.")
        if self.scoring not in ("standardised", "paper"):
            raise InputError(f"scoring must be 'standardised' or 'paper', not {self.scoring!r}.")
