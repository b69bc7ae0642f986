"""Twin experiments on the synthetic small basin: the offset, the line-up and the prediction interval."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest

import suite
from suite import hydro
from suite.runs.layout import forcing_file
from suite.study.steps.forcings import moved
from suite.study.steps.timing import timing_hours, why_not_moved
from suite.tables import write_table
from tests.support.small_basin import STUDY, TRUE_VALUES, reservoir_flow, write_study


def twin(basin, hours, **calibration):
    """Observe the flow of rain that came some hours later, and add a copy of the rain that is dated a day early."""
    rain = pd.read_csv(basin / "forcing.csv", index_col=0, parse_dates=True).rename(columns=int)
    noise = np.random.default_rng(0).lognormal(0, 0.05, len(rain))
    flow = reservoir_flow(moved(rain, hours), 2, TRUE_VALUES) * noise
    pd.DataFrame({"outlet": flow}, rain.index).to_csv(basin / "flow.csv")
    moved(rain, -24).to_csv(basin / "early.csv", index_label="date")
    scenarios = {"OBS": {"method": "gauges"}, "EARLY": {"method": "file", "path": "early.csv"}}
    settings = {key: value for key, value in STUDY["calibration"].items() if key != "timing"} | calibration
    return write_study(basin, scenarios=scenarios, calibration=settings)


def hours_of(run):
    return [run.provenance["steps"][f"flow {name}"]["timing_hours"] for name in run.scenarios]


def test_a_known_offset_is_found_told_and_exported(basin, runs):
    study = twin(basin, 31, checks={"own_forcing": True, "other_seeds": 1, "frozen_weather": False})
    run = suite.open_run(suite.compare_study(study))
    offset, early = hours_of(run)
    assert offset == pytest.approx(31, abs=3) and early - offset == pytest.approx(24, abs=1)
    scores = run.table("timing").query("period == 'validation'")
    assert (scores["nse"] > 0.97).all() and (scores["nse_as_dated"] < 0.6).all()
    assert (run.table("robustness").query("check != 'frozen weather'")["nse"] > 0.97).all()
    assert f"The rain of OBS was put {offset:g} hours later" in " ".join(run.answer)
    assert f"EARLY {early:g} hours later" in run.methods["Timing"]

    for number, source in enumerate((study, run.folder)):
        rain, _ = hydro.own_rain(hydro.read_project(suite.export_scenario(source, "EARLY", basin / f"export {number}")))
        flow = reservoir_flow(rain, 2, run.parameters["best"])
        np.testing.assert_allclose(flow, run.flows["simulated"].sel(scenario="EARLY", reach=2), rtol=1e-5)


@pytest.mark.parametrize(
    ("hours", "timing", "expected"), [(0, "auto", [0, 24]), (24, "stated", [0, 0]), (0, 6, [6, 30])]
)
def test_no_offset_is_fitted_where_there_is_none_or_the_study_states_it(basin, runs, hours, timing, expected):
    assert hours_of(suite.open_run(suite.compare_study(twin(basin, hours, timing=timing)))) == expected


def test_a_check_makes_as_many_runs_as_the_shared_calibration_with_the_fit_that_it_went_on_from(basin, runs):
    study = twin(basin, 0, polish=16, iterations=1, checks={"other_seeds": 1, "frozen_weather": False})
    steps = suite.open_run(suite.compare_study(study)).provenance["steps"]
    shared, checks = steps["calibration"], [step for name, step in steps.items() if name.startswith("calibration ")]
    assert [step["search_runs"] for step in checks] == [shared["search_runs"] + shared["timing_runs"]] * 2


def test_validation_flows_shape_neither_the_offset_nor_the_interval(basin, runs):
    study = twin(basin, 24)
    first = suite.open_run(suite.compare_study(study))
    flow = pd.read_csv(basin / "flow.csv", index_col=0, parse_dates=True)
    flow["2003":] = 3 * flow["2003":].shift(2).bfill()
    flow.to_csv(basin / "flow.csv")
    second = suite.open_run(suite.compare_study(study, basin / "again"))
    assert hours_of(first) == hours_of(second)
    assert first.flows["upper"].equals(second.flows["upper"])

    rows = first.table("flows").query("scenario == 'OBS' and period == 'validation'")
    stated = first.table("prediction").query("scenario == 'OBS' and period == 'validation'").iloc[0]
    assert stated["coverage"] == pytest.approx(rows["observed"].between(rows["lower"], rows["upper"]).mean(), abs=0.003)
    assert stated["width"] == pytest.approx((rows["upper"] - rows["lower"]).mean(), rel=1e-4)
    assert 0.9 < stated["coverage"] < 1
    assert "so it understates the error" in " ".join(second.answer)


def test_the_report_says_where_an_offset_that_was_not_fitted_came_from(basin, runs):
    first = suite.open_run(suite.compare_study(twin(basin, 6, timing=6, checks=False), basin / "first"))
    assert "6 hours later, as the study states" in " ".join(first.answer)
    assert "aligned with OBS by the lagged correlation of their rain in the calibration" in first.methods["Timing"]

    study = write_study(basin, calibration={"from": "first", "checks": False})
    second = suite.open_run(suite.compare_study(study, basin / "second"))
    for text in (" ".join(second.answer), second.methods["Timing"]):
        assert "6 hours later, as in the run that the calibration was taken from" in text


def test_a_scenario_is_aligned_with_the_reference_as_the_model_gets_it(tmp_path):
    """Hourly rain, summed over days that end 10 hours apart. The best of all moves is found by trying each."""
    generator = np.random.default_rng(0)
    hourly = generator.gamma(0.02, 10, 24 * 3001)
    days = pd.date_range("2000-01-01", periods=3000, name="time")
    rain = {
        name: pd.DataFrame({1: hourly[h : h + 72000].reshape(-1, 24).sum(1)}, days) for name, h in (("A", 10), ("B", 0))
    }
    for name, table in rain.items():
        write_table(table, forcing_file(tmp_path, name))
    target = moved(rain["A"], 39)[1]
    best = max(range(10, 50), key=lambda hours: target.corr(moved(rain["B"], hours)[1]))
    assert timing_hours(tmp_path, "B", "A", {"offset_hours": 39.0}, (days[0], days[-1])) == best > 29


@pytest.mark.parametrize(("gap", "reason"), [("1990-05-01", None), ("2001-05-01", "has gaps that SWAT+ generates")])
def test_only_gaps_in_the_simulated_days_keep_the_projects_rain_on_its_dates(gap, reason):
    rain = pd.DataFrame({1: 1.0}, pd.date_range("1990", "2005"))
    rain.loc[gap] = np.nan
    timeline = Mock(period=(pd.Timestamp("2000"), pd.Timestamp("2004")))
    timeline.inputs = Mock(shipped_rain=(rain, rain.isna()), ranges={})
    timeline.inputs.shipped_project.lapses_own_rain = False
    assert why_not_moved(timeline, "OBS") == (reason and f"{reason}, the first on {gap}")
