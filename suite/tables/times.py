"""Cells of text to instants: the days of `to_dates`, plus the time on the clock."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

import numpy as np
import pandas as pd

from suite.errors import InputError, Location
from suite.tables.dates import looks_like_date, to_dates
from suite.tables.names import find_column
from suite.tables.sheet import Sheet
from suite.tables.text import CELL

_ISO = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?")
_CLOCK = (
    r"^t? ?(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?\s*(?:(?P<half>[ap])m)?"
    r"\s*(?P<utc>z|utc|gmt)?(?:(?P<zone_hour>[-+]\d\d?):?(?P<zone_minute>\d\d)?)?$"
)
_CLOCK_NUMBERS = ("hour", "minute", "second", "zone_hour", "zone_minute")


def stamp_columns(sheet: Sheet) -> list[int]:
    """Return the position of a column that holds both day and clock, if any. Of a start and an end, it is the end."""
    rows = [row.split(CELL) for row in sheet.rows.head(3)]
    found = []
    for position, (name, *cells) in enumerate(zip(sheet.names, *rows, strict=True)):
        spelled = any(looks_like_date(cell) and re.search(r"[1-9]\d?:|:\d?[1-9]", cell) for cell in cells)
        numbered = any(re.fullmatch(r"\s*(?:\d{5}[.,]\d*[1-9]\d*|\d{12}|\d{14})\s*", cell) for cell in cells)
        if spelled or (numbered and re.search("time|date|utc", name, re.IGNORECASE)):
            found.append(position)
    return [position for position in found if "end" in sheet.names[position].casefold()][:1] or found[:1]


def clock_columns(names: Sequence[str]) -> list[str]:
    """Return the columns that are named as giving the time of day: a clock time or an hour, and then a minute."""
    hour = find_column(names, "hour", "hr", "hh", "hhmm", "hora", "uhrzeit", "zeit", "时", "time", "时间")
    minute = find_column(names, "minute", "minutes", "min", "分")
    return [name for name in (hour, minute) if name and hour]


def read_times(sheet: Sheet, dated_by: list[int], timed_by: list[int]) -> pd.DatetimeIndex:
    """Return the instants, without a zone, from the columns that give the day and any that give the time of day.

    Times stay on the table's own clock. If their zones differ, as across summer time, all go to the first row's.
    """
    if timed_by or len(dated_by) > 1:
        dates = sheet.cells(dated_by)
        seconds = _seconds(_as_clock(sheet.cells(timed_by)), sheet.path) if timed_by else np.zeros(len(dates))
    elif (times := _iso_times(sheet, dated_by[0])) is not None:
        return times
    else:
        dates, clocks = _days_and_clocks(sheet, dated_by[0])
        seconds = _seconds(clocks, sheet.path)
    days = to_dates(dates, list(dates.columns), sheet.path)
    return pd.DatetimeIndex(days.to_numpy("M8[s]") + np.rint(seconds).astype("m8[s]"), name="time")


def _iso_times(sheet: Sheet, position: int) -> pd.DatetimeIndex | None:
    """Parse a column at speed if every cell is like 2001-01-31 18:30, as in most large files."""
    if _ISO.fullmatch(first := sheet.rows.iloc[0].split(CELL)[position]):
        with suppress(ValueError):
            stamps = np.loadtxt(sheet.rows.to_numpy(), "S20", None, CELL, usecols=position, ndmin=1)
            if (np.strings.str_len(stamps) == len(first)).all():
                return pd.DatetimeIndex(stamps.astype("M8[s]"), name="time")
    return None


def _as_clock(clock: pd.DataFrame) -> pd.Series:
    """Spell an hour and a minute, a number of hours, or a logger's 1830 as 18:30."""
    first = clock.iloc[:, 0]
    if ":" in first.iloc[0]:
        return first
    numbers = clock.apply(lambda cells: pd.to_numeric(cells.str.replace(",", "."), errors="coerce"))
    hours = numbers.iloc[:, 0]
    minutes = hours // 100 * 60 + hours % 100 if hours.median() > 24 else hours * 60
    minutes = (minutes + numbers.iloc[:, 1:].sum(axis=1, skipna=False)).round().astype("category")
    return minutes.map(_spelled, na_action="ignore").astype(object).fillna(first).rename(first.name)


def _spelled(minutes: float) -> str:
    return f"{minutes // 60:.0f}:{minutes % 60:02.0f}"


def _days_and_clocks(sheet: Sheet, position: int) -> tuple[pd.DataFrame, pd.Series]:
    """Part each cell before its hour. `Sheet.cells` is made for cells that repeat, and is slow for these."""
    cells = np.loadtxt(sheet.rows.to_numpy(), object, None, CELL, usecols=position, ndmin=1)
    parts = np.fromiter(chain.from_iterable(map(_day_and_clock, map(str.strip, cells))), object).reshape(-1, 2)
    table = pd.DataFrame(parts, sheet.rows.index, [sheet.names[position]] * 2, object)
    return table.iloc[:, :1], table.iloc[:, 1]


def _day_and_clock(cell: str) -> tuple[str, str]:
    """Without a colon, a cell is 200101311830, a spreadsheet's days, or a day alone."""
    if (colon := cell.find(":")) > 2:
        return cell[: colon - 2].rstrip("tT, "), cell[colon - 2 :]
    if found := re.fullmatch(r"(\d{8})[T ]?(\d\d)(\d\d)?(\d\d)?", cell):
        return found[1], ":".join(found.groups("00")[1:])
    if found := re.fullmatch(r"(\d{5})[.,](\d+)", cell):
        return found[1], _spelled(round(float(f"0.{found[2]}") * 1440))  # Few decimals miss the minute by some seconds.
    return cell, "0:00"


def _seconds(clocks: pd.Series, path: Location) -> np.ndarray:
    """Return the seconds after midnight, in the first zone that a row states."""
    codes, spellings = pd.factorize(clocks)
    parts = spellings.str[:60].str.lower().str.replace(",", ".").str.extract(_CLOCK)
    hour, minute, second, zone_hour, zone_minute = (parts[name].astype(float) for name in _CLOCK_NUMBERS)
    hour = hour.where(parts["half"].isna(), hour.where(hour <= 12) % 12 + 12 * (parts["half"] == "p"))
    zones = 3600 * zone_hour + 60 * np.copysign(zone_minute.fillna(0), zone_hour)
    zones = zones.mask(zones.isna() & parts["utc"].notna(), 0)
    seconds = 3600 * hour + 60 * minute + second.fillna(0)
    if not (valid := (seconds <= 86_400).to_numpy()[codes]).all():
        problem = f"'{clocks.iloc[valid.argmin()][:40]}' is not a time."
        remedy = "Write times as year-month-day and a 24-hour clock, such as 2001-01-31 18:30."
        raise InputError(problem, path, f"line {clocks.index[valid.argmin()]}, column '{clocks.name}'", remedy)
    return (seconds - (zones - zones.bfill()[0]).fillna(0)).to_numpy()[codes]
