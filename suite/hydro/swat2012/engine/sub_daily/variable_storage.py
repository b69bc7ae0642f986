"""Variable storage routing with the slope of the water's surface, from revision 681. Flows are m³/s.

SWAT's searches stop at coarse tolerances, so their course is part of the result.
"""

from suite.hydro.lanes import (
    Lanes,
    Mask,
    any_lane,
    lanes_of,
    maximum,
    minimum,
    power,
    process,
    rare_process,
    spread,
    sqrt,
    where,
)
from suite.hydro.swat2012.engine.model import Model, Reach, Step, Wave
from suite.hydro.swat2012.engine.processes.channel import pass_banks
from suite.hydro.swat2012.engine.sub_daily.routing import step_losses

_LEAST_FLOW = 1e-4
_RECESSION_DAYS = 3
"""For so many days without inflow, the last wave runs on."""


@process
def magnitude(value: Lanes) -> Lanes:
    return maximum(value, -value)


@rare_process
def normal_section(reach: Reach, flow: Lanes) -> tuple[Lanes, Lanes]:
    """Return the area [m²] and depth [m] that carry a flow, by the secant method. The floodplain is 4 widths wide."""
    bottom, width, full_depth = reach.bottom_width, reach.bankfull_width, reach.bankfull_depth
    side = (width - bottom) / (2 * full_depth)
    banks = 2 * sqrt(1 + side * side)
    full_perimeter = bottom + banks * full_depth
    flooded = flow > reach.bankfull_area * power(reach.bankfull_area / full_perimeter, 2 / 3) / reach.resistance
    depth, area, last_depth, last_miss = 0.5 * full_depth, spread(0.0), spread(0.0), spread(0.0)
    searching = depth > 0
    for attempt in range(10):
        depth = where(searching & flooded, maximum(depth, full_depth), depth)
        above = where(flooded, depth - full_depth, 0.0)
        in_channel = where(flooded, reach.bankfull_area + above * width, depth * (bottom + side * depth))
        radius = in_channel / where(flooded, full_perimeter, bottom + banks * depth)
        on_plain = 3 * width * above
        miss = in_channel * power(radius, 2 / 3) / reach.resistance - flow
        miss += on_plain * power(above, 2 / 3) * sqrt(reach.slope) / reach.floodplain_roughness
        area = where(searching, in_channel + on_plain, area)
        searching &= magnitude(miss) >= 0.001 * maximum(flow, 1.0)
        if not any_lane(searching):
            break
        better = depth - miss * (depth - last_depth) / (miss - last_miss) if attempt else 1.1 * depth
        last_depth, last_miss, depth = depth, miss, where(searching, better, depth)
    return area, depth


@rare_process
def advance(reach: Reach, wave: Wave, inflow: Lanes, step_hours: float) -> None:
    """Move the wave on by a step. A reach that is still filling gives nothing."""
    area, depth = normal_section(reach, inflow)
    fall, hours_at_unit_velocity = 1000 * reach.length * reach.slope, reach.length / 3.6
    if any_lane(wave.filling):
        steepened, _ = normal_section(reach, inflow / sqrt(1 + depth / fall))
        wave.filling &= 2 * wave.stored + inflow <= hours_at_unit_velocity / step_hours * steepened
    first_hours = hours_at_unit_velocity / maximum(inflow / area, 0.1)
    past_hours = where(wave.travel_hours > 0, wave.travel_hours, first_hours)
    available = 0.5 * (wave.inflow + inflow) + wave.stored
    outflow, hours, searching = (wave.inflow + inflow + wave.outflow) / 3, past_hours, ~wave.filling
    low, high = spread(0.0), maximum(maximum(wave.inflow, inflow), wave.outflow)
    for _ in range(20):
        lower_area, lower_depth = normal_section(reach, outflow)
        steepening = sqrt(maximum(1 + (depth - lower_depth) / fall, 0.75))
        velocity = maximum((inflow + outflow) * steepening / (area + lower_area), 0.05)
        hours = where(searching, hours_at_unit_velocity / velocity, hours)
        miss = minimum(2 * step_hours / (past_hours + hours + step_hours), 0.99) * available - outflow
        searching &= magnitude(miss) >= 0.001 * (outflow + _LEAST_FLOW)
        low, high = where(miss > 0, outflow, low), where(miss > 0, high, outflow)
        outflow = where(searching, 0.5 * (low + high) + _LEAST_FLOW, outflow)
        searching &= high - low >= 0.001
        if not any_lane(searching):
            break
    outflow = maximum(outflow, _LEAST_FLOW)
    wave.stored = where(wave.filling, wave.stored + inflow, available - outflow)
    wave.travel_hours = where(wave.filling, 0.0, hours)
    wave.inflow, wave.outflow = inflow, where(wave.filling, wave.outflow, outflow)


@process
def start_wave(reach: Reach, fed: Mask, first_inflow: Lanes, seconds: float) -> None:
    """Start anew where there is inflow: from the reach's storage and the last wave's outflow, or else from empty."""
    wave = reach.wave
    wave.idle_days = where(fed, 0.0, wave.idle_days + 1)
    empty = (reach.storage <= 0.001) | (reach.next_outflow <= _LEAST_FLOW)
    wave.filling = (fed & empty) | (~fed & wave.filling)
    wave.stored = where(fed, where(empty, 0.0, reach.storage / seconds), wave.stored)
    wave.inflow = where(fed, where(empty, first_inflow, 0.0), wave.inflow)
    wave.outflow = where(fed, reach.next_outflow, wave.outflow)
    wave.travel_hours = where(fed, 0.0, wave.travel_hours)


@rare_process
def route_wave(model: Model, step: Step, reach: Reach) -> tuple[Lanes, Lanes]:
    """Return the day's outflow and seepage [m³]. Bank flow and withdrawals do not pass on downstream."""
    steps, wave = model.steps_a_day, reach.wave
    seconds, total = 86400 / steps, spread(0.0)
    for inflow in step.inflow:
        total += inflow / seconds
    fed, outflow, seepage = total > 0.01, spread(0.0), spread(0.0)
    reach.water_depth = 0.0
    start_wave(reach, fed, step.inflow[0] / seconds, seconds)
    for at in range(steps):
        advance(reach, wave, where(fed, step.inflow[at] / seconds, 0.0), seconds / 3600)
        flowing = ~wave.filling & (wave.idle_days <= _RECESSION_DAYS)
        leaving = where(flowing, wave.outflow * seconds, 0.0)
        area, depth = normal_section(reach, wave.outflow)
        seeped, evaporated = step_losses(model, reach, leaving, depth, reach.length * area / (3.6 * wave.outflow))
        stored = where(flowing, reach.storage + step.inflow[at] - leaving, 0.0)
        passed = where(flowing, maximum(leaving - seeped - evaporated + minimum(stored, 0.0), 0.0), 0.0)
        # Without any inflow, the wave still reaches the next reach, but this one records nothing.
        step.outflow[at] = where(total > 0, passed, leaving)
        reach.storage = where(total > 0, maximum(stored, 0.0), reach.storage)
        outflow += where(total > 0, passed, 0.0)
        seepage += where((total > 0) & flowing, seeped, 0.0)
        reach.water_depth += where((total > 0) & flowing, depth / steps, 0.0)
    ahead = reach.wave_ahead
    for row, value in enumerate(lanes_of(wave)):
        lanes_of(ahead)[row] = value
    advance(reach, ahead, spread(0.0), seconds / 3600)
    reach.next_outflow = where(~ahead.filling & (wave.idle_days < _RECESSION_DAYS), ahead.outflow, 0.0)
    return outflow + pass_banks(model, reach, seepage, reach.subbasin.pet[0]), seepage
