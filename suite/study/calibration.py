"""The calibration step: hand the search a simulate function, and write what it finds."""

import hashlib
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import xarray as xr

from suite.calibration import Calibration, Observation, Simulate, band_factors, sufi2
from suite.study.correction import swat_forcing
from suite.study.folder import Facts
from suite.study.plan import Plan
from suite.tables import read_written, write_table

CHECKPOINT_SECONDS = 10.0
"""The most finished work that a killed calibration loses."""


def calibrated_values(folder: Path) -> pd.DataFrame:
    """Return a finished calibration's best set, as one row."""
    return read_written(folder / "calibration" / "best.csv").set_index("set").astype(float)


def calibrate(plan: Plan, folder: Path, checkpoints: Path, to: Path) -> Facts:
    """Calibrate on the chosen forcing. Only the calibration period of the calibration gauges reaches the search."""
    settings, (first, last) = plan.study.calibration, plan.study.named_periods["calibration"]
    forcing = swat_forcing(plan, folder, str(settings.forcing))
    reaches = [gauge.reach for gauge in plan.gauges]

    def simulate(sets: pd.DataFrame) -> Iterator[xr.DataArray]:
        return (block["flow"] for block in plan.simulator.simulate(forcing, sets, reaches))

    result = sufi2(
        resumable(simulate, checkpoints),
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
    return {"engine": plan.simulator.name, "best_run": int(str(result.best.name)), "best_goal": result.best_goal}


def resumable(simulate: Simulate, checkpoints: Path, every_seconds: float = CHECKPOINT_SECONDS) -> Simulate:
    """Save finished runs now and then, and replay them when a restarted search asks for the same sets."""

    def replaying(sets: pd.DataFrame) -> Iterator[xr.DataArray]:
        batch = hashlib.sha256(sets.to_numpy().tobytes()).hexdigest()[:16]
        for file in checkpoints.glob(f"{batch}-*.nc"):
            saved = xr.load_dataarray(file)
            sets = sets.drop(index=saved.indexes["set"])
            yield saved
        unsaved, since = [], time.monotonic()
        for block in simulate(sets) if len(sets) else ():
            unsaved.append(block)
            if time.monotonic() - since >= every_seconds:
                save(unsaved, batch)
                unsaved, since = [], time.monotonic()
            yield block
        if unsaved:
            save(unsaved, batch)

    def save(blocks: list[xr.DataArray], batch: str) -> None:
        xr.concat(blocks, "set").to_netcdf(checkpoints / "draft")
        (checkpoints / "draft").replace(checkpoints / f"{batch}-{blocks[0].indexes['set'][0]}.nc")

    return replaying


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
