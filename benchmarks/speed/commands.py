"""Every command's processor time: from the command line, from Python, and by the page's routes.

    python benchmarks/speed/commands.py DATA WORK [PHOTOS...] [--only WORDS]...

The libraries are synthetic, and stay in WORK for the next run. Python and the page are warm. Beside
each job stands its floor or a peer: a scan of the vectors, reading the files' rows, running the
model, or Unix's find, cp or exiftool. Of two or more sizes, the last column compares the last two.
"""

import argparse
import statistics
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import lived_in
from jobs import jobs_for
from timing import SUCHLIKE, of_call, of_command

from suchlike import Library

REPEATS = 3


class Page:
    """A `suchlike serve` of our own."""

    def __init__(self, process):
        origin, _, token = process.stdout.readline().strip().partition("/?token=")
        headers = {"Authorization": f"Bearer {token}"}
        self.pid = process.pid
        self._client = httpx.Client(
            base_url=f"{origin}/api/v1", headers=headers, timeout=None, trust_env=False
        )

    def get(self, route):
        return self._client.get(route).raise_for_status()

    def post(self, route, **body):
        return self._client.post(route, json=body).raise_for_status()

    def job(self, route, **body):
        job = self.post(route, **body).json()
        while job["state"] in ("waiting", "running"):
            job = self.get(f"/jobs/{job['id']}?wait=10").json()
        if job["state"] != "done":
            sys.exit(f"{route}: {job}")
        return job


@contextmanager
def serving(library):
    quiet = ["--no-browser", "--no-refresh", "--no-watch"]
    command = [*SUCHLIKE, "serve", "--port", "0", *quiet, "--library", library]
    with subprocess.Popen(command, stdout=-1, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield Page(process)
        finally:
            process.terminate()


def measured(job, library, page):
    """Seconds from the command line, from Python and by the page, and the first's megabytes."""
    peaks = [0]

    def command(given):
        seconds, peak = of_command(*SUCHLIKE, *job.command(given), "--library", library.path)
        peaks.append(peak)
        return seconds

    def typical(way, repeats):
        return statistics.median(way(job.before()) for _ in range(1 if job.once else repeats))

    return (
        job.command and typical(command, 1),
        typical(lambda given: of_call(lambda: job.python(given)), REPEATS),
        job.page and typical(lambda given: of_call(lambda: job.page(given), page.pid), REPEATS),
        max(peaks),
    )


def measure(count, options):
    folder = options.work.absolute() / str(count)
    if not (folder / "subjects.npy").exists():
        lived_in.make(folder, count)
    found = {}
    with Library(folder / "library") as library, serving(library.path) as page:
        page.post("/search", concept="00", top=1)
        status = library.status()
        for job in jobs_for(folder, library, options.data, page):
            if not options.only or any(words in job.name for words in options.only):
                floor = f"{job.floor.__name__} {shown(seconds)}" if (seconds := job.floor()) else ""
                found[job.name] = *measured(job, library, page), floor
                print(f"{count:,}", job.name, *found[job.name], file=sys.stderr, flush=True)
    print(f"{count:,} photos take {(status.database_bytes + status.cache_bytes) / 1e6:,.0f} MB")
    return found


def shown(seconds):
    """In milliseconds, to two figures."""
    return "-" if seconds is None else f"{float(f'{max(1000 * seconds, 1):.2g}'):,.0f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000, 100_000])
    parser.add_argument("--only", action="append", help="the jobs with these words in their name")
    options = parser.parse_args()
    sizes = [measure(count, options) for count in options.counts]
    start = min(of_command(sys.executable, "-c", "import numpy")[0] for _ in range(REPEATS))
    print(f"Python with NumPy starts in {shown(start)}. Times are in milliseconds.\n")
    print(f"| job | {options.counts[0]:,} | {options.counts[-1]:,} | MB | floor | growth |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (*times, peak, floor) in sizes[-1].items():
        cells = ("/".join(map(shown, each)) for each in (sizes[0][name][:3], times))
        growth = times[1] / max(sizes[-2:][0][name][1], 1e-3)
        print(
            f"| {name} |", *(f"{c} |" for c in (*cells, round(peak) or "", floor, f"{growth:.1f}"))
        )


if __name__ == "__main__":
    main()
