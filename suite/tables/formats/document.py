"""What the reader of a known format is given, and what it returns."""

import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from suite.errors import InputError, NeedsSettingError
from suite.tables.columns import without_remarks
from suite.tables.dates import date_columns
from suite.tables.layout import TableLayout
from suite.tables.names import find_column
from suite.tables.sheet import Sheet, parse_sheet
from suite.tables.text import CELL, head_lines, split_rows
from suite.tables.units import FLOW
from suite.wording import counted, listed

GAP = r'"?[ ]*[,;\t][ ]*"?'
"""What stands between two cells, however a spreadsheet has saved the file again."""


@dataclass(frozen=True, eq=False)
class Records:
    """A file's readings as text, one a row, indexed by line number.

    Attributes:
        dates: A date; year, month and day; year and day of year; or, if ``monthly``, year and month.
        values: Named as in the file.
        unit: That of the values. None if the format leaves it open, so that the study must say.
        stations: Each row's id, or the one id of all. By default, the file's name.
        places: Each row's ``lat``, ``lon`` and perhaps ``elevation``.
        missing, zero: The format's own codes.
    """

    dates: pd.DataFrame
    values: pd.Series
    unit: str | None
    stations: pd.Series | str | None = None
    places: pd.DataFrame | None = None
    missing: tuple[str, ...] = ()
    zero: tuple[str, ...] = ()
    monthly: bool = False
    date_format: str | None = None
    decimal: str | None = None


@dataclass(frozen=True)
class Document:
    """A file's text, and what is wanted of it."""

    path: Path
    text: str
    layout: TableLayout

    @cached_property
    def head(self) -> str:
        """The first lines. Rows of numbers are cut short, as they can be long and hold no marks further on."""
        return "\n".join(line[:100] if line[:1].isdigit() else line for line in head_lines(self.text))

    @property
    def wants_flow(self) -> bool:
        return self.layout.quantity is FLOW

    def find(self, pattern: str) -> re.Match[str] | None:
        """Search the first lines, in any letter case."""
        return re.search(pattern, self.head, re.IGNORECASE | re.MULTILINE)

    def sheet(self, *names: str) -> Sheet | None:
        """Return the table, if its header has all of these columns."""

        def is_header(cells: list[str]) -> bool:
            return all(find_column(cells, name) for name in names)

        if not any(is_header(cells) for cells in self._headings):
            return None
        sheet = parse_sheet(self.text, self.path, is_header, self.layout.stated)
        return without_remarks(sheet, 0) if is_header(sheet.names) else None

    def rows(self, separator: str) -> Iterable[tuple[int, list[str]]]:
        """Yield the line number and the cells of each row, for a format without one header above all its rows."""
        for line, row in split_rows(self.text, separator).loc[: self.layout.stated.last_line].items():
            yield line, [cell.strip() for cell in row.split(CELL)]

    def frame(self, rows: Iterable[tuple[int, Sequence[str]]], names: Sequence[str]) -> pd.DataFrame:
        """Return the leading cells of some rows under these names."""
        lines, cells = [], []
        for line, row in rows:
            lines.append(line)
            cells.append([*row, *[""] * len(names)][: len(names)])
        return pd.DataFrame(cells, lines, list(names), dtype=object)

    def chosen_column(self, names: Sequence[str]) -> str | None:
        """Return the column of values that the study names, if it names one."""
        if self.layout.value_column and not find_column(names, self.layout.value_column):
            raise self.ask_for_column(f"There is no column '{self.layout.value_column}'.", names)
        return find_column(names, *filter(None, (self.layout.value_column, self.layout.series)))

    def value_column(self, names: Sequence[str], *usual: str) -> str:
        """Return the column that the study names, or else the first of the format's usual ones."""
        if name := self.chosen_column(names) or find_column(names, *usual):
            return name
        raise self.ask_for_column(f"There is no column '{usual[0]}'.", names)

    def ask_for_column(self, problem: str, names: Sequence[str]) -> InputError:
        remedy = f"Set '{self.layout.value_key}' in the study to one of: {listed(filter(None, names), 20)}."
        return NeedsSettingError(problem, self.path, "header", remedy)

    def without_flagged(self, values: pd.Series, flagged: pd.Series, reason: str, gap: str = "NA") -> pd.Series:
        """Empty the values that the agency itself marks as no day's reading."""
        self.mention(flagged & (values != ""), f"taken as missing, because {reason}")
        return values.mask(flagged, gap)

    def mention(self, marked: pd.Series, what: str) -> None:
        if marked.any():
            count, line = counted(marked.sum(), "value"), marked.idxmax()
            logging.getLogger(__name__).warning("%s: %s, from line %d on: %s.", self.path.name, count, line, what)

    @cached_property
    def _headings(self) -> list[list[str]]:
        lines = [line for line in self.head.split("\n") if re.match(r"\W*[^\W\d]", line)]
        return [re.split(r"[,;\t|]" if re.search("[,;\t|]", line) else " +", line) for line in lines]


def columns(sheet: Sheet, *names: str) -> pd.DataFrame:
    """Return some columns, under the names asked for."""
    return sheet.cells([sheet.position(name) for name in names]).set_axis(list(names), axis=1)


def dates_of(sheet: Sheet) -> pd.DataFrame:
    return columns(sheet, *date_columns(sheet.names) or ["date"])
