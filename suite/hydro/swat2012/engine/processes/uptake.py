"""What roots take from the soil: water, nitrogen and phosphorus. A stress factor of 1 means no stress."""

from suite.hydro.equations.growth import (
    aeration_stress,
    dry_soil_factor,
    fixation_share,
    nutrient_stress,
    optimal_nutrient_share,
    uptake_above,
)
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, maximum, minimum, process, spread, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.soil_options.septic import refill_beyond_uptake
from suite.hydro.swat2012.engine.processes.soil_water import water, wetness
from suite.hydro.swat2012.engine.state import Hru


@process
def deepen_roots(model: Model, hru: Hru) -> None:
    """Set the root depth, and spread the demand over the layers that the roots reach."""
    stand = hru.stand
    limit = hru.rooting_limit
    if not model.revision.planting_sets_root_limit:
        limit = minimum(limit, hru.plant.greatest_root_depth)
    limit = maximum(limit, 0.01)  # none means the top layer
    depth = where(hru.plant.annual, maximum(limit * minimum(2.5 * stand.heat_fraction, 1.0), 10.0), limit)
    depth = where(stand.growing, depth, stand.root_depth)
    moved = depth != stand.root_depth
    if any_lane(moved):
        stand.root_depth = depth
        for layer in hru.soil:
            reach = where(layer.top < depth, minimum(layer.bottom / depth, 1.0), 0.0)
            layer.water_uptake_above = uptake_above(reach, spread(10.0))
            layer.nitrogen_uptake_above = uptake_above(reach, model.nitrogen_distribution)
            layer.phosphorus_uptake_above = uptake_above(reach, model.phosphorus_distribution)


@process
def transpire(model: Model, hru: Hru, demand: Lanes) -> tuple[Lanes, Lanes]:
    """Take water from the root zone and set the water stress. Return the transpiration [mm] and aeration stress."""
    stand = hru.stand
    transpiring = stand.growing & (demand > 0.01)
    taken: Lanes = 0.0
    aeration: Lanes = 1.0
    if any_lane(transpiring):
        surplus, drainable = hru.soil_water - hru.field_capacity, hru.saturation - hru.field_capacity
        waterlogged = transpiring & (surplus > 0.85 * drainable)
        if any_lane(waterlogged):
            aeration = where(waterlogged, aeration_stress(surplus / drainable, 0.85), 1.0)
        asked_above: Lanes = 0.0
        for layer in hru.soil:
            rooted = transpiring & (layer.water_uptake_above > 0)
            asked = demand * layer.water_uptake_above
            wanted = asked - asked_above + (asked_above - taken) * hru.uptake_compensation
            dry = wetness(layer) < 0.25
            if any_lane(dry) and not model.revision.dry_soil_gives_full_uptake:
                wanted *= where(dry, dry_soil_factor(wetness(layer)), 1.0)
            given = where(rooted, minimum(wanted, water(layer)), 0.0)
            layer.surplus -= given
            taken += given
            asked_above = asked
        hru.soil_water -= taken
    # SWAT leaves a trace of water in a dry soil, so plants there still take up nutrients, and grow enough to be grazed.
    met = maximum(taken, 2e-6) / demand
    stand.water_stress = where(transpiring, met, where(stand.growing, 1.0, stand.water_stress))
    return taken, aeration


@process
def take_nutrients(model: Model, hru: Hru, feeding: Mask, potential_growth: Lanes) -> tuple[Lanes, Lanes]:
    """Bring the plants towards their optimal content. Return the nitrogen and the phosphorus stress."""
    stand, plant, age = hru.stand, hru.plant, hru.stand.heat_fraction
    share = optimal_nutrient_share(
        age, plant.nitrogen_young, plant.nitrogen_mature, plant.nitrogen_shape_1, plant.nitrogen_shape_2
    )
    stand.nitrogen_share = where(feeding, share, stand.nitrogen_share)
    share = optimal_nutrient_share(
        age, plant.phosphorus_young, plant.phosphorus_mature, plant.phosphorus_shape_1, plant.phosphorus_shape_2
    )
    stand.phosphorus_share = where(feeding, share, stand.phosphorus_share)

    best_nitrogen, best_phosphorus = stand.nitrogen_share * stand.biomass, stand.phosphorus_share * stand.biomass
    nitrogen_need = minimum(best_nitrogen - stand.nitrogen, 4 * plant.nitrogen_mature * potential_growth)
    nitrogen_need = where(feeding & (nitrogen_need >= 1e-6), nitrogen_need, 0.0)
    phosphorus_need = 1.5 * (best_phosphorus - stand.phosphorus)  # half as much again, as luxury uptake
    phosphorus_need = where(feeding & (phosphorus_need >= 1e-6), phosphorus_need, 0.0)

    if len(hru.septic):
        refill_beyond_uptake(hru, nitrogen_need, phosphorus_need)
    nitrogen: Lanes = 0.0
    phosphorus: Lanes = 0.0
    soil_nitrate: Lanes = 0.0
    for layer in hru.soil:
        pools = layer.pools
        given = clip(nitrogen_need * layer.nitrogen_uptake_above - nitrogen, 0.0, pools.nitrate)
        pools.nitrate -= given
        nitrogen += given
        soil_nitrate += pools.nitrate
        given = clip(phosphorus_need * layer.phosphorus_uptake_above - phosphorus, 0.0, pools.solution_phosphorus)
        pools.solution_phosphorus -= given
        phosphorus += given
    if len(hru.septic):
        nitrogen, phosphorus = maximum(nitrogen, 0.0), maximum(phosphorus, 0.0)
    if any_lane(plant.legume):
        unmet = where(plant.legume, maximum(nitrogen_need - nitrogen, 0.0), 0.0)
        fixed = minimum(unmet * fixation_share(age, hru.soil_water / hru.field_capacity, soil_nitrate), 6.0)
        nitrogen += minimum(minimum(unmet + model.fixation_weight * (fixed - unmet), unmet), model.greatest_fixation)
    stand.nitrogen += nitrogen
    stand.phosphorus += phosphorus

    # A plant whose daily demand is met is not stressed, however low its content.
    short = (nitrogen_need > 1e-5) & (nitrogen < nitrogen_need) & ~plant.legume
    met = maximum(nutrient_stress(stand.nitrogen, where(short, best_nitrogen, 0.0)), nitrogen / nitrogen_need)
    return where(short, met, 1.0), nutrient_stress(stand.phosphorus, where(phosphorus_need > 0, best_phosphorus, 0.0))
