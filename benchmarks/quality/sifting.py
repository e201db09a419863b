"""What sifting misses among real photos: python benchmarks/quality/sifting.py DATA"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from libraries import Scene, vectors
from measures import seeded
from sets import PACKAGED, load

from suchlike.learn.fitting.fit import fit_detector
from suchlike.learn.pool import best_rows

sets, everyday, _ = load(Path(sys.argv[1]))
rows = []
for random in seeded(3):
    inside, outside = everyday.split(random)
    library = np.vstack([everyday.pictures[inside], *(sets[name].pictures for name in PACKAGED)])
    setting = Scene(library, everyday.packaged).setting
    pictures = setting.pictures
    for kind in everyday.truth:
        examples = everyday.pictures[everyday.pick(kind, 5, outside, random)]
        detector = fit_detector(vectors(examples), setting)
        assert detector.sifts(pictures)
        exact = detector.score(vectors(library))
        with patch.object(pictures.parts, "best", wraps=pictures.parts.best) as reading:
            found = detector.scores(pictures) > detector.cutoff
        best = best_rows(detector.scores(replace(pictures, listed=100)), 100)
        matches = exact > detector.cutoff
        read = sum(len(call.args[1]) for call in reading.call_args_list)
        top = np.isin(best_rows(exact, 100), best).sum()
        rows.append((matches.sum(), (found & matches).sum(), read, top))
matches, found, read, top = np.sum(rows, 0)
print(f"{len(rows)} searches from five examples, among {len(library):,} photos")
print(
    f"  of the exact matches: {found / matches:.1%}; of the exact top 100: {top / len(rows):.1f}%"
)
print(f"  parts were read of {read / len(rows) / len(library):.0%} of the photos")
