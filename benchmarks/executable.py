"""Run the real SWAT2012 executable on a project, to compare the embedded engine with it."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd

from suite.hydro import export_project
from suite.hydro.txtinout.folder import ENCODING

DAILY, YEARLY = 1, 2


def prepare(project, folder, forcing=None, values=None, printing=DAILY):
    """Write a copy that prints as little as SWAT allows: one variable of each list, for one HRU."""
    folder = export_project(project, folder, forcing, values)
    lines = (folder / "file.cio").read_text(ENCODING).split("\n")
    lean = {59: str(printing), 60: "0", 61: "0", 62: "0", 65: "2" + " 0" * 19, 67: "1" + " 0" * 14}
    lean |= dict.fromkeys((69, 71), "1" + " 0" * 19) | dict.fromkeys((74, 75, 76, *range(79, 86)), "0")
    (folder / "file.cio").write_text("\n".join(lean.get(at, line) for at, line in enumerate(lines, 1)), ENCODING)
    return folder


def execute(executable, folder, zeroed_memory=False):
    """Run SWAT in a folder.

    Revision 692 reads two arrays that it never initialises (docs/engine.md). With ``zeroed_memory``, glibc hands it
    zeros, as a fresh process usually does by chance.
    """
    zeroed = {"GLIBC_TUNABLES": "glibc.malloc.perturb=255:glibc.malloc.tcache_count=0"} if zeroed_memory else {}
    done = subprocess.run([executable], cwd=folder, env=os.environ | zeroed, capture_output=True, text=True)
    if "successfully completed" not in done.stdout:
        raise RuntimeError(f"SWAT failed in {folder}: {done.stdout[-300:]} {done.stderr[-600:]}")


def read_flows(project, folder):
    """Return the daily flow [m³/s] of every reach from the output.rch of a lean run."""
    rows = (Path(folder) / "output.rch").read_text(ENCODING).splitlines()[9:]
    flows = np.array([row[37:49] for row in rows], float).reshape(len(project.days), -1)
    return pd.DataFrame(flows, project.days, [int(row[6:10]) for row in rows[: flows.shape[1]]])


def real_flows(executable, project, folder, forcing=None, values=None):
    """Export, run with zeroed memory, and read."""
    execute(executable, prepare(project, folder, forcing, values), zeroed_memory=True)
    return read_flows(project, folder)


def agreement(simulated, reference):
    """Return NSE, NSE of log flow, and the difference in volume [%]."""
    simulated, reference = np.asarray(simulated, float), np.asarray(reference, float)
    floor = reference.mean() / 100

    def nse(first, second):
        return 1 - np.sum((first - second) ** 2) / np.sum((second - second.mean()) ** 2)

    logs = np.log(simulated + floor), np.log(reference + floor)
    return nse(simulated, reference), nse(*logs), 100 * (simulated.sum() / reference.sum() - 1)
