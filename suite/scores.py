"""Skill scores of flow and of precipitation, and how sure they are. A score that is undefined is NaN."""

from collections.abc import Iterator

import hydroeval
import numpy as np
import numpy.typing as npt
import pandas as pd

FLOW_SCORES = ("nse", "r2", "rmse", "kge", "pbias")
PRECIPITATION_SCORES = ("cc", "rmse", "mae", "rb", "pod", "far", "csi", "fbi50")
AMOUNT_SCORES = ("cc", "rmse", "mae", "rb", "kge")
DETECTION_SCORES = ("pod", "far", "csi", "fbi")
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


def log_nse(simulated: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Return the NSE of log(flow + mean observed flow / 100), from flow (day, run) and observations (day, 1)."""
    offset = observed.mean() / 100
    return hydroeval.nse(np.log(simulated + offset), np.log(observed + offset))


def precipitation_scores(
    estimated: npt.ArrayLike, observed: npt.ArrayLike, wet_mm: float = WET_DAY_MM
) -> dict[str, float]:
    """Score daily precipitation [mm], pooled over the ``n`` places where both have a value.

    Two pandas objects are joined on their labels; arrays must have one shape. ``rb`` [%] is positive for too much
    rain. ``pod``, ``far`` and ``csi`` count days with at least `wet_mm`, and ``fbi50`` days with at least 50 mm.
    """
    estimate, gauge = _pairs(estimated, observed)
    scores = amount_scores(estimate, gauge) | detection_scores(estimate, gauge, wet_mm)
    scores["fbi50"] = detection_scores(estimate, gauge, HEAVY_DAY_MM)["fbi"]
    return {name: scores[name] for name in ("n", *PRECIPITATION_SCORES)}


def amount_scores(estimated: npt.ArrayLike, observed: npt.ArrayLike) -> dict[str, float]:
    """Score depths [mm] over the ``n`` places where both have a value. ``kge`` is that of Gupta et al. (2009)."""
    estimate, gauge = _pairs(estimated, observed)
    if not len(gauge):
        return {"n": 0} | dict.fromkeys(AMOUNT_SCORES, np.nan)
    error = estimate - gauge
    with np.errstate(all="ignore"):
        kge, correlation = hydroeval.kge(estimate, gauge)[:2, 0] if np.ptp(estimate) and np.ptp(gauge) else [np.nan] * 2
        scores = correlation, np.sqrt(np.mean(error**2)), np.mean(np.abs(error)), 100 * error.sum() / gauge.sum(), kge
    return {"n": len(gauge)} | dict(zip(AMOUNT_SCORES, map(_defined, scores), strict=True))


def detection_scores(
    estimated: npt.ArrayLike, observed: npt.ArrayLike, from_mm: float = WET_DAY_MM, below_mm: float = np.inf
) -> dict[str, float]:
    """Score how well the days in one class of depth are told from all others."""
    forecast, event = in_class(_pairs(estimated, observed), from_mm, below_mm)
    hits, forecasts, events = np.sum(forecast & event), forecast.sum(), event.sum()
    with np.errstate(all="ignore"):
        scores = hits / events, 1 - hits / forecasts, hits / (forecasts + events - hits), forecasts / events
    return dict(zip(DETECTION_SCORES, map(_defined, scores), strict=True))


def in_class(rain: np.ndarray, from_mm: float, below_mm: float = np.inf) -> np.ndarray:
    """Mark the depths from one bound up to the next. A depth on a bound belongs to the wetter class."""
    slack = 1 - 1e-6  # a reading of 0.7 held in single precision is a little under 0.7
    return (rain >= from_mm * slack) & (rain < below_mm * slack)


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


def _pairs(estimated: npt.ArrayLike, observed: npt.ArrayLike) -> np.ndarray:
    if isinstance(estimated, pd.Series | pd.DataFrame) and isinstance(observed, pd.Series | pd.DataFrame):
        estimated, observed = estimated.align(observed, join="inner")
    pairs = np.stack([np.asarray(estimated, float), np.asarray(observed, float)]).reshape(2, -1)
    return pairs[:, np.isfinite(pairs).all(axis=0)]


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
