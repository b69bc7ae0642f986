"""Held-out skill in detail: by time scale and place, by intensity, and in the largest storms."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import xarray as xr

from suite.periods import Period
from suite.precip.scoring.held_out import Sample, samples
from suite.scores import (
    AMOUNT_SCORES,
    DETECTION_SCORES,
    LEAST_COVER,
    WET_DAY_MM,
    amount_scores,
    detection_scores,
    in_class,
)

SCALES = {"daily": "D", "monthly": "M", "seasonal": "Q-NOV", "annual": "Y"}
"""Seasons are December to February, March to May and so on."""

CLASSES_MM = ((WET_DAY_MM, np.inf), (1.0, np.inf), (WET_DAY_MM, 10.0), (10.0, 25.0), (25.0, 50.0), (50.0, np.inf))
STORMS, STORM_DAYS = 10, 3


def skill_tables(held_out: xr.Dataset, periods: Mapping[str, Period] | None = None) -> dict[str, pd.DataFrame]:
    """Return the tables ``scales``, ``classes`` and ``storms``, on the station-days that every scenario has."""
    amounts, chosen = ["n", *AMOUNT_SCORES], list(samples(held_out, periods))
    layouts = {
        "scales": (_by_scale, ["scale", "scope", "station", *amounts, *DETECTION_SCORES]),
        "classes": (_by_class, ["from_mm", "below_mm", *amounts, *DETECTION_SCORES]),
        "storms": (_by_storm, ["rank", "first", "last", "observed_mm", "estimated_mm", *amounts]),
    }
    return {
        name: pd.DataFrame(
            [{"scenario": each.scenario, "period": each.period, **row} for each in chosen for row in rows(each)],
            columns=["scenario", "period", *columns],
        )
        for name, (rows, columns) in layouts.items()
    }


def _by_scale(sample: Sample) -> Iterator[dict]:
    sides = sample.estimated, sample.observed
    areal = [side.mean(axis=1).to_frame() for side in sides]
    for scale, frequency in SCALES.items():
        estimated, observed = (_totals(side, frequency) for side in sides)
        scopes: list[tuple] = [("pooled", None, estimated, observed)]
        scopes.append(("areal", None, *(_totals(side, frequency) for side in areal)))
        scored = np.flatnonzero(np.isfinite(observed).any(axis=0))
        scopes += [("station", sample.observed.columns[at], estimated[:, at], observed[:, at]) for at in scored]
        for scope, station, estimate, gauge in scopes:
            detection = detection_scores(estimate, gauge) if scale == "daily" else {}
            yield {"scale": scale, "scope": scope, "station": station, **amount_scores(estimate, gauge), **detection}


def _totals(daily: pd.DataFrame, frequency: str) -> np.ndarray:
    """Sum the days that are there, which are the same on both sides. A span with too few is NaN."""
    if frequency == "D":
        return daily.to_numpy()
    spans = daily.groupby(pd.DatetimeIndex(daily.index).to_period(frequency))
    counts = spans.count()
    index = pd.PeriodIndex(counts.index)
    lengths = ((index + 1).start_time - index.start_time).days.to_numpy()
    return np.where(counts >= LEAST_COVER * lengths[:, None], spans.sum(), np.nan)


def _by_class(sample: Sample) -> Iterator[dict]:
    """Amounts are scored on the days whose reading is in the class. A hit is a day that both sides put in it."""
    estimated, observed = sample.estimated.to_numpy(), sample.observed.to_numpy()
    for low, high in CLASSES_MM:
        chosen = in_class(observed, low, high)
        scores = amount_scores(estimated[chosen], observed[chosen]) | detection_scores(estimated, observed, low, high)
        yield {"from_mm": low, "below_mm": high if np.isfinite(high) else np.nan, **scores}


def _by_storm(sample: Sample) -> Iterator[dict]:
    """A storm is one of the wettest spells of three days in the gauges' mean. No two overlap."""
    estimated, observed = sample.estimated, sample.observed
    totals = observed.mean(axis=1).rolling(STORM_DAYS).sum().to_numpy(copy=True)
    for rank in range(1, STORMS + 1):
        if not (totals > 0).any():
            return
        last = int(np.nanargmax(totals))
        days = slice(last - STORM_DAYS + 1, last + 1)
        yield {
            "rank": rank,
            "first": observed.index[days][0],
            "last": observed.index[last],
            "observed_mm": totals[last],
            "estimated_mm": estimated.iloc[days].mean(axis=1).sum(),
            **amount_scores(estimated.iloc[days].to_numpy(), observed.iloc[days].to_numpy()),
        }
        totals[days.start : last + STORM_DAYS] = np.nan
