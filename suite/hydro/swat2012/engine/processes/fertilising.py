"""Fertiliser and manure, and the grazing that drops it. Amounts are kg/ha."""

from suite.hydro.lanes import Lanes, Mask, clip, maximum, minimum, process, rare_process, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.optional_state import C_FARM
from suite.hydro.swat2012.engine.processes.soil_options import organic_matter
from suite.hydro.swat2012.engine.processes.soil_options.organic_matter import Application, Litter
from suite.hydro.swat2012.engine.state import Fertiliser, Hru


@process
def add_fertiliser(
    hru: Hru, position: int, fertiliser: Fertiliser, amount: Lanes, how: Application, mineral_phosphorus: Lanes
) -> None:
    """Add to one layer. The organic matter of a single application is split between the fresh pool and humus."""
    pools, fresh_share = hru.soil[position].pools, 0.5 if how == Application.SINGLE else 1.0
    pools.nitrate += amount * fertiliser.nitrate
    pools.ammonium += amount * fertiliser.ammonium
    pools.solution_phosphorus += amount * mineral_phosphorus
    if hru.organic.model and not (hru.organic.model == C_FARM and how == Application.CONTINUOUS):
        organic_matter.add_organic_fertiliser(hru, position, fertiliser, amount, how)
        if hru.organic.model == C_FARM:
            return
    pools.fresh_nitrogen += amount * fertiliser.organic_nitrogen * fresh_share
    pools.active_nitrogen += amount * fertiliser.organic_nitrogen * (1 - fresh_share)
    pools.fresh_phosphorus += amount * fertiliser.organic_phosphorus * fresh_share
    pools.humic_phosphorus += amount * fertiliser.organic_phosphorus * (1 - fresh_share)


@rare_process
def fertilise(hru: Hru, fertiliser: Fertiliser, amount: Lanes, surface_share: Lanes, mineral_phosphorus: Lanes) -> None:
    """Split an application between the top 10 mm and the layer below."""
    add_fertiliser(hru, 0, fertiliser, amount * surface_share, Application.SINGLE, mineral_phosphorus)
    add_fertiliser(hru, 1, fertiliser, amount * (1 - surface_share), Application.SINGLE, mineral_phosphorus)


@rare_process
def fertilise_on_stress(model: Model, hru: Hru, lacking_nitrogen: Mask, phosphorus_stress: Lanes) -> None:
    """Apply nitrogen up to the expected harvest's, or by the growth still to come, within the year's limit."""
    auto = hru.auto_fertiliser
    missing = auto.target - hru.stand.nitrogen
    for layer in hru.soil:
        missing -= layer.pools.nitrate + layer.pools.ammonium
    wanted = where(auto.by_growth_stage, auto.most_at_once * (1 - hru.stand.heat_fraction), missing)
    nitrogen = where(
        lacking_nitrogen, minimum(clip(wanted, 0.0, auto.most_at_once), auto.most_a_year - auto.this_year), 0.0
    )
    auto.this_year += nitrogen
    mineral = auto.fertiliser.nitrate + auto.fertiliser.ammonium
    per_amount = where(mineral > 1e-4, mineral, 1.0)
    # Phosphorus comes along, a seventh of the nitrogen, only while the plant is short of it.
    phosphorus = where(phosphorus_stress <= 0.75, per_amount / 7, 0.0)
    if model.revision.auto_fertiliser_brings_own_phosphorus:
        phosphorus = where(phosphorus_stress <= 0.75, phosphorus, auto.fertiliser.mineral_phosphorus)
        nitrogen = where(mineral > 1e-4, nitrogen, 0.0)
    fertilise(hru, auto.fertiliser, where(nitrogen > 1e-6, nitrogen / per_amount, 0.0), auto.surface_share, phosphorus)


@rare_process
def spread_continuously(hru: Hru) -> None:
    """Advance a continuous fertilising by a day."""
    spreading = hru.spreading
    due = spreading.active & (spreading.days_since == spreading.interval)
    amount = where(due, maximum(spreading.amount, 0.0), 0.0)
    add_fertiliser(
        hru, 0, spreading.fertiliser, amount, Application.CONTINUOUS, spreading.fertiliser.mineral_phosphorus
    )
    spreading.days_since = where(due, 1.0, spreading.days_since + 1)
    spreading.days_left -= 1
    spreading.active &= spreading.days_left != 0


@rare_process
def graze(hru: Hru) -> None:
    """Let the herd eat, trample and drop manure for a day, while there is more than the least biomass."""
    stand, grazing, top = hru.stand, hru.grazing, hru.soil[0].pools
    feeding = grazing.active & (stand.biomass > grazing.least_biomass)
    eaten = where(feeding, minimum(grazing.eaten, stand.biomass - grazing.least_biomass), 0.0)
    trampled = where(feeding, minimum(grazing.trampled, stand.biomass - eaten - grazing.least_biomass), 0.0)
    organic_matter.add_litter(hru, 0, Litter.TRAMPLED, trampled > 0, trampled, trampled * stand.nitrogen_share)
    left = 1 - (eaten + trampled) / stand.biomass
    stand.leaf_area = where(feeding, where(stand.biomass > 1, stand.leaf_area * left, 0.05), stand.leaf_area)
    stand.heat_fraction = where(feeding, where(stand.biomass > 1, stand.heat_fraction * left, 0.0), stand.heat_fraction)
    stand.biomass -= eaten + trampled
    nitrogen, phosphorus = (eaten + trampled) * stand.nitrogen_share, (eaten + trampled) * stand.phosphorus_share
    stand.nitrogen = where(feeding, maximum(stand.nitrogen - nitrogen, 0.0), stand.nitrogen)
    stand.phosphorus = where(feeding, maximum(stand.phosphorus - phosphorus, 0.0), stand.phosphorus)
    top.residue += trampled
    top.fresh_nitrogen += trampled * stand.nitrogen_share
    top.fresh_phosphorus += trampled * stand.phosphorus_share
    manure = where(feeding, grazing.manure, 0.0)
    add_fertiliser(hru, 0, grazing.fertiliser, manure, Application.DUNG, grazing.fertiliser.mineral_phosphorus)
    grazing.active &= grazing.days_left != 0
