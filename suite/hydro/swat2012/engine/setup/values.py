"""A project's inputs as a block of parameter sets changes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.hydro.swat2012.parameters import Edit
from suite.hydro.swat2012.project import Swat2012Data

Array = NDArray[Any]


@dataclass(frozen=True)
class Values:
    """``values["gw", "ALPHA_BF"]`` has a last axis for the lanes, of length 1 where the sets leave it alone."""

    project: Swat2012Data
    changed: dict[tuple[str, str], Array]
    edits: Sequence[Edit] = ()

    def __getitem__(self, key: tuple[str, str]) -> Array:
        return self.changed[key] if key in self.changed else self.project.inputs[key[0]][key[1]][..., None]

    def positive(self, kind: str, name: str, default: Any) -> Array:
        """Return an input for which zero or less means a default."""
        return positive(self[kind, name], default)

    def of_hru(self, name: str, default: float) -> Array:
        """Return an input that an HRU inherits from the basin unless it has its own."""
        basin, old = self.positive("bsn", "R2ADJ_BSN" if name == "R2ADJ" else name, default), self.project.behaviours
        if {"SURLAG": old.surlag_from_basin_only, "R2ADJ": old.surlag_from_basin_only}.get(
            name, old.nutrient_rates_from_basin_only
        ):
            return np.repeat(basin, len(self.project.hru_subbasin), axis=0)
        return self.positive("hru", name, basin)


def positive(value: Any, default: Any) -> Array:
    """Replace zero and less."""
    return np.where(value > 0, value, default)


def fill(structs: Array, **fields: Any) -> None:
    """Set fields of every struct."""
    for name, value in fields.items():
        structs[name] = value


def is_defined_at_zero(project: Swat2012Data, shape_1: Array) -> Array:
    """Say whether SWAT can compute an `s_curve` at 0. Where its exponential underflows, that is 0 / 0."""
    return np.asarray(np.isfinite(shape_1) & (shape_1 > (-87 if project.behaviours.single_precision else -708)))
