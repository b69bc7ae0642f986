"""The grid of a map in any coordinate system, and its cells' true size."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyproj
from rasterio.transform import Affine, array_bounds

TRUE_SCALE = 0.01
"""A projection's own lengths are used if its areas are right within this share, as a GIS would use them."""

_EARTH = pyproj.Geod(ellps="WGS84")


@dataclass(frozen=True)
class MapGrid:
    """A grid whose rows run from north to south, in any coordinate system."""

    crs: pyproj.CRS
    transform: Affine
    shape: tuple[int, int]

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        return array_bounds(*self.shape, self.transform)

    def centres(self, rows: np.ndarray | float, columns: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Return x and y of cells."""
        place = self.transform
        return place.c + place.a * np.add(columns, 0.5), place.f + place.e * np.add(rows, 0.5)

    def cell_at(self, x: float, y: float) -> tuple[float, float]:
        """Return a point's row and column. They are whole at the centre of a cell."""
        place = self.transform
        return (y - place.f) / place.e - 0.5, (x - place.c) / place.a - 0.5

    def distances_m(self, x: float, y: float, cells: np.ndarray) -> np.ndarray:
        """Return how far a point is from nearby cells, which are named by their positions in the flattened grid."""
        (row, column), (rows, columns) = self.cell_at(x, y), np.divmod(cells, self.shape[1])
        widths_m, heights_m = self.cell_sizes_m
        return np.hypot(heights_m[rows] * (rows - row), widths_m[rows] * (columns - column))

    def in_degrees(self, x: np.ndarray | float, y: np.ndarray | float) -> tuple[np.ndarray, np.ndarray]:
        """Return longitudes, from -180 to 180, and latitudes."""
        longitudes, latitudes = pyproj.Transformer.from_crs(self.crs, 4326, always_xy=True).transform(x, y)
        return (np.asarray(longitudes) + 180) % 360 - 180, np.asarray(latitudes)

    @cached_property
    def cell_sizes_m(self) -> tuple[np.ndarray, np.ndarray]:
        """The width and the height on the ground of each row's cells."""
        rows, middle = np.arange(self.shape[0]), np.full(self.shape[0], self.shape[1] / 2)

        def distances(down: float, right: float) -> np.ndarray:
            ends = (self.in_degrees(*self.centres(rows + sign * down, middle + sign * right)) for sign in (-1, 1))
            return _EARTH.inv(*next(ends), *next(ends))[2]

        if self.crs.is_projected:
            longitude, latitude = self.in_degrees(*self.centres(rows.mean(), middle[0]))
            if abs(pyproj.Proj(self.crs).get_factors(longitude, latitude).areal_scale - 1) < TRUE_SCALE:
                metres = np.full(len(rows), self.crs.axis_info[0].unit_conversion_factor)
                return self.transform.a * metres, -self.transform.e * metres
        return distances(0, 0.5), distances(0.5, 0)

    def part(self, rows: slice, columns: slice) -> "MapGrid":
        """Return a window. It may reach beyond this grid."""
        shape = rows.stop - rows.start, columns.stop - columns.start
        return replace(self, transform=self.transform * Affine.translation(columns.start, rows.start), shape=shape)

    def coarser(self, factor: float) -> "MapGrid":
        """Return the grid over the same area with cells `factor` times as wide."""
        rows, columns = (int(np.ceil(count / factor)) for count in self.shape)
        return replace(self, transform=self.transform * Affine.scale(factor), shape=(rows, columns))
