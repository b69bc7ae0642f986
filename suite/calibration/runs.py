"""The record of a calibration's runs. Every method simulates through it, so all report the same things."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from suite.calibration.goal import Goal, Observation
from suite.calibration.objectives import Objective
from suite.calibration.optimiser import FOLDED_LENGTH
from suite.calibration.ranges import stand_ins_for_zero
from suite.calibration.settings import Ranges
from suite.progress import Progress

Simulate = Callable[[pd.DataFrame], Iterable[xr.DataArray]]

_RUNS_AT_ONCE = 64  # keeps the temporaries in the processor's cache


class Batch(NamedTuple):
    """Runs that were made together. They are numbered from ``first``, and a failed one's goal is NaN."""

    stage: str
    iteration: int
    first: int
    values: np.ndarray
    goals: np.ndarray


class Best(NamedTuple):
    """The best run so far. Of equally good runs the earliest counts, whichever finished first."""

    loss: float
    run: int
    goal: float
    values: np.ndarray
    flow: np.ndarray
    days: pd.Index


class Runs:
    """Numbers, simulates and scores sets of values, and keeps the best.

    `brief` is the model for runs that only need a goal, and may end with the last observation.
    `sizes` holds each stage's number of runs. They are numbered in that order, whichever is made first.
    """

    goal: Goal
    """The goal of the latest batch, which knows its days and reaches."""
    errors: list[np.ndarray] | None = None
    """While this is a list, it receives each batch's folded errors, which the optimiser needs."""

    def __init__(
        self,
        simulate: Simulate,
        brief: Simulate,
        observations: Sequence[Observation],
        objective: Objective,
        ranges: Ranges,
        sizes: Mapping[str, int],
        progress: Progress,
        not_zero: Collection[str] = (),
        penalty: Hashable = None,
    ) -> None:
        self.observations, self.objective, self.names = observations, objective, list(ranges)
        self._for_zero = stand_ins_for_zero(ranges, not_zero)
        self._simulate, self._brief, self._penalty = simulate, brief, penalty
        self._goals: dict[bool, Goal] = {}
        self.total, self.progress = sum(sizes.values()), progress
        self._next = dict(zip(sizes, accumulate(sizes.values(), initial=1), strict=False))
        self.batches: list[Batch] = []
        self.count = 0
        self.best = Best(np.inf, 0, np.nan, np.empty(0), np.empty(0), pd.Index([]))

    def make(
        self,
        values: np.ndarray,
        stage: str,
        iteration: int = 1,
        whole: bool = False,
        keep: Callable[[np.ndarray, np.ndarray], None] = lambda numbers, flow: None,
    ) -> np.ndarray:
        """Run (run, parameter) values, and return their goals. Only ``search`` and ``polish`` can give the best run.

        `keep` gets each block's run numbers and its flow (run, day, reach).
        """
        values = np.where(values == 0, self._for_zero, values)
        first, goals = self._next[stage], np.full(len(values), np.nan)
        sets, done = pd.DataFrame(values, pd.RangeIndex(first, first + len(values), name="set"), self.names), self.count
        errors = np.zeros((len(values), 0 if self.errors is None else FOLDED_LENGTH), np.float32)
        self.progress("Calibrating", done, self.total)
        for block in (self._simulate if whole else self._brief)(sets):
            rows, flow = np.asarray(block.indexes["set"], int) - first, self._flow(block, whole)
            keep(first + rows, flow)
            for start in range(0, len(rows), _RUNS_AT_ONCE):
                part = slice(start, start + _RUNS_AT_ONCE)
                goals[rows[part]] = self.goal(flow[part])
                if self.errors is not None:
                    errors[rows[part]] = self.goal.errors(flow[part], goals[rows[part]])
            loss, row, position = min(zip(self.objective.loss(goals[rows]), rows, range(len(rows)), strict=True))
            if stage in ("search", "polish") and (loss, first + row) < self.best[:2]:
                kept = values[row].copy(), flow[position].copy(), self.goal.days
                self.best = Best(loss, int(first + row), float(goals[row]), *kept)
            done += len(rows)
            self.progress("Calibrating", done, self.total)
        if done != self.count + len(values):
            raise ValueError(f"simulate returned {done - self.count} runs for {len(values)} sets")
        self.batches.append(Batch(stage, iteration, first, values, goals))
        if self.errors is not None:
            self.errors.append(errors)
        self.count, self._next[stage] = done, first + len(values)
        return goals

    def table(self, *stages: str) -> pd.DataFrame:
        """Return the runs of these stages, by ``run``: ``stage``, ``iteration``, the parameters and ``goal``."""
        batches = [batch for stage in stages for batch in self.batches if batch.stage == stage]
        batches = batches or [Batch("", 0, 1, np.empty((0, len(self.names))), np.empty(0))]
        sizes = [len(batch.goals) for batch in batches]
        numbers = np.concatenate([batch.first + np.arange(len(batch.goals)) for batch in batches])
        table = pd.DataFrame(np.vstack([batch.values for batch in batches]), pd.Index(numbers, name="run"), self.names)
        table.insert(0, "iteration", np.repeat([batch.iteration for batch in batches], sizes))
        table.insert(0, "stage", np.repeat([batch.stage for batch in batches], sizes))
        return table.assign(goal=np.concatenate([batch.goals for batch in batches]))

    def labelled(self, flow: np.ndarray, times: pd.Index | None = None) -> xr.DataArray:
        """Label flow (time, reach) or (set, time, reach)."""
        coordinates = {"time": self.goal.days if times is None else times, "reach": self.goal.reaches}
        return xr.DataArray(flow, coordinates, ("set", "time", "reach")[-flow.ndim :], attrs={"units": "m3 s-1"})

    def _flow(self, block: xr.DataArray, whole: bool) -> np.ndarray:
        if whole not in self._goals:  # the first block says which days and reaches are simulated
            days, reaches = block.indexes["time"], block.indexes["reach"]
            self._goals[whole] = Goal(self.observations, self.objective, days, reaches, self._penalty)
        self.goal = self._goals[whole]
        return block.variable.transpose("set", "time", "reach").to_numpy()
