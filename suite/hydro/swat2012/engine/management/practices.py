"""Changes on a given date: conservation practices, new values for a species, and new shares of the land."""

from suite.hydro.lanes import Span, exp, maximum, power, process, rare_process, where
from suite.hydro.swat2012.engine.model import Model, PlantUpdate
from suite.hydro.swat2012.engine.processes.runoff import set_curve_number
from suite.hydro.swat2012.engine.processes.tiles import connect_drains
from suite.hydro.swat2012.engine.state import DatedPractice, Hru, Impoundment, Plant
from suite.hydro.swat2012.txtinout.dated import Practice


@rare_process
def adopt_practice(hru: Hru, practice: DatedPractice) -> None:
    """Carry out a line of the HRU's .ops file."""
    hill = hru.hillslope
    set_curve_number(hru, practice.curve_number)
    if practice.code == Practice.TERRACES:
        shortening = power(practice.value_1 / hill.length, 0.6 * (1 - exp(-35.835 * hill.slope)))
        hru.erodibility = hill.erodibility * practice.practice_factor * shortening
    elif practice.code == Practice.CONTOURING or practice.code == Practice.STRIP_CROPPING:
        hru.erodibility *= where(hill.practice_factor > 0, practice.practice_factor / hill.practice_factor, 0.0)
        if practice.code == Practice.STRIP_CROPPING:  # it slows the storm's peak, but SWAT keeps the lag of runoff
            overland_hours = 0.0556 * power(hill.length * practice.value_1, 0.6) / power(hill.slope, 0.3)
            hru.concentration_hours += overland_hours - hill.overland_hours
    elif practice.code == Practice.DRAINS:
        hru.tile_depth, hru.impervious_depth = practice.value_1, practice.impervious_depth
        hru.drains.hours, hru.drains.lag_hours = practice.drain_hours, practice.lag_hours
        hru.drains.equivalent_depth, hru.drains.kirkham_factor = practice.equivalent_depth, practice.kirkham_factor
        connect_drains(hru)
        base, down = hru.soil[len(hru.soil) - 1], hill.free_percolation * practice.leak
        together = maximum(down + hill.free_lateral_flow, 1.0)
        base.percolation_share, base.lateral_share = down / together, hill.free_lateral_flow / together
        base.retained_share = maximum(1 - base.percolation_share - base.lateral_share, 0.0)
    elif practice.code == Practice.GENERIC:
        hru.runoff_kept, hru.subsurface_flow_kept = practice.runoff_kept, practice.subsurface_flow_kept


@process
def _update_species(plant: Plant, update: PlantUpdate) -> None:
    plant.harvest_index = where(plant.number == update.number, update.harvest_index, plant.harvest_index)
    plant.greatest_leaf_area = where(plant.number == update.number, update.greatest_leaf_area, plant.greatest_leaf_area)


@rare_process
def update_plant(model: Model, update: PlantUpdate) -> None:
    """One HRU's .ops file changes a species in the whole basin."""
    for plant in model.plants:
        _update_species(plant, update)
    for hru in model.hrus:
        _update_species(hru.plant, update)


@process
def _shrink(store: Impoundment, share: float) -> None:
    store.volume *= share
    store.normal_volume *= share
    store.full_volume *= share


@rare_process
def update_land_use(model: Model, shares: Span[float]) -> None:
    """Give the HRUs new shares. SWAT multiplies their ponds, wetlands and withdrawals by the share once more."""
    position = 0
    for subbasin in model.subbasins:
        for hru in subbasin.hrus:
            share = shares[position]
            position += 1
            subbasin.field_capacity += (share - hru.share) * hru.field_capacity
            hru.basin_share *= share / hru.share
            hru.share, hru.hectares = share, share * subbasin.hectares
            hru.withdrawal_share *= share
            _shrink(hru.pond, share)
            _shrink(hru.wetland, share)
