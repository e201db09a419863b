"""One run of indexing: survey the folders, take in what is new, and drop what is gone."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from suchlike.library.engine import Engine
from suchlike.library.indexing.survey import Survey
from suchlike.library.indexing.worklist import Worklist
from suchlike.library.records import IndexReport, Skipped
from suchlike.library.upkeep.folders import check_folders, register
from suchlike.photos.formats import RAW_MISSING
from suchlike.progress import OnProgress, silent
from suchlike.store.database import Database
from suchlike.store.tables import contents, files, folders


def index(
    engine: Engine,
    paths: Sequence[Path],
    exclude: Sequence[str] | None,
    ray: str | None,
    progress: OnProgress,
) -> IndexReport:
    database = engine.database
    check_folders(database, paths, exclude)
    if not paths and not database.exists:
        return IndexReport()
    if ray is None:
        engine.check_device()
    else:
        from suchlike.library.indexing.ray.connection import check_cluster

        check_cluster(ray)
    with database.lock("indexing"):
        return index_unlocked(engine, paths, exclude, ray, progress)


def index_unlocked(
    engine: Engine,
    paths: Sequence[Path],
    exclude: Sequence[str] | None,
    ray: str | None,
    progress: OnProgress,
) -> IndexReport:
    """For a caller that holds the lock on indexing."""
    database = engine.database
    with closing(Worklist()) as work:
        for part in register(database, paths, exclude):
            Survey(database, part, work).run(progress)
        if work.total:
            from suchlike.library.indexing.intake import take_in

            take_in(engine, work, ray, progress)
        if work.seals or work.gone_directories:
            _conclude(database, work)
    skipped, raw_left = skipped_files(database, paths)
    return IndexReport(**work.counts, skipped=skipped, raw_left=raw_left, away=tuple(work.away))


def out_of_reach(engine: Engine) -> list[Path]:
    """The folders, and the drives and directories in them, whose photos cannot be seen now."""
    with closing(Worklist()) as work:
        for part in register(engine.database, (), None):
            Survey(engine.database, part, work).run(silent)
    return work.kept


def _conclude(database: Database, work: Worklist) -> None:
    """Vanished files go last, since until then any of them may turn out to have moved."""
    with database.write() as connection:
        files.delete_files(connection, (id for id, _ in work.gone()))
        work.counts["removed"] = sum(content is not None for _, content in work.gone())
        folders.delete_directories(connection, work.gone_directories)
        for id, (signature, videos) in work.seals.items():
            folders.seal_directory(connection, id, signature, videos)
        contents.forget_unused(connection)


def skipped_files(
    database: Database, within: Sequence[Path] = ()
) -> tuple[tuple[Skipped, ...], int]:
    """The skipped files, and apart from them the number of RAW files that wait for the extra."""
    with database.read() as connection:
        problems = [
            Skipped(path, reason)
            for path, reason in files.problems(connection)
            if not within or any(map(path.is_relative_to, within))
        ]
    skipped = tuple(problem for problem in problems if problem.reason != RAW_MISSING)
    return skipped, len(problems) - len(skipped)
