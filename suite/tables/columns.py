"""A sheet's dates and numbers, for every kind of dated table."""

import logging
import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from suite.errors import InputError, Location
from suite.missing import SERIES_CODES
from suite.tables.dates import DAY, date_columns, looks_like_date, month_columns
from suite.tables.layout import LayoutError
from suite.tables.names import find_column
from suite.tables.numbers import to_numbers
from suite.tables.sheet import NUMERIC_CELL, Sheet
from suite.tables.text import CELL
from suite.wording import listed

_REMARK = r"\s*(?:#|(?:sum|totals?|mean|average|min(?:imum)?|max(?:imum)?)\b)"
_CODE_NUMBER = re.compile(r"[-+]?\d+\.?\d*(?:[eE][-+]?\d+)?")
_NUMBER_OR_DATE = re.compile(rf"(?:^|{CELL}) *[-+.,]*\d[\d.,]* *(?:{CELL}|$)|\d{{4}}|\d[-/. ]\w+[-/. ]\d")
_DATE_KEY = "date: [DATE COLUMN, or those of YEAR, MONTH, DAY]"
_MOST_CONFLICTS = 0.05
"""A logger repeats a few times. A larger share of rows means several gauges in one column, or no clock times."""


def without_labels(sheet: Sheet) -> Sheet:
    """Take out the rows of words between the header and the data, such as a logger's units and its Avg and Smp."""
    while len(sheet.rows) > 1 and not _NUMBER_OR_DATE.search(sheet.rows.iloc[0]):
        sheet = sheet.with_first_row_as_units()
    return sheet


def without_remarks(sheet: Sheet, dated_by: int) -> Sheet:
    """Drop comments, rows of sums and means, and the text below the last row that has a number or a date."""
    undated = rf"(?:[^{CELL}]*{CELL}){{{dated_by}}} *(?:{CELL}|$)" if dated_by else ""
    rows = sheet.rows.to_numpy()
    worded = sheet.rows[(rows >= ":") | (rows < "0")]  # Most rows start with a digit, and need no closer look.
    sheet = sheet.without(worded.index[worded.str.match(f"(?={_REMARK}){undated}", case=False)])
    last_line = next((line for line in sheet.rows.index[::-1] if _holds_data(sheet.rows[line])), None)
    if last_line is None:
        raise InputError("The table has no rows of data.", sheet.path, None, "Add the data.")
    return replace(sheet, rows=sheet.rows.loc[:last_line])


def _holds_data(row: str) -> bool:
    return any(
        NUMERIC_CELL.match(cell) or looks_like_date(cell) or re.fullmatch(r"\w+\W\d{4}", cell)
        for cell in row.split(CELL)
    )


def date_positions(sheet: Sheet) -> list[int]:
    """Return where the columns are that give the day."""
    first_row = sheet.rows.iloc[0].split(CELL)
    named, by_month = date_columns(sheet.names), month_columns(sheet.names)
    if len(named) == 1 and len(by_month) == 2 and re.fullmatch(r" *\d\d? *", first_row[sheet.names.index(named[0])]):
        named = by_month + named  # In 'Year, Month, Date', that is the day.
    positions = (
        list(map(sheet.names.index, named)) or [at for at, cell in enumerate(first_row) if looks_like_date(cell)][:1]
    )
    if not positions:
        remedy = "Name one column 'date' or 'time', or three 'year', 'month' and 'day'."
        raise LayoutError("The table has no dates.", sheet.path, "header", remedy, _DATE_KEY)
    return positions


def require_plain_dating(sheet: Sheet, names: list[str], days: pd.DatetimeIndex) -> None:
    """Refuse days made of several columns, where the table's other columns suggest other days."""
    if len(names) == 2 and find_column(names[1:], *DAY) and len(sheet.names) > 3 and (days.month == 1).all():
        problem = f"'{names[1]}' may be the day of the year, or of a month whose column is not known."
        raise LayoutError(problem, sheet.path, "header", "Name the columns 'year', 'month' and 'day'.", _DATE_KEY)
    if len(names) == 3 and len(whole := date_columns([name for name in sheet.names if name not in names])) == 1:
        written = pd.to_datetime(sheet.column(whole[0]), format="%Y-%m-%d", errors="coerce")
        if (differs := written.notna() & (written != days)).any():  # 'year' may be a water year.
            problem, place = f"'{whole[0]}' gives another day than {listed(names)}.", f"line {differs.idxmax()}"
            raise LayoutError(problem, sheet.path, place, "Remove the wrong column.", f"date: {whole[0]}")


def read_values(
    sheet: Sheet, positions: list[int], codes: Mapping[str, float], is_text: Callable[[pd.Series], bool] | None = None
) -> pd.DataFrame:
    """Return some columns as floats, but for those that ``is_text``. ``codes`` are as in `decoded`."""
    marks = [sheet.decimal] if sheet.decimal else [",", "."] if sheet.separator == ";" else ["."]
    for mark in [] if "na" in codes else marks:  # The fast reader cannot tell NA from an empty cell.
        if (plain := _plain_values(sheet, positions, mark)) is not None:
            sheet.require_distinct(positions)
            names = [sheet.names[position] for position in positions]
            return decoded(pd.DataFrame(plain, sheet.rows.index, names, copy=False), codes)
    table = sheet.cells(positions)
    if texts := [str(name) for name, cells in table.items() if is_text and is_text(cells)]:
        logging.getLogger(__name__).warning("%s: columns of text are left out: %s.", sheet.path.name, listed(texts))
    sheet.require_distinct([position for position in positions if sheet.names[position] not in texts])
    return decoded(to_numbers(table, table.columns.drop(texts), sheet.path, (), codes), codes)


def decoded(values: pd.DataFrame, codes: Mapping[str, float]) -> pd.DataFrame:
    """Replace the numbers that are codes. ``codes`` gives the value of the table's own, besides the usual gaps."""
    own = {float(code): value for code, value in codes.items() if _CODE_NUMBER.fullmatch(code)}
    coded = np.isin(values, list(own)) | (values.to_numpy() < 0)
    if not coded.any():
        return values
    numbers = values.to_numpy(copy=True)
    numbers[coded] = pd.Series(numbers[coded]).replace(dict.fromkeys(SERIES_CODES, np.nan) | own)
    return pd.DataFrame(numbers, values.index, values.columns, copy=False)


def _plain_values(sheet: Sheet, positions: list[int], decimal_mark: str) -> np.ndarray | None:
    """Parse with pandas' fast reader if every cell is a plain number or plainly missing, as in most large files."""
    gaps = ["", "NA", "NaN", "nan", "NAN"]
    table = sheet.parsed(positions, decimal=decimal_mark, keep_default_na=False, na_values=gaps)
    if any(dtype.kind not in "fi" for dtype in table.dtypes):
        return None
    values = table.to_numpy(float)
    # Between semicolons, the mark in 1.234 or 1,234 may group thousands, unless a value such as 0,5 rules that out.
    is_in_doubt = sheet.separator == ";" and not sheet.decimal and not ((values > 0) & (values < 1)).any()
    return None if is_in_doubt or np.isinf(values).any() else values


def one_row_each(
    values: pd.DataFrame, times: pd.DatetimeIndex, path: Location, keep_first: bool = False
) -> pd.DataFrame:
    """Index rows by their times, in order. Merge those that repeat a time, unless they disagree."""
    lines, values = values.index, values.set_axis(times)
    if (times.is_monotonic_increasing and np.diff(times).astype(bool).all()) or times.is_unique:
        return values.sort_index()
    merged = values.groupby(level=0).first()
    differs = values.notna().to_numpy() & (values.to_numpy() != merged.loc[times].to_numpy())
    if count := differs.any(axis=1).sum():
        row, column = np.argwhere(differs)[0]
        earlier = lines[(times == times[row]) & values.iloc[:, column].notna().to_numpy()][0]
        when = f"{times[row]:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
        problem = f"{when} appears twice with different values, here and on line {earlier}."
        if not keep_first or count > max(1, _MOST_CONFLICTS * len(values)):
            remedy = "Keep one column for each station, and one row for each day or time. Daily tables need whole days."
            place = f"line {lines[row]}, column '{values.columns[column]}'"
            raise LayoutError(problem, path, place, remedy, "station: COLUMN OF IDS")
        notice = "%s, line %d: %s The first row of each repeated time is kept (%d in all)."
        logging.getLogger(__name__).warning(notice, path, lines[row], problem, count)
    return merged
