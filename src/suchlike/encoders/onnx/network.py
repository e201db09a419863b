"""What a family of pretrained models provides, so that it can be built, checked and cached."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo

Precision: TypeAlias = Literal["float32", "float16", "int8", "int8-reduced"]
Model = TypeVar("Model")

# DINOv2 and ResNet were trained on pixels standardised with ImageNet's statistics.
PIXEL_MEAN = 255 * np.array([0.485, 0.456, 0.406], np.float32)
PIXEL_DEVIATION = 255 * np.array([0.229, 0.224, 0.225], np.float32)


class Tensors(Protocol):
    """Reads one of the makers' tensors, or some of its rows."""

    def __call__(self, name: str, rows: slice = ...) -> NDArray[np.float32]: ...


@dataclass(frozen=True)
class Network(Generic[Model]):
    """`write` puts a model's files in a folder, and `open` makes an encoder of them."""

    version: int  # Raise it with any change to the files, so that cached ones are built again.
    cpu_precisions: tuple[Precision, ...]  # Those faster than float32, fastest first.
    write: Callable[[Path, EncoderInfo, Tensors, Precision], None]
    open: Callable[[Path, EncoderInfo, Device], Model]
    # The vectors on which a precision is checked. By default, those of the trial pictures.
    trial: Callable[[Model], NDArray[np.float32]] | None = None
    # Puts in a folder the files that are the same at every precision, given the weights' path.
    write_common: Callable[[Path, Path], None] | None = None

    def candidates(self, device: Device) -> tuple[Precision, ...]:
        return self.cpu_precisions if device.gpu is None else ("float16",)
