"""Precipitation as a study file asks for it, on synthetic data."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

import suite
from suite.demo import write_demo
from suite.study.settings.study import Study, read_study

SCENARIOS = Path(__file__).parents[2] / "scenarios"


def run(basin, scenarios, **gauges):
    basin.inputs()
    study = {
        "synthetic": True,
        "gauges": {"precipitation": "gauges.csv", "stations": "stations.csv", **gauges},
        "products": {"SAT": "satellite.nc"},
        "grid": {"resolution": 0.1},
        "cross_validation": {"folds": 2},
        "scenarios": scenarios,
    }
    (basin.folder / "study.yaml").write_text(yaml.safe_dump(study, sort_keys=False))
    return suite.correct_study(basin.folder / "study.yaml")


def test_without_periods_unseen_days_and_unlisted_baselines_are_scored_on_the_same_days(basin):
    methods = {"TREES": "xgboost", "MERGED": "merge", "SAT": "raw"}
    out = run(basin, {name: {"method": method, "products": "SAT"} for name, method in methods.items()})
    scores = pd.read_csv(out / "tables/precipitation.csv").set_index(["period", "scenario"])
    assert list(scores.loc["unseen-days"].index) == ["TREES", "SAT", "gauges (baseline)"]
    assert set(scores["n"]) == {9 * 365}
    scales = pd.read_csv(out / "tables/precipitation_scales.csv").query("scale == 'daily' and scope == 'pooled'")
    scales = scales.set_index(["period", "scenario"])
    assert list(scales.loc["all"].index) == [*methods, "gauges (baseline)"] and set(scales["n"]) == {9 * 365}
    assert list(scales.loc[scores.index, "rmse"]) == pytest.approx(list(scores["rmse"]))


def test_corrected_and_measured_gauges_stand_side_by_side(basin):
    for name, value in (("wind", 5.0), ("air", -5.0)):
        pd.DataFrame({name: value}, basin.readings.index).to_csv(basin.folder / f"{name}.csv")
    undercatch = {"shield": "unshielded", "wind": "wind.csv", "temperature": "air.csv"}
    mapped = {"method": "quantile-mapping", "products": "SAT"}
    scenarios = {"G": {"method": "gauges"}, "Q": mapped}
    scenarios |= {f"{name}-MEASURED": method | {"undercatch": False} for name, method in scenarios.items()}
    out = run(basin, scenarios, undercatch=undercatch | {"wind_height": 2, "gauge_height": 2})
    volume = 100 + pd.read_csv(out / "tables/precipitation.csv").query("period == 'all'").set_index("scenario")["rb"]
    assert volume["G"] == pytest.approx(100, abs=10) and volume["G-MEASURED"] < 0.6 * volume["G"]
    assert volume["Q-MEASURED"] / volume["Q"] == pytest.approx(volume["G-MEASURED"] / volume["G"], rel=0.02)
    assert "Undercatch" in set(pd.read_csv(out / "tables/quality.csv")["source"])


def test_the_papers_studies_find_the_demos_files(tmp_path):
    write_demo(tmp_path / "swatsuite-demo" / "inputs")
    folder = shutil.copytree(SCENARIOS, tmp_path / "scenarios", ignore=shutil.ignore_patterns("*-run"))
    names = ("lushui", "lushui-windows", "lushui-evaporation", "sichuan")
    studies = {name: read_study(folder / f"{name}.yaml") for name in names}
    assert all(study.synthetic for study in studies.values())
    assert [each.window_cells for each in studies["lushui-windows"].scenarios.values()][2:] == [7, 9, 11, 13, 15]
    assert studies["sichuan"].scenarios["FUSED"].context_days == (59, 0)


@pytest.mark.parametrize("name", ["fengshuba", "little-river", "santa-lucia"])
def test_the_real_basins_studies_are_valid_without_their_data(name):
    study = Study.model_validate(yaml.safe_load((SCENARIOS / f"{name}.yaml").read_text("utf-8")))
    assert study.swat and study.discharge and study.calibration.searches
