"""The distinct photos of a selection, which groups and outliers are made of."""

import numpy as np

from suchlike.bulk import in_bulk
from suchlike.errors import InputError
from suchlike.learn.pool import Rows, in_pieces
from suchlike.library.records import Photo, photo_of
from suchlike.library.selection.scope import Scope
from suchlike.store.tables.files import PhotoRow

_AT_ONCE = 4096


def distinct_rows(scope: Scope) -> Rows:
    """One row of the pool for each photo or clip that is selected."""
    rows = np.flatnonzero(scope.pool.leading & (scope.copies > 0))
    if not len(rows):
        raise InputError("No photo passes the filters, so there is nothing to group.")
    return rows


def _plainness(row: PhotoRow) -> tuple[int, bytes, bytes, bytes]:
    return len(row.name), row.folder, row.directory, row.name


@in_bulk()
def files_of(scope: Scope, rows: Rows) -> list[list[Photo]]:
    """Each row's identical files, the plainest name first."""
    return [
        [photo_of(row) for row in (sorted(files, key=_plainness) if files[1:] else files)]
        for piece in in_pieces(rows, _AT_ONCE)
        for files in scope.photos(piece)
    ]
