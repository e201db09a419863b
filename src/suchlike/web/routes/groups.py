"""What the library holds, as groups of like photos, and the photos that are like no others."""

import os

from fastapi import APIRouter

from suchlike.library.groups.grouping import Group
from suchlike.progress import OnProgress
from suchlike.web.overview import Overview
from suchlike.web.routes.jobs import add_overview
from suchlike.web.schema import outputs
from suchlike.web.workspace import Workspace

router = APIRouter(tags=["groups"])

_TYPICAL = 3


def _groups(work: Workspace, progress: OnProgress) -> Overview:
    among = work.photo_count()
    found = work.library.groups(progress=progress)
    groups = [_shown(one) for one in found]
    reply = outputs.GroupsJson(groups=groups, ungrouped=len(found.left_out), among=among)
    return Overview(lambda: reply)


def _outliers(work: Workspace, progress: OnProgress) -> Overview:
    found = work.library.groups(outliers=True, progress=progress)

    def those_left() -> outputs.OutliersJson:
        left = [one.photo for one in found if os.path.lexists(one.path)]
        return outputs.OutliersJson.model_validate({"outliers": left})

    return Overview(those_left)


add_overview(router, "groups", _groups)
add_overview(router, "outliers", _outliers)


def _shown(group: Group) -> outputs.GroupJson:
    ids = {photo.path: photo.id for photo in group.photos}
    return outputs.GroupJson(
        name=group.name,
        photos=len(group.photos),
        typical=[outputs.PhotoJson.model_validate(photo) for photo in group.photos[:_TYPICAL]],
        examples=[ids[path] for path in group.examples],
    )
