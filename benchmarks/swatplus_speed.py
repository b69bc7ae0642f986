"""Compare the embedded SWAT+ engine's CPU time for one parameter set with the executable's, side by side.

    python -m benchmarks.swatplus_speed --executable SWATPLUS TXTINOUT [TXTINOUT ...] [--sets N]

The executable prints only the outlet's flow, and only its own process is timed. The engine's time includes reading the
project, generating its weather and setting up every block. Needs Linux or macOS.
"""

import argparse
import logging
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd
from scipy.stats import qmc

from benchmarks.speed import child_seconds
from suite.hydro import agreement, choose, collect, open_simulator, read_project


def measure(txtinout, executable, count):
    start = time.process_time()
    project = choose(read_project(txtinout), "executable", executable).project
    ranges = pd.DataFrame(project.default_ranges())
    sets = pd.DataFrame(qmc.scale(qmc.LatinHypercube(ranges.shape[1], rng=1).random(count), *ranges.to_numpy()))
    sets.columns = ranges.columns
    flow = collect(open_simulator(project, workers=1).simulate(None, sets), sets.index).flow
    engine = (time.process_time() - start) / count
    with tempfile.TemporaryDirectory() as folder:
        scratch = project.open_scratch(Path(folder, "copy"), None, [project.outlet], False)
        scratch.reset(sets.iloc[0].to_dict())
        real = child_seconds(subprocess.run, [executable], cwd=scratch.folder, stdout=subprocess.DEVNULL, check=True)
        nse, _ = agreement(flow[0, :, 0].to_numpy(), scratch.flow()[:, 0])
    size = {"HRUs": len(project.hrus), "days": len(project.days)}
    return size | {"executable s": real, "engine ms": 1000 * engine, "ratio": real / engine, "NSE": nse}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("txtinout", type=Path, nargs="+")
    parser.add_argument("--executable", type=Path, required=True)
    parser.add_argument("--sets", type=int, default=128)
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    executable = arguments.executable.resolve()
    choose(read_project(arguments.txtinout[0]), "executable", executable).project.kernel().code.load()
    rows = {folder.resolve().parent.name: measure(folder, executable, arguments.sets) for folder in arguments.txtinout}
    print(pd.DataFrame(rows).T.round(4).to_string())
    print(f"Geometric mean: {statistics.geometric_mean(row['ratio'] for row in rows.values()):.0f} times as fast.")


if __name__ == "__main__":
    main()
