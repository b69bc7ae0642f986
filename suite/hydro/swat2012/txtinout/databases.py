"""The plant, fertiliser, tillage, urban and septic databases, and atmospheric deposition."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.core.folder import Folder
from suite.hydro.swat2012.txtinout.fortran import fixed, fixed_row, free_row, real, repeated, words
from suite.hydro.swat2012.txtinout.inputs import FileInputs

# fmt: off
PLANT_ROWS = (
    ("BIO_E", "HVSTI", "BLAI", "FRGRW1", "LAIMX1", "FRGRW2", "LAIMX2", "DLAI", "CHTMX", "RDMX"),
    ("T_OPT", "T_BASE", "CNYLD", "CPYLD", "BN1", "BN2", "BN3", "BP1", "BP2", "BP3"),
    ("WSYF", "USLE_C", "GSI", "VPDFR", "FRGMAX", "WAVP", "CO2HI", "BIOEHI", "RSDCO_PL", "ALAI_MIN"),
    ("BIO_LEAF", "MAT_YRS", "BMX_TREES", "EXT_COEF", "BM_DIEOFF", "RSR1", "RSR2"),
)
# fmt: on
_LAST_PLANT_ROW = ((0, 8, 3), (0, 5, 0), *repeated(5, 8, 3))


class PlantEntry(NamedTuple):
    """A plant's four-letter name, and its values by SWAT's names, ``IDC`` included."""

    name: str
    values: dict[str, float]


class FertiliserEntry(NamedTuple):
    """Fractions of the mass applied; ``ammonia_share`` is a fraction of the mineral nitrogen."""

    mineral_nitrogen: float = 0.0
    mineral_phosphorus: float = 0.0
    organic_nitrogen: float = 0.0
    organic_phosphorus: float = 0.0
    ammonia_share: float = 0.0


class Tillage(NamedTuple):
    """The fraction of the soil that is mixed, down to what depth, and how rough it is left."""

    efficiency: float = 0.0
    depth_mm: float = 0.0
    roughness_mm: float = 0.0


class Urban(NamedTuple):
    """Fractions of the area, and the curve number of impervious ground."""

    impervious: float = 0.0
    connected: float = 0.0
    curve_number: float = 0.0


class EffluentEntry(NamedTuple):
    """What a kind of septic system discharges: m³ a day for each person, and its contents in mg/L."""

    flow: float
    oxygen_demand: float
    solids: float
    ammonium: float
    nitrate: float
    organic_nitrogen: float
    mineral_phosphorus: float
    organic_phosphorus: float


Entry = TypeVar("Entry")


def _entries(
    folder: Folder, name: str, size: int, parse: Callable[[list[str]], tuple[int, Entry]], heading: int = 0
) -> dict[int, Entry]:
    """Read entries of ``size`` lines. SWAT stops at the first that is numbered 0 or blank."""
    lines, entries = folder.lines(name, "file.cio"), {}
    for start in range(heading, len(lines) - size + 1, size):
        if not lines[start].strip("\x1a \t"):
            break
        try:
            number, entry = parse(lines[start : start + size])
        except (ValueError, IndexError, OverflowError):
            continue  # An error only if the project uses the entry.
        if number <= 0:
            break
        entries[number] = entry
    return entries


def read_plants(folder: Folder, name: str) -> dict[int, PlantEntry]:
    """Read plant.dat."""

    def parse(lines: list[str]) -> tuple[int, PlantEntry]:
        number, plant, kind = words(lines[0])[:3]
        rows = [*(free_row(line, 10) for line in lines[1:4]), fixed_row(lines[4], _LAST_PLANT_ROW)]
        values = {key: value for pair in zip(PLANT_ROWS, rows, strict=True) for key, value in zip(*pair, strict=True)}
        return int(number), PlantEntry(plant[:4], values | {"IDC": int(kind)})

    return _entries(folder, name, 5, parse)


def plant_inputs(plants: dict[int, PlantEntry], file: str) -> FileInputs:
    """Return the plants' values as columns, in their order, so that a parameter can change them like any other."""
    names = ("IDC", *(name for row in PLANT_ROWS for name in row))
    columns = {name: np.array([plant.values[name] for plant in plants.values()], float) for name in names}
    return FileInputs((file,) * len(plants), columns)


def write_plant_value(lines: list[str], number: int, name: str, value: float) -> None:
    """Put one real value of the plant with this number into the lines of plant.dat."""
    row = next(at for at, names in enumerate(PLANT_ROWS, 1) if name in names)
    column = PLANT_ROWS[row - 1].index(name)
    for start in range(0, len(lines) - 4, 5):
        if words(lines[start])[0].lstrip("0") != str(number):
            continue
        if row < len(PLANT_ROWS):
            numbers = list(free_row(lines[start + row], 10))
            numbers[column] = value
            lines[start + row] = " ".join(f"{each:#.10g}" for each in numbers)
        else:
            left = sum(width for _, width, _ in _LAST_PLANT_ROW[:column])
            lines[start + row] = (
                lines[start + row].ljust(left)[:left] + fixed(value, 8) + lines[start + row][left + 8 :]
            )


def read_fertilisers(folder: Folder, name: str) -> dict[int, FertiliserEntry]:
    """Read fert.dat."""
    columns = repeated(5, 8, 3, skip=13)
    return _entries(folder, name, 1, lambda lines: (int(lines[0][:4]), FertiliserEntry(*fixed_row(lines[0], columns))))


def read_tillages(folder: Folder, name: str) -> dict[int, Tillage]:
    """Read till.dat."""
    columns = ((23, 8, 3), (8, 8, 3), (8, 8, 3))
    return _entries(folder, name, 1, lambda lines: (int(lines[0][:4]), Tillage(*fixed_row(lines[0], columns))))


def read_urban(folder: Folder, name: str) -> dict[int, Urban]:
    """Read urban.dat."""

    def parse(lines: list[str]) -> tuple[int, Urban]:
        shares = fixed_row(lines[0], repeated(2, 8, 3, skip=64))
        return int(lines[0][:3]), Urban(*shares, *fixed_row(lines[1], ((60, 6, 1),)))

    return _entries(folder, name, 2, parse)


def read_effluents(folder: Folder, name: str) -> dict[int, EffluentEntry]:
    """Read septwq.dat, with SWAT's defaults for the nutrients."""

    def parse(lines: list[str]) -> tuple[int, EffluentEntry]:
        row = fixed_row(lines[1], repeated(10, 8, 3, skip=4))
        flow, demand, solids, nitrogen, ammonium, nitrate, nitrite, organic_nitrogen, phosphorus, mineral = row
        (organic,) = fixed_row(lines[2], ((4, 8, 3),))
        if not (ammonium or nitrate):
            ammonium, nitrate = 0.8 * nitrogen, 0.2 * nitrogen
        if not (phosphorus or mineral or organic):
            mineral, organic = 5.1, 0.9
        entry = EffluentEntry(flow, demand, solids, ammonium, nitrate + nitrite, organic_nitrogen, mineral, organic)
        return int(lines[0][:3]), entry

    return _entries(folder, name, 3, parse, heading=4)


class DepositionEntry(NamedTuple):
    """Ammonium and nitrate in rain [mg/L], then dry [kg/ha], by subbasin, step and these four.

    Without a ``first_month`` (12 × year + month − 1) the steps are the run's days. Or there is one step, a year, and
    NaN where the file gives nothing.
    """

    rates: NDArray[np.float64]
    first_month: int | None = None


def read_yearly_deposition(lines: list[str], subbasins: int, absent: float, in_columns: bool) -> DepositionEntry:
    """Read the rows after the file's heading, one for each subbasin."""
    rates = np.full((subbasins, 1, 4), absent)
    for row, line in zip(rates, lines if in_columns else filter(str.strip, lines), strict=False):
        with suppress(ValueError):  # SWAT passes over such a line
            row[:] = fixed_row(line, repeated(4, 10, 3, skip=8)) if in_columns else free_row(line, 4)
    return DepositionEntry(rates)


def _take(lines: Iterator[str], count: int) -> list[float]:
    """Read a free-format row, which starts on a new line and may run over several."""
    row: list[float] = []
    while len(row) < count:
        row += map(real, words(next(lines))[: count - len(row)])
    return row


def read_monthly_deposition(
    folder: Folder, name: str, lines: list[str], subbasins: int, years: int | None
) -> DepositionEntry:
    """Read the rows after the file's heading. With ``years``, they have that length and stand in fixed columns."""
    rest = filter(str.strip, lines)
    take = partial(_take, rest)
    try:
        month, year, months = map(int, (*fixed_row(next(rest), repeated(2, 6, 0)), 12 * years) if years else take(3))
        rows = [fixed_row(next(rest), repeated(months, 10, 3)) if years else take(months) for _ in range(4 * subbasins)]
        rates = np.array(rows).reshape(subbasins, 4, months)
    except (ValueError, OverflowError, StopIteration):
        problem = "IATMODEP is 1, but the file does not hold four rows of monthly values for each subbasin."
        raise folder.fault(name, None, problem, "Restore the file, or set IATMODEP to 0.") from None
    return DepositionEntry(rates.transpose(0, 2, 1), 12 * year + month - 1)


def read_daily_deposition(
    folder: Folder, name: str, lines: list[str], subbasins: int, days: pd.DatetimeIndex, loses_first_row: bool
) -> DepositionEntry:
    """Read the rows after the file's heading: a count of subbasins, then each day's date and four values for each.

    SWAT uses the dates only to find the first day. It loses the first row of a file without dates.
    """
    rest, start = filter(str.strip, lines), [days[0].year, days[0].day_of_year]
    try:
        listed = int(_take(rest, 1)[0])
        while (row := _take(rest, 2 + 4 * listed))[:2] != start and sum(row[:2]) > 0:
            if loses_first_row:
                problem = "The file starts before the run, so this revision would search it for ever."
                raise folder.fault(name, None, problem, "Remove the earlier days, or use a later revision.")
        rows = [] if loses_first_row or row[:2] != start else [row]
        rows += [_take(rest, 2 + 4 * listed) for _ in days[len(rows) :]]
        rates = np.array(rows)[:, 2:].reshape(len(days), listed, 4)
        rates = np.pad(rates, ((0, 0), (0, subbasins - listed), (0, 0)))
    except (ValueError, OverflowError, StopIteration):
        problem = f"IATMODEP is 2, but the file lacks a row for each day of the run, for up to {subbasins} subbasins."
        raise folder.fault(name, None, problem, "Complete the file, or set IATMODEP to 0.") from None
    return DepositionEntry(rates.transpose(1, 0, 2))
