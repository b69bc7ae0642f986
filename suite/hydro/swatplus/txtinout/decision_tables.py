"""The decision tables of lum.dtl, res_rel.dtl and scen_lu.dtl."""

import math
from dataclasses import dataclass
from itertools import islice

import pandas as pd

from suite.hydro.swatplus.txtinout.columns import ACTION, CONDITION, typed
from suite.hydro.swatplus.txtinout.text import Row, to_number


@dataclass(frozen=True)
class DecisionTable:
    """``conditions`` has the column ``alternatives``, and ``actions`` has ``outcomes``: a word for each alternative."""

    name: str
    alternatives: int
    conditions: pd.DataFrame
    actions: pd.DataFrame


class DecisionTables:
    """A file's tables in order, from its rows below the title. Most are never used, so each is typed when asked for."""

    def __init__(self, file: str, rows: list[Row]) -> None:
        self._file = file
        self._rows: list[tuple[Row, list[Row], list[Row]]] = []
        self._typed: dict[int, DecisionTable] = {}
        rest = iter(rows[1:])
        for _ in range(rows[0].integer(0, "the count") if rows else 0):
            if len(top := list(islice(rest, 3))) < 3:
                break
            head = top[1]
            conditions = head.take(rest, head.integer(1, "conds"))
            self._rows.append((head, conditions, head.take(rest, head.integer(3, "acts") + 1)[1:]))
        self.names = [head.values[0] for head, _, _ in self._rows]

    def __getitem__(self, position: int) -> DecisionTable:
        if position not in self._typed:
            self._typed[position] = _typed_table(*self._rows[position])
        return self._typed[position]

    def position(self, name: str, row: Row, last: bool = False) -> int:
        """Find the table that a row of another file names."""
        if not (found := [position for position, each in enumerate(self.names) if each == name]):
            raise row.fault(f"The table '{name}' is not in {self._file}.", "Add it, or correct the name.")
        return found[-1 if last else 0]


def _marks(row: Row, first: int, count: int, name: str) -> list[str]:
    """Return a row's word for each alternative. Those from an unquoted ``/=`` on are not read, and count as ``-``."""
    row.word(first + count - 1, name)
    read = row.values_read[first : first + count]
    return read + ["-"] * (count - len(read))


def _typed_table(head: Row, conditions: list[Row], actions: list[Row]) -> DecisionTable:
    count = max(head.integer(2, "alts"), 0)
    signs = [_marks(row, 6, count, "an alternative") for row in conditions]
    outcomes = [_marks(row, 8, count, "an outcome") for row in actions]
    # prob_unif has the share of HRUs that it acts on where other conditions have their object.
    shares = [to_number(row.values[1]) if row.values[0] == "prob_unif" else math.nan for row in conditions]
    return DecisionTable(
        head.values[0],
        count,
        typed(conditions, CONDITION).assign(alternatives=pd.Series(signs, dtype=object), share=shares),
        typed(actions, ACTION).assign(outcomes=pd.Series(outcomes, dtype=object)),
    )
