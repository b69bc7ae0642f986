"""The values that calibration.cal can change, under its names, and the changes as SWAT+ makes them.

A value is an array by object and lane. It has a single column if all lanes agree. Like SWAT+ we work in single
precision, since the files' values often lie right at a threshold.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.equations.curves import response
from suite.hydro.equations.erosion import topographic_factor
from suite.hydro.swatplus.engine.setup.layout import SOIL_GROUPS, Layout, Positions, named
from suite.hydro.swatplus.project import AQUIFER, CHANNEL, HRU, RESERVOIR
from suite.hydro.swatplus.txtinout.calibration import Adjustment

Numbers = NDArray[np.floating[Any]]
Edits = Mapping[tuple[str, str], Numbers]

_OBJECTS = {"hru": HRU, "sol": HRU, "lyr": HRU, "aqu": AQUIFER, "rte": CHANNEL, "sdc": CHANNEL, "res": RESERVOIR}
_OF_LAYERS = {"bd": "bd", "awc": "awc", "k": "soil_k", "clay": "clay", "rock": "rock", "alb": "alb", "usle_k": "usle_k"}
_BASIN_DEFAULTS = {
    **{"surq_lag": 4, "adj_pkrt_sed": 1, "orgn_min": 0.0003, "n_uptake": 20, "p_uptake": 20, "n_perc": 0.1},
    **{"p_perc": 10, "p_soil": 175, "p_avail": 0.4, "rsd_decomp": 0.05, "msk_co1": 0.75, "msk_co2": 0.25},
    **{"msk_x": 0.2, "nperco_lchtile": 0.5, "evap_adj": 0.6, "denit_exp": 1.4, "denit_frac": 1.3},
    **{"cn_froz": 0.000862, "n_fix_max": 20, "rsd_decay": 0.01, "rsd_cover": 0.75},
}


def positive_or(values: Any, default: Any, least: float = 0.0) -> Any:
    return np.where(values > least, values, default)


def in_single_precision(function: np.ufunc, values: Numbers) -> Numbers:
    """Round a function as SWAT+ does. In NumPy's own float32 the last digit depends on the processor."""
    return np.asarray(function(values.astype(float)), np.float32)


class Parameters(dict[str, Numbers]):
    """Starts with the files' values. ``before`` keeps those, since SWAT+ derives some things before it changes any."""

    def __init__(self, layout: Layout, edits: Edits) -> None:
        super().__init__()
        self.layout, self._edits = layout, edits
        self._read_basin()
        self._read_hrus()
        self._read_soils()
        self._read_network()
        self.before = dict(self)

    def column(self, file: str, name: str, rows: Any, absent: float = 0.0) -> Numbers:
        """Return a file's values in some rows, with the sets' edits. The row -1 gives ``absent``."""
        values = self._edits.get((file, name))
        if values is None:
            values = self.layout.inputs[file][name].to_numpy(float)[:, None]
        return np.concatenate([values, np.full((1, values.shape[1]), absent)], dtype=np.float32)[rows]

    def basin(self, name: str) -> Numbers:
        value = self.column("parameters.bsn", name, [0])
        return np.where(value < 1e-6, _BASIN_DEFAULTS[name], value) if name in _BASIN_DEFAULTS else value

    def _read(self, file: str, rows: Any, **columns: str) -> None:
        self.update({name: self.column(file, column, rows) for name, column in columns.items()})

    def _read_basin(self) -> None:
        own = {"surlag": "surq_lag", "prf": "adj_pkrt_sed", "evrch": "evap_adj", "cdn": "denit_exp"}
        own |= {"sdnco": "denit_frac", "n_updis": "n_uptake", "rsd_covco": "rsd_cover"}
        self.update({name: self.basin(column) for name, column in (own | {"plaps": "plaps", "tlaps": "tlaps"}).items()})
        copied = {"cmn": "orgn_min", "nperco": "n_perc", "pperco": "p_perc", "phoskd": "p_soil", "psp": "p_avail"}
        for name, column in (copied | {"nperco_lchtile": "nperco_lchtile"}).items():
            self[name] = self.basin(column)
            self[f"{name}_h"] = np.repeat(self[name], len(self.layout.hrus), axis=0)

    def _read_hrus(self) -> None:
        layout = self.layout
        self._read("hydrology.hyd", layout.hydrology, canmx="can_max", biomix="bio_mix", petco="pet_co")
        self._read("hydrology.hyd", layout.hydrology, erorgn="orgn_enrich", erorgp="orgp_enrich")
        same = ("esco", "epco", "cn3_swf", "perco", "latq_co", "lat_ttime")
        self._read("hydrology.hyd", layout.hydrology, **dict(zip(same, same, strict=True)))
        self._read("topography.hyd", layout.topography, slope="slp", slope_len="slp_len", lat_len="lat_len")
        self._read("snow.sno", layout.snow, snofall_tmp="fall_tmp", snomelt_tmp="melt_tmp", snomelt_lag="tmp_lag")
        self._read("snow.sno", layout.snow, snomelt_max="melt_max", snomelt_min="melt_min")
        self._read("tiledrain.str", layout.drains, tile_dep="dp", tile_dtime="t_fc", tile_lag="lag")
        self._read("tiledrain.str", layout.drains, tile_rad="rad", tile_dist="dist", tile_drain="drain")
        self["elev"] = layout.hrus["elev"].to_numpy(float)[:, None]
        self["lat_len"] = positive_or(self["lat_len"], 50, 1e-6)
        factor = self["petco"]  # older projects hold Hargreaves's coefficient here
        self["petco"] = np.where(factor < 1e-6, 1, np.where(factor < 0.01, factor / 0.0023, factor))
        drained = layout.drains[:, None] >= 0
        self["cn3_swf"], self["perco"] = np.where(drained, 0.95, self["cn3_swf"]), np.where(drained, 0.1, self["perco"])
        self["tile_hours"], self["tile_was_timed"] = self["tile_lag"], np.zeros((len(layout.hrus), 1))
        self["usle_p"], self["cn2"] = self.support_practice(layout.uses), self.curve_numbers(layout.uses)

    def support_practice(self, uses: pd.DataFrame) -> Numbers:
        rows = named(uses["cons_prac"], self.layout.inputs["cons_practice.lum"])
        return self.column("cons_practice.lum", "usle_p", rows, 1)

    def curve_numbers(self, uses: pd.DataFrame) -> Numbers:
        rows, found = named(uses["cn2"], self.layout.inputs["cntable.lum"]), np.zeros((len(uses), 1))
        for group, default in zip(SOIL_GROUPS, (30, 55, 70, 77), strict=True):
            numbers = self.column("cntable.lum", f"cn_{group.lower()}", rows, default)
            found = np.where(self.layout.soil_group[uses["hru"], None] == group, numbers, found)
        return found

    def _read_soils(self) -> None:
        layout, layers = self.layout, self.layout.inputs.soil_layers
        for name, column in (_OF_LAYERS | {"cal": "caco3"}).items():
            self[name] = layers[column].to_numpy(np.float32)[layout.layer_rows, None]
        self["z"] = layout.layer_bottoms[:, None].astype(np.float32)
        usual = np.select([layout.soil_group == group for group in SOIL_GROUPS], [50, 20, 5, 2], 10)
        self["k"] = positive_or(self["k"], usual[layout.hru_of_layer, None].astype(np.float32))
        self["bd"] = positive_or(self["bd"], 1.3, 1e-6).clip(max=2)
        self["rock"], self["cal"] = self["rock"].clip(max=98), positive_or(self["cal"], 2.8, 1e-6)
        self._limit_available_water()
        excluded = self.column("soils.sol", "anion_excl", layout.soil)
        self["anion_excl"] = np.where(excluded >= 1, 0.99, positive_or(excluded, 0.5, 1e-6))
        self["topographic_factor"] = topographic_factor(self["slope_len"], self["slope"])
        self["erodibility"] = self._erodibility()
        # From here on lat_ttime is no longer in days, but the share of the store that leaves in one.
        days = np.maximum(10.4 * self["lat_len"] / np.maximum.reduceat(self["k"], layout.top_layer), 1)
        self["lat_ttime"] = response(1 / positive_or(self["lat_ttime"], days))
        self["soil_was_changed"] = np.zeros((len(layout.hrus), 1))
        self["crk"] = self["crack_share"] = self.column("soils.sol", "perc_crk", layout.soil)

    def _limit_available_water(self) -> None:
        self["awc"] = positive_or(self["awc"], 0.005, 1e-6).clip(max=0.8)

    def _erodibility(self) -> Numbers:
        return self.soil_erodibility() * self["usle_p"] * self["topographic_factor"]

    def soil_erodibility(self) -> Numbers:
        """Return the factors of MUSLE that each HRU's topsoil gives."""
        top = self.layout.top_layer
        return np.asarray(11.8 * np.exp(-0.053 * self["rock"][top]) * self["usle_k"][top])

    def _read_network(self) -> None:
        layout = self.layout
        self._read("hyd-sed-lte.cha", layout.channel_rows, chw="wd", chl="len", chk="k", chd="dp", chs="slp")
        self._read("hyd-sed-lte.cha", layout.channel_rows, chn="mann", chss="side_slp", cherod="erod_fact", d50="d50")
        self["chs"], self["chn"] = np.where(self["chs"] < 1e-9, 1e-6, self["chs"]), self["chn"].clip(min=0.05)
        too_narrow = self["chw"] <= 2 * self["chd"] * self["chss"]  # its bottom then gets half of its width
        self["chss"] = np.where(too_narrow, self["chw"] / (4 * self["chd"]), self["chss"])
        rows = layout.aquifer_rows
        self._read("aquifer.aqu", rows, dep_bot="dep_bot", dep_wt="dep_wt", bf_max="bf_max", alpha="alpha_bf")
        self._read("aquifer.aqu", rows, revap_co="revap", deep_seep="rchg_dp", sp_yld="spec_yld")
        self._read("aquifer.aqu", rows, flo_min="flo_min", revap_min="revap_min")
        self["aquifer_storage"] = self._aquifer_storage()
        self._read("hydrology.res", layout.reservoir_rows, pvol="vol_ps", evol="vol_es", k_res="k", evrsv="evap_co")
        principal = positive_or(self["pvol"], np.where(self["pvol"] + self["evol"] > 0, 0.9 * self["evol"], 60_000))
        self["pvol"], self["evol"] = 1e4 * principal, 1e4 * positive_or(self["evol"], 1.11 * principal)
        self["evrsv"] = positive_or(self["evrsv"], 0.6)
        self["vol"] = self["pvol"] * layout.reservoir_filling[:, None]

    def _aquifer_storage(self) -> Numbers:
        return 1000 * (self["dep_bot"] - self["dep_wt"]) * self["sp_yld"]

    def adjust(self, adjustments: Sequence[Adjustment]) -> None:
        """Make the changes in order. Those of other names leave flow as it is."""
        for adjustment in adjustments:
            name, chosen = adjustment.name, selected(self.layout, adjustment)
            if adjustment.object_type == "plt":
                self._adjust_plants(adjustment, chosen)
            elif adjustment.object_type == "sol" and name in self:
                first, last = adjustment.selectors[:2]
                for layer in range(max(first, 1), (last if last > 0 else self.layout.layer_counts.max()) + 1):
                    hrus = chosen[self.layout.layer_counts[chosen] >= layer]
                    is_layered = name in _OF_LAYERS or name in ("z", "cal")
                    self._change(name, self.layout.top_layer[hrus] + layer - 1 if is_layered else hrus, adjustment)
                self._follow(name, chosen, adjustment)
            elif name == "tile_latk":
                self._change("tile_lag", chosen, adjustment)
            elif name in self and adjustment.object_type in (*_OBJECTS, "bsn"):
                chosen = chosen[chosen < len(self[name])]
                if name in ("perco", "cn3_swf"):
                    chosen = chosen[self.layout.drains[chosen] < 0]
                self._change(name, chosen, adjustment)
                self._follow(name, chosen, adjustment)

    def _follow(self, name: str, chosen: Positions, adjustment: Adjustment) -> None:
        """Derive again the few things that SWAT+ does after a change."""
        if name == "lat_ttime":
            self._put(name, chosen, adjustment, response(1 / self[name][chosen]))
        elif name == "tile_dtime":
            self._put("tile_hours", chosen, adjustment, self["tile_lag"][chosen])
            self._put("tile_was_timed", chosen, adjustment, np.ones((1, 1)))
        elif f"{name}_h" in self and self.layout.release.older_residue:  # later releases have copied it to the HRUs
            self._put(f"{name}_h", np.arange(len(self.layout.hrus)), adjustment, self[name])
        elif name == "sp_yld":
            self._put("aquifer_storage", chosen, adjustment, self._aquifer_storage()[chosen])
        elif name in ("usle_k", "rock"):
            self._put("erodibility", chosen, adjustment, self._erodibility()[chosen])
        elif name in ("awc", "bd", "z", "clay"):
            self._limit_available_water()
            self._put("crack_share", chosen, adjustment, self["crk"][chosen])
            self._put("soil_was_changed", chosen, adjustment, np.ones((1, 1)))

    def _adjust_plants(self, adjustment: Adjustment, hrus: Positions) -> None:
        """A change needs a condition that names the plant. As a plant parameter, epco changes lai_pot in all."""
        plants = self.layout.plants
        inside = plants["period"].isin(hrus).to_numpy()
        if adjustment.name == "epco":
            self._change("lai_pot", np.flatnonzero(inside), adjustment)
        elif adjustment.name in ("phu_mat", "lai_pot", "harv_idx"):
            for _, target in adjustment.conditions:
                self._change(adjustment.name, np.flatnonzero(inside & (plants["plt_name"] == target)), adjustment)

    def _change(self, name: str, rows: Positions, adjustment: Adjustment) -> None:
        self._put(name, rows, adjustment, changed(self[name][rows], adjustment))

    def _put(self, name: str, rows: Positions, adjustment: Adjustment, new: Numbers) -> None:
        new = np.where(np.isnan(adjustment.values), self[name][rows], new)
        self[name] = np.repeat(self[name], new.shape[1] // self[name].shape[1], axis=1)
        self[name][rows] = new


def factor_and_addend(change_type: str, value: Any) -> tuple[Any, Any]:
    """Return a change as a line. An unknown type gives 0."""
    lines = {"absval": (0, value), "abschg": (1, value), "pctchg": (1 + value / 100, 0), "relchg": (1 + value, 0)}
    return lines.get(change_type, (0, 0))


def changed(old: Numbers, adjustment: Adjustment) -> Numbers:
    """Return the values after a change, within the limits of cal_parms.cal."""
    value = adjustment.values.astype(np.float32)
    factor, added = factor_and_addend(adjustment.change_type, value)
    low, high = adjustment.limits
    return np.where(np.isnan(value), old, np.minimum(np.maximum(old * factor + added, low), high))


def selected(layout: Layout, adjustment: Adjustment) -> Positions:
    """Return the positions of the objects that a change applies to."""
    kind, hru_count = adjustment.object_type, len(layout.hrus)
    if kind == "plt":  # SWAT+ takes as many HRUs as plants.plt has rows
        count, by_default = hru_count, len(layout.inputs["plants.plt"])
    elif kind == "rdt":
        count = by_default = len(layout.inputs.decision_tables("res_rel.dtl").names)
    else:
        count = by_default = len(layout.project.objects[_OBJECTS[kind]]) if kind in _OBJECTS else 1
    chosen = np.array(adjustment.ids, np.intp) - 1 if adjustment.ids else np.arange(by_default)
    chosen = chosen[(chosen >= 0) & (chosen < count)]
    for variable, target in adjustment.conditions:
        if variable == "res_typ":
            chosen = chosen[np.array(layout.inputs.decision_tables("res_rel.dtl").names)[chosen] == target]
        elif variable in layout.traits:
            trait = layout.traits[variable][chosen.clip(max=hru_count - 1)]
            chosen = chosen[(trait == target) | (trait == "")]
    return chosen
