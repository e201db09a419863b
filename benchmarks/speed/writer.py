"""How many cores of a cluster it takes to keep the library's single writer busy.

    python benchmarks/speed/writer.py PHOTOS

The writer is fed ready-made results, in the tables in which a cluster sends them, so no cluster
is started. A core's rate is that of indexing PHOTOS with the default encoder.
"""

import argparse
import itertools
import os
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from suchlike import Library
from suchlike.encoders.catalogue import load_encoder
from suchlike.encoders.pipeline import Encoded, EncodedPicture, encode_files
from suchlike.library.indexing.ray import connection, encoding, task
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.scanning.scan import photo_paths


def writer_rate(scratch: Path, count: int) -> tuple[float, float]:
    """Photos a second by the clock, and by processor time."""
    for number in range(count):
        folder = scratch / "photos" / str(number // 500)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.jpg").touch()
    random, starts = np.random.default_rng(0), []

    def picture(spaces):
        return EncodedPicture({space.kind: made_up(space) for space in spaces})

    def made_up(space):
        if space.parts:
            return np.frombuffer(random.bytes(3 * space.encoder.dimensions), np.uint8)
        return random.standard_normal(space.encoder.dimensions, np.float32)

    def replay(address, spaces, custom, model_folder, device, items, digests):
        tables = []
        while part := list(itertools.islice(items, 128)):
            results = [
                Encoded(path, None, random.bytes(17), 1, 1, 4000, 3000, None, (picture(spaces),))
                for path, _ in part
            ]
            tables.append(task.write_results(results, same_reader=True))
        starts.extend((time.perf_counter(), time.process_time()))
        for table in tables:
            yield from task.read_results(table)

    with (
        mock.patch.object(encoding, "encode_on_cluster", replay),
        mock.patch.object(connection, "check_cluster"),
        Library(scratch / "library") as library,
    ):
        assert library.index(scratch / "photos", ray="none").added == count
        return count / (time.perf_counter() - starts[0]), count / (time.process_time() - starts[1])


def core_rate(photos: Path) -> float:
    """Photos for each second of processor time, the decoder's included."""
    encoder, paths = load_encoder(), photo_paths(photos)[:500]
    start = sum(os.times()[:4])
    with DecoderPool(1) as decoders:
        results = encode_files(encoder, decoders, ((path, None) for path in paths), 1)
        count = sum(result.vector is not None for result in results)
    return count / (sum(os.times()[:4]) - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("--count", type=int, default=50_000, help="results to write")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        by_clock, by_processor = writer_rate(Path(scratch), options.count)
    core = core_rate(options.photos)
    print(f"writer    {by_clock:8,.0f} photos/s ({by_processor:,.0f} by processor time)")
    print(f"one core  {core:8,.0f} photos/s")
    print(f"limit     {by_clock / core:8,.0f} cores ({by_processor / core:,.0f} by processor time)")


if __name__ == "__main__":
    main()
