"""Fits the cut-off's coefficients on simulated searches, and writes `cutoff.json`.

    python benchmarks/quality/fit.py DATA [--held-out DIR]

`--held-out` also writes coefficients that were fitted without each set, and without each half of
the everyday kinds, for `figures.py` to report on what they have not seen.
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from libraries import JUNK, Scene, Search, crowded, small, vectors
from measures import fold_of
from scipy.optimize import minimize
from scipy.special import softmax
from sets import load
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from suchlike.learn.fitting import cutoff, evidence
from suchlike.learn.fitting.evidence import LEVELS, Evidence
from suchlike.learn.fitting.fit import fit_looks
from suchlike.learn.fitting.lens import scored

# For the level, for the places, and for presence. More inputs did no better on sets held out.
INPUTS = {
    "several": (["gain", "welcome"], ["crowding"], ["apart", "gain", "own", "breadth"]),
    "one": (["lift", "depth"], ["links", "nothing"], ["gain", "accord"]),
    "several in a small library": (["apart"], ["crowding", "nothing"], ["plain_best", "top"]),
    "one in a small library": (["crowd"], ["crowding"], ["plain_best", "gain"]),
    "few": (["lift", "single", "own"], ["crowding", "nothing"], []),
    "none": (["single"], [], []),
}
# What each group of searches counts for: that of its set times that of its sort.
MAIN_JOB = 7  # Everyday things that are common, or in a first, small library.
SETS = {"everyday": 1.5, "objects": 1.3, "scenes15": 1.3, "places": 0.5, "digits": 0.5}
LIBRARIES = {"objects": 1.5, "scenes15": 3, "places": 0.5, "digits": 2}  # For each seed.
FIRST_LIBRARIES = {"everyday": 24, "objects": 20, "scenes15": 20, "places": 10, "digits": 8}
WORTH = {
    "common": 1,
    "rare": 0.9,
    "absent": 1.5,
    "crowded": 0.6,
    "small": 0.4,
    "new": 1,
    "first": 2,
}
# What it costs to keep a whole library that lacks the thing, where missing all of a thing costs 1.
FALSE_ALARM = {
    "several": 22,
    "one": 1.5,
    "few": 2,
    "none": 2,
    "several in a small library": 6,
    "one in a small library": 2.5,
}
SEEDS = 8
SHRINKAGE = 2e-5


class Trial(NamedTuple):
    group: tuple[str, str]
    fold: str
    evidence: Evidence
    # F1, or for an absent thing the share of photos kept: at each of LEVELS, and if called absent.
    results: np.ndarray


def searches(sets, everyday, seed):
    """Each with the name of its set, its sort, and a later batch to judge it on, if not its own."""
    random = np.random.default_rng(seed)
    for keeping, counts in ((None, (1, 1, 3, 5, 5, 20)), (8, (1, 5)), (0, (1, 5, 10))):
        for search in everyday.searches(counts, random, keeping):
            yield "everyday", None, search, None
    for name, libraries in LIBRARIES.items():
        photos = sets[name]
        for _ in range(int(libraries + seed % 2 / 2)):
            counts = (5,) if name == "places" else (random.choice([1, 1, 3, 12]), 5)
            yield from ((name, None, search, None) for search in photos.searches(counts, random))
        for count in (1, 1, 2, 3, 5, 5, 5):
            yield name, "crowded", crowded(photos, random.uniform(0.5, 1), count, random), None
            shape = random.integers(3, 9), random.integers(2, 12)
            yield name, "small", small(photos, *shape, count, random), None
    later = {name: sets[name].searches((1, 2, 5), random) for name in LIBRARIES}
    for name, found in (later | {"everyday": everyday.searches((1, 2, 5, 10), random)}).items():
        found, scenes = list(found), {}
        for number in random.permutation(len(found))[:40]:
            batch, size = found[number], random.choice([0, 0, 20])
            scene = scenes.setdefault(size, batch.scene.first(size))
            yield name, "new", batch._replace(scene=scene), batch


def first_searches(sets, everyday, seed):
    """The same for small libraries, such as the first folder that someone tries."""
    random, counts = np.random.default_rng([seed, 1]), (1, 1, 1, 2, 3, 5, 5, 10)
    for name, libraries in FIRST_LIBRARIES.items():
        photos = everyday if name == "everyday" else sets[name]
        sizes = np.geomspace(5, evidence.SMALL, libraries, endpoint=False, dtype=int)
        for size in sizes:
            for search in photos.first_searches(size, counts, random):
                yield name, "first", search, None
                if len(search.examples) == 1:
                    yield name, "first", search.from_inside(), None
            if name != "everyday":
                share, count = random.uniform(0.5, 1), min(random.choice(counts), 5)
                yield name, "crowded", crowded(photos, share, count, random), None
        later = list(photos.searches((1, 2, 5), random))
        for number in random.permutation(len(later))[:40]:
            batch = later[number]
            # Taught among photos that lack the thing, or hold as much of it as the batch does.
            rows = np.flatnonzero(batch.truth == 0) if number % 2 else np.arange(len(batch.truth))
            rows = rows[: random.choice(sizes)]
            truth = batch.truth.copy()
            truth[rows] = JUNK
            taught = batch._replace(scene=Scene(batch.scene.pictures[rows], batch.scene.packaged))
            yield name, "new", taught, batch._replace(truth=truth)


def trial(name, sort, search: Search, batch, parts) -> Trial | None:
    _, (fit, *others) = fit_looks(vectors(search.examples, parts), search.scene.setting)
    if others:
        return None
    batch = batch or search
    judged = batch.truth != JUNK
    centred = fit.draft.lens.centred(vectors(batch.scene.pictures[judged]))
    truth = batch.truth[judged] == 1

    def results(fit, levels):
        lifts = scored(centred, fit.draft.weights) - fit.evidence.chance
        kept = lifts / fit.evidence.typical > np.reshape(levels, (-1, 1))
        right = 2 * (kept & truth).sum(1) / np.maximum(kept.sum(1) + truth.sum(), 1)
        return right if truth.any() else kept.mean(1)

    dropped = results(*fit.as_absent())[0] if INPUTS[fit.evidence.case][2] else 0
    sort = sort or ("common" if truth.sum() > 8 else "rare")
    group, fold = (name, sort if truth.any() else "absent"), fold_of(name, search.kind)
    every = np.append(results(fit, LEVELS), dropped)
    return Trial(group, fold, fit.evidence, every)


def trials_of(data, seed):
    def tried(make):
        found = make(*load(data)[:2], seed)
        # Some go without parts, as in an older library or with another encoder.
        return [trial(*each, parts=number % 7 > 0) for number, each in enumerate(found)]

    with threadpool_limits(1):
        # No class has enough photos to crowd a large library, so a smaller one must stand for it.
        with patch.object(evidence, "SMALL", 48):
            made = tried(searches)
        made += tried(first_searches)
    return [each for each in made if each]


def fitted(case: str, trials: list[Trial]) -> dict:
    trials = [each for each in trials if each.evidence.case == case]
    counts = Counter(each.group for each in trials)
    weights = np.array([_worth(*t.group) / max(counts[t.group], 30) for t in trials])
    absent = np.array([each.group[1] == "absent" for each in trials])
    gains = np.array([each.results for each in trials])
    gains[absent] = np.maximum(-FALSE_ALARM[case] * gains[absent], -1)
    gains *= weights[:, None] / weights.sum()
    for_level, for_places, for_presence = INPUTS[case]
    # Presence sees to most of the absent things, so the level need not.
    shares = np.where(absent & bool(for_presence), 0.1, 1)
    rule = _level(trials, gains[:, :-1] * shares[:, None], ["constant", *for_level], for_places)
    return (_with_presence(rule, trials, gains, for_presence) if for_presence else rule)._asdict()


def _worth(name, sort):
    main = name == "everyday" and sort in ("common", "first")
    return MAIN_JOB if main else SETS[name] * WORTH[sort]


def _level(trials, gains, for_level, for_places) -> cutoff.CutoffRule:
    """The rule under whose belief the most gain is to be expected."""
    columns = np.array(
        [
            [-(LEVELS**2)]
            + [2 * LEVELS * t.evidence.inputs[name] for name in for_level]
            + [-t.evidence.places[name] for name in for_places]
            for t in trials
        ]
    ).swapaxes(1, 2)
    flat = (columns - columns.mean(1, keepdims=True)).reshape(-1, columns.shape[2])
    root = np.linalg.cholesky(flat.T @ flat / len(flat) + 1e-6 * np.eye(flat.shape[1]))
    columns = columns @ np.linalg.inv(root).T

    def loss(values):
        belief = softmax(columns @ values, 1)
        expected = (belief * gains).sum(1, keepdims=True)
        slope = np.tensordot(belief * (gains - expected), columns, 2)
        return SHRINKAGE * values @ values - expected.sum(), 2 * SHRINKAGE * values - slope

    start = np.append([30, 30 * 0.6], np.zeros(columns.shape[2] - 2))
    best = minimize(loss, root.T @ start, jac=True, method="L-BFGS-B", options={"gtol": 1e-7}).x
    firmness, *rest = np.linalg.solve(root.T, best)
    level = _named(for_level, np.divide(rest[: len(for_level)], firmness))
    places = _named(for_places, rest[len(for_level) :])
    return cutoff.CutoffRule(level, round(float(firmness), 1), places, {})


def _with_presence(rule, trials, gains, names) -> cutoff.CutoffRule:
    """A logistic regression, in which a search weighs as much as the verdict matters to it."""
    levels = [rule.level_of(each.evidence) for each in trials]
    pairs = zip(levels, gains, strict=True)
    stakes = np.array([np.interp(level, LEVELS, gain[:-1]) - gain[-1] for level, gain in pairs])
    inputs = [[each.evidence.inputs[name] for name in names] for each in trials]
    model = LogisticRegression(C=100, solver="newton-cholesky")
    model.fit(inputs, stakes > 0, 300 * abs(stakes) / abs(stakes).sum())
    return rule._replace(
        presence=_named(["constant", *names], [*model.intercept_, *model.coef_[0]])
    )


def _named(names, values):
    return {name: round(float(value), 3) for name, value in zip(names, values, strict=True)}


def write(path: Path, trials: list[Trial]):
    cases = {case: fitted(case, trials) for case in INPUTS}
    header = {"version": 2, "made_by": "python benchmarks/quality/fit.py DATA"}
    path.write_text(json.dumps(header | {"cases": cases}, indent=2) + "\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, metavar="DIR")
    run = parser.parse_args()
    load(run.data)
    with ProcessPoolExecutor() as workers:
        found = workers.map(partial(trials_of, run.data), range(SEEDS))
        trials = [each for some in found for each in some]
    write(cutoff.PATH, trials)
    for fold in {each.fold for each in trials} if run.held_out else ():
        run.held_out.mkdir(exist_ok=True)
        write(run.held_out / f"{fold}.json", [each for each in trials if each.fold != fold])


if __name__ == "__main__":
    main()
