"""The rivers and outlets that a run stores for its maps."""

import geopandas
import pytest
import shapely

from suite.progress import silent
from suite.runs.layout import ELEVATION, RIVERS
from suite.study import load_study
from suite.study.plan import StudyInputs
from suite.study.steps.basin_map import store_map
from tests.support.small_basin import write_study
from tests.support.valley import write_valley

RIVER = shapely.LineString([(110.05, 30.02), (110.12, 30.1), (110.19, 30.17)])


def stored(basin, to, predictors=None, **swat):
    swat = {"project": "TxtInOut", "subbasins": "subbasins.gpkg", **swat}
    file = write_study(basin, swat=swat, predictors=predictors)
    store_map(StudyInputs(file, load_study(file), silent), to)
    return [geopandas.read_file(to / RIVERS, layer=layer) for layer in ("rivers", "outlets")]


def test_given_rivers_in_another_coordinate_system_are_drawn_and_place_the_outlets(basin, tmp_path):
    write_valley(basin)
    geopandas.GeoSeries([RIVER], crs=4326).to_crs(32649).to_file(basin / "riv1.shp")
    rivers, outlets = stored(basin, tmp_path, rivers="riv1.shp")
    assert list(rivers["origin"]) == ["given"] and rivers.geometry[0].equals_exact(RIVER, 1e-6)
    places = {row.reach: (*row.geometry.coords[0], row.is_basin_outlet) for row in outlets.itertuples()}
    assert places == {1: pytest.approx((110.12, 30.1, False)), 2: pytest.approx((110.19, 30.17, True))}


def test_unusable_rivers_and_terrain_give_warnings_and_a_diagram_of_the_routing(basin, tmp_path, caplog):
    write_valley(basin)
    (basin / "dem.tif").write_text("not a raster")
    rivers, _ = stored(basin, tmp_path, {"dem": "dem.tif"}, rivers="subbasins.gpkg")
    assert "has no terrain" in caplog.text and "It has no lines in the basin" in caplog.text
    assert list(rivers["origin"]) == ["schematic"] and not (tmp_path / ELEVATION).exists()
    assert rivers.geometry[0].equals_exact(shapely.LineString([(110.1, 30.05), (110.1, 30.1), (110.1, 30.15)]), 2e-3)


@pytest.mark.parametrize(("has_divides", "origin"), [(True, "terrain"), (False, "schematic")])
def test_rivers_are_traced_only_where_the_borders_are_the_dems_divides(basin, tmp_path, has_divides, origin):
    write_valley(basin, has_divides)
    rivers, _ = stored(basin, tmp_path, {"dem": "dem.tif"})
    assert set(rivers["origin"]) == {origin}
