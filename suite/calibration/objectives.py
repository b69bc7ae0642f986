"""What a calibration aims at. Each objective knows its own direction, so nobody flips a sign."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import hydroeval
import numpy as np
import pandas as pd
import xarray as xr

from suite.errors import InputError

_RUNS_AT_ONCE = 64  # keeps the temporaries in the processor's cache


@dataclass(frozen=True)
class Observation:
    """Gauged flow [m³/s] by date, with gaps absent or NaN, and its weight among the gauges."""

    reach: int
    flow: pd.Series
    weight: float = 1.0


@dataclass(frozen=True)
class Objective:
    """``score`` takes simulated flow (day, run) and observed flow (day, 1), and gives one value a run."""

    score: Callable[[np.ndarray, np.ndarray], np.ndarray]
    maximise: bool

    def ranked(self, goals: pd.Series) -> pd.Index:
        """Return the runs' labels, the best first. Failed runs (NaN) have no rank."""
        return goals.dropna().sort_values(ascending=not self.maximise, kind="stable").index


def _log_nse(simulated: np.ndarray, observed: np.ndarray) -> np.ndarray:
    offset = observed.mean() / 100
    return hydroeval.nse(np.log(simulated + offset), np.log(observed + offset))


OBJECTIVES = {
    "nse": Objective(hydroeval.nse, maximise=True),
    "log-nse": Objective(_log_nse, maximise=True),
    "kge": Objective(lambda simulated, observed: hydroeval.kge(simulated, observed)[0], maximise=True),
    "r2": Objective(lambda simulated, observed: hydroeval.kge(simulated, observed)[1] ** 2, maximise=True),
    "rmse": Objective(hydroeval.rmse, maximise=False),
    # Absolute at each gauge, or too much flow at one would cancel too little at another.
    "pbias": Objective(lambda simulated, observed: np.abs(hydroeval.pbias(simulated, observed)), maximise=False),
}


def goals(flow: xr.DataArray, observations: Sequence[Observation], objective: Objective) -> np.ndarray:
    """Return each run's weighted mean score over the gauges, from flow (set, time, reach).

    A run has failed, and gets NaN, if any of its flow is not finite, if it is dry on every observed day,
    or if its score is undefined.
    """
    weighted = [observation for observation in observations if observation.weight > 0]
    total, flowing = np.zeros(flow.sizes["set"]), np.zeros(flow.sizes["set"], bool)
    for observation in weighted:
        days, observed = _on_simulated_days(observation, flow.indexes["time"])
        at_reach = flow.sel(reach=observation.reach).to_numpy()
        for start in range(0, len(total), _RUNS_AT_ONCE):
            runs = slice(start, start + _RUNS_AT_ONCE)
            simulated = at_reach[runs].take(days, axis=1).astype(float).T
            flowing[runs] |= simulated.any(axis=0)
            with np.errstate(all="ignore"):
                total[runs] += observation.weight * objective.score(simulated, observed[:, None])
    succeeded = flowing & np.isfinite(total) & np.isfinite(flow.to_numpy()).all(axis=(1, 2))
    return np.where(succeeded, total / sum(observation.weight for observation in weighted), np.nan)


def _on_simulated_days(observation: Observation, simulated_days: pd.Index) -> tuple[np.ndarray, np.ndarray]:
    """Return the positions of the observed days among the simulated ones, and the flow observed on them."""
    observed = observation.flow.reindex(simulated_days).to_numpy(float)
    days = np.flatnonzero(np.isfinite(observed))
    if len(np.unique(observed[days])) < 2:
        raise InputError(
            f"The flow observed at reach {observation.reach} is missing or constant on the days to calibrate.",
            remedy="Check the calibration period against the discharge table.",
        )
    return days, observed[days]
