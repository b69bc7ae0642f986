"""The step that stores what the report's maps show besides the results: the terrain, the rivers and the outlets."""

import logging
from pathlib import Path

import geopandas
import numpy as np
import shapely
import xarray as xr

from suite import hydro
from suite.errors import InputError
from suite.geo.grid import Grid
from suite.geo.polygons import read_layer
from suite.geo.rivers import Network, given_network, schematic_network, traced_network
from suite.geo.terrain import sample_elevation
from suite.runs.layout import ELEVATION, GIVEN_RIVERS, RIVERS, SCHEMATIC_RIVERS, TRACED_RIVERS
from suite.study.plan import StudyInputs

MOST_REACHES = 150
"""Of a larger project only the gauged reaches are followed."""
CELLS_ACROSS = 240
MOST_SHARE_ON_BORDERS = 0.3

log = logging.getLogger(__name__)


def store_map(inputs: StudyInputs, to: Path) -> None:
    """Write whatever the study's files allow. The results do not depend on it, so a bad file is only a warning."""
    subbasins, gauges = inputs.precipitation.subbasins, inputs.precipitation.gauges
    places = [np.reshape(subbasins.bounds, (2, 2))] if subbasins else []
    places += [gauges.points] if gauges else []
    terrain = _terrain(inputs.study.predictors.dem, np.vstack(places)) if places else None
    if terrain:
        elevation, grid = terrain
        (to / ELEVATION).parent.mkdir(exist_ok=True)
        coordinates = {"lat": grid.latitudes, "lon": grid.longitudes}
        xr.DataArray(elevation, coordinates, name="elevation").to_netcdf(to / ELEVATION, engine="scipy")
    if not (subbasins and inputs.study.swat):
        return
    project, gauged = inputs.shipped_project, [gauge.reach for gauge in inputs.gauges]
    reaches = [project.outlet, *gauged, *(project.reaches if len(project.reaches) <= MOST_REACHES else ())]
    areas, below, same = _areas_of_reaches(project, subbasins.shapes, reaches)
    if areas.empty:
        return
    if (lines := _given_rivers(inputs.study.swat.rivers, areas)) is not None:
        origin, network = GIVEN_RIVERS, given_network(areas, below, lines)
    elif terrain and (traced := _traced(areas, below, *terrain)):
        origin, network = TRACED_RIVERS, traced
    else:
        origin, network = SCHEMATIC_RIVERS, schematic_network(areas, below)
    (to / RIVERS).parent.mkdir(exist_ok=True)
    if network.lines:
        rivers = geopandas.GeoDataFrame({"share_drained": network.shares}, geometry=network.lines, crs=4326)
        rivers.assign(origin=origin).to_file(to / RIVERS, layer="rivers")
    points = [network.outlets[reach] for reach in same.values()]
    outlets = geopandas.GeoDataFrame({"reach": list(same)}, geometry=points, crs=4326)
    outlets.assign(is_basin_outlet=outlets["reach"] == project.outlet, origin=origin).to_file(
        to / RIVERS, layer="outlets"
    )


def _terrain(dem: Path | None, points: np.ndarray) -> tuple[np.ndarray, Grid] | None:
    if dem is None:
        return None
    (west, south), (east, north) = points.min(axis=0), points.max(axis=0)
    side = max(east - west, north - south, 0.1)
    try:
        elevation, grid = sample_elevation(dem, (west, south, east, north), side / CELLS_ACROSS)
    except InputError as error:
        log.warning("The map of the study area has no terrain. %s", error)
        return None
    return (elevation, grid) if np.isfinite(elevation).any() else None


def _traced(areas: geopandas.GeoSeries, below: dict[int, int], elevation: np.ndarray, grid: Grid) -> Network | None:
    """Trace the rivers if the DEM covers the basin with enough cells, and agrees with its subbasins."""
    inside = shapely.contains_xy(areas.union_all(), *grid.centres.T)
    if inside.sum() < 1000 or np.isfinite(elevation.ravel()[inside]).mean() < 0.95:
        return None
    network = traced_network(areas, below, elevation, grid)
    # Where a border is no divide of the DEM, water gathers against it.
    points, borders = shapely.points(shapely.get_coordinates(network.lines)), areas.boundary.union_all()
    shapely.prepare(borders)
    is_on_border = shapely.dwithin(borders, points, grid.cell_width)
    return network if len(points) and is_on_border.mean() < MOST_SHARE_ON_BORDERS else None


def _given_rivers(path: Path | None, areas: geopandas.GeoSeries) -> geopandas.GeoSeries | None:
    if path is None:
        return None
    try:
        shapes = read_layer(path, "river", "r").geometry.force_2d().to_crs(4326)
        lines = shapes[shapes.geom_type.isin(["LineString", "MultiLineString"])]
        if not lines.intersects(shapely.box(*areas.total_bounds).buffer(0.1)).any():
            raise InputError("It has no lines in the basin.", path)
    except InputError as error:
        log.warning("The maps do not show the rivers of 'swat.rivers'. %s", error)
        return None
    return lines


def _areas_of_reaches(
    project: hydro.Project, subbasins: geopandas.GeoSeries, reaches: list[int]
) -> tuple[geopandas.GeoSeries, dict[int, int], dict[int, int]]:
    """Return the area that drains directly into each reach, the reach below each, and the reach that represents each.

    Reaches that drain the same subbasins, as in SWAT+, are represented by one of them.
    """
    above = {reach: frozenset(project.subbasins_above(reach)) for reach in dict.fromkeys(reaches)}
    first = {catchment: reach for reach, catchment in reversed(above.items()) if catchment}
    owner: dict[int, int] = {}
    below = {}
    for catchment in sorted(first, key=len, reverse=True):
        if (larger := owner.get(min(catchment))) is not None:
            below[first[catchment]] = larger
        owner |= dict.fromkeys(catchment, first[catchment])
    areas = subbasins.to_frame("geometry").assign(reach=subbasins.index.map(owner)).dropna().astype({"reach": int})
    shapes = areas.dissolve("reach").geometry

    def with_area(reach: int | None) -> int | None:
        """A reach that only joins others has no area of its own."""
        return reach if reach is None or reach in shapes.index else with_area(below.get(reach))

    onward = {reach: lower for reach in shapes.index if (lower := with_area(below.get(reach))) is not None}
    largest_part = {
        reach: max((owner[each] for each in catchment), key=lambda part: len(above[part]))
        for reach, catchment in above.items()
        if catchment
    }
    return shapes, onward, largest_part
