"""Background statistics that ship with the package, so that a library of ten photos works."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from suchlike.archive import pack, unpack
from suchlike.learn.background import Background

FOLDER = Path(__file__).parent / "backgrounds"
_VERSION = 1
_DIRECTIONS = 128


def packaged_path(kind: str, normalisation: str) -> Path:
    return FOLDER / f"{re.sub(r'[^A-Za-z0-9.]+', '-', kind)[:120]}-{normalisation}.safetensors"


@cache
def packaged_background(kind: str, normalisation: str) -> Background | None:
    """The statistics of everyday photos for this kind of vector, if the package has them."""
    path = packaged_path(kind, normalisation)
    if not path.is_file():
        return None
    made_for, background = expand(path.read_bytes())
    return background if made_for == kind else None


def compress(background: Background, kind: str) -> bytes:
    """Keep the main directions, and of the rest only its variance along each axis."""
    covariance = background.covariance
    values, vectors = np.linalg.eigh(covariance)
    factors = vectors[:, -_DIRECTIONS:] * np.sqrt(np.maximum(values[-_DIRECTIONS:], 0))
    steps = np.maximum(np.abs(factors).max(0), 1e-30) / 127
    codes = np.round(factors / steps)
    rest = np.maximum(np.diag(covariance) - ((codes * steps) ** 2).sum(1), 0)
    arrays = {"mean": background.mean, "steps": steps, "rest": rest}
    return pack(
        {"version": _VERSION, "kind": kind, "count": background.count},
        {name: array.astype(np.float32) for name, array in arrays.items()}
        | {"codes": codes.astype(np.int8)},
    )


def expand(data: bytes) -> tuple[str, Background]:
    """The kind and the statistics that `compress` packed."""
    header, arrays = unpack(data)
    factors = arrays["codes"] * arrays["steps"]
    covariance = factors @ factors.T + np.diag(arrays["rest"])
    count = np.array([header["count"]])
    state = {"count": count, "mean": arrays["mean"], "scatter": covariance * header["count"]}
    return header["kind"], Background.from_arrays(state)
