"""Evaporation from canopy, snow, standing water and soil."""

from suite.hydro.equations.evaporation import layer_evaporation, transpiration_demand
from suite.hydro.lanes import Lanes, clip, maximum, minimum, process, where
from suite.hydro.swatplus.engine.state import Day, Hru


@process
def evaporate(hru: Hru, day: Day, bare_share: Lanes) -> tuple[Lanes, Lanes]:
    """Return the evaporation, and what the plants would transpire [mm]."""
    from_canopy = minimum(hru.canopy_water, day.pet)
    hru.canopy_water -= from_canopy
    pet = where(day.pet - from_canopy > 1e-6, day.pet - from_canopy, 0.0)
    plants = transpiration_demand(pet, hru.leaf_area)
    ground = pet * where(hru.snow >= 0.5, 0.5, bare_share)
    ground = minimum(ground, ground * pet / (ground + plants + 1e-10))
    # The two demands are cut only if they exceed the PET that there was before the canopy dried.
    over = ground + plants > day.pet
    cut = where(over, day.pet - plants, ground)
    squeezed = over & (cut + plants > pet)
    cut = where(squeezed, pet * cut / (cut + plants), cut)
    cut_plants = where(squeezed, pet * plants / (cut + plants), plants)
    if hru.is_wetland:
        pool = hru.wetland.pool
        flooded = pool.volume > 0
        cut = where(flooded, pool.evaporation_factor * maximum(1 - hru.leaf_area / 4, 0.0) * pet, cut)
        cut_plants = where(flooded, plants, cut_plants)

    sublimated = where(day.temperature > 0, minimum(hru.snow, cut), 0.0)
    hru.snow -= sublimated
    demand = cut - sublimated
    if hru.is_wetland:
        demand -= _evaporate_pool(hru, demand, pet)
    left = demand - _evaporate_soil(hru, demand)
    if len(hru.run_on):  # SWAT+ counts the lateral inflow here, and not at all if the canopy took the whole PET
        total: Lanes = 0.0
        for layer in hru.soil:
            total += layer.water
        hru.soil_water = where(pet > 0, total, hru.soil_water)
    return from_canopy + maximum(cut - left, 0.0), cut_plants


@process
def _evaporate_pool(hru: Hru, demand: Lanes, pet: Lanes) -> Lanes:
    pool, cubic_metres_a_mm = hru.wetland.pool, 10 * hru.hectares
    evaporating, depth = (pool.volume > 0) & (pet > 0), pool.volume / cubic_metres_a_mm
    taken = where(evaporating, minimum(depth, demand), 0.0)
    pool.volume = where(evaporating, (depth - taken) * cubic_metres_a_mm, pool.volume)
    hru.wetland.evaporation = where(evaporating, taken, hru.wetland.evaporation)
    return taken


@process
def _evaporate_soil(hru: Hru, demand: Lanes) -> Lanes:
    left = demand
    for position in range(hru.evaporating_layers):
        layer = hru.soil[position]
        wanted = layer_evaporation(
            demand * layer.evaporation_share, layer.water, layer.water * layer.per_field_capacity
        )
        taken = clip(wanted, 0.0, left)
        layer.water = maximum(layer.water - taken, 1e-6)
        left -= taken
        if position == 1:  # nitrate rises with the water
            risen = 0.05 * layer.nitrate * where(layer.water > 1e-3, minimum(taken / layer.water, 1.0), 0.0)
            layer.nitrate -= risen
            hru.soil[0].nitrate += risen
    hru.soil_water -= demand - left
    return demand - left
