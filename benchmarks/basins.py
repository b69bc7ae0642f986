"""Calibrate four real basins with the default settings, and judge the fit, the 95PPU and the prediction interval.

    python -m benchmarks.basins DATA [BASIN ...]
    python -m benchmarks.basins DATA [BASIN ...] --seeds 10
    python -m benchmarks.basins DATA [BASIN ...] --seeds 2 --beside CHECKOUT

DATA holds swat2012/ and precip/. Each project runs as revision 692. Santa Lucía has its rain gauges, CHIRPS and
xgboost, and the others their own rain.

With --seeds, it gives the calibration NSE and the CPU time of `swatsuite calibrate --workers 1` for each seed, and
their medians. With --beside, a checkout of release 0.2.0 takes turns with this one. A seed takes about one minute, and
two more beside 0.2.0. Only the times need a quiet machine.
"""

import argparse
import json
import logging
import os
import statistics
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import yaml

import suite

THIS_CHECKOUT = Path(__file__).resolve().parents[1]
REVISION = {"revision": "692", "engine": "embedded"}
PERIODS = {
    "santa-lucia": ([2002, 2007], [2008, 2011]),
    "huancane": ([2011, 2013], [2014, 2015]),
    "fengshuba": ([2013, 2017], [2019, 2021]),
    "little-river": ([2003, 2007], [2008, 2012]),
}


def study_of(data, basin, folder):
    source = data / "swat2012" / basin
    if basin == "santa-lucia":
        text = (THIS_CHECKOUT / "scenarios/santa-lucia.yaml").read_text("utf-8")
        study = yaml.safe_load(text.replace("../../shared/data", data.as_posix()))
        study["scenarios"] = {name: study["scenarios"][name] for name in ("OBS", "CHIRPS")}
        study["scenarios"]["XGB"] = {"method": "xgboost", "products": ["CHIRPS"]}
        study["cross_validation"] = {"folds": 2}
    else:
        with tarfile.open(source / "TxtInOut.tar.xz") as archive:
            archive.extractall(folder, filter="data")
        study = {"swat": {"project": "TxtInOut"}, "discharge": {"file": str(source / "observed.csv")}}
    if basin == "little-river":  # the project's own start. Its weather would allow 15 years of warm-up
        study["swat"]["start"] = "2000-01-01"
    periods = dict(zip(("calibration", "validation"), PERIODS[basin], strict=True))
    return study | {"periods": periods, "calibration": {"checks": False}}


def written(study, file):
    file.write_text(yaml.safe_dump(study, sort_keys=False), "utf-8")
    return file


def cpu_seconds(checkout, program, *arguments):
    """Run a program on a checkout's code. Python keeps its bytecode, as it does for an installed package."""
    environment = os.environ | {"PYTHONPATH": str(checkout), "PYTHONDONTWRITEBYTECODE": ""}
    command, before = [sys.executable, "-c", program, *arguments], os.times()
    finished = subprocess.run(command, capture_output=True, text=True, cwd=checkout, env=environment)
    if finished.returncode:
        sys.exit(finished.stderr)
    return sum(os.times()[2:4]) - sum(before[2:4])


def calibrated_by(checkout, study, file):
    """Return the calibration NSE and the CPU seconds of a checkout's command."""
    swat = study["swat"] | (REVISION if checkout == THIS_CHECKOUT else {})
    written(study | {"swat": swat, "scenarios": {"OBS": {"method": "gauges"}}}, file)
    seconds = cpu_seconds(checkout, "from suite.cli import main; main()", "calibrate", file, "--workers=1")
    steps = json.loads((file.with_name(f"{file.stem}-run") / "provenance.json").read_text("utf-8"))["steps"]
    return steps["calibration"]["best_goal"], seconds


def start_up_seconds(checkout, data):
    """Let a checkout compile its engine. Return how long it then takes to start Python and to import its code."""
    with tempfile.TemporaryDirectory() as scratch:
        study = study_of(data, "huancane", scratch)
        calibrated_by(checkout, study | {"calibration": {"runs": 64, "iterations": 1}}, Path(scratch, "first.yaml"))
    program = "import gc; gc.disable(); import suite.cli; suite.calibrate_study; gc.freeze()"
    return min(cpu_seconds(checkout, program) for _ in range(3))


def compare_seeds(study, folder, checkouts, start_ups, seeds):
    results = {label: [] for label in checkouts}
    for seed in range(1, seeds + 1):
        for label, checkout in checkouts.items():
            nse, seconds = calibrated_by(checkout, study | {"seed": seed}, folder / f"{label}-{seed}.yaml")
            results[label].append((nse, seconds))
            print(f"  seed {seed:2} {label:6} NSE {nse:.4f}, {seconds:.1f} CPU s", flush=True)
    times = {}
    for label, pairs in results.items():
        nse, seconds = map(statistics.median, zip(*pairs, strict=True))
        times[label] = seconds, seconds - start_ups[label]
        print(f"  median  {label:6} NSE {nse:.4f}, {seconds:.1f} CPU s, of which start-up {start_ups[label]:.1f}")
    if len(times) > 1:
        whole, after = (now / earlier for now, earlier in zip(times["now"], times["0.2.0"], strict=True))
        print(f"  ratio of the times {whole:.2f}, and {after:.2f} without start-up", flush=True)


def judge(run):
    keys, reach = ["scenario", "period", "reach"], run.main_reach
    scores = run.table("runoff").set_index(keys)[["nse", "log_nse"]].join(run.table("prediction").set_index(keys))
    medians = run.table("flows").dropna(subset="observed").groupby(keys)[["simulated", "observed"]].median()
    print(scores.join(medians.add_prefix("median_")).xs(reach, level="reach").round(3).to_string())
    print(run.parameters["best"].round(3).to_dict())
    band = run.table_or_empty("band", reach=reach)[run.periods["calibration"][0] :]
    offset, inside = (
        run.provenance["steps"]["calibration"]["offset_hours"],
        band["best"].between(band["lower"], band["upper"]),
    )
    print(f"offset {offset:g} h; the reported flow is inside its 95PPU on {inside.mean():.1%} of days\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("basins", nargs="*", default=list(PERIODS))
    parser.add_argument("--beside", type=Path)
    parser.add_argument("--seeds", type=int)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    seeds = options.seeds or (2 if options.beside else 0)
    checkouts = ({"0.2.0": options.beside.resolve()} if options.beside else {}) | {"now": THIS_CHECKOUT}
    start_ups = {label: start_up_seconds(each, options.data.resolve()) for label, each in checkouts.items() if seeds}
    for name in options.basins:
        with tempfile.TemporaryDirectory() as scratch:
            print(name, flush=True)
            study = study_of(options.data.resolve(), name, scratch)
            if seeds:
                compare_seeds(study, Path(scratch), checkouts, start_ups, seeds)
            else:
                study["swat"] |= REVISION
                judge(suite.open_run(suite.compare_study(written(study, Path(scratch, "study.yaml")))))


if __name__ == "__main__":
    main()
