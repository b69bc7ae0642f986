"""Run the real SWAT2012 executable on a project, to compare the embedded engine with it."""

import os
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd

from suite.hydro import check_forcing
from suite.hydro.core.folder import ENCODING
from suite.hydro.running import probe
from suite.hydro.running.local import failed_exit
from suite.hydro.running.supervisor import Supervisor
from suite.hydro.swat2012.executable.scratch import PRINT_STEP_LINE, LeanCopy, read_flow
from suite.hydro.swat2012.export import write_lines

DAILY, YEARLY = 1, 2
PATIENCE_SECONDS = 3600
ZEROED_MEMORY = {"GLIBC_TUNABLES": "glibc.malloc.perturb=255:glibc.malloc.tcache_count=0"}


def prepare(project, folder, forcing=None, values=None, printing=DAILY):
    """Write the lean copy that the product runs."""
    folder, forcing = Path(folder), None if forcing is None else check_forcing(forcing, project)
    LeanCopy(project, folder, forcing, project.reaches, detailed=False).reset({} if values is None else dict(values))
    lines = (folder / "file.cio").read_text(ENCODING).split("\n")[:-1]
    lines[PRINT_STEP_LINE - 1] = str(printing)
    write_lines(folder, "file.cio", lines)
    return folder


def execute(executable, folder, zeroed_memory=False):
    """Run SWAT in a folder.

    SWAT reads an irrigation efficiency that it never set (docs/methods/swat2012.md). With ``zeroed_memory``,
    glibc hands it zeros, as a fresh process usually does by chance.
    """
    zeroed = ZEROED_MEMORY if zeroed_memory else {}
    with closing(Supervisor(environment=os.environ | zeroed)) as supervisor:
        ending = supervisor.run(executable, folder, PATIENCE_SECONDS)
    if "successfully completed" not in ending.console:
        raise RuntimeError(f"SWAT failed in {folder}: {failed_exit(ending, PATIENCE_SECONDS)}")


def read_flows(project, folder):
    """Return the daily flow [m³/s] of every reach from the output.rch of a lean run."""
    flows = read_flow(project, Path(folder), project.reaches)
    return pd.DataFrame(flows, project.days, list(project.reaches))


def real_flows(executable, project, folder, forcing=None, values=None):
    """Export, run with zeroed memory, and read."""
    execute(executable, prepare(project, folder, forcing, values), zeroed_memory=True)
    return read_flows(project, folder)


def agreement(simulated, reference):
    """Return NSE, NSE of log flow, and the difference in volume [%]."""
    simulated, reference = np.asarray(simulated, float), np.asarray(reference, float)
    (nse, volume), floor = probe.agreement(simulated, reference), reference.mean() / 100
    return nse, probe.agreement(np.log(simulated + floor), np.log(reference + floor))[0], volume
