"""SUFI-2: sample, score, narrow the ranges around the best run, and repeat."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from suite.calibration.band import band_factors, prediction_band
from suite.calibration.objectives import OBJECTIVES, Observation, goals
from suite.calibration.ranges import confidence_margins, latin_hypercube, recentre, widen
from suite.calibration.sensitivity import t_statistics
from suite.errors import InputError
from suite.progress import Progress, silent

Simulate = Callable[[pd.DataFrame], Iterable[xr.DataArray]]

LEADERS = 3
"""The ranges always hold this many best runs. Narrowed around one lucky run, they can lose the optimum for good."""
MAX_RUNS = 1_000_000
MAX_ENSEMBLE_BYTES = 4 * 10**9


@dataclass(frozen=True)
class Calibration:
    """What a search found.

    Attributes:
        objective: The objective's name.
        best: The parameter values of the best run of any iteration. The series is named for that run's number.
        best_goal: Its goal.
        best_flow: Its flow (time, reach).
        band: The last iteration's 95PPU: ``lower``, ``median`` and ``upper`` (time, reach).
        samples: Every run, by ``run`` from 1: ``iteration``, the parameters, and ``goal``, NaN if the run failed.
        ranges: ``iteration``, ``parameter``, ``low``, ``high``: the ranges that each iteration sampled.
        iterations: One row for each iteration and gauge: ``iteration``, ``failed`` runs, that iteration's
            ``best_goal``, ``reach``, and its band's ``n``, ``p_factor`` and ``r_factor`` on the calibration days.
        sensitivity: ``t_stat`` and ``p_value`` by ``parameter``, from the first iteration, which spans the bounds.
    """

    objective: str
    best: pd.Series
    best_goal: float
    best_flow: xr.DataArray
    band: xr.Dataset
    samples: pd.DataFrame
    ranges: pd.DataFrame
    iterations: pd.DataFrame
    sensitivity: pd.DataFrame


def sufi2(
    simulate: Simulate,
    observations: Sequence[Observation],
    bounds: Mapping[str, tuple[float, float]],
    *,
    runs: int = 500,
    iterations: int = 4,
    objective: str = "nse",
    seed: int = 1,
    progress: Progress = silent,
) -> Calibration:
    """Calibrate within `bounds`, with `runs` simulations in each iteration. Equal bounds fix a parameter."""
    _check(observations, bounds, runs, iterations, objective)
    aim, generator, names = OBJECTIVES[objective], np.random.default_rng(seed), list(bounds)
    limits = ranges = np.array(list(bounds.values()), float)
    samples, sampled_ranges, summaries = pd.DataFrame(), [], []
    for iteration in range(1, iterations + 1):
        numbers = pd.RangeIndex(len(samples) + 1, len(samples) + runs + 1, name="set")
        sets = pd.DataFrame(latin_hypercube(ranges, runs, generator), numbers, names)
        flow = _run(simulate, sets, progress, runs * iterations)
        goal = pd.Series(goals(flow, observations, aim), numbers, name="goal")
        succeeded = goal.notna().to_numpy()
        _check_outcome(goal, iteration)

        samples = pd.concat([samples, pd.concat([pd.Series(iteration, numbers, name="iteration"), sets, goal], axis=1)])
        leaders = aim.ranked(samples["goal"])[:LEADERS]
        best_run = leaders[0]
        if best_run in numbers:
            best, best_flow = sets.loc[best_run], flow.sel(set=best_run, drop=True).copy()
        band = prediction_band(flow if succeeded.all() else flow[succeeded])
        del flow
        summary = {"iteration": iteration, "failed": int((~succeeded).sum()), "best_goal": goal[aim.ranked(goal)[0]]}
        summaries += [summary | _judge(band, observation) for observation in observations]
        sampled_ranges += [(iteration, name, low, high) for name, (low, high) in zip(names, ranges, strict=True)]

        margins = confidence_margins(sets.to_numpy()[succeeded], goal.to_numpy()[succeeded])
        ranges = widen(recentre(ranges, best.to_numpy(), margins), samples.loc[leaders, names].to_numpy())
        ranges = np.clip(ranges, limits[:, :1], limits[:, 1:])

    if failed := samples["goal"].isna().sum():
        logging.getLogger(__name__).warning("%d of %d runs failed, and are left out.", failed, len(samples))
    return Calibration(
        objective=objective,
        best=best,
        best_goal=float(samples["goal"][best_run]),
        best_flow=best_flow,
        band=band,
        samples=samples.rename_axis("run"),
        ranges=pd.DataFrame(sampled_ranges, columns=["iteration", "parameter", "low", "high"]),
        iterations=pd.DataFrame(summaries),
        sensitivity=t_statistics(samples[names][:runs], samples["goal"][:runs]),
    )


def _run(simulate: Simulate, sets: pd.DataFrame, progress: Progress, total: int) -> xr.DataArray:
    """Gather the blocks in the order of the sets, so that nothing depends on which finished first."""
    flow, done = None, sets.index[0] - 1
    progress("Calibrating", done, total)
    for block in simulate(sets):
        if flow is None:
            flow = _empty_ensemble(sets.index, block)
        rows = [sets.index.get_loc(label) for label in block.indexes["set"]]
        flow.data[rows] = block.variable.transpose(*flow.dims).data
        done += len(rows)
        progress("Calibrating", done, total)
    if flow is None:
        raise ValueError("simulate returned no block")
    return flow


def _empty_ensemble(sets: pd.Index, block: xr.DataArray) -> xr.DataArray:
    shape = (len(sets), block.sizes["time"], block.sizes["reach"])
    if np.prod(shape) * block.dtype.itemsize > MAX_ENSEMBLE_BYTES:
        raise InputError(
            f"One iteration's flows would take more than {MAX_ENSEMBLE_BYTES // 10**9} GB.",
            remedy="Use fewer runs and more iterations, or fewer gauges.",
        )
    coordinates = {"set": sets, "time": block.indexes["time"], "reach": block.indexes["reach"]}
    return xr.DataArray(np.full(shape, np.nan, block.dtype), coordinates, list(coordinates), attrs=block.attrs)


def _judge(band: xr.Dataset, observation: Observation) -> dict[str, float]:
    lower, upper = (band[side].sel(reach=observation.reach).to_series() for side in ("lower", "upper"))
    return {"reach": observation.reach} | band_factors(lower, upper, observation.flow)


def _check(
    observations: Sequence[Observation],
    bounds: Mapping[str, tuple[float, float]],
    runs: int,
    iterations: int,
    objective: str,
) -> None:
    if objective not in OBJECTIVES:
        raise InputError(f"There is no objective '{objective}'.", remedy=f"Choose from: {', '.join(OBJECTIVES)}.")
    if runs < 2 or iterations < 1 or runs * iterations > MAX_RUNS:
        remedy = f"Ask for at least 2 runs and 1 iteration, and at most {MAX_RUNS:,} runs in all."
        raise InputError(f"{iterations} iterations of {runs} runs cannot be made.", remedy=remedy)
    for name, (low, high) in bounds.items():
        if not -np.inf < low <= high < np.inf:
            raise InputError(f"The range of {name} runs from {low} to {high}.", remedy="Give it as [lowest, highest].")
    if all(low == high for low, high in bounds.values()):
        raise InputError("No parameter is free to change.", remedy="Give at least one a range.")
    weights = [observation.weight for observation in observations]
    if not any(weights) or not all(0 <= weight < np.inf for weight in weights):
        raise InputError("The gauges' weights cannot be used.", remedy="Make none negative and at least one positive.")


def _check_outcome(goal: pd.Series, iteration: int) -> None:
    if goal.isna().all():
        raise InputError(
            f"Every run of iteration {iteration} failed or gave no flow.",
            remedy="Run the project unchanged, and check that the parameter ranges are physical.",
        )
    if iteration == 1 and goal.count() > 1 and goal.nunique() == 1:
        raise InputError(
            "Every run has the same score: the parameters do not change the flow at the gauges.",
            remedy="Choose parameters that act upstream of the gauged reaches.",
        )
