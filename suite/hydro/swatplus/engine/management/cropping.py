"""Sowing, harvest, grazing and fire, in the lanes that a mask chooses."""

from suite.hydro.equations.curves import s_curve
from suite.hydro.lanes import (
    Lanes,
    Mask,
    any_lane,
    ceil,
    maximum,
    minimum,
    power,
    rare_process,
    spread,
    sqrt,
    where,
)
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.processes.growth import fill_seed, grow_roots, optimal_shares
from suite.hydro.swatplus.engine.processes.nutrients import total_litter
from suite.hydro.swatplus.engine.processes.organs import (
    ROOT_CARBON,
    add_residue,
    clear,
    cut_shoot,
    fell,
    litter_of,
    partition_afresh,
    remove_seed,
    remove_share,
    shoot_carbon,
    shrink,
    take_away,
)
from suite.hydro.swatplus.engine.processes.runoff import set_curve_number
from suite.hydro.swatplus.engine.rules import Harvest, Operation
from suite.hydro.swatplus.engine.state import Hru, Plant


@rare_process
def set_age(plant: Plant, age: Lanes) -> None:
    """Set a plant's age [years], and what follows from it. Call it too when the potential leaf area has changed."""
    species = plant.species
    plant.age, plant.greatest_leaf_area = age, plant.potential_leaf_area
    if species.is_perennial:
        maturity = age / species.years_to_maturity
        plant.greatest_leaf_area *= where(maturity == 1, 1.0, minimum(power(maturity, species.leaf_age_exponent), 1.0))
        plant.aged_nitrogen_share, plant.aged_phosphorus_share = optimal_shares(plant, maturity)
        young = species.young_root_share
        plant.aged_root_share = young + (species.mature_root_share - young) * minimum(5 * maturity, 1.0)


@rare_process
def _whole_years(plant: Plant, maturity: float) -> Lanes:
    return maximum(-ceil(-maturity * plant.species.years_to_maturity), 1.0)


@rare_process
def _establish(model: Model, hru: Hru, plant: Plant, chosen: Mask, potential_leaf_area: Lanes) -> None:
    grow_roots(hru, plant, chosen)
    fill_seed(plant, chosen, spread(0.0), spread(0.0))
    partition_afresh(model, plant, chosen, potential_leaf_area)


@rare_process
def start_plant(model: Model, hru: Hru, plant: Plant) -> None:
    """Complete what plant.ini gives."""
    growth, species = plant.growth, plant.species
    maturity = spread(plant.first_maturity) if species.is_perennial else growth.heat
    growth.leaf_curve = s_curve(maturity, species.leaf_shape_1, species.leaf_shape_2)
    growth.height = species.height * (maturity if species.is_perennial else sqrt(growth.leaf_curve))
    growth.nitrogen_share, growth.phosphorus_share = optimal_shares(plant, maturity)
    growth.whole.nitrogen = growth.nitrogen_share * growth.whole.mass
    growth.whole.phosphorus = growth.phosphorus_share * growth.whole.mass
    plant.water_stress = plant.nitrogen_stress = plant.phosphorus_stress = 1.0
    set_age(plant, _whole_years(plant, plant.first_maturity))
    _establish(model, hru, plant, plant.growing, species.leaf_area)


@rare_process
def sow(model: Model, hru: Hru, plant: Plant, operation: Operation, chosen: Mask) -> None:
    growth, species = plant.growth, plant.species
    plant.growing |= chosen
    plant.dormant &= ~chosen
    if operation.is_scheduled:  # a table sows without clearing what was there
        share = where(chosen, 1.0, 0.0)
        remove_share(growth, share)
        kept = 1 - share
        growth.heat *= kept
        growth.late_transpiration *= kept
        growth.late_pet *= kept
        growth.leaf_curve *= kept
        growth.seed_share *= kept
        growth.peak_leaf_area *= kept
        growth.peak_heat *= kept
        hru.root_zone = where(chosen, minimum(hru.root_zone, species.root_depth), hru.root_zone)
    if not operation.is_transplanted:
        return
    seedling = operation.seedling
    growth.heat = where(chosen, seedling.heat, growth.heat)
    lifetime = seedling.maturity + seedling.heat / species.years_to_maturity
    plant.lifetime_heat = where(chosen, lifetime, plant.lifetime_heat)
    curve = s_curve(growth.heat, species.leaf_shape_1, species.leaf_shape_2)
    growth.leaf_curve = where(chosen, curve, growth.leaf_curve)
    growth.whole.mass = where(chosen, seedling.mass + model.carried.biomass_gain, growth.whole.mass)
    growth.whole.nitrogen = where(chosen, growth.nitrogen_share * seedling.mass, growth.whole.nitrogen)
    leaf_area = species.leaf_area
    if seedling.population >= 1e-6:
        leaf_area *= s_curve(spread(seedling.population), species.population_shape_1, species.population_shape_2)
    plant.potential_leaf_area = where(chosen, leaf_area, plant.potential_leaf_area)
    set_age(plant, where(chosen, _whole_years(plant, seedling.maturity), plant.age))
    _establish(model, hru, plant, chosen, plant.potential_leaf_area)


@rare_process
def kill(model: Model, hru: Hru, plant: Plant, chosen: Mask) -> None:
    hru.shoot_mass -= where(chosen, plant.growth.shoot.mass, 0.0)
    fell(model, hru, plant, where(chosen, 1.0, 0.0))
    hru.litter_mass = where(chosen, total_litter(hru), hru.litter_mass)
    clear(plant.growth, chosen)
    plant.growing &= ~chosen
    plant.dormant &= ~chosen
    set_age(plant, where(chosen, 1.0, plant.age))


@rare_process
def harvest(model: Model, hru: Hru, plant: Plant, operation: Operation, chosen: Mask) -> None:
    growth = plant.growth
    chosen &= growth.whole.mass > operation.least_mass
    if operation.harvest == Harvest.GRAIN:  # what the combine drops joins the humus
        least = plant.species.least_harvest_index
        plant.harvest_index = where(chosen, maximum(plant.harvest_index, least), plant.harvest_index)
        hru.soil[0].active_nitrogen += where(chosen, (1 - operation.efficiency) * growth.seed.nitrogen, 0.0)
        remove_seed(growth, chosen)
    elif operation.harvest == Harvest.TUBER:
        take_away(growth.root, growth.root, where(chosen, operation.efficiency, 0.0))
        if model.behaviour.repeats_litter_decay:
            add_residue(plant.litter, growth.root, ROOT_CARBON * growth.root.mass, where(chosen, 1.0, 0.0))
        fell(model, hru, plant, where(chosen, 1.0, 0.0))
    elif operation.harvest == Harvest.RESIDUE:
        harvest_litter(hru, operation, chosen)
    elif operation.harvest == Harvest.BIOMASS:
        share = operation.share * operation.efficiency
        # SWAT+ cuts the organs, which need not add up to the shoot.
        shoot, growth.shoot.mass = growth.shoot.mass, growth.leaf_mass + growth.stem_mass + growth.seed.mass
        if not model.behaviour.older_management:
            chosen &= shoot - share * growth.shoot.mass > operation.least_mass
        cut, dropped = where(chosen, share, 0.0), where(chosen, share * (1 - operation.efficiency), 0.0)
        shoot -= cut * growth.shoot.mass
        add_residue(litter_of(model, hru, plant), growth.shoot, shoot_carbon(growth), dropped)
        hru.litter_mass += dropped * growth.shoot.mass
        take_away(growth.whole, growth.shoot, cut)
        cut_shoot(growth, cut)
        growth.shoot.mass = shoot
        kept = where(chosen & (growth.whole.mass <= 0.001), 0.0, 1 - 0.5 * cut)
        growth.leaf_area *= kept
        growth.heat *= kept
        growth.root_share = where(chosen & (kept > 0), growth.root.mass / growth.whole.mass, growth.root_share)


@rare_process
def harvest_litter(hru: Hru, operation: Operation, chosen: Mask) -> None:
    """Take a share of each plant's litter, but leave the least mass. Litter that is below it is raised to it."""
    for plant in hru.plants:
        mass = plant.litter.mass
        kept = where(chosen & (mass > 0), maximum(1 - operation.amount, operation.least_litter / mass), 1.0)
        hru.litter_mass -= (1 - kept) * mass
        shrink(plant.litter, kept)


@rare_process
def burn(hru: Hru, operation: Operation, chosen: Mask) -> None:
    raised = minimum(hru.curve_number + operation.amount, 98.0)
    set_curve_number(hru, where(chosen, raised, hru.curve_number))
    share = where(chosen, operation.share, 0.0)
    shoot_mass: Lanes = 0.0
    for plant in hru.plants:
        shrink(plant.litter, 1 - share)
        cut_shoot(plant.growth, share)
        shoot_mass += plant.growth.shoot.mass
        hru.litter_mass = where(chosen, (1 - share) * plant.litter.mass, hru.litter_mass)
    hru.shoot_mass = where(chosen, shoot_mass, hru.shoot_mass)


@rare_process
def graze(model: Model, hru: Hru, chosen: Mask) -> None:
    """Let the herd eat for a day. It stops at the first plant of the community that has no shoot."""
    herd = model.herd
    chosen &= hru.shoot_mass >= herd.least_mass
    if not any_lane(chosen):
        return
    eating = chosen
    for plant in hru.plants:
        growth, before = plant.growth, plant.growth.shoot.mass
        eating &= before >= 1e-6
        spared = (1 - minimum(herd.eaten / hru.shoot_mass, 1.0)) * (1 - minimum(herd.trampled / hru.shoot_mass, 1.0))
        share = where(eating, 1 - spared, 0.0)
        leaves, stem = growth.leaf_mass, growth.stem_mass
        take_away(growth.whole, growth.shoot, share)
        cut_shoot(growth, share)
        if model.behaviour.older_management:  # an organ then loses less, by its share of the shoot
            growth.leaf_mass = where(eating, leaves * (1 - share * leaves / before), leaves)
            growth.stem_mass = where(eating, stem * (1 - share * stem / before), stem)
        setback = where(eating & (before < 2500), herd.eaten / 1000, 0.0)
        bare = eating & (before <= 1)
        growth.leaf_area = where(bare, 0.05, growth.leaf_area - setback)
        growth.heat = where(bare, 0.0, growth.heat * (1 - setback))
    top = hru.soil[0]
    top.nitrate += where(chosen, herd.nitrate, 0.0)
    top.ammonium += where(chosen, herd.ammonium, 0.0)
    top.labile_phosphorus += where(chosen, herd.phosphorus, 0.0)
