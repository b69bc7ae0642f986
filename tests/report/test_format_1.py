"""What the first release wrote keeps opening, whole."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import suite
from suite.precip import Sources
from suite.report import write_report
from suite.tables import read_written


@pytest.mark.parametrize("scenario", ["SAT", "TREES", "MERGED"])
def test_a_saved_model_gives_its_stored_field_and_forcing_again(format_1, tmp_path, scenario):
    inputs = format_1.parent
    gauges = None
    if scenario == "MERGED":
        with xr.open_dataset(format_1 / "held_out.nc") as held_out:
            held_out["observed"].to_pandas().to_csv(tmp_path / "gauges.csv")
            held_out["station"].to_dataframe()[["lat", "lon"]].rename_axis("id").to_csv(tmp_path / "stations.csv")
        gauges = {"precipitation": tmp_path / "gauges.csv", "stations": tmp_path / "stations.csv"}
    products = {"SAT": inputs / "synthetic_satellite.nc"}
    sources = Sources(products=products, subbasins=inputs / "subbasins.geojson", gauges=gauges)
    out = suite.apply_saved_model(format_1 / "models" / scenario, sources, tmp_path / "out", provisional=True)
    made, stored = (xr.load_dataset(file) for file in (out / "precipitation.nc", format_1 / f"fields/{scenario}.nc"))
    xr.testing.assert_allclose(made["precipitation"], stored["precipitation"], atol=1e-3)
    forcing = read_written(format_1 / "forcings" / f"{scenario}.csv")
    assert read_written(out / "forcing.csv").to_numpy() == pytest.approx(forcing.to_numpy(), abs=1e-3)


def test_every_file_opens_through_the_api_as_it_was_written(format_1):
    run = suite.open_run(format_1)
    assert run.scenarios == run.field_names == ["OBS", "SAT", "TREES", "MERGED"]
    files = [format_1 / "flows.csv", *format_1.glob("tables/*.csv"), *format_1.glob("calibration/*.csv")]
    assert sorted(run.table_names) == sorted(file.stem for file in files)
    for file in files:
        numbers = pd.read_csv(file).select_dtypes("number")
        np.testing.assert_array_equal(run.table(file.stem)[list(numbers)], numbers)
    flows = run.flows.sel(scenario="SAT", reach=2, time="2002")
    nse = 1 - ((flows.simulated - flows.observed) ** 2).mean() / flows.observed.var()
    assert run.ranking.set_index("scenario").loc["SAT", "nse"] == pytest.approx(float(nse))
    assert set(flows.period.to_numpy()) == {"validation"}
    for name in run.scenarios:
        with run.field(name) as field:  # subbasin 1 is the southern row of cells
            south = field.sel(lat=30.025, method="nearest").mean("lon")
            np.testing.assert_allclose(run.forcing(name)[1], south, atol=1e-3)
        assert (run.model(name) / "model.json").is_file()
    assert dict(run.held_out.sizes) == {"scenario": 4, "time": 730, "station": 6}
    assert {layer: len(shapes) for layer, shapes in run.geometry.items()} == {"stations": 6, "subbasins": 2}
    assert run.parameters.loc["r__CN2.mgt", ["low", "high", "best"]].tolist() == pytest.approx(
        [-0.2, 0.2, 0.0730346566]
    )
    assert "resamples of whole calendar quarters" in run.methods["Comparison"]
    assert "64 runs in 2 iterations" in run.methods["Calibration"] and "refined" not in run.methods["Calibration"]


def test_its_report_can_be_written_and_says_what_that_release_did_not_check(format_1, tmp_path):
    write_report(format_1, tmp_path)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "was not checked with other calibrated parameter sets, other seeds or fixed weather" in page
    assert "-5 mm cannot be a day" in page
    assert {file.stem for file in tmp_path.glob("figures/*.png")} == set(suite.open_run(format_1).figure_names)
