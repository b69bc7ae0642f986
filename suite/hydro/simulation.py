"""Choose an engine, and run the `simulate` command."""

from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.hydro.engine.embedded import EmbeddedEngine
from suite.hydro.forcing import check_forcing, read_forcing
from suite.hydro.parameters import check_parameters, read_parameter_sets
from suite.hydro.project import Project, read_project
from suite.hydro.simulator import OK, Simulator
from suite.progress import Progress, silent
from suite.tables import write_table

File = str | PathLike[str]


def open_simulator(
    project: Project, engine: str = "auto", executable: File | None = None, workers: int | None = None
) -> Simulator:
    """Return the simulator for a project. A project that it cannot run is an InputError that names the option."""
    if engine not in ("auto", "embedded", "executable"):
        raise InputError(f"There is no engine '{engine}'.", remedy="Choose auto or embedded.")
    if engine == "executable" or (engine == "auto" and executable is not None):
        remedy = "Use the embedded engine, or write a project with `swatsuite export` and run SWAT on it."
        raise InputError("This version cannot drive a SWAT executable.", remedy=remedy)
    return EmbeddedEngine(project, workers)


def simulate_project(
    txtinout: File,
    out: File | None = None,
    *,
    engine: str = "auto",
    executable: File | None = None,
    parameters: File | None = None,
    precipitation: File | None = None,
    reach: int | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Run a project over its own period, and return m³/s by day with one column for each parameter set.

    Args:
        out: A CSV file to write the result to.
        parameters: A table with a ``set`` column and one column for each SWAT-CUP-style name.
        precipitation: A table with ``date`` and one column of mm for each subbasin number.
        reach: By default the outlet.
    """
    project = read_project(txtinout)
    given = [Path(file) for file in (parameters, precipitation) if file is not None]
    if out is not None and Path(out).exists() and any(map(Path(out).samefile, given + project.input_files)):
        raise InputError("This file is one of the inputs.", out, None, "Name another file for the flow.")
    simulator = open_simulator(project, engine, executable, workers)
    sets, forcing = pd.DataFrame(index=pd.Index(["flow"], name="set")), None
    if parameters is not None:
        sets = read_parameter_sets(parameters)
        check_parameters(project, sets.columns, parameters)
    if precipitation is not None:
        forcing = check_forcing(read_forcing(precipitation, project), project, precipitation)

    flow, done = np.empty((len(project.days), len(sets)), np.float32), 0
    progress("Simulating", done, len(sets))
    for block in simulator.simulate(forcing, sets, None if reach is None else [reach]):
        names = block["set"].to_numpy()
        for name, status in zip(names, block["status"].to_numpy(), strict=True):
            if status != OK:
                place = f"set '{name}'" if parameters else None
                raise InputError(f"The run failed: {status}.", parameters or txtinout, place, "Check its values.")
        flow[:, sets.index.get_indexer(names)] = block["flow"].to_numpy()[:, :, 0].T
        progress("Simulating", done := done + len(names), len(sets))
    table = pd.DataFrame(flow, project.days, list(sets.index))
    if out is not None:
        write_table(table, Path(out))
    return table
