"""An HRU's day: `land_day` puts its phases in the order of the revision. Water is in mm."""

from suite.hydro.equations.atmosphere import surface_albedo
from suite.hydro.equations.curves import drain_store
from suite.hydro.equations.evaporation import open_water_pet
from suite.hydro.equations.runoff import tributary_outflow
from suite.hydro.equations.subbasin_balance import record
from suite.hydro.lanes import Lanes, any_lane, maximum, minimum, process, rare_process, spread, where
from suite.hydro.swat2012.engine.management import irrigation, schedule
from suite.hydro.swat2012.engine.management.cropping import take_species
from suite.hydro.swat2012.engine.management.monsoon import watch_monsoon
from suite.hydro.swat2012.engine.management.practices import adopt_practice
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.optional_state import CENTURY
from suite.hydro.swat2012.engine.processes import erosion, nitrogen, phosphorus, runoff
from suite.hydro.swat2012.engine.processes.evaporation import evaporate
from suite.hydro.swat2012.engine.processes.fertilising import graze, spread_continuously
from suite.hydro.swat2012.engine.processes.groundwater import drain_aquifers, pump
from suite.hydro.swat2012.engine.processes.growth import follow_day_length, grow
from suite.hydro.swat2012.engine.processes.impoundments import pass_pond, pass_pothole, pass_wetland
from suite.hydro.swat2012.engine.processes.snow import fall_and_melt
from suite.hydro.swat2012.engine.processes.soil_options import century, organic_matter, septic
from suite.hydro.swat2012.engine.processes.soil_temperature import (
    follow_cover,
    follow_soil_water,
    update_soil_temperature,
)
from suite.hydro.swat2012.engine.processes.soil_water import open_cracks, percolate, percolate_through_cracks
from suite.hydro.swat2012.engine.processes.tiles import connect_drains, drain_tiles
from suite.hydro.swat2012.engine.processes.tillage import update_sorption
from suite.hydro.swat2012.engine.processes.uptake import deepen_roots, transpire
from suite.hydro.swat2012.engine.state import Day, Hru, Subbasin
from suite.hydro.swat2012.engine.sub_daily.impoundments import pass_pond_by_steps
from suite.hydro.swat2012.engine.sub_daily.runoff import reach_ground, run_off_by_steps


@rare_process
def start_hru(model: Model, subbasin: Subbasin, hru: Hru) -> None:
    """Derive the part of the first state that operations later derive again."""
    take_species(model, subbasin, hru, hru.first_plant)
    if model.revision.planting_sets_root_limit:
        limit = where(hru.rooting_limit > 0.001, hru.rooting_limit, hru.soil[len(hru.soil) - 1].bottom)
        roots = hru.plant.greatest_root_depth
        hru.rooting_limit = where((limit > 1) & (roots > 1), minimum(limit, roots), maximum(limit, roots))
    hru.retention, hru.greatest_retention = 0.9, 1.0
    runoff.set_curve_number(hru, hru.first_curve_number)
    schedule.go_to(hru, hru.position == 0, 0)
    connect_drains(hru)
    follow_cover(hru)
    follow_soil_water(hru)
    for layer in hru.soil:
        update_sorption(layer)
    if len(hru.septic):
        septic.follow_biozone(hru)


@process
def water_day(model: Model, hru: Hru, day: Day) -> Lanes:
    """A water HRU yields nothing. Return its PET [mm]."""
    pet = open_water_pet(day.mean_temperature, day.solar)
    if len(model.balance):
        balance = model.balance[day.index]
        balance.precipitation += hru.basin_share * day.rain
        balance.pet += hru.basin_share * pet
        balance.et += hru.basin_share * 0.7 * pet
        record(hru.recording, day.index, (day.rain, pet, 0.7 * pet, 0.0), (0.0, 0.0, 0.0, 0.0, 0.0), (0.0, 0.0))
    return pet


@process
def land_day(model: Model, subbasin: Subbasin, hru: Hru, day: Day) -> tuple[Lanes, Lanes]:
    """Advance an HRU by a day. Return its water yield and its PET."""
    aquifer, first_soil_water = hru.aquifer, hru.soil_water
    while hru.practices_made < len(hru.practices) and hru.practices[hru.practices_made].day == day.index:
        adopt_practice(hru, hru.practices[hru.practices_made])
        hru.practices_made += 1
    albedo = absorb_energy(subbasin, hru, day)
    pet = from_canopy = from_soil = plant_demand = spread(0.0)
    if not model.revision.evaporation_after_percolation:
        pet, from_canopy, from_soil, plant_demand = evaporate(model, subbasin, hru, day, albedo)
    if len(hru.recent_weather):
        watch_monsoon(model, hru, day, pet)

    nitrogen.follow_temperature(hru)
    rain, melt = receive_precipitation(model, subbasin, hru, day)
    water = rain + melt
    cracks = open_cracks(hru) if model.has_cracks else spread(0.0)
    generated, surface_flow = run_off(model, subbasin, hru, water, cracks, pet)
    sediment, tributary_loss = storm(model, subbasin, hru, day, rain, water, generated, surface_flow)
    surface_flow -= tributary_loss

    irrigation_water = manage(model, subbasin, hru, day)
    percolation, lateral_flow, tile_flow = drain_soil(model, hru, water, generated, irrigation_water, cracks)
    if len(hru.septic):
        generated, surface_flow = septic.join_runoff(hru, generated, surface_flow)
    if model.revision.evaporation_after_percolation:
        pet, from_canopy, from_soil, plant_demand = evaporate(model, subbasin, hru, day, albedo)
    if model.retention_method > 0:
        runoff.carry_retention(model, subbasin, hru, pet, water - surface_flow - tile_flow - lateral_flow - percolation)

    transpiration = grow_plants(model, hru, day, plant_demand, from_soil, pet)
    cycle_nutrients(model, subbasin, hru, day, water, generated, sediment, tile_flow)

    revap = drain_aquifers(aquifer, percolation + tributary_loss, pet, hru.subsurface_flow_kept)
    lateral_flow, tile_flow = delay_subsurface_flow(hru, lateral_flow, tile_flow)
    baseflow = aquifer.baseflow
    quick_flow, lateral_flow = impound_and_withdraw(
        model, subbasin, hru, day, surface_flow, lateral_flow, tile_flow, pet
    )
    water_yield = maximum(quick_flow + tile_flow + baseflow + aquifer.deep_flow, 0.0)
    if model.steps_a_day:
        drained = spread(0.0) if model.revision.steps_lose_tile_flow else tile_flow
        subbasin.slow_flow += hru.share / subbasin.land_share * (lateral_flow + drained + aquifer.baseflow)

    if len(model.balance):
        balance, share = model.balance[day.index], hru.basin_share
        balance.precipitation += share * day.rain
        balance.pet += share * pet
        balance.et += share * (from_canopy + from_soil + transpiration)
        balance.snowmelt += share * melt
        balance.surface_runoff += share * generated
        balance.lateral_flow += share * lateral_flow
        balance.tile_flow += share * tile_flow
        balance.groundwater_flow += share * aquifer.baseflow
        balance.deep_aquifer_flow += share * aquifer.deep_flow
        balance.percolation += share * percolation
        balance.revap += share * revap
        balance.water_yield += share * water_yield
        balance.soil_water_change += share * (hru.soil_water - first_soil_water)
        weather = day.rain, pet, from_canopy + from_soil + transpiration, melt
        flows = generated, lateral_flow, aquifer.baseflow, percolation, water_yield
        record(hru.recording, day.index, weather, flows, (hru.soil_water, hru.snow))
    return water_yield, pet


@process
def absorb_energy(subbasin: Subbasin, hru: Hru, day: Day) -> Lanes:
    """Add heat units and warm the soil, under yesterday's snow and cover. Return the albedo."""
    hru.base_heat_fraction += maximum(day.mean_temperature, 0.0) * subbasin.per_base_heat_unit
    albedo = surface_albedo(hru.soil_albedo, hru.bare_share, hru.stand.leaf_area, hru.snow)
    update_soil_temperature(hru, day, albedo, subbasin.yearly_temperature)
    if len(hru.septic):
        septic.warm_soil(hru, day)
    return albedo


@process
def receive_precipitation(model: Model, subbasin: Subbasin, hru: Hru, day: Day) -> tuple[Lanes, Lanes]:
    """Fill the canopy and the snow pack. Return the rain and the melt that reach the ground."""
    falling = subbasin.rain_of_steps if model.steps_a_day else day.rain
    throughfall = runoff.intercept(hru, falling)
    caught = falling - throughfall
    if model.steps_a_day or (model.revision.bands_ignore_canopy and subbasin.banded):
        throughfall = day.rain
    melt: Lanes = 0.0
    if any_lane((hru.snow > 0) | (day.snowing & (throughfall > 0))) or day.index == 0:
        melt = fall_and_melt(model, subbasin, hru, day, throughfall)
    if model.steps_a_day:
        reach_ground(model, subbasin, day, caught, day.liquid_share, melt)
    return throughfall * day.liquid_share, melt


@process
def run_off(model: Model, subbasin: Subbasin, hru: Hru, water: Lanes, cracks: Lanes, pet: Lanes) -> tuple[Lanes, Lanes]:
    """Return the runoff generated today, and the runoff of this and earlier days that reaches the channel."""
    generated = surface_flow = spread(0.0)
    if model.steps_a_day:
        generated, surface_flow = run_off_by_steps(model, subbasin, hru, water, cracks, pet)
        generated = maximum(hru.runoff_kept * generated - cracks, 0.0)
    elif any_lane(water > 0):
        generated = maximum(hru.runoff_kept * runoff.surface_runoff(model, hru, water) - cracks, 0.0)
    if hru.is_irrigated:
        generated += hru.irrigation.running_off
        hru.irrigation.running_off, hru.irrigation.scheduled_today = 0.0, False
    if not model.steps_a_day:
        hru.runoff_store, surface_flow = drain_store(maximum(hru.runoff_store + generated, 1e-6), hru.runoff_response)
    return generated, surface_flow


@process
def storm(
    model: Model, subbasin: Subbasin, hru: Hru, day: Day, rain: Lanes, water: Lanes, generated: Lanes, flow: Lanes
) -> tuple[Lanes, Lanes]:
    """Return the sediment [t] and the tributary loss [mm]. SWAT has neither on a day without rain or melt."""
    sediment: Lanes = 0.0
    loss: Lanes = 0.0
    wet = water > 0.01
    if not any_lane(wet):
        return sediment, loss
    seeping = subbasin.tributary_conductivity > 0
    flowing = wet & (flow > 1e-4) & ((generated > 1e-6) | seeping)
    if any_lane(flowing):
        peak = where(flowing, runoff.storm_peak(model, subbasin, hru, day, rain, water - rain, flow), 0.0)
        seeping &= peak > 0
        if any_lane(seeping):
            volume = 10 * hru.hectares * flow
            left, lower = tributary_outflow(volume, peak, subbasin.tributary_conductivity, hru.tributary_area)
            loss, peak = where(seeping, flow * (1 - left / volume), 0.0), where(seeping, lower, peak)
        sediment = erosion.sediment_yield(model, hru, generated, peak)
    hru.storms += where(wet, 1.0, 0.0)
    return sediment, loss


@process
def manage(model: Model, subbasin: Subbasin, hru: Hru, day: Day) -> Lanes:
    """Carry out the operations that are due. Return the irrigation that infiltrates."""
    due = schedule.is_due(hru, day.date.day_of_year)
    if any_lane(due):
        schedule.operate(model, subbasin, hru, due, day.index, day.date.day_of_year, False)
    if hru.is_irrigated:
        irrigation.irrigate_automatically(model, hru)
        return hru.irrigation.infiltrating
    return spread(0.0)


@process
def drain_soil(
    model: Model, hru: Hru, water: Lanes, generated: Lanes, irrigation_water: Lanes, cracks: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Let in what did not run off. Return the percolation out of the profile, the lateral flow and the tile flow."""
    infiltration = maximum(water - generated, 0.0)
    bypass = tile_flow = spread(0.0)
    if model.has_cracks:
        entering = minimum(cracks, infiltration)
        bypass = percolate_through_cracks(hru, cracks, entering)
        infiltration -= entering
    if hru.has_pothole:
        infiltration += hru.pothole.seepage
    if len(hru.septic):
        septic.percolate(model, hru, infiltration + irrigation_water)
        percolation, lateral_flow = hru.septic[0].seepage, hru.septic[0].lateral_flow
        generated += hru.septic[0].surfacing
    else:
        percolation, lateral_flow = percolate(model, hru, infiltration + irrigation_water)
    if model.has_cracks:
        for layer in hru.soil:
            layer.percolation += layer.crack_flow
    if hru.has_tiles:
        tile_flow = drain_tiles(model, hru, generated)
    return percolation + bypass, lateral_flow * hru.subsurface_flow_kept, tile_flow


@process
def grow_plants(model: Model, hru: Hru, day: Day, plant_demand: Lanes, from_soil: Lanes, pet: Lanes) -> Lanes:
    """Fertilise continuously, graze, take up water and grow. Return the transpiration."""
    if hru.is_grazed_or_spread:
        if any_lane(hru.spreading.active):
            spread_continuously(hru)
        if any_lane(hru.grazing.active):
            hru.grazing.days_left -= 1
            graze(hru)
    hru.cover = maximum(0.8 * hru.stand.biomass + hru.soil[0].pools.residue, 0.0)
    follow_cover(hru)
    is_growing = any_lane(hru.stand.growing)
    transpiration = aeration = spread(0.0)
    if is_growing:
        deepen_roots(model, hru)
        transpiration, aeration = transpire(model, hru, plant_demand)
    nitrogen.follow_moisture(hru)
    follow_soil_water(hru)
    if is_growing:
        grow(model, hru, day, aeration, transpiration + from_soil, pet)
        follow_day_length(hru, day)
    return transpiration


@process
def cycle_nutrients(
    model: Model,
    subbasin: Subbasin,
    hru: Hru,
    day: Day,
    water: Lanes,
    generated: Lanes,
    sediment: Lanes,
    tile_flow: Lanes,
) -> None:
    """Turn nitrogen and phosphorus over, and carry them off with the sediment [t] and the water."""
    if hru.organic.model:
        organic_matter.turn_over(model, hru, day.index)
    else:
        if len(hru.septic):
            septic.refill_organic_pools(hru)
        nitrogen.decompose(model, hru)
    if len(hru.septic):
        septic.shelter_ammonium(hru)
    if model.dynamic_phosphorus:
        phosphorus.follow_availability(hru, day.index)
    for position, layer in enumerate(hru.soil):
        nitrogen.denitrify(hru, position)
        nitrogen.nitrify(layer)
    if model.dynamic_phosphorus:
        phosphorus.follow_stable_ratio(hru, day.index)
    if len(hru.septic):
        septic.treat_effluent(hru, day)
    nitrogen.deposit(subbasin.deposition[day.date.deposition_step], hru, water)
    water_moves = not hru.is_drained or any_lane(generated + tile_flow > 0)
    if water_moves:
        nitrogen.leach_nitrate(hru, generated, tile_flow)
    if model.dynamic_phosphorus:
        for layer in hru.soil:
            phosphorus.sorb_dynamically(layer)
    else:
        for layer in hru.soil:
            phosphorus.sorb_at_fixed_rates(layer.pools, hru.phosphorus_balance)
    if any_lane(sediment > 0):
        erosion.strip_topsoil(hru, sediment, generated)
    if hru.organic.model == CENTURY:
        century.wash_out(hru, (water > 0.01) & (generated > 1e-6), sediment, generated)
    if water_moves:
        phosphorus.leach_phosphorus(hru, generated)


@process
def delay_subsurface_flow(hru: Hru, lateral_flow: Lanes, tile_flow: Lanes) -> tuple[Lanes, Lanes]:
    """Return the lateral and tile flow of this and earlier days that reach the channel."""
    hru.lateral_store, lateral_flow = drain_store(hru.lateral_store + lateral_flow, hru.lateral_response)
    if hru.has_tiles:
        hru.tile_store, tile_flow = drain_store(hru.tile_store + tile_flow, hru.tile_response)
    return lateral_flow, tile_flow


@process
def impound_and_withdraw(
    model: Model,
    subbasin: Subbasin,
    hru: Hru,
    day: Day,
    surface_flow: Lanes,
    lateral_flow: Lanes,
    tile_flow: Lanes,
    pet: Lanes,
) -> tuple[Lanes, Lanes]:
    """Pass wetlands, ponds and the pothole, and take water for use. Return the flow left, and its lateral part."""
    quick_flow, month = surface_flow + lateral_flow, subbasin.months[day.date.month]
    if subbasin.has_wetlands:
        released = pass_wetland(model, hru, quick_flow, tile_flow, day.rain, pet)
        quick_flow = quick_flow * (1 - hru.wetland.drained_share) + released
        lateral_flow *= 1 - hru.wetland.drained_share
    surface_flow = quick_flow - lateral_flow
    if subbasin.has_ponds and model.steps_a_day:
        pass_pond_by_steps(model, subbasin, hru, pet, month.ponds_may_fill)
    elif subbasin.has_ponds:
        released = pass_pond(hru, quick_flow, day.rain, pet, month.ponds_may_fill)
        quick_flow = quick_flow * (1 - hru.pond.drained_share) + released
        surface_flow *= 1 - hru.pond.drained_share
        lateral_flow *= 1 - hru.pond.drained_share
    if hru.has_pothole:
        quick_flow += pass_pothole(model, hru, surface_flow, pet)
    if subbasin.withdraws:
        # SWAT scales the subbasin's depth by the HRU's share once more, and so takes less than .wus states.
        depth = hru.withdrawal_share / (10 * subbasin.hectares)
        pump(hru.aquifer, month.from_shallow_aquifer * depth, month.from_deep_aquifer * depth)
        hru.pond.volume = maximum(hru.pond.volume - month.from_ponds * hru.withdrawal_share, 0.0)
    if hru.is_irrigated:
        irrigation.order_water(hru)
    return quick_flow, lateral_flow
