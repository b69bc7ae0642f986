"""How a whole DEM drains, before any outlet is chosen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyflwdir
import shapely
from rasterio.features import rasterize
from scipy import ndimage

from suite.errors import InputError
from suite.geo.dem import read_dem
from suite.geo.flow_directions import fill_depressions, flow_network
from suite.geo.map_grid import MapGrid
from suite.geo.polygons import read_layer
from suite.hydro.build.maps.settings import BurnedStreams, Maps
from suite.progress import Progress

Enclosure = Callable[[MapGrid, np.ndarray], np.ndarray]
"""Cuts a surface to a known basin, whose outlet is then its lowest cell."""


@dataclass(frozen=True)
class Drainage:
    """A cell is named by its position in the flattened grid.

    Attributes:
        elevation_m: As in the DEM, with each void filled to the level at which it spills.
        voids: The cells that had no data, but have data all around.
        drained_cells: The area that drains through each cell, in units of ``cell_km2``, so that counts stay exact.
    """

    grid: MapGrid
    elevation_m: np.ndarray
    voids: np.ndarray
    network: pyflwdir.FlwdirRaster
    drained_cells: np.ndarray
    cell_km2: float

    def drained_km2(self, cells: np.ndarray | int) -> np.ndarray:
        return self.drained_cells.ravel()[cells].astype(float) * self.cell_km2

    def is_stream(self, cells: np.ndarray | slice, threshold_km2: float) -> np.ndarray:
        return self.drained_cells.ravel()[cells] >= threshold_km2 / self.cell_km2 - 1e-3

    def centres(self, cells: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        return self.grid.centres(*np.divmod(cells, self.grid.shape[1]))

    def step_lengths_m(self, cells: np.ndarray) -> np.ndarray:
        """Return the distance from each of these cells to the one that it drains into."""
        (rows, columns), (next_rows, next_columns) = (
            np.divmod(each, self.grid.shape[1]) for each in (cells, self.network.idxs_ds[cells])
        )
        widths_m, heights_m = (sizes.astype(np.float32) for sizes in self.grid.cell_sizes_m)
        return np.hypot(widths_m[rows] * (columns != next_columns), heights_m[rows] * (rows != next_rows))


def find_drainage(maps: Maps, progress: Progress, enclose: Enclosure | None = None) -> Drainage:
    """Read the DEM, burn in the streams, and route the water."""
    label = "Routing water over the DEM"
    progress(label, 0, 3)
    grid, elevation_m = read_dem(maps.dem.path, **maps.dem.model_dump(exclude={"path"}))
    voids = _voids(elevation_m)
    # Left empty, a void would swallow its river. Made low, it fills as a lake.
    elevation_m.ravel()[voids] = np.nanmin(elevation_m)
    progress(label, 1, 3)
    filled_m = _burned(elevation_m, grid, maps.streams) if maps.streams else elevation_m
    filled_m = fill_depressions(enclose(grid, filled_m), one_outlet=True) if enclose else fill_depressions(filled_m)
    elevation_m.ravel()[voids] = np.maximum(filled_m, elevation_m).ravel()[voids]
    progress(label, 2, 3)
    network = flow_network(filled_m, *grid.cell_sizes_m)
    del filled_m
    areas_km2 = np.multiply(*grid.cell_sizes_m) / 1e6
    cell_km2 = float(np.median(areas_km2))
    own = np.where(network.mask.reshape(grid.shape), (areas_km2 / cell_km2).astype(np.float32)[:, None], np.float32(0))
    drainage = Drainage(grid, elevation_m, voids, network, network.accuflux(own), cell_km2)
    progress(label, 3, 3)
    return drainage


def _voids(elevation_m: np.ndarray) -> np.ndarray:
    patches = ndimage.label(np.isnan(elevation_m), np.ones((3, 3)))[0]
    return np.flatnonzero(patches > 1)  # The first patch holds the frame.


def _burned(elevation_m: np.ndarray, grid: MapGrid, streams: BurnedStreams) -> np.ndarray:
    shapes = read_layer(streams.path, "stream", "", streams.crs, grid).geometry.dropna().to_crs(grid.crs)
    shapes = shapes[shapes.intersects(shapely.box(*grid.bounds)) & (shapes.length > 0)]
    if shapes.empty:
        raise InputError("No line of the layer lies on the DEM.", streams.path, None, "Check its coordinate system.")
    return elevation_m - np.float32(streams.depth_m) * rasterize(
        shapes, grid.shape, transform=grid.transform, dtype="u1"
    )
