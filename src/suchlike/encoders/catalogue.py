"""The encoders that can be chosen by name. Importing this loads no model and no runtime."""

import importlib
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, cast

from suchlike.encoders.devices import Device
from suchlike.encoders.info import EncoderInfo, HubFile, HubWeights
from suchlike.encoders.spaces import SKETCHES
from suchlike.errors import InputError
from suchlike.photos.geometry import Sizing

if TYPE_CHECKING:
    from suchlike.encoders.onnx.network import Network
    from suchlike.encoders.protocol import BoxEncoder, Encoder, TextEncoder

__all__ = [
    "BOXES",
    "BOX_WEIGHTS",
    "DEFAULT",
    "FAST",
    "NAMES",
    "WORDS",
    "EncoderInfo",
    "boxes_download",
    "describe",
    "load_box_encoder",
    "load_box_text_encoder",
    "load_encoder",
    "load_text_encoder",
    "precision_in_use",
    "words_download",
]

DEFAULT = "dinov2-small"
FAST = "dinov2-small-fast"
WORDS = "siglip2-base"  # The encoder that has a second half, for text.


@dataclass(frozen=True)
class Entry:
    """All there is to know about one built-in encoder."""

    info: EncoderInfo
    weights: HubWeights | None = None
    module: str = ""  # The module in `models` whose NETWORK turns the weights into an encoder.

    @property
    def network(self) -> "Network[Encoder]":
        module = importlib.import_module(f"suchlike.encoders.models.{self.module}")
        return cast("Network[Encoder]", module.NETWORK)


_DINOV2_SMALL = HubWeights(
    "facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    size=88_249_960,
)


def _dinov2(
    name: str, dimensions: int, weights: HubWeights, rows: int = 12, columns: int = 12
) -> Entry:
    sizing = Sizing(14 * columns, 14 * rows, keep_aspect=True, multiple=14)
    kind = f"{name}-{weights.revision[:8]}-p{rows * columns}-v1"
    return Entry(EncoderInfo(name, kind, dimensions, sizing, 14, parts=True), weights, "dinov2")


def _resnet(name: str, dimensions: int) -> Entry:
    weights = HubWeights(
        "microsoft/resnet-50",
        revision="34c2154c194f829b11125337b98c8f5f9965ff19",
        sha256="9c6061af1f450bb0847e529fd742aa5066017be379c71bbf5546b198e5b13a1e",
        size=102_482_854,
    )
    kind = f"{name}-{weights.revision[:8]}-224px-v1"
    return Entry(EncoderInfo(name, kind, dimensions, Sizing(224, 224), None), weights, "resnet")


_SIGLIP2 = HubWeights(
    "google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    sha256="612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
    size=1_500_800_904,
    companions=(
        HubFile(
            "tokenizer.model",
            sha256="61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
            size=4_241_003,
        ),
    ),
)

BOX_WEIGHTS = HubWeights(
    "google/owlvit-base-patch32",
    revision="cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    sha256="4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b",
    size=612_983_940,
    companions=(
        HubFile(
            "merges.txt",
            sha256="9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a",
            size=524_619,
        ),
    ),
)
# It gives boxes, each with a vector, so a library cannot choose it as its encoder.
BOXES = EncoderInfo("owlvit-base", "owlvit-base-cbc355fb-768px-v1", 512, Sizing(768, 768), None)

# Libraries and concept files store these kinds, so a change to the vectors needs a new one.
ENTRIES = {
    entry.info.name: entry
    for entry in (
        _dinov2(DEFAULT, 384, _DINOV2_SMALL),
        _dinov2(FAST, 384, _DINOV2_SMALL, rows=9, columns=10),
        _dinov2(
            "dinov2-base",
            768,
            HubWeights(
                "facebook/dinov2-base",
                revision="f9e44c814b77203eaa57a6bdbbd535f21ede1415",
                sha256="d73036b56966966d07975d696bde331762f37297e2f095de8cea0040c3aa0841",
                size=346_345_912,
            ),
        ),
        _resnet("resnet-50", 2048),
        _resnet("resnet-50-outputs", 1000),
        Entry(EncoderInfo("hog", "hog-128px-v1", 1764, Sizing(128, 128), None)),
        Entry(
            EncoderInfo(WORDS, f"{WORDS}-75de2d55-224px-v1", 768, Sizing(224, 224), None),
            _SIGLIP2,
            "siglip2",
        ),
    )
}
NAMES = tuple(ENTRIES)


def describe(name: str) -> EncoderInfo:
    """What the encoder of this name, or in this ONNX file, takes and gives."""
    if _is_file(name):
        from suchlike.encoders.onnx.user_file import OnnxFileEncoder

        return OnnxFileEncoder(Path(name), Device()).info
    return _entry(name).info


def load_encoder(
    name: str = DEFAULT, *, model_folder: Path | None = None, device: str = "cpu"
) -> "Encoder":
    """An encoder that uses one core for each call. Its first use fetches and builds its model."""
    where = Device.parse(device)
    if _is_file(name):
        from suchlike.encoders.onnx.user_file import OnnxFileEncoder

        return OnnxFileEncoder(Path(name), where)
    if name == SKETCHES.encoder.name:
        from suchlike.encoders.handmade.sketch import SketchEncoder

        return SketchEncoder()
    entry = _entry(name)
    if entry.weights is None:
        from suchlike.encoders.handmade.hog import HogEncoder

        return HogEncoder(entry.info, where)
    from suchlike.encoders.onnx.cache import load_cached

    return load_cached(entry.info, entry.network, entry.weights, _chosen(model_folder), where)


def load_text_encoder(*, model_folder: Path | None = None) -> "TextEncoder":
    """The half of WORDS that reads text. A query is too little work for a GPU."""
    from suchlike.encoders.models.siglip2_text import NETWORK
    from suchlike.encoders.onnx.cache import load_cached

    return load_cached(
        _text_info(ENTRIES[WORDS].info), NETWORK, _SIGLIP2, _chosen(model_folder), Device()
    )


def words_download(*, model_folder: Path | None = None, device: str = "cpu") -> int:
    """The bytes that the next use of words would download."""
    from suchlike.encoders.models.siglip2_text import NETWORK
    from suchlike.encoders.onnx.cache import cached_precision
    from suchlike.encoders.onnx.weights import download_size

    built = cached_precision(
        _text_info(ENTRIES[WORDS].info), NETWORK, Device()
    ) and precision_in_use(WORDS, device)
    return 0 if built or _chosen(model_folder) else download_size(_SIGLIP2)


def load_box_encoder(*, model_folder: Path | None = None, device: str = "cpu") -> "BoxEncoder":
    from suchlike.encoders.models.owlvit import NETWORK
    from suchlike.encoders.onnx.cache import load_cached

    return load_cached(BOXES, NETWORK, BOX_WEIGHTS, _chosen(model_folder), Device.parse(device))


def load_box_text_encoder(*, model_folder: Path | None = None) -> "TextEncoder":
    """The half of BOXES that reads text."""
    from suchlike.encoders.models.owlvit_text import NETWORK
    from suchlike.encoders.onnx.cache import load_cached

    return load_cached(_text_info(BOXES), NETWORK, BOX_WEIGHTS, _chosen(model_folder), Device())


def boxes_download(*, model_folder: Path | None = None, device: str = "cpu") -> int:
    """The bytes that the next use of boxes would download."""
    from suchlike.encoders.models.owlvit import NETWORK
    from suchlike.encoders.onnx.cache import cached_precision
    from suchlike.encoders.onnx.weights import download_size

    built = cached_precision(BOXES, NETWORK, Device.parse(device))
    return 0 if built or _chosen(model_folder) else download_size(BOX_WEIGHTS)


def precision_in_use(name: str, device: str = "cpu") -> str | None:
    """The precision chosen for this machine, or None if none has been."""
    where = Device.parse(device)
    if _is_file(name):
        return None
    entry = _entry(name)
    if entry.weights is None:
        return "float32"
    from suchlike.encoders.onnx.cache import cached_precision

    return cached_precision(entry.info, entry.network, where)


def _text_info(info: EncoderInfo) -> EncoderInfo:
    return replace(info, name=f"{info.name} for text", kind=f"{info.kind}-text")


def _chosen(model_folder: Path | None) -> Path | None:
    folder = model_folder or os.environ.get("SUCHLIKE_MODEL_FOLDER")
    return Path(folder).expanduser() if folder else None


def _is_file(name: str) -> bool:
    return name.lower().endswith(".onnx")


def _entry(name: str) -> Entry:
    if name not in ENTRIES:
        raise InputError(
            f"There is no encoder named {name!r}. "
            f"Choose {', '.join(NAMES)}, or a file whose name ends in .onnx."
        )
    return ENTRIES[name]
