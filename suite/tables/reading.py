"""Read a user's table as text, or as daily series."""

import csv
import io
import logging
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.tables.dates import calendar_columns, date_columns, looks_like_date, to_dates
from suite.tables.names import find_column
from suite.tables.numbers import SERIES_MISSING_CODES, holds_words, to_numbers
from suite.tables.sheet import CELL, Sheet, read_sheet

_REMARK = re.compile(r"\s*(?:#|(?:sum|totals?|mean|average|min(?:imum)?|max(?:imum)?)\b)", re.IGNORECASE)
_CELLS_AT_ONCE = 2_000_000


def read_table(path: str | PathLike[str], required: Sequence[str | tuple[str, ...]] = ()) -> pd.DataFrame:
    """Read a table as stripped strings, indexed by line number.

    Args:
        path: A text table, gzipped or not.
        required: Columns that must be there, in any letter case. Each is a name, or a tuple of aliases whose
            first is the name that the result uses.
    """
    wanted = [(names,) if isinstance(names, str) else names for names in required]

    def is_header(cells: list[str]) -> bool:
        return all(find_column(cells, *names) for names in wanted)

    sheet = read_sheet(Path(path), is_header if wanted else None)
    table = _cells(sheet, [position for position, name in enumerate(sheet.names) if name])
    renamed = {}
    for names in wanted:
        found = find_column(table.columns, *names)
        if found is None:
            remedy = f"Name a column '{names[0]}'. The header has: {', '.join(table.columns[:12])}."
            raise InputError(f"There is no column '{names[0]}'.", path, "header", remedy)
        renamed[found] = names[0]
    return table.rename(columns=renamed)


def read_series(path: str | PathLike[str]) -> pd.DataFrame:
    """Read daily series: floats by ``time``, sorted, with NaN for missing. Days absent from the file stay absent."""
    sheet = read_sheet(Path(path), lambda cells: bool(date_columns(cells)))
    dated_by = _date_positions(sheet, path)
    for line, row in list(sheet.rows.items()):
        if _REMARK.match(row) and (dated_by[0] == 0 or not row.split(CELL)[dated_by[0]].strip()):
            del sheet.rows[line]
    calendar = calendar_columns(sheet.names)
    positions = [at for at, name in enumerate(sheet.names) if name and name not in calendar and at not in dated_by]
    dates = _cells(sheet, dated_by)
    days = to_dates(dates, list(dates.columns), path)
    values = _values(sheet, positions, path) if positions and len(days) else pd.DataFrame()
    if values.columns.empty:
        raise InputError("The table has no column of numbers.", path, "header", "Add one named column for each series.")
    return _one_row_a_day(values.set_axis(days), dates.index, path)


def _date_positions(sheet: Sheet, path: str | PathLike[str]) -> list[int]:
    if named := date_columns(sheet.names):
        positions = [sheet.names.index(name) for name in named]
    else:
        first_row = next(iter(sheet.rows.values())).split(CELL)
        positions = [position for position, cell in enumerate(first_row) if looks_like_date(cell)][:1]
    if not positions:
        remedy = "Name one column 'date', or three 'year', 'month' and 'day', and give one row a day."
        raise InputError("The table has no dates.", path, "header", remedy)
    return positions


def _cells(sheet: Sheet, positions: list[int]) -> pd.DataFrame:
    """Return some columns as stripped strings. Equal cells share one string, which keeps a large table small."""
    splits, shared = max(positions, default=0) + 1, dict[str, str]().setdefault
    cells = np.empty((len(sheet.rows), len(positions)), object)
    for number, row in enumerate(sheet.rows.values()):
        split = row.split(CELL, splits)
        stripped = [split[position].strip() for position in positions]
        cells[number] = list(map(shared, stripped, stripped))
    names = [sheet.names[position] for position in positions]
    table = pd.DataFrame(cells, pd.Index(list(sheet.rows), name="line"), names, dtype=object)
    table.attrs["separator"] = sheet.separator
    return table


def _values(sheet: Sheet, positions: list[int], path: str | PathLike[str]) -> pd.DataFrame:
    if (plain := _plain_values(sheet, positions)) is not None:
        plain[np.isin(plain, SERIES_MISSING_CODES)] = np.nan
        return pd.DataFrame(plain, columns=[sheet.names[position] for position in positions], copy=False)
    table = _cells(sheet, positions)
    words = [name for name, cells in zip(table, table.to_numpy().T, strict=True) if holds_words(cells)]
    if words:
        logging.getLogger(__name__).warning("%s: columns without numbers are left out: %s.", path, ", ".join(words))
    return to_numbers(table, table.columns.drop(words), path, SERIES_MISSING_CODES)


def _plain_values(sheet: Sheet, positions: list[int]) -> np.ndarray | None:
    """Parse with pandas' fast reader if every cell is a plain number or plainly missing, as in most large files."""
    rows = list(sheet.rows.values())
    values = np.empty((len(rows), len(positions)))
    step = max(1, _CELLS_AT_ONCE // len(sheet.names))
    for start in range(0, len(rows), step):
        try:
            part = pd.read_csv(
                io.BytesIO("\n".join(rows[start : start + step]).encode()),
                sep=CELL,
                header=None,
                usecols=positions,
                keep_default_na=False,
                na_values=["", "NA", "NaN", "nan"],
                quoting=csv.QUOTE_NONE,
                low_memory=False,
            ).to_numpy()
        except pd.errors.ParserError:
            return None
        if part.dtype.kind not in "fi":
            return None
        values[start : start + step] = part
    return None if np.isinf(values).any() else values


def _one_row_a_day(values: pd.DataFrame, lines: pd.Index, path: str | PathLike[str]) -> pd.DataFrame:
    """Merge rows that repeat a day, unless they disagree."""
    if values.index.is_unique:
        return values.sort_index()
    merged = values.groupby(level=0).first()
    conflicts = np.argwhere(values.notna().to_numpy() & (values.to_numpy() != merged.loc[values.index].to_numpy()))
    if len(conflicts):
        row, column = conflicts[0]
        day = values.index[row]
        earlier = lines[(values.index == day) & values.iloc[:, column].notna().to_numpy()][0]
        raise InputError(
            f"{day:%Y-%m-%d} appears twice with different values, here and on line {earlier}.",
            path,
            f"line {lines[row]}, column '{values.columns[column]}'",
            "Keep one row a day, with one column for each station.",
        )
    return merged
