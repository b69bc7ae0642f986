"""Give estimates the gauges' distribution of depths, rank for rank."""

import numpy as np

from suite.scores import WET_DAY_MM

KNOTS = 60
LEAST_DAYS_PER_KNOT = 5
"""No single reading sets the top of the curve."""


def fit_quantile_map(estimated: np.ndarray, observed: np.ndarray, highest_quantile: float = 1.0) -> np.ndarray:
    """Return the knots (estimated, mapped) [mm] that turn the nth wettest estimate into the nth wettest reading.

    The map never falls, leaves wet days wet and dry days dry, and keeps the volume of ``estimated``. It ends at
    ``highest_quantile`` of the wet estimates.
    """
    depths = np.sort(estimated[estimated > 0])[::-1]
    if len(depths) < 2 * LEAST_DAYS_PER_KNOT:
        return np.zeros((2, 1))
    readings = np.sort(observed)[::-1][: len(depths)]
    # Groups of ranks, finest among the storms. Tied estimates must share a group.
    last = len(depths) - 1
    ranks = np.r_[0, np.geomspace(LEAST_DAYS_PER_KNOT, last, KNOTS), np.linspace(LEAST_DAYS_PER_KNOT, last, KNOTS)]
    starts = np.unique(np.searchsorted(-depths, -depths[ranks.astype(int)]))
    sizes = np.diff(starts, append=len(depths))
    knots = np.array([np.add.reduceat(values, starts, dtype=float) / sizes for values in (depths, readings)])[:, ::-1]
    if highest_quantile < 1:
        knots = knots[:, : max(1, np.sum(knots[0] <= np.quantile(depths, highest_quantile)))]
    for _ in range(8):  # a wet day's floor and a storm's excess do not scale, so the volume is approached in steps
        knots[1] *= depths.sum() / map_quantiles(depths, knots).sum()
    return knots


def map_quantiles(estimated: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Apply a fitted map. Beyond the last knot an estimate keeps its excess. NaN stays NaN."""
    mapped = np.interp(estimated, *knots) + np.maximum(estimated - knots[0, -1], 0)
    return np.where(estimated > 0, np.maximum(mapped, WET_DAY_MM), estimated)
