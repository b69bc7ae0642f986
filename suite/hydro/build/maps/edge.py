"""Judge a basin that reaches the edge of its DEM: does the divide only touch it, or does a river come in?

Nothing beyond the edge is known, so these are signs and not proof. Lengths are shares of the basin's side, the square
root of its area. benchmarks/dem_edges.py counts how often the signs are right.
"""

import logging

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from suite.errors import InputError
from suite.hydro.build.maps.drainage import Drainage
from suite.hydro.build.maps.outlets import AREA_NOTED, AREA_REFUSED, RiverPoint

NEAR_OUTLET = 0.15
NEAR_INLET = 0.5
SHORTEST_CUT = 0.3
LONGEST_STRAIGHT_DIVIDE = 0.7
"""Only a DEM that was cut to the basin, or to its bounding box, has a reason to follow the divide so far."""

WIDEST_GAP = 0.3
"""Where the edge cuts a basin, some slopes along it drain outwards, and leave gaps."""

INSET = 0.05
WIDTH_KEPT = 0.8
"""A basin narrows towards a divide that touches the edge. At a cut it keeps this share of its width at `INSET`."""

VALLEY_WIDTH = 0.2
VALLEY_DEPTH = 0.05
"""This share of the basin's relief keeps the unevenness of flat land from counting as a valley."""

_MOST_SAMPLES = 2000

log = logging.getLogger(__name__)


def check_edge(drainage: Drainage, inside: np.ndarray, points: list[RiverPoint], refuse: bool) -> np.ndarray:
    """Return the basin's cells at the edge of the data. The outlet is the first of the points.

    A stated area that fits shows that nothing is missing, and an inlet near the edge that the user knows of the river.
    """
    outlet, edge = points[0], np.flatnonzero(_rim(~np.isnan(drainage.elevation_m)))
    side = np.sqrt(np.count_nonzero(inside))
    touching = edge[inside.ravel()[edge]]
    touching = touching[_distances(touching, [outlet.cell], inside.shape)[:, 0] > NEAR_OUTLET * side]
    if not len(touching):
        return touching
    inlets = [point.cell for point in points if point.role == "inlet"]
    is_confirmed = outlet.stated_km2 and abs(outlet.drained_km2 / outlet.stated_km2 - 1) <= AREA_NOTED
    has_inlet = (_distances(touching, inlets, inside.shape) < NEAR_INLET * side).any()
    entry = None if is_confirmed or has_inlet else _entry(drainage, inside, touching, edge, outlet.cell)
    if entry is None:
        if not (is_confirmed or inlets):
            _check_leak(drainage, edge, outlet, refuse)
        length_km = len(touching) * drainage.cell_km2**0.5
        log.warning("The divide touches the DEM's edge over %.2f km, so some of the basin may lie beyond.", length_km)
        return touching
    longitude, latitude = drainage.grid.in_degrees(*drainage.centres(entry))
    problem = f"A river seems to enter from beyond the DEM's edge, near lon {longitude:.4f}, lat {latitude:.4f}."
    if refuse:
        remedy = (
            "Use a DEM that holds the whole basin, or name the river under 'inlets'. If the basin is whole, state the"
            " outlet's 'area_km2', or set 'beyond_edge: ignore'."
        )
        raise InputError(problem, None, "key 'maps.dem'", remedy)
    log.warning("%s Its water is left out.", problem)
    return touching


def _check_leak(drainage: Drainage, edge: np.ndarray, outlet: RiverPoint, refuse: bool) -> None:
    """In a DEM that was clipped to a basin, water leaves over a pass if the cells are too coarse for a gorge."""
    dem_km2 = np.count_nonzero(~np.isnan(drainage.elevation_m)) * drainage.cell_km2
    lost = 1 - outlet.drained_km2 / dem_km2
    mouth = drainage.network.path(np.array([outlet.cell]))[0][0][-1]
    is_last = drainage.drained_km2(mouth) <= (1 + AREA_NOTED) * outlet.drained_km2
    if not (is_last and lost > AREA_NOTED and _is_dry(drainage, edge)):
        return
    problem = f"The DEM seems clipped to a basin of {dem_km2:,.0f} km², but only {1 - lost:.0%} drains to the outlet."
    remedy = "If all of it should, give the basin's 'outline'. If not, state the outlet's 'area_km2'."
    if refuse and lost > AREA_REFUSED:
        raise InputError(problem, None, "key 'maps.dem'", remedy)
    log.warning("%s %s", problem, remedy)


def _entry(drainage: Drainage, inside: np.ndarray, touching: np.ndarray, edge: np.ndarray, outlet: int) -> int | None:
    """Return the cell at which a river seems to enter, if the edge shows a sign of cutting the basin."""
    side = np.sqrt(np.count_nonzero(inside))
    is_clipped = _follows_a_divide(drainage, edge)
    straight = _longest_straight(touching, inside.shape, 0 if is_clipped else WIDEST_GAP * side)
    is_fitted = is_clipped or _spans(inside, ~np.isnan(drainage.elevation_m), max(2 * INSET * side, 2))
    if len(straight) > (LONGEST_STRAIGHT_DIVIDE if is_fitted else SHORTEST_CUT) * side:
        return int(straight[drainage.elevation_m.ravel()[straight].argmin()])
    if is_clipped:
        return None
    cell, depth_m = _deepest_valley(drainage, touching, edge, outlet, side)
    relief_m = np.max(drainage.elevation_m, where=inside, initial=-np.inf) - drainage.elevation_m.ravel()[outlet]
    keeps_width = len(touching) > max(SHORTEST_CUT * side, WIDTH_KEPT * _width_at_inset(inside, edge, side))
    return cell if keeps_width or depth_m > VALLEY_DEPTH * relief_m else None


def _follows_a_divide(drainage: Drainage, edge: np.ndarray) -> bool:
    """Tell whether the DEM was clipped to a basin: nearly all of it drains one way, or little water meets its edge.

    Any basin on such an edge keeps its width, and the passes of the divide cannot be told from valleys.
    """
    drains_one_way = drainage.drained_cells.max() >= 0.85 * np.count_nonzero(~np.isnan(drainage.elevation_m))
    return bool(drains_one_way) or _is_dry(drainage, edge)


def _is_dry(drainage: Drainage, edge: np.ndarray) -> bool:
    """More than three cells drain to about two fifths of an arbitrary edge, and to an eighth of a divide."""
    return bool(np.mean(drainage.drained_cells.ravel()[edge] > 3.5) < 0.2)


def _spans(inside: np.ndarray, has_data: np.ndarray, margin: float) -> bool:
    """Tell whether the basin reaches all but so many of the DEM's rows, and of its columns."""
    return all(has_data.any(axis).sum() - inside.any(axis).sum() <= margin for axis in (0, 1))


def _rim(area: np.ndarray) -> np.ndarray:
    return area & ~ndimage.minimum_filter(area, 3)


def _places(cells: np.ndarray | list[int], shape: tuple[int, ...]) -> np.ndarray:
    return np.column_stack(np.divmod(cells, shape[1]))


def _distances(cells: np.ndarray, others: np.ndarray | list[int], shape: tuple[int, ...]) -> np.ndarray:
    return cdist(_places(cells, shape), _places(others, shape))


def _longest_straight(cells: np.ndarray, shape: tuple[int, ...], widest_gap: float) -> np.ndarray:
    """Return the largest group of these cells that follow each other along a row or a column."""
    rows, columns = np.divmod(cells, shape[1])
    groups = []
    for line, along in ((rows, columns), (columns, rows)):
        order = np.lexsort((along, line))
        breaks = (np.diff(line[order]) != 0) | (np.diff(along[order]) > 1 + widest_gap)
        groups += np.split(cells[order], np.flatnonzero(breaks) + 1)
    return max(groups, key=len)


def _width_at_inset(inside: np.ndarray, edge: np.ndarray, side: float) -> int:
    """Return over how many cells the basin meets a line that runs `INSET` inside the edge. A large one is sampled."""
    step, inset = int(side // 200) + 1, max(INSET * side, 2.5)
    samples = step * np.argwhere(inside[::step, ::step])
    distances = KDTree(_places(edge, inside.shape)).query(samples, distance_upper_bound=inset)[0]
    return step * int(np.count_nonzero((distances > inset - step) & (distances <= inset)))


def _deepest_valley(
    drainage: Drainage, touching: np.ndarray, edge: np.ndarray, outlet: int, side: float
) -> tuple[int, float]:
    """Return a cell, and by how much more the edge rises on both sides than its water falls over that distance [m]."""
    elevation_m, reach = drainage.elevation_m.ravel(), max(int(VALLEY_WIDTH * side), 4)
    cells, others = (each[:: len(each) // _MOST_SAMPLES + 1] for each in (touching, edge))
    near = _distances(cells, others, drainage.grid.shape) <= reach
    below, level_m = cells, elevation_m[cells]
    for _ in range(reach):
        below = np.where(below == outlet, below, drainage.network.idxs_ds[below])
        level_m = np.maximum(level_m, elevation_m[below])  # Water rises to pass what lies in its way.
    rise_m = (near @ elevation_m[others] - near.sum(axis=1) * level_m) / np.maximum(near.sum(axis=1), 1)
    excess_m = np.where(below == outlet, -np.inf, rise_m - (level_m - elevation_m[below]))
    return int(cells[excess_m.argmax()]), float(excess_m.max())
