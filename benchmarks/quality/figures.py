"""Measures ranking and the cut-off on labelled photos, and prints each figure beside its target.

    python benchmarks/quality/figures.py DATA [PART ...] [--repeats N] [--held-out DIR]

DATA holds objects/, scenes15/, places/, landmarks/ and signs/. The first run encodes them. The set
under test is always left out of the packaged statistics.
"""

import argparse
import time
import warnings
from pathlib import Path

import cases
import numpy as np
from libraries import Scene, mixed
from measures import Cuts, coefficients, find, precision, removed, seeded, teach
from sets import JUNK, load
from sklearn.svm import LinearSVC
from suchlike.learn.questions import most_helpful
from suchlike.learn.ranking import rank
from threadpoolctl import threadpool_limits

from suchlike.learn.background import Background
from suchlike.learn.copies import unit
from suchlike.learn.detector import decide
from suchlike.learn.pool import ArrayPool, best_rows
from suchlike.studies.metrics import average_precision

LIBRARIES = {"objects": 2, "scenes15": 6, "places": 0.3, "digits": 2}
CUT_TARGETS = "targets: 95% and 92% of best; absent 0.2% of objects, 1% of scenes15"


def searches(run, name, share=1.0):
    """Each class of each library, with five photos of it that the library lacks."""
    with coefficients(run.held_out, name):
        for random in seeded(max(1, round(LIBRARIES[name] * run.repeats * share))):
            scene = mixed(run.sets[name], random)
            for label in run.sets[name].classes:
                yield scene, scene.spare[label][:5], scene.labels == label


def five(run):
    print("find, five examples. targets: 30% of cosine's error removed, 10% on places")
    print(f"  ({CUT_TARGETS})")
    for name in LIBRARIES:
        cosine, ours, cuts = [], [], Cuts()
        for scene, examples, truth in searches(run, name):
            ranking = find(scene, examples)
            cuts.add(ranking.scores, ranking.cutoff, truth)
            if truth.any():
                cosine.append(precision(scene.vectors @ examples.mean(0), truth))
                ours.append(precision(ranking.scores, truth))
        print(f"  {name}: {_gain(cosine, ours)}\n    {cuts}")


def one(run):
    print("find, one example. target: auto ahead of none, for rare concepts too")
    for name in ("objects", "scenes15"):
        results, cuts = {"common": [], "rare": []}, Cuts()
        for scene, examples, truth in searches(run, name, 0.5):
            ranking = find(scene, examples[:1])
            cuts.add(ranking.scores, ranking.cutoff, truth)
            if truth.any():
                pair = [precision(s, truth) for s in (scene.vectors @ examples[0], ranking.scores)]
                results["common" if truth.sum() > 8 else "rare"].append(pair)
        for kind, pairs in results.items():
            print(f"  {name}, {kind}: {_gain(*np.transpose(pairs))}")
        print(f"    {cuts}")


def landmarks(run):
    print("landmarks. target: auto removes 45% of the error, and beats each method's best K")
    photos, packaged = run.landmarks.photos, run.sets["landmarks"].packaged
    scene = Scene(photos, np.zeros(len(photos)), Background.of(photos), packaged, {})

    def measure(**options):
        values = []
        for query, truth in zip(run.landmarks.queries, run.landmarks.truth, strict=True):
            ranked = truth[np.argsort(-find(scene, query[None], **options).scores, kind="stable")]
            values.append(average_precision(ranked[ranked != JUNK] == 1))
        return np.mean(values)

    plain = measure(expand="none")
    print(f"  auto: {_gain(plain, measure())}")
    for method in ("average", "svm", "lda"):
        best, k = max((measure(expand=method, neighbours=k), k) for k in (2, 3, 5, 10, 20))
        print(f"  {method}, K = {k}: {_gain(plain, best)}")


def saved(run):
    print(f"tag and classify, five examples ({CUT_TARGETS})")
    for name in ("objects", "scenes15", "digits"):
        own, later, empty = Cuts(), Cuts(), Cuts()
        for scene, examples, truth in searches(run, name, 0.7):
            for cuts, taught_in in ((own, scene), (empty, scene.emptied())):
                detector = teach(taught_in, examples)
                cuts.add(detector.score(scene.vectors), detector.cutoff, truth)
        with coefficients(run.held_out, name):
            for random in seeded(round(LIBRARIES[name] * run.repeats * 0.5)):
                earlier, rest = run.sets[name].split(0.5, random)
                scene, batch = mixed(earlier, random), mixed(rest, random, spare=0)
                for label in earlier.classes:
                    detector = teach(scene, scene.spare[label][:5])
                    later.add(detector.score(batch.vectors), detector.cutoff, batch.labels == label)
        print(f"  {name}, on the library it was taught in:\n    {own}")
        print(f"  {name}, on a new batch with other classes common and absent:\n    {later}")
        print(f"  {name}, taught in an empty library:\n    {empty}")


def many_way(run):
    print("classify --always, taught in an empty library. target: within one point of the SVM")
    for name in LIBRARIES:
        photos, cells = run.sets[name], []
        for count in (1, 2, 5, 10, 20):
            results = []
            for random in seeded(run.repeats * {"places": 1, "objects": 2}.get(name, 6)):
                scene = mixed(photos, random).emptied()
                members = [np.flatnonzero(photos.labels == label) for label in photos.classes]
                train = np.array([random.choice(rows, count, replace=False) for rows in members])
                test = np.setdiff1d(np.arange(len(photos.labels)), train)
                detectors = [teach(scene, photos.vectors[rows]) for rows in train]
                answers = [photos.classes[decide(detectors, photos.vectors[test], True)[0]]]
                for c in (1, 10):
                    svm = LinearSVC(C=c, dual=True, tol=0.01, random_state=0)
                    with warnings.catch_warnings(action="ignore"):  # One example a class, says it.
                        svm.fit(photos.vectors[train.ravel()], photos.labels[train.ravel()])
                    answers.append(svm.predict(photos.vectors[test]))
                results.append(100 * np.mean(np.equal(answers, photos.labels[test]), 1))
            ours, *svms = np.mean(results, 0)
            cells.append(f"{count}: {ours:.1f} / {max(svms):.1f}")
        print(f"  {name}, ours / SVM at its better C, by examples a class:  {',  '.join(cells)}")


def answers(run):
    print("places, ten answers. target: the photos offered raise mAP more than the top results")
    whole, rest = [], []
    for scene, examples, truth in searches(run, "places"):
        if not truth.any():
            continue
        first = find(scene, examples)
        offered = most_helpful(first, ArrayPool(scene.vectors), [], 10)
        top = best_rows(first.scores, 10)
        orders = [first.scores]
        for asked in (top, offered):
            yes, no = scene.vectors[asked[truth[asked]]], scene.vectors[asked[~truth[asked]]]
            scores = find(scene, np.vstack([examples, yes]), negatives=no).scores
            scores[asked] = np.where(truth[asked], np.inf, -np.inf)  # As the library lists them.
            orders.append(scores)
        whole.append([precision(scores, truth) for scores in orders])
        unasked = ~np.isin(np.arange(len(truth)), [top, offered])
        if truth[unasked].any():
            rest.append([precision(scores[unasked], truth[unasked]) for scores in orders])
    for title, results in (("all photos", whole), ("those that neither asked about", rest)):
        before, top, offered = 100 * np.mean(results, 0)
        print(f"  {title}: mAP {before:.1f}; top ten {top:.1f}; offered {offered:.1f}")


def cost(run):
    print("CPU time of auto on one thread, besides the pass over the pool. target: 50 ms, flat")
    places, (random,) = run.sets["places"], seeded(1)
    for size in (1_000, 10_000, 100_000, 1_000_000):
        pool = cases.ImitationPool(places, size, random)
        library = Background.of(pool.take(np.arange(min(size, 5000))))
        cells = []
        for count in (1, 5):
            times = []
            for label in places.classes[:9]:
                examples = places.vectors[places.labels == label][:count]
                start, pool.spent = time.process_time(), 0.0
                rank(unit(examples), pool, library, places.packaged)
                times.append(time.process_time() - start - pool.spent)
            cells.append(f"{1000 * np.median(times):.0f} ms from {count}")
        print(f"  {size:>9,} photos: {', '.join(cells)}")


def _gain(baseline, ours) -> str:
    before, after = 100 * np.mean(baseline), 100 * np.mean(ours)
    return f"mAP {before:.1f} -> {after:.1f}, {removed(baseline, ours):.0f}% of the error removed"


def main():
    usual = {part.__name__: part for part in (five, one, landmarks, saved, many_way, answers, cost)}
    parts = usual | {"cases": cases.cases}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all but cases)")
    parser.add_argument("--repeats", type=int, default=1, help="more libraries, for less noise")
    parser.add_argument("--held-out", type=Path, metavar="DIR", help="see fit.py")
    run = parser.parse_args()
    if unknown := set(run.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    run.sets, run.landmarks = load(run.data)
    with threadpool_limits(1):
        for name in run.parts or usual:
            parts[name](run)


if __name__ == "__main__":
    main()
