"""The seam between SWAT and everything else: parameter sets in, blocks of flow out."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import pandas as pd
import xarray as xr

OK = "ok"


class Simulator(Protocol):
    """Runs one project, over that project's period."""

    name: str

    def simulate(
        self,
        forcing: pd.DataFrame | None = None,
        parameter_sets: pd.DataFrame | None = None,
        reaches: Sequence[int] | None = None,
        balance: bool = False,
    ) -> Iterator[xr.Dataset]:
        """Yield blocks of results as they finish, in any order.

        Args:
            forcing: Rain [mm], days by subbasin numbers, with no gap in the period. By default the project's own.
            parameter_sets: One row a set, one column a SWAT-CUP-style name. By default one set, ``base``, unchanged.
            reaches: Reach numbers. By default the outlet.
            balance: Whether to add the basin's water balance.

        Yields:
            ``flow`` (set, time, reach) in m³/s, and ``status`` (set): ``"ok"``, or why the set failed, in which case
            its flow is NaN. On request also ``balance`` (set, time, term), in mm a day over the basin.
        """
        ...


def collect(blocks: Iterable[xr.Dataset], order: Sequence[object] | pd.Index | None = None) -> xr.Dataset:
    """Join blocks into one dataset, with the sets in the given order."""
    whole = xr.concat(list(blocks), "set")
    return whole if order is None else whole.sel(set=list(order))
