"""One calibration: search, polish the best set, and measure the sensitivities."""

import logging
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import ValidationError

from suite.calibration.band import factors_at
from suite.calibration.evolution import evolve
from suite.calibration.goal import Observation
from suite.calibration.iterations import Iterations
from suite.calibration.narrowing import iterate, iterate_as_swat_cup
from suite.calibration.objectives import objective_named
from suite.calibration.optimiser import Tried, generation_size, optimise, scattered
from suite.calibration.ranges import UnitCube, widen
from suite.calibration.runs import Runs, Simulate
from suite.calibration.samplers import sample
from suite.calibration.sensitivity import GoalsAt, morris_indices, one_at_a_time, sobol_indices, t_statistics
from suite.calibration.settings import Ranges, SearchSettings
from suite.calibration.timing import Timing
from suite.errors import InputError
from suite.progress import Progress, silent
from suite.settings import reason


@dataclass(frozen=True)
class Calibration:
    """What a search found, whatever its method. Runs are numbered from 1, through all stages.

    Attributes:
        objective: The objective's name, or several with their weights.
        best: The parameter values of the best run of the search or the polish, named for that run's number.
        best_goal: Its goal.
        best_flow: Its flow (time, reach), over the days that it simulated.
        band: The last iteration's 95PPU: ``lower``, ``median`` and ``upper`` (time, reach).
        samples: The search's runs, by ``run``: ``iteration``, the parameters, and ``goal``, NaN if the run failed.
        ranges: ``iteration``, ``parameter``, ``low``, ``high``: the ranges that each iteration sampled.
        iterations: One row for each iteration and gauge: ``iteration``, ``failed`` runs, that iteration's
            ``best_goal``, ``reach``, its band's ``n``, ``p_factor`` and ``r_factor`` on the calibration days, and
            with a threshold the number of ``behavioural`` runs.
        sensitivity: ``t_stat`` and ``p_value`` by ``parameter``, from the first iteration, which spans the bounds.
        scores: Each of the search's runs at each calibration gauge, by ``run``: ``reach`` and the flow scores.
        polish: The optimiser's runs, like `samples`. Its ``iteration`` counts generations.
        failed: The runs of any stage that failed, by ``run``: ``stage``, ``iteration`` and the parameters.
        bounds: ``low`` and ``high`` by ``parameter``: what no run could pass.
        morris, sobol: The indices by ``parameter``, if they were computed.
        one_at_a_time: ``value`` and ``goal`` by ``parameter``, with the others at their best, if that was asked for.
        effects_alone: The most that each ``parameter`` moved the best goal on its own, if there was a screening.
        monthly_band: The band of monthly means, if an observation is monthly.
        behavioural: How many runs of the last iteration pass the threshold. If two or more do, the bands are theirs.
        measurement_error: The fraction by which the p-factor widens each observation.
    """

    objective: str | dict[str, float]
    best: pd.Series
    best_goal: float
    best_flow: xr.DataArray
    band: xr.Dataset
    samples: pd.DataFrame
    ranges: pd.DataFrame
    iterations: pd.DataFrame
    sensitivity: pd.DataFrame
    scores: pd.DataFrame
    polish: pd.DataFrame
    failed: pd.DataFrame
    bounds: pd.DataFrame
    morris: pd.DataFrame | None
    sobol: pd.DataFrame | None
    one_at_a_time: pd.DataFrame | None
    effects_alone: pd.Series | None
    monthly_band: xr.Dataset | None
    behavioural: int | None
    measurement_error: float

    def factors(self, observation: Observation) -> dict[str, float]:
        """Return the band's ``n``, ``p_factor`` and ``r_factor`` for any gauge and period."""
        return factors_at(observation, self.band, self.monthly_band, self.measurement_error)


def calibrate(
    simulate: Simulate,
    observations: Sequence[Observation],
    ranges: Ranges,
    settings: SearchSettings | None = None,
    *,
    start: Mapping[str, float] | None = None,
    timing: Timing | None = None,
    limits: Ranges | None = None,
    not_zero: Collection[str] | None = None,
    brief: Simulate | None = None,
    penalty: Hashable = None,
    score_runs: bool = True,
    seed: int = 1,
    progress: Progress = silent,
) -> Calibration:
    """Find the values within `ranges` that fit the observations best. Equal ends fix a parameter.

    `start` holds the model's own values of any of the parameters. The optimiser also searches around them.
    `timing` is a fit of the same ranges and observations, whose offset the model has. The optimiser goes on from it.
    In SWAT-CUP's arithmetic SUFI-2's ranges may leave the first ones, as far as the physical `limits` given here.
    `not_zero` names the parameters for which the model reads 0 as "take the default". They get 0.001 in its place.
    Without it, that is done for every ``v__`` parameter whose range starts at 0.
    `brief` is the same model, ended with the last observation. It then makes every run but those of the final band.
    `penalty` is the label of a ``reach`` that holds, in place of flow, what to take off each run's efficiency. An
    objective that is minimised rises by that share of a dry river's score.
    Without `score_runs`, the result has no ``scores``, which saves time.
    """
    settings = settings or SearchSettings()
    _check(observations, ranges)
    is_daily = all(each.step == "daily" for each in observations if each.weight > 0)
    # With the timing's own objective function, its runs count as the optimiser's.
    counted = timing.runs if timing and is_daily and settings.objective == "nse" and penalty is None else 0
    settings = settings.after(counted)
    names, first_ranges = list(ranges), np.array(list(ranges.values()), float)
    guess = np.array([(start or {}).get(name, np.nan) for name in names], float)
    objective = objective_named(settings.objective, settings.mns_power, settings.swat_cup)
    if not_zero is None:
        not_zero = [name for name, (low, _) in ranges.items() if name.lower().startswith("v__") and low == 0]
    runs = Runs(
        simulate,
        brief or simulate,
        observations,
        objective,
        ranges,
        settings.stage_runs(ranges),
        progress,
        not_zero,
        penalty,
    )
    runs.errors = [] if settings.polish_runs else None
    # Each stage has a seed of its own, so that switching one off changes no other. SALib takes 0 for no seed.
    search_seed, polish_seed, morris_seed, sobol_seed = np.random.default_rng([seed, 1]).integers(1, 2**31, 4).tolist()

    search, bounds = Iterations(runs, settings, score_runs), first_ranges
    polish = partial(
        _polish, runs, first_ranges, guess, settings, polish_seed, timing.tried if timing else None, counted
    )
    if settings.method != "sufi2":
        _optimise(search, first_ranges, guess if start else None, search_seed)
        polish()
    elif settings.swat_cup:
        drifting = [(limits or {}).get(name, ends) if ends[0] < ends[1] else ends for name, ends in ranges.items()]
        bounds = widen(np.array(drifting, float), first_ranges.T)
        iterate_as_swat_cup(search, first_ranges, bounds, np.random.default_rng(seed))
        polish()
    else:
        iterate(search, bounds, np.random.default_rng(seed), polish)
    samples = runs.table("search").drop(columns="stage")

    cube, trajectories = UnitCube(first_ranges), settings.morris_trajectories(ranges)
    free = [name for name, is_free in zip(names, cube.free, strict=True) if is_free]

    def goals_at(stage: str) -> GoalsAt:
        return lambda points: runs.make(cube.values(points), stage)

    morris = morris_indices(goals_at("morris"), free, trajectories, morris_seed) if trajectories else None
    sobol = sobol_indices(goals_at("sobol"), free, settings.sobol, sobol_seed) if settings.sobol else None

    best, steps = pd.Series(runs.best.values, names, name=runs.best.run), settings.values_alone(ranges)
    singly = one_at_a_time(partial(runs.make, stage="one at a time"), best, ranges, steps) if steps else None

    every = runs.table(*settings.stage_runs(ranges))
    failed, first = every[every["goal"].isna()].drop(columns="goal"), samples[samples["iteration"] == 1]
    if len(failed):
        logging.getLogger(__name__).warning("%d of %d runs failed, and are left out.", len(failed), len(every))
    return Calibration(
        objective=settings.objective,
        best=best,
        best_goal=runs.best.goal,
        best_flow=runs.labelled(runs.best.flow, runs.best.days),
        band=search.band,
        samples=samples,
        ranges=pd.DataFrame(search.ranges, columns=["iteration", "parameter", "low", "high"]),
        iterations=pd.DataFrame(search.summaries),
        sensitivity=t_statistics(first[names], first["goal"]),
        scores=pd.concat(search.scores).sort_index(kind="stable") if score_runs else pd.DataFrame(),
        polish=runs.table("polish").drop(columns="stage"),
        failed=failed,
        bounds=pd.DataFrame(bounds, pd.Index(names, name="parameter"), ["low", "high"]),
        morris=morris,
        sobol=sobol,
        one_at_a_time=singly if settings.one_at_a_time else None,
        effects_alone=None if singly is None else (singly["goal"] - runs.best.goal).abs().groupby("parameter").max(),
        monthly_band=search.monthly_band,
        behavioural=search.behavioural,
        measurement_error=settings.measurement_error_percent / 100,
    )


def sufi2(
    simulate: Simulate,
    observations: Sequence[Observation],
    bounds: Ranges,
    *,
    runs: int = 500,
    iterations: int = 4,
    objective: str = "nse",
    seed: int = 1,
    progress: Progress = silent,
) -> Calibration:
    """Calibrate with SUFI-2 alone: `runs` simulations in each iteration, no polish and no sensitivity indices."""
    try:
        settings = SearchSettings(runs=runs, iterations=iterations, objective=objective, polish=0, morris=0)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(": ".join([*map(str, fault["loc"]), reason(fault)]) + ".") from None
    return calibrate(simulate, observations, bounds, settings, seed=seed, progress=progress)


def _optimise(search: Iterations, ranges: np.ndarray, start: np.ndarray | None, seed: int) -> None:
    """Let an optimiser make all the search's runs."""
    settings, runs = search.settings, search.runs

    def loss(values: np.ndarray) -> np.ndarray:
        return runs.objective.loss(search.make(values))

    if settings.method == "evolution":
        evolve(loss, ranges, search.left, settings.population, seed, start=start)
        return
    cube = UnitCube(ranges)
    weighted = [each.flow.dropna().index for each in runs.observations if each.weight > 0]
    # The errors of neighbouring days are not independent, so each observed month counts as one.
    months = max(pd.DatetimeIndex(dates).to_period("M").nunique() for dates in weighted)
    sample(settings.method, lambda points: loss(cube.values(points)), cube.size, search.left, seed, months)


def _polish(
    runs: Runs,
    ranges: np.ndarray,
    guess: np.ndarray,
    settings: SearchSettings,
    seed: int,
    earlier: Tried | None,
    counted: int,
) -> None:
    """Let the optimiser go on from the search's runs, the guess and `earlier` runs, anywhere in the ranges.

    If those were `counted` runs of the same objective function, only their best is made again.
    """
    if (errors := runs.errors) is None:
        return
    before, samples, generator = len(runs.batches), runs.table("search"), np.random.default_rng(seed)
    values, losses = samples[runs.names].to_numpy(), runs.objective.loss(samples["goal"])
    cube = UnitCube(widen(ranges, values), logarithmic=True)
    tried = Tried.of(cube.points(values), losses, np.vstack(errors), np.arange(len(values)))

    def evaluate(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        goals = runs.make(cube.values(points), "polish", len(runs.batches) - before + 1)
        return runs.objective.loss(goals), errors.pop()

    size = generation_size(settings.polish_runs, settings.population)
    first, head_start = scattered(cube.nearest_points(guess[None])[0], size, generator), 0.0
    if earlier is not None and counted:
        first, head_start = earlier.best(1).points, counted / (counted + settings.polish_runs)
        tried = tried.joined(earlier._replace(families=earlier.families + len(values)))
    elif earlier is not None:
        first = np.vstack([earlier.best(size // 2).points, first])[:size]
    optimise(evaluate, tried, first, settings.polish_runs, size, generator, head_start)
    runs.errors = None


def _check(observations: Sequence[Observation], ranges: Ranges) -> None:
    for name, (low, high) in ranges.items():
        if not -np.inf < low <= high < np.inf:
            raise InputError(f"The range of {name} runs from {low} to {high}.", remedy="Give it as [lowest, highest].")
    if all(low == high for low, high in ranges.values()):
        raise InputError("No parameter is free to change.", remedy="Give at least one a range.")
    weights = [observation.weight for observation in observations]
    if not any(weights) or not all(0 <= weight < np.inf for weight in weights):
        raise InputError("The gauges' weights cannot be used.", remedy="Make none negative and at least one positive.")
