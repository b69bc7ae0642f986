"""Rivers and the outlets of reaches, for a map: from a layer of lines, from a DEM, or as a diagram of the routing.

All three take the area that drains directly into each reach, in degrees, and the reach below each (none at an outlet).
"""

from collections.abc import Mapping
from typing import NamedTuple

import geopandas
import numpy as np
import pandas as pd
import shapely
from rasterio.features import rasterize
from rasterio.transform import from_bounds
from scipy.ndimage import gaussian_filter
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree

from suite.geo.grid import Grid

LEAST_SHARE_DRAINED = 1 / 150
"""A traced river begins where this share of the basin drains through it."""
_NEIGHBOURS = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]


class Network(NamedTuple):
    """The rivers as lines, the share of the basin that each drains (NaN if unknown), and each reach's outlet."""

    lines: list[shapely.Geometry]
    shares: list[float]
    outlets: dict[int, shapely.Point]


def given_network(areas: geopandas.GeoSeries, below: Mapping[int, int], rivers: geopandas.GeoSeries) -> Network:
    """A reach ends where its rivers come nearest to the area below, or else to the edge of the basin."""
    edge, outlets = areas.union_all(), {}
    edge = edge if edge.area == 0 else edge.boundary
    for reach in areas.index:
        inside = rivers.intersection(areas[reach]).union_all()
        goal = areas[below[reach]] if reach in below else edge
        outlets[reach] = shapely.get_point(shapely.shortest_line(areas[reach] if inside.is_empty else inside, goal), 0)
    return Network(list(rivers), [np.nan] * len(rivers), outlets)


def schematic_network(areas: geopandas.GeoSeries, below: Mapping[int, int]) -> Network:
    """Join the middle of each area to that of the next, through their common border."""
    middles, sizes = areas.representative_point(), pd.Series(shapely.area(areas.array), areas.index)
    sizes = sizes if sizes.any() else sizes + 1
    drained, lines, outlets = sizes.copy(), {}, dict(middles)
    for reach, next_reach in below.items():
        if areas[reach].area:
            halfway = shapely.LineString([middles[reach], middles[next_reach]]).centroid
            border = areas[reach].boundary.intersection(areas[next_reach].buffer(np.sqrt(sizes[reach]) / 50))
            outlets[reach] = shapely.get_point(shapely.shortest_line(border, halfway), 0) or halfway
        lines[reach] = shapely.LineString([middles[reach], outlets[reach], middles[next_reach]])
        while next_reach in areas.index:
            drained[next_reach] += sizes[reach]
            next_reach = below.get(next_reach, -1)
    return Network(list(lines.values()), list(drained[list(lines)] / sizes.sum()), outlets)


def traced_network(areas: geopandas.GeoSeries, below: Mapping[int, int], elevation: np.ndarray, grid: Grid) -> Network:
    """Follow the valleys of a DEM inside each area, to the lowest place on its border with the area below.

    The rivers therefore agree with the model's routing, which those of a new delineation need not. Water takes the
    way whose highest point is lowest, and those ways form a minimum spanning tree of the cells.

    Args:
        elevation: On `grid`, without gaps inside the areas. The grid has a margin around them.
    """
    placing = from_bounds(*grid.bounds, grid.columns, grid.rows)
    reaches = rasterize(zip(areas, areas.index, strict=True), grid.shape, -1, transform=placing, dtype="int32")[
        ::-1
    ].ravel()
    # Smoothing gives a direction to the flats of a coarse or rounded DEM.
    filled = np.nan_to_num(elevation, nan=np.nanmax(elevation))
    heights = (gaussian_filter(filled, 0.8) + 0.02 * gaussian_filter(filled, 4)).ravel()
    heights += 1 - heights.min()
    cells = np.flatnonzero(reaches >= 0)
    start = np.tile(cells, len(_NEIGHBOURS))
    end = np.concatenate([cells + down * grid.columns + across for down, across in _NEIGHBOURS])

    mouths = {}
    for reach in set(reaches[cells].tolist()):
        leaving = np.flatnonzero((reaches[start] == reach) & (reaches[end] != reach))
        onward = leaving[reaches[end[leaving]] == below.get(reach, -1)]
        ways = onward if len(onward) else leaving
        lowest = ways[np.argmin(heights[start[ways]] + np.where(reaches[end[ways]] < 0, 0, heights[end[ways]]))]
        mouths[reach] = start[lowest], end[lowest] if len(onward) and reach in below else heights.size

    within, sea = reaches[start] == reaches[end], heights.size  # one more node, which all mouths lead to
    start, end = start[within], end[within]
    sources, targets = np.transpose(list(mouths.values()))
    weights = np.r_[heights[start] + heights[end], np.ones(len(sources))]
    ends = np.array([np.r_[start, sources], np.r_[end, np.full(len(sources), sea)]], np.int32)  # as scipy 1.14 needs
    joins = coo_array((weights, tuple(ends)), (sea + 1, sea + 1))
    _, downhill = breadth_first_order(minimum_spanning_tree(joins), sea, directed=False)
    downhill[sources] = targets

    linked = np.flatnonzero(downhill >= 0)
    upward = coo_array((np.ones(len(linked)), (downhill[linked], linked.astype(np.int32))), (sea + 1, sea + 1))
    drained, is_river = np.ones(sea + 1) / len(cells), np.zeros(sea + 1, bool)
    is_river[sources] = True
    for cell in breadth_first_order(upward.tocsr(), sea, return_predecessors=False)[:0:-1]:
        is_river[cell] |= drained[cell] >= LEAST_SHARE_DRAINED
        drained[downhill[cell]] += drained[cell]
        is_river[downhill[cell]] |= is_river[cell]

    centres, rivers = grid.centres, np.flatnonzero(is_river & (downhill >= 0) & (downhill < sea))
    steps = shapely.linestrings(np.stack([centres[rivers], centres[downhill[rivers]]], axis=1))
    lines = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(steps), directed=True))
    rows, columns, _ = grid.locate(shapely.get_coordinates(shapely.get_point(lines, -2)))
    outlets = dict(areas.representative_point())  # an area smaller than a cell has no mouth
    outlets |= {reach: shapely.Point(centres[cell]) for reach, (cell, _) in mouths.items()}
    return Network(list(map(_rounded, lines)), list(drained[rows * grid.columns + columns]), outlets)


def _rounded(line: shapely.LineString) -> shapely.LineString:
    """Take the steps of the grid out of a line, and keep its ends."""
    points = shapely.get_coordinates(line)
    for _ in range(2):
        points[1:-1] = (points[:-2] + 2 * points[1:-1] + points[2:]) / 4
    return shapely.LineString(points)
