"""Run folders whose tables are written by hand."""

import json

import pandas as pd
import yaml

from suite import open_run
from suite.tables import write_table

SCORES = ["scenario", "period", "reach", "nse"]


def run_of(
    folder,
    nse,
    pairs=(),
    sets=None,
    checks=None,
    period="validation",
    facts=None,
    home="A",
    n=1461,
    objective="nse",
    other=None,
    methods=None,
    gauges=None,
    **tables,
):
    """Reach 7 ranks. Where there is a validation period, the calibration period tells the opposite."""
    folder.mkdir(exist_ok=True)
    discharge = [{"reach": 5, "role": "validate", "weight": 9}, {"reach": 7, "role": "calibrate", "weight": 1}]
    study = {
        "synthetic": False,
        "scenarios": methods or {name: {"method": "file"} for name in nse},
        "discharge": discharge,
        "gauges": gauges,
        "name": folder.name,
        "calibration": {"forcing": home, "objective": objective},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))
    comparison = {"engines": {"A": "embedded"}} | (facts or {})
    steps = {"calibration": {"calibrated_on": list(home)}, "comparison": comparison}
    steps = {name: step | {"key": name, "files": {}} for name, step in steps.items()}
    (folder / "provenance.json").write_text(
        json.dumps({"format": "swatsuite run", "format_version": 1, "steps": steps})
    )

    def rows(scores, **labels):
        signs = {"calibration": -1, period: 1}
        cells = [(name, each, 7, sign * score) for each, sign in signs.items() for name, score in scores.items()]
        return pd.DataFrame(cells, columns=SCORES).assign(**labels)

    runoff = pd.concat([rows(nse), tables.pop("upstream", None)])
    tables["runoff"] = runoff.assign(nse_low=runoff.nse - 0.1, nse_high=runoff.nse + 0.1, n=n, pbias=0.0)
    if other:
        tables["runoff"][objective] = runoff.scenario.map(other)
    differences = pd.DataFrame(pairs, columns=["first", "second", "difference", "low", "high"])
    tables["differences"] = differences.assign(period=period, reach=7)
    sets = {"calibrated": nse} | (sets or {})
    tables["matrix"] = pd.concat(rows(scores, parameter_set=name) for name, scores in sets.items())
    if checks:
        tables["robustness"] = pd.concat(rows(each, check=check, case=case) for (check, case), each in checks.items())
    write_table(pd.DataFrame({"date": []}), folder / "flows.csv")
    for name, table in tables.items():
        write_table(table, folder / "tables" / f"{name}.csv")
    return open_run(folder)


def rain_tables(rmse, pairs=(), period="validation"):
    scores = pd.DataFrame({"scenario": list(rmse), "period": period, "rmse": list(rmse.values()), "cc": 0.5})
    differences = pd.DataFrame(pairs, columns=["first", "second", "difference", "low", "high"])
    return {"precipitation": scores, "precipitation_differences": differences.assign(period=period)}
