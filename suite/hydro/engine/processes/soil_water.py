"""Percolation, lateral flow, saturation and tile drains."""

from suite.hydro.engine.lanes import Lanes, any_lane, clip, equation, maximum, minimum, process, where
from suite.hydro.engine.model import Model
from suite.hydro.engine.state import Hru


@equation
def water_table_height(soil_water: Lanes, field_capacity: Lanes, saturation: Lanes, impervious_depth: Lanes) -> Lanes:
    """Return the perched water table [mm above the impervious layer] of a profile wetter than field capacity."""
    full = maximum(0.5 * saturation, 1.1 * field_capacity)
    return impervious_depth * minimum((soil_water - field_capacity) / (full - field_capacity), 1.0)


@process
def percolate(hru: Hru, infiltration: Lanes) -> tuple[Lanes, Lanes]:
    """Pass water down the profile. Return what leaves its base, and the lateral flow [mm]."""
    seeping, lateral, total = infiltration, 0.0, 0.0
    overflow: Lanes = 0.0
    for layer in hru.soil:
        water = layer.water + (seeping + overflow)
        excess = water - layer.field_capacity
        mobile = where((excess > 1e-5) & (layer.temperature > 0), excess, 0.0)
        seeping, layer.lateral_flow = mobile * layer.percolation_share, mobile * layer.lateral_share
        water -= seeping + layer.lateral_flow
        overflow = where(water - layer.saturation > 1e-4, water - layer.saturation, 0.0)
        layer.water, layer.percolation = water - overflow, seeping + overflow
        lateral += layer.lateral_flow
        total += layer.water
    hru.soil[len(hru.soil) - 1].percolation = seeping
    if any_lane(overflow > 0):
        # The bottom layer's overflow backs up. What passes the surface is lost: SWAT sends it to a pothole.
        for position in range(len(hru.soil) - 2, -1, -1):
            layer = hru.soil[position]
            taken = where(overflow > 0, minimum(overflow, layer.saturation - layer.water), 0.0)
            layer.water += taken
            total += taken
            overflow -= taken
    hru.soil_water = total
    return seeping, lateral


@process
def drain_tiles(model: Model, hru: Hru) -> Lanes:
    """Take water above field capacity, from the top down, while the water table is above the drains. Return mm."""
    excess = hru.soil_water - hru.field_capacity
    flowing = (excess > 0) & (hru.soil[1].temperature > 0) & (hru.tile_depth > 0)
    drained: Lanes = 0.0
    if any_lane(flowing):
        height = water_table_height(hru.soil_water, hru.field_capacity, hru.saturation, hru.impervious_depth)
        submerged = (height - (hru.impervious_depth - hru.tile_depth)) / height
        wanted = where(flowing, clip(submerged * excess * hru.tile_share, 0.0, model.tile_capacity), 0.0)
        for layer in hru.soil:
            taken = maximum(minimum(layer.water - layer.field_capacity, wanted - drained), 0.0)
            layer.water -= taken
            drained += taken
        hru.soil_water -= drained
    return drained
