"""Files that name a web address. The address is a socket on loopback, which must never be called."""

import json
import os
import select
import socket
import subprocess
import sys

import numpy as np
import pytest

from suite.errors import InputError
from suite.geo.dem import read_dem
from suite.geo.offline import offline
from suite.geo.polygons import read_layer
from tests.support.maps import PLACE, UTM, point, valley, write_raster


@pytest.fixture
def address(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        # Most computers exempt their own network from any proxy.
        for name, value in {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1", "GDAL_HTTP_TIMEOUT": "1"}.items():
            monkeypatch.setenv(name, value)
        yield f"http://127.0.0.1:{server.getsockname()[1]}"
        assert not select.select([server], [], [], 0)[0], "The server was called."


def mosaic(path, source):
    path.write_text(
        f"""<VRTDataset rasterXSize="60" rasterYSize="41"><SRS>{UTM}</SRS>
        <GeoTransform>{", ".join(map(str, PLACE.to_gdal()))}</GeoTransform><VRTRasterBand dataType="Float32" band="1">
        <SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource></VRTRasterBand></VRTDataset>"""
    )
    return path


def test_a_mosaic_of_local_files_is_read(tmp_path):
    dem = mosaic(tmp_path / "dem.vrt", write_raster(tmp_path / "tile.tif", valley()))
    assert np.array_equal(read_dem(dem)[1][1:-1, 1:-1], valley())


@pytest.mark.parametrize(
    "source", ["{}/a.tif", "/vsicurl/{}/a.tif", "/vsizip//vsicurl/{}/a.zip/a.tif", 'NETCDF:"{}/a.nc":height']
)
def test_a_tile_on_the_web_is_refused_even_inside_another_mosaic(tmp_path, address, source):
    inner = mosaic(tmp_path / "inner.vrt", source.format(address))
    for dem in (inner, mosaic(tmp_path / "outer.vrt", inner)):
        with pytest.raises(InputError, match="web address inside a file is never followed"):
            read_dem(dem)


def test_a_description_of_a_map_service_is_refused(tmp_path, address):
    (tmp_path / "dem.wcs").write_text(
        f"<WCS_GDAL><ServiceURL>{address}?</ServiceURL><CoverageName>dem</CoverageName></WCS_GDAL>"
    )
    with pytest.raises(InputError, match="web address"):
        read_dem(tmp_path / "dem.wcs")


def test_a_layer_does_not_follow_an_address(tmp_path, address):
    feature = {"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [9, 45]}}
    link = {"type": "link", "properties": {"href": f"{address}/crs", "type": "proj4"}}
    (tmp_path / "a.geojson").write_text(json.dumps({"type": "FeatureCollection", "crs": link, "features": [feature]}))
    assert len(read_layer(tmp_path / "a.geojson", "outlet", "out")) == 1
    source = f'<OGRVRTLayer name="a"><SrcDataSource>{address}/a.geojson</SrcDataSource></OGRVRTLayer>'
    (tmp_path / "a.vrt").write_text(f"<OGRVRTDataSource>{source}</OGRVRTDataSource>")
    with pytest.raises(InputError):
        read_layer(tmp_path / "a.vrt", "outlet", "out")


def test_the_callers_own_settings_hold_again_afterwards(monkeypatch):
    monkeypatch.setenv("https_proxy", "theirs")
    monkeypatch.delenv("ftp_proxy", raising=False)
    with offline(), offline():
        assert os.environ["https_proxy"] == "theirs"
    script = "import os; print(os.getenv('https_proxy'), os.getenv('ftp_proxy'))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["theirs", "None"]


def test_the_command_does_not_let_proj_download_a_datums_grid(tmp_path, address):
    """conda turns PROJ's network on. NAD27 has a grid, and the valley lies in Minnesota in this zone."""
    write_raster(tmp_path / "dem.tif", valley(), crs="EPSG:26715")
    maps = {"dem": "dem.tif", "outlet": point(20, 2), "stream_threshold_ha": 100}
    (tmp_path / "maps.yaml").write_text(json.dumps({"name": "Synthetic", "maps": maps}))
    proj = {"PROJ_NETWORK": "ON", "PROJ_NETWORK_ENDPOINT": address, "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path)}
    command = [sys.executable, "-c", "from suite.cli import main; main()", "setup", tmp_path / "maps.yaml"]
    subprocess.run([*command, "--to", tmp_path / "out"], env=os.environ | proj, check=True, timeout=300)
    assert "13.92 km²" in (tmp_path / "out/setup.txt").read_text("utf-8")
