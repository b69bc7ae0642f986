"""Readings and positions from whichever kind of file a study names."""

import logging
import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from suite.decoding import read_text
from suite.errors import InputError
from suite.geo.files import holds_data, is_table
from suite.missing import RECORD_DAY_MM
from suite.precip.gauges import arcswat, cma, conventions
from suite.precip.gauges.joining import joined
from suite.precip.gauges.settings import GaugeSource
from suite.precip.gauges.stations import position_columns, read_stations, station_table
from suite.tables import find_column, read_table
from suite.tables.daily import read_dated
from suite.tables.dated import DatedTable
from suite.tables.dates import date_columns, month_columns
from suite.tables.layout import UNSTATED, TableLayout
from suite.tables.names import id_key
from suite.tables.text import head_lines
from suite.tables.units import RAIN
from suite.tables.workbook import is_workbook
from suite.wording import listed

_TITLED_MM = re.compile(r"(?m)(?:[(\[（,:=_]|\b(?:in|en|em)) ?(?:mm|毫米)(?:/d(?:ay)?)? ?[)\]）]?[\".,;\t ]*$")
"""At the end of a line, as in 'Daily rain, mm' or rain_mm.csv."""
_SCALED = re.compile(r"(?i)(?<!\d)(?:10+|0[.,]?0?1)(?!\d)|tenth|d[eé]cim|zehntel|dixi|scal|fa[ck]t|yy|十")
"""Beside these, mm in a title may not be the readings' own unit."""

_DIGITS = 9
"""Takes off what a conversion's binary arithmetic adds: 3 tenths are 0.3 mm."""


@dataclass(frozen=True)
class GaugeReadings:
    """Readings that the caller took from files that this package cannot read, such as those of a SWAT project.

    Attributes:
        readings: Rain [mm] by day and station id.
        stations: ``lat``, ``lon`` and perhaps ``elevation`` by id, in the same order.
        files: Where they were read from.
    """

    readings: pd.DataFrame
    stations: pd.DataFrame
    files: list[Path]


def gauge_files(source: GaugeSource, given: GaugeReadings | None = None) -> list[Path]:
    """Return the files of readings and positions."""
    path = source.precipitation
    files = given.files if given else cma.cma_files(path)
    if not files and not source.project_folder:
        if not source.stations and (locations := _arcswat_locations(source)) is not None:
            return [path, *arcswat.station_files(locations["name"], path)]
        files = _tables(source)
    return [*(files or [path]), *filter(None, [source.stations])]


def read_gauge_files(source: GaugeSource, given: GaugeReadings | None = None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return mm by day and station, and the stations in the same order. ``given`` replaces the files of readings."""
    path = source.precipitation
    if source.project_folder and not given:
        remedy = "Give the gauges as tables, or name the project in a study file."
        raise InputError("A SWAT project's gauges cannot be read here.", path, remedy=remedy)
    stations = read_stations(source.stations, source.crs, source.stations_sheet) if source.stations else None
    if given or (files := cma.cma_files(path)):
        if source.units:
            raise InputError("These files have units of their own.", path, None, "Remove 'units' from the study.")
        wanted = None if stations is None else {name.upper() for name in stations.index}
        readings, own = (given.readings, given.stations) if given else cma.read_cma(files, wanted)
        if stations is None:
            return readings, own
        readings = readings.loc[:, readings.columns.str.upper().isin(wanted)]  # the table chooses among them
        return _matched(readings, stations.index, source), stations
    if stations is None and (locations := _arcswat_locations(source)) is not None:
        readings = arcswat.read_station_files(locations["name"], path, replace(_layout(source, None), lost=None))
        mm = (readings * (RAIN.factor(source.units or "mm") or 1)).round(_DIGITS)
        return mm, station_table(locations, "name", source.crs, path)
    tables = [read_dated(file, _layout(source, stations)) for file in _tables(source)]
    stations = _own_positions(tables, source) if stations is None else stations
    return _of_tables(tables, source, stations.index), stations


def rain_in_mm(table: DatedTable) -> pd.DataFrame:
    """Return a product's table in mm, by the unit that its headings or its format give."""
    mm = _in_mm(table, None, pd.Index([], str))
    conventions.check_not_metres(mm.to_numpy()[:, _without_unit(table, pd.Index([], str))], table.path)
    return mm


def _layout(source: GaugeSource, stations: pd.DataFrame | None) -> TableLayout:
    return TableLayout(
        RAIN,
        source.sheet,
        source.value_column,
        source.missing,
        source.trace,
        by_station=True,
        lost=-np.inf if source.dry_blanks else None,
        stated=source.layout or UNSTATED,
        ids=() if stations is None else tuple(stations.index),
    )


def _tables(source: GaugeSource) -> list[Path]:
    """Return the table, or those of a folder or a pattern, as agencies give a file for each station."""
    path = source.precipitation
    if not path.is_dir() and "*" not in path.name:
        return [path]
    found = path.iterdir() if path.is_dir() else path.parent.glob(re.sub(r"\*+", "*", path.name))
    files = [file for file in sorted(found) if file.is_file() and holds_data(file.name, ()) and file != source.stations]
    if not (files := [file for file in files if not path.is_dir() or is_table(file)]):
        remedy = "Name a table, a folder of tables or of CMA files, a pattern such as 'rain/*.csv', or a TxtInOut."
        raise InputError("There is no table, SWAT project or CMA precipitation file here.", path, None, remedy)
    return files


def _arcswat_locations(source: GaugeSource) -> pd.DataFrame | None:
    """Return the table if it is ArcSWAT's: names and positions, and no dates."""
    path = source.precipitation

    def is_header(cells: list[str]) -> bool:
        return bool(find_column(cells, "name") and position_columns(cells, source.crs))

    if source.layout or not path.is_file() or is_workbook(path):
        return None
    text = read_text(path)
    rows = [re.split(r'"?\s*[,;\t|]\s*"?' if re.search("[,;\t|]", line) else " +", line) for line in head_lines(text)]
    header = next((cells for cells in rows if not cells[0][:1].isdigit() and is_header(cells)), None)
    if header is None or date_columns(header) or month_columns(header) or find_column(header, "system:index"):
        return None
    return read_table(path, ["name"])


def _own_positions(tables: list[DatedTable], source: GaugeSource) -> pd.DataFrame:
    """A station that is in several files has the position in the last."""
    parts = []
    for table in tables:
        if table.stations is None or not position_columns(list(table.stations), source.crs):
            remedy = "Name a table with id, lat and lon as 'stations' under 'gauges'."
            raise InputError("The readings do not say where their stations are.", table.path, None, remedy)
        parts.append(station_table(table.stations, table.stations.columns[0], source.crs, table.path))
    stations = pd.concat(parts)
    return stations[~stations.index.str.casefold().duplicated(keep="last")]


def _of_tables(tables: list[DatedTable], source: GaugeSource, ids: pd.Index) -> pd.DataFrame:
    """Return the tables' mm, with a column for each id."""
    parts = []
    for table in tables:
        coded = np.isneginf(table.values)
        values = table.values.mask(coded) if source.dry_blanks else table.values
        mm = _in_mm(replace(table, values=values), source.units, ids)
        if not source.units:
            conventions.check_scale(mm.loc[:, _without_unit(table, ids)].to_numpy(), table.path)
        mm = mm.mask(coded.to_numpy(), -np.inf) if source.dry_blanks else mm
        parts.append(mm if table.named or len(ids) > 1 or len(tables) > 1 else mm.set_axis(ids, axis=1))
    path = source.precipitation
    readings = _matched(parts[0] if len(parts) == 1 else joined(parts, [table.path for table in tables]), ids, source)
    if source.dry_blanks is None:
        conventions.check_dry_days(readings, path)
    if not source.dry_blanks:
        return readings
    dry = ids if source.dry_blanks is True else pd.Index(source.dry_blanks)
    if len(unknown := dry.difference(ids)):
        problem = f"'dry_blanks' lists stations that are not here: {listed(unknown)}."
        raise InputError(problem, source.stations_file, None, "Spell each id as this table does.")
    return conventions.with_dry_days(readings.mask(np.isneginf(readings)), np.isneginf(readings), dry)


def _without_unit(table: DatedTable, ids: pd.Index) -> np.ndarray:
    """Mark the series whose unit the table leaves open. Where a title or one heading says mm, that holds for all."""
    headings = [f"{name if table.named and name not in ids else ''} {table.units[name] or ''}" for name in table.values]
    units = list(map(RAIN.units_in, headings))
    is_titled = _TITLED_MM.search(table.title) and not _SCALED.search(table.title)
    says_mm = is_titled or any(RAIN.factor(unit) == 1 for each in units for unit in each)
    return np.array([not (each or says_mm) for each in units])


def _in_mm(series: DatedTable, stated: str | None, ids: pd.Index) -> pd.DataFrame:
    """Convert a table, and take the units out of its headings."""
    known, table = set(ids.str.casefold()), series.values
    bare = {name: name if name.casefold() in known or not series.named else RAIN.without_units(name) for name in table}
    own_ids = {name: each if each.casefold() in known else "" for name, each in bare.items()}
    factors = np.array([series.factor(name, RAIN, stated, own_ids[name]) for name in table])
    if not stated:
        message = "%s, %s: by the table's unit, values are multiplied by %g."
        for factor in np.unique(factors[factors != 1]):
            names = listed(table.columns[factors == factor])
            logging.getLogger(__name__).warning(message, series.path.name, names, factor)
    values = table.to_numpy()
    mm = values if (factors == 1).all() else (values * factors).round(_DIGITS)
    if np.isin(values[values > RECORD_DAY_MM], cma.TRACE_CODES).any():
        if not stated and (factors == 1).all() and not np.nan_to_num(values % 1).any():
            problem = "The table has CMA's codes and only whole numbers, so it may be in tenths of a millimetre."
            raise InputError(problem, series.path, None, "Set 'units' under 'gauges' to '0.1 mm' or 'mm'.")
        mm = cma.decoded(values, mm)
        logging.getLogger(__name__).warning(
            "%s has CMA's code for a trace, so all of CMA's codes are decoded.", series.path.name
        )
    return pd.DataFrame(mm, table.index, list(bare.values()))


def _matched(readings: pd.DataFrame, ids: pd.Index, source: GaugeSource) -> pd.DataFrame:
    keys = ids.map(id_key)
    spelling = pd.Series(ids, keys)[~keys.duplicated(keep=False)].to_dict()
    readings = readings.rename(columns=lambda name: name if name in ids else spelling.get(id_key(name), name))
    unmatched = {
        f"Not in {source.stations_file.name}": readings.columns.difference(ids, sort=False),
        f"In {source.stations_file.name} but not here": ids.difference(readings.columns, sort=False),
        "Here twice": readings.columns[readings.columns.duplicated()],
    }
    if faults := " ".join(f"{label}: {listed(names)}." for label, names in unmatched.items() if len(names)):
        remedy = "Spell each id the same in both tables, or remove it from both."
        if len(ids) == 1:
            remedy += " If the table is one station's weather, name its rain as 'value_column'."
        raise InputError(f"The station ids do not match. {faults}", source.precipitation, "header", remedy)
    return readings[list(ids)]
