"""Measures ranking, the cut-off and answers on labelled photos, beside the first release.

    python benchmarks/quality/figures.py DATA [PART ...] [--repeats N] [--held-out DIR]

The first run encodes the sets under DATA. The set under test is always left out of the packaged
statistics.
"""

import argparse
from collections import defaultdict
from itertools import combinations, product
from pathlib import Path

import numpy as np
from cases import cases
from libraries import JUNK, Scene, mixed
from measures import FIRST_KINDS, Ours, Released, Tally, f1, precision, ranked, seeded
from sets import load
from threadpoolctl import threadpool_limits

from suchlike.library.search.combining import combined
from suchlike.studies.metrics import average_precision

LIBRARIES = {"objects": 2, "scenes15": 6, "places": 0.4, "digits": 4}


def show(tallies):
    for (title, version), tally in sorted(tallies.items()):
        print(f"  {title}, {version}: {tally}", flush=True)


def everyday(run):
    """Everyday photos. Targets: mAP 76, 86.5 and 89; F1 65, 76 and 78"""
    tallies = defaultdict(Tally)
    for random in seeded(2 * run.repeats):
        for scene, examples, truth, kind in run.everyday.searches((1, 1, 1, 5, 5, 20), random):
            title = f"{len(examples) if len(examples) <= 5 else 20:2} examples"
            for version in run.versions:
                with version.without("everyday", kind):
                    margins = version.find(scene, examples)
                tallies[title, version.name].add(margins, truth)
                if kind not in FIRST_KINDS:
                    tallies[f"{title}, the other ten kinds", version.name].add(margins, truth)
    show(tallies)


def scarce(run):
    """Everyday things of which the library has 8 photos, or none. Target: absent keeps 0.5%"""
    tallies = defaultdict(Tally)
    for random in seeded(2 * run.repeats):
        for keeping in (8, 0):
            for scene, examples, truth, kind in run.everyday.searches((1, 5), random, keeping):
                for version in run.versions:
                    with version.without("everyday", kind):
                        margins = version.find(scene, examples)
                    tallies[f"{len(examples)} examples", version.name].add(margins, truth)
    show(tallies)


def _first_searches(run, names, size):
    """Each with the name of its set. A single example is also tried from inside the library."""
    for name in names:
        photos = run.everyday if name == "everyday" else run.sets[name]
        for random in seeded(15 * run.repeats):
            for search in photos.first_searches(size, (1, 5), random):
                yield name, search
                if len(search.examples) == 1:
                    yield name, search.from_inside()


def first(run):
    """Small libraries: F1 where the thing is there, and the photos kept where it is not"""
    groups = {"everyday": ["everyday"], "one subject": ["objects", "scenes15"]}
    for size, version, title in product((10, 20, 40, 80, 160), run.versions, groups):
        f1s, kept = {1: [], 5: []}, {1: [], 5: []}
        for name, (scene, examples, truth, kind) in _first_searches(run, groups[title], size):
            with version.without(name, kind):
                margins = version.find(scene, examples)
            if (truth == 1).any():
                f1s[len(examples)].append(f1(margins, truth))
            else:
                kept[len(examples)].append(np.mean(margins[truth == 0] > 0))
        means = [100 * np.mean(each) for each in (*f1s.values(), *kept.values())]
        line = "F1 {:.0f} and {:.0f}, absent keeps {:.1f}% and {:.1f}%".format(*means)
        print(f"  {size} photos, {title}, 1 and 5 examples, {version.name}: {line}")


def later(run):
    """Taught among 600 everyday photos, and applied to 600 more. Target: within 3 points of F1"""
    tallies, photos = defaultdict(Tally), run.everyday
    for random in seeded(2 * run.repeats):
        inside, outside = photos.split(random)
        halves = np.split(inside, 2)
        for old, new in (halves, halves[::-1]):
            scene = Scene(photos.pictures[old], photos.packaged)
            for kind, truth in photos.truth.items():
                for count in (1, 5, 20):
                    examples = photos.pictures[photos.pick(kind, count, outside, random)]
                    for version in run.versions:
                        with version.without("everyday", kind):
                            judge = version.teach(scene, examples)
                        for title, rows in (("its own library", old), ("a new batch", new)):
                            tally = tallies[f"{count:2} examples, {title}", version.name]
                            tally.add(judge(photos.pictures[rows]), truth[rows])
    show(tallies)


def answered(version, scene, examples, truth):
    """The margins before and after twenty right answers, to five questions at a time."""
    first = margins = version.find(scene, examples)
    asked = np.zeros(0, np.intp)
    for _ in range(4):
        passed_over = np.append(asked, np.flatnonzero(truth == JUNK))
        asked = np.append(asked, version.ask(scene, passed_over, 5))
        yes, no = (scene.pictures[asked[truth[asked] == value]] for value in (1, 0))
        margins = version.find(scene, np.vstack([examples, yes]), no)
    margins[asked] = np.where(truth[asked], 9, -9)  # As the library lists them.
    return first, margins, asked


def answers(run):
    """Twenty answers, after five examples. Targets: 6 points of F1, and no loss in 95% of tries"""
    rows = defaultdict(list)
    for random in seeded(2 * run.repeats):
        for scene, examples, truth, kind in run.everyday.searches((5,), random):
            for version in run.versions:
                with version.without("everyday", kind):
                    before, after, asked = answered(version, scene, examples, truth)
                scores = [f(margins, truth) for f in (f1, precision) for margins in (before, after)]
                shrunk = (np.delete(after, asked) <= 0).all()
                rows[version.name].append([*scores, scores[1] >= scores[0], shrunk])
    line = (
        "F1 {:.1f} -> {:.1f}, mAP {:.1f} -> {:.1f}; no loss in {:.0f}%; shrunk to them in {:.0f}%"
    )
    for name, figures in rows.items():
        print(f"  {name}: {line.format(*100 * np.mean(figures, 0))}")


def strictness(run):
    """Everyday photos kept at strictness -1, -0.5, 0, 0.5 and 1, for each one kept at 0"""
    for version in run.versions:
        counts = [
            [(margins > 0.2 * value).sum() for value in (-1, -0.5, 0, 0.5, 1)]
            for scene, examples, *_ in run.everyday.searches((5,), seeded(1)[0])
            if ((margins := version.find(scene, examples)) > 0).any()
        ]
        print(f"  {version.name}: {np.median([np.divide(c, c[2]) for c in counts], 0).round(2)}")


def both(run):
    """Two everyday kinds in one photo, from five examples each"""
    tally, lower = Tally(), []
    for random in seeded(2 * run.repeats):
        searches = list(run.everyday.searches((5,), random))
        each = [(run.versions[0].find(s.scene, s.examples), s.truth) for s in searches]
        for (first, ours), (second, theirs) in combinations(each, 2):
            truth = np.where(ours * theirs == 0, 0, np.minimum(ours, theirs))
            if (truth == 1).sum() > 8:
                scored = combined([first, second], [], any_of=False)
                tally.add(scored.scores - scored.cutoff, truth)
                lower.append(precision(np.minimum(first, second), truth))
    print(f"  {tally}. By the lower of the two scores: mAP {100 * np.mean(lower):.1f}")


def one_subject(run, count, names):
    tallies = defaultdict(Tally)
    for name in names:
        for random in seeded(LIBRARIES[name] * run.repeats):
            for scene, examples, truth, _ in run.sets[name].searches((count,), random):
                for version in run.versions:
                    with version.without(name):
                        tallies[name, version.name].add(version.find(scene, examples), truth)
    show(tallies)


def five(run):
    """Photos with one subject, five examples"""
    one_subject(run, 5, LIBRARIES)


def one(run):
    """Photos with one subject, one example"""
    one_subject(run, 1, ("objects", "scenes15"))


def saved(run):
    """Photos with one subject, five examples, applied to a batch with other classes common"""
    tallies = defaultdict(Tally)
    for name in ("objects", "scenes15", "digits"):
        for random in seeded(LIBRARIES[name] * run.repeats / 2):
            earlier, rest = run.sets[name].halves(random)
            scene, batch = mixed(earlier, random), mixed(rest, random, spare=0)
            for title, library in (("a library", scene), ("an empty one", scene.first(0))):
                for label in earlier.classes:
                    for version in run.versions:
                        with version.without(name):
                            judge = version.teach(library, scene.spare[label][:5])
                        tally = tallies[f"{name}, taught in {title}", version.name]
                        tally.add(judge(batch.pictures), 1 * (batch.labels == label))
    show(tallies)


def landmarks(run):
    """One boxed example of a building. Target: 57% of the error of `--expand none` removed"""
    scene = Scene(run.landmarks.photos, run.landmarks.packaged)

    def measure(version, **options):
        pairs = zip(run.landmarks.queries, run.landmarks.truth, strict=True)
        orders = [ranked(version.find(scene, q[None], **options), truth) for q, truth in pairs]
        return 100 * np.mean(list(map(average_precision, orders)))

    for version in run.versions:
        plain, ours = measure(version, expand="none"), measure(version)
        removed = (ours - plain) / (100 - plain)
        print(
            f"  {version.name}: mAP {plain:.1f} -> {ours:.1f}, {removed:.0%} of the error removed"
        )


def main():
    usual = (
        everyday,
        scarce,
        later,
        answers,
        strictness,
        both,
        five,
        one,
        saved,
        landmarks,
        first,
        cases,
    )
    parts = {part.__name__: part for part in usual}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
    parser.add_argument("--repeats", type=float, default=1, help="more libraries, for less noise")
    parser.add_argument("--held-out", type=Path, metavar="DIR", help="see fit.py")
    parser.add_argument("--alone", action="store_true", help="without the first release")
    run = parser.parse_args()
    if unknown := set(run.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    run.sets, run.everyday, run.landmarks = load(run.data)
    run.versions = [Ours(run.held_out), *([] if run.alone else [Released()])]
    with threadpool_limits(1):
        for name in run.parts or parts:
            print(parts[name].__doc__, flush=True)
            parts[name](run)


if __name__ == "__main__":
    main()
