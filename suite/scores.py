"""Skill scores of flow and of precipitation, and how sure they are. A score that is undefined is NaN."""

from collections.abc import Iterator

import hydroeval
import numpy as np
import numpy.typing as npt
import pandas as pd

FLOW_SCORES = ("nse", "r2", "rmse", "kge", "pbias")
PRECIPITATION_SCORES = ("cc", "rmse", "mae", "rb", "pod", "far", "csi", "fbi50")
WET_DAY_MM = 0.1
HEAVY_DAY_MM = 50.0
RESAMPLES = 2000
MIN_BLOCKS = 4
"""An interval needs observations in this many calendar quarters."""


def flow_scores(simulated: pd.Series, observed: pd.Series) -> dict[str, float]:
    """Score flow on the ``n`` dates that both series have.

    ``r2`` is the squared Pearson correlation. ``pbias`` [%] is positive for too little flow, as in SWAT-CUP.
    """
    model, gauge = _common_days(simulated, observed).to_numpy().T
    if not len(gauge):
        return {"n": 0} | dict.fromkeys(FLOW_SCORES, np.nan)
    with np.errstate(all="ignore"):
        kge, correlation = hydroeval.kge(model, gauge)[:2, 0]
        nse, rmse, pbias = (score(model, gauge) for score in (hydroeval.nse, hydroeval.rmse, hydroeval.pbias))
    if not np.ptp(gauge):  # rounding would leave a tiny variance to divide by
        nse = kge = correlation = np.nan
    return {"n": len(gauge)} | dict(
        zip(FLOW_SCORES, map(_defined, (nse, correlation**2, rmse, kge, pbias)), strict=True)
    )


def precipitation_scores(
    estimated: npt.ArrayLike, observed: npt.ArrayLike, wet_mm: float = WET_DAY_MM
) -> dict[str, float]:
    """Score daily precipitation [mm], pooled over the ``n`` places where both have a value.

    Two pandas objects are joined on their labels; arrays must have one shape. ``rb`` [%] is positive for too much
    rain. ``pod``, ``far`` and ``csi`` count days with at least `wet_mm`, and ``fbi50`` days with at least 50 mm.
    """
    if isinstance(estimated, pd.Series | pd.DataFrame) and isinstance(observed, pd.Series | pd.DataFrame):
        estimated, observed = estimated.align(observed, join="inner")
    pairs = np.stack([np.asarray(estimated, float), np.asarray(observed, float)]).reshape(2, -1)
    estimate, gauge = pairs[:, np.isfinite(pairs).all(axis=0)]
    if not len(gauge):
        return {"n": 0} | dict.fromkeys(PRECIPITATION_SCORES, np.nan)

    def reaching(rain: np.ndarray, threshold_mm: float) -> np.ndarray:
        return rain >= threshold_mm * (1 - 1e-6)  # a reading of 0.7 held in single precision is a little under 0.7

    error = estimate - gauge
    forecast, wet = reaching(estimate, wet_mm), reaching(gauge, wet_mm)
    hits = np.sum(forecast & wet)
    with np.errstate(all="ignore"):
        scores = {
            "cc": np.corrcoef(estimate, gauge)[0, 1] if np.ptp(estimate) and np.ptp(gauge) else np.nan,
            "rmse": np.sqrt(np.mean(error**2)),
            "mae": np.mean(np.abs(error)),
            "rb": 100 * error.sum() / gauge.sum(),
            "pod": hits / wet.sum(),
            "far": 1 - hits / forecast.sum(),
            "csi": hits / np.sum(forecast | wet),
            "fbi50": reaching(estimate, HEAVY_DAY_MM).sum() / reaching(gauge, HEAVY_DAY_MM).sum(),
        }
    return {"n": len(gauge)} | {name: _defined(score) for name, score in scores.items()}


def flow_score_intervals(simulated: pd.Series, observed: pd.Series, seed: int) -> dict[str, float]:
    """Return 95% intervals of the flow scores, as ``nse_low``, ``nse_high``, ``r2_low`` and so on.

    Calendar quarters are resampled whole, because the errors of neighbouring days are not independent.
    """
    [resampled] = _resampled_scores(_common_days(simulated, observed), seed)
    ends = {name: _interval(resampled[name]) for name in FLOW_SCORES}
    return {
        f"{name}_{side}": end for name in FLOW_SCORES for side, end in zip(("low", "high"), ends[name], strict=True)
    }


def paired_nse_difference(first: pd.Series, second: pd.Series, observed: pd.Series, seed: int) -> dict[str, float]:
    """Return ``difference``, the first NSE minus the second on ``n`` common days, and its 95% ``low`` and ``high``.

    Both are scored on the same resampled quarters, so a flood that both miss does not widen the interval.
    """
    days = _common_days(first, second, observed)
    one, other = _resampled_scores(days, seed)
    low, high = _interval(one["nse"] - other["nse"])
    difference = flow_scores(days[0], days[2])["nse"] - flow_scores(days[1], days[2])["nse"]
    return {"n": len(days), "difference": difference, "low": low, "high": high}


def _common_days(*series: pd.Series) -> pd.DataFrame:
    return pd.concat(series, axis=1, join="inner", keys=range(len(series))).astype(float).dropna()


def _resampled_scores(days: pd.DataFrame, seed: int) -> Iterator[dict[str, np.ndarray]]:
    """Yield the scores of each column against the last, in every resample.

    All five follow from sums over each quarter, so a resample costs a number of quarters and not of days.
    """
    dates = pd.DatetimeIndex(days.index)
    quarters, block = np.unique(dates.year * 4 + dates.quarter, return_inverse=True)
    if len(quarters) < MIN_BLOCKS:
        yield from (dict.fromkeys(FLOW_SCORES, np.array([])) for _ in days.columns[:-1])
        return
    counts = np.random.default_rng(seed).multinomial(len(quarters), [1 / len(quarters)] * len(quarters), RESAMPLES)
    size = counts @ np.bincount(block)

    def mean(values: np.ndarray) -> np.ndarray:
        return counts @ np.bincount(block, values) / size

    *models, gauge = days.to_numpy().T
    gauge_mean = mean(gauge)
    gauge_variance = mean(gauge**2) - gauge_mean**2
    gauge_variance[gauge_variance <= 1e-12 * gauge_mean**2] = np.nan
    for model in models:
        model_mean, squared_error = mean(model), mean((model - gauge) ** 2)
        with np.errstate(all="ignore"):
            spread = np.sqrt((mean(model**2) - model_mean**2) / gauge_variance)
            correlation = (mean(model * gauge) - model_mean * gauge_mean) / (spread * gauge_variance)
            volume = model_mean / gauge_mean
        yield {
            "nse": 1 - squared_error / gauge_variance,
            "r2": correlation**2,
            "rmse": np.sqrt(squared_error),
            "kge": 1 - np.sqrt((correlation - 1) ** 2 + (spread - 1) ** 2 + (volume - 1) ** 2),
            "pbias": 100 * (1 - volume),
        }


def _interval(scores: np.ndarray) -> tuple[float, float]:
    defined = scores[np.isfinite(scores)]
    low, high = np.percentile(defined, [2.5, 97.5]) if len(defined) else (np.nan, np.nan)
    return float(low), float(high)


def _defined(score: float) -> float:
    return float(score) if np.isfinite(score) else np.nan
