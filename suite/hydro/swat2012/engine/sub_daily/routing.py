"""Routing by Muskingum, or up to revision 664 by variable storage."""

from suite.hydro.equations.routing import RADIUS_EXPONENT, manual_storage_coefficient
from suite.hydro.lanes import (
    Lanes,
    maximum,
    minimum,
    power,
    process,
    rare_process,
    spread,
    sqrt,
    where,
)
from suite.hydro.swat2012.engine.model import Model, Reach, Step
from suite.hydro.swat2012.engine.processes.channel import pass_banks


@process
def filled_depth(reach: Reach, area: Lanes) -> Lanes:
    """Return the depth [m] at which a reach's section has this area [m²]."""
    bottom, side, plain = reach.bottom_width, reach.side_slope, 5 * reach.bankfull_width
    depth = sqrt(area / side + bottom * bottom / (4 * side * side)) - bottom / (2 * side)
    flooding = sqrt(maximum(area - reach.bankfull_area, 0.0) / 4 + plain * plain / 64) - plain / 8
    return where(area <= reach.bankfull_area, depth, reach.bankfull_depth + flooding)


@process
def wetted_at(reach: Reach, depth: Lanes) -> tuple[Lanes, Lanes]:
    """Return the wetted perimeter and the top width at a depth, all in m."""
    above = depth - reach.bankfull_depth
    flooded_perimeter = reach.bankfull_perimeter + 4 * reach.bankfull_width + 2 * 17**0.5 * above
    perimeter = where(above > 0, flooded_perimeter, reach.bottom_width + reach.bank_length * depth)
    width = where(above > 0, 5 * reach.bankfull_width + 8 * above, reach.bottom_width + 2 * depth * reach.side_slope)
    return perimeter, width


@process
def step_losses(model: Model, reach: Reach, leaving: Lanes, depth: Lanes, hours: Lanes) -> tuple[Lanes, Lanes]:
    """Return the seepage and evaporation of a step's outflow [m³].

    SWAT lets each step lose water for the travel time, up to an hour, however long the step is.
    """
    perimeter, width = wetted_at(reach, depth)
    exposure, evaporation = reach.length * minimum(hours, 1.0), model.reach_evaporation * reach.subbasin.pet[0]
    seeped = minimum(reach.conductivity * perimeter * exposure, leaving)
    return seeped, minimum(evaporation / model.steps_a_day * width * exposure, leaving - seeped)


@rare_process
def route_by_steps(model: Model, step: Step, reach: Reach, index: int) -> tuple[Lanes, Lanes]:
    """Pass each step's inflow through the reach. Return the day's outflow, before withdrawals, and seepage [m³]."""
    steps, pet = model.steps_a_day, reach.subbasin.pet[0]
    outflow = seepage = reach.water_depth = spread(0.0)
    for at in range(steps):
        inflow = step.entering_share * step.inflow[at]
        area = (inflow + reach.storage) / (1000 * reach.length)
        depth = filled_depth(reach, area)
        velocity = power(area / wetted_at(reach, depth)[0], RADIUS_EXPONENT) / reach.resistance
        hours = reach.length / (3.6 * velocity)
        if model.muskingum:
            leaving = reach.inflow_weight * inflow + reach.past_inflow_weight * reach.past_inflow
            leaving += reach.first_outflow if index == 0 and at == 0 else reach.past_outflow_weight * reach.past_outflow
            leaving, hours = maximum(leaving, 0.0), where(velocity * area > 1e-4, hours, 0.0)
            reach.past_inflow, reach.past_outflow = inflow, leaving
        else:  # the storage coefficient of an hour, too
            leaving = (inflow + reach.storage) * manual_storage_coefficient(24 * reach.length, velocity)
        seeped, evaporated = step_losses(model, reach, leaving, depth, hours)
        stored = reach.storage + inflow - leaving
        if model.muskingum and model.revision.dry_step_repeats_evaporation:
            stored -= where(leaving > seeped, 0.0, model.step_evaporation[at])
            model.step_evaporation[at] = where(leaving > seeped, evaporated, model.step_evaporation[at])
        leaving = maximum(leaving - seeped - evaporated + minimum(stored, 0.0), 0.0)
        reach.storage = maximum(stored, 0.0)
        if model.muskingum and at == steps - 1:
            released = where(reach.storage < 10, reach.storage, 0.0)
            leaving, reach.storage = leaving + released, reach.storage - released
        step.outflow[at] = leaving
        outflow += leaving
        seepage += seeped
        reach.water_depth += depth / steps
    from_banks = pass_banks(model, reach, seepage, pet)
    for at in range(steps):
        step.outflow[at] += from_banks / steps
    return outflow + from_banks, seepage
