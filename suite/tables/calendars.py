"""Tables laid out as yearbooks are: a row for each month and a column for each day, or a column for each month."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.tables import long_form
from suite.tables.columns import date_positions, read_values, without_remarks
from suite.tables.dated import DatedTable
from suite.tables.dates import DAY, YEAR, filled_down, month_columns, month_number, to_dates, to_months
from suite.tables.layout import TableLayout
from suite.tables.names import find_column
from suite.tables.sheet import Sheet

MAX_CELLS = 8_000_000
_NUMBERED = re.compile(r"(\D*?)0?(\d+)日?")


def read_calendar(sheet: Sheet, layout: TableLayout) -> DatedTable | None:
    """Return a table's series, if it is a calendar."""
    year, day = find_column(sheet.names, *YEAR), find_column(sheet.names, *DAY)
    months = {number: at for at, name in enumerate(sheet.names) if (number := month_number(name))}
    by_day = [] if day else _day_columns(sheet.names)
    if (by_day or len(months) == 12) and len(by_day or months) * len(sheet.rows) > MAX_CELLS:
        problem = f"The calendar has more than {MAX_CELLS:,} cells."
        raise InputError(problem, sheet.path, None, "Keep only the stations and years that you need.")
    if year and len(months) == 12 and (day or layout.months) and not month_columns(sheet.names):
        return _by_month(sheet, year, day, [months[number] for number in range(1, 13)], layout)
    return _by_day(sheet, by_day, layout) if by_day else None


def _day_columns(names: Sequence[str]) -> list[int]:
    """Return where the columns 1 to 31 are, with any one prefix, as in Day01."""
    groups: dict[str, dict[int, int]] = {}
    for at, name in enumerate(names):
        if parts := _NUMBERED.fullmatch(name):
            groups.setdefault(parts[1], {})[int(parts[2])] = at
    return next((list(group.values()) for group in groups.values() if list(group) == list(range(1, 32))), [])


def _by_day(sheet: Sheet, positions: list[int], layout: TableLayout) -> DatedTable | None:
    """The columns may also be 31 stations, which have values on 31 February too."""
    dated_by = [sheet.names.index(name) for name in month_columns(sheet.names)] or date_positions(sheet)
    sheet = without_remarks(sheet, dated_by[0])
    cells = sheet.cells(dated_by)
    firsts = to_months(cells, sheet.path)
    if firsts is None and len(dated_by) == 1:
        firsts = to_dates(cells, list(cells), sheet.path)
    if firsts is None or (firsts.day != 1).any() or (firsts.days_in_month == 31).all():
        return None
    values = read_values(sheet, positions, layout.codes).to_numpy()
    days = _days(firsts.to_numpy().astype("M8[M]")[:, None], np.arange(1, 32))
    return None if (values[np.isnat(days)] > 0).any() else _unfolded(sheet, values, days, monthly=False)


def _by_month(sheet: Sheet, year: str, day: str | None, positions: list[int], layout: TableLayout) -> DatedTable:
    if (is_sum := sheet.column(day or year).str.fullmatch(r"\D+")).all():  # 'Total' and 'Mean', in any language
        raise InputError("No row has a number here.", sheet.path, f"column '{day or year}'", "Number the rows.")
    sheet = sheet.without(sheet.rows.index[is_sum])
    januaries = pd.DataFrame({year: sheet.column(year), "month": "1", "day": sheet.column(day) if day else "1"})
    in_january = to_dates(januaries, list(januaries), sheet.path)
    days = _days(in_january.to_numpy().astype("M8[M]")[:, None] + np.arange(12), in_january.day.to_numpy()[:, None])
    values = read_values(sheet, positions, layout.codes).to_numpy()
    if (misplaced := np.isnat(days) & (values > 0)).any():
        row, month = np.argwhere(misplaced)[0]
        place = f"line {sheet.rows.index[row]}, column '{sheet.names[positions[month]]}'"
        remedy = "Empty the cell, or move the values to their days."
        raise InputError("The month has no such day.", sheet.path, place, remedy)
    return _unfolded(sheet, values, days, monthly=not day)


def _days(months: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """A day that does not exist is NaT."""
    days = months.astype("M8[D]") + (numbers - 1)
    return np.where(days.astype("M8[M]") == months, days, np.datetime64("NaT", "D")).astype("M8[us]")


def _unfolded(sheet: Sheet, values: np.ndarray, days: np.ndarray, monthly: bool) -> DatedTable:
    """``values`` and ``days`` are by row and column. Without a column of stations, the series has the file's name."""
    ids, stations = long_form.ids_by_place(None, sheet.rows.index, sheet.path), None
    if (cells := sheet.optional_column(*long_form.STATION, *long_form.PERHAPS_STATION)) is not None:
        ids, stations = filled_down(cells), long_form.last_rows(sheet, cells[cells != ""])
    exists = ~np.isnat(days)
    series = long_form.widen(values[exists], ids.repeat(exists.sum(axis=1)), pd.DatetimeIndex(days[exists]), sheet.path)
    unit = " ".join(set(sheet.units.values())) + long_form.bracketed(sheet.optional_column(*long_form.UNITS))
    return DatedTable(
        sheet.path, series, dict.fromkeys(series, unit), sheet.title, monthly, stations, named=cells is not None
    )
