"""Rebuild swat_project/ and record the real executable's flow for it, after a change to the demo or to `build`.

python tests/demo/refresh.py PATH_TO_SWAT2012
"""

import shutil
import sys
import tempfile
from pathlib import Path

from suite.demo import write_demo_project
from suite.hydro import simulate_project
from suite.tables import write_table

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1] / "swat_project"

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        built = write_demo_project(scratch)
        real = {"engine": "executable", "executable": sys.argv[1]}
        flow = simulate_project(built, parameters=HERE / "reference" / "parameter_sets.csv", **real)
        flow.insert(0, "base", simulate_project(built, **real)["flow"])
        write_table(flow, HERE / "reference" / "synthetic_flow_rev692.csv")
        shutil.rmtree(PROJECT, ignore_errors=True)
        shutil.copytree(built, PROJECT)
