"""The checks that take seconds, and so come before any training."""

import logging

import pandas as pd

from suite import hydro
from suite.errors import InputError
from suite.study.discharge import check_gauge
from suite.study.plan import Plan
from suite.study.settings import FileSettings, span


def check_for_correction(plan: Plan) -> None:
    """Open every scenario's inputs. The project's own rain is known only over days that SWAT can simulate."""
    _ = plan.inputs.gauges, plan.inputs.subbasins, plan.coverage
    if any(map(plan.study.is_own_rain, plan.study.scenarios)):
        _check_cover(plan)


def check_for_simulation(plan: Plan) -> None:
    """Check all that calibration and comparison will need, the quickest first."""
    study, project = plan.study, plan.shipped_project
    if study.periods is None:
        raise plan.fault("periods", "This stage needs periods.", "Add 'periods', with 'calibration' and 'validation'.")
    if study.calibration.forcing is None:
        remedy = f"Name one of: {', '.join(study.scenarios)}."
        raise plan.fault("calibration.forcing", "There is no 'gauges' scenario to calibrate on.", remedy)
    hydro.check_parameters(project, list(plan.ranges), plan.file)
    _check_discharge(plan)
    check_for_correction(plan)
    _check_cover(plan)
    _check_warm_up(plan)
    _check_gaps(plan)
    if plan.keys["comparison"] not in plan.finished:
        _ = plan.simulator  # refuses the options that the engine lacks


def _check_discharge(plan: Plan) -> None:
    if not any(entry.role == "calibrate" for entry in plan.study.discharge):
        remedy = "Add an entry such as {file: flow.csv, reach: 3}, without 'role: validate'."
        raise plan.fault("discharge", "There is no observed flow to calibrate against.", remedy)
    reaches, seen = plan.shipped_project.reaches, set()
    for position, gauge in enumerate(plan.gauges):
        key = f"discharge.{position}.reach"
        if gauge.reach not in reaches:
            listed = ", ".join(map(str, reaches[:30])) + (f" … {reaches[-1]}" if len(reaches) > 30 else "")
            remedy = f"Reaches are numbered as in fig.fig: {listed}. The outlet is {plan.shipped_project.outlet}."
            raise plan.fault(key, f"The project has no reach {gauge.reach}.", remedy)
        if gauge.reach in seen:
            raise plan.fault(key, f"Reach {gauge.reach} has two entries.", "Give each entry a reach of its own.")
        seen.add(gauge.reach)
        check_gauge(gauge, plan.study.named_periods)


def _check_cover(plan: Plan) -> None:
    """Refuse periods that reach beyond any of the weather, where SWAT would make it up."""
    periods = plan.study.named_periods
    for source, days in plan.limits.items():
        for name, (first, last) in periods.items():
            if first < days[0] or last > days[1]:
                problem = f"The period is {span((first, last))}, but {source} covers only {span(days)}."
                raise plan.fault(f"periods.{name}", problem, "Shorten the period, or extend the data.")
    if plan.period[0] > plan.period[1]:
        spans = "; ".join(f"{source} covers {span(days)}" for source, days in plan.limits.items())
        raise plan.fault("scenarios", f"No day is common to all: {spans}.", "Check their dates.")


def _check_warm_up(plan: Plan) -> None:
    name, (first, _) = min(plan.study.named_periods.items(), key=lambda item: item[1])
    days, needed = (first - plan.period[0]).days, plan.swat.minimum_warm_up_days
    latest = max(plan.limits, key=lambda source: plan.limits[source][0])
    if days < needed:
        problem = (
            f"It leaves {max(days, 0)} days of warm-up, because {latest} starts on {plan.limits[latest][0]:%Y-%m-%d}."
        )
        if plan.period[0] > plan.limits[latest][0]:
            problem += " SWAT mismanages crops in a run that starts after June, so the run waits for 1 January."
        start = plan.period[0] + pd.Timedelta(days=needed)
        remedy = f"Start it on {start:%Y-%m-%d} or later"
        remedy += f", or set 'minimum_warm_up_days: {days}' under 'swat'." if days >= 0 else "."
        raise plan.fault(f"periods.{name}", problem, remedy)
    if latest.startswith("scenario") and len({coverage.days[0] for coverage in plan.coverage.values()}) > 1:
        message = "All scenarios are simulated from %s, once %s has started. That leaves %d days of warm-up."
        logging.getLogger(__name__).warning(message, plan.period[0].date(), latest, days)


def _check_gaps(plan: Plan) -> None:
    for name, method in plan.study.scenarios.items():
        gaps = plan.coverage[name].gaps.intersection(pd.date_range(*plan.period))
        if isinstance(method, FileSettings):
            hydro.check_forcing(plan.read_file_scenario(method), plan.project, method.path)
        elif len(gaps):
            sources = [plan.study.products[product].path for product in method.product_names]
            file = sources[0] if len(sources) == 1 else plan.file
            if not sources and plan.study.gauges:
                file = plan.study.gauges.precipitation
            raise InputError(
                f"Scenario '{name}' has no data on {len(gaps):,} of the days to simulate, {span(plan.period)}.",
                file,
                f"{gaps[0]:%Y-%m-%d}",
                "Fill those days, or use method 'merge', in which gauges and products stand in for each other.",
            )
