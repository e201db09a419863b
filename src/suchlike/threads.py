"""Working on a stream of items with several threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_AHEAD_A_THREAD = 3


def map_in_order(
    work: Callable[[_Item], _Result],
    items: Iterable[_Item],
    threads: int,
    *,
    stop: Callable[[], None] = lambda: None,
    waiting: Callable[[], None] = lambda: None,
) -> Generator[_Result]:
    """Yield each item's result, working only a few items ahead. Close it to end the threads.

    `stop` is called before the threads are waited for, to release any that are blocked.
    `waiting` is called twice a second while no result comes, and may raise to give up.

    >>> list(map_in_order(abs, [-3, 2, -1], threads=2))
    [3, 2, 1]
    """
    running: deque[Future[_Result]] = deque()

    def oldest() -> _Result:
        while not wait([running[0]], 0.5).done:
            waiting()
        return running.popleft().result()

    executor = ThreadPoolExecutor(threads, "suchlike")
    try:
        for item in items:
            running.append(executor.submit(work, item))
            if len(running) > _AHEAD_A_THREAD * threads:
                yield oldest()
        while running:
            yield oldest()
    finally:
        stop()
        executor.shutdown(cancel_futures=True)
