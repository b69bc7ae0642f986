"""Find the table in a text file: its separator, its header and its rows."""

import csv
import gzip
import re
import statistics
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from suite.errors import InputError
from suite.tables.dates import looks_like_date
from suite.tables.names import UNIT

MAX_CHARACTERS = 300_000_000
MAX_LINES = 10_000_000
MAX_COLUMNS = 50_000
HEADER_SEARCH_LINES = 200

CELL = "\x1f"
"""Joins the cells of a row, whatever the file used. A row stays one string, so a large table stays small."""

_SEPARATORS = ("\t", ";", ",", "|")  # the comma follows the two that go with decimal commas
_UNIT_CELL = re.compile(rf"\s*(?:[(\[]?(?:{UNIT}|units?:?)[)\]]?)?\s*", re.IGNORECASE)
_SAVE_AS = "Save it as 'CSV UTF-8'."

HeaderTest = Callable[[list[str]], bool]


@dataclass(frozen=True)
class Sheet:
    """A table not yet parsed. Every row has one cell for each name; an empty column has no name."""

    separator: str
    names: list[str]
    rows: dict[int, str]  # by line number


def read_sheet(path: Path, is_header: HeaderTest | None) -> Sheet:
    """Read a file. The header is the first row that passes the test, or else the first that is as wide as the data."""
    lines = _read_lines(path)
    separator, header_line = _find_header(lines, is_header, path)
    (_, header), *body = list(_rows(lines, header_line - 1, separator, path)) or [(header_line, "")]
    names = [name.strip() for name in header.rstrip(CELL + " ").split(CELL)]
    if any(map(looks_like_date, names[:1])):
        raise InputError("The table has no header.", path, f"line {header_line}", "Add a row of column names above it.")
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(
            f"Two columns are named '{repeated[0]}'.", path, f"line {header_line}", "Rename or remove one."
        )
    if body and all(map(_UNIT_CELL.fullmatch, body[0][1].split(CELL))):
        del body[0]
    if body and re.match(rf"\s*totals?:?\s*{CELL}", body[-1][1], re.IGNORECASE):
        del body[-1]
    rows = {line: _fit(row, len(names), path, line) for line, row in body if row != header}
    if not rows:
        raise InputError("The table has no rows below its header.", path, f"line {header_line}", "Add the data.")
    return Sheet(separator, names, rows)


def _read_lines(path: Path) -> list[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as stream:
            text = stream.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError as error:
        raise InputError("The file is not UTF-8 text.", path, None, _SAVE_AS) from error
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"The file cannot be read: {reason}.", path, None, "Check the path and the file.") from error
    if len(text) > MAX_CHARACTERS or text.count("\n") > MAX_LINES:
        problem = f"The table is larger than {MAX_CHARACTERS // 10**6} MB or {MAX_LINES:,} lines."
        raise InputError(problem, path, None, "Keep only the stations and years that you need.")
    if "\0" in text:
        raise InputError("The file is not plain text.", path, None, _SAVE_AS)
    return text.split("\n")


def _rows(lines: list[str], start: int, separator: str, path: Path) -> Iterator[tuple[int, str]]:
    """Yield the rows that hold anything, with their line numbers."""
    numbered = enumerate(islice(lines, start, None), start + 1)
    for number, line in numbered:
        if line.count(separator) >= MAX_COLUMNS * (10 if separator == " " else 1):
            problem = f"The table has more than {MAX_COLUMNS:,} columns."
            raise InputError(problem, path, f"line {number}", "Put days in rows, and keep only the columns needed.")
        if '"' in line:
            row = _unquote(line, numbered, separator, path, number)
        else:
            row = CELL.join(line.split()) if separator == " " else line.replace(separator, CELL)
        if row.strip() and not row.startswith("```"):  # to strip(), CELL is white space
            yield number, row


def _unquote(line: str, following: Iterator[tuple[int, str]], separator: str, path: Path, number: int) -> str:
    """Split a row that has quotes. A quoted cell may run on over the following lines."""

    def lines() -> Iterator[str]:
        yield line.strip(" ") + "\n"
        yield from (more + "\n" for _, more in islice(following, 20))
        raise csv.Error

    try:
        cells = next(csv.reader(lines(), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError("A quotation mark is never closed.", path, f"line {number}", "Close or remove it.") from error
    return CELL.join(cells).replace("\n", " ")


def _find_header(lines: list[str], is_header: HeaderTest | None, path: Path) -> tuple[str, int]:
    """Return the separator and the header's line number."""
    head = lines[:HEADER_SEARCH_LINES]
    filled = [line for line in head if line.strip()]
    if not filled:
        raise InputError("The file is empty.", path, None, "Export the table again.")
    data = filled[len(filled) // 2 :]
    separators = [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in data) >= len(data)]
    readings = {separator: _trial_rows(head, separator, path) for separator in separators or [" "]}
    for separator, rows in readings.items():
        for line, cells in rows:
            if is_header and len(cells) > 1 and is_header(cells) and not any(map(looks_like_date, cells)):
                return separator, line
    for separator, rows in readings.items():
        for position, (line, cells) in enumerate(rows):
            usual_width = statistics.median_high(len(below) for _, below in rows[position:])
            if len(cells) >= max(2, usual_width) and separators and not cells[0].startswith("#"):
                return separator, line
    return (separators or [","])[0], head.index(filled[0]) + 1


def _trial_rows(head: list[str], separator: str, path: Path) -> list[tuple[int, list[str]]]:
    rows = []
    # With the wrong separator, quotes need not pair up. With the right one, the full reading meets the fault again.
    with suppress(InputError):
        for line, row in _rows(head, 0, separator, path):
            rows.append((line, row.rstrip(CELL + " ").split(CELL)))
    return rows


def _fit(row: str, width: int, path: Path, line: int) -> str:
    """Give a row as many cells as the header, where that cannot move a value into the wrong column."""
    count = row.count(CELL) + 1
    if count == width:
        return row
    filled = row.rstrip(CELL + " ")
    used = filled.count(CELL) + 1
    if used <= width < count or used == 1:
        return filled + CELL * (width - used)
    remedy = (
        "Name every column. With decimal commas, separate the columns by semicolons."
        if count > width
        else "Leave an empty cell for each missing value."
    )
    raise InputError(f"The row has {count} cells, but the header has {width}.", path, f"line {line}", remedy)
