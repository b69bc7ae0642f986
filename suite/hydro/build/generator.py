"""Monthly statistics for SWAT's weather generator, from daily records with NaN for missing.

Sums go through `np.bincount`, which adds in order, so that the rounded figures are the same on every processor.
"""

import numpy as np
import pandas as pd

from suite.scores import WET_DAY_MM

DEFAULT_WIND_M_S = 2.7
"""2 m/s at 2 m, the usual stand-in where wind is not measured, at SWAT's height of 10 m."""

_MONTH_DAYS = np.array([31, 28.25, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31])
_MID_MONTH = np.cumsum(_MONTH_DAYS) - _MONTH_DAYS / 2


def monthly_mean(values: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Return the mean of each month, numbered from 0. It is 0 for a month with no value."""
    known = ~np.isnan(values)
    return np.bincount(months[known], values[known], 12) / np.maximum(np.bincount(months[known], minlength=12), 1)


def spread_and_skew(values: np.ndarray, months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each month's sample standard deviation and sample skewness, or 0 where there are too few values."""
    count = np.bincount(months[~np.isnan(values)], minlength=12)
    anomaly = values - monthly_mean(values, months)[months]
    squares, cubes = (count * monthly_mean(power, months) for power in (anomaly * anomaly, anomaly * anomaly * anomaly))
    spread = np.sqrt(squares / np.maximum(count - 1, 1))
    usable = (count > 2) & (spread > 1e-9)
    return spread, np.divide(count * cubes, (count - 1) * (count - 2) * spread**3, np.zeros(12), where=usable)


def rain_statistics(rain_mm: np.ndarray, months: np.ndarray) -> dict[str, np.ndarray]:
    """Describe rain on consecutive days. Spread and skew are of wet days, for which the generator uses them."""
    wet = np.where(np.isnan(rain_mm), np.nan, rain_mm >= WET_DAY_MM)
    spread, skew = spread_and_skew(np.where(wet == 1, rain_mm, np.nan), months)
    largest = pd.Series(rain_mm).groupby(months).max().to_numpy()
    return {
        "PCPMM": monthly_mean(rain_mm, months) * _MONTH_DAYS,
        "PCPSTD": spread,
        "PCPSKW": skew,
        "PR_W1": monthly_mean(np.where(wet[:-1] == 0, wet[1:], np.nan), months[1:]),
        "PR_W2": monthly_mean(np.where(wet[:-1] == 1, wet[1:], np.nan), months[1:]),
        "PCPD": monthly_mean(wet, months) * _MONTH_DAYS,
        "RAINHHMX": largest / 3,  # daily records cannot give the wettest half hour
    }


def top_of_atmosphere_radiation(latitude: float, day_of_year: np.ndarray) -> np.ndarray:
    """Return MJ/m² a day.

    >>> top_of_atmosphere_radiation(-20, np.array([246])).round(1)
    array([32.2])
    """
    season, angle = 2 * np.pi * day_of_year / 365, np.radians(latitude)
    declination = 0.409 * np.sin(season - 1.39)
    sunset = np.arccos(np.clip(-np.tan(angle) * np.tan(declination), -1, 1))
    exposure = sunset * np.sin(angle) * np.sin(declination) + np.cos(angle) * np.cos(declination) * np.sin(sunset)
    return 24 * 60 / np.pi * 0.082 * (1 + 0.033 * np.cos(season)) * exposure


def estimated_statistics(maxima: np.ndarray, minima: np.ndarray, latitude: float) -> dict[str, np.ndarray]:
    """Stand in for unmeasured weather: Hargreaves' radiation, dew at the night's minimum, and a light wind."""
    radiation = 0.16 * np.sqrt(np.maximum(maxima - minima, 0)) * top_of_atmosphere_radiation(latitude, _MID_MONTH)
    return {"SOLARAV": radiation, "DEWPT": minima, "WNDAV": np.full(12, DEFAULT_WIND_M_S)}


def average_year(maxima: np.ndarray, minima: np.ndarray) -> np.ndarray:
    """Return the mean temperature of each of 365 days, from the monthly means."""
    return np.interp(np.arange(365) + 0.5, _MID_MONTH, (maxima + minima) / 2, period=365)
