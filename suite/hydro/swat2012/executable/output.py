"""Read what SWAT2012 prints. A file that is short or garbled raises ValueError."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.core.folder import ENCODING
from suite.hydro.swat2012.txtinout.fortran import real

HEADER_LINES = 9
_BALANCE = (
    *("precipitation", "surface_runoff", "lateral_flow", "groundwater_flow", "percolation", "tile_flow"),
    *("soil_water_change", "et", "pet", "water_yield"),
)
# Revisions differ in the width of the labels, so the first row tells where the day and the value stand.
_ROW = re.compile(rb"(?:REACH|BIGSUB) *\d+ +\d+ +(\d+) *0?\.\d+E[+-]\d\d( *\S+)")


def read_revision(file: Path) -> str:
    """Return the revision in the heading of an output file."""
    with file.open("rb") as stream:
        found = re.search(rb"Rev(?:ision)?\.? *(\d[\w.]*)", b"".join(islice(stream, 3)), re.IGNORECASE)
    return found[1].decode() if found else "unknown"


def read_daily(file: Path, days: pd.DatetimeIndex, numbers: Sequence[int], position: int = 0) -> NDArray[np.float64]:
    """Return the variable at a position of a daily output.rch or output.sub, by day and by reach or subbasin.

    All rows are equally long, so only the bytes that are asked for are touched.
    """
    with file.open("rb") as stream:
        start, first = sum(map(len, islice(stream, HEADER_LINES))), stream.readline()
    if not (row := _ROW.match(first)):
        raise ValueError(f"{file.name} does not start with a row of daily results")
    count, rest = divmod(file.stat().st_size - start, len(first) * len(days))
    if rest or count < max(numbers):
        raise ValueError(f"{file.name} does not hold all {len(days):,} days")
    rows = np.array(np.memmap(file, "u1", "r", start, (len(days), count, len(first)))[:, np.subtract(numbers, 1)])

    def field(begin: int, end: int) -> NDArray[np.bytes_]:
        return np.ascontiguousarray(rows[..., begin:end]).view(f"S{end - begin}")[..., 0]

    if not np.array_equal(field(row.end(1) - 3, row.end(1))[:, 0].astype(int), days.day_of_year):
        raise ValueError(f"{file.name} holds other days than were asked for")
    begin, end = row.span(2)
    cells = field(begin + position * (end - begin), end + position * (end - begin))
    try:
        return cells.astype(float)
    except ValueError:  # Fortran drops the E from an exponent of three digits.
        return np.reshape([number(cell.decode(ENCODING)) for cell in cells.ravel()], cells.shape)


def number(text: str) -> float:
    """Read a printed value. One that is infinite, or that overflowed its field, is NaN."""
    try:
        return real(text)
    except ValueError:
        return np.nan


def read_hrus(file: Path, days: pd.DatetimeIndex, hrus: int, count: int) -> NDArray[np.float64]:
    """Return the first variables of a daily output.hru, by day, HRU and variable. They end its equally long rows."""
    with file.open("rb") as stream:
        start, first = sum(map(len, islice(stream, HEADER_LINES))), stream.readline()
    if file.stat().st_size - start != len(first) * len(days) * hrus:
        raise ValueError(f"{file.name} does not hold {hrus:,} HRUs on all {len(days):,} days")
    rows, end = np.memmap(file, "u1", "r", start, (len(days), hrus, len(first))), len(first.rstrip(b"\r\n"))
    return np.ascontiguousarray(rows[..., end - 10 * count : end]).view("S10").astype(float)


def read_balance(file: Path, days: pd.DatetimeIndex) -> pd.DataFrame:
    """Return the basin's daily water balance [mm] from output.std, whose monthly and yearly rows are passed over."""
    stamps, rows = [b"%5d" % day for day in days.day_of_year], list[bytes]()
    width = 8 * len(_BALANCE)
    for line in file.read_bytes().splitlines():
        if len(rows) < len(days) and len(line) > 5 + width and line.startswith(stamps[len(rows)]):
            rows.append(line[5 : 5 + width])
    if len(rows) < len(days):
        raise ValueError(f"{file.name} holds {len(rows):,} of {len(days):,} days")
    table = pd.DataFrame(np.frombuffer(b"".join(rows), "S8").astype(float).reshape(len(days), -1), days, list(_BALANCE))
    return table.assign(soil_water_change=table["soil_water_change"].diff().fillna(0))  # SWAT prints the store
