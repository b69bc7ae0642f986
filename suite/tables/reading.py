"""Read a user's table as text, as daily series, or as a record with clock times."""

import csv
import io
import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, takewhile
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.tables.dates import calendar_columns, date_columns, looks_like_date, to_dates
from suite.tables.names import find_column
from suite.tables.numbers import SERIES_MISSING_CODES, holds_words, to_numbers
from suite.tables.sheet import CELL, Sheet, read_sheet
from suite.tables.times import clock_columns, plain_times, stamp_columns, to_times

_REMARK = re.compile(r"\s*(?:#|(?:sum|totals?|mean|average|min(?:imum)?|max(?:imum)?)\b)", re.IGNORECASE)
_NUMERIC_CELL = re.compile(rf"(?:^|{CELL})\s*[-+−]?[.,]?\d")
_CELLS_AT_ONCE = 2_000_000
_MOST_CONFLICTS = 0.05
"""A logger repeats a few times. A larger share of rows means several gauges in one column, or no clock times."""


def read_table(path: str | PathLike[str], required: Sequence[str | tuple[str, ...]] = ()) -> pd.DataFrame:
    """Read a table as stripped strings, indexed by line number.

    Args:
        path: A text table, gzipped or not.
        required: Columns that must be there, in any letter case. Each is a name, or a tuple of aliases whose
            first is the name that the result uses.
    """
    wanted = _with_aliases(required)
    sheet = read_sheet(Path(path), partial(_has_all, wanted) if wanted else None)
    table = sheet.cells([position for position, name in enumerate(sheet.names) if name])
    return table.rename(columns={_find(sheet, names, path): names[0] for names in wanted})


def read_series(path: str | PathLike[str]) -> pd.DataFrame:
    """Read daily series: floats by ``time``, sorted, with NaN for missing. Days absent from the file stay absent."""
    sheet = read_sheet(Path(path), lambda cells: bool(date_columns(cells)))
    dated_by = _date_positions(sheet, path)
    sheet = _without_remarks(sheet, dated_by[0])
    calendar = calendar_columns(sheet.names)
    positions = [at for at, name in enumerate(sheet.names) if name and name not in calendar and at not in dated_by]
    dates = sheet.cells(dated_by)
    days = to_dates(dates, list(dates.columns), path)
    values = _values(sheet, positions, path, drop_words=True) if positions and len(days) else pd.DataFrame()
    if values.columns.empty:
        raise InputError("The table has no column of numbers.", path, "header", "Add one named column for each series.")
    return _one_row_each(values.set_axis(days), sheet, path, "day")


def read_record(
    path: str | PathLike[str], columns: Sequence[str | tuple[str, ...]], keep_first: bool = False
) -> pd.DataFrame:
    """Read some columns of a record at any step: floats by ``time``, sorted, with NaN for missing.

    Args:
        columns: Names, or tuples of aliases. The result has them in this order, under the file's own headings.
        keep_first: Where a few times appear twice with different values, keep the first with a notice.
    """
    wanted = _with_aliases(columns)
    sheet = read_sheet(Path(path), lambda cells: _has_all(wanted, cells) or cells[:2] == ["TIMESTAMP", "RECORD"])
    positions = [sheet.names.index(_find(sheet, names, path)) for names in wanted]
    for position in {position for position in positions if positions.count(position) > 1}:
        raise InputError(f"The column '{sheet.names[position]}' is named twice.", path, None, "Give each one role.")
    sheet = _with_units(sheet)
    stamps = stamp_columns(sheet)
    dated_by = stamps or _date_positions(sheet, path)
    clock = [] if stamps else [sheet.names.index(name) for name in clock_columns(sheet.names)]
    clock = [position for position in clock if position not in dated_by + positions]
    sheet = _without_remarks(sheet, dated_by[0])
    if not sheet.blocks:
        raise InputError("The table has no rows of data.", path, None, "Add the data.")
    times = None if dated_by[1:] or clock else plain_times(sheet, dated_by[0])
    if times is None:
        times = to_times(sheet.cells(dated_by), sheet.cells(clock) if clock else None, path)
    values = _values(sheet, positions, path, drop_words=False)
    return _one_row_each(values.set_axis(times), sheet, path, "time", keep_first)


def _with_aliases(columns: Sequence[str | tuple[str, ...]]) -> list[tuple[str, ...]]:
    return [(names,) if isinstance(names, str) else names for names in columns]


def _has_all(wanted: list[tuple[str, ...]], cells: list[str]) -> bool:
    return all(find_column(cells, *names) for names in wanted)


def _find(sheet: Sheet, names: tuple[str, ...], path: str | PathLike[str]) -> str:
    if found := find_column(sheet.names, *names):
        return found
    remedy = f"Name a column '{names[0]}'. The header has: {', '.join(list(filter(None, sheet.names))[:12])}."
    raise InputError(f"There is no column '{names[0]}'.", path, "header", remedy)


def _without_remarks(sheet: Sheet, dated_by: int) -> Sheet:
    return sheet.without(
        lambda _, row: bool(_REMARK.match(row)) and (dated_by == 0 or not row.split(CELL)[dated_by].strip())
    )


def _with_units(sheet: Sheet) -> Sheet:
    """Move a row of units into the names, where callers can check them. A Campbell logger adds a row of Avg and Smp."""
    rows = dict(islice(sheet.rows(), 2))
    labels = list(takewhile(lambda line: not _NUMERIC_CELL.search(rows[line]), rows))
    if not labels:
        return sheet
    units = map(str.strip, rows[labels[0]].split(CELL))
    names = [
        f"{name} ({unit})" if unit and not calendar_columns([name]) and not clock_columns([name]) else name
        for name, unit in zip(sheet.names, units, strict=True)
    ]
    return replace(sheet, names=names).without(lambda line, _: line in labels)


def _date_positions(sheet: Sheet, path: str | PathLike[str]) -> list[int]:
    if named := date_columns(sheet.names):
        positions = [sheet.names.index(name) for name in named]
    else:
        first_row = next(sheet.rows(), (0, ""))[1].split(CELL)
        positions = [position for position, cell in enumerate(first_row) if looks_like_date(cell)][:1]
    if not positions:
        remedy = "Name one column 'date' or 'time', or three 'year', 'month' and 'day'."
        raise InputError("The table has no dates.", path, "header", remedy)
    return positions


def _values(sheet: Sheet, positions: list[int], path: str | PathLike[str], drop_words: bool) -> pd.DataFrame:
    plain = _plain_values(sheet, positions, ".")
    if plain is None and sheet.separator == ";":
        plain = _plain_values(sheet, positions, ",")
    if plain is not None:
        plain[np.isin(plain, SERIES_MISSING_CODES)] = np.nan
        return pd.DataFrame(plain, columns=[sheet.names[position] for position in positions], copy=False)
    table = sheet.cells(positions)
    words = [name for name, cells in zip(table, table.to_numpy().T, strict=True) if drop_words and holds_words(cells)]
    if words:
        logging.getLogger(__name__).warning("%s: columns without numbers are left out: %s.", path, ", ".join(words))
    return to_numbers(table, table.columns.drop(words), path, SERIES_MISSING_CODES)


def _plain_values(sheet: Sheet, positions: list[int], decimal_mark: str) -> np.ndarray | None:
    """Parse with pandas' fast reader if every cell is a plain number or plainly missing, as in most large files."""
    parts = []
    for text in _batches(sheet):
        try:
            part = pd.read_csv(
                io.BytesIO(text.encode()),
                sep=CELL,
                decimal=decimal_mark,
                header=None,
                usecols=positions,
                keep_default_na=False,
                na_values=["", "NA", "NaN", "nan", "NAN"],
                quoting=csv.QUOTE_NONE,
                low_memory=False,
            )[positions].to_numpy()
        except pd.errors.ParserError:
            return None
        if part.dtype.kind not in "fi" or np.isinf(part).any():
            return None
        parts.append(part)
    return np.concatenate(parts, dtype=float)


def _batches(sheet: Sheet) -> Iterator[str]:
    """Join blocks, because pandas pays for every column in every call."""
    step = max(1, _CELLS_AT_ONCE // (len(sheet.names) * max(len(block.lines) for block in sheet.blocks)))
    for start in range(0, len(sheet.blocks), step):
        yield "\n".join(block.text for block in sheet.blocks[start : start + step])


def _one_row_each(
    values: pd.DataFrame, sheet: Sheet, path: str | PathLike[str], unit: str, keep_first: bool = False
) -> pd.DataFrame:
    """Sort the rows, and merge those that repeat a day or a time, unless they disagree."""
    if (values.index.is_monotonic_increasing and np.diff(values.index).astype(bool).all()) or values.index.is_unique:
        return values.sort_index()
    merged = values.groupby(level=0).first()
    differs = values.notna().to_numpy() & (values.to_numpy() != merged.loc[values.index].to_numpy())
    if count := differs.any(axis=1).sum():
        row, column = np.argwhere(differs)[0]
        time, lines = values.index[row], sheet.lines
        earlier = lines[(values.index == time) & values.iloc[:, column].notna().to_numpy()][0]
        when = f"{time:%Y-%m-%d}" if unit == "day" else f"{time:%Y-%m-%d %H:%M}"
        problem = f"{when} appears twice with different values, here and on line {earlier}."
        if not keep_first or count > max(1, _MOST_CONFLICTS * len(values)):
            remedy = f"Keep one row for each {unit}, with one column for each station."
            raise InputError(problem, path, f"line {lines[row]}, column '{values.columns[column]}'", remedy)
        notice = "%s, line %d: %s The first row of each repeated time is kept (%d in all)."
        logging.getLogger(__name__).warning(notice, path, lines[row], problem, count)
    return merged
