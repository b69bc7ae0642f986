"""What scenarios get from a study's sources."""

import json

import numpy as np
import pandas as pd
import pytest

from suite import precip
from suite.errors import InputError
from suite.precip.sources import Preparation

RAW, TREES = precip.RawSettings(products="SAT"), precip.BoostingSettings(products="SAT", predictors=(), window=3)


def test_a_summary_gives_the_study_areas_totals(basin):
    basin.satellite[:] = 2 + (basin.satellite["lon"] > 10.8).to_numpy()
    basin.satellite[:5] = np.nan
    about = precip.describe_product(basin.inputs(), "SAT")
    assert (about.format, about.units, about.step_hours, about.files) == ("NetCDF", "mm/day", 24, 1)
    assert about.annual_mm.to_dict() == {2001: 730} and about.coverage == 360 / 365 and about.offset_hours is None
    assert about.mean_annual_mm == 730.5 and about.last == pd.Timestamp("2001-12-31")


def test_rain_is_bilinear_but_a_model_from_before_keeps_its_area_means(basin):
    basin.satellite[0] = 100 * (basin.satellite["lon"] - 10).to_numpy()
    inputs, point = basin.inputs(grid={"resolution": 0.05}), np.array([[10.425, 45.425]])
    for preparation, mm in ((None, 42.5), (Preparation(), 45)):
        (rain,) = inputs.predictors(TREES, preparation=preparation)[0].rain
        assert rain.at(rain.days[:1], point).item() == pytest.approx(mm)


def test_a_model_records_its_versions_and_notices_another(basin, caplog):
    final, early = (basin.folder / f"3B-DAY{run}.MS.MRG.3IMERG.all.V07B.nc4" for run in ("", "-E"))
    for path in (final, early):
        basin.satellite.to_netcdf(path)
    model = precip.correct(basin.inputs(products={"SAT": final}), RAW, name="X").model
    precip.save_model(model, basin.folder / "model")
    card = json.loads((basin.folder / "model" / "model.json").read_text())
    assert card["preparation"]["versions"] == {"SAT": "IMERG V07 Final"}
    precip.apply_model(precip.load_model(basin.folder / "model"), basin.inputs(products={"SAT": early}))
    assert "IMERG V07 Early, and the model was fitted on IMERG V07 Final" in caplog.text


def test_series_at_the_gauges_stay_their_own(basin):
    basin.stations.loc[1, ["lat", "lon"]] = 45.151, 10.151  # in S0's cell
    series = (basin.readings + np.arange(10)).drop(columns="S4").rename(columns=str.lower)
    series.to_csv(basin.folder / "series.csv")
    inputs = basin.inputs(products={"SAT": basin.folder / "series.csv"})
    result = precip.correct(inputs, RAW, name="X")
    np.testing.assert_allclose(result.held_out.drop(columns="S4"), series, rtol=1e-6)
    assert result.held_out["S4"].isna().all() and "station S4" in set(result.findings["subject"])
    assert result.forcing.notna().all(axis=None)
    assert precip.correct(inputs, TREES, name="X").held_out["S1"].corr(basin.readings["S1"]) > 0.8
    series.assign(other=1).to_csv(basin.folder / "series.csv")
    with pytest.raises(InputError, match="no position: other"):
        precip.correct(basin.inputs(products={"SAT": basin.folder / "series.csv"}), RAW, name="X")


@pytest.mark.parametrize("form", ["table", "netcdf"])
def test_series_at_the_cells_centres_give_what_the_grid_gives(basin, form):
    expected = precip.correct(basin.inputs(), RAW, name="X")
    cells = basin.satellite.stack(station=["lat", "lon"]).reset_index("station").assign_coords(station=range(100))
    source = {"path": basin.folder / "series.nc"}
    cells.T.to_netcdf(source["path"])
    if form == "table":
        source = {"path": basin.folder / "series.csv", "stations": basin.folder / "points.csv"}
        cells.to_pandas().to_csv(source["path"])
        cells.coords.to_dataset()[["lat", "lon"]].to_pandas().to_csv(source["stations"])
    result = precip.correct(basin.inputs(products={"SAT": source}), RAW, name="X")
    np.testing.assert_allclose(result.forcing, expected.forcing, atol=1e-4)
    np.testing.assert_allclose(result.held_out, expected.held_out, atol=1e-4)
    assert result.held_out["S9"].isna().all()


def test_a_product_that_no_station_lies_on_is_refused_before_any_training(basin):
    basin.stations["lon"] += 1
    inputs = basin.inputs()
    inputs.predictors(precip.RawSettings(products="SAT"))
    with pytest.raises(InputError, match="No station with readings lies on product 'SAT'"):
        inputs.predictors(precip.BoostingSettings(products="SAT"))
