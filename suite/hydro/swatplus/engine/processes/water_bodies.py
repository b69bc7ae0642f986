"""Wetland HRUs, paddies and reservoirs. Volumes are m³."""

from suite.hydro.equations.routing import surface_area, weir_head
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, maximum, minimum, power, process, rare_process, spread, where
from suite.hydro.swatplus.engine.model import Model, Reservoir
from suite.hydro.swatplus.engine.processes.decisions import asked_for, decide_release
from suite.hydro.swatplus.engine.processes.soil_water import room_for_seepage
from suite.hydro.swatplus.engine.rules import Deed, Operation
from suite.hydro.swatplus.engine.state import Day, Dissolved, Hru, Station, WaterBody


@rare_process
def _release(model: Model, pool: WaterBody, station: Station, index: int, inflow: Lanes, scale: float) -> Lanes:
    """Return the sum of the releases that the body's table asks for. ``scale`` shrinks the volumes that they use."""
    decide_release(model, pool, station, index, inflow)
    total: Lanes = 0.0
    for action in pool.release.actions:
        asked = asked_for(model, action)
        if not any_lane(asked):
            continue
        if action.deed == Deed.RELEASE_OVER_WEIR and model.behaviour.older_wetlands:  # m³/s taken for m³, and doubled
            head = pool.volume / (10_000 * pool.area) - pool.weir_height
            flow = where(head > 0, action.amount * power(head, action.exponent), 0.0)
            total = where(asked, 2 * (total + flow), total)
            continue
        if action.deed == Deed.RELEASE_OVER_WEIR:
            flow = _weir_flow(action, pool.volume, pool, asked, 0.0)
            total += flow
            if model.behaviour.releases_twice:
                pool.volume -= flow
            continue
        capacities = scale * (action.principal_share * pool.principal + action.emergency_share * pool.emergency)
        flow = action.amount + action.volume_share * pool.volume + action.inflow_share * inflow + capacities
        flow = maximum(flow, action.least_release)
        total = where(asked, maximum(total + flow, 0.0), total)
        if model.behaviour.releases_twice and action.deed == Deed.DRAW_DOWN:
            pool.volume = where(asked, maximum(pool.volume - total, 0.0), pool.volume)
    return total


@rare_process
def _weir_flow(weir: Operation, volume: Lanes, pool: WaterBody, flowing: Mask, spilled: Lanes) -> Lanes:
    """Return what passes a weir in a day, hour by hour."""
    square_metres, total = 10_000 * pool.area, spilled
    for _ in range(24):
        head = maximum((volume - total) / square_metres - pool.weir_height, 0.0)
        flowing &= head > 0
        if not any_lane(flowing):
            break
        hourly = 3600 * 0.45 * pool.area * weir.amount * power(head, weir.exponent)
        total += where(flowing, minimum(hourly, head * square_metres), 0.0)
        flowing &= (volume - total) / square_metres - pool.weir_height > 1e-4
    return total


@rare_process
def pass_wetland(model: Model, hru: Hru, day: Day, run_on: Lanes) -> tuple[Lanes, Lanes]:
    """Return the outflow and the seepage [mm]. The pool takes all precipitation, even what canopy and snow hold."""
    wetland, pool, cubic_metres_a_mm = hru.wetland, hru.wetland.pool, 10 * hru.hectares
    volume = pool.volume + (day.rain + hru.irrigation) * cubic_metres_a_mm
    pool.area = hru.hectares
    older = model.behaviour.older_wetlands
    if not (wetland.is_paddy or older):
        head = weir_head(volume / (pool.principal + 1e-9), wetland.head_linear, wetland.head_quadratic + 5e-10)
        pool.area *= where(volume > 0, clip(1 + wetland.area_factor * head, 0.01, 1.0), 1.0)
    leaking = clip(240 * pool.conductivity * pool.area, 0.0, maximum(volume, 0.0))
    seepage = leaking / cubic_metres_a_mm
    if any_lane(seepage > 0.1):
        taken = room_for_seepage(hru, seepage, 0.9 if older else 0.999)
        leaking, seepage = where(taken < seepage, taken * cubic_metres_a_mm, leaking), taken
    pool.volume, wetland.seepage = volume - leaking, seepage
    if wetland.holds_nutrients:
        _seep_nutrients(hru, wetland.dissolved, where(volume > 0.01, leaking / volume, 0.0))
    pool.depth = pool.volume / (1000 * cubic_metres_a_mm)
    outflow: Lanes = 0.0
    if model.behaviour.releases_twice or not wetland.is_paddy:
        outflow = _release(model, pool, hru.station, day.index, run_on, 1.0)
        if not model.behaviour.releases_twice:
            pool.volume -= outflow
    if wetland.is_paddy:
        overflowing = pool.volume / (1000 * cubic_metres_a_mm) > pool.weir_height
        kept = pool.emergency
        if not model.behaviour.releases_twice:
            kept = wetland.spill_volume if day.index >= wetland.first_day_of_spill_volume else spread(0.0)
        spilled = where(overflowing, maximum(pool.volume - kept, 0.0), 0.0)
        spilled = _weir_flow(model.paddy_weir, pool.volume, pool, overflowing, spilled)
        pool.volume -= spilled
        outflow = where(overflowing, outflow + spilled, 0.0)
    left = where(pool.volume < 1e-6, 0.0, pool.volume)
    # An overdrawn pool once kept a negative depth, which irrigation then filled.
    pool.depth, pool.volume = (pool.volume if older else left) / (1000 * cubic_metres_a_mm), left
    if wetland.holds_nutrients:
        _settle_nutrients(hru, day, outflow, 1.0 if older else 0.2)
    return outflow / cubic_metres_a_mm, seepage


@rare_process
def _seep_nutrients(hru: Hru, source: Dissolved, share: Lanes) -> None:
    """Move a share of some nutrients from the water into the top layer, or with a negative share back again."""
    top, dissolved, seeped = hru.soil[0], hru.wetland.dissolved, hru.wetland.seeped
    nitrate, ammonium, phosphorus = share * source.nitrate, share * source.ammonium, share * source.phosphorus
    seeped.nitrate, seeped.ammonium, seeped.phosphorus = nitrate, ammonium, phosphorus
    dissolved.nitrate -= nitrate
    dissolved.ammonium -= ammonium
    dissolved.phosphorus -= phosphorus
    top.nitrate += nitrate
    top.ammonium += ammonium
    top.active_phosphorus += phosphorus


@rare_process
def _settle_nutrients(hru: Hru, day: Day, outflow: Lanes, most: float) -> None:
    """Let up to a share settle, by the concentration, and let the outflow take its share of the rest."""
    wetland, dissolved, volume = hru.wetland, hru.wetland.dissolved, hru.wetland.pool.volume
    staying, per_volume = (
        where(volume > 0, volume / (volume + outflow), 0.0),
        1000 * hru.hectares / maximum(volume, 1e-6),
    )
    rate = wetland.nitrogen_settling * power(spread(wetland.nitrogen_warming_factor), day.temperature - 20)
    kept = 1 - most * clip(
        rate * ((dissolved.nitrate + dissolved.ammonium) * per_volume - wetland.least_nitrogen), 0.0, 1.0
    )
    dissolved.nitrate *= kept * staying
    dissolved.ammonium *= kept * staying
    rate = wetland.phosphorus_settling * power(spread(wetland.phosphorus_warming_factor), day.temperature - 20)
    kept = 1 - most * clip(rate * (dissolved.phosphorus * per_volume - wetland.least_phosphorus), 0.0, 1.0)
    dissolved.phosphorus *= kept * staying


@process
def hold_excess(model: Model, hru: Hru, excess: Lanes) -> Lanes:
    """Keep behind the weir what a wetland's soil cannot hold. Return what runs off for lack of one [mm]."""
    pool, cubic_metres_a_mm = hru.wetland.pool, 10 * hru.hectares
    escaping = where((pool.weir_height < 0.001) & (not model.behaviour.older_wetlands), excess, 0.0)
    pool.volume += (excess - escaping) * cubic_metres_a_mm
    pool.depth = where(excess > 0, pool.volume / (1000 * cubic_metres_a_mm), pool.depth)
    if hru.wetland.holds_nutrients:
        left = hru.wetland.seepage - (0 * excess if model.behaviour.older_wetlands else excess)
        _seep_nutrients(hru, hru.wetland.seeped, where(left > 1e-6, -minimum(excess / left, 1.0), 0.0))
    return escaping


@process
def pass_reservoir(model: Model, reservoir: Reservoir, station: Station, index: int, inflow: Lanes) -> Lanes:
    """Return the outflow. The release is decided before rain falls, and evaporation and seepage come after it."""
    if index < reservoir.first_day:
        return inflow
    pool = reservoir.pool
    pool.volume += inflow
    wanted = _release(model, pool, station, index, inflow, 0.5 if model.behaviour.halves_reservoirs else 1.0)
    weight = where(wanted > reservoir.past_release, reservoir.rising_weight, reservoir.falling_weight)
    reservoir.past_release = wanted = wanted * weight + reservoir.past_release * (1 - weight)
    volume = pool.volume + 10 * station.rain[index] * pool.area
    outflow = minimum(wanted, volume)
    losses = (10 * station.pet[index] * pool.evaporation_factor + 240 * pool.conductivity) * pool.area
    pool.volume = volume = maximum(volume - outflow - losses, 0.0)
    pool.area = surface_area(volume, reservoir.area_coefficient, reservoir.area_exponent)
    return outflow
