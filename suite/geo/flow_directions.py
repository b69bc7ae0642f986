"""Where water flows on a DEM, and how steep each cell is.

pyflwdir fills the depressions and does all work on the network. Its own directions follow the order of that filling,
so the steepest descent and the way across flats are found here, as TauDEM and QSWAT find them.

Elevations are float32 metres with NaN for no data, and have a frame of NaN one cell wide, so no neighbour is off the
array. Cell sizes are metres for each row.
"""

import numpy as np
import pyflwdir
from numba import njit

# East, north, west and south come before the diagonals, and win a tie.
_ROW_STEPS = (0, -1, 0, 1, -1, -1, 1, 1)
_COLUMN_STEPS = (1, 0, -1, 0, 1, -1, -1, 1)
_NO_DATA, _UNDECIDED = -1, -2
_STEPS_A_METRE = 1024


def fill_depressions(elevation_m: np.ndarray, one_outlet: bool = False) -> np.ndarray:
    """Return the elevations with each depression filled until it spills over the edge, or at its lowest cell only."""
    # Sums of multiples of 1/1024 are exact in float32, so a filled depression is exactly level.
    rounded_m = np.rint(elevation_m * _STEPS_A_METRE) / _STEPS_A_METRE
    return pyflwdir.fill_depressions(rounded_m, "min" if one_outlet else "edge", nodata=np.nan)[0]


def flow_network(filled_m: np.ndarray, widths_m: np.ndarray, heights_m: np.ndarray) -> pyflwdir.FlwdirRaster:
    """Return the D8 network of a DEM without depressions. Water leaves it at the edge of the data.

    Flats drain towards lower and away from higher ground (Garbrecht and Martz 1997, J. Hydrol. 193, 204). What is
    still level then is treated in the same way again. A double weight on the first gradient leaves nothing level.
    """
    columns = filled_m.shape[1]
    offsets = np.array(_ROW_STEPS) * columns + _COLUMN_STEPS
    lengths_m = np.hypot(np.outer(heights_m, _ROW_STEPS), np.outer(widths_m, _COLUMN_STEPS))
    surface = filled_m.ravel()
    downstream = np.where(np.isnan(surface), np.int32(_NO_DATA), np.int32(_UNDECIDED))
    for weight in (1, 1, 2):
        _descend(surface, downstream, offsets, lengths_m, columns)
        surface = _tilt_flats(surface, downstream, offsets, weight)
    _descend(surface, downstream, offsets, lengths_m, columns)
    return pyflwdir.FlwdirRaster(downstream, filled_m.shape, "d8", cache=False)


@njit(cache=True)
def _descend(
    surface: np.ndarray, downstream: np.ndarray, offsets: np.ndarray, lengths_m: np.ndarray, columns: int
) -> None:
    """Send each undecided cell to the neighbour with the steepest drop, if there is a lower one."""
    for cell in range(len(surface)):
        if downstream[cell] == _UNDECIDED:
            steepest, row = 0.0, cell // columns
            for side in range(8):
                slope = (surface[cell] - surface[cell + offsets[side]]) / lengths_m[row, side]
                if slope > steepest:
                    steepest, downstream[cell] = slope, cell + offsets[side]


@njit(cache=True)
def _tilt_flats(surface: np.ndarray, downstream: np.ndarray, offsets: np.ndarray, weight: int) -> np.ndarray:
    """Let the flats' rims drain, and return a surface on which their other cells can. It is infinite elsewhere."""
    level = downstream == _UNDECIDED
    flats = np.flatnonzero(level).astype(np.int32)
    to_lower, to_higher = np.zeros(len(surface), np.int32), np.zeros(len(surface), np.int32)
    for cell in flats:
        for offset in offsets:
            if surface[cell + offset] > surface[cell]:
                to_higher[cell] = 1
            elif surface[cell + offset] == surface[cell] and not level[cell + offset] and not to_lower[cell]:
                to_lower[cell], downstream[cell] = 1, cell + offset
    _count_steps(to_lower, flats, level, offsets)
    # Only a flat without a lower outlet spills over the edge of the data, so a level river that enters flows on.
    spilling = flats[to_lower[flats] == 0]
    for cell in spilling:
        for offset in offsets:
            if downstream[cell + offset] == _NO_DATA:
                to_lower[cell], downstream[cell] = 1, cell
    _count_steps(to_lower, spilling, level, offsets)
    _count_steps(to_higher, flats, level, offsets)
    tilted = np.full(len(surface), np.inf, np.float32)
    for cell in flats:
        tilted[cell] = weight * to_lower[cell] - to_higher[cell]
    return tilted


@njit(cache=True)
def _count_steps(steps: np.ndarray, cells: np.ndarray, level: np.ndarray, offsets: np.ndarray) -> None:
    """Spread over the level cells from those of `cells` that have 1, counting upwards."""
    queue, end = np.empty_like(cells), 0
    for cell in cells:
        if steps[cell]:
            queue[end] = cell
            end += 1
    head = 0
    while head < end:
        cell = queue[head]
        head += 1
        for offset in offsets:
            if level[cell + offset] and not steps[cell + offset]:
                steps[cell + offset], queue[end] = steps[cell] + 1, cell + offset
                end += 1


@njit(cache=True)
def steepest_slopes(elevation_m: np.ndarray, widths_m: np.ndarray, heights_m: np.ndarray) -> np.ndarray:
    """Return each cell's D-infinity slope [m/m]: the steepest descent on the eight triangles around it, or 0.

    Tarboton 1997, Water Resour. Res. 33, 309.
    """
    slopes = np.zeros(elevation_m.shape, np.float32)
    for row in range(1, elevation_m.shape[0] - 1):
        width, height = widths_m[row], heights_m[row]
        for column in range(1, elevation_m.shape[1] - 1):
            centre, steepest = elevation_m[row, column], 0.0
            for down in (-1, 1):
                for right in (-1, 1):
                    corner = elevation_m[row + down, column + right]
                    steepest = max(
                        steepest,
                        _squared_descent(centre, elevation_m[row, column + right], corner, width, height),
                        _squared_descent(centre, elevation_m[row + down, column], corner, height, width),
                    )
            slopes[row, column] = np.sqrt(steepest)
    return slopes


@njit(cache=True, error_model="numpy")
def _squared_descent(centre: float, side: float, corner: float, to_side_m: float, to_corner_m: float) -> float:
    """The descent follows the triangle's plane, or its nearer edge if that leads out of the triangle."""
    along, across = (centre - side) / to_side_m, (side - corner) / to_corner_m
    if not across > 0:
        return along**2 if along > 0 else 0.0
    if across * to_side_m < along * to_corner_m:
        return along**2 + across**2
    return (centre - corner) ** 2 / (to_side_m**2 + to_corner_m**2) if centre > corner else 0.0
