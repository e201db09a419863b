"""The library's folders, and indexing them."""

from concurrent.futures import wait

from fastapi import APIRouter, HTTPException

from suchlike.errors import InputError
from suchlike.web import directories, models, replies
from suchlike.web.workspace import Work

router = APIRouter(tags=["folders"])

_PATIENCE_SECONDS = 2


@router.get("/status")
def get_status(work: Work) -> models.StatusJson:
    """Counts, disk use, and every skipped file with its reason."""
    return models.StatusJson.model_validate(work.library.status())


@router.get("/folders")
def list_folders(work: Work) -> models.FoldersJson:
    """The indexed folders, and how indexing is getting on. Cheap enough to poll."""
    jobs = work.jobs.of_kind("index")
    current = next((job for job in jobs if not job.ended.done()), jobs[-1] if jobs else None)
    # The job is read first, so that one that is done never comes with counts from before its end.
    indexing = models.JobStateJson.model_validate(current) if current else None
    folders = [
        models.FolderJson(
            **dict(replies.directory(folder.path)), photos=folder.photos, away=folder.away
        )
        for folder in work.library.folders()
    ]
    return models.FoldersJson(folders=folders, indexing=indexing, edition=work.edition)


@router.delete("/folders", status_code=204)
def remove_folder(work: Work, folder: str) -> None:
    """Forget a folder, given as a whole path or a `file:` URI. Its files are not touched."""
    unfinished = [job.ended for job in work.jobs.of_kind("index")]
    if wait(unfinished, _PATIENCE_SECONDS).not_done:
        raise HTTPException(409, "Photos are being indexed. Stop that first, or let it finish.")
    path = directories.parse_path(folder)
    try:
        work.library.remove_folder(path)
    except InputError as error:
        raise HTTPException(404, str(error)) from error


@router.post("/index", status_code=202)
def start_indexing(work: Work, indexing: models.IndexingJson | None = None) -> models.JobJson:
    """Add or refresh a folder, or refresh them all."""
    if indexing is None or indexing.folder is None:
        return replies.job(work.index())
    folder = directories.parse_path(indexing.folder)
    directories.subfolders(folder)  # A mistyped path is refused now, not after a wait in line.
    return replies.job(work.index(folder))


@router.get("/directories")
def list_directories(folder: str | None = None) -> models.ListingJson:
    """The folders inside a folder of this machine, for choosing one. Files are never named."""
    places = directories.places()
    path = directories.parse_path(folder) if folder else places[0]
    return models.ListingJson(
        trail=[replies.directory(step) for step in (*reversed(path.parents), path)],
        folders=[replies.directory(child) for child in directories.subfolders(path)],
        places=[replies.directory(place) for place in places],
    )
