"""Saved concepts. A name can be any text, even "..", so it is never part of a route's path."""

from fastapi import APIRouter, HTTPException, Response

from suchlike.progress import OnProgress
from suchlike.web import models, replies
from suchlike.web.routes.photos import JPEG, KEEP_A_WHILE
from suchlike.web.workspace import Work

router = APIRouter(tags=["concepts"])


@router.get("/concepts")
def list_concepts(work: Work) -> list[models.ConceptJson]:
    """Every concept, with its examples."""
    return [replies.concept(concept, work.uploads) for concept in work.library.concepts()]


@router.post("/concepts", status_code=202)
def teach_concept(work: Work, lesson: models.LessonJson) -> models.JobJson:
    """Save a concept or change it. With nothing but a name, learn it again from today's library."""
    examples, negatives = work.examples(lesson.examples), work.examples(lesson.negatives)
    if not examples:  # Only an example can start a concept.
        work.library.concept(lesson.name)

    def teach(progress: OnProgress) -> models.ConceptJson:
        if lesson.model_fields_set == {"name"}:
            [renewed] = work.library.refresh_concepts(lesson.name, progress=progress)
            return replies.concept(renewed, work.uploads)
        taught = work.library.teach(
            lesson.name,
            examples,
            negatives=negatives,
            remove=lesson.remove,
            strictness=lesson.strictness,
            zoom=lesson.zoom,
            existing=lesson.existing,
            progress=progress,
        )
        return replies.concept(taught, work.uploads)

    return replies.job(work.jobs.start("teach", teach))


@router.patch("/concepts", status_code=204)
def rename_concept(work: Work, name: str, renaming: models.RenamingJson) -> None:
    """Give a concept the name in the body."""
    work.library.rename_concept(name, renaming.name)


@router.delete("/concepts", status_code=204)
def forget_concept(work: Work, name: str) -> None:
    """Delete a concept. Photos and sidecars are not touched."""
    work.library.forget_concept(name)


@router.get("/concepts/picture", **JPEG)
def get_example_picture(work: Work, name: str, example: int) -> Response:
    """The small JPEG that a concept keeps of an example; 204 if it came without pixels."""
    for saved in work.library.concept(name).examples:
        if saved.id == example:
            picture = saved.picture
            headers = {"Cache-Control": KEEP_A_WHILE}
            return Response(picture, 200 if picture else 204, headers, "image/jpeg")
    raise HTTPException(404, "The concept has no such example.")
