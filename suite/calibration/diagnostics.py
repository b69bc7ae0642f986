"""What a hydrologist should know before trusting the best set."""

import numpy as np
import pandas as pd

from suite.calibration.objectives import objective_named
from suite.calibration.search import Calibration
from suite.calibration.settings import Ranges
from suite.scores import is_on_bound

LEAST_ROOM = 0.02
"""A range that ends within this share of its width from a physical limit cannot usefully be widened."""
NO_EFFECT = 0.001
"""A parameter has no effect if it moves the goal by less than this share of what the strongest one does."""
NO_GAIN = 0.01
"""Nor may it move the goal by more than this share of the best run's misfit: the strongest may only ruin the fit."""
NEARLY_AS_WELL, LEAST_MARGIN = 0.1, 0.01
"""A set fits nearly as well if it is at most a tenth farther from a perfect fit, or within 0.01 of an efficiency."""


def without_effect(result: Calibration) -> list[str]:
    """Name the parameters that the Morris screening, or else the Sobol indices, show to do next to nothing."""
    if result.morris is not None:
        effects = result.morris["mu_star"]
    elif result.sobol is not None:
        effects = result.sobol["total"] ** 0.5 * result.samples.query("iteration == 1")["goal"].std()
    else:
        return []
    misfit = float(objective_named(result.objective).loss(result.best_goal))
    is_idle = (effects < NO_EFFECT * effects.max()) & (effects <= NO_GAIN * misfit)
    if result.effects_alone is not None:  # a short screening can miss what acts only near the best set
        is_idle &= result.effects_alone[effects.index] <= NO_GAIN * misfit
    return effects.index[is_idle].tolist()


def on_bounds(result: Calibration) -> dict[str, str]:
    """Say which best values sit on the ``lower`` or ``upper`` end of their range."""
    low, high = result.bounds.to_numpy().T
    at_ends = [is_on_bound(result.best, end, high - low) for end in (low, high)]
    sides = np.select(at_ends, ["lower", "upper"], "").tolist()
    return {name: side for name, side in zip(result.best.index, sides, strict=True) if side}


def spread(result: Calibration) -> pd.DataFrame:
    """Return ``near_low`` and ``near_high`` by ``parameter``: its span in the ``near_runs`` that fit nearly as well."""
    objective, runs = objective_named(result.objective), pd.concat([result.samples, result.polish])
    misfit = float(objective.loss(result.best_goal))
    margin = max(NEARLY_AS_WELL * misfit, LEAST_MARGIN if objective.maximise else 0)
    near = runs.loc[objective.loss(runs["goal"]) <= misfit + margin, result.best.index]
    return pd.DataFrame({"near_low": near.min(), "near_high": near.max(), "near_runs": len(near)}).rename_axis(
        "parameter"
    )


def diagnose(result: Calibration, limits: Ranges | None = None) -> pd.DataFrame:
    """Return ``kind`` (``bound`` or ``no effect``), ``subject`` and ``message``, one row a finding.

    `limits` holds the physical ends of any of the parameters, past which no range should be widened.
    """
    idle, rows = without_effect(result), []
    for name, side in on_bounds(result).items():
        if name not in idle:
            low, high = result.bounds.loc[name]
            least, most = (limits or {}).get(name, (-np.inf, np.inf))
            room = low - least if side == "lower" else most - high
            advice = (
                "Widen the range if that is physical; if not, it may be making up for another error."
                if room > LEAST_ROOM * (high - low)
                else "That is its physical limit, so it may be making up for another error."
            )
            message = (
                f"The best value of {name}, {result.best[name]:.4g}, is at the {side} end of its range, {low:g} to "
                f"{high:g}. {advice}"
            )
            rows.append(("bound", name, message))
    for name in idle:
        message = f"{name} has next to no effect on the goal, so its best value is arbitrary. Fix it or leave it out."
        rows.append(("no effect", name, message))
    return pd.DataFrame(rows, columns=["kind", "subject", "message"])
