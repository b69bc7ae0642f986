"""Time and size of a report: that of a finished run, which is left as it is, or of a synthetic basin with many gauges.

python -m benchmarks.report RUN_FOLDER [--workers N]
python -m benchmarks.report NEW_FOLDER --gauges 50 [--years 12] [--scenarios 4]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import suite
from suite.report import write_report


def make_gauged_run(out, gauges, years, scenarios):
    """Compare noisy copies of a synthetic basin's own rain, with a gauge on each reach, after a short calibration."""
    from benchmarks.scale import description
    from suite import hydro
    from suite.hydro.build import Basin, write_project

    days, random = pd.date_range("2000-01-01", f"{1999 + years}-12-31", name="date"), np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Path(scratch)
        write_project(Basin.model_validate(description(gauges, 1, days, inputs)), inputs / "TxtInOut")
        reaches = list(range(1, gauges + 1))
        outlet = suite.simulate_project(inputs / "TxtInOut").iloc[:, 0]
        project = hydro.read_project(inputs / "TxtInOut")
        flow = pd.DataFrame({reach: outlet * len(project.subbasins_above(reach)) / gauges for reach in reaches})
        (flow * random.lognormal(0, 0.2, flow.shape)).round(3).to_csv(inputs / "flow.csv", index_label="date")
        rain, _ = hydro.own_rain(project)
        for number in range(scenarios):
            noisy = rain.mul(random.lognormal(0, 0.1 + 0.1 * number, len(rain)), axis=0)
            noisy.round(1).to_csv(inputs / f"{number}.csv", index_label="date")
        split = 2000 + (years + 2) // 2
        study = {
            "name": f"A synthetic basin with {gauges} gauges",
            "synthetic": True,
            "periods": {
                "calibration": ["2002-01-01", f"{split}-12-31"],
                "validation": [f"{split + 1}-01-01", f"{days[-1]:%Y-%m-%d}"],
            },
            "scenarios": {f"RAIN-{n}": {"method": "file", "path": inputs / f"{n}.csv"} for n in range(scenarios)},
            "swat": {"project": inputs / "TxtInOut"},
            "discharge": [{"file": inputs / "flow.csv", "column": str(reach), "reach": reach} for reach in reaches],
            "calibration": {
                "forcing": "RAIN-0",
                "runs": 32,
                "iterations": 1,
                "polish": 0,
                "morris": 0,
                "timing": "stated",
                "checks": False,
            },
        }
        suite.compare_study(study, out, workers=1)


def cpu_seconds():
    """Count the processes that draw, too."""
    return sum(sum(each.cpu_times()[:2]) for each in [psutil.Process(), *psutil.Process().children(recursive=True)])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    for option, default in (("--workers", 1), ("--gauges", 0), ("--years", 12), ("--scenarios", 4)):
        parser.add_argument(option, type=int, default=default)
    options = parser.parse_args()
    if options.gauges:
        make_gauged_run(options.folder, options.gauges, options.years, options.scenarios)
    with tempfile.TemporaryDirectory() as scratch:
        wall, cpu = time.perf_counter(), cpu_seconds()
        write_report(options.folder, Path(scratch), workers=options.workers)
        wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
        figures, size = len(list(Path(scratch).glob("figures/*.png"))), Path(scratch, "report.html").stat().st_size
    print(f"{figures} figures in {wall:.1f} s ({cpu:.1f} CPU seconds). The page has {size / 1e6:.1f} MB.")


if __name__ == "__main__":
    main()
