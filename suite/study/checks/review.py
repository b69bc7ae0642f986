"""The `check` command: every problem with a study's inputs, at once and before any long work."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.periods import span
from suite.progress import Progress, silent
from suite.settings import SettingsError
from suite.study.checks.base_run import checked_forcing, describe_base_run
from suite.study.checks.descriptions import source_descriptions
from suite.study.checks.inputs import correction_checks, simulation_checks
from suite.study.plan import Engines, Plan, StudyInputs
from suite.study.settings.study import AnyStudy, Study, study_faults, unchecked_study, with_options
from suite.study.steps.correction import scenario_rain
from suite.wording import counted

TRIAL_DAYS = 31
_STEPS = {"D": "daily", "M": "monthly", "Y": "yearly"}

log = logging.getLogger(__name__)


@dataclass
class Review:
    """What `check_study` found: the faults that would stop a run, sentences on the data, and each source's totals."""

    problems: list[InputError] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    annual_mm: pd.DataFrame = field(default_factory=pd.DataFrame)

    def add_source(self, sentence: str, annual_mm: pd.Series) -> None:
        self.facts.append(sentence)
        table = pd.concat([self.annual_mm, annual_mm.dropna()], axis=1, sort=True)
        self.annual_mm = table.rename_axis(index=None, columns="mm")


def check_study(
    study: AnyStudy,
    *,
    executable: str | PathLike[str] | None = None,
    revision: str | int | None = None,
    progress: Progress = silent,
) -> Review:
    """Open all of a study's inputs, and return every problem. No result is written, and no cluster is started."""
    try:
        settings = with_options(unchecked_study(study), executable, revision=revision)
    except SettingsError as error:
        return Review(list(error.faults))
    except InputError as error:
        return Review([error])
    file, review = Path(settings), Review()
    faults = list(study_faults(settings))
    review.problems = [InputError(problem, file, f"key '{key}'", remedy) for key, problem, remedy in faults]
    faulty_keys = {key for key, _, _ in faults}
    absent = {path for key, path in settings.named_paths() if key in faulty_keys and not path.exists()}

    def attempt(check: Callable[[], Any]) -> Any:
        """A check that needs a broken input meets the same fault again, which counts once."""
        try:
            return check()
        except InputError as error:
            if Path(error.file or file) not in absent and str(error) not in map(str, review.problems):
                review.problems.append(error)
            return None

    plan = Plan(StudyInputs(file, _without(settings, _faulty(settings, faulty_keys)), progress), {})
    # The days to simulate depend on every scenario, so one that cannot be read would hide all faults of dates.
    if unread := {name for name in plan.study.scenarios if not attempt(partial(plan.timeline.coverage_of, name))}:
        plan = Plan(StudyInputs(file, _without(plan.study, unread), progress), {})
    with plan.engines:
        for check in (
            simulation_checks(plan.engines) if settings.swat or settings.discharge else correction_checks(plan.timeline)
        ):
            attempt(check)
        for describe in source_descriptions(plan.inputs):
            if description := attempt(describe):
                review.add_source(*description)
        if review.annual_mm.notna().any(axis=None):
            review.facts.append(review.annual_mm.to_string(float_format="{:,.0f}".format, na_rep="-"))
        if settings.swat:
            attempt(lambda: plan.inputs.shipped_project.check_drainage())
            attempt(lambda: hydro.tell_remarks(plan.inputs.shipped_project))
            attempt(lambda: review.facts.extend(_on_engine(plan.engines)))
        if settings.swat and not review.problems:
            review.facts.append(f"A run simulates {span(plan.timeline.period)}.")
            untrained = [name for name in settings.scenarios if not settings.learns(name)]
            rain_of = cache(partial(scenario_rain, plan.engines))
            forcings = {name: attempt(partial(checked_forcing, plan.timeline, rain_of, name)) for name in untrained}
            if not review.problems:
                attempt(lambda: review.facts.extend(describe_base_run(plan.engines, forcings)))
    return review


def _faulty(study: Study, keys: set[str]) -> set[str]:
    """Return the scenarios that cannot even be opened."""
    return {
        name
        for name in study.scenarios
        if {f"scenarios.{name}", f"scenarios.{name}.products"} & keys
        or ("swat.subbasins" in keys and study.is_gridded(name))
    }


def _without(study: Study, broken: set[str]) -> Study:
    """Leave out some scenarios and those that they fill, so that the others can be checked."""
    scenarios = {
        name: method for name, method in study.scenarios.items() if broken.isdisjoint(study.rain_sources(name))
    }
    return study.model_copy(update={"scenarios": scenarios, "cluster": None})


def _on_engine(engines: Engines) -> Iterator[str]:
    inputs = engines.inputs
    project = inputs.shipped_project
    subbasins = counted(len(project.subbasins), "subbasin")
    yield f"The project is {project.model.name}, with {subbasins} and its outlet at reach {project.outlet}."
    yield f"Its revision is {project.revision}, {inputs.choice.reason}."
    if executable := inputs.executable:
        first = project.period[0]
        month = project.with_period(first, min(project.period[1], first + pd.Timedelta(days=TRIAL_DAYS - 1)))
        simulator = engines.open_simulator("executable", month)
        simulator.trial(None, None)
        project.check_revision(simulator.facts.revision, list(inputs.ranges))
        yield f"The {simulator.facts.name} ({executable}) ran {len(month.days)} days with the rain it was given."
        return
    simulator = engines.open_simulator(inputs.swat.engine, project)
    simulator.prepare(inputs.progress)
    yield "The embedded engine supports it, and will make every run."
    try:
        earlier = project.earlier_run()
    except InputError as error:
        log.warning("The embedded engine was not compared with your earlier run. %s", error)
        return
    if earlier:
        periods, (nse, volume) = earlier.flow.index, hydro.against_earlier_run(simulator, earlier)
        yield (
            f"Against the {_STEPS[periods.freqstr[0]]} flow of your own earlier run ({earlier.file}, revision "
            f"{earlier.revision}) it has NSE {nse:.4f} and {volume:+.1f}% volume."
        )
        if not hydro.agrees(nse, volume):
            message = "The embedded engine follows revision %s and does not match your earlier run, of revision %s. "
            message += "Unless the project has changed since, use your own executable. %s"
            log.warning(message, simulator.facts.revision, earlier.revision, project.model.how_to_name)
