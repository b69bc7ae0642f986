"""The perched water table, and flow to tile drains."""

from suite.hydro.equations.curves import cosine
from suite.hydro.equations.soil_water import tile_drainage, water_table_height
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, exp, log, maximum, minimum, process, rare_process, where
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.state import Drains, Hru

_PI = 22 / 7  # as SWAT+ has it here
_QUARTER_TURN = 1.5707963


@process
def drain_tiles(model: Model, hru: Hru, runoff: Lanes, unabsorbed: Lanes) -> Lanes:
    """Take water above field capacity, from the top down, while the water table is above the drains. Return mm."""
    drains, thawed = hru.drains, hru.soil[1].temperature > 0
    excess = hru.soil_water - hru.field_capacity
    if model.tracks_water_table:
        height = _track_water_table(hru, thawed)
    else:
        perched = water_table_height(hru.soil_water, hru.field_capacity, 0.9 * hru.saturation, hru.root_zone)
        height = where(excess > 0, perched, hru.root_zone)
    drain_height = hru.root_zone - drains.depth
    flowing = thawed & hru.uses_drains & (drains.depth > 0) & (height > drain_height)
    if model.uses_hooghoudt:
        wanted = _hooghoudt(hru, hru.root_zone - height, where(runoff > 0, drains.puddle_depth, unabsorbed))
    else:
        wanted = where(excess > 0, tile_drainage(excess, height, drain_height, drains.daily_share), 0.0)
    wanted = where(flowing, minimum(wanted, drains.capacity), 0.0)
    drained: Lanes = 0.0
    if any_lane(wanted > 0):
        for layer in hru.soil:
            taken = maximum(minimum(layer.water - layer.field_capacity, wanted - drained), 0.0)
            layer.water -= taken
            drained += taken
        hru.soil_water -= drained
    return drained


@rare_process
def _track_water_table(hru: Hru, thawed: Mask) -> Lanes:
    """Move the water table with the change in soil water, and return its height [mm]."""
    drains, height, unplaced = hru.drains, hru.root_zone, thawed
    for layer in hru.soil:
        here = unplaced & (drains.water_table_depth < layer.bottom)
        moved = drains.water_table_depth + (drains.last_soil_water - hru.soil_water) * layer.water_table_factor
        drains.water_table_depth = where(here, minimum(moved, hru.root_zone), drains.water_table_depth)
        drains.last_soil_water = where(here, hru.soil_water, drains.last_soil_water)
        height = where(here, hru.root_zone - drains.water_table_depth, height)
        unplaced &= ~here
    return height


@rare_process
def _hooghoudt(hru: Hru, water_table_depth: Lanes, standing: Lanes) -> Lanes:
    """Return the day's flow [mm] by Hooghoudt's equation, or by Kirkham's while water stands on the surface."""
    drains = hru.drains
    water_table_depth = minimum(water_table_depth, hru.root_zone)
    transmissivity: Lanes = 0.0
    saturated: Lanes = 0.0
    for layer in hru.soil:
        thickness = clip(layer.bottom - water_table_depth, 0.0, layer.thickness)
        transmissivity += thickness * layer.conductivity
        saturated += thickness
    # In mm a day. With nothing saturated SWAT+ divides by next to nothing, so that the drains run full.
    conductivity = 24 * drains.conductivity_factor * where(saturated > 0.001, transmissivity / saturated, 1e7)
    gap = maximum(hru.root_zone - drains.depth, 10.0)
    relative = gap / drains.spacing
    # Moody's equivalent depth of the layer below the drains.
    correction = 3.55 - 1.6 * relative + 8 / (drains.spacing * drains.spacing)
    equivalent = where(relative < 0.3, gap / (1 + relative * (8 / _PI * log(gap / drains.radius) - correction)), gap)
    head = drains.depth - water_table_depth
    flow = maximum(4 * conductivity * head * (2 * equivalent + head) / (drains.spacing * drains.spacing), 0.0)
    ponded = (standing > 0.2 * drains.puddle_depth) & (water_table_depth < 5)
    if any_lane(ponded):
        resistance = _kirkham_resistance(drains, gap, hru.root_zone) * drains.spacing
        flow = where(ponded, 12.56637 * conductivity * (drains.depth + standing) / resistance, flow)
    return flow


@process
def _kirkham_resistance(drains: Drains, gap: Lanes, profile: Lanes) -> Lanes:
    near, far = _PI * drains.radius / (2 * profile), _PI * (2 * gap - drains.radius) / (2 * profile)
    ratio = cosine(far / 2 - _QUARTER_TURN) * cosine(near / 2) / (cosine(far / 2) * cosine(near / 2 - _QUARTER_TURN))
    total, near, far = log(ratio), cosine(near), cosine(far)
    for neighbour in range(1, 3):
        distance = minimum(_PI * neighbour * drains.spacing / (2 * profile), 30.0)
        spread = 0.5 * (exp(distance) + exp(-distance))
        total += log((spread + near) / (spread - near) * (spread - far) / (spread + far))
    return where(ratio < 1, 1.0, clip(2 * total, 1.0, 12.0))
