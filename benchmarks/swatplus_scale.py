"""Time and memory of the embedded SWAT+ engine on synthetic basins of about 10,000 HRUs, with two workers.

    python -m benchmarks.swatplus_scale

Needs Linux. No executable is needed.
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from suite.hydro import OK, collect, open_simulator, read_project
from tests.support.random_plus_basins import Basin

UNITS, SETS = 5100, 32
# HRUs that share the random numbers of their tables must all go day by day, which is the slowest case.
SEEDS = {"independent HRUs": 1, "HRUs that go day by day": 2}


def main():
    for case, seed in SEEDS.items():
        with tempfile.TemporaryDirectory() as folder:
            txtinout = Basin(seed, units=UNITS).write(Path(folder, "TxtInOut"))
            start = time.process_time()
            project, sets = read_project(txtinout), pd.DataFrame({"r__cn2": np.linspace(-0.2, 0.2, SETS)})
            run = collect(open_simulator(project, workers=2).simulate(None, sets))
        size = f"{len(project.hrus)} HRUs, {len(project.days)} days, {int((run.status == OK).sum())} of {SETS} sets"
        gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{case}: {size}, {time.process_time() - start:.0f} CPU s, at most {gigabytes:.2f} GB so far")


if __name__ == "__main__":
    main()
