"""Routing through a reach, by variable storage or Muskingum, with seepage, evaporation and bank storage."""

from suite.hydro.equations.routing import RADIUS_EXPONENT, manual_storage_coefficient, share_loss, storage_coefficient
from suite.hydro.lanes import Lanes, Mask, any_lane, ceil, clip, exp, log, maximum, minimum, process, where
from suite.hydro.swat2012.engine.model import Model, Reach

DEPTH_STEP = 0.01
"""SWAT raises the water by this much [m] until the channel carries the flow."""
_FLOODPLAIN_WIDTHS, _FLOODPLAIN_SLOPE = 5.0, 4.0
_FLOODPLAIN_BANK_LENGTH = 2 * (1 + _FLOODPLAIN_SLOPE**2) ** 0.5


@process
def wetted_section(reach: Reach, rate: Lanes, wet: Mask) -> tuple[Lanes, Lanes, Lanes]:
    """Return depth, area and wetted perimeter at the first depth step where Manning's flow reaches a rate [m³/s]."""
    flooded = rate > reach.bankfull_flow
    base_area = where(flooded, reach.bankfull_area, 0.0)
    width = where(flooded, _FLOODPLAIN_WIDTHS * reach.bankfull_width, reach.bottom_width)
    slope = where(flooded, _FLOODPLAIN_SLOPE, reach.side_slope)
    base_perimeter = where(flooded, reach.bankfull_perimeter + 4 * reach.bankfull_width, reach.bottom_width)
    banks = where(flooded, _FLOODPLAIN_BANK_LENGTH, reach.bank_length)
    needed = log(rate * reach.resistance)

    # Flow is close to a power of depth, so Newton's method on the logarithms lands on the step in two or three tries.
    steps = reach.depth_steps
    too_few: Lanes = 0.0
    for _ in range(100):
        rise = steps * DEPTH_STEP
        area, perimeter = base_area + (width + slope * rise) * rise, base_perimeter + banks * rise
        shortfall = needed - (1 + RADIUS_EXPONENT) * log(area) + RADIUS_EXPONENT * log(perimeter)
        gradient = (1 + RADIUS_EXPONENT) * (width + 2 * slope * rise) * perimeter - RADIUS_EXPONENT * banks * area
        too_few = where(shortfall > 0, steps, too_few)
        growth = exp(clip(shortfall * (area * perimeter / (rise * gradient)), -3.0, 3.0))
        better = where(wet, maximum(ceil(steps * growth), too_few + 1), steps)
        if not any_lane(better != steps):
            break
        steps = better
    reach.depth_steps = steps
    return rise + where(flooded, reach.bankfull_depth, 0.0), area, perimeter


@process
def lose_water(
    reach: Reach, outflow: Lanes, storage: Lanes, depth: Lanes, perimeter: Lanes, hours: Lanes, evaporation: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Take seepage over some hours, and an evaporation [mm]. Return the outflow, the storage and the seepage."""
    wanted = hours * reach.conductivity * reach.length * perimeter
    seepage = where(outflow > 0, minimum(wanted, outflow + storage), 0.0)
    above_banks = depth - reach.bankfull_depth
    in_channel = reach.bottom_width + 2 * minimum(depth, reach.bankfull_depth) * reach.side_slope
    on_floodplain = _FLOODPLAIN_WIDTHS * reach.bankfull_width + 2 * _FLOODPLAIN_SLOPE * above_banks
    top_width = where((above_banks > 1e-5) & (1000 * above_banks >= evaporation), on_floodplain, in_channel)
    outflow, storage = share_loss(wanted + evaporation * reach.length * top_width, outflow, storage)
    return outflow, storage, seepage


@process
def route(model: Model, reach: Reach, inflow: Lanes, pet: Lanes, first_day: bool) -> tuple[Lanes, Lanes]:
    """Pass a day's inflow through the reach. Return its outflow and its seepage [m³]."""
    steps = reach.steps_a_day
    inflow /= steps
    outflow: Lanes = 0.0
    passed: Lanes = 0.0
    seepage: Lanes = 0.0
    step = 0
    while any_lane(step < steps):
        active = step < steps
        volume = inflow + reach.storage
        rate, wet = volume * (steps / 86400), active & ~(volume <= 0)  # NaN flows on, so that it shows
        depth, area, perimeter = wetted_section(reach, rate, wet)
        if model.muskingum:
            past_inflow = reach.storage if first_day else reach.past_inflow
            past_outflow = reach.storage if first_day else reach.past_outflow
            leaving = reach.inflow_weight * inflow + reach.past_inflow_weight * past_inflow
            leaving = clip(leaving + reach.past_outflow_weight * past_outflow, 0.0, volume)
        elif model.revision.reach_has_no_delay:
            leaving = inflow
        elif model.revision.storage_coefficient_as_in_manual:
            leaving = volume * manual_storage_coefficient(reach.length, rate / area)
        else:
            leaving = volume * storage_coefficient(reach.length, rate / area)
        daily = model.revision.muskingum_losses_are_daily
        evaporation = model.reach_evaporation * (pet if daily else pet / steps)
        leaving, storage, seeped = lose_water(
            reach, leaving, volume - leaving, depth, perimeter, 24 / steps, evaporation
        )
        passed += where(wet, leaving, 0.0)
        # Those revisions pass only the last step's seepage on to the banks.
        seepage = where(wet, seeped if daily else seepage + seeped, seepage)
        # If the day's last step is dry, SWAT forgets the earlier ones' outflow.
        outflow = where(wet, passed, where(active, 0.0, outflow))
        reach.water_depth = depth
        reach.storage = where(wet, storage, where(active, 0.0, reach.storage))
        reach.past_inflow = where(wet, inflow, where(active, 0.0, reach.past_inflow))
        reach.past_outflow = where(wet, leaving, where(active, 0.0, reach.past_outflow))
        step += 1

    released = where(reach.storage < 10, reach.storage, 0.0)
    outflow, reach.storage = outflow + released, reach.storage - released
    if reach.is_canal:
        outflow, reach.storage = 0 * outflow, reach.storage + outflow
    return outflow + pass_banks(model, reach, seepage, pet), seepage


@process
def pass_banks(model: Model, reach: Reach, seepage: Lanes, pet: Lanes) -> Lanes:
    """Store the day's seepage in the banks, and return what they give back to the reach [m³]."""
    revap = reach.bank_revap * reach.bankfull_width * pet
    banks = maximum(reach.bank_storage + seepage * (1 - model.deep_seepage_share) - revap, 0.0)
    reach.bank_storage = banks * (1 - reach.bank_response)
    return banks * reach.bank_response
