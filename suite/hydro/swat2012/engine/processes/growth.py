"""Plant growth by heat units and intercepted light, and winter dormancy."""

from math import inf

from suite.hydro.equations.curves import s_curve
from suite.hydro.equations.growth import expanded_leaf_area, intercepted_light, radiation_use, temperature_stress
from suite.hydro.lanes import (
    Lanes,
    Mask,
    Precise,
    any_lane,
    clip,
    maximum,
    minimum,
    narrow,
    process,
    rare_process,
    sqrt,
    where,
    widen,
)
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.fertilising import fertilise_on_stress
from suite.hydro.swat2012.engine.processes.soil_options.organic_matter import Litter, add_litter
from suite.hydro.swat2012.engine.processes.uptake import take_nutrients
from suite.hydro.swat2012.engine.state import Day, Hru


@process
def precise_heat_fraction(hru: Hru) -> Precise:
    """Return the stand's heat fraction as SWAT sums it, unless something other than growth has since changed it.

    Temperatures in tenths of a degree often add up to exactly an operation's threshold. The last bit then decides
    whether it is passed, and in autumn the next warm day may be a week away.
    """
    fraction = hru.precise_heat_fraction
    changed = narrow(fraction) != hru.stand.heat_fraction
    if any_lane(changed):
        fraction = where(changed, hru.stand.heat_fraction, fraction)
    return fraction


@process
def grow(model: Model, hru: Hru, day: Day, aeration: Lanes, et: Lanes, pet: Lanes) -> None:
    """Add a day's heat units and, until maturity, its growth."""
    stand, plant = hru.stand, hru.plant
    awake = stand.growing & ~stand.dormant
    heat = day.precise_temperature - plant.base_temperature
    heat, needed = where(heat > 0, heat, 0.0), where(awake, stand.heat_units, inf)
    if model.revision.single_precision:
        hru.precise_heat_fraction = widen(stand.heat_fraction + narrow(widen(narrow(heat)) / needed))
    else:
        hru.precise_heat_fraction = precise_heat_fraction(hru) + heat / needed
    age = stand.heat_fraction = narrow(hru.precise_heat_fraction)
    withering = awake & (age > plant.senescence) & (plant.senescence > 1)
    if any_lane(withering):
        left = 1 - (age - plant.senescence) / (1.2 - plant.senescence)
        stand.leaf_area = where(withering, maximum(stand.peak_leaf_area * left, 0.0), stand.leaf_area)
    young = awake & (age <= 1)
    if not any_lane(young):
        return

    warmth = where(
        day.frost, 0.0, temperature_stress(day.mean_temperature, plant.base_temperature, plant.best_temperature)
    )
    efficiency = radiation_use(
        plant.radiation_use, plant.least_radiation_use, plant.radiation_use_decline, day.vapour_deficit
    )
    potential = maximum(efficiency * intercepted_light(day.solar, plant.extinction, stand.leaf_area), 0.0)
    stress = minimum(minimum(stand.water_stress, warmth), aeration)
    nitrogen: Lanes = 1.0
    phosphorus: Lanes = 1.0
    if any_lane(young & (stress > 0)):
        nitrogen, phosphorus = take_nutrients(model, hru, young & (stress > 0), potential)
    lacking_nitrogen = young & ~plant.legume & (nitrogen < hru.auto_fertiliser.threshold)
    if any_lane(lacking_nitrogen):
        fertilise_on_stress(model, hru, lacking_nitrogen, phosphorus)
    stress = clip(minimum(stress, minimum(nitrogen, phosphorus)), 0.0, 1.0)

    targeted = stand.target_biomass > 0.01
    if any_lane(targeted):
        potential *= where(targeted, 1 - stand.biomass / stand.target_biomass, 1.0)
        stress = where(targeted, 1.0, stress)
    biomass = stand.biomass + potential * stress
    size: Lanes = 1.0
    sapling = plant.tree & ~stand.full_grown & (plant.years_to_mature > 0)
    if any_lane(sapling):
        size = where(sapling, stand.age / plant.years_to_mature, 1.0)
        biomass = where(sapling, minimum(biomass, size * plant.greatest_tree_biomass), biomass)
    stand.biomass = where(young, maximum(biomass, 0.0), stand.biomass)
    develop_canopy(hru, young, size, stress)

    late = young & (age > 0.5) & (age < plant.senescence)
    stand.late_et += where(late, et, 0.0)
    stand.late_pet += where(late, pet, 0.0)
    if len(model.balance):
        balance, weight = model.balance[day.index], where(young, hru.basin_share, 0.0)
        balance.water_stress_days += weight * (1 - stand.water_stress)
        balance.temperature_stress_days += weight * (1 - warmth)
        balance.nitrogen_stress_days += weight * (1 - nitrogen)
        balance.phosphorus_stress_days += weight * (1 - phosphorus)


@process
def develop_canopy(hru: Hru, young: Mask, size: Lanes, stress: Lanes) -> None:
    """Set height, leaf area and the roots' share. ``size`` is a tree's age as a share of its maturity."""
    stand, plant, age = hru.stand, hru.plant, hru.stand.heat_fraction
    curve = s_curve(age, plant.leaf_shape_1, plant.leaf_shape_2)
    rising = age <= plant.senescence
    leaf_area = stand.peak_leaf_area * (1 - age) / (1 - plant.senescence)
    if any_lane(rising):
        expanded = expanded_leaf_area(
            stand.leaf_area, size * plant.greatest_leaf_area, curve - stand.leaf_curve, stress
        )
        leaf_area = where(rising, expanded, leaf_area)
        stand.peak_leaf_area = where(young & rising, expanded, stand.peak_leaf_area)
    stand.leaf_area = where(young, maximum(leaf_area, plant.least_leaf_area), stand.leaf_area)
    stand.leaf_curve = where(young, curve, stand.leaf_curve)
    stand.height = where(young, plant.greatest_height * where(plant.tree, size, sqrt(curve)), stand.height)
    root_share = plant.root_share_young + age * (plant.root_share_mature - plant.root_share_young)
    stand.root_share = where(young, root_share, stand.root_share)
    stand.last_growth_fraction = where(young, age, stand.last_growth_fraction)


@process
def follow_day_length(hru: Hru, day: Day) -> None:
    """Start dormancy on short days, and end it on long ones. Warm-season annuals and tropical stands have none."""
    stand, plant = hru.stand, hru.plant
    if any_lane(day.short_day):
        able = plant.tree | plant.perennial | (plant.cool_season_annual & (stand.heat_fraction < 0.75))
        falling = day.short_day & stand.growing & ~stand.dormant & able & ~hru.monsoon.tropical
        if any_lane(falling):
            fall_dormant(hru, falling)
    if any_lane(stand.dormant):
        waking = ~day.short_day & stand.dormant & ~hru.monsoon.tropical
        stand.heat_fraction = where(waking & plant.cool_season_annual, 0.0, stand.heat_fraction)
        stand.dormant &= ~waking


@rare_process
def fall_dormant(hru: Hru, falling: Mask) -> None:
    """Trees drop their leaves and perennials die back, and both start their heat units again."""
    stand, plant, top = hru.stand, hru.plant, hru.soil[0].pools
    tree, perennial = falling & plant.tree, falling & plant.perennial
    share = where(tree, plant.leaf_fall, where(perennial, plant.die_off, 0.0))
    litter = share * stand.biomass
    nitrogen = where(tree, litter * stand.nitrogen_share, share * stand.nitrogen)
    phosphorus = where(tree, litter * stand.phosphorus_share, share * stand.phosphorus)
    add_litter(hru, 0, Litter.LEAVES, tree, litter, nitrogen)
    add_litter(hru, 0, Litter.DIED_BACK, perennial, litter, nitrogen)
    top.residue += litter
    top.fresh_nitrogen += nitrogen
    top.fresh_phosphorus += phosphorus
    stand.biomass -= litter
    stand.nitrogen -= nitrogen
    stand.phosphorus -= phosphorus
    stand.leaf_area = where(tree | perennial, plant.least_leaf_area, stand.leaf_area)
    stand.heat_fraction = where(tree | perennial, 0.0, stand.heat_fraction)
    stand.leaf_curve = where(tree, 0.0, stand.leaf_curve)
    stand.water_stress = where(falling, 1.0, stand.water_stress)
    stand.dormant |= falling
