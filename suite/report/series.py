"""Flow and precipitation as they are scored, for the figures and the tables that the report adds."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import xarray as xr

from suite.runs.reading import Run
from suite.scores import LEAST_SHARE_OF_MONTH

MOST_DRAWN_REACHES = 3
"""With more gauges than this, only the main reach has figures of its own."""

Function = TypeVar("Function", bound=Callable[..., Any])


class Scored(NamedTuple):
    """Flow [m³/s] on the observed days or months of one period, with a column for each scenario that it scores."""

    observed: pd.Series
    simulated: pd.DataFrame


def once_for_each_run(function: Function) -> Function:
    """Keep a function's results as long as the run that is its first argument. Callers must not change them."""
    results: WeakKeyDictionary[Run, dict[Hashable, Any]] = WeakKeyDictionary()

    @wraps(function)
    def remembering(run: Run, *arguments: Hashable) -> Any:
        known = results.setdefault(run, {})
        if arguments not in known:
            known[arguments] = function(run, *arguments)
        return known[arguments]

    return cast(Function, remembering)


def all_reaches(run: Run) -> list[int]:
    """Return the gauged reaches, the main one first."""
    return list(dict.fromkeys([run.main_reach, *(gauge["reach"] for gauge in run.gauges)]))


def drawn_reaches(run: Run) -> list[int]:
    """Return the reaches that have figures of their own in the report."""
    reaches = all_reaches(run)
    return reaches if len(reaches) <= MOST_DRAWN_REACHES else reaches[:1]


@once_for_each_run
def series(run: Run, reach: int) -> xr.Dataset:
    """Return ``observed``, ``simulated``, ``basin_rain`` and any band's ``lower``, ``upper`` and ``best``.

    Any prediction interval is ``interval_lower`` and ``interval_upper``. The warm-up is left out.
    At a monthly gauge each whole month stands on its first day, with the mean flow and the total rain.
    """
    flows = run.flows.sel(reach=reach, drop=True)
    flows = flows.isel(time=flows["period"].to_numpy() != "warm-up").drop_vars("period")
    flows = flows.rename({end: f"interval_{end}" for end in ("lower", "upper") if end in flows})
    days = flows.get_index("time")
    band = run.table_or_empty("band", reach=reach)
    if len(band):
        flows = flows.assign(
            {name: ("time", values.reindex(days)) for name, values in band[["lower", "upper", "best"]].items()}
        )
    if run.step(reach) == "daily":
        return flows
    months = pd.DatetimeIndex(days).to_period("M").to_timestamp().rename("time")
    monthly = xr.Dataset()
    for name, values in flows.items():
        grouped = values.transpose("time", ...).to_pandas().groupby(months)
        monthly[name] = xr.DataArray(grouped.sum() if name == "basin_rain" else grouped.mean()).T
    counts = months.value_counts()
    whole = counts.index[counts == pd.DatetimeIndex(counts.index).days_in_month]
    return monthly.where(monthly["time"].isin(whole))


def observed_and_simulated(run: Run, reach: int) -> Scored:
    """Return all of `series`' flow as tables, also where nothing was observed."""
    flows = series(run, reach)
    return Scored(flows["observed"].to_series(), pd.DataFrame(flows["simulated"].to_pandas().T))


@once_for_each_run
def scored_flows(run: Run, reach: int) -> dict[str, Scored]:
    """Return the flow behind the scores of each period that has observations."""
    observed, simulated = observed_and_simulated(run, reach)
    rows, periods = run.table_or_empty("runoff", reach=reach), {}
    for period, days in run.periods.items():
        own = simulated.loc[slice(*days), list(rows["scenario"][rows["period"] == period])]
        own = own[observed[slice(*days)].notna()].dropna(axis=1, how="all").dropna()
        if own.size:
            periods[period] = Scored(observed[own.index], own)
    return periods


def monthly_means(run: Run, reach: int) -> Scored:
    """Return each month's mean flow. Where enough days were observed, all series are averaged over just those."""
    observed, simulated = observed_and_simulated(run, reach)
    counts = observed.resample("MS").count()
    is_scored = counts >= LEAST_SHARE_OF_MONTH * pd.DatetimeIndex(counts.index).days_in_month
    on_observed_days = simulated.where(observed.notna(), axis=0).resample("MS").mean()
    means = on_observed_days.where(is_scored, simulated.resample("MS").mean(), axis=0)
    return Scored(observed.resample("MS").mean().where(is_scored), means)


@once_for_each_run
def held_out_rain(run: Run, period: str) -> xr.Dataset:
    """Return the ``observed`` and ``predicted`` precipitation [mm] of the station-days that the tables score."""
    days = run.held_out[["observed", "predicted"]].sel(time=slice(*run.periods.get(period, (None,))))
    known = np.isfinite(days["predicted"].transpose("scenario", "time", "station").to_numpy())
    common = known[known.any(axis=(1, 2))].all(axis=0) & np.isfinite(days["observed"].to_numpy())
    return days.where(xr.DataArray(common, dims=("time", "station"))).astype(float)
