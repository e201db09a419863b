"""PositiveOnlyClassifier beside LinearSVC: many-way accuracy, and the time to add a class.

    python benchmarks/quality/classifier.py DATA

DATA holds objects/, scenes15/ and places/. Their vectors are computed once, in about four minutes,
and are shared with `suchlike evaluate`. At each point the SVM gets whichever C did best on the
test photos, while the classifier keeps its defaults.
"""

import argparse
import copy
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import balanced_accuracy_score
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from suchlike.encoders.catalogue import DEFAULT
from suchlike.learn.background import Background
from suchlike.learn.classifier import PositiveOnlyClassifier
from suchlike.store.tables.vectors import normalised
from suchlike.studies.datasets import first_of_each, random_splits, read_class_folders
from suchlike.studies.report import Table
from suchlike.studies.vectors import VectorSource

EXAMPLES = (1, 2, 5, 10, 20)
SVM_C = (0.1, 1, 10)


def accuracy_rows(name, vectors, labels, splits):
    models = [
        PositiveOnlyClassifier(Background.of(vectors)),
        PositiveOnlyClassifier(),
        *(LinearSVC(C=c, dual=True, tol=0.01, random_state=0) for c in SVM_C),
    ]
    results = np.zeros((len(models), len(EXAMPLES), splits))
    for split, (train, test) in enumerate(random_splits(labels, max(EXAMPLES), splits)):
        for column, size in enumerate(EXAMPLES):
            rows = first_of_each(train, labels, size)
            for row, model in enumerate(models):
                predicted = model.fit(vectors[rows], labels[rows]).predict(vectors[test])
                results[row, column, split] = 100 * balanced_accuracy_score(labels[test], predicted)
    with_background, without, *svms = results.mean(2)
    svm = np.max(svms, axis=0)
    return [
        [name, "SVM, best C", *svm.tolist()],
        [name, "lead, with a background", *(with_background - svm).tolist()],
        [name, "lead, without", *(without - svm).tolist()],
    ]


def cpu_seconds(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def timing_rows(vectors, labels, size):
    """The last class joins all the others."""
    rows = first_of_each(np.arange(len(labels)), labels, size)
    refit = cpu_seconds(LinearSVC().fit, vectors[rows], labels[rows])
    old, new = rows[labels[rows] < labels.max()], rows[labels[rows] == labels.max()]
    for name, start in (
        ("with a background", PositiveOnlyClassifier(vectors).fit),
        ("without, after fit", PositiveOnlyClassifier().fit),
        ("without, after partial_fit", PositiveOnlyClassifier().partial_fit),
    ):
        known = start(vectors[old], labels[old])
        copies = [copy.deepcopy(known) for _ in range(9)]
        add = np.median([cpu_seconds(c.add_class, labels.max(), vectors[new]) for c in copies])
        yield [size, name, 1000 * refit, 1000 * float(add), round(refit / add)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["accuracy", "timing"])
    arguments = parser.parse_args()
    sets = {}
    with VectorSource() as source:
        for name in ("objects", "scenes15", "places"):
            dataset = read_class_folders(arguments.data / name)
            vectors = normalised(source.vectors(DEFAULT, dataset.paths).values, "l2")
            sets[name] = vectors, dataset.labels
    digits, labels = load_digits(return_X_y=True)
    sets["digits"] = normalised(digits, "l2"), labels
    warnings.filterwarnings("ignore", "The number of unique classes")
    with threadpool_limits(1):
        if arguments.only != "timing":
            rows = [
                row
                for name, (vectors, labels) in sets.items()
                for row in accuracy_rows(name, vectors, labels, 3 if name == "places" else 10)
            ]
            columns = ["set", "", *map(str, EXAMPLES)]
            print(Table("Accuracy (%) by examples a class", columns, rows, digits=1).text(), "\n")
        if arguments.only != "accuracy":
            rows = [row for size in (5, 20) for row in timing_rows(*sets["places"], size)]
            columns = ["examples", "classifier", "LinearSVC (ms)", "add_class (ms)", "ratio"]
            print(Table("Adding a class to places, in CPU time", columns, rows, digits=1).text())


if __name__ == "__main__":
    main()
