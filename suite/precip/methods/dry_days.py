"""Turn a regression's drizzle into dry days without losing water.

Drizzle matters to SWAT beyond its depth: the weather generator clouds over on every wet day, and evaporation falls.
"""

import numpy as np

from suite.scores import WET_DAY_MM


def fit_dry_day_cut(estimated: np.ndarray, observed: np.ndarray, wet_day_ratio: float | None) -> np.ndarray:
    """Return (threshold, supplement) [mm] from paired training values.

    Days under the threshold become dry, which leaves at most ``wet_day_ratio`` times the observed wet days.
    The supplement, added to each day left, gives the lost volume back. Adding it evenly costs less error than scaling,
    which inflates the storms.
    """
    depths = np.sort(np.maximum(estimated, 0))[::-1]
    allowed = len(depths) if wet_day_ratio is None else round(wet_day_ratio * np.sum(observed >= WET_DAY_MM))
    threshold = WET_DAY_MM
    if 0 < allowed < len(depths):
        # Midway between two values, so that rounding cannot move a day across. Tied days all stay wet.
        below = depths[depths < depths[allowed - 1] * (1 - 1e-6)]
        threshold = max(WET_DAY_MM, (depths[allowed - 1] + below[0]) / 2 if len(below) else 0.0)
    wet = depths >= threshold
    return np.array([threshold, depths[~wet].sum() / wet.sum() if wet.any() else 0.0])


def cut_dry_days(estimated: np.ndarray, cut: np.ndarray) -> np.ndarray:
    """Apply a fitted cut. NaN stays NaN."""
    threshold, supplement = cut
    return np.where(estimated < threshold, 0.0, estimated + supplement)
