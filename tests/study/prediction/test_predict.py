"""A calibrated model on new days. The truth is a second study that simulates all the days in one go."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from typer.testing import CliRunner

import suite
from suite.cli import app
from suite.errors import InputError
from suite.hydro import agreement
from suite.tables import read_written
from tests.conftest import contents
from tests.support.small_basin import STUDY, write_study

TEMPERATURES = ("max_temperature", "min_temperature")
SHORT = {"calibration": ["2001-01-01", "2001-12-31"], "validation": ["2002-01-01", "2002-12-31"]}
NEW_YEAR = ("2003-01-01", "2003-12-31")
CHANGES = {
    "gauges": STUDY["gauges"] | {"day_ends": "06:00 UTC next day"},
    "discharge": [STUDY["discharge"][0] | {"day_ends": "24:00 UTC"}],
    "calibration": {"values": "values.csv", "checks": False},
}


@pytest.fixture(scope="module")
def made(small_inputs, tmp_path_factory):
    """The inputs, with a run that ends in 2002 on a project whose weather ends then, and the flows up to 2003."""
    basin = shutil.copytree(small_inputs, tmp_path_factory.mktemp("predict") / "basin")
    (basin / "values.csv").write_text("parameter,value\nv__ESCO.hru,0.8\nr__CN2.mgt,0.1\n")
    suite.compare_study(write_study(basin, **CHANGES), basin / "whole")
    file = next((basin / "TxtInOut").glob("*.tmp"))
    file.write_text("".join(file.read_text().splitlines(keepends=True)[:-365]))
    cio = basin / "TxtInOut" / "file.cio"
    lines = cio.read_text().splitlines(keepends=True)
    cio.write_text("".join([*lines[:7], "3\n", *lines[8:]]))
    suite.compare_study(write_study(basin, **CHANGES, periods=SHORT), basin / "run")
    weather = read_written(basin / "weather.csv")["2003":]
    for name in TEMPERATURES:
        pd.DataFrame({1: weather[name], 2: weather[name]}).to_csv(basin / f"{name}.csv", index_label="date")
    return basin


@pytest.fixture
def run(made, tmp_path):
    """The run folder, moved away from a study that it must not need."""
    folder = shutil.copytree(made / "run", tmp_path / "run")
    text = (folder / "study.yaml").read_text("utf-8")
    (folder / "study.yaml").write_text(text.replace(str(made), "/gone"), "utf-8")
    return folder


def new_weather(made):
    return {name: made / f"{name}.csv" for name in TEMPERATURES}


def flow_of(folder, scenario):
    return read_written(folder / "flows.csv").query("scenario == @scenario")["simulated"]


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def assert_same_flow(predicted, expected):
    pd.testing.assert_series_equal(predicted, expected, check_dtype=False, check_freq=False, check_index_type=False)


def test_a_swat2009_run_predicts_its_own_flow_although_the_engine_names_another_revision(made, tmp_path):
    basin = shutil.copytree(made, tmp_path / "basin")
    suite.compare_study(write_study(basin, **CHANGES, periods=SHORT), tmp_path / "old", revision="2009")
    predicted = suite.predict_flow(tmp_path / "old", scenario="OBS").flow["simulated"]
    assert_same_flow(predicted, flow_of(tmp_path / "old", "OBS"))


@pytest.mark.parametrize("scenario", ["OBS", "SAT"])
def test_a_stored_forcing_gives_the_runs_flow_and_changes_nothing(run, scenario):
    before = contents(run)
    flow, stored = suite.predict_flow(run, scenario=scenario).flow, read_written(run / "flows.csv")
    for column in ("simulated", "lower", "upper"):
        assert_same_flow(flow[column], stored.query("scenario == @scenario")[column])
    assert flow["upper"].notna().all()
    assert contents(run) == before


@pytest.mark.parametrize("file", ["forcings/OBS.csv", "parts/OBS/rain.csv"])
def test_the_studys_rain_as_a_table_gives_the_runs_flow_whether_or_not_it_was_moved(run, file):
    assert_same_flow(suite.predict_flow(run, precipitation=run / file).flow["simulated"], flow_of(run, "OBS"))


def test_the_command_gives_a_new_year_from_the_product_and_scores_it(run, made, tmp_path):
    weather = [part for name, file in new_weather(made).items() for part in (f"--{name.replace('_', '-')}", file)]
    result = command(
        *("predict", run, "--to", tmp_path / "new", "--scenario", "SAT", "--product", made / "satellite.nc"),
        *(*weather, "--period", 2003, 2003, "--discharge", made / "flow.csv"),
    )
    assert result.exit_code == 0, result.output
    flow, scores = (read_written(tmp_path / "new" / name) for name in ("flow.csv", "scores.csv"))
    assert list(flow)[:4] == ["reach", "simulated", "lower", "upper"] and set(flow["period"]) == {"prediction"}
    assert_same_flow(flow["simulated"], flow_of(made / "whole", "SAT")["2003":])
    expected = read_written(made / "whole" / "tables" / "runoff.csv").query("scenario == 'SAT'").iloc[-1]
    assert (scores.at[0, "n"], scores.at[0, "nse"]) == (365, pytest.approx(expected["nse"]))
    assert f"NSE {expected['nse']:.2f}" in result.output
    assert json.loads((tmp_path / "new" / "prediction.json").read_bytes())["period"] == list(NEW_YEAR)


def test_new_gauge_readings_are_interpolated_at_the_runs_stations(run, made):
    new = suite.predict_flow(run, gauges=made / "gauges.csv", weather=new_weather(made), period=NEW_YEAR)
    assert_same_flow(new.flow["simulated"], flow_of(made / "whole", "OBS")["2003":])


def test_a_table_of_only_the_new_days_is_moved_as_the_gauges_were_and_warms_up_on_the_runs_rain(run, made, tmp_path):
    read_written(made / "forcing.csv")["2003":].to_csv(table := tmp_path / "new.csv", index_label="date")
    expected = flow_of(made / "whole", "OBS")["2003":]
    for day_ends, is_same in ((None, True), ("06:00 UTC next day", True), ("24:00 UTC", False)):
        flow = suite.predict_flow(run, precipitation=table, day_ends=day_ends, weather=new_weather(made)).flow
        assert flow.index.equals(expected.index) and set(flow["period"]) == {"prediction"}
        assert (agreement(flow["simulated"][10:], expected[10:])[0] > 0.999) == is_same


def test_rain_that_outlasts_the_weather_is_refused_by_name_unless_swat_may_generate_that(run, made, tmp_path):
    result = command("predict", run, "--to", tmp_path / "new", "--precipitation", made / "forcing.csv")
    assert result.exit_code == 2 and not (tmp_path / "new").exists()
    assert "temperature covers only 2000-01-01 to 2002-12-31. Give --max-temperature" in result.output
    generated = suite.predict_flow(
        run, precipitation=made / "forcing.csv", weather=dict.fromkeys(TEMPERATURES, "generate")
    )
    assert generated.flow.index[-1] == pd.Timestamp("2003-12-31") and generated.flow["simulated"].notna().all()


def test_weather_tables_that_end_before_the_rain_are_refused(run, made, tmp_path):
    for name, file in new_weather(made).items():
        read_written(file)[:"2003-11-30"].to_csv(tmp_path / f"{name}.csv", index_label="date")
    with pytest.raises(InputError, match=r"max_temperature.csv, 2003-12-01.*maximum temperature is missing on 31 days"):
        suite.predict_flow(run, precipitation=made / "forcing.csv", weather=new_weather(tmp_path))


def test_days_far_from_the_run_begin_with_a_warm_up_that_is_not_scored(run, made, tmp_path):
    def later(name):
        table = read_written(made / name)
        table.set_axis(table.index + pd.DateOffset(years=40)).to_csv(tmp_path / name, index_label="date")
        return tmp_path / name

    weather = {name: {"path": later("weather.csv"), "column": name} for name in TEMPERATURES}
    options = {"precipitation": later("forcing.csv"), "weather": weather, "discharge": later("flow.csv")}
    new = suite.predict_flow(run, **options)
    assert (new.flow["period"] == "warm-up").sum() == 365 and new.scores["n"].tolist() == [1461 - 365]
    assert agreement(new.flow["simulated"], flow_of(made / "whole", "OBS"))[0] > 0.9999
    with pytest.raises(InputError, match="would be warm-up"):
        suite.predict_flow(run, **options, period=("2040-01-01", "2040-06-30"))


def test_grids_of_warmer_temperatures_lower_the_flow(run, made, tmp_path):
    weather, places = read_written(made / "weather.csv"), {"lat": [30.0, 30.25], "lon": [110.0, 110.25]}
    flows = []
    for warming in (0, 3):
        kelvins = {
            short: (("time", "lat", "lon"), np.tile(weather[name].to_numpy()[:, None, None] + 273.15 + warming, (2, 2)))
            for short, name in zip(("tasmax", "tasmin"), TEMPERATURES, strict=True)
        }
        xr.Dataset(kelvins, {"time": weather.index, **places}).to_netcdf(file := tmp_path / f"{warming}.nc")
        flows.append(suite.predict_flow(run, weather=dict.fromkeys(TEMPERATURES, file)).flow["simulated"])
    assert_same_flow(flows[0], flow_of(run, "OBS"))
    assert 0.8 < flows[1].sum() / flows[0].sum() < 0.98


def test_the_calibrations_timing_and_a_scenarios_weather_and_late_start_are_applied(made, tmp_path):
    basin = shutil.copytree(made, tmp_path / "basin")
    read_written(basin / "forcing.csv")["2000-07":].to_csv(basin / "late.csv", index_label="date")
    (read_written(basin / "weather.csv") + 2).to_csv(basin / "warm.csv", index_label="date")
    weather = {name: {"path": "warm.csv", "column": name} for name in TEMPERATURES}
    scenarios = {"OBS": {"method": "gauges"}, "WARM": {"method": "file", "path": "late.csv", "weather": weather}}
    calibration = CHANGES["calibration"] | {"timing": 30}
    run = suite.compare_study(write_study(basin, periods=SHORT, scenarios=scenarios, calibration=calibration))
    new = suite.predict_flow(basin / "small.yaml", scenario="WARM")  # it stands for its run, which is up to date
    assert new.flow["upper"].notna().all()
    assert new.about["timing_hours"] == 30 and new.about["period"] == ["2000-07-01", "2003-12-31"]
    assert_same_flow(new.flow["simulated"][:"2002"], flow_of(run, "WARM").dropna())


def test_a_learned_model_needs_no_dem_once_it_is_trained(made, write_dem, tmp_path):
    basin = shutil.copytree(made, tmp_path / "basin")
    heights = np.add.outer(np.arange(40), np.arange(40)).astype("float32") * 10
    dem = write_dem(basin / "dem.tif", heights, (109.9, 29.9, 110.3, 30.3))
    scenarios = {"OBS": {"method": "gauges"}, "TREES": {"method": "xgboost", "products": ["SAT"]}}
    learning = {"scenarios": scenarios, "predictors": {"dem": "dem.tif"}, "cross_validation": {"folds": 2}}
    run = suite.compare_study(write_study(basin, **CHANGES, periods=SHORT, **learning))
    dem.unlink()
    new = suite.predict_flow(run, products=made / "satellite.nc", period=(2000, 2002))
    assert_same_flow(new.flow["simulated"], flow_of(run, "TREES"))


def test_a_study_with_values_needs_neither_a_run_nor_discharge(made, tmp_path):
    basin = shutil.copytree(made, tmp_path / "basin")
    study = write_study(basin, **CHANGES | {"discharge": None}, periods=SHORT)
    flow = suite.predict_flow(study, precipitation=made / "run" / "forcings" / "OBS.csv").flow
    assert_same_flow(flow["simulated"], flow_of(made / "run", "OBS"))
    assert not (basin / "small-run").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--scenario", "NONE"], "no forcing 'NONE'. Choose one of: OBS, SAT"),
        (["--scenario", "SAT", "--precipitation", "rain.csv"], "two sources of rain"),
        (["--period", "2003", "2003"], "the rain covers only 2000-01-01 to 2002-12-31"),
        (["--period", "2002-02-30", "2003"], "'2002-02-30' is not a day"),
        (["--max-temperature", "tmax.csv"], "maximum and the minimum temperature together"),
        (["--scenario", "OBS", "--product", "satellite.nc"], "Give its new readings with --gauges"),
        (["--units", "wind=km/h"], "names none of the files"),
        (["--reach", "9"], "There is no reach 9"),
    ],
)
def test_a_faulty_option_gets_one_message_and_writes_nothing(run, tmp_path, arguments, message):
    result = command("predict", run, "--to", tmp_path / "new", *arguments)
    assert result.exit_code == 2 and message in result.output and not (tmp_path / "new").exists()


def test_apply_moves_its_forcing_as_the_study_did_and_predict_does_not_move_it_again(made, tmp_path):
    satellite = xr.load_dataset(made / "satellite.nc")
    satellite.sel(time="2003").to_netcdf(tmp_path / "2003.nc")
    basin = shutil.copytree(made, tmp_path / "basin")
    products = {"SAT": {"path": "satellite.nc", "day_ends": "12:00 UTC next day"}}
    run = suite.compare_study(write_study(basin, **CHANGES, periods=SHORT, products=products))
    for name, product in (("all", made / "satellite.nc"), ("new", tmp_path / "2003.nc")):
        arguments = ("--to", tmp_path / name, "--product", product, "--subbasins", made / "subbasins.csv")
        assert "moved by +12 h" in command("apply", run / "models" / "SAT", *arguments).output
    applied, stored = read_written(tmp_path / "all" / "forcing.csv"), read_written(run / "forcings" / "SAT.csv")
    np.testing.assert_allclose(applied[:"2002"], stored, atol=1e-4)
    new = suite.predict_flow(run, precipitation=tmp_path / "new" / "forcing.csv", weather=new_weather(made))
    assert new.about["scenario"] == "SAT"
    np.testing.assert_allclose(new.flow["basin_rain"][1:], applied["2003":]["1"][1:], atol=0.051)  # SWAT gets tenths


def test_simulate_takes_a_period_and_says_when_the_rain_does_not_fit_it(made, tmp_path):
    rain, out = read_written(made / "forcing.csv"), tmp_path / "flow.csv"
    rain[1:].to_csv(late := tmp_path / "late.csv", index_label="date")
    simulate = ("simulate", made / "TxtInOut", "--out", out, "--precipitation")
    assert "--period 2000-01-02 2002-12-31" in command(*simulate, late).output
    assert command(*simulate, late, "--period", "2000-01-02", "2002-12-31").exit_code == 0
    assert len(read_written(out)) == 1095
    assert "rain goes on to 2003-12-31, but the flow ends" in command(*simulate, made / "forcing.csv").output
    assert "temperature covers only" in command(*simulate, late, "--period", 2001, 2003).output
    stored = (made / "run" / "forcings" / "OBS.csv", "--parameters", made / "run" / "calibration" / "best.csv")
    assert command(*simulate, *stored, "--period", 2000, 2002).exit_code == 0
    np.testing.assert_array_equal(read_written(out).iloc[:, 0], flow_of(made / "run", "OBS"))


def test_a_program_that_only_the_run_folder_names_is_not_started(run, tmp_path, caplog):
    (program := tmp_path / "theirs").write_text("not a program")
    about, study = json.loads((run / "provenance.json").read_bytes()), (run / "study.yaml").read_text("utf-8")
    about["steps"]["flow OBS"]["executable"] = {"path": str(program)}
    (run / "provenance.json").write_text(json.dumps(about))
    (run / "study.yaml").write_text(study.replace("executable: null", f"executable: {program}"), "utf-8")
    assert suite.predict_flow(run).about["engine"].startswith("embedded") and "None is named now" in caplog.text
