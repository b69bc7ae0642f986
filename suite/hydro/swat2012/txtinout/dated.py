"""Changes on a given date: the conservation practices of .ops files, and the land-use updates of lup.dat."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

import pandas as pd

from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.txtinout.fortran import fixed_row, free_row, repeated
from suite.hydro.swat2012.txtinout.schedule import day_of_year, month_and_day
from suite.periods import Period

LAND_USE = "lup.dat"


class Practice(IntEnum):
    """The codes of .ops that change flow. Filter strips, grassed waterways, residue management and salt do not."""

    TERRACES = 1
    DRAINS = 2
    CONTOURING = 3
    STRIP_CROPPING = 5
    FIRE = 6
    PLANT_UPDATE = 8
    GENERIC = 10


_SALT = 11
# fmt: off
PRACTICE_COLUMNS = (
    (1, 2, 0), (1, 2, 0), (5, 4, 0), (1, 2, 0), (1, 4, 0), (1, 3, 0),
    (1, 6, 2), (1, 12, 5), (1, 6, 2), (1, 11, 5), (1, 8, 2), (1, 6, 2), (1, 5, 2), (0, 5, 2),
)
# fmt: on


class DatedChange(NamedTuple):
    """A line of .ops or lup.dat.

    Attributes:
        code: A `Practice`, or the number of the land-use update.
        values: MGT1 to MGT10 of a practice, under their own numbers.
        file: Of the HRUs' new shares.
    """

    year: int
    day: int
    code: int
    line: int
    values: tuple[float, ...] = ()
    file: str = ""


def read_dated_changes(folder: Folder, name: str) -> list[DatedChange]:
    """Read an .ops file or lup.dat, in the order in which SWAT waits for its lines."""
    changes = []
    rows = islice(enumerate(folder.lines(name, "file.cio"), 1), 0 if name == LAND_USE else 1, None)
    for line, text in rows:
        try:
            if name == LAND_USE:
                number, month, day, year = fixed_row(text, repeated(4, 5, 0))
                if not number:
                    break
                changes.append(
                    DatedChange(int(year), day_of_year(month, day), int(number), line, (), text[21:34].strip())
                )
                continue
            month, day, year, code, *values = fixed_row(text, PRACTICE_COLUMNS)
            changes.append(DatedChange(int(year), day_of_year(month, day), int(code), line, (0.0, *values)))
            if code == _SALT:  # it takes three more lines
                list(islice(rows, 3))
        except (ValueError, OverflowError):
            raise folder.fault(name, line, "The numbers are not in SWAT's columns.") from None
    if name != LAND_USE:
        return changes
    by_number = {change.code: change for change in changes}
    absent = min(set(range(1, len(by_number) + 2)) - by_number.keys())
    return [by_number[number] for number in range(1, absent)]


def reached(changes: list[DatedChange], period: Period) -> Iterator[DatedChange]:
    """Yield the changes that a run makes. SWAT waits for each date in turn, so one that never comes blocks the rest."""
    now, last = ((day.year, day.day_of_year) for day in period)
    for change in changes:
        if not 1 <= change.day <= 365 + (change.year % 4 == 0) or not now <= (change.year, change.day) <= last:
            return
        now = change.year, change.day + bool(change.file)  # there is one land-use update a day at most
        yield change


def caught_up(changes: list[DatedChange], own_start: pd.Timestamp, period: Period) -> list[DatedChange]:
    """Move the changes between the project's own start and a later one onto the run's first days.

    SWAT would wait for their dates for ever, and make none of the later changes either.
    """
    free, moved = period[0], []
    for change in reached(changes, (own_start, period[1])):
        if (change.year, change.day) >= (free.year, free.day_of_year):
            break
        moved.append(change._replace(year=free.year, day=free.day_of_year))
        if change.file:  # there is one land-use update a day at most
            free += pd.Timedelta(days=1)
    return moved + changes[len(moved) :]


def with_date(line: str, change: DatedChange) -> str:
    """Put a change's date into its line."""
    month, day = month_and_day(change.day)
    if change.file:
        return f"{change.code:5}{month:5}{day:5}{change.year:5} {change.file}"
    return f" {month:2} {day:2}{change.year:9}{line[15:]}"


def read_shares(folder: Folder, name: str, hrus: int) -> list[float]:
    """Read each HRU's new share of its subbasin. SWAT takes the rows in order, whatever their numbers."""
    rows = [(line, text) for line, text in enumerate(folder.lines(name, LAND_USE), 1) if line > 1 and text.strip()]
    if len(rows) < hrus:
        problem = f"It has {len(rows)} rows, and the project {hrus} HRUs, so SWAT would update only part of the land."
        raise folder.fault(name, None, problem, "Give every HRU a row.")
    shares = []
    for line, text in rows[:hrus]:
        try:
            shares.append(free_row(text, 2)[1])
        except ValueError:
            raise folder.fault(name, line, "The row must hold an HRU's number and its share.") from None
    return shares
