"""Keeps the library up to date while the page is served."""

import logging
import threading

from suchlike.errors import SuchlikeError
from suchlike.library.library import Library
from suchlike.web.jobs import Jobs

_CHECK_SECONDS = 1
_CLOSING_SECONDS = 3


class BackgroundWatcher:
    """It gives way to the page's own indexing, and does not resume one that the user stopped."""

    def __init__(self, library: Library, jobs: Jobs) -> None:
        self._library = library
        self._jobs = jobs
        self._closed = threading.Event()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._run, name="suchlike-watcher", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def give_way(self) -> None:
        """Call this once an indexing job has been started."""
        self._stop.set()

    def close(self) -> None:
        self._closed.set()
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join(_CLOSING_SECONDS)

    def _run(self) -> None:
        told, refresh = "", False
        while True:
            self._stop.clear()
            if self._closed.is_set():
                return
            latest = self._jobs.of_kind("index")[-1:]
            try:
                if all(job.state in ("done", "failed") for job in latest):
                    refresh = refresh or bool(latest)  # For what came while that job ran.
                    for _ in self._library.watch(refresh=refresh, stop=self._stop):
                        pass  # The page learns of changes from the library's revision.
            except SuchlikeError as error:
                # Each is tried again: a folder may be added, and another watcher may end.
                code = error.advice and error.advice.code
                if code not in ("no-folders", "already-watching") and str(error) != told:
                    logging.getLogger("suchlike").warning("Not watching: %s", told := str(error))
                self._closed.wait(4 * _CHECK_SECONDS)
            self._closed.wait(_CHECK_SECONDS)
