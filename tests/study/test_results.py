"""What a finished study holds, on a basin whose true parameters and rain are known."""

import json
import logging

import geopandas
import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml

import suite
from suite.hydro import DEFAULT_RANGES
from suite.tables import read_written
from tests.support.small_basin import STUDY, TRUE_VALUES, reservoir_flow, write_study

pytestmark = pytest.mark.usefixtures("runs")

BOTH_GAUGES = [*STUDY["discharge"], {"file": "flow.csv", "column": "UPPER", "reach": 1, "role": "validate"}]


def edit(file, change):
    table = pd.read_csv(file, index_col="date", parse_dates=True)
    change(table)
    table.to_csv(file)


def set_days(file, first, last, value, columns=slice(None)):
    def change(table):
        table.loc[first:last, columns] = value

    edit(file, change)


def test_the_tables_hold_the_scores_of_the_flows_and_find_the_true_rain(basin):
    set_days(basin / "flow.csv", "2003-03-01", "2003-03-10", np.nan, "outlet")
    set_days(basin / "flow.csv", "2003-04-01", "2003-04-02", -1, "outlet")
    out = suite.compare_study(write_study(basin, discharge=BOTH_GAUGES))
    assert out == basin / "small-run"

    runoff = pd.read_csv(out / "tables/runoff.csv")
    assert list(runoff)[:9] == ["scenario", "period", "reach", "n", "nse", "r2", "rmse", "kge", "pbias"]
    runoff = runoff.set_index(["scenario", "period", "reach"]).sort_index()
    assert len(runoff) == 8
    assert runoff.loc[("SAT", "validation", 2), "n"] == 365 - 12
    for case, days in pd.read_csv(out / "flows.csv").dropna().groupby(["scenario", "period", "reach"]):
        if case[1] != "warm-up":
            nse = (
                1 - ((days.simulated - days.observed) ** 2).sum() / ((days.observed - days.observed.mean()) ** 2).sum()
            )
            assert runoff.loc[case, "nse"] == pytest.approx(nse, abs=1e-6)
    assert runoff.loc["OBS", "nse"].min() > 0.99
    assert runoff.loc["SAT", "pbias"].between(15, 45).all()  # it sees 70% of the rain

    best = pd.read_csv(out / "calibration/best.csv").iloc[0]
    assert best[list(TRUE_VALUES)].tolist() == pytest.approx(list(TRUE_VALUES.values()), abs=0.04)
    differences = pd.read_csv(out / "tables/differences.csv")
    assert (differences["first"] == "OBS").all() and (differences["low"] > 0).all()
    rain = pd.read_csv(basin / "forcing.csv", index_col="date", parse_dates=True).rename(columns=int)
    balance = pd.read_csv(out / "tables/water_balance.csv", index_col=["scenario", "period"])
    assert balance.loc[("OBS", "validation"), "precipitation"] == pytest.approx(rain.loc["2003", 1].sum(), rel=1e-3)

    matrix = pd.read_csv(out / "tables/matrix.csv", index_col=["scenario", "parameter_set", "period", "reach"])
    unchanged, true = (reservoir_flow(rain, 1, values)[-365:] for values in ({}, TRUE_VALUES))
    expected = np.sqrt(np.mean((unchanged - true) ** 2))
    assert matrix.loc[("OBS", "uncalibrated", "validation", 1), "rmse"] == pytest.approx(expected, rel=1e-3)
    quality = pd.read_csv(out / "tables/quality.csv", index_col="finding")
    assert quality.loc[["no observation", "negative flow"], "count"].tolist() == [10, 2]


def test_validation_days_and_validation_gauges_choose_no_parameter(basin):
    study = write_study(basin, discharge=BOTH_GAUGES)
    before = (suite.calibrate_study(study) / "calibration/samples.csv").read_bytes()
    set_days(basin / "flow.csv", "2003-02-01", "2003-11-30", 5.0)
    set_days(basin / "flow.csv", "2000-01-01", "2000-12-31", 5.0)
    set_days(basin / "flow.csv", "2001-02-01", "2002-11-30", 5.0, "upper")
    assert (suite.calibrate_study(study) / "calibration/samples.csv").read_bytes() == before


def test_weights_decide_between_gauges_that_disagree(basin):
    edit(basin / "flow.csv", lambda table: table.update(table[["upper"]] * 0.8))  # as if r__CN2 were -0.12

    def calibrated(weight):
        upper = {"file": "flow.csv", "column": "upper", "reach": 1, "weight": weight}
        out = suite.calibrate_study(write_study(basin, discharge=[*STUDY["discharge"], upper]))
        return pd.read_csv(out / "calibration/best.csv")["r__CN2.mgt"].item()

    assert [calibrated(0.01), calibrated(100)] == pytest.approx([0.1, -0.12], abs=0.04)


@pytest.mark.parametrize("periods", [([2001, 2002], [2003, 2003]), ([2002, 2003], [2001, 2001])])
def test_no_model_learns_from_the_validation_period(basin, periods):
    scenarios = {"M": {"method": "merge", "products": ["SAT"]}}
    named = dict(zip(("calibration", "validation"), periods, strict=True))
    study = write_study(basin, scenarios=scenarios, periods=named, cross_validation={"folds": 2})

    def learned():
        with np.load(suite.correct_study(study) / "models/M/state.npz") as state:
            return {name: state[name].tobytes() for name in state}

    before, year = learned(), str(periods[1][0])
    set_days(basin / "gauges.csv", year, year, 30.0, "A")
    assert learned() == before
    set_days(basin / "gauges.csv", "2002-01", "2002-03", 30.0, "A")
    assert learned() != before


def test_correct_needs_neither_periods_nor_swat_and_run_then_reports_the_rain(basin):
    study = write_study(basin, periods=None, swat=None, discharge=None, calibration=None)
    out = suite.correct_study(study)
    scores = pd.read_csv(out / "tables/precipitation.csv")
    assert list(scores)[:11] == ["scenario", "period", "n", "cc", "rmse", "mae", "rb", "pod", "far", "csi", "fbi50"]
    assert scores[["scenario", "period", "n"]].to_numpy().tolist() == [
        ["OBS", "all", 4 * 1461],
        ["SAT", "all", 4 * 1461],
    ]
    assert scores["rb"].tolist() == pytest.approx([0, -30], abs=8)
    assert xr.load_dataset(out / "held_out.nc")["predicted"].shape == (2, 1461, 4)
    assert len(geopandas.read_file(out / "geometry.gpkg", layer="stations")) == 4
    assert (out / "fields/SAT.nc").exists() and not (out / "forcings").exists()
    assert "OBS has the smallest daily error" in (suite.run_study(study) / "report.html").read_text("utf-8")


def test_without_gauges_the_project_gives_its_own_rain_and_its_generated_days_are_told(basin, caplog):
    study = write_study(basin, gauges=None, products=None, scenarios=None, swat={"project": "TxtInOut"})
    with caplog.at_level(logging.WARNING):
        out = suite.compare_study(study)
    assert "generates it on 28 of 1461 days" in caplog.text
    quality = pd.read_csv(out / "tables/quality.csv").query("source == 'OBS'")
    assert quality[["first", "last", "count"]].to_numpy().tolist() == [["2001-02-01", "2001-02-28", 28]] * 2
    rain, truth = read_written(out / "forcings/OBS.csv"), read_written(basin / "forcing.csv")
    np.testing.assert_allclose(rain["2001-03":], truth["2001-03":], atol=1e-4)


def test_a_late_scenario_moves_no_start_and_all_end_with_the_last_period(basin, caplog):
    set_days(basin / "forcing.csv", "2000-01", "2000-05", np.nan)
    study = write_study(
        basin,
        periods={"calibration": [2001, 2002]},
        scenarios={"OBS": {"method": "gauges"}, "MINE": {"method": "file", "path": "forcing.csv"}},
        swat=STUDY["swat"] | {"minimum_warm_up_days": 214},
    )
    out = suite.compare_study(study)
    days = pd.read_csv(out / "flows.csv").groupby("scenario")["date"].agg(["min", "max"])
    assert days.to_numpy().tolist() == [["2000-01-01", "2002-12-31"]] * 2
    assert "It warms up on the rain of 'OBS'" in caplog.text and "give identical flow" in caplog.text
    assert "No validation days were scored" in " ".join(suite.summarize_run(out))


def test_a_run_that_would_start_after_june_waits_for_the_new_year(basin):
    set_days(basin / "forcing.csv", "2000-01", "2000-09", np.nan)
    scenarios = {"MINE": {"method": "file", "path": "forcing.csv"}}
    out = suite.compare_study(write_study(basin, periods={"calibration": [2002, 2003]}, scenarios=scenarios))
    assert pd.read_csv(out / "flows.csv")["date"].min() == "2001-01-01"


def test_the_filled_in_study_runs_again_to_the_same_tables(basin, tmp_path):
    first = suite.compare_study(write_study(basin, calibration={"runs": 20, "iterations": 1}), workers=1)
    filled = yaml.safe_load((first / "study.yaml").read_bytes())
    assert filled["calibration"]["forcing"] == "OBS" and filled["cross_validation"] == {"folds": 5}
    assert list(filled["calibration"]["parameters"])[:12] == list(DEFAULT_RANGES)
    provenance = json.loads((first / "provenance.json").read_bytes())
    assert (provenance["format_version"], provenance["seed"]) == (2, 1)
    assert provenance["steps"]["comparison"]["simulator"]["model"] == "Linear reservoir"
    second = suite.compare_study(first / "study.yaml", tmp_path / "again", workers=3)
    for table in (first / "tables").iterdir():
        assert table.read_bytes() == (second / "tables" / table.name).read_bytes()


def test_odd_names_stay_text_and_stay_in_the_folder(basin, tmp_path):
    names = ["../../x", "=1+1", "<script>alert(1)</script>", "渌水", "007", "NA", "_$a^$", "date"]
    scenarios = {name: {"method": "gauges"} for name in names}
    study = write_study(basin, name="</title><i>", scenarios=scenarios)
    before = set(tmp_path.rglob("*"))
    out = suite.run_study(study, tmp_path / "out")
    assert {path for path in tmp_path.rglob("*") if not path.is_relative_to(out)} == before
    assert len(list((out / "forcings").iterdir())) == len(names)
    assert read_written(out / "tables/runoff.csv")["scenario"].unique().tolist() == names
    for table in [*out.glob("tables/*.csv"), out / "flows.csv"]:
        assert not pd.read_csv(table, dtype=str).stack().str.startswith("=").any()
    page = (out / "report.html").read_text("utf-8")
    assert (
        "<script>alert" not in page
        and "</title><i>" not in page
        and "&lt;script&gt;alert(1)" in page
        and "渌水" in page
    )
    figure = (out / "figures/floods-reach-2.svg").read_text("utf-8")
    assert "<script" not in figure and ">_$a^$<" in figure and ">渌水<" in figure
