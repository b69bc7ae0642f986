"""A known outline as the divide, for land whose DEM is too flat or too coarse to show it."""

import logging

import numpy as np
import shapely
from rasterio.features import rasterize
from scipy import ndimage

from suite.errors import InputError
from suite.geo.map_grid import MapGrid
from suite.geo.polygons import read_layer
from suite.hydro.build.maps.outlets import (
    AREA_NOTED,
    SNAP_DISTANCE_M,
    STATED_AREA_SNAP_DISTANCE_M,
    RiverPoint,
    read_points,
)
from suite.hydro.build.maps.settings import MapFile, Maps

NOTED_LOSS = 0.01

log = logging.getLogger(__name__)


def enclose(outline: MapFile, maps: Maps, grid: MapGrid, surface_m: np.ndarray) -> np.ndarray:
    """Return the surface with no data beyond the outline, and with the cell of the outlet made its lowest."""
    shapes = read_layer(outline.path, "basin", "basin", outline.crs, grid).geometry.dropna().to_crs(grid.crs)
    shape = shapes.make_valid(method="structure", keep_collapsed=False).union_all()
    if not shape.area > 0:
        raise InputError("The layer has no polygon.", outline.path, None, "Give the basin's outline or its subbasins.")
    within = ndimage.binary_fill_holes(rasterize([shape], grid.shape, transform=grid.transform, dtype="u1"))
    inside = within & ~np.isnan(surface_m)
    if not inside.any():
        raise InputError("The outline does not lie on the DEM.", outline.path, None, "Check its coordinate system.")
    outlets = [point for point in read_points(maps, grid) if point.role == "outlet"]
    mouth = _mouth(grid, surface_m, inside, outlets, maps.snap_distance_m)
    pieces = ndimage.label(inside, np.ones((3, 3)))[0]
    inside = pieces == pieces.ravel()[mouth]
    on_grid = shape.intersection(shapely.box(*grid.bounds)).area / shape.area
    if (loss := 1 - on_grid * np.count_nonzero(inside) / np.count_nonzero(within)) > NOTED_LOSS:
        problem = f"Of the outline, {loss:.0%} lies beyond the DEM, or apart from the piece that holds the outlet."
        if loss > AREA_NOTED and maps.beyond_edge == "refuse":
            remedy = "Give one basin, and a DEM that holds all of it, or set 'beyond_edge: ignore'."
            raise InputError(problem, outline.path, None, remedy)
        log.warning("%s That land is left out.", problem)
    surface_m = np.where(inside, surface_m, np.float32("nan"))
    surface_m.ravel()[mouth] = np.nanmin(surface_m) - 1
    return surface_m


def _mouth(
    grid: MapGrid, surface_m: np.ndarray, inside: np.ndarray, outlets: list[RiverPoint], limit_m: float | None
) -> int:
    """Return the lowest cell of the rim near an outlet."""
    rim = np.flatnonzero(inside & ~ndimage.minimum_filter(inside, 3))
    distances_m = np.min([grid.distances_m(point.x, point.y, rim) for point in outlets], axis=0)
    cell_m = grid.cell_sizes_m[1].max()
    if not distances_m.min() <= (limit_m or max(STATED_AREA_SNAP_DISTANCE_M, 2 * cell_m)):
        problem = f"The outlet lies {distances_m.min():,.0f} m from the outline's boundary."
        remedy = "Give the outline of this outlet's basin, or raise 'snap_distance_m'."
        raise InputError(problem, None, "key 'maps.outline'", remedy)
    near = distances_m <= distances_m.min() + max(SNAP_DISTANCE_M, 2 * cell_m)
    return int(rim[near][np.lexsort((distances_m[near], surface_m.ravel()[rim[near]]))[0]])
