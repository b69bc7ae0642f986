"""How long the calibration and the checks of the ranking take, by the pace of the runs that have been made."""

import logging
from collections.abc import Iterator
from time import perf_counter

import pandas as pd
import xarray as xr
from joblib import cpu_count

from suite import hydro
from suite.notices import PASSING
from suite.study.folder import RunFolder
from suite.study.plan import Engines, Plan, reference_scenario, repeats
from suite.study.settings.calibration import Checks
from suite.study.steps.timing import inherited_runs

LONG_SECONDS = 90.0
"""A longer wait is announced, and checks that take longer come after a first report."""
SAMPLE_SECONDS = 5.0
PROBE_RUNS = 3

log = logging.getLogger(__name__)


class Pace:
    """Times a search's runs. Those that an earlier command has stored never come here, and so do not flatter it."""

    def __init__(self, plan: Plan, engine: str, runs_to_announce: int = 0) -> None:
        self._plan, self._engine, self._to_announce = plan, engine, runs_to_announce
        self._seconds, self._runs = 0.0, 0

    @property
    def seconds_a_run(self) -> float | None:
        """By the clock, with all workers at it."""
        return self._seconds / self._runs if self._runs else None

    def timed(self, simulate: hydro.Simulate) -> hydro.Simulate:
        def timing(sets: pd.DataFrame) -> Iterator[xr.Dataset]:
            before, expected = perf_counter(), self._runs + len(sets)
            for count, block in enumerate(simulate(sets), 1):
                now = perf_counter()
                self._seconds, before = self._seconds + now - before, now
                self._runs += block.sizes["set"]
                all_have_worked = self._runs == expected or (
                    count >= _cores(self._plan.engines) and not self._plan.engines.cluster
                )
                if self._to_announce and all_have_worked and self._seconds >= SAMPLE_SECONDS:
                    self._announce(self._seconds / self._runs)
                yield block

        return timing

    def _announce(self, pace: float) -> None:
        plan, search = self._plan, pace * self._to_announce
        self._to_announce = 0
        planned = plan.study.calibration.checks_made(executable=self._engine == "executable")
        checks = pace * _search_runs(plan, planned, self._engine)
        if search + checks >= LONG_SECONDS:
            more = (
                f" The checks of the ranking take about {_duration(checks)} more, and come after the main results. "
                "'checks: false' under 'calibration' leaves them out."
            )
            message = "At this pace the whole calibration takes about %s.%s"
            log.warning(message, _duration(search), more if checks >= LONG_SECONDS else "", extra=PASSING)


def seconds_of_checks(plan: Plan, folder: RunFolder, checks: Checks) -> float:
    """Estimate the time of those checks that are not made yet, once every scenario has its flow."""
    study, calibration = plan.study, folder.facts("calibration")
    one = folder.facts(f"flow {reference_scenario(study)}")["run_seconds"]
    shared = one / _cores(plan.engines)
    searches = _search_runs(plan, checks, calibration["simulator"]["engine"], inherited_runs(calibration))
    sets = len(repeats(study, checks))
    # The embedded engine runs all of a scenario's sets side by side.
    under_sets = sets * shared if plan.inputs.executable else one * min(sets, 1)
    probes = PROBE_RUNS * one * sets if "probe" in calibration else 0.0
    pace = calibration.get("seconds_a_run") or shared
    return searches * pace + probes + len(study.scenarios) * (under_sets + (one if checks.frozen_weather else 0.0))


def checks_to_make(plan: Plan, folder: RunFolder) -> Checks:
    """Return the checks of the ranking, once the calibration has shown which engine searches."""
    if folder.facts("calibration")["simulator"]["engine"] == "executable":
        return plan.study.calibration.checks_made(executable=True)
    return plan.inputs.ranking_checks


def tell_cost_of_checks(plan: Plan, folder: RunFolder) -> float:
    """Give a notice of the checks' time, or else of those that the user could ask for. Return the seconds to come."""
    settings = plan.study.calibration
    if plan.is_finished("comparison"):
        return 0.0
    seconds = seconds_of_checks(plan, folder, checks_to_make(plan, folder))
    if seconds >= LONG_SECONDS or (seconds and plan.inputs.executable):
        message = "The checks of the ranking take about %s. A run that is stopped goes on where it was."
        log.warning(message, _duration(seconds))
    elif plan.inputs.executable and settings.checks == Checks() and len(plan.study.scenarios) > 1:
        cost = seconds_of_checks(plan, folder, settings.checks_made(executable=False))
        if cost:
            message = "With an executable the ranking is not checked unless you ask, with 'checks: true' under "
            log.warning(message + "'calibration'. That takes about %s.", _duration(cost))
    return seconds


def _search_runs(plan: Plan, checks: Checks, engine: str, inherited: int = 0) -> int:
    """Count the simulations of the checks' calibrations that are not finished."""
    pending = [each for each in repeats(plan.study, checks) if not plan.is_finished(each.step)]
    settings = plan.study.calibration.for_engine(engine, plan.inputs.ranges).for_best_set(inherited)
    return sum(len(each.scenarios) for each in pending) * settings.run_count(plan.inputs.ranges)


def _cores(engines: Engines) -> int:
    return engines.workers or cpu_count()


def _duration(seconds: float) -> str:
    minutes = seconds / 60
    return (
        f"{minutes / 60:,.0f} hours" if minutes >= 120 else f"{minutes:.0f} minutes" if minutes >= 1.5 else "a minute"
    )
