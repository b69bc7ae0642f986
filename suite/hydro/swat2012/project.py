"""A SWAT2012 project in memory."""

import re
from bisect import bisect
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.core.folder import Folder, read_lines
from suite.hydro.swat2012 import revisions, value_limits
from suite.hydro.swat2012.txtinout import databases
from suite.hydro.swat2012.txtinout.coefficients import read_coefficients
from suite.hydro.swat2012.txtinout.dated import LAND_USE, DatedChange, caught_up, reached, read_dated_changes
from suite.hydro.swat2012.txtinout.inputs import FileInputs
from suite.hydro.swat2012.txtinout.network import Code, Command
from suite.hydro.swat2012.txtinout.schedule import (
    Operation,
    read_schedule,
    rotated,
    year_starts,
)
from suite.hydro.swat2012.txtinout.series import FlowRecord, WeatherFile
from suite.periods import Period

MAX_YEARS = 1000
MEASURED = 1
LAST_CALENDAR_START = 180
"""After a later first day, SWAT's management year ends on this day, and only in the southern hemisphere."""
HRU_FILES = ("hru", "mgt", "sol", "chm", "gw", "ops", "sep", "sdr")
"""The kinds of file on an HRU's line of a .sub file, in order."""

GAUGE_INPUTS = {"rain": "IRGAGE", "temperature": "ITGAGE", "solar": "ISGAGE", "humidity": "IHGAGE", "wind": "IWGAGE"}


@dataclass(frozen=True, eq=False)
class Swat2012Data:
    """An unmodified TxtInOut. Subbasins, reaches and reservoirs stand in fig.fig's order, HRUs in their subbasin's.

    Attributes:
        inputs: Values by kind of file: ``inputs["gw"]["ALPHA_BF"]`` has one for each HRU.
        hru_subbasin: For each HRU, the position of its subbasin.
        hru_lines: For each HRU, its line in the .sub file.
        schedule_lines: For each HRU, the lines of its operations, in the order of this period.
        weather: The files of each variable that is measured.
        records: Inflows and reservoir releases, by the position of their command.
        rewritten: The lines of the files that differ from the folder's because other weather or limits were given.
    """

    files: Folder
    period: Period
    commands: tuple[Command, ...]
    inputs: dict[str, FileInputs]
    hru_subbasin: NDArray[np.intp]
    hru_lines: tuple[str, ...]
    schedule_lines: tuple[tuple[str, ...], ...]
    schedules: tuple[tuple[Operation, ...], ...]
    plants: dict[int, databases.PlantEntry]
    fertilisers: dict[int, databases.FertiliserEntry]
    tillages: dict[int, databases.Tillage]
    urban: dict[int, databases.Urban]
    effluents: dict[int, databases.EffluentEntry]
    weather: dict[str, tuple[WeatherFile, ...]]
    records: dict[int, FlowRecord]
    rewritten: dict[str, list[str]] = field(default_factory=dict, kw_only=True)
    revision: str = "692"

    def with_revision(self, revision: object) -> Self:
        return replace(self, revision=revisions.read_number(revision))

    @cached_property
    def behaviours(self) -> revisions.Behaviours:
        return revisions.behaviours_of(self.revision)

    @cached_property
    def deposition(self) -> databases.DepositionEntry:
        """The atmospheric deposition, as this revision reads its file."""
        step, old = self.inputs["bsn"].one("IATMODEP"), self.behaviours
        name = self.inputs["cio"].one("ATMOFILE") if step in (0, 1, 2) else ""
        lines = self.files.lines(name, "file.cio") if name else []
        if old.deposition_heading_skips_blank_lines:
            lines = [line for line in lines if line.strip()]
        if step == 2:
            return databases.read_daily_deposition(
                self.files, name, lines[5:], len(self.subbasins), self.days, old.daily_deposition_loses_first_row
            )
        if step == 1 and name:
            return databases.read_monthly_deposition(
                self.files,
                name,
                lines[5:],
                len(self.subbasins),
                self.inputs["cio"].one("NBYR") if old.deposition_in_fixed_columns else None,
            )
        return databases.read_yearly_deposition(
            [] if step else lines[5:], len(self.subbasins), 0.0 if step else np.nan, old.deposition_in_fixed_columns
        )

    @property
    def folder(self) -> Path:
        return self.files.path

    @property
    def input_files(self) -> list[Path]:
        """The files that flow depends on."""
        return [self.folder / name for name in sorted(self.files.used)]

    @property
    def warm_up_years(self) -> int:
        return int(self.inputs["cio"].one("NYSKIP"))

    @cached_property
    def days(self) -> pd.DatetimeIndex:
        return pd.date_range(*self.period, name="time")

    def numbers(self, code: Code) -> NDArray[np.int64]:
        """Return the numbers of the subbasins, reaches or reservoirs."""
        return np.array([command.number for command in self.commands if command.code == code], int)

    @property
    def reaches(self) -> tuple[int, ...]:
        return tuple(sorted(self.numbers(Code.ROUTE).tolist()))

    @property
    def outlet(self) -> int:
        """The last reach routed, which need not have the highest number."""
        return int(self.numbers(Code.ROUTE)[-1])

    @cached_property
    def subbasins(self) -> pd.DataFrame:
        """``area_km2``, ``latitude`` and ``elevation_m``, by subbasin number."""
        sub = self.inputs["sub"]
        columns = {"area_km2": sub["SUB_KM"], "latitude": sub["SUB_LAT"], "elevation_m": sub["SUB_ELEV"]}
        return pd.DataFrame(columns, pd.Index(self.numbers(Code.SUBBASIN), name="subbasin")).sort_index()

    @cached_property
    def hrus(self) -> pd.DataFrame:
        """What parameter names can select by: ``subbasin``, ``land_use``, ``slope``, ``group`` and ``texture``."""

        def from_title(label: str) -> list[str]:
            pattern = re.compile(rf"\b{label}\s*:?\s*(\S+)", re.IGNORECASE)
            return [found[1] if (found := pattern.search(title)) else "" for title in self.inputs["hru"]["TITLE"]]

        soil, subbasin = self.inputs["sol"], self.numbers(Code.SUBBASIN)[self.hru_subbasin]
        described = {"land_use": from_title("Luse"), "slope": from_title("Slope")}
        return pd.DataFrame({"subbasin": subbasin, **described, "group": soil["HYDGRP"], "texture": soil["TEXTURE"]})

    @property
    def steps_a_day(self) -> int:
        """How many steps SWAT divides a day's rain into, or 0 in a daily run."""
        minutes = self.inputs["cio"].one("IDT")
        return 1440 // minutes if self.inputs["bsn"].one("IEVENT") > 0 and minutes > 0 else 0

    @cached_property
    def operations(self) -> pd.DataFrame:
        """All schedules end to end, with each operation's ``hru``, ``line``, ``year`` from 1, and its ``years``."""
        rows = []
        for hru, operations in enumerate(self.schedules):
            starts = year_starts(operations)
            rows += [(*each, hru, line, bisect(starts, line), len(starts)) for line, each in enumerate(operations)]
        return pd.DataFrame(rows, columns=[*Operation._fields, "hru", "line", "year", "years"])

    @cached_property
    def value_limits(self) -> dict[str, tuple[float, float]]:
        """The limits that SWAT-CUP would clip changed values to, if this is its project."""
        if value_limits.FILE in self.rewritten:
            return value_limits.read_limits(self.rewritten[value_limits.FILE])
        name = self.files.find(value_limits.FILE)
        return value_limits.read_limits(read_lines(self.folder / name)) if name else {}

    def with_value_limits(self, file: Path | None) -> Self:
        if file is None and self.value_limits:
            return self
        lines = read_lines(file) if file else value_limits.usual_lines()
        if not value_limits.read_limits(lines):
            raise InputError("It has no row of a name and two limits.", file, None, "Name Absolute_SWAT_Values.txt.")
        return replace(self, rewritten=self.rewritten | {value_limits.FILE: lines})

    @cached_property
    def all_practices(self) -> list[tuple[int, DatedChange]]:
        """The lines of the .ops files, each with its HRU, whether or not the run reaches them."""
        names = ((hru, hru_file(line, "ops")) for hru, line in enumerate(self.hru_lines))
        return [(hru, each) for hru, name in names if name for each in self.dated_changes[name]]

    @cached_property
    def practices(self) -> list[tuple[int, DatedChange]]:
        """The lines of the .ops files that the run reaches, each with its HRU."""
        names = ((hru, hru_file(line, "ops")) for hru, line in enumerate(self.hru_lines))
        return [(hru, each) for hru, name in names if name for each in reached(self.dated_changes[name], self.period)]

    @cached_property
    def subbasin_coefficients(self) -> dict[str, NDArray[np.float64]]:
        """What line 3 of each .sub file gives with ISPROJ 3. A 0 stands for the basin's value."""
        applies = self.inputs["cio"].one("ISPROJ") == 3 and not self.behaviours.has_no_subbasin_coefficients
        return read_coefficients(self.files, self.inputs["sub"].files, applies)

    @cached_property
    def banded(self) -> NDArray[np.bool_]:
        """For each subbasin, whether it has elevation bands."""
        return (self.inputs["sub"]["ELEVB"][:, 0] > 0) & (self.inputs["sub"]["ELEVB_FR"][:, 0] > 0)

    def weather_period(self, rain: bool = False) -> Period:
        """Return the days that the measured weather covers. Rain is left out unless asked, as a forcing replaces it."""
        spans = [file.coverage() for name, files in self.weather.items() if rain or name != "rain" for file in files]
        if not spans:
            return self.period if rain else (pd.Timestamp(1901, 1, 1), pd.Timestamp(2099, 12, 31))
        return max(first for first, _ in spans), min(last for _, last in spans)

    def record_periods(self) -> dict[str, Period]:
        """Return the days that each file of inflows or releases covers, by its name."""
        return {record.path.name: span for record in self.records.values() if (span := record.coverage())}

    @cached_property
    def dated_changes(self) -> dict[str, list[DatedChange]]:
        """Return `own_dated_changes` with the dates that they have in this period."""
        own_start = stated_period(self.inputs["cio"], self.files)[0]
        return {name: caught_up(changes, own_start, self.period) for name, changes in self.own_dated_changes.items()}

    @cached_property
    def own_dated_changes(self) -> dict[str, list[DatedChange]]:
        """Return the lines of lup.dat and of each .ops file, by the file's name."""
        names = [LAND_USE] if self.files.find(LAND_USE) else []
        names += filter(None, (hru_file(line, "ops") for line in self.hru_lines))
        return {name: read_dated_changes(self.files, name) for name in dict.fromkeys(names)}

    def safe_start(self, first: pd.Timestamp) -> pd.Timestamp:
        """Return the first day, from this one on, on which a run keeps its management.

        In the north, SWAT never starts a schedule's second year in a run that begins after `LAST_CALENDAR_START`.
        And it waits a year for an operation whose date has passed, which puts a rotation out of step for good.
        """
        own = self.period[0]
        if any(len(year_starts(operations)) > 1 for operations in set(self.schedules)):
            anniversaries = (own + pd.DateOffset(years=year - own.year) for year in (first.year, first.year + 1))
            return next(day for day in anniversaries if day >= first)
        northern = self.inputs["sub"]["SUB_LAT"][self.hru_subbasin] >= 0
        managed = any(north and len(operations) > 1 for north, operations in zip(northern, self.schedules, strict=True))
        late = first.day_of_year > LAST_CALENDAR_START >= own.day_of_year
        return pd.Timestamp(first.year + 1, 1, 1) if late and managed else first

    def with_period(self, first: Any, last: Any) -> Self:
        """Return the same project over other days. Every calendar year keeps its place in the rotations."""
        period = pd.Timestamp(first), pd.Timestamp(last)
        _check_period(period, self.files)
        years = period[0].year - self.period[0].year
        distinct = dict(zip(self.schedule_lines, self.schedules, strict=True))
        moved = {lines: rotated(lines, operations, years) for lines, operations in distinct.items()}
        lines = tuple(moved[each] for each in self.schedule_lines)
        schedules = read_schedules(self.files, self.inputs["mgt"], lines)
        return replace(self, period=period, schedule_lines=lines, schedules=schedules)

    def fault(
        self, kind: str, position: int | np.integer, problem: str, remedy: str, name: str | None = None
    ) -> InputError:
        """Describe a fault in one of the files of a kind, at the input of this name."""
        file = self.inputs[kind].files[position]
        return InputError(problem, self.folder / (self.files.find(file) or file), name, remedy)


def hru_file(line: str, kind: str) -> str:
    """Return one of the file names on an HRU's line of a .sub file."""
    start = 13 * HRU_FILES.index(kind)
    return line[start : start + 13].strip()


def has_septic_system(sep: FileInputs) -> NDArray[np.bool_]:
    """Say for each HRU whether its .sep file switches one on."""
    return np.asarray((sep["ISEP_TYP"] > 0) & (sep["ISEP_OPT"] != 0))


def read_schedules(
    folder: Folder, mgt: FileInputs, lines: tuple[tuple[str, ...], ...]
) -> tuple[tuple[Operation, ...], ...]:
    """Most HRUs share a few schedules, so each is read once."""
    first_file = dict(zip(reversed(lines), reversed(mgt.files), strict=True))
    read = {each: read_schedule(folder, name, each) for each, name in first_file.items()}
    return tuple(read[each] for each in lines)


def stated_period(cio: FileInputs, folder: Folder) -> Period:
    """Return the days that file.cio asks for."""
    years, year, first_day, last_day = (cio.one(name) for name in ("NBYR", "IYR", "IDAF", "IDAL"))
    if not (1 <= years <= MAX_YEARS and 1 <= year <= 9999 - years and first_day <= 366 and last_day <= 366):
        problem = f"NBYR, IYR, IDAF and IDAL do not describe a period of 1 to {MAX_YEARS} years."
        raise folder.fault("file.cio", 8, problem, "Correct lines 8 to 11.")
    last_year = year + years - 1
    last = pd.Timestamp(last_year, 1, 1) + pd.Timedelta(days=(last_day if last_day > 0 else 366) - 1)
    period = (
        pd.Timestamp(year, 1, 1) + pd.Timedelta(days=max(first_day, 1) - 1),
        min(last, pd.Timestamp(last_year, 12, 31)),
    )
    _check_period(period, folder)
    return period


def _check_period(period: Period, folder: Folder) -> None:
    if period[1] < period[0]:
        raise folder.fault("file.cio", None, "The run ends before it starts.", "Correct its first and last day.")
    for year in range(period[0].year, period[1].year):
        if year % 100 == 0 and year % 400:
            problem = f"The run passes the end of {year}, which SWAT takes for a leap year, so later dates would slip."
            raise folder.fault("file.cio", None, problem, f"End the run in {year}, or start it after.")


def forcing_elevations(project: Swat2012Data) -> np.ndarray:
    """Return the elevation [m] that a forcing stands for in each subbasin, in fig.fig's order.

    A forcing is a mean over the area, so with elevation bands PLAPS spreads it about the bands' mean elevation.
    """
    sub, banded = project.inputs["sub"], project.banded
    shares = np.maximum(sub["ELEVB_FR"], 0)
    mean = (sub["ELEVB"] * shares).sum(axis=1) / np.where(banded, shares.sum(axis=1), 1)
    return np.rint(np.where(banded, mean, sub["SUB_ELEV"]))
