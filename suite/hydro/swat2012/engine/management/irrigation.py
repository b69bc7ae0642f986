"""Irrigation from aquifers, reaches, reservoirs and outside the basin."""

from suite.hydro.lanes import Lanes, Mask, any_lane, first, maximum, minimum, process, rare_process, spread, where
from suite.hydro.swat2012.engine.model import Model, Reach, Reservoir, Step
from suite.hydro.swat2012.engine.processes.groundwater import pump
from suite.hydro.swat2012.engine.state import Hru, Irrigation

REACH, RESERVOIR, SHALLOW_AQUIFER, DEEP_AQUIFER, OUTSIDE = 1, 2, 3, 4, 5
ON_PLANT_STRESS, ON_SOIL_DEFICIT, ALWAYS = 1, 2, 3
_TRACE_MM = 1e-20


@process
def apply_water(irrigation: Irrigation, watered: Mask, depth: Lanes, runoff_share: Lanes) -> None:
    """Set what infiltrates at the next chance, and what runs off [mm]."""
    irrigation.infiltrating = where(watered, depth * (1 - runoff_share), irrigation.infiltrating)
    irrigation.running_off = where(watered, depth * runoff_share, irrigation.running_off)


@process
def is_dry(hru: Hru) -> Mask:
    """Say where the automatic trigger is met."""
    trigger, threshold = hru.irrigation.trigger, hru.irrigation.threshold
    stressed = (trigger == ON_PLANT_STRESS) & (hru.stand.water_stress < threshold)
    return stressed | ((trigger == ON_SOIL_DEFICIT) & (hru.field_capacity - hru.soil_water > threshold))


@process
def stored(hru: Hru, source: Lanes) -> Lanes:
    """Return what one of the HRU's aquifers holds [mm]."""
    shallow = maximum(hru.aquifer.above_threshold + hru.aquifer.threshold, 0.0)
    return where(source == SHALLOW_AQUIFER, shallow, where(source == DEEP_AQUIFER, hru.aquifer.deep_storage, 0.0))


@process
def scheduled_depth(hru: Hru) -> Lanes:
    """Return the depth asked for [mm], which by default is the profile's field capacity."""
    depth = hru.irrigation.scheduled.depth
    return where(depth < 1e-6, hru.field_capacity, depth)


@rare_process
def irrigate_on_land(model: Model, hru: Hru, due: Mask, automatic: bool) -> None:
    """Water from an aquifer or from outside, and lower the aquifers of the source's subbasin in proportion.

    Scheduled irrigation that empties a deep aquifer leaves SWAT either nothing or a trace, as rounding has it. If
    automatic irrigation then finds a trace, wells without an efficiency become NaN. Such a run is marked, since
    two builds of one revision can differ by a tenth of its volume.
    """
    irrigation = hru.irrigation
    source, revision = irrigation.source, model.revision
    while any_lane(due):
        number = first(due, irrigation.number)
        now = due & (irrigation.number == number)
        due &= ~now
        wells = model.subbasin_by_number[number if 0 < number < len(model.subbasin_by_number) else 0].hrus
        available: Lanes = 0.0  # m³
        if not automatic:
            for well in wells:
                available += 10 * well.hectares * stored(well, source) * irrigation.scheduled.efficiency
        elif revision.irrigation_draws_on_whole_subbasin:
            for well in wells:
                available += 10 * well.hectares * stored(well, source)
        elif 0 < number <= len(model.hrus):
            # SWAT looks at the HRU of this number, though it pumps from the subbasin of this number.
            available += 10 * model.hrus[number - 1].hectares * stored(model.hrus[number - 1], source)
        # An aquifer that has become NaN sets no limit.
        depth = minimum(hru.field_capacity, where(source == OUTSIDE, 1e30, available / (10 * hru.hectares)))
        traced = now & (source == DEEP_AQUIFER) & (depth > 0) & (depth < 1e-10)
        if automatic and any_lane(traced):
            for well in wells:
                model.rests_on_rounding |= traced & (well.irrigation.automatic.efficiency == 0)
        now &= (depth > 0) & ~traced
        depth = minimum(depth, irrigation.automatic.depth if automatic else scheduled_depth(hru))
        as_automatic = (irrigation.threshold > 0) | automatic
        runoff_share = where(as_automatic, irrigation.automatic.runoff_share, irrigation.scheduled.runoff_share)
        apply_water(irrigation, now, depth, runoff_share)

        pumping = now & (source != OUTSIDE)
        if any_lane(pumping):
            paid = irrigation.infiltrating
            if not automatic:
                paid = where(hru.pothole.drained_share > 1e-6, paid * irrigation.scheduled.efficiency, depth)
            wanted = 10 * hru.hectares * paid
            share = where(available > (1e-4 if automatic else 0.01), wanted / available, 0.0)
            for well in wells:
                taken = stored(well, source) * share
                if automatic:
                    # A well that is not itself irrigated has no efficiency. It is emptied, or if empty becomes NaN.
                    own = (source == DEEP_AQUIFER) | revision.shallow_wells_use_own_efficiency
                    taken /= where(own, well.irrigation.automatic.efficiency, irrigation.automatic.efficiency)
                shallow, deep = pumping & (source == SHALLOW_AQUIFER), pumping & (source == DEEP_AQUIFER)
                pump(well.aquifer, where(shallow, taken, 0.0), where(deep, taken, 0.0))
                if not automatic:
                    emptied = deep & (share > 0.99999) & (taken > 0)
                    well.aquifer.deep_storage = where(emptied, _TRACE_MM, well.aquifer.deep_storage)


@process
def irrigate_automatically(model: Model, hru: Hru) -> None:
    """Water where the trigger has been met on enough days, if the source is not in the river network."""
    irrigation = hru.irrigation
    revision = model.revision
    on_land = irrigation.source > RESERVOIR
    if revision.irrigation_has_no_interval:
        on_land &= irrigation.threshold > 1e-6
    if revision.irrigation_source_renewed_on_land or revision.irrigation_source_renewed_daily:
        renewed = on_land | revision.irrigation_source_renewed_daily
        irrigation.source = where(renewed, irrigation.automatic.source, irrigation.source)
        irrigation.number = where(renewed, irrigation.automatic.number, irrigation.number)
        on_land = renewed & (irrigation.source > RESERVOIR)
    wanted = on_land & (is_dry(hru) | ((irrigation.trigger == ALWAYS) & (not revision.irrigation_has_no_interval)))
    due = wanted & ((irrigation.days_waited == irrigation.interval) | revision.irrigation_has_no_interval)
    irrigation.days_waited = where(due, 1.0, irrigation.days_waited + where(wanted, 1.0, 0.0))
    if any_lane(due):
        irrigate_on_land(model, hru, due, True)


@process
def order_water(hru: Hru) -> None:
    """End the HRU's day: say what it asks of the river network, and from where."""
    irrigation = hru.irrigation
    irrigation.infiltrating = 0.0
    irrigation.wanted_automatically = (irrigation.threshold > 0) & is_dry(hru)
    irrigation.scheduled_today &= ~irrigation.wanted_automatically
    irrigation.source = where(irrigation.scheduled_today, irrigation.scheduled.source, irrigation.automatic.source)
    irrigation.number = where(irrigation.scheduled_today, irrigation.scheduled.number, irrigation.automatic.number)


@rare_process
def forget_scheduled_orders(model: Model) -> None:
    """Start the day. A reach that runs before an HRU sees only its automatic irrigation, and takes that source."""
    for subbasin in model.subbasins:
        if subbasin.follows_a_reach:
            for hru in subbasin.hrus:
                irrigation = hru.irrigation
                irrigation.scheduled_today = False
                irrigation.source, irrigation.number = irrigation.automatic.source, irrigation.automatic.number


@process
def divert(hru: Hru, source: int, number: int, able: Mask, available: Lanes) -> Lanes:
    """Fill the HRU's order, if it is for this source, up to ``available`` [mm]. Return what that costs [m³]."""
    irrigation = hru.irrigation
    scheduled = irrigation.scheduled_today
    depth = minimum(where(scheduled, scheduled_depth(hru), irrigation.automatic.depth), available)
    ordered = (
        (scheduled | irrigation.wanted_automatically) & (irrigation.source == source) & (irrigation.number == number)
    )
    watered = ordered & able & (depth > 0)
    apply_water(
        irrigation,
        watered,
        depth,
        where(scheduled, irrigation.scheduled.runoff_share, irrigation.automatic.runoff_share),
    )
    depth = where(hru.pothole.drained_share > 1e-6, irrigation.infiltrating, depth)
    # SWAT divides even a scheduled watering by the automatic one's efficiency. If that is unset, the source is emptied.
    return where(watered, 10 * hru.hectares * depth / maximum(irrigation.automatic.efficiency, 1e-20), 0.0)


@rare_process
def irrigate_from_reach(step: Step, reach: Reach, outflow: Lanes) -> tuple[Lanes, Lanes]:
    """Take water from the reach's storage first, and then from its outflow.

    Return the outflow, and the share that is left of each step of a sub-daily run. SWAT takes the water from the steps
    even if the storage has given it.
    """
    left = spread(1.0)
    for hru in step.irrigated:
        irrigation = hru.irrigation
        is_source = (irrigation.source == REACH) & (irrigation.number == step.number)
        irrigation.infiltrating = where(is_source, 0.0, irrigation.infiltrating)
        spare = (outflow + reach.storage - irrigation.least_flow) * irrigation.flow_share
        limit = irrigation.greatest_diversion
        available = minimum(spare / (10 * hru.hectares), where(limit < 0, -1000 * limit / hru.hectares, limit))
        cost = divert(hru, REACH, step.number, outflow > irrigation.least_flow, available)
        left *= where(cost > 0, maximum(1 - cost * maximum(irrigation.automatic.efficiency, 1e-20) / outflow, 0.0), 1.0)
        emptied = (cost > 0) & (minimum(cost, spare) > reach.storage)
        outflow = where(emptied, maximum(outflow - (cost - reach.storage), 0.0), outflow)
        reach.storage = where(emptied, 0.0, reach.storage - where(cost > 0, minimum(cost, spare), 0.0))
    return outflow, left


@rare_process
def irrigate_from_reservoir(step: Step, reservoir: Reservoir) -> None:
    """Take water from the reservoir, before the day's inflow."""
    for hru in step.irrigated:
        cost = divert(hru, RESERVOIR, step.number, reservoir.volume > 0, reservoir.volume / (10 * hru.hectares))
        reservoir.volume = maximum(reservoir.volume - cost, 0.0)
