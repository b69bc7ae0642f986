"""From a file or a workbook to text, and from its lines to rows of cells."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from suite.decoding import read_text
from suite.errors import InputError, NeedsSettingError
from suite.tables import workbook
from suite.wording import listed

MAX_COLUMNS = 50_000
HEADER_SEARCH_LINES = 200
MAX_LINES_IN_CELL = 20
CELL = "\x1f"
"""Joins the cells of a row, whatever the file used. Rows stay joined, so a large table stays small."""

_SIMPLY_QUOTED = re.compile(rf'"(?<![^{CELL}\n]")[^{CELL}"\n]*"(?![^{CELL}\n])')
_DATED_BEFORE_QUOTE = re.compile(rf'[^"]*?(?:\d{{4}}|\d[-/.]\w+[-/.]\d)[^"]*?[,;|\s]\s*[-,;|\d{CELL}]')

HeaderTest = Callable[[list[str]], bool]


def table_text(path: Path, is_header: HeaderTest | None, sheet: str | None = None) -> str:
    """Return a file's text, or a workbook's sheet as text."""
    text = _workbook_text(path, is_header, sheet) if workbook.is_workbook(path) else read_text(path)
    if any(line.count(mark) >= MAX_COLUMNS for line in head_lines(text) for mark in "\t;,| "):
        problem = f"The table has more than {MAX_COLUMNS:,} columns."
        raise InputError(problem, path, None, "Put days in rows, and keep only the columns needed.")
    return text


def head_lines(text: str) -> list[str]:
    """Return the lines among which a header is sought."""
    return [line[0].removesuffix("\n") for line in islice(re.finditer(r".+\n?|\n", text), HEADER_SEARCH_LINES)]


def _workbook_text(path: Path, is_header: HeaderTest | None, wanted: str | None) -> str:
    """Return the sheet that is named, or the only one with anything in it, or the only one with such a header."""
    texts = {name: text for name, text in workbook.sheet_texts(path, wanted) if text.strip()}
    fitting = [
        name
        for name, text in texts.items()
        if is_header and any(map(is_header, cells_by_line(head_lines(text), "\t").values()))
    ]
    if len(names := fitting or list(texts)) > 1:
        remedy = "Name its sheet in the study, or save it as a file of its own."
        raise NeedsSettingError(f"The table may be on any of these sheets: {listed(names, 20)}.", path, None, remedy)
    return texts[names[0]] if names else ""


def split_rows(text: str, separator: str) -> pd.Series:
    """Return the rows that hold anything, by line number, with `CELL` between their cells."""
    if separator == " ":
        text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    text = text.replace(separator, CELL)
    # Where no quoted cell holds a separator or a line end, dropping the quotes is ten times faster than parsing them.
    if '"' in text and text.count('"') == 2 * len(_SIMPLY_QUOTED.findall(text)):
        text = text.replace('"', "")
    lines = _unquoted(text.split("\n"), separator) if '"' in text else text.split("\n")
    filled = np.flatnonzero(np.fromiter(map(str.strip, lines), bool))  # To strip(), CELL is white space.
    return pd.Series(np.fromiter(lines, object)[filled], pd.Index(filled + 1, name="line"), object, copy=False)


def cells_by_line(lines: list[str], separator: str) -> dict[int, list[str]]:
    """Return the cells of a few lines, without the empty ones at their ends."""
    return {line: row.rstrip(CELL + " ").split(CELL) for line, row in split_rows("\n".join(lines), separator).items()}


def _unquoted(lines: list[str], separator: str) -> list[str]:
    """A quoted cell may run on over the next lines, which become empty. A quote that is never closed stays as it is."""
    for at, line in enumerate(lines):
        if '"' not in line or _has_ditto_mark(lines, at):
            continue
        following = lines[at : at + MAX_LINES_IN_CELL]
        reader = csv.reader((f"{each}\n" for each in [*following, ""]), delimiter=CELL, skipinitialspace=True)
        with suppress(csv.Error):
            row = CELL.join(cell.replace(CELL, separator) for cell in next(reader)).replace("\n", " ")
            if (used := reader.line_num) <= len(following):
                lines[at : at + used] = [row] + [""] * (used - 1)
    return lines


def _has_ditto_mark(lines: list[str], at: int) -> bool:
    """Tell a ditto mark in a row of data from a quotation, which would take the dated rows below into its cell."""
    return lines[at].count('"') == 1 and all(map(_DATED_BEFORE_QUOTE.match, lines[at : at + 2]))
