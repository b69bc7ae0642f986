"""Rivers for the maps, on three square subbasins in a row that drain to the west."""

import geopandas
import numpy as np
import pytest
import shapely

from suite.geo.grid import Grid
from suite.geo.rivers import given_network, schematic_network, traced_network

AREAS = geopandas.GeoSeries([shapely.box(west, 0, west + 1, 1) for west in range(3)], [7, 8, 9])
BELOW = {9: 8, 8: 7}


def valley(lon):
    return 0.5 + 0.25 * np.sin(2 * lon)


def test_a_traced_river_follows_the_valley_and_drains_the_whole_basin_at_the_outlet():
    grid = Grid(-0.1, -0.1, 0.02, 0.02, 60, 160)
    lon, lat = grid.centres.T
    elevation = (10 * lon + 300 * np.abs(lat - valley(lon))).reshape(grid.shape)
    network = traced_network(AREAS, BELOW, elevation, grid)
    for reach, west in ((7, 0), (8, 1), (9, 2)):
        assert network.outlets[reach].coords[0] == pytest.approx((west, valley(west)), abs=0.04)
    reach_outlet = shapely.equals(shapely.get_point(network.lines, -1), network.outlets[7])
    assert np.sum(network.shares, where=reach_outlet) == pytest.approx(1, abs=0.02)
    main = shapely.get_coordinates([line for line, share in zip(*network[:2], strict=True) if share > 0.3])
    assert np.abs(main[:, 1] - valley(main[:, 0])).max() < 0.05


def test_a_reach_ends_where_the_given_river_leaves_its_subbasin():
    river = geopandas.GeoSeries([shapely.LineString([(2.6, 0.8), (2, 0.7), (1, 0.2), (0.02, 0.3)])])
    outlets = given_network(AREAS, BELOW, river).outlets
    assert [outlets[reach].coords[0] for reach in (9, 8, 7)] == [(2, 0.7), (1, 0.2), (0.02, 0.3)]
    assert given_network(AREAS.centroid, BELOW, river).outlets[9].coords[0] == (2.5, 0.5)


def test_a_diagram_joins_the_subbasins_through_their_borders():
    network = schematic_network(AREAS, BELOW)
    assert [line.coords[1] for line in network.lines] == [(2, 0.5), (1, 0.5)]
    assert network.shares == pytest.approx([1 / 3, 2 / 3])
    assert schematic_network(AREAS.centroid, BELOW).outlets[9].coords[0] == (2.5, 0.5)
