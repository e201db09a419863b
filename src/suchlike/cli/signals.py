"""A closed terminal, or `kill`, stops a command just as Ctrl-C does: with everything closed."""

import signal
from types import FrameType

_STOPPING = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Stopper:
    """Handles the signals from now on. `received` is the first that came."""

    def __init__(self) -> None:
        self.received: int | None = None
        for number in _STOPPING:
            if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands.
                signal.signal(number, self._stop)

    def _stop(self, number: int, frame: FrameType | None) -> None:
        # The terminal and the shell each send one, and the second must not cut the closing short.
        if self.received is None:
            self.received = number
            on_ctrl_c = signal.getsignal(signal.SIGINT)  # A web server has one of its own.
            (on_ctrl_c if callable(on_ctrl_c) else signal.default_int_handler)(signal.SIGINT, frame)
