"""The calibration steps, which search only if no stored calibration will do."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from suite.errors import InputError
from suite.notices import PASSING
from suite.runs.basis import CALIBRATION, Basis
from suite.runs.layout import check_set_file, forcing_file
from suite.study.fingerprints import code_key, files_key, key_of
from suite.study.folder import Facts, RunFolder, StoredStep
from suite.study.plan import Plan, Repeat, calibration_scenarios, reference_scenario
from suite.study.plan.basis import calibration_basis
from suite.study.steps.band import refresh
from suite.study.steps.calibration import (
    FROM_SHARED_SET,
    calibrate,
    read_set,
    repeat_calibration,
    shared_start,
    tell_diagnostics,
)
from suite.study.steps.reuse import basis_of, kept_step, matching_steps, newly_made, reused
from suite.study.steps.taken_calibration import take_calibration
from suite.study.steps.timing import study_timing
from suite.tables import write_table

SHARED = "calibration"

log = logging.getLogger(__name__)


def shared_calibration_step(plan: Plan, folder: RunFolder, retries: bool) -> None:
    """Find the set that all scenarios share, or take the user's.

    Args:
        retries: Whether to search again if runs of the stored search failed for a reason that was not the model's.
    """
    scenarios, make = calibration_scenarios(plan.study), partial(calibrate, plan, folder)
    again = retries and folder.holds(SHARED) and bool(folder.facts(SHARED).get("interrupted"))
    made_now = []

    def find_or_make(to: Path) -> Facts | None:
        if not scenarios:
            made_now.append(SHARED)
            other = plan.inputs.other_calibration
            return take_calibration(plan, folder, other, to) if other else make(to)
        basis = calibration_basis(plan.timeline, folder.path, scenarios, plan.study.seed)
        if not again and (stored := find_calibration(plan, folder, basis, shared=True)):
            facts = _reused(stored, basis, folder, to)
            facts |= {"calibrated_on": list(scenarios), "reference": reference_scenario(plan.study)}
            if not basis.has_same_files(basis_of(stored)):
                _share_runs(plan, folder, SHARED, scenarios)
                refresh(plan, folder, facts, to)
            return facts
        _check_executable_is_named(plan, folder)
        _share_runs(plan, folder, SHARED, scenarios)
        made_now.append(SHARED)
        return newly_made(make, basis, to)

    kept_step(folder, SHARED, find_or_make, again)
    if made_now:
        tell_diagnostics(folder.path)
    if made_now and scenarios:  # An executable's runs stay, so that a longer search need not repeat them.
        folder.delete_shared_runs(SHARED, keep_own=bool(plan.inputs.executable))
    _tell_other_revision(plan, folder.facts(SHARED))
    if folder.facts(SHARED).get("interrupted"):
        message = "Some runs of the calibration were stopped from outside. `swatsuite calibrate` tries them again."
        log.warning(message, extra=PASSING)


def _tell_other_revision(plan: Plan, facts: Facts) -> None:
    """A revision that the study does not state may change, and the calibration then stays while its flows do not."""
    revision = plan.inputs.shipped_project.revision
    if (earlier := facts.get("basis", {}).get("settings", {}).get("swat.revision", revision)) != revision:
        message = "The calibration was made with revision %s, but its values now run with %s, which gives other flow."
        message += " To keep the earlier flow, add 'revision: %s' under 'swat'."
        log.warning(message, earlier, revision, earlier, extra=PASSING)


def repeated_calibration_step(plan: Plan, folder: RunFolder, repeat: Repeat) -> None:
    """Calibrate for one check of the ranking."""

    def find_or_make(to: Path) -> Facts:
        basis = calibration_basis(plan.timeline, folder.path, repeat.scenarios, repeat.seed, only_best=True)
        if any(
            hours := [study_timing(plan.timeline, folder.path, name, folder.facts(SHARED)) for name in repeat.scenarios]
        ):
            basis.read["the timing"] = [hours]
        stored = find_calibration(plan, folder, basis, shared=False)
        # The search of an earlier release knew no shared set, and stays beside any.
        is_from_earlier_release = stored is not None and FROM_SHARED_SET not in stored.facts
        start = None if is_from_earlier_release else shared_start(plan, folder, repeat)
        if start:
            basis.read["the shared set"] = [start]
            stored = find_calibration(plan, folder, basis, shared=False)
        if not stored:
            return newly_made(partial(repeat_calibration, plan, folder, repeat, start), basis, to)
        facts = _reused(stored, basis, folder, to)
        for file in (to / file for file in stored.facts["files"] if stored.name != repeat.step):  # renamed
            values = read_set(file).rename(lambda _: repeat.name)
            file.unlink()
            write_table(values, check_set_file(to, repeat.name), index=True)
        return facts

    kept_step(folder, repeat.step, find_or_make)


def find_calibration(plan: Plan, folder: RunFolder, basis: Basis, shared: bool) -> StoredStep | None:
    """Return the newest stored search that has this basis: for the shared set, or for a check."""
    for stored in matching_steps(folder, basis, _of_kind(shared)):
        is_outdated = folder.update and _news(basis, stored)
        if plan.inputs.swat.engine in ("auto", stored.facts["simulator"]["engine"]) and not is_outdated:
            return stored
    return None


def _of_kind(shared: bool) -> Callable[[StoredStep], bool]:
    return lambda stored: stored.name == SHARED if shared else stored.name.startswith(f"{SHARED} ")


def _news(basis: Basis, stored: StoredStep) -> list[str]:
    return basis.news_since(basis_of(stored), CALIBRATION, stored.facts["simulator"]["model"])


def _reused(stored: StoredStep, basis: Basis, folder: RunFolder, to: Path) -> Facts:
    if stored.folder != folder.path:
        log.warning("The %s in %s fits the study, so there is no search.", stored.name, stored.folder, extra=PASSING)
    return reused(stored, basis, _news(basis, stored), to)


def _share_runs(plan: Plan, folder: RunFolder, step: str, scenarios: Sequence[str]) -> None:
    inputs, rain = plan.inputs, files_key(forcing_file(folder.path, name) for name in scenarios)
    project = inputs.shipped_project
    model = inputs.input_keys["project"], inputs.input_keys.get("executable"), project.revision, project.value_limits
    weather = [inputs.weather_key(name) for name in scenarios]
    lapse = plan.timeline.usual_lapse if any(weather) else None
    key = key_of(model, plan.timeline.period, inputs.reaches, rain, weather, lapse, code_key("study", "hydro"))
    folder.share_runs(step, "executable" if inputs.executable else "embedded", key)


def _check_executable_is_named(plan: Plan, folder: RunFolder) -> None:
    """A forgotten ``--executable`` must not start a new search on another engine."""
    current = (each for each in folder.stored_steps() if each.name == SHARED and each.folder == folder.path)
    had_one = any("the executable" in basis_of(stored).read for stored in current)
    if had_one and not plan.inputs.executable and plan.inputs.swat.engine != "embedded":
        problem = "This calibration was made with a SWAT executable, and none is named now."
        remedy = "Name it again with --executable. To calibrate without it, set 'engine: embedded' under 'swat'."
        raise InputError(problem, folder.path, None, remedy)
