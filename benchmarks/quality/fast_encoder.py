"""The fast encoder's mAP on everyday photos, beside the default's and the first release's.

python benchmarks/quality/fast_encoder.py DATA [--splits N]
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from measures import Ours, Released, precision, seeded
from sets import encoded, load
from threadpoolctl import threadpool_limits

from suchlike.encoders.catalogue import DEFAULT, FAST, describe
from suchlike.encoders.spaces import spaces_of
from suchlike.learn.packaged import packaged_background
from suchlike.photos.scanning.scan import photo_paths


def measure(version, photos, splits):
    """By the number of examples, the mAP of each split. All versions get the same searches."""
    found = defaultdict(list)
    for random in seeded(splits):
        each = defaultdict(list)
        for scene, examples, truth, _ in photos.searches((1, 1, 1, 5, 20), random):
            count = len(examples) if len(examples) <= 5 else 20
            each[count].append(precision(version.find(scene, examples), truth))
        for count, precisions in each.items():
            found[count].append(100 * np.mean(precisions))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=10)
    run = parser.parse_args()
    everyday = load(run.data)[1]
    fast = replace(
        everyday,
        pictures=encoded("everyday", sorted(photo_paths(run.data / "everyday/images")), None, FAST),
        packaged=tuple(packaged_background(one.kind, "l2") for one in spaces_of(describe(FAST))),
    )
    with threadpool_limits(1):
        ours = measure(Ours(None), fast, run.splits)
        print(FAST, *(f"{count}: {np.mean(each):.1f}" for count, each in ours.items()), sep="  ")
        for name, version in ((DEFAULT, Ours(None)), ("version 0.1", Released())):
            for count, each in measure(version, everyday, run.splits).items():
                lead = np.subtract(ours[count], each)
                error = lead.std(ddof=1) / len(lead) ** 0.5
                print(f"  {count} against {name}: {lead.mean():+.1f}, standard error {error:.1f}")


if __name__ == "__main__":
    main()
