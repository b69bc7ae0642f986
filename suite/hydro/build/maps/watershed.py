"""Subbasins and reaches: one of each for every stretch of stream between junctions, gauges and the outlet."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property, partial

import geopandas
import numpy as np
import pandas as pd
import shapely
from rasterio.features import shapes
from scipy import ndimage

from suite.errors import InputError
from suite.geo.flow_directions import steepest_slopes
from suite.geo.map_grid import MapGrid
from suite.hydro.build.maps.drainage import Drainage, find_drainage
from suite.hydro.build.maps.edge import check_edge
from suite.hydro.build.maps.outlets import RiverPoint, at_mouth, read_points, snapped
from suite.hydro.build.maps.outline import enclose
from suite.hydro.build.maps.settings import Maps
from suite.progress import Progress, silent

MAX_SUBBASINS = 20_000
THRESHOLD_SHARE = 0.02
"""Unless the user says otherwise, a stream begins where this share of the basin drains. That gives about 25 reaches."""

FLAT_RELIEF_M, FLAT_RELIEF_M_KM = 100, 2
"""A basin is flat if its relief is below both: in metres, and in metres for each km of the square root of its area."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watershed:
    """A delineated basin. Subbasins are numbered by the area that they drain, so the outlet's is the last.

    Attributes:
        grid: The window of the DEM around the basin, which the three arrays fill.
        numbers: Each cell's subbasin, or 0.
        points: The outlet, gauges and inlets at their cells, with the user's own ``given_x`` and ``given_y``.
        edge: Points on the divide where the DEM ends.
    """

    grid: MapGrid
    numbers: np.ndarray
    elevation_m: np.ndarray
    slopes: np.ndarray
    subbasins: geopandas.GeoDataFrame
    reaches: geopandas.GeoDataFrame
    points: geopandas.GeoDataFrame
    edge: tuple[np.ndarray, np.ndarray]
    threshold_ha: float

    @cached_property
    def inside(self) -> np.ndarray:
        return self.numbers > 0

    @cached_property
    def cell_areas_ha(self) -> np.ndarray:
        """The areas of the cells that are `inside`."""
        return np.repeat(np.multiply(*self.grid.cell_sizes_m) / 1e4, self.inside.sum(axis=1))


def delineate(maps: Maps, progress: Progress = silent) -> Watershed:
    """Find the basin of the outlet, and divide it."""
    drainage = find_drainage(maps, progress, partial(enclose, maps.outline, maps) if maps.outline else None)
    points, threshold_km2 = _snapped_points(maps, drainage)
    streams, ends = _streams_and_ends(drainage, points, threshold_km2)
    numbers = _basins(drainage, ends, points)
    rows, columns = ndimage.find_objects((numbers > 0).view(np.uint8))[0]
    margin = max(20, max(rows.stop - rows.start, columns.stop - columns.start) // 25)
    rows, columns = (
        slice(max(part.start - margin, 0), min(part.stop + margin, count))
        for part, count in zip((rows, columns), numbers.shape, strict=True)
    )
    edge = np.empty(0, int) if maps.outline else check_edge(drainage, numbers > 0, points, maps.beyond_edge == "refuse")
    if voids := np.count_nonzero(numbers.ravel()[drainage.voids]):
        log.warning("The DEM has no data in %s cells of the basin. They are taken as level.", f"{voids:,}")
    grid, elevation_m = drainage.grid.part(rows, columns), drainage.elevation_m[rows, columns].copy()
    slopes = steepest_slopes(elevation_m, *grid.cell_sizes_m)
    # Water runs on to the first cell of the next reach, except at the outlet.
    mouths = np.append(drainage.network.idxs_ds[ends[:-1]], ends[-1])
    reaches = _reaches(drainage, numbers.ravel(), streams, mouths)
    table = _longest_paths(drainage, numbers.ravel(), mouths)
    marks, divide = _point_layer(drainage, numbers.ravel(), points), drainage.centres(edge)
    del drainage
    numbers = numbers[rows, columns].copy()
    table = pd.concat([reaches[["downstream"]], _land_statistics(grid, numbers, elevation_m, slopes), table], axis=1)
    entering_km2 = marks.query("role == 'inlet'").groupby("subbasin")["drained_km2"].sum()
    drained_km2 = table["area_km2"].add(entering_km2, fill_value=0).to_dict()
    for number, below in table["downstream"].iloc[:-1].items():
        drained_km2[below] += drained_km2[number]
    reaches.insert(1, "drained_km2", pd.Series(drained_km2))
    subbasins = geopandas.GeoDataFrame(table, geometry=_outlines(grid, numbers), crs=grid.crs)
    if not maps.outline:
        _note_flatness(elevation_m[numbers > 0], table["area_km2"].sum())
    return Watershed(grid, numbers, elevation_m, slopes, subbasins, reaches, marks, divide, 100 * threshold_km2)


def _note_flatness(elevations_m: np.ndarray, area_km2: float) -> None:
    relief_m = np.ptp(np.percentile(elevations_m[:: len(elevations_m) // 100_000 + 1], (5, 95)))
    if relief_m < min(FLAT_RELIEF_M, FLAT_RELIEF_M_KM * area_km2**0.5):
        log.warning(
            "The basin is flat: nine tenths of it lie within %.0f m of height. A DEM alone often misplaces such a"
            " divide. Give the mapped 'streams', and the basin's 'outline' if it is known.",
            relief_m,
        )


def _snapped_points(maps: Maps, drainage: Drainage) -> tuple[list[RiverPoint], float]:
    """Return the points, with the outlet first, and the area at which a stream begins."""
    stated_km2 = maps.stream_threshold_ha and maps.stream_threshold_ha / 100
    dem_km2 = drainage.network.nnodes * drainage.cell_km2
    least_km2 = stated_km2 or max(min(1, dem_km2 / 100), 10 * drainage.cell_km2)
    given = read_points(maps, drainage.grid)
    points = [
        point if point.drained_km2 else snapped(point, drainage, least_km2, maps.snap_distance_m)
        for point in (at_mouth(given, drainage) if maps.outline else given)
    ]
    outlet = max((point for point in points if point.role == "outlet"), key=lambda point: point.drained_km2)
    others = [point for point in points if point.cell != outlet.cell]
    others = [replace(point, role="gauge") if point.role == "outlet" else point for point in others]
    for point in others:
        below = drainage.network.path(np.array([point.cell]))[0][0]
        cut_off = any(other.role == "inlet" and other is not point and other.cell in below for other in others)
        if outlet.cell not in below or cut_off:
            problem = f"The {point.name} is not in the basin of the {outlet.name}."
            raise InputError(problem, None, "key 'maps'", "Remove it, or check both points.")
    own_km2 = outlet.drained_km2 - sum(point.drained_km2 for point in others if point.role == "inlet")
    return [outlet, *others], stated_km2 or max(THRESHOLD_SHARE * own_km2, 10 * drainage.cell_km2)


def _basins(drainage: Drainage, ends: np.ndarray, points: list[RiverPoint]) -> np.ndarray:
    """Number the cells by the first of `ends` that they drain through, from 1. Land above an inlet gets 0."""
    inlets = [point.cell for point in points if point.role == "inlet"]
    ids = np.array([*range(1, len(ends) + 1), *[-1] * len(inlets)], np.int32)
    numbers = drainage.network.basins(np.array([*ends, *inlets]), ids=ids)
    return np.maximum(numbers, 0, out=numbers)


def _streams_and_ends(
    drainage: Drainage, points: list[RiverPoint], threshold_km2: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the basin's stream cells, and the last cell of each reach. Both are in the order of the area drained."""
    downstream, outlet = drainage.network.idxs_ds, points[0].cell
    inside = _basins(drainage, np.array([outlet]), points).ravel() > 0
    is_stream = drainage.is_stream(slice(None), threshold_km2)
    # A stream runs from every gauge and inlet, however small its area.
    for path in drainage.network.path(np.array([point.cell for point in points]))[0]:
        is_stream[path] = True
    streams = np.flatnonzero(is_stream & inside)
    streams = streams[np.argsort(drainage.drained_cells.ravel()[streams], kind="stable")]
    inlets = [point.cell for point in points if point.role == "inlet"]
    receivers, counts = np.unique(downstream[[*streams[streams != outlet], *inlets]], return_counts=True)
    marked = np.isin(streams, [point.cell for point in points])
    ends = streams[marked | np.isin(downstream[streams], receivers[counts > 1])]
    if len(ends) > MAX_SUBBASINS:
        problem = f"This gives {len(ends):,} subbasins, more than {MAX_SUBBASINS:,}."
        raise InputError(problem, None, "key 'maps.stream_threshold_ha'", "Raise it.")
    return streams, ends


def _reaches(
    drainage: Drainage, numbers: np.ndarray, streams: np.ndarray, mouths: np.ndarray
) -> geopandas.GeoDataFrame:
    """Return each reach's line, length and slope. It counts as at least one cell long."""
    elevation_m = drainage.elevation_m.ravel()
    steps_m = pd.Series(drainage.step_lengths_m(streams) * (streams != mouths[-1]), dtype=float)
    stretches = pd.Series(streams).groupby(numbers[streams])
    lengths_m = steps_m.groupby(numbers[streams]).sum().clip(lower=1000 * drainage.cell_km2**0.5)
    drops_m = elevation_m[stretches.first()] - elevation_m[mouths]
    lines = [
        shapely.linestrings(*drainage.centres(np.append(cells, mouth)))
        for (_, cells), mouth in zip(stretches, mouths, strict=True)
    ]
    table = {
        "downstream": np.append(numbers[mouths[:-1]], 0),
        "length_km": lengths_m / 1000,
        "slope": np.maximum(drops_m, 0) / lengths_m,
    }
    lines = shapely.simplify(lines, drainage.grid.transform.a / 1000)
    return geopandas.GeoDataFrame(table, geometry=lines, crs=drainage.grid.crs).rename_axis("subbasin")


def _longest_paths(drainage: Drainage, numbers: np.ndarray, mouths: np.ndarray) -> pd.DataFrame:
    """Return the length and slope of the longest way that water takes inside each subbasin."""
    blocks = [np.flatnonzero(numbers[at : at + 2**20]).astype(np.int32) + at for at in range(0, len(numbers), 2**20)]
    steps_m = np.zeros(len(numbers), np.float32)
    for cells in blocks:
        steps_m[cells] = drainage.step_lengths_m(cells)
    distances_m = drainage.network.accuflux(steps_m.reshape(drainage.grid.shape), direction="down").ravel()
    longest_m, tops = np.zeros(len(mouths) + 1, np.float32), np.append(0, mouths)
    for cells in blocks:
        np.maximum.at(longest_m, numbers[cells], distances_m[cells])
        furthest = cells[distances_m[cells] == longest_m[numbers[cells]]]
        tops[numbers[furthest]] = furthest
    lengths_m = np.maximum((longest_m[1:] - distances_m[mouths]).astype(float), 1000 * drainage.cell_km2**0.5)
    drops_m = drainage.elevation_m.ravel()[tops[1:]] - drainage.elevation_m.ravel()[mouths]
    table = {"longest_path_km": lengths_m / 1000, "longest_path_slope": np.maximum(drops_m, 0) / lengths_m}
    return pd.DataFrame(table, pd.RangeIndex(1, len(mouths) + 1, name="subbasin"))


def _land_statistics(grid: MapGrid, numbers: np.ndarray, elevation_m: np.ndarray, slopes: np.ndarray) -> pd.DataFrame:
    """Return each subbasin's area, and its means weighted by the cells' true areas."""
    count, columns = numbers.max() + 1, np.arange(grid.shape[1])
    sums, lowest, highest = np.zeros((5, count)), np.full(count, np.inf, "f4"), np.full(count, -np.inf, "f4")
    for row, area_m2 in enumerate(np.multiply(*grid.cell_sizes_m)):
        inside = numbers[row] > 0
        owners, heights = numbers[row, inside], elevation_m[row, inside]
        for total, values in zip(sums, (1, row, columns[inside], heights, slopes[row, inside]), strict=True):
            np.add.at(total, owners, np.multiply(values, area_m2, dtype=float))
        np.minimum.at(lowest, owners, heights)
        np.maximum.at(highest, owners, heights)
    rows, middles, mean_m, slope = sums[1:, 1:] / sums[0, 1:]
    longitudes, latitudes = grid.in_degrees(*grid.centres(rows, middles))
    table = {"area_km2": sums[0, 1:] / 1e6, "longitude": longitudes, "latitude": latitudes, "elevation_m": mean_m}
    table |= {"lowest_m": lowest[1:], "highest_m": highest[1:], "slope": slope}
    return pd.DataFrame(table, pd.RangeIndex(1, count, name="subbasin"))


def _outlines(grid: MapGrid, numbers: np.ndarray) -> list[shapely.MultiPolygon]:
    """Cells that meet only at a corner are separate parts, so that every polygon is valid."""
    parts: list[list[shapely.Polygon]] = [[] for _ in range(numbers.max())]
    for shape, number in shapes(numbers, numbers > 0, transform=grid.transform):
        parts[int(number) - 1].append(shapely.geometry.shape(shape))
    return [shapely.MultiPolygon(each) for each in parts]


def _point_layer(drainage: Drainage, numbers: np.ndarray, points: list[RiverPoint]) -> geopandas.GeoDataFrame:
    """An outlet or a gauge has the subbasin that ends at it, and an inlet the one that it flows into."""
    table = pd.DataFrame(points).rename(columns={"x": "given_x", "y": "given_y"}).astype({"stated_km2": float})
    cells = table.pop("cell").to_numpy()
    table.insert(2, "subbasin", numbers[np.where(table["role"] == "inlet", drainage.network.idxs_ds[cells], cells)])
    return geopandas.GeoDataFrame(table, geometry=shapely.points(*drainage.centres(cells)), crs=drainage.grid.crs)
