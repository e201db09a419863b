"""The libraries of the simulated searches, and what is sought in each.

Their mix is the scorer's prior: how often what people seek is common, rare or not there.
"""

from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
from libraries import Collection, arranged, both, joined, shaken, thinned, vectors, vectors_in
from sets import JUNK, RETAKES, SPOKEN, PhotoSet, boxed, cropped, load, retaken
from sklearn.cluster import KMeans

from suchlike.learn.copies import unit

_LAYOUTS = {"even": 36, "mixed": 34, "folder": 15, "crowded": 12, "empty": 20}
_RETAKEN = "things", "everyday"  # Other sets' further shots are made of noise.


@dataclass(frozen=True)
class Thing:
    truth: np.ndarray  # For each photo of the set.
    sizes: np.ndarray
    text: str | np.ndarray | None = None  # Words, or their vector.
    boxes: tuple | None = None  # Rows, and the pictures of a box in each.
    looks: tuple = ()  # The truth about each of its parts, if it is made of several kinds.


@dataclass(frozen=True)
class World:
    photos: PhotoSet
    rows: np.ndarray  # Those that are in the library, where they come first.
    things: list[Thing]
    others: list = field(default_factory=list)  # Further pictures, which never match.
    rivals: np.ndarray | None = None  # Rows.
    encoder: str | None = None


def between(random, low, high):
    """Evenly in the logarithm."""
    return float(np.exp(random.uniform(np.log(low), np.log(high))))


def one_of(random, odds: dict):
    weights = np.array(list(odds.values()), float)
    return list(odds)[random.choice(len(odds), p=weights / weights.sum())]


def thing(photos, kind, boxes=None):
    if photos.name == "clusters":
        return Thing(
            photos.truth[kind], photos.sizes[kind], np.eye(len(photos.kinds), dtype="f")[kind]
        )
    name = SPOKEN.get(photos.kinds[kind], photos.kinds[kind]).replace("_", " ").replace("-", " ")
    return Thing(photos.truth[kind], photos.sizes[kind], name, boxes)


def either(photos, kinds):
    truth = photos.truth[kinds]
    union = np.where((truth == 1).any(0), 1, truth.min(0))
    text = None
    if photos.name == "clusters":
        text = unit(sum(thing(photos, kind).text for kind in kinds))
    return Thing(union, photos.sizes[kinds].max(0), text, looks=tuple(truth))


@cache
def prominence(photos):
    """For each kind, how much its photos are about it. People seldom look for forks by example."""
    whole = np.float32(photos.pictures[:, 0])
    whole, shares = unit(whole - whole.mean(0)), []
    for truth, sizes in zip(photos.truth, photos.sizes, strict=True):
        examples = np.argsort(-sizes, kind="stable")[: max((truth == 1).sum() // 2, 1)][:60]
        nearest = np.argsort(-whole[examples] @ whole.T)[:, 1:16]
        shares.append(np.mean(truth[nearest] == 1))
    return np.clip(shares, 0.08, 0.5)


def snapshots(photos, kinds, random, boxes):
    """Photos that each hold several things."""
    scale = one_of(random, {(1000, 2300): 58, (250, 1000): 18, (8, 250): 22, (0.1, 0.2): 2})
    size = min(between(random, *scale), 0.75 * len(photos.paths))
    rows = random.permutation(len(photos.paths))[: int(size)]
    odds = np.minimum((photos.truth[kinds] == 1).sum(1), 80) * prominence(photos)[kinds]
    chosen = random.choice(kinds, min(len(kinds), 12), replace=False, p=odds / odds.sum()).tolist()
    random.shuffle(chosen)
    few = [kind for kind in chosen if (photos.truth[kind] != 0).mean() < 0.2]
    if len(rows) > 250:
        keeping = {kind: round(between(random, 1, 12)) for kind in few[: len(chosen) * 2 // 5]}
        keeping |= dict.fromkeys(few[: len(chosen) // 6], 0)
        rows = thinned(photos, rows, keeping, random)
    elif len(rows):
        # People look in a small folder because they expect the thing there.
        for kind in chosen[:5]:
            members = random.permutation(np.flatnonzero(photos.truth[kind] == 1))
            count = min(round(between(random, 1, 2 + len(rows) / 5)), len(members) // 2)
            rows = np.union1d(rows, members[:count])
        chosen = chosen[:7]
    if random.random() < 0.05:  # A folder in which most photos match.
        members = random.permutation(np.flatnonzero(photos.truth[chosen[0]] == 1))
        members = members[: int(min(len(members) * 0.7, between(random, 15, 600)))]
        rows = np.union1d(members, rows[: int(len(members) * between(random, 0.03, 1.5))])
        chosen = chosen[:1] * 3 + chosen[1:3]
    things = [thing(photos, kind, boxes.get(kind)) for kind in chosen]
    together = (photos.truth[kinds] == 1) @ (photos.truth[chosen[-1]] == 1).astype(int)
    together = np.where((together >= 12) & (together < 0.7 * together.max()), together**0.5, 0)
    if together.any() and random.random() < 0.6:
        a, b = things[-1], thing(photos, random.choice(kinds, p=together / together.sum()))
        text = f"{a.text} {random.choice(['and', 'with a', 'and a', 'near a'])} {b.text}"
        things.append(Thing(both(a.truth, b.truth), np.minimum(a.sizes, b.sizes), text))
    if random.random() < 0.3:
        things.append(either(photos, chosen[-2:]))
    return World(photos, rows, things, rivals=_rivals(photos, rows, chosen, random, 0.08))


def subjects(photos, random, particular=False, boxes=None, layout=None):
    """Photos with one subject each: a class, or a `particular` thing."""
    total = len(photos.kinds)
    kinds = random.permutation(total)
    most = (photos.truth == 1).sum(1)[kinds]
    present = max(1, round(total * random.uniform(0.5, 1)) - 1)
    layout = layout or one_of(random, _LAYOUTS)
    sizes = most * random.uniform(0.4, 1) if particular else most * between(random, 0.35, 1.5)
    if layout == "mixed":
        sizes = np.where(random.random(total) < 0.4, random.integers(1, 10, total), sizes)
    elif layout == "folder":
        present = min(present, round(between(random, 2, 20)))
        shares = random.dirichlet(np.full(present, between(random, 0.7, 20)))
        sizes[:present] = 1 + random.multinomial(int(between(random, 3, 150)), shares)
    elif layout == "crowded":
        others = int(sizes[0] * between(random, 0.02, 1.2)) * (random.random() < 0.7)
        sizes[1:] = random.multinomial(others, np.ones(total - 1) / (total - 1))
    elif layout == "planted":
        present, sizes = min(present, round(between(random, 3, 25))), random.integers(2, 8, total)
    elif layout == "empty":
        present = 0
    spare = 1 if most.min() < 10 else 5
    rows = arranged(photos, dict(zip(kinds[:present], sizes, strict=False)), random, spare)
    chosen = [*kinds[: min(present, 8)], *kinds[present:][: 1 + (present > 5)]]
    if layout == "crowded":
        chosen = [kinds[0]] * 3 + chosen[1:3]
    if layout == "empty":
        chosen = list(kinds[: random.integers(2, 10)])
    things = [thing(photos, kind, _boxes_of(photos, kind, boxes)) for kind in chosen]
    if not particular and total > 5 and random.random() < 0.4:
        things.append(either(photos, list(kinds[: random.integers(2, 4)])))
    # A broad concept. Made-up clusters have no kin, so there it would look like wrong examples.
    if not particular and total > 20 and photos.name != "clusters" and random.random() < 0.5:
        means = unit((photos.truth == 1) @ photos.pictures[:, 0].astype(np.float32))
        means = unit(means - means.mean(0))
        near = np.argsort(-means @ means[kinds[0]])[: round(between(random, 2, total / 4))]
        things.append(replace(either(photos, near), looks=()))
    rivals = _rivals(photos, rows, chosen, random, 0.5 if layout == "empty" else 0.08)
    return World(photos, rows, things, rivals=rivals)


def _boxes_of(photos, kind, boxes):
    if boxes is None:
        return None
    own = photos.truth[kind, boxes[0]] == 1
    return boxes[0][own], boxes[1][own]


def _rivals(photos, rows, kinds, random, chance):
    """Examples of some concepts that have been taught. A search's own are among them, or not."""
    if random.random() > chance:
        return None
    outside = np.setdiff1d(np.arange(len(photos.paths)), rows)
    each = round(between(random, 1, 10))
    taught = [
        random.permutation(outside[photos.truth[kind, outside] == 1])[:each] for kind in kinds
    ]
    return np.unique(np.concatenate(taught))


def clusters(random, words):
    """Made-up vectors, for encoders and data that are unlike any here."""
    size, kinds = round(between(random, 6, 200)), round(between(random, 3, 30))
    labels = np.repeat(np.arange(kinds), round(between(random, 10, 4000 / kinds)))
    scales = np.arange(1, size + 1) ** -random.uniform(0, 0.8)
    noise = random.standard_normal((len(labels), size)) * random.permutation(scales)
    if random.random() < 0.5:
        noise *= np.exp(0.4 * random.standard_normal((len(labels), 1)))
    centres = unit(random.standard_normal((kinds, size)) * scales)
    shared = between(random, 0.05, 2) * unit(random.standard_normal(size))
    points = shared + centres[labels] + noise * between(random, 0.1, 1.6) / np.linalg.norm(scales)
    pictures = unit(np.float32(points))[:, None]
    if random.random() < 0.4:
        parts = centres[random.integers(kinds, size=(len(labels), 8))]
        parts *= random.uniform(0, 1)
        parts += 0.4 * unit(random.standard_normal(parts.shape)) + shared
        own = random.random((len(labels), 8, 1)) < random.uniform(0.2, 0.9)
        parts = unit(np.float32(parts + own * 1.5 * (points - shared)[:, None]))
        pictures = np.concatenate([pictures, parts], 1)
    truth = (labels == np.arange(kinds)[:, None]).astype(np.int8)
    # Each kind's name has a dimension of its own, and cosines like those of the model of words.
    cosines = random.uniform(0, 0.04) + truth.T * random.uniform(0.07, 0.12, kinds)
    cosines = cosines + random.normal(0, between(random, 0.002, 0.02), cosines.shape)
    read = cosines if words else None
    return PhotoSet("clusters", "", labels, pictures, [""] * kinds, truth, truth * 1.0, None, read)


def enlarged(photos, random):
    """A few classes with hundreds of pictures each, which are blends of real ones."""
    kinds = random.permutation(len(photos.kinds))[: round(between(random, 3, 14))]
    members = [np.flatnonzero(photos.truth[kind] == 1) for kind in kinds]
    labels = random.choice(len(kinds), 4000, p=random.dirichlet(np.full(len(kinds), 4.0)))
    rows = np.empty((3, len(labels)), int)
    for label, own in enumerate(members):
        rows[:2, labels == label] = random.choice(own, (2, (labels == label).sum()))
    rows[2] = random.permutation(rows[0])
    first, second, any_other = np.float32(photos.pictures[rows])
    blends = unit(first + random.uniform(0.3, 0.9) * second + random.uniform(0.2, 0.6) * any_other)
    noise = unit(random.standard_normal((499, *blends.shape[1:]), np.float32))
    blends = unit(blends + random.uniform(0.3, 0.6) * noise[random.integers(499, size=len(labels))])
    truth = (labels == np.arange(len(kinds))[:, None]).astype(np.int8)
    return PhotoSet("blends", photos.encoder, labels, blends, [""] * len(kinds), truth, truth * 1.0)


def coarsened(photos, random):
    """Like classes merged into a few broad ones, as beaches and cliffs are all the coast."""
    means = unit((photos.truth == 1) @ np.float32(photos.pictures[:, 0]))
    means = unit(means - means.mean(0))
    groups = max(len(means) // random.integers(2, 7), 3)
    labels = KMeans(groups, n_init=1, random_state=random.integers(2**31)).fit_predict(means)
    kept = random.permutation(groups)[: random.integers(8, 24)]
    truth = np.array([photos.truth[labels == label].max(0) for label in kept])
    return replace(photos, kinds=[""] * len(kept), truth=truth, sizes=truth * 1.0)


class Worlds:
    """Draws worlds from the sets in `credits.py`."""

    def __init__(self, data, extra, sets, held_out_kinds, words):
        def read(name):
            folder = data / name if (data / name).is_dir() else extra / name
            return load(folder, words=words and sets[name].words)

        self.words = words
        self.about = {name: about for name, about in sets.items() if about.words or not words}
        self.sets = {name: read(name) for name in self.about}
        things = self.sets["things"]
        self.kinds = [at for at, kind in enumerate(things.kinds) if kind not in held_out_kinds]

    def draw(self, random) -> World:
        name = one_of(random, {n: a.weight for n, a in self.about.items()} | self._made_up())
        if name == "clusters":
            return subjects(clusters(random, self.words), random)
        photos, about = self.sets[name], self.about[name]
        if name == "things":
            boxes = boxed(load(photos.paths[0].parents[1]), 16)
            world = snapshots(photos, self.kinds, random, boxes)
        elif about.layout == "several":
            kinds = [photos.kinds.index(kind) for kind in about.kinds]
            world = snapshots(photos, kinds, random, {})
        elif not self.words and random.random() < about.planted:
            # A few photos of each of some things, among everyday ones.
            among = self.sets[random.choice(["things", "everyday"])]
            others = vectors_in(
                among, random.permutation(len(among.paths))[: int(between(random, 200, 2000))]
            )
            world = subjects(photos, random, particular=True, layout="planted")
            return replace(world, encoder=photos.encoder, others=[others])
        elif about.layout == "classes" and not self.words and random.random() < 0.12:
            world = subjects(enlarged(photos, random), random)
        elif (
            about.layout == "classes"
            and len(photos.kinds) > 19
            and not self.words
            and random.random() < min(0.55, len(photos.kinds) / 150)
        ):
            world = subjects(coarsened(photos, random), random)
        else:
            boxes = cropped(photos, about.crops) if about.crops else None
            world = subjects(photos, random, about.layout == "instances", boxes)
        return replace(world, encoder=photos.encoder, others=self._others(name, random))

    def _made_up(self):
        return {"clusters": 14 if self.words else 8}

    def _others(self, name, random):
        """Photos of other domains: a few sets, everyday photos, or a great many of both."""
        about = self.about[name]
        unlike = [n for n, a in self.about.items() if not about.overlaps(a)]
        odds = {"none": 80, "few": 8, "everyday": 9, "many": 3}
        if about.layout == "instances":
            odds = {"none": 45, "few": 10, "everyday": 42, "many": 3}
        choice = one_of(random, odds)
        if choice == "none" or self.words:
            return []
        names = random.permutation(unlike)[: {"few": 2, "everyday": 0, "many": 16}[choice]]
        if choice == "everyday" and (about.layout == "instances" or not about.subject):
            names = ["things", *["places"] * (random.random() < 0.3)]
        most = 3000 if choice == "many" else int(between(random, 100, 2500))
        chosen = [self.sets[n] for n in names if n != name]
        return [vectors_in(s, random.permutation(len(s.paths))[:most]) for s in chosen]


def narrowing(photos, random):
    """Another domain, in which all pictures are alike, and vary in more or in fewer ways."""
    sample = np.float32(photos.pictures[random.integers(len(photos.paths), size=600)])
    count, rest = round(between(random, 10, 120)), between(random, 0.15, 1.2)
    shared, spaces = random.uniform(0.2, 2), []
    for some in sample[:, 0], sample[:100, 1:].reshape(-1, sample.shape[2]):
        axes = np.linalg.eigh(np.cov(some.T))[1][:, -count:].astype(np.float32)
        spaces.append((some.mean(0), axes))

    def narrowed(vectors, mean, axes):
        flat = vectors.reshape(-1, len(mean)) - mean
        flat = rest * flat + (1 - rest) * (flat @ axes @ axes.T) + mean + shared * unit(mean)
        return unit(flat).reshape(vectors.shape)

    return lambda pictures: replace(
        pictures,
        whole=narrowed(pictures.whole, *spaces[0]),
        parts=narrowed(pictures.parts, *spaces[1]),
    )


def in_series(pictures, photos, rows, random):
    """With further shots of many scenes, as in a camera roll. A few scenes have dozens."""
    usual, evenness = between(random, 0.3, 3), between(random, 0.4, 8)
    counts = random.poisson(random.gamma(evenness, usual / evenness, len(rows)))
    again = np.repeat(np.arange(len(rows)), counts)
    shots = np.arange(len(again)) - np.repeat(np.cumsum(counts) - counts, counts)
    more, by = pictures[again], random.uniform(0.25, random.uniform(0.5, 0.9), len(again))
    if photos.name in _RETAKEN and (rows != JUNK).all():
        more = replace(vectors(retaken(photos)[rows[again], shots % RETAKES]), words=more.words)
        by *= shots >= RETAKES
    return joined(pictures, shaken(more, by, random)), np.append(rows, rows[again])


def collection(world: World, random) -> tuple[Collection, np.ndarray, callable]:
    """The library, the set's row for each of its photos or JUNK, and how pictures are encoded."""
    photos, encoder, rows = world.photos, world.encoder, world.rows
    odds = {"usual": 72, "no parts": 9, "unpackaged": 3, "changed": 4, "some parts": 2}
    if photos.pictures.shape[1] > 1 and not world.others:
        odds["narrow"] = 12 if len(rows) else 60  # There, nothing else shows how narrow it is.
    if photos.words is not None and photos.name != "clusters":
        odds = {"usual": 66, "no parts": 5, "second": 12, "words": 5, "changed": 12}
    form = one_of(random, odds)
    size = photos.pictures.shape[2]
    # Another encoder, made from this one: other dimensions, and no negative numbers.
    mixing = random.standard_normal((size, round(between(random, 24, 700))), np.float32)
    mixing *= (np.arange(1, size + 1, dtype=np.float32) ** -random.uniform(0, 0.6))[:, None]

    narrow = narrowing(photos, random) if form == "narrow" else None

    def encoded(pictures):
        if narrow:
            return narrow(pictures)
        if form == "changed":
            return type(pictures)(
                unit(np.maximum(pictures.whole @ mixing, 0) + np.float32(1e-6)),
                None,
                pictures.words,
            )
        if form == "words":
            return type(pictures)(pictures.words, None, pictures.words)
        return replace(pictures, parts=None) if form == "no parts" else pictures

    pictures = joined(vectors_in(photos, rows), *world.others)
    rows = np.append(rows, np.full(len(pictures) - len(rows), JUNK))
    if 0 < len(rows) < 3000 and random.random() < (0.42 if photos.name in _RETAKEN else 0.1):
        pictures, rows = in_series(pictures, photos, rows, random)
    elif len(rows) and random.random() < 0.08:  # Bursts.
        again = np.repeat(random.integers(len(rows), size=len(rows) // 8 + 1), 3)
        pictures = joined(pictures, shaken(pictures[again], random.uniform(0.1, 0.45), random))
        rows = np.append(rows, rows[again])
    if form == "some parts" and pictures.parts is not None:
        pictures.parts[random.random(len(rows)) < random.uniform(0, 0.45)] = 0
    encoder = {"unpackaged": None, "changed": None, "words": "siglip2-base"}.get(form, encoder)
    rivals = None if world.rivals is None else encoded(vectors_in(photos, world.rivals))
    return Collection(encoded(pictures), encoder, rivals, form == "second"), rows, encoded
