"""The text files that come with a data set: one entry a line."""

import codecs
import logging
from collections.abc import Sequence
from pathlib import Path

from suchlike.errors import InputError, describe_failure

NAMED_AT_MOST = 25


def read_lines(path: Path) -> list[tuple[int, str]]:
    """Each line's number and text, without blank lines and # comments.

    It takes what Windows editors, PowerShell and spreadsheets write: byte order marks, UTF-16,
    any line ending, and quotes around a line.
    """
    try:
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {describe_failure(error)}.") from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16", "replace") if wide else data.decode("utf-8", "surrogateescape")
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8.")
    lines = (line.strip('\ufeff\x1a\xa0 \t",;') for line in text.splitlines())
    return [(n, line) for n, line in enumerate(lines, 1) if line and not line.startswith("#")]


def name_skipped(problems: Sequence[object]) -> None:
    """Tell the user what a study goes on without."""
    logger = logging.getLogger("suchlike")
    for problem in problems[:NAMED_AT_MOST]:
        logger.warning("Skipped %s", problem)
    if len(problems) > NAMED_AT_MOST:
        logger.warning("Skipped %s more.", f"{len(problems) - NAMED_AT_MOST:,}")
