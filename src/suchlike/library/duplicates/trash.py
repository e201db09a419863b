"""Sending spare copies to the system's trash, once nothing can be lost by it."""

import filecmp
import os
from collections.abc import Sequence
from pathlib import Path

from suchlike.errors import InputError, PhotoError, SuchlikeError, describe_failure
from suchlike.library.duplicates.holds import Holds
from suchlike.library.duplicates.keepers import state_of
from suchlike.library.duplicates.reports import Copy, DuplicateSet, TrashReport
from suchlike.library.engine import Engine
from suchlike.library.records import Skipped
from suchlike.progress import OnProgress, Progress
from suchlike.store.tables import files


def trash(engine: Engine, sets: Sequence[DuplicateSet], progress: OnProgress) -> TrashReport:
    for found in sets:
        if not isinstance(found, DuplicateSet):
            raise InputError(f"`trash` takes the sets that `duplicates` returns, not {found!r}.")
        if found.similar:
            raise InputError("Similar photos are no copies, so none of them goes to the trash.")
    keepers, holds = {found.keep for found in sets}, Holds()
    total = sum(len(found.spare) for found in sets)
    gone: list[Copy] = []
    left: list[Skipped] = []
    try:
        for found in (found for found in sets if found.spare):
            keeper = found.copies[0]
            doubt = _doubt(engine, keeper)
            for copy in found.spare:
                progress(Progress("Moving to the trash", len(gone) + len(left), total))
                reason = (
                    (doubt and f"its keeper {keeper.path} {doubt}")
                    or ("it is the keeper of another set" if copy.path in keepers else None)
                    or _objection(engine, holds, copy, keeper)
                    or _send(copy.path)
                )
                if reason:
                    left.append(Skipped(copy.path, reason))
                    continue
                gone.append(copy)
                if not os.path.exists(keeper.path):  # One share, mounted twice, looks like two.
                    raise SuchlikeError(
                        f"{keeper.path} went with {copy.path}, so they were one file. Restore it "
                        "from the trash. The copies after it were left."
                    )
    finally:
        if gone:
            with engine.database.write() as connection:
                files.forget_files(connection, [copy.photo.id for copy in gone])
    return TrashReport(tuple(c.path for c in gone), sum(c.size for c in gone), tuple(left))


def _doubt(engine: Engine, copy: Copy) -> str | None:
    """What is wrong, unless the file is there and has every byte that it had."""
    if (state := state_of(copy.path)) is None:
        return "is not there any more"
    try:
        with engine.decoders().open(copy.path) as photo:
            same = photo.digest.hex() == copy.photo.digest
    except PhotoError as error:
        return f"cannot be read ({error.reason})"
    return None if same and state == copy._state else "has changed"


def _objection(engine: Engine, holds: Holds, copy: Copy, keeper: Copy) -> str | None:
    if doubt := _doubt(engine, copy):
        return f"it {doubt}"
    if copy.photo.digest == keeper.photo.digest:  # A clip's digest is only of samples.
        try:
            if not filecmp.cmp(copy.path, keeper.path, shallow=False):
                return "it differs from its keeper"
        except OSError as error:
            return f"it cannot be read ({describe_failure(error)})"
    return holds.reason(copy, keeper)


def _send(path: Path) -> str | None:
    from send2trash import send2trash

    try:
        send2trash(path)
    except OSError as error:
        return f"the trash did not take it ({describe_failure(error)})"
    return None
