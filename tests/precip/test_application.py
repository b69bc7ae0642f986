"""Saved models on new files, through the command."""

import json

import numpy as np
import pandas as pd
import pytest
import typer
import xarray as xr
from typer.testing import CliRunner

from suite import precip
from suite.commands.apply import apply
from suite.tables import read_written

app = typer.Typer()
app.command()(apply)


def saved(basin, method):
    inputs = basin.inputs()
    result = precip.correct(inputs, method, name="X", cross_validation=precip.CrossValidation(folds=2))
    precip.save_model(result.model, basin.folder / "model", inputs.grid.bounds)
    basin.satellite.sel(time=slice("2001-11", None)).to_netcdf(basin.folder / "new=1.nc")
    return result


@pytest.fixture
def command(basin, monkeypatch):
    monkeypatch.chdir(basin.folder)
    return lambda line: CliRunner().invoke(app, ["model", *line.split()])


def test_new_files_give_the_studys_rain_on_the_days_whose_neighbours_they_hold(basin, command):
    result = saved(basin, precip.BoostingSettings(products="SAT", predictors="dem"))
    assert json.loads((basin.folder / "model/model.json").read_text())["look_ahead_days"] == 2
    done = command("--product new=1.nc --dem dem.tif --to out")
    assert done.exit_code == 0 and "2001-11-02 to 2001-12-29" in done.output
    field = xr.load_dataset("out/precipitation.nc")["precipitation"]
    np.testing.assert_allclose(field, result.field.sel(time=slice("2001-11-02", "2001-12-29")), atol=1e-4)

    done = command("--product sat=new*.nc --dem dem.tif --subbasins subbasins.geojson --provisional --to more")
    forcing = read_written("more/forcing.csv")
    assert "provisional" in done.output and forcing.index.equals(pd.date_range("2001-11-01", "2001-12-31"))
    np.testing.assert_allclose(forcing[1:], result.forcing["2001-11-02":], atol=1e-4)


def test_what_the_command_lacks_is_named(basin, command):
    saved(basin, precip.MergeSettings(products="SAT"))
    basin.satellite[:2].to_netcdf("short.nc")
    basin.readings[:2].to_csv("short.csv")
    gauges = "--gauges short.csv --stations stations.csv"
    for line, words in {
        "--to out": "The model reads SAT",
        "--to out --product short.nc": "needs rain gauges",
        "--to out --product short.nc --stations stations.csv": "Give both",
        "--to out --product short.nc --stamp noon": "'noon' cannot be the stamp of SAT",
        "--to out --product short.nc --product new=1.nc": "one pattern",
        f"--to out --product short.nc {gauges}": "fitted with a resolution of 0.1°, dem",
        f"--to out --product short.nc {gauges} --dem dem.tif": "cover 2 day(s), and the model looks 1 back and 1",
        f"--to out --product short.nc {gauges} --units furlongs": "furlongs",
        "--to model --product short.nc": "not an empty folder",
    }.items():
        done = command(line)
        assert done.exit_code == 2 and words in done.output, done.output
    assert not (basin.folder / "out").exists()


def test_a_model_saved_without_the_newer_keys_still_runs_as_it_did(basin, command):
    result = saved(basin, precip.NetworkSettings(products="SAT", sample_budget=1000, heavy_rain=0))
    settings = {"method": "a-cnn-lstm", "products": ["SAT"], "wet_day_ratio": 1.15, "days_before": 2, "days_after": 1}
    card = {"format": 1, "settings": settings, "resolution": 0.1, "predictors": ["dem", "evaporation"]}
    (basin.folder / "model/model.json").write_text(json.dumps(card))
    np.savez("model/state.npz", **{key: value for key, value in result.model.state.items() if key != "quantiles"})
    xr.testing.assert_allclose(
        precip.apply_model(precip.load_model(basin.folder / "model"), basin.inputs()), result.field
    )
    assert "Give the subbasins" in command("--product new=1.nc --to out").output


def test_new_files_may_come_in_any_format(basin, command, write_dem):
    result = saved(basin, precip.QuantileSettings(products="SAT"))
    days = basin.satellite.sel(time=slice("2001-11-01", "2001-11-06"))
    for day in days:
        write_dem(f"chirps-v2.0.{day.time.dt.strftime('%Y.%m.%d').item()}.tif", day.to_numpy()[::-1], (10, 45, 11, 46))
    ends = pd.date_range("2001-11-01 06:00", periods=24, freq="6h")
    days.isel(time=np.arange(24) // 4).assign_coords(time=ends).to_netcdf("quarters.nc")
    cells = days.stack(id=["lat", "lon"]).reset_index("id").assign_coords(id=range(100))
    cells.to_pandas().to_csv("series.csv")
    cells.coords.to_dataset()[["lat", "lon"]].to_pandas().to_csv("points.csv")
    for to, files in enumerate(["chirps*.tif", "quarters.nc --stamp end", "series.csv --points points.csv"]):
        done = command(f"--product {files} --subbasins subbasins.geojson --to out{to}")
        assert done.exit_code == 0, done.output
        np.testing.assert_allclose(
            read_written(f"out{to}/forcing.csv"), result.forcing["2001-11-01":"2001-11-06"], atol=1e-3
        )
