"""Simulated searches, as the arrays that the network is trained on."""

from dataclasses import replace

import numpy as np
from libraries import joined, picked, shaken, vectors, vectors_in
from sets import JUNK, text_vector
from worlds import between, collection, one_of

from suchlike.encoders.catalogue import DEFAULT
from suchlike.learn.copies import unit
from suchlike.learn.scoring.anchors import thinned
from suchlike.learn.scoring.gathering import ANCHORS, EXAMPLES, RIVALS, Scan, gather
from suchlike.learn.scoring.graph import Marks
from suchlike.learn.scoring.scorer import step_for
from suchlike.learn.scoring.sought import Sought

KEYS, LISTENERS, NEGATIVES = ANCHORS + EXAMPLES + RIVALS, 44, 12
_COUNTS = {1: 40, 2: 13, 3: 8, 4: 5, 5: 20, 8: 5, 12: 3, 20: 5, 60: 1}
_PRIVATE = "Pippa", "keepers", "batch 7", "for the album", "Grandpa's", "type B", "favourites"
_INSIDE, _NEW_RIGHT, _NEW_WRONG = 20, 8, 16  # Listeners: of the library, and from a new batch.


def episodes(world, random):
    library, rows, encoded = collection(world, random)
    photos = world.photos
    outside = np.setdiff1d(np.arange(len(photos.paths)), rows)
    for thing in world.things:
        truth = np.where(rows == JUNK, 0, thing.truth[rows])
        by_words = photos.words is not None and thing.text is not None and not library.second
        count = 0 if by_words and random.random() < 0.65 else one_of(random, _COUNTS)
        given = _examples(world, thing, count, outside, random)
        examples, boxed = vectors_in(photos, given), 0.0
        boxes = thing.boxes if photos.words is None else None
        if (
            boxes
            and len(boxes[0])
            and random.random() < (0.14 if photos.boxes is not None else 0.5)
        ):
            chosen = random.permutation(len(boxes[0]))[:count]
            given, examples, boxed = boxes[0][chosen], vectors(boxes[1][chosen]), 1.0
        if count and not len(given):
            continue
        right = np.ones(len(given))
        wrong = np.flatnonzero(thing.truth == 0)
        if len(given) >= 3 and len(wrong) and random.random() < 0.16:
            odd = random.choice(wrong, 1 + len(given) // 8)
            given, right = np.append(given, odd), np.append(right, np.zeros(len(odd)))
            examples = joined(examples, vectors_in(photos, odd))
        if len(given) and random.random() < (0.05 if right.all() else 0.2):
            burst = np.full(random.integers(1, 11), random.choice([0, len(given) - 1]))
            examples = joined(examples, shaken(examples[burst], random.uniform(0.1, 0.4), random))
            right = np.append(right, right[burst])
        if not boxed:
            truth[np.flatnonzero(np.isin(world.rows, given))] = JUNK  # Further shots still count.
        text = _words(thing, len(given), random) if by_words else None
        sought = Sought(encoded(examples), None, text, boxed)
        seen = _as_read(library, text, random)
        if world.rivals is not None and random.random() < 0.8:
            # Mostly, the only examples of this thing that have been taught are its own.
            others = np.flatnonzero(thing.truth[world.rivals] != 1)
            seen = _keeping(seen, rivals=library.rivals[others])
        left = np.setdiff1d(outside, given)
        new = _new_batch(world, thing, left, int((truth == 1).sum()), encoded, random)
        gathered = _gathered(sought, seen)
        negatives = None
        if len(wrong) and random.random() < (0.3 if world.rivals is not None else 0.04):
            negatives = encoded(vectors_in(photos, random.choice(wrong, random.integers(1, 13))))
        yield _packed(gathered, seen.pictures, truth, right, new, negatives, random)

        if len(gathered.candidates) > 5 and random.random() < 0.4:
            yes, no = _answers(gathered, truth, random)
            truth = truth.copy()
            truth[yes], truth[no] = JUNK, JUNK
            if len(yes):
                more = joined(sought.examples, library.photos[yes])
                share = boxed * len(sought.examples) / len(more)
                gathered = _gathered(replace(sought, examples=more, boxed=share), seen)
            right = np.append(right, np.ones(len(yes)))
            yield _packed(
                gathered, seen.pictures, truth, right, new, library.photos[no[-NEGATIVES:]], random
            )


def _gathered(sought, library):
    """A large library is sampled as the packaged network would sample it."""
    return gather(scan := Scan.of(sought, library), step_for(scan))


def _keeping(library, **changes):
    """With the statistics that it has worked out."""
    changed = replace(library, **changes)
    changed.__dict__.update(whole=library.whole, parts=library.parts, words=library.words)
    return changed


def _examples(world, thing, count, outside, random):
    among = world.rows if len(world.rows) and random.random() < 0.35 else outside
    # Mostly a good example, and sometimes any.
    sizes = thing.sizes if random.random() < 0.9 else 1.0 * (thing.truth == 1)
    if not (sizes[among] > 0).any():
        among = outside
    if among is world.rows and random.random() < 0.85:  # Few people have found them all already.
        count = min(count, max(int((sizes[among] > 0).sum()) // 2, 1))
    if not thing.looks:
        return picked(sizes, among, count, random)
    each = max(count // len(thing.looks), 1) + (random.random() < 0.5)
    rows = [picked(sizes * (look == 1), among, each, random) for look in thing.looks]
    return np.unique(np.concatenate(rows)) if all(map(len, rows)) else among[:0]


def _words(thing, examples, random):
    """Beside examples, they are sometimes a name that says nothing of how the thing looks."""
    private = examples and random.random() < 0.15
    if isinstance(thing.text, str):
        return text_vector(random.choice(_PRIVATE) if private else thing.text)
    noise = unit(random.standard_normal(len(thing.text), np.float32))
    return noise * np.float32(between(random, 0.001, 0.3)) if private else thing.text


def _as_read(library, text, random):
    """Read for words in full, or only as far as guesses have led."""
    how = one_of(random, {"all": 35, "best": 42, "a folder": 13, "none": 10})
    if text is None or not len(library) or how == "all":
        return library.unlabelled
    read = random.random(len(library)) < random.uniform(-0.3, 0.3) * (how == "best")
    if how == "a folder":
        like = library.photos.whole @ library.photos.whole[random.integers(len(library))]
        like += random.normal(0, between(random, 0.01, 1), len(like))
        read[np.argsort(-like)[: int(between(random, 2, 2 + len(library) / 2))]] = True
    elif how == "best" and library.encoder != DEFAULT:  # There is no guess to start from.
        read[random.permutation(len(library))[: int(between(random, 10, 100))]] = True
    for _ in range(2 * (how == "best")):
        guesses = library.partly_read(read).pictures.words.cosines(text)
        order = np.argsort(-guesses)[int(between(random, 1, 40)) - 1 :]
        read[order[~read[order]][: int(between(random, 8, 100))]] = True
    return library.partly_read(read)


def _answers(gathered, truth, random):
    """Questions are chosen without a look at the truth, or they would give it away."""
    ranks = between(random, 2, 150) * np.exp(0.7 * random.standard_normal(40))
    rows, weights = gathered.candidates, gathered.weights
    places = np.searchsorted(np.cumsum(weights), ranks)
    places = list(dict.fromkeys((places % len(rows)).tolist()))
    asked = rows[places[: int(between(random, 1, 22))]]
    yes, no = asked[truth[asked] == 1], asked[truth[asked] == 0]
    said = one_of(random, {"both": 75, "yes": 15, "no": 10})
    return yes[: len(yes) * (said != "no")], no[: len(no) * (said != "yes")]


def _new_batch(world, thing, rows, matches, encoded, random):
    """Pictures from outside the library, their truth, and how many of a batch each stands for.

    The thing is as common there as in the library, but is never ruled out.
    """
    photos, size = world.photos, len(world.rows)
    right = random.permutation(rows[thing.truth[rows] == 1])[:_NEW_RIGHT]
    wrong = rows[thing.truth[rows] == 0]
    if not len(right) or not len(wrong):
        return None
    odds = np.ones(len(wrong))
    if world.rivals is not None and photos.boxes is None:  # Most of a batch is of what was taught.
        taught = (photos.truth[(photos.truth[:, world.rivals] == 1).any(1)] == 1).any(0)[wrong]
        odds = np.where(taught, 2 / max(taught.sum(), 1), 1 / max((~taught).sum(), 1))
    wrong = random.choice(wrong, 400, p=odds / odds.sum())
    like = photos.pictures[random.choice(np.flatnonzero(thing.truth == 1), 20), 0]
    order = np.argsort(-np.float32(photos.pictures[wrong, 0]) @ np.float32(like).mean(0))
    strata = np.geomspace(2, 402, _NEW_WRONG + 1).round().astype(int) - 2
    strata = np.unique(strata)
    wrong = wrong[order[random.integers(strata[:-1], strata[1:])]]
    weights = np.append(
        np.full(len(right), (matches + 2) / len(right)),
        np.diff(strata) / 400 * (size - matches + (50 if world.rivals is None else 14)),
    )
    weights *= 0.25 + 3 * np.exp(-size / 20)
    truth = np.append(np.ones(len(right)), np.zeros(len(wrong)))
    return encoded(vectors_in(photos, np.append(right, wrong))), truth, weights


def _packed(gathered, pictures, truth, right, new, negatives, random):
    """Nodes are the keys, listeners and negatives, in that order and each padded with zeros."""
    evidence, viewer = gathered.evidence, gathered.viewer
    roles, anchors = evidence.keys.roles, len(gathered.anchors)
    rows, weights = gathered.candidates, gathered.weights
    others = np.flatnonzero(~np.isin(rows, gathered.anchors))
    ranks = np.cumsum(weights)[others] * random.uniform(0.7, 1.3, len(others))
    others = others[np.argsort(ranks)]
    places, weights = thinned(weights[others], _INSIDE, 0.15)
    views, labels = viewer(pictures, rows[others[places]]), truth[rows[others[places]]]
    weights, fresh = 0.3 * weights, np.zeros(len(places))
    if new:
        views, labels = views.joined(viewer.of(new[0])), np.append(labels, new[1])
        weights, fresh = np.append(weights, new[2]), np.append(fresh, np.ones(len(new[1])))
    refused = viewer.of(negatives) if negatives else views[:0]
    heard = views.joined(refused)
    placed = evidence.graph.place(heard)
    nodes = evidence.nodes(heard, placed, np.append(fresh, np.zeros(len(refused))))

    total = KEYS + LISTENERS + NEGATIVES
    at = np.r_[: len(roles), KEYS : KEYS + len(views), total - NEGATIVES + np.arange(len(refused))]
    features = np.zeros((total, nodes.features.shape[1]), np.float16)
    features[at] = np.vstack([gathered.keys.features, nodes.features])
    kernels = np.zeros((3, total, KEYS + NEGATIVES), np.int8)
    kernels[:, at, : len(roles)] = np.rint(127 * np.hstack([gathered.keys.kernels, nodes.kernels]))
    marks = Marks.of(placed[len(views) :], gathered.nodes)
    against = np.hstack([marks.kernels(gathered.placed), marks.kernels(placed)])
    kernels[:, at, KEYS : KEYS + len(refused)] = np.rint(127 * against)
    padded = np.zeros((KEYS, roles.shape[1]), np.float32)
    padded[: len(roles)] = roles
    # For each node: its truth, its weight, and for a negative whether it is one.
    targets = np.zeros((3, total), np.float32)
    targets[:2, :anchors] = truth[gathered.anchors], roles[:anchors, 0]
    targets[0, anchors : anchors + len(gathered.examples)] = right[gathered.examples]
    targets[:2, KEYS : KEYS + len(views)] = labels, weights
    targets[1, targets[0] == JUNK] = 0
    targets[2, total - NEGATIVES :][: len(refused)] = 1
    return features, kernels, padded, targets, np.float32((truth == 1).any())
