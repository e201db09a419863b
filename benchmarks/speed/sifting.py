"""What a search misses by judging only some photos of a large library, among real ones.

python benchmarks/speed/sifting.py DATA
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from suchlike.learn.decision import Judged
from suchlike.learn.pool import best_rows
from suchlike.learn.scoring.scorer import fit
from suchlike.learn.scoring.sought import Sought

sys.path.append(str(Path(__file__).parents[1] / "quality"))
import sets
from libraries import Collection, vectors

SETS = ("everyday", "things", "places", "objects", "scenes15")
SEARCHES = 6  # For kinds of each set, from one example and from five by turns.


def compared(scorer, pictures):
    exact = Judged.of(scorer.logits(pictures, np.arange(len(pictures))), scorer.line, 1)
    found, first = scorer.judge(pictures), scorer.judge(replace(pictures, listed=100))
    best = [best_rows(each.scores, min(100, len(pictures))) for each in (exact, first)]
    matches = max(exact.matches.sum(), 1)
    missed = (exact.matches & ~found.matches).sum()
    return 1 - missed / matches, np.isin(*best).mean(), abs(first.matches.sum() / matches - 1)


def main():
    each, random = [sets.load(Path(sys.argv[1], name)) for name in SETS], np.random.default_rng(0)
    library = Collection(vectors(np.concatenate([one.pictures for one in each]))).unlabelled
    rows = []
    for one in each:
        for number, kind in enumerate(random.permutation(len(one.kinds))[:SEARCHES]):
            clear = np.argsort(-one.sizes[kind])[: (one.truth[kind] == 1).sum() // 2 + 1]
            examples = vectors(one.pictures[random.permutation(clear)[: 1 + number % 2 * 4]])
            rows.append(compared(fit(Sought(examples), library), library.pictures))
    matches, best, count = np.transpose(rows)
    print(f"{len(rows)} searches among {len(library.pictures):,} photos")
    print(f"Of the matches: {matches.mean():.1%}, and at least {matches.min():.1%}")
    print(f"With --top 100, their count is off by up to {count.max():.1%}")
    print(f"Of the best 100: {best.mean():.1%}, and at least {best.min():.0%}")


if __name__ == "__main__":
    main()
