"""Land use and soil on the synthetic valley, whose basin is rows 6 to 34 of columns 2 to 49."""

import geopandas
import numpy as np
import pytest
import shapely

from suite.errors import InputError
from suite.hydro.build.description import Database
from suite.hydro.build.library import Library
from suite.hydro.build.maps import pedotransfer
from suite.hydro.build.maps.classes import built_in_lookups
from suite.hydro.build.maps.describe import describe_basin
from suite.hydro.build.maps.hrus import LEVELS, divide_land, shares_percent
from suite.hydro.build.maps.soilgrids import LAYERS_CM
from suite.hydro.build.maps.watershed import delineate
from tests.support.maps import NORTH, UTM, WEST, write_raster

USERSOIL = """\
MUID,SNAM,NLAYERS,HYDGRP,SOL_Z1,SOL_BD1,SOL_AWC1,SOL_K1,CLAY1,SOL_Z2,SOL_BD2,SOL_AWC2,SOL_K2,CLAY2
1,Bk45-2/3c,2,B/D,300,1.4,0.18,20,15,1200,1.5,0.14,8,25
2,Water,1,D,7.62,0,0,600,0,0,0,0,0,0
3,Unused,1,?,a lot,0,0,0,0,0,0,0,0,0
"""


def halves(west, east, dtype="float32"):
    """A quarter of the basin lies west of column 14."""
    return np.tile(np.where(np.arange(60) < 14, west, east), (41, 1)).astype(dtype)


@pytest.fixture
def land_of(maps_of, tmp_path):
    def divide(land_use=None, usersoil=USERSOIL, **keys):
        (tmp_path / "usersoil.csv").write_text(usersoil)
        soil = {"path": write_raster(tmp_path / "soil.tif", halves(2, 1)), "usersoil": tmp_path / "usersoil.csv"}
        usual = {"path": write_raster(tmp_path / "use.tif", halves(10, 40, "uint8")), "lookup": "WorldCover"}
        maps = maps_of(**{"land_use": usual | (land_use or {}), "soil": soil} | keys)
        watershed = delineate(maps)
        return watershed, divide_land(maps.land_use, maps.soil, maps, Database(), watershed)

    return divide


def test_maps_become_hrus_and_a_description(land_of):
    watershed, land = land_of()
    assert land.hrus[[*LEVELS, "area_ha"]].round(6).to_numpy().tolist() == [
        [1, "AGRL", "Bk45-2/3c", "0-9999", 29 * 36],
        [1, "FRST", "Water", "0-9999", 29 * 12],
    ]
    described = describe_basin(watershed, land, 2, ["TLAPS"])
    loam, water = described["soils"]["BK45-2-3C"], described["soils"]["WATER"]
    assert loam["group"] == "D" and [layer["depth_mm"] for layer in loam["layers"]] == [300, 1200]
    assert [water["layers"][0][key] for key in ("depth_mm", "bulk_density", "available_water")] == [25.4, 1.3, 0.01]
    subbasin = described["subbasins"][1]
    assert [hru["share"] for hru in subbasin["hrus"]] == [0.75, 0.25]
    bands = subbasin["inputs"]
    assert sum(bands["ELEVB_FR"]) == pytest.approx(1) and "TLAPS" not in bands
    assert np.dot(bands["ELEVB"], bands["ELEVB_FR"]) == pytest.approx(subbasin["elevation_m"], abs=0.6)


def test_a_lookup_as_a_spreadsheet_saves_it_overrides_a_built_in_one(land_of, tmp_path):
    (tmp_path / "lookup.csv").write_text("My classes\n\nLanduse_ID;Swat code;Note\n10,0;frse;pines\n;;\n")
    _, land = land_of({"lookup": ["worldcover", tmp_path / "lookup.csv"]})
    assert shares_percent(land.hrus, "land_use").to_dict() == pytest.approx({"AGRL": 75, "FRSE": 25})


def test_polygons_in_degrees_with_swat_codes_in_a_column(land_of, tmp_path):
    boxes = [shapely.box(WEST + west, NORTH - 5000, WEST + east, NORTH) for west, east in ((0, 1400), (1400, 6000))]
    layer = geopandas.GeoDataFrame({"id": [1, 2], "kind": ["urml", "Rice"]}, geometry=boxes, crs=UTM)
    layer.to_crs(4326).to_file(tmp_path / "fields.gpkg")
    _, land = land_of({"path": tmp_path / "fields.gpkg", "lookup": []})
    assert shares_percent(land.hrus, "land_use").to_dict() == pytest.approx({"RICE": 75, "URML": 25})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"land_use": {"lookup": {10: "FRST"}}}, r"no lookup names: 40 \(1,044.0 ha\)"),
        ({"land_use": {"lookup": {10: "FRST", 40: "MOON"}}}, "unknown land use: MOON for 40"),
        ({"land_use": {"lookup": "globe"}}, "no lookup 'globe'.*worldcover"),
        ({"land_use": {"nodata": 40}}, "no data for 75% of the basin"),
        ({"usersoil": USERSOIL.replace("1.4,0.18", "1.4,18")}, "line 2.*impossible SOL_AWC1"),
        ({"usersoil": USERSOIL.replace("B/D", "")}, "line 2.*has no HYDGRP"),
        ({"exempt_land_uses": ["MOON"]}, "no cover 'MOON'"),
    ],
)
def test_a_class_is_never_guessed(land_of, keys, message):
    with pytest.raises(InputError, match=message):
        land_of(**keys)


def test_the_dominant_hru_fills_its_subbasin_and_the_change_is_announced(land_of, caplog):
    _, land = land_of(dominant_hru=True)
    assert land.hrus[["land_use", "area_ha"]].round(6).to_numpy().tolist() == [["AGRL", 29 * 48]]
    assert "FRST from 25% to 0%" in caplog.text


def test_every_built_in_lookup_names_covers_that_exist():
    assert {cover for lookup in built_in_lookups().values() for cover in lookup.values()} <= set(
        Library(Database()).covers
    )
    sizes = {name: len(lookup) for name, lookup in built_in_lookups().items()}
    assert sizes == {"worldcover": 11, "corine": 2 * 44, "nlcd": 20, "esacci": 37, "usgs": 24}


@pytest.mark.parametrize(
    ("sand", "clay", "texture", "percent", "conductivity"),
    [(88, 5, "S", (5, 10, 46), 108.1), (40, 20, "L", (14, 28, 46), 15.5), (25, 50, "C", (30, 42, 50), 1.1)],
)
def test_the_examples_of_saxton_and_rawls(sand, clay, texture, percent, conductivity):
    contents = pedotransfer.water_retention(sand, clay, 2.5 / pedotransfer.MATTER_A_CARBON)
    assert tuple(round(100 * content) for content in contents) == percent
    assert pedotransfer.saturated_conductivity_mm_h(*contents) == pytest.approx(conductivity, abs=0.06)
    assert pedotransfer.texture_class(sand, clay) == texture


def test_soilgrids_gives_a_soil_for_each_texture(land_of, tmp_path):
    stored = {"sand": (880, 400), "clay": (50, 200), "soc": (145, 145), "bdod": (150, 130), "cfvo": (0, 100)}
    for name, values in stored.items():
        for top, bottom in LAYERS_CM:
            write_raster(tmp_path / f"grids/{name}_{top}-{bottom}cm_mean.tif", halves(*values, "int16"))
    _, land = land_of(soil={"soilgrids": tmp_path / "grids"})
    assert shares_percent(land.hrus, "soil").to_dict() == pytest.approx({"L-L": 75, "S-S": 25})
    assert {name: soil.group for name, soil in land.soils.items()} == {"L-L": "B", "S-S": "A"}
    top = land.soils["L-L"].layers[0]
    assert (top.depth_mm, top.bulk_density, top.conductivity_mm_h, top.clay) == (50, 1.3, 15.5, 20)
    assert top.available_water == pytest.approx(0.9 * 0.14, abs=0.005)
    (tmp_path / "grids/soc_5-15cm_mean.tif").unlink()
    with pytest.raises(InputError, match=r"soc_5-15cm_mean\.tif"):
        land_of(soil={"soilgrids": tmp_path / "grids"})


def test_erodibility_is_the_product_of_williams_four_factors():
    assert pedotransfer.erodibility(40, 40, 20, 2) == pytest.approx(0.3623 * 0.8855 * 0.7634 * 0.9999, rel=1e-3)
    assert pedotransfer.erodibility(90, 5, 5, 0.5) == pytest.approx(0.2336 * 0.8123 * 0.9874 * 0.4998, rel=1e-3)
