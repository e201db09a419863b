"""Spreads decoding and encoding over a Ray cluster that is already running."""

import contextlib
import itertools
import os
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from suchlike import __version__
from suchlike.encoders.devices import Device
from suchlike.encoders.pipeline import Encoded
from suchlike.encoders.protocol import Encoder
from suchlike.encoders.spaces import Space
from suchlike.errors import SuchlikeError
from suchlike.library.indexing.ray import task
from suchlike.library.indexing.ray.connection import connected
from suchlike.photos.formats import reader_version

# A dataset needs its whole input at the start, so a long list is cut into several.
_FILES_A_DATASET = 200_000
# A task that is lost with its machine is run again from its beginning.
_FILES_A_TASK_AND_CORE = 128


def encode_on_cluster(
    address: str,
    spaces: Sequence[Space],
    custom: dict[str, Encoder],
    model_folder: Path | None,
    device: str,
    items: Iterable[tuple[Path, None]],
    digests: Iterable[bytes],
) -> Generator[Encoded, None, None]:
    """What `encode_files` gives, in any order. Files with one of `digests` are not decoded."""
    known = task.digest_table(digests)
    paths = (os.fsencode(path) for path, _ in items)
    with connected(address) as ray:
        on_gpu = Device.parse(device).gpu is not None
        cores, slots = _room(ray.nodes(), on_gpu)
        job = task.TaskSettings(
            __version__,
            reader_version(),
            spaces,
            custom,
            model_folder.expanduser().absolute() if model_folder else None,
            "cuda" if on_gpu else "cpu",  # Ray shows each task only the GPU that it was given.
            cores,
            ray.put(known),
        )
        del known
        while part := list(itertools.islice(paths, _FILES_A_DATASET)):
            size = int(np.clip(len(part) // (4 * slots), 8, _FILES_A_TASK_AND_CORE * cores))
            with contextlib.closing(_run(ray, job, part, size)) as results:
                yield from results


def _room(nodes: list[dict[str, Any]], on_gpu: bool) -> tuple[int, int]:
    """The cores for each task, and how many tasks can run at once."""
    offers = [node["Resources"] for node in nodes if node["Alive"]]
    resource = "GPU" if on_gpu else "CPU"
    offers = [offer for offer in offers if offer.get(resource, 0) >= 1 and offer.get("CPU", 0) >= 1]
    if not offers:
        raise SuchlikeError(
            f"No machine of the Ray cluster offers a {resource}. Add one that does."
        )
    # A GPU is fed by as many decoders as its machine has cores to spare for it.
    cores = min(offer["CPU"] // offer["GPU"] for offer in offers) if on_gpu else 1
    return max(1, int(cores)), int(sum(offer[resource] for offer in offers))


def _run(
    ray: Any, job: task.TaskSettings, paths: list[bytes], size: int
) -> Generator[Encoded, None, None]:
    tasks = [b"\0".join(paths[start : start + size]) for start in range(0, len(paths), size)]
    dataset = ray.data.from_items(
        [{"paths": task} for task in tasks], override_num_blocks=len(tasks)
    )
    dataset.context.enable_progress_bars = False
    dataset.context.print_on_execution_start = False
    # Tasks, not actors: a lost task can run anywhere, while a lost actor waits for a free core.
    # The model is loaded once for each worker process all the same.
    dataset = dataset.map_batches(
        task.encode_task,
        fn_args=(job,),
        batch_size=1,
        batch_format="pyarrow",
        num_cpus=job.cores,
        **({"num_gpus": 1, "max_calls": 0} if job.device != "cpu" else {}),
    )
    tables = iter(dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0))
    try:
        for table in tables:
            yield from task.read_results(table)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None) or error
        detail = next(iter(reversed(str(cause).strip().splitlines())), type(cause).__name__)
        raise SuchlikeError(
            f"The Ray cluster failed: {detail.rstrip('.')}. Each machine needs suchlike "
            f"{__version__}. What was indexed is kept, so run this again to go on."
        ) from error
    finally:
        tables.close()
