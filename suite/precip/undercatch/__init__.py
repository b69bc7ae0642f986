"""Correct gauges for the precipitation that wind carries past them. docs/reference/undercatch.md is the manual.

Each function here is one ``swatsuite undercatch`` command, and takes its options as keywords (see ``settings.py``).
A table may also be a folder of tables that follow each other in time.
"""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from suite.errors import InputError, Location
from suite.precip.undercatch.records import tables_of
from suite.precip.undercatch.series import corrected_series, filtered_series
from suite.precip.undercatch.settings import ApplySettings, Filter, FitSettings, RecordSettings, checked
from suite.progress import Progress, silent
from suite.tables import read_written, write_table

__all__ = ["apply_undercatch", "filter_bucket", "fit_undercatch", "transfer_undercatch"]


def filter_bucket(
    table: Location, out: Location | None = None, *, method: Filter = "naf", **options: Any
) -> pd.DataFrame:
    """Turn a weighing gauge's bucket content into ``precipitation`` [mm] by time, and write it if `out` is given."""
    if method not in get_args(Filter):
        raise InputError(f"There is no filter '{method}'.", None, "option --method", "Give naf or naf-seg.")
    return _series(filtered_series, Path(table), checked(RecordSettings, options | {"filter": method}), out)


def apply_undercatch(table: Location, out: Location | None = None, **options: Any) -> pd.DataFrame:
    """Correct a gauge with a published transfer function or a fitted model, and write it if `out` is given."""
    return _series(corrected_series, Path(table), checked(ApplySettings, options), out)


def fit_undercatch(table: Location, out: Location, *, progress: Progress = silent, **options: Any) -> pd.DataFrame:
    """Fit the transfer function and XGBoost to a gauge beside its reference. Write a folder, and return the scores."""
    return _fit([table], out, progress, options)


def transfer_undercatch(
    tables: Sequence[Location], out: Location, *, progress: Progress = silent, **options: Any
) -> pd.DataFrame:
    """Fit on each site and on all, and score every model at every site. Write a folder, and return the scores."""
    if isinstance(tables, str | PathLike) or len(tables) < 2:
        raise InputError("A transfer needs two sites or more.", remedy="Name a table for each, or use 'fit'.")
    return _fit(tables, out, progress, options)


def _fit(tables: Sequence[Location], out: Location, progress: Progress, options: dict[str, Any]) -> pd.DataFrame:
    from suite.precip.undercatch.sites import write_results  # xgboost is slow to import

    write_results(list(map(Path, tables)), Path(out), checked(FitSettings, options), progress)
    return read_written(Path(out, "scores.csv"))


def _series(
    make: Callable[..., pd.DataFrame], table: Path, settings: RecordSettings, out: Location | None
) -> pd.DataFrame:
    if out is None:
        return make(table, settings)
    among = table.is_dir() and Path(out).resolve().parent == table.resolve()
    if among or (Path(out).exists() and any(file.exists() and file.samefile(out) for file in tables_of(table))):
        raise InputError("The result would go over, or among, the input.", out, None, "Name another file for --out.")
    series = make(table, settings)
    write_table(series.reset_index(), out)
    return series
