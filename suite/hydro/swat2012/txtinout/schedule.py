"""The operations of a .mgt file."""

from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.txtinout.fortran import fixed_row
from suite.hydro.swat2012.txtinout.layout import FIRST_OPERATION_LINE


class Action(IntEnum):
    """SWAT's operation codes."""

    NOTHING = 0
    PLANT = 1
    IRRIGATE = 2
    FERTILISE = 3
    PESTICIDE = 4
    HARVEST_AND_KILL = 5
    TILL = 6
    HARVEST = 7
    KILL = 8
    GRAZE = 9
    AUTO_IRRIGATE = 10
    AUTO_FERTILISE = 11
    SWEEP = 12
    IMPOUND = 13
    CONTINUOUS_FERTILISE = 14
    CONTINUOUS_PESTICIDE = 15
    BURN = 16
    END_YEAR = 17
    MONSOON_PLANT = 18
    MONSOON_RESTART = 19


class Operation(NamedTuple):
    """One operation. What ``mgt1`` to ``mgt10`` mean depends on the action, as in SWAT's input manual."""

    day: int = 0
    heat_fraction: float = 0.0
    action: int = Action.NOTHING
    mgt1: int = 0
    mgt2: int = 0
    mgt3: int = 0
    mgt4: float = 0.0
    mgt5: float = 0.0
    mgt6: float = 0.0
    mgt7: float = 0.0
    mgt8: float = 0.0
    mgt9: float = 0.0
    mgt10: int = 0


# fmt: off
OPERATION_COLUMNS = (
    (1, 2, 0), (1, 2, 0), (1, 8, 3), (1, 2, 0), (1, 4, 0), (1, 3, 0), (1, 2, 0),
    (1, 12, 5), (1, 6, 2), (1, 11, 5), (1, 4, 2), (1, 6, 2), (1, 5, 2), (0, 12, 0),
)
# fmt: on
_DAYS_BEFORE_MONTH = (0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334)


def day_of_year(month: float, day: float) -> int:
    """Number a date as in a common year, so that after February it falls a day early in leap years. 0 means none."""
    if not 0 <= month <= 12:
        raise ValueError(month)
    return _DAYS_BEFORE_MONTH[int(month) - 1] + int(day) if month else 0


def month_and_day(day: int) -> tuple[int, int]:
    """Return the date that `day_of_year` gives this number.

    >>> month_and_day(59), month_and_day(60), month_and_day(366)
    ((2, 28), (3, 1), (12, 32))
    """
    month = sum(before < day for before in _DAYS_BEFORE_MONTH)
    return month, day - _DAYS_BEFORE_MONTH[month - 1]


def read_schedule(folder: Folder, name: str, lines: tuple[str, ...]) -> tuple[Operation, ...]:
    """Read the lines after a .mgt file's fixed part. Every year of the rotation ends with ``END_YEAR``."""
    operations: list[Operation] = []
    previous = Action.NOTHING.value
    for line, text in enumerate([*lines, ""], FIRST_OPERATION_LINE):
        try:
            month, day, heat, code, mgt1, mgt2, mgt3, *reals, mgt10 = fixed_row(text, OPERATION_COLUMNS)
            whole = (int(code), int(mgt1), int(mgt2), int(mgt3))
            operation = Operation._make((day_of_year(month, day), heat, *whole, *reals, int(mgt10)))
        except (ValueError, OverflowError):
            raise folder.fault(name, line, "The operation's numbers are not in SWAT's columns.") from None
        if operation.action == Action.NOTHING:
            if previous in (Action.NOTHING, Action.END_YEAR):
                break
            operation = Operation(operations[-1].day, operations[-1].heat_fraction, Action.END_YEAR)
        previous = int(code)
        operations.append(operation)
    return tuple(operations)


def year_starts(operations: tuple[Operation, ...]) -> list[int]:
    """Return where each year of a rotation starts: after ``END_YEAR``, or at a date that has already passed."""
    steps = enumerate(pairwise(operations), 1)
    return [0] + [at for at, (last, this) in steps if last.action == Action.END_YEAR or _waits(last, this)]


def _waits(last: Operation, this: Operation) -> bool:
    return this.action != Action.END_YEAR and 0 < this.day < last.day


def rotated(lines: tuple[str, ...], operations: tuple[Operation, ...], years: int) -> tuple[str, ...]:
    """Return a schedule's lines for a run that starts this many years later, so that each year keeps its crop."""
    starts = year_starts(operations)
    cut = starts[years % len(starts)]
    return (*(*lines, "")[cut : len(operations)], *lines[:cut]) if cut else lines


def plants(operation: Operation) -> bool:
    """Say whether an operation puts a species on the field."""
    return operation.action in (Action.PLANT, Action.MONSOON_PLANT)
