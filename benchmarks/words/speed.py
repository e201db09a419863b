"""What search by words costs: building the model, a first answer, and a search of a read library.

    python benchmarks/words/speed.py DATA WORK [--kinds N] [--sample N]

Run quality.py with the same WORK first, or this reads 1,200 photos once more. Each time is given
on the clock and as processor time, which means more on a busy machine.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench import Everyday, fresh_copy, map_without_everyday, read, unread

from suchlike import Library

# The command line, with a map that has not seen the photos.
WITH_MAP = """
import sys
from bench import using_map
from suchlike.cli import main
with using_map(sys.argv[1]):
    sys.exit(main(sys.argv[2:]))
"""
# A child starts with its parent's peak, so a small process stands between.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=-3, stderr=-3)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cost(*arguments, **variables):
    """Seconds on the clock, seconds of processor time, and megabytes, of one Python process."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    command = [sys.executable, "-S", "-c", PEAK, sys.executable, *map(str, arguments)]
    start, before = time.perf_counter(), used()
    peak = subprocess.check_output(command, env=os.environ | variables, cwd=Path(__file__).parent)
    megabytes = int(peak) / 1e6 * (1 if sys.platform == "darwin" else 1024)
    return np.array([time.perf_counter() - start, used() - before, megabytes])


def show(label, clock, processor, megabytes):
    print(
        f"{label:<44}{clock:8.2f} s{processor:8.2f} s of processor{megabytes:7.0f} MB", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--kinds", type=int, help="time the first answer for only so many")
    parser.add_argument("--sample", type=int, help="time index --words on so many, and scale up")
    arguments = parser.parse_args()
    data, work = arguments.data.absolute(), arguments.work.absolute()
    everyday = Everyday(data)
    photos, command = everyday.chosen, ("-m", "suchlike", "--library")

    with tempfile.TemporaryDirectory() as models:
        build = "import suchlike.encoders.catalogue as c; c.load_text_encoder(); "
        build += "c.load_encoder(c.WORDS)"
        show("building both halves", *cost("-c", build, SUCHLIKE_MODEL_CACHE=models))

    ready = read(work, "chosen", photos)
    runs = [cost(*command, ready, "find", "--text", kind) for kind in everyday.kinds[:7]]
    show("find --text, all read", *np.median(runs, 0))
    with Library(ready) as library:
        times = []
        for kind in everyday.kinds:
            start = time.perf_counter(), time.process_time()
            library.find(text=kind, questions=5)[:100]
            times.append((time.perf_counter() - start[0], time.process_time() - start[1]))
    print(
        "the same in a running process: {:.3f} s, {:.3f} s of processor".format(
            *np.median(times, 0)
        )
    )

    sample = photos[: arguments.sample]
    some = unread(work, f"first-{len(sample)}" if arguments.sample else "chosen", sample)
    everything = cost(*command, fresh_copy(some), "index", "--words")
    everything[:2] *= len(photos) / len(sample)
    show(f"index --words, timed on {len(sample):,} photos", *everything)
    base, picture_map = unread(work, "chosen", photos), map_without_everyday(work, data)
    firsts = []
    for kind in everyday.rare_kinds()[: arguments.kinds]:
        search = "--library", fresh_copy(base), "find", "--text", kind
        firsts.append(cost("-c", WITH_MAP, picture_map, *search))
        show(f"first answer for {kind}", *firsts[-1])
    clock, processor, _ = 100 * np.mean(firsts, 0) / everything
    print(
        f"a first answer takes {clock:.1f}% of index --words, and {processor:.1f}% of its processor"
    )


if __name__ == "__main__":
    main()
