"""The `export` command. It never searches, and it changes no run folder but to keep a model that it had to train."""

import logging
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Unpack

import pandas as pd

from suite import hydro
from suite.errors import InputError, Location
from suite.folders import require_empty
from suite.runs.history import calibrated_run
from suite.runs.layout import forcing_file
from suite.study.checks.inputs import correction_checks
from suite.study.folder import Facts, RunFolder, StoredStep, earlier_provenance, open_run_folder
from suite.study.plan import Plan, calibration_scenarios, reference_scenario
from suite.study.plan.basis import calibration_basis, scenario_basis
from suite.study.settings.study import AnyStudy
from suite.study.stages import Options, correct_study, planned, read_with_options
from suite.study.steps.calibration import calibrated_values
from suite.study.steps.forcings import continued, make_forcings, moved, stored_weather, swat_forcing
from suite.study.steps.kept_calibration import SHARED, find_calibration
from suite.study.steps.reuse import basis_of, matching_steps
from suite.study.steps.timing import stored_timing, study_timing
from suite.study.stored import stored_project
from suite.wording import listed

log = logging.getLogger(__name__)


def export_scenario(
    study: AnyStudy,
    scenario: str,
    to: Location,
    out: Location | None = None,
    *,
    project: Location | None = None,
    **options: Unpack[Options],
) -> Path:
    """Write a TxtInOut with a scenario's rain and the calibrated values, over the study's days. Return `to`.

    Args:
        study: As for `run_study`. Or a run folder, or an entry of its history, which then needs no other file.
        out: The study's run folder, if it is not in its usual place.
        project: Where the TxtInOut is now, for a run folder of release 0.2.0 or earlier, which does not hold it.
    """
    require_empty(to := Path(to))
    if isinstance(study, str | Path) and Path(study).is_dir():
        if options.get("revision"):
            raise InputError("A run folder is exported as its own revision.", study, None, "Leave out --revision.")
        return _export_run(Path(study), scenario, to, None if project is None else Path(project))
    if project is not None:
        raise InputError("A study names its own project.", remedy="Leave out --project.")
    with opened_for_reading(study, scenario, out, options) as (plan, folder, values, facts):
        forcing = swat_forcing(plan.timeline, folder, scenario, study_timing(plan.timeline, folder, scenario, facts))
        return hydro.export_project(plan.timeline.project_for(scenario, values), to, forcing, values)


@contextmanager
def opened_for_reading(
    given: AnyStudy, scenario: str, out: Location | None, options: Options
) -> Iterator[tuple[Plan, Path, pd.Series, Facts]]:
    """Give a study's plan, a folder with a scenario's forcing, the values to run, and their calibration's facts."""
    study = read_with_options(given, options)
    if scenario not in study.scenarios:
        remedy = f"Choose one of: {', '.join(study.scenarios)}."
        raise InputError(f"There is no scenario '{scenario}'.", Path(study), "key 'scenarios'", remedy)
    plan, path = planned(study, out, options)
    if calibration_scenarios(study) and SHARED not in earlier_provenance(path)["steps"]:
        remedy = "Run `swatsuite calibrate` first, or give 'values' under 'calibration'."
        raise InputError("There is no calibration here yet.", path, None, remedy)
    for check in correction_checks(plan.timeline):
        check()
    with (
        tempfile.TemporaryDirectory(prefix="swatsuite-") as scratch,
        open_run_folder(Path(scratch), source=path) as folder,
        plan.engines,
    ):
        folder.begin(plan.keys, {})
        if not _is_ready(plan, folder, [scenario]):
            correct_study(given, out, **options)  # so that the trained model is kept
        make_forcings(plan.engines, folder, [scenario], simulates=True)
        values, facts = _values(plan, folder)
        if facts.get("offset_hours") is not None:  # the scenario is lined up with the reference
            make_forcings(plan.engines, folder, [reference_scenario(study)], simulates=True)
        yield plan, folder.path, values, facts


def _is_ready(plan: Plan, folder: RunFolder, scenarios: Sequence[str]) -> bool:
    """Whether some scenarios' forcings can be had without training."""

    def is_stored(name: str) -> bool:
        basis = scenario_basis(plan.inputs, name)
        return any(matching_steps(folder, basis, lambda stored: stored.name == f"scenario {name}"))

    sources = {source for name in scenarios for source in plan.study.rain_sources(name)}
    return all(
        is_stored(name) for name in sources if plan.study.scenarios[name].method not in ("file", "gauges", "raw")
    )


def _values(plan: Plan, folder: RunFolder) -> tuple[pd.Series, Facts]:
    """Take the user's values, or the calibration that fits the study, or else the latest with a notice."""
    study, scenarios = plan.study, calibration_scenarios(plan.study)
    if not scenarios:
        return plan.inputs.given_calibration
    run = calibrated_run(folder.source)
    stored, changed = StoredStep(run.folder, SHARED, run.provenance["steps"][SHARED]), ["its rain"]
    if plan.is_finished(SHARED):
        changed = []
    elif study.periods and study.discharge and _is_ready(plan, folder, scenarios):
        make_forcings(plan.engines, folder, scenarios, simulates=True)
        basis = calibration_basis(plan.timeline, folder.path, scenarios, study.seed)
        stored = find_calibration(plan, folder, basis, shared=True) or stored
        changed = basis.differences(basis_of(stored)) if "basis" in stored.facts else ["'calibration.values'"]
    if changed := [each for each in changed if each != "the executable"]:  # an export runs nothing
        message = "The study has changed since the calibration in %s, in %s. Its values are used as they are."
        log.warning(message + " `swatsuite calibrate` makes new ones.", folder.source, listed(changed))
    if not stored.is_intact:
        log.warning("Files of the calibration in %s have been edited or deleted since it was made.", stored.folder)
    return calibrated_values(stored.folder).iloc[0], stored.facts


def _export_run(folder: Path, scenario: str, to: Path, moved_project: Path | None) -> Path:
    run = calibrated_run(folder)
    run.forcing(scenario)  # refuses a name that the run lacks
    method, facts = run.study["scenarios"][scenario], run.provenance["steps"].get(f"forcing {scenario}", {})
    is_own = run.study["gauges"] is None and method["method"] == "gauges"
    keeps_own_rain = is_own and not method.get("fill_from") and not facts.get("moved_hours")
    with stored_project(run, moved_project) as shipped:
        project, file = shipped.with_period(*run.provenance["simulated_period"]), forcing_file(run.folder, scenario)
        hours, values = stored_timing(run, scenario), calibrated_values(run.folder).iloc[0]
        first_scored = min(run.periods.values(), default=project.period)[0]
        weathers = stored_weather(run, scenario)
        project = hydro.with_weather(project, *weathers, needed_from=first_scored, values=values.to_dict())
        if keeps_own_rain and not hours:
            return hydro.export_project(project, to, None, values)
        rain = run.forcing(scenario)
        if scenario != run.reference:  # which lends it the days that it lacks
            rain = continued(rain, run.forcing(run.reference))
        return hydro.export_project(project, to, hydro.check_forcing(moved(rain, hours), project, file), values)
