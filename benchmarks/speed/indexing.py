"""Time whole `suchlike index` processes beside rclip's recipe, and print the machine's limits.

    python benchmarks/speed/indexing.py DATA [--only PART]... [--scale 0.2]

DATA holds objects/ and formats/cameras/. It takes about five minutes on two idle cores.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil
from indexing_files import write_heics, write_large_jpegs
from indexing_peer import write_random_model
from timing import SUCHLIKE

from suchlike.cores import usable_cores
from suchlike.encoders.catalogue import DEFAULT, FAST, load_encoder, precision_in_use
from suchlike.encoders.devices import Device
from suchlike.encoders.onnx.graph import Graph, WeightFile
from suchlike.encoders.onnx.runtime import Session
from suchlike.photos.decoding.pool import DecoderPool
from suchlike.photos.scanning.scan import photo_paths

LARGE = ("large", "preview", "progressive")
PARTS = ("limits", "small", *LARGE, "heic", "memory")
CORES = usable_cores()


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    output: str


def timed(command, **variables):
    before, start = os.times(), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    seconds, after = time.perf_counter() - start, os.times()
    if done.returncode:
        sys.exit(done.stderr)
    return Timing(seconds, sum(after[2:4]) - sum(before[2:4]), done.stdout)


def index_command(folder, scratch, *options):
    library = Path(tempfile.mkdtemp(dir=scratch)) / "library"
    return [*SUCHLIKE, "index", folder, "--json", "--library", library, *options]


def decode(paths, sizing):
    """The pictures, and how many a second the decoders alone give."""
    with DecoderPool(CORES) as decoders, ThreadPoolExecutor(CORES) as threads:

        def read(path):
            with decoders.open(path) as photo:
                return photo.pixels(sizing)

        list(threads.map(read, paths[: 2 * CORES]))
        start = time.perf_counter()
        pictures = list(threads.map(read, paths))
        return pictures, len(paths) / (time.perf_counter() - start)


def model_rate(encoder, pictures):
    """With the patch tokens, as indexing runs it."""
    batches = [[picture] for picture in pictures]
    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(encoder.encode_tokens, batches[: 4 * CORES]))
        start = time.perf_counter()
        list(threads.map(encoder.encode_tokens, batches))
    return len(pictures) / (time.perf_counter() - start)


def multiply_rate(dtype, scratch):
    """Operations a second on all cores, for a product of the size that the model makes."""
    graph = Graph(WeightFile(scratch / f"{dtype}.bin"))
    values = graph.input("values", dtype, [144, 384])
    operator, weights = ("MatMul", "float32") if dtype == "float32" else ("MatMulInteger", "int8")
    product = graph(operator, values, np.ones((384, 1536), weights))
    graph.save(scratch / f"{dtype}.onnx", graph.as_floats(graph("Slice", product, [0], [1])))
    session = Session(scratch / f"{dtype}.onnx", Device(), tuned=True)
    inputs = {"values": np.ones((144, 384), dtype)}

    def work(_):
        count, start = 0, time.perf_counter()
        while time.perf_counter() < start + 1:
            session.run(inputs)
            count += 1
        return count * 2 * 144 * 384 * 1536 / (time.perf_counter() - start)

    with ThreadPoolExecutor(CORES) as threads:
        return sum(threads.map(work, range(CORES)))


def race(label, folder, peer_model, encoder, scratch):
    """Print the table's rows for one folder, and return the default encoder's photos a second."""
    paths = photo_paths(folder)
    _, decoding = decode(paths[:: max(1, len(paths) // 100)], encoder.sizing)
    megabytes = sum(len(path.read_bytes()) for path in paths) / len(paths) / 1e6  # Now cached.
    runs = {DEFAULT: timed(index_command(folder, scratch))}
    runs[FAST] = timed(index_command(folder, scratch, "--encoder", FAST))
    peer = timed([sys.executable, Path(__file__).with_name("indexing_peer.py"), peer_model, folder])
    if {json.loads(run.output)["added"] for run in runs.values()} | {int(peer.output)} != {
        len(paths)
    }:
        sys.exit(f"Not every file in {folder} was indexed.")
    print(f"{len(paths):,} {label} of {megabytes:.2f} MB, decoded alone at {decoding:.0f} a second")
    for name, run in (runs | {"the peer": peer}).items():
        print(
            f"  {name:<22}{len(paths) / run.seconds:>6.1f} a second, "
            f"{peer.seconds / run.seconds:5.2f} times the peer's "
            f"({peer.processor_seconds / run.processor_seconds:.2f} by processor time; "
            f"{run.processor_seconds / run.seconds:.2f} cores busy)",
            flush=True,
        )
    return len(paths) / runs[DEFAULT].seconds


def peak_memory(folder, scratch):
    """The most resident bytes of a first index, which builds the model, and all of its workers."""
    environment = os.environ | {"SUCHLIKE_MODEL_CACHE": str(scratch / "models")}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(index_command(folder, scratch), env=environment, **quiet)
    peak = 0
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.03)
    if process.returncode:
        sys.exit("The first index failed.")
    return peak


def measure(arguments, scratch):
    parts, data, scale = arguments.only or PARTS, arguments.data, arguments.scale
    encoder = load_encoder()
    print(f"{CORES} cores; {DEFAULT} in {precision_in_use(DEFAULT)}")
    small = data / "objects"
    if scale < 1:
        paths, small = photo_paths(small), scratch / "small"
        small.mkdir()
        for number, path in enumerate(paths[:: round(1 / scale)]):
            shutil.copyfile(path, small / f"{number}.jpg")
    pictures, _ = decode(photo_paths(small)[::4], encoder.sizing)

    if "limits" in parts:
        for dtype, name in (("float32", "float32"), ("uint8", "int8")):
            print(f"matrix products, {name}: {multiply_rate(dtype, scratch) / 1e9:.0f} G/s")
    if {"limits", "small"} & set(parts):
        bare = model_rate(encoder, pictures)
        print(f"the model alone: {bare:.1f} photos/s", flush=True)

    if {"small", *LARGE, "heic"} & set(parts):
        peer_model = arguments.peer_model or scratch / "peer.onnx"
        if not arguments.peer_model:
            write_random_model(peer_model)
        print(f"the peer: rclip 4.0.8's recipe, with {arguments.peer_model or 'random weights'}")
        load_encoder(FAST)  # Models are built before any clock starts.
        common = peer_model, encoder, scratch
        if "small" in parts:
            whole = race("small JPEGs", small, *common)
            bare = (bare + model_rate(encoder, pictures)) / 2  # Before and after.
        for kind in (kind for kind in LARGE if kind in parts):
            write_large_jpegs(data, scratch / kind, max(4, round(240 * scale)), kind)
            race(f"12-megapixel JPEGs ({kind})", scratch / kind, *common)
        if "heic" in parts:
            write_heics(data, scratch / "heic", max(4, round(56 * scale)))
            race("HEICs with a thumbnail", scratch / "heic", *common)
        print()
    if "small" in parts:
        print(f"indexing small JPEGs: {whole / bare:.0%} of the model alone")
    if "memory" in parts:
        peak = peak_memory(small, scratch)
        print(f"peak memory of a first index, with workers: {peak / 1e6:.0f} MB (target 700)")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--scale", type=float, default=1, help="the share of the files to use")
    parser.add_argument("--peer-model", type=Path, help="rclip's own visual.onnx")
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args(), Path(scratch))


if __name__ == "__main__":
    main()
