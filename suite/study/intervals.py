"""How sure a flow score is: a block bootstrap, widened for the few blocks that a record has."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from suite.scores import FLOW_SCORES, common_days, flow_score_table

RESAMPLES = 2000
MIN_BLOCKS = 4
"""An interval needs observations in this many quarters."""
LONGER_BLOCKS = {12: 5.5, 6: 3.5}
"""Months in a block, and how many such blocks a record must fill. A product's bias can last for a season or a year."""
_PERFECT = {"nse": 1.0, "r2": 1.0, "rmse": 0.0, "kge": 1.0}


class Bootstrap:
    """Scores of each column of flow, on the same resampled blocks of the days that all series have.

    Blocks are drawn whole, because the errors of neighbouring days are not independent. The percentiles of a few
    blocks lie too close together, so they are moved apart until they would be Student's interval for a normal mean.
    """

    def __init__(self, simulated: pd.DataFrame, observed: pd.Series, seed: int) -> None:
        days, models, gauge = common_days(simulated, observed)
        self._scores = flow_score_table(simulated, observed)
        self._resampled = dict.fromkeys(FLOW_SCORES, np.full((1, simulated.shape[1]), np.nan))
        self._widening = np.nan
        if (block := _blocks(pd.DatetimeIndex(days))) is not None:
            count = _effective_count(block)
            self._widening = np.sqrt(count / (count - 1)) * stdtrit(count - 1, 0.975) / ndtri(0.975)
            self._resampled = _resampled_scores(models, gauge[:, None], block, seed)

    @np.errstate(all="ignore")
    def intervals(self) -> pd.DataFrame:
        """Return each column's 95% intervals, as ``nse_low``, ``nse_high``, ``r2_low`` and so on."""
        table = {}
        for name in FLOW_SCORES:
            score, ends = self._scores[name].to_numpy(), _percentiles(self._resampled[name])
            if name in _PERFECT:  # widened by ratios of the distance from a perfect score, an end cannot pass that
                miss = score - _PERFECT[name]
                ends = (
                    _PERFECT[name] + miss * np.where(miss, np.abs((ends - _PERFECT[name]) / miss), 1) ** self._widening
                )
            else:
                ends = score + self._widening * (ends - score)
            ends = np.where(np.isfinite(ends), ends.clip(0) if name == "r2" else ends, np.nan)
            table[f"{name}_low"], table[f"{name}_high"] = ends
        return pd.DataFrame(table, self._scores.index)

    def differences(self) -> pd.DataFrame:
        """Return each pair's ``difference``, the ``first`` NSE minus the ``second``, with its 95% ``low`` and ``high``.

        Both are scored on the same resamples, so a flood that both miss does not widen the interval.
        """
        names, nse, resampled = self._scores.index, self._scores["nse"].to_numpy(), self._resampled["nse"]
        first, second = np.triu_indices(len(names), 1)
        difference = nse[first] - nse[second]
        ends = _percentiles(resampled[:, first] - resampled[:, second])
        low, high = difference + self._widening * (ends - difference)
        pairs = {"first": names[first], "second": names[second], "n": self._scores["n"].to_numpy()[first]}
        return pd.DataFrame(pairs | {"difference": difference, "low": low, "high": high})


def _blocks(days: pd.DatetimeIndex) -> np.ndarray | None:
    """Number each day's block, counting from the first month. Return None for a record that is too short."""
    months = np.asarray(days.year * 12 + days.month)
    if not len(months):
        return None
    by_length = {length: np.unique((months - months[0]) // length, return_inverse=True)[1] for length in (12, 6, 3)}
    for length, needed in LONGER_BLOCKS.items():
        if _effective_count(by_length[length]) >= needed:
            return by_length[length]
    return by_length[3] if by_length[3].max() + 1 >= MIN_BLOCKS else None


def _effective_count(block: np.ndarray) -> float:
    """Count the blocks as Kish does, so that one with a few days counts for little."""
    return len(block) ** 2 / float(np.sum(np.bincount(block) ** 2))


@np.errstate(all="ignore")
def _resampled_scores(models: np.ndarray, gauge: np.ndarray, block: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Return each score (resample, column). All follow from sums over blocks, so a resample does not touch the days."""
    sizes = np.bincount(block)
    counts = np.random.default_rng(seed).multinomial(len(sizes), [1 / len(sizes)] * len(sizes), RESAMPLES)
    weights, starts = counts / (counts @ sizes)[:, None], np.cumsum(sizes) - sizes

    def mean(values: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose rounding would depend on the number of threads and of columns.
        return np.einsum("rb,cb->rc", weights, np.add.reduceat(values, starts).T.copy())

    gauge_mean, model_mean, squared_error = mean(gauge), mean(models), mean((models - gauge) ** 2)
    gauge_variance = mean(gauge**2) - gauge_mean**2
    gauge_variance[gauge_variance <= 1e-12 * gauge_mean**2] = np.nan
    spread = np.sqrt((mean(models**2) - model_mean**2) / gauge_variance)
    correlation = (mean(models * gauge) - model_mean * gauge_mean) / (spread * gauge_variance)
    volume = model_mean / gauge_mean
    return {
        "nse": 1 - squared_error / gauge_variance,
        "r2": correlation**2,
        "rmse": np.sqrt(squared_error),
        "kge": 1 - np.sqrt((correlation - 1) ** 2 + (spread - 1) ** 2 + (volume - 1) ** 2),
        "pbias": 100 * (1 - volume),
    }


def _percentiles(resampled: np.ndarray) -> np.ndarray:
    """Return percentiles 2.5 and 97.5 of each column's defined scores."""
    defined = np.isfinite(resampled)
    ends, some = np.full((2, resampled.shape[1]), np.nan), defined.any(axis=0)
    if some.any():
        ends[:, some] = np.nanpercentile(np.where(defined, resampled, np.nan)[:, some], [2.5, 97.5], axis=0)
    return ends
