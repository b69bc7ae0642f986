"""Average a digital elevation model over the cells of a grid."""

from pathlib import Path

import numpy as np
from rasterio.enums import Resampling
from rasterio.transform import from_bounds
from rasterio.vrt import WarpedVRT
from rasterio.warp import transform_bounds

from suite.errors import InputError
from suite.precip.grid import KM_PER_DEGREE, Grid, share
from suite.precip.products.files import matching_files, naming, unpacked
from suite.precip.products.geotiff import open_raster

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
    mosaic = np.full((grid.rows * SAMPLES_PER_SIDE, grid.columns * SAMPLES_PER_SIDE), np.nan, np.float32)
    files = matching_files(pattern)
    for path in [path for path in files if path.name.lower() == "hdr.adf"] or files:  # An ESRI grid is a folder.
        with naming(path):
            for tile, _ in unpacked(path):
                _add_tile(tile, grid, mosaic)
    rows = mosaic[::-1].reshape(grid.rows, SAMPLES_PER_SIDE, grid.columns, SAMPLES_PER_SIDE)
    elevation = np.array([_cell_means(row) for row in rows])
    slope = np.array([_cell_means(_slopes(row, grid, at)) for row, at in zip(rows, grid.latitudes, strict=True)])
    return {"dem": elevation, "slope": np.where(np.isnan(elevation), np.nan, np.nan_to_num(slope))}


def _slopes(row: np.ndarray, grid: Grid, latitude: float) -> np.ndarray:
    """Differences stay within a cell, so that its slope does not depend on where the grid ends."""
    degree_m = 1000 * KM_PER_DEGREE / SAMPLES_PER_SIDE
    northward = np.gradient(row, grid.cell_height * degree_m, axis=0)
    eastward = np.gradient(row, grid.cell_width * degree_m, axis=2) / np.cos(np.radians(latitude), dtype=np.float32)
    return np.degrees(np.arctan(np.hypot(northward, eastward)))


def _add_tile(tile: Path, grid: Grid, samples: np.ndarray) -> None:
    """Fill those of the north-up ``samples`` of ``grid`` that are still empty, and that the tile has land for."""
    with open_raster(tile) as dem:
        west, south, east, north = transform_bounds(dem.crs, "EPSG:4326", *dem.bounds)
        around = 0 if -180 <= west < east <= 180 else 360  # Only warping tells where such a tile lies.
        left, bottom, right, top = grid.bounds
        if west - around > right or east + around < left or min(south, north) > top or max(south, north) < bottom:
            return
        height, width = samples.shape
        target = {"crs": "EPSG:4326", "transform": from_bounds(*grid.bounds, width, height)}
        with WarpedVRT(
            dem, **target, width=width, height=height, resampling=Resampling.nearest, dtype="float32", nodata=np.nan
        ) as warped:
            found = warped.read(1) * dem.scales[0] + dem.offsets[0]
    np.copyto(samples, found, where=np.isnan(samples) & (found >= LAND_RANGE_M[0]) & (found <= LAND_RANGE_M[1]))


def _cell_means(samples: np.ndarray) -> np.ndarray:
    known = np.isfinite(samples)
    return share(samples.sum(axis=(0, 2), where=known, dtype=float), known.sum(axis=(0, 2)))
