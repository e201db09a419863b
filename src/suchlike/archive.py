"""Named arrays with a JSON header, as bytes that are safe to open: the safetensors format."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
import xxhash
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def pack(header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> bytes:
    """Pack numeric arrays and a header, with a checksum over both."""
    whole = {name: np.array(array, order="C") for name, array in arrays.items()}
    text = json.dumps(header, sort_keys=True)
    return safetensors.numpy.save(whole, {"header": text, "checksum": _checksum(text, whole)})


def unpack(data: bytes) -> tuple[dict[str, Any], Arrays]:
    """The inverse of `pack`. Raises ValueError, with the cause, for anything else."""
    try:
        arrays = safetensors.numpy.load(data)
        notes = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
        text, checksum = notes["header"], notes["checksum"]
        header = dict(json.loads(text))
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise ValueError("it is cut short or in another format") from error
    if checksum != _checksum(text, arrays):
        raise ValueError("its checksum is wrong")
    return header, arrays


def _checksum(text: str, arrays: Arrays) -> str:
    digest = xxhash.xxh3_64(text.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
