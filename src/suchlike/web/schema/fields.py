"""The kinds of value that requests and replies share."""

import os
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field


def readable(text: object) -> object:
    """JSON cannot hold the bytes of a file name that are not UTF-8, so they become U+FFFD."""
    if isinstance(text, os.PathLike):
        text = os.fspath(text)
    if isinstance(text, str) and not text.isascii():
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def _no_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("true and false are not numbers")
    return value


LARGEST_ID = 2**53
_NUMBER = BeforeValidator(_no_boolean)

Text = Annotated[str, BeforeValidator(readable)]
Id = Annotated[int, Field(ge=0, le=LARGEST_ID), _NUMBER]
Box = Annotated[
    tuple[Id, Id, Id, Id], Field(description="x, y, width, height, in pixels of the upright photo.")
]
Strictness = Annotated[
    float, Field(ge=-1, le=1, description="-1 for fewer misses, 1 for fewer mistakes."), _NUMBER
]
Zoom = Annotated[
    Annotated[int, Field(ge=0, le=10_000), _NUMBER] | Literal["all"],
    Field(description="How many regions of each photo to look at. 0 is no zoom."),
]
Questions = Annotated[int, Field(ge=0, le=100, description="How many questions to offer."), _NUMBER]
Name = Annotated[str, Field(min_length=1)]
Time = Annotated[float, Field(ge=0, le=10**6, description="Seconds into a clip."), _NUMBER]
Place = Annotated[str, Field(description="A folder's whole path, or its `file:` URI.")]
