"""Tagging and untagging in sidecars, from the library's answers to the files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from suchlike.advice import Advice
from suchlike.errors import InputError
from suchlike.library.engine import Engine
from suchlike.library.records import Answers, SidecarChange, Tagged
from suchlike.library.sidecars.changes import apply_sidecars, plan_sidecars, plan_untag
from suchlike.library.upkeep.folders import list_folders
from suchlike.progress import OnProgress
from suchlike.store.tables import concepts


def check_concepts_exist(engine: Engine) -> None:
    with engine.database.read() as connection:
        if concepts.names(connection):
            return
    remedy = "Save one with `suchlike teach`, or take the tags of forgotten ones out with --untag."
    raise InputError(Advice("no-concepts", "There are no concepts.", remedy))


def tag(
    engine: Engine,
    answers: Answers[Tagged],
    names: Sequence[str],
    *,
    short_names: bool,
    dry_run: bool,
    progress: OnProgress,
) -> None:
    """Bring the sidecars in line with `answers`, and add to those what was done."""
    changes = plan_sidecars(answers, names or None, short_names=short_names, progress=progress)
    answers.sidecars = tuple(changes if dry_run else write(engine, changes, progress))


def untag(
    engine: Engine,
    names: Sequence[str],
    within: Path | None,
    *,
    dry_run: bool,
    progress: OnProgress,
) -> Answers[SidecarChange]:
    if within is not None:
        present, away = [within], []
    elif folders := list_folders(engine.database):
        present = [folder.path for folder in folders if not folder.away]
        away = [folder.path for folder in folders if folder.away]
    else:
        raise InputError(
            Advice("no-folders", "The library has no folders.", "Say where to untag: --in FOLDER")
        )
    changes = {  # By sidecar, as one folder may lie inside another.
        change.sidecar: change
        for folder in present
        for change in plan_untag(folder, names or None, progress=progress)
    }.values()
    answers = Answers(changes if dry_run else write(engine, changes, progress))
    answers.notes = tuple(
        Advice("folder-away", f"{path} is missing or empty, so it was passed over.")
        for path in away
    )
    return answers


def write(
    engine: Engine, changes: Iterable[SidecarChange], progress: OnProgress
) -> list[SidecarChange]:
    return apply_sidecars(changes, progress=progress)
