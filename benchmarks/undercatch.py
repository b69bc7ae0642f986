"""The figures of docs/measurements/undercatch.md, from invented gauge records with a known truth.

    python -m benchmarks.undercatch filter|pairs|basin FOLDER

All data here is synthetic. It shows that the methods work, and nothing of their skill on a real gauge.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from suite.precip import undercatch
from suite.tables import read_written, write_table
from tests.support.undercatch import OFFERED, PAIR_COLUMNS, TRUE, bucket, pairs, snowy_study

SITES = {"plain": {"seed": 1}, "ridge": {"seed": 2, "mean_wind": 4.5}, "forest": {"seed": 3, "mean_wind": 1.8}}


def time_filters(folder):
    record = bucket(3653)
    write_table(record[["bucket"]].reset_index(), folder / "synthetic_bucket.csv")
    undercatch.filters.naf(np.ones(2))  # compile
    print(f"{len(record):,} rows, {record['rain'].sum():,.1f} mm fell")
    for method in ("naf", "naf-seg"):
        start = time.process_time()
        rain = undercatch.filter_bucket(
            folder / "synthetic_bucket.csv", folder / "rain.csv", column="bucket", method=method
        )
        print(
            f"{method}: {rain['precipitation'].sum():,.1f} mm, {time.process_time() - start:.1f} s of CPU, file to file"
        )


def score_pairs(folder):
    from suite.report.undercatch import report_undercatch

    for name, site in SITES.items():
        write_table(pairs(**site).reset_index(), folder / f"{name}.csv")
    tables, options = [folder / f"{name}.csv" for name in SITES], PAIR_COLUMNS | OFFERED
    print(undercatch.transfer_undercatch(tables, folder / "results", synthetic=True, **options).round(3).to_string())
    print(*report_undercatch(folder / "results"), f"True coefficients: {TRUE}", sep="\n")
    for file in sorted(folder.glob("results/**/model.json")):
        model = json.loads(file.read_text())
        print(file.parent.name, model["function"], model["features"])


def run_basin(folder):
    from suite import run_study

    run = run_study(snowy_study(folder))
    for table in ("runoff", "water_balance"):
        print(read_written(run / "tables" / f"{table}.csv").iloc[:, :9].round(2).to_string())
    print("True precipitation, mm a year:", read_written(folder / "weather.csv")["precipitation"]["2001":].sum() / 6)


if __name__ == "__main__":
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    {"filter": time_filters, "pairs": score_pairs, "basin": run_basin}[sys.argv[1]](Path(sys.argv[2]))
