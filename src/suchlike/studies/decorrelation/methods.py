"""The ways of learning classes that the studies compare."""

import warnings

import numpy as np

from suchlike.learn.background import Background
from suchlike.learn.classifier_weights import ClassWeights, Rivalry, against_background, by_cosine
from suchlike.studies.decorrelation.experiment import Method, Trial

# These are what PositiveOnlyClassifier computes. Calling the same functions directly lets all
# trials share one eigendecomposition of the background.
OURS = Method("suchlike", lambda t: against_background(t.features.background, t.classes))
OURS_ALONE = Method(
    "suchlike, no background", lambda t: Rivalry.of(Background.of(t.vectors), t.classes)[1]
)
PAPER = Method("paper", lambda t: against_background(t.features.background, t.classes, 0, False))
# Keeps the paper's arg-max in view where too few photos leave its formula without an inverse.
PAPER_WITH_RIDGE = Method(
    "paper, ridge 1", lambda t: against_background(t.features.background, t.classes, 1, False)
)
COSINE = Method("cosine", lambda t: by_cosine(t.classes))


def with_ridge(ridge: float, standardised: bool) -> Method:
    def learn(trial: Trial) -> ClassWeights:
        return against_background(trial.features.background, trial.classes, ridge, standardised)

    return Method(f"ridge {ridge:g}{', standardised' * standardised}", learn)


def linear_svm(c: float) -> Method:
    """One against all: every other class's examples are a class's negatives."""

    def learn(trial: Trial) -> ClassWeights:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        svm = LinearSVC(C=c, dual=True, tol=0.01, class_weight="balanced", random_state=0)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            svm.fit(trial.vectors, trial.labels)
        if len(svm.coef_) == 1:  # Two classes share one boundary.
            signs = np.array([-1, 1])
            return ClassWeights(signs[:, None] * svm.coef_, signs * svm.intercept_)
        return ClassWeights(svm.coef_, svm.intercept_)

    return Method(f"linear SVM, C = {c:g}", learn)
