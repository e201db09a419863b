"""Finding the makers' weights. The download here is the project's only use of the network."""

import hashlib
import logging
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.info import HubWeights
from suchlike.encoders.onnx.network import Tensors
from suchlike.errors import EncoderError

FILE = "model.safetensors"
log = logging.getLogger("suchlike")


def find_weights(weights: HubWeights, folder: Path | None) -> Path:
    """The verified file: from `folder` if one is named, else from Hugging Face or its cache."""
    return _from_hub(weights) if folder is None else _from_folder(weights, folder)


def read_tensors(path: Path) -> Tensors:
    """A function that reads one tensor by its name."""
    from safetensors import safe_open

    def read(name: str) -> NDArray[np.float32]:
        # A file that stayed open would stay mapped, and count in full as this process's memory.
        with safe_open(path, "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    return read


def _from_folder(weights: HubWeights, folder: Path) -> Path:
    places = (folder / weights.repository.split("/")[1] / FILE, folder / FILE)
    present = [path for path in places if os.path.isfile(path)]
    for path in present:
        if _is_intact(path, weights):
            return path
    problem = (
        f"{present[0]} does not hold the weights of {weights.repository}: its checksum differs."
        if present
        else f"The model folder {folder} has no weights for {weights.repository}."
    )
    raise EncoderError(f"{problem} Download {_address(weights)} and save it as {places[0]}.")


def _from_hub(weights: HubWeights) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # It is read during the import.
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(weights.repository, FILE, revision=weights.revision)
    if isinstance(cached, str) and _is_intact(Path(cached), weights):
        return Path(cached)
    advice = (
        f"Download {_address(weights)} on any machine, put it in a folder here, "
        "and name that folder with --model-folder or $SUCHLIKE_MODEL_FOLDER."
    )
    log.info("Downloading %s (%d MB), once.", weights.repository, round(weights.size / 1e6))
    try:
        path = hf_hub_download(
            weights.repository,
            FILE,
            revision=weights.revision,
            token=False,
            force_download=isinstance(cached, str),
        )
    except Exception as error:  # Each of the hub's transports has exceptions of its own.
        cause = error.strerror if isinstance(error, OSError) else None
        raise EncoderError(
            f"Cannot download {weights.repository}: "
            f"{cause or 'huggingface.co cannot be reached, or refused'}. {advice}"
        ) from error
    if not _is_intact(Path(path), weights):
        raise EncoderError(f"The download of {weights.repository} has a wrong checksum. {advice}")
    return Path(path)


def _is_intact(path: Path, weights: HubWeights) -> bool:
    try:
        with path.open("rb") as file:
            return (
                os.fstat(file.fileno()).st_size == weights.size
                and hashlib.file_digest(file, "sha256").hexdigest() == weights.sha256
            )
    except OSError as error:
        raise EncoderError(f"Cannot read {path}: {error.strerror}.") from error


def _address(weights: HubWeights) -> str:
    return (
        f"https://huggingface.co/{weights.repository}/resolve/{weights.revision}/{FILE} "
        f"({round(weights.size / 1e6)} MB)"
    )
