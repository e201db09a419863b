"""Photos and their pictures, always by id."""

from pathlib import Path
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi import Path as InPath
from starlette.concurrency import run_in_threadpool

from suchlike.errors import PhotoError
from suchlike.photos.geometry import Box
from suchlike.web import models
from suchlike.web.thumbnails import Size
from suchlike.web.workspace import Work, Workspace

router = APIRouter(tags=["photos"])

JPEG: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {"image/jpeg": {}}}},
}
KEEP_A_WHILE = "private, max-age=600"
_ANY_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

PhotoId = Annotated[int, InPath(ge=0, le=models.LARGEST_ID)]
Part = Annotated[
    str | None,
    Query(pattern=r"^[0-9]{1,7}(,[0-9]{1,7}){3}$", description="Only this part: `x,y,w,h`."),
]


@router.get("/timeline")
def get_timeline(work: Work) -> models.TimelineJson:
    """The id, shape and day of every photo: all that a grid needs for its layout."""
    ids, widths, heights, taken = work.library.photo_shapes().T
    days, counts = np.unique(taken // 86_400, return_counts=True)
    runs = zip(days.astype("datetime64[D]").tolist(), counts.tolist(), strict=True)
    return models.TimelineJson.model_construct(
        ids=ids.tolist(),
        widths=widths.tolist(),
        heights=heights.tolist(),
        days=[models.DayJson(date=day, photos=count) for day, count in runs][::-1],
    )


@router.get("/photos/{id}")
def get_photo(work: Work, id: PhotoId) -> models.PhotoJson:
    """One photo's path, size and time."""
    return models.PhotoJson.model_validate(work.photo(id))


@router.get("/photos/{id}/picture", **JPEG)
async def get_photo_picture(
    work: Work, request: Request, id: PhotoId, size: Size = "small", box: Part = None
) -> Response:
    """An upright JPEG: `small` is 240 px on its short side, `large` 2560 px on its long side."""
    photo = await run_in_threadpool(work.photo, id)
    return await _picture(work, request, photo.path, photo.digest, size, box)


@router.post(
    "/uploads",
    status_code=201,
    openapi_extra={"requestBody": {"required": True, "content": _ANY_BYTES}},
)
async def upload_photo(work: Work, request: Request, name: str = "The upload") -> models.UploadJson:
    """Keep a photo from outside the library, to use as an example. The body is the file."""
    return models.UploadJson.model_validate(await work.uploads.receive(name, request.stream()))


@router.get("/uploads/{id}")
def get_upload(work: Work, id: str) -> models.UploadJson:
    """An upload's size."""
    return models.UploadJson.model_validate(work.upload(id))


@router.get("/uploads/{id}/picture", **JPEG)
async def get_upload_picture(
    work: Work, request: Request, id: str, size: Size = "small", box: Part = None
) -> Response:
    """An upright JPEG of an upload."""
    upload = work.upload(id)
    return await _picture(work, request, upload.path, upload.digest, size, box)


async def _picture(
    work: Workspace, request: Request, path: Path, digest: str, size: Size, part: str | None
) -> Response:
    headers = {"ETag": f'"{digest}"', "Cache-Control": KEEP_A_WHILE}
    if request.headers.get("if-none-match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    box = Box(*map(int, part.split(","))) if part else None
    content = await run_in_threadpool(work.thumbnails.cached, digest, size, box)
    if content is None:
        async with work.decoding:
            if await request.is_disconnected():  # It has scrolled out of sight.
                return Response(status_code=204)
            try:
                content = await run_in_threadpool(work.thumbnails.make, path, size, box)
            except PhotoError as error:
                raise HTTPException(404, str(error)) from error
    return Response(content, headers=headers, media_type="image/jpeg")
