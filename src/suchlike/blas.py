"""The setting in which NumPy works best for us: on the calling thread, with memory at hand."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

_lock = threading.Lock()
_limits = ExitStack()
_users = 0


@contextmanager
def one_core_a_product() -> Iterator[None]:
    """BLAS's own threads would ignore a cap on threads, and spin while ours need the cores.

    The setting belongs to the process, so the last of several users at once restores it.
    """
    global _users
    with _lock:
        if not _users:
            keep_freed_memory()
            controller = _controller("numpy" in sys.modules, "scipy.linalg" in sys.modules)
            _limits.enter_context(controller.limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limits.close()


@cache
def keep_freed_memory() -> None:
    """glibc keeps twice the largest block that it has seen freed, and hands the rest back.

    Faulting the pages of each step's arrays in again would double the cost of a search.
    """
    bytes(16 << 20)


@cache
def _controller(*loaded: bool) -> Any:
    """Finding the BLAS libraries takes milliseconds, so it is repeated only when one is new."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
