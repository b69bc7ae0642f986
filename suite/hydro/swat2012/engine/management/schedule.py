"""The management schedule. Each lane keeps its own place in it, because a harvest can move the calendar."""

from suite.hydro.lanes import (
    Lanes,
    Mask,
    Span,
    any_lane,
    first,
    lanes_of,
    minimum,
    process,
    rare_process,
    where,
)
from suite.hydro.swat2012.engine.management import cropping
from suite.hydro.swat2012.engine.management.irrigation import RESERVOIR, irrigate_on_land
from suite.hydro.swat2012.engine.management.monsoon import await_monsoon
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.fertilising import fertilise, graze
from suite.hydro.swat2012.engine.processes.growth import precise_heat_fraction
from suite.hydro.swat2012.engine.processes.runoff import set_curve_number
from suite.hydro.swat2012.engine.processes.soil_options import organic_matter
from suite.hydro.swat2012.engine.processes.tillage import mix_soil
from suite.hydro.swat2012.engine.state import Hru, ScheduledOperation, Subbasin, Watering
from suite.hydro.swat2012.txtinout.schedule import Action

_BIOLOGICAL_DEPTH = 50.0


@process
def heat_progress(hru: Hru) -> Lanes:
    """Return the fraction that heat-unit operations wait for: the plant's, or the year's while nothing grows."""
    return where(hru.stand.growing, hru.stand.heat_fraction, hru.base_heat_fraction)


@process
def is_due(hru: Hru, day_of_year: int) -> Mask:
    """Say where the next operation's date has come, or its heat fraction may be passed."""
    return ~hru.year_is_over & ((hru.next_day == day_of_year) | (heat_progress(hru) >= hru.next_heat_fraction))


@process
def go_to(hru: Hru, lanes: Mask, position: int) -> None:
    """Make an operation the next one."""
    hru.position = where(lanes, position, hru.position)
    hru.next_day = where(lanes, hru.schedule[position].day, hru.next_day)
    hru.next_heat_fraction = where(lanes, hru.schedule[position].heat_fraction, hru.next_heat_fraction)


@process
def set_watering(watering: Watering, operation: ScheduledOperation, depth: Lanes, efficiency: Lanes) -> None:
    watering.source, watering.number = operation.whole_2, operation.whole_10
    watering.depth, watering.efficiency, watering.runoff_share = depth, efficiency, operation.value_7


@rare_process
def perform(model: Model, subbasin: Subbasin, hru: Hru, operation: ScheduledOperation) -> None:
    """Carry out an operation in every lane. Pesticides and street sweeping leave flow alone."""
    action, fertiliser = operation.action, operation.fertiliser
    irrigation, auto, grazing, spreading = hru.irrigation, hru.auto_fertiliser, hru.grazing, hru.spreading
    value_4, value_5 = operation.value_4, operation.value_5
    if action == Action.PLANT:
        cropping.sow(model, subbasin, hru, operation)
    elif action == Action.HARVEST_AND_KILL:
        cropping.harvest_and_kill(hru, operation.value_5, operation.value_6)
    elif action == Action.HARVEST:
        cropping.harvest(hru, operation.value_4, operation.value_5, operation.value_6)
    elif action == Action.KILL:
        cropping.kill(hru)
    elif action == Action.BURN:
        cropping.burn(hru, operation.value_4)
    elif action == Action.TILL:
        mix_soil(hru, value_4, value_5)
        hru.drains.roughness = operation.value_6
    elif action == Action.IMPOUND:
        hru.pothole.impounding = operation.whole_1 != 1
    elif action == Action.MONSOON_PLANT:
        cropping.choose_crop(model, subbasin, hru, operation)
        await_monsoon(hru.monsoon, operation)
    elif action == Action.MONSOON_RESTART:
        await_monsoon(hru.monsoon, operation)
    elif action == Action.FERTILISE:
        fertilise(hru, fertiliser, value_4, value_5, fertiliser.mineral_phosphorus)
    elif action == Action.AUTO_FERTILISE:
        auto.fertiliser, auto.by_growth_stage, auto.threshold = fertiliser, operation.whole_2 != 0, value_4
        auto.most_at_once, auto.most_a_year = value_5, operation.value_6
        auto.efficiency, auto.surface_share = operation.value_7, operation.value_8
        auto.target = where(auto.target < 1e-6, 150 * hru.plant.nitrogen_in_harvest, auto.target)
    elif action == Action.CONTINUOUS_FERTILISE:
        spreading.active, spreading.fertiliser, spreading.amount = True, fertiliser, value_4
        spreading.days_left, spreading.interval = operation.whole_1 - 1, operation.whole_3
        spreading.days_since = operation.whole_3
    elif action == Action.GRAZE:
        grazing.active, grazing.fertiliser, grazing.days_left = True, fertiliser, operation.whole_1
        grazing.eaten, grazing.trampled, grazing.manure = value_4, value_5, operation.value_6
        graze(hru)  # SWAT grazes twice on the first day
    elif action == Action.IRRIGATE:
        set_watering(irrigation.scheduled, operation, operation.value_4, operation.value_6)
        irrigation.scheduled_today = True
        if operation.whole_2 > RESERVOIR:
            irrigation.source, irrigation.number = operation.whole_2, operation.whole_10
    elif action == Action.AUTO_IRRIGATE:
        set_watering(irrigation.automatic, operation, operation.value_6, operation.value_5)
        irrigation.trigger, irrigation.threshold = operation.whole_1, value_4
        irrigation.interval = irrigation.days_waited = operation.whole_3
    if any_lane(operation.curve_number > 0) and action != Action.MONSOON_PLANT:
        set_curve_number(hru, operation.curve_number)


@process
def copy_lanes(target: Span[Lanes], source: Span[Lanes], lanes: Mask) -> None:
    for row in range(len(target)):
        target[row] = where(lanes, source[row], target[row])


@rare_process
def perform_in_lanes(
    model: Model, subbasin: Subbasin, hru: Hru, operation: ScheduledOperation, lanes: Mask, day: int
) -> None:
    """Carry out an operation in some lanes, by doing it in all and putting the others back."""
    others_wait = any_lane(~lanes)
    if others_wait:
        copy_lanes(lanes_of(model.spare_hru), lanes_of(hru), ~lanes)
        for position, layer in enumerate(hru.soil):
            copy_lanes(lanes_of(model.spare_soil[position]), lanes_of(layer), ~lanes)
        organic_matter.set_aside(hru, ~lanes, False)
    perform(model, subbasin, hru, operation)
    if others_wait:
        organic_matter.set_aside(hru, ~lanes, True)
        copy_lanes(lanes_of(hru), lanes_of(model.spare_hru), ~lanes)
        for position, layer in enumerate(hru.soil):
            copy_lanes(lanes_of(layer), lanes_of(model.spare_soil[position]), ~lanes)

    if operation.action == Action.IRRIGATE and operation.whole_2 > RESERVOIR:
        irrigate_on_land(model, hru, lanes, False)
    planting = operation.action == Action.PLANT or operation.action == Action.MONSOON_PLANT
    if planting:
        model.last_leaf_area = where(lanes, operation.value_5, model.last_leaf_area)
        model.last_biomass = where(lanes, operation.value_6, model.last_biomass)
    if operation.action == Action.TILL:
        organic_matter.mix(hru, lanes, operation.value_4, operation.value_5, day, True)
        latest = lanes & (model.last_roughness_day <= day)
        model.last_roughness = where(latest, operation.value_6, model.last_roughness)
        model.last_roughness_day = where(latest, day, model.last_roughness_day)
    if planting or operation.action == Action.HARVEST_AND_KILL or operation.action == Action.TILL:
        latest = lanes & (model.last_curve_number_day <= day)
        model.last_curve_number = where(latest, operation.curve_number, model.last_curve_number)
        model.last_curve_number_day = where(latest, day, model.last_curve_number_day)


@rare_process
def operate(model: Model, subbasin: Subbasin, hru: Hru, lanes: Mask, day: int, day_of_year: int, forced: bool) -> None:
    """Carry out the operations dated today, and then those whose heat fraction is passed, or if forced all of those."""
    for dated in (True, False):
        going = lanes
        while True:
            going &= (
                hru.next_day == day_of_year
                if dated
                else hru.next_heat_fraction <= (999 if forced else heat_progress(hru))
            )
            if not any_lane(going):
                break
            position = first(going, hru.position)
            now = going & (hru.position == position)
            if not (dated or forced):
                progress = where(hru.stand.growing, precise_heat_fraction(hru), hru.base_heat_fraction)
                going &= ~now | (progress > hru.schedule[position].heat_fraction)
                now &= going
            if any_lane(now) and hru.schedule[position].action != Action.END_YEAR:
                perform_in_lanes(model, subbasin, hru, hru.schedule[position], now, day)
                position += 1
                go_to(hru, now, position)
            hru.year_is_over |= now & (hru.schedule[position].action == Action.END_YEAR)
            going &= ~(now & hru.year_is_over)


@rare_process
def turn_schedule(hru: Hru, only_past_year_end: bool) -> None:
    """Step to the next operation, or back to the first. The schedule ends with one that does nothing."""
    pending: Mask = hru.position >= 0
    while any_lane(pending):
        position = first(pending, hru.position)
        now = pending & (hru.position == position)
        pending &= ~now
        if not only_past_year_end:
            go_to(hru, now, position + 1 if position + 2 < len(hru.schedule) else 0)
        elif hru.schedule[position].action == Action.END_YEAR:
            go_to(hru, now, position + 1)
            hru.year_is_over |= now & (hru.schedule[position + 1].action == Action.END_YEAR)


@rare_process
def end_management_year(model: Model, subbasin: Subbasin, hru: Hru, day: int, day_of_year: int) -> None:
    """Force the heat-unit operations still pending, and start the rotation's next year."""
    operate(model, subbasin, hru, hru.position >= 0, day, day_of_year, True)
    turn_schedule(hru, False)
    hru.base_heat_fraction, hru.year_is_over = 0.0, False


@rare_process
def end_year(model: Model, subbasin: Subbasin, hru: Hru, day: int, year: int) -> None:
    """Do what SWAT does on 31 December."""
    stand, auto = hru.stand, hru.auto_fertiliser
    mixing, depth = hru.biological_mixing > 0.001, minimum(hru.soil[len(hru.soil) - 1].bottom, _BIOLOGICAL_DEPTH)
    mix_soil(hru, where(mixing, hru.biological_mixing, 0.0), depth)
    organic_matter.mix(hru, mixing, hru.biological_mixing, depth, day, False)
    # In SWAT, mixing also applies the CNOP of the basin's last planting, harvest or tillage, whichever HRU that was in.
    # It does the same with the roughness of the last tillage.
    set_curve_number(hru, where(mixing, model.last_curve_number, 0.0))
    hru.drains.roughness = where(mixing & (model.last_roughness_day >= 0), model.last_roughness, hru.drains.roughness)
    cropping.follow_co2(model, subbasin, hru.plant)
    stand.age = where(hru.plant.tree, minimum(stand.age + 1, hru.plant.years_to_mature), stand.age)
    auto.target, auto.this_year = (year * auto.target + auto.last_harvest) / (year + 1), 0.0
    if model.calendar_years:
        end_management_year(model, subbasin, hru, day, -1)
    turn_schedule(hru, True)
