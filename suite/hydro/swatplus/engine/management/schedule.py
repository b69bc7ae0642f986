"""An HRU's decision tables and scheduled operations. Each lane keeps its own place in the schedule."""

from suite.hydro.lanes import Lanes, Mask, any_lane, clip, first, maximum, process, rare_process, spread, where
from suite.hydro.swatplus.engine.management.cropping import (
    burn,
    graze,
    harvest,
    harvest_litter,
    kill,
    set_age,
    sow,
)
from suite.hydro.swatplus.engine.management.fieldwork import fertilise, fertilise_pool, irrigate, puddle, till
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.processes.decisions import asked_for, decide
from suite.hydro.swatplus.engine.processes.organs import die_back
from suite.hydro.swatplus.engine.processes.runoff import set_curve_number
from suite.hydro.swatplus.engine.rules import Deed, Harvest, Operation
from suite.hydro.swatplus.engine.state import Day, Hru

_MOST_OPERATIONS_A_DAY = 1000


@rare_process
def follow_tables(model: Model, hru: Hru, day: Day) -> None:
    for position, table in enumerate(hru.schedule.tables):
        if decide(model, hru, position, day.index):
            for action in table.actions:
                chosen = asked_for(model, action)
                if any_lane(chosen):
                    _act(model, hru, action, chosen, day.index)
        for action in hru.schedule.postponed:
            use = hru.uses[action.use]
            if action.day_of_year == day.date.day_of_year and any_lane(use.pending):
                fertilise(model, hru, action, use.pending)
                use.pending = False
    if day.date.day_of_year == day.date.last_day:
        hru.rotation_year += 1
        for use in hru.uses:
            use.count = 0.0


@process
def _act(model: Model, hru: Hru, action: Operation, chosen: Mask, index: int) -> None:
    use = hru.uses[action.use]
    if action.is_counted:
        chosen &= use.count + 1 <= action.most_uses
        if not any_lane(chosen):
            return
        use.count += where(chosen, 1.0, 0.0)
    if action.is_timed:
        use.last_day = where(chosen, index - 1, use.last_day)
        use.has_been |= chosen
        if action.follows_another:
            hru.uses[action.use - 1].has_been &= ~chosen
    # Tables act before the counts of days go up, so what they do is a day older than a scheduled operation.
    _perform(model, hru, action, chosen, index - 1)


@process
def _heat(hru: Hru) -> Lanes:
    """Return the heat fraction by which operations are timed: the first plant's, or the year's while it is absent."""
    if not len(hru.plants):
        return hru.heat_fraction
    return where(hru.plants[0].growing, hru.plants[0].growth.heat, hru.heat_fraction)


@process
def follow_schedule(model: Model, hru: Hru, day: Day) -> None:
    due = (hru.due_date == day.date.month_and_day) | (_heat(hru) > hru.due_heat)
    if any_lane(due & ~hru.skipping):
        _work_through(model, hru, day)


@rare_process
def _work_through(model: Model, hru: Hru, day: Day) -> None:
    """Do the operations whose date has come, and then those whose heat units have."""
    operations, working = hru.schedule.operations, ~hru.skipping
    for by_heat in range(2):
        going = working
        for count in range(_MOST_OPERATIONS_A_DAY + 1):
            going &= _heat(hru) > hru.due_heat if by_heat else hru.due_date == day.date.month_and_day
            if count == _MOST_OPERATIONS_A_DAY:  # the executable would never end
                model.is_stuck |= going
                hru.skipping |= going
            waiting = going
            while any_lane(waiting):
                position = first(waiting, hru.next_operation)
                chosen = waiting & (hru.next_operation == position)
                waiting &= ~chosen
                _perform(model, hru, operations[position], chosen, day.index)
                if operations[position].deed != Deed.SKIP:
                    following = (position + 1) % len(operations)
                    point_at(hru, following, chosen)
                    if by_heat and operations[following].deed == Deed.SKIP and len(operations) > 1:
                        hru.skipping |= chosen
            going &= ~hru.skipping
            if len(operations) == 1 or not any_lane(going):
                break


@rare_process
def point_at(hru: Hru, position: int, chosen: Mask) -> None:
    operation = hru.schedule.operations[position]
    hru.next_operation = where(chosen, position, hru.next_operation)
    hru.due_date = where(chosen, operation.date, hru.due_date)
    hru.due_heat = where(chosen, operation.heat if operation.heat > 0 else 1e30, hru.due_heat)


@rare_process
def _perform(model: Model, hru: Hru, operation: Operation, chosen: Mask, index: int) -> None:
    deed, pool = operation.deed, hru.wetland.pool
    if Deed.SOW <= deed <= Deed.HARVEST_AND_KILL:
        _crop(model, hru, operation, chosen, index)
    elif deed == Deed.SKIP:
        hru.skipping |= chosen
    elif deed == Deed.TILL:
        till(model, hru, where(chosen, operation.share, 0.0), spread(operation.depth))
    elif deed == Deed.PUDDLE:
        puddle(model, hru, operation, chosen)
    elif deed == Deed.FERTILISE:
        if operation.is_scheduled or operation.fertiliser.surface_share == 1:
            if model.behaviour.fertilises_pools:
                fertilise_pool(hru, operation, chosen & (pool.volume > 0))
            chosen &= ~(pool.volume > 0)
        fertilise(model, hru, operation, chosen)
    elif deed == Deed.SPREAD_MANURE:
        fertilise(model, hru, operation, chosen)
    elif deed == Deed.FERTILISE_LATER:
        hru.uses[operation.use].pending |= chosen
    elif deed in (Deed.IRRIGATE, Deed.FLOOD):
        total = hru.irrigation_total
        irrigate(model, hru, operation, chosen)
        if operation.is_scheduled or operation.is_counted:
            hru.irrigated_on = where(chosen, index, hru.irrigated_on)
        else:  # irr_demand keeps no account
            hru.irrigation_total = total
    elif deed == Deed.GRAZE:
        _send_herd(model, operation, chosen)
        if operation.is_scheduled:
            hru.grazing_days = where(chosen, operation.amount, hru.grazing_days)
        else:
            graze(model, hru, chosen)
    elif deed == Deed.BURN:
        burn(hru, operation, chosen)
    elif deed == Deed.CHANGE_CURVE_NUMBER:
        changed = clip(operation.share * hru.curve_number + operation.amount, 35.0, 95.0)
        set_curve_number(hru, where(chosen, changed, hru.curve_number))
    elif deed == Deed.SET_DRAIN_DEPTH:
        hru.drains.depth = where(chosen, operation.amount, hru.drains.depth)
        if operation.is_scheduled:
            hru.drains.reference_depth = where(chosen, operation.amount, hru.drains.reference_depth)
    elif deed == Deed.SET_WEIR:
        pool.weir_height = where(chosen, operation.amount / 1000, pool.weir_height)
        pool.principal = where(chosen, 10 * hru.hectares * operation.amount, pool.principal)
        pool.emergency = where(chosen, maximum(pool.emergency, operation.share * pool.principal), pool.emergency)
    elif deed == Deed.SET_ROTATION_YEAR:
        hru.rotation_year = where(chosen, operation.amount, hru.rotation_year)


@process
def _send_herd(model: Model, operation: Operation, chosen: Mask) -> None:
    herd, manure = model.herd, operation.fertiliser
    herd.eaten = where(chosen, operation.share, herd.eaten)
    herd.trampled = where(chosen, operation.trampled, herd.trampled)
    herd.least_mass = where(chosen, operation.least_mass, herd.least_mass)
    herd.nitrate = where(chosen, manure.nitrate, herd.nitrate)
    herd.ammonium = where(chosen, manure.ammonium, herd.ammonium)
    herd.phosphorus = where(chosen, manure.mineral_phosphorus, herd.phosphorus)


@process
def _crop(model: Model, hru: Hru, operation: Operation, chosen: Mask, index: int) -> None:
    """Sow, harvest or kill the plants that an operation names. A schedule passes over those not in the ground."""
    deed, scheduled = operation.deed, operation.is_scheduled
    harvests, kills = deed in (Deed.HARVEST, Deed.HARVEST_AND_KILL), deed in (Deed.KILL, Deed.HARVEST_AND_KILL)
    if deed == Deed.SOW:
        hru.planted_on = where(chosen, index, hru.planted_on)
    elif harvests and not scheduled:
        hru.harvested_on = where(chosen, index, hru.harvested_on)
    # A rotation of two crops names none in a third year.
    first_year = (hru.rotation_year == 1) | (operation.plants == operation.second_year_plants)
    second_year = hru.rotation_year == 2
    for position, plant in enumerate(hru.plants):
        in_first, in_second = operation.plants >> position & 1 == 1, operation.second_year_plants >> position & 1 == 1
        named, growing = chosen & ((second_year & in_second) | (first_year & in_first)), plant.growing
        if deed == Deed.SOW:
            if any_lane(named & ~growing):
                sow(model, hru, plant, operation, named & ~growing)
            continue
        # Which plants a schedule leaves alone, and whose heat units restart though they are not named.
        older = model.behaviour.older_management
        subject = chosen & growing if scheduled and not (older and kills) else chosen
        if scheduled and harvests:
            if operation.harvest == Harvest.RESIDUE and not older:
                harvest_litter(
                    hru, operation, (named if model.behaviour.leaves_least_litter and not kills else chosen) & ~growing
                )
            hru.harvested_on = where(named & subject, index, hru.harvested_on)
        if harvests and any_lane(named & subject):
            harvest(model, hru, plant, operation, named & subject)
        if kills and any_lane(named & subject):
            kill(model, hru, plant, named & subject)
        if deed == Deed.KILL:
            plant.growth.heat = where(chosen, 0.0, plant.growth.heat)
        elif (kills and scheduled) or (older and not kills):
            plant.growth.heat = where(subject, 0.0, plant.growth.heat)
        if kills and harvests == scheduled:
            hru.heat_fraction = where(subject, 0.0, hru.heat_fraction)


@rare_process
def end_year(model: Model, hru: Hru) -> None:
    """Thin overgrown stands, let organisms mix the top 50 mm, and make perennials a year older."""
    for plant in hru.plants:
        die_back(model, hru, plant)
    depth = clip(hru.soil[len(hru.soil) - 1].bottom, 0.0, 50.0)
    till(model, hru, where(hru.biomixing > 1e-6, hru.biomixing, 0.0), depth)
    for plant in hru.plants:
        if plant.species.is_perennial:
            set_age(plant, clip(plant.age + 1, 0.0, plant.species.years_to_maturity))


@rare_process
def start_season(hru: Hru) -> None:
    """End a skip, and restart the heat units: at New Year, or in the south in the middle of the year."""
    hru.heat_fraction, hru.skipping = 0.0, False
    operations = hru.schedule.operations
    waiting: Mask = len(operations) > 0
    while any_lane(waiting):
        position = first(waiting, hru.next_operation)
        chosen = waiting & (hru.next_operation == position)
        waiting &= ~chosen
        if operations[position].deed == Deed.SKIP:
            point_at(hru, (position + 1) % len(operations), chosen)
