"""The `simulate` command: a project's daily flow, as one table."""

import hashlib
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import tee
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from suite.errors import InputError, Location
from suite.folders import locked
from suite.hydro.core.forcing import check_forcing, read_forcing
from suite.hydro.core.period import over_period, stated_period
from suite.hydro.core.project import Project, check_reaches, tell_remarks
from suite.hydro.core.simulator import OK, SUBBASIN_TERMS, collect
from suite.hydro.models import read_project
from suite.hydro.parameter_sets import Dictionaries, read_parameter_sets
from suite.hydro.running.checkpoints import Simulate, resumable
from suite.hydro.running.choice import choose, open_simulator
from suite.hydro.running.cluster import open_cluster
from suite.periods import DAY, span
from suite.progress import Progress, silent
from suite.tables import write_table

MOST_FAILURES_TOLD = 20
MOST_BALANCE_ROWS = 10_000_000

log = logging.getLogger(__name__)


def simulate_project(
    txtinout: Location,
    out: Location | None = None,
    *,
    engine: str = "auto",
    executable: Location | None = None,
    revision: str | int | None = None,
    parameters: Location | Dictionaries | None = None,
    precipitation: Location | None = None,
    period: Sequence[Any] | None = None,
    reach: int | None = None,
    balance: Location | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Run a project, and return m³/s by day with one column for each parameter set.

    A set that fails has an empty column, and a notice. The table's ``attrs`` name the ``engine`` and ``revision``.

    Args:
        out: A CSV file to write the result to.
        revision: The one to run the project as. By default the executable's, or that of the folder's outputs.
        parameters: A table with a ``set`` column and one column for each SWAT-CUP-style name. For SWAT+, also a
            calibration.cal or a list of pySWATPlus's dictionaries.
        precipitation: A table with ``date`` and one column of mm for each subbasin number.
        period: The first and the last day, or year. By default the project's own.
        reach: By default the outlet.
        balance: A CSV file to write each set's water balance to, in mm by day and subbasin.
        scheduler: The address of a Dask scheduler to run on.
        timeout: The seconds after which a run of an executable counts as hung.
    """
    choice = choose(read_project(txtinout), engine, executable, revision)
    project, program = choice.project, choice.executable
    source = parameters if isinstance(parameters, str | PathLike) else None
    given = [Path(file) for file in (source, precipitation, program) if file is not None]
    for file in (Path(file) for file in (out, balance) if file is not None and Path(file).exists()):
        of_project = (old := file.resolve()).parent.samefile(project.folder) and old.suffix.lower() != ".csv"
        if of_project or any(map(old.samefile, given + project.input_files)):
            raise InputError("This file is one of the inputs.", file, None, "Name another file for the result.")
    if balance is not None and out is not None and Path(balance).resolve() == Path(out).resolve():
        raise InputError("The flow and the balance would share this file.", out, None, "Name two files.")
    if period is not None:
        project = over_period(project, stated_period(period), own_rain=precipitation is None)
    reaches = check_reaches(project, None if reach is None else [reach])
    sets, forcing = pd.DataFrame(index=pd.Index(["flow"], name="set")), None
    if parameters is not None:
        sets = read_parameter_sets(parameters)
        _check_names(project, sets, source, strict=program is not None)
    if precipitation is not None:
        forcing = _read_rain(precipitation, project, is_asked=period is not None)
        project.tell_rain_adjustments(forcing, f"the rain of {Path(precipitation).name}")
    if balance is not None and len(sets) * len(project.days) * len(project.subbasins) > MOST_BALANCE_ROWS:
        problem = f"The balance would have more than {MOST_BALANCE_ROWS:,} rows, one for each set, day and subbasin."
        raise InputError(problem, balance, None, "Give fewer parameter sets, or a shorter --period.")
    tell_remarks(project)

    with ExitStack() as stack:
        cluster = stack.enter_context(open_cluster(scheduler, progress=progress)) if scheduler else None
        simulator = open_simulator(project, engine, program, workers, cluster, timeout)
        stack.callback(simulator.close)
        simulator.prepare(progress)
        simulate: Simulate = partial(simulator.simulate, forcing, reaches=reaches)
        if balance is not None:
            simulate = partial(simulator.simulate, forcing, reaches=reaches, by_subbasin=SUBBASIN_TERMS)
        elif program and out is not None and len(sets) > 1:
            inputs = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in project.input_files]
            key = repr((inputs, simulator.facts.sha256, reaches, timeout)).encode()
            key += b"" if forcing is None else forcing.to_numpy().tobytes()
            simulate = resumable(simulate, stack.enter_context(_store_beside(Path(out), key)))
        blocks, kept = tee(simulate(sets)) if balance is not None else (simulate(sets), iter(()))
        table = _gather(blocks, sets, project, source, progress)
        facts = simulator.facts
        table.attrs["engine"] = f"{facts.name} ({program}, SHA-256 {facts.sha256})" if program else facts.name
        table.attrs["revision"] = facts.revision
        table.attrs["why_revision"] = choice.reason if facts.revision == project.revision else "the one that ran"
        if out is not None:
            write_table(table, Path(out))
        if balance is not None:
            sums = collect(kept, sets.index)["subbasin_balance"].round(3).to_dataset("subbasin_term")
            write_table(sums.to_dataframe(["set", "subbasin", "time"]).reset_index(["set", "subbasin"]), Path(balance))
    return table


def _read_rain(file: Location, project: Project, is_asked: bool) -> pd.DataFrame:
    """Read a forcing, and say where its days are not those that are simulated."""
    table = read_forcing(file, project)
    days, (first, last) = table.dropna(how="all").index, project.period
    if len(days) and (days[0] > first or days[-1] < last):
        shared = max(first, days[0]), min(last, days[-1])
        option = f"--period {shared[0]:%Y-%m-%d} {shared[1]:%Y-%m-%d}" if shared[0] <= shared[1] else "--period"
        problem = f"Rain is missing: the table covers {span(days)}, and the run {span(project.period)}."
        place = f"{first if days[0] > first else days[-1] + DAY:%Y-%m-%d}"
        raise InputError(problem, file, place, f"Extend the table, or choose its days with {option}.")
    if len(days) and days[-1] > last and not is_asked:
        message = "The rain goes on to %s, but the flow ends with the project's period, on %s. --period changes that."
        log.warning(message, days[-1].date(), last.date())
    return check_forcing(table, project, file)


def _check_names(project: Project, sets: pd.DataFrame, source: Location | None, strict: bool) -> None:
    """A parameter that does nothing wastes hours on an executable, and is refused. Otherwise it gets a notice."""
    project.check_names(sets.columns, source)
    try:
        project.check_changes(sets, source)
    except InputError as error:
        if strict:
            raise
        log.warning("%s", error)


def _gather(
    blocks: Iterable[xr.Dataset], sets: pd.DataFrame, project: Project, source: Location | None, progress: Progress
) -> pd.DataFrame:
    flow, failures, done = np.empty((len(project.days), len(sets)), np.float32), dict[int, str](), 0
    progress("Simulating", done, len(sets))
    for block in blocks:
        rows = sets.index.get_indexer(block["set"].to_numpy())
        failures |= {row: status for row, status in zip(rows, block["status"].to_numpy(), strict=True) if status != OK}
        flow[:, rows] = block["flow"].to_numpy()[:, :, 0].T
        progress("Simulating", done := done + len(rows), len(sets))
    if len(failures) == len(sets):
        place = f"set '{sets.index[0]}'" if source else None
        raise InputError(f"The run failed: {failures[0]}.", source or project.folder, place, "Check its values.")
    for row in sorted(failures)[:MOST_FAILURES_TOLD]:
        values = ", ".join(f"{name} = {value:g}" for name, value in sets.iloc[row].items())
        log.warning("Set '%s' failed, and its column is empty: %s. It has %s.", sets.index[row], failures[row], values)
    if len(failures) > MOST_FAILURES_TOLD:
        log.warning("In all, %d of the %d parameter sets failed.", len(failures), len(sets))
    return pd.DataFrame(flow, project.days, list(sets.index))


@contextmanager
def _store_beside(out: Path, key: bytes) -> Iterator[Path]:
    """Give a folder for finished runs, which stays until the table has been written."""
    root = out.with_name(f".{out.name}.runs")
    store, finished = root / hashlib.sha256(key).hexdigest()[:24], False
    try:
        with locked(root, out):
            store.mkdir(exist_ok=True)
            try:
                yield store
                finished = True
            except InputError:
                finished = not any(store.iterdir())
                raise
    finally:
        if finished:
            shutil.rmtree(root, ignore_errors=True)
