"""Aquifers and channels. Flows are m³ a day."""

from suite.hydro.equations.curves import linear_reservoir
from suite.hydro.equations.routing import RADIUS_EXPONENT
from suite.hydro.lanes import (
    Lanes,
    Mask,
    any_lane,
    clip,
    maximum,
    minimum,
    power,
    process,
    rare_process,
    spread,
    sqrt,
    where,
)
from suite.hydro.swatplus.engine.model import Aquifer, Channel, Model, Routing
from suite.hydro.swatplus.engine.state import Station

_HOURS, _DEPTH, _PERIMETER = range(3)


@process
def pass_aquifer(model: Model, aquifer: Aquifer, station: Station, index: int, inflow: Lanes) -> tuple[Lanes, Lanes]:
    """Return the baseflow, and the seepage to what lies below."""
    recharge = inflow / aquifer.cubic_metres_a_mm
    storage = aquifer.storage + recharge
    # Projects start with the water table right at the threshold of flow, so this must round as it does in SWAT+.
    depth = maximum(aquifer.bottom - storage / aquifer.millimetres_a_metre, 0.0)
    flow = clip(linear_reservoir(aquifer.flow, recharge, aquifer.response), 0.0, storage)
    aquifer.flow = flow = where(depth <= aquifer.flow_depth, flow, 0.0)
    storage -= flow
    seepage = minimum(recharge * aquifer.seepage_share, storage)
    storage -= seepage
    revap = where(depth < aquifer.revap_depth, minimum(station.pet[index] * aquifer.revap_factor, storage), 0.0)
    aquifer.storage = storage - revap
    if len(aquifer.channels):
        _feed_channels(aquifer)
    if len(model.balance):
        today, to_streams = model.balance[index], aquifer.basin_share * aquifer.stream_share * flow
        today.groundwater_flow += to_streams
        today.water_yield += to_streams
        today.revap += aquifer.basin_share * revap
    return flow * aquifer.cubic_metres_a_mm, seepage * aquifer.cubic_metres_a_mm


@rare_process
def _feed_channels(aquifer: Aquifer) -> None:
    """Share the baseflow by length among the channels that it reaches. As it falls, the smallest dry up first."""
    wetted = aquifer.wetted_length * aquifer.flow
    per_length: Lanes = 0.0
    started: Mask = False
    for fed in aquifer.channels:
        starts = ~started & (wetted >= fed.length_below)
        per_length = where(
            starts, aquifer.flow * aquifer.cubic_metres_a_mm / (fed.length + fed.length_below), per_length
        )
        started |= starts
        if fed.takes_it:
            fed.channel.baseflow = per_length * fed.length


@process
def _rated(channel: Channel, flow: Lanes, quantity: int) -> Lanes:
    """Read the rating curve. Flow need not rise along it, and the first piece that ends above the flow counts."""
    value: Lanes = 0.0
    for position in range(len(channel.rating) - 1, -1, -1):
        span = channel.rating[position]
        line = span.hours if quantity == _HOURS else span.depth if quantity == _DEPTH else span.perimeter
        value = where(flow < span.greatest_flow, line.intercept + flow * line.slope, value)
    return value


@process
def pass_channel(
    model: Model, channel: Channel, station: Station, index: int, inflow: Lanes, hydrograph: Lanes
) -> tuple[Lanes, Lanes]:
    """Return the outflow, and the hydrograph that the next channel gets."""
    entering = inflow + channel.baseflow
    channel.baseflow = 0.0
    if model.routing == Routing.BY_SPEED:
        outflow = routed = _route_by_speed(model, channel, station, index, entering)
    elif model.routing == Routing.UNDELAYED:
        outflow, routed = _pass_undelayed(model, channel, station, index, entering, hydrograph)
    else:
        # Only on its first day does a channel with several steps a day go by the hydrograph.
        share = where((channel.steps_a_day > 1) & (inflow > 0), hydrograph / inflow, 1.0) if index == 0 else spread(1.0)
        outflow = routed = _route(model, channel, station, index, entering, share)
    return where(channel.is_short, inflow, outflow), where(channel.is_short, 0.0, routed)


@process
def _muskingum(channel: Channel, inflow: Lanes, storage: Lanes, stepping: Mask) -> Lanes:
    outflow = channel.inflow_weight * inflow + channel.past_inflow_weight * channel.past_inflow
    outflow = maximum(minimum(outflow + channel.past_outflow_weight * channel.past_outflow, storage), 0.0)
    outflow = where(stepping & (storage >= 1e-6), outflow, 0.0)
    channel.past_inflow = where(stepping, where(storage >= 1e-6, inflow, 0.0), channel.past_inflow)
    channel.past_outflow = where(stepping, outflow, channel.past_outflow)
    return outflow


@process
def _route(model: Model, channel: Channel, station: Station, index: int, inflow: Lanes, counted: Lanes) -> Lanes:
    """Rain falls on a channel only if something flows in, and losses come from the storage within its banks.

    ``counted`` is the multiple of the inflow that the routing sees.
    """
    fed = inflow > 1e-6
    inflow = where(fed, inflow + station.rain[index] * channel.rain_volume, 0.0)
    storage = channel.storage + minimum(counted, 1.0) * inflow
    if model.routing == Routing.MUSKINGUM:
        # Without inflow of its own, a channel is given that of the last channel that had some.
        model.carried.channel_inflow = where(fed & ~channel.is_short, counted * inflow, model.carried.channel_inflow)
        outflow = _muskingum(channel, model.carried.channel_inflow, storage, ~channel.is_short)
    else:
        share = minimum(48 * model.storage_factor / (2 * channel.travel_hours + 24), 1.0)
        outflow = where(storage >= 1e-6, share * storage, 0.0)
        channel.travel_hours = where(storage >= 1e-6, _rated(channel, outflow, _HOURS), 0.0)
    storage -= outflow
    in_bed = minimum(storage, channel.bankfull_volume)
    losses = channel.seepage + station.pet[index] * channel.evaporation_volume
    channel.bed_storage = where(in_bed > 1e-6, maximum(in_bed - losses, 0.0), in_bed)
    channel.storage = storage - in_bed + channel.bed_storage
    return outflow


@rare_process
def _pass_undelayed(
    model: Model, channel: Channel, station: Station, index: int, inflow: Lanes, hydrograph: Lanes
) -> tuple[Lanes, Lanes]:
    """Release 61.0.1 routes the hydrograph, and then sends on the inflow instead, if there is any."""
    fed, in_a_step = inflow > 1e-6, hydrograph / channel.steps_a_day
    stored_in_a_step, storage = where(fed, clip(in_a_step, 0.0, inflow), 0.0), channel.storage
    if model.uses_muskingum:
        routed: Lanes = 0.0
        steps_left = channel.steps_a_day
        while any_lane(steps_left > 0):
            storage += where(steps_left > 0, stored_in_a_step, 0.0)
            released = _muskingum(channel, in_a_step, storage, steps_left > 0)
            routed, storage, steps_left = routed + released, storage - released, steps_left - 1
        last_rate = channel.past_outflow * channel.steps_a_day
    else:
        storage += stored_in_a_step
        routed = last_rate = storage * 24 / (_rated(channel, hydrograph, _HOURS) + channel.travel_hours + 24)
        channel.travel_hours = where(storage >= 1e-6, _rated(channel, routed, _HOURS), 0.0)
        storage -= routed
    channel.storage, channel.bed_storage = storage, minimum(storage, channel.bankfull_volume)
    seepage = minimum(24 * channel.conductivity * channel.length * _rated(channel, last_rate, _PERIMETER), storage)
    with_rain = routed + station.rain[index] * channel.rain_volume
    kept = where(with_rain > 1e-6, maximum(1 - seepage / with_rain, 0.0), 1.0)
    outflow = where(fed, inflow, kept * with_rain) - station.pet[index] * channel.evaporation_volume
    return maximum(outflow, 0.0), kept * routed


@process
def _section_flow(channel: Channel, depth: Lanes) -> tuple[Lanes, Lanes]:
    """Return the area [m²] and Manning's flow [m³/s] of a trapezoid whose bottom has the channel's width."""
    area = (channel.width + channel.side_slope * depth) * depth
    perimeter = channel.width + 2 * depth * sqrt(1 + channel.side_slope * channel.side_slope)
    return area, area * power(area / perimeter, RADIUS_EXPONENT) / channel.resistance


@rare_process
def _route_by_speed(model: Model, channel: Channel, station: Station, index: int, inflow: Lanes) -> Lanes:
    """Release a share of the storage that follows the day's peak speed. Rain and losses count only without inflow."""
    peak = inflow / 2700  # m³/s, as if it all came in an hour and a half
    centimetres: Lanes = 0.0  # the deepest that does not carry the peak
    for power_of_two in range(11, -1, -1):
        deeper = centimetres + (1 << power_of_two)
        centimetres = where(_section_flow(channel, 0.01 * deeper)[1] < peak, deeper, centimetres)
    centimetres = where(peak > _section_flow(channel, channel.depth)[1], minimum(centimetres, 100.0), centimetres)
    area, _ = _section_flow(channel, 0.01 * (centimetres + 1))
    daily_peak = inflow / channel.mean_to_peak
    shear = channel.shear_a_metre * _rated(channel, daily_peak, _DEPTH)
    channel.depth += where(peak > 1e-9, channel.bed_erodibility * maximum(shear - channel.critical_shear, 0.0), 0.0)
    hours = 24_000 * channel.length * area / daily_peak
    model.carried.travel_hours = hours = where((inflow > 1e-4) & ~channel.is_short, hours, model.carried.travel_hours)
    gain = station.rain[index] * channel.rain_volume - channel.seepage / 24
    gain = maximum(gain - station.pet[index] * channel.evaporation_volume, 0.0)
    # The routine for water quality drops a volume of under 10 litres, and with so small an inflow the whole storage.
    trickles = (inflow > 1e-4) & (inflow <= 0.01)
    storage = where(trickles | ((inflow > 1e-4) & (channel.storage <= 0.01)), 0.0, channel.storage)
    storage += where((inflow > 2.7e-6) & ~trickles, inflow, gain)
    outflow = storage * clip(24 * model.storage_factor / (hours + 24), 0.0, 1.0)
    channel.storage = channel.bed_storage = storage - outflow
    return outflow
