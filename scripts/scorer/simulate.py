"""Simulates searches, for `train.py`. It takes about 20 ms a search, once the sets are encoded."""

import argparse
import sys
from itertools import chain, count, islice
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[2] / "benchmarks/quality"))

from credits import SETS
from episodes import episodes
from sets import HELD_OUT_KINDS
from worlds import Worlds

from suchlike.blas import one_core_a_product

A_FILE = 1000
NAMES = "features", "kernels", "roles", "targets", "present"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the test images")
    parser.add_argument("extra", type=Path, help="the other sets of credits.py")
    parser.add_argument("out", type=Path)
    parser.add_argument("--thousands", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--words", action="store_true", help="searches by words instead")
    given = parser.parse_args()
    sets = {
        n: a for n, a in SETS.items() if (given.data / n).is_dir() or (given.extra / n).is_dir()
    }
    print("Left out:", ", ".join(sorted(SETS.keys() - sets.keys())) or "none")
    worlds = Worlds(given.data, given.extra, sets, HELD_OUT_KINDS, given.words)
    random = np.random.default_rng([given.seed, given.words])
    endless = chain.from_iterable(episodes(worlds.draw(random), random) for _ in count())
    given.out.mkdir(parents=True, exist_ok=True)
    for number in range(given.thousands):
        with one_core_a_product():
            arrays = map(np.stack, zip(*islice(endless, A_FILE), strict=True))
        name = f"{'words' if given.words else 'examples'}-{given.seed}-{number}"
        for part, array in zip(NAMES, arrays, strict=True):
            np.save(given.out / f"{name}.{part}.npy", array)
        print(name, flush=True)


if __name__ == "__main__":
    main()
