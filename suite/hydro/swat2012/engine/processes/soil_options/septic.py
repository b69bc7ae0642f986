"""Septic systems (Jeong et al., 2011). Effluent enters the biozone, whose bacteria clog it until the system fails."""

from math import inf

from suite.hydro.equations.soil_water import kinematic_share, leakage_share
from suite.hydro.lanes import (
    Lanes,
    Mask,
    any_lane,
    clip,
    exp,
    maximum,
    minimum,
    optional_process,
    power,
    process,
    where,
)
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.optional_state import Effluent, SepticSystem
from suite.hydro.swat2012.engine.processes.soil_water import water
from suite.hydro.swat2012.engine.state import Day, Hru, Layer, Pools


@optional_process
def warm_soil(hru: Hru, day: Day) -> None:
    """Effluent keeps the biozone and the layers below it near 10 °C."""
    system = hru.septic[0]
    if day.date.stamp >= system.first_stamp:
        for position in range(system.position, len(hru.soil)):
            layer = hru.soil[position]
            layer.temperature = maximum(layer.temperature, 9 + 0.1 * layer.temperature)


@process
def add_nutrients(pools: Pools, effluent: Effluent, depth: Lanes) -> None:
    """Add what a depth [mm] of effluent holds, or with a negative depth take it away."""
    pools.nitrate += depth * effluent.nitrate
    pools.ammonium += depth * effluent.ammonium
    pools.solution_phosphorus += depth * effluent.mineral_phosphorus
    pools.fresh_nitrogen += 0.5 * depth * effluent.organic_nitrogen
    pools.stable_nitrogen += 0.5 * depth * effluent.organic_nitrogen
    pools.fresh_phosphorus += 0.5 * depth * effluent.organic_phosphorus
    pools.humic_phosphorus += 0.5 * depth * effluent.organic_phosphorus


@process
def load_biozone(model: Model, hru: Hru, system: SepticSystem, layer: Layer) -> None:
    """Let the day's effluent in, and set how the biozone drains. Its conductivity grows with its free water."""
    thawed = layer.temperature > 0
    loading = where(thawed, system.loading, 0.0)
    # Whatever the water covers, SWAT spreads the nutrients as if the whole HRU were a drain field.
    layer.surplus += loading * (1 if model.revision.effluent_covers_the_hru else system.field_hectares / hru.hectares)
    add_nutrients(layer.pools, system.effluent, loading)
    system.oxygen_demand += loading * system.effluent.oxygen_demand

    surplus = layer.surplus
    conductivity = clip(system.conductivity * surplus / layer.drainable, 1e-6, system.conductivity)
    down = minimum(1 - exp(-24 / maximum(layer.drainable / conductivity, 2.0)), 24 * conductivity / surplus)
    system.throughflow = where(thawed & (surplus > 1e-5) & ~system.failing, down * surplus, system.throughflow)
    down = where(system.failing, 0.0, down)
    if system.position == len(hru.soil) - 1:
        down *= leakage_share((hru.impervious_depth - layer.bottom) / 1000)
    sideways = kinematic_share(layer.drainable, layer.bottom - layer.top, system.conductivity, system.gradient)
    sideways = where(layer.drainable > 0, sideways, 0.0)
    together = maximum(down + sideways, 1.0)
    layer.percolation_share, layer.lateral_share = down / together, sideways / together


@process
def back_up(hru: Hru, system: SepticSystem, rising: Mask) -> None:
    """Pass the water that a failing biozone cannot hold upwards, as far as each layer is full.

    SWAT moves the effluent's nutrients with all of that water, even with rain, and so can overdraw a pool.
    """
    for position in range(system.position, 0, -1):
        layer, above = hru.soil[position], hru.soil[position - 1]
        excess = where(rising, maximum(layer.surplus - layer.drainable, 0.0), 0.0)
        layer.surplus -= excess
        above.surplus += excess
        add_nutrients(layer.pools, system.effluent, -excess)
        add_nutrients(above.pools, system.effluent, excess)
        if position > 1:
            rising &= excess > 0
    top = hru.soil[0]
    system.surfacing = where(rising, maximum(top.surplus - top.drainable, 0.0), 0.0)
    top.surplus -= system.surfacing
    system.days_ponded = where(system.surfacing > 0, maximum(system.days_ponded, 1.0), system.days_ponded)


@optional_process
def percolate(model: Model, hru: Hru, infiltration: Lanes) -> None:
    """Pass water down the profile. In an HRU with a septic system, SWAT lets a layer hold more than its pores."""
    system, arriving = hru.septic[0], infiltration
    system.lateral_flow = 0.0
    for position, layer in enumerate(hru.soil):
        layer.surplus += arriving
        if position == system.position:
            load_biozone(model, hru, system, layer)
        is_wet = layer.surplus > 1e-5
        draining = is_wet & (layer.temperature > 0)
        layer.percolation = arriving = where(draining, layer.surplus * layer.percolation_share, 0.0)
        layer.lateral_flow = where(draining, layer.surplus * layer.lateral_share, 0.0)
        layer.surplus -= arriving + layer.lateral_flow
        system.lateral_flow += layer.lateral_flow
        if position == system.position:
            back_up(hru, system, is_wet & system.failing)
    system.seepage, hru.soil_water = arriving, 0.0
    for layer in hru.soil:
        hru.soil_water += water(layer)


@process
def join_runoff(hru: Hru, generated: Lanes, surface_flow: Lanes) -> tuple[Lanes, Lanes]:
    """Add what surfaced to the runoff generated and delivered. SWAT then takes the delivery from the store again."""
    surfacing = hru.septic[0].surfacing
    surface_flow += surfacing * hru.runoff_response
    left = maximum(hru.runoff_store + surfacing, 1e-6) - surface_flow
    hru.runoff_store = where(surfacing > 0, left, hru.runoff_store)
    return generated + surfacing, surface_flow


@optional_process
def refill_beyond_uptake(hru: Hru, nitrogen_need: Lanes, phosphorus_need: Lanes) -> None:
    """Roots that feed on an overdrawn pool pay its debt. Refill the others, which the plants must not notice."""
    for layer in hru.soil:
        pools = layer.pools
        fed_on = nitrogen_need * layer.nitrogen_uptake_above > 0
        pools.nitrate = where(fed_on, pools.nitrate, maximum(pools.nitrate, 0.0))
        fed_on = phosphorus_need * layer.phosphorus_uptake_above > 0
        pools.solution_phosphorus = where(fed_on, pools.solution_phosphorus, maximum(pools.solution_phosphorus, 0.0))


@optional_process
def refill_organic_pools(hru: Hru) -> None:
    """Decomposition forgives overdrawn nitrogen, and takes the humus's debt of phosphorus from the solution."""
    for position, layer in enumerate(hru.soil):
        pools = layer.pools
        pools.stable_nitrogen = maximum(pools.stable_nitrogen, 0.0)
        pools.solution_phosphorus += minimum(pools.humic_phosphorus, 0.0)
        pools.humic_phosphorus = maximum(pools.humic_phosphorus, 0.0)
        if position < 2:
            pools.fresh_nitrogen = maximum(pools.fresh_nitrogen, 0.0)
            pools.fresh_phosphorus = maximum(pools.fresh_phosphorus, 0.0)


@optional_process
def shelter_ammonium(hru: Hru) -> None:
    """Refill the pools that `back_up` overdrew, and keep a working biozone's ammonium aside until `treat_effluent`."""
    system = hru.septic[0]
    for layer in hru.soil:
        pools = layer.pools
        if system.has_fixed_sorption:
            pools.active_phosphorus = maximum(pools.active_phosphorus + minimum(pools.solution_phosphorus, 0.0), 0.0)
        pools.nitrate, pools.solution_phosphorus = maximum(pools.nitrate, 0.0), maximum(pools.solution_phosphorus, 0.0)
    pools = hru.soil[system.position].pools
    system.sheltered_ammonium = where(system.failing, 0.0, pools.ammonium)
    pools.ammonium -= system.sheltered_ammonium


@process
def resize(hru: Hru, system: SepticSystem, lanes: Mask, capacity: Lanes, drainable: Lanes) -> None:
    """Give the biozone another field capacity [mm], and another room above that. Its water stays."""
    layer = hru.soil[system.position]
    added = where(lanes, capacity - layer.field_capacity, 0.0)
    layer.field_capacity += added
    layer.surplus -= added
    layer.tracked_surplus -= added
    hru.clogged_capacity += added
    layer.drainable = where(lanes, drainable, layer.drainable)


@process
def repair(hru: Hru, system: SepticSystem) -> None:
    """Count the days for which effluent has stood on the surface, and after enough of them renew the biozone."""
    system.days_ponded += where(system.failing & (system.days_ponded > 0), 1.0, 0.0)
    due = system.failing & (system.days_ponded >= system.days_to_repair)
    if any_lane(due):
        resize(hru, system, due, system.clean_capacity, system.clean_drainable)
        system.failing &= ~due
        pools, kept = hru.soil[system.position].pools, where(due, 0.0, 1.0)
        system.bacteria, system.plaque = kept * system.bacteria, kept * system.plaque
        system.oxygen_demand, system.days_ponded = kept * system.oxygen_demand, kept * system.days_ponded
        pools.ammonium, pools.nitrate = kept * pools.ammonium, kept * pools.nitrate
        pools.stable_nitrogen *= kept
        pools.humic_phosphorus, pools.fresh_phosphorus = kept * pools.humic_phosphorus, kept * pools.fresh_phosphorus
        pools.solution_phosphorus *= kept
        pools.active_phosphorus *= kept


@process
def clog(hru: Hru, system: SepticSystem, working: Mask) -> None:
    """Living bacteria raise the field capacity, and plaque fills the pores. The system fails when the two meet."""
    layer = hru.soil[system.position]
    swelling = system.clogging * power(layer.drainable, system.clogging_exponent) * system.growth
    capacity = layer.field_capacity + swelling * system.volume_per_mass
    drainable = system.porosity * system.thickness - system.plaque * system.volume_per_mass - capacity
    resize(hru, system, working, capacity, maximum(drainable, 0.0))
    system.failing |= working & (drainable <= 0)


@process
def treat_nutrients(hru: Hru, system: SepticSystem, working: Mask, density: Lanes, passing: Lanes) -> None:
    """Nitrify, denitrify and sorb, and pass ammonium and phosphorus down. ``passing`` is the day's water [mm]."""
    pools, leaving = hru.soil[system.position].pools, where(working, system.throughflow / passing, 0.0)
    nitrified = where(working, pools.ammonium * (1 - exp(-system.nitrification * density)), 0.0)
    pools.ammonium -= nitrified
    pools.nitrate = (pools.nitrate + nitrified) * where(working, exp(-system.denitrification * density), 1.0)

    dissolved = pools.solution_phosphorus
    room = minimum(system.phosphorus_partition * 100 * dissolved / passing, system.greatest_sorption)
    at_balance = system.solution_slope * (dissolved + pools.active_phosphorus)
    at_balance += system.solution_intercept * system.sorbing_soil
    sorbed = where(working & (dissolved < room * system.sorbing_soil), maximum(dissolved - at_balance, 0.0), 0.0)
    pools.active_phosphorus += sorbed

    ammonium, phosphorus = pools.ammonium * minimum(0.2 * leaving, 0.5), (dissolved - sorbed) * leaving
    pools.ammonium -= ammonium
    pools.solution_phosphorus -= sorbed + phosphorus
    if system.position + 1 < len(hru.soil):
        below = hru.soil[system.position + 1].pools
        below.ammonium += ammonium
        below.solution_phosphorus += phosphorus


@process
def grow_bacteria(system: SepticSystem, layer: Layer, working: Mask, density: Lanes, passing: Lanes) -> None:
    """Bacteria grow on the oxygen demand that the biozone keeps. Their dead and the effluent's solids make plaque."""
    warmth = power(system.warmth_base + 0 * density, layer.temperature - 20)
    dying = warmth * system.mortality * system.bacteria
    washed_off = system.sloughing * power(system.throughflow, system.sloughing_exponent) * system.bacteria
    settling = system.plaque_yield * system.loading * system.effluent.solids
    system.plaque += where(working, maximum(dying - washed_off + settling, 0.0), 0.0)

    concentration = system.oxygen_demand / passing * exp(-minimum(system.oxygen_decay * density, 4.0))
    system.oxygen_demand = where(working, concentration * water(layer), system.oxygen_demand)
    food = system.loading * system.effluent.oxygen_demand - system.throughflow * concentration
    growth = warmth * (system.bacterial_yield * food - system.respiration * system.bacteria) - dying - washed_off
    system.growth = where(working, maximum(growth, 1e-6), system.growth)
    system.bacteria += where(working, system.growth, 0.0)


@optional_process
def treat_effluent(hru: Hru, day: Day) -> None:
    """Advance the biozone by a day. Before the system's first year the effluent flows, but nothing grows."""
    system = hru.septic[0]
    layer, working = hru.soil[system.position], ~system.failing
    layer.pools.ammonium += system.sheltered_ammonium
    if day.date.stamp >= system.first_stamp:
        repair(hru, system)
        clog(hru, system, working)
        density = system.bacteria / (10 * system.thickness * system.porosity)  # kg in a m³ of pores
        passing = water(layer) + hru.soil[system.position - 1].percolation + system.loading
        treat_nutrients(hru, system, working, density, passing)
        grow_bacteria(system, layer, working, density, passing)
    follow_biozone(hru)


@optional_process
def follow_biozone(hru: Hru) -> None:
    """Derive what the other processes need of the biozone. While it works, it does its own denitrification."""
    system = hru.septic[0]
    layer = hru.soil[system.position]
    layer.per_field_capacity = 1 / layer.field_capacity
    layer.per_mobile_pores = system.per_mobile_share / (layer.field_capacity + layer.drainable)
    layer.anaerobic_surplus = where(system.failing, system.anaerobic_share * layer.field_capacity, inf)
    hru.nitrate_in_runoff = where(system.failing, 1.0, system.nitrate_in_runoff)
