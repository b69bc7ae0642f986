"""The user's outlet, gauges and inlets, each moved onto the river that it means."""

import logging
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
import pyproj
import shapely

from suite.errors import InputError
from suite.geo.map_grid import MapGrid
from suite.geo.polygons import read_layer
from suite.hydro.build.maps.drainage import Drainage
from suite.hydro.build.maps.settings import Maps, Place
from suite.tables import find_column, read_table, to_numbers
from suite.tables.long_form import LATITUDE, LONGITUDE

SNAP_DISTANCE_M = 300
STATED_AREA_SNAP_DISTANCE_M = 1500
AREA_NOTED, AREA_REFUSED = 0.05, 0.2
"""By these shares the DEM's area may differ from a stated one, before a warning and before an error."""

_TABLES = (".csv", ".txt", ".tsv", ".xlsx", ".xls", ".ods")
_AREAS = ("area_km2", "drainage_area_km2")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RiverPoint:
    """A point as the user gave it, in the DEM's coordinates. `snapped` adds the rest."""

    name: str
    role: Literal["outlet", "gauge", "inlet"]
    x: float
    y: float
    stated_km2: float | None = None
    inflow_m3s: float = 0
    cell: int = -1
    moved_m: float = 0
    drained_km2: float = 0


def read_points(maps: Maps, grid: MapGrid) -> list[RiverPoint]:
    """Return every point. Of several outlets in a layer, all but the lowest will turn out to be gauges."""
    points = _points(maps.outlet, "outlet", grid)
    if all(point.role == "inlet" for point in points):
        raise InputError("The layer has no outlet.", maps.outlet.path, None, "Add a point whose INLET is 0.")
    points += [point for gauge in maps.gauges for point in _points(gauge, "gauge", grid)]
    for inlet in maps.inlets:
        points += [replace(point, inflow_m3s=inlet.inflow_m3s) for point in _points(inlet, "inlet", grid)]
    return points


def _points(place: Place, role: Literal["outlet", "gauge", "inlet"], grid: MapGrid) -> list[RiverPoint]:
    table, x, y, crs = _coordinates(place, grid)
    x, y = pyproj.Transformer.from_crs(crs, grid.crs, always_xy=True).transform(x, y)
    if grid.crs.is_geographic:
        x = (x - grid.bounds[0]) % 360 + grid.bounds[0]
    if place.area_km2 and len(table) > 1:
        raise InputError("One area is stated for several points.", place.path, None, "Give a column 'area_km2'.")

    def column(*names: str) -> pd.Series:
        found = find_column(table.columns, *names)
        cells = table[[found]].fillna("").astype(str) if found else None
        return pd.Series(0, table.index) if cells is None else to_numbers(cells, cells, place.path or "").iloc[:, 0]

    key = find_column(table.columns, "name", "station", "id")
    names = table[key] if key and len(table) > 1 and table[key].is_unique else range(1, len(table) + 1)
    points = []
    for at, (name, area, inlet, source, reservoir) in enumerate(
        zip(names, column(*_AREAS), column("inlet"), column("ptsource"), column("res"), strict=True)
    ):
        kind = "inlet" if inlet == 1 else role
        label = f"{kind} {place.name or name}" if place.name or len(table) > 1 else kind
        if inlet == 1 and source == 1:
            log.warning("The point source %s is left out. Give its subbasin an 'inflow_m3s' in basin.yaml.", name)
            continue
        if reservoir > 0:
            log.warning("The %s is marked as a reservoir. Describe it under 'reservoir' in basin.yaml.", label)
        points.append(RiverPoint(label, kind, x[at], y[at], place.area_km2 or (area if area > 0 else None)))
    return points


def _coordinates(place: Place, grid: MapGrid) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, object]:
    """Return the points' other columns, their x and y, and the coordinate system of those."""
    if place.path is None:
        x, y, crs = (place.x, place.y, grid.crs) if place.lon is None else (place.lon, place.lat, 4326)
        return pd.DataFrame(index=[0]), np.array([x]), np.array([y]), place.crs or crs
    if place.path.suffix.lower() in _TABLES:
        table = read_table(place.path, [("lon", *LONGITUDE), ("lat", *LATITUDE)])
        degrees = to_numbers(table, ["lon", "lat"], place.path, missing_codes=())
        return table, degrees["lon"].to_numpy(), degrees["lat"].to_numpy(), place.crs or 4326
    layer = read_layer(place.path, "outlet", "out", place.crs, grid).explode(ignore_index=True)
    if layer.empty or not (layer.geom_type == "Point").all():
        raise InputError("The layer must hold points, and nothing else.", place.path, None, "Check the file.")
    return layer.drop(columns="geometry"), *shapely.get_coordinates(layer.geometry.array).T, layer.crs


def at_mouth(points: list[RiverPoint], drainage: Drainage) -> list[RiverPoint]:
    """Move the nearest outlet to the one cell through which an outline drains. The other points stay as they are."""
    mouth = int(drainage.drained_cells.argmax())
    moves_m = {point: float(drainage.grid.distances_m(point.x, point.y, np.array([mouth]))[0]) for point in points}
    outlet = min((point for point in points if point.role == "outlet"), key=moves_m.__getitem__)
    moved = replace(outlet, cell=mouth, moved_m=moves_m[outlet], drained_km2=float(drainage.drained_km2(mouth)))
    if outlet.stated_km2 and (misfit := abs(moved.drained_km2 / outlet.stated_km2 - 1)) > AREA_NOTED:
        problem = f"The outlet should drain {outlet.stated_km2:,.2f} km², and the outline has {moved.drained_km2:,.2f}."
        if misfit > AREA_REFUSED:
            raise InputError(problem, None, "key 'maps'", "Check the area and the outline.")
        log.warning(problem)
    return [moved if point is outlet else point for point in points]


def snapped(point: RiverPoint, drainage: Drainage, threshold_km2: float, distance_m: float | None) -> RiverPoint:
    """Move a point to the nearest stream, or to the cell nearby that drains its stated area. Doubt is an error."""
    grid = drainage.grid
    row, column = grid.cell_at(point.x, point.y)
    if not (0 <= row <= grid.shape[0] - 1 and 0 <= column <= grid.shape[1] - 1):
        longitudes, latitudes = grid.in_degrees(*np.reshape(grid.bounds, (2, 2)).T)
        extent = "longitudes {:.3f} to {:.3f} and latitudes {:.3f} to {:.3f}".format(*longitudes, *latitudes)
        remedy = "Check its coordinate system, its signs, and that longitude and latitude are not swapped."
        raise InputError(f"The {point.name} lies outside the DEM, which covers {extent}.", None, "key 'maps'", remedy)
    cell_m = max(sizes[round(row)] for sizes in grid.cell_sizes_m)
    reach_m = distance_m or max(STATED_AREA_SNAP_DISTANCE_M if point.stated_km2 else SNAP_DISTANCE_M, 2 * cell_m)
    # Without a stated area, streams further off are needed too, to judge the nearest.
    cells, distances_m = _around(grid, row, column, reach_m if point.stated_km2 else 3 * max(reach_m, cell_m))
    if not point.stated_km2:
        on_stream = drainage.is_stream(cells, threshold_km2)
        cells, distances_m = cells[on_stream], distances_m[on_stream]
    nearby = pd.DataFrame({"cell": cells, "distance_m": distances_m, "km2": drainage.drained_km2(cells)})
    nearby = nearby[nearby["km2"] > 0].sort_values(["distance_m", "km2"], ascending=[True, False])
    chosen = _by_area(point, nearby, reach_m) if point.stated_km2 else _nearest(point, nearby, reach_m, cell_m)
    return replace(point, cell=int(chosen["cell"]), moved_m=chosen["distance_m"], drained_km2=chosen["km2"])


def _around(grid: MapGrid, row: float, column: float, radius_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the cells within a distance of a point, and their distances."""
    width_m, height_m = (sizes[round(row)] for sizes in grid.cell_sizes_m)
    rows, columns = (
        np.arange(max(round(middle - radius_m / size), 0), min(round(middle + radius_m / size) + 1, count))
        for middle, size, count in zip((row, column), (height_m, width_m), grid.shape, strict=True)
    )
    distances_m = np.hypot((rows[:, None] - row) * height_m, (columns - column) * width_m)
    within = distances_m <= radius_m
    return (rows[:, None] * grid.shape[1] + columns)[within], distances_m[within]


def _described(stream: pd.Series) -> str:
    return f"{stream['km2']:,.2f} km², {stream['distance_m']:,.0f} m away"


def _nearest(point: RiverPoint, streams: pd.DataFrame, reach_m: float, cell_m: float) -> pd.Series:
    remedy = "State the area that it drains, as in {lon: ..., lat: ..., area_km2: 120}, or move it onto its river."
    if streams.empty or streams["distance_m"].iloc[0] > reach_m:
        further = "" if streams.empty else f" The nearest drains {_described(streams.iloc[0])}."
        problem = f"No stream passes within {reach_m:,.0f} m of the {point.name}.{further}"
        remedy = "Check the point, raise 'snap_distance_m', lower 'stream_threshold_ha', or add mapped 'streams'."
        raise InputError(problem, None, "key 'maps'", remedy)
    nearest = streams.iloc[0]
    # A point that lies on a stream was probably put there with care. Otherwise it is uncertain by its distance.
    on_stream = nearest["distance_m"] <= 0.75 * cell_m
    larger, much_larger = (streams[streams["km2"] > factor * nearest["km2"]] for factor in (1.5, 10))
    rivals = pd.concat(
        [
            larger[larger["distance_m"] <= 3 * nearest["distance_m"]],
            much_larger[much_larger["distance_m"] <= (2.5 * cell_m if on_stream else 2 * reach_m)],
        ]
    )
    if len(rivals):
        problem = f"The {point.name} may be on a stream that drains {_described(nearest)}, or on one that drains"
        raise InputError(f"{problem} {_described(rivals.iloc[0])}.", None, "key 'maps'", remedy)
    if len(larger) and larger["distance_m"].iloc[0] <= reach_m:
        log.warning("A larger stream passes the %s: it drains %s.", point.name, _described(larger.iloc[0]))
    return nearest


def _by_area(point: RiverPoint, cells: pd.DataFrame, reach_m: float) -> pd.Series:
    """A move over the whole distance weighs as much as an area that is off by a fifth."""
    misfit = (cells["km2"] / point.stated_km2 - 1).abs()
    stated = f"The {point.name} should drain {point.stated_km2:,.2f} km²"
    if not (misfit <= AREA_REFUSED).any():
        best = f" The closest in area drains {_described(cells.loc[misfit.idxmin()])}." if len(cells) else ""
        remedy = "Check the point, the area and the DEM's extent. On flat land, add 'streams' or an 'outline'."
        raise InputError(f"{stated}, but no cell within {reach_m:,.0f} m does.{best}", None, "key 'maps'", remedy)
    chosen = (misfit / AREA_REFUSED + cells["distance_m"] / reach_m)[misfit <= AREA_REFUSED].idxmin()
    if misfit[chosen] > AREA_NOTED:
        log.warning("%s, and by the DEM it drains %s km².", stated, f"{cells.at[chosen, 'km2']:,.2f}")
    return cells.loc[chosen]
