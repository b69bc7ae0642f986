"""The China Meteorological Administration's daily files (SURF_CLI_CHN_MUL_DAY, version 3.0) and their codes."""

import io
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from suite.decoding import read_text
from suite.errors import InputError
from suite.precip.gauges.joining import joined
from suite.tables.long_form import check_size, widen

TRACE_CODES = (32700, 999990)
_MISSING_CODES = (32744, 32766, 999998, 999999)
_PRECIPITATION, _OTHER_ELEMENT = "-PRE-13011", re.compile(r"SURF_CLI_CHN_MUL_DAY-(?!PRE-)", re.IGNORECASE)
_ROW = re.compile(r"\s*[A-Z\d]\d{4}(?:[ \t]+-?\d+){9}(?:(?:[ \t]+\d){3})?[ \t]*$")
_COLUMNS = {0: "id", 1: "lat", 2: "lon", 3: "elevation", 4: "year", 5: "month", 6: "day", 9: "total"}
_ESTIMATED_ELEVATION = 100_000


def cma_files(path: Path) -> list[Path]:
    """Return a folder's precipitation files, or the file itself if it is one."""
    if path.is_dir():
        return sorted(each for each in path.iterdir() if _PRECIPITATION in each.name.upper())
    if _OTHER_ELEMENT.match(path.name):
        raise InputError("This CMA file is not of precipitation.", path, None, "Give those with PRE in their name.")
    if path.suffix.lower() != ".txt" or not path.is_file():
        return []
    return [path] if _ROW.match(read_text(path)[:1000].lstrip().partition("\n")[0]) else []


def decoded(values: np.ndarray, mm: np.ndarray) -> np.ndarray:
    """Return ``mm``, with what the codes among ``values`` stand for: nothing, a trace, or snow, sleet or dew.

    >>> values = np.array([125, 32766, 32700, 30012, 31105, 32003, 999702.5])
    >>> decoded(values, values / 10).tolist()
    [12.5, nan, 0.0, 1.2, 10.5, 0.3, 2.5]
    """
    codes = [np.isin(values, _MISSING_CODES), np.isin(values, TRACE_CODES)]
    typed = [(values >= 30_000) & (values < 33_000), (values >= 999_600) & (values < 999_900)]
    return np.select([*codes, *typed], [np.nan, 0, values % 1000 / 10, (values % 100).round(1)], mm)


def read_cma(files: Sequence[Path], wanted: Collection[str] | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the 20:00 to 20:00 totals [mm], and each station's latest position. ``wanted`` are ids; None is all."""
    parts, places, days = [], [], 0
    ids: set[str] = set()
    for path in files:
        rows, dates = _rows(path, wanted)
        total = rows["total"].to_numpy(float)
        parts.append(widen(decoded(total, total / 10), rows["id"], dates, path))
        places.append(rows.assign(time=dates).sort_values("time").drop_duplicates("id", keep="last"))
        days, ids = days + len(parts[-1]), ids | set(parts[-1])
        check_size(len(ids), days, path.parent)
    readings = joined(parts, files)
    last = pd.concat(places).sort_values("time").drop_duplicates("id", keep="last").set_index("id").sort_index()
    stations = last[["lat", "lon"]] // 100 + last[["lat", "lon"]] % 100 / 60  # 5258 is 52° 58'
    height = last["elevation"].where(
        last["elevation"] < 0.9 * _ESTIMATED_ELEVATION, last["elevation"] - _ESTIMATED_ELEVATION
    )
    return readings[stations.index], stations.assign(elevation=height / 10)


def _rows(path: Path, wanted: Collection[str] | None) -> tuple[pd.DataFrame, pd.DatetimeIndex]:
    lines = pd.Series(read_text(path).split("\n"), dtype=object)
    lines = lines.set_axis(lines.index + 1)[[bool(line.strip("\x1a \t")) for line in lines]]
    if wanted is not None:  # a national archive has twenty million rows
        lines = lines[[line.lstrip()[:5] in wanted for line in lines]]
    if faulty := [number for number, line in lines.items() if not _ROW.match(line)]:
        problem = "The row is not station, latitude, longitude, elevation, year, month, day and three amounts."
        raise InputError(problem, path, f"line {faulty[0]}", "Restore the file as it was downloaded.")
    if lines.empty:
        return pd.DataFrame(columns=list(_COLUMNS.values()), dtype=float).astype({"id": str}), pd.DatetimeIndex([])
    kinds = dict.fromkeys(_COLUMNS, float) | {0: str}
    rows = pd.read_csv(io.StringIO("\n".join(lines)), sep=r"\s+", header=None, usecols=list(_COLUMNS), dtype=kinds)
    rows = rows.rename(columns=_COLUMNS).set_axis(lines.index)
    dates = pd.DatetimeIndex(pd.to_datetime(rows[["year", "month", "day"]], errors="coerce"))
    if dates.hasnans:
        line = rows.index[dates.isna()][0]
        raise InputError("The row's year, month and day are no date.", path, f"line {line}", "Correct the line.")
    return rows, dates
