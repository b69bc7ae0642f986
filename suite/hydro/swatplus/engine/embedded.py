"""The embedded SWAT+ engine as a `Kernel`."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Any, get_type_hints

import numpy as np
import pandas as pd

from suite.hydro.core.kernel import ReadyBlock, SetUpBlock
from suite.hydro.lanes import LANES
from suite.hydro.lanes.structs import dtype
from suite.hydro.swatplus.engine.kernel import CODE
from suite.hydro.swatplus.engine.model import Balance
from suite.hydro.swatplus.engine.setup.block import Plan, PreparedWeather, prepare_weather, set_up_block
from suite.hydro.swatplus.engine.setup.layout import Layout
from suite.hydro.swatplus.engine.state import Hru, Layer, Plant
from suite.hydro.swatplus.engine.support import check_support, find_release
from suite.hydro.swatplus.inflows import point_inflows
from suite.hydro.swatplus.parameters import Change, changed_inputs, check_parameters, refusals
from suite.hydro.swatplus.project import SwatPlusData
from suite.hydro.swatplus.weather import daily_weather

ENDLESS = "a management schedule goes round without end on one day"


class SwatPlusKernel:
    """See `core.kernel.Kernel`."""

    lanes = wide_lanes = LANES
    balance_terms: Sequence[str] = tuple(get_type_hints(Balance))
    code = CODE

    def __init__(self, project: SwatPlusData) -> None:
        layout = Layout(project, find_release(project))
        check_support(layout)
        self.project, self._plan = project, cache(partial(Plan, layout, point_inflows(project)))
        self._lags_snow = bool((project.inputs["snow.sno"]["tmp_lag"] != 1).any())
        self._plan(self._lags_snow)  # which refuses what the engine lacks
        counts = {Hru: len(layout.hrus), Layer: len(layout.layer_rows), Plant: len(layout.plants)}
        self.block_bytes = 2 * sum(count * dtype(kind).itemsize for kind, count in counts.items())

    def prepare_weather(self, forcing: pd.DataFrame | None) -> PreparedWeather:
        return prepare_weather(daily_weather(self.project, forcing))

    def groups(self, sets: pd.DataFrame) -> Iterable[Sequence[int]]:
        """No parameter changes the number of layers or plants, so any sets may share a block."""
        return [range(len(sets))]

    def set_up(self, names: pd.Index) -> SetUpBlock:
        return partial(self._set_up_block, check_parameters(self.project, names))

    def _set_up_block(
        self, changes: list[Change], weather: PreparedWeather, reaches: list[int], balance: bool, sets: pd.DataFrame
    ) -> ReadyBlock:
        edits, adjustments = changed_inputs(self.project, changes, sets)
        plan = self._plan(self._lags_snow or any(each.name == "snomelt_lag" for each in adjustments))
        block = set_up_block(plan, weather, edits, adjustments, reaches, balance)

        def faults() -> list[tuple[Any, str]]:
            refused = [(lane, error.problem) for lane, error in refusals(changes, sets).items()]
            return [(block.model["is_stuck"][0].view(np.int32) != 0, ENDLESS), *refused]

        return ReadyBlock(block, lambda: self.project.hrus, faults)
