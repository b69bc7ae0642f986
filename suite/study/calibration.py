"""The calibration step: hand the search a simulate function, and write what it finds."""

import logging
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import xarray as xr

from suite.calibration import Calibration, Observation, band_factors, sufi2
from suite.errors import InputError
from suite.hydro.simulator import MISHAPS, OK
from suite.study.engines import search_engine
from suite.study.folder import Facts
from suite.study.forcings import swat_forcing
from suite.study.plan import Plan
from suite.tables import read_written, write_table

MOST_FAILURES_TOLD = 3

log = logging.getLogger(__name__)


def calibrated_values(folder: Path) -> pd.DataFrame:
    """Return a finished calibration's best set, as one row."""
    return read_written(folder / "calibration" / "best.csv").set_index("set").astype(float)


def calibrate(plan: Plan, folder: Path, checkpoints: Path, to: Path) -> Facts:
    """Calibrate on the chosen forcing. Only the calibration period of the calibration gauges reaches the search."""
    settings, (first, last) = plan.study.calibration, plan.study.named_periods["calibration"]
    forcing = swat_forcing(plan, folder, str(settings.forcing))
    engine, facts = search_engine(plan, forcing, checkpoints)
    failures: dict[int, str] = {}

    def simulate(sets: pd.DataFrame) -> Iterator[xr.DataArray]:
        failed: dict[int, str] = {}
        for block in engine(sets):
            ended = zip(block["set"].to_numpy().tolist(), block["status"].to_numpy(), strict=True)
            failed |= {run: status for run, status in ended if status != OK}
            yield block["flow"]
        if len(failed) == len(sets):
            problem = f"Every run of an iteration failed. In the first, {failed[min(failed)]}."
            if failed[min(failed)].startswith(MISHAPS):
                raise InputError(problem, plan.file, None, "Remove the cause, or allow more time with --timeout.")
            raise InputError(problem, plan.file, "key 'calibration.parameters'", "Check that the ranges are physical.")
        for run in sorted(failed)[: max(MOST_FAILURES_TOLD - len(failures), 0)]:
            log.warning("Run %d failed: %s. calibration/failures.csv has its parameters.", run, failed[run])
        failures.update(failed)

    result = sufi2(
        simulate,
        [
            Observation(gauge.reach, gauge.flow[first:last], gauge.entry.weight)
            for gauge in plan.gauges
            if gauge.entry.role == "calibrate"
        ],
        plan.ranges,
        runs=settings.runs,
        iterations=settings.iterations,
        objective=settings.objective,
        seed=plan.study.seed,
        progress=plan.progress,
    )
    _write(plan, result, to)
    if failures:
        lost = result.samples.loc[sorted(failures)].drop(columns="goal")
        write_table(lost.assign(reason=pd.Series(failures)), to / "calibration" / "failures.csv", index=True)
    return facts | {"best_run": int(str(result.best.name)), "best_goal": result.best_goal}


def _write(plan: Plan, result: Calibration, to: Path) -> None:
    best = result.best.rename("calibrated").to_frame().T.rename_axis("set")
    write_table(best, to / "calibration" / "best.csv", index=True)
    write_table(result.samples, to / "calibration" / "samples.csv", index=True)
    write_table(result.ranges, to / "calibration" / "ranges.csv")
    write_table(result.iterations, to / "calibration" / "iterations.csv")
    write_table(result.sensitivity, to / "tables" / "sensitivity.csv", index=True)
    band = result.band.assign(best=result.best_flow).to_dataframe(["reach", "time"])
    write_table(band.reset_index("reach"), to / "calibration" / "band.csv")
    factors = [
        {"period": period, "reach": gauge.reach}
        | band_factors(band["lower"][gauge.reach], band["upper"][gauge.reach], gauge.flow[first:last])
        for gauge in plan.gauges
        for period, (first, last) in plan.study.named_periods.items()
    ]
    write_table(pd.DataFrame(factors), to / "tables" / "uncertainty.csv")
