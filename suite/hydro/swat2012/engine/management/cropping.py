"""Planting, harvesting, killing and burning. These act on every lane; `schedule` restores those not due."""

from suite.hydro.equations.curves import s_curve
from suite.hydro.equations.growth import harvest_index, roots_between
from suite.hydro.lanes import Lanes, Mask, maximum, minimum, process, rare_process, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.soil_options import organic_matter
from suite.hydro.swat2012.engine.processes.soil_options.organic_matter import Litter
from suite.hydro.swat2012.engine.state import Hru, Plant, ScheduledOperation, Stand, Subbasin


@process
def yield_share(plant: Plant, stand: Stand) -> Lanes:
    return harvest_index(
        plant.harvest_index, plant.least_harvest_index, stand.last_growth_fraction, stand.late_et, stand.late_pet
    )


@process
def follow_co2(model: Model, subbasin: Subbasin, plant: Plant) -> None:
    if not model.revision.radiation_use_is_constant:
        enriched = 100 * s_curve(subbasin.co2, plant.co2_shape_1, plant.co2_shape_2)
        plant.radiation_use = where(subbasin.co2 > 330, enriched, plant.listed_radiation_use)


@rare_process
def take_species(model: Model, subbasin: Subbasin, hru: Hru, plant: Plant) -> None:
    """Make a species the HRU's own, at the subbasin's CO₂."""
    hru.plant = plant
    hru.plant.radiation_use = plant.listed_radiation_use
    if model.revision.radiation_use_is_constant:
        hru.plant.radiation_use_decline = 0.0
    follow_co2(model, subbasin, hru.plant)


@rare_process
def start_season(model: Model, hru: Hru, lanes: Mask, leaf_area: Lanes, biomass: Lanes) -> None:
    """Start a new stand. Biomass and leaves left on the field stay, unless a transplant replaces them."""
    stand, kept = hru.stand, where(lanes, 0.0, 1.0)
    stand.growing |= lanes
    stand.dormant &= ~lanes
    stand.heat_fraction *= kept
    stand.nitrogen, stand.phosphorus = kept * stand.nitrogen, kept * stand.phosphorus
    stand.late_et, stand.late_pet = kept * stand.late_et, kept * stand.late_pet
    stand.leaf_curve, stand.peak_leaf_area = kept * stand.leaf_curve, kept * stand.peak_leaf_area
    stand.last_growth_fraction, stand.root_share = kept * stand.last_growth_fraction, kept * stand.root_share
    stand.leaf_area = where(lanes & (leaf_area > 0), leaf_area, stand.leaf_area)
    stand.biomass = where(lanes & (leaf_area > 0), biomass, stand.biomass)
    if model.revision.planting_sets_root_limit:
        limit = minimum(hru.soil[len(hru.soil) - 1].bottom, hru.plant.greatest_root_depth)
        hru.rooting_limit = where(lanes, limit, hru.rooting_limit)


@process
def choose_crop(model: Model, subbasin: Subbasin, hru: Hru, operation: ScheduledOperation) -> None:
    """Do what ordinary and monsoon planting share."""
    take_species(model, subbasin, hru, operation.plant)
    hru.stand.growing, hru.stand.heat_units = True, operation.value_4
    hru.stand.target_biomass = 1000 * operation.value_8
    hru.is_water = operation.plants_water  # see `Swat2012Kernel.groups`
    hru.stand.full_grown |= hru.stand.age == 0


@process
def sow(model: Model, subbasin: Subbasin, hru: Hru, operation: ScheduledOperation) -> None:
    hru.stand.age, hru.stand.target_harvest_index = operation.whole_3, operation.value_7
    choose_crop(model, subbasin, hru, operation)
    start_season(model, hru, hru.stand.growing, operation.value_5, operation.value_6)


@rare_process
def clear_field(hru: Hru, straw: Lanes, roots: Lanes, surface_share: Lanes, harvested: bool) -> None:
    """End the stand. Straw stays on top and roots in the soil, and they split the plant's nutrients."""
    stand, top = hru.stand, hru.soil[0].pools
    top.residue += maximum(straw, 0.0)
    top.fresh_nitrogen = maximum(top.fresh_nitrogen + surface_share * stand.nitrogen, 0.0)
    top.fresh_phosphorus = maximum(top.fresh_phosphorus + surface_share * stand.phosphorus, 0.0)
    shoot_litter, root_litter = (
        (Litter.STRAW, Litter.HARVESTED_ROOTS) if harvested else (Litter.KILLED_SHOOTS, Litter.KILLED_ROOTS)
    )
    everywhere, depth = hru.position >= 0, maximum(stand.root_depth, 1e-6)
    organic_matter.add_litter(hru, 0, shoot_litter, everywhere, maximum(straw, 0.0), surface_share * stand.nitrogen)
    total: Lanes = 1.0
    for placing in (False, True):  # once to find the shares' sum, and once to place them
        above: Lanes = 0.0
        for position, layer in enumerate(hru.soil):
            # SWAT slides the last layer up, whole, to end at the root tip.
            bottom = minimum(layer.bottom, depth)
            share = roots_between((bottom - (layer.bottom - layer.top)) / depth, bottom / depth)
            share = where(layer.top < depth, minimum(share, 1 - above), 0.0)
            above += share
            if placing:
                mass, nitrogen = (
                    share / total * maximum(roots, 0.0),
                    share / total * (1 - surface_share) * stand.nitrogen,
                )
                organic_matter.add_litter(hru, position, root_litter, everywhere, mass, nitrogen)
                layer.pools.residue += mass
                layer.pools.fresh_nitrogen += nitrogen
                layer.pools.fresh_phosphorus += share / total * (1 - surface_share) * stand.phosphorus
        total = above
    stand.growing = stand.dormant = False
    stand.biomass = stand.root_share = stand.nitrogen = stand.phosphorus = stand.leaf_area = 0.0
    stand.last_growth_fraction = stand.heat_fraction = hru.base_heat_fraction = 0.0
    stand.water_stress = 1.0


@process
def kill(hru: Hru) -> None:
    """Turn the whole stand into residue."""
    shoot = 1 - hru.stand.root_share
    clear_field(hru, shoot * hru.stand.biomass, hru.stand.root_share * hru.stand.biomass, shoot, False)


@process
def note_harvested_nitrogen(hru: Hru) -> None:
    """Remember the shoot's nitrogen, from which automatic fertilising learns its target."""
    stand, auto = hru.stand, hru.auto_fertiliser
    auto.last_harvest = (1 - stand.root_share) * stand.biomass * stand.nitrogen_share * auto.efficiency


@rare_process
def harvest_and_kill(hru: Hru, fixed_index: Lanes, stover_share: Lanes) -> None:
    """Remove the yield and a share of the stover, and turn the rest into residue."""
    stand, plant, biomass = hru.stand, hru.plant, hru.stand.biomass
    note_harvested_nitrogen(hru)
    index = where(stand.target_harvest_index > 0, stand.target_harvest_index, yield_share(plant, stand))
    tuber = plant.harvest_index > 1.001
    roots = where(tuber | plant.tree | (fixed_index > 1e-6), 0.0, stand.root_share * biomass)
    crop = where(tuber, biomass * index / (1 + index), (biomass - roots) * index)
    straw = (biomass - roots - crop) * (1 - stover_share)
    crop = where(fixed_index > 1e-6, fixed_index * biomass, where(plant.tree, biomass * (1 - plant.leaf_fall), crop))
    straw = where(plant.tree | (fixed_index > 1e-6), biomass - crop, straw)
    stand.nitrogen -= minimum(maximum(crop, 0.0) * plant.nitrogen_in_yield, 0.8 * stand.nitrogen)
    stand.phosphorus -= minimum(maximum(crop, 0.0) * plant.phosphorus_in_yield, 0.8 * stand.phosphorus)
    clear_field(hru, straw, roots, (1 - index) / (1 - index + stand.root_share), True)


@process
def cut(
    hru: Hru, amount: Lanes, efficiency: Lanes, nitrogen_share: Lanes, phosphorus_share: Lanes
) -> tuple[Lanes, Lanes]:
    """Take biomass off the stand and leave the clippings as residue. Return their nitrogen and phosphorus."""
    stand, plant = hru.stand, hru.plant
    crop, clippings = amount * efficiency, amount * (1 - efficiency)
    stand.biomass -= amount
    hru.soil[0].pools.residue += clippings
    stand.nitrogen -= minimum(crop * plant.nitrogen_in_yield, 0.8 * stand.nitrogen)
    stand.phosphorus -= minimum(crop * plant.phosphorus_in_yield, 0.8 * stand.phosphorus)
    nitrogen = minimum(clippings * nitrogen_share, stand.nitrogen)
    phosphorus = minimum(clippings * phosphorus_share, stand.phosphorus)
    stand.nitrogen -= nitrogen
    stand.phosphorus -= phosphorus
    return nitrogen, phosphorus


@rare_process
def harvest(hru: Hru, efficiency: Lanes, biomass_share: Lanes, residue_share: Lanes) -> None:
    """Cut grain, hay or tubers from a stand that lives on, and set it back in its season by the share removed."""
    stand, plant, top = hru.stand, hru.plant, hru.soil[0].pools
    note_harvested_nitrogen(hru)
    before, index = stand.biomass, yield_share(plant, stand)
    tubers = where(plant.harvest_index > 1.001, before * index / (1 + index), 0.0)
    in_tubers, _ = cut(hru, tubers, efficiency, stand.nitrogen_share, stand.phosphorus_share)
    shoot = (1 - stand.root_share) * stand.biomass * where(biomass_share > 0, biomass_share, index)
    nitrogen, phosphorus = cut(hru, shoot, efficiency, plant.nitrogen_in_yield, plant.phosphorus_in_yield)
    organic_matter.add_clippings(hru, (tubers + shoot) * (1 - efficiency), in_tubers + nitrogen)
    # SWAT counts the whole mass of lost tubers as nutrients.
    top.fresh_nitrogen += nitrogen + tubers * (1 - efficiency)
    top.fresh_phosphorus += phosphorus + tubers * (1 - efficiency)
    removed = tubers + shoot + residue_share * top.residue
    top.residue *= 1 - residue_share
    top.fresh_nitrogen *= 1 - residue_share
    top.fresh_phosphorus *= 1 - residue_share

    standing, alive = before * (1 - stand.root_share), before > 0.001
    left = where(alive & (standing > 1e-6), 1 - minimum(removed / standing, 1.0), 0.0)
    stand.biomass = where(alive, stand.biomass, 0.0)
    stand.leaf_area = where(alive, maximum(stand.leaf_area * left, plant.least_leaf_area), 0.0)
    stand.heat_fraction *= left
    stand.root_share = where(alive, 0.4 - 0.2 * stand.heat_fraction, stand.root_share)


@process
def burn(hru: Hru, share_left: Lanes) -> None:
    """Burn the stand and the surface's organic matter."""
    stand, top = hru.stand, hru.soil[0].pools
    top.humic_phosphorus += stand.phosphorus * share_left
    stand.phosphorus *= 1 - share_left
    stand.biomass *= share_left
    stand.nitrogen *= share_left
    if hru.organic.model:
        organic_matter.burn_litter(hru, share_left)
    top.residue *= share_left
    top.fresh_nitrogen *= share_left
    top.active_nitrogen *= share_left
    top.stable_nitrogen *= share_left
