"""The 95% prediction uncertainty (95PPU) of an ensemble, and how well it holds the observations."""

import numpy as np
import pandas as pd
import xarray as xr

from suite.calibration.goal import Observation

_SHARES = {"lower": 0.025, "median": 0.5, "upper": 0.975}
_BINS = 10
_STEPS_AT_ONCE = 256  # keeps the sorted copy small


def prediction_band(flow: xr.DataArray, swat_cup: bool = False, chosen: np.ndarray | None = None) -> xr.Dataset:
    """Return ``lower``, ``median`` and ``upper`` (time, reach): percentiles 2.5, 50 and 97.5 of flow over its sets.

    `chosen` marks the sets that count, which spares a copy of them all.
    In SWAT-CUP's arithmetic the two ends are read off a histogram, and its M95PPU is added as ``mean``.
    """
    values, pieces = flow.transpose("time", "reach", "set").to_numpy(), []
    sets = slice(None) if chosen is None or chosen.all() else chosen
    for start in range(0, len(values), _STEPS_AT_ONCE):
        # NumPy's vectorised sort of contiguous rows is several times faster than its percentile.
        ordered = np.array(values[start : start + _STEPS_AT_ONCE, :, sets], order="C")
        ordered.sort()
        piece = {name: _percentile(ordered, share) for name, share in _SHARES.items()}
        pieces.append(piece | _histogram_band(ordered.astype(float)) if swat_cup else piece)
    band = xr.Dataset(coords={name: flow[name] for name in ("time", "reach")})
    for name in pieces[0]:
        band[name] = ("time", "reach"), np.concatenate([piece[name] for piece in pieces]), {"units": "m3 s-1"}
    return band


def _percentile(ordered: np.ndarray, share: float) -> np.ndarray:
    last = ordered.shape[-1] - 1
    rank, fraction = divmod(share * last, 1)
    below, above = ordered[..., int(rank)], ordered[..., min(int(rank) + 1, last)]
    return below + fraction * (above - below)


def _histogram_band(ordered: np.ndarray) -> dict[str, np.ndarray]:
    """Follow a line from the least value through each bin's centre at the share of runs up to that bin's end."""
    least, width = ordered[..., 0], (ordered[..., -1] - ordered[..., 0]) / _BINS
    inner = [(ordered <= (least + edge * width)[..., None]).mean(axis=-1) for edge in range(1, _BINS)]
    shares = np.stack([np.zeros_like(least), *inner, np.ones_like(least)])
    places = np.append(0, np.arange(_BINS) + 0.5)
    band = {}
    for side in ("lower", "upper"):
        reached = (shares >= _SHARES[side]).argmax(axis=0)
        before, after = np.take_along_axis(shares, np.stack([reached - 1, reached]), axis=0)
        fraction = (_SHARES[side] - before) / (after - before)
        band[side] = least + width * (places[reached - 1] + fraction * np.diff(places)[reached - 1])
    return band | {"mean": ordered.mean(axis=-1)}


def band_factors(
    lower: pd.Series, upper: pd.Series, observed: pd.Series, measurement_error: float = 0.0
) -> dict[str, float]:
    """Judge a band on the ``n`` dates that it shares with the observations.

    ``p_factor`` is the share of observations inside it, each widened by the fraction `measurement_error`.
    ``r_factor`` is its mean width over the observations' standard deviation.
    """
    low, high, gauge = pd.concat([lower, upper, observed], axis=1, join="inner").dropna().to_numpy(float).T
    if not len(gauge):
        return {"n": 0, "p_factor": np.nan, "r_factor": np.nan}
    inside = (gauge * (1 + measurement_error) >= low) & (gauge * (1 - measurement_error) <= high)
    width = np.mean(high - low) / gauge.std() if np.ptp(gauge) else np.nan
    return {"n": len(gauge), "p_factor": float(inside.mean()), "r_factor": float(width)}


def factors_at(
    observation: Observation, daily: xr.Dataset, monthly: xr.Dataset | None, measurement_error: float
) -> dict[str, float]:
    """Return `band_factors` of the band that has the observation's step, at its reach."""
    band = monthly if observation.step == "monthly" else daily
    if band is None:
        raise ValueError("There is a band of monthly means only if the calibration had a monthly observation")
    column = list(band.indexes["reach"]).index(observation.reach)
    lower, upper = (pd.Series(band[side].to_numpy()[:, column], band.indexes["time"]) for side in ("lower", "upper"))
    return band_factors(lower, upper, observation.flow, measurement_error)
