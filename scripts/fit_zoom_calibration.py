"""Fit zoom's probabilities to the searches that `gather_zoom_evidence.py` saved.

    python scripts/fit_zoom_calibration.py EVIDENCE [--write]

Parts of each search stand for libraries in which the thing is in most photos, common, rare or
absent. Each fifth of the kinds is judged by a calibration that was fitted to the others. "No" is
how often the thing is said to be absent.
"""

import argparse
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from suchlike.learn.decision import chance
from suchlike.regions.zoom import calibration as model
from suchlike.regions.zoom.examples import ZoomExample
from suchlike.regions.zoom.teaching import SAMPLE

# How many photos hold the thing, and how many such libraries are drawn from a search.
CASES = {"most": (99, 2), "common": (99, 3), "rare": (2, 3), "single": (1, 1), "absent": (0, 5)}
HARM = 3  # Of matching every photo for a thing that is absent, where a perfect search is worth 1.
SOFT = 0.015  # The raw scores over which a photo becomes a match, so that F1 has a gradient.
FOLDS = 5
WORTH = {"signs": 3}  # In sets. Only this one has real small things in large photos.


class Episode(NamedTuple):
    set: str
    kind: str
    case: str
    examples: int
    whole: bool  # The sample is all of the photos. Otherwise the rest came later.
    terms: np.ndarray
    scores: np.ndarray
    truth: np.ndarray


def episodes(path, random):
    saved = dict(np.load(path))
    examples = [
        ZoomExample(sizes, saved["close_ups"][at], saved[f"patches{at}"])
        for at, sizes in enumerate(saved["sizes"])
    ]
    truth, photos = saved["truth"], saved["photos"]
    vectors, likenesses = saved["vectors"], saved["likenesses"]
    having, lacking = np.flatnonzero(truth), np.flatnonzero(~truth)
    name = path.parent.name, path.stem.rpartition("-")[0]
    for case, (most, draws) in CASES.items():
        for _ in range(draws if len(having) or not most else 0):
            count = len(lacking) * random.uniform(0.8, 1)
            count = len(having) * random.uniform(0, 0.6) if case == "most" else count
            held = random.permutation(having)[:most][: SAMPLE // 2]
            others = random.permutation(lacking)[: min(round(count), SAMPLE - len(held))]
            chosen = random.permutation(np.concatenate([held, others]))
            early = [random.choice([0, 4, 12, 20])] if random.random() < 0.5 else []
            for size in (len(chosen), *early):
                seen, judged = np.isin(photos, chosen[:size]), np.isin(photos, chosen)
                finds = vectors[seen], likenesses[seen], photos[seen]
                evidence, weights, _ = model.evidence_of(examples, *finds)
                finds = vectors[judged], likenesses[judged], photos[judged]
                found = model.best_finds(weights, *finds)[0], truth[np.sort(chosen)]
                whole = size >= len(chosen)
                yield Episode(*name, case, len(examples), whole, model.terms(evidence), *found)


def logistic(rows, truth, weights, strength):
    solver = LogisticRegression(C=strength, fit_intercept=False, solver="newton-cholesky")
    return solver.fit(rows, truth, weights / weights.mean()).coef_[0]


def best_levels(terms, episode, scores, truth, worth):
    """The weights that give the most F1 where the thing is there, less HARM where it is not."""
    having, photos = np.bincount(episode, truth), np.bincount(episode)
    ridge, guess = np.arange(terms.shape[1]) > 0, np.zeros(terms.shape[1])
    guess[[0, -1]] = 0.35, 0.1  # These give the first guess, from which the rest is a correction.

    def loss(weights):
        match = chance((scores - (terms @ weights)[episode]) / SOFT)
        matched = np.bincount(episode, match)
        total = matched + having + 1e-6
        f1s, harms = 2 * np.bincount(episode, match * truth) / total, HARM * (having == 0) / photos
        gains = (2 * truth - f1s[episode]) / total[episode] - harms[episode]
        slopes = np.bincount(episode, gains * match * (1 - match)) / SOFT
        value = ridge @ (weights - guess) ** 2 / 2 - worth @ (f1s - harms * matched)
        return value, ridge * (weights - guess) + terms.T @ (worth * slopes)

    return minimize(loss, guess, jac=True, method="L-BFGS-B").x


def logits_of(episode, fitted):
    """With the log-odds at which matches begin."""
    line = model.line_of(episode.terms, fitted.line)
    level = model.level_of(episode.terms, fitted.level)
    return line + fitted.slope * (episode.scores - level), line


def fit(training):
    sizes = Counter(one.set for one in training)
    worth = np.array([WORTH.get(one.set, 1) / sizes[one.set] for one in training])
    worth /= worth.sum()
    terms = np.array([one.terms for one in training])
    scores = np.concatenate([one.scores for one in training])
    truth = np.concatenate([one.truth for one in training])
    episode = np.repeat(np.arange(len(training)), [len(one.truth) for one in training])

    level = best_levels(terms, episode, scores, truth, worth)
    margins = scores - np.array([model.level_of(row, level) for row in terms])[episode]
    near = margins > -0.2  # The far misses would decide the slope, and nobody reads their chances.
    rows = np.column_stack([terms[episode], 10 * margins])[near]
    *line, slope = logistic(rows, truth[near], worth[episode][near], 0.02)
    fitted = model.Calibration(level, np.array(line), np.array(10 * slope), None, None)
    rows = np.hstack([terms, [model.margins(*logits_of(one, fitted)) for one in training]])
    weights = logistic(rows, [one.truth.any() for one in training], worth, 0.1)
    return fitted._replace(prior=weights[:-2], presence=weights[-2:])


def decide(episode, fitted):
    logits, line = logits_of(episode, fitted)
    present = model.presence(logits, line, episode.terms @ fitted.prior, fitted.presence)
    return logits > line, chance(logits), present


def f1(matches, truth):
    return 200 * (matches & truth).sum() / (matches.sum() + truth.sum())


def report(decided):
    """Of pairs of an episode and what `decide` made of it."""
    cells = defaultdict(list)
    for one, (matches, _, present) in decided:
        for row in (one.set, f"from {one.examples}", "all"):
            cells[row, f"{one.case}: no"].append(100 * (present < 0.5))
            if one.case == "absent":
                cells[row, "absent: kept"].append(100 * matches.mean())
            elif one.case != "single":
                cells[row, f"{one.case}: F1"].append(f1(matches, one.truth))
    columns = ["most: F1", "common: F1", "rare: F1", "absent: kept", "absent: no", "common: no"]
    print(f"{'':8}", *(f"{column:>13}" for column in columns))
    for row in sorted({row for row, _ in cells}):
        print(f"{row:8}", *(f"{np.mean(cells[row, column]):13.1f}" for column in columns))
    chances = np.concatenate([said[1] for _, said in decided])
    truth = np.concatenate([one.truth for one, _ in decided])
    bins = (10 * chances).astype(int).clip(max=9)
    gaps = [abs((chances - truth)[bins == at].sum()) for at in range(1, 10)]
    print(f"Mean gap of probabilities above 0.1: {sum(gaps) / (bins > 0).sum():.3f}")


def held_out(everything):
    kinds = sorted({(one.set, one.kind) for one in everything})
    for fold in range(FOLDS):
        held = kinds[fold::FOLDS]
        fitted = fit([one for one in everything if (one.set, one.kind) not in held])
        yield from (
            (e, decide(e, fitted)) for e in everything if (e.set, e.kind) in held and e.whole
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("evidence", type=Path)
    parser.add_argument("--write", action="store_true", help="replace the packaged calibration")
    options = parser.parse_args()
    random, paths = np.random.default_rng(0), sorted(options.evidence.glob("*/*.npz"))
    everything = [episode for path in paths for episode in episodes(path, random)]
    print(f"{len(paths)} searches")
    report(list(held_out(everything)))
    if options.write:
        weights = {name: each.round(4).tolist() for name, each in fit(everything)._asdict().items()}
        model.FILE.write_text(json.dumps(weights) + "\n", "utf-8")


if __name__ == "__main__":
    main()
