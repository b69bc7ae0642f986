"""Actual evaporation from the canopy, snow and soil, and the plants' demand."""

from suite.hydro.equations.evaporation import (
    canopy_resistance,
    layer_evaporation,
    share_demand,
    stomatal_opening,
    transpiration_demand,
    wind_conductance,
)
from suite.hydro.lanes import Lanes, any_lane, maximum, minimum, process, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.atmosphere import PENMAN_MONTEITH, canopy_demand
from suite.hydro.swat2012.engine.processes.snow import sublimate
from suite.hydro.swat2012.engine.processes.soil_water import water, wetness
from suite.hydro.swat2012.engine.state import Day, Hru, Subbasin


@process
def potential_transpiration(subbasin: Subbasin, hru: Hru, day: Day, albedo: Lanes) -> Lanes:
    """Apply Penman-Monteith to the HRU's own canopy."""
    stand, plant = hru.stand, hru.plant
    if any_lane(stand.height != stand.rough_height):
        stand.rough_height, stand.wind_conductance = stand.height, wind_conductance(stand.height)
    stomata = plant.stomatal_conductance * stomatal_opening(day.vapour_deficit, plant.conductance_decline)
    resistance = canopy_resistance(stomata, stand.leaf_area, subbasin.co2)
    demand = canopy_demand(day, albedo, day.weather.wind * stand.wind_conductance, resistance)
    return where(stand.growing & (stomata > 1e-6), demand, 0.0)


@process
def evaporate(model: Model, subbasin: Subbasin, hru: Hru, day: Day, albedo: Lanes) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return PET, canopy evaporation, soil evaporation with sublimation, and the plants' demand, all in mm."""
    pet = where(hru.snow > 0.5, day.pet_over_snow, day.pet)
    canopy = minimum(hru.canopy_water, pet)
    hru.canopy_water -= canopy
    left = pet - canopy
    if model.pet_method != PENMAN_MONTEITH:
        plant = transpiration_demand(left, hru.stand.leaf_area)
    elif any_lane(hru.stand.growing):
        plant = minimum(potential_transpiration(subbasin, hru, day, albedo), pet)
    else:
        plant = 0.0
    demand, plant = share_demand(left, left * where(hru.snow >= 0.5, 0.5, hru.bare_share), plant)

    from_soil = demand
    if any_lane(hru.snow > 0) or day.index == 0:
        from_soil = demand - sublimate(subbasin, hru, day, demand)
    unmet, total = from_soil, hru.field_capacity + hru.clogged_capacity
    for position, layer in enumerate(hru.soil):
        if position < 2 or any_lane(layer.evaporation_share > 0):
            lost = minimum(layer_evaporation(from_soil * layer.evaporation_share, water(layer), wetness(layer)), unmet)
            unmet -= lost
            layer.surplus -= lost
            if position == 1:  # rising water carries nitrate into the top layer
                lifted = layer.pools.nitrate * minimum(0.1 * lost / (maximum(water(layer), 0.0) + 1e-6), 1.0)
                layer.pools.nitrate -= lifted
                hru.soil[0].pools.nitrate += lifted
        total += layer.surplus
    hru.soil_water = total
    return pet, canopy, demand - unmet, plant
