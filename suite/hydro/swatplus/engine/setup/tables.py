"""Turn the conditions of decision tables into `Test`s, and the actions of release tables into `Operation`s."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from suite.hydro.swatplus.engine.rules import Deed, Variable
from suite.hydro.swatplus.engine.setup.layout import SOIL_GROUPS, Layout
from suite.hydro.swatplus.engine.setup.operations import Fields
from suite.hydro.swatplus.engine.setup.refusals import unsupported
from suite.hydro.swatplus.txtinout.decision_tables import DecisionTable

_SIGNS = {"<": "b", ">": "a", "<=": "be", ">=": "ae", "=": "e", "/=": "ab"}  # passes below, equal, above
_OF_THE_CALENDAR = {"jday": Variable.DAY_OF_YEAR, "month": Variable.MONTH, "year_cal": Variable.YEAR}
_WHOLE = {
    **{"year_rot": Variable.ROTATION_YEAR, "year_gro": Variable.PLANT_AGE, "cur_yrs_mat": Variable.PLANT_AGE},
    **{"days_plant": Variable.DAYS_SINCE_PLANTING, "days_harv": Variable.DAYS_SINCE_HARVEST},
    "days_irr": Variable.DAYS_SINCE_IRRIGATION,
}
_REAL = {
    **{"w_stress": Variable.WATER_STRESS, "n_stress": Variable.NITROGEN_STRESS, "p_stress": Variable.PHOSPHORUS_STRESS},
    **{"phu_plant": Variable.PLANT_HEAT, "phu_base0": Variable.STATION_HEAT, "p_pet": Variable.RAIN_TO_PET},
    **{"precip_cur": Variable.RAIN, "precip_next": Variable.NEXT_RAIN, "irr_year": Variable.IRRIGATION_TOTAL},
    **{"slope": Variable.SLOPE, "biomass": Variable.SHOOT_MASS, "ground_cov": Variable.SHOOT_MASS},
    **{"leaf_area": Variable.LEAF_AREA, "soil_temp2": Variable.SOIL_TEMPERATURE},
    "p_lab_150": Variable.LABILE_PHOSPHORUS,
}
_OF_POOLS = {"wet_depth": Variable.DEPTH, "weirh": Variable.WEIR_HEIGHT}
_OF_PLANTS = ("phu_plant", "year_gro", "cur_yrs_mat")
_OF_LAND = {
    *("soil_water", "days_act", "plant_gro", "plant_name_gro", "hyd_soil_group", "tile_drained", "land_use"),
    *("cal_group", "plant_com", "prob", "prob_unif", *_WHOLE, *_REAL),
}
_LACKED = {
    *("p_factor", "k_factor", "soil_carbon", "prob_unif1", "prob_unif_lu", "channel_flo", "tile_flo", "irr_demand"),
    *("irr_demand_wro", "aqu_dep", "tillage", "ch_order", "vol", "vol_wet", "res_inflo"),
}
_NEWER = ("irr_year", "year_start", "cal_group", "plant_com")
_OLDER_LACKED = ("tile_drained", "plant", "ch_use")
_RELEASES_LACKED = ("dyrt1", "irrig_trn", "meas", "natlake", "nonirr-h06", "irr-h06", "hydrop")


@dataclass
class Compiled:
    """A table as lists of fields. Each action has ``alternatives``, the positions of those that call for it."""

    draws: list[Fields] = field(default_factory=list)
    alternatives: list[list[Fields]] = field(default_factory=list)
    actions: list[Fields] = field(default_factory=list)


@dataclass(frozen=True)
class LandUse:
    """What conditions can ask about an HRU that is the same for all of its land use."""

    name: str
    group: str
    plants: list[str]
    is_drained: bool
    first_use: int  # the place of the table's first action in `Hru.uses`


def _test(variable: Variable, sign: str, limit: Any, **more: Any) -> Fields:
    passes = {f"passes_{side}": side[0] in _SIGNS.get(sign, "abe") for side in ("below", "equal", "above")}
    return {"variable": variable, "limit": limit, **passes, **more}


def _known(holds: bool) -> Fields:
    return _test(Variable.ZERO, "=", 0 if holds else 1)


def _relative(condition: Any, limit: Any, capacities: dict[str, str], unit: float = 1) -> Fields:
    """Return a limit that is given as a multiple of a capacity, or as more or less than one."""
    if condition.lim_var not in capacities or condition.lim_op not in "*/+-":
        problem = f"lim_var must be {' or '.join(capacities)}, and lim_op one of * / + -."
        raise condition.row.fault(f"{problem} Otherwise SWAT+ compares with the limit of some other condition.")
    factor, added = {"*": (limit, 0), "/": (1 / limit, 0), "+": (1, unit * limit), "-": (1, -unit * limit)}[
        condition.lim_op
    ]
    name = capacities[condition.lim_var]
    return {"limit": added} | ({name: factor} if name else {})


class Tables:
    """Compiles conditions. One that SWAT+ does not know is always true."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout

    def conditions(self, table: DecisionTable, limits: Any, context: LandUse | str) -> Compiled:
        """``context`` is the land use, or for a release table the name of the condition that asks for its volume."""
        compiled = Compiled(alternatives=[[] for _ in range(table.alternatives)])
        older = self.layout.release.older_management
        for condition, limit in zip(table.conditions.itertuples(), limits, strict=True):
            if condition.var in ("prob", "prob_unif") and isinstance(context, LandUse):
                window = {
                    "first_day": condition.obj_num,
                    "last_day": int(condition.lim_const),
                    "share": condition.share,
                }
                compiled.draws.append(window | {"chooses_day": True} if condition.var == "prob_unif" else {})
            for tests, sign in zip(compiled.alternatives, condition.alternatives, strict=True):
                if sign == "-" or (older and condition.var in _NEWER):
                    continue
                if older and (condition.var in _OLDER_LACKED or (condition.var, condition.lim_op) == ("vol", "/")):
                    raise unsupported(condition.row, f"the condition '{condition.var}' as this release reads it")
                test = self._of_the_calendar(condition, sign, limit)
                if test is None and isinstance(context, LandUse):
                    test = self._of_the_land(table, condition, sign, limit, context, len(compiled.draws) - 1)
                elif test is None:
                    test = self._of_a_pool(condition, sign, limit, str(context))
                tests.append(test)
        for tests in compiled.alternatives:
            tests.sort(key=lambda test: test["variable"])  # the cheapest first, as the first that fails ends it
        return compiled

    def _of_the_calendar(self, condition: Any, sign: str, limit: Any) -> Fields | None:
        whole, start = np.trunc(limit), self.layout.project.period[0]
        if condition.var in _OF_THE_CALENDAR:
            return _test(_OF_THE_CALENDAR[condition.var], sign, whole)
        if condition.var == "year_seq":
            return _test(Variable.YEAR, sign, whole + start.year - 1)
        if condition.var == "year_start":
            return _test(Variable.ZERO, sign, whole - start.year)
        if condition.var == "day_start" or (
            condition.obj_num and condition.var in {*_OF_LAND, *_OF_POOLS, *_LACKED} - {"prob", "prob_unif"}
        ):
            raise unsupported(condition.row, f"the condition '{condition.var}' on another object or day")
        return None

    def _of_standing_water(self, condition: Any, sign: str, limit: Any) -> Fields:
        if self.layout.release.older_management and condition.var == "wet_depth" and condition.lim_var != "hwater":
            return _test(Variable.DEPTH_OVER_WEIR, sign, 0)
        return _test(_OF_POOLS[condition.var], sign, limit / 1000)

    def _of_a_pool(self, condition: Any, sign: str, limit: Any, volume: str) -> Fields:
        name = condition.var
        if name == volume == "vol" and condition.lim_var == "e-pv":
            return _test(Variable.VOLUME, sign, 0, lower_factor=1 - limit, upper_factor=limit)
        if name == volume:
            capacities = {"pvol": "lower_factor", "evol": "upper_factor"}
            return _test(Variable.VOLUME, sign, 0) | _relative(
                condition, limit, capacities, 1e4 if name == "vol" else 1
            )
        if name == "res_inflo" and volume == "vol":
            return _test(Variable.INFLOW, sign, 86_400 * limit)
        if name in _OF_POOLS and volume == "vol_wet":
            return self._of_standing_water(condition, sign, limit)
        if name in (*_OF_LAND, *_OF_POOLS, *_LACKED):
            raise unsupported(condition.row, f"the condition '{name}' in a release table of this kind")
        return _known(True)

    def _of_the_land(
        self, table: DecisionTable, condition: Any, sign: str, limit: Any, use: LandUse, draw: int
    ) -> Fields:
        name, word = condition.var, condition.lim_var
        if name in _LACKED:
            raise unsupported(condition.row, f"the condition '{name}'")
        if name in _OF_PLANTS and not use.plants:
            return _known(False)
        if name in _WHOLE:
            return _test(_WHOLE[name], sign, np.trunc(limit))
        if name in _REAL:
            return _test(_REAL[name], sign, limit)
        if name in _OF_POOLS:
            return self._of_standing_water(condition, sign, limit)
        if name == "soil_water":
            capacities = {"fc": "lower_factor", "ul": "upper_factor", "wp": "", "null": ""}
            return _test(Variable.SOIL_WATER, sign, 0) | _relative(condition, limit, capacities)
        if name == "prob":
            return _test(Variable.DRAW, sign, limit, position=draw)
        if name == "days_act":
            if not len(found := np.flatnonzero(table.actions["name"] == word)):
                raise condition.row.fault(f"The table has no action named '{word}'.")
            return _test(Variable.DAYS_SINCE_ACTION, sign, np.trunc(limit) + 2, position=use.first_use + found[-1])
        if name == "plant_com" and sign in ("=", "/"):
            return _known((word in use.plants) == (sign == "="))
        if name == "tile_drained" and sign == "/":
            raise unsupported(condition.row, "the sign / for tile_drained")
        if sign != "=":  # the rest know no other
            return _known(True)
        if name == "prob_unif":
            return _test(Variable.DAYS_FROM_CHOSEN, "=", 0)
        if name == "hyd_soil_group":
            return _test(Variable.SOIL_GROUP, "=", SOIL_GROUPS.index(word)) if word in SOIL_GROUPS else _known(False)
        if name in ("plant_gro", "plant_name_gro"):
            numbered = use.plants[max(int(condition.lim_const), 1) - 1 :][:1]
            plant = word if name == "plant_name_gro" else "".join(numbered)
            if plant not in use.plants:
                raise condition.row.fault(f"The community of {use.name} has no such plant.")
            wanted = (
                {"y": 1, "n": 0}.get(word, 2) if name == "plant_gro" and self.layout.release.older_management else 1
            )
            return _test(Variable.GROWING, "=", wanted, position=use.plants.index(plant))
        known = {"land_use": word == use.name, "cal_group": word == use.group, "tile_drained": use.is_drained}
        return _known(known.get(name, True))

    def release(self, table: DecisionTable, action: Any, first: Any, second: Any) -> Fields:
        """``first`` and ``second`` are the action's two constants."""
        option = action.option
        if option in _RELEASES_LACKED or (option == "irrig_dmd" and self.layout.release.older_management):
            raise unsupported(action.row, f"the release option '{option}'")
        fields: Fields = {"deed": Deed.RELEASE, "least_release": -np.inf}
        if option in ("days", "dyrt"):
            if action.fp not in ("null", "pvol", "evol"):
                raise action.row.fault("fp must be null, pvol or evol: the volume down to which water is released.")
            kept = (second if option == "days" else 1) / first
            fields |= {"volume_share": 1 / first, "deed": Deed.DRAW_DOWN if option == "days" else Deed.RELEASE}
            fields["principal_share"] = (second / 100 if option == "dyrt" else 0) - (kept if action.fp == "pvol" else 0)
            fields["emergency_share"] = -kept if action.fp == "evol" else 0
        elif option == "weir":
            weirs = self.layout.inputs["weir.res"]
            found = weirs[weirs["name"] == action.fp]
            if found.empty:
                raise action.row.fault(f"'{action.fp}' is not in weir.res.")
            fields |= weir(found.iloc[0])
        elif option == "inflo_targ":
            if not 1 <= int(action.const) <= len(table.conditions):
                raise action.row.fault(f"The table has no condition {int(action.const)}.")
            target = table.conditions["lim_const"].iloc[int(action.const) - 1]
            fields |= {"inflow_share": 1, "volume_share": 1, "principal_share": -target}
        return fields | {
            "rate": {"amount": 86_400 * first},
            "rate_pct": {"principal_share": first / 100},
            "inflo_rate": {"inflow_share": 1, "amount": 86_400 * second, "least_release": 86_400 * first},
            "inflo_frac": {"inflow_share": first},
            "ab_emer": {"volume_share": 1, "emergency_share": -1, "least_release": 0},
        }.get(option, {})


def weir(row: Any) -> Fields:
    return {"deed": Deed.RELEASE_OVER_WEIR, "amount": row["c"] * row["w"], "exponent": row["k"]}
