"""Which parameters matter."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from suite.calibration.settings import Ranges

GoalsAt = Callable[[np.ndarray], np.ndarray]
"""Gives the goal at each (run, parameter) point of the unit cube, and NaN for a run that fails."""


def t_statistics(sets: pd.DataFrame, goals: pd.Series) -> pd.DataFrame:
    """Regress the goal on all parameters at once, and return each one's ``t_stat`` and two-sided ``p_value``.

    Rows are indexed by ``parameter``, the most sensitive first. Failed runs (NaN) and fixed parameters are left out.
    With too few runs to leave a degree of freedom, the values are NaN.
    """
    scored = goals.dropna()
    varied = sets.loc[scored.index, sets.nunique() > 1]
    freedom = len(scored) - varied.shape[1] - 1
    statistic = np.full(varied.shape[1], np.nan)
    if freedom > 0:
        # Centring stands for the intercept, and scaling keeps GWQMN and CH_N2 comparable in rounding.
        design, response = ((varied - varied.mean()) / varied.std()).to_numpy(), (scored - scored.mean()).to_numpy()
        inverse = np.linalg.pinv(design.T @ design)
        slopes = inverse @ (design.T @ response)
        variance = np.sum((response - design @ slopes) ** 2) / freedom
        with np.errstate(all="ignore"):
            statistic = slopes / np.sqrt(variance * np.diag(inverse))
    table = pd.DataFrame({"t_stat": statistic, "p_value": 2 * stdtr(freedom, -np.abs(statistic))}, varied.columns)
    return table.rename_axis("parameter").sort_values("t_stat", key=np.abs, ascending=False, kind="stable")


def morris_indices(goals_at: GoalsAt, names: Sequence[str], trajectories: int, seed: int) -> pd.DataFrame:
    """Screen the parameters by their elementary effects on the goal, each for a change across its whole range.

    Returns ``mu_star``, ``sigma``, ``mu`` and the 95% half-width ``mu_star_conf``, the most sensitive first.
    The half-width is Student's. SALib is not used, because importing it takes a tenth of a small calibration's time.
    """
    # A trajectory starts on a grid of four levels, and moves each parameter in its turn by two (Morris, 1991).
    generator = np.random.default_rng(seed)
    levels = generator.integers(4, size=(trajectories, len(names)))
    starts, ends = levels / 3, (levels + 2) % 4 / 3
    turns = generator.permuted(np.broadcast_to(np.arange(len(names)), levels.shape), axis=1)
    has_moved = turns[:, None] < np.arange(len(names) + 1)[:, None]
    goals = goals_at(np.where(has_moved, ends[:, None], starts[:, None]).reshape(-1, len(names)))
    goals = goals.reshape(trajectories, -1)
    effects = np.take_along_axis(np.diff(goals), turns, axis=1) / (ends - starts)
    kept = pd.DataFrame(effects, columns=names)[_whole_groups(goals, "Morris trajectories")]
    half_width = stdtrit(len(kept) - 1, 0.975) * kept.abs().sem()
    return _table(
        {"mu_star": kept.abs().mean(), "sigma": kept.std(), "mu": kept.mean(), "mu_star_conf": half_width},
        names,
        "mu_star",
    )


def sobol_indices(goals_at: GoalsAt, names: Sequence[str], samples: int, seed: int) -> pd.DataFrame:
    """Share the goal's variance among the parameters: each alone (``first_order``) and with others (``total``).

    The columns that end in ``_conf`` are 95% half-widths. The most sensitive parameter comes first.
    """
    from SALib.analyze.sobol import analyze
    from SALib.sample.sobol import sample

    problem = {"num_vars": len(names), "names": list(names), "bounds": [[0.0, 1.0]] * len(names)}
    goals = goals_at(sample(problem, samples, calc_second_order=False, seed=seed)).reshape(samples, -1)
    goals = goals[_whole_groups(goals, "Sobol samples")].ravel()
    indices = analyze(problem, goals, calc_second_order=False, seed=seed) if len(goals) and np.ptp(goals) else {}
    columns = {"first_order": "S1", "total": "ST", "first_order_conf": "S1_conf", "total_conf": "ST_conf"}
    return _table({column: indices.get(key, np.nan) for column, key in columns.items()}, names, "total")


def one_at_a_time(goals_of: GoalsAt, best: pd.Series, ranges: Ranges, steps: int) -> pd.DataFrame:
    """Return the ``goal`` at evenly spaced ``value``s of each free ``parameter``, with the others at their best.

    `goals_of` takes (run, parameter) values.
    """
    tried = [
        (name, value) for name, (low, high) in ranges.items() if low < high for value in np.linspace(low, high, steps)
    ]
    table = pd.DataFrame(tried, columns=["parameter", "value"]).set_index("parameter")
    return table.assign(goal=goals_of(np.array([best.mask(best.index == name, value) for name, value in tried])))


def _whole_groups(goals: np.ndarray, what: str) -> np.ndarray:
    """Mark the groups (group, run) in which no run failed, if there are two: one NaN would spoil every index."""
    whole = np.isfinite(goals).all(axis=1)
    if not whole.all():
        message = "%d of the %d %s hold a failed run, and are left out of the indices."
        logging.getLogger(__name__).warning(message, len(goals) - whole.sum(), len(goals), what)
    return whole & (whole.sum() >= 2)


def _table(indices: dict[str, Any], names: Sequence[str], by: str) -> pd.DataFrame:
    return pd.DataFrame(indices, pd.Index(names, name="parameter")).sort_values(by, ascending=False, kind="stable")
