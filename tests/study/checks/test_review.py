"""What `check` shows of the data, and the wrong units that it and `run` stop at."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import suite
from suite import hydro, precip
from suite.errors import InputError
from suite.study.checks.base_run import response_lag
from tests.conftest import ROOT
from tests.support.small_basin import DAYS, STUDY, write_study

MINE = {"MINE": {"method": "file", "path": "forcing.csv"}}


def rewrite(file, change):
    if file.suffix == ".nc":
        rain = xr.load_dataarray(file)
        change(rain).assign_attrs(rain.attrs).to_netcdf(file)
    else:
        change(pd.read_csv(file, index_col="date")).to_csv(file)


def test_totals_offsets_and_the_base_run_match_hand_calculations(basin):
    rain = pd.read_csv(basin / "forcing.csv", index_col="date", parse_dates=True)["1"]
    rewrite(basin / "forcing.csv", lambda table: table.shift(1).fillna(0))
    review = suite.check_study(write_study(basin, scenarios=STUDY["scenarios"] | MINE))
    text = "\n".join(review.facts)
    assert not review.problems and list(review.annual_mm) == ["Gauges", "SAT", "MINE"]
    np.testing.assert_allclose(review.annual_mm["Gauges"], rain.groupby(DAYS.year).sum(), rtol=1e-5)
    assert review.annual_mm["SAT"].mean() / review.annual_mm["Gauges"].mean() == pytest.approx(0.7, abs=0.05)
    assert re.search(r"'MINE' covers 100.0% .* end about 2[345] hours before those of the gauges", text)
    # The small basin's reservoir passes on 44% of the rain.
    base, observed = (int(re.search(mm, text)[1].replace(",", "")) for mm in (r"rain ([\d,]+),", r"\((\d+) mm a year"))
    assert base == pytest.approx(rain["2001":"2002"].sum() / 2, abs=2)
    assert observed == pytest.approx(0.44 * base, rel=0.02) and "rises on the day of the rain" in text


@pytest.mark.parametrize("days", [-1, 0, 2, 5])
def test_the_lag_of_a_delayed_river_is_found_through_gaps(basin, days):
    rain, flow = (
        pd.read_csv(basin / f"{name}.csv", index_col="date", parse_dates=True) for name in ("forcing", "flow")
    )
    late = flow["outlet"].shift(days, freq="D").sample(frac=0.7, random_state=1).sort_index()
    assert response_lag(rain["1"], late)[0] == days
    assert response_lag(rain["1"], late.sample(frac=1, random_state=2).set_axis(late.index)) is None


@pytest.mark.parametrize(
    ("file", "factor"),
    [
        *[("satellite.nc", factor) for factor in (24, 1 / 24, 1000, 1 / 1000)],
        ("forcing.csv", 1 / 25.4),
        ("gauges.csv", 10),
        ("flow.csv", 1000),
        ("flow.csv", 35.3),
    ],
)
def test_a_wrong_unit_stops_check_and_run_before_any_training(basin, file, factor):
    rewrite(basin / file, lambda values: values * factor)
    study = write_study(basin, scenarios=STUDY["scenarios"] | MINE)
    assert any(file in str(problem) and "units" in str(problem) for problem in suite.check_study(study).problems)
    with pytest.raises(InputError, match="units"):
        suite.run_study(study)
    assert not (basin / "small-run").exists()


def test_more_runoff_than_rain_and_far_more_than_the_models_needs_its_unit_stated(basin, runs):
    """The reservoir's base run passes on 40% of the rain, so 3.5 times the rain is under 4 but 9 times its flow."""
    rewrite(basin / "flow.csv", lambda flow: flow * 8)
    with pytest.raises(InputError, match="State its 'units'"):
        suite.calibrate_study(write_study(basin))
    assert suite.calibrate_study(write_study(basin, discharge=[STUDY["discharge"][0] | {"units": "m3/s"}])).exists()


def test_a_broken_input_hides_no_fault_of_another(basin):
    rewrite(basin / "gauges.csv", lambda table: table.drop("2002-01-05"))
    rewrite(basin / "flow.csv", lambda flow: flow * 1000)
    (basin / "forcing.csv").write_text("date,1,2\nnever,1,2\n")
    discharge = [*STUDY["discharge"], {"file": "flow.csv", "column": "absent", "reach": 1}]
    review = suite.check_study(write_study(basin, scenarios=STUDY["scenarios"] | MINE, discharge=discharge))
    faults = ["'never' is not a date", "no column 'absent'", "'OBS' has no data on 1 of", "Read as m³/s"]
    assert [next(fault for fault in faults if fault in str(each)) for each in review.problems] == faults
    assert "needs a SWAT project" in str(suite.check_study(write_study(basin, swat=None)).problems)


def test_every_source_that_is_too_short_is_named(basin):
    for file, last in (("gauges.csv", "2003"), ("forcing.csv", "2002")):
        rewrite(basin / file, lambda table, last=last: table[:last])
    problems = str(suite.check_study(write_study(basin, scenarios=STUDY["scenarios"] | MINE)).problems)
    assert re.search("'OBS' covers only.*2002-12-31.*'MINE' covers only.*2001-12-31", problems)


def test_a_flaw_in_the_projects_later_rain_does_not_switch_off_the_check_of_units(basin):
    pcp = next((basin / "TxtInOut").glob("*.pcp"))
    lines = pcp.read_text().splitlines()
    lines[-9] = lines[-9][:7] + "00.2-" + lines[-9][12:]
    pcp.write_text("\n".join(lines))
    rewrite(basin / "forcing.csv", lambda rain: rain / 24)
    periods = {"calibration": STUDY["periods"]["calibration"]}
    [problem] = suite.check_study(write_study(basin, gauges=None, scenarios=MINE, periods=periods)).problems
    assert "the project's rain to" in str(problem)


def test_totals_that_are_right_however_odd_can_be_let_through(basin):
    rewrite(basin / "satellite.nc", lambda rain: rain / 24)
    assert not suite.check_study(write_study(basin, check_totals=False)).problems


def test_a_bare_streamflow_is_asked_for_its_unit_if_its_size_suits_mm_a_day(basin):
    area_km2 = hydro.read_project(basin / "TxtInOut").subbasins["area_km2"].sum()
    flow = pd.read_csv(basin / "flow.csv", index_col="date").iloc[:, 0].rename("streamflow")
    depth = flow / flow.mean() * 0.35 * pd.read_csv(basin / "gauges.csv", index_col="date").mean(axis=None)

    def problems(series, **keys):
        series.to_csv(basin / "flow.csv")
        return str(suite.check_study(write_study(basin, discharge=[{"file": "flow.csv", **keys}])).problems)

    assert "may be in mm a day" in problems(depth)
    assert problems(depth, units="mm/d", area_km2=float(area_km2)) == problems(depth * area_km2 / 86.4) == str([])


def test_a_gap_over_one_subbasin_is_found(basin):
    rewrite(basin / "satellite.nc", lambda rain: rain.where((rain.time != DAYS[100]) | (rain.lat > 30.1)))
    [problem] = suite.check_study(write_study(basin)).problems
    assert "scenario 'SAT', 2000-04-10, subbasin 1" in str(problem)


def test_santa_lucias_offset_lag_and_false_zeros_are_found_unaided(shared_data, caplog):
    review = suite.check_study(ROOT / "scenarios/santa-lucia.yaml")
    text = "\n".join(review.facts)
    assert not review.problems
    assert 6 <= int(re.search(r"'CHIRPS'.* end about (\d+) hours before those of the gauges", text)[1]) <= 14
    assert re.search(r"Reach 10:.* rises 2 days after the rain", text)
    assert re.search(r"Reach 7:.* rises 1 day after the rain", text)
    assert re.search(r"2757.*dropped", caplog.text)


def test_the_rain_of_scenarios_that_fill_each_other_is_made_once(basin, monkeypatch):
    made, correct = [], precip.correct

    def noting(*arguments, name, **options):
        made.append(name)
        return correct(*arguments, name=name, **options)

    monkeypatch.setattr(precip, "correct", noting)
    scenarios = {name: STUDY["scenarios"][name] | {"fill_from": other} for name, other in permutations(["OBS", "SAT"])}
    assert not suite.check_study(write_study(basin, scenarios=scenarios)).problems
    assert sorted(made) == ["OBS", "SAT"]
