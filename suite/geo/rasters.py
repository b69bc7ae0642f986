"""Open users' rasters. Errors name no file, because it may be a temporary copy: the caller adds it."""

import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning, RasterioError

from suite.errors import InputError, naming
from suite.geo.archives import unpacked
from suite.geo.files import matching_files
from suite.geo.offline import offline

MAX_CHUNK_BYTES = 500_000_000
_OPENING = threading.Lock()  # The filter of warnings is one for all threads.


@contextmanager
def open_raster(path: Path, crs: str | None = None) -> Iterator[rasterio.DatasetReader]:
    """Open a raster that has a place on Earth, and turn the library's errors into the user's.

    With a stated ``crs``, which the caller applies, it needs none of its own.
    """
    try:
        with offline(), _opened(path) as raster:
            if not (crs or raster.crs):
                raise InputError("The raster has no coordinate system.", remedy="Assign one in a GIS.")
            check_chunk(math.prod(raster.block_shapes[0]) * np.dtype(raster.dtypes[0]).itemsize)
            yield raster
    except RasterioError as error:
        raise unreadable(error) from error


def _opened(path: Path) -> rasterio.DatasetReader:
    with _OPENING, warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
        return rasterio.open(path)


def unreadable(error: Exception, file: str | None = None) -> InputError:
    """Return the user's error for one of the library's."""
    problem = f"The raster cannot be read: {str(error.__cause__ or error).rstrip('.')}."
    remedy = "Download it again, or save it as a GeoTIFF. A web address inside a file is never followed."
    return InputError(problem, file, None, remedy)


def raster_files(pattern: Path) -> list[Path]:
    """Return the rasters that a path, a folder or a glob names. An ESRI grid is a folder, and counts as one."""
    files = matching_files(pattern)
    return [path for path in files if path.name.lower() == "hdr.adf"] or files


def open_tiles(pattern: Path, crs: str | None = None) -> Iterator[rasterio.DatasetReader]:
    """Open each of `raster_files` in turn, and each raster in an archive."""
    for path in raster_files(pattern):
        with naming(path):
            for tile, _ in unpacked(path):
                with open_raster(tile, crs) as raster:
                    yield raster


def check_chunk(size_bytes: int) -> None:
    """Refuse a compressed block that would fill the memory: a library unpacks all of it to give any one value."""
    if size_bytes > MAX_CHUNK_BYTES:
        problem = f"The values are stored in blocks of {size_bytes / 1e6:,.0f} MB, over {MAX_CHUNK_BYTES / 1e6:.0f} MB."
        raise InputError(problem, remedy="Cut the file to the basin, or save it with smaller chunks or tiles.")
