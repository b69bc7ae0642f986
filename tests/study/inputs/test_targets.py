"""Observed ET, soil water and snow: as people save them, and what they do to a calibration. All data is synthetic."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import suite
from suite import hydro
from suite.errors import InputError
from suite.progress import silent
from suite.study.inputs.targets import BASIN, TargetSource, read_target
from suite.study.steps.penalty import target_nse
from tests.study.test_steering import calibrated, engine_twin
from tests.support.small_basin import DAYS, STUDY, write_study

ET = pd.Series(2 + np.sin(np.arange(len(DAYS)) / 58), DAYS)
YEARS = pd.Timestamp("2001-01-01"), pd.Timestamp("2002-12-31")


def read(basin, table, of="et", **keys):
    table.to_csv(basin / "target.csv", index_label="date", sep=keys.pop("sep", ","))
    source = TargetSource.model_construct(of=of, path=basin / "target.csv", **keys)
    return read_target(source, hydro.read_project(basin / "TxtInOut"), None, None, silent)


def block(first, second):
    values = np.array([first, second]).T[None, ..., None]
    labels = {"set": ["a"], "time": DAYS.rename("time"), "subbasin": [1, 2], "subbasin_term": ["x"]}
    return xr.DataArray(values, labels).to_dataset(name="subbasin_balance")


def nse(target, first, second):
    run = block(first, second).assign_coords(subbasin_term=[target.source.of])
    return target_nse(target, run, pd.Series({1: 100.0, 2: 300.0}), YEARS).iloc[0].to_dict()


@pytest.mark.parametrize(
    ("table", "keys"),
    [
        (ET.to_frame("2"), {"sep": ";"}),
        (ET.resample("MS").sum().to_frame("Sub 2"), {}),
        (ET.resample("MS").mean().to_frame("2 (mm/day)").shift(14, "D"), {}),
        (ET.resample("ME").sum().div(10).to_frame("2"), {"units": "cm"}),
        (pd.concat([year.resample("8D").sum() for _, year in ET.groupby(DAYS.year)]).to_frame("2"), {}),
        (ET.mask(DAYS.day == 3, -9999).div(86_400).mask(DAYS.day == 3, -9999).to_frame("2 [kg m-2 s-1]"), {}),
    ],
)
def test_et_at_any_step_and_in_any_unit_fits_the_days_that_it_came_from(basin, table, keys):
    assert nse(read(basin, table, **keys), 0 * ET, ET) == pytest.approx({2: 1})


def test_only_the_pattern_of_soil_water_counts_and_one_column_is_the_basins_mean(basin):
    wetness = (ET / 10).to_frame("moisture (m3/m3)")
    assert nse(read(basin, wetness, "soil_water"), 50 + 9 * ET, 80 * ET) == pytest.approx({BASIN: 1})
    assert nse(read(basin, wetness, "soil_water"), -ET, -ET) == pytest.approx({BASIN: -3})
    assert nse(read(basin, ET.to_frame("swe"), "snow"), 4 * ET, 0 * ET) == pytest.approx({BASIN: 1})


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        (ET.to_frame("7"), {}, "no further subbasin"),
        (pd.DataFrame({"a": ET, "b": ET}), {}, "choose one with 'variable'"),
        (ET.resample("MS").mean().to_frame("1"), {}, "mm of ET a day"),
        (ET.to_frame("1"), {"units": "W/m2"}, "not a depth"),
        (ET[:3].to_frame("1"), {}, "fewer than 6"),
    ],
)
def test_a_target_that_cannot_be_right_is_refused(basin, table, keys, message):
    with pytest.raises(InputError, match=message):
        read(basin, table, **keys)


def test_monthly_grids_are_averaged_over_the_subbasins(basin):
    months, centres = ET.resample("MS").sum().rename_axis("time"), np.arange(6) * 0.05 - 0.025
    cells = months.to_xarray() * xr.DataArray(np.ones((6, 6)), {"lat": 30 + centres, "lon": 110 + centres})
    cells.rename("E").assign_attrs(units="mm/month").to_netcdf(basin / "et.nc")
    study = write_study(
        basin, calibration=STUDY["calibration"] | {"targets": {"of": "ET", "path": "et*.nc", "variable": "E"}}
    )
    plan, _ = suite.study.stages.planned(suite.load_study(study), None, {})
    assert nse(plan.inputs.targets[0], ET, ET) == pytest.approx({1: 1, 2: 1})


def test_a_target_by_subbasin_is_met_by_the_runs_own_balance(basin):
    engine_twin(basin, {"v__ESCO.hru": 0.8})
    (basin / "values.csv").write_text("v__ESCO.hru\n0.8\n")
    given = {"values": "values.csv", "parameters": None}
    calibrated(basin, "first", **given).subbasin_balance("OBS")["soil_water"].to_pandas().to_csv(basin / "soil.csv")
    run = calibrated(basin, targets={"of": "soil water", "path": "soil.csv"}, parameters={"v__ESCO.hru": [0.1, 1]})
    assert run.table("targets")["subbasin"].tolist() == [1, 2, 1, 2]
    assert (run.table("targets")["nse"] > 0.999).all()


def test_an_et_target_narrows_esco(basin):
    truth = engine_twin(basin, {"v__ESCO.hru": 0.8, "r__CN2.mgt": 0.05})
    flow = pd.read_csv(basin / "flow.csv", index_col=0)
    flow.mul(np.random.default_rng(0).lognormal(0, 0.3, len(flow)), axis=0).to_csv(basin / "flow.csv")
    truth["balance"].sel(term="et").to_series().resample("MS").sum().to_csv(basin / "et.csv")
    keys = {"parameters": {"v__ESCO.hru": [0.01, 1], "r__CN2.mgt": [-0.2, 0.2]}, "polish": 192}
    alone = calibrated(basin, "alone", **keys).parameters.loc["v__ESCO.hru"]
    run = calibrated(basin, targets=[{"of": "et", "path": "et.csv", "weight": 3}], **keys)
    helped = run.parameters.loc["v__ESCO.hru"]
    assert helped["near_low"] < 0.8 < helped["near_high"]
    assert helped["near_high"] - helped["near_low"] < (alone["near_high"] - alone["near_low"]) / 2
    assert (run.table("targets")["nse"] > 0.99).all()
