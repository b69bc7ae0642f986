"""Calibrate four real basins with the default settings, and judge the fit, the 95PPU and the prediction interval.

    python -m benchmarks.basins DATA [BASIN ...]
    python -m benchmarks.basins DATA [BASIN ...] --beside CHECKOUT [--seeds 10]

DATA holds swat2012/ and precip/. Each project runs as revision 692. Santa Lucía has its rain gauges, CHIRPS and
xgboost, and the others their own rain. The second form compares the CPU time and the calibration NSE with those of a
checkout of release 0.2.0. Each calibration is a process of its own, so its start-up counts.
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
        text = (Path(__file__).parents[1] / "scenarios/santa-lucia.yaml").read_text("utf-8")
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


def calibrated_by(checkout, file):
    """Return the calibration NSE and the CPU seconds of a checkout's calibration."""
    program, before = "import sys, suite; suite.calibrate_study(sys.argv[1], workers=1)", os.times()
    command, environment = [sys.executable, "-c", program, file], os.environ | {"PYTHONPATH": str(checkout)}
    subprocess.run(command, check=True, capture_output=True, cwd=checkout, env=environment)
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    steps = json.loads((file.with_name(f"{file.stem}-run") / "provenance.json").read_text("utf-8"))["steps"]
    return steps["calibration"]["best_goal"], seconds


def compare_speed(study, folder, release, seeds):
    study["scenarios"] = {"OBS": {"method": "gauges"}}
    for label, checkout, swat in (("0.2.0", release, {}), ("now", Path(__file__).parents[1], REVISION)):
        studies = (study | {"seed": seed, "swat": study["swat"] | swat} for seed in range(1, seeds + 1))
        files = [written(each, folder / f"{label}-{each['seed']}.yaml") for each in studies]
        scores, seconds = zip(*(calibrated_by(checkout.resolve(), file) for file in files), strict=True)
        nse = f"{statistics.median(scores):.4f} ({min(scores):.4f} to {max(scores):.4f})"
        print(f"{label:6} median NSE {nse}, median CPU {statistics.median(seconds):.1f} s", flush=True)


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
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in options.basins:
        with tempfile.TemporaryDirectory() as scratch:
            print(name, flush=True)
            study = study_of(options.data.resolve(), name, scratch)
            if options.beside:
                compare_speed(study, Path(scratch), options.beside, options.seeds)
            else:
                study["swat"] |= REVISION
                judge(suite.open_run(suite.compare_study(written(study, Path(scratch, "study.yaml")))))


if __name__ == "__main__":
    main()
