"""The last few things that were worked out, for a search that is much like the one before."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Recent(Generic[Key, Value]):
    """Unlike `functools.lru_cache`, it keeps no arguments alive, and makes many values at once."""

    def __init__(self, most: int) -> None:
        self._most, self._values, self._lock = most, dict[Key, Value](), Lock()

    def get(self, key: Key, make: Callable[[], Value]) -> Value:
        return self.get_each([key], lambda _: [make()])[0]

    def get_each(
        self, keys: Sequence[Key], make: Callable[[list[Key]], Iterable[Value]]
    ) -> list[Value]:
        """`make` is given the keys that are not known."""
        with self._lock:
            found = {key: self._values.pop(key) for key in keys if key in self._values}
        if lacking := [key for key in dict.fromkeys(keys) if key not in found]:
            found.update(zip(lacking, make(lacking), strict=True))
        with self._lock:
            self._values.update(found)
            for key in list(islice(self._values, max(len(self._values) - self._most, 0))):
                del self._values[key]
        return [found[key] for key in keys]
