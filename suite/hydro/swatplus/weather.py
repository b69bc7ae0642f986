"""Stations and their daily weather files. SWAT+ makes up whatever it cannot find, so all of it is checked."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.executables.seam import Period
from suite.hydro.swatplus.index import Index
from suite.hydro.swatplus.text import Row, read_lines, read_rows, require_listed
from suite.hydro.txtinout.folder import Folder

RAIN = "pcp"
VARIABLES = {RAIN: 2, "tmp": 3, "slr": 4, "hmd": 5, "wnd": 6, "pet": 7}
"""Each variable's position in a row of weather-sta.cli."""
GENERATE_BELOW = -97.0
LONGEST_NAME = 50
_GENERATOR_ROWS = 14


@dataclass(frozen=True)
class Record:
    """What a weather file holds. ``values`` has one row for each of ``days``, and two columns for temperature."""

    header: Row
    days: NDArray[np.datetime64]
    values: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class WeatherFile:
    """One gauge's file, read when first needed."""

    path: Path
    variable: str

    @cached_property
    def record(self) -> Record:
        lines = read_lines(self.path)
        filled = (number for number, text in enumerate(lines, 1) if text.strip())
        top = [number for _, number in zip(range(4), filled, strict=False)]
        if len(top) < 4:
            raise InputError("The file holds no day of weather.", self.path, None, "Restore it.")
        header = Row(self.path, top[2], lines[top[2] - 1])
        if header.integer(1, "tstep"):
            raise header.fault("The file is sub-daily.", "Give daily weather: sub-daily runs are not supported.")
        width = 4 if self.variable == "tmp" else 3
        try:
            with warnings.catch_warnings(action="ignore"):
                table = np.loadtxt(lines[top[2] :], usecols=range(width), ndmin=2, comments=None)
        except ValueError:
            table = self._row_by_row(width)
        if not np.isfinite(table).all():
            table = self._row_by_row(width)
        return Record(header, self._days(table[:, 0], table[:, 1]), table[:, 2:])

    def _row_by_row(self, width: int) -> NDArray[np.float64]:
        """Take commas and Fortran's exponents, and name the line at fault."""
        names = ("The year", "The day", "The value", "The minimum")[:width]
        try:
            return np.array([[row.number(*column) for column in enumerate(names)] for row in self._rows()])
        except InputError as error:
            raise InputError(error.problem, error.file, error.place, "Write -99 for a missing value.") from None

    def _rows(self) -> list[Row]:
        return read_rows(self.path)[3:]

    def _days(self, years: NDArray[np.float64], numbers: NDArray[np.float64]) -> NDArray[np.datetime64]:
        year = (years.clip(1, 9999).astype(int) - 1970).astype("datetime64[Y]")
        days = year.astype("datetime64[D]") + (numbers.clip(0, 367).astype(int) - 1)
        faults = {
            "The row does not start with a year and a day of that year.": (days.astype(year.dtype) != year)
            | (years != years.clip(1700, 2250).round())
            | (numbers % 1 != 0),
            "The day does not come after the one above.": np.diff(days.astype(int), prepend=-(10**9)) <= 0,
        }
        for problem, faulty in faults.items():
            if faulty.any():
                raise self._rows()[faulty.argmax()].fault(problem)
        return days

    @property
    def elevation_m(self) -> float:
        return self.record.header.number(4, "elev")

    def coverage(self) -> Period | None:
        """Return the first and last day with a measurement. Files are often padded with -99."""
        days = self.record.days[(self.record.values > GENERATE_BELOW).all(axis=1)]
        return (pd.Timestamp(days[0]).as_unit("ns"), pd.Timestamp(days[-1]).as_unit("ns")) if len(days) else None

    def measured(self, days: pd.DatetimeIndex) -> NDArray[np.float64]:
        """Return the first value of each day, NaN where SWAT+ generates it. Refuse what it would misread."""
        record, wanted = self.record, days.to_numpy().astype("datetime64[D]")
        first, last = record.days[0], record.days[-1]
        rows = record.days.searchsorted(wanted).clip(max=len(record.days) - 1)
        inside = (wanted >= first) & (wanted <= last)
        if (skipped := inside & (record.days[rows] != wanted)).any():
            problem = f"{wanted[skipped][0]} is left out, and SWAT+ would take it as 0 or shift the years after it."
            raise self._rows()[rows[skipped][0]].fault(problem, "Give every day a row, with -99 for a missing value.")
        # SWAT+ reads on to the end of the file, into an array whose size comes from the header.
        years = last.item().year - max(first.item().year, days[0].year) + 1
        if (stated := record.header.integer(0, "nbyr")) < years:
            raise record.header.fault(f"nbyr is {stated}, but the file holds {years} years or more.")
        values = np.where(inside & (record.values[rows] > GENERATE_BELOW).all(axis=1), record.values[rows, 0], np.nan)
        if self.variable == RAIN:
            if (negative := values < 0).any():
                problem = f"SWAT+ would take {values[negative][0]:g} mm for a dry day."
                raise self._rows()[rows[negative][0]].fault(problem, "Write -99 for a missing value.")
            if first > wanted[0]:  # Rain is fetched a day ahead, when a late record has not yet begun.
                values[wanted == first] = np.nan
        return values


@dataclass(frozen=True)
class Weather:
    """A project's stations by name, in their file's order, and each variable's files by their listed name."""

    stations: dict[str, Row]
    files: dict[str, dict[str, WeatherFile]]

    def file(self, station: str, variable: str) -> WeatherFile | None:
        """Return a station's file, or None if SWAT+ generates the variable."""
        return self.files[variable].get(self.stations[station].values[VARIABLES[variable]])

    def used(self, rain: bool) -> list[WeatherFile]:
        """Return the files that some station reads, with or without those of rain."""
        variables = [variable for variable in VARIABLES if rain or variable != RAIN]
        files = (self.file(station, variable) for variable in variables for station in self.stations)
        return [file for file in dict.fromkeys(files) if file]


def read_weather(index: Index) -> Weather:
    files = {variable: _listed_files(index, variable) for variable in VARIABLES}
    listed = {variable: list(names) for variable, names in files.items()}
    generators = [row.word(0, "name") for row in read_rows(index.require("weather-wgn.cli"))[1::_GENERATOR_ROWS]]
    stations: dict[str, Row] = {}
    for row in index.rows("weather-sta.cli"):
        row.word(8, "atmo_dep")
        if stations.setdefault(row.values[0], row) is not row:
            raise row.fault(f"There are two stations named '{row.values[0]}'.", "Rename one.")
        require_listed(row, row.values[1], generators, "weather-wgn.cli", "have no climate to generate from")
        for variable, position in VARIABLES.items():
            # Older projects have wind direction, which SWAT+ ignores, in the place of PET.
            unused = variable == "pet" and (not files["pet"] or row.values[position] == "null")
            if row.values[position] != "sim" and not unused:
                require_listed(row, row.values[position], listed[variable], f"{variable}.cli", "make the weather up")
    return Weather(stations, files)


def _listed_files(index: Index, variable: str) -> dict[str, WeatherFile]:
    listing = index.find(f"{variable}.cli")
    rows = read_rows(listing, 0)[2:] if listing else []
    if not rows:
        return {}
    base, folders, files = index.weather_folder(variable), {}, {}
    for row in rows:
        name = row.word(0, "the file name")
        path = base / name.replace("\\", "/")
        if path.parent not in folders:
            folders[path.parent] = Folder(path.parent if path.parent.is_dir() else base)
        found = folders[path.parent].find(path.name)
        if not found and path.suffix.lower() == ".tmp":
            found = folders[path.parent].find(f"{path.stem}.tem")
        if not found or not (path.parent / found).is_file():
            remedy = "Restore it." + " Windows may delete files that end in .tmp." * (path.suffix.lower() == ".tmp")
            raise row.fault(f"'{name}' is not in {path.parent}, so SWAT+ would make the weather up.", remedy)
        if len(name) > LONGEST_NAME:
            problem = f"SWAT+ cuts a name at {LONGEST_NAME} characters, and would make the weather up."
            raise row.fault(problem, "Shorten the file's name, here and in weather-sta.cli.")
        files[name] = WeatherFile(path.parent / found, variable)
    return files
