"""The embedded SWAT+ engine against the executable, at the outlet and in inner channels.

    python -m benchmarks.swatplus_agreement --executable swatplus TxtInOut [--sets parameter_sets.csv]

Where a run misses the bounds, the executable is also compared with itself, after the seventh digit of the soils'
available water and conductivity has been changed. That shows how far the model itself is determined by its inputs.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import pandas as pd

from suite.hydro import choose, collect, open_simulator, read_project
from tests.support.executable import agreement
from tests.support.plus_agreement import given_sets, is_within_bounds, nudged


def flows(simulator, values, reaches):
    return collect(simulator.simulate(None, pd.DataFrame([values]) if values else None, reaches)).flow[0].to_numpy()


def scores(simulated, reference):
    """Return a line on the outlet, which is the first channel, and on the worst of all that flow."""
    found = np.array([agreement(*pair) for pair in zip(simulated.T, reference.T, strict=True) if pair[1].std() > 0])
    good = sum(map(is_within_bounds, found))
    worst = *found[:, :2].min(axis=0), abs(found[:, 2]).max()
    line = "outlet {:.5f} {:.4f} {:+.3f}%, worst {:.5f} {:.4f} {:.3f}%".format(*found[0], *worst)
    return f"{line}, {good} of {len(found)} channels within the bounds", good == len(found)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--executable", required=True)
    parser.add_argument("--sets", type=Path, help="a table of parameter, change_type, and s1 to s4")
    parser.add_argument("--channels", type=int, default=30)
    parser.add_argument("--repeats", type=int, default=2, help="how often the executable is compared with itself")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    project = choose(read_project(options.project), "executable", options.executable).project
    spread = project.reaches[:: max(len(project.reaches) // options.channels, 1)]
    reaches = list(dict.fromkeys([project.outlet, *spread]))
    sets = {"base": {}} | (given_sets(options.sets).to_dict("index") if options.sets else {})
    print(f"SWAT+ {project.revision}, {len(project.hrus)} HRUs: NSE, NSE of log flow, and volume")
    embedded, executable = (open_simulator(project, each, options.executable, 1) for each in ("embedded", "executable"))
    for name, values in sets.items():
        real = flows(executable, values, reaches)
        line, agrees = scores(flows(embedded, values, reaches), real)
        print(f"{name}: {line}", flush=True)
        for changed in [] if agrees else nudged(values, options.repeats).to_dict("records"):
            line, _ = scores(flows(executable, changed, reaches), real)
            print(f"  the executable against itself: {line}", flush=True)


if __name__ == "__main__":
    main()
