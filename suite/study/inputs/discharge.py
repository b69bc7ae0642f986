"""Observed discharge: read it, and say what is doubtful in it."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Literal

import pandas as pd
from pydantic import AfterValidator, Field

from suite.errors import InputError, NeedsSettingError
from suite.missing import FLOW_CODES, LEAST_FILL_VALUE
from suite.periods import Period, span
from suite.precip.gauges.settings import Codes, Verdict
from suite.precip.quality import Finding, finding_on_days
from suite.settings import ONE_OR_MANY, Settings, UserPath
from suite.tables.daily import read_dated
from suite.tables.dated import DatedTable
from suite.tables.day_end import DayEnd
from suite.tables.layout import UNSTATED, Layout, TableLayout
from suite.tables.long_form import named_as_values
from suite.tables.names import find_column, id_key
from suite.tables.units import FLOW, RAIN, flow_from, names_a_level
from suite.wording import listed

MIN_OBSERVATIONS = 10
SPIKE_RATIO = 5.0
"""A flow above this many times its week's median is a spike. By default it is kept: flash floods look the same."""

Step = Literal["daily", "monthly"]
log = logging.getLogger(__name__)


class Discharge(Settings):
    """Observed flow at one reach, by default the outlet."""

    file: UserPath
    column: str | None = None
    reach: int | None = Field(default=None, ge=1)
    weight: float = Field(default=1.0, gt=0)
    role: Literal["calibrate", "validate"] = "calibrate"
    sheet: str | None = None
    value_column: str | None = None
    layout: Layout | None = None
    units: Annotated[str, AfterValidator(flow_from(1).checked)] | None = None
    area_km2: float | None = Field(default=None, gt=0)
    missing: Codes = ()
    real_flows: Annotated[tuple[float, ...], ONE_OR_MANY] = ()
    step: Step | None = None
    day_ends: DayEnd | None = None
    spikes: Verdict = "flag"


@dataclass(frozen=True)
class Gauge:
    """One gauged reach. ``recorded`` is in m³/s. A month's mean is indexed by the month's first day."""

    entry: Discharge
    reach: int
    column: str
    recorded: pd.Series
    step: Step = "daily"

    @property
    def calibration_weight(self) -> float:
        return self.entry.weight if self.entry.role == "calibrate" else 0.0

    @property
    def flow(self) -> pd.Series:
        """The usable observations."""
        return self._usable(self.recorded)

    def within(self, period: Period) -> pd.Series:
        """Return the usable observations whose day or month lies wholly inside a period, judged by it alone."""
        first, last = map(pd.Timestamp, period)
        flow = self._usable(self.recorded[first:last])
        return flow[flow.index + pd.offsets.MonthEnd(0) <= last] if self.step == "monthly" else flow

    def _usable(self, recorded: pd.Series) -> pd.Series:
        flow = recorded[recorded >= 0]  # a negative flow is a code for a missing one
        return flow.drop(_spikes(flow)) if self.entry.spikes == "drop" and self.step == "daily" else flow


def read_gauges(entries: tuple[Discharge, ...], outlet: int) -> list[Gauge]:
    """Read each entry's series. The other columns of its table are not read."""
    gauges = []
    for entry in entries:
        stated = entry.layout or UNSTATED
        layout = TableLayout(
            FLOW, entry.sheet, entry.value_column, entry.missing, months=True, stated=stated, series=entry.column
        )
        table = read_dated(entry.file, layout)
        column = _column(table, entry.column)
        recorded = table.values[column].dropna()
        if not table.known_format:
            _refuse_doubtful_codes(recorded, entry)
        flow = recorded * _factor(table, column, entry)
        name = column if table.named and not _is_value_column(table, entry.column) else table.value_column or column
        gauges.append(Gauge(entry, entry.reach or outlet, name, *_at_its_step(flow, entry, table.monthly)))
    return gauges


def check_gauge(gauge: Gauge, periods: dict[str, Period]) -> None:
    """Refuse a series that cannot do what its role asks, and mention a period in which it cannot be scored."""
    file, place = gauge.entry.file, f"column '{gauge.column}'"
    flows = {name: gauge.within(period) for name, period in periods.items()}
    needed = ["calibration"] if gauge.entry.role == "calibrate" else list(periods)
    usable = [flows[name] for name in needed if len(flows[name]) >= MIN_OBSERVATIONS]
    if not usable:
        held = f"runs from {span(gauge.flow.index[[0, -1]])}" if len(gauge.flow) else "is empty"
        unit = "days" if gauge.step == "daily" else "whole months"
        problem = f"Fewer than {MIN_OBSERVATIONS} {unit} are observed in the {' or '.join(needed)} period."
        raise InputError(f"{problem} The series {held}.", file, place, "Change the periods, or remove this entry.")
    if all(flow.nunique() == 1 for flow in usable):
        raise InputError("The flow never changes, so it cannot be scored.", file, place, "Is this the right column?")
    if gauge.step == "daily" and not gauge.entry.step and all(map(_one_a_month, usable)):
        problem = "The series has one value a month or fewer, and would be scored as if each were one day's flow."
        remedy = "Set 'step: monthly' in its entry if they are monthly means, or 'step: daily' if single gaugings."
        raise InputError(problem, file, place, remedy)
    if gauge.step == "daily" and not gauge.entry.step and all(map(_steady_by_month, usable)):
        problem = "The flow changes only from month to month, and would be scored as if it were daily."
        raise InputError(problem, file, place, "Set 'step: monthly' in its entry, or 'step: daily' if that is so.")
    for name in (name for name, flow in flows.items() if flow.empty):
        log.warning("Reach %d has no observed flow in the %s period, and no score there.", gauge.reach, name)


def gauge_findings(gauge: Gauge, periods: dict[str, Period]) -> Iterator[Finding]:
    """Yield rows of the quality table, for the days or months that are scored."""
    subject, daily = f"{gauge.column} (reach {gauge.reach})", gauge.step == "daily"
    for first, last in periods.values():
        steps, recorded = pd.date_range(first, last, freq="D" if daily else "MS"), gauge.recorded[first:last]
        for found, what, action in (
            (steps.difference(recorded.index), "no observation" if daily else "no monthly mean", "not scored"),
            (recorded.index[recorded < 0], "negative flow", "dropped"),
            (
                _spikes(recorded[recorded >= 0]) if daily else [],
                f"above {SPIKE_RATIO:g} times the week's median",
                "dropped" if gauge.entry.spikes == "drop" else "flagged",
            ),
        ):
            if len(found):
                yield finding_on_days("discharge", subject, what, action, found)


def _factor(table: DatedTable, column: str, entry: Discharge) -> float:
    """Return what turns a series into m³/s."""
    own_id = column if table.value_column else ""

    def with_area(area_km2: float) -> float:
        return table.factor(column, flow_from(area_km2), entry.units, own_id)

    if entry.area_km2 is None and with_area(1) != with_area(2):
        remedy = "Set 'area_km2' in its entry to the area that drains to the gauge."
        raise NeedsSettingError("The flow is a depth in mm a day.", entry.file, f"column '{column}'", remedy)
    factor = with_area(entry.area_km2 or 1)
    if factor != 1 and not entry.units:
        log.warning("%s, '%s': by the table's unit, values are multiplied by %.6g.", entry.file.name, column, factor)
    return factor


def _refuse_doubtful_codes(flow: pd.Series, entry: Discharge) -> None:
    coded = flow[(flow.isin(FLOW_CODES) | (flow >= LEAST_FILL_VALUE)) & ~flow.isin(entry.real_flows)]
    if len(coded):
        codes = listed(str(float(code)).removesuffix(".0") for code in coded.unique())
        problem = f"{codes} may be a flow, or a code for a missing one, first on {coded.index[0]:%Y-%m-%d}."
        remedy = f"Add 'missing: [{codes}]' to its entry in the study, or 'real_flows: [{codes}]'."
        raise NeedsSettingError(problem, entry.file, f"column '{flow.name}'", remedy)


def _spikes(flow: pd.Series) -> pd.Index:
    daily = flow.asfreq("D")
    return daily.index[daily > SPIKE_RATIO * daily.rolling(7, center=True, min_periods=4).median()]


def _one_a_month(flow: pd.Series) -> bool:
    return flow.index.to_period("M").is_unique


def _steady_by_month(flow: pd.Series) -> bool:
    return bool((flow.groupby(flow.index.to_period("M")).nunique() == 1).all())


def _at_its_step(flow: pd.Series, entry: Discharge, by_month: bool) -> tuple[pd.Series, Step]:
    """Take a series as monthly if it is stated to be, or is dated by months, or by only their first or last days."""
    days = pd.DatetimeIndex(flow.index)
    if entry.step == "daily" and by_month:
        raise InputError("The table is dated by months.", entry.file, None, "Remove 'step: daily' from its entry.")
    on_edges = len(days) > 2 and (days.is_month_start.all() or days.is_month_end.all())
    if entry.step == "daily" or not (entry.step or by_month or on_edges):
        return flow, "daily"
    if not (entry.step or by_month):
        log.warning(
            "%s has only months' first or last days, so its values are taken as monthly means.", entry.file.name
        )
    if _one_a_month(flow):
        return flow.set_axis(days.to_period("M").to_timestamp()), "monthly"
    # A mean that lacks a flood's day would be compared with one that has it.
    months = flow[flow >= 0].resample("MS").agg(["mean", "count"])
    return months["mean"][months["count"] == months.index.days_in_month].rename(flow.name), "monthly"


def _is_value_column(table: DatedTable, wanted: str | None) -> bool:
    return bool(wanted and table.value_column and named_as_values([table.value_column], wanted, FLOW))


def _column(table: DatedTable, wanted: str | None) -> str:
    """Return the series that ``wanted`` names: by its heading, by its station, or as the column of the only one."""
    names = list(table.values.columns)
    remedy = f"Set 'column' in the study's discharge entry to one of: {listed(names, 20)}."
    if wanted is not None:
        if found := named_as_values(names, wanted, FLOW) or [name for name in names if id_key(name) == id_key(wanted)]:
            return found[0]
        ids = [] if table.stations is None else list(map(id_key, table.stations.iloc[:, 0]))
        if ids != [id_key(wanted)] and not _is_value_column(table, wanted):
            raise NeedsSettingError(f"There is no column '{wanted}'.", table.path, "header", remedy)
    if len(names) > 1:
        raise NeedsSettingError("The table has several series.", table.path, "header", remedy)
    heading = table.value_column or names[0]
    if wanted is None and (names_a_level(heading) or find_column([RAIN.without_units(heading)], *RAIN.names)):
        problem = f"The only series is a water level or rain, by its name '{heading}'."
        raise NeedsSettingError(problem, table.path, "header", "Name a table of flow, or this series as 'column'.")
    return names[0]
