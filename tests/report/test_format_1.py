"""What the first release wrote keeps opening, whole."""

import pytest
import xarray as xr

import suite
from suite.precip import Sources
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
