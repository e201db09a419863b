"""Starting, following and stopping background work."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Query

from suchlike.progress import OnProgress
from suchlike.web.jobs import Kind
from suchlike.web.overview import Overview
from suchlike.web.schema import outputs, replies
from suchlike.web.workspace import Work, Workspace

router = APIRouter(tags=["jobs"])

Seconds = Annotated[float, Query(ge=0, le=60, description="Seconds to wait for the job to end.")]


@router.get("/jobs/{id}")
async def get_job(work: Work, id: str, wait: Seconds = 0) -> outputs.JobJson:
    """A job's progress, and its result once it is done."""
    job = work.job(id)
    deadline = time.monotonic() + wait
    # Looking again costs no thread, and leaves no callback behind on a job that runs for hours.
    while not job.ended.done() and time.monotonic() < deadline:
        await asyncio.sleep(0.02)
    reply = replies.job(job)
    reply.error = reply.error and work.uploads.by_name(reply.error)
    return reply


@router.get("/jobs/{id}/current")
def is_current(work: Work, id: str) -> bool:
    """Whether the photos are still as they were for a job that found groups or copies."""
    result = work.job(id).result
    return isinstance(result, Overview) and result.is_current(work.photos.stamp())


@router.delete("/jobs/{id}", status_code=204)
async def stop_job(work: Work, id: str) -> None:
    """Ask a job to stop. What is done is kept: a zoom ends as `done`, with partial results."""
    work.job(id).stop()


def add_overview(
    subject: APIRouter, kind: Kind, look: Callable[[Workspace, OnProgress], Overview]
) -> None:
    """Add `POST /KIND`, which runs `look` as a job, and `GET /KIND`, for the latest such job."""

    @subject.post(f"/{kind}", status_code=202, name=f"find_{kind}")
    def start(work: Work) -> outputs.JobJson:
        """Look over the whole library. Such a job that still runs is stopped."""

        def run(progress: OnProgress) -> Overview:
            stamp = work.photos.stamp()
            overview = look(work, progress)
            overview.stamp = stamp
            return overview

        work.jobs.stop(kind)
        return replies.job(work.jobs.start(kind, run))

    @subject.get(f"/{kind}", name=f"get_{kind}")
    def latest(work: Work) -> outputs.JobJson | None:
        """The latest such job since the server started, if there is one."""
        job = work.jobs.latest(kind)
        return replies.job(job) if job else None
