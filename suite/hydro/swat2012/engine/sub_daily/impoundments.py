"""Ponds and reservoirs in a sub-daily run. Their evaporation is always 0.6 of PET."""

from suite.hydro.equations.routing import pond_target, surface_area
from suite.hydro.lanes import Lanes, clip, maximum, minimum, rare_process, spread, where
from suite.hydro.swat2012.engine.model import Model, Reservoir, ReservoirMonth, Step
from suite.hydro.swat2012.engine.processes.impoundments import MONTHLY_RECORD, SPILLWAY, TARGET, fill, release
from suite.hydro.swat2012.engine.state import Hru, Subbasin


@rare_process
def pass_pond_by_steps(model: Model, subbasin: Subbasin, hru: Hru, pet: Lanes, may_fill: bool) -> None:
    """Pass the runoff of unpaved ground through the pond. SWAT releases a whole day's share in every step."""
    pond, cubic_metres_a_mm = hru.pond, 10 * hru.hectares
    wetness = hru.soil_water / hru.field_capacity
    target = pond.full_volume if may_fill else pond_target(pond.normal_volume, pond.full_volume, wetness)
    for step in range(model.steps_a_day):
        runoff, area = model.step_release[step], surface_area(pond.volume, pond.area_coefficient, pond.area_exponent)
        inflow = 10 * runoff * (hru.hectares * pond.drained_share - area)
        seepage = fill(pond, area, inflow, subbasin.todays_rain[step], pet / model.steps_a_day)
        hru.aquifer.above_threshold += seepage / cubic_metres_a_mm
        gain = release(pond, target) / cubic_metres_a_mm - runoff * pond.drained_share
        subbasin.step_runoff[step] += hru.share * gain


@rare_process
def pass_reservoir_by_steps(step: Step, reservoir: Reservoir, month: ReservoirMonth, recorded: float) -> Lanes:
    """Balance the reservoir in each step. Return the last one's seepage [m³], which alone reaches the aquifer.

    SWAT does not apply the monthly limits of the release here, and takes a monthly record 86,400 times too large.
    """
    subbasin, steps, seepage = reservoir.subbasin, len(step.outflow), spread(0.0)
    wet_target = pond_target(reservoir.normal_volume, reservoir.full_volume, subbasin.wetness[0])
    target = where(month.target_follows_soil, wet_target, month.target)
    for at in range(steps):
        area = surface_area(reservoir.volume, reservoir.area_coefficient, reservoir.area_exponent)
        seepage = fill(reservoir, area, step.inflow[at], subbasin.todays_rain[at], subbasin.pet[0] / steps)
        volume, a_day = reservoir.volume, spread(recorded * (86400 if reservoir.rule == MONTHLY_RECORD else 1))
        if reservoir.rule == SPILLWAY:
            stored = minimum(volume, reservoir.full_volume)
            a_day = volume - stored + clip(stored - reservoir.normal_volume, 0.0, reservoir.spillway_release)
        elif reservoir.rule == TARGET:
            a_day = maximum(volume - target, 0.0) / reservoir.release_days
        outflow = minimum(a_day / steps, volume)
        withdrawn = minimum(month.withdrawal / steps, volume - outflow)
        reservoir.volume = volume - outflow - withdrawn
        step.outflow[at] = outflow + withdrawn * reservoir.return_share
    return seepage
