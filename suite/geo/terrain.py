"""Average a digital elevation model over the cells of a grid."""

import re
from pathlib import Path

import numpy as np
from rasterio.enums import Resampling
from rasterio.transform import Affine, from_bounds
from rasterio.vrt import WarpedVRT
from rasterio.warp import transform_bounds
from rasterio.windows import Window

from suite.errors import InputError, naming
from suite.geo.archives import unpacked
from suite.geo.grid import KM_PER_DEGREE, Bounds, Grid, share
from suite.geo.rasters import open_raster, raster_files
from suite.tables.units import METRES_PER_FOOT

LAND_RANGE_M = (-450, 8900)
"""From the Dead Sea's shore to Everest. Anything else is a void, whether or not the file says so."""

SAMPLES_PER_SIDE = 16
MAX_CELLS = 400_000


def read_terrain(pattern: Path, grid: Grid) -> dict[str, np.ndarray]:
    """Return each cell's mean elevation [m] and slope [degrees] as ``dem`` and ``slope``, NaN where no tile has any.

    The mean is of 256 samples a cell. Sampling keeps memory small, and lets undeclared voids be left out.
    """
    if grid.rows * grid.columns > MAX_CELLS:
        problem = f"Terrain is read for at most {MAX_CELLS:,} cells, and the study has {grid.rows * grid.columns:,}."
        raise InputError(problem, pattern, remedy="Use a coarser grid, or leave out stations far from the basin.")
    rows = _samples(pattern, grid).reshape(grid.rows, SAMPLES_PER_SIDE, grid.columns, SAMPLES_PER_SIDE)
    elevation = np.array([_cell_means(row) for row in rows])
    slope = np.array([_cell_means(_slopes(row, grid, at)) for row, at in zip(rows, grid.latitudes, strict=True)])
    return {"dem": elevation, "slope": np.where(np.isnan(elevation), np.nan, np.nan_to_num(slope))}


def sample_elevation(pattern: Path, bounds: Bounds, resolution: float) -> tuple[np.ndarray, Grid]:
    """Return the elevation [m] at the centres of a grid's cells, and that grid, which reaches well beyond `bounds`."""
    blocks = Grid.covering(bounds, SAMPLES_PER_SIDE * resolution, margin=2)
    elevation = _samples(pattern, blocks)
    return elevation, Grid(blocks.west, blocks.south, resolution, resolution, *elevation.shape)


def metres_a_unit(unit: str | None) -> float:
    """Return the metres in a DEM's unit of elevation. Most DEMs name none, and are in metres."""
    name = (unit or "").lower()
    return METRES_PER_FOOT if re.search(r"\b(ft|foot|feet)", name) else {"cm": 0.01, "dm": 0.1}.get(name, 1)


def _samples(pattern: Path, grid: Grid) -> np.ndarray:
    """Return `SAMPLES_PER_SIDE` elevations along each side of each cell, from the south."""
    mosaic = np.full((grid.rows * SAMPLES_PER_SIDE, grid.columns * SAMPLES_PER_SIDE), np.nan, np.float32)
    files = raster_files(pattern)
    for path in files:
        with naming(path):
            for tile, among_others in unpacked(path):
                _add_tile(tile, grid, mosaic, alone=len(files) == 1 and not among_others)
    return mosaic[::-1]


def _slopes(row: np.ndarray, grid: Grid, latitude: float) -> np.ndarray:
    """Differences stay within a cell, so that its slope does not depend on where the grid ends."""
    degree_m = 1000 * KM_PER_DEGREE / SAMPLES_PER_SIDE
    northward = np.gradient(row, grid.cell_height * degree_m, axis=0)
    eastward = np.gradient(row, grid.cell_width * degree_m, axis=2) / np.cos(np.radians(latitude), dtype=np.float32)
    return np.degrees(np.arctan(np.hypot(northward, eastward)))


def _add_tile(tile: Path, grid: Grid, mosaic: np.ndarray, alone: bool) -> None:
    """Fill those of the north-up samples of ``grid`` that are still empty, and that the tile has land for."""
    with open_raster(tile) as dem:
        height, width = mosaic.shape
        target = {"crs": "EPSG:4326", "transform": from_bounds(*grid.bounds, width, height)}
        target |= {"width": width, "height": height, "resampling": Resampling.nearest}
        rows, columns = _reach(grid.bounds if alone else transform_bounds(dem.crs, "EPSG:4326", *dem.bounds), grid)
        if not (samples := mosaic[rows, columns]).size:
            return
        for west in (0, -360) if dem.crs.is_geographic and dem.bounds.right > 181 else (0,):  # longitudes from 0°
            place = Affine(dem.transform.a, dem.transform.b, dem.transform.c + west, *dem.transform[3:6])
            with WarpedVRT(dem, **target, src_transform=place, dtype="float32", nodata=np.nan) as warped:
                stored = warped.read(1, window=Window.from_slices(rows, columns))
            found = (stored * dem.scales[0] + dem.offsets[0]) * metres_a_unit(dem.units[0])
            is_land = (found >= LAND_RANGE_M[0]) & (found <= LAND_RANGE_M[1])
            np.copyto(samples, found, where=np.isnan(samples) & is_land)


def _reach(tile: Bounds, grid: Grid) -> tuple[slice, slice]:
    """Return the north-up samples that a tile can reach, so that many tiles cost no more than their area."""
    west, south, east, north = tile
    if not (-181 <= west < east <= 181 and abs(north - south) <= 181):  # Only warping tells where such a tile lies.
        west, south, east, north = grid.bounds
    down = (grid.bounds[3] - np.array([max(south, north), min(south, north)])) / grid.cell_height
    across = (np.array([west, east]) - grid.west) / grid.cell_width
    rows, columns = (
        slice(*(SAMPLES_PER_SIDE * np.clip(np.floor(ends) + np.array([-1, 2]), 0, count).astype(int)).tolist())
        for ends, count in ((down, grid.rows), (across, grid.columns))
    )
    return rows, columns


def _cell_means(samples: np.ndarray) -> np.ndarray:
    known = np.isfinite(samples)
    return share(samples.sum(axis=(0, 2), where=known, dtype=float), known.sum(axis=(0, 2)))
