"""Where a model runs."""

import re
from typing import NamedTuple

from suchlike.errors import InputError


class Device(NamedTuple):
    """The processor, or the NVIDIA GPU of the given number."""

    gpu: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Device":
        if text == "cpu":
            return cls()
        if found := re.fullmatch(r"cuda(?::([0-9]{1,4}))?", text):
            return cls(int(found[1] or 0))
        raise InputError(f"There is no device {text!r}. Choose cpu, cuda, or cuda:N for GPU N.")

    @property
    def batch_size(self) -> int:
        """How many pictures are worth one call."""
        return 1 if self.gpu is None else 128

    def __str__(self) -> str:
        return "cpu" if self.gpu is None else f"cuda:{self.gpu}"
