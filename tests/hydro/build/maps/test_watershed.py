"""Synthetic terrain, whose areas and lengths can be counted."""

import geopandas
import numpy as np
import pytest
import shapely

from suite.errors import InputError
from tests.support.maps import UTM, point, valley


def as_shape(row, column):
    return shapely.Point(*point(row, column).values())


def test_the_area_and_the_channels_of_a_valley(watershed_of, caplog):
    watershed = watershed_of()
    [subbasin], [reach] = watershed.subbasins.itertuples(), watershed.reaches.itertuples()
    assert subbasin.area_km2 == pytest.approx(29 * 48 / 100) == pytest.approx(subbasin.geometry.area / 1e6)
    assert (reach.length_km, reach.slope) == pytest.approx((4.4, 0.005))  # 100 ha are reached on column 46
    assert subbasin.longest_path_km == pytest.approx(1.4 + 4.7)
    assert subbasin.elevation_m == pytest.approx(valley()[6:35, 2:50].mean())
    assert not caplog.messages


def test_gauges_end_subbasins_and_an_inlet_cuts_off_its_land(watershed_of):
    watershed = watershed_of(gauges=[point(20, 10, name="Mill")], inlets=point(20, 40, inflow_m3s=2))
    assert watershed.subbasins["area_km2"].tolist() == pytest.approx([0.29 * 30, 0.29 * 8])
    assert watershed.subbasins["downstream"].tolist() == [2, 0]
    assert watershed.reaches["drained_km2"].tolist() == pytest.approx([0.29 * 40, 0.29 * 48])
    assert watershed.points.set_index("name")["subbasin"].to_dict() == {"outlet": 2, "gauge Mill": 1, "inlet": 1}


def test_a_layer_of_qswat_points_without_a_coordinate_system(watershed_of, tmp_path, caplog):
    columns = {"ID": [1, 2, 3, 4], "INLET": [0, 0, 1, 1], "PTSOURCE": [0, 0, 0, 1], "RES": [1, 0, 0, 0]}
    shapes = [as_shape(20, column) for column in (10, 2, 40, 20)]
    geopandas.GeoDataFrame(columns, geometry=shapes, crs=UTM).to_file(tmp_path / "points.shp")
    (tmp_path / "points.prj").unlink()
    watershed = watershed_of(outlet=tmp_path / "points.shp")
    assert watershed.subbasins["area_km2"].tolist() == pytest.approx([0.29 * 30, 0.29 * 8])
    assert all(words in caplog.text for words in ("no coordinate system", "reservoir", "point source 4"))


def test_a_void_in_the_river_does_not_swallow_it(watershed_of, caplog):
    elevation = valley()
    elevation[19:22, 20:23] = -32768
    assert watershed_of(elevation).subbasins["area_km2"].sum() == pytest.approx(0.29 * 48)
    assert "no data in 9 cells" in caplog.text


def test_burning_leads_a_river_across_level_land(watershed_of, tmp_path):
    elevation = valley()
    elevation[6:35, :50] = 100
    line = shapely.LineString([as_shape(10, 45), as_shape(10, 10), as_shape(20, 0)])
    geopandas.GeoSeries([line], crs=UTM).to_crs(4326).to_file(tmp_path / "river.gpkg")
    watershed = watershed_of(elevation, outlet=point(18, 2), streams=tmp_path / "river.gpkg", beyond_edge="ignore")
    assert watershed.reaches.union_all().buffer(1).contains(shapely.LineString([as_shape(10, 35), as_shape(10, 12)]))
    assert watershed.subbasins["lowest_m"].min() == 100


def test_an_outlet_moves_to_the_stream_or_to_its_stated_area(watershed_of):
    assert watershed_of(outlet=point(22, 10)).points.loc[0, ["moved_m", "drained_km2"]].tolist() == [200, 11.6]
    stated = watershed_of(outlet=point(28, 10, area_km2=11.6)).points.loc[0, ["moved_m", "drained_km2"]]
    assert stated.tolist() == [800, 11.6]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"outlet": point(25, 10)}, "No stream passes within 300 m of the outlet. The nearest drains 11.60 km², 500 m"),
        ({"outlet": point(22, 10), "stream_threshold_ha": 10}, "may be on a stream that drains 0.13 km².*11.60 km²"),
        ({"outlet": point(20, 10, area_km2=50)}, "should drain 50.00 km², but no cell"),
        ({"outlet": {"lon": 45.1, "lat": 9.02}}, "outside the DEM.*swapped"),
        ({"outlet": point(20, 10), "gauges": point(20, 5)}, "The gauge is not in the basin of the outlet"),
    ],
)
def test_a_doubtful_point_is_refused(watershed_of, keys, message):
    with pytest.raises(InputError, match=message):
        watershed_of(**keys)


def test_a_river_from_beyond_the_edge_is_refused_unless_it_is_accounted_for(watershed_of, caplog):
    cut = valley()[:, :30]
    with pytest.raises(InputError, match=r"A river seems to enter.*lon 9\.037., lat 45\.135"):
        watershed_of(cut)
    for keys in ({"beyond_edge": "ignore"}, {"outlet": point(20, 2, area_km2=8.1)}, {"inlets": point(20, 25)}):
        assert len(watershed_of(cut, **keys).subbasins) == 1


def test_a_divide_on_the_edge_only_gets_a_warning(watershed_of, caplog):
    rows, columns = np.indices((41, 41))
    bowl = (100 + 0.3 * np.hypot(rows - 20, columns - 20) ** 2).astype("float32")
    bowl[20, :21] = 50 + columns[20, :21]
    bowl[np.hypot(rows - 20, columns - 20) > 20.4] = np.nan
    watershed = watershed_of(bowl, outlet=point(20, 0))
    assert watershed.subbasins["area_km2"].sum() == pytest.approx(np.isfinite(bowl).sum() / 100)
    assert "The divide touches the DEM's edge" in caplog.text


def test_a_dem_cut_to_the_basins_bounding_box_only_gets_a_warning(watershed_of, caplog):
    rows, columns = np.indices((61, 61))
    radius = np.hypot(rows - 30, columns - 30)
    bowl = np.where(radius < 33, 100 + 0.3 * radius**2, 80 - radius).astype("float32")
    bowl[30, :31] = 50 + columns[30, :31]
    watershed = watershed_of(bowl, outlet=point(30, 0))
    assert watershed.subbasins["area_km2"].sum() == pytest.approx(np.count_nonzero(radius < 32) / 100, rel=0.03)
    assert "The divide touches the DEM's edge" in caplog.text


@pytest.mark.parametrize("shape", ["oblique", "ragged"])
def test_a_cut_of_any_shape_through_a_basin_without_a_valley_is_refused(watershed_of, shape):
    rows, columns = np.indices((41, 60))
    gentle = valley()
    gentle[6:35, :50] = (100 + 2 * columns + 0.5 * abs(rows - 20))[6:35, :50]
    gentle[columns > 30 + (0.5 * (rows - 20) if shape == "oblique" else 2 * np.sin(rows))] = np.nan
    with pytest.raises(InputError, match="A river seems to enter"):
        watershed_of(gentle)


def test_an_inlet_at_the_edge_accounts_for_the_river(watershed_of, caplog):
    cut = valley()[:, :30] + 20 * np.arange(30, dtype="float32")  # Its slopes drain past the inlet.
    with pytest.raises(InputError, match="A river seems to enter"):
        watershed_of(cut)
    watershed_of(cut, inlets=point(20, 26), stream_threshold_ha=5)
    assert "The divide touches" in caplog.text


def test_flat_land_gets_a_warning(watershed_of, caplog):
    watershed_of(valley() / 32)
    assert "The basin is flat" in caplog.text


@pytest.fixture
def outline_of(tmp_path):
    def write(last_column):
        corners = point(5.5, 1.5), point(34.5, last_column + 0.5)
        geopandas.GeoSeries([shapely.box(*corners[0].values(), *corners[1].values())], crs=UTM).to_file(path)
        return path

    path = tmp_path / "outline.gpkg"
    return write


def test_all_land_in_an_outline_drains_to_the_outlet_even_past_a_dam(watershed_of, outline_of):
    dammed = valley()
    dammed[:, 20] = 500
    assert watershed_of(dammed).subbasins["area_km2"].sum() < 0.29 * 20
    watershed = watershed_of(dammed, outline=outline_of(49), outlet=point(22, 1), gauges=point(20, 10))
    assert watershed.subbasins["area_km2"].sum() == pytest.approx(0.29 * 48)
    assert watershed.points.geometry[0] == as_shape(20, 2)
    assert watershed.subbasins["lowest_m"].min() == 101


@pytest.mark.parametrize(
    ("last_column", "outlet", "message"),
    [
        (79, point(20, 2), "Of the outline, 26% lies beyond the DEM"),
        (49, point(60, 25), "The outlet lies 2,600 m from the outline"),
        (49, point(20, 2, area_km2=30), "should drain 30.00 km², and the outline has 13.92"),
    ],
)
def test_an_outline_that_does_not_fit_is_refused(watershed_of, outline_of, last_column, outlet, message):
    with pytest.raises(InputError, match=message):
        watershed_of(outline=outline_of(last_column), outlet=outlet)


def test_a_clipped_dem_that_leaks_over_a_pass_is_refused(watershed_of, caplog):
    rows, columns = np.indices((41, 41))
    clipped = np.where(np.hypot(rows - 20, columns - 20) > 20.4, np.nan, 100 + columns + 10 * abs(rows - 20))
    clipped[:, 25] += 300
    with pytest.raises(InputError, match=r"but only 6.% drains to the outlet"):
        watershed_of(clipped.astype("float32"), outlet=point(20, 0))
    watershed_of(clipped.astype("float32"), outlet=point(20, 0), beyond_edge="ignore")
    assert "seems clipped to a basin of 13 km²" in caplog.text
