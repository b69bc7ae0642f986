"""Follow each recipe from its own text. All data is synthetic, and the searches are cut short."""

import re
import shutil
from pathlib import Path

import geopandas
import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml

import suite
from suite.hydro.build.maps.soilgrids import LAYERS_CM
from tests.conftest import ROOT
from tests.hydro.swatplus.basin import write_basin
from tests.manual.reader import follow, validation_scores
from tests.support.maps import valley, write_raster
from tests.support.stand_in_queue import stand_in_slurm

pytestmark = pytest.mark.usefixtures("only_hydrographs")

DAYS = pd.date_range("2000-01-01", "2011-01-31", name="date")
SEARCH = {"runs": 32, "iterations": 1, "polish": 128, "morris": 0, "timing": "stated", "checks": False}
SMALLER = {"synthetic": True, "calibration": SEARCH}
GAUGES = {"upper": 1, "middle": 2, "outlet": 3}


def follow_recipe(name, **smaller):
    """Also check that the recipe names only files that exist at its end."""
    page = f"docs/recipes/{name}.md"
    follow(page, SMALLER | smaller)
    results = re.findall(r"`([\w-]+/[\w/-]+\.(?:csv|html|png|txt|yaml))`", (ROOT / page).read_text("utf-8"))
    assert [path for path in results if not Path(path).exists()] == []


def true_flow(project, reach=None, values=None):
    Path("truth.csv").write_text(pd.DataFrame(values or {"r__CN2.mgt": 0.08}, ["flow"]).to_csv(index_label="set"))
    return suite.simulate_project(project, "true-flow.csv", parameters="truth.csv", reach=reach)["flow"]


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """A basin with cold winters and three subbasins in a row. Its project ends in 2008, and its weather goes on."""
    folder = tmp_path_factory.mktemp("recipes")
    generator = np.random.default_rng(3)
    rain = (generator.gamma(0.8, 10, len(DAYS)) * (generator.random(len(DAYS)) < 0.35)).round(1)
    air = (7 + 13 * np.sin(2 * np.pi * (DAYS.day_of_year - 110) / 365) + generator.normal(0, 2, len(DAYS))).round(1)
    weather = pd.DataFrame({"rain": rain, "tmax": air + 5.05, "tmin": air - 5}, DAYS).round(1)
    weather.to_csv(folder / "station.csv")
    columns = {"precipitation": "rain", "max_temperature": "tmax", "min_temperature": "tmin"}
    land = {"area_km2": 80, "latitude": 45.1, "elevation_m": 900, "hrus": [{"cover": "PAST"}]}
    layer = {"depth_mm": 900, "available_water": 0.15, "conductivity_mm_h": 8}
    basin = {
        "name": "Synthetic basin",
        "weather": {key: {"file": "station.csv", "column": column} for key, column in columns.items()},
        "soils": {"LOAM": {"group": "C", "layers": [layer]}},
        "subbasins": {1: land | {"downstream": 2}, 2: land | {"downstream": 3}, 3: land},
    }
    squares = geopandas.points_from_xy([9.05, 9.15, 9.25], [45.1] * 3).buffer(0.05, cap_style="square")
    geopandas.GeoDataFrame({"Subbasin": [1, 2, 3]}, geometry=squares, crs=4326).to_file(folder / "subs1.shp")
    (folder / "stations.csv").write_text("id,lat,lon\nA,45.07,9.04\nB,45.13,9.14\nC,45.08,9.27\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("basin.yaml").write_text(yaml.safe_dump(basin))
        suite.build_project("basin.yaml", "whole")
        flows = pd.DataFrame({name: true_flow("whole", reach) for name, reach in GAUGES.items()}).rename_axis("date")
        flows[:"2008"].to_csv("flows.csv")
        flows["outlet"][:"2008"].to_csv("flow.csv")
        flows["outlet"]["2009":].to_csv("new-flow.csv")
        weather[:"2008"].to_csv("station.csv")
        suite.build_project("basin.yaml", "TxtInOut")
    return folder, weather


@pytest.fixture
def weather(inputs, tmp_path, monkeypatch):
    """Work in a copy of the inputs."""
    monkeypatch.chdir(shutil.copytree(inputs[0], tmp_path / "work"))
    return inputs[1]


def test_every_recipe_is_followed_here():
    followed = re.findall(r'follow_recipe\("([\w-]+)"', Path(__file__).read_text("utf-8"))
    assert set(followed) == {page.stem for page in (ROOT / "docs/recipes").glob("*.md")}


def test_monthly_flow(weather):
    monthly = pd.read_csv("flow.csv", index_col="date", parse_dates=True)["outlet"].resample("MS").mean()
    monthly["2001":].rename("flow").to_csv("monthly.csv", index_label="month", date_format="%Y-%m")
    follow_recipe("monthly-flow")
    [scores] = validation_scores("study-run").itertuples()
    assert (scores.step, scores.n) == ("monthly", 36) and scores.nse > 0.8


def test_several_gauges(weather):
    follow_recipe("several-gauges")
    for run in ("study-run", "nested-run"):
        assert set(validation_scores(run).query("nse > 0.7")["reach"]) == {1, 2, 3}
    assert pd.read_csv("nested-run/calibration/best.csv").size > pd.read_csv("study-run/calibration/best.csv").size


def test_a_snow_basin(weather):
    air, wind_10_m = (weather["tmax"] + weather["tmin"]) / 2, 4
    caught = np.exp(-0.0785 * 0.767 * wind_10_m * (1 - np.arctan(0.729 * air) + 0.407)).clip(upper=1)
    pd.DataFrame(dict.fromkeys("ABC", (weather["rain"] * caught).round(1))).to_csv("gauges.csv")
    pd.DataFrame({"wind": wind_10_m}, DAYS).to_csv("wind.csv")
    air.rename("air").to_csv("air.csv")
    suite.simulate_project("TxtInOut", "true-flow.csv", balance="balance.csv")
    pd.read_csv("balance.csv").query("subbasin == 1").set_index("date")["snow"].rename(1).to_csv("swe.csv")
    follow_recipe("snow-basin")
    bias = validation_scores("study-run").set_index("scenario")["pbias"]
    assert bias["MEASURED"] > bias["CORRECTED"] + 10
    assert "v__SMFMX.bsn" in pd.read_csv("study-run/calibration/best.csv")
    assert pd.read_csv("study-run/tables/targets.csv").query("scenario == 'CORRECTED'")["nse"].min() > 0.5


def test_new_years(weather):
    new = weather["2008-12-25":]
    pd.DataFrame(dict.fromkeys([1, 2, 3], new["rain"]))["2009":].to_csv("new-rain.csv")
    new["tmax"].to_csv("new-tmax.csv")
    new["tmin"].to_csv("new-tmin.csv")
    pd.DataFrame(dict.fromkeys("ABC", weather["rain"][:"2008"])).to_csv("gauges.csv")
    cells = {"time": DAYS.rename("time"), "lat": 45 + np.arange(5) * 0.05, "lon": 8.95 + np.arange(9) * 0.05}
    seen = 0.7 * weather["rain"].to_numpy()[:, None, None] * np.ones((5, 9))
    product = xr.DataArray(seen, cells, name="precipitation", attrs={"units": "mm/day"})
    product.sel(time=slice(None, "2008")).to_netcdf("chirps.nc")
    product.sel(time=slice("2008-12-25", None)).to_netcdf("new-chirps.nc")
    study = SMALLER | {
        "periods": {"calibration": [2001, 2005], "validation": [2006, 2008]},
        "gauges": {"precipitation": "gauges.csv", "stations": "stations.csv"},
        "products": {"CHIRPS": "chirps.nc"},
        "scenarios": {"OBS": {"method": "gauges"}, "CORRECTED": {"method": "xgboost", "products": "CHIRPS"}},
        "swat": {"project": "TxtInOut", "subbasins": "subs1.shp"},
        "discharge": [{"file": "flow.csv"}],
    }
    suite.compare_study(study, "study-run")
    follow_recipe("new-years")
    [scores] = pd.read_csv("later/scores.csv").itertuples()
    assert scores.n == 730 and scores.nse > 0.7
    from_gauges, from_product = (pd.read_csv(f"{name}/flow.csv")["simulated"] for name in ("later", "later-chirps"))
    assert from_product.mean() == pytest.approx(from_gauges.mean(), rel=0.1)


def test_swatplus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    true_flow(write_basin(tmp_path / "TxtInOut"), values={"r__cn2.hru": -0.1}).to_csv("flow.csv")
    follow_recipe("swatplus")
    assert pd.read_csv("study-run/tables/runoff.csv")["nse"].min() > 0.7
    assert "perco" in Path("TxtInOut-calibrated/calibration.cal").read_text()


def test_from_maps(weather):
    shape = valley().shape
    write_raster(Path("dem.tif"), valley())
    write_raster(Path("landuse.tif"), np.full(shape, 30, "uint8"))
    for name, value in {"sand": 400, "clay": 200, "soc": 145, "bdod": 130, "cfvo": 100}.items():
        for top, bottom in LAYERS_CM:
            write_raster(Path(f"soilgrids/{name}_{top}-{bottom}cm_mean.tif"), np.full(shape, value, "int16"))
    (pd.read_csv("flow.csv", index_col="date") * 14 / 240).to_csv("flow.csv")
    follow_recipe("from-maps")
    assert geopandas.read_file("outline/subbasins.gpkg").area.sum() == 29 * 48 * 100**2
    assert validation_scores("model/study-run")["nse"].min() > 0.5


def test_a_cluster(weather, tmp_path):
    with stand_in_slurm(tmp_path):
        follow_recipe("cluster", cluster={"jobs": 1, "cores": 1, "memory": "2GB", "options": {"nanny": False}})
    job = (tmp_path / "job").read_text()
    assert "#SBATCH -p normal" in job and "#SBATCH -t 04:00:00" in job
    assert validation_scores("study-run")["nse"].min() > 0.7
