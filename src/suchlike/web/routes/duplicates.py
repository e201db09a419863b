"""Sets of copies, and what is done with them."""

import os

from fastapi import APIRouter, HTTPException

from suchlike.progress import OnProgress
from suchlike.web.listed_sets import ListedSets
from suchlike.web.overview import Overview
from suchlike.web.routes.jobs import add_overview
from suchlike.web.schema import inputs, outputs, replies
from suchlike.web.workspace import Work, Workspace

router = APIRouter(tags=["duplicates"])


def _copies(work: Workspace, progress: OnProgress) -> Overview:
    among = work.photo_count()
    return ListedSets(work.library, work.library.duplicates(progress=progress), among)


def _bursts(work: Workspace, progress: OnProgress) -> Overview:
    found = work.library.duplicates(similar=True, progress=progress)

    def those_left() -> outputs.BurstsJson:
        left = ([c.photo for c in one.copies if os.path.lexists(c.path)] for one in found)
        bursts = [shots for shots in left if len(shots) > 1]
        return outputs.BurstsJson.model_validate({"bursts": bursts, "advice": found.notes})

    return Overview(those_left)


add_overview(router, "duplicates", _copies)
add_overview(router, "bursts", _bursts)


@router.patch("/duplicates/{id}/sets/{number}")
def change_keeper(
    work: Work, id: str, number: int, choice: inputs.KeeperJson
) -> outputs.DuplicateSetJson:
    """Keep another copy of a set that the job `id` listed. The library remembers it."""
    return _listed(work, id).keep(number, choice.keep)


@router.post("/duplicates/{id}/sets/{number}/merge")
def merge_set(work: Work, id: str, number: int) -> outputs.DuplicateSetJson:
    """Write what only the held copies say into the keeper's sidecar, and judge them again."""
    return _listed(work, id).merge(number)


@router.post("/duplicates/{id}/sets/{number}/ignored/{photo}", status_code=204)
def ignore_photo(work: Work, id: str, number: int, photo: int) -> None:
    """Remember that a photo is no copy of the others in its set."""
    _listed(work, id).ignore(number, photo, undo=False)


@router.delete("/duplicates/{id}/sets/{number}/ignored/{photo}", status_code=204)
def undo_ignoring(work: Work, id: str, number: int, photo: int) -> None:
    """Put an ignored photo back into its set."""
    _listed(work, id).ignore(number, photo, undo=True)


@router.post("/duplicates/{id}/trash", status_code=202)
def trash_copies(work: Work, id: str, trashing: inputs.TrashingJson) -> outputs.JobJson:
    """Move spare copies that the job `id` listed to the trash of the server's machine."""
    listed = _listed(work, id)
    sets = listed.with_only(set(trashing.photos))

    def trash(progress: OnProgress) -> outputs.TrashJson:
        was_current = listed.stamp == work.photos.stamp()
        try:
            return outputs.TrashJson.model_validate(work.library.trash(sets, progress=progress))
        finally:  # One that was stopped gives no report.
            spare = (copy for found in sets for copy in found.spare)
            listed.forget({copy.photo.id for copy in spare if not os.path.lexists(copy.path)})
            if was_current:
                listed.stamp = work.photos.stamp()

    return replies.job(work.jobs.start("trash", trash))


def _listed(work: Workspace, job_id: str) -> ListedSets:
    listed = work.job(job_id).result
    if not isinstance(listed, ListedSets):
        raise HTTPException(409, "That job is not a finished search for copies.")
    return listed
