"""SUFI-2's two moves: sample the ranges, then narrow them. Ranges are arrays of (low, high), one row a parameter."""

import numpy as np
from scipy.special import stdtrit

_MAX_PAIRED_RUNS = 500
"""Pairs grow as the square of the runs, while their term shrinks: here it is already a sliver of the range."""


def latin_hypercube(ranges: np.ndarray, runs: int, generator: np.random.Generator) -> np.ndarray:
    """Return (run, parameter) values: each range is cut into `runs` strata, and each stratum is drawn from once."""
    strata = generator.permuted(np.tile(np.arange(runs), (len(ranges), 1)), axis=1).T
    low, high = ranges.T
    return low + (strata + generator.random(strata.shape)) / runs * (high - low)


def confidence_margins(values: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """Return the half-width of each parameter's 95% interval, from the goal's slopes between all pairs of runs.

    With J those slopes, the parameters' covariance is var(goal) × inverse(JᵀJ). The runs have all succeeded.
    """
    values, goals = values[:_MAX_PAIRED_RUNS], goals[:_MAX_PAIRED_RUNS]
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
    margins[free] = stdtrit(freedom, 0.975) * np.sqrt(variances) * spans[free]
    return margins


def recentre(ranges: np.ndarray, best: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """Centre each range on the best value. Its new half-width is the margin plus half the way to its farther end."""
    reach = margins + np.abs(ranges - best[:, None]).max(axis=1) / 2
    return np.column_stack([best - reach, best + reach])


def widen(ranges: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Stretch the ranges until they hold these (run, parameter) values."""
    return np.column_stack([np.minimum(ranges[:, 0], values.min(axis=0)), np.maximum(ranges[:, 1], values.max(axis=0))])
