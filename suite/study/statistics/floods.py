"""The largest observed floods, and how each scenario meets their peak, timing and volume."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from suite.periods import Period

FLOODS = 5
"""How many floods each period and reach has at most."""
EDGE_SHARE = 0.25
"""A flood lasts while the flow exceeds the median by this share of what the peak does."""
MOST_DAYS_ASIDE = 15
MARGIN_DAYS = 2
"""Added at both ends, so that a peak that comes early or late is still seen."""
COLUMNS = (
    *("flood", "first", "last", "peak_date", "observed_peak", "simulated_peak"),
    *("peak_error_percent", "timing_error_days", "volume_error_percent"),
)


def largest_floods(observed: pd.Series) -> list[Period]:
    """Return the first and last day of the largest floods in a daily series, the largest first. No two share a day."""
    from scipy.signal import find_peaks  # slow to import, and most commands do without

    if observed.empty:
        return []
    days = pd.date_range(observed.index[0], observed.index[-1])
    flow, base = observed.reindex(days).to_numpy(float), observed.median()
    peaks, _ = find_peaks(np.nan_to_num(flow), distance=2 * MARGIN_DAYS + 1)
    taken, floods = np.zeros(len(days), bool), list[Period]()
    for peak in peaks[np.argsort(-flow[peaks], kind="stable")]:
        if len(floods) == FLOODS or flow[peak] <= base:
            break
        if taken[peak]:
            continue
        high = flow > base + EDGE_SHARE * (flow[peak] - base)
        first = peak - _days_aside(high[:peak][::-1], taken[:peak][::-1])
        last = peak + _days_aside(high[peak + 1 :], taken[peak + 1 :])
        if np.nanmax(flow[first : last + 1]) == flow[peak]:  # otherwise it is the shoulder of a larger flood
            taken[first : last + 1] = True
            floods.append((days[first], days[last]))
    return floods


def _days_aside(high: np.ndarray, taken: np.ndarray) -> int:
    """Count a flood's days on one side. Both arrays start next to the peak and run away from it."""
    above = np.logical_and.accumulate(high[:MOST_DAYS_ASIDE]).sum()
    return int(np.logical_and.accumulate(~taken[: above + MARGIN_DAYS]).sum())


def flood_errors(simulated: pd.DataFrame, observed: pd.Series) -> Iterator[dict[str, object]]:
    """Yield a row for each flood and each column, a ``scenario``. Errors are positive for too much, and too late."""
    for number, (first, last) in enumerate(largest_floods(observed), 1):
        gauge = observed[first:last]
        for scenario, flow in simulated.loc[gauge.index].astype(float).items():
            peaks = gauge.idxmax(), gauge.max(), flow.max()
            delay = (pd.Timestamp(flow.idxmax()) - pd.Timestamp(gauge.idxmax())).days
            errors = 100 * (flow.max() / gauge.max() - 1), delay, 100 * (flow.sum() / gauge.sum() - 1)
            yield {"scenario": scenario, **dict(zip(COLUMNS, (number, first, last, *peaks, *errors), strict=True))}
