"""The held-out precipitation by station, by class of intensity and by month."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from suite.report.series import held_out_rain, once_for_each_run
from suite.runs.reading import Run
from suite.scores import DETECTION_SCORES, LEAST_COVER, detection_scores, in_class

STATION_SCORES = ("cc", "rmse", "mae", "rb", "pod", "far", "csi")


def station_summary(run: Run) -> pd.DataFrame:
    """Return the mean, standard deviation and median of each daily score over the stations.

    ``difference`` is the mean less that of the scenario with the smallest pooled RMSE in the period.
    """
    rows = run.table_or_empty("precipitation_scales", scale="daily", scope="station")
    if rows.empty:
        return rows
    scores = rows.melt(["scenario", "period"], list(STATION_SCORES), "score")
    groups = scores.astype({"value": float}).groupby(["scenario", "period", "score"], sort=False)["value"]
    table = groups.agg(stations="count", mean="mean", sd="std", median="median").reset_index()
    best = run.table("precipitation").sort_values("rmse", kind="stable").drop_duplicates("period")
    of_best = table.merge(best[["scenario", "period"]]).set_index(["period", "score"])["mean"]
    return table.assign(difference=table["mean"] - table.join(of_best.rename("best"), on=["period", "score"])["best"])


def intensity_classes(run: Run, period: str) -> pd.DataFrame:
    """Return the rows of ``precipitation_classes.csv`` for the classes that do not overlap."""
    rows = run.table_or_empty("precipitation_classes", period=period)
    return rows[rows["below_mm"].notna() | (rows["from_mm"] == rows["from_mm"].max())] if len(rows) else rows


def station_classes(run: Run) -> pd.DataFrame:
    """Score detection in each class at each station. ``n`` counts the readings in the class."""

    def rows() -> Iterator[dict[str, object]]:
        for period in _periods(run):
            days = held_out_rain(run, period)
            classes = intensity_classes(run, period)[["from_mm", "below_mm"]].drop_duplicates().to_numpy(float)
            readings, stations = days["observed"].to_numpy(), days["station"].to_numpy()
            for name, estimates in zip(days["scenario"].to_numpy(), days["predicted"].to_numpy(), strict=True):
                for at in np.flatnonzero(np.isfinite(estimates).any(axis=0)):
                    for low, high in classes:
                        ends = low, np.nan_to_num(high, nan=np.inf)
                        labels = {"scenario": name, "period": period, "station": stations[at]}
                        labels |= {"from_mm": low, "below_mm": high, "n": in_class(readings[:, at], *ends).sum()}
                        yield labels | detection_scores(estimates[:, at], readings[:, at], *ends)

    columns = ["scenario", "period", "station", "from_mm", "below_mm", "n", *DETECTION_SCORES]
    return pd.DataFrame(rows(), columns=columns)


@once_for_each_run
def monthly(run: Run) -> pd.DataFrame:
    """Return each month's precipitation [mm] in the mean of the stations, ``observed`` and ``estimated``.

    It is the mean of the scored days times the month's length. A month with too few such days is left out.
    """
    tables = []
    for period in _periods(run):
        observed, estimated = mean_of_stations(run, period)
        months = observed.resample("MS")
        lengths = pd.DatetimeIndex(months.count().index).days_in_month.to_numpy()
        totals = estimated.resample("MS").mean().mul(lengths, axis=0).rename_axis("month")
        totals = totals[(months.count() >= LEAST_COVER * lengths).to_numpy()]
        table = totals.melt(value_name="estimated", ignore_index=False)
        tables.append(table.assign(period=period, observed=(months.mean() * lengths).reindex(table.index)))
    if not tables:
        return pd.DataFrame()
    return pd.concat(tables).reset_index()[["scenario", "period", "month", "observed", "estimated"]]


def mean_of_stations(run: Run, period: str) -> tuple[pd.Series, pd.DataFrame]:
    """Return the daily precipitation [mm] of the gauges, and of each scenario, over the stations scored that day."""
    days = held_out_rain(run, period)
    counts = days["observed"].count("station")
    means = days.sum("station", min_count=1) / counts.where(counts > 0)
    return means["observed"].to_series(), pd.DataFrame(means["predicted"].to_pandas().T)


def _periods(run: Run) -> list[str]:
    """The scores of unseen days come from other predictions, and are left out."""
    scored = run.table_or_empty("precipitation_classes").get("period", ())
    return [period for period in dict.fromkeys(scored) if period != "unseen-days"]
