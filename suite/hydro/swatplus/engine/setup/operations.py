"""Turn a line of management.sch, or an action of a land-use table, into the fields of an `Operation`."""

from functools import cache
from typing import Any

import numpy as np

from suite.hydro.swatplus.engine.rules import Deed, Harvest, Source
from suite.hydro.swatplus.engine.setup.layout import Layout
from suite.hydro.swatplus.engine.setup.parameters import factor_and_addend
from suite.hydro.swatplus.engine.setup.refusals import unsupported
from suite.hydro.swatplus.project import AQUIFER, CHANNEL, RESERVOIR
from suite.hydro.swatplus.txtinout.text import Row

Fields = dict[str, Any]
"""By name. A dot leads into a nested struct."""

SOURCES = {Source.AQUIFER: AQUIFER, Source.CHANNEL: CHANNEL, Source.RESERVOIR: RESERVOIR}
_SOURCE_TYPES = {"aqu": Source.AQUIFER, "cha": Source.CHANNEL, "sdc": Source.CHANNEL, "res": Source.RESERVOIR}
_HARVESTS = {
    **dict.fromkeys(("biomass", "tree", "stripper"), Harvest.BIOMASS),
    **{"grain": Harvest.GRAIN, "picker": Harvest.GRAIN, "residue": Harvest.RESIDUE},
    **dict.fromkeys(("tuber", "peanuts"), Harvest.TUBER),
}
_HARVESTS_BEFORE_KILLING = _HARVESTS | {"tree": Harvest.NOTHING, "stripper": Harvest.GRAIN}
_SCHEDULED_CROPPING = {"plnt": Deed.SOW, "harv": Deed.HARVEST, "kill": Deed.KILL, "hvkl": Deed.HARVEST_AND_KILL}
_TABLED_CROPPING = {
    "plant": Deed.SOW,
    "harvest": Deed.HARVEST,
    "kill": Deed.KILL,
    "harvest_kill": Deed.HARVEST_AND_KILL,
}
_OLDER_OPERATIONS_LACKED = ("burn", "weir")
_OLDER_ACTIONS_LACKED = ("flow_control", "tile_control")
_TIMED = {"irrigate", "fertilize", "till", *_TABLED_CROPPING}
_COUNTED = {"puddle", "burn", "cn_update", "tiledep_control", *_TIMED} - {"plant"}
_OPERATIONS_LACKED = {"irrp": "scheduled paddy irrigation (irrp)", "mons": "the monsoon operation (mons)"}
_ACTIONS_LACKED = {
    *("harv_reset", "plant_reset", "irr_reset", "impound_off", "impound_on", "hru_fr_update", "lu_change"),
    *("snow_change", "p_factor", "contour", "stripcrop", "terrace", "tile_install", "septic_install", "pheno_reset"),
    *("burn in this release", "manure", "manure_demand", "grow_init", "grow_end"),
}


class Operations:
    """Looks up what operations name. Where SWAT+ finds nothing, it works with the defaults of an empty row."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self._rows = layout, cache(self._read)

    def _read(self, file: str) -> dict[str, dict[str, Any]]:
        return {row["name"]: row for row in reversed(self.layout.inputs[file].to_dict("records"))}

    def _needed(self, file: str, name: str, row: Row) -> dict[str, Any]:
        if name not in self._rows(file):
            raise row.fault(f"'{name}' is not in {file}.", "Add it, or correct the name.")
        return self._rows(file)[name]

    def _optional(self, file: str, name: str, *columns: str) -> list[Any]:
        found = self._rows(file).get(name, {})
        return [found.get(column, 0) for column in columns]

    def scheduled(self, line: Any, community: list[str]) -> Fields:
        kind, first, second, amount = line.op_typ, line.op_data1, line.op_data2, line.op_data3
        fields: Fields = {"deed": Deed.NOTHING, "amount": amount}
        older = self.layout.release.older_management
        if older and kind in _OLDER_OPERATIONS_LACKED:
            raise unsupported(line.row, f"the operation '{kind}' in this release")
        if kind in _OPERATIONS_LACKED:
            raise unsupported(line.row, _OPERATIONS_LACKED[kind])
        if kind in _SCHEDULED_CROPPING:
            seedling = second if amount > 1e-6 else ""
            fields |= self._cropping(
                _SCHEDULED_CROPPING[kind], [first], seedling if kind == "plnt" else second, amount, community
            )
        elif kind == "till":
            fields |= self._tillage(first)
        elif kind == "pudl":
            fields |= self._puddling(first, second, line.row)
        elif kind == "fert":
            fields |= self._fertiliser(first, second)
        elif kind == "manu" and self.layout.release.manure_is_fertiliser:
            fields |= self._fertiliser(first, second) | {"deed": Deed.SPREAD_MANURE}
        elif kind == "manu" and not older:
            fields |= self._manure(first, second)
        elif kind in ("irrm", "irpm"):
            fields |= self._irrigation(first)
        elif kind == "graz":
            fields |= self._grazing(first) | {"amount": int(amount) if amount >= 1 else -1}
        elif kind == "burn":
            fields |= self._fire(first)
        elif kind == "cnup":
            fields |= _curve_number_change(first, amount)
        elif kind == "weir":
            if first in list(self._rows("weir.res"))[:-1]:
                raise unsupported(line.row, "a change to another weir than the first of weir.res")
            fields |= {"deed": Deed.SET_WEIR, "share": 1.1}
        elif kind in ("dwm", "skip"):
            fields["deed"] = Deed.SKIP if kind == "skip" else Deed.SET_DRAIN_DEPTH
        return fields | {"is_scheduled": True, "date": 100 * line.mon + line.day, "heat": line.hu_sch}

    def tabled(self, action: Any, amount: Any, most_uses: Any, crops: list[str], community: list[str]) -> Fields:
        """``crops`` are those that management.sch names after the table, which then replace the action's own."""
        kind, option, pointer = action.act_typ, action.option, action.fp
        if self.layout.release.older_management:
            kind = {"drain_control": "tiledep_control", "tiledep_control": "", "burn": "burn in this release"}.get(
                kind, kind
            )
        if kind in _ACTIONS_LACKED or (kind in _OLDER_ACTIONS_LACKED and self.layout.release.older_management):
            raise unsupported(action.row, f"the action '{kind}'")
        if action.obj_num and kind not in ("irrigate", "fert_future"):
            raise unsupported(action.row, "actions on another HRU than the table's own")
        is_counted = kind in _COUNTED or (kind == "plant" and self.layout.release.sows_once_a_year)
        fields: Fields = {"deed": Deed.NOTHING, "amount": amount, "most_uses": np.maximum(most_uses, 1)}
        fields |= {"is_counted": is_counted, "is_timed": kind in _TIMED}
        if kind in _TABLED_CROPPING:
            names = crops if crops and kind != "kill" else [option]
            fields |= self._cropping(_TABLED_CROPPING[kind], names, pointer, amount, community)
        elif kind == "till":
            fields |= self._tillage(option)
        elif kind == "puddle":
            fields |= self._puddling(action.name, option, action.row)
        elif kind == "fertilize":
            fields |= self._fertiliser(option, pointer)
        elif kind == "fert_future":
            fields |= self._fertiliser(option, pointer) | {"deed": Deed.FERTILISE_LATER}
            fields["day_of_year"] = max(int(action.const2), 1)
        elif kind == "irrigate":
            fields |= self._irrigation(option) | {"amount": amount} | self._source(action)
            fields["deed"] = Deed.FLOOD if action.name == "ponding" else Deed.IRRIGATE
        elif kind == "irr_demand" and pointer == "unlim" and action.name != "ponding":
            fields |= self._irrigation(option)
            fields["share"] *= self._optional("irr.ops", option, "eff_frac")[0]
        elif kind == "graze":
            fields |= self._grazing(option)
        elif kind == "burn":
            fields |= self._fire(option)
            if len(community) > 1:
                raise unsupported(action.row, "a table that burns a community of several plants")
        elif kind == "cn_update":
            fields |= _curve_number_change(option, action.const)
        elif kind == "tiledep_control":
            fields["deed"] = Deed.SET_DRAIN_DEPTH
        elif kind == "weir_height" and option == "wet":
            fields |= {"deed": Deed.SET_WEIR, "share": 1.2}
        elif kind == "rot_reset":
            fields |= {"deed": Deed.SET_ROTATION_YEAR, "amount": np.trunc(np.maximum(amount, 1))}
        return fields

    def _cropping(self, deed: Deed, names: list[str], method: str, amount: Any, community: list[str]) -> Fields:
        every = "all" if deed != Deed.SOW else None
        bits = [sum(1 << at for at, plant in enumerate(community) if name in (plant, every)) for name in names]
        fields: Fields = {"deed": deed, "plants": bits[0], "second_year_plants": bits[-1], "harvest": Harvest.NOTHING}
        if deed == Deed.SOW and method in self._rows("transplant.plt"):
            given = self._optional("transplant.plt", method, "bioms", "phuacc", "fr_yrmat", "pop")
            named = ("seedling.mass", "seedling.heat", "seedling.maturity", "seedling.population")
            fields |= dict(zip(named, given, strict=True)) | {"is_transplanted": True}
        elif deed in (Deed.HARVEST, Deed.HARVEST_AND_KILL):
            kind, share, efficiency, least = self._optional(
                "harv.ops", method, "harv_typ", "harv_idx", "harv_eff", "harv_bm_min"
            )
            release = self.layout.release
            is_whole = deed == Deed.HARVEST and not release.older_management
            harvest = (_HARVESTS if is_whole else _HARVESTS_BEFORE_KILLING).get(kind, Harvest.NOTHING)
            fields |= {"harvest": harvest, "share": share, "efficiency": efficiency, "least_mass": least}
            if harvest == Harvest.RESIDUE:
                taken = 1 - amount if release.older_management else np.where(amount < 1e-5, efficiency, amount)
                fields |= (
                    {"amount": taken * share, "least_litter": least}
                    if release.leaves_least_litter
                    else {"amount": taken}
                )
        return fields

    def _tillage(self, name: str) -> Fields:
        efficiency, depth = self._optional("tillage.til", name, "mix_eff", "mix_dp")
        return {"deed": Deed.TILL, "share": efficiency if depth > 0 else 0, "depth": depth if depth >= 10 else 11}

    def _puddling(self, tillage: str, name: str, row: Row) -> Fields:
        return self._tillage(tillage) | {"deed": Deed.PUDDLE, "amount": self._needed("puddle.ops", name, row)["wet_hc"]}

    def _contents(self, file: str, name: str, method: str) -> Fields:
        mineral, ammonium_share, phosphorus, *organic = self._optional(
            file, name, "min_n", "nh3_n", "min_p", "org_n", "org_p"
        )
        return {
            "fertiliser.nitrate": mineral * (1 - ammonium_share),
            "fertiliser.ammonium": mineral * ammonium_share,
            "fertiliser.mineral_phosphorus": phosphorus,
            "fertiliser.organic_nitrogen": organic[0],
            "fertiliser.organic_phosphorus": organic[1],
            "fertiliser.surface_share": self._optional("chem_app.ops", method, "surf_frac")[0],
        }

    def _fertiliser(self, name: str, method: str) -> Fields:
        return {"deed": Deed.FERTILISE} | self._contents("fertilizer.frt", name, method)

    def _manure(self, name: str, method: str) -> Fields:
        """SWAT+ takes the row of manure_om.frt that has the number of the manure's row in manure_db.frt."""
        listed, contents = (self.layout.inputs[file]["name"].tolist() for file in ("manure_db.frt", "manure_om.frt"))
        used = contents[listed.index(name)] if name in listed[: len(contents)] else ""
        [wet] = self._optional("manure_om.frt", used, "frac_water")
        water = {"fertiliser.water": 1e-4 * wet / (1 - wet) if wet < 1 else np.inf}
        return {"deed": Deed.SPREAD_MANURE} | self._contents("manure_om.frt", used, method) | water

    def _irrigation(self, name: str) -> Fields:
        depth, efficiency, runoff = self._optional("irr.ops", name, "amt_mm", "eff_frac", "sumq_frac")
        fields = {"amount": depth, "efficiency": efficiency * (1 - runoff), "share": runoff}
        return fields | {"deed": Deed.IRRIGATE, "source": Source.UNLIMITED}

    def _source(self, action: Any) -> Fields:
        source = _SOURCE_TYPES.get(action.obj, Source.UNLIMITED)
        if source == Source.UNLIMITED or action.obj_num == 0:
            return {"source": source if source == Source.UNLIMITED else Source.EMPTY}
        if not 1 <= action.obj_num <= len(self.layout.project.objects[SOURCES[source]]):
            raise action.row.fault(f"There is no id {action.obj_num} in {SOURCES[source]}.")
        return {"source": source, "source_position": action.obj_num - 1}

    def _grazing(self, name: str) -> Fields:
        manure, eaten, dropped, least = self._optional("graze.ops", name, "fert", "bm_eat", "man_amt", "grz_bm_min")
        dropped = 0 if self.layout.is_inert else max(dropped, 0)
        contents = {field: dropped * share for field, share in self._contents("fertilizer.frt", manure, "").items()}
        if self.layout.release.older_management:
            [contents["trampled"]] = self._optional("graze.ops", name, "bm_tramp")
        return contents | {"deed": Deed.GRAZE, "share": eaten, "least_mass": least}

    def _fire(self, name: str) -> Fields:
        rise, burnt = self._optional("fire.ops", name, "chg_cn2", "frac_burn")
        return {"deed": Deed.BURN, "amount": rise, "share": burnt}


def _curve_number_change(change_type: str, value: float) -> Fields:
    factor, added = factor_and_addend(change_type, value)
    return {"deed": Deed.CHANGE_CURVE_NUMBER, "share": factor, "amount": added}
