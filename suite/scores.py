"""Skill scores of flow and of precipitation. A score that is undefined is NaN."""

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
LEAST_SHARE_OF_MONTH = 2 / 3
"""A daily gauge of flow has a monthly mean where it has this share of the month's days."""
LEAST_COVER = 0.8
"""The precipitation of a month, season or year is scored if this share of its days is."""
ON_BOUND = 0.01
SATISFACTORY_NSE, SATISFACTORY_PBIAS = 0.5, 15
_MORIASI = {
    "very good": (0.80, 0.85, 5),
    "good": (0.70, 0.75, 10),
    "satisfactory": (SATISFACTORY_NSE, 0.60, SATISFACTORY_PBIAS),
}


def flow_scores(simulated: pd.Series, observed: pd.Series) -> dict[str, float]:
    """Score flow on the ``n`` dates that both series have.

    ``r2`` is the squared Pearson correlation. ``pbias`` [%] is positive for too little flow, as in SWAT-CUP.
    """
    [scores] = flow_score_table(simulated.to_frame(), observed)[["n", *FLOW_SCORES]].to_dict("records")
    return {str(name): score for name, score in scores.items()}


def flow_score_table(simulated: pd.DataFrame, observed: pd.Series) -> pd.DataFrame:
    """Give each column of flow a row of `flow_scores` and ``log_nse``, all on the same ``n`` dates.

    A column without any value is a failed run. It gets no score, and takes no date from the others.
    """
    ran = simulated.notna().any().to_numpy()
    _, models, gauge = common_days(simulated.loc[:, ran], observed)
    scores = np.full((len(ran), len(FLOW_SCORES) + 1), np.nan)
    if len(gauge) and ran.any():
        gauge = gauge[:, None]
        with np.errstate(all="ignore"):
            kge, correlation = hydroeval.kge(models, gauge)[:2]
            nse, rmse, pbias = (score(models, gauge) for score in (hydroeval.nse, hydroeval.rmse, hydroeval.pbias))
            scores[ran] = np.transpose([nse, correlation**2, rmse, kge, pbias, log_nse(models, gauge)])
    table = pd.DataFrame(np.where(np.isfinite(scores), scores, np.nan), simulated.columns, [*FLOW_SCORES, "log_nse"])
    if len(gauge) and not np.ptp(gauge):  # rounding would leave a tiny variance to divide by
        table[["nse", "r2", "kge", "log_nse"]] = np.nan
    table.insert(0, "n", len(gauge) * ran)
    return table


def common_days(simulated: pd.DataFrame, observed: pd.Series) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """Return the dates on which every series has a value, the simulated flow (day, column) and the observed flow."""
    simulated, observed = simulated.align(observed, join="inner", axis=0)
    models, gauge = simulated.to_numpy(float), observed.to_numpy(float)
    whole = ~np.isnan(gauge) & ~np.isnan(models).any(axis=1)
    return observed.index[whole], models[whole], gauge[whole]


def log_nse(simulated: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Return the NSE of log(flow + mean observed flow / 100), from flow (day, run) and observations (day, 1)."""
    offset = observed.mean() / 100
    return hydroeval.nse(np.log(simulated + offset), np.log(observed + offset))


def moriasi_rating(nse: float, r2: float, pbias: float) -> str | None:
    """Rate daily or monthly flow by the worst of its three scores, with the thresholds of Moriasi et al. (2015).

    >>> moriasi_rating(nse=0.82, r2=0.86, pbias=-7)
    'good'
    """
    if np.isnan(nse):
        return None
    for rating, (least_nse, least_r2, most_pbias) in _MORIASI.items():
        if nse > least_nse and r2 > least_r2 and abs(pbias) < most_pbias:
            return rating
    return "unsatisfactory"


def is_on_bound(value: npt.ArrayLike, end: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Mark the parameter values within 1% of their range's width from one end, and within a quarter of a positive end.

    In a range of 1 to 450 days, 4 days are near the end by the range's measure, but four times as long.
    """
    near = np.minimum(ON_BOUND * width, np.where(end > 0, end / 4, np.inf))
    return (width > 0) & (np.abs(np.asarray(value) - end) <= near)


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


def _pairs(estimated: npt.ArrayLike, observed: npt.ArrayLike) -> np.ndarray:
    if isinstance(estimated, pd.Series | pd.DataFrame) and isinstance(observed, pd.Series | pd.DataFrame):
        estimated, observed = estimated.align(observed, join="inner")
    pairs = np.stack([np.asarray(estimated, float), np.asarray(observed, float)]).reshape(2, -1)
    return pairs[:, np.isfinite(pairs).all(axis=0)]


def _defined(score: float) -> float:
    return float(score) if np.isfinite(score) else np.nan
