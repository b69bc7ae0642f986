"""The answer and the methods of unusual runs, of a synthetic basin."""

import pandas as pd

import suite
from tests.support.small_basin import STUDY, write_study


def test_a_scenario_that_starts_after_the_calibration_period_leaves_the_methods_whole(basin, runs):
    rain = pd.read_csv(basin / "forcing.csv", index_col=0)
    (0.9 * rain).to_csv(basin / "dry.csv")
    (0.8 * rain["2003":]).to_csv(basin / "late.csv")
    scenarios = {name: {"method": "file", "path": f"{name}.csv"} for name in ("forcing", "dry", "late")}
    checks = {"own_forcing": True, "other_seeds": 0, "frozen_weather": False}
    calibration = STUDY["calibration"] | {"forcing": "forcing", "timing": "auto", "polish": 32, "checks": checks}
    run = suite.open_run(suite.compare_study(write_study(basin, scenarios=scenarios, calibration=calibration)))
    assert "No parameters could be calibrated on late." in run.methods["Checks of the ranking"]
    assert "The time offset was not fitted again." in run.methods["Checks of the ranking"]
    assert "It continued from the runs that had fitted the time offset." in run.methods["Calibration"]
    assert "not checked with each scenario calibrated on its own rain" in " ".join(run.answer)


def test_a_run_is_told_truly_before_and_after_its_comparison_at_two_monthly_gauges(basin, runs):
    pd.read_csv(basin / "flow.csv", index_col=0, parse_dates=True).resample("MS").mean().to_csv(basin / "monthly.csv")
    gauge = {"file": "monthly.csv", "step": "monthly"}
    study = write_study(
        basin,
        scenarios={"TRUE": {"method": "file", "path": "forcing.csv"}},
        discharge=[gauge | {"column": "outlet", "reach": 2, "weight": 2}, gauge | {"column": "upper", "reach": 1}],
    )
    run = suite.open_run(suite.calibrate_study(study))
    assert run.answer[0].startswith("The scenarios have not been compared yet.") and run.methods
    methods = suite.open_run(suite.compare_study(study)).methods
    assert "monthly flow at reaches 2 (weight 2) and 1 (weight 1)" in methods["Calibration"]
    assert "combined as their weighted mean" in methods["Calibration"]
    assert "Student's t" in methods["Prediction interval"]
