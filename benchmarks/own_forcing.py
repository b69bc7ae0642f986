"""Show whether a scenario's own calibration loses anything by starting from the shared set, with fewer runs.

    python -m benchmarks.own_forcing DATA [BASIN ...] [--seeds 5]

It gives the median calibration NSE of that search, and of a full one that knows nothing of the shared set. Santa Lucía
has CHIRPS and xgboost. The other basins get two synthetic scenarios: their own rain with daily errors and a bias.
"""

import argparse
import logging
import statistics
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np

import suite
from benchmarks.basins import PERIODS, REVISION, study_of, written
from suite import hydro
from suite.calibration import SearchSettings
from suite.study.statistics.depths import basin_mean
from suite.study.steps.timing import inherited_runs

BIASES = {"synthetic dry": 0.92, "synthetic wet": 1.08}
FIRST_SEED = 21
"""The length of the shorter search was chosen with lower seeds."""


def with_synthetic_scenarios(study, folder):
    project = hydro.read_project(folder / "TxtInOut", REVISION["revision"])
    rain, _ = hydro.own_rain(project)
    years, generator = slice(*map(str, study["periods"]["calibration"])), np.random.default_rng(1)
    scenarios = {"OBS": {"method": "gauges"}}
    for name, bias in BIASES.items():
        changed = rain.mul(generator.lognormal(0, 0.5, len(rain)), axis=0)
        own, new = (basin_mean(each[years], project).sum() for each in (rain, changed))
        (changed * bias * own / new).round(1).to_csv(folder / f"{name}.csv")
        scenarios[name] = {"method": "file", "path": f"{name}.csv"}
    # Both searches get the same warm-up, though the project's own rain may start earlier.
    return study | {"scenarios": scenarios, "swat": study["swat"] | {"start": f"{rain.index[0]:%Y-%m-%d}"}}


def steps_of(folder):
    return suite.open_run(folder).provenance["steps"]


def both_searches(study, folder):
    """Yield each other scenario, with the facts of its own search and of a full one."""
    checked = study | {"calibration": {"checks": {"other_seeds": 0, "frozen_weather": False}}}
    steps = steps_of(suite.compare_study(written(checked, folder / "study.yaml")))
    # The optimisation of the shared set went on from the fit of the timing, so a full one gets those runs too.
    polish = SearchSettings().for_best_set(inherited_runs(steps["calibration"])).polish_runs
    for name in list(study["scenarios"])[1:]:
        search = {"forcing": name, "timing": steps[f"flow {name}"]["timing_hours"], "iterations": 1, "polish": polish}
        alone = study | {"calibration": search | {"morris": 0, "checks": False}}
        full = steps_of(suite.calibrate_study(written(alone, folder / "study.yaml")))["calibration"]
        yield name, steps[f"calibration on {name}"], full


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("basins", nargs="*", default=list(PERIODS))
    parser.add_argument("--seeds", type=int, default=5)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    for basin in options.basins:
        results = defaultdict(list)
        with tempfile.TemporaryDirectory() as scratch:
            study = study_of(options.data.resolve(), basin, scratch)
            study["swat"] |= REVISION
            if "scenarios" not in study:
                study = with_synthetic_scenarios(study, Path(scratch))
            for seed in range(FIRST_SEED, FIRST_SEED + options.seeds):
                for name, *searches in both_searches(study | {"seed": seed}, Path(scratch)):
                    results[name].append([each[fact] for each in searches for fact in ("best_goal", "search_runs")])
        for name, rows in results.items():
            own, own_runs, full, full_runs = map(statistics.median, zip(*rows, strict=True))
            print(
                f"{basin:13} {name:14} {own:.4f} in {own_runs:.0f} runs, full {full:.4f} in {full_runs:.0f}", flush=True
            )


if __name__ == "__main__":
    main()
