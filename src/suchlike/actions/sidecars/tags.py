"""Tagging and untagging in sidecars, from the library's answers to the files."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from suchlike.actions.sidecars.authors import author_of
from suchlike.actions.sidecars.planning import SidecarPlan, Stamp, plan_tags, plan_untag
from suchlike.actions.sidecars.writing import write_changes
from suchlike.advice import Advice
from suchlike.atomic import clear_drafts
from suchlike.errors import InputError
from suchlike.library.records import Answers, SidecarChange, Tagged
from suchlike.library.upkeep.folders import list_folders
from suchlike.progress import OnProgress
from suchlike.store.database import Database
from suchlike.store.tables import concepts, files, folders
from suchlike.text import counted
from suchlike.xmp.tags import label

if TYPE_CHECKING:
    from suchlike.library.concepts.teaching import Teacher

_CLOSELY = 500  # So few files are each judged exactly, in a library of any size.

JudgeFiles = Callable[[str, Sequence[int]], Answers[Tagged]]  # By one concept, given their ids.


def check_concepts_exist(database: Database) -> None:
    with database.read() as connection:
        if concepts.names(connection):
            return
    remedy = "Save one with `suchlike teach`. `suchlike tag --untag` removes forgotten ones' tags."
    raise InputError(Advice("no-concepts", "There are no concepts.", remedy))


def tag(
    database: Database,
    answers: Answers[Tagged],
    names: Sequence[str],
    judge: JudgeFiles,
    *,
    short_names: bool,
    write_again: bool = False,
    dry_run: bool = False,
    progress: OnProgress,
) -> None:
    """Bring the sidecars in line with `answers`, and add to those what was done."""
    planned = partial(
        plan_tags,
        answers,
        names or None,
        author=author_of(database),
        indexed=partial(_indexed_stamp, database),
        short_names=short_names,
        write_again=write_again,
        rehearse=dry_run,
        progress=progress,
    )
    plan = planned()
    if spared := _spared(database, plan, answers.concepts, judge):
        answers[:] = [
            replace(row, _unjudged=(*row._unjudged, *spared.get(row.path, ()))) for row in answers
        ]
        plan = planned()
    answers.sidecars = tuple(_carried_out(database, plan, dry_run, progress))
    answers.taken_out = tuple(plan.taken_out)
    answers.notes += _notes(plan)


def _spared(
    database: Database, plan: SidecarPlan, names: Sequence[str], judge: JudgeFiles
) -> dict[Path, list[str]]:
    """By photo, the concepts whose tags the plan would take off and a closer look keeps.

    In a large library most scores are estimates, and no tag may go on an estimate.
    """
    losing, by_label = defaultdict[str, list[Path]](list), {label(name): name for name in names}
    for change in plan.changes:
        for name in filter(None, map(by_label.get, map(label, change.removed))):
            losing[name] += change.path, *change._sharers
    spared = defaultdict(list)
    for name, photos in losing.items():
        with database.read() as connection:
            known = folders.all_folders(connection)
            ids = [file.id for at in photos if (file := files.at_path(connection, known, at))]
        kept = set(photos)
        for start in range(0, len(ids), _CLOSELY):
            judged = judge(name, ids[start : start + _CLOSELY])
            kept -= {row.path for row in judged if not (row.matches or row._unjudged)}
        for photo in kept:
            spared[photo].append(name)
    return spared


def learn(
    database: Database,
    teacher: "Teacher",
    answers: Answers[Tagged],
    names: Sequence[str],
    judged_again: Callable[[], Answers[Tagged]],
    progress: OnProgress,
) -> Answers[Tagged]:
    """Save the photos whose tags were taken out as negatives, and give the answers after that."""
    author, indexed = author_of(database), partial(_indexed_stamp, database)
    plan = plan_tags(
        answers, names or None, author=author, indexed=indexed, rehearse=False, progress=progress
    )
    if not (refused := _by_concept(plan.taken_out)):
        answers.notes += (Advice("no-tags-taken-out", "No tag was taken out of a sidecar."),)
        return answers
    teacher.teach(
        [(name, (), photos) for name, photos in refused.items()], (), None, None, progress
    )
    renewed = judged_again()
    renewed.indexed = answers.indexed
    renewed.notes += tuple(
        Advice("negatives-saved", f"Saved {counted(len(photos), 'negative')} for '{name}'.")
        for name, photos in refused.items()
    )
    return renewed


def _by_concept(taken_out: Iterable[Tagged]) -> dict[str, list[Path]]:
    """The photos that the user took each concept's tag from."""
    photos = defaultdict(list)
    for row in taken_out:
        for match in row.matches:
            photos[match.concept].append(row.path)
    return dict(photos)


def untag(
    database: Database,
    names: Sequence[str],
    within: Path | None,
    *,
    dry_run: bool,
    progress: OnProgress,
) -> Answers[SidecarChange]:
    if within is not None:
        present, away = [within], []
    elif known := list_folders(database):
        present = [folder.path for folder in known if not folder.away]
        away = [folder.path for folder in known if folder.away]
    else:
        raise InputError(
            Advice("no-folders", "The library has no folders.", "Say where to untag: --in FOLDER")
        )
    # Without a library any tag may go, or those of one that was lost could never be removed.
    identity = database.identity if database.exists else None
    plans = [plan_untag(at, names or None, identity=identity, progress=progress) for at in present]
    # By sidecar, as one folder may lie inside another.
    changes = {change.sidecar: change for plan in plans for change in plan.changes}
    whole = SidecarPlan(
        list(changes.values()), littered=[at for plan in plans for at in plan.littered]
    )
    answers = Answers(_carried_out(database, whole, dry_run, progress))
    answers.notes = tuple(
        Advice("folder-away", f"{path} is missing or empty, so it was passed over.")
        for path in away
    )
    if foreign := {sidecar for plan in plans for sidecar in plan.foreign}:
        fact = f"Another library's tags stay in {counted(len(foreign), 'sidecar')}."
        remedy = "Untag with that --library. With a new folder as --library, every tag goes."
        answers.notes += (Advice("other-library", fact, remedy),)
    return answers


def write(
    database: Database, changes: Iterable[SidecarChange], progress: OnProgress
) -> list[SidecarChange]:
    """Carry out what a dry run listed."""
    plan = SidecarPlan(list(changes))
    plan.littered = list({change.sidecar.parent for change in plan.changes if not change.problem})
    return _carried_out(database, plan, False, progress)


def _carried_out(
    database: Database, plan: SidecarPlan, dry_run: bool, progress: OnProgress
) -> list[SidecarChange]:
    if dry_run or not (plan.changes or plan.littered):
        return plan.changes
    with database.lock("tagging") if database.exists else nullcontext():
        for folder in plan.littered:
            clear_drafts(folder)
        return write_changes(plan.changes, progress=progress)


def _indexed_stamp(database: Database, photo: Path) -> Stamp | None:
    with database.read() as connection:
        file = files.at_path(connection, folders.all_folders(connection), photo)
    return file and (file.size, file.mtime_ns)


def _notes(plan: SidecarPlan) -> tuple[Advice, ...]:
    notes = [
        Advice(
            "store-not-tagged",
            f"{store.path} belongs to {store.program}, so no sidecar is written there. "
            f"It has {counted(matches, 'photo')} with a tag.",
        )
        for store, matches in plan.in_stores.items()
    ]
    if refused := _by_concept(plan.taken_out):
        each = ", ".join(
            f"'{name}' from {counted(len(at), 'photo')}" for name, at in refused.items()
        )
        fact = f"Tags that were taken out in another program are not written again: {each}."
        remedy = (
            "To save those photos as negatives, run the same command with --save-negatives. "
            "If the tags were lost by accident, use --write-again."
        )
        notes.append(Advice("tags-taken-out", fact, remedy))
    return tuple(notes)
