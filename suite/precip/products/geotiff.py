"""Read daily GeoTIFFs, such as those of CHIRPS: one band dated by the file's name, or bands dated by their own."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from suite.errors import InputError
from suite.precip.products.crop import Crop, check_axes, crop
from suite.precip.products.names import date_in, version_in
from suite.precip.products.steps import VALUES_PER_BLOCK, Layout, Request, Steps, check_chunk
from suite.precip.products.units import DAY

CHIRPS_SEA = -9999
_OPENING = threading.Lock()  # The filter of warnings is one for all threads.


@contextmanager
def open_raster(path: Path) -> Iterator[rasterio.DatasetReader]:
    """Open a raster that has a place on Earth, and turn the library's errors into the user's."""
    try:
        with _OPENING, warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            raster = rasterio.open(path)
        with raster:
            if raster.crs is None:
                raise InputError("The raster has no coordinate system.", remedy="Assign one in a GIS.")
            check_chunk(math.prod(raster.block_shapes[0]) * np.dtype(raster.dtypes[0]).itemsize)
            yield raster
    except RasterioError as error:
        problem = f"The raster cannot be read: {str(error.__cause__ or error).rstrip('.')}."
        raise InputError(problem, remedy="Download it again, or save it as a GeoTIFF.") from error


def read_geotiff(path: Path, request: Request) -> Iterator[Steps]:
    """Yield the file's days. Only CHIRPS is known to be in mm, so any other file or its study must state units."""
    with open_raster(path) as raster:
        names = [path.name] if raster.count == 1 else [text or "" for text in raster.descriptions]
        dates = [date_in(name) for name in names]
        if None in dates:
            problem = "The name holds no day." if raster.count == 1 else "The bands are not named by their days."
            raise InputError(problem, remedy="Give daily rasters with dates such as 2017.05.31 or 20170531 in them.")
        check_axes(*raster.shape)
        place = raster.transform
        if place.b or place.d:
            raise InputError("The raster is rotated.", remedy="Resample it to a north-up grid first.")
        y, x = place.f + place.e * (np.arange(raster.height) + 0.5), place.c + place.a * (np.arange(raster.width) + 0.5)
        part = crop(y, x, request.bounds, None if raster.crs.is_geographic else raster.crs.to_wkt())
        is_chirps = "chirp" in path.name.lower()
        units = request.source.units or raster.units[0] or ("mm" if is_chirps else "")
        layout, stamps = Layout("GeoTIFF", version_in(path.name), units, DAY), np.array(dates)
        wanted, length = np.flatnonzero(request.wants(stamps)), max(VALUES_PER_BLOCK // part.stored_cells, 1)
        part.grid.check_size(len(wanted))
        for bands in (wanted[start : start + length] for start in range(0, len(wanted), length)):
            yield Steps(layout, part.grid, stamps[bands], partial(_values, raster, part, bands, is_chirps))


def _values(raster: rasterio.DatasetReader, part: Crop, bands: np.ndarray, is_chirps: bool) -> np.ndarray:
    numbers = (bands + 1).tolist()
    values = part.take(
        lambda rows, columns: raster.read(numbers, window=Window.from_slices(rows, columns), masked=True)
    )
    if is_chirps:  # Its files do not declare their fill value.
        values[values == CHIRPS_SEA] = np.nan
    return values * np.array(raster.scales)[bands, None, None] + np.array(raster.offsets)[bands, None, None]
