"""XMP sidecars, in two steps, so that what is written is what was shown."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fastapi import APIRouter, HTTPException

from suchlike.export.sidecars import SidecarChange, apply_sidecars, plan_sidecars
from suchlike.progress import OnProgress
from suchlike.web import models, replies
from suchlike.web.workspace import Work

router = APIRouter(tags=["sidecars"])


@router.post("/sidecars/preview", status_code=202)
def preview_sidecars(work: Work, choice: models.SidecarChoice) -> models.Job:
    """Work out which sidecars would change. Nothing is written."""

    def plan(progress: OnProgress) -> replies.Plan:
        tagged = work.library.tag(*choice.concepts, refresh=False, progress=progress)
        if tagged.partial:
            raise KeyboardInterrupt
        changes = plan_sidecars(
            tagged, choice.concepts or None, short_names=choice.short_names, progress=progress
        )
        changing = {change.photo for change in changes}
        photos = work.library.photos() if changes else []
        ids = {photo.path: photo.id for photo in photos if photo.path in changing}
        reply = {
            "changes": _shown(changes, ids),
            "matched": sum(bool(photo.matches) for photo in tagged),
            "skipped": tagged.skipped,
            "notes": tagged.notes,
        }
        return replies.Plan(changes, ids, models.Sidecars.model_validate(reply))

    work.jobs.stop("preview")
    return replies.job(work.jobs.start("preview", plan))


@router.post("/sidecars/write", status_code=202)
def write_sidecars(work: Work, approval: models.Approval) -> models.Job:
    """Make exactly the changes that a preview showed, whatever has been taught since."""
    plan = work.job(approval.preview).result
    if not isinstance(plan, replies.Plan):
        raise HTTPException(409, "That job is not a finished preview.")

    def write(progress: OnProgress) -> models.Sidecars:
        made = apply_sidecars(plan.changes, progress=progress)
        return plan.reply.model_copy(update={"changes": _shown(made, plan.ids)})

    return replies.job(work.jobs.start("write", write))


def _shown(changes: Sequence[SidecarChange], ids: Mapping[Path, int]) -> list[models.SidecarChange]:
    return [
        models.SidecarChange(
            photo=ids.get(change.photo),
            path=str(change.photo),
            sidecar=str(change.sidecar),
            added=list(change.added),
            removed=list(change.removed),
            problem=change.problem,
        )
        for change in changes
    ]
