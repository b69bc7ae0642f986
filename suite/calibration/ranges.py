"""SUFI-2's two moves: sample the ranges, then narrow them. Ranges are arrays of (low, high), one row a parameter."""

from bisect import bisect_left
from collections.abc import Collection, Mapping

import numpy as np
from scipy.special import stdtrit

_MAX_PAIRED_RUNS = 500
"""Pairs grow as the square of the runs, while their term shrinks: here it is already a sliver of the range."""
_SWAT_CUP_MAX_RUNS = 2000
_SWAT_CUP_FREEDOMS = (5, 10, 15, 20, 25, 30, 35, 40, 44, 49)
_SWAT_CUP_T = (3.182, 2.306, 2.166, 2.101, 2.069, 2.048, 2.035, 2.024, 2.017, 2.011, 2.0)
"""What SWAT-CUP takes for Student's t, up to each of those degrees of freedom and beyond the last."""
_NEXT_TO_ZERO = 0.001


def latin_hypercube(
    ranges: np.ndarray, runs: int, generator: np.random.Generator, midpoints: bool = False
) -> np.ndarray:
    """Return (run, parameter) values: each range is cut into `runs` strata, and each stratum is drawn from once."""
    strata = generator.permuted(np.tile(np.arange(runs), (len(ranges), 1)), axis=1).T
    low, high = ranges.T
    return low + (strata + (0.5 if midpoints else generator.random(strata.shape))) / runs * (high - low)


def confidence_margins(values: np.ndarray, goals: np.ndarray, swat_cup: bool = False) -> np.ndarray:
    """Return the half-width of each parameter's 95% interval, from the goal's slopes between all pairs of runs.

    With J those slopes, the parameters' covariance is var(goal) × inverse(JᵀJ). The runs have all succeeded.
    """
    paired = _SWAT_CUP_MAX_RUNS if swat_cup else _MAX_PAIRED_RUNS
    values, goals = values[:paired], goals[:paired]
    margins, spans = np.zeros(values.shape[1]), np.ptp(values, axis=0)
    free = spans > 0
    freedom = len(goals) - free.sum()
    if freedom < 1:
        return margins
    scaled = values[:, free] / spans[free]
    information = np.zeros((free.sum(), free.sum()))
    for run in range(1, len(goals)):
        steps = scaled[:run] - scaled[run]
        slopes = (goals[:run, None] - goals[run]) / np.where(steps == 0, np.inf, steps)
        information += slopes.T @ slopes
    variances = goals.var(ddof=1) * np.abs(np.diag(np.linalg.pinv(information, hermitian=True)))
    student = _SWAT_CUP_T[bisect_left(_SWAT_CUP_FREEDOMS, freedom)] if swat_cup else stdtrit(freedom, 0.975)
    margins[free] = student * np.sqrt(variances) * spans[free]
    return margins


def recentre(ranges: np.ndarray, best: np.ndarray, margins: np.ndarray, share: float = 0.5) -> np.ndarray:
    """Centre each range on the best value. It then reaches the margin plus a share of the way to its farther end."""
    reach = margins + np.abs(ranges - best[:, None]).max(axis=1) * share
    return np.column_stack([best - reach, best + reach])


def stand_ins_for_zero(ranges: Mapping[str, tuple[float, float]], not_zero: Collection[str]) -> np.ndarray:
    """Return what to run for each parameter when a search asks for 0, as those that reach the bounds do."""
    ends = [high if name in not_zero else 0 for name, (_, high) in ranges.items()]
    return np.clip(ends, 0, _NEXT_TO_ZERO)


def widen(ranges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Stretch the ranges until they hold these (run, parameter) values."""
    return np.column_stack([np.minimum(ranges[:, 0], values.min(axis=0)), np.maximum(ranges[:, 1], values.max(axis=0))])


class UnitCube:
    """The free parameters, each scaled to run from 0 to 1. Optimisers and sensitivity designs work in it.

    If `logarithmic`, a positive range that spans a factor of ten or more is scaled by its logarithm: in a delay of 1 to
    450 days, the step from 1 to 2 matters as much as that from 200 to 400.
    """

    def __init__(self, ranges: np.ndarray, logarithmic: bool = False) -> None:
        self.free = ranges[:, 0] < ranges[:, 1]
        self.size, self._ranges = int(self.free.sum()), ranges
        self._fixed, (self._low, self._high) = ranges[:, 0].astype(float), ranges[self.free].T
        self._logged = logarithmic & (self._low > 0) & (self._high >= 10 * self._low)
        self._start, self._end = self._scaled(self._low), self._scaled(self._high)

    def values(self, points: np.ndarray) -> np.ndarray:
        """Turn (run, free parameter) points into (run, parameter) values, the fixed ones included."""
        free, values = self._start + points * (self._end - self._start), np.tile(self._fixed, (len(points), 1))
        np.exp(free, out=free, where=self._logged)
        on_bounds = np.select([points <= 0, points >= 1], [self._low, self._high], free)  # without rounding errors
        values[:, self.free] = on_bounds.clip(self._low, self._high)
        return values

    def points(self, values: np.ndarray) -> np.ndarray:
        """The reverse of `values`."""
        return (self._scaled(values[:, self.free]) - self._start) / (self._end - self._start)

    def nearest_points(self, values: np.ndarray) -> np.ndarray:
        """Return `points` for values that may lie outside the ranges. NaN stays NaN."""
        return self.points(values.clip(*self._ranges.T))

    def _scaled(self, values: np.ndarray) -> np.ndarray:
        return np.log(values, out=values.astype(float), where=self._logged)
