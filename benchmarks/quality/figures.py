"""How well it finds: one table, with the figures of version 0.2 from `released.json` beside it.

The scorer was trained on none of these kinds of thing, or on none of these photos.
"""

import argparse
import json
import zlib
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import cases
import measures
import numpy as np
from libraries import joined, vectors
from measures import f1, kept, precision
from sets import HELD_OUT_KINDS, JUNK, TRAINED_KINDS, digits, landmarks, load

from suchlike.blas import one_core_a_product

RELEASED = Path(__file__).with_name("released.json")
FIRST_PART = 0
DOMAINS = "resisc12", "seedlings"  # Aerial scenes and young plants, where `--extra` has them.
HUGE = "resisc12_huge"  # The first, with 550 photos of each class.


def found(searches, *wanted):
    """The means of some measures. For things that are there, also the gap in the chances."""
    figures, chances, right = [], [], []
    for search in searches:
        result = measures.find(search.library, search.sought, search.batch)
        for other in search.more:
            result = measures.together(result, measures.find(search.library, other))
        figures.append([measure(result, search.truth) for measure in wanted])
        chances.append(result.chances[search.truth != JUNK])
        right.append(search.truth[search.truth != JUNK])
    names = {precision: "mAP", f1: "F1", kept: "kept"}
    means = dict(zip(map(names.get, wanted), np.mean(figures, 0), strict=True))
    chances, right = np.concatenate(chances), np.concatenate(right)
    return means | {"gap": measures.gap(chances, right)} if right.any() else means


def _told(search, rows):
    """The search again, with the truth about these rows as answers."""
    rows, sought = np.array(rows), search.sought
    yes, no = (search.library.photos[rows[search.truth[rows] == said]] for said in (1, 0))
    given = replace(sought, examples=joined(sought.examples, yes), negatives=no)
    result = measures.find(search.library, given)
    result.margins[rows] = np.where(search.truth[rows] == 1, np.inf, -np.inf)
    return result


def answered(searches, count):
    """F1 after so many answers, one at a time. The photos answered count as found."""
    figures = []
    for search in searches:
        result, asked = measures.find(search.library, search.sought), []
        for _ in range(count):
            passed = [*asked, *np.flatnonzero(search.truth == JUNK)]
            asked += measures.ask(search.library, result, passed, 1)
            result = _told(search, asked)
        figures.append(f1(result, search.truth))
    return {"F1": np.mean(figures)}


def hurting(searches):
    """Of single Yeses to the first questions: those that lose a tenth of the true matches."""
    losses = []
    for search in searches:
        before = measures.find(search.library, search.sought)
        asked = measures.ask(search.library, before, np.flatnonzero(search.truth == JUNK), 8)
        for row in [row for row in asked if search.truth[row] == 1][:3]:
            others = (search.truth == 1) & (np.arange(len(search.truth)) != row)
            then, now = (np.sum(r.margins[others] > 0) for r in (before, _told(search, [row])))
            losses.append(now < 0.9 * then)
    return {"losing": np.mean(losses or [0])}


def present(searches):
    return found(searches, precision, f1)


def absent(searches):
    return found(searches, kept)


def rows(data, extra):
    """Titles, with what makes the searches of one library, how many libraries, and the measure."""
    parts = among_things, among_everyday, particular, one_subject, huge_classes, awkward
    for each in parts[FIRST_PART:]:
        yield from each(data, extra)


def among_things(data, _):
    things = load(data / "things")
    kinds = [things.kinds.index(kind) for kind in HELD_OUT_KINDS]
    search = partial(cases.snapshots, things, kinds, 1700)
    for count in 1, 2, 5, 20:
        yield f"things, from {count}", partial(search, count), 12 if count == 1 else 4, present
    for count in 1, 5:
        each = partial(search, count)
        yield f"things, from {count} in the library", partial(each, inside=True), 6, present
        yield f"things, 5 among 1,700, from {count}", partial(each, keeping=5), 8, present
        yield f"things, absent, from {count}", partial(each, keeping=0), 8, absent
        each = partial(cases.series, things, kinds, 1700, count)
        yield f"things, in series, from {count}", each, 4, present
    yield "things, from 1 and ten answers", partial(search, 1), 4, partial(answered, count=10)
    yield "things, from 1 and a Yes", partial(search, 1), 6, hurting
    yield "things, by name", partial(by_name, data / "things", kinds, 1700), 1, present


def by_name(folder, kinds, size, random):
    return cases.named(load(folder, words=True), kinds, size, random)


def among_everyday(data, _):
    everyday = load(data / "everyday")
    kinds = range(len(everyday.kinds))
    unseen = [kind for kind in kinds if everyday.kinds[kind] not in TRAINED_KINDS]
    for count in 1, 2, 5, 20:
        each = partial(cases.snapshots, everyday, kinds, 1200, count)
        yield f"everyday, from {count}", each, 8 if count == 1 else 3, present
    for count in 1, 5:
        each = partial(cases.snapshots, everyday, unseen, 1200, count)
        yield f"everyday's ten unseen kinds, from {count}", each, 12 if count == 1 else 4, present
        for where, inside in ("", False), (" in the library", True):
            each = partial(cases.series, everyday, unseen, 1000, count, inside=inside)
            yield f"the same kinds in series, from {count}{where}", each, 6, present
        each = partial(cases.snapshots, everyday, kinds, 40, count)
        yield f"everyday, a folder of 40, from {count}", each, 6, present
    yield "everyday, by name", partial(by_name, data / "everyday", kinds, 1200), 1, present
    for title, apart in ("from 5", False), ("as two concepts", True):
        each = partial(cases.pairs, everyday, 1200, 5, apart)
        yield f"two kinds in one photo, {title}", each, 2, present


def particular(data, _):
    each = partial(cases.planted, load(data / "individuals"), load(data / "everyday"))
    yield "one particular thing, from 1", each, 4, present
    photos, queries, truth = landmarks(data / "landmarks")
    each = partial(cases.buildings, vectors(photos), vectors(queries), truth)
    yield "one building, from 1 box", each, 1, present


def one_subject(data, extra):
    domains = [load(data / "scenes15"), load(data / "products"), digits()]
    domains += [load(extra / name) for name in DOMAINS if extra and (extra / name).is_dir()]
    for photos in domains:
        for count in 1, 5:
            for which, measure in ("common", present), ("rare", present), ("absent", absent):
                each = partial(cases.subjects, photos, which, count)
                yield f"{photos.name}, {which}, from {count}", each, 5, measure
        for where, empty in ("a library", False), ("an empty library", True):
            each = partial(cases.new_batch, photos, empty, 5)
            yield f"{photos.name}, a new batch, taught in {where}", each, 2, present


def huge_classes(_, extra):
    """Unlike blends, hundreds of real photos of one thing fall into clusters."""
    if extra and (extra / HUGE).is_dir():
        for classes, count in product((4, 12), (1, 5)):
            each = partial(cases.folder, load(extra / HUGE), [500] * classes, count)
            yield f"resisc12, 500 among {500 * classes:,}, from {count}", each, 6, present


def awkward(data, _):
    scenes = load(data / "scenes15")
    untidy = partial(cases.untidy, scenes)
    yield "a burst of 10 beside 5 examples", partial(untidy, [5], 1, burst=10), 4, present
    yield "a wrong example beside 4", partial(untidy, [4, 1], 1), 4, present
    yield "two looks, 3 and 2", partial(untidy, [3, 2], 2), 4, present
    for count in 1, 5:
        folders = {"a folder of 10": [2] * 5, "80% match": [100, *[2] * 12], "all match": [100]}
        for title, sizes in folders.items():
            yield f"{title}, from {count}", partial(cases.folder, scenes, sizes, count), 5, present
        for title, rare in ("9,000", False), ("20", True):
            each = partial(cases.vast, scenes, 100_000, rare, count)
            yield f"{title} among 100,000 blends, from {count}", each, 1, present


def table(data, extra=None, only="", repeats=1.0):
    for title, make, libraries, measure in rows(data, extra):
        if any(part in title for part in only.split("|")):
            seeds = (
                [zlib.crc32(title.encode()), n] for n in range(max(round(libraries * repeats), 1))
            )
            searches = (one for seed in seeds for one in make(random=np.random.default_rng(seed)))
            with one_core_a_product():
                yield title, {name: 100 * float(v) for name, v in measure(searches).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the test images")
    parser.add_argument("--extra", type=Path, help=f"a folder with the sets {(*DOMAINS, HUGE)}")
    parser.add_argument("--only", default="", help="parts of titles, with | between them")
    parser.add_argument("--repeats", type=float, default=1, help="version 0.2's figures are for 1")
    released = json.loads(RELEASED.read_text())
    for title, figures in table(**vars(parser.parse_args())):
        before = released.get(title, {})
        cells = (
            f"{name} {value:5.1f}" + (f" ({before[name]:5.1f})" if name in before else "")
            for name, value in figures.items()
        )
        print(f"{title:52}", "   ".join(cells), flush=True)


if __name__ == "__main__":
    main()
