"""The open rasters, and all that every download shares: resuming, retries, the manifest and the checks."""

import hashlib
import itertools
import json

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from rasterio.io import MemoryFile
from rasterio.transform import Affine
from typer.testing import CliRunner

from suite import InputError, fetch_data
from suite.cli import app
from suite.fetch import SOURCES
from suite.geo.dem import read_dem, sample_raster
from suite.hydro.build.maps.soilgrids import LAYERS_CM, STORED_A_UNIT
from suite.precip.products.readers.steps import RAIN, Request
from suite.precip.products.reading import read_product
from suite.precip.sources import GridSource
from tests.support.maps import write_raster

AREA, DAYS = (37.4, 11.6, 37.5, 11.7), ("2001-12-30", "2002-01-01")
NAMES = [f"chirps-v3.0.rnl.{day}" for day in ("2001.12.30", "2001.12.31", "2002.01.01")]
HOMOLOSINE = "+proj=igh +lat_0=0 +lon_0=0 +datum=WGS84 +units=m +no_defs"


def cloud_optimised(values, place, crs="EPSG:4326", **options):
    with MemoryFile() as file:
        size = {"height": values.shape[0], "width": values.shape[1], "count": 1, "dtype": values.dtype}
        with file.open(driver="GTiff", crs=crs, transform=place, tiled=True, **size, **options) as raster:
            raster.write(values, 1)
        return file.read()


@pytest.fixture
def chirps(server):
    """Three days on 4 MB each. A cell has its column's number in hundredths of a mm, and 10 mm more each day."""
    for day, name in enumerate(NAMES):
        rain = np.tile(np.arange(1024, dtype="float32") / 100 + 10 * day, (1024, 1))
        path = f"/CHIRPS/v3.0/daily/final/rnl/cogs/{name[16:20]}/{name}.cog"
        server.files[path] = cloud_optimised(rain, Affine(0.05, 0, 0, 0, -0.05, 60 - 20))


def rain_at_the_area(folder):
    cube = read_product("rain", Request(GridSource(path=folder), RAIN, AREA)).cube
    return cube.at(cube.days, np.array([[37.425, 11.625]])).ravel().tolist()


def test_only_the_window_of_chirps_travels_and_a_study_reads_it(server, chirps, tmp_path):
    geopandas.GeoSeries([shapely.box(*AREA)], crs=4326).to_crs(32637).to_file(tmp_path / "basin.shp")
    words = ["fetch", "CHIRPS", "--area", str(tmp_path / "basin.shp"), "--to", str(tmp_path / "out"), "--period", *DAYS]
    done = CliRunner().invoke(app, words, catch_exceptions=False)
    assert "products: {CHIRPS: " in done.stdout
    assert rain_at_the_area(tmp_path / "out") == pytest.approx([7.48, 17.48, 27.48])
    assert server.sent < 0.3 * sum(map(len, server.files.values()))
    manifest = json.loads((tmp_path / "out/manifest.json").read_bytes())
    assert list(manifest["files"]) == [f"{name}.tif" for name in NAMES]
    for name, entry in manifest["files"].items():
        assert entry["sha256"] == hashlib.sha256((tmp_path / "out" / name).read_bytes()).hexdigest()
    assert "CHIRPS3 Data Repository 2025, doi:10.15780/G2JQ0P" in (tmp_path / "out/README-licence.txt").read_text(
        "utf-8"
    )


def test_a_failed_download_resumes_and_a_damaged_file_comes_again(server, chirps, tmp_path):
    server.fault = lambda request: (503, b"", {}) if NAMES[2] in request.path else None
    with pytest.raises(OSError, match=r"answered 503.*again to continue"):
        fetch_data("chirps", AREA, tmp_path, DAYS)
    assert sorted(file.stem for file in tmp_path.glob("*chirps*")) == NAMES[:2]
    (tmp_path / f"{NAMES[0]}.tif").write_bytes(b"damaged")
    server.fault, server.requests[:] = lambda _: None, []
    assert rain_at_the_area(fetch_data("chirps", AREA, tmp_path, DAYS)) == pytest.approx([7.48, 17.48, 27.48])
    assert not [request for request in server.requests if NAMES[1] in request.path]


@pytest.mark.parametrize("fault", ["cut", (503, b"SlowDown", {}), (429, b"", {"Retry-After": 0})])
def test_a_passing_fault_in_the_middle_of_a_raster_is_retried(server, chirps, tmp_path, fault):
    faults = [fault] * 3

    def in_a_block(request):
        is_block = not request.headers.get("Range", "bytes=0-").startswith("bytes=0-")
        return faults.pop() if is_block and faults else None

    server.fault = in_a_block
    assert rain_at_the_area(fetch_data("chirps", AREA, tmp_path, DAYS)) == pytest.approx([7.48, 17.48, 27.48])
    assert not faults


def test_days_that_are_not_yet_published_are_announced(chirps, tmp_path, caplog):
    fetch_data("chirps", AREA, tmp_path / "some", ("2002-01-01", "2002-01-02"))
    assert "does not have these files: chirps-v3.0.rnl.2002.01.02.tif" in caplog.text
    with pytest.raises(InputError, match="nothing for this request"):
        fetch_data("chirps", AREA, tmp_path / "none", ("2003-01-01", "2003-01-02"))


def test_a_folder_holds_one_source_and_area_and_nothing_of_the_users(chirps, tmp_path):
    fetch_data("chirps", AREA, tmp_path / "out", DAYS)
    with pytest.raises(InputError, match="holds chirps for the area"):
        fetch_data("chirps", (30, 11, 31, 12), tmp_path / "out", DAYS)
    with pytest.raises(InputError, match="not an empty folder"):
        fetch_data("chirps", AREA, tmp_path, DAYS)


@pytest.mark.parametrize(
    ("source", "area", "period", "message"),
    [
        ("gpm", AREA, DAYS, "no source 'gpm'.*imerg"),
        ("chirps", AREA, None, "first and last day are needed"),
        ("chirps", AREA, ("01/02/2001", "2002-01-01"), "Write them as"),
        ("chirps", AREA, ("1970-01-01", "2002-01-01"), "runs from 1981-01-01"),
        ("chirps", AREA, DAYS[::-1], "a first and then a last"),
        ("chirps-v2", "10,54,11,55", DAYS, "latitudes -50 to 50"),
        ("worldcover", "0,0,40,40", None, "limited to 100"),
        ("soilgrids", "328502,1290112,329000,1291000", None, "not on the Earth"),
        ("copernicus-dem", "37.4,11.6,37.4,11.6", None, "single point.*--margin-km"),
    ],
)
def test_a_wrong_request_is_refused_before_anything_is_sent(server, tmp_path, source, area, period, message):
    with pytest.raises(InputError, match=message):
        fetch_data(source, area, tmp_path / "out", period)
    assert not server.requests and not (tmp_path / "out").exists()


def test_the_help_lists_every_source():
    assert set(SOURCES) <= set(
        CliRunner().invoke(app, ["fetch", "--help"]).stdout.replace(",", " ").replace(".", " ").split()
    )


def test_dem_tiles_join_across_the_meridian_and_the_sea_is_left_out(server, tmp_path, caplog):
    names = [f"Copernicus_DSM_COG_30_N38_00_{column}_00_DEM" for column in ("W001", "E000")]
    server.files["/tileList.txt"] = "\r\n".join(names).encode()
    for west, name in enumerate(names, -1):  # A cell's centre lies on the tile's north-west corner.
        heights = np.tile(np.arange(1200, dtype="float32") + 1200 * (west + 1), (1200, 1))
        place = Affine(1 / 1200, 0, west - 1 / 2400, 0, -1 / 1200, 39 + 1 / 2400)
        server.files[f"/{name}/{name}.tif"] = cloud_optimised(heights, place)
    grid, elevation = read_dem(fetch_data("copernicus-dem-90", (0, 38.05, 0, 38.05), tmp_path, margin_km=10))
    assert (np.diff(elevation[5, 1:-1]) == 1).all()
    assert elevation[5, round(grid.cell_at(0, 38.1)[1])] == 1200
    assert "These tiles are sea: N37W001, N37E000" in caplog.text


def test_worldcover_and_soilgrids_come_back_on_the_dems_grid(server, tmp_path):
    dem = write_raster(tmp_path / "dem.tif", np.ones((10, 10)), Affine(0.01, 0, -56.1, 0, -0.01, -34.1), "EPSG:4326")
    grid, _ = read_dem(dem)
    classes = np.tile(np.where(np.arange(600) < 190, 30, 40).astype("uint8"), (600, 1))
    tile = cloud_optimised(classes, Affine(0.005, 0, -57, 0, -0.005, -33), nodata=0)
    server.files["/v200/2021/map/ESA_WorldCover_10m_2021_v200_S36W057_Map.tif"] = tile
    assert (
        sample_raster(fetch_data("worldcover", dem, tmp_path / "cover"), grid)[5, 1:-1].tolist() == [30] * 5 + [40] * 5
    )

    [x], [y] = rasterio.warp.transform("EPSG:4326", HOMOLOSINE, [-56.05], [-34.15])
    place = Affine(250, 0, round(x) - 50_000, 0, -250, round(y) + 50_000)
    mosaic = f"""<VRTDataset rasterXSize="400" rasterYSize="400"><SRS>{HOMOLOSINE}</SRS>
        <GeoTransform>{", ".join(map(str, place.to_gdal()))}</GeoTransform>
        <VRTRasterBand dataType="Int16" band="1"><NoDataValue>-32768</NoDataValue><ComplexSource>
        <SourceFilename relativeToVRT="1">./LAYER/tile.tif</SourceFilename><SourceBand>1</SourceBand>
        <SourceProperties RasterXSize="400" RasterYSize="400" DataType="Int16" BlockXSize="256" BlockYSize="256"/>
        <SrcRect xOff="0" yOff="0" xSize="400" ySize="400"/><DstRect xOff="0" yOff="0" xSize="400" ySize="400"/>
        </ComplexSource></VRTRasterBand></VRTDataset>"""
    # Each layer has its own tiles, as at ISRIC. If two threads read one address, one clears GDAL's cache for the
    # other, and rasterio then asks again while it holds the interpreter, which this server needs in order to answer.
    tile = cloud_optimised(np.full((400, 400), 215, "int16"), place, HOMOLOSINE)
    for name, (top, bottom) in itertools.product(STORED_A_UNIT, LAYERS_CM):
        layer = f"{name}_{top}-{bottom}cm_mean"
        server.files[f"/{name}/{layer}/tile.tif"] = tile
        server.files[f"/{name}/{layer}.vrt"] = mosaic.replace("LAYER", layer).encode()
    server.fault = lambda request: (500, b"", {}) if request.path == "/soc/soc_0-5cm_mean/tile.tif" else None
    with pytest.raises(OSError, match=r"tile\.tif answered 500"):  # It must not pass for land without data.
        fetch_data("soilgrids", dem, tmp_path / "soil")
    server.fault = lambda _: None
    files = list(fetch_data("soilgrids", dem, tmp_path / "soil").glob("*_mean.tif"))
    assert len(files) == 30 and all((sample_raster(file, grid) == 215).all() for file in files)
