"""By how many hours the rain must be moved to fit the discharge.

Routing parameters can make up for much of a wrong date, so the offset is fitted together with the parameters. Moving a
run's flow has nearly the effect of moving its rain, and costs no run. That finds the offset roughly. If it seems to
help, runs with moved rain refine it and decide.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from suite.calibration.goal import Observation
from suite.calibration.optimiser import BATCH, FOLDED_LENGTH, TRIALS_A_PARENT, Tried, folded, scattered, trials
from suite.calibration.ranges import UnitCube, stand_ins_for_zero
from suite.calibration.runs import Simulate
from suite.calibration.settings import Ranges
from suite.progress import Progress, silent

EARLIEST_HOURS, LATEST_HOURS = -48, 72
"""Dates of two records differ by up to two days. A model's routing is more often too fast than too slow."""
STEP_HOURS = 3
LEAST_GAIN = 0.002
LEAST_SHARE_OF_MISFIT = {24: 0.1, 48: 0.4}
"""An offset clearly helps if NSE rises by both that much, and by this share of what it lacks of 1. The hours of reading
explain up to one day. Beyond that the share is greater, since a slow river fits almost as well with any offset."""
MOST_RUNS = 2560
"""A fit usually takes a quarter of this where there is no offset, and half where there is one."""
TASK = "Fitting the timing"

_GENERATIONS = 5
"""The least of each of the two parts, its first runs included."""
_SMALLEST_GENERATION, _LARGEST_GENERATION = 32, 128
_SHARE_FOR_FIRST_LOOK = 0.25
_STILL_FALLING = 0.85
"""A part goes on while two generations leave less than this share of the misfit."""
_WORTH_A_LOOK, _BEYOND_DOUBT = 0.7, 2
"""Multiples of what an offset must gain: to be tried with moved rain, and to need no further comparison."""
_SPAN_HOURS = LATEST_HOURS - EARLIEST_HOURS


@dataclass(frozen=True)
class Timing:
    """The outcome of `fit_offset`.

    Attributes:
        hours: How much later to put the rain. It is 0 unless that clearly helps.
        trials: The ``hours`` by which the rain was moved, the best ``nse`` with each, and which is ``used``.
        tried: The runs with that rain, for a calibration of the same ranges to go on from.
        runs: How many runs were made.
    """

    hours: float
    trials: pd.DataFrame
    tried: Tried
    runs: int


def fit_offset(
    model_at: Callable[[float], Simulate],
    observations: Sequence[Observation],
    ranges: Ranges,
    budget: int = MOST_RUNS,
    *,
    calibration_runs: int | None = None,
    start: Mapping[str, float] | None = None,
    not_zero: Collection[str] = (),
    seed: int = 1,
    progress: Progress = silent,
) -> Timing:
    """Fit one offset to the daily observations by NSE, in at most `budget` runs.

    `model_at(hours)` is the model with its rain that much later.
    For a short calibration, of `calibration_runs`, the fit takes a quarter as many, and more only if an offset seems to
    help. The other arguments are those of `calibrate`.
    """
    model = _Model(model_at, observations, ranges, not_zero, budget, progress)
    size = largest = _in_whole_batches(min(budget // (2 * _GENERATIONS), _LARGEST_GENERATION))
    if calibration_runs is not None:
        affordable = int(_SHARE_FOR_FIRST_LOOK * calibration_runs) // _GENERATIONS
        size = min(_in_whole_batches(max(affordable, _SMALLEST_GENERATION)), largest)
    fit = _Fit(model, size, np.random.default_rng([seed, 2]))
    if size:
        fit.begin(model.cube.nearest_points(np.array([[(start or {}).get(name, np.nan) for name in ranges]]))[0])
        fit.move_flow()
    if size < largest and fit.gain(fit.rough, fit.rough_hours) >= _WORTH_A_LOOK:
        # So few runs often favour an offset by luck, or misplace it.
        fit.size = min(2 * size, largest)
        fit.move_flow()
    if fit.gain(fit.rough, fit.rough_hours) >= _WORTH_A_LOOK:
        fit.move_rain()
    progress(TASK, budget, budget)

    offsets, is_used = _hours_of(fit.exact.points), fit.gain(fit.exact, fit.exact_hours) >= 1
    used = fit.exact_hours if is_used else 0.0
    misfits = pd.Series([*fit.dated.losses, *fit.exact.losses], [*np.zeros(len(fit.dated.losses)), *offsets], float)
    table = (1 - misfits.groupby(level=0).min()).reindex(sorted({0.0, *offsets})).rename_axis("hours").to_frame("nse")
    moved = fit.exact.take(offsets == used)
    tried = moved._replace(points=moved.points[:, :-1]) if is_used else fit.dated
    return Timing(used, table.assign(used=table.index == used).reset_index(), tried, model.done)


def _in_whole_batches(runs: int) -> int:
    return runs - runs % (BATCH if runs > BATCH else 2)


def _hours_of(points: np.ndarray) -> np.ndarray:
    """Return the offsets that the points' last coordinate stands for, in whole steps."""
    return np.round((EARLIEST_HOURS + _SPAN_HOURS * points[:, -1]) / STEP_HOURS) * STEP_HOURS + 0.0


class _Fit:
    """The runs so far, which come in generations of `size`.

    Attributes:
        dated: The runs with the rain as it is dated.
        rough: The same runs, each with its flow moved by the hours that suit it best.
        exact: The runs with moved rain. Their points have the offset as a further coordinate.
    """

    def __init__(self, model: "_Model", size: int, generator: np.random.Generator) -> None:
        self._model, self.size, self._generator = model, size, generator
        self.dated = self.rough = Tried.none(model.cube.size)
        self.exact = Tried.none(model.cube.size + 1)
        self._flow_hours = np.empty(0)

    @property
    def rough_hours(self) -> float:
        """By how much the flow of the best run was moved."""
        return float(self._flow_hours[self.rough.losses.argmin()]) if len(self.rough.losses) else 0.0

    @property
    def exact_hours(self) -> float:
        """The offset of the best run with moved rain."""
        return float(_hours_of(self.exact.points)[self.exact.losses.argmin()]) if len(self.exact.losses) else 0.0

    @property
    def _is_in_doubt(self) -> bool:
        """Whether the offset would be used, though its lead is narrow or it is next to none."""
        gain, hours = self.gain(self.exact, self.exact_hours), abs(self.exact_hours)
        return gain >= 1 and (gain < _BEYOND_DOUBT or 0 < hours <= 2 * STEP_HOURS)

    def gain(self, moved: Tried, hours: float) -> float:
        """Return what some runs gain over the dates as they are, in multiples of what their offset must gain."""
        if not len(moved.losses):
            return 0.0
        as_dated = self.dated.losses.min()
        share = np.interp(abs(hours), list(LEAST_SHARE_OF_MISFIT), list(LEAST_SHARE_OF_MISFIT.values()))
        return float((as_dated - moved.losses.min()) / max(LEAST_GAIN, share * as_dated))

    def begin(self, guess: np.ndarray) -> None:
        """Make the first runs, around a guess and anywhere."""
        self._run_as_dated(scattered(guess, self.size, self._generator), np.arange(self.size))

    def move_flow(self) -> None:
        """Improve the parameters for the dates as they are, and for the best offset. Every run serves both."""
        for generation in self._generations(lambda: self.rough, spared=_GENERATIONS):
            progress = min(generation / _GENERATIONS, 0.8)
            count = round(max(self.size / 2 / TRIALS_A_PARENT, 1) ** (1 - progress))
            halves = [
                trials(tried, tried.leaders(count), self.size // 2, progress, self._generator)
                for tried in (self.dated, self.rough)
            ]
            self._run_as_dated(*map(np.concatenate, zip(*halves, strict=True)))

    def move_rain(self) -> None:
        """Improve the offset and its parameters together.

        A narrow lead may only be the optimiser's luck, so it gives the next generation to the dates as they are.
        """
        points = self.rough.best(self.size // 2).points
        for side in (-STEP_HOURS, STEP_HOURS):
            self._run_moved(points, np.arange(len(points)), self.rough_hours + side)
        for generation in self._generations(lambda: self.exact, spared=0):
            progress = min((_GENERATIONS + 1 + generation) / (2 * _GENERATIONS), 1)
            if generation % 2 and self._is_in_doubt:
                self._challenge(progress)
                continue
            parents = self.exact.leaders(max(_GENERATIONS - 1 - generation, 1))
            points, families = trials(self.exact, parents, self.size, progress, self._generator)
            # The runs of a batch share their rain, so the earlier and the later half each get one offset.
            for rows in np.split(points[:, -1].argsort(kind="stable"), 2):
                self._run_moved(points[rows, :-1], families[rows], float(np.median(_hours_of(points[rows]))))

    def _generations(self, tried: Callable[[], Tried], spared: int) -> Iterator[int]:
        """Count the generations after a part's first runs, for as long as they pay and leave runs for `spared` more."""
        misfits: list[float] = []
        while len(tried().losses) and self._model.left >= (1 + spared) * self.size:
            misfits.append(tried().losses.min())
            has_settled = len(misfits) >= _GENERATIONS and misfits[-1] > _STILL_FALLING * misfits[-3] - LEAST_GAIN / 10
            if has_settled:
                return
            yield len(misfits) - 1

    def _challenge(self, progress: float) -> None:
        """Run the offset's best sets with the dates as they are, and steps from the best that those already have."""
        best = self.exact.take(self.exact.losses.argsort(kind="stable")[: self.size // 8])
        parents = np.append(self.dated.leaders(2), self.rough.leaders(1))  # the two have the same rows
        points, families = trials(self.dated, parents, self.size - len(best.losses), progress, self._generator)
        self._run_as_dated(np.vstack([best.points[:, :-1], points]), np.append(best.families, families))

    def _run_as_dated(self, points: np.ndarray, families: np.ndarray) -> None:
        hours = np.zeros(len(points))
        (dated_losses, dated_errors), (rough_losses, rough_errors) = _unscored(len(points)), _unscored(len(points))
        for rows, flow in self._model.run(points, 0):
            hours[rows] = flow.best_hours()
            dated_losses[rows], dated_errors[rows] = _scored(flow.errors(0))
            rough_losses[rows], rough_errors[rows] = _scored(flow.errors_between_days(hours[rows]))
        rough_losses[np.isinf(dated_losses)] = dated_losses[np.isinf(rough_losses)] = np.inf
        self.dated = self.dated.joined(Tried.of(points, dated_losses, dated_errors, families))
        self.rough = self.rough.joined(Tried.of(points, rough_losses, rough_errors, families))
        self._flow_hours = np.append(self._flow_hours, hours[np.isfinite(rough_losses)])

    def _run_moved(self, points: np.ndarray, families: np.ndarray, hours: float) -> None:
        hours = float(np.clip(round(hours / STEP_HOURS) * STEP_HOURS, EARLIEST_HOURS, LATEST_HOURS))
        losses, errors = _unscored(len(points))
        for rows, flow in self._model.run(points, hours):
            losses[rows], errors[rows] = _scored(flow.errors(0))
        timed = np.column_stack([points, np.full(len(points), (hours - EARLIEST_HOURS) / _SPAN_HOURS)])
        self.exact = self.exact.joined(Tried.of(timed, losses, errors, families))


def _unscored(count: int) -> tuple[np.ndarray, np.ndarray]:
    return np.full(count, np.inf), np.zeros((count, FOLDED_LENGTH), np.float32)


@np.errstate(all="ignore")  # the flow of a failed run may be infinite
def _scored(errors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    losses = (errors**2).sum(axis=1)
    return np.where(np.isfinite(losses), losses, np.inf), folded(errors)


@dataclass(frozen=True)
class _Observed:
    """All gauges' observations in a row: each one's day and reach by position, its flow, and its errors' scale."""

    days: np.ndarray
    reaches: np.ndarray
    flow: np.ndarray
    scales: np.ndarray


@dataclass(frozen=True)
class _Flow:
    """Some runs' flow (run, day, reach). The squares of a run's errors sum to 1 − the gauges' mean NSE."""

    values: np.ndarray
    observed: _Observed

    def errors(self, days_later: int | np.ndarray) -> np.ndarray:
        """Return the errors (run, observation) of flow that is moved by whole days: all runs alike, or (run, 1)."""
        runs, days, reaches = self.values.shape
        places = (self.observed.days - days_later).clip(0, days - 1) * reaches + self.observed.reaches
        flow = np.take_along_axis(self.values.reshape(runs, -1), np.atleast_2d(places), 1)
        return (flow - self.observed.flow) * self.observed.scales

    @np.errstate(all="ignore")
    def errors_between_days(self, hours: np.ndarray) -> np.ndarray:
        """Move each run's flow by its own hours, by sharing each day's flow between two."""
        days, share = np.divmod(hours[:, None] / 24, 1)
        return (1 - share) * self.errors(days.astype(int)) + share * self.errors(days.astype(int) + 1)

    @np.errstate(all="ignore")
    def best_hours(self) -> np.ndarray:
        """Return the hours by which to move each run's flow. Between two days, the misfit is a parabola."""
        days, hours, misfits = range(EARLIEST_HOURS // 24, LATEST_HOURS // 24), [], []
        earlier = self.errors(days[0])
        for day in days:
            later = self.errors(day + 1)
            change = later - earlier
            slope, curvature = (earlier * change).sum(axis=1), (change**2).sum(axis=1)
            share = np.nan_to_num(-slope / curvature).clip(0, 1)
            hours.append(24 * (day + share))
            misfits.append((earlier**2).sum(axis=1) + share * (2 * slope + share * curvature))
            earlier = later
        return np.choose(np.argmin(misfits, axis=0), hours)


class _Model:
    """Runs points of the unit cube, and counts them."""

    def __init__(
        self,
        model_at: Callable[[float], Simulate],
        observations: Sequence[Observation],
        ranges: Ranges,
        not_zero: Collection[str],
        budget: int,
        progress: Progress,
    ) -> None:
        self._model_at, self._names, self._for_zero = model_at, list(ranges), stand_ins_for_zero(ranges, not_zero)
        self._gauges = [each for each in observations if each.weight > 0 and each.step == "daily"]
        self.cube = UnitCube(np.array(list(ranges.values()), float), logarithmic=True)
        self.done, self._budget, self._progress = 0, budget, progress
        self._observed: _Observed | None = None

    @property
    def left(self) -> int:
        return self._budget - self.done

    def run(self, points: np.ndarray, hours: float) -> Iterator[tuple[np.ndarray, _Flow]]:
        """Yield the rows of some points, and their flow under rain that is moved by some hours."""
        values, first = self.cube.values(points), self.done + 1
        labels = pd.RangeIndex(first, first + len(points), name="set")
        for block in self._model_at(hours)(
            pd.DataFrame(np.where(values == 0, self._for_zero, values), labels, self._names)
        ):
            self._observed = self._observed or self._join(block)
            self.done += block.sizes["set"]
            self._progress(TASK, self.done, self._budget)
            flow = np.ascontiguousarray(block.variable.transpose("set", "time", "reach"))
            yield np.asarray(block.indexes["set"], int) - first, _Flow(flow, self._observed)

    def _join(self, block: xr.DataArray) -> _Observed:
        weights, parts = sum(gauge.weight for gauge in self._gauges), []
        for gauge in self._gauges:
            observed = gauge.flow.reindex(block.indexes["time"]).to_numpy(float)
            days, column = np.flatnonzero(np.isfinite(observed)), list(block.indexes["reach"]).index(gauge.reach)
            scale = np.sqrt(gauge.weight / weights / len(days) / observed[days].var())
            parts.append(np.broadcast_arrays(days, column, observed[days], scale))
        return _Observed(*map(np.concatenate, zip(*parts, strict=True)))
