"""`check`, and the way back from damage."""

import sqlite3
from contextlib import closing
from pathlib import Path

from suchlike.advice import Advice
from suchlike.errors import DamagedLibrary
from suchlike.library.engine import Engine
from suchlike.library.indexing.filling import fill
from suchlike.library.indexing.run import index_unlocked
from suchlike.library.records import CheckReport
from suchlike.library.upkeep import concept_repair, spares
from suchlike.library.upkeep.backups import place_for, standing_still, workbench
from suchlike.progress import OnProgress, Progress
from suchlike.store.damage import soundness
from suchlike.store.damage.salvage import salvage
from suchlike.store.database import WAY_BACK
from suchlike.store.tables import folders, pictures, spaces, vectors
from suchlike.text import counted


def check(engine: Engine, *, repair: bool, progress: OnProgress) -> CheckReport:
    database = engine.database
    if not (found := _problems(engine, progress)):
        if not database.exists:
            fact = f"There is no library in {database.folder} yet, so nothing is damaged."
            return CheckReport(notes=(Advice("no-library", fact),))
        with database.lock_if_free("teaching"):
            pass  # Letting go of it renews the automatic copies.
        return CheckReport(notes=(Advice("sound", "Nothing is damaged."),))
    if not repair:
        return CheckReport(found, notes=(Advice("damaged", "The library is damaged.", WAY_BACK),))
    with workbench(database) as draft, standing_still(database):
        progress(Progress("Saving what can be read", 0, None))
        salvage(database.file, draft, spares.settings(database))
        _drop_unsound(draft)
        kept = place_for(database, "damaged") if database.exists else None
        database.exchange_for(draft, kept)
    engine.forget_matrix()
    notes = [Advice("kept", f"The damaged database is kept in {kept}")] if kept else []
    notes += concept_repair.restore_copies(engine, progress)
    notes += _encode_lost(engine, progress)
    notes += concept_repair.relearn(engine, progress)  # Last, as it learns from the photos.
    if left := _problems(engine, progress):
        notes.append(Advice("damaged", "Some damage remains.", "`suchlike restore` a backup."))
    else:
        notes.append(Advice("repaired", "The library is repaired."))
    return CheckReport(left, found, kept, tuple(notes))


def _problems(engine: Engine, progress: OnProgress) -> tuple[str, ...]:
    database = engine.database
    if not database.exists:
        return (f"The database {database.file} is missing.",) * bool(spares.settings(database))
    found = []
    try:
        with database.read() as connection:
            found = soundness.problems(connection, progress)
            found += concept_repair.problems(engine)
    except DamagedLibrary as error:
        found = found or [f"The database cannot be opened ({error.cause})."]
    return tuple(dict.fromkeys(found))


def _drop_unsound(draft: Path) -> None:
    with closing(sqlite3.connect(draft)) as connection, connection:
        connection.execute("PRAGMA foreign_keys = ON")
        unsound = [(id,) for id in vectors.unsound(connection)]
        connection.executemany("DELETE FROM vectors WHERE rowid = ?", unsound)
        query = "SELECT id FROM contents WHERE id NOT IN (SELECT content_id FROM pictures)"
        pictures.read_again(connection, [id for (id,) in connection.execute(query).fetchall()])


def _encode_lost(engine: Engine, progress: OnProgress) -> list[Advice]:
    """Find the files again, and fill the gaps in the spaces that the library had."""
    with engine.database.lock("indexing"):
        report = index_unlocked(engine, (), None, None, progress)
    with engine.database.read() as connection:
        whole, *others = engine.spaces()
        had = [whole, *(space for space in others if spaces.blocks(connection, space.kind))]
        known = folders.all_folders(connection)
    filled, failed = fill(engine, had, progress=progress, stage="Encoding again")
    notes = [Advice("encoded", f"Encoded {counted(report.encoded + filled, 'photo')} again.")]
    if failed or report.away:
        fact = "Some photos cannot be reached now."
        notes.append(Advice("folder-away", fact, "Run `suchlike index` when they can."))
    if not known:
        fact = "No folder could be saved, or there was none."
        notes.append(Advice("no-folders", fact, "Add them with `suchlike index FOLDER`."))
    return notes
