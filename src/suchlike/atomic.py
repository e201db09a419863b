"""Files that appear whole or not at all."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from suchlike.errors import SuchlikeError

_DRAFT = re.compile(r"\.suchlike-[0-9a-f]{16}\.tmp")


def is_draft(name: str) -> bool:
    """Whether this is the name of a file that is being written, or was when a command died."""
    return bool(_DRAFT.fullmatch(name))


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` when the block ends without an error.

    A cache may pass `durable=False` to skip the wait for the disk.
    """
    try:
        mode = path.stat().st_mode if path.exists() else None
        if mode is not None and not stat.S_ISREG(mode):
            # A pipe or a device, such as /dev/stdout, must be written to and never replaced.
            with path.open("wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".suchlike-{os.urandom(8).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            if mode is not None:
                with suppress(OSError):  # Some network drives keep no permissions.
                    draft.chmod(stat.S_IMODE(mode))
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    except OSError as error:
        raise SuchlikeError(f"Cannot write {path}: {error.strerror or error}.") from error
