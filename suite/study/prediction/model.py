"""A calibrated model, with all that it needs to run again: from a run folder, or from a study that has ``values``."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from suite import hydro
from suite.errors import InputError, Location
from suite.periods import Period
from suite.precip import SubbasinSource
from suite.progress import Progress
from suite.runs import layout
from suite.runs.history import calibrated_run
from suite.study.export import opened_for_reading
from suite.study.folder import Facts
from suite.study.plan import reference_scenario
from suite.study.settings.study import AnyStudy, Study, unchecked_study
from suite.study.stages import planned, read_with_options
from suite.study.statistics.prediction import fit_error_model
from suite.study.steps.calibration import calibrated_values
from suite.study.steps.forcings import stored_weather
from suite.study.steps.timing import study_timing, timing_hours
from suite.study.stored import stored_project
from suite.tables import read_written


@dataclass(frozen=True)
class CalibratedModel:
    """A project, its values, and how the study ran it.

    Attributes:
        folder: What holds the forcings and the trained models.
        project: Over its own period and in its own weather.
        period: The days that the study simulated, warm-up included.
        steps: What the run's steps said of themselves.
        weather_of: Gives the weather that the study added for a scenario, in the order that it applies.
    """

    folder: Path
    study: Study
    project: hydro.Project
    values: pd.Series
    period: Period
    steps: Mapping[str, Facts]
    weather_of: Callable[[str], list[hydro.GivenWeather]]

    @property
    def reference(self) -> str:
        """The scenario whose rain gave the band."""
        return self.steps.get("calibration", {}).get("reference") or reference_scenario(self.study)

    @property
    def scenarios(self) -> list[str]:
        """Those whose forcing is stored, the reference first."""
        names = dict.fromkeys([self.reference, *self.study.scenarios])
        return [name for name in names if layout.forcing_file(self.folder, name).exists()]

    @property
    def first_scored_day(self) -> pd.Timestamp:
        """The day after the study's warm-up."""
        least = self.period[0] + pd.Timedelta(days=self.least_warm_up_days)
        return min((first for first, _ in self.study.named_periods.values()), default=least)

    @property
    def warm_up(self) -> pd.Timedelta:
        """How long the study's warm-up was."""
        return self.first_scored_day - self.period[0]

    @property
    def least_warm_up_days(self) -> int:
        return self.study.swat.minimum_warm_up_days if self.study.swat else 0

    @property
    def subbasins(self) -> SubbasinSource:
        """Where the subbasins lie. Only a run that has scored its rain holds them."""
        stated = self.study.swat and self.study.swat.subbasins
        if stated and (self.folder / layout.GEOMETRY).exists():
            return SubbasinSource(path=self.folder / layout.GEOMETRY)
        if not stated or not stated.path.exists():
            remedy = "Name their polygons with --subbasins, or give tables with a column for each subbasin."
            problem = "Grids need to know where the subbasins lie, and this run does not say."
            raise InputError(problem, self.folder, None, remedy)
        return stated

    def forcing(self, scenario: str) -> pd.DataFrame:
        """Return a scenario's stored rain [mm by day and subbasin], on the discharge's day."""
        if scenario not in self.scenarios:
            remedy = f"Choose one of: {', '.join(self.scenarios)}."
            remedy += " `swatsuite compare` makes the study's others." if scenario in self.study.scenarios else ""
            raise InputError(f"The run has no forcing '{scenario}'.", self.folder, None, remedy)
        return read_written(layout.forcing_file(self.folder, scenario)).rename(columns=int)

    def moved_hours(self, scenario: str) -> float:
        """Return how much later the study put a scenario's rain, to reach the discharge's day."""
        return self.steps.get(f"forcing {scenario}", {}).get("moved_hours", 0.0)

    def timing_hours(self, scenario: str) -> float:
        """Return how much later than that SWAT got it, as the calibration found best."""
        if step := self.steps.get(f"flow {scenario}"):
            return float(step.get("timing_hours", 0))
        period = self.study.named_periods.get("calibration", self.period)
        return timing_hours(self.folder, scenario, self.reference, self.steps["calibration"], period)

    def error_models(self, scenario: str) -> pd.DataFrame:
        """Return what gives a scenario's prediction interval, by reach. Runs up to release 0.2.0 hold only flows."""
        compared, calibrated, flows = (
            layout.table_file(self.folder, name) for name in ("error_model", "reference_error_model", "flows")
        )
        rows = pd.DataFrame(columns=["reach", "below"])
        if compared.exists():
            rows = read_written(compared).loc[lambda rows: rows["scenario"] == scenario]
        elif calibrated.exists() and scenario == self.reference:
            rows = read_written(calibrated)
        elif flows.exists() and self.study.discharge:
            rows = _fitted_to(read_written(flows), scenario)
        return rows.dropna(subset="below").set_index("reach")

    def keeps_own_rain(self, scenario: str) -> bool:
        """Whether SWAT ran a scenario on the project's rain files as they are."""
        is_changed = self.study.scenarios[scenario].fill_from or self.moved_hours(scenario)
        return self.study.is_own_rain(scenario) and not is_changed and not self.timing_hours(scenario)


def _fitted_to(flows: pd.DataFrame, scenario: str) -> pd.DataFrame:
    rows = []
    for reach, days in flows[(flows["scenario"] == scenario) & (flows["period"] == "calibration")].groupby("reach"):
        step = days["step"].iloc[0] if "step" in days else "daily"
        rows.append({"reach": reach, "step": step} | fit_error_model(days["simulated"], days["observed"], step))
    return pd.DataFrame(rows, columns=["reach", "step", "power", "below", "above"])


def open_model(
    run: AnyStudy, scenario: str | None, project: Location | None, progress: Progress
) -> AbstractContextManager[CalibratedModel]:
    """Open a run folder or an entry of its history. A study stands for its run folder, unless it gives the values.

    Args:
        project: Where the project is now, for a run that does not hold it.
    """
    moved_project = None if project is None else Path(project)
    if not isinstance(run, Mapping | Study):
        path = Path(run)
        if not path.is_file():
            return _of_run(path, moved_project)
        if (path.parent / layout.PROVENANCE).exists():
            return _of_run(path.parent, moved_project)
    study = unchecked_study(run)
    if not study.calibration.needs_forcing and not _is_up_to_date(study):
        return _of_study(study, scenario or reference_scenario(study), progress)
    return _of_run(study.run_folder, moved_project)


def _is_up_to_date(study: Study) -> bool:
    """Whether a study's run folder holds its flows, and so the errors that give a prediction interval."""
    if not (study.run_folder / layout.PROVENANCE).exists():
        return False
    return planned(read_with_options(study, {}), None, {})[0].is_finished("comparison")


@contextmanager
def _of_run(folder: Path, moved_project: Path | None) -> Iterator[CalibratedModel]:
    run = calibrated_run(folder)
    steps, study = run.provenance["steps"], unchecked_study(run.folder / layout.STUDY)
    first, last = map(pd.Timestamp, run.provenance["simulated_period"])
    values = calibrated_values(run.folder).iloc[0]
    with stored_project(run, moved_project) as project:
        yield CalibratedModel(run.folder, study, project, values, (first, last), steps, partial(stored_weather, run))


@contextmanager
def _of_study(study: Study, scenario: str, progress: Progress) -> Iterator[CalibratedModel]:
    with opened_for_reading(study, scenario, None, {"progress": progress}) as (plan, folder, values, facts):
        inputs, steps = plan.inputs, {"calibration": facts}
        for name in (name for name in plan.study.scenarios if layout.forcing_file(folder, name).exists()):
            steps[f"forcing {name}"] = {"moved_hours": inputs.hours_to_move(name)}
            steps[f"flow {name}"] = {"timing_hours": study_timing(plan.timeline, folder, name, facts)}
        yield CalibratedModel(
            folder,
            inputs.filled_study,
            inputs.shipped_project,
            values,
            plan.timeline.period,
            steps,
            lambda name: [inputs.extension, inputs.weather_of(name)],
        )
