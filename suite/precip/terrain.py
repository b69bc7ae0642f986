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
from suite.precip.grid import Grid, share

LAND_RANGE_M = (-450, 8900)
"""From the Dead Sea's shore to Everest. Anything else is a void, whether or not the file says so."""

SAMPLES_PER_SIDE = 16


def read_elevation(path: Path, grid: Grid) -> np.ndarray:
    """Return each cell's mean elevation [m] from a GeoTIFF in any CRS, NaN where it has none.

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
    land = (samples >= LAND_RANGE_M[0]) & (samples <= LAND_RANGE_M[1])
    return share(samples.sum(axis=(1, 3), where=land, dtype=float), land.sum(axis=(1, 3)))
