"""The day of a plant community: water, dormancy, biomass, roots, leaves and seed."""

from suite.hydro.equations.curves import cosine, s_curve
from suite.hydro.equations.growth import expanded_leaf_area, intercepted_light, optimal_nutrient_share, radiation_use
from suite.hydro.lanes import (
    Lanes,
    Mask,
    any_lane,
    clip,
    exp,
    maximum,
    minimum,
    power,
    process,
    rare_process,
    spread,
    sqrt,
    where,
)
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.processes.organs import drop_leaves, partition, partition_afresh, shed_seed, shed_stem
from suite.hydro.swatplus.engine.processes.uptake import take_nutrients, transpire
from suite.hydro.swatplus.engine.state import Day, Hru, Plant

NO_STRESSES, NO_NUTRIENT_STRESSES = 1, 2


@process
def grow_community(model: Model, hru: Hru, day: Day, demand: Lanes) -> None:
    """Share the demand for transpiration [mm] by leaf area, and then grow each plant."""
    leaf_area: Lanes = 0.0
    shoot_mass: Lanes = 0.0
    height: Lanes = 0.0
    for plant in hru.plants:
        leaf_area += plant.growth.leaf_area
        shoot_mass += plant.growth.shoot.mass
        height = maximum(height, plant.growth.height)
    hru.leaf_area, hru.shoot_mass, hru.height = leaf_area, shoot_mass, height
    demand = where(leaf_area > 1e-6, demand / leaf_area, 0.0)
    transpiration: Lanes = 0.0
    nitrogen_demand: Lanes = 0.0
    phosphorus_demand: Lanes = 0.0
    for plant in hru.plants:
        plant.water_stress = plant.aeration_stress = plant.nitrogen_stress = plant.phosphorus_stress = 1.0
        plant.nitrogen_demand = plant.phosphorus_demand = 0.0
        if any_lane(plant.growing):
            transpiration += transpire(hru, plant, demand * plant.growth.leaf_area)
            if any_lane(plant.growing & ~plant.dormant):
                _develop(plant, day, plant.growing & ~plant.dormant)
                nitrogen_demand += plant.nitrogen_demand
                phosphorus_demand += plant.phosphorus_demand
    day.transpiration = transpiration
    day.nitrogen_taken = day.phosphorus_taken = day.nitrogen_fixed = 0.0
    nitrate: Lanes = 0.0
    phosphorus: Lanes = 0.0
    for layer in hru.soil:
        nitrate, phosphorus = nitrate + layer.nitrate, phosphorus + layer.labile_phosphorus
    for plant in hru.plants:
        lit = plant.growing & ~plant.dormant
        if plant.species.follows_day_length:
            _follow_day_length(model, hru, day, plant)
        active = plant.growing & ~plant.dormant
        gain: Lanes = 0.0
        if any_lane(active):
            immature = active & (plant.growth.heat <= 1)
            if any_lane(immature):
                shares = (
                    where(nitrogen_demand > nitrate, plant.nitrogen_demand / nitrogen_demand, 1.0),
                    where(phosphorus_demand > phosphorus, plant.phosphorus_demand / phosphorus_demand, 1.0),
                )
                gain = _gain_biomass(model, hru, day, plant, immature, lit, shares)
            grow_roots(hru, plant, active)
            _grow_leaves(hru, plant, active)
            _shed_leaves(model, hru, day, plant, active)
            fill_seed(plant, active, transpiration, day.pet)
            if model.behaviour.older_plants:
                plant.growth.whole.mass += gain
                partition_afresh(model, plant, active, plant.potential_leaf_area)
            else:
                partition(plant, active, gain)
        model.carried.biomass_gain = gain


@process
def _develop(plant: Plant, day: Day, active: Mask) -> None:
    """Add the day's heat units, and find what the plant lacks of its optimal nitrogen and phosphorus."""
    growth, species = plant.growth, plant.species
    warmth = where(active, maximum(day.temperature - species.base_temperature, 0.0), 0.0)
    growth.heat += warmth * plant.per_season_heat
    plant.lifetime_heat += warmth * plant.per_lifetime_heat
    if species.is_perennial:
        nitrogen, phosphorus = plant.aged_nitrogen_share, plant.aged_phosphorus_share
    else:
        nitrogen, phosphorus = optimal_shares(plant, growth.heat)
    growth.nitrogen_share = where(active, nitrogen, growth.nitrogen_share)
    growth.phosphorus_share = where(active, phosphorus, growth.phosphorus_share)
    plant.nitrogen_demand = where(active, maximum(nitrogen * growth.whole.mass - growth.whole.nitrogen, 0.0), 0.0)
    lacking = maximum(phosphorus * growth.shoot.mass - growth.shoot.phosphorus, 0.0)
    plant.phosphorus_demand = where(active, 1.5 * lacking, 0.0)


@process
def optimal_shares(plant: Plant, maturity: Lanes) -> tuple[Lanes, Lanes]:
    """Return the nitrogen and phosphorus [kg/kg] that a plant should hold."""
    kind = plant.species
    return (
        optimal_nutrient_share(
            maturity, kind.young_nitrogen, kind.mature_nitrogen, kind.nitrogen_shape_1, kind.nitrogen_shape_2
        ),
        optimal_nutrient_share(
            maturity, kind.young_phosphorus, kind.mature_phosphorus, kind.phosphorus_shape_1, kind.phosphorus_shape_2
        ),
    )


@process
def _follow_day_length(model: Model, hru: Hru, day: Day, plant: Plant) -> None:
    growth, species = plant.growth, plant.species
    subject = plant.growing | model.behaviour.older_plants  # which follow the season even when not in the ground
    if hru.station.short_day[day.date.day_of_year - 1] > 0:
        falling_asleep = subject & ~plant.dormant
        if species.is_perennial and model.behaviour.older_plants:
            if any_lane(falling_asleep):
                _sleep_in_leaf(hru, plant, falling_asleep)
            return
        if species.is_perennial and any_lane(falling_asleep):
            shed_seed(hru, plant, plant.litter, falling_asleep)
            growth.leaf_area = where(falling_asleep, 0.0, growth.leaf_area)
            growth.heat = where(falling_asleep, 0.0, growth.heat)
        elif species.overwinters:
            falling_asleep &= growth.heat < 0.75
        else:
            return
        plant.dormant |= falling_asleep
        plant.water_stress = where(falling_asleep, 1.0, plant.water_stress)
    elif (species.is_perennial or species.overwinters) and any_lane(subject & plant.dormant):
        waking = subject & plant.dormant
        plant.dormant &= ~waking
        growth.heat = where(waking, 0.0, growth.heat)
        growth.days_shedding = where(waking, 0.0, growth.days_shedding)


@rare_process
def _sleep_in_leaf(hru: Hru, plant: Plant, chosen: Mask) -> None:
    """Go dormant as release 61.0.1 does: lose the seed and some stem, and keep the least leaf area."""
    growth, litter = plant.growth, hru.plants[0].litter
    plant.dormant |= chosen
    shed_stem(hru, plant, litter, where(chosen, plant.species.die_off, 0.0))
    drop_leaves(hru, plant, litter, _share_lost(growth.leaf_area, plant.species.least_leaf_area, chosen, 0.001), 1.0)
    growth.leaf_area = where(chosen, plant.species.least_leaf_area, growth.leaf_area)
    shed_seed(hru, plant, litter, chosen)


@process
def _share_lost(before: Lanes, after: Lanes, chosen: Mask, least: float) -> Lanes:
    return where(chosen & (before > least), clip((before - after) / before, 0.0, 1.0), 0.0)


@process
def _gain_biomass(
    model: Model, hru: Hru, day: Day, plant: Plant, immature: Mask, lit: Mask, shares: tuple[Lanes, Lanes]
) -> Lanes:
    """Return kg/ha. A plant gets no light on the day on which it wakes."""
    species = plant.species
    best = species.radiation_use
    if model.co2_varies:
        best = 100 * s_curve(spread(day.date.co2), species.co2_shape_1, species.co2_shape_2)
    efficiency = radiation_use(best, species.least_radiation_use, species.radiation_use_decline, day.vapour_deficit)
    light = intercepted_light(day.solar, species.extinction, plant.growth.leaf_area)
    potential = where(immature & lit, maximum(efficiency * light, 0.0), 0.0)
    take_nutrients(model, hru, day, plant, immature, potential, shares)
    if model.ignored_stresses in (NO_STRESSES, NO_NUTRIENT_STRESSES):
        plant.nitrogen_stress = plant.phosphorus_stress = 1.0
    if model.ignored_stresses == NO_STRESSES:
        plant.water_stress = where(immature, 1.0, plant.water_stress)
        return potential
    # A sine that SWAT+ does not cut off, so that it rises again far below the base temperature.
    warmth = cosine(1.5707 * (day.temperature - species.base_temperature) * species.per_temperature_range - 1.5707963)
    nutrients = minimum(plant.nitrogen_stress, plant.phosphorus_stress)
    water = minimum(plant.water_stress, plant.aeration_stress)
    return where(immature, potential * clip(minimum(warmth, minimum(water, nutrients)), 0.0, 1.0), 0.0)


@process
def grow_roots(hru: Hru, plant: Plant, active: Mask) -> None:
    growth, species = plant.growth, plant.species
    depth = 2.5 * species.root_depth * (growth.heat if species.is_annual else plant.lifetime_heat)
    growth.root_depth = where(active, maximum(minimum(depth, hru.root_zone), 25.4), growth.root_depth)
    if species.is_perennial:
        share = plant.aged_root_share
    else:
        share = species.young_root_share
        share += (species.mature_root_share - share) * minimum(growth.heat, 1.0)
    growth.root_share = where(active, share, growth.root_share)


@process
def _grow_leaves(hru: Hru, plant: Plant, active: Mask) -> None:
    growth, species = plant.growth, plant.species
    curve = s_curve(growth.heat, species.leaf_shape_1, species.leaf_shape_2)
    rise = maximum(curve - growth.leaf_curve, 0.0)
    growth.leaf_curve = where(active, curve, growth.leaf_curve)
    expanding = active & (growth.heat < species.decline_start)
    if not any_lane(expanding):
        return
    if species.is_perennial:
        curve = s_curve(plant.lifetime_heat, species.leaf_shape_1, species.leaf_shape_2)
    growth.height = where(expanding, species.height * sqrt(curve), growth.height)
    if len(hru.plants) > 1:  # the taller plants get more of the growth
        heights: Lanes = 0.0
        for other in hru.plants:
            heights += other.growth.height
        competing = minimum(growth.leaf_area, plant.greatest_leaf_area) * heights > 1e-6
        rise = where(competing, rise * growth.height / heights, rise)
    leaf_area = expanded_leaf_area(growth.leaf_area, plant.greatest_leaf_area, rise, plant.water_stress)
    growth.leaf_area = where(expanding, leaf_area, growth.leaf_area)
    growth.peak_leaf_area = where(expanding, leaf_area, growth.peak_leaf_area)
    growth.peak_heat = where(expanding, growth.heat, growth.peak_heat)


@process
def _shed_leaves(model: Model, hru: Hru, day: Day, plant: Plant, active: Mask) -> None:
    growth, species = plant.growth, plant.species
    declining = active & (growth.heat > species.decline_start)
    if species.is_annual:
        declining &= growth.heat < 1
        if any_lane(declining):
            left = power((1 - growth.heat) / (1 - growth.peak_heat), species.decline_exponent)
            growth.leaf_area = where(declining, growth.peak_leaf_area * left, growth.leaf_area)
    elif species.is_perennial and species.follows_day_length:  # over 15 days
        declining &= growth.days_shedding < 15
        growth.days_shedding += where(declining, 1.0, 0.0)
        above_least = maximum((growth.peak_leaf_area - species.least_leaf_area) * (1 - growth.days_shedding / 15), 0.0)
        leaf_area = species.least_leaf_area + above_least
        if model.behaviour.older_plants and any_lane(declining):
            drop_leaves(hru, plant, plant.litter, _share_lost(growth.leaf_area, leaf_area, declining, 0.05), 1.0)
        growth.leaf_area = where(declining, leaf_area, growth.leaf_area)
    elif species.is_perennial and species.follows_rain:  # all year, and faster in a dry month
        rain_to_pet, life = hru.station.rain_to_pet[day.index], species.wet_leaf_life
        if rain_to_pet < 0.5:
            drought = exp(spread(10 * rain_to_pet - 6))
            life = minimum(species.dry_leaf_life + drought * (life - species.dry_leaf_life), life)
        turnover = where(active, 1 / (30 * maximum(life, species.dry_leaf_life)), 0.0)
        if model.behaviour.older_plants:
            growth.leaf_area -= turnover
            drop_leaves(hru, plant, plant.litter, turnover, 1.0)
        else:
            thinned = maximum(growth.leaf_area - turnover, species.least_leaf_area)
            growth.leaf_area = where(active, thinned, growth.leaf_area)
            hru.shoot_mass -= drop_leaves(hru, plant, plant.litter, turnover, 0.68)


@process
def fill_seed(plant: Plant, active: Mask, transpiration: Lanes, pet: Lanes) -> None:
    """Raise the seed's share of the biomass through the second half of the season, by less in a drought."""
    growth, greatest = plant.growth, plant.species.harvest_index
    filling = active & (growth.heat > 0.5)
    curve: Lanes = 0.0
    if any_lane(filling):
        growth.late_transpiration += where(filling, transpiration, 0.0)
        growth.late_pet += where(filling, pet, 0.0)
        curve = plant.harvest_index * s_curve(100 * growth.heat, 11.1, 0.1)
        watered = s_curve(100 * growth.late_transpiration / growth.late_pet, 6.13, 0.0883)
        curve = where(growth.late_pet > 1e-6, minimum(0.5 * curve * (1 + watered), greatest), curve)
        share = maximum(minimum(growth.seed_share + curve - growth.seed_curve, greatest), 0.0)
        growth.seed_share = where(filling, share, growth.seed_share)
    growth.seed_curve = where(filling, curve, where(active, 0.0, growth.seed_curve))
