"""Compare the embedded engine's CPU time for one parameter set with the executable's and another checkout's.

    python -m benchmarks.speed --executable SWAT [--against CHECKOUT] TXTINOUT [TXTINOUT ...]

"Command" is the whole of `swatsuite simulate`, start-up and files included. "Runs" is the Python call on a loaded
project. NUMBA_CPU_NAME and NUMBA_CPU_FEATURES choose an instruction set for both checkouts. Needs Linux or macOS.
"""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from scipy.stats import qmc

from suite.hydro import DEFAULT_RANGES, read_project
from tests.support.executable import DAILY, YEARLY, execute, prepare

THIS_CHECKOUT = Path(__file__).parents[1]
COMMAND = "from suite.cli import main; main()"
RUNS = """
import sys, time
from suite.hydro import open_simulator, read_parameter_sets, read_project

simulator, sets = open_simulator(read_project(sys.argv[1]), workers=1), read_parameter_sets(sys.argv[2])

def seconds(count):
    start = time.process_time()
    list(simulator.simulate(None, sets[:count]))
    return (time.process_time() - start) / count

seconds(33)  # which prepares the weather, and loads or compiles the code for both widths of block
time.sleep(1)  # the threads of a BLAS library that was just loaded spin for a while, which counts as CPU time
print(*(min(seconds(count) for _ in range(3)) for count in (1, 64)))
"""


def parameter_sets(count, seed=1):
    """Draw a Latin hypercube over the default ranges."""
    sample = qmc.scale(
        qmc.LatinHypercube(len(DEFAULT_RANGES), rng=seed).random(count), *zip(*DEFAULT_RANGES.values(), strict=True)
    )
    return pd.DataFrame(sample, pd.Index([f"s{row + 1}" for row in range(count)], name="set"), list(DEFAULT_RANGES))


def child_seconds(run, *arguments, **keywords):
    """Return the CPU time of the processes that a call starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*arguments, **keywords)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def python_in(checkout, script, *arguments):
    """Run a script on a checkout's code, and return what it prints."""
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, cwd=checkout, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def engine_seconds(checkout, txtinout, sets_file, count):
    """Return the time for one set: in the command, among many runs, and alone."""
    alone, among_many = map(float, python_in(checkout, RUNS, txtinout, sets_file).split())
    arguments = ["--parameters", sets_file, "--engine", "embedded", "--out", sets_file.with_name("flow.csv")]
    command = child_seconds(python_in, checkout, COMMAND, "simulate", txtinout, *arguments) / count
    sets_file.with_name("flow.csv").unlink()
    return {"command": command, "runs": among_many, "one run": alone}


def measure(txtinout, executable, against, count, scratch):
    project, sets = read_project(txtinout), parameter_sets(count)
    daily, yearly = (
        child_seconds(execute, executable, prepare(project, scratch / f"{printing}", None, sets.iloc[0], printing))
        for printing in (DAILY, YEARLY)
    )
    sets.to_csv(scratch / "sets.csv")
    engine = engine_seconds(THIS_CHECKOUT, txtinout, scratch / "sets.csv", count)
    row = {"SWAT daily, s": daily} | {f"{kind}, ms": 1000 * seconds for kind, seconds in engine.items()}
    row |= {f"{kind} × daily": daily / seconds for kind, seconds in engine.items()}
    row["runs × yearly"] = yearly / engine["runs"]
    if against:
        other = engine_seconds(against.resolve(), txtinout, scratch / "sets.csv", count)
        row |= {f"{kind} × other": other[kind] / seconds for kind, seconds in engine.items()}
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", type=Path)
    parser.add_argument("--executable", default=os.environ.get("SWAT2012_EXECUTABLE", "swat2012"))
    parser.add_argument("--against", type=Path, help="another checkout of swatsuite")
    parser.add_argument("--sets", type=int, default=512, help="in the command; 64 or more")
    given = parser.parse_args()
    if given.sets < 64:
        parser.error("--sets must be 64 or more")
    rows = {}
    for txtinout in map(Path.resolve, given.projects):
        with tempfile.TemporaryDirectory() as scratch:
            rows[txtinout.parent.name] = measure(txtinout, given.executable, given.against, given.sets, Path(scratch))
    table = pd.DataFrame(rows).T
    table.loc["geometric mean"] = table.apply(statistics.geometric_mean)
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
