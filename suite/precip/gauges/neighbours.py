"""Judge a gauge by its neighbours: false zeros, lone readings and change points."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from suite.geo.grid import on_sphere

EARTH_RADIUS_KM = 6371.0
NEIGHBOURS, CANDIDATES = 3, 12
"""A day's neighbours are the nearest three that report, among the nearest twelve."""

STORM_MM, HEAVY_STORM_MM = 5.0, 20.0
WET_MONTH_MM, LEAST_MONTH_READINGS = 25.0, 20
LEAST_MISS_RATE, LEAST_HEAVY_RATE = 0.05, 0.01
FALSE_ZERO_CHANCE, RELAPSE_CHANCE = 0.002, 0.05
RELAPSE_MONTHS = 12
FEW_STORMS, VERY_WET_MM = 3, 75.0
SEASONAL_MISS_RATE = 0.25

LONE_RATIO, LONE_BELOW_MM = 3.0, 5.0
COPIED_SHARE, LEAST_COPIED_DAYS = 0.9, 20
CHANGE_CHANCE, CHANGE_RATIO, LEAST_CHANGE_MONTHS = 0.001, 1.25, 12


class Tally(NamedTuple):
    """Some months of a gauge: its rain, its neighbours', their storms and heavy storms, and how many it missed."""

    mm: float
    around_mm: float
    storms: float
    missed: float
    heavy: float
    heavy_missed: float


class CatchChange(NamedTuple):
    """From ``day`` on, a gauge catches ``ratio`` times as much as before, relative to its neighbours."""

    day: pd.Timestamp
    ratio: float


def nearest_stations(points: np.ndarray, within_km: float) -> list[np.ndarray]:
    """Return the positions of each station's candidates, nearest first. ``points`` are longitudes and latitudes."""
    places = EARTH_RADIUS_KM * on_sphere(points)
    found = KDTree(places).query(places, CANDIDATES + 1, distance_upper_bound=within_km)[1]
    return [others[(others != own) & (others < len(points))][:CANDIDATES] for own, others in enumerate(found)]


def neighbours_median(by_station: np.ndarray, candidates: np.ndarray, least: int = 1) -> np.ndarray:
    """Return each day's median of the neighbours: of two the smaller, and NaN if fewer than ``least`` report.

    >>> neighbours_median(np.array([[1, 1], [np.nan, 7], [5, 4], [9, 0]]), np.arange(4)).tolist()
    [5.0, 4.0]
    """
    chosen = np.full((NEIGHBOURS, by_station.shape[1]), np.inf)
    count, days = np.zeros(by_station.shape[1], int), np.arange(by_station.shape[1])
    for candidate in candidates:
        reporting = days[np.isfinite(by_station[candidate, days])]
        chosen[count[reporting], reporting] = by_station[candidate, reporting]
        count[reporting] += 1
        days = days[count[days] < NEIGHBOURS]
    low, high = np.minimum(*chosen[:2]), np.maximum(*chosen[:2])
    return np.where(count < least, np.nan, np.where(count < NEIGHBOURS, low, np.clip(chosen[2], low, high)))


def month_numbers(days: pd.Index) -> np.ndarray:
    """Return each day's month, counted from the first day's."""
    months = days.to_numpy().astype("M8[M]").astype(int)
    return months - months[:1]


def zero_months(own: np.ndarray, months: np.ndarray) -> np.ndarray:
    """Mark the months that have enough readings, all of them 0."""
    return (np.bincount(months, own == 0) >= LEAST_MONTH_READINGS) & (np.bincount(months, own > 0) == 0)


def false_zeros(own: np.ndarray, around: np.ndarray, months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mark the days in months of 0 that are false beyond doubt, and those in other months of 0 among wet neighbours.

    A gauge in a rain shadow, or under patchy showers, often misses its neighbours' storms. So a run of such months is
    false only if, at the rate at which this gauge has missed storms before, missing all of these is most unlikely.
    Only earlier months tell that rate, so that a verdict never depends on later readings. A gauge that shares the
    winter's fronts can still lie outside the summer's monsoon, so a month must also be false for its time of year.
    """
    compared = np.isfinite(own) & np.isfinite(around)
    around, zero = np.where(compared, around, 0), zero_months(own, months)
    counts = [count for mm in (STORM_MM, HEAVY_STORM_MM) for count in _storms(own, around >= mm, months)]
    by_month = np.transpose([np.bincount(months, np.where(compared, own, 0)), np.bincount(months, around), *counts])
    suspect, false = zero & (np.bincount(months, around) >= WET_MONTH_MM), np.zeros(len(zero), bool)
    for month in np.flatnonzero(suspect).tolist():
        start = np.flatnonzero(np.r_[True, ~zero[:month]])[-1]
        before, run = Tally(*~false[:start] @ by_month[:start]), Tally(*by_month[start : month + 1].sum(axis=0))
        relapse = bool(false[max(0, month - RELAPSE_MONTHS) : month].any())
        seasons = (_season(by_month, month, beside) for beside in (0, 1))
        false[month] = (
            Tally(*by_month[month]).storms > 0
            and _is_false(before, run, relapse)
            and all(_is_false(each, run, relapse) for each in seasons if each.missed > SEASONAL_MISS_RATE * each.storms)
        )
    return compared & false[months], compared & (suspect & ~false)[months]


def _season(by_month: np.ndarray, month: int, beside: int) -> Tally:
    """Sum a month and some beside it in earlier years, false ones too: else a wrong verdict would recur."""
    ago = month - np.arange(month)
    return Tally(*((ago > beside) & ((ago + beside) % 12 <= 2 * beside)) @ by_month[:month])


def _is_false(before: Tally, run: Tally, relapse: bool) -> bool:
    if before.missed > before.storms / 2:
        return False
    # In a short record there are too few storms for the chance below, and a great deal of rain must do.
    agreed = before.storms >= FEW_STORMS and before.missed <= before.storms / 5 and before.mm >= before.around_mm / 2
    if agreed and run.storms > 1 and run.around_mm >= VERY_WET_MM:
        return True
    heavy = int(min(run.heavy, run.storms))
    light = int(run.storms) - heavy
    rates = _miss_rates(before.missed + 1, before.storms + 2, light + heavy)
    heavy_rates = np.minimum(_miss_rates(before.heavy_missed + 0.5, before.heavy + 1, heavy), rates[light:])
    chance = rates[:light].clip(LEAST_MISS_RATE).prod() * heavy_rates.clip(LEAST_HEAVY_RATE).prod()
    return bool(chance <= (RELAPSE_CHANCE if relapse else FALSE_ZERO_CHANCE))


def _miss_rates(missed: float, storms: float, count: int) -> np.ndarray:
    """Return the chance of missing each further storm, by the rule of succession: a short history proves little."""
    return (missed + np.arange(count)) / (storms + np.arange(count))


def _storms(own: np.ndarray, stormy: np.ndarray, months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count each month's runs of stormy days, and those that the gauge missed. Observers book some rain a day off."""
    starts, wet = stormy & ~np.r_[False, stormy[:-1]], own > 0
    caught = wet | np.r_[False, wet[:-1]] | np.r_[wet[1:], False]
    return np.bincount(months, starts), np.bincount(months, starts & ~caught)


def lone_readings(own: np.ndarray, around: np.ndarray) -> np.ndarray:
    """Mark the readings above three times the neighbours' median, where that is under 5 mm (the Lushui paper)."""
    return (own > LONE_RATIO * around) & (around < LONE_BELOW_MM)


def is_copy(own: np.ndarray, other: np.ndarray) -> bool:
    """Tell if two gauges read the same on nearly all of their wet days, as when one series is entered twice."""
    wet = own + other >= 2 * STORM_MM
    return bool(wet.sum() >= LEAST_COPIED_DAYS and (own[wet] == other[wet]).mean() >= COPIED_SHARE)


def pettitt(values: np.ndarray) -> tuple[int, float]:
    """Return how many values precede the likeliest shift, and the chance of one so clear in a steady series.

    >>> count, chance = pettitt(np.array([1, 2, 3, 7, 8, 9]))
    >>> count, round(chance, 3)
    (3, 0.291)
    """
    count = len(values)
    statistic = np.abs(2 * np.cumsum(pd.Series(values).rank().to_numpy()) - np.arange(1, count + 1) * (count + 1))
    return int(statistic.argmax()) + 1, min(1.0, float(2 * np.exp(-6 * statistic.max() ** 2 / (count**3 + count**2))))


def change_point(own: np.ndarray, around: np.ndarray, months: np.ndarray, days: pd.Index) -> CatchChange | None:
    """Find a lasting change in a gauge's share of its neighbours' monthly rain, by Pettitt's test."""
    compared = np.isfinite(own) & np.isfinite(around)
    here, there = (np.bincount(months, np.where(compared, each, 0)) for each in (own, around))
    usable = np.flatnonzero((there >= WET_MONTH_MM) & (here > 0))
    if len(usable) < 2 * LEAST_CHANGE_MONTHS:
        return None
    shares = here[usable] / there[usable]
    count, chance = pettitt(shares)
    if chance > CHANGE_CHANCE or min(count, len(usable) - count) < LEAST_CHANGE_MONTHS:
        return None
    ratio = float(np.median(shares[count:]) / np.median(shares[:count]))
    return (
        CatchChange(days[months.searchsorted(usable[count])], ratio) if max(ratio, 1 / ratio) >= CHANGE_RATIO else None
    )
