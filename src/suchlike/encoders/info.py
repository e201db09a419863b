"""What is known about an encoder before it is loaded."""

from dataclasses import dataclass

from suchlike.photos.geometry import Sizing


@dataclass(frozen=True)
class EncoderInfo:
    """What an encoder takes and gives. The name of a user's ONNX file is its absolute path."""

    name: str
    kind: str
    dimensions: int
    sizing: Sizing
    patch_size: int | None
    parts: bool = False  # One run gives the patch tokens as well as the vector.


@dataclass(frozen=True)
class HubFile:
    name: str
    sha256: str
    size: int


@dataclass(frozen=True)
class HubWeights:
    """The file `model.safetensors` in one revision of a Hugging Face repository."""

    repository: str
    revision: str
    sha256: str
    size: int
    companions: tuple[HubFile, ...] = ()  # Other files that the model needs, such as a tokenizer.

    @property
    def files(self) -> tuple[HubFile, ...]:
        return HubFile("model.safetensors", self.sha256, self.size), *self.companions
