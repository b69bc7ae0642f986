"""Give each subbasin its weather: the nearest station's, or the mean of a grid."""

import logging
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import geopandas
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from suite.decoding import read_text
from suite.errors import InputError
from suite.geo.files import is_table, matching_files
from suite.geo.grid import KM_PER_DEGREE, on_sphere
from suite.hydro.build.description import Variable
from suite.hydro.build.weather import KINDS
from suite.periods import Period
from suite.precip.gauges.arcswat import read_station_files
from suite.precip.gauges.stations import read_stations, station_table
from suite.progress import Progress
from suite.setup.settings import Weather, WeatherSource
from suite.tables import find_column, read_series, read_table
from suite.tables.daily import TableLayout
from suite.wording import listed

FAR_KM = 100

log = logging.getLogger(__name__)


@dataclass
class AssignedWeather:
    """Daily ``tables`` by key of ``weather``, with only the columns in use, and each subbasin's column by variable."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    stations: dict[Variable, pd.Series] = field(default_factory=dict)
    elevations_m: dict[str, float] = field(default_factory=dict)

    def monthly_rain_mm(self) -> np.ndarray:
        """Return the mean rain of January to December, over the subbasins."""
        daily = self.tables["precipitation"][self.stations["precipitation"].unique()].mean(axis=1)
        return 30.4 * daily.groupby(pd.DatetimeIndex(daily.index).month).mean().reindex(range(1, 13)).to_numpy()

    def description(self, weather: Weather) -> dict[str, Any]:
        """Return the ``weather`` that ``build`` reads, for tables saved as ``weather/KEY.csv``."""
        options = {
            "generate": list(weather.generate),
            "gaps": weather.gaps == "generate" and weather.gaps,
            "station_elevations_m": self.elevations_m | weather.station_elevations_m,
        }
        return {key: f"weather/{key}.csv" for key in self.tables} | {key: each for key, each in options.items() if each}


def assign_weather(
    weather: Weather, subbasins: geopandas.GeoDataFrame, period: Period | None, progress: Progress
) -> AssignedWeather:
    """Read every variable. The two temperatures of a subbasin come from one station."""
    assigned, read = AssignedWeather(), cache(read_series)
    listing = weather.stations and read_stations(weather.stations.path, weather.stations.crs)
    for variable, kind in KINDS.items():
        tables, places = [], listing
        for position, key in enumerate(kind.tables):
            if (source := getattr(weather, key)) is None:
                continue
            if not is_table(path := matching_files(source.file)[0]) and path.suffix.lower() != ".dat":
                from suite.setup.grids import subbasin_means  # Its libraries are slow to import.

                table, places = subbasin_means(key, source, subbasins.geometry, period, progress), None
            elif _lists_station_files(path):
                table, places = _station_files(path, position if variable == "temperature" else None)
            else:
                table = read(path)
            tables.append(_named_column(table, source))
        if not tables:
            continue
        if len(tables) == 2 and all(len(table.columns) == 1 for table in tables):
            tables[1] = tables[1].set_axis(tables[0].columns, axis=1)
        file = getattr(weather, kind.tables[0]).file
        columns = [column for column in tables[0] if all(column in table and table[column].count() for table in tables)]
        places = _places_of(columns, places, file)
        stations = _by_number(columns, subbasins, file) if places is None else _nearest(variable, places, subbasins)
        assigned.stations[variable], used = stations, list(stations.unique())
        for key, table in zip(kind.tables, tables, strict=True):
            filled = _filled(key, table, used, places) if weather.gaps == "nearest" and places is not None else table
            assigned.tables[key] = filled[used]
        if places is not None and "elevation" in places:
            assigned.elevations_m |= places.loc[used, "elevation"].dropna().to_dict()
    return assigned


def _lists_station_files(path: Path) -> bool:
    """Tell ArcSWAT's and QSWAT's table of locations by its header."""
    if path.suffix.lower() not in (".txt", ".csv"):
        return False
    header = "".join(filter(str.isalpha, read_text(path).lstrip().partition("\n")[0])).upper()
    return header in ("IDNAMELATLONGELEVATION", "IDNAMELATLONELEVATION")


def _station_files(path: Path, position: int | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = read_table(path, ["name"])
    return read_station_files(table["name"], path, TableLayout(), position), station_table(table, "name", None, path)


def _named_column(table: pd.DataFrame, source: WeatherSource) -> pd.DataFrame:
    if source.column is None:
        return table
    if (column := find_column(table.columns, source.column)) is None:
        remedy = f"Choose from: {listed(table.columns)}."
        raise InputError(f"There is no column '{source.column}'.", source.file, "header", remedy)
    return table[[column]]


def _places_of(columns: list[str], stations: pd.DataFrame | None, file: Path) -> pd.DataFrame | None:
    """Return the positions by column, or None for a table whose columns are not these stations."""
    if not columns:
        raise InputError("No column has values.", file, None, "The two temperatures need the same stations.")
    if stations is None:
        return None
    ids = {column: find_column(stations.index, column) for column in columns}
    unplaced = [column for column, found in ids.items() if found is None]
    if len(unplaced) == len(columns):
        return None
    if unplaced:
        problem = f"The table of stations has no position for {listed(unplaced)}."
        raise InputError(problem, file, "header", "Add them there, or remove their columns.")
    return stations.loc[list(ids.values())].set_axis(columns)


def _by_number(columns: list[str], subbasins: pd.DataFrame, file: Path) -> pd.Series:
    if len(columns) == 1:
        return pd.Series(columns[0], subbasins.index)
    found = pd.Series({number: find_column(columns, f"subbasin_{number}", str(number)) for number in subbasins.index})
    if found.isna().any() or len(columns) != len(found):
        remedy = "Give their positions as 'stations' under 'weather', or name one 'column'."
        raise InputError(f"It is not clear which subbasin takes which of {listed(columns)}.", file, "header", remedy)
    if not columns[0].startswith("subbasin_"):
        log.warning("The columns of %s are taken as the numbers of subbasins, not of stations.", file.name)
    return found


def _distances_km(points: pd.DataFrame, stations: pd.DataFrame) -> np.ndarray:
    chords = cdist(on_sphere(points.to_numpy()), on_sphere(stations[["lon", "lat"]].to_numpy()))
    return np.degrees(2 * np.arcsin(np.minimum(chords / 2, 1))) * KM_PER_DEGREE


def _nearest(variable: str, stations: pd.DataFrame, subbasins: pd.DataFrame) -> pd.Series:
    distances_km = _distances_km(subbasins[["longitude", "latitude"]], stations)
    if (furthest_km := distances_km.min(axis=1).max()) > FAR_KM:
        log.warning(
            "A subbasin is %.0f km from its nearest station for %s. Check the positions.", furthest_km, variable
        )
    return pd.Series(stations.index[distances_km.argmin(axis=1)], subbasins.index)


def _filled(key: str, table: pd.DataFrame, used: list[str], stations: pd.DataFrame) -> pd.DataFrame:
    """Give each missing day the value of the nearest station that has one."""
    order = _distances_km(stations.loc[used, ["lon", "lat"]], stations).argsort(axis=1, kind="stable")
    filled = table[used].copy()
    for station, others in zip(used, order, strict=True):
        for other in stations.index[others]:
            if not filled[station].hasnans:
                break
            filled[station] = filled[station].fillna(table[other])
    if count := filled.count().sum() - table[used].count().sum():
        log.warning("%s missing values of %s are taken from the nearest station that has them.", f"{count:,}", key)
    return filled
