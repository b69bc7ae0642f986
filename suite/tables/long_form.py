"""Tables with a row for each station and day."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from suite.errors import InputError, NeedsSettingError
from suite.tables.layout import LayoutError, TableLayout
from suite.tables.names import find_column, id_key, name_key
from suite.tables.numbers import holds_words
from suite.tables.sheet import Sheet
from suite.tables.units import Quantity

STATION = (
    *("station_id", "station", "station_code", "station_no", "station_number", "station_id_c", "stn", "staid"),
    *("site_no", "site_id", "site", "gauge_id", "station_name", "estación", "estacion", "区站号", "站号", "站点"),
    *("stations_id", "estação", "estacao", "bureau of meteorology station number"),
)
PERHAPS_STATION = ("id", "gauge", "gage", "subbasin", "reach", "name", "code", "código", "codigo")
"""These may also head a series, a count of rows or a quality code."""

LATITUDE = ("lat", "latitude", "latitud", "纬度")
LONGITUDE = ("lon", "long", "longitude", "long_", "lng", "longitud", "经度")
ELEVATION = ("elevation", "elev", "altitude", "alti", "海拔")
UNITS = ("unit", "units", "unit_of_measure")
MAX_VALUES = 50_000_000


def station_ids(sheet: Sheet, names: list[str], days: pd.DatetimeIndex) -> pd.Series | None:
    """Return the column that says which station a row is for, if the table has one."""
    if len(names) < 2 or not (name := find_column(names, *STATION, *PERHAPS_STATION)):
        return None
    ids = spelt_alike(sheet.column(name))
    count, days_repeat = ids.nunique(), len(days) > 1.1 * days.nunique()
    if find_column([name], *STATION):
        in_blocks = np.count_nonzero(np.diff(ids.cat.codes)) < count <= max(1, len(days) / 2)
        return ids if in_blocks or days_repeat else None
    one_id = count == 1 < len(days) and re.fullmatch(r"\w*[^\W\d]\w*\d", ids.iloc[0])
    return ids if one_id or (days_repeat and 1 < count < len(days)) else None


def spelt_alike(ids: pd.Series) -> pd.Series:
    """Give each station its first spelling. They are categories, in the order in which they first appear."""
    codes, spellings = pd.factorize(ids)
    same, _ = pd.factorize(spellings.map(id_key))
    firsts = list(spellings[np.unique(same, return_index=True)[1]])
    return pd.Series(pd.Categorical.from_codes(same[codes], firsts), ids.index, name=ids.name)


def measurement_columns(names: Sequence[str]) -> list[str]:
    """Leave out the columns that describe a long table's stations."""
    describing = (*STATION, *PERHAPS_STATION, *LATITUDE, *LONGITUDE, *ELEVATION, *UNITS)
    return [name for name in names if not find_column([name], *describing)]


def named_as_values(names: Sequence[str], wanted: str | None, quantity: Quantity | None) -> list[str]:
    """Return the columns that bear the name wanted, or else a usual name of the quantity."""
    if wanted and wanted in names:
        return [wanted]
    bare = {name: quantity.without_units(name) if quantity else name for name in names}
    keys = {name_key(name) for name in ([wanted] if wanted else [*(quantity.names if quantity else ()), "value"])}
    return [name for name in names if {name_key(name), name_key(bare[name])} & keys]


def value_column(sheet: Sheet, names: list[str], layout: TableLayout) -> str:
    """Return which column holds the values: the one that is named so, or else the only one of numbers."""
    wanted, quantity = layout.value_column, layout.quantity
    found = named_as_values(names, wanted, quantity)
    if not found and not wanted and len(found := names) > 1:
        cells = sheet.cells([sheet.names.index(name) for name in names])
        found = [name for name in names if (cells[name] != "").any() and not holds_words(cells[name])]
    if len(found) == 1:
        return found[0]
    problem = f"There is no column '{wanted}'." if wanted else "It is not clear which column has the values."
    remedy = f"Keep only one of {', '.join(names[:12])}" + (
        f", or name it as '{layout.value_key}'." if quantity else "."
    )
    raise NeedsSettingError(f"The table has a row for each station and day. {problem}", sheet.path, "header", remedy)


def check_size(stations: int, days: int, path: Path) -> None:
    """Refuse a table that would not fit in memory with a column for each station."""
    if stations * days > MAX_VALUES:
        problem = f"{stations:,} stations on {days:,} days are more than {MAX_VALUES:,} values."
        raise InputError(problem, path, None, "Check the first and last dates, and keep only what you need.")


def widen(values: np.ndarray, stations: pd.Series, days: pd.DatetimeIndex, path: Path) -> pd.DataFrame:
    """Give each station a column. ``stations`` are the rows' ids by line number."""
    columns, ids = pd.factorize(spelt_alike(stations))
    if "" in ids:
        line = (stations == "").idxmax()
        raise InputError("The row names no station.", path, f"line {line}", "Give every row its station's id.")
    rows, dates = pd.factorize(days, sort=True)
    check_size(len(ids), len(dates), path)
    table, read = np.full((len(dates), len(ids)), np.nan), ~np.isnan(values)
    table[rows[read], columns[read]] = values[read]
    if (conflicts := read & (table[rows, columns] != values)).any():
        row = conflicts.argmax()
        other = np.flatnonzero(read & (rows == rows[row]) & (columns == columns[row]) & (values != values[row]))[0]
        earlier, later = sorted(stations.index[[row, other]])
        problem = f"Station '{ids[columns[row]]}' has {days[row]:%Y-%m-%d} twice with different values"
        remedy = "Keep one row for each day."
        raise LayoutError(
            f"{problem}, here and on line {earlier}.", path, f"line {later}", remedy, "only: {COLUMN: VALUE}"
        )
    return pd.DataFrame(table, dates.rename("time"), list(ids), copy=False)


def ids_by_place(places: pd.DataFrame | None, lines: pd.Index, path: Path) -> pd.Series:
    """Name the rows of a table without ids: by latitude and longitude if those differ, or else as the file is."""
    if places is not None and (ids := places["lat"].map(id_key) + " " + places["lon"].map(id_key)).nunique() > 1:
        return ids.rename("id")
    return pd.Series(path.name.removesuffix(".gz").rsplit(".", 1)[0], lines, object, "id")


def places_of(sheet: Sheet) -> pd.DataFrame | None:
    """Return each row's ``lat``, ``lon`` and perhaps ``elevation``, if the table has them."""
    aliases = {"lat": LATITUDE, "lon": LONGITUDE, "elevation": ELEVATION}
    places = {name: sheet.column(*each) for name, each in aliases.items() if find_column(sheet.names, *each)}
    return pd.DataFrame(places) if "lat" in places and "lon" in places else None


def last_rows(sheet: Sheet, ids: pd.Series) -> pd.DataFrame:
    """Return each station's last row, with its id first."""
    ids = spelt_alike(ids).drop_duplicates(keep="last").astype(object)
    others = [sheet.names.index(name) for name in dict.fromkeys(sheet.names) if name and name != ids.name]
    table = replace(sheet, rows=sheet.rows[ids.index]).cells(others)
    table.insert(0, ids.name, ids)
    return table


def bracketed(units: pd.Series | None) -> str:
    """Return what a column of units holds, as a heading would state it."""
    return "" if units is None else "".join(f" ({unit})" for unit in units.unique()[:10])
