"""The whole library as one file, and back again."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from suchlike.atomic import replacing
from suchlike.errors import DamagedLibrary, InputError, LibraryError, describe_failure
from suchlike.library.engine import Engine
from suchlike.library.upkeep import spares
from suchlike.progress import OnProgress, Progress
from suchlike.store import migrations, outputs
from suchlike.store.damage import soundness
from suchlike.store.database import Database


def back_up(database: Database, path: Path, progress: OnProgress) -> None:
    """The copy is checked before it takes the place of an older one, which may be the last good."""
    outputs.check_output(path, outputs.BACKUP, database.folder)
    if not database.exists:
        raise InputError(f"There is no library in {database.folder}, so nothing was backed up.")
    with database.read():
        pass  # It says if the library cannot be opened at all.
    # SQLite works on the library's own disk, and the place for the backup may be any other.
    with workbench(database) as draft:
        progress(Progress("Copying", 0, None))
        database.back_up(draft)
        with closing(sqlite3.connect(draft)) as copy:
            if problems := soundness.problems(copy, progress):
                raise database.damaged(f"{_as_clause(problems[0])}; no backup was written")
        with draft.open("rb") as source, replacing(path) as target:
            shutil.copyfileobj(source, target)


def restore(engine: Engine, path: Path, progress: OnProgress) -> Path | None:
    """Returns where the library as it was is kept, if there was one."""
    database = engine.database
    _check_source(database, path)
    with workbench(database) as draft:
        _stage(path, draft, progress)
        with standing_still(database):
            engine.forget_choice()
            if not database.exists and not spares.settings(database):
                database.overwrite_with(draft)
                return None
            kept = place_for(database, "replaced")
            try:
                database.back_up(kept)
                database.overwrite_with(draft)
            except DamagedLibrary:
                database.exchange_for(draft, kept)
            spares.set_aside(database, kept)
    return kept if kept.exists() else kept.parent


@contextmanager
def workbench(database: Database) -> Iterator[Path]:
    """A place for a draft of a database. What a killed command left there is cleared."""
    folder = database.folder / "backups" / "draft"
    with database.lock("copying"):
        shutil.rmtree(folder, ignore_errors=True)
        try:
            folder.mkdir(parents=True)
            yield folder / "library.sqlite"
        except (OSError, sqlite3.OperationalError) as error:
            raise LibraryError(
                f"Cannot work in {folder.parent}: {describe_failure(error)}. There must be room "
                "for a second copy of the library."
            ) from error
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def standing_still(database: Database) -> Iterator[None]:
    """Wait for indexing and teaching to end, and hold them off. Searches go on."""
    with database.lock("indexing"), database.lock("teaching"):
        yield


def place_for(database: Database, what: str) -> Path:
    """A new path under `backups` for a database that is being replaced."""
    name = f"{what}-{time.strftime('%Y-%m-%d-%H%M')}-"
    return Path(tempfile.mkdtemp(prefix=name, dir=database.folder / "backups")) / database.file.name


def _check_source(database: Database, path: Path) -> None:
    if os.path.isdir(path):
        raise InputError(f"{path} is a folder. Give a file that `suchlike backup` wrote.")
    try:
        if database.file.exists() and path.samefile(database.file):
            raise InputError(f"{path} is the library itself. Give a backup of it.")
        with path.open("rb") as file:
            ours = outputs.is_library(file.read(100))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {describe_failure(error)}.") from error
    if not ours:
        raise _refused(path, "is not a backup of a library")


def _stage(path: Path, draft: Path, progress: OnProgress) -> None:
    """Make `draft` a checked copy of the backup, in the newest format. The backup is only read."""
    # A plain copy of a library's folder may have its last changes in a log beside the file.
    mode = "mode=ro" if os.path.exists(f"{path}-wal") else "immutable=1"
    progress(Progress("Copying", 0, None))
    try:
        with (
            closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as source,
            closing(sqlite3.connect(draft, isolation_level=None)) as copy,
        ):
            source.backup(copy)
            if migrations.format_of(copy) > len(migrations.MIGRATIONS):
                raise _refused(path, "is from a newer version of suchlike, which you need for it")
            copy.execute("PRAGMA foreign_keys = ON")
            copy.execute("BEGIN")
            migrations.migrate(copy)
            copy.commit()
            problems = soundness.problems(copy, progress)
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise
        problems = [str(error)]
    if problems:
        raise _refused(
            path,
            f"is damaged ({_as_clause(problems[0])})",
            " To save what is in it, copy it into a new folder as library.sqlite, and run "
            "`suchlike check --repair --library THAT_FOLDER`.",
        )


def _refused(path: Path, cause: str, remedy: str = "") -> InputError:
    return InputError(f"{path} {cause}. The library was not changed.{remedy}")


def _as_clause(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:].rstrip(".")
