"""The second half of indexing: read and encode the listed files, and commit as they come."""

import os
import sqlite3
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from suchlike.encoders.catalogue import EncoderInfo
from suchlike.encoders.pipeline import Encoded, encode_files
from suchlike.library.engine import Engine
from suchlike.library.indexing.worklist import Task, Worklist
from suchlike.photos import formats
from suchlike.progress import OnProgress, Progress
from suchlike.store.tables import contents, files, vectors

_SECONDS_A_COMMIT = 1.0
_FILES_A_COMMIT = 2000


def take_in(engine: Engine, work: Worklist, ray: str | None, progress: OnProgress) -> None:
    info = engine.info
    writer = Writer(engine, info, work)
    in_flight: dict[Path, Task] = {}

    def items() -> Iterator[tuple[Path, None]]:
        for task in work.tasks():
            path = Path(os.fsdecode(os.path.join(task.directory, task.name)))
            in_flight[path] = task
            yield path, None

    progress(Progress("Indexing", 0, work.total))
    try:
        with closing(_encode(engine, info, ray, items())) as results:
            for done, result in enumerate(results, 1):
                writer.add(in_flight.pop(result.path), result)
                progress(Progress("Indexing", done, work.total))
    finally:
        writer.commit()


def _encode(
    engine: Engine, info: EncoderInfo, ray: str | None, items: Iterable[tuple[Path, None]]
) -> Generator[Encoded, None, None]:
    def known(digest: bytes) -> bool:
        with engine.database.read() as connection:
            return contents.by_digest(connection, digest) is not None

    if ray is None:
        return encode_files(engine.encoder(info), engine.decoders(), items, engine.threads, known)
    from suchlike.library.indexing.ray.encoding import encode_on_cluster

    def digests() -> Iterator[bytes]:
        with engine.database.read() as connection:
            yield from contents.all_digests(connection)

    custom = engine.custom.get(info.kind)
    return encode_on_cluster(
        ray, info, custom, engine.model_folder, engine.device, items, digests()
    )


class Writer:
    """Saves results a second's worth at a time, so that a crash loses no more than that."""

    def __init__(self, engine: Engine, info: EncoderInfo, work: Worklist) -> None:
        self._engine = engine
        self._info = info
        self._work = work
        self._reader = formats.reader_version()
        self._waiting: list[tuple[Task, Encoded]] = []
        self._committed = time.monotonic()

    def add(self, task: Task, result: Encoded) -> None:
        self._waiting.append((task, result))
        late = time.monotonic() - self._committed > _SECONDS_A_COMMIT
        if late or len(self._waiting) >= _FILES_A_COMMIT:
            self.commit()

    def commit(self) -> None:
        waiting, self._waiting = self._waiting, []
        if waiting:
            with self._engine.database.write() as connection:
                self._engine.bind(self._info)
                for task, result in waiting:
                    self._work.counts[self._save(connection, task, result)] += 1
            del self._work.counts["skipped"]  # The report lists those.
        self._committed = time.monotonic()

    def _save(self, connection: sqlite3.Connection, task: Task, result: Encoded) -> str:
        """Record one file, and say what happened to it."""
        content = contents.by_digest(connection, result.digest)
        content_id = content.id if content else self._add_content(connection, result)
        if content_id is None:
            error = result.error
            files.save_file(
                connection,
                task.place,
                task.size,
                task.mtime_ns,
                problem=error.reason if error else "a copy of it could not be read",
                reader=self._reader if error and not error.passing else None,
            )
            return "skipped"
        outcome = "added"
        if task.old_content is not None:
            outcome = "unchanged" if task.old_content == content_id else "changed"
        elif content and not task.has_row and (moved := self._work.claim(content_id)):
            files.move_file(connection, moved, task.place)
            outcome = "moved"
        files.save_file(connection, task.place, result.size, result.mtime_ns, content_id=content_id)
        return outcome

    def _add_content(self, connection: sqlite3.Connection, result: Encoded) -> int | None:
        if result.vector is None:
            return None
        taken = files.to_seconds(result.taken) if result.taken else None
        id = contents.add_content(connection, result.digest, result.width, result.height, taken)
        vectors.save_vector(connection, id, result.vector)
        self._work.counts["encoded"] += 1
        return id
