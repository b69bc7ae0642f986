"""The flow by year, by calendar month and by frequency, and the water balance by subbasin."""

from collections.abc import Iterable, Iterator
from functools import reduce

import numpy as np
import pandas as pd

from suite.periods import DAYS_A_YEAR
from suite.report.series import Scored, once_for_each_run, scored_flows
from suite.runs import layout
from suite.runs.reading import Run
from suite.scores import flow_score_table

LEAST_IN_A_YEAR = {"daily": 90, "monthly": 6}
"""A year with fewer observed days or months has no scores."""
EXCEEDED_PERCENT = (5, 50, 95)
_STORES = ("soil_water", "snow")


@once_for_each_run
def by_year(run: Run) -> pd.DataFrame:
    """Score each calendar year. A year that two periods share has a row for each."""

    def rows() -> Iterator[pd.DataFrame]:
        for labels, (observed, simulated) in _cases(run):
            least = LEAST_IN_A_YEAR[run.step(labels["reach"])]
            for year, days in observed.groupby(pd.DatetimeIndex(observed.index).year):
                if len(days) >= least:
                    yield flow_score_table(simulated, days).assign(**labels, year=year)

    return _joined(rows(), "period", "reach", "year")


@once_for_each_run
def regime(run: Run) -> pd.DataFrame:
    """Return the mean flow [m³/s] of each calendar month, over its ``n`` observed days or months."""

    def rows() -> Iterator[pd.DataFrame]:
        for labels, (observed, simulated) in _cases(run):
            months = pd.DatetimeIndex(observed.index).month.rename("month")
            gauge = observed.groupby(months).agg(n="size", observed="mean")
            means = simulated.groupby(months).mean().unstack().rename("simulated").reset_index("month")
            yield means.join(gauge, on="month").assign(**labels)

    return _joined(rows(), "period", "reach", "month", "n", "observed")


def statistics(run: Run) -> pd.DataFrame:
    """Return the mean flow [m³/s] and that exceeded 5, 50 and 95% of the time, with the observed ones beside."""

    def described(flow: np.ndarray, prefix: str) -> dict[str, np.ndarray]:
        exceeded = {f"{prefix}q{share}": np.percentile(flow, 100 - share, axis=0) for share in EXCEEDED_PERCENT}
        return {f"{prefix}mean": flow.mean(axis=0)} | exceeded

    tables = (
        pd.DataFrame(
            labels | {"n": len(gauge)} | described(models.to_numpy(), "") | described(gauge.to_numpy(), "observed_"),
            models.columns,
        )
        for labels, (gauge, models) in _cases(run)
    )
    return _joined(tables)


@once_for_each_run
def subbasin_balance(run: Run) -> pd.DataFrame:
    """Return each subbasin's fluxes [mm a year], over the days of the periods that all scenarios cover."""
    stored = [name for name in run.scenarios if layout.subbasin_balance_file(run.folder, name).exists()]
    if not stored or "flows" not in run.table_names:
        return pd.DataFrame()
    balances = {name: run.subbasin_balance(name).drop_vars(_STORES, errors="ignore") for name in stored}
    days = reduce(pd.Index.intersection, (balance.get_index("time") for balance in balances.values()))
    days = days[np.any([(days >= first) & (days <= last) for first, last in run.periods.values()], axis=0)]
    if days.empty:
        return pd.DataFrame()
    means = {
        name: DAYS_A_YEAR * balance.sel(time=days).mean("time", skipna=False, dtype=float).to_dataframe()
        for name, balance in balances.items()
    }
    table = pd.concat(means, names=["scenario"]).reset_index("subbasin").assign(first=days[0], last=days[-1])
    return _joined([table], "subbasin", "first", "last")


def _cases(run: Run) -> Iterator[tuple[dict, Scored]]:
    for gauge in run.gauges if run.has_scored_flows else ():
        for period, flows in scored_flows(run, gauge["reach"]).items():
            yield {"period": period, "reach": gauge["reach"]}, flows


def _joined(tables: Iterable[pd.DataFrame], *first: str) -> pd.DataFrame:
    """Join tables that are indexed by scenario, and put some columns first."""
    if not (tables := list(tables)):
        return pd.DataFrame()
    table = pd.concat(tables).rename_axis("scenario").reset_index()
    return table[list(dict.fromkeys(["scenario", *first, *table]))]
