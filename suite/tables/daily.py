"""Read series of days or months, from a table with a column for each or with a row for each station and day."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from suite.errors import InputError, Location
from suite.tables import long_form
from suite.tables.calendars import read_calendar
from suite.tables.columns import (
    date_positions,
    one_row_each,
    read_values,
    require_plain_dating,
    without_labels,
    without_remarks,
)
from suite.tables.dated import DatedTable
from suite.tables.dates import calendar_columns, date_columns, month_columns, to_dates, to_months
from suite.tables.formats import read_known
from suite.tables.formats.document import Document
from suite.tables.layout import LayoutError, TableLayout, offering_keys
from suite.tables.names import find_column
from suite.tables.numbers import holds_words, is_mostly_text
from suite.tables.sheet import Sheet, parse_sheet
from suite.tables.text import table_text
from suite.tables.units import names_a_level
from suite.wording import listed

_KINDS = ("param", "parameter", "parameter_code", "variable", "element", "parámetro", "parametro", "paramètre")
"""The columns that say which quantity a row is of."""


def read_series(path: Location) -> pd.DataFrame:
    """Read daily series: floats by ``time``, sorted, with NaN for missing. Days absent from the file stay absent."""
    return read_dated(Path(path), TableLayout()).values


def read_dated(path: Path, layout: TableLayout) -> DatedTable:
    """Read an agency's file, or a wide table, a long one or a calendar."""

    def is_header(cells: list[str]) -> bool:
        if layout.stated.date:
            return all(find_column(cells, name) for name in layout.stated.date)
        return bool(date_columns(cells) or (layout.quantity and month_columns(cells)))

    with offering_keys(layout):
        text = table_text(path, is_header, layout.sheet)
        known = read_known(Document(path, text, layout))
        return known or _of_sheet(parse_sheet(text, path, is_header, layout.stated), layout)


def _of_sheet(sheet: Sheet, layout: TableLayout) -> DatedTable:
    path, stated = sheet.path, layout.stated
    sheet = replace(sheet, title=f"{path.stem}\n{sheet.title}")
    if layout.quantity:
        sheet = without_labels(sheet)  # Without a quantity, nothing would check the units that they state.
        _require_one_quantity(sheet, layout)
        if not stated.date and (calendar := read_calendar(sheet, layout)):
            return calendar
    by_month = month_columns(sheet.names) if layout.months and not (stated.date or date_columns(sheet.names)) else []
    dated_by = [sheet.position(name) for name in stated.date or by_month] or date_positions(sheet)
    sheet = without_remarks(sheet, dated_by[0])
    dates = sheet.cells(dated_by)
    may_be_months = layout.months and not stated.date_format and (by_month or len(dated_by) == 1)
    months = to_months(dates, path) if may_be_months else None
    if months is None and len(by_month) == 2:
        place = f"columns '{by_month[0]}' and '{by_month[1]}'"
        raise InputError(
            "Some rows do not hold a four-digit year and a month.", path, place, "Number the months 1 to 12."
        )
    days = to_dates(dates, list(dates.columns), path, stated.date_format) if months is None else months
    if months is None and not stated.date:
        require_plain_dating(sheet, list(dates.columns), days)

    parts_of_dates = calendar_columns(sheet.names)
    names = [name for at, name in enumerate(sheet.names) if name and name not in parts_of_dates and at not in dated_by]
    table = _series(sheet, names, days, layout) if names else None
    if table is None or table.values.columns.empty:
        raise InputError("The table has no column of numbers.", path, "header", "Add one named column for each series.")
    return replace(table, monthly=months is not None)


def _require_one_quantity(sheet: Sheet, layout: TableLayout) -> None:
    """Rows of water level must not pass for flow on the days that have no flow."""
    name = find_column(sheet.names, *_KINDS)
    if name and name != layout.stated.station and not find_column(layout.stated.only or (), name):
        kinds = [kind for kind in sheet.column(name).unique() if kind]
        if len(kinds) > 1:
            problem, keys = f"The rows are of several kinds: {listed(kinds)}.", f"only: {{{name}: {kinds[0]}}}"
            raise LayoutError(problem, sheet.path, f"column '{name}'", "Keep the rows of one.", keys)
        if kinds and names_a_level(kinds[0]):
            raise InputError("The rows are of water level.", sheet.path, f"column '{name}'", "Name another table.")


def _series(sheet: Sheet, names: list[str], days: pd.DatetimeIndex, layout: TableLayout) -> DatedTable:
    """Tell a column for each series from a column of stations, and from one station's weather."""
    ids = sheet.column(layout.stated.station) if layout.stated.station else long_form.station_ids(sheet, names, days)
    headings = [name for name in names if ids is None or name != ids.name]
    asked = long_form.named_as_values(headings, layout.series, layout.quantity) if layout.series else []
    if asked and not layout.value_column:
        layout = replace(layout, value_column=asked[0])
    measured = long_form.measurement_columns(headings)
    usual = long_form.named_as_values(measured, layout.value_column, layout.quantity)
    if ids is not None:
        has_one_value = layout.value_column or (usual and layout.by_station) or (len(usual) == 1 and layout.quantity)
        if has_one_value or ids.nunique() > 1:
            return _long(sheet, headings, ids, days, layout)
        return replace(_wide(sheet, measured or headings, days, layout), stations=long_form.last_rows(sheet, ids))
    if layout.by_station and (layout.value_column or (len(usual) == 1 and not any(map(layout.expects, headings)))):
        if (ids := sheet.optional_column(*long_form.STATION)) is not None:
            return _long(sheet, headings, ids, days, layout)
        ids = long_form.ids_by_place(long_form.places_of(sheet), sheet.rows.index, sheet.path)
        return replace(_long(sheet, headings, ids, days, layout), named=ids.nunique() > 1)
    return _wide(
        sheet, [long_form.value_column(sheet, headings, layout)] if layout.value_column else headings, days, layout
    )


def _wide(sheet: Sheet, names: list[str], days: pd.DatetimeIndex, layout: TableLayout) -> DatedTable:
    def is_text(cells: pd.Series) -> bool:
        """Remarks beside the expected stations may hold a number. A column of numbers may be a misspelt station."""
        is_other = not layout.expects(str(cells.name)) and any(map(layout.expects, names))
        return is_mostly_text(cells) if is_other else len(names) > 1 and holds_words(cells)

    long_form.check_size(len(names), len(days), sheet.path)
    wanted = set(names)
    values = read_values(sheet, [at for at, name in enumerate(sheet.names) if name in wanted], layout.codes, is_text)
    in_column = long_form.bracketed(sheet.optional_column(*long_form.UNITS))
    units = {name: sheet.units.get(name, "") + in_column for name in values}
    return DatedTable(sheet.path, one_row_each(values, days, sheet.path), units, sheet.title)


def _long(sheet: Sheet, names: list[str], ids: pd.Series, days: pd.DatetimeIndex, layout: TableLayout) -> DatedTable:
    name = long_form.value_column(sheet, names if layout.value_column else long_form.measurement_columns(names), layout)
    numbers = read_values(sheet, [sheet.names.index(name)], layout.codes)[name].to_numpy()
    values = long_form.widen(numbers, ids, days, sheet.path)
    column = sheet.optional_column(*long_form.UNITS)
    own = {} if column is None else column.groupby(ids.str.casefold()).agg(long_form.bracketed).to_dict()
    units = {each: f"{own.get(each.casefold(), '')} {sheet.units.get(name, '')} {name}" for each in values}
    return DatedTable(sheet.path, values, units, sheet.title, False, long_form.last_rows(sheet, ids), name)
