"""Read a DEM on its own grid, and other rasters onto that grid."""

from pathlib import Path

import numpy as np
import pyproj
import rasterio
from rasterio.enums import Resampling
from rasterio.errors import RasterioError
from rasterio.transform import Affine
from rasterio.vrt import WarpedVRT
from rasterio.warp import transform_bounds

from suite.errors import InputError
from suite.geo.map_grid import MapGrid
from suite.geo.rasters import open_tiles, unreadable
from suite.geo.terrain import LAND_RANGE_M, metres_a_unit

MAX_CELLS = 150_000_000


def read_dem(
    pattern: Path,
    crs: str | None = None,
    nodata: float | None = None,
    elevation_unit: str | None = None,
    cell_size_m: float | None = None,
) -> tuple[MapGrid, np.ndarray]:
    """Return the grid of a DEM or of its tiles, and float32 metres with NaN for no data and in a frame one cell wide.

    The options stand in for what the files say. With ``cell_size_m``, the cells are averaged to that size.
    """
    grid = _covering_grid(pattern, crs)
    if factor := cell_size_m and max(cell_size_m / grid.cell_sizes_m[1].mean(), 1):
        grid = grid.coarser(factor)
    rows, columns = grid.shape
    if rows * columns > MAX_CELLS:
        remedy = "Cut it to the basin with a margin, or make it coarser with {path: ..., cell_size_m: 90}."
        raise InputError(f"The DEM has {rows * columns:,} cells, more than {MAX_CELLS:,}.", pattern, None, remedy)
    grid = grid.part(slice(-1, rows + 1), slice(-1, columns + 1))
    elevation = np.full(grid.shape, np.nan, np.float32)
    for tile in open_tiles(pattern, crs):
        unit = elevation_unit or tile.units[0]
        if not unit and grid.crs.is_projected and grid.crs.axis_info[0].unit_conversion_factor != 1:
            remedy = "State it, as in {path: ..., elevation_unit: ft}, or m."
            raise InputError("The DEM's grid is not in metres, and its elevations have no unit.", pattern, None, remedy)
        resampling = Resampling.average if cell_size_m else Resampling.nearest
        window, metres = _warped(tile, grid, crs, nodata, "float32", resampling)
        metres *= tile.scales[0] * metres_a_unit(unit)
        metres += tile.offsets[0] * metres_a_unit(unit)
        np.copyto(elevation[window], metres, where=(metres >= LAND_RANGE_M[0]) & (metres <= LAND_RANGE_M[1]))
    elevation[[0, -1]] = elevation[:, [0, -1]] = np.nan
    if np.isnan(elevation).all():
        raise InputError("The DEM has no elevations of land.", pattern, None, "Check the file and its unit.")
    return grid, elevation


def sample_raster(pattern: Path, grid: MapGrid, crs: str | None = None, nodata: float | None = None) -> np.ndarray:
    """Return the stored values of a raster or its tiles at the centres of a grid's cells, with NaN for no data."""
    values = np.full(grid.shape, np.nan)
    for tile in open_tiles(pattern, crs):
        if tile.count >= 3 and tile.colorinterp[0].name == "red":
            raise InputError("This is a coloured picture of a map.", pattern, None, "Export its values, in one band.")
        window, found = _warped(tile, grid, crs, nodata, "float64", Resampling.nearest)
        np.copyto(values[window], found, where=np.abs(found) < 1e30)  # Beyond lies no data that is not declared.
    return values


def _covering_grid(pattern: Path, crs: str | None) -> MapGrid:
    """Return the first tile's grid, widened to hold all tiles. Only their headers are read."""
    grids = []
    for tile in open_tiles(pattern, crs):
        if tile.transform.is_identity:
            raise InputError("The raster has no place on a map.", pattern, None, "Restore its world file.")
        grids.append(MapGrid(pyproj.CRS(crs or tile.crs), tile.transform, tile.shape))
    place, own = grids[0].transform, grids[0].crs
    width, height = np.hypot(place.a, place.d), np.hypot(place.b, place.e)
    first = MapGrid(own, Affine(width, 0, place.c, 0, -height, place.f), grids[0].shape)
    ends = np.array([_cell_ends(first, grid) for grid in grids])
    (top, left), (bottom, right) = ends[:, 0].min(axis=0).tolist(), ends[:, 1].max(axis=0).tolist()
    covering = first.part(slice(top, bottom), slice(left, right))
    if not np.abs(covering.in_degrees(*covering.centres((bottom - top) / 2, (right - left) / 2))[1]) <= 90:
        raise InputError("The coordinates do not fit the DEM's coordinate system.", pattern, None, "State its 'crs'.")
    return covering


def _cell_ends(grid: MapGrid, tile: MapGrid) -> np.ndarray:
    """Return the first row and column of `grid` that a tile reaches, and those after the last."""
    rows, columns = tile.shape
    x, y = tile.transform * (np.array([0, 0, columns, columns]), np.array([0, rows, 0, rows]))
    west, south, east, north = x.min(), y.min(), x.max(), y.max()
    if tile.crs != grid.crs:
        west, south, east, north = transform_bounds(tile.crs, grid.crs, west, south, east, north)
    first, last = np.add([grid.cell_at(west, north), grid.cell_at(east, south)], 0.5).round(3)
    return np.array([np.floor(first), np.ceil(last)]).clip(-(2**40), 2**40).astype(np.int64)


def _warped(
    tile: rasterio.DatasetReader, grid: MapGrid, crs: str | None, nodata: float | None, dtype: str, how: Resampling
) -> tuple[tuple[slice, slice], np.ndarray]:
    """Return the part of a grid that a tile can reach, so that many tiles cost no more than one, and its values."""
    own = MapGrid(pyproj.CRS(crs or tile.crs), tile.transform, tile.shape)
    # The outline of a whole continent cannot be drawn in a local projection, so the test is made on the tile's side.
    west, south, east, north = transform_bounds(grid.crs, own.crs, *grid.bounds)
    if tile.res[0] * tile.width > east - west or tile.res[1] * tile.height > north - south:
        (top, left), (bottom, right) = (0, 0), grid.shape
    else:
        (top, left), (bottom, right) = np.add(_cell_ends(grid, own), [[-1], [1]]).clip(0, grid.shape).tolist()
    window = slice(top, max(top, bottom)), slice(left, max(left, right))
    part = grid.part(*window)
    if 0 in part.shape:
        return window, np.empty(part.shape, dtype)
    source = {"src_crs": own.crs.to_wkt(), "src_nodata": tile.nodata if nodata is None else nodata}
    target = {"crs": grid.crs.to_wkt(), "transform": part.transform, "height": part.shape[0], "width": part.shape[1]}
    try:
        with WarpedVRT(tile, **source, **target, resampling=how, tolerance=0.01, dtype=dtype, nodata=np.nan) as warped:
            values = warped.read(1)
    except (RasterioError, ValueError) as error:
        raise unreadable(error, tile.name) from error
    if nodata is not None and tile.nodata is not None:
        values[values == tile.nodata] = np.nan
    return window, values
