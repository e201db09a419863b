"""What the library logs as a warning. Nobody reads a server's terminal, so the page shows it."""

import itertools
import logging

_KEPT = 5


class Notices(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self._numbers = itertools.count(1)
        self._texts: dict[int, str] = {}
        logging.getLogger("suchlike").addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        if record.module == "locks":  # A wait is over before anyone could act on it.
            return
        if record.funcName == "_suggest_zoom":  # It names a flag, and the search offers a button.
            return
        text = record.getMessage()
        others = [(number, old) for number, old in self._texts.items() if old != text]
        self._texts = dict([*others, (next(self._numbers), text)][-_KEPT:])

    def unread(self) -> dict[int, str]:
        return self._texts

    def dismiss(self, number: int) -> None:
        self._texts = {other: text for other, text in self._texts.items() if other != number}

    def close(self) -> None:
        logging.getLogger("suchlike").removeHandler(self)
        super().close()
