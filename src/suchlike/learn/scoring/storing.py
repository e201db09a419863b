"""A fitted scorer as bytes, for the cache. Only the version that wrote them reads them."""

from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

import numpy as np
import xxhash

from suchlike import __version__
from suchlike.archive import Arrays, pack, unpack
from suchlike.learn.scoring.evidence import Evidence, Ranking
from suchlike.learn.scoring.expansion import Expansion
from suchlike.learn.scoring.graph import Graph, Marks
from suchlike.learn.scoring.keys import Keys
from suchlike.learn.scoring.likeness import Probes
from suchlike.learn.scoring.network import FILE, Memory
from suchlike.learn.scoring.scorer import Negatives, Scorer
from suchlike.learn.scoring.unlabelled import Whitener
from suchlike.learn.scoring.views import Viewer

_RECORDS = (
    *(Scorer, Viewer, Whitener, Negatives, Memory),
    *(Evidence, Probes, Graph, Ranking, Expansion, Keys, Marks),
)
_MAKERS: dict[str, Any] = {record.__name__: record for record in _RECORDS}
_MAKERS |= {"list": lambda *items: list(items), "tuple": lambda *items: items}


@cache
def method() -> str:
    """Names the way of scoring, so that a scorer fitted in another way is never used."""
    return f"{__version__} {xxhash.xxh3_64_hexdigest(FILE.read_bytes())}"


def packed(scorer: Scorer, notes: dict[str, int]) -> bytes:
    arrays: Arrays = {}

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[name := str(len(arrays))] = value
            return name
        if is_dataclass(value):
            return [type(value).__name__, *(plain(getattr(value, f.name)) for f in fields(value))]
        if isinstance(value, list | tuple):
            return [type(value).__name__, *map(plain, value)]
        return value

    return pack({"scorer": plain(scorer), "notes": notes}, arrays)


def unpacked(data: bytes) -> tuple[Scorer, dict[str, int]]:
    """The inverse of `packed`. Raises ValueError for damaged bytes."""
    header, arrays = unpack(data)

    def made(value: Any) -> Any:
        if isinstance(value, list):
            return _MAKERS[value[0]](*map(made, value[1:]))
        return arrays[value] if isinstance(value, str) else value

    return made(header["scorer"]), header["notes"]
