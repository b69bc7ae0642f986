"""Connect the search to SWAT: give it functions that simulate, and the observations that may choose parameters."""

import logging
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import xarray as xr

from suite import calibration, hydro
from suite.calibration import Calibration, Observation, Timing
from suite.errors import InputError
from suite.progress import Progress
from suite.study.folder import Facts
from suite.study.plan import Plan
from suite.study.steps.engines import runs_name, search_engine, stored
from suite.study.steps.estimate import Pace
from suite.study.steps.forcings import swat_forcing
from suite.study.steps.penalty import LABEL, Penalty
from suite.study.steps.timing import fits_timing, inherited_runs, study_timing

MOST_FAILURES_TOLD = 3
MOST_TRANSIENT_FAILURES_IN_A_ROW = 8

log = logging.getLogger(__name__)


def _labelled(progress: Progress, label: str, _: str, done: int, total: int) -> None:
    progress(label, done, total)


class _Outcome(NamedTuple):
    status: str
    transient: bool


class Search:
    """One calibration, on one scenario or on several at once. Each further scenario counts as gauges of its own.

    Attributes:
        facts: Which engine makes the runs, and why, and afterwards how fast.
        failures: Why each failed run did, by its number.
        had_transient_failure: Whether a run failed for a reason that is not the model's, such as a full disk.
    """

    def __init__(self, plan: Plan, folder: Path, scenarios: Sequence[str], checkpoints: Path) -> None:
        self._plan, self._folder, self._scenarios, self._checkpoints = plan, folder, scenarios, checkpoints
        self._period = plan.study.named_periods["calibration"]
        as_dated = swat_forcing(plan.timeline, folder, scenarios[0])
        self._engine, self.facts = search_engine(plan.engines, as_dated, checkpoints)
        settings, ranges = plan.study.calibration, plan.inputs.basin_ranges
        self._timing_runs = settings.timing_runs(self._engine) if fits_timing(plan.timeline) else 0
        self._settings = settings.for_engine(self._engine, ranges, self._timing_runs)
        self._timing: Timing | None = None
        self.failures: dict[int, str] = {}
        self._failed_in_a_row: list[_Outcome] = []
        self.had_transient_failure = self._has_succeeded = self._tells_failures = False

    def fit_timing(self) -> Timing | None:
        """Fit the offset on the first scenario's rain, unless the study or the budget rules that out.

        The search then goes on from the runs that this has made.
        """
        if not self._timing_runs:
            return None
        plan, name = self._plan, self._scenarios[0]
        project, ranges = plan.inputs.shipped_project, plan.inputs.basin_ranges
        with ExitStack() as stack:
            simulators = self._open([name], self._period[1], stack)
            timing = calibration.fit_offset(
                cache(lambda hours: self._model(simulators, {name: hours}, self._period[1], None, None)),
                self._observations([name]),
                ranges,
                self._timing_runs,
                calibration_runs=self._settings.search_runs if self._engine == "embedded" else None,
                start=hydro.own_values(project, ranges) | plan.inputs.start_values,
                not_zero=project.not_zero(list(ranges)),
                seed=plan.study.seed,
                progress=plan.inputs.progress,
            )
        self.failures, self._failed_in_a_row = {}, []
        if [stage.ranges for stage in plan.inputs.stages] == [ranges] and len(self._scenarios) == 1:
            self._timing = timing
        return timing

    def run(
        self, seed: int, label: str, timing: Facts, only_best: bool = False, known: Mapping[str, float] | None = None
    ) -> Calibration:
        """Search. Only the calibration period's observations reach it, and only the band is simulated beyond that.

        Args:
            label: Of its progress.
            timing: The shared calibration's facts, for its ``offset_hours`` and the runs that found them.
            only_best: Whether to spare the runs and days that the best set does not depend on.
            known: The best set for other rain. A search for `only_best` starts from it, and needs fewer runs.
        """
        plan, (first, last), end = self._plan, self._plan.timeline.period, self._period[1]
        project = plan.inputs.shipped_project
        penalty = Penalty(plan.inputs) if plan.study.calibration.has_penalty else None
        hours = {name: study_timing(plan.timeline, self._folder, name, timing) for name in self._scenarios}
        observations, stages = self._observations(self._scenarios), plan.inputs.stages
        for_best_set = self._settings.for_best_set(inherited_runs(timing) if only_best else 0, bool(known))
        each = [for_best_set] * (len(stages) - 1) + [self._settings]
        runs = len(hours) * sum(settings.run_count(plan.inputs.basin_ranges) for settings in each)
        pace = Pace(plan, self._engine, 0 if only_best else runs)
        days, columns = ((end if only_best else last) - first).days + 1, len(observations) + 1
        calibration.check_ensemble(self._settings.runs, 4 * days * columns)  # now, not in the last iteration
        with ExitStack() as stack:
            brief = whole = self._model(self._open(self._scenarios, end, stack), hours, end, pace, penalty)
            if end < last and not only_best:
                whole = self._model(self._open(self._scenarios, last, stack), hours, last, pace, penalty)
            found: dict[str, tuple[float, float]] = {}
            for stage in stages:
                in_full = self._tells_failures = stage is stages[-1] and not only_best
                ranges, self.failures = found | stage.ranges, {}
                result = calibration.calibrate(
                    whole if in_full else brief,
                    self._weighted(observations, stage.reaches),
                    ranges,
                    self._settings if in_full else for_best_set,
                    start={**hydro.own_values(project, ranges), **plan.inputs.start_values, **(known or {})},
                    timing=self._timing,
                    brief=brief,
                    limits=project.change_limits(ranges) if self._settings.swat_cup else None,
                    not_zero=project.not_zero(list(ranges)),
                    penalty=LABEL if penalty else None,
                    score_runs=in_full,
                    seed=seed,
                    progress=partial(_labelled, plan.inputs.progress, f"{label}{stage.title}"),
                )
                found = {str(name): (value, value) for name, value in result.best.items()}
        self.facts["polish_follows_iteration"] = self._settings.polish_follows_iteration
        self.facts["optimiser"] = "Gauss-Newton"
        self.facts["continues_timing"] = self._timing is not None
        self.facts["seconds_a_run"] = pace.seconds_a_run
        return result

    def _observations(self, scenarios: Sequence[str]) -> list[Observation]:
        return [
            Observation(reach, gauge.within(self._period), gauge.calibration_weight, gauge.step)
            for name in scenarios
            for reach, gauge in zip(self._reaches(name), self._plan.inputs.gauges, strict=True)
        ]

    def _weighted(self, observations: list[Observation], reaches: Collection[int]) -> list[Observation]:
        """Leave a weight only to the gauges at some reaches."""
        gauged = zip(observations, cycle(self._plan.inputs.reaches))
        return [each if reach in reaches else replace(each, weight=0) for each, reach in gauged]

    def _reaches(self, scenario: str) -> list[Hashable]:
        is_first = scenario == self._scenarios[0]
        return [gauge.reach if is_first else f"{gauge.reach} under {scenario}" for gauge in self._plan.inputs.gauges]

    def _open(self, scenarios: Sequence[str], last: pd.Timestamp, stack: ExitStack) -> list[hydro.Simulator]:
        """Give each scenario its own engine up to a day, which then keeps its weather or its files."""
        timeline, engine_for = self._plan.timeline, self._plan.engines.engine_for
        projects = (timeline.project_for(name).with_period(timeline.period[0], last) for name in scenarios)
        return [stack.enter_context(engine_for(self._engine, project)) for project in projects]

    def _model(
        self,
        simulators: Sequence[hydro.Simulator],
        hours: Mapping[str, float],
        last: pd.Timestamp,
        pace: Pace | None,
        penalty: Penalty | None,
    ) -> calibration.Simulate:
        """Return the model up to a day, with each scenario's rain moved by its hours.

        Only the first scenario's water balance has a penalty.
        """
        plan, models, labels = self._plan, [], list[Hashable]()
        for number, (simulator, (name, later)) in enumerate(zip(simulators, hours.items(), strict=True)):
            forcing, own = swat_forcing(plan.timeline, self._folder, name, later), None if number else penalty
            runs = self._checkpoints / runs_name(self._engine, number, later, last, own)
            rain = None if forcing is None else forcing[:last]
            models.append(stored(plan.inputs, simulator, rain, runs, pace, own))
            labels += [*self._reaches(name), *([LABEL] if own else [])]
        reaches, is_plain = pd.Index(labels, object), labels == plan.inputs.reaches

        def simulate(sets: pd.DataFrame) -> Iterator[xr.DataArray]:
            others = [hydro.collect(model(sets)) for model in models[1:]]
            failed: dict[int, _Outcome] = {}
            for block in models[0](sets):
                parts = [block, *(other.sel(set=block["set"]) for other in others)]
                for part in reversed(parts):
                    ended = map(_Outcome, part.variables["status"].values, part.variables["transient"].values)
                    runs = zip(part.indexes["set"], ended, strict=True)
                    failed |= {run: outcome for run, outcome in runs if outcome.status != hydro.OK}
                flows = [part["flow"] for part in parts]
                yield flows[0] if is_plain else xr.concat(flows, "reach").assign_coords(reach=reaches)
            self._note(dict(sorted(failed.items())), len(sets))

        return simulate

    def _note(self, failed: dict[int, _Outcome], asked: int) -> None:
        """Keep a batch's failures, and stop if too many fail in a row. A batch may be a single run."""
        if self._tells_failures and (len(failed) < asked or asked == 1):
            for run in list(failed)[: max(MOST_FAILURES_TOLD - len(self.failures), 0)]:
                log.warning("Run %d failed: %s. calibration/failures.csv has its parameters.", run, failed[run].status)
        self.failures |= {run: failure.status for run, failure in failed.items()}
        self.had_transient_failure |= any(failure.transient for failure in failed.values())
        if len(failed) < asked:
            self._has_succeeded, self._failed_in_a_row = True, []
            return
        in_a_row, runs = self._failed_in_a_row, self._settings.runs
        in_a_row += failed.values()
        problem = f"{len(in_a_row)} runs in a row failed. In the first, {in_a_row[0].status}."
        if in_a_row[0].transient and len(in_a_row) >= min(runs, MOST_TRANSIENT_FAILURES_IN_A_ROW):
            raise InputError(
                problem, self._plan.inputs.file, None, "Remove the cause, or allow more time with --timeout."
            )
        if not self._has_succeeded and len(in_a_row) >= runs:
            raise self._plan.inputs.fault("calibration.parameters", problem, "Check that the ranges are physical.")
