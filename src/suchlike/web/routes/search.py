"""Finding photos, and the list of what was found."""

import io
from typing import Any

from fastapi import APIRouter, HTTPException, Response

from suchlike.export.tables import write_csv
from suchlike.library.search.results import Results
from suchlike.progress import OnProgress
from suchlike.web import models, replies
from suchlike.web.workspace import Work, Workspace

router = APIRouter(tags=["search"])

_CSV: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"text/csv": {}}}},
}


@router.post("/search")
def search(work: Work, query: models.SearchJson) -> models.ResultsJson:
    """Rank the library by whole photos, also for a concept that was saved with zoom."""
    asked = _arguments(work, query)
    found = work.library.find(**asked, zoom=0, top=query.top, questions=query.questions)
    return replies.results(found, asked["examples"], query.offset)


@router.post("/search/list", **_CSV)
def list_search(work: Work, query: models.QueryJson) -> Response:
    """Every match of a search, as CSV."""
    return _as_csv(work.library.find(**_arguments(work, query), zoom=0))


@router.post("/zoom", status_code=202)
def start_zoom(work: Work, query: models.ZoomSearchJson) -> models.JobJson:
    """Search by looking closer at each photo. A zoom that is still running is stopped."""
    if query.concept is not None:
        work.library.concept(query.concept)  # An unknown one is refused now, and not by the job.
    asked = _arguments(work, query)

    def look(progress: OnProgress) -> replies.Found:
        found = work.library.find(
            **asked, zoom=query.zoom, questions=query.questions, progress=progress
        )
        return replies.Found(found, replies.results(found, asked["examples"]))

    work.jobs.stop("zoom")
    return replies.job(work.jobs.start("zoom", look))


@router.get("/zoom/{id}/list", **_CSV)
def list_zoom(work: Work, id: str) -> Response:
    """Every match of a finished zoom job, as CSV."""
    return _as_csv(zoomed(work, id), boxes=True)


def zoomed(work: Workspace, job_id: str) -> Results:
    found = work.job(job_id).result
    if not isinstance(found, replies.Found):
        raise HTTPException(409, "That job is not a finished zoom.")
    return found.results


def _arguments(work: Workspace, query: models.QueryJson) -> dict[str, Any]:
    return {
        "examples": work.examples(query.examples),
        "negatives": work.examples(query.negatives),
        "concept": query.concept,
        "strictness": query.strictness,
        "refresh": False,
    }


def _as_csv(found: Results, boxes: bool = False) -> Response:
    columns = ["path", "score", "match", "example", *(["box"] if boxes else [])]
    rows = ({column: getattr(match, column) for column in columns} for match in found)
    text = io.StringIO(newline="")
    write_csv(text, columns, rows)
    return Response(
        text.getvalue().encode(errors="surrogateescape"),
        headers={"Content-Disposition": 'attachment; filename="matches.csv"'},
        media_type="text/csv",
    )
