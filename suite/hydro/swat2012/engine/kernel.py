"""The compiled run of one block of parameter sets: stretch by stretch, fig.fig's commands in order."""

from suite.hashing import source_hash
from suite.hydro.lanes import EntryPoint, any_lane, maximum, rare_process, spread
from suite.hydro.swat2012.engine.land import land_day, start_hru, water_day
from suite.hydro.swat2012.engine.management.irrigation import (
    forget_scheduled_orders,
    irrigate_from_reach,
    irrigate_from_reservoir,
)
from suite.hydro.swat2012.engine.management.practices import update_land_use, update_plant
from suite.hydro.swat2012.engine.management.schedule import end_management_year, end_year
from suite.hydro.swat2012.engine.management.transfers import receive_transfer, transfer_water
from suite.hydro.swat2012.engine.model import Model, Step, Stretch
from suite.hydro.swat2012.engine.processes.atmosphere import prepare_day
from suite.hydro.swat2012.engine.processes.channel import route
from suite.hydro.swat2012.engine.processes.channel_shape import degrade, shape_reach
from suite.hydro.swat2012.engine.processes.impoundments import pass_reservoir
from suite.hydro.swat2012.engine.sub_daily.impoundments import pass_reservoir_by_steps
from suite.hydro.swat2012.engine.sub_daily.routing import route_by_steps
from suite.hydro.swat2012.engine.sub_daily.runoff import reach_ground, start_steps, yield_by_steps
from suite.hydro.swat2012.engine.sub_daily.variable_storage import route_wave
from suite.hydro.swat2012.txtinout.network import Code

COMPILED_PACKAGES = (
    "suite.hydro.core.simulator",
    "suite.hydro.lanes",
    "suite.hydro.equations",
    "suite.hydro.swat2012.engine",
    "suite.hydro.swat2012.revisions",
    "suite.hydro.swat2012.txtinout",
)
"""All that the compiled code draws on. Its cache is keyed on their source."""


@rare_process
def run_subbasin(model: Model, step: Step, stretch: Stretch) -> None:
    """Take each HRU through the stretch, and sum their yields. The land's yield stands for open water too."""
    subbasin = model.subbasins[step.position]
    for day in range(stretch.days):
        prepare_day(model, subbasin, model.days[day], stretch.first + day)
        step.outflow[day] = subbasin.pet[day] = subbasin.rain[day] = subbasin.wetness[day] = 0.0
    if model.steps_a_day:
        start_steps(model, subbasin, model.days[0])
    for hru in subbasin.hrus:
        cubic_metres_a_mm = 10 * subbasin.hectares * hru.share / subbasin.land_share
        for day in range(stretch.days):
            today = model.days[day]
            if hru.is_water:
                pet = water_day(model, hru, today)
                if model.steps_a_day:
                    reach_ground(model, subbasin, today, spread(0.0), spread(1.0), spread(0.0))
            else:
                water_yield, pet = land_day(model, subbasin, hru, today)
                step.outflow[day] += water_yield * cubic_metres_a_mm
            subbasin.pet[day] += hru.share * pet
            subbasin.rain[day] += hru.share * today.rain
            if model.steps_a_day:
                model.last_pet = pet
            if model.revision.reservoir_target_follows_soil or model.steps_a_day:
                subbasin.wetness[day] += hru.share * hru.soil_water / subbasin.field_capacity
    if model.steps_a_day:
        yield_by_steps(model, subbasin, step.outflow)


@rare_process
def run_reach(model: Model, step: Step, stretch: Stretch) -> None:
    reach = model.reaches[step.position]
    subbasin = reach.subbasin
    by_volume = model.muskingum or model.revision.steps_are_routed_by_stored_volume
    for day in range(stretch.days):
        index = stretch.first + day
        receive_transfer(model, step, day)
        if model.steps_a_day:
            model.last_pet = subbasin.pet[day]
            if by_volume:
                outflow, seepage = route_by_steps(model, step, reach, index)
            else:
                outflow, seepage = route_wave(model, step, reach)
        else:
            outflow, seepage = route(
                model, reach, step.entering_share * step.inflow[day], subbasin.pet[day], index == 0
            )
        if reach.degrades:
            degrade(model, reach, outflow)
        left = spread(1.0)
        if model.is_irrigated:  # only wells notice what the deep aquifer holds
            for hru in subbasin.hrus:
                hru.aquifer.deep_storage += seepage * model.deep_seepage_share / (10 * subbasin.hectares)
            outflow, left = irrigate_from_reach(step, reach, outflow)
        withdrawn = subbasin.months[model.dates[index].month].from_reach
        reach.outflow = maximum(outflow - withdrawn, 0.0)
        if not model.steps_a_day:
            step.outflow[day] = reach.outflow
        elif by_volume:
            for at in range(model.steps_a_day):
                step.outflow[at] = maximum(left * step.outflow[at] - withdrawn / model.steps_a_day, 0.0)
        if len(step.result):
            step.result[index] = reach.outflow / 86400


@rare_process
def run_reservoir(model: Model, step: Step, stretch: Stretch) -> None:
    reservoir = model.reservoirs[step.position]
    subbasin = reservoir.subbasin
    for day in range(stretch.days):
        index = stretch.first + day
        receive_transfer(model, step, day)
        model.last_pet = subbasin.pet[day]
        if index < reservoir.first_day:
            if not model.steps_a_day:  # there SWAT loses the water
                step.outflow[day] = step.inflow[day]
            continue
        irrigate_from_reservoir(step, reservoir)
        month, recorded = reservoir.months[model.dates[index].month], step.record[index] if len(step.record) else 0.0
        if model.steps_a_day:
            seepage = pass_reservoir_by_steps(step, reservoir, month, recorded)
        else:
            rain, pet, wetness = subbasin.rain[day], subbasin.pet[day], subbasin.wetness[day]
            step.outflow[day], seepage = pass_reservoir(
                reservoir, month, step.inflow[day], rain, pet, wetness, recorded
            )
        if any_lane(seepage > 0):
            for hru in subbasin.hrus:
                hru.aquifer.above_threshold += seepage / (10 * subbasin.hectares)


@rare_process
def run_block(model: Model) -> None:
    """Run the model from its first day to its last."""
    for subbasin in model.subbasins:
        for hru in subbasin.hrus:
            start_hru(model, subbasin, hru)
    for step in model.steps:
        if step.code == Code.ROUTE:
            shape_reach(model, model.reaches[step.position])
    for stretch in model.stretches:
        if model.stop:
            return
        if len(stretch.land_use):
            update_land_use(model, stretch.land_use)
        if model.is_irrigated:
            forget_scheduled_orders(model)
        for update in stretch.plant_updates:
            update_plant(model, update)
        for series in model.received:
            for day in range(stretch.days):
                series.of_stretch[day] = series.of_run[stretch.first + day]
        for step in model.steps:
            if step.code == Code.SUBBASIN:
                run_subbasin(model, step, stretch)
            elif step.code == Code.ROUTE:
                run_reach(model, step, stretch)
            elif step.code == Code.ROUTRES:
                run_reservoir(model, step, stretch)
            elif step.code == Code.TRANSFER:
                transfer_water(model, step, stretch.first)
            elif step.code == Code.ADD or step.code == Code.STRUCTURE:  # a structure only aerates the water
                for at in range(max(stretch.days, model.steps_a_day)):
                    step.outflow[at] = maximum(step.inflow[at] + step.other_inflow[at], 0.0)
            else:
                for at in range(max(stretch.days, model.steps_a_day)):
                    step.outflow[at] = step.record[stretch.first * max(model.steps_a_day, 1) + at]
        for series in model.handed_on:
            for day in range(stretch.days):
                series.of_run[stretch.first + day] = series.of_stretch[day]
        if stretch.ends_year or stretch.ends_southern_year:
            last = stretch.first + stretch.days - 1
            year = stretch.ends_year
            for subbasin in model.subbasins:
                subbasin.co2 += year * (model.co2_rise + year * model.co2_acceleration)
                for hru in subbasin.hrus:
                    if year:
                        end_year(model, subbasin, hru, last, year)
                    elif subbasin.southern:
                        end_management_year(model, subbasin, hru, last, model.dates[last].day_of_year)


# The hash is taken with the import, so that it describes the code in memory.
_SOURCE = source_hash(*COMPILED_PACKAGES)
CODE, EXTENDED_CODE = EntryPoint(run_block, _SOURCE), EntryPoint(run_block, _SOURCE, extended=True)
"""The second also has the processes of `soil_options`."""
