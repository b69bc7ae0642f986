"""Evapotranspiration, soil water and snow that were observed, as further targets of a calibration."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from suite import hydro, precip
from suite.errors import InputError
from suite.geo.files import is_table
from suite.periods import Period
from suite.progress import Progress
from suite.settings import Settings, UserPath
from suite.tables import find_column
from suite.tables.daily import TableLayout, read_dated
from suite.wording import listed

BASIN = 0
"""The label of a series for the whole basin. Subbasins count from 1."""
LEAST_VALUES = 6
MOST_ET_MM_A_DAY, LEAST_MEAN_ET_MM_A_DAY = 20.0, 0.15
_DEPTH = re.compile(r"(?:(?P<mm>mm|kg ?/? ?m\W*2)|(?P<cm>cm)|m(?: of water equivalent)?)(?P<rest>\W.*)?")
_A_DAY, _A_SECOND = re.compile(r"\W*(?:per )?d(?:ay)?\b.*"), re.compile(r"\W*(?:per )?s\b.*")


def _as_listed(name: Any) -> Any:
    return re.sub(r"[ -]", "_", name.strip().lower()) if isinstance(name, str) else name


class TargetSource(Settings):
    """A table or grids of one quantity. docs/reference/calibration.md explains each key."""

    of: Annotated[Literal["et", "soil_water", "snow"], BeforeValidator(_as_listed)]
    path: UserPath
    variable: str | None = None
    units: str | None = None
    weight: float = Field(default=0.5, gt=0, le=100)
    pattern_only: bool | None = None


@dataclass(frozen=True)
class Target:
    """``means`` [mm, or for ET mm a day] has a row for each span of days, by its first, and a column for each subbasin.

    ``days`` holds each span's length.
    """

    source: TargetSource
    means: pd.DataFrame
    days: pd.Series

    @property
    def pattern_only(self) -> bool:
        """Soil water is measured over other depths than the model's, so by default only its rise and fall count."""
        return self.source.of == "soil_water" if self.source.pattern_only is None else self.source.pattern_only

    def within(self, period: Period) -> pd.DataFrame:
        """Return the spans that lie wholly in a period, of the series that vary there and have enough values."""
        last_days = self.means.index + pd.to_timedelta(self.days.to_numpy() - 1, "D")
        means = self.means[(self.means.index >= period[0]) & (last_days <= period[1])]
        return means.loc[:, (means.count() >= LEAST_VALUES) & (means.nunique() > 1)]


def read_target(
    source: TargetSource,
    project: hydro.Project,
    subbasins: Callable[[], precip.Subbasins],
    period: Period | None,
    progress: Progress,
) -> Target:
    """Read a target at any step from a day to a month. Only a grid asks for the `subbasins`."""
    if is_table(source.path):
        values, unit = _read_table(source, project)
    else:
        grid = precip.GridSource.model_construct(path=source.path, variable=source.variable)
        values, unit = precip.read_subbasin_means(grid, subbasins(), period, f"Reading {source.of}", progress)
    values = (
        values.where(values > -1).dropna(how="all").rename_axis("time")
    )  # the codes for missing values are negative
    if len(values) < LEAST_VALUES:
        raise InputError(
            f"It has fewer than {LEAST_VALUES} values.", source.path, None, "Check the file and the periods."
        )
    dates = pd.DatetimeIndex(values.index)
    step = int(dates.to_series().diff().dt.days.mode().iloc[0])
    if step >= 28 and dates.to_period("M").is_unique:
        values = values.set_axis(dates.to_period("M").to_timestamp())
        days = pd.Series(dates.days_in_month, values.index)
    else:  # a year's last composite may be shorter
        days = dates.to_series().diff(-1).dt.days.abs().fillna(step).clip(upper=step).astype(int)
    target = Target(source, values, days)
    return target if target.pattern_only and source.of != "et" else _in_millimetres(target, source.units or unit)


def _read_table(source: TargetSource, project: hydro.Project) -> tuple[pd.DataFrame, str]:
    """Take a column for each of some subbasins, or one for the whole basin. A unit may follow a name in brackets."""
    values = read_dated(source.path, TableLayout(months=True)).values
    headings = values.columns.to_series().str.extract(r"(?P<name>.*?)\s*(?:[(\[](?P<unit>.*)[)\]])?$")
    if source.variable:
        if not (
            found := find_column(headings["name"], source.variable) or find_column(values.columns, source.variable)
        ):
            raise InputError(
                f"There is no column '{source.variable}'.", source.path, "header", f"Name one of: {listed(values)}."
            )
        headings = headings[(headings["name"] == found) | (headings.index == found)]
    if headings["unit"].nunique() > 1 and not source.units:
        raise InputError("The columns have different units.", source.path, "header", "Give them all in one.")
    numbers = headings["name"].str.extract(r"(?i)^(?:sub(?:basin)?[ _]?)?(\d{1,9})$", expand=False).astype(float)
    if len(numbers) == 1 and numbers.isna().all():
        numbers[:] = BASIN
    elif len(wrong := numbers.index[~numbers.isin(project.subbasins.index) | numbers.duplicated()]):
        remedy = (
            "Name each column for a subbasin, once. Or give one for the whole basin, or choose one with 'variable'."
        )
        raise InputError("This is no further subbasin of the project.", source.path, f"column '{wrong[0]}'", remedy)
    return values[headings.index].set_axis(numbers.astype(int).to_numpy(), axis=1), next(
        iter(headings["unit"].dropna()), ""
    )


def _in_millimetres(target: Target, unit: str) -> Target:
    """A depth of ET without a time is the total of its span."""
    source, remedy = target.source, "Set 'units' to mm, for the total of each step, or to mm/day."
    if not (found := _DEPTH.fullmatch(unit.strip().lower() or "mm")):
        remedy += " For another quantity that rises and falls with it, set 'pattern_only: true'."
        if target.pattern_only:
            return target
        raise InputError(f"'{unit}' is not a depth of water.", source.path, None, remedy)
    means, rest = target.means * (1 if found["mm"] else 10 if found["cm"] else 1000), found["rest"] or ""
    if source.of == "et":
        if _A_SECOND.fullmatch(rest):
            means = means * 86_400
        elif not _A_DAY.fullmatch(rest):
            means = means.div(target.days, axis=0)
        mean, most = np.nanmean(means), np.nanmax(means)
        if not target.pattern_only and (most > MOST_ET_MM_A_DAY or mean < LEAST_MEAN_ET_MM_A_DAY):
            problem = f"This would be {mean:.2g} mm of ET a day on average, and up to {most:.3g}."
            raise InputError(problem, source.path, None, f"{remedy} Remove any codes for missing values.")
    return Target(source, means, target.days)
