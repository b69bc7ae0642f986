"""What the plants of a community take from the soil, one after another."""

from suite.hydro.equations.growth import aeration_stress, fixation_share, nutrient_stress, uptake_above
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, maximum, minimum, process, rare_process, where
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.state import Day, Hru, Plant


@process
def transpire(hru: Hru, plant: Plant, demand: Lanes) -> Lanes:
    """Take a plant's water, set its stresses from too little and too much of it, and return mm."""
    waterlogging = (hru.soil_water - hru.field_capacity) / (hru.saturation - hru.field_capacity)
    waterlogged = plant.growing & (waterlogging > plant.species.aeration_threshold)
    if any_lane(waterlogged):
        stress = aeration_stress(waterlogging, plant.species.aeration_threshold)
        plant.aeration_stress = where(waterlogged, stress, 1.0)
    thirsty = plant.growing & (demand > 1e-6)
    total: Lanes = 0.0
    if any_lane(thirsty):
        root_depth = maximum(plant.growth.root_depth, 1e-3)
        per_root_depth, reached = 1 / root_depth, thirsty
        above: Lanes = 0.0
        for position, layer in enumerate(hru.soil):
            so_far = demand * uptake_above(minimum(layer.bottom * per_root_depth, 1.0), 10.0)
            wanted = so_far if position == 1 else so_far - above * (1 - hru.uptake_compensation)
            taken = where(reached, minimum(minimum(wanted, layer.water), demand - total), 0.0)
            layer.water = where(reached, maximum(layer.water - taken, 1e-6), layer.water)
            total, above = total + taken, so_far
            reached &= (root_depth > layer.bottom) & (total < demand)
            if not any_lane(reached):
                break
        hru.soil_water -= total
        plant.water_stress = where(thirsty, total / demand, 1.0)
    return total


@process
def take_nutrients(
    model: Model, hru: Hru, day: Day, plant: Plant, active: Mask, potential: Lanes, shares: tuple[Lanes, Lanes]
) -> None:
    """Take nitrogen and phosphorus for a day's potential growth [kg/ha], and set the stresses.

    SWAT+ counts what earlier plants of the community took against a plant's demand, and credits it to that plant too.

    Args:
        shares: Of its demand for each that the plant may ask for, when the soil is short.
    """
    growth, species = plant.growth, plant.species
    for_nitrogen = minimum(plant.nitrogen_demand, 4 * species.mature_nitrogen * potential)
    for_phosphorus = plant.phosphorus_demand
    for_phosphorus = where(
        for_phosphorus > 10, minimum(for_phosphorus, 4 * species.mature_phosphorus * potential), for_phosphorus
    )
    needs_nitrogen, needs_phosphorus = active & (for_nitrogen >= 1e-6), active & (for_phosphorus >= 1e-6)
    if not any_lane(needs_nitrogen | needs_phosphorus):
        return
    # Roots use the whole of the layer in which they end.
    tip = maximum(growth.root_depth, 10.1)
    reach = tip
    for position in range(len(hru.soil) - 1, -1, -1):
        reach = where(tip < hru.soil[position].bottom, hru.soil[position].bottom, reach)
    per_reach, nitrogen, phosphorus = 1 / reach, day.nitrogen_taken, day.phosphorus_taken
    nitrogen_distribution, phosphorus_distribution = model.nitrogen_distribution, model.phosphorus_distribution
    for layer in hru.soil:
        depth, reached = layer.bottom * per_reach, layer.bottom <= reach
        wanted = for_nitrogen * shares[0] * uptake_above(depth, nitrogen_distribution) - nitrogen
        taken = where(reached & needs_nitrogen, minimum(wanted, layer.nitrate), 0.0)
        layer.nitrate -= taken
        nitrogen += taken
        wanted = for_phosphorus * shares[1] * uptake_above(depth, phosphorus_distribution) - phosphorus
        taken = where(reached & needs_phosphorus, minimum(wanted, layer.labile_phosphorus), 0.0)
        layer.labile_phosphorus -= taken
        phosphorus += taken
    nitrogen, phosphorus = maximum(nitrogen, 0.0), maximum(phosphorus, 0.0)

    is_legume = species.fixation > 1e-6
    if any_lane(is_legume):
        fixed = _fix_nitrogen(model, hru, plant, maximum(for_nitrogen - nitrogen, 0.0))
        day.nitrogen_fixed = where(needs_nitrogen & is_legume, fixed, day.nitrogen_fixed)
    nitrogen += where(needs_nitrogen, day.nitrogen_fixed, 0.0)
    day.nitrogen_taken, day.phosphorus_taken = nitrogen, phosphorus
    optimum = growth.whole.nitrogen + plant.nitrogen_demand
    growth.whole.nitrogen += where(needs_nitrogen, nitrogen, 0.0)
    supplied = where(for_nitrogen > 1e-5, nitrogen / for_nitrogen, 1.0)
    stress = clip(nutrient_stress(growth.whole.nitrogen, optimum), supplied, 1.0)
    plant.nitrogen_stress = where(needs_nitrogen & ~is_legume, stress, 1.0)

    growth.whole.phosphorus += where(needs_phosphorus, phosphorus, 0.0)
    in_shoot = growth.shoot.phosphorus + phosphorus * (1 - growth.root_share)
    stress = nutrient_stress(in_shoot, growth.shoot.phosphorus + plant.phosphorus_demand / 1.5)
    plant.phosphorus_stress = where(needs_phosphorus, stress, 1.0)


@rare_process
def _fix_nitrogen(model: Model, hru: Hru, plant: Plant, unmet: Lanes) -> Lanes:
    nitrate: Lanes = 0.0
    for layer in hru.soil:
        nitrate += layer.nitrate
    # Nitrate above 100 kg/ha hinders fixation just as dry soil does.
    wetness = minimum(hru.soil_water / hru.field_capacity, 0.85 * clip(1.5 - 0.005 * nitrate, 0.0, 1.0))
    limited = minimum(fixation_share(plant.growth.heat, wetness, nitrate) * unmet, 6.0)
    fixed = plant.species.fixation * limited + (1 - plant.species.fixation) * unmet
    return minimum(minimum(fixed, unmet), model.greatest_fixation)
