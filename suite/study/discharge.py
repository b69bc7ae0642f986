"""Observed discharge: read it, and say what is doubtful in it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pandas as pd
from pydantic import Field

from suite.errors import InputError
from suite.precip.quality import Finding, finding_on_days
from suite.settings import Settings, UserPath
from suite.study.periods import Period, span
from suite.tables import find_column, read_series
from suite.tables.day_end import DayEnd

MIN_OBSERVED_DAYS = 10
SPIKE_RATIO = 5.0
"""A flow above this many times its week's median is flagged. It is kept, since flash floods look the same."""

log = logging.getLogger(__name__)


class Discharge(Settings):
    """Observed daily flow [m³/s] at one reach, by default the outlet."""

    file: UserPath
    column: str | None = None
    reach: int | None = Field(default=None, ge=1)
    weight: float = Field(default=1.0, gt=0)
    role: Literal["calibrate", "validate"] = "calibrate"
    day_ends: DayEnd | None = None
    step: Literal["daily", "monthly"] | None = None


@dataclass(frozen=True)
class Gauge:
    """One gauged reach. ``recorded`` is in m³/s, as the file has it."""

    entry: Discharge
    reach: int
    column: str
    recorded: pd.Series
    step: Literal["daily", "monthly"] = "daily"

    @property
    def flow(self) -> pd.Series:
        """The usable observations. A negative flow is a code for a missing one."""
        return self.recorded[self.recorded >= 0]

    def within(self, period: Period) -> pd.Series:
        """Return the usable observations whose day or month lies wholly inside a period."""
        first, last = map(pd.Timestamp, period)
        flow = self.flow[first:last]
        return flow[flow.index + pd.offsets.MonthEnd(0) <= last] if self.step == "monthly" else flow


def read_gauges(entries: tuple[Discharge, ...], outlet: int) -> list[Gauge]:
    """Read each entry's series, and each file once."""
    tables = {file: read_series(file) for file in dict.fromkeys(entry.file for entry in entries)}
    gauges = []
    for entry in entries:
        table = tables[entry.file]
        column = _column(table, entry.column, entry.file)
        gauges.append(Gauge(entry, entry.reach or outlet, column, table[column].dropna()))
    return gauges


def check_gauge(gauge: Gauge, periods: dict[str, Period]) -> None:
    """Refuse a series that cannot do what its role asks, and mention a period in which it cannot be scored."""
    file, place = gauge.entry.file, f"column '{gauge.column}'"
    counts = {name: len(gauge.flow[first:last]) for name, (first, last) in periods.items()}
    needed = ["calibration"] if gauge.entry.role == "calibrate" else list(periods)
    usable = [gauge.flow[slice(*periods[name])] for name in needed if counts[name] >= MIN_OBSERVED_DAYS]
    if not usable:
        held = f"runs from {span(gauge.flow.index[[0, -1]])}" if len(gauge.flow) else "is empty"
        problem = f"Fewer than {MIN_OBSERVED_DAYS} days are observed in the {' or '.join(needed)} period."
        raise InputError(f"{problem} The series {held}.", file, place, "Change the periods, or remove this entry.")
    if all(flow.nunique() == 1 for flow in usable):
        raise InputError("The flow never changes, so it cannot be scored.", file, place, "Is this the right column?")
    if all(flow.index.to_series().diff().min() >= pd.Timedelta(days=28) for flow in usable):
        problem = "The series has one value a month or fewer, and would be scored as if each were one day's flow."
        raise InputError(problem, file, place, "Give daily discharge.")
    for name in (name for name, count in counts.items() if not count):
        log.warning("Reach %d has no observed flow in the %s period, and no score there.", gauge.reach, name)


def gauge_findings(gauge: Gauge, periods: dict[str, Period]) -> Iterator[Finding]:
    """Yield rows of the quality table, for the days that are scored."""
    subject = f"{gauge.column} (reach {gauge.reach})"
    daily = gauge.flow.asfreq("D")
    spikes = daily.index[daily > SPIKE_RATIO * daily.rolling(7, center=True, min_periods=4).median()]
    negative = gauge.recorded.index.difference(gauge.flow.index)
    for period in periods.values():
        days = pd.date_range(*period)
        for found, what, action in (
            (days.difference(gauge.recorded.index), "no observation", "not scored"),
            (days.intersection(negative), "negative flow", "dropped"),
            (days.intersection(spikes), f"above {SPIKE_RATIO:g} times the week's median", "flagged"),
        ):
            if len(found):
                yield finding_on_days("discharge", subject, what, action, found)


def _column(table: pd.DataFrame, wanted: str | None, file: Path) -> str:
    remedy = f"Set 'column' in the study's discharge entry to one of: {', '.join(table.columns[:20])}."
    if wanted is None:
        if len(table.columns) > 1:
            raise InputError("The table has several series.", file, "header", remedy)
        return table.columns[0]
    if (found := find_column(table.columns, wanted)) is None:
        raise InputError(f"There is no column '{wanted}'.", file, "header", remedy)
    return found
