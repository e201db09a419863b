"""The options that move the photos listed, to a folder or to the trash."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from suchlike.cli.options import OUT_FOLDER, at_most_one, open_library
from suchlike.cli.terminal import confirmed, notice, progress_bar
from suchlike.errors import SuchlikeError
from suchlike.library.records import Match, Skipped
from suchlike.text import counted

if TYPE_CHECKING:
    from suchlike.actions.moving.reports import MovedFile


class Moving(NamedTuple):
    folder: Path | None  # None for the trash.
    yes: bool


def moving_options(function: Callable[..., None]) -> Callable[..., None]:
    """Add --move-to, --trash and --yes. The command receives a `Moving` or None as `moving`.

    It goes below `album_options`.
    """

    @click.option(
        "--move-to",
        type=OUT_FOLDER,
        metavar="FOLDER",
        help="List the photos with their sidecars and partners, ask, and move them there.",
    )
    @click.option("--trash", is_flag=True, help="The same, to the system's trash.")
    @click.option("--yes", is_flag=True, help="With --move-to or --trash: do not ask.")
    @wraps(function)
    def command(
        *arguments: Any, move_to: Path | None, trash: bool, yes: bool, **options: Any
    ) -> None:
        album = options["album"]
        made = {"link_to" if album and album.link else "copy_to": album}
        at_most_one(**made, move_to=move_to, trash=trash)
        if yes and not (move_to or trash):
            raise click.UsageError("--yes needs --move-to or --trash.")
        moving = Moving(move_to and move_to.absolute(), yes) if move_to or trash else None
        function(*arguments, moving=moving, **options)

    return command


def move(moving: Moving, photos: Sequence[Match]) -> None:
    folder = moving.folder
    with open_library() as library:
        plan = library.plan_move(photos, folder) if folder else library.plan_trash(photos)
        for file in plan.files:
            renamed = folder and file.to and file.to != folder / file.path.name
            name = f" as {file.to}" if renamed else ""
            notice(f"{'  with' if file.companion else 'To move:'} {file.path}{name}")
        for other in plan.staying:
            notice(f"Stays: {other.path}: {other.reason}")
        tell_left(plan.left)
        left, place = len(plan.left), folder or "the trash"
        if not plan.sets:
            notice("There is nothing to move.")
        elif moving.yes or confirmed(f"Move {files_text(plan.files)} to {place}?", "moved"):
            with progress_bar() as progress:
                done = library.move(plan, progress=progress)
            tell_left(done.left)
            left += len(done.left)
            if done.files:
                notice(f"Moved {files_text(done.files)} to {place}. `suchlike undo` reverses it.")
            if done.unindexed:
                notice(f"Searches no longer find {done.unindexed:,}: that folder is not indexed.")
    if left:
        raise SuchlikeError(f"{counted(left, 'file')} could not be moved.")


def tell_left(left: Sequence[Skipped]) -> None:
    for file in left:
        notice(f"Left {file.path}: {file.reason}")


def files_text(files: Sequence["MovedFile"]) -> str:
    others = sum(file.companion for file in files)
    with_others = f" and {counted(others, 'companion file')}" if others else ""
    return counted(len(files) - others, "photo") + with_others
