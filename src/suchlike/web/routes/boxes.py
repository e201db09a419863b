"""The boxes around each instance: of one photo, and of a whole search as a data set."""

import glob
import shutil

from fastapi import APIRouter

from suchlike.errors import InputError
from suchlike.progress import OnProgress
from suchlike.web.routes.acting import Packed
from suchlike.web.routes.photos import PhotoId
from suchlike.web.routes.search import finished
from suchlike.web.schema import inputs, outputs, replies
from suchlike.web.searching import RequestedSearch
from suchlike.web.workspace import Work

router = APIRouter(tags=["boxes"])


@router.get("/boxes")
def get_box_model(work: Work) -> outputs.DownloadJson:
    """Whether the model for boxes is here. Asking for boxes fetches it without asking."""
    return outputs.DownloadJson(download_bytes=work.library.boxes_download())


@router.post("/photos/{id}/boxes", status_code=202)
def box_photo(work: Work, id: PhotoId, query: inputs.ZoomingJson) -> outputs.JobJson:
    """Box what a search seeks in one photo, be it a match or not. The job before is stopped."""
    photo = work.photos.get(id)
    where = inputs.WhereJson.model_validate(
        {"within": photo.path.parent.as_uri(), "name": [glob.escape(photo.path.name)]}
    )
    asked = RequestedSearch(work, query.model_copy(update=dict(where)))

    def box(progress: OnProgress) -> outputs.BoxesJson:
        found = asked.run(query.zoom, slice(0), all=True, boxes=True, progress=progress).results
        if found.partial:
            raise KeyboardInterrupt
        boxes = next((match.boxes for match in found if match.photo.id == photo.id), None)
        if boxes is None:
            why = next((file.reason for file in found.skipped), "it was not searched")
            raise InputError(f"{photo.path.name} could not be boxed: {why}.")
        return outputs.BoxesJson.model_validate({"boxes": boxes})

    work.jobs.stop("boxes")
    return replies.job(work.jobs.start("boxes", box))


@router.post("/search/{id}/boxes", status_code=202)
def export_boxes(work: Work, id: str, export: inputs.BoxExportJson) -> outputs.JobJson:
    """Make a data set of a finished search with boxes. `/zip/{id}` gives it, until the next."""
    found = finished(work, id)

    def write(progress: OnProgress) -> Packed:
        shutil.rmtree(folder := work.export_folder, ignore_errors=True)
        folder.mkdir()
        coco, yolo = (folder / "boxes.json", None) if export.format == "coco" else (None, folder)
        left = work.library.export_boxes(found, coco=coco, yolo=yolo, progress=progress)
        files = (path for path in sorted(folder.rglob("[!.]*")) if path.is_file())
        named = [(path.relative_to(folder).as_posix(), path) for path in files]
        return Packed(f"{export.format}.zip", named, left)

    return replies.job(work.jobs.start("zip", write))
