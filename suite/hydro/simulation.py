"""Choose an engine, and run the `simulate` command."""

import hashlib
import logging
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
from filelock import FileLock, Timeout
from numba.core import event

from suite.errors import InputError
from suite.hydro.checkpoints import Simulate, resumable
from suite.hydro.cluster import Cluster, ClusterEngine, ClusterWorkers, open_cluster
from suite.hydro.engine.embedded import EmbeddedEngine
from suite.hydro.engine.kernel import compiled
from suite.hydro.executables.bench import Bench
from suite.hydro.executables.runner import ExecutableEngine, find_executable, how_to_name
from suite.hydro.executables.seam import Basin
from suite.hydro.executables.swat2012.rain import tell_adjustments
from suite.hydro.forcing import check_forcing, read_forcing
from suite.hydro.kinds import check_changes, check_reaches, kind_of, read_project
from suite.hydro.parameters import check_parameters, read_parameter_sets
from suite.hydro.project import Project
from suite.hydro.simulator import OK, Simulator
from suite.progress import Progress, silent
from suite.tables import write_table

File = str | PathLike[str]
MOST_FAILURES_TOLD = 20
COMPILING = "Compiling the engine, only this once"

log = logging.getLogger(__name__)


def executable_for(project: Basin, engine: str, executable: File | None = None) -> Path | None:
    """Return the executable that a command with this engine uses: the one named, or one that the system offers."""
    return None if engine == "embedded" else find_executable(kind_of(project), executable)


def open_simulator(
    project: Basin,
    engine: str = "auto",
    executable: File | None = None,
    workers: int | None = None,
    cluster: Cluster | None = None,
    timeout_seconds: float | None = None,
) -> Simulator:
    """Return the simulator for a project. A project that it cannot run is an InputError that names the option.

    With ``auto``, a SWAT2012 project runs on the embedded engine unless an executable is passed.
    """
    if engine not in ("auto", "embedded", "executable"):
        raise InputError(f"There is no engine '{engine}'.", remedy="Choose auto, embedded or executable.")
    if workers is not None and workers < 1:
        raise InputError(f"There cannot be {workers} workers.", remedy="Ask for one or more.")
    kind = kind_of(project)
    if isinstance(project, Project) and (engine == "embedded" or (engine == "auto" and executable is None)):
        return ClusterEngine(cluster, project) if cluster else EmbeddedEngine(project, workers)
    if engine == "embedded":
        remedy = f"Choose the engine 'auto', with a {kind.name} executable. {how_to_name(kind)}"
        raise InputError(f"The embedded engine does not run {kind.name} projects.", project.folder, None, remedy)
    if not (program := find_executable(kind, executable)):
        raise InputError(f"No {kind.name} executable was found.", project.folder, None, how_to_name(kind))
    where = ClusterWorkers(cluster, project, program) if cluster else Bench(project, program, workers)
    return ExecutableEngine(project, program, where, timeout_seconds)


def warm_up_engine(simulator: Simulator, progress: Progress) -> None:
    """Load the embedded engine's machine code, and report it as a task if it has to be compiled first."""

    class Compiling(event.Listener):
        started = False

        def on_start(self, _: event.Event) -> None:
            self.started = True
            progress(COMPILING, 0, 1)

        def on_end(self, _: event.Event) -> None:
            pass

    if isinstance(simulator, EmbeddedEngine):
        with event.install_listener("numba:compile", listener := Compiling()):
            compiled()
        if listener.started:
            progress(COMPILING, 1, 1)


def tell_skipped_changes(shipped: Basin, moved: Basin) -> None:
    """Give a notice if a later start passes the first date of lup.dat or an .ops file, for which SWAT then waits."""
    if isinstance(shipped, Project):
        own, first = ((project.period[0].year, project.period[0].day_of_year) for project in (shipped, moved))
        files = shipped.dated_changes()
        if skipped := [name for name, lines in files.items() if lines and own <= lines[0][:2] < first]:
            log.warning(
                "The run starts on %s, after the first change in %s%s. SWAT then makes none of such a file's changes. "
                "Start earlier, or move those dates into the run.",
                *(moved.period[0].date(), skipped[0], f" and {len(skipped) - 1} more files" * (len(skipped) > 1)),
            )


def tell_rain_adjustments(project: Basin, forcing: pd.DataFrame | None, label: str) -> None:
    """Give a notice if a SWAT2012 project scales or lapses a forcing. A SWAT+ project says so as it takes one."""
    if isinstance(project, Project) and forcing is not None:
        tell_adjustments(project, forcing, label)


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
    scheduler: str | None = None,
    timeout: float | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Run a project over its own period, and return m³/s by day with one column for each parameter set.

    A set that fails has an empty column, and a notice. The table's ``attrs["engine"]`` says what ran.

    Args:
        out: A CSV file to write the result to.
        parameters: A table with a ``set`` column and one column for each SWAT-CUP-style name.
        precipitation: A table with ``date`` and one column of mm for each subbasin number.
        reach: By default the outlet.
        scheduler: The address of a Dask scheduler to run on.
        timeout: The seconds after which a run of an executable counts as hung.
    """
    project = read_project(txtinout)
    program = executable_for(project, engine, executable)
    given = [Path(file) for file in (parameters, precipitation, program) if file is not None]
    if out is not None and (old := Path(out).resolve()).exists():
        of_project = old.parent.samefile(project.folder) and old.suffix.lower() != ".csv"
        if of_project or any(map(old.samefile, given + project.input_files)):
            raise InputError("This file is one of the inputs.", out, None, "Name another file for the flow.")
    reaches = check_reaches(project, None if reach is None else [reach])
    sets, forcing = pd.DataFrame(index=pd.Index(["flow"], name="set")), None
    if parameters is not None:
        sets = read_parameter_sets(parameters)
        _check_names(project, sets, parameters, strict=program is not None)
    if precipitation is not None:
        forcing = check_forcing(read_forcing(precipitation, project), project, precipitation)
        tell_rain_adjustments(project, forcing, f"the rain of {Path(precipitation).name}")

    with ExitStack() as stack:
        cluster = stack.enter_context(open_cluster(scheduler, progress=progress)) if scheduler else None
        simulator = open_simulator(project, engine, program, workers, cluster, timeout)
        warm_up_engine(simulator, progress)
        simulate: Simulate = partial(simulator.simulate, forcing, reaches=reaches)
        if isinstance(simulator, ExecutableEngine):
            stack.callback(simulator.close)
            if out is not None and len(sets) > 1:
                inputs = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in project.input_files]
                key = repr((inputs, simulator.sha256, reaches, timeout)).encode()
                key += b"" if forcing is None else forcing.to_numpy().tobytes()
                simulate = resumable(simulate, stack.enter_context(_store_beside(Path(out), key)))
        table = _gather(simulate, sets, project, parameters, progress)
        table.attrs["engine"] = simulator.name
        if isinstance(simulator, ExecutableEngine):
            table.attrs["engine"] += f" ({simulator.executable}, SHA-256 {simulator.sha256})"
        if out is not None:
            write_table(table, Path(out))
    return table


def _check_names(project: Basin, sets: pd.DataFrame, source: File, strict: bool) -> None:
    """A parameter that does nothing wastes hours on an executable, and is refused. Otherwise it gets a notice."""
    if isinstance(project, Project):
        check_parameters(project, sets.columns, source)
    try:
        check_changes(project, sets, source)
    except InputError as error:
        if strict or not isinstance(project, Project):
            raise
        log.warning("%s", error)


def _gather(
    simulate: Simulate, sets: pd.DataFrame, project: Basin, source: File | None, progress: Progress
) -> pd.DataFrame:
    flow, failures, done = np.empty((len(project.days), len(sets)), np.float32), dict[int, str](), 0
    progress("Simulating", done, len(sets))
    for block in simulate(sets):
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
        log.warning("In all, %d of the %d sets failed.", len(failures), len(sets))
    return pd.DataFrame(flow, project.days, list(sets.index))


@contextmanager
def _store_beside(out: Path, key: bytes) -> Iterator[Path]:
    """Give a folder for finished runs, which stays until the table has been written."""
    root = out.with_name(f".{out.name}.runs")
    store, lock = root / hashlib.sha256(key).hexdigest()[:24], FileLock(root / "lock")
    try:
        store.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError("Another command is writing this file.", out, None, "Wait for it, or name another.") from None
    except OSError as error:
        raise InputError(f"The file cannot be written: {error.strerror}.", out, None, "Name another.") from error
    finished = False
    try:
        yield store
        finished = True
    except InputError:
        finished = not any(store.iterdir())
        raise
    finally:
        lock.release()
        if finished:
            shutil.rmtree(root, ignore_errors=True)
