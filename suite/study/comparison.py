"""The comparison step: run each forcing under each parameter set, and score the flows on the same days."""

import logging
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import pandas as pd
import xarray as xr

from suite.errors import InputError
from suite.hydro.simulation import tell_rain_adjustments
from suite.hydro.simulator import OK, collect
from suite.scores import flow_score_intervals, flow_scores, paired_nse_difference
from suite.study.calibration import calibrated_values
from suite.study.engines import about_executable
from suite.study.folder import Facts
from suite.study.forcings import forcing_file, swat_forcing
from suite.study.plan import Plan
from suite.tables import read_written, write_table

DAYS_A_YEAR = 365.25
PARAMETER_SETS = ("calibrated", "uncalibrated")

Flows = dict[tuple[str, str], pd.DataFrame]
"""Flow [m³/s], days by reaches, for each scenario and parameter set."""

log = logging.getLogger(__name__)


def compare(plan: Plan, folder: Path, to: Path) -> Facts:
    """Write the flows, their scores, the matrix, the paired differences and the water balances."""
    scenarios, seed = list(plan.study.scenarios), plan.study.seed
    flows: Flows = {}
    balances = []
    plan.progress("Comparing", 0, len(scenarios))
    for done, name in enumerate(scenarios, 1):
        calibrated, uncalibrated = _simulate(plan, folder, name)
        for parameter_set, result in zip(PARAMETER_SETS, (calibrated, uncalibrated), strict=True):
            flows[name, parameter_set] = result["flow"].transpose("time", "reach").to_pandas()
        daily = calibrated["balance"].transpose("time", "term").to_pandas().astype(float)
        for period, (first, last) in plan.study.named_periods.items():
            balances.append({"scenario": name, "period": period, **daily[first:last].mean() * DAYS_A_YEAR})
        plan.progress("Comparing", done, len(scenarios))

    cases = list(_scored_cases(plan))
    runoff = [
        {"scenario": name, **case}
        | flow_scores(flows[name, "calibrated"][case["reach"]], observed)
        | flow_score_intervals(flows[name, "calibrated"][case["reach"]], observed, seed)
        for name in scenarios
        for case, observed in cases
    ]
    matrix = [
        {"scenario": name, "parameter_set": parameter_set, **case} | flow_scores(flow[case["reach"]], observed)
        for (name, parameter_set), flow in flows.items()
        for case, observed in cases
    ]
    differences = [
        {"first": first, "second": second, **case}
        | paired_nse_difference(
            flows[first, "calibrated"][case["reach"]], flows[second, "calibrated"][case["reach"]], observed, seed
        )
        for first, second in combinations(scenarios, 2)
        for case, observed in cases
    ]
    columns = ["first", "second", "period", "reach", "n", "difference", "low", "high"]
    write_table(pd.DataFrame(runoff), to / "tables" / "runoff.csv")
    write_table(pd.DataFrame(matrix), to / "tables" / "matrix.csv")
    write_table(pd.DataFrame(differences, columns=columns), to / "tables" / "differences.csv")
    write_table(pd.DataFrame(balances), to / "tables" / "water_balance.csv")
    write_table(pd.concat(_daily_rows(plan, folder, flows)), to / "flows.csv")
    for first, second in combinations(scenarios, 2):
        if flows[first, "calibrated"].equals(flows[second, "calibrated"]):
            log.warning("Scenarios '%s' and '%s' give identical flow. Do they hold the same rain?", first, second)
    return {"engines": dict.fromkeys(scenarios, plan.simulator.name)} | about_executable(plan.simulator)


def _simulate(plan: Plan, folder: Path, name: str) -> tuple[xr.Dataset, xr.Dataset]:
    forcing, reaches = swat_forcing(plan, folder, name), [gauge.reach for gauge in plan.gauges]
    tell_rain_adjustments(plan.project, forcing, f"scenario '{name}'")
    calibrated = collect(plan.simulator.simulate(forcing, calibrated_values(folder), reaches, True)).isel(set=0)
    if (status := calibrated["status"].item()) != OK:
        remedy = "Check that scenario's rain, and that the parameter ranges are physical."
        raise InputError(f"The calibrated model failed: {status}.", plan.file, f"key 'scenarios.{name}'", remedy)
    uncalibrated = collect(plan.simulator.simulate(forcing, None, reaches)).isel(set=0)
    if (status := uncalibrated["status"].item()) != OK:
        log.warning("The uncalibrated model failed under scenario '%s', and has no score: %s.", name, status)
    return calibrated, uncalibrated


def _scored_cases(plan: Plan) -> Iterator[tuple[dict[str, object], pd.Series]]:
    for gauge in plan.gauges:
        for period, (first, last) in plan.study.named_periods.items():
            yield {"period": period, "reach": gauge.reach}, gauge.flow[first:last]


def _daily_rows(plan: Plan, folder: Path, flows: Flows) -> Iterator[pd.DataFrame]:
    days, periods = pd.date_range(*plan.period, name="time"), plan.study.named_periods
    labels = pd.Series("unscored", days).mask(days < min(first for first, _ in periods.values()), "warm-up")
    for period, (first, last) in periods.items():
        labels[first:last] = period
    areas = plan.project.subbasins["area_km2"].rename(index=str)
    for name in plan.study.scenarios:
        rain = read_written(forcing_file(folder, name)) @ (areas / areas.sum())
        for gauge in plan.gauges:
            labelled = {"scenario": name, "period": labels, "reach": gauge.reach}
            series = {"observed": gauge.flow, "simulated": flows[name, "calibrated"][gauge.reach]}
            yield pd.DataFrame(labelled | series | {"basin_rain": rain.round(2)}, days)
