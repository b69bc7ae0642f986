"""All of a project's schedules and tables in memory. Compiled code only reads them, so blocks can share them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.swatplus.engine.rules import Alternative, Deed, Draw, Operation, Schedule, Table, Test
from suite.hydro.swatplus.engine.setup.graph import Node
from suite.hydro.swatplus.engine.setup.hrus import PADDY
from suite.hydro.swatplus.engine.setup.layout import Layout
from suite.hydro.swatplus.engine.setup.operations import SOURCES, Fields, Operations
from suite.hydro.swatplus.engine.setup.parameters import Edits, Numbers, changed, selected
from suite.hydro.swatplus.engine.setup.refusals import unsupported
from suite.hydro.swatplus.engine.setup.tables import Compiled, LandUse, Tables
from suite.hydro.swatplus.project import HRU
from suite.hydro.swatplus.txtinout import inputs as files
from suite.hydro.swatplus.txtinout.calibration import Adjustment
from suite.hydro.swatplus.txtinout.decision_tables import DecisionTable
from suite.hydro.swatplus.txtinout.text import Row

LAND_TABLES, RELEASE_TABLES = "lum.dtl", "res_rel.dtl"
_CROPS_NAMED = {"pl_hv_summer1": 1, "pl_hv_winter1": 1, "pl_hv_summer2": 2}
"""SWAT+ knows these tables by name, and takes this many crops for them from management.sch."""
_MOST_PLANTS = 62


def filled(kind: type, items: Sequence[Fields]) -> NDArray[Any]:
    """Return structs with the given fields. The others are 0."""
    structs, views = allocate(kind, len(items)), dict[str, NDArray[Any]]()
    for position, fields in enumerate(items):
        for name, value in fields.items():
            if name not in views:
                outer, _, inner = name.partition(".")
                views[name] = structs[outer][inner] if inner else structs[outer]
            views[name][position] = value
    return structs


class Management:
    """A project's rules, with the changes that some parameter sets make to its tables.

    Attributes:
        schedule_of: The address of the `Schedule` of each period of land use.
        use_counts, table_counts: The most actions and tables that each HRU ever has.
        coupled: The objects that affect each other otherwise than by flow, and so must go day by day.
        transplants: Whether any operation or action transplants.
        widest: The most alternatives or draws that any table has.
    """

    def __init__(self, layout: Layout, edits: Edits, adjustments: Sequence[Adjustment]) -> None:
        self.layout, self._edits = layout, edits
        self._adjustments = [each for each in adjustments if each.object_type == "rdt"]
        self._operations, self._tables = Operations(layout), Tables(layout)
        self._memory: list[NDArray[Any]] = []
        self._releases: dict[tuple[str, str], int] = {}
        self.coupled: set[Node] = set()
        self.widest, self.transplants = 1, False
        days, owner = layout.project.days, layout.hru_of_period
        self._kinds = kinds = layout.periods[["lu_mgt"]].assign(
            group=layout.uses["cal_group"].to_numpy()[owner],  # which a change of land use leaves as it was
            first_day=np.where(days.year[layout.periods["day"]] == days[0].year, days[0].day_of_year, 1),
        )
        kind_of = kinds.groupby(list(kinds)).ngroup().to_numpy()
        first = np.unique(kind_of, return_index=True)[1]
        self._schedules = allocate(Schedule, len(first))
        self._herds: set[tuple[float, float]] = set()
        self._grazed: set[Node] = set()
        self._seedlings: list[tuple[bool, Row]] = []
        counts = np.array([self._add(at, period, owner[kind_of == at]) for at, period in enumerate(first)])
        self.schedule_of = addresses(self._schedules, kind_of)
        most = np.zeros((len(layout.hrus), 2), int)
        np.maximum.at(most, owner, counts[kind_of])
        self.use_counts, self.table_counts = most.T
        if len(self._herds) > 1:
            self.coupled |= self._grazed
        if len({transplanted for transplanted, _ in self._seedlings}) > 1:
            what = "schedules that both transplant and sow, where SWAT+ goes on transplanting once it has begun"
            raise unsupported(max(self._seedlings, key=lambda each: each[0])[1], what)
        wetlands = layout.inputs["wetland.wet"].iloc[layout.wetland[layout.wetland >= 0]]
        has_own_weir = not (layout.release.releases_twice or layout.release.older_wetlands)
        self.wetland_tables = [
            0 if each.hyd == PADDY and has_own_weir else self._release(each, "vol_wet")
            for each in wetlands.itertuples()
        ]
        self.reservoir_tables = [self._release(each, "vol") for each in layout.reservoirs.itertuples()]

    def _keep(self, items: NDArray[Any], span: NDArray[Any] | None = None) -> NDArray[Any]:
        self._memory.append(items)
        if span is not None:
            point(span, items)
        return items

    def _add(self, position: int, period: int, hrus: NDArray[np.intp]) -> tuple[int, int]:
        """Fill the schedule of some HRUs from one of their periods. Return its numbers of actions and of tables."""
        layout, schedule = self.layout, self._schedules[position : position + 1]
        use, kind = layout.periods.iloc[period], self._kinds.iloc[period]
        listed = layout.inputs.schedules.get(use["mgt"])
        if listed is None:
            return 0, 0
        plants = layout.plants["plt_name"][layout.plants["period"] == period].tolist()
        if len(plants) > _MOST_PLANTS:
            raise unsupported(use["row"], f"communities of more than {_MOST_PLANTS} plants")
        operations = [self._operations.scheduled(line, plants) for line in listed.operations.itertuples()]
        self._keep(filled(Operation, operations), schedule["operations"])
        if plants and operations:
            schedule["first_operation"] = self._first_operation(listed, layout.community[period], kind["first_day"])
        sowings = zip(operations, listed.operations["row"], strict=True)
        self._seedlings += [("is_transplanted" in fields, row) for fields, row in sowings if fields["deed"] == Deed.SOW]

        tables: list[Compiled] = []
        is_drained = use["tile"] in layout.inputs["tiledrain.str"]["name"].to_numpy()
        for name, crops, row in listed.tables:
            if len(crops) < (needed := _CROPS_NAMED.get(name, 0)):
                raise row.fault(f"{name} must be followed by the names of {needed} crops.")
            first_use = sum(len(table.actions) for table in tables)
            context = LandUse(kind["lu_mgt"], kind["group"], plants, is_drained, first_use)
            tables.append(self._land_table(name, crops[:needed], row, context))
            if tables[-1].draws and layout.scenario.draws_a_day:
                raise unsupported(row, "random conditions both in a scenario table and in a land use's table")
        stored = self._store(tables)
        point(schedule["tables"], stored[0])
        actions = [action for table in tables for action in table.actions]
        postponed = [at for at, action in enumerate(actions) if action["deed"] == Deed.FERTILISE_LATER]
        self._keep(addresses(stored[1], postponed), schedule["postponed"])
        self._note_couplings({(HRU, int(each)) for each in hrus}, [*operations, *actions], tables)
        return len(actions), len(tables)

    def _note_couplings(self, hrus: set[Node], deeds: list[Fields], tables: list[Compiled]) -> None:
        if any(table.draws for table in tables):
            self.coupled |= hrus
        for fields in deeds:
            self.transplants |= "is_transplanted" in fields
            if fields.get("source") in SOURCES:
                self.coupled |= hrus | {(SOURCES[fields["source"]], fields["source_position"])}
            if fields["deed"] == Deed.GRAZE:
                self._herds.add((fields["share"], fields["least_mass"]))
                self._grazed |= hrus

    def _first_operation(self, schedule: files.Schedule, community: int, first_day: int) -> int:
        """Return where a dated schedule starts: one before the first that is to come in the first rotation year."""
        lines, layout = schedule.operations, self.layout
        days = np.where(lines["mon"] > 0, _DAYS_BEFORE[lines["mon"].clip(1, 12) - 1] + lines["day"], 0)
        if days[0] <= 0:
            return 0
        turns = (lines["op_typ"] == "skip").to_numpy() | (np.diff(days, prepend=days[0]) < 0)
        in_first_year = 1 + turns.cumsum() - turns == layout.inputs["plant.ini"].at[community, "rot_yr_ini"]
        due = np.flatnonzero(in_first_year & (days >= first_day))
        return max((int(due[0]) if len(due) else len(days)) - 1, 0)

    def _find(self, file: str, name: str, row: Row, last: bool) -> tuple[int, DecisionTable]:
        tables = self.layout.inputs.decision_tables(file)
        position = tables.position(name, row, last)
        return position, tables[position]

    def _numbers(self, file: str, table: DecisionTable) -> list[Numbers]:
        """Return the limits and the two constants, each by row and lane."""
        given = {"lim_const": table.conditions, "const": table.actions, "const2": table.actions}
        return [
            self._edits.get((f"{file}:{table.name}", column), rows[column].to_numpy(float)[:, None])
            for column, rows in given.items()
        ]

    def _land_table(self, name: str, crops: list[str], row: Row, use: LandUse) -> Compiled:
        _, table = self._find(LAND_TABLES, name, row, last=True)
        limits, firsts, seconds = self._numbers(LAND_TABLES, table)
        compiled = self._tables.conditions(table, limits, use)
        postponed = 0
        for position, action in enumerate(table.actions.itertuples()):
            fields = self._operations.tabled(action, firsts[position], seconds[position], crops, use.plants)
            postponed += action.act_typ == "fert_future"
            if action.act_typ == "fert_future" and action.obj_num != postponed:
                raise unsupported(action.row, "a fert_future action whose obj_num is not its own number among them")
            fields |= {"use": use.first_use + position, "follows_another": position > 0}
            compiled.actions.append(fields | _called_by(action))
        return compiled

    def _release(self, body: Any, volume: str) -> int:
        """Return the address of a reservoir's or wetland's table."""
        if (body.rel, volume) not in self._releases:
            if body.rel.startswith("ctbl_"):
                raise unsupported(body.row, "the conditions tables of res_conds.dat")
            number, table = self._find(RELEASE_TABLES, body.rel, body.row, last=False)
            limits, *columns = self._numbers(RELEASE_TABLES, table)
            constants = {"drawdown_days": list(columns[0]), "withdraw_rate": list(columns[1])}
            for adjustment in self._adjustments:
                if adjustment.name in constants and number in selected(self.layout, adjustment):
                    values = constants[adjustment.name]
                    for position in np.flatnonzero(adjustment.selectors[: min(len(values), 5)]):
                        values[position] = changed(values[position], adjustment)
            compiled = self._tables.conditions(table, limits, volume)
            compiled.alternatives = compiled.alternatives or [[]]  # a table without any always acts
            for action, *own in zip(table.actions.itertuples(), *constants.values(), strict=True):
                called = _called_by(action) if table.alternatives else {"alternatives": [0]}
                compiled.actions.append(self._tables.release(table, action, *own) | called)
            self._releases[body.rel, volume] = int(addresses(self._store([compiled])[0]))
        return self._releases[body.rel, volume]

    def _store(self, compiled: list[Compiled]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return some tables as structs, and all their actions."""
        tables = self._keep(allocate(Table, len(compiled)))
        lists = [tests for table in compiled for tests in table.alternatives]
        given = [dict(action) for table in compiled for action in table.actions]
        called = [action.pop("alternatives") for action in given]
        actions, alternatives = self._keep(filled(Operation, given)), self._keep(allocate(Alternative, len(lists)))
        draws = self._keep(filled(Draw, [draw for table in compiled for draw in table.draws]))
        tests = self._keep(filled(Test, [test for each in lists for test in each]))
        positions = self._keep(np.array([position for each in called for position in each], np.int64))
        for span, items, runs in (
            (alternatives["tests"], tests, lists),
            (actions["alternatives"], positions, called),
            (tables["draws"], draws, [table.draws for table in compiled]),
            (tables["alternatives"], alternatives, [table.alternatives for table in compiled]),
            (tables["actions"], actions, [table.actions for table in compiled]),
        ):
            point(span, items, np.array([len(run) for run in runs], int))
        self.widest = max(self.widest, len(lists), len(draws))
        return tables, actions


_DAYS_BEFORE = np.cumsum([0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30])


def _called_by(action: Any) -> Fields:
    return {"alternatives": [position for position, outcome in enumerate(action.outcomes) if outcome == "y"]}
