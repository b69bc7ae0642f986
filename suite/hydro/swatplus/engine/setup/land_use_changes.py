"""The changes of land use that scenario tables make. No parameter can move them, so they are found before the run."""

import operator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.equations.random_numbers import table_seed, uniforms
from suite.hydro.swatplus.engine.setup.refusals import unsupported
from suite.hydro.swatplus.txtinout.decision_tables import DecisionTable, DecisionTables
from suite.hydro.swatplus.txtinout.inputs import Inputs

MOST_CHANGES = 50_000
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{"/=": operator.ne, ">=": operator.ge, ">": operator.gt},
}
_WITHOUT_EFFECT_ON_FLOW = ("fstrip_install", "grassww_install", "grassww_uninstall", "user_def_bmp", "chan_change")


class Scenario:
    """The scenario tables of a project, which SWAT+ decides for every HRU at the start of each day.

    Attributes:
        changes: The day of the run, the HRU's position and the new land use's name, in order.
        draws_a_day: The number of random numbers that the tables take.
    """

    def __init__(self, inputs: Inputs, days: pd.DatetimeIndex, traits: dict[str, NDArray[np.object_]]) -> None:
        """``traits`` has what the conditions land_use, cal_group and hyd_soil_group compare, for each HRU."""
        self._traits = {name: values.copy() for name, values in traits.items()}
        self._hru_count, self._land_uses = len(traits["land_use"]), set(inputs["landuse.lum"]["name"])
        self._calendar = {"jday": days.day_of_year, "month": days.month, "year_cal": days.year}
        self._calendar |= {"year_seq": days.year - days[0].year + 1, "year_start": 0 * days.year + days[0].year}
        self.changes: list[tuple[int, int, str]] = []
        listed = inputs.decision_tables("scen_lu.dtl") if inputs.scenario_tables else DecisionTables("", [])
        tables = [listed[listed.position(name, row)] for name, row in inputs.scenario_tables]
        draws = np.array([self._hru_count * (table.conditions["var"] == "prob").sum() for table in tables], int)
        self.draws_a_day = int(draws.sum())
        seed = table_seed(int(inputs["parameters.bsn"].at[0, "igen"]))
        in_season = [self._in_season(table) for table in tables]
        turns = sorted((day, at) for at, held in enumerate(in_season) for day in np.flatnonzero(held.any(axis=1)))
        for day, at in turns:
            drawn_before = int(day * self.draws_a_day + draws[:at].sum())
            state = seed * pow(16807, drawn_before, 2**31 - 1) % (2**31 - 1)
            self._act(tables[at], int(day), self._decide(tables[at], in_season[at][day], uniforms(state, draws[at])))

    def _in_season(self, table: DecisionTable) -> NDArray[np.bool_]:
        """Say for each day and alternative whether the calendar allows it, and refuse what else the table asks."""
        for action in table.actions.itertuples():
            if action.act_typ not in ("lu_change", *_WITHOUT_EFFECT_ON_FLOW):
                raise unsupported(action.row, f"the action '{action.act_typ}' in a scenario table")
        allowed = np.ones((len(self._calendar["jday"]), table.alternatives), bool)
        for condition in table.conditions.itertuples():
            if condition.var in self._calendar:
                for position, sign in enumerate(condition.alternatives):
                    if sign in _COMPARISONS:
                        allowed[:, position] &= _COMPARISONS[sign](
                            self._calendar[condition.var], int(condition.lim_const)
                        )
            elif condition.var not in ("prob", *self._traits):
                raise unsupported(condition.row, f"the condition '{condition.var}' in a scenario table")
        return allowed

    def _decide(self, table: DecisionTable, allowed: NDArray[np.bool_], drawn: NDArray[Any]) -> NDArray[np.bool_]:
        """Say for each alternative and HRU whether it holds."""
        holds = np.repeat(allowed[:, None], self._hru_count, axis=1)
        draws = iter(drawn.reshape(self._hru_count, -1).T)
        for condition in table.conditions.itertuples():
            if condition.var == "prob":
                numbers = next(draws)
                for position, sign in enumerate(condition.alternatives):
                    if sign in _COMPARISONS:
                        holds[position] &= _COMPARISONS[sign](numbers, condition.lim_const)
            elif condition.var in self._traits:  # these know no other sign than =
                trait = self._traits[condition.var][self._hru(condition) if condition.obj_num else slice(None)]
                holds[np.equal(condition.alternatives, "=")] &= trait == condition.lim_var
        return holds

    def _act(self, table: DecisionTable, day: int, holds: NDArray[np.bool_]) -> None:
        today: list[tuple[int, int, str]] = []
        for action in table.actions.itertuples():
            hrus = np.flatnonzero(holds[np.equal(action.outcomes, "y")].any(axis=0)).tolist()
            if action.act_typ != "lu_change" or not hrus:
                continue
            if action.fp not in self._land_uses:
                raise action.row.fault(f"'{action.fp}' is not in landuse.lum.", "Add it, or correct the name.")
            hrus = [self._hru(action)] if action.obj_num else hrus
            self._traits["land_use"][hrus] = action.fp
            today += [(day, hru, action.fp) for hru in hrus]
            if len(self.changes) + len(today) > MOST_CHANGES:
                raise unsupported(action.row, f"room for more than {MOST_CHANGES:,} changes of land use")
        self.changes += sorted(today, key=lambda change: change[1])

    def _hru(self, line: Any) -> int:
        if not 1 <= line.obj_num <= self._hru_count:
            raise line.row.fault(f"There is no id {line.obj_num} in hru.con.")
        return int(line.obj_num) - 1
