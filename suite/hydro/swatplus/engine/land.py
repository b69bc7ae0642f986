"""One day of one HRU, in SWAT+'s order."""

from suite.hydro.equations.atmosphere import bare_soil_share
from suite.hydro.equations.curves import drain_store
from suite.hydro.equations.subbasin_balance import record
from suite.hydro.lanes import Lanes, any_lane, maximum, process, rare_process, where
from suite.hydro.swatplus.engine.management.cropping import graze, start_plant
from suite.hydro.swatplus.engine.management.schedule import (
    end_year,
    follow_schedule,
    follow_tables,
    point_at,
    start_season,
)
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.processes.atmosphere import (
    fall_and_melt,
    find_pet,
    intercept,
    start_day,
    update_soil_temperature,
)
from suite.hydro.swatplus.engine.processes.evaporation import evaporate
from suite.hydro.swatplus.engine.processes.growth import grow_community
from suite.hydro.swatplus.engine.processes.nutrients import (
    decay_litter,
    leach,
    mineralise,
    nitrify_and_sorb,
    total_litter,
)
from suite.hydro.swatplus.engine.processes.runoff import (
    erode_nutrients,
    sediment_yield,
    set_curve_number,
    surface_runoff,
    take_run_on,
)
from suite.hydro.swatplus.engine.processes.soil_water import fill_cracks, open_cracks, percolate
from suite.hydro.swatplus.engine.processes.tiles import drain_tiles
from suite.hydro.swatplus.engine.processes.water_bodies import hold_excess, pass_wetland
from suite.hydro.swatplus.engine.state import Day, Hru

_MIDYEAR = 181


@rare_process
def start_period(model: Model, hru: Hru) -> None:
    """Give an HRU its next land use. The plants and the residue of the one before vanish."""
    period = hru.periods[hru.periods_begun]
    hru.periods_begun += 1
    hru.next_period_day = hru.periods[hru.periods_begun].first_day if hru.periods_begun < len(hru.periods) else -1
    hru.plants, hru.schedule, hru.rotation_year = period.plants, period.schedule, period.rotation_year
    hru.erodibility, hru.canopy_capacity = period.erodibility, period.canopy_capacity
    hru.paved_share, hru.uses_drains = period.paved_share, period.uses_drains
    set_curve_number(hru, period.curve_number)
    for plant in hru.plants:
        start_plant(model, hru, plant)
    hru.litter_mass = total_litter(hru)
    if len(hru.schedule.operations):
        point_at(hru, hru.schedule.first_operation, hru.next_operation == hru.next_operation)


@process
def land_day(model: Model, hru: Hru, index: int, day_of_stretch: int) -> None:
    """Take an HRU through a day, and send its yield to what it drains into."""
    day, soil_water_before = model.today, hru.soil_water
    start_day(model, hru, day, index)
    if len(hru.schedule.tables):
        follow_tables(model, hru, day)
    hru.heat_fraction += maximum(day.temperature, 0.0) * hru.station.per_yearly_heat

    cover = hru.cover if model.behaviour.older_residue else hru.shoot_mass + hru.litter_mass
    bare_share = bare_soil_share(cover)
    update_soil_temperature(hru, day, cover, bare_share)
    water, melt = fall_and_melt(model, hru, day, intercept(hru, day.rain))
    run_on: Lanes = 0.0
    if len(hru.run_on):
        run_on = take_run_on(hru, day_of_stretch)
        if hru.is_wetland:  # SWAT+ adds the mm as if they were m³
            hru.wetland.pool.volume += run_on
        else:
            water += run_on
    cracks: Lanes = 0.0
    if model.has_cracks:
        cracks = open_cracks(hru, soil_water_before)
    find_pet(model, hru, day)
    evaporation, transpiration_demand = evaporate(hru, day, bare_share)
    if len(hru.schedule.operations):
        follow_schedule(model, hru, day)

    runoff, infiltration, sediment = _divide_water(model, hru, day, water, run_on, cracks)
    unabsorbed = water - infiltration - model.carried.et
    bypass: Lanes = 0.0
    if model.has_cracks:
        infiltration, bypass = fill_cracks(hru, infiltration, cracks)
    recharge, lateral, excess = percolate(hru, infiltration + _added_water(hru, run_on))
    if model.has_cracks:
        recharge += bypass
        for layer in hru.soil:
            layer.percolation += layer.crack_flow
    runoff += hold_excess(model, hru, excess) if hru.is_wetland else excess
    tile: Lanes = 0.0
    if hru.is_drained:
        tile = drain_tiles(model, hru, runoff, unabsorbed)

    if any_lane(hru.grazing_days != 0):
        graze(model, hru, hru.grazing_days != 0)
        hru.grazing_days -= where(hru.grazing_days != 0, 1.0, 0.0)
    if model.mineralises or model.behaviour.repeats_litter_decay:
        decay_litter(model, hru, day_of_stretch)
    if model.mineralises:
        mineralise(model, hru)
    nitrify_and_sorb(model, hru)
    grow_community(model, hru, day, transpiration_demand)
    model.carried.et = evaporation + day.transpiration
    if any_lane(sediment >= 1e-4):
        erode_nutrients(model, hru, where(water > 0, sediment, 0.0), runoff)
    if model.behaviour.older_residue:
        hru.cover = hru.shoot_mass + total_litter(hru)
    top, station = hru.soil[0], hru.station
    top.nitrate += station.wet_nitrate * day.rain + station.dry_nitrate
    top.ammonium += station.wet_ammonium * day.rain + station.dry_ammonium
    leach(hru, runoff, tile)

    hru.surface_store, runoff = drain_store(maximum(hru.surface_store + runoff, 1e-6), hru.surface_response)
    hru.lateral_store, lateral = _drain_subsurface(hru.lateral_store + lateral, hru.lateral_response)
    if hru.is_drained:
        hru.drains.stored, tile = _drain_subsurface(hru.drains.stored + tile, hru.drains.response)
    for outlet in hru.outlets:
        sent = outlet.surface * runoff + outlet.lateral * lateral + outlet.tile * tile + outlet.recharge * recharge
        outlet.target[day_of_stretch] += sent
    if len(model.balance):
        today, share = model.balance[index], hru.basin_share
        today.precipitation += share * day.rain
        today.pet += share * day.pet
        today.et += share * (evaporation + day.transpiration + hru.wetland.evaporation)
        today.snowmelt += share * melt
        today.surface_runoff += share * runoff
        today.lateral_flow += share * lateral
        today.tile_flow += share * tile
        today.percolation += share * recharge
        today.water_yield += share * (runoff + lateral + tile)
        today.soil_water_change += share * (hru.soil_water - soil_water_before)
        weather = day.rain, day.pet, evaporation + day.transpiration + hru.wetland.evaporation, melt
        flows = runoff, lateral, 0.0, recharge, runoff + lateral + tile
        record(hru.recording, index, weather, flows, (hru.soil_water, hru.snow))
    _turn_calendar(model, hru, day)


@process
def _divide_water(
    model: Model, hru: Hru, day: Day, water: Lanes, run_on: Lanes, cracks: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Return runoff and infiltration [mm], and the sediment [t]."""
    sediment: Lanes = 0.0
    if hru.is_wetland:
        runoff, infiltration = pass_wetland(model, hru, day, run_on)
    else:
        runoff = maximum(surface_runoff(model, hru, water) - cracks, 0.0) + hru.irrigation_runoff
        infiltration = maximum(water - runoff, 0.0)
        if any_lane(runoff > 1e-6):
            sediment = sediment_yield(model, hru, day, runoff)
    return runoff, infiltration, sediment


@process
def _drain_subsurface(stored: Lanes, response: Lanes) -> tuple[Lanes, Lanes]:
    """Return what stays and what leaves [mm]. A trickle stays, which decides whether a channel counts as dry."""
    leaving = where(stored * response < 1e-6, 0.0, stored * response)
    return stored - leaving, leaving


@process
def _added_water(hru: Hru, run_on: Lanes) -> Lanes:
    """Return what else enters the soil [mm]: irrigation, or in a wetland the run-on, which its pool has had too."""
    added = run_on / (10 * hru.hectares) if hru.is_wetland else hru.irrigation
    hru.irrigation = hru.irrigation_runoff = 0.0
    return added


@process
def _turn_calendar(model: Model, hru: Hru, day: Day) -> None:
    ends_year = day.date.day_of_year == day.date.last_day
    if ends_year:
        end_year(model, hru)
    if day.date.day_of_year == _MIDYEAR if hru.is_southern else ends_year:
        start_season(hru)
