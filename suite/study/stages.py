"""The stages in order. Each public function brings a run folder up to date as far as its stage."""

import logging
import platform
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import TypedDict, Unpack

from suite.errors import Location
from suite.hydro import tell_remarks
from suite.notices import recorded_notices
from suite.progress import Progress, silent
from suite.report import write_figures, write_report
from suite.runs import layout
from suite.study.checks.inputs import check_engine, correction_checks, simulation_checks
from suite.study.folder import Facts, RunFolder, check_run_folder, earlier_provenance, open_run_folder
from suite.study.plan import Engines, Plan, StudyInputs, calibration_scenarios, reference_scenario, repeats
from suite.study.settings.calibration import NO_CHECKS
from suite.study.settings.study import AnyStudy, Study, read_study
from suite.study.steps.basin_map import store_map
from suite.study.steps.comparison import compare
from suite.study.steps.correction import score_scenarios
from suite.study.steps.estimate import LONG_SECONDS, checks_to_make, tell_cost_of_checks
from suite.study.steps.flows import simulate_scenario
from suite.study.steps.forcings import make_forcings
from suite.study.steps.kept_calibration import repeated_calibration_step, shared_calibration_step
from suite.study.stored import store_project

log = logging.getLogger(__name__)


class Options(TypedDict, total=False):
    """What every stage takes besides the study and the run folder.

    Attributes:
        workers: How many cores to use, by default all. The results do not depend on it.
        executable: A SWAT executable, in place of the study's.
        revision: The revision of SWAT to follow, in place of the study's.
        scheduler: The address of a Dask scheduler, in place of the study's cluster.
        timeout: The seconds after which a run of an executable counts as hung.
        update: Whether to search and train again where this release would give other results than the stored ones.
    """

    workers: int | None
    executable: Location | None
    revision: str | int | None
    scheduler: str | None
    timeout: float | None
    update: bool
    progress: Progress


def correct_study(study: AnyStudy, out: Location | None = None, **options: Unpack[Options]) -> Path:
    """Make each scenario's precipitation and score it at held-out stations. Return the run folder.

    Args:
        study: The study file, a dictionary with its keys, or a loaded study.
        out: The run folder. By default ``NAME-run``, beside ``NAME.yaml``, and ``study-run`` for a dictionary.
        options: See `Options`.
    """
    with _opened(read_with_options(study, options), out, options, simulates=False) as (plan, folder):
        _correct(plan.engines, folder, simulates=False)
    return folder.path


def calibrate_study(study: AnyStudy, out: Location | None = None, **options: Unpack[Options]) -> Path:
    """Make the scenarios that the shared set needs, and find it. The arguments are those of `correct_study`."""
    with _opened(read_with_options(study, options), out, options, simulates=True) as (plan, folder):
        tell_remarks(plan.inputs.shipped_project)  # the other commands do so when they score the precipitation
        _calibrate(plan, folder, retries=True)
    return folder.path


def compare_study(study: AnyStudy, out: Location | None = None, **options: Unpack[Options]) -> Path:
    """Correct, calibrate, and score every scenario's flow. The arguments are those of `correct_study`."""
    with _opened(read_with_options(study, options), out, options, simulates=True) as (plan, folder):
        _compare(plan, folder)
    return folder.path


def run_study(study: AnyStudy, out: Location | None = None, **options: Unpack[Options]) -> Path:
    """Correct, calibrate, compare and report. A study with neither SWAT nor discharge gets the precipitation half.

    The arguments are those of `correct_study`.
    """
    settings = read_with_options(study, options)
    simulates = bool(settings.swat or settings.discharge)
    with _opened(settings, out, options, simulates) as (plan, folder):
        if simulates:
            _compare(plan, folder, reports=True)
        else:
            _correct(plan.engines, folder, simulates)
        _report(plan.inputs, folder)
    return folder.path


report_study = run_study  # the report needs every other stage


def read_with_options(study: AnyStudy, options: Options) -> Study:
    """Load a study, with a command's options in the place of its own keys."""
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"There is no option '{min(unknown)}'.")
    return read_study(
        study, options.get("executable"), options.get("scheduler"), options.get("timeout"), options.get("revision")
    )


def planned(study: Study, out: Location | None, options: Options) -> tuple[Plan, Path]:
    """Return a study's plan and the path of its run folder. Nothing is checked or written."""
    file, path = Path(study), study.run_folder if out is None else Path(out)
    finished = {step["key"]: step for step in earlier_provenance(path)["steps"].values() if step["key"]}
    return Plan(StudyInputs(file, study, options.get("progress", silent)), finished, options.get("workers")), path


@contextmanager
def _opened(study: Study, out: Location | None, options: Options, simulates: bool) -> Iterator[tuple[Plan, RunFolder]]:
    """Check the inputs, and only then open the run folder."""
    plan, path = planned(study, out, options)
    check_run_folder(path, [Path(study), *(named for _, named in study.named_paths())])
    with recorded_notices() as notices:
        for check in simulation_checks(plan.engines) if simulates else correction_checks(plan.timeline):
            check()
        if simulates:
            check_engine(plan)
        keys = plan.keys
    about = {
        "seed": study.seed,
        "synthetic": study.synthetic,
        "versions": _versions(),
        "inputs": plan.inputs.input_keys,
    }
    simulated = [f"{day:%Y-%m-%d}" for day in plan.timeline.period] if study.swat else None
    first_steps = {"study": partial(_write_study, plan.inputs)}
    if simulates:
        first_steps["project"] = partial(store_project, plan.inputs)
    with open_run_folder(path, options.get("update", False)) as folder, plan.engines:
        folder.begin(keys, about | {"simulated_period": simulated, "notices": notices}, first_steps)
        yield plan, folder
        if simulates:
            folder.settle()


def _write_study(inputs: StudyInputs, to: Path) -> None:
    heading = "# The study as it ran, with every default. Each run writes this file anew, so edit the original.\n"
    (to / layout.STUDY).write_text(heading + inputs.filled_study.as_yaml(), "utf-8")


def _correct(engines: Engines, folder: RunFolder, simulates: bool) -> None:
    make_forcings(engines, folder, engines.study.scenarios, simulates)
    folder.step("precipitation", partial(score_scenarios, engines.inputs, folder.path))


def _calibrate(plan: Plan, folder: RunFolder, retries: bool = False) -> None:
    make_forcings(
        plan.engines, folder, calibration_scenarios(plan.study) or [reference_scenario(plan.study)], simulates=True
    )
    shared_calibration_step(plan, folder, retries)


def _compare(plan: Plan, folder: RunFolder, reports: bool = False) -> None:
    _correct(plan.engines, folder, simulates=True)
    _calibrate(plan, folder)
    for name in plan.study.scenarios:
        folder.step(f"flow {name}", partial(simulate_scenario, plan.engines, folder, name))
    if tell_cost_of_checks(plan, folder) >= LONG_SECONDS:
        folder.step("comparison", partial(compare, plan.engines, folder, NO_CHECKS), draft=True)
        if reports:
            _report(plan.inputs, folder, draft=True)
        ready = folder.path / (layout.REPORT if reports else layout.TABLES)
        log.warning("The main results are ready in %s. The checks will be added to them.", ready)
    checks = checks_to_make(plan, folder)
    for repeat in repeats(plan.study, checks):
        repeated_calibration_step(plan, folder, repeat)
    folder.retire_waiting_calibrations()
    folder.step("comparison", partial(compare, plan.engines, folder, checks))


def _report(inputs: StudyInputs, folder: RunFolder, draft: bool = False) -> None:
    folder.settle()  # the report reads the study from the folder
    folder.step("map", partial(store_map, inputs))
    parts = ["precipitation", "calibration"] if inputs.study.swat else ["precipitation"]
    for part in parts:
        folder.step(f"figures of the {part}", partial(write_figures, folder.path, part, progress=inputs.progress))
    folder.step("report", partial(write_report, folder.path, progress=inputs.progress, drawn=parts), draft)


def _versions() -> Facts:
    versions = {"swatsuite": metadata.version("swatsuite"), "python": platform.python_version()}
    for requirement in metadata.requires("swatsuite") or ():
        name = re.split(r"[^\w.-]", requirement)[0]
        if "extra ==" not in requirement:
            with suppress(metadata.PackageNotFoundError):  # it is another system's
                versions[name] = metadata.version(name)
    return versions
