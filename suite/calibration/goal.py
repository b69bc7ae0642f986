"""Join simulated flow with the observations, and give each run one goal."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from suite.calibration.objectives import Objective
from suite.calibration.optimiser import folded
from suite.errors import InputError


@dataclass(frozen=True)
class Observation:
    """Gauged flow [m³/s] by date, with gaps absent or NaN, and its weight among the gauges.

    ``reach`` is any label of the simulated flow's ``reach`` coordinate. A monthly series holds each month's mean,
    under its first day. An observation of weight 0 chooses nothing.
    """

    reach: Hashable
    flow: pd.Series
    weight: float = 1.0
    step: Literal["daily", "monthly"] = "daily"


class Months:
    """The calendar months that a run of consecutive days holds whole."""

    def __init__(self, days: pd.Index) -> None:
        dates = pd.DatetimeIndex(days)
        self._starts = np.flatnonzero(np.diff(dates.year * 12 + dates.month, prepend=0))
        self._lengths = np.diff(self._starts, append=len(dates))
        self._whole = np.flatnonzero(self._lengths == dates.days_in_month[self._starts])
        self.first_days = dates[self._starts[self._whole]]

    def means(self, flow: np.ndarray) -> np.ndarray:
        """Turn (run, day, ...) into (run, month, ...)."""
        sums = np.add.reduceat(flow, self._starts, axis=1).take(self._whole, axis=1)
        return sums / self._lengths[self._whole].reshape(-1, *[1] * (flow.ndim - 2))


class Goal:
    """The weighted mean score over the gauges, for runs that cover these days and reaches."""

    def __init__(
        self,
        observations: Sequence[Observation],
        objective: Objective,
        days: pd.Index,
        reaches: pd.Index,
        penalty: Hashable = None,
    ) -> None:
        self.objective, self.days, self.reaches, self.months = objective, days, reaches, Months(days)
        self._penalty = None if penalty is None else list(reaches).index(penalty)
        for observation in observations:
            _check(observation, reaches)
        self._gauges = [(each, *self._join(each)) for each in observations if each.weight > 0]

    def __call__(self, flow: np.ndarray) -> np.ndarray:
        """Score flow (run, day, reach). A run's goal does not depend on the runs beside it, to the last bit.

        A run has failed, and gets NaN, if any of its flow is not finite, if it is dry on every observed day,
        or if its score is undefined.
        """
        total, flowing = np.full(len(flow), float(self.objective.multiplied)), np.zeros(len(flow), bool)
        weights = sum(observation.weight for observation, *_ in self._gauges)
        with np.errstate(all="ignore"):
            for observation, simulated, observed in self.at_gauges(flow):
                flowing |= simulated.any(axis=0)
                score = self.objective.score(simulated, observed[:, None])
                total = total * score if self.objective.multiplied else total + observation.weight / weights * score
            if self._penalty is not None:
                cost = -1 if self.objective.maximise else np.copysign(self._misfit_when_dry, total)
                total = total + cost * flow[:, 0, self._penalty].astype(float)
        return np.where(flowing & np.isfinite(total) & np.isfinite(flow).all(axis=(1, 2)), total, np.nan)

    @np.errstate(all="ignore")
    def errors(self, flow: np.ndarray, goals: np.ndarray) -> np.ndarray:
        """Return the runs' errors at all gauges, folded. Before that, each run's squares sum to its loss."""
        parts = [
            (simulated.T - observed) * np.sqrt(observation.weight / len(observed) / observed.var())
            for observation, simulated, observed in self.at_gauges(flow)
        ]
        errors = np.hstack(parts)
        scales = np.sqrt(self.objective.loss(goals) / (errors**2).sum(axis=1))
        return folded(errors) * np.nan_to_num(scales, posinf=0).astype(np.float32)[:, None]

    def at_gauges(self, flow: np.ndarray) -> Iterator[tuple[Observation, np.ndarray, np.ndarray]]:
        """Yield each weighted observation, with the flow (step, run) and its own values on the observed steps."""
        for observation, column, steps, observed in self._gauges:
            at_reach = flow[:, :, column]
            if observation.step == "monthly":
                at_reach = self.months.means(at_reach.astype(float, order="C"))
            yield observation, at_reach.take(steps, axis=1).astype(float, order="C").T, observed

    @cached_property
    def _misfit_when_dry(self) -> float:
        """Gives a penalty the size and the units of an objective that is minimised."""
        misfits = np.abs([self.objective.score(0 * each[:, None], each[:, None]) for *_, each in self._gauges])
        return float(misfits.prod() if self.objective.multiplied else misfits.mean())

    def _join(self, observation: Observation) -> tuple[int, np.ndarray, np.ndarray]:
        """Return the position of the reach, those of the observed steps, and the flow observed in them."""
        simulated = self.months.first_days if observation.step == "monthly" else self.days
        observed = observation.flow.reindex(simulated).to_numpy(float)
        steps = np.flatnonzero(np.isfinite(observed))
        if len(np.unique(observed[steps])) < 2:
            raise InputError(
                f"The flow observed at reach {observation.reach} is missing or constant on the days to calibrate.",
                remedy="Check the calibration period against the discharge table.",
            )
        return list(self.reaches).index(observation.reach), steps, observed[steps]


def _check(observation: Observation, reaches: pd.Index) -> None:
    subject, dates = f"The flow observed at reach {observation.reach}", pd.DatetimeIndex(observation.flow.index)
    if observation.reach not in list(reaches):
        raise InputError(f"{subject} is not simulated.", remedy="Ask the simulator for that reach.")
    if observation.step not in ("daily", "monthly"):
        raise InputError(f"{subject} has the step '{observation.step}'.", remedy="Choose daily or monthly.")
    if dates.has_duplicates:
        raise InputError(f"{subject} has {dates[dates.duplicated()][0]:%Y-%m-%d} twice.", remedy="Remove one.")
    if observation.step == "monthly" and (dates.day != 1).any():
        problem = f"{subject} is monthly, but has a value on {dates[dates.day != 1][0]:%Y-%m-%d}."
        raise InputError(problem, remedy="Date each month's mean on its first day.")
