"""SWAT2012's embedded engine as a `Kernel`."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import get_type_hints

import numpy as np
import pandas as pd

from suite.hydro.core.kernel import ReadyBlock, SetUpBlock
from suite.hydro.lanes import LANES, WIDE_LANES, lane_count
from suite.hydro.lanes.structs import dtype
from suite.hydro.lanes.target import suits_wide_blocks
from suite.hydro.swat2012.engine.kernel import CODE, EXTENDED_CODE
from suite.hydro.swat2012.engine.model import Balance
from suite.hydro.swat2012.engine.setup.block import BasinTables, set_up_block, set_up_tables
from suite.hydro.swat2012.engine.setup.crops import alternates_with_water
from suite.hydro.swat2012.engine.setup.division import divide
from suite.hydro.swat2012.engine.setup.layering import Profiles
from suite.hydro.swat2012.engine.setup.shared import is_shared, with_shared_edits
from suite.hydro.swat2012.engine.setup.subbasins import PreparedWeather, set_up_weather
from suite.hydro.swat2012.engine.setup.values import Array, Values, is_defined_at_zero
from suite.hydro.swat2012.engine.state import Hru, Layer
from suite.hydro.swat2012.engine.support.checks import check_brought_in, check_support
from suite.hydro.swat2012.parameters import NO_THICKNESS, Edit, apply_edits, check_parameters, misread_layers
from suite.hydro.swat2012.project import Swat2012Data, has_septic_system


class Swat2012Kernel:
    """See `core.kernel.Kernel`."""

    lanes = LANES
    balance_terms: Sequence[str] = tuple(get_type_hints(Balance))

    def __init__(self, project: Swat2012Data) -> None:
        check_support(project)
        layers = Profiles.of(Values(project, {})).counts
        is_extended = project.inputs["bsn"].one("CSWAT") or has_septic_system(project.inputs["sep"]).any()
        self.code = EXTENDED_CODE if is_extended else CODE
        self._sets_run_alone = any(
            alternates_with_water(project, hru) and any(each.heat_fraction > 0 for each in operations)
            for hru, operations in enumerate(project.schedules)
        )
        self.project, self.wide_lanes = project, WIDE_LANES if suits_wide_blocks() else LANES
        self._edits = cache(partial(check_parameters, project))  # a calibration comes back with the same names
        self._tables_by_width: dict[int, BasinTables] = {}
        self.block_bytes = len(layers) * dtype(Hru).itemsize + int(layers.sum()) * dtype(Layer).itemsize

    def _tables(self) -> BasinTables:
        if lane_count.get() not in self._tables_by_width:
            # Blocks point into them, so a thread that comes second must not replace them.
            self._tables_by_width.setdefault(lane_count.get(), set_up_tables(self.project))
        return self._tables_by_width[lane_count.get()]

    def prepare_weather(self, forcing: pd.DataFrame | None) -> PreparedWeather:
        return set_up_weather(self.project, forcing)

    def groups(self, sets: pd.DataFrame) -> Iterable[Sequence[int]]:
        """Lanes share their number of soil layers, which SOL_Z can change, and the inputs that `is_shared` names.

        They also share whether an HRU is open water, so sets run alone where heat units decide when it becomes that.
        """
        if self._sets_run_alone:
            return [[row] for row in range(len(sets))]
        edits = self._edits(tuple(sets.columns))
        depth_edits = [edit for edit in edits if edit.name == "SOL_Z"]
        shared = sets[[edit.column for edit in edits if is_shared(self.project, edit)]].to_numpy(float)
        if not depth_edits and not shared.size:
            return [range(len(sets))]
        groups: dict[bytes, list[int]] = {}
        for row in range(len(sets)):
            key = shared[row].tobytes()
            if depth_edits:
                changed = apply_edits(self.project, depth_edits, sets.iloc[[row]])
                key += Profiles.of(Values(self.project, changed)).layering
            groups.setdefault(key, []).append(row)
        return groups.values()

    def set_up(self, names: pd.Index) -> SetUpBlock:
        edits = self._edits(tuple(names))
        check_brought_in(self.project, {edit.parameter.name for edit in edits})
        self._tables()  # which refuses a faulty schedule or record
        return partial(self._set_up_block, edits)

    def _set_up_block(
        self,
        edits: list[Edit],
        weather: PreparedWeather,
        reaches: list[int],
        balance: bool,
        sets: pd.DataFrame,
    ) -> ReadyBlock | str:
        project = self.project
        if shared := [edit for edit in edits if is_shared(project, edit)]:
            edits = [edit for edit in edits if not is_shared(project, edit)]
            project = with_shared_edits(project, shared, sets.iloc[:1])
            weather = set_up_weather(project, weather.forcing)
        values = Values(project, apply_edits(project, edits, sets), edits)
        if misread_layers(self.project, values["sol", "SOL_Z"][..., 0]).any():
            return NO_THICKNESS
        block = set_up_block(values, self._tables(), weather, reaches, balance)
        size = np.minimum(values["rte", "CH_W2"], values["rte", "CH_D"]).min(axis=0)
        loses_bare_bands = project.banded.any() & ~is_defined_at_zero(project, block.model["snow_cover_shape_1"][0])
        faults = [  # the first is a view, which the run fills in
            (block.model["rests_on_rounding"][0], "a rounding error decides whether SWAT's emptied aquifer is endless"),
            (np.broadcast_to(size <= 0, len(sets)), "a channel has no width or no depth"),
            (loses_bare_bands, "with SNO50COV at or just above 0.95, SWAT's snow melt is NaN"),
            (_loses_drains(block.hrus), "with ITDRN 1 and DDRAIN at or below DEP_IMP, SWAT's tile flow is NaN"),
            (block.lost_a_curve, "a plant's leaf or nutrient curve cannot pass through its points"),
        ]
        return ReadyBlock(
            block,
            lambda: self.project.hrus.assign(area_km2=block.hrus["hectares"] / 100),
            lambda: [(lanes != 0, why) for lanes, why in faults],
            partial(divide, block),
        )


def _loses_drains(hrus: Array) -> Array:
    """Mark the lanes in which a drain's equivalent depth needs the logarithm of a height that is not positive."""
    return np.asarray(((hrus["tile_depth"] > 0) & np.isnan(hrus["drains"]["equivalent_depth"])).any(axis=0))
