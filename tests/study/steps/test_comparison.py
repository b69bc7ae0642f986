"""The shared set, the checks of the ranking, and the tables of the comparison."""

import json

import numpy as np
import pandas as pd
import pytest

import suite
from suite.errors import InputError
from suite.tables import read_written
from tests.study.test_results import BOTH_GAUGES, edit, set_days
from tests.support.small_basin import STUDY, TRUE_VALUES, reservoir_flow, write_study

pytestmark = pytest.mark.usefixtures("runs")


def compared(basin, calibration, out=None, **changes):
    """Compare the true rain with 80% of it, which an r__CN2 of 0.375 in place of 0.1 makes up for."""
    (pd.read_csv(basin / "forcing.csv", index_col="date") * 0.8).to_csv(basin / "dry.csv")
    scenarios = {"TRUE": {"method": "file", "path": "forcing.csv"}, "DRY": {"method": "file", "path": "dry.csv"}}
    ranges = {"r__CN2.mgt": [-0.2, 0.5], "v__ALPHA_BF.gw": 0.3}
    calibration = STUDY["calibration"] | {"forcing": "TRUE", "runs": 16, "parameters": ranges} | calibration
    keys = {"gauges": None, "products": None, "scenarios": scenarios, "calibration": calibration} | changes
    return suite.compare_study(write_study(basin, **keys), out)


def table(out, name, *index):
    found = read_written(out / f"{name}.csv")
    return found.set_index(list(index)).sort_index() if index else found


def test_each_forcing_wins_under_its_own_set_which_is_the_one_that_a_study_of_its_own_finds(basin, tmp_path):
    out = compared(basin, {"checks": True})
    sets = table(out, "calibration/sets", "set")["r__CN2.mgt"]
    assert sets[["calibrated", "own TRUE", "own DRY"]].tolist() == pytest.approx([0.1, 0.1, 0.375], abs=0.02)
    for name, settings, seed in (("own DRY", {"forcing": "DRY"}, 1), ("seed 3", {}, 3)):
        alone = compared(basin, settings, tmp_path / name, seed=seed)
        assert table(alone, "calibration/best")["r__CN2.mgt"].item() == sets[name] != sets["calibrated"]

    matrix = table(out, "tables/matrix", "period", "parameter_set", "scenario").loc["validation"]
    assert matrix.loc[("own DRY", "TRUE"), "pbias"] == pytest.approx(-25, abs=2)
    assert matrix.loc[("own TRUE", "DRY"), "pbias"] == pytest.approx(20, abs=2)
    checks = table(out, "tables/robustness").query("period == 'validation'")
    firsts = checks.query("rank == 1").set_index("case")["scenario"]
    assert firsts.drop("each its own").to_dict() == {"own DRY": "DRY"} | dict.fromkeys(
        ["own TRUE", "seed 2", "seed 3", "weather of TRUE"], "TRUE"
    )
    assert checks.query("case == 'each its own'")["nse"].min() > 0.999


def test_a_set_for_all_forcings_is_their_least_squares_compromise(basin):
    out = compared(basin, {"forcing": "all", "runs": 32}, discharge=BOTH_GAUGES)
    # (k - 1)² + (0.8 k - 1)² is least at k = 1.8 / 1.64.
    assert table(out, "calibration/best")["r__CN2.mgt"].item() == pytest.approx(1.1 * 1.8 / 1.64 - 1, abs=0.01)
    step = json.loads((out / "provenance.json").read_bytes())["steps"]["calibration"]
    scores = table(out, "tables/runoff").query("period == 'calibration' and reach == 2")["nse"]
    assert step["calibrated_on"] == ["TRUE", "DRY"] and step["best_goal"] == pytest.approx(scores.mean())
    for name in ("calibration/band", "calibration/iterations", "tables/uncertainty"):
        assert set(table(out, name)["reach"]) == {1, 2}


@pytest.mark.parametrize(
    "text",
    [
        "set,r__CN2.mgt,v__ALPHA_BF.gw\nmine,0.1,0.3\n",
        "r__CN2.mgt;v__ALPHA_BF.gw\n0,1;0,3\n",
        "Parameter\tValue\nr__CN2.mgt\t0.1\n\nv__ALPHA_BF.gw\t0.3\n",
    ],
)
def test_the_users_own_values_are_used_without_a_calibration(basin, runs, text):
    (basin / "mine.csv").write_text(text)
    out = compared(basin, {"values": "mine.csv", "parameters": None, "forcing": None, "checks": None})
    assert table(out, "calibration/best", "set").loc["calibrated"].to_dict() == TRUE_VALUES
    assert set(runs) == {"calibrated", "base", "frozen weather"} and not (out / "calibration/samples.csv").exists()
    assert table(out, "tables/runoff", "scenario").loc["TRUE", "nse"].min() > 0.99999
    (basin / "mine.csv").write_text("r__CN2.mgt\n0.375\n")
    out = compared(basin, {"values": "mine.csv", "parameters": None, "checks": {"own_forcing": True}})
    assert table(out, "tables/runoff", "scenario").loc["DRY", "pbias"].abs().max() < 1
    assert table(out, "calibration/sets")["set"].tolist() == ["calibrated", "own TRUE", "own DRY"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("set,r__CN2.mgt\na,0.1\nb,0.2\n", "holds 2 parameter sets"),
        ("parameter,value\nr__CN.mgt,0.1\n", r"mine\.csv, parameter 'r__CN\.mgt'"),
        ("parameter,value\nr__CN2.mgt,\nv__ESCO.hru,1\n", "has no value"),
        ("parameter,value\nv__CN2.mgt,0.1\n", "physical values"),
    ],
)
def test_a_faulty_file_of_values_is_named(basin, text, message):
    (basin / "mine.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        compared(basin, {"values": "mine.csv"})


def test_monthly_scores_use_the_observed_days_and_a_monthly_gauge_whole_months(basin):
    flow = read_written(basin / "flow.csv")
    flow["outlet"].resample("MS").mean().rename_axis("date").to_csv(basin / "monthly.csv")
    set_days(basin / "flow.csv", "2003-03-01", "2003-03-05", np.nan)
    set_days(basin / "flow.csv", "2003-05-01", "2003-05-20", np.nan)
    discharge = [{"file": "monthly.csv", "step": "monthly"}, BOTH_GAUGES[1]]
    periods = {"calibration": ["2001-01-01", "2002-12-30"], "validation": [2003, 2003]}
    out = compared(basin, {}, discharge=discharge, periods=periods)
    assert table(out, "calibration/best")["r__CN2.mgt"].item() == pytest.approx(0.1, abs=0.02)
    daily, monthly = (
        table(out, f"tables/{name}", "scenario", "reach", "period") for name in ("runoff", "runoff_monthly")
    )
    assert daily.loc["TRUE", "n"].tolist() == [729, 340, 23, 12] and daily.loc["TRUE", 2].equals(monthly.loc["TRUE", 2])
    assert table(out, "tables/uncertainty", "reach", "period")["n"].tolist() == [729, 340, 23, 12]
    assert daily.loc["DRY", "rating"].eq("unsatisfactory").all() and daily.loc["TRUE", "rating"].eq("very good").all()

    days = table(out, "flows").query("scenario == 'DRY' and reach == 1").loc["2003"].dropna()
    means = days[["observed", "simulated"]].resample("MS").mean().drop("2003-05-01")
    expected = np.sqrt(np.mean((means["observed"] - means["simulated"]) ** 2))
    assert monthly.loc[("DRY", 1, "validation"), ["n", "rmse"]].tolist() == pytest.approx([11, expected])
    assert set(table(out, "tables/floods")["reach"]) == {1}


@pytest.mark.parametrize("objective", ["nse", "rmse", "pbias"])
@pytest.mark.parametrize("method", ["sufi2", "sce-ua"])
def test_every_search_goes_the_objectives_way_through_gaps(basin, method, objective):
    edit(basin / "flow.csv", lambda flow: flow.mask(flow.index.day.to_numpy()[:, None] % [3, 3] == 0, inplace=True))
    out = compared(basin, {"method": method, "objective": objective, "runs": 24})
    assert table(out, "calibration/best")["r__CN2.mgt"].item() == pytest.approx(0.1, abs=0.03)
    assert set(table(out, "tables/runoff").query("period == 'validation'")["n"]) == {365 - 119}


def test_no_check_no_polish_and_no_diagnosis_sees_the_validation_period(basin):
    def chosen():
        out = compared(basin, {"checks": True, "polish": 32, "morris": 4, "forcing": "all"}, discharge=BOTH_GAUGES)
        names = ["calibration/sets", "calibration/samples", "calibration/polish", "tables/sensitivity_morris"]
        return [(out / f"{name}.csv").read_bytes() for name in [*names, "tables/diagnostics", "tables/runoff"]]

    *before, scores = chosen()
    set_days(basin / "flow.csv", "2003-01-01", "2003-11-30", 5.0)
    set_days(basin / "flow.csv", "2001-02-01", "2002-11-30", 5.0, "upper")
    set_days(basin / "forcing.csv", "2003-01-01", "2003-01-31", 20.0)
    *after, other_scores = chosen()
    assert after == before and other_scores != scores


def test_too_little_rain_keeps_r2_lowers_nse_and_has_a_positive_pbias(basin):
    (basin / "mine.csv").write_text("r__CN2.mgt,v__ALPHA_BF.gw\n0.1,0.3\n")
    out = compared(basin, {"values": "mine.csv"})
    dry = table(out, "tables/runoff", "scenario", "period").loc["DRY", "validation"]
    assert (dry["r2"], dry["pbias"]) == pytest.approx((1, 20), abs=0.1) and dry["nse"] < 0.95
    floods = table(out, "tables/floods").query("scenario == 'DRY' and period == 'validation'")
    truth = reservoir_flow(read_written(basin / "forcing.csv").rename(columns=int), 2, TRUE_VALUES)[-365:]
    assert floods["observed_peak"].iloc[0] == pytest.approx(truth.max(), rel=1e-4) and len(floods) == 5
    errors = floods[["peak_error_percent", "timing_error_days", "volume_error_percent"]]
    np.testing.assert_allclose(errors, [[-20, 0, -20]] * 5, atol=0.3)  # a forcing is rounded to 0.1 mm


def test_parameters_that_change_no_flow_stop_the_study(basin):
    with pytest.raises(InputError, match="do not change the flow"):
        compared(basin, {"parameters": {"v__ESCO.hru": [0.1, 0.9]}})


def test_a_bound_and_an_idle_parameter_are_told(basin, caplog):
    ranges = {"r__CN2.mgt": [-0.2, 0], "v__ALPHA_BF.gw": [0.1, 0.9], "v__ESCO.hru": [0.1, 0.9]}
    out = compared(basin, {"parameters": ranges, "polish": 160, "population": 16, "morris": 4, "sobol": 8})
    assert table(out, "tables/diagnostics", "kind")["subject"].to_dict() == {
        "bound": "r__CN2.mgt",
        "no effect": "v__ESCO.hru",
    }
    assert "On a bound of its range: r__CN2.mgt" in caplog.text
    assert table(out, "tables/sensitivity_sobol", "parameter").loc["v__ESCO.hru", "total"] == 0


def test_a_forcing_that_cannot_be_calibrated_is_scored_and_left_out_of_that_check(basin, caplog):
    (read_written(basin / "forcing.csv") * 0).rename_axis("date").to_csv(basin / "none.csv")
    scenarios = {"TRUE": {"method": "file", "path": "forcing.csv"}, "NONE": {"method": "file", "path": "none.csv"}}
    out = compared(basin, {"checks": {"other_seeds": 0}}, scenarios=scenarios, check_totals=False)
    assert "The calibration on NONE is left out" in caplog.text
    assert set(table(out, "tables/robustness")["case"]) == {"own TRUE", "weather of TRUE"}
    assert table(out, "tables/runoff", "scenario").loc["NONE", "pbias"].tolist() == pytest.approx([100, 100])
    assert "No parameters could be calibrated on NONE" in suite.open_run(out).methods["Checks of the ranking"]


def test_the_methods_say_which_runs_make_the_band_and_which_days_were_filled(basin):
    rain = read_written(basin / "forcing.csv").rename_axis("date")
    rain.drop(rain.loc["2003-03"].index).to_csv(basin / "gap.csv")
    files = {"TRUE": "forcing.csv", "GAP": "gap.csv", "DRY": "dry.csv"}
    scenarios = {name: {"method": "file", "path": path, "fill_from": "TRUE"} for name, path in files.items()}
    del scenarios["TRUE"]["fill_from"]
    out = compared(basin, {"forcing": "all", "behavioural_threshold": 0.97, "iterations": 1}, scenarios=scenarios)
    methods, passing = suite.open_run(out).methods, (table(out, "calibration/samples")["goal"] >= 0.97).sum()
    assert 2 <= passing < 16 and methods["Precipitation scenarios"].count("filled") == 1
    assert "On 31 days it lacked rain, and was filled from TRUE." in methods["Precipitation scenarios"]
    band = f"the {passing} behavioural runs (threshold 0.97) among the last 16 runs, under the rain of TRUE."
    assert methods["Calibration"].endswith(band) and "the mean over these scenarios" in methods["Calibration"]
