"""Download open data for an area and a period (docs/reference/fetch.md). No other package uses the network."""

from collections.abc import Sequence
from datetime import date
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from suite.errors import InputError, Location
from suite.geo.grid import Bounds
from suite.progress import Progress, silent

if TYPE_CHECKING:
    from suite.fetch.source import Source

__all__ = ["SOURCES", "fetch_data"]

SOURCES = {
    "chirps": "rasters:CHIRPS",
    "chirps-v2": "rasters:CHIRPS_2",
    "imerg": "imerg:IMERG",
    "era5-land": "era5_land:ERA5_LAND",
    "nasa-power": "power:POWER",
    "copernicus-dem": "rasters:COPERNICUS_30",
    "copernicus-dem-90": "rasters:COPERNICUS_90",
    "worldcover": "rasters:WORLDCOVER",
    "soilgrids": "rasters:SOILGRIDS",
}
"""Where each source is defined. Only the one in use is imported, with its provider's client."""


def fetch_data(
    source: str,
    area: Location | Bounds,
    to: Location,
    period: Sequence[date | str] | None = None,
    *,
    margin_km: float = 0,
    progress: Progress = silent,
) -> Path:
    """Download one of `SOURCES` into a folder, and return that folder. Files that it already has are kept.

    Args:
        area: A layer or a raster, whose bounds count, or west, south, east and north in degrees.
        period: The first and the last day, for a source that has dates.
        margin_km: Widens the area on every side.
    """
    chosen = find_source(source)
    from suite.fetch.job import download  # It needs the libraries that `find_source` has looked for.

    download(source.lower(), chosen, area, Path(to), period, margin_km, progress)
    return Path(to)


def find_source(name: str) -> "Source":
    """Return a source by its name."""
    if name.lower() not in SOURCES:
        raise InputError(f"There is no source '{name}'.", remedy=f"Choose from: {', '.join(SOURCES)}.")
    if not all(map(find_spec, ("requests", "tenacity", "earthaccess", "cdsapi"))):
        raise InputError("Downloads need further libraries.", remedy='Install them: pip install "swatsuite[fetch]".')
    return resolve_name(f"{__name__}.{SOURCES[name.lower()]}")
