"""The checks that take seconds, and so come before any training."""

import logging
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.periods import span
from suite.study.checks.totals import check_gauge_totals, check_runoff, check_scenario_totals
from suite.study.inputs.discharge import Gauge, check_gauge, read_gauges
from suite.study.inputs.given_values import read_values
from suite.study.plan import Engines, Plan, StudyInputs, Timeline, reference_scenario
from suite.study.settings.study import FileSettings

Check = Callable[[], object]


def correction_checks(timeline: Timeline) -> Iterator[Check]:
    """Yield the checks that open every scenario's inputs. Each raises InputError, and none relies on another."""
    inputs = timeline.inputs
    yield lambda: inputs.precipitation.gauges
    yield lambda: inputs.precipitation.subbasins
    yield from (partial(timeline.coverage_of, name) for name in timeline.study.scenarios)
    # The project's own rain is known only over days that SWAT can simulate.
    if any(map(timeline.study.is_own_rain, timeline.study.scenarios)):
        yield partial(_check_cover, timeline)
    for name in timeline.study.scenarios:
        yield partial(_check_move, inputs, name)
        if timeline.study.check_totals:
            yield partial(check_scenario_totals, timeline, name)
    if timeline.study.check_totals:
        yield partial(check_gauge_totals, inputs)


def simulation_checks(engines: Engines) -> Iterator[Check]:
    """Yield the checks of all that calibration and comparison will need, the quickest first."""
    inputs, study = engines.inputs, engines.study
    yield lambda: inputs.shipped_project
    yield partial(_check_periods, inputs)
    yield partial(_check_forcing_is_named, inputs)
    yield from (partial(_check_parameter, inputs, name) for name in study.calibration.parameters or ())
    yield lambda: inputs.targets
    if study.calibration.values:
        yield partial(_check_values, inputs, study.calibration.values)
    if study.calibration.other_run:
        yield partial(_check_other_run, inputs)
    if study.calibration.searches:
        yield lambda: inputs.shipped_project.check_changes(_known_ranges(inputs), inputs.file)
    if study.calibration.searches and study.calibration.parameters:
        yield lambda: inputs.shipped_project.check_ranges(_known_ranges(inputs), inputs.file)
    yield partial(_check_gauge_roles, inputs)
    for position in range(len(study.discharge)):
        yield partial(_check_reach, inputs, position)
        yield partial(_check_discharge, inputs, position)
    yield from correction_checks(engines.timeline)
    if study.periods:
        yield partial(_check_cover, engines.timeline)
        yield partial(_check_warm_up, engines.timeline)
        for check in (_check_own_days, _check_gaps, _check_weather):
            yield from (partial(check, engines.timeline, name) for name in study.scenarios)
        if study.calibration.checks.frozen_weather:
            yield partial(_check_weather_can_freeze, inputs)
        yield lambda: inputs.shipped_project.tell_moved_start(engines.timeline.project.period[0])
    if study.check_totals:
        yield from (lambda at=at: check_runoff(engines, _gauge(inputs, at)) for at in range(len(study.discharge)))


def check_engine(plan: Plan) -> None:
    """Refuse a project that has no engine, unless all its runs have been made."""
    if not plan.is_finished("comparison"):
        plan.engines.open_simulator(plan.inputs.swat.engine, plan.timeline.project)


def _check_periods(inputs: StudyInputs) -> None:
    if inputs.study.periods is None:
        raise inputs.fault(
            "periods", "This stage needs periods.", "Add 'periods', with 'calibration' and 'validation'."
        )


def _check_forcing_is_named(inputs: StudyInputs) -> None:
    if inputs.study.calibration.forcing is None and inputs.study.calibration.needs_forcing:
        remedy = f"Name one of: {', '.join(inputs.study.scenarios)}."
        raise inputs.fault("calibration.forcing", "There is no 'gauges' scenario to calibrate on.", remedy)


def _check_parameter(inputs: StudyInputs, name: str) -> None:
    """Check one name by itself, so that a second misspelt one is found too."""
    inputs.shipped_project.check_names([hydro.spelt_out(inputs.shipped_project, name)], inputs.file)


def _known_ranges(inputs: StudyInputs) -> pd.DataFrame:
    """Return the ranges to search. Misspelt names are left out, so that they hide no fault of the others."""
    stated, known = inputs.study.calibration.parameters or {}, {}
    for name, ends in stated.items():
        with suppress(InputError):
            _check_parameter(inputs, name)
            known[name] = ends
    if len(known) == len(stated):
        return pd.DataFrame(inputs.ranges)
    return pd.DataFrame({hydro.spelt_out(inputs.shipped_project, name): ends for name, ends in known.items()})


def _check_values(inputs: StudyInputs, file: Path) -> None:
    project, sets = inputs.shipped_project, read_values(file).to_frame().T
    project.check_changes(sets, file)
    project.check_ranges(pd.concat([sets, sets]), file)


def _check_other_run(inputs: StudyInputs) -> None:
    if other := inputs.other_calibration:
        inputs.shipped_project.check_changes(other.values.to_frame().T, other.values_file)


def _check_weather_can_freeze(inputs: StudyInputs) -> None:
    try:
        inputs.shipped_project.check_freezing(bool(inputs.executable))
    except InputError as refusal:
        remedy = "Switch on only 'own_forcing' and 'other_seeds' under 'checks'."
        raise inputs.fault("calibration.checks.frozen_weather", refusal.problem, remedy) from refusal


def _check_gauge_roles(inputs: StudyInputs) -> None:
    if inputs.study.calibration.searches and not any(entry.role == "calibrate" for entry in inputs.study.discharge):
        remedy = "Add an entry such as {file: flow.csv, reach: 3}, without 'role: validate'."
        raise inputs.fault("discharge", "There is no observed flow to calibrate against.", remedy)


def _check_reach(inputs: StudyInputs, position: int) -> None:
    project, key = inputs.shipped_project, f"discharge.{position}.reach"
    *earlier, reach = (entry.reach or project.outlet for entry in inputs.study.discharge[: position + 1])
    if reach not in project.reaches:
        raise inputs.fault(key, f"The project has no reach {reach}.", hydro.describe_reaches(project))
    if reach in earlier:
        raise inputs.fault(key, f"Reach {reach} has two entries.", "Give each entry a reach of its own.")


def _gauge(inputs: StudyInputs, position: int) -> Gauge:
    with suppress(InputError, IndexError):  # The fault may be another entry's, or the project's.
        return inputs.gauges[position]
    outlet = 0
    with suppress(InputError):
        outlet = inputs.shipped_project.outlet
    return read_gauges(inputs.study.discharge[position : position + 1], outlet)[0]


def _check_discharge(inputs: StudyInputs, position: int) -> None:
    gauge = _gauge(inputs, position)
    if inputs.study.periods:
        check_gauge(gauge, inputs.study.named_periods)


def _check_move(inputs: StudyInputs, name: str) -> None:
    """Rain that is moved or filled is written as a forcing, which stands for the subbasin and not for a gauge."""
    inputs.hours_to_move(name)
    if inputs.study.is_own_rain(name) and not inputs.keeps_own_rain(name) and inputs.shipped_project.lapses_own_rain:
        problem = "The project's own rain cannot be shifted or filled, as PLAPS would lose the gauges' elevations."
        raise inputs.fault(f"scenarios.{name}", problem, "Give the rain over each subbasin as a 'file' scenario.")


def _check_cover(timeline: Timeline) -> None:
    """Refuse periods that reach beyond any of the weather, where SWAT would make it up."""
    faults = {}
    for name, (first, last) in timeline.study.named_periods.items():
        short = [
            f"{source} covers only {span(days)}"
            for source, days in timeline.limits.items()
            if first < days[0] or last > days[1]
        ]
        if short:
            faults[name] = f"period is {span((first, last))}, but {', and '.join(short)}."
    if faults:
        (name, fault), *others = faults.items()
        problem = " ".join([f"The {fault}", *(f"The {other} {more}" for other, more in others)])
        remedy = "Shorten the period, or extend the data. 'weather' under 'swat' extends the project's."
        raise timeline.inputs.fault(f"periods.{name}", problem, remedy)
    if timeline.period[0] > timeline.period[1]:
        spans = "; ".join(f"{source} covers {span(days)}" for source, days in timeline.limits.items())
        raise timeline.inputs.fault("scenarios", f"No day is common to all: {spans}.", "Check their dates.")


def _check_warm_up(timeline: Timeline) -> None:
    name, (first, _) = min(timeline.study.named_periods.items(), key=lambda item: item[1])
    days, needed = (first - timeline.period[0]).days, timeline.inputs.swat.minimum_warm_up_days
    latest, (common, _) = max(timeline.limits.items(), key=lambda item: item[1][0])
    if days < needed:
        problem = f"It leaves {max(days, 0)} days of warm-up, because {latest} starts on {common:%Y-%m-%d}."
        if timeline.period[0] > common:
            problem += (
                f" SWAT would mismanage the crops from that day, so the run starts on {timeline.period[0]:%Y-%m-%d}."
            )
        start = timeline.period[0] + pd.Timedelta(days=needed)
        remedy = f"Start it on {start:%Y-%m-%d} or later"
        remedy += f", or set 'minimum_warm_up_days: {days}' under 'swat'." if days >= 0 else "."
        raise timeline.inputs.fault(f"periods.{name}", problem, remedy)


def _check_own_days(timeline: Timeline, name: str) -> None:
    """Say where a scenario runs on the reference's rain. One that stops late in a period is taken for a mistake."""
    if not timeline.borrows(name):
        return
    days, periods, scored = timeline.coverage[name].days, timeline.study.named_periods, timeline.scored_periods(name)
    cut_short = [label for label, (first, last) in periods.items() if first + (last - first) / 2 < days[1] < last]
    if cut_short or not scored:
        label = cut_short[0] if cut_short else list(periods)[-1]
        problem = f"The period is {span(periods[label])}, but scenario '{name}' covers only {span(days)}."
        remedy = "Shorten the period, extend the data, or fill the scenario from another with 'fill_from'."
        raise timeline.inputs.fault(f"periods.{label}", problem, remedy)
    notice = f"Scenario '{name}' covers only {span(timeline.own_days(name))} of the simulated days."
    if days[0] > timeline.period[0]:
        notice += f" It warms up on the rain of '{reference_scenario(timeline.study)}'."
    notice += "".join(f" It has no score in the {label} period." for label in periods if label not in scored)
    logging.getLogger(__name__).warning("%s", notice)


def _check_weather(timeline: Timeline, name: str) -> None:
    _check_cover(timeline)
    timeline.project_for(name)


def _check_gaps(timeline: Timeline, name: str) -> None:
    method = timeline.study.scenarios[name]
    gaps = timeline.coverage[name].gaps.intersection(pd.date_range(*timeline.own_days(name)))
    if isinstance(method, FileSettings) and not method.fill_from:
        _check_cover(timeline)
        _check_own_days(timeline, name)
        project = timeline.inputs.shipped_project.with_period(*timeline.own_days(name))
        hydro.check_forcing(timeline.inputs.read_file_scenario(method), project, method.path)
    elif len(gaps):
        sources = [timeline.study.products[product].path for product in method.product_names]
        file = sources[0] if len(sources) == 1 else timeline.inputs.file
        if not sources and timeline.study.gauges:
            file = timeline.study.gauges.precipitation
        raise InputError(
            f"Scenario '{name}' has no data on {len(gaps):,} of the days to simulate, {span(timeline.period)}.",
            file,
            f"{gaps[0]:%Y-%m-%d}",
            "Fill those days, or name a scenario that has them, with 'fill_from'.",
        )
