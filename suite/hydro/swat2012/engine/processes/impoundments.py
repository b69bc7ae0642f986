"""Ponds, wetlands and potholes, which catch part of an HRU's flow, and reservoirs in the river network."""

from suite.hydro.equations.routing import pond_target, surface_area, weir_head
from suite.hydro.lanes import Lanes, clip, maximum, minimum, power, process, rare_process, sqrt, where
from suite.hydro.swat2012.engine.model import Model, Reservoir, ReservoirMonth
from suite.hydro.swat2012.engine.state import Hru, Impoundment

SPILLWAY, MONTHLY_RECORD, TARGET, DAILY_RECORD, PRINCIPAL_TARGET, WEIR = range(6)  # IRESCO


@process
def fill(store: Impoundment, area: Lanes, inflow: Lanes, rain: Lanes, pet: Lanes) -> Lanes:
    """Add inflow [m³] and rain, and take evaporation and seepage. Return the seepage [m³]."""
    seepage = 10 * area * store.seepage
    volume = store.volume + inflow + 10 * area * (rain - store.evaporation_share * pet) - seepage
    store.volume = where(volume < 0.001, 0.0, volume)
    return where(volume < 0.001, maximum(seepage + volume, 0.0), seepage)


@process
def release(store: Impoundment, target: Lanes) -> Lanes:
    """Spill what is above the full volume, or else move towards the target. Return m³."""
    gradual = maximum(store.volume - target, 0.0) / store.release_days
    outflow = where(store.volume > store.full_volume, store.volume - store.full_volume, gradual)
    store.volume -= outflow
    return outflow


@process
def pass_wetland(model: Model, hru: Hru, quick_flow: Lanes, tile_flow: Lanes, rain: Lanes, pet: Lanes) -> Lanes:
    """Return the wetland's outflow [mm over the HRU]. Its seepage is lost."""
    wetland, inflow = hru.wetland, quick_flow
    area = surface_area(wetland.volume, wetland.area_coefficient, wetland.area_exponent)
    if not model.revision.wetland_area_is_unshared:
        area *= hru.share
    # SWAT does not take this water off the day's yield. Only the baseflow's recession notices the loss.
    if hru.tiles_feed_wetland:
        inflow += tile_flow
    if hru.baseflow_feeds_wetland:
        inflow += hru.aquifer.baseflow
        hru.aquifer.baseflow *= 1 - maximum(wetland.drained_share * (1 - area / hru.hectares), 0.0)
    fill(wetland, area, 10 * inflow * (hru.hectares * wetland.drained_share - area), rain, pet)
    return release(wetland, wetland.normal_volume) / (10 * hru.hectares)


@process
def pass_pond(hru: Hru, quick_flow: Lanes, rain: Lanes, pet: Lanes, may_fill: bool) -> Lanes:
    """Return the pond's outflow [mm over the HRU]. Its seepage enters the shallow aquifer at once."""
    pond = hru.pond
    area = surface_area(pond.volume, hru.share * pond.area_coefficient, pond.area_exponent)
    seepage = fill(pond, area, 10 * quick_flow * hru.hectares * pond.drained_share, rain, pet)
    hru.aquifer.above_threshold += seepage / (10 * hru.hectares)
    wetness = hru.soil_water / hru.field_capacity
    target = pond.full_volume if may_fill else pond_target(pond.normal_volume, pond.full_volume, wetness)
    return release(pond, target) / (10 * hru.hectares)


@rare_process
def pass_pothole(model: Model, hru: Hru, surface_flow: Lanes, pet: Lanes) -> Lanes:
    """Return what the pothole adds to the HRU's yield [mm]. One that is not impounding swallows its inflow."""
    pothole, inflow = hru.pothole, surface_flow * hru.pothole.drained_share
    active = pothole.impounding & (pothole.drained_share > 0)
    volume = pothole.volume + inflow
    cone_ha = 3.1416e-4 * power(30 * volume * hru.hectares / (3.1416 * hru.hillslope.slope), 0.6666)
    kept = minimum(volume, pothole.capacity)
    kept -= minimum(pothole.tile_flow, kept)
    seepage = minimum(24 * pothole.conductivity * minimum(cone_ha / hru.hectares, 1.0), kept)
    evaporation = maximum(1 - hru.stand.leaf_area / model.shading_leaf_area, 0.0) * pet
    pothole.seepage = where(active, seepage, 0.0)
    pothole.volume = where(active, maximum(kept - seepage - evaporation, 0.0), pothole.volume)
    return where(active, volume - kept, 0.0) - inflow


@process
def flow_over_weir(reservoir: Reservoir, inflow: Lanes, net_rain: Lanes) -> tuple[Lanes, Lanes]:
    """Step through the day. Return the outflow [m³] and the last area [ha]."""
    outflow: Lanes = 0.0
    area: Lanes = 0.0
    for _ in range(reservoir.weir_steps):
        head = weir_head(reservoir.volume / reservoir.normal_volume, reservoir.stage_linear, reservoir.stage_quadratic)
        area = reservoir.principal_area * (1 + reservoir.area_slope * head)
        spilled = where(head > 1e-6, reservoir.weir * head * sqrt(head), 0.0)
        reservoir.volume += (inflow + 10 * area * net_rain) / reservoir.weir_steps - spilled
        outflow += spilled
    return outflow, area


@rare_process
def pass_reservoir(
    reservoir: Reservoir, month: ReservoirMonth, inflow: Lanes, rain: Lanes, pet: Lanes, wetness: Lanes, recorded: float
) -> tuple[Lanes, Lanes]:
    """Balance the reservoir for a day, at its subbasin's soil wetness. Return its outflow and its seepage [m³]."""
    net_rain = rain - reservoir.evaporation_share * pet - reservoir.seepage
    area = surface_area(reservoir.volume, reservoir.area_coefficient, reservoir.area_exponent)
    if reservoir.rule != WEIR:
        reservoir.volume += inflow + 10 * area * net_rain
    withdrawn = minimum(month.withdrawal, reservoir.volume)
    reservoir.volume -= withdrawn

    outflow: Lanes = recorded
    if reservoir.rule == SPILLWAY:
        outflow = clip(reservoir.volume - reservoir.normal_volume, 0.0, reservoir.spillway_release)
    elif reservoir.rule == TARGET or reservoir.rule == PRINCIPAL_TARGET:
        target = where(
            month.target_follows_soil,
            pond_target(reservoir.normal_volume, reservoir.full_volume, wetness),
            month.target,
        )
        if reservoir.rule == TARGET:  # SWAT overwrites the withdrawal with the wetness, and so loses its return flow
            withdrawn = where(month.target_follows_soil, 0.0, withdrawn)
        outflow = maximum((reservoir.volume - target) / reservoir.release_days, reservoir.least_target_release)
    elif reservoir.rule == WEIR:
        outflow, area = flow_over_weir(reservoir, inflow, net_rain)
    outflow += maximum(reservoir.volume - reservoir.full_volume, 0.0) / reservoir.spill_days

    # From an empty reservoir SWAT still sends what the rule asks for.
    empty = reservoir.volume < 0.001
    seepage = maximum(10 * area * reservoir.seepage + where(empty, reservoir.volume, 0.0), 0.0)
    limited = minimum(maximum(outflow, month.least_release), month.greatest_release)
    if reservoir.rule != WEIR:
        limited = minimum(limited, reservoir.volume)
        reservoir.volume -= limited
    reservoir.volume = where(empty, 0.0, reservoir.volume)
    return where(empty, outflow, limited + withdrawn * reservoir.return_share), seepage
