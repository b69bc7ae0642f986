"""The invented truth: terrain, subbasins and daily weather, on an island in the open Atlantic where there is none."""

from functools import cache

import numpy as np
import pandas as pd
import shapely
import xarray as xr
from scipy.ndimage import gaussian_filter
from scipy.signal import lfilter

from suite.periods import DAYS_A_YEAR

SEED = 2013
DAYS = pd.date_range("2013-01-01", "2020-12-31", name="time")
WEST, SOUTH, EAST, NORTH = -40.6, 29.5, -39.4, 30.5
CELL_DEGREES = 0.05
SUMMER = -np.cos(2 * np.pi * (DAYS.day_of_year.to_numpy() - 15) / DAYS_A_YEAR)
"""From -1 in mid-January to 1 in mid-July."""

# Longitude and latitude of the middle of subbasins 1 to 6. The river flows west.
_CENTRES = ((-39.76, 30.12), (-39.78, 29.88), (-39.99, 30.0), (-40.06, 30.18), (-40.08, 29.82), (-40.26, 30.0))


def random_stream(purpose: str) -> np.random.RandomState:
    """Return the draws for one purpose. NumPy keeps this older generator's numbers the same in every release."""
    return np.random.RandomState([SEED, *purpose.encode()])


def centres(step: float) -> dict[str, np.ndarray]:
    """Return the latitudes and longitudes of square cells that cover the island."""
    edges = {"lat": (SOUTH, NORTH), "lon": (WEST, EAST)}
    return {name: np.arange(low + step / 2, high, step).round(6) for name, (low, high) in edges.items()}


def elevation(step: float) -> xr.DataArray:
    """Return metres: a valley that climbs eastwards between rolling hills."""
    lat, lon = (xr.DataArray(values, {name: values}) for name, values in centres(step).items())
    inland, off_river = (lon - WEST) / (EAST - WEST), abs(lat - 30 - 0.03 * np.sin(14 * lon))
    return (
        30 + 700 * off_river * (0.4 + inland) + 1000 * inland**2 + 150 * off_river * np.sin(31 * lon) * np.cos(27 * lat)
    )


def subbasins() -> dict[int, shapely.Polygon]:
    """Return the subbasins by number, in degrees."""
    angle = np.linspace(0, 2 * np.pi, 72, endpoint=False)
    radius = 1 + 0.06 * np.sin(3 * angle + 1) + 0.04 * np.sin(7 * angle)
    outline = shapely.Polygon(
        np.column_stack([-40 + 0.38 * radius * np.cos(angle), 30 + 0.27 * radius * np.sin(angle)])
    )
    cells = shapely.voronoi_polygons(shapely.MultiPoint(_CENTRES), extend_to=outline).geoms
    return {
        number: next(cell for cell in cells if cell.contains(shapely.Point(centre))) & outline
        for number, centre in enumerate(_CENTRES, 1)
    }


def persistent_noise(purpose: str, memory: float) -> np.ndarray:
    """Return a standard normal value a day, correlated by `memory` with the day before."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], random_stream(purpose).standard_normal(len(DAYS)))


def patchy_noise(purpose: str, patch_cells: float) -> xr.DataArray:
    """Return a standard normal map a day, smooth over about `patch_cells`."""
    coordinates, margin = {"time": DAYS} | centres(CELL_DEGREES), 8
    days, rows, columns = map(len, coordinates.values())
    white = random_stream(purpose).standard_normal((days, rows + margin, columns + margin))
    smooth = gaussian_filter(white, (0, patch_cells, patch_cells), mode="wrap")[:, :rows, :columns]
    return xr.DataArray(smooth / smooth.std(), coordinates)


def daily(values: np.ndarray) -> xr.DataArray:
    """Label a value a day."""
    return xr.DataArray(values, {"time": DAYS})


@cache
def storminess() -> xr.DataArray:
    """Return the standard normal field behind the rain: fronts over the whole island, and showers within them."""
    return 0.85 * daily(persistent_noise("fronts", 0.4)) + 0.53 * patchy_noise("showers", 2.5)


def rain_from(storms: xr.DataArray, threshold: float = 0.45) -> xr.DataArray:
    """Return mm a day at sea level. It rains where storminess passes a threshold, which is lower in summer."""
    return 13 * (storms - threshold + 0.2 * daily(SUMMER)).clip(0) ** 1.6


@cache
def rain() -> xr.DataArray:
    """Return the true rain [mm] by day and cell, which grows by 6% with each 100 m of height."""
    return rain_from(storminess()) * (1 + 0.0006 * elevation(CELL_DEGREES))


def cloud() -> np.ndarray:
    """Return the island's cloud cover each day, from 0 to 1."""
    return 1 / (1 + np.exp(-1.5 * storminess().mean(["lat", "lon"]).to_numpy()))


def subbasin_rain() -> pd.DataFrame:
    """Return the true rain [mm] averaged over each subbasin."""
    fine = centres(CELL_DEGREES / 5)
    lon, lat = np.meshgrid(fine["lon"], fine["lat"])
    cells, means = rain().to_numpy(), {}
    for number, polygon in subbasins().items():
        weights = shapely.contains_xy(polygon, lon, lat).reshape(cells.shape[1], 5, cells.shape[2], 5).sum(axis=(1, 3))
        means[number] = np.tensordot(cells, weights / weights.sum())
    return pd.DataFrame(means, DAYS).round(1)
