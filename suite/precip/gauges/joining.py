"""One table from the readings of several files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.tables.long_form import check_size


def joined(parts: Sequence[pd.DataFrame], files: Sequence[Path]) -> pd.DataFrame:
    """Join the files' tables, which may share stations and days if they agree."""
    folder, stations = files[0].parent, pd.Index(dict.fromkeys(name for part in parts for name in part))
    days = pd.DatetimeIndex(np.unique(np.concatenate([part.index for part in parts])), name="time")
    check_size(len(stations), len(days), folder)
    table = np.full((len(days), len(stations)), np.nan)
    for part in parts:
        cells = np.ix_(days.get_indexer(part.index), stations.get_indexer(part.columns))
        earlier, values = table[cells], part.to_numpy(float)
        if len(conflicts := np.argwhere((earlier < values) | (earlier > values))):
            day, station = part.index[conflicts[0, 0]], part.columns[conflicts[0, 1]]
            names = [each.name for each, own in zip(files, parts, strict=True) if station in own and day in own.index]
            problem = f"Station {station} has {day:%Y-%m-%d} twice with different values, in {' and '.join(names)}."
            raise InputError(problem, folder, None, "Keep one file for each station and period.")
        table[cells] = np.fmax(earlier, values)
    return pd.DataFrame(table, days, stations, copy=False)
