"""Rain gauges: their daily readings, their positions and their folds."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyproj

from suite.errors import InputError
from suite.precip.gauge_source import GaugeSource
from suite.precip.grid import Bounds, Period, days_of
from suite.precip.quality import Finding, listed, screen_readings
from suite.precip.settings import CrossValidation
from suite.tables import find_column, read_series, read_table, to_numbers

LATITUDE = ("lat", "latitude")
LONGITUDE = ("lon", "long", "longitude", "long_", "lng")
DEFAULT_FOLDS = 5
FAR_KM = 300


@dataclass(frozen=True)
class Gauges:
    """``readings`` [mm] of consecutive days, NaN where missing, with a column for each row of ``stations``."""

    readings: pd.DataFrame
    stations: pd.DataFrame

    @property
    def points(self) -> np.ndarray:
        return self.stations[["lon", "lat"]].to_numpy()

    @property
    def days(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.readings.index)

    def on_days(self, days: pd.DatetimeIndex) -> np.ndarray:
        return self.readings.reindex(days).to_numpy()

    def only(self, chosen: np.ndarray) -> "Gauges":
        """Return the stations marked in a boolean array."""
        return Gauges(self.readings.loc[:, chosen], self.stations.loc[chosen])

    def during(self, period: Period | None) -> "Gauges":
        return self if period is None else Gauges(self.readings.loc[period[0] : period[1]], self.stations)


def read_gauges(source: GaugeSource, period: Period | None = None) -> tuple[Gauges, list[Finding]]:
    """Read and match the two tables. Stations keep the order of the station table."""
    stations = _read_stations(source.stations)
    readings = _matched(read_series(source.precipitation), stations.index, source)
    dates = pd.DatetimeIndex(readings.index)
    if len(dates) > 2 and (dates[1:] - dates[:-1]).min() != pd.Timedelta(days=1):
        raise InputError("The readings are not daily.", source.precipitation, remedy="Give one row of mm for each day.")
    if period:
        readings = readings.loc[period[0] : period[1]]
    if readings.isna().all(axis=None):
        when = f" from {period[0]:%Y-%m-%d} to {period[1]:%Y-%m-%d}" if period else ""
        raise InputError(f"There are no readings{when}.", source.precipitation, remedy="Check the dates and periods.")
    readings = readings.reindex(days_of((readings.index[0], readings.index[-1])))
    readings, findings = screen_readings(readings, source.precipitation.name)
    return Gauges(readings, stations), findings


def read_points(table: pd.DataFrame, path: Path) -> pd.DataFrame:
    """Return a table's ``lat`` and ``lon`` as checked degrees, with longitudes from -180 to 180."""
    points = to_numbers(table, ["lat", "lon"], path, missing_codes=())
    for column, low, high in (("lat", -90, 90), ("lon", -180, 360)):
        for line in points.index[~points[column].between(low, high)][:1]:
            problem = f"'{table.at[line, column]}' is not between {low} and {high} degrees."
            raise InputError(problem, path, f"line {line}, column '{column}'", "Give positions in decimal degrees.")
    return points.assign(lon=points["lon"].where(points["lon"] <= 180, points["lon"] - 360))


def check_distances(gauges: Gauges, basin: Bounds, path: Path) -> list[Finding]:
    """Flag stations far from the basin. If all are, the coordinates are wrong, and interpolation would not show it."""
    nearest = np.clip(gauges.points, basin[:2], basin[2:])
    far = pyproj.Geod(ellps="WGS84").inv(*gauges.points.T, *nearest.T)[2] > FAR_KM * 1000
    if far.all():
        problem = f"No station is within {FAR_KM} km of the subbasins, near {basin[1]:.1f}° N, {basin[0]:.1f}° E."
        raise InputError(problem, path, remedy="Check that lat and lon are not swapped; south and west are negative.")
    finding = f"more than {FAR_KM} km from the subbasins"
    return [Finding(path.name, f"station {name}", finding, "kept") for name in gauges.stations.index[far]]


def station_folds(stations: pd.DataFrame, settings: CrossValidation, path: Path) -> np.ndarray:
    """Return each station's fold, numbered from 0."""
    if settings.folds == "column" or (settings.folds is None and "fold" in stations):
        if "fold" not in stations or (stations["fold"] == "").any() or stations["fold"].nunique() < 2:
            remedy = "Give every station a fold, in two folds or more, or set cross_validation: {folds: 5}."
            raise InputError("The stations are not divided into folds.", path, "column 'fold'", remedy)
        return pd.factorize(stations["fold"].str.casefold())[0]
    count = len(stations) if settings.folds == "leave-one-out" else int(settings.folds or DEFAULT_FOLDS)
    return np.arange(len(stations)) % count


def _read_stations(path: Path) -> pd.DataFrame:
    table = read_table(path, required=[("id", "station", "station_id", "code", "name"), LATITUDE, LONGITUDE])
    for line in table.index[(table["id"] == "") | table["id"].str.casefold().duplicated()][:1]:
        problem = f"Station '{table.at[line, 'id']}' appears twice." if table.at[line, "id"] else "The id is empty."
        raise InputError(problem, path, f"line {line}", "Give each station an id of its own.")
    stations = read_points(table, path)
    if elevation := find_column(table.columns, "elevation", "elev", "altitude"):
        stations["elevation"] = to_numbers(table, [elevation], path)[elevation]
    if fold := find_column(table.columns, "fold"):
        stations["fold"] = table[fold]
    return stations.set_axis(pd.Index(table["id"], name="id"))


def _matched(readings: pd.DataFrame, ids: pd.Index, source: GaugeSource) -> pd.DataFrame:
    spelling = {name.casefold(): name for name in ids}
    readings = readings.rename(columns=lambda name: spelling.get(name.casefold(), name))
    unmatched = {
        f"Not in {source.stations.name}": readings.columns.difference(ids, sort=False),
        f"In {source.stations.name} but not here": ids.difference(readings.columns, sort=False),
        "Here twice": readings.columns[readings.columns.duplicated()],
    }
    if faults := " ".join(f"{label}: {listed(names)}." for label, names in unmatched.items() if len(names)):
        remedy = "Spell each id the same in both tables, or remove it from both."
        raise InputError(f"The station ids do not match. {faults}", source.precipitation, "header", remedy)
    return readings[list(ids)]
