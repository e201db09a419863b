"""The table that `classify --csv` wrote, read back after a spreadsheet has had it."""

import csv
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from suchlike.errors import InputError, describe_failure

# A spreadsheet takes a cell that begins with one of these for a formula. The last four are the
# full-width forms, which some Asian locales treat alike.
FORMULA = tuple("=+-@\uff1d\uff0b\uff0d\uff20")
ORIGINAL = "original_concept"  # The column that shows which rows were edited.

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 100
_MOST_BYTES = 500 * 10**6


class TableRow(NamedTuple):
    line: int
    path: Path
    concept: str
    original: str | None  # None if the table has no such column.


def edited_rows(path: Path) -> Iterator[TableRow]:
    """The rows whose concept was changed, or all rows where the table does not show that."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path} is over {_MOST_BYTES // 10**6} MB. Keep only edited rows.")
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _rows(path, file)
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {describe_failure(error)}.") from error


def _rows(path: Path, file: TextIO) -> Iterator[TableRow]:
    above, separator, header = _header(path, file)
    reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
    for cells in reader:
        line = above + reader.line_num
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(f"{path}, line {line}: there are more cells than column names.")
        row = dict.fromkeys(header, "") | dict(zip(header, map(_text, cells), strict=False))
        name, concept, original = row["path"], row["concept"], row.get(ORIGINAL)
        if concept == original or not (name or concept) or _column(name) == "path":
            continue
        if not name or "\0" in name:
            raise InputError(f"{path}, line {line}: '{concept}' has no photo's path beside it.")
        photo = Path(os.path.abspath(path.parent / os.path.expanduser(name)))
        yield TableRow(line, photo, concept, original)


def _header(path: Path, file: TextIO) -> tuple[int, str, list[str]]:
    """The number of the line that names the columns, its separator, and those names."""
    for number, line in enumerate(islice(file, _MOST_TITLE_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            header = list(map(_column, cells))
            if {"path", "concept"} <= set(header):
                for name in ("path", "concept", ORIGINAL):
                    if header.count(name) > 1:
                        raise InputError(f"{path} has two columns named '{name}'. Keep one.")
                return number, separator, header
    raise InputError(
        f"{path} has no columns named 'path' and 'concept'. Give a table from `classify --csv`."
    )


def _column(cell: str) -> str:
    return "_".join(cell.replace("-", " ").casefold().split())


def _text(cell: str) -> str:
    """Without the apostrophe that kept a spreadsheet from running it."""
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and cell[1:].lstrip().startswith(FORMULA) else cell
