"""ArcSWAT's weather input: a table of locations, and beside it a file of daily values for each name in it."""

import re
from pathlib import Path

import pandas as pd

from suite.decoding import read_text
from suite.errors import InputError
from suite.missing import SERIES_CODES
from suite.tables import to_dates, to_numbers
from suite.tables.layout import TableLayout
from suite.tables.long_form import check_size


def station_files(names: pd.Series, index: Path) -> list[Path]:
    """Return the file of each name, in any letter case. ``names`` are by line of the location table."""
    beside = {path.name.casefold(): path for path in index.parent.iterdir()}
    files = []
    for line, name in names.items():
        if not (found := beside.get(f"{name.casefold().removesuffix('.txt')}.txt")):
            problem = f"The table has no dates, and so is read as ArcSWAT's locations, but there is no '{name}.txt'."
            raise InputError(problem, index, f"line {line}", "Put each station's file beside the table.")
        files.append(found)
    return files


def read_station_files(names: pd.Series, index: Path, layout: TableLayout, position: int | None = None) -> pd.DataFrame:
    """Return the files' values, with a column for each name. A ``position`` picks one of a line's two temperatures."""
    series = {}
    for name, path in zip(names, station_files(names, index), strict=True):
        series[name] = _read_values(path, layout, position)
        check_size(len(names), len(series[name]), index)
    firsts, lasts = zip(*(values.index[[0, -1]] for values in series.values()), strict=True)
    check_size(len(names), (max(lasts) - min(firsts)).days, index)
    return pd.DataFrame(series, pd.date_range(min(firsts), max(lasts), name="time"))


def _read_values(path: Path, layout: TableLayout, position: int | None) -> pd.Series:
    text = read_text(path).rstrip()
    first = text[: len(text) - len(text.lstrip())].count("\n") + 1
    start, *cells = (line.strip(' \t,;"') for line in text.lstrip().split("\n"))
    if not re.fullmatch(r"\d{8}", start) or not cells:
        remedy = "Write the first day as YYYYMMDD, then one daily value a line. Sub-daily files are not read."
        raise InputError("The file does not start with a date alone, and values.", path, f"line {first}", remedy)
    if "" in cells:
        problem = "The line is empty. It may be a missing day or a stray line, and the dates below depend on which."
        raise InputError(problem, path, f"line {first + 1 + cells.index('')}", "Write -99 in it, or remove it.")
    if position is not None:
        pairs = [re.split(r"\s*;\s*" if ";" in cell else r"\s*,\s*|\s+", cell) for cell in cells]
        if faulty := [at for at, pair in enumerate(pairs) if len(pair) != 2]:
            remedy = "Write the maximum, a comma and the minimum."
            raise InputError("The line does not hold two values.", path, f"line {first + 1 + faulty[0]}", remedy)
        cells = [pair[position] for pair in pairs]
    [day] = to_dates(pd.DataFrame({"date": [start]}, [first]), ["date"], path)
    table = pd.DataFrame({"mm": cells}, range(first + 1, first + 1 + len(cells)), dtype=object)
    values = to_numbers(table, ["mm"], path, SERIES_CODES, layout.codes)["mm"]
    return values.set_axis(pd.date_range(day, periods=len(values)))
