"""The system's own word of changes, which is quick where there is any, and never complete."""

import logging
import threading
from collections.abc import Sequence
from pathlib import Path

from suchlike.errors import describe_failure

_STEP_MILLISECONDS = 100


class Events:
    """Listens under some folders until it is closed, or until it has `failed`."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.failed = False
        self._paths: set[str] = set()
        self._lock = threading.Lock()
        self._listening = threading.Event()
        self._closed = threading.Event()
        self._thread = threading.Thread(
            target=self._listen, args=[folders], name="suchlike-events", daemon=True
        )
        self._thread.start()
        self._listening.wait()

    def take(self) -> set[str]:
        """The paths that changed since the last call."""
        with self._lock:
            paths, self._paths = self._paths, set()
        return paths

    def close(self) -> None:
        self._closed.set()
        self._thread.join(2)  # Python may abort if it exits while the thread is outside it.

    def _listen(self, folders: Sequence[Path]) -> None:
        try:
            import watchfiles

            for changes in watchfiles.watch(
                *folders,
                watch_filter=None,
                debounce=2 * _STEP_MILLISECONDS,
                step=_STEP_MILLISECONDS,
                stop_event=self._closed,
                force_polling=False,
                rust_timeout=2 * _STEP_MILLISECONDS,
                yield_on_timeout=True,  # Its first answer shows that the watches are set.
            ):
                self._listening.set()
                with self._lock:
                    self._paths.update(path for _, path in changes)
        except (OSError, RuntimeError, UnicodeError) as error:
            self.failed = True
            logging.getLogger("suchlike").warning(
                "The system does not report changes (%s), so the folders are polled instead.",
                describe_failure(error),
            )
        finally:
            self._listening.set()
