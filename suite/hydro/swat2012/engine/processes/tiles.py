"""Tile drains, and the perched water table that feeds them. Heights count from the impervious layer."""

from suite.hydro.equations.soil_water import (
    depression_storage,
    hooghoudt_flow,
    kirkham_flow,
    tile_drainage,
    water_table_height,
)
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, exp, maximum, minimum, process, rare_process, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.state import Hru


@rare_process
def connect_drains(hru: Hru) -> None:
    """Derive what follows from the drains' depth and times. A drain below the soil takes water but delivers none."""
    depth, drains = hru.tile_depth, hru.drains
    within_soil = (depth > 0) & (depth < hru.soil[len(hru.soil) - 1].bottom)
    hru.tile_share = 1 - exp(-24 / drains.hours)
    hru.tile_response = where(within_soil & (drains.lag_hours > 0.01), 1 - exp(-24 / drains.lag_hours), 0.0)
    hru.phosphorus_past_tiles = where(within_soil, 1 - drains.phosphorus_bypass, 1.0)
    for layer in hru.soil:
        layer.holds_tile = (depth > 0) & (depth >= layer.top) & (depth < layer.bottom)


@rare_process
def track_water_table(hru: Hru, thawed: Mask) -> Lanes:
    """Move the water table with each layer's change since it last moved (IWTDN 1). Return its height."""
    depth = hru.drains.water_table_depth
    for layer in hru.soil:
        depth = clip(
            depth + (layer.tracked_surplus - layer.surplus) * layer.water_table_rise, 0.0, hru.impervious_depth
        )
        layer.tracked_surplus = where(thawed, layer.surplus, layer.tracked_surplus)
    hru.drains.water_table_depth = where(thawed, depth, hru.drains.water_table_depth)
    return hru.impervious_depth - depth


@rare_process
def track_water_table_by_total(hru: Hru, thawed: Mask) -> Lanes:
    """Move it with the whole soil's change, by the layer that it is in. Below the soil, it counts as at the surface."""
    depth = hru.drains.water_table_depth
    moving = thawed & (depth < hru.soil[len(hru.soil) - 1].bottom)
    lost = rise = 0 * depth
    for position, layer in enumerate(hru.soil):
        lost += layer.tracked_surplus - layer.surplus
        rise = where((depth >= layer.top) | (position == 0), layer.water_table_rise, rise)
        layer.tracked_surplus = where(moving, layer.surplus, layer.tracked_surplus)
    hru.drains.water_table_depth = where(moving, minimum(depth + lost * rise, hru.impervious_depth), depth)
    return hru.impervious_depth - where(moving, hru.drains.water_table_depth, 0.0)


@rare_process
def flow_by_spacing(model: Model, hru: Hru, table_depth: Lanes, running_off: Mask) -> Lanes:
    """Return the drains' flow [mm] by Hooghoudt's equation, or by Kirkham's from a flooded field (ITDRN 1)."""
    drains = hru.drains
    saturated = transmissivity = whole = 0 * table_depth
    for layer in hru.soil:
        thickness = clip(layer.bottom - table_depth, 0.0, layer.bottom - layer.top)
        saturated += thickness
        transmissivity += thickness * layer.conductivity
        whole += (layer.bottom - layer.top) * layer.conductivity
    mean = where(saturated > 0.001, transmissivity / saturated, whole / hru.soil[len(hru.soil) - 1].bottom)
    conductivity, ponded = mean * drains.conductivity_factor, drains.depression_storage
    if model.storage_from_roughness:
        ponded = depression_storage(drains.roughness, hru.hillslope.slope)
    standing = where(running_off, ponded, 0.0)
    flow = where(
        (standing > 0.2 * ponded) & (table_depth < 5),
        kirkham_flow(conductivity, hru.tile_depth + standing, drains.kirkham_factor, drains.spacing),
        hooghoudt_flow(conductivity, hru.tile_depth - table_depth, drains.equivalent_depth, drains.spacing),
    )
    return minimum(flow, drains.capacity)


@process
def drain_tiles(model: Model, hru: Hru, runoff: Lanes) -> Lanes:
    """Take water above field capacity, from the top down, while the water table is above the drains. Return mm."""
    excess, thawed = hru.soil_water - hru.field_capacity, hru.soil[1].temperature > 0
    flowing = thawed & (hru.tile_depth > 0) & ((excess > 0) | model.drains_by_spacing)
    drained: Lanes = 0.0
    if any_lane(flowing) or model.tracks_water_table:
        if model.tracks_water_table and model.revision.water_table_has_first_formula:
            height = track_water_table_by_total(hru, thawed)
        elif model.tracks_water_table:
            height = track_water_table(hru, thawed)
        else:
            height = water_table_height(hru.soil_water, hru.field_capacity, 0.5 * hru.saturation, hru.impervious_depth)
            height = where(excess > 0, height, hru.impervious_depth)  # so SWAT has it
        drain_height = hru.impervious_depth - hru.tile_depth
        if model.drains_by_spacing:
            flow = flow_by_spacing(model, hru, hru.impervious_depth - height, runoff > 0)
        else:
            flow = minimum(tile_drainage(excess, height, drain_height, hru.tile_share), model.tile_capacity)
        wanted = where(flowing & (height > drain_height), maximum(flow, 0.0), 0.0)
        for layer in hru.soil:
            taken = maximum(minimum(layer.surplus, wanted - drained), 0.0)
            layer.surplus -= taken
            drained += taken
        hru.soil_water -= drained
    return drained
