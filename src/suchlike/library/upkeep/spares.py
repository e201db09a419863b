"""Automatic copies, outside the database, of what cannot be computed again.

The settings and the list of folders are one JSON file, which is renewed
 whenever a command stops indexing or teaching.
"""

import json
import logging
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from suchlike.atomic import replacing
from suchlike.errors import DamagedLibrary, SuchlikeError, describe_failure
from suchlike.store.database import Database

if TYPE_CHECKING:
    from suchlike.library.engine import Engine

_TABLES = {
    "settings": "SELECT * FROM settings WHERE name NOT IN ('generation', 'epoch')",
    "folders": "SELECT * FROM folders",
    "spaces": "SELECT * FROM spaces",
}


def renew(engine: "Engine", job: str) -> None:
    """Call it while holding the lock on `job`. What is damaged never replaces a copy."""
    database = engine.database
    if job not in ("indexing", "teaching") or not database.exists:
        return
    try:
        _renew_settings(database)
    except DamagedLibrary:
        pass
    except (OSError, SuchlikeError) as error:
        message = "The automatic copy in %s could not be made: %s"
        logging.getLogger("suchlike").warning(message, _home(database), describe_failure(error))


def settings(database: Database) -> dict[str, list[dict[str, Any]]]:
    """The copied rows, by table."""
    try:
        text = (_home(database) / "settings.json").read_bytes()
        return dict(json.loads(text, object_hook=_from_json))
    except (OSError, TypeError, ValueError):
        return {}


def set_aside(database: Database, beside: Path) -> None:
    """Move the copies next to the database that they belong to, which is being replaced."""
    with suppress(FileNotFoundError):
        _home(database).rename(beside.with_name(_home(database).name))


def _home(database: Database) -> Path:
    return database.folder / "backups" / "automatic"


def _renew_settings(database: Database) -> None:
    with database.read() as connection:
        cursor = connection.cursor()
        cursor.row_factory = sqlite3.Row
        rows = {table: list(map(dict, cursor.execute(query))) for table, query in _TABLES.items()}
    if rows != settings(database):
        _home(database).mkdir(parents=True, exist_ok=True)
        with replacing(_home(database) / "settings.json") as file:
            file.write(json.dumps(rows, indent=1, default=_to_json).encode())


def _to_json(value: bytes) -> dict[str, str]:
    return {"bytes": value.decode("utf-8", "surrogateescape")}


def _from_json(entry: dict[str, Any]) -> Any:
    return str(entry["bytes"]).encode("utf-8", "surrogateescape") if "bytes" in entry else entry
