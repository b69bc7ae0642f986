"""Dated input files: measured weather, recorded inflows and reservoir releases.

SWAT uses dates only to find its first row, and then takes one row a step.
"""

import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.core.folder import ENCODING
from suite.hydro.swat2012.txtinout.fortran import fixed, fixed_row, free_row, real, repeated, words
from suite.periods import Period, span
from suite.wording import counted

logger = logging.getLogger(__name__)

MISSING_BELOW = -97.0
GAUGES_A_FILE = 360
"""SWAT reads only 1,850 characters of a rain file's row."""
MAX_GAUGES = 18 * GAUGES_A_FILE
_DATE_WIDTH = 7


@dataclass(frozen=True)
class WeatherFormat:
    """Header lines, and the width, implied decimals and number of values that each gauge has in a row."""

    header: int
    width: int
    decimals: int
    values: int = 1


RAIN = WeatherFormat(4, 5, 1)
TEMPERATURE = WeatherFormat(4, 5, 1, values=2)
SOLAR_HUMIDITY_WIND = WeatherFormat(1, 8, 3)
EVAPORATION = WeatherFormat(1, 5, 1)


def weather_rows(days: pd.DatetimeIndex, values: NDArray[np.float64], form: WeatherFormat) -> list[str]:
    """Write values, given by day, gauge and value, as dated rows."""
    codes, distinct = pd.factorize(values.ravel())
    cells = np.array([fixed(round(number, form.decimals), form.width) for number in distinct], f"S{form.width}")
    rows = zip(days.year, days.day_of_year, cells[codes].reshape(len(days), -1), strict=True)
    return [f"{year:4}{day:03}{row.tobytes().decode()}" for year, day, row in rows]


def gauge_files(
    title: str, days: pd.DatetimeIndex, values: NDArray[np.float64], elevations_m: Any, form: WeatherFormat
) -> list[list[str]]:
    """Return the lines of as many rain or temperature files as the gauges need."""
    if values.shape[1] > MAX_GAUGES:
        raise InputError(f"SWAT takes at most {MAX_GAUGES:,} gauges.", remedy="Use fewer subbasins or stations.")
    files = []
    for start in range(0, values.shape[1], GAUGES_A_FILE):
        part = slice(start, start + GAUGES_A_FILE)
        heights = "".join(f"{height:{form.width * form.values}.0f}" for height in elevations_m[part])
        header = [title, "Daily values", "Elevation of each station [m], then year and day", f"Elev   {heights}"]
        files.append(header + weather_rows(days, values[:, part], form))
    return files


@dataclass(frozen=True, eq=False)
class WeatherFile:
    """One weather file. If its dates are blank, its first row is ``shipped_start``, the day that file.cio gives."""

    path: Path
    lines: list[str]
    form: WeatherFormat
    gauges: int
    shipped_start: pd.Timestamp

    @cached_property
    def _stamps(self) -> NDArray[np.int64]:
        """Each row's date as YYYYDDD; 0 if blank and -1 if unreadable."""

        def stamp(line: str) -> int:
            try:
                return int(line[:4].strip() or 0) * 1000 + int(line[4:_DATE_WIDTH].strip() or 0)
            except ValueError:
                return -1

        rows = self.lines[self.form.header :]
        while rows and not rows[-1].strip("\x1a \t"):
            rows.pop()
        if not rows:
            raise InputError("The file has no rows of weather.", self.path, None, "Restore it.")
        return np.array([stamp(line) for line in rows])

    @property
    def dated(self) -> bool:
        """Whether the rows carry dates."""
        return bool(self._stamps[0])

    def coverage(self) -> Period:
        """Return the first and last day that a run could use."""
        first = self.shipped_start
        if self.dated:
            year, day = divmod(int(self._stamps[0]), 1000)
            if not (1 <= day <= 366 and year >= 1):
                raise self._fault(0, "The row does not start with a year (4 characters) and a day of the year (3).")
            first = pd.Timestamp(year, 1, 1) + pd.Timedelta(days=day - 1)
        return first, first + pd.Timedelta(days=len(self._stamps) - 1)

    def elevations(self, skip: int = _DATE_WIDTH) -> NDArray[np.float64]:
        """Return the gauges' elevations [m] from the header, where they follow so many characters."""
        columns = repeated(self.gauges, self.form.width * self.form.values, 0, skip=skip)
        try:
            return np.array(fixed_row(self.lines[self.form.header - 1], columns))
        except ValueError:
            raise self._fault(-1, "The gauges' elevations are not whole numbers in SWAT's columns.") from None

    def rows(self, days: pd.DatetimeIndex) -> range:
        """Return the rows that a run over these days reads."""
        wanted = np.asarray(days.year * 1000 + days.day_of_year)
        found = np.flatnonzero(self._stamps == wanted[0]) if self.dated else [(days[0] - self.shipped_start).days]
        if not len(found) or not 0 <= found[0] <= len(self._stamps) - len(days):
            raise InputError(
                f"The run needs {span(days)}, but the file's rows cover {span(self.coverage())}.",
                self.path,
                remedy="Extend the file, or shorten the period.",
            )
        rows = range(found[0], found[0] + len(days))
        stamps = self._stamps[rows.start : rows.stop]
        if len(wrong := np.flatnonzero((stamps != wanted) & (stamps != 0))):
            logger.warning(
                "%s, line %d: %d rows carry another date than the day that SWAT uses them for, from %s on. "
                "SWAT takes one row a day whatever its date, so look for a lost or repeated row.",
                *(self.path.name, self.form.header + rows[wrong[0]] + 1, len(wrong), f"{days[wrong[0]]:%Y-%m-%d}"),
            )
        return rows

    def read(self, days: pd.DatetimeIndex) -> NDArray[np.float64]:
        """Return values by gauge, value and day. Missing ones are NaN."""
        rows, width, count = self.rows(days), self.form.width, self.gauges * self.form.values
        lines = self.lines[self.form.header + rows.start : self.form.header + rows.stop]
        text = "".join(line[_DATE_WIDTH : _DATE_WIDTH + count * width].ljust(count * width) for line in lines)
        # A field is at most 8 bytes, so it can stand as an integer, and each distinct one is parsed once.
        fields = np.frombuffer(text.encode(ENCODING), f"S{width}").astype("S8")
        codes, distinct = pd.factorize(fields.view(np.uint64))
        numbers = np.empty(len(distinct))
        for code, field in enumerate(distinct.view("S8")):
            try:
                numbers[code] = real(field.decode(ENCODING), self.form.decimals)
            except ValueError:
                row, column = divmod(int(np.argmax(codes == code)), count)
                gauge = column // self.form.values + 1
                problem = f"Gauge {gauge} reads '{field.decode(ENCODING)}', which is not a number."
                remedy = f"Give each value exactly {width} characters, and write -99.0 for a missing one."
                raise self._fault(rows[row], problem, remedy) from None
        numbers[numbers < MISSING_BELOW] = np.nan
        return numbers[codes.reshape(len(days), count).T].reshape(self.gauges, self.form.values, len(days))

    def _fault(self, row: int, problem: str, remedy: str = "Correct the line.") -> InputError:
        return InputError(problem, self.path, f"line {self.form.header + row + 1}", remedy)


Step = Literal["constant", "year", "month", "day", "hour", "monthly release", "daily release"]
RECORD_FORMATS: dict[Step, tuple[int, int, int]] = {
    "constant": (6, 1, 1),
    "year": (6, 19, 2),
    "month": (6, 20, 3),
    "day": (6, 20, 3),
    "hour": (6, 21, 4),
    "monthly release": (1, 12, 12),
    "daily release": (1, 1, 1),
}
"""Header lines, the numbers that SWAT takes for a step even if it must go on to the next line, and those up to flow."""


@dataclass(frozen=True, eq=False)
class FlowRecord:
    """A point source or inlet, or a reservoir's measured release.

    A release file has no dates. Its rows count from ``shipped_start``, but daily ones only once the dam has ``opened``.
    """

    path: Path
    lines: list[str]
    step: Step
    shipped_start: pd.Timestamp
    opened: pd.Timestamp
    rows_a_day: int = 1

    @cached_property
    def dated(self) -> bool:
        """Whether SWAT finds its first row by date."""
        return not self.step.endswith("release") and (
            self.step not in ("day", "hour") or bool(self._table[:1, :2].sum() > 0)
        )

    def rows_before(self, first: pd.Timestamp) -> int:
        """Return how many rows of a file without dates a run starting on this day passes over."""
        if self.step == "monthly release":
            return first.year - self.shipped_start.year
        return (max(first, self.opened) - max(self.shipped_start, self.opened)).days * self.rows_a_day

    def coverage(self) -> Period | None:
        """Return the first and last day that the rows stand for, or None if any days will do."""
        table, first = self._table, self.shipped_start
        if self.step == "constant" or not len(table) or (self.step in ("month", "year") and not table[:, -1].any()):
            return None
        if self.dated:
            first = pd.Timestamp(int(np.clip(table[0, 1 if self.step == "hour" else -2], 1, 8000)), 1, 1)
        if self.step in ("day", "hour", "daily release"):
            first += pd.Timedelta(days=np.clip(table[0, 0], 1, 366) - 1 if self.dated else 0)
            length = pd.Timedelta(days=len(table) // self.rows_a_day - 1)
            return first, (first if self.dated else max(first, self.opened)) + length
        months = len(table) * (1 if self.step == "month" else 12)
        return first, (pd.Period(year=first.year, month=1, freq="M") + months - 1).end_time.normalize()

    def read(self, days: pd.DatetimeIndex) -> NDArray[np.float64]:
        """Return m³ for each day, or for each of its ``rows_a_day``."""
        table, years, months = self._table, np.asarray(days.year - days[0].year), np.asarray(days.month - 1)
        if self.step == "constant":
            return np.full(len(days), self._take(table, 0, 1)[0, 0])
        if self.step == "daily release":
            idle = int((days < self.opened).sum())
            return np.append(np.zeros(idle), 86400 * self._take(table, self.rows_before(days[0]), len(days) - idle))
        if self.step == "monthly release":
            return 86400 * self._padded(table, self.rows_before(days[0]), years[-1] + 1)[years, months]
        if self.step in ("day", "hour"):
            start = np.flatnonzero((table[:, 0] == days[0].day_of_year) & (table[:, 1] == days[0].year))
            row = (start[0] if len(start) else -1) if self.dated else self.rows_before(days[0])
            return self._take(table, row, len(days) * self.rows_a_day)[:, -1]
        steps = years * 12 + months if self.step == "month" else years
        start = np.flatnonzero(table[:, -2] == days[0].year)
        if not len(start) and table[:, -1].any():
            logger.warning("%s has no row for %d, the first year, so its inflow is lost.", self.path, days[0].year)
        # A search that finds nothing leaves SWAT with the last row for its first step.
        return self._padded(table, start[0] if len(start) else max(len(table) - 1, 0), steps[-1] + 1)[steps, -1]

    @cached_property
    def _table(self) -> NDArray[np.float64]:
        """The rows, up to their flow."""
        header, count, kept = RECORD_FORMATS[self.step]
        rows = []
        for line, text in enumerate(self.lines[header:], header + 1):
            try:
                if self.step == "daily release":
                    rows.append(fixed_row(text, ((0, 8, 2),)))
                elif text.strip("\x1a \t") and not (rows and self.step == "constant"):
                    # A short row makes SWAT read on into the next line, which does no harm among zeros.
                    is_dry = not any(map(real, words(text)[:count]))
                    rows.append((0.0,) * kept if is_dry else free_row(text, count)[:kept])
            except ValueError:
                problem = f"The row must start with {counted(count, 'number')}."
                raise InputError(problem, self.path, f"line {line}", "Write each step on one full line.") from None
        return np.array(rows).reshape(-1, kept)

    def _take(self, table: NDArray[np.float64], start: int, count: int) -> NDArray[np.float64]:
        if not 0 <= start <= len(table) - count:
            covered = f" They cover {span(period)}." if (period := self.coverage()) else ""
            remedy = "Extend the file, or shorten the period."
            raise InputError(f"The file's rows do not cover the simulated period.{covered}", self.path, None, remedy)
        return table[start : start + count]

    def _padded(self, table: NDArray[np.float64], start: int, count: int) -> NDArray[np.float64]:
        """Monthly and yearly files may end early; SWAT then takes zeros."""
        if start + count > len(table) and self.coverage():
            logger.warning("%s ends before the run does, and counts as zero from then on.", self.path)
        return self._take(np.vstack([table, np.zeros((count + max(start, 0), table.shape[1]))]), start, count)
