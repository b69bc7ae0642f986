"""The `predict` command."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from suite import hydro, precip
from suite.errors import InputError, Location
from suite.folders import new_folder, require_empty
from suite.notices import recorded_notices
from suite.periods import Period
from suite.progress import Progress, silent
from suite.settings import Settings, checked_options
from suite.study.folder import Facts
from suite.study.inputs.discharge import Gauge
from suite.study.inputs.weather import WeatherSources, read_weather
from suite.study.prediction import scoring
from suite.study.prediction.days import Days, choose_days, refuse_missing_weather
from suite.study.prediction.model import CalibratedModel, open_model
from suite.study.prediction.rain import Described, Rain, corrected_rain, stored_rain, table_rain, with_lead_in
from suite.study.settings.study import NO_FILE, AnyStudy
from suite.study.statistics.depths import basin_mean
from suite.study.statistics.prediction import prediction_interval
from suite.study.steps.forcings import moved
from suite.tables import write_table
from suite.tables.day_end import DayEnd

FLOW, SCORES, ABOUT = "flow.csv", "scores.csv", "prediction.json"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Prediction:
    """What `predict_flow` gives.

    Attributes:
        flow: By day: ``reach``, ``simulated``, ``lower`` and ``upper`` [m³/s], ``period``, ``basin_rain`` [mm], and
            with a discharge record ``observed``.
        scores: A row for each period and gauge. Without a discharge record there are none.
        about: The run, the scenario, the engine, the days and the notices.
    """

    flow: pd.DataFrame
    scores: pd.DataFrame
    about: dict[str, Any]

    def summary(self) -> list[str]:
        """Say in a few sentences what ran, and how well it did."""
        about = self.about
        lines = ["These results are synthetic."] if about["synthetic"] else []
        lines += [f"Period: {' to '.join(about['period'])}", f"Scenario: {about['scenario']}"]
        lines.append(f"Engine: {about['engine']}")
        for row in self.scores.to_dict("records"):
            days = f"{row['n']:,} {'days' if row['step'] == 'daily' else 'months'}"
            days += "" if row["period"] == scoring.ALL else f" of {row['period']}"
            scores = f"NSE {row['nse']:.2f}, KGE {row['kge']:.2f}, PBIAS {row['pbias']:+.1f}%"
            held = f" The 95% interval holds {row['coverage']:.0%}." if pd.notna(row["coverage"]) else ""
            lines.append(f"Reach {row['reach']}, {days}: {scores}.{held}")
        return lines


class _Table(Settings):
    day_ends: DayEnd | None = None


def predict_flow(
    run: AnyStudy,
    to: Location | None = None,
    *,
    scenario: str | None = None,
    products: Described | Mapping[str, Described] | None = None,
    gauges: Described | None = None,
    evaporation: Described | None = None,
    dem: Location | None = None,
    precipitation: Location | None = None,
    day_ends: str | None = None,
    weather: Mapping[str, Any] | None = None,
    subbasins: Described | None = None,
    period: Sequence[Any] | None = None,
    discharge: Described | None = None,
    reaches: Sequence[int] | None = None,
    project: Location | None = None,
    executable: Location | None = None,
    workers: int | None = None,
    timeout: float | None = None,
    progress: Progress = silent,
) -> Prediction:
    """Run a calibrated model on other years or other weather. It never searches, and changes no run folder.

    Each file may also be a dictionary with its options, spelt as in a study.

    Args:
        run: A run folder, an entry of its history, or a study as `run_study` takes it.
        to: A new folder for ``flow.csv``, ``prediction.json`` and, with a discharge record, ``scores.csv``.
        scenario: By default the one that the model was calibrated on. Without new files, its stored forcing is used.
        products: The new files of its product, or of each product by name. ``gauges``, ``evaporation`` and ``dem``
            are its other inputs.
        precipitation: In place of a scenario, a table with ``date`` and a column of mm for each subbasin.
        day_ends: When that table's days end, as in ``07:00 UTC-3 next day``.
        weather: What replaces the project's, by variable, as under ``weather`` in a study.
        subbasins: Their polygons, for grids, if the run does not hold them.
        period: The first and the last day, or year. By default the forcing's.
        reaches: By default the study's gauged ones, or the outlet.
        project: Where the TxtInOut is now, for a run of release 0.2.0 or earlier, which does not hold it.
        executable: A SWAT program. By default the model runs on the kind of engine that gave the study's flows.
    """
    if to is not None:
        require_empty(Path(to))
    files = {"products": products, "gauges": gauges, "evaporation": evaporation, "dem": dem}
    if precipitation is not None and (scenario is not None or any(files.values())):
        raise InputError("There are two sources of rain.", remedy="Give either --precipitation, or --scenario.")
    if day_ends and precipitation is None:
        raise InputError("--day-ends is about a table of rain.", remedy="Give it with --precipitation.")
    asked = None if period is None else hydro.stated_period(period)
    sources = checked_options(dict(weather or {}), WeatherSources)
    with recorded_notices() as notices, open_model(run, scenario, project, progress) as model:
        given = _given_weather(model, sources, subbasins, asked, progress)
        if precipitation is not None:
            rain = table_rain(model, precipitation, checked_options({"day_ends": day_ends}, _Table).day_ends)
        elif any(files.values()):
            name = scenario or _only_user(model, products)
            if asked:  # before the model maps the new files, which takes longest
                refuse_missing_weather(model, [*model.weather_of(name), given], asked)
            rain = corrected_rain(model, name, files | {"subbasins": subbasins}, asked, workers, progress)
        else:
            rain = stored_rain(model, scenario or model.reference)
        observed: list[Gauge] = []
        if discharge is not None:
            observed = scoring.read_observed(model, discharge, reaches[0] if reaches and len(reaches) == 1 else None)
        wanted = list(reaches or [entry.reach or model.project.outlet for entry in model.study.discharge])
        wanted = list(dict.fromkeys([*wanted, *(gauge.reach for gauge in observed)])) or [model.project.outlet]

        table = with_lead_in(model, rain)
        weathers = [*model.weather_of(rain.scenario), given]
        days = choose_days(model, rain, table, weathers, asked)
        labels = days.labels(model.study.named_periods)
        if observed:
            scoring.check_overlap(observed, labels)
        ready, program = _ready_project(model, weathers, days, executable)
        forcing = None if rain.is_projects else _timed(model, rain, table, ready)
        with closing(hydro.open_simulator(ready, "auto", program, workers, None, timeout)) as simulator:
            simulated = _simulate(model, simulator, forcing, wanted, progress)
        hydro.tell_remarks(ready)
        ready.tell_rain_adjustments(forcing, "this rain")
        daily_rain = basin_mean(table if forcing is None else forcing, ready)
        flow = pd.concat(_rows(model, rain.scenario, simulated, labels, daily_rain, observed))
    about = {
        "swatsuite": metadata.version("swatsuite"),
        "run": str(Path(NO_FILE if isinstance(run, Mapping) else run).absolute()),
        "scenario": rain.scenario,
        "rain": str(rain.source),
        "weather": {name: str(source) for name, source in given.sources.items()},
        "synthetic": model.study.synthetic,
        "engine": simulator.facts.name,
        "revision": simulator.facts.revision,
        "values": model.values.to_dict(),
        "timing_hours": model.timing_hours(rain.scenario),
        "simulated_period": [f"{day:%Y-%m-%d}" for day in ready.period],
        "period": [f"{day:%Y-%m-%d}" for day in days.reported],
        "notices": notices,
    }
    prediction = Prediction(flow, scoring.score(flow, observed), about)
    if to is not None:
        _write(prediction, Path(to))
    return prediction


def _only_user(model: CalibratedModel, products: object) -> str:
    """New gauges alone are for the reference. A product may feed several scenarios."""
    users = [name for name in model.scenarios if model.study.scenarios[name].product_names]
    if products and len(users) != 1:
        remedy = f"Name one with --scenario: {', '.join(users)}." if users else "Give a table with --precipitation."
        raise InputError("It is not clear which scenario the product is for.", model.folder, None, remedy)
    return users[0] if products else model.reference


def _given_weather(
    model: CalibratedModel,
    sources: WeatherSources,
    polygons: Described | None,
    period: Period | None,
    progress: Progress,
) -> hydro.GivenWeather:
    def subbasins() -> precip.Subbasins:
        source = checked_options(polygons, precip.SubbasinSource) if polygons else model.subbasins
        return precip.read_subbasins(source, model.project.subbasins.index.tolist())

    days = period and (min(model.period[0], period[0] - model.warm_up), period[1])
    return read_weather(sources, model.project, subbasins, days, progress)


def _ready_project(
    model: CalibratedModel, weathers: Sequence[hydro.GivenWeather], days: Days, executable: Location | None
) -> tuple[hydro.Project, Path | None]:
    """Return the project over the days, in its weather and as the study's revision, and the program to run it with.

    A program that only the run folder names is never started: the folder may be someone else's.
    """
    steps = [model.steps.get(step, {}) for step in (f"flow {model.reference}", "calibration")]
    simulator: Facts = next((step["simulator"] for step in steps if "simulator" in step), {})
    had_program = any("executable" in step for step in steps)
    project = model.project.with_period(days.start, days.reported[1])
    model.project.tell_moved_start(days.start)
    project = hydro.with_weather(project, *weathers, needed_from=days.reported[0], values=model.values.to_dict())
    engine = "auto" if executable or had_program else "embedded"
    if not simulator and (swat := model.study.swat):  # the user's own study file, and no run
        engine, executable = "auto" if executable else swat.engine, executable or swat.executable
    # The engine names the nearest revision that it has, but it keeps what it knows of the older one that was asked for.
    ran_as = simulator.get("revision")
    revision = ran_as if ran_as and (had_program or ran_as != project.engine_revision) else project.revision
    choice = hydro.choose(project, engine, executable, revision)
    if had_program and not choice.executable and hydro.embedded_engine_runs(choice.project):
        log.warning("The study's flows came from an executable. None is named now, so the embedded engine runs.")
    return choice.project, choice.executable


def _timed(model: CalibratedModel, rain: Rain, table: pd.DataFrame, project: hydro.Project) -> pd.DataFrame:
    hydro.check_forcing(table, project, rain.source)  # a gap is named by the table's own dates
    return hydro.check_forcing(moved(table, model.timing_hours(rain.scenario)), project, rain.source)


def _simulate(
    model: CalibratedModel,
    simulator: hydro.Simulator,
    forcing: pd.DataFrame | None,
    reaches: list[int],
    progress: Progress,
) -> pd.DataFrame:
    simulator.prepare(progress)
    progress("Simulating", 0, 1)
    run = hydro.collect(simulator.simulate(forcing, model.values.to_frame().T, reaches)).isel(set=0)
    progress("Simulating", 1, 1)
    if (status := run["status"].item()) != hydro.OK:
        raise InputError(f"The calibrated model failed: {status}.", model.folder, None, "Check the rain and weather.")
    return pd.DataFrame(run["flow"].to_pandas())


def _rows(
    model: CalibratedModel,
    scenario: str,
    simulated: pd.DataFrame,
    labels: pd.Series,
    rain: pd.Series,
    gauges: list[Gauge],
) -> Iterator[pd.DataFrame]:
    days = pd.DatetimeIndex(labels.index)
    errors = model.error_models(scenario)
    if errors.empty:
        log.warning("The run has no errors of '%s' in its calibration period, so the flow has no interval.", scenario)
    for reach, flow in simulated.items():
        interval = pd.DataFrame(np.nan, days, ["lower", "upper"])
        if reach in errors.index:
            interval = prediction_interval(errors.loc[reach], flow).astype(flow.dtype)
        rows = pd.DataFrame({"reach": reach, "simulated": flow, **dict(interval.items()), "period": labels}, days)
        rows["basin_rain"] = rain.round(2)
        for gauge in (gauge for gauge in gauges if gauge.reach == reach):
            steps = days.to_period("M").to_timestamp() if gauge.step == "monthly" else days
            rows["observed"] = gauge.flow.reindex(steps).to_numpy()
        yield rows


def _write(prediction: Prediction, to: Path) -> None:
    with new_folder(to) as draft:
        write_table(prediction.flow, draft / FLOW)
        if len(prediction.scores):
            write_table(prediction.scores, draft / SCORES)
        (draft / ABOUT).write_bytes(orjson.dumps(prediction.about, option=orjson.OPT_INDENT_2))
