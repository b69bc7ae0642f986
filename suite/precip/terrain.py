"""Average a digital elevation model over the cells of a grid."""

import warnings
from pathlib import Path

import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.transform import from_bounds
from rasterio.vrt import WarpedVRT

from suite.errors import InputError
from suite.precip.grid import KM_PER_DEGREE, Grid, share

LAND_RANGE_M = (-450, 8900)
"""From the Dead Sea's shore to Everest. Anything else is a void, whether or not the file says so."""

SAMPLES_PER_SIDE = 16


def read_terrain(path: Path, grid: Grid) -> dict[str, np.ndarray]:
    """Return each cell's mean elevation [m] and slope [degrees] as ``dem`` and ``slope``, NaN where the DEM has none.

    The mean is of 256 samples a cell. Sampling keeps memory small, and lets undeclared voids be left out.
    """
    height, width = grid.rows * SAMPLES_PER_SIDE, grid.columns * SAMPLES_PER_SIDE
    target = {"crs": "EPSG:4326", "transform": from_bounds(*grid.bounds, width, height)}
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning), rasterio.open(path) as dem:
            if dem.crs is None:
                raise InputError("The DEM has no coordinate system.", path, remedy="Assign one in a GIS.")
            with WarpedVRT(
                dem, **target, width=width, height=height, resampling=Resampling.nearest, dtype="float32", nodata=np.nan
            ) as warped:
                samples = warped.read(1)[::-1] * dem.scales[0] + dem.offsets[0]
    except RasterioError as error:
        raise InputError(f"The DEM cannot be read: {error}", path, remedy="Give a GeoTIFF of metres.") from error
    samples = samples.reshape(grid.rows, SAMPLES_PER_SIDE, grid.columns, SAMPLES_PER_SIDE)
    samples = np.where((samples >= LAND_RANGE_M[0]) & (samples <= LAND_RANGE_M[1]), samples, np.nan)
    # Differences stay within a cell, so that its slope does not depend on where the grid ends.
    degree_m = 1000 * KM_PER_DEGREE / SAMPLES_PER_SIDE
    narrowing = np.cos(np.radians(grid.latitudes), dtype=np.float32)[:, None, None, None]
    northward = np.gradient(samples, grid.cell_height * degree_m, axis=1)
    eastward = np.gradient(samples, grid.cell_width * degree_m, axis=3) / narrowing
    elevation, slope = _cell_means(samples), _cell_means(np.degrees(np.arctan(np.hypot(northward, eastward))))
    return {"dem": elevation, "slope": np.where(np.isnan(elevation), np.nan, np.nan_to_num(slope))}


def _cell_means(samples: np.ndarray) -> np.ndarray:
    known = np.isfinite(samples)
    return share(samples.sum(axis=(1, 3), where=known, dtype=float), known.sum(axis=(1, 3)))
