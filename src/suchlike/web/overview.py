"""What a job found in the whole library, such as its groups or its copies."""

from collections.abc import Callable


class Overview:
    """Its reply is made when asked for, since files may have gone since."""

    stamp = ""  # Of the photos, as they were when the job began.

    def __init__(self, describe: Callable[[], object]) -> None:
        self._describe = describe

    @property
    def reply(self) -> object:
        return self._describe()

    def is_current(self, stamp: str) -> bool:
        return stamp == self.stamp
