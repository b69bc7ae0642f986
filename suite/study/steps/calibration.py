"""The calibration steps: the parameter set that all scenarios share, and the repeats that check the ranking."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd
import xarray as xr

from suite import hydro
from suite.calibration import Calibration, Observation, diagnose, spread
from suite.errors import InputError
from suite.periods import Period
from suite.runs.labels import CALIBRATED, OWN
from suite.runs.layout import check_set_file, forcing_file, table_file
from suite.scores import FLOW_SCORES
from suite.study.folder import Facts, RunFolder
from suite.study.inputs.discharge import Gauge
from suite.study.plan import Plan, Repeat, StudyInputs, Timeline, calibration_scenarios, reference_scenario
from suite.study.statistics.depths import basin_mean, yearly_balance, yearly_depth_mm
from suite.study.statistics.plausibility import baseflow_index, implausible_balance, implausible_low_flows
from suite.study.statistics.prediction import fit_error_model
from suite.study.steps.engines import about_simulator
from suite.study.steps.forcings import swat_forcing
from suite.study.steps.search import Search
from suite.study.steps.timing import study_timing
from suite.tables import read_written, write_table

FROM_SHARED_SET = "starts_from_shared_set"
"""A fact of every check's search, except in earlier releases."""
_NO_SCORE = "its flow at the gauges has no score"
_LIKE_RAIN_SHARE = 0.1

log = logging.getLogger(__name__)


def read_set(file: Path) -> pd.DataFrame:
    """Return a set that a calibration step has written, as one row."""
    return read_written(file).set_index("set").astype(float)


def calibrated_values(folder: Path) -> pd.DataFrame:
    """Return the shared set, as one row."""
    return read_set(table_file(folder, "best"))


def calibrate(plan: Plan, run_folder: RunFolder, to: Path) -> Facts:
    """Find the shared set, or take the user's, and say what is doubtful in it."""
    study, folder, result = plan.study, run_folder.path, None
    facts: Facts = {"calibrated_on": list(calibration_scenarios(study)), "reference": reference_scenario(study)}
    facts |= study.calibration.stated_offset
    if not study.calibration.needs_forcing:
        best, offset = plan.inputs.given_calibration
        facts |= offset
    else:
        search = Search(plan, folder, calibration_scenarios(study), run_folder.checkpoints("calibration"))
        if timing := search.fit_timing():
            facts |= {"offset_hours": timing.hours, "timing_runs": timing.runs}
            write_table(timing.trials, table_file(to, "offsets"))
        result = search.run(study.seed, "Calibrating", facts)
        best, facts = result.best, facts | _about(search, result)
    _write_set(best, CALIBRATED, table_file(to, "best"))

    simulator = plan.engines.simulator_for(facts["reference"], calibrated_values(to).iloc[0])
    simulator.prepare(plan.inputs.progress)
    hours = study_timing(plan.timeline, folder, facts["reference"], facts)
    forcing = swat_forcing(plan.timeline, folder, facts["reference"], hours)
    blocks = simulator.simulate(forcing, calibrated_values(to), plan.inputs.reaches, True)
    run = hydro.collect(blocks).isel(set=0, drop=True)
    fitted = [gauge for gauge in plan.inputs.gauges if gauge.calibration_weight]
    write_table(
        error_models(run["flow"], fitted, study.named_periods["calibration"]), table_file(to, "reference_error_model")
    )
    _write_resulting_values(plan.inputs.shipped_project, best, to)
    findings = list(_findings(plan.timeline, run))
    diagnostics = pd.DataFrame(findings, columns=["kind", "subject", "message"])
    if result is not None:
        _write_search(plan.inputs, result, search.failures, run["flow"], to)
        diagnostics = pd.concat(
            [diagnose(result, plan.inputs.shipped_project.change_limits(plan.inputs.ranges)), diagnostics]
        )
    write_table(diagnostics, table_file(to, "diagnostics"))
    return about_simulator(simulator) | facts


def repeat_calibration(
    plan: Plan, folder: RunFolder, repeat: Repeat, start: dict[str, float] | None, to: Path
) -> Facts:
    """Calibrate as for the shared set, and keep only the best values. A forcing that allows none gets a notice.

    Args:
        start: What `shared_start` gave.
    """
    if any("calibration" not in plan.timeline.scored_periods(name) for name in repeat.scenarios):
        return {}
    search = Search(plan, folder.path, repeat.scenarios, folder.checkpoints(repeat.step))
    search.facts[FROM_SHARED_SET] = start is not None
    try:
        result = search.run(repeat.seed, repeat.task, folder.facts("calibration"), only_best=True, known=start)
    except InputError as error:
        if search.had_transient_failure or error.file not in (None, plan.inputs.file):
            raise
        log.warning("The %s is left out of the checks. %s", repeat.step, error.problem)
        return search.facts
    _write_set(result.best, repeat.name, check_set_file(to, repeat.name))
    return _about(search, result)


def shared_start(plan: Plan, folder: RunFolder, repeat: Repeat) -> dict[str, float] | None:
    """Return the shared set, if a scenario's own search may start from it and be shorter. Another seed's never does.

    With other weather or much more or less rain, the best set may lie far from the shared one.
    An executable's search is short already.
    """
    study, shared = plan.study, calibration_scenarios(plan.study)
    is_long = study.calibration.can_be_shortened and folder.facts("calibration")["simulator"]["engine"] == "embedded"
    if not (shared and is_long and repeat.name.startswith(OWN)):
        return None
    names, days = [*repeat.scenarios, *shared], slice(*study.named_periods["calibration"])
    files = [forcing_file(folder.path, name) for name in names]  # rain that SWAT generates has none
    if len(set(map(plan.inputs.weather_key, names))) > 1 or not all(file.exists() for file in files):
        return None
    rain = [basin_mean(read_written(file)[days], plan.timeline.project) for file in files]
    own, *others = pd.concat(rain, axis=1, join="inner").dropna().sum()
    if not all(abs(own - total) < _LIKE_RAIN_SHARE * total for total in others):
        return None
    return {str(name): value for name, value in calibrated_values(folder.path).iloc[0].items()}


def tell_diagnostics(folder: Path) -> None:
    """Give a notice of each kind of finding."""
    table = read_written(table_file(folder, "diagnostics"))
    for message in table["message"][table["kind"].isin(["water balance", "low flow"])]:
        log.warning("%s", message)
    for kind, words in (("bound", "On a bound of its range"), ("no effect", "Without effect on the goal")):
        if len(names := table["subject"][table["kind"] == kind]):
            log.warning("%s: %s. %s says more.", words, ", ".join(names), table_file(Path(), "diagnostics").as_posix())


def _about(search: Search, result: Calibration) -> Facts:
    runs = len(result.samples) + len(result.polish)
    found = {"best_run": int(str(result.best.name)), "best_goal": result.best_goal, "search_runs": runs}
    return search.facts | found | {"interrupted": search.had_transient_failure}


def _write_set(values: pd.Series, name: str, file: Path) -> None:
    write_table(values.rename(name).to_frame().T.rename_axis("set"), file, index=True)


def error_models(flow: xr.DataArray, gauges: Sequence[Gauge], period: Period) -> pd.DataFrame:
    """Return a row for each gauge, fitted to its observations in a period and to flow (time, reach)."""
    rows = [
        {"reach": gauge.reach, "step": gauge.step}
        | fit_error_model(flow.sel(reach=gauge.reach).to_series(), gauge.within(period), gauge.step)
        for gauge in gauges
    ]
    return pd.DataFrame(rows, columns=["reach", "step", "n", "power", "below", "above"])


def _write_resulting_values(project: hydro.Project, values: pd.Series, to: Path) -> None:
    if len(each := project.resulting_values(values.to_dict())):
        ends = {
            f"{when}_{end}": (when, how)
            for when in ("before", "after")
            for end, how in (("low", "min"), ("high", "max"))
        }
        table = each.groupby(["parameter", "land_use", "soil"]).agg(**ends).round(6)
        write_table(table.reset_index(), table_file(to, "resulting_values"))


def _write_search(
    inputs: StudyInputs, result: Calibration, failures: dict[int, str], best_flow: xr.DataArray, to: Path
) -> None:
    reaches = inputs.reaches  # those of further scenarios have other labels
    indexed = {
        "samples": result.samples,
        "polish": result.polish,
        "scores": result.scores[result.scores["reach"].isin(reaches)].astype({"reach": int})[
            ["reach", *FLOW_SCORES, "log_nse"]
        ],
        "spread": spread(result),
        "failures": result.failed.assign(reason=result.failed.index.map(failures).fillna(_NO_SCORE)),
        "sensitivity": result.sensitivity,
        "sensitivity_morris": result.morris,
        "sensitivity_sobol": result.sobol,
        "sensitivity_one_at_a_time": result.one_at_a_time,
    }
    for name, table in indexed.items():
        if table is not None and len(table):
            write_table(table, table_file(to, name), index=True)
    write_table(result.ranges, table_file(to, "ranges"))
    iterations = result.iterations[result.iterations["reach"].isin(reaches)].astype({"reach": int})
    write_table(iterations, table_file(to, "iterations"))
    band = result.band.isel(reach=slice(len(reaches))).assign_coords(reach=reaches).assign(best=best_flow)
    write_table(band.to_dataframe(["reach", "time"]).reset_index("reach"), table_file(to, "band"))
    factors = [
        {"period": period, "reach": gauge.reach}
        | result.factors(Observation(gauge.reach, gauge.within(days), step=gauge.step))
        for gauge in inputs.gauges
        for period, days in inputs.study.named_periods.items()
    ]
    write_table(pd.DataFrame(factors), table_file(to, "uncertainty"))


def _findings(timeline: Timeline, run: xr.Dataset) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, subject and message of each doubt.

    It judges the calibration period alone, since these findings lead users to change their ranges.
    """
    if run["status"].item() != hydro.OK:
        return
    period = timeline.study.named_periods["calibration"]
    run = run.sel(time=slice(*period))
    daily = [gauge for gauge in timeline.inputs.gauges if gauge.step == "daily" and gauge.entry.role == "calibrate"]
    main = max(daily, key=lambda gauge: gauge.entry.weight, default=None)
    outflow_mm = None
    if timeline.project.outlet in run["reach"]:
        outflow_mm = yearly_depth_mm(float(run["flow"].sel(reach=timeline.project.outlet).mean()), timeline.project)
    balance = yearly_balance(run["balance"], period)
    for finding in implausible_balance(balance, baseflow_index(main.within(period)) if main else None, outflow_mm):
        yield "water balance", *finding
    if main:
        for finding in implausible_low_flows(run["flow"].sel(reach=main.reach).to_series(), main.within(period)):
            yield "low flow", *finding
