"""The 95% prediction uncertainty (95PPU) of an ensemble, and how well it holds the observations."""

import numpy as np
import pandas as pd
import xarray as xr


def prediction_band(flow: xr.DataArray) -> xr.Dataset:
    """Return ``lower``, ``median`` and ``upper`` (time, reach): percentiles 2.5, 50 and 97.5 of flow over its sets."""
    # NumPy's vectorised sort of contiguous rows is several times faster than its percentile.
    ordered = np.array(flow.transpose("time", "reach", "set").to_numpy(), order="C")
    ordered.sort()
    last = ordered.shape[-1] - 1
    band = xr.Dataset(coords={name: flow[name] for name in ("time", "reach")})
    for name, share in (("lower", 0.025), ("median", 0.5), ("upper", 0.975)):
        rank, fraction = divmod(share * last, 1)
        below, above = ordered[..., int(rank)], ordered[..., min(int(rank) + 1, last)]
        band[name] = ("time", "reach"), below + fraction * (above - below), {"units": "m3 s-1"}
    return band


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
