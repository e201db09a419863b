"""Named arrays with a JSON header, as bytes that are safe to open: the safetensors format."""

import json
import os
from collections.abc import Mapping
from typing import Any, BinaryIO

import numpy as np
import safetensors
import safetensors.numpy
import xxhash
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]

_LONGEST_HEADER = 32 << 20  # Room for about 100,000 examples.
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError)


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
    except (safetensors.SafetensorError, *_MALFORMED) as error:
        raise ValueError("it is cut short or in another format") from error
    if checksum != _checksum(text, arrays):
        raise ValueError("its checksum is wrong")
    return header, arrays


def read_header(file: BinaryIO) -> dict[str, Any]:
    """The header alone, unchecked, however large the file. Raises ValueError as `unpack` does."""
    return _preface(file)[0]


def read(file: BinaryIO, format: str) -> tuple[dict[str, Any], Arrays]:
    """Unpack a file. One whose header does not name `format`, or does not fit it, is not read."""
    header, start, length = _preface(file)
    if header.get("format") != format:
        raise ValueError("it holds something else")
    if file.seekable():
        if file.seek(0, os.SEEK_END) != len(start) + length:
            raise ValueError("it is cut short, or has something added")
        file.seek(len(start))
    return unpack(start + file.read())


def _preface(file: BinaryIO) -> tuple[dict[str, Any], bytes, int]:
    """The header, the bytes that held it, and the number of bytes that should follow."""
    try:
        start = file.read(9)
        size = int.from_bytes(start[:8], "little")
        if start[8:] != b"{" or not 0 < size <= _LONGEST_HEADER:
            raise ValueError
        start += file.read(size - 1)
        entries = json.loads(start[8:])
        header = dict(json.loads(entries.pop("__metadata__")["header"]))
        ends = [int(entry["data_offsets"][1]) for entry in entries.values()]
    except (*_MALFORMED, IndexError, OverflowError) as error:
        raise ValueError("it is cut short or in another format") from error
    return header, start, max(ends, default=0)


def _checksum(text: str, arrays: Arrays) -> str:
    digest = xxhash.xxh3_64(text.encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
