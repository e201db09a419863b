"""Fits the coefficients of the cut-off on simulated libraries, in about ten minutes of one core.

    python benchmarks/quality/fit.py DATA  # rewrites learn/cutoff_network.json
    python benchmarks/quality/fit.py DATA --held-out DIR   # also writes DIR/SET.json, without SET

`quality.py --held-out DIR` then measures each set with coefficients that never saw it.
"""

import argparse
import json
from dataclasses import dataclass, fields
from itertools import islice
from pathlib import Path

import numpy as np
from libraries import assorted, turntables
from sets import load
from suchlike.learn.cutoff import false_alarm
from suchlike.learn.cutoff_features import end_signs
from suchlike.learn.detector_level import GAPS, level_signs
from suchlike.learn.graph import NEIGHBOURS
from suchlike.learn.looks import study
from suchlike.learn.rerank import look_closer, rough_scores
from suchlike.learn.separating import separate
from suchlike.learn.shortlist import connect, draw_up

from suchlike.learn import cutoff_network
from suchlike.learn.pool import ArrayPool

SEARCHES = {
    "objects": 2200,
    "scenes15": 2600,
    "places": 1000,
    "landmarks": 400,
    "signs": 200,
    "digits": 500,
    "pixels": 700,
    "turntables": 200,
}
EXAMPLES = {1: 0.22, 2: 0.1, 3: 0.12, 5: 0.45, 10: 0.06, 20: 0.05}
SIZES = {
    "end": {"count": 3, "units": 32, "steps": 5000, "decay": 1e-4},
    "level": {"count": 1, "units": 12, "steps": 2000, "decay": 3e-4},
}
HELD_OUT = ("objects", "scenes15", "places", "landmarks", "digits")
SEED = 0  # The benchmark's seeds start at 1000.


@dataclass
class Case:
    """One search: a row of signs for each choice, and how much each should be believed."""

    source: str
    signs: np.ndarray
    target: np.ndarray


def searches(sets, share, random, unseen=0.0):
    """Scenes, each with a class and a lesson of one look."""
    for name, count in SEARCHES.items():
        strangers = sets["objects" if name in ("scenes15", "places") else "places"].vectors
        scenes = assorted(sets[name], strangers, random, unseen)
        for scene, label in islice(scenes, int(count * share)):
            examples = scene.spare[label][
                : random.choice(list(EXAMPLES), p=list(EXAMPLES.values()))
            ]
            yield name, scene, label, examples


def end_cases(sets, random):
    """Where the matches of `find` end."""
    for name, scene, label, examples in searches(sets, 2, random):
        lesson = study(examples, None, scene.library, scene.packaged)
        look, discriminant = lesson.looks[0], lesson.discriminants()[:, 0]
        size = 512 if random.random() < 0.85 else random.integers(60, 300)
        pool, rough = ArrayPool(scene.vectors), scene.vectors @ discriminant
        listed = draw_up(lesson, look, discriminant, pool, rough, size)
        if len(lesson.looks) > 1 or not len(listed.rows):
            continue
        graph, firsts, _ = connect(lesson, listed.vectors, NEIGHBOURS)
        scores = graph.score(lesson, look, discriminant)
        ends, signs = end_signs(lesson, look, graph, listed.vectors[firsts], scores)
        rows = listed.rows[firsts]
        right = np.cumsum([0, *(scene.labels[rows[np.argsort(-scores, kind="stable")]] == label)])
        copies = (scene.labels[listed.copies] == label).sum()
        f1 = 2 * (right[ends] + copies) / np.maximum(ends + right[-1] + 2 * copies, 1)
        target = np.exp(f1 / 0.04) * (ends > 0) if right[-1] else 1.0 * (ends == 0)
        yield Case(name, signs, target / target.sum())


def level_cases(sets, random):
    """Where a saved concept's cut-off lies, for its own library and for photos yet to come."""
    for name, scene, label, examples in searches(sets, 0.35, random, unseen=0.35):
        scene = scene.emptied() if random.random() < 0.25 else scene
        lesson, pool = (
            study(examples, None, scene.library, scene.packaged),
            ArrayPool(scene.vectors),
        )
        if len(lesson.looks) > 1:
            continue
        look, discriminants = lesson.looks[0], lesson.discriminants()
        rough = rough_scores(lesson, discriminants, pool)[0]
        _, found = look_closer(lesson, look, discriminants[:, 0], pool, rough)
        vectors, belief = found.vectors, found.belief
        separator = separate(lesson, look, vectors, belief)

        def above(photos, separator=separator, lesson=lesson):
            scores = (photos - lesson.centre) @ separator.weights
            return (scores[:, None] > 1 - GAPS).sum(0)

        members = scene.unseen.labels == label
        recall = above(scene.unseen.vectors[members]) / max(members.sum(), 1)
        # As if the batch had 40 other photos for each class, up to 500.
        others = min(500, 40 * len(scene.unseen.classes))
        wrong = above(scene.unseen.vectors[~members]) / max((~members).sum(), 1) * others
        worth = sum(2 * k * recall / (k + k * recall + wrong) for k in (8, 40)) / 2
        worth -= 0.15 * false_alarm(wrong)
        if len(pool):
            members = scene.labels == label
            right, wrong = above(scene.vectors[members]), above(scene.vectors[~members])
            own = (
                2 * right / (members.sum() + right + wrong)
                if members.any()
                else -false_alarm(wrong)
            )
            worth = (worth + own) / 2
        target = np.exp((worth - worth.max()) / 0.04)
        yield Case(
            name, level_signs(lesson, look, separator, vectors, belief), target / target.sum()
        )


def fit_several(cases, count, **options):
    """The mean of some fits, which is one wider formula, and steadier than any of them."""
    each = [fit(cases, seed=SEED + number, **options) for number in range(count)]
    inner, bias, outer = (
        np.hstack([getattr(formula, part) for formula in each])
        for part in ("inner", "bias", "outer")
    )
    return cutoff_network.Formula(each[0].low, each[0].high, inner, bias, outer / count)


def fit(cases, seed, units, steps, decay, batch=48):
    """Adam on the cross-entropy between the beliefs and the targets."""
    rows = np.vstack([case.signs for case in cases])
    low, high, mean, spread = rows.min(0), rows.max(0), rows.mean(0), rows.std(0) + 1e-6
    choices, count = max(len(case.signs) for case in cases), rows.shape[1]
    signs = np.zeros((len(cases), choices, count), np.float32)
    targets = np.zeros((len(cases), choices), np.float32)
    padding = np.full_like(targets, -99)
    for row, case in enumerate(cases):
        used = len(case.signs)
        signs[row, :used], targets[row, :used] = (case.signs - mean) / spread, case.target
        padding[row, :used] = 0

    random = np.random.default_rng(seed)
    inner, outer = (random.normal(0, 0.2, shape).astype("f") for shape in ((count, units), units))
    bias = np.zeros(units, np.float32)
    moments = [(np.zeros_like(part), np.zeros_like(part)) for part in (inner, bias, outer)]
    for step in range(steps):
        chosen = random.integers(len(cases), size=batch)
        inputs = signs[chosen].reshape(-1, count)
        hidden = np.tanh(inputs @ inner + bias)
        merits = (hidden @ outer).reshape(batch, choices) + padding[chosen]
        odds = np.exp(merits - merits.max(1, keepdims=True))
        errors = (odds / odds.sum(1, keepdims=True) - targets[chosen]).ravel() / batch
        back = (1 - hidden**2) * errors[:, None]
        slopes = (
            inputs.T @ back * outer + decay * inner,
            back.sum(0) * outer,
            errors @ hidden + decay * outer,
        )
        for part, slope, (first, second) in zip((inner, bias, outer), slopes, moments, strict=True):
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            size = np.sqrt(second / (1 - 0.99 ** (step + 1))) + 1e-8
            part -= 0.04 * (1 - step / steps) * first / size
    inner = inner / spread[:, None]
    return cutoff_network.Formula(low, high, inner, bias - mean @ inner, outer)


def write(path, name, formula):
    """Replace one formula in a file of coefficients, a line for each array."""
    content = json.loads(path.read_text()) if path.exists() else {}
    content[name] = {
        field.name: getattr(formula, field.name).astype(float).round(4).tolist()
        for field in fields(formula)
    }
    path.write_text(json.dumps(content).replace('], "', '],\n"').replace("}, ", "},\n") + "\n")
    cutoff_network.formulas.cache_clear()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--held-out", type=Path, metavar="DIR")
    parser.add_argument("--only", choices=["end", "level"], help="keep the other formula")
    arguments = parser.parse_args()
    sets, _ = load(arguments.data)
    sets["turntables"] = turntables(np.random.default_rng(SEED))
    for name, make_cases in (("end", end_cases), ("level", level_cases)):
        if arguments.only not in (None, name):
            continue
        cases = list(make_cases(sets, np.random.default_rng(SEED)))
        write(cutoff_network.PATH, name, fit_several(cases, **SIZES[name]))
        print(f"{name}: fitted on {len(cases)} searches", flush=True)
        for source in HELD_OUT if arguments.held_out else ():
            arguments.held_out.mkdir(parents=True, exist_ok=True)
            related = (source, "pixels") if source == "digits" else (source,)
            kept = [case for case in cases if case.source not in related]
            write(arguments.held_out / f"{source}.json", name, fit_several(kept, **SIZES[name]))


if __name__ == "__main__":
    main()
