"""Find the table in a file's text: its separator, its header and its rows."""

import csv
import io
import logging
import re
import statistics
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.tables import workbook
from suite.tables.dates import looks_like_date
from suite.tables.layout import UNSTATED, Layout, LayoutError
from suite.tables.names import UNIT, find_column, id_key
from suite.tables.text import CELL, HeaderTest, cells_by_line, head_lines, split_rows
from suite.wording import counted, listed

CELLS_AT_ONCE = 4_000_000
CLOSING_ROWS = 200
"""Notes below a table are sought among this many of its last rows."""

_SEPARATORS = ("\t", ";", ",", "|")  # the comma follows the two that go with decimal commas
_UNIT_CELL = re.compile(rf"\s*(?:[(\[]?(?:{UNIT}|units?:?)[)\]]?)?\s*", re.IGNORECASE)
_TOTAL = re.compile(rf"\s*totals?:?\s*{CELL}", re.IGNORECASE)
_NOTE = re.compile(
    r"\s*(?:\*|```|(?:notes?|sources?|remarks?|notas?|fuente|fonte|quelle|注|备注|资料来源) ?[:：])", re.IGNORECASE
)
_SENTENCE = re.compile(rf"\s*(?:[^\s\d]+ ){{2}}[^\d{CELL}]+(?:{CELL}|$)")
NUMERIC_CELL = re.compile(rf"(?:^|{CELL})\s*[-+−<>]?[.,]?\d")


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table not yet parsed. An empty column has no name.

    Attributes:
        rows: By line number. Each has one cell for each name, joined by `CELL`.
        title: The text above the header.
        units: What a row of units below the header says of each column, in brackets.
    """

    path: Path
    separator: str
    names: list[str]
    rows: pd.Series
    title: str = ""
    decimal: str | None = None
    units: Mapping[str, str] = field(default_factory=dict)

    def position(self, *names: str) -> int:
        """Return where the column is that bears the earliest of these names."""
        if (found := find_column(self.names, *names)) is None:
            remedy = f"Name a column '{names[0]}'. The header has: {listed(filter(None, self.names), 12)}."
            raise InputError(f"There is no column '{names[0]}'.", self.path, "header", remedy)
        self.require_distinct([self.names.index(found)])
        return self.names.index(found)

    def require_distinct(self, positions: Sequence[int]) -> None:
        """Refuse to read a column that shares its name with another."""
        counts = Counter(self.names)
        if repeated := [self.names[position] for position in positions if counts[self.names[position]] > 1]:
            problem, keys = f"Two columns are named '{repeated[0]}'.", "header_line: NUMBER, names: [A, B]"
            raise LayoutError(problem, self.path, "header", "Rename or remove one.", keys)

    def without(self, lines: pd.Index) -> "Sheet":
        """Drop the rows that are no data."""
        announce_dropped(self.rows[lines], self.path)
        return replace(self, rows=self.rows.drop(lines)) if len(lines) else self

    def with_first_row_as_units(self) -> "Sheet":
        """An earlier row of units is kept."""
        cells = dict(zip(self.names, self.rows.iloc[0].split(CELL), strict=False))
        units = {name: f"({unit})" for name, cell in cells.items() if (unit := cell.strip("()[] "))}
        return replace(self, rows=self.rows.iloc[1:], units=self.units or units)

    def column(self, *names: str) -> pd.Series:
        """Return the column that bears the earliest of these names, as `cells` does."""
        return self.cells([self.position(*names)]).iloc[:, 0]

    def optional_column(self, *names: str) -> pd.Series | None:
        return self.column(*names) if find_column(self.names, *names) else None

    def cells(self, positions: Sequence[int]) -> pd.DataFrame:
        """Return some columns as stripped strings, by line. Equal cells share a string, which keeps a table small."""
        codes, spellings = pd.factorize(self.parsed(positions, dtype=object, na_filter=False).to_numpy().ravel("F"))
        cells = np.array(list(map(str.strip, spellings)), object)[codes].reshape(len(positions), len(self.rows))
        table = pd.DataFrame(cells.T, self.rows.index, [self.names[at] for at in positions], object, copy=False)
        table.attrs = {"separator": self.separator, "decimal": self.decimal}
        return table

    def parsed(self, positions: Sequence[int], **options: Any) -> pd.DataFrame:
        """Return some columns as pandas' fast reader gives them. It needs much memory, so it gets the rows in parts."""
        used, step, parts = max(positions, default=0) + 1, CELLS_AT_ONCE // len(self.names), []
        options |= {"sep": CELL, "quoting": csv.QUOTE_NONE, "skip_blank_lines": False, "low_memory": False}
        for start in range(0, len(self.rows) or 1, step):
            rows = self.rows.to_numpy()[start : start + step].tolist()
            if len(self.names) > used + 10:  # The rest of a wide row need not be cut into cells.
                rows = [CELL.join(row.split(CELL, used)[:used]) for row in rows]
            content = io.BytesIO("\n".join([*rows, ""]).encode())
            parts.append(pd.read_csv(content, names=range(used), usecols=positions or [0], index_col=False, **options))
        return pd.concat(parts)[positions]


def announce_dropped(rows: pd.Series, path: Path) -> None:
    """Warn of the rows that are left out although they hold numbers."""
    if numbered := [(line, row) for line, row in rows.items() if NUMERIC_CELL.search(row)]:
        (line, row), count = numbered[0], counted(len(numbered), "row")
        notice = "%s: left out as a note or a sum: %s with numbers, such as line %d, '%s'."
        logging.getLogger(__name__).warning(notice, path.name, count, line, row.replace(CELL, " ").strip()[:60])


def parse_sheet(text: str, path: Path, is_header: HeaderTest | None, stated: Layout = UNSTATED) -> Sheet:
    """Find the header, unless it is stated, and the rows below it."""
    separator, header_line, names = _header(text, path, is_header, stated)
    rows = split_rows(text, separator).loc[: stated.last_line]
    if not stated.header_line and not stated.first_line:
        above = rows.loc[: header_line - 1]
        announce_dropped(above[[CELL in row and looks_like_date(row.partition(CELL)[0]) for row in above]], path)
    title = "\n".join(head_lines(text)[: (header_line or stated.first_line or 1) - 1])
    body = rows.loc[max(header_line + 1, stated.first_line or 1) :]
    sheet = Sheet(path, separator, names, body[body.to_numpy() != rows.get(header_line)], title, stated.decimal)
    sheet = sheet.without(_footer(sheet.rows.tail(CLOSING_ROWS)))
    if len(sheet.rows) and _is_units(sheet.rows.iloc[0].split(CELL)):
        sheet = sheet.with_first_row_as_units()
    if sheet.rows.empty:
        raise InputError("The table has no rows below its header.", path, f"line {header_line}", "Add the data.")
    sheet = replace(sheet, rows=_fitted(sheet.rows, len(names), path, stated.short_rows))
    for name, wanted in (stated.only or {}).items():
        sheet = _only(sheet, name, wanted)
    return sheet


def _header(text: str, path: Path, is_header: HeaderTest | None, stated: Layout) -> tuple[str, int, list[str]]:
    """Return the separator, the header's line number (0 if there is none) and the columns' names."""
    skipped = (stated.header_line or (stated.first_line if stated.names else None) or 1) - 1
    head = head_lines(text.split("\n", skipped)[-1])
    separators = [stated.separator_mark] if stated.separator_mark else _separators(head) or [" "]
    if stated.names:
        return separators[0], stated.header_line or 0, list(stated.names)
    readings = {separator: cells_by_line(head, separator) for separator in separators}
    found = [(mark, line) for mark, rows in readings.items() if is_header and (line := _named_header(rows, is_header))]
    found = found or [(mark, line) for mark, rows in readings.items() if (line := _unnamed_header(rows, mark))]
    separator, line = found[0] if found else (separators[0].strip(" ") or ",", 0)
    if not (rows := cells_by_line(head, separator)):
        raise InputError("The file is empty.", path, None, "Export the table again.")
    line = line if line and not stated.header_line else min(rows)
    names = [name.strip() for name in rows[line]]
    if any(map(looks_like_date, names)) or re.fullmatch(r"\d{4}[\d/]*", names[0]):
        keys = f"names: [date, value], first_line: {line}"
        raise LayoutError("The table has no header.", path, f"line {line}", "Add a row of column names above it.", keys)
    return separator, skipped + line, names


def _separators(head: list[str]) -> list[str]:
    """Return those that most lines of data hold. Comments and sentences are no data, unless there is nothing else."""
    data = [line[:200] for line in head if line.strip() and not line.startswith("#")]
    data = [line for line in data if re.search(r"\d", line) and not re.search(r"(?:[^\W\d]+,? ){5}", line)] or data
    later = data[len(data) // 2 :]
    return [mark for mark in _SEPARATORS if 2 * sum(mark in line for line in later) >= len(later)]


def _named_header(rows: dict[int, list[str]], is_header: HeaderTest) -> int | None:
    """A title or a comment may name a date too, so the search goes on to the first row of data that fits."""
    found, names = None, []
    for line, cells in rows.items():
        if len(cells) > 1 and is_header(cells) and not any(map(looks_like_date, cells)):
            if not (found and (_is_units(cells) or cells == names)):
                found, names = line, cells
        elif 1 < len(cells) <= len(names) and not cells[0].startswith("#") and NUMERIC_CELL.search(CELL.join(cells)):
            break
    return found


def _unnamed_header(rows: dict[int, list[str]], separator: str) -> int | None:
    """Return the row of words just above a column of dates, or else the first that is as wide as those below it.

    Words with spaces between them may be any sentence.
    """
    dated = [(line, above, cells) for (line, above), (_, cells) in pairwise(rows.items()) if looks_like_date(cells[0])]
    for line, above, cells in dated[:1]:
        if above[0].replace(" ", "").isalpha() and not _is_units(above) and len(above) >= len(cells) > 1:
            return line
    for line, cells in rows.items():
        usual_width = statistics.median_high(len(below) for at, below in rows.items() if at >= line)
        is_full = len(cells) >= max(2, usual_width) and not cells[0].startswith("#")
        if is_full and (separator != " " or cells[0][:1].isdigit()):
            return line
    return None


def _is_units(cells: list[str]) -> bool:
    return all(map(_UNIT_CELL.fullmatch, cells))


def _footer(closing: pd.Series) -> pd.Index:
    """Return a closing total, and the notes below the last numbers: from 'Source:', or from a sentence set apart."""
    lines, is_note = closing.index, closing.str.match(_NOTE)
    is_set_apart = closing.str.match(_SENTENCE) & ~(lines - 1).isin(lines)
    last_numbers = lines[closing.str.contains(NUMERIC_CELL) & ~is_note].max()
    in_notes = ((is_note | is_set_apart) & (lines > last_numbers)).cummax()
    return lines[in_notes | (closing.str.match(_TOTAL) & in_notes.shift(-1, fill_value=True))]


def _fitted(rows: pd.Series, width: int, path: Path, short_rows: bool) -> pd.Series:
    """Give each row as many cells as the header, where that cannot move a value into the wrong column."""

    def fitted(line: int, row: str) -> str:
        count, filled = row.count(CELL) + 1, row.rstrip(CELL + " ")
        used = filled.count(CELL) + 1
        if used == 1 or (used <= width and (short_rows or width < count)):
            return filled + CELL * (width - used)
        if workbook.is_workbook(path) and count > width and not (cells := row.split(CELL))[width]:
            return CELL.join(cells[:width])  # a note or a sum, set apart from the table by an empty column
        if count > width:
            remedy = "Name every column. With decimal commas, separate the columns by semicolons."
            keys = "names: [A, B], first_line: NUMBER, last_line: NUMBER"
        else:
            remedy = "Leave an empty cell for each missing value."
            keys = "short_rows: true, header_line: NUMBER, last_line: NUMBER"
        raise LayoutError(f"The row has {count} cells, but the header has {width}.", path, f"line {line}", remedy, keys)

    is_odd = np.fromiter(map(str.count, rows.to_numpy(), repeat(CELL)), int) != width - 1
    return rows.mask(is_odd, pd.Series({line: fitted(line, row) for line, row in rows[is_odd].items()}, dtype=object))


def _only(sheet: Sheet, name: str, wanted: Sequence[str]) -> Sheet:
    cells = sheet.column(name)
    chosen = cells.isin([cell for cell in cells.unique() if id_key(cell) in map(id_key, wanted)])
    if not chosen.any():
        remedy = f"Set 'only' under 'layout' to one of: {listed(cells.unique())}."
        raise InputError(f"No row has {listed(wanted)}.", sheet.path, f"column '{name}'", remedy)
    return replace(sheet, rows=sheet.rows[chosen])
