"""The rain of each step, its Green-Ampt runoff, and the delay of that runoff on its way to the reach."""

from suite.hydro.equations.curves import drain_store
from suite.hydro.equations.runoff import effective_conductivity, ponded_infiltration
from suite.hydro.equations.storms import fallen_share, storm_minutes
from suite.hydro.lanes import (
    Lanes,
    Mask,
    Span,
    any_lane,
    maximum,
    minimum,
    process,
    rare_process,
    spread,
    where,
)
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.runoff import todays_retention
from suite.hydro.swat2012.engine.state import Day, Hru, Subbasin


@process
def wet_or_dry_paving(model: Model, wet: Mask, rain: Lanes, pet: Lanes) -> None:
    """Fill the store on paved ground with a step's rain, or let it dry."""
    dried = minimum(model.paved_room + pet / model.steps_a_day, model.greatest_paved_room)
    model.paved_room = where(wet, maximum(model.paved_room - rain, 0.0), dried)


@rare_process
def generate_storm(subbasin: Subbasin, rain: Lanes, index: int) -> None:
    """Spread a day's generated rain over its steps. The time of concentration is that of the first HRU."""
    duration = storm_minutes(spread(subbasin.half_hour_shares[index]), subbasin.hrus[0].concentration_hours)
    steps, before = len(subbasin.todays_rain), spread(0.0)
    for step in range(steps):
        fallen = fallen_share(1440 / steps * (step + 1), duration)
        subbasin.todays_rain[step], before = rain * (fallen - before), fallen


@rare_process
def start_steps(model: Model, subbasin: Subbasin, day: Day) -> None:
    """Set each step's rain. The elevation bands' extra rain goes to the steps in proportion."""
    steps, month = model.steps_a_day, subbasin.months[day.date.month]
    gauge_rain, extra = day.weather.rain * month.rain_factor, spread(0.0)
    if len(subbasin.step_rain):
        for step in range(steps):
            subbasin.todays_rain[step] = month.step_rain_factor * subbasin.step_rain[day.index * steps + step]
    else:
        generate_storm(subbasin, gauge_rain, day.index)
    for band in subbasin.bands:
        extra += where(gauge_rain >= 0.01, band.share * band.extra_rain / gauge_rain, 0.0)
    subbasin.rain_of_steps = 0.0
    for step in range(steps):
        rain = subbasin.todays_rain[step]
        rain = subbasin.todays_rain[step] = where(rain > 0.0100001, maximum(rain * (1 + extra), 0.0), rain)
        subbasin.rain_of_steps += rain
        if model.revision.paving_is_wetted_once_a_subbasin:
            wet_or_dry_paving(model, rain > 0.017 * 1440 / steps, rain, model.last_pet)


@rare_process
def reach_ground(model: Model, subbasin: Subbasin, day: Day, caught: Lanes, liquid: Lanes, melt: Lanes) -> None:
    """Set each step's water. SWAT takes the canopy's catch off the steps twice, but not off the day's rain."""
    steps, again = model.steps_a_day, maximum(caught, 0.0)
    snowfall = where(day.snowing, day.rain * (1 - liquid), 0.0)
    for step in range(steps):
        rain = subbasin.todays_rain[step]
        first = minimum(rain, caught)
        second = minimum(rain - first, again) if step < steps - 1 else spread(0.0)
        caught, again = caught - first, again - second
        # A rounding error must not pass for rain, since paved ground dries only in a step without any.
        passing = where(rain - first - second > 1e-5, rain - first - second, 0.0)
        if subbasin.banded:  # the snowfall is taken off every step alike
            model.step_water[step] = maximum(passing + (melt - snowfall) / steps, 0.0)
        else:
            model.step_water[step] = passing * liquid + melt / steps


@rare_process
def run_off_by_steps(
    model: Model, subbasin: Subbasin, hru: Hru, water: Lanes, cracks: Lanes, pet: Lanes
) -> tuple[Lanes, Lanes]:
    """Return the day's runoff before the cracks and as it leaves the HRU [mm]. Add each step's to the subbasin's."""
    front, hours, paved = hru.front, 24 / model.steps_a_day, hru.connected_impervious
    computed = (water > 0.1) | (not model.revision.runoff_needs_a_tenth)
    conductivity = effective_conductivity(front.conductivity, 25400 / (todays_retention(model, hru) + 254))
    deficit = where(
        front.soaked | (hru.soil_water >= hru.field_capacity), 0.001, 1 - hru.soil_water / hru.field_capacity
    )
    suction, capacity = deficit * front.suction, where(front.soaked, front.capacity, 2000.0)
    rain = infiltrated = excess = generated = leaving = spread(0.0)
    for step in range(model.steps_a_day):
        falling, runoff = where(computed, model.step_water[step], 0.0), spread(0.0)
        front.capacity = where(computed, capacity, front.capacity)
        rain += falling
        ponded = falling > capacity * hours
        after = infiltrated + falling
        if any_lane(ponded):
            guess, searching = conductivity * hours + 0 * rain, ponded
            for _ in range(1000):
                better = ponded_infiltration(guess, infiltrated, conductivity * hours, suction)
                after = where(searching, better, after)
                searching &= maximum(better - guess, guess - better) > 0.001
                guess = better
                if not any_lane(searching):
                    break
            runoff = where(ponded, maximum(rain - after - excess, 0.0), 0.0) * (1 - paved)
        infiltrated, excess = after, where(ponded, rain - after, maximum(excess, 0.0))
        capacity = conductivity * (suction / (infiltrated + 1e-6) + 1)
        from_paving = paved * maximum(falling - model.paved_room, 0.0)
        if not model.revision.paving_is_wetted_once_a_subbasin:
            wet_or_dry_paving(model, falling > 0, falling, pet)
        swallowed = minimum(runoff, cracks)
        cracks -= swallowed
        hru.runoff_store, released = drain_store(hru.runoff_store + runoff - swallowed, hru.runoff_response)
        model.step_release[step] = released
        subbasin.step_runoff[step] += hru.share * (released + from_paving)
        generated += runoff + from_paving
        leaving += released + from_paving
    front.soaked = (computed & (rain > 12)) | (~computed & front.soaked)
    return generated, leaving


@rare_process
def yield_by_steps(model: Model, subbasin: Subbasin, outflow: Span[Lanes]) -> None:
    """Delay the runoff by the unit hydrograph, and add the slow flow. SWAT leaves out the deep aquifer's."""
    # Traces count as nothing, because variable storage routing treats a day without any inflow apart.
    steps, arriving = model.steps_a_day, subbasin.arriving_runoff
    slow = where(subbasin.slow_flow < 1e-6, 0.0, subbasin.slow_flow)
    rain = spread(0.0)
    for step in range(steps):
        rain += model.step_water[step]
        runoff = where(subbasin.step_runoff[step] < 1e-20, 0.0, subbasin.step_runoff[step])
        if any_lane(runoff > 0):
            for delay, share in enumerate(subbasin.unit_hydrograph):
                arriving[step + delay] += share * runoff
        subbasin.step_runoff[step] = 0.0
    following = where((slow > 0.1) & (rain > 0.1), model.slow_flow_following_rain, 0.0)
    for step in range(steps):
        share = where(following > 0, following * model.step_water[step] / rain, 0.0) + (1 - following) / steps
        outflow[step] = 10 * subbasin.hectares * (arriving[step] + slow * share)
    for step in range(len(arriving)):
        arriving[step] = arriving[step + steps] if step + steps < len(arriving) else spread(0.0)
    subbasin.slow_flow = 0.0
