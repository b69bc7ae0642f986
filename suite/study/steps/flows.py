"""Run each scenario's rain: under the shared set, uncalibrated, and under the sets and weather of the checks."""

import logging
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
import xarray as xr

from suite import hydro
from suite.folders import whole_file
from suite.runs.labels import AS_DATED, CALIBRATED, FROZEN, UNCALIBRATED
from suite.runs.layout import flow_file, part_file, subbasin_balance_file
from suite.study.fingerprints import key_of
from suite.study.folder import Facts, RunFolder
from suite.study.plan import Engines, Timeline, reference_scenario
from suite.study.settings.calibration import Checks
from suite.study.steps.calibration import calibrated_values
from suite.study.steps.engines import about_simulator
from suite.study.steps.forcings import swat_forcing
from suite.study.steps.penalty import simulate_with_targets, target_scores
from suite.study.steps.timing import study_timing, why_not_moved
from suite.tables import write_table

MOST_SUBBASIN_DAYS = 500_000
MOST_PRINTED_HRU_DAYS = 3_000_000
"""An executable prints about 150 bytes for each, in a temporary folder."""

log = logging.getLogger(__name__)


def simulate_scenario(engines: Engines, run_folder: RunFolder, name: str, to: Path) -> Facts:
    """Write a scenario's flow under the shared set and under the project's own values, and its water balance.

    The timing belongs to the calibration, so the project's own values get the rain as it is dated.
    """
    inputs, folder, reaches = engines.inputs, run_folder.path, engines.inputs.reaches
    hours = study_timing(engines.timeline, folder, name, run_folder.facts("calibration"))
    if run_folder.facts("calibration").get("offset_hours") and (reason := why_not_moved(engines.timeline, name)):
        log.warning("Scenario '%s' keeps its dates, as the project's own rain %s.", name, reason)
    forcing = swat_forcing(engines.timeline, folder, name)
    timed = swat_forcing(engines.timeline, folder, name, hours) if hours else forcing
    best, label = calibrated_values(folder), f"Simulating {name}"
    simulator = engines.simulator_for(name, best.iloc[0])
    engines.timeline.project.tell_rain_adjustments(forcing, f"scenario '{name}'")
    simulator.prepare(inputs.progress)
    inputs.progress(label, 0, 1)
    terms = hydro.SUBBASIN_TERMS if _keeps_subbasins(simulator, engines.timeline.project) else ()
    calibrated = hydro.collect(simulate_with_targets(simulator, timed, best, reaches, inputs.targets, terms))
    if terms and inputs.executable and (status := calibrated["status"].item()) != hydro.OK:
        terms = ()  # the flows matter more, and an executable may fail only at printing the subbasins
        calibrated = hydro.collect(simulate_with_targets(simulator, timed, best, reaches, inputs.targets))
        log.warning("Scenario '%s' has no water balance by subbasin, as that run failed: %s.", name, status)
    if (status := calibrated["status"].item()) != hydro.OK:
        remedy = "Check that scenario's rain, and that the parameters are physical."
        raise inputs.fault(f"scenarios.{name}", f"The calibrated model failed: {status}.", remedy)
    as_dated = hydro.collect(simulator.simulate(forcing, best, reaches)) if hours else calibrated
    as_shipped = engines.simulator_for(name, pd.Series(dtype=float))
    started = perf_counter()
    uncalibrated = hydro.collect(as_shipped.simulate(forcing, None, reaches))
    seconds = perf_counter() - started
    if (status := uncalibrated["status"].item()) != hydro.OK:
        log.warning("The uncalibrated model failed under scenario '%s', and has no score: %s.", name, status)
    inputs.progress(label, 1, 1)

    flow = xr.concat([run["flow"] for run in (calibrated, uncalibrated, as_dated)], "set")
    flow = flow.assign_coords(set=[CALIBRATED, UNCALIBRATED, AS_DATED])
    first, last = engines.timeline.own_days(name)
    flow = flow.where((flow["time"] >= first) & (flow["time"] <= last))  # the other days had the reference's rain
    flow_file(to, name).parent.mkdir(parents=True)
    results = xr.Dataset({"flow": flow, "balance": calibrated["balance"].isel(set=0, drop=True)})
    results.to_netcdf(flow_file(to, name), engine="scipy")  # Python opens the file, so any letters may be in its path
    if terms:
        sums = calibrated["subbasin_balance"].isel(set=0, drop=True).sel(time=slice(first, last))
        sums.to_dataset("subbasin_term").to_netcdf(subbasin_balance_file(to, name), engine="scipy")
    if inputs.targets:
        scores = target_scores(inputs, calibrated, engines.timeline.scored_periods(name))
        write_table(scores, part_file(to, name, "targets"))
    seconds = as_shipped.trial(forcing, reaches) or seconds  # an executable has only repeated its trial run's result
    return about_simulator(simulator) | {"run_seconds": round(seconds, 3), "timing_hours": hours}


def _keeps_subbasins(simulator: hydro.Simulator, project: hydro.Project) -> bool:
    """A large project's balance by subbasin would not fit in memory, and an executable would print gigabytes."""
    days = len(project.days)
    can_print = simulator.facts.engine == "embedded" or len(project.hrus) * days <= MOST_PRINTED_HRU_DAYS
    return can_print and len(project.subbasins) * days <= MOST_SUBBASIN_DAYS


def frozen_variables(timeline: Timeline, checks: Checks) -> list[str]:
    """Return the variables that the check with frozen weather fixes. With none, it would show nothing."""
    wanted = checks.frozen_weather and len(timeline.study.scenarios) > 1
    return timeline.project.generated_variables() if wanted else []


def flows_of_checks(
    engines: Engines, run_folder: RunFolder, hours: Mapping[str, float], sets: pd.DataFrame, freeze: bool
) -> Iterator[list[xr.DataArray]]:
    """Yield each scenario's flow (set, time, reach) under more sets, and under the shared one in frozen weather."""
    folder, timeline, inputs = run_folder.path, engines.timeline, engines.inputs
    kept = _KeptFlows(engines, run_folder)

    def under_sets(name: str, wanted: pd.DataFrame) -> Iterator[xr.Dataset]:
        simulator = engines.simulator_for(name)
        simulator.prepare(inputs.progress)
        return simulator.simulate(swat_forcing(timeline, folder, name, hours[name]), wanted, inputs.reaches)

    def in_frozen_weather(name: str, wanted: pd.DataFrame) -> Iterator[xr.Dataset]:
        forcing = swat_forcing(timeline, folder, name, hours[name])
        if forcing is None and not timeline.project.rain_files:
            forcing, _ = hydro.own_rain(timeline.project)  # beside measured sun, SWAT would generate other rain
        with engines.engine_for(inputs.swat.engine, timeline.with_weather_of(name, frozen())) as simulator:
            simulator.prepare(inputs.progress)
            yield from simulator.simulate(forcing, wanted, inputs.reaches)

    with ExitStack() as stack:
        frozen = cache(partial(_frozen_project, engines, folder, hours, stack))
        cases = [(under_sets, sets)] if len(sets) else []
        cases += [(in_frozen_weather, calibrated_values(folder).set_axis([FROZEN]))] if freeze else []
        for name in engines.study.scenarios:
            yield [kept.flows(name, partial(simulate, name), wanted) for simulate, wanted in cases]


class _KeptFlows:
    """An executable's runs for the checks. They stay in the run folder, so that a new scenario repeats none."""

    def __init__(self, engines: Engines, run_folder: RunFolder) -> None:
        self._run_folder, self._keeps = run_folder, bool(engines.inputs.executable)
        self._labels = {"time": engines.timeline.project.days, "reach": engines.inputs.reaches}

    def flows(
        self, name: str, simulate: Callable[[pd.DataFrame], Iterable[xr.Dataset]], sets: pd.DataFrame
    ) -> xr.DataArray:
        """Return a scenario's flow (set, time, reach). Only the sets that are not stored are simulated."""
        files = {label: self._file(name, values) for label, values in sets.iterrows() if self._keeps}
        flows = {}
        for label, file in files.items():
            with suppress(OSError, ValueError, EOFError):  # absent, or cut short by a power failure
                flows[label] = np.load(file)
        missing = sets.drop(list(flows))
        for block in simulate(missing) if len(missing) else ():
            for label, flow, status in zip(
                block.indexes["set"], block["flow"].values, block["status"].values, strict=True
            ):
                flows[label] = flow
                if status != hydro.OK:
                    log.warning("Scenario '%s' failed with '%s', and has no score there: %s.", name, label, status)
                elif label in files:
                    with whole_file(files[label]) as stream:
                        np.save(stream, flow)
        labels = {"set": sets.index.to_numpy()} | self._labels
        return xr.DataArray(np.array([flows[label] for label in sets.index]), labels, list(labels), "flow")

    def _file(self, name: str, values: pd.Series) -> Path:
        """The folder lasts until the scenario's model, its rain or the shared calibration changes."""
        folder = self._run_folder.checkpoints(f"flow {name}")
        return folder / f"{key_of(values.name == FROZEN, values.to_dict())}.npy"


def _frozen_project(engines: Engines, folder: Path, hours: Mapping[str, float], stack: ExitStack) -> hydro.Project:
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="swatsuite-")))
    reference = reference_scenario(engines.study)
    rain = swat_forcing(engines.timeline, folder, reference, hours[reference])
    return engines.timeline.project.frozen(rain, scratch)
