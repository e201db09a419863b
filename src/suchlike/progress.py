"""How long work reports on itself."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps of one stage, such as "Indexing". `total` is None while unknown."""

    stage: str
    done: int
    total: int | None


# Called in the thread that asked for the work. An exception that it raises stops the work.
OnProgress = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """Report nothing."""
