"""A transfer function's coefficients, fitted to a gauge beside its reference."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from suite.precip.undercatch.functions import ByPhase, TransferFunction, WindTemperature

LEAST_EVENT_MM = 0.25
"""Below this the reference's own noise swamps the catch ratio."""

_PULL = 0.02
"""Holds a coefficient at its start where the data says nothing of it, as of rain in a record of snow."""


def refit(pairs: pd.DataFrame, start: TransferFunction) -> TransferFunction:
    """Fit the form of `start` to ``measured``, ``reference``, ``wind`` and ``temperature``, none of them missing.

    Least squares on the catch ratio, with each event weighted by its reference amount so that totals come out right.
    """
    from scipy.optimize import least_squares  # slow to import, and only fitting needs it

    events = pairs.loc[pairs["reference"] >= LEAST_EVENT_MM, ["measured", "reference", "wind", "temperature"]]
    measured, reference, wind, temperature = events.to_numpy().T
    first, bounds, build = _coefficients(start)

    def residuals(values: np.ndarray) -> np.ndarray:
        misfit = (measured - build(values.tolist()).efficiency(wind, temperature) * reference) / np.sqrt(reference)
        return np.concatenate([misfit, _PULL * (values - first) / np.maximum(np.abs(first), 0.01)])

    return build(least_squares(residuals, first, bounds=bounds, x_scale="jac").x.round(5).tolist())


def _coefficients(start: TransferFunction) -> tuple[np.ndarray, tuple, Callable[[list[float]], TransferFunction]]:
    """Return the coefficients in a row, bounds within which catch falls with wind and cold, and the way back."""
    if isinstance(start, WindTemperature):
        return (
            np.array([start.a, start.b, start.c]),
            ([0, 0, -1], [1, 10, 5]),
            lambda values: start.model_copy(update=dict(zip("abc", values, strict=True))),
        )
    return (
        np.array([*start.solid, *start.mixed]),
        (0, 2),
        lambda values: ByPhase.model_validate(dict(start) | {"solid": values[:3], "mixed": values[3:]}),
    )
