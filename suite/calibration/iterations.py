"""Cut a search into iterations of equally many runs, and give each its band."""

import logging

import numpy as np
import pandas as pd
import xarray as xr

from suite.calibration.band import factors_at, prediction_band
from suite.calibration.runs import Runs
from suite.calibration.settings import SearchSettings
from suite.errors import InputError
from suite.scores import flow_score_table

MAX_ENSEMBLE_BYTES = 4 * 10**9
_VALUES_SCORED_AT_ONCE = 200_000


class Iterations:
    """Makes a search's runs. Each ``runs`` consecutive ones are an iteration, however they are asked for.

    The bands and the count of behavioural runs are those of the last iteration that ended. So is the ``balance``: its
    p-factor and r-factor, as weighted means over the gauges.
    """

    band: xr.Dataset

    def __init__(self, runs: Runs, settings: SearchSettings, scores_runs: bool = False) -> None:
        self.runs, self.settings, self._scores_runs = runs, settings, scores_runs
        self.scores: list[pd.DataFrame] = []
        self.left = settings.runs * settings.iterations
        self.monthly_band: xr.Dataset | None = None
        self.behavioural: int | None = None
        self.balance = np.full(2, np.nan)
        self.ended = 0
        self._open: list[tuple[np.ndarray, np.ndarray]] = []
        self._flow = np.empty(0)
        self.summaries: list[dict[str, object]] = []
        self.ranges: list[tuple[object, ...]] = []

    @property
    def _number(self) -> int:
        return self.ended + 1

    def make(self, values: np.ndarray, ranges: np.ndarray | None = None) -> np.ndarray:
        """Run these values and return their goals. Without the ranges they came from, their span is recorded."""
        size, goals = self.settings.runs, []
        for part in np.split(values, range(self.left % size or size, len(values), size)):
            is_last = self._number == self.settings.iterations
            goals.append(self.runs.make(part, "search", self._number, is_last, self._keep))
            self._open.append((part, goals[-1]))
            self.left -= len(part)
            if not self.left % size:
                self._end(ranges)
        return np.concatenate(goals)

    def _keep(self, numbers: np.ndarray, flow: np.ndarray) -> None:
        if not self._flow.size:
            check_ensemble(self.settings.runs, flow[0].nbytes)
            self._flow = np.empty((self.settings.runs, *flow.shape[1:]), flow.dtype)
        self._flow[(numbers - 1) % self.settings.runs] = flow

    def _end(self, ranges: np.ndarray | None) -> None:
        values, goals = map(np.concatenate, zip(*self._open, strict=True))
        _check_outcome(goals, self._number)
        self._make_bands(self._in_band(goals))
        if self._scores_runs:
            self._score_runs()
        self._open, self._flow = [], np.empty(0)

        best_goal = goals[self.runs.objective.loss(goals).argmin()]
        summary = {"iteration": self._number, "failed": int(np.isnan(goals).sum()), "best_goal": best_goal}
        passed = {} if self.behavioural is None else {"behavioural": self.behavioural}
        gauges, error = self.runs.observations, self.settings.measurement_error_percent / 100
        factors = [factors_at(each, self.band, self.monthly_band, error) for each in gauges]
        self.summaries += [
            summary | {"reach": each.reach} | own | passed for each, own in zip(gauges, factors, strict=True)
        ]
        weights = [each.weight for each in gauges]
        pairs = np.nan_to_num([[own["p_factor"], own["r_factor"]] for own in factors])
        self.balance = np.average(pairs, 0, weights)
        ends = np.column_stack([values.min(axis=0), values.max(axis=0)]) if ranges is None else ranges
        self.ranges += [(self._number, name, *pair) for name, pair in zip(self.runs.names, ends, strict=True)]
        self.ended += 1

    @np.errstate(all="ignore")  # the flow of a failed run may be infinite
    def _score_runs(self) -> None:
        numbers = pd.RangeIndex(self.settings.runs, name="run") + self.ended * self.settings.runs + 1
        size = max(_VALUES_SCORED_AT_ONCE // len(self._flow[0]), 32)
        for start in range(0, len(numbers), size):
            part = slice(start, start + size)
            for gauge, simulated, observed in self.runs.goal.at_gauges(self._flow[part]):
                scores = flow_score_table(pd.DataFrame(simulated, columns=numbers[part]), pd.Series(observed))
                self.scores.append(scores.drop(columns="n").assign(reach=[gauge.reach] * len(scores)))

    def _in_band(self, goals: np.ndarray) -> np.ndarray:
        """Mark the behavioural runs. Without a threshold, or if too few pass to span a band, all that succeeded."""
        threshold = self.settings.behavioural_threshold
        if threshold is None:
            return np.isfinite(goals)
        passing = self.runs.objective.passes(goals, threshold)
        self.behavioural = int(passing.sum())
        if self.behavioural >= 2:
            return passing
        if not self.left:
            message = (
                "%d runs of the last iteration pass the behavioural threshold %g, so the band is that of all runs."
            )
            logging.getLogger(__name__).warning(message, self.behavioural, threshold)
        return np.isfinite(goals)

    def _make_bands(self, chosen: np.ndarray) -> None:
        self.band = prediction_band(self.runs.labelled(self._flow), self.settings.swat_cup, chosen)
        months = self.runs.goal.months
        if any(observation.step == "monthly" for observation in self.runs.observations):
            with np.errstate(all="ignore"):  # the flow of a failed run may be infinite
                means = self.runs.labelled(months.means(self._flow), months.first_days)
            self.monthly_band = prediction_band(means, self.settings.swat_cup, chosen)


def check_ensemble(runs: int, bytes_a_run: int) -> None:
    """Refuse an iteration whose flows would not fit in memory."""
    if runs * bytes_a_run > MAX_ENSEMBLE_BYTES:
        raise InputError(
            f"One iteration's flows would take more than {MAX_ENSEMBLE_BYTES // 10**9} GB.",
            remedy="Use fewer runs and more iterations, or fewer gauges.",
        )


def _check_outcome(goals: np.ndarray, iteration: int) -> None:
    scored = goals[np.isfinite(goals)]
    if not len(scored):
        raise InputError(
            f"Every run of iteration {iteration} failed or gave no flow.",
            remedy="Run the project unchanged, and check that the parameter ranges are physical.",
        )
    if iteration == 1 and len(scored) > 1 and not np.ptp(scored):
        raise InputError(
            "Every run has the same score: the parameters do not change the flow at the gauges.",
            remedy="Choose parameters that act upstream of the gauged reaches.",
        )
