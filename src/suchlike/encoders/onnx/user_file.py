"""A user's own ONNX file as an encoder. docs/encoders.md gives the convention."""

import hashlib
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.batches import by_shape
from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo
from suchlike.encoders.onnx.network import PIXEL_DEVIATION, PIXEL_MEAN
from suchlike.encoders.onnx.runtime import Session
from suchlike.errors import InputError
from suchlike.photos.geometry import Sizing

_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(uint8)": np.uint8}
_USUAL_SIDE = 224
_LONGEST_SIDE = 4096
# A library keeps a covariance matrix, whose size is the square of this.
_MOST_DIMENSIONS = 8192


class OnnxFileEncoder:
    """Runs the file as it is, at its own precision."""

    def __init__(self, path: Path, device: Device) -> None:
        self._path = path = Path(os.path.abspath(path.expanduser()))
        content = self._read()
        # Given the bytes, the runtime loads exactly what the kind's hash covers.
        self._session = Session(path, device, content=content)
        if len(self._session.inputs) != 1:
            self._refuse(f"it has {len(self._session.inputs)} inputs, and must have one")
        self._input = self._session.inputs[0]
        if self._input.type not in _TYPES:
            self._refuse(f"its input is a {self._input.type}, and must be float, float16 or uint8")
        shape = [side if isinstance(side, int) and side > 0 else None for side in self._input.shape]
        if len(shape) != 4 or 3 not in (shape[1], shape[3]) or shape[0] not in (None, 1):
            self._refuse(
                f"its input has the shape {self._input.shape}, and must be (batch, 3, height, "
                "width) or (batch, height, width, 3), with a batch that is 1 or free"
            )
        self._channels_first = shape[1] == 3
        height, width = shape[2:] if self._channels_first else shape[1:3]
        [side] = self._setting("size", np.array([_USUAL_SIDE]), least=1, most=_LONGEST_SIDE)
        self.sizing = Sizing(width or int(side), height or int(side))
        if max(self.sizing.width, self.sizing.height) > _LONGEST_SIDE:
            self._refuse(f"its input is over {_LONGEST_SIDE} pixels wide or high")
        self._mean = 255 * self._setting("mean", PIXEL_MEAN / 255, least=-1e3, most=1e3)
        self._deviation = 255 * self._setting("std", PIXEL_DEVIATION / 255, least=1e-6, most=1e3)

        grey = np.full((1, self.sizing.height, self.sizing.width, 3), 128, np.uint8)
        self.dimensions = int(self._run(grey).shape[1])
        if not 1 <= self.dimensions <= _MOST_DIMENSIONS:
            self._refuse(f"its vectors hold {self.dimensions} numbers, not 1 to {_MOST_DIMENSIONS}")
        # A quantised model may take one scale from a whole batch, and mix its pictures.
        self.batch_size = 1 if shape[0] or b"DynamicQuantize" in content else device.batch_size
        self.kind = f"onnx-{hashlib.sha256(content).hexdigest()[:24]}-v1"
        self.info = EncoderInfo(str(path), self.kind, self.dimensions, self.sizing, None)

    def encode(self, pictures: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        vectors = np.empty((len(pictures), self.dimensions), np.float32)
        for indices, batch in by_shape(pictures, self.batch_size):
            output = self._run(batch)
            if output.shape[1] != self.dimensions:
                self._refuse("the length of its vectors changes from one picture to another")
            vectors[indices] = output
        return vectors

    def _run(self, batch: NDArray[np.uint8]) -> NDArray[np.float32]:
        dtype = _TYPES[self._input.type]
        pixels = batch if dtype is np.uint8 else (batch - self._mean) / self._deviation
        if self._channels_first:
            pixels = pixels.transpose(0, 3, 1, 2)
        output = self._session.run({self._input.name: np.ascontiguousarray(pixels, dtype)})
        if not isinstance(output, np.ndarray) or output.dtype.kind != "f":
            self._refuse("its first output is not an array of floats")
        if output.ndim not in (2, 3, 4) or len(output) != len(batch) or not output.size:
            self._refuse(f"its first output has the shape {output.shape}, not (batch, dimensions)")
        vectors = output.astype(np.float32)
        if vectors.ndim == 4:
            vectors = vectors.mean((2, 3))
        return vectors[:, 0] if vectors.ndim == 3 else vectors

    def _read(self) -> bytes:
        try:
            status = self._path.stat()
            if not stat.S_ISREG(status.st_mode):
                self._refuse("it is not a file")
            if not 0 < status.st_size < 2**31:
                self._refuse("it is empty, or larger than an ONNX file can be")
            content = self._path.read_bytes()
        except OSError as error:
            self._refuse(str(error.strerror))
        if _may_have_outside_weights(content) and _has_outside_weights(content):
            self._refuse(
                "its weights lie in another file. "
                "Join them with onnx.save(onnx.load(OLD), NEW), or export with external_data=False"
            )
        return content

    def _setting(
        self, key: str, default: NDArray[Any], least: float, most: float
    ) -> NDArray[np.float32]:
        """Numbers from the file's metadata, separated by commas."""
        if (text := self._session.metadata.get(f"suchlike.{key}")) is None:
            return default
        try:
            numbers = np.array(text.split(","), np.float32)
        except ValueError:
            numbers = np.empty(0, np.float32)
        if len(numbers) != len(default) or not np.all((least <= numbers) & (numbers <= most)):
            self._refuse(
                f"its metadata suchlike.{key} must be {len(default)} comma-separated "
                f"number(s) from {least:g} to {most:g}, not {text[:80]!r}"
            )
        return numbers

    def _refuse(self, reason: str) -> NoReturn:
        raise InputError(f"Cannot use {self._path} as an encoder: {reason}.")


def _may_have_outside_weights(content: bytes) -> bool:
    """Looks for the encoded key that names such a file, which spares most models a parse."""
    return b"\x0a\x08location" in content


def _has_outside_weights(content: bytes) -> bool:
    import onnx

    def search(message: Any) -> bool:
        if isinstance(message, onnx.TensorProto):
            return bool(message.data_location == onnx.TensorProto.EXTERNAL)
        return any(
            search(part)
            for field, value in message.ListFields()
            if field.message_type
            for part in ([value] if hasattr(value, "ListFields") else value)
        )

    try:
        return search(onnx.load_from_string(content))
    except Exception:  # It is not ONNX, which the runtime will say.
        return False
