"""The held-out rain scores with their intervals, and how much of a correction's gain is only timing."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import xarray as xr

from suite import precip
from suite.periods import Period
from suite.precip.scoring.held_out import samples
from suite.study.plan import StudyInputs
from suite.study.statistics.intervals import RainBootstrap

COLUMNS = ["scenario", "product", "period", "offset_hours", "raw_rmse", "aligned_rmse", "corrected_rmse", "share"]


def scores_with_intervals(
    held_out: xr.Dataset, periods: Mapping[str, Period], seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the table of scores, and that of each pair's difference in RMSE."""
    scores, every = precip.score_held_out(held_out, periods), list(samples(held_out, periods))
    intervals, differences = [], []
    for period, rows in scores.groupby("period", sort=False):
        own = {sample.scenario: sample for sample in every if sample.period == period}
        readings = own[rows.at[rows["n"].idxmax(), "scenario"]].observed  # a scenario without estimates has none
        estimates = {name: sample.estimated for name, sample in own.items()}
        bootstrap = RainBootstrap(estimates, readings, rows.set_index("scenario"), seed)
        intervals.append(bootstrap.intervals().set_axis(rows.index))
        differences.append(bootstrap.differences("rmse").assign(period=period))
    columns = ["first", "second", "period", "n", "difference", "low", "high"]
    return scores.join(pd.concat(intervals)), pd.concat(differences)[columns]


def alignment_table(inputs: StudyInputs, held_out: xr.Dataset) -> pd.DataFrame:
    """Score each corrected product as it comes, aligned and corrected, on the station-days that all three have."""
    return pd.DataFrame(_rows(inputs, held_out), columns=COLUMNS)


def _rows(inputs: StudyInputs, held_out: xr.Dataset) -> Iterator[list[object]]:
    observed = pd.DataFrame(held_out["observed"].to_pandas())
    # A merge gains from the day's gauges, and not from the timing of its product.
    corrections = {name: each for name, each in inputs.study.scenarios.items() if each.method not in ("raw", "merge")}
    for product in dict.fromkeys(each for method in corrections.values() for each in method.product_names):
        raw, aligned, offset_hours = precip.product_at_stations(inputs.precipitation, product)
        for name in (name for name, method in corrections.items() if product in method.product_names):
            estimates = raw, aligned, pd.DataFrame(held_out["predicted"].sel(scenario=name).to_pandas())
            for period, days in (inputs.study.named_periods or {"all": (None, None)}).items():
                readings = observed[slice(*days)]
                errors = np.array([(each.reindex_like(readings) - readings).to_numpy(float) for each in estimates])
                if (shared := np.isfinite(errors).all(axis=0)).any():
                    before, moved, after = np.sqrt((errors[:, shared] ** 2).mean(axis=1))
                    share = (before - moved) / (before - after) if after < before else np.nan
                    yield [name, product, period, offset_hours, before, moved, after, share]
