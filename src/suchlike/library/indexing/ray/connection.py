"""Connects to a Ray cluster. It never starts one: a new cluster would contact outside hosts."""

import contextlib
import logging
import os
import re
import socket
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from suchlike.errors import InputError, SuchlikeError, describe_failure

_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):([0-9]{1,5})", re.ASCII)
_SECONDS_TO_ANSWER = 10


def check_cluster(address: str) -> str:
    """The address to give to Ray, if Ray is installed and something answers there."""
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address
    match = _ADDRESS.fullmatch(address)
    if address != "auto" and not (match and 0 < int(match[3]) < 65536):
        raise InputError(
            f"{address!r} is not the address of a running Ray cluster. Start one with "
            "`ray start --head`, and on one of its machines give HOST:PORT or auto."
        )
    if not all(map(find_spec, ("ray", "pyarrow"))):
        raise SuchlikeError('Indexing on a cluster needs Ray: pip install "ray[data]"')
    if match:  # Ray itself would go on trying for minutes.
        try:
            socket.create_connection((match[1] or match[2], match[3]), _SECONDS_TO_ANSWER).close()
        except (OSError, UnicodeError) as error:
            raise SuchlikeError(
                f"No Ray cluster answers at {address}: {describe_failure(error)}."
            ) from None
    return address


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """The `ray` module, connected. A program's own connection is used, and left open."""
    address = check_cluster(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Otherwise any call into Ray while it is not connected would start a cluster.
    os.environ.setdefault("RAY_ENABLE_AUTO_CONNECT", "0")
    import ray
    import ray.data

    if ray.is_initialized():
        yield ray
        return
    with _quiet(), _troubles_logged(ray._private.worker):
        try:
            ray.init(address, log_to_driver=False, configure_logging=False)
        except Exception as error:  # Ray has no one class for these.
            ray.shutdown()
            detail = " ".join(str(error).split())[:300].rstrip(".")
            raise SuchlikeError(
                f"Cannot join the Ray cluster at {address}: {detail}. "
                "Run this on one of the cluster's machines, with the same Ray and Python."
            ) from error
        try:
            yield ray
        finally:
            ray.shutdown()


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """Keep Ray's messages off the terminal. They still reach its log files."""
    handlers = {
        handler: handler.level
        for name in ("ray", "ray.data")
        for handler in logging.getLogger(name).handlers
        if isinstance(handler, logging.StreamHandler)
    }
    for handler in handlers:
        handler.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for handler, level in handlers.items():
            handler.setLevel(level)


@contextlib.contextmanager
def _troubles_logged(driver: Any) -> Iterator[None]:
    """Ray prints news of a lost worker to standard output, among results. No setting stops it."""

    def log(report: dict[str, Any], *_: object, **__: object) -> None:
        sentence = " ".join(" ".join(report["lines"]).split()).partition(". ")[0]
        logging.getLogger("suchlike").warning("Ray: %s", sentence[:200])

    original = getattr(driver, "print_to_stdstream", None)
    driver.print_to_stdstream = log
    try:
        yield
    finally:
        driver.print_to_stdstream = original
