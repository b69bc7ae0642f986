"""A SWAT+ project's input files as typed tables, each read when first needed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.swatplus.txtinout import columns
from suite.hydro.swatplus.txtinout.calibration import Adjustment, known_parameters, read_adjustments
from suite.hydro.swatplus.txtinout.columns import COLUMNS, GENERATOR_ROWS, typed
from suite.hydro.swatplus.txtinout.decision_tables import DecisionTables
from suite.hydro.swatplus.txtinout.index import Index
from suite.hydro.swatplus.txtinout.mending import mend_table
from suite.hydro.swatplus.txtinout.text import NULL, Row

# Files in which a row's second value counts the rows that belong to it, with the layouts of both.
_NESTED = {"soils.sol": (columns.SOIL, columns.SOIL_LAYER), "plant.ini": (columns.COMMUNITY, columns.COMMUNITY_PLANT)}


@dataclass(frozen=True)
class Schedule:
    """An entry of management.sch: its decision tables by name, each with the crops named after it, and operations."""

    tables: list[tuple[str, list[str], Row]]
    operations: pd.DataFrame


class Inputs:
    """``inputs["hydrology.hyd"]`` is that table as SWAT+ reads it from a copy. It is empty if there is no such file."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._tables: dict[str, pd.DataFrame] = {}
        self._members: dict[str, pd.DataFrame] = {}
        self._decisions: dict[str, DecisionTables] = {}
        for usual, layout in COLUMNS.items():
            if ":i" in layout:
                mend_table(index, usual)

    def path(self, usual: str) -> Path | None:
        return self.index.find(usual)

    def __getitem__(self, usual: str) -> pd.DataFrame:
        if usual not in self._tables:
            if usual == "weather-wgn.cli":
                self._tables[usual] = typed(self.index.whole(usual)[1::GENERATOR_ROWS], columns.GENERATOR)
            elif usual in _NESTED:
                self._tables[usual], self._members[usual] = self._nested(usual)
            else:
                rows = self.index.optional_rows(usual)
                self._tables[usual] = typed(rows[:1] if usual in columns.OF_ONE_ROW else rows, COLUMNS[usual])
        return self._tables[usual]

    def mend(self, usual: str, rows: list[Row], finding: str, action: str) -> None:
        """Mend a table that may have been read already."""
        self.index.mend(usual, rows, finding, action)
        self._tables.pop(usual, None)

    def find(self, source: pd.DataFrame, column: str, usual: str, optional: bool = False) -> NDArray[np.intp]:
        """Return the position in a file of the first row that each name refers to. If optional, ``null`` gives -1."""
        positions = {name: position for position, name in reversed(list(enumerate(self[usual]["name"])))}
        found = np.array([positions.get(name, -1) for name in source[column]], np.intp)
        if (absent := (found < 0) & ~(optional & (source[column] == NULL).to_numpy())).any():
            row = source.iloc[absent.argmax()]
            raise row["row"].fault(f"{column} is '{row[column]}', which is not in {usual}.", "Add it, or correct it.")
        return found

    def _nested(self, usual: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        heads, members, owners = list[Row](), list[Row](), list[int]()
        rows = iter(self.index.optional_rows(usual))
        for row in rows:
            taken = row.take(rows, row.integer(1, "the number of lines that follow"))
            members += taken
            owners += [len(heads)] * len(taken)
            heads.append(row)
        layout, member_layout = _NESTED[usual]
        return typed(heads, layout), typed(members, member_layout).assign(owner=np.array(owners, int))

    def _members_of(self, usual: str) -> pd.DataFrame:
        self[usual]  # Both are read together.
        return self._members[usual]

    @property
    def soil_layers(self) -> pd.DataFrame:
        """The layers as written, with the position of their soil in ``owner``."""
        return self._members_of("soils.sol")

    @property
    def community_plants(self) -> pd.DataFrame:
        """The plants of plant.ini, with the position of their community in ``owner``."""
        return self._members_of("plant.ini")

    @cached_property
    def generator_months(self) -> pd.DataFrame:
        """Twelve rows for each station of weather-wgn.cli."""
        rows = iter(self.index.whole("weather-wgn.cli")[1:])
        months = [month for station in rows for month in station.take(rows, GENERATOR_ROWS - 1)[1:]]
        return typed(months, columns.GENERATOR_MONTH)

    @cached_property
    def schedules(self) -> dict[str, Schedule]:
        found: dict[str, Schedule] = {}
        rows = iter(self.index.optional_rows("management.sch"))
        for row in rows:
            tables = [(line.values[0], line.values[1:], line) for line in row.take(rows, row.integer(2, "numb_auto"))]
            operations = typed(row.take(rows, row.integer(1, "numb_ops")), columns.OPERATION)
            found.setdefault(row.values[0], Schedule(tables, operations))
        return found

    def decision_tables(self, usual: str) -> DecisionTables:
        """Return those of lum.dtl, res_rel.dtl or scen_lu.dtl."""
        if usual not in self._decisions:
            self._decisions[usual] = DecisionTables(usual, self.index.whole(usual)[1:])
        return self._decisions[usual]

    @cached_property
    def scenario_tables(self) -> list[tuple[str, Row]]:
        """The tables of scen_lu.dtl that scen_dtl.upd switches on."""
        rows = self.index.whole("scen_dtl.upd")[1:]
        return [(row.word(2, "dtable"), row) for row in rows[2:][: rows[0].integer(0, "the count")]] if rows else []

    def members(self, usual: str) -> list[tuple[int, list[int], Row]]:
        """Return each id with the ids that it lists, from rout_unit.def or aqu_cha.lin."""
        return [(row.integer(0, "id"), row.ids(2), row) for row in self.index.optional_rows(usual)]

    @cached_property
    def floodplains(self) -> list[tuple[int, list[tuple[str, int]], Row]]:
        """chan-surf.lin: each channel's id, and the type and id of the HRUs and units that it floods."""
        rows = self.index.whole("chan-surf.lin")[3:]
        listed = [(row, range(3, 3 + 2 * row.integer(2, "the count"), 2)) for row in rows]
        return [
            (row.integer(0, "id"), [(row.word(at, "obj_typ"), row.integer(at + 1, "obj_id")) for at in places], row)
            for row, places in listed
        ]

    @cached_property
    def known_parameters(self) -> dict[str, Row]:
        """The rows of cal_parms.cal by name."""
        return known_parameters(self.index.whole("cal_parms.cal"))

    @cached_property
    def adjustments(self) -> list[Adjustment]:
        """The project's own calibration.cal, without the rows that SWAT+ ignores."""
        every = read_adjustments(self.index.whole("calibration.cal"), self.known_parameters)
        return [adjustment for adjustment in every if adjustment.object_type]
