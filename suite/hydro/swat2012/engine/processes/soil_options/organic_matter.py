"""What the day and the management do to the pools of a carbon model. Amounts are kg/ha."""

from enum import IntEnum

from suite.hydro.equations.carbon import LITTER_CARBON, disturbance_after, lignin_share, metabolic_share
from suite.hydro.lanes import Lanes, Mask, lanes_of, maximum, minimum, optional_process, process, spread, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.optional_state import C_FARM, CENTURY, OrganicPools
from suite.hydro.swat2012.engine.processes.soil_options import c_farm, century
from suite.hydro.swat2012.engine.processes.tillage import mixed_share, update_sorption
from suite.hydro.swat2012.engine.state import Fertiliser, Hru

_DISTURBED_DAYS = 30
_MANURE_CARBON = 0.35


class Litter(IntEnum):
    """Where Century's litter comes from. SWAT treats each a little differently."""

    DIED_BACK = 0
    LEAVES = 1
    CLIPPINGS = 2
    KILLED_SHOOTS = 3
    KILLED_ROOTS = 4
    STRAW = 5
    HARVESTED_ROOTS = 6
    TRAMPLED = 7


class Application(IntEnum):
    """How a fertiliser reaches the soil."""

    SINGLE = 0
    CONTINUOUS = 1
    DUNG = 2


@optional_process
def turn_over(model: Model, hru: Hru, day: int) -> None:
    """Decay the organic matter, and denitrify."""
    if hru.organic.model == C_FARM:
        c_farm.turn_over(model, hru)
    else:
        century.turn_over(model, hru, day)
    for layer in hru.soil:
        update_sorption(layer)


@process
def split_litter(pools: OrganicPools, mass: Lanes, carbon: float, metabolic: Lanes, lignin: Lanes) -> None:
    """Add dry matter with this share of carbon. ``metabolic`` and ``lignin`` are shares of it too."""
    pools.metabolic += mass * metabolic
    pools.structural += mass * (1 - metabolic)
    pools.lignin += mass * lignin
    pools.metabolic_carbon += carbon * mass * metabolic
    pools.structural_carbon += carbon * mass * (1 - metabolic)
    pools.lignin_carbon += carbon * mass * lignin


@optional_process
def add_litter(hru: Hru, position: int, source: Litter, lanes: Mask, mass: Lanes, nitrogen: Lanes) -> None:
    """Give Century what the stand sheds. Litter also binds a share of the layer's mineral nitrogen."""
    if hru.organic.model != CENTURY:
        return
    soil, pools = hru.soil[position].pools, hru.organic.layers[position].pools
    mass, nitrogen = where(lanes, mass, 0.0), where(lanes, nitrogen, 0.0)
    if source == Litter.KILLED_SHOOTS or source == Litter.KILLED_ROOTS:
        nitrogen = spread(0.0)  # SWAT multiplies it by a share that only a harvest sets
    lignin = lignin_share(hru.stand.heat_fraction)
    metabolic = metabolic_share(mass * lignin, nitrogen)
    if source == Litter.TRAMPLED and hru.organic.has_first_grazing:
        metabolic = spread(0.0)
    if source == Litter.LEAVES or source == Litter.KILLED_SHOOTS or source == Litter.HARVESTED_ROOTS:
        lignin *= 1 - metabolic
    split_litter(pools, mass, LITTER_CARBON, metabolic, lignin)

    bound = where(lanes, 0.1 if position else 0.05, 0.0)
    if source != Litter.KILLED_SHOOTS and source != Litter.STRAW:  # with those, the bound nitrogen is lost
        nitrogen += bound * (soil.nitrate + soil.ammonium)
    structural = minimum(nitrogen, LITTER_CARBON / 150 * mass * (1 - metabolic))
    pools.structural_nitrogen += structural
    pools.metabolic_nitrogen += nitrogen - structural
    soil.nitrate *= 1 - bound
    soil.ammonium *= 1 - bound


@optional_process
def add_clippings(hru: Hru, mass: Lanes, nitrogen: Lanes) -> None:
    """Give Century what a harvest leaves behind."""
    if hru.organic.model != CENTURY:
        return
    add_litter(hru, 0, Litter.CLIPPINGS, hru.position >= 0, mass, nitrogen)
    # SWAT counts all their mass as lignin's carbon. Then each layer binds nitrogen, which the top layer pays for.
    hru.organic.layers[0].pools.lignin_carbon += mass * (1 - LITTER_CARBON * lignin_share(hru.stand.heat_fraction))
    top = hru.soil[0].pools
    for position, layer in enumerate(hru.soil):
        hru.organic.layers[position].pools.metabolic_nitrogen += 0.05 * (layer.pools.nitrate + layer.pools.ammonium)
        top.nitrate *= 0.95
        top.ammonium *= 0.95


@optional_process
def add_organic_fertiliser(hru: Hru, position: int, fertiliser: Fertiliser, amount: Lanes, how: Application) -> None:
    """Add a fertiliser's organic nitrogen. C-FARM takes its phosphorus too. Century takes even urea for litter."""
    pools, nitrogen = hru.organic.layers[position].pools, amount * fertiliser.organic_nitrogen
    if hru.organic.model == C_FARM:
        pools.manure_carbon += 10 * nitrogen
        pools.manure_nitrogen += nitrogen
        pools.manure_phosphorus += amount * fertiliser.organic_phosphorus
        return
    content = fertiliser.nitrate + fertiliser.ammonium
    if how == Application.DUNG and hru.organic.has_first_grazing:
        content = fertiliser.mineral_phosphorus
    carbon = 0.0 if how == Application.SINGLE else _MANURE_CARBON
    metabolic = metabolic_share(spread(0.175 * carbon), content + fertiliser.organic_nitrogen)
    split_litter(pools, amount, carbon, metabolic, 0.175 * (1 - metabolic))
    readily = nitrogen * metabolic * (0.5 if how == Application.SINGLE else 1.0 if how == Application.DUNG else 0.0)
    pools.metabolic_nitrogen += readily
    pools.structural_nitrogen += nitrogen - readily
    if how == Application.SINGLE:  # SWAT counts this half twice
        pools.slow_nitrogen += 0.5 * nitrogen


@optional_process
def burn_litter(hru: Hru, share_left: Lanes) -> None:
    pools = hru.organic.layers[0].pools
    pools.structural, pools.metabolic = share_left * pools.structural, share_left * pools.metabolic
    pools.lignin *= share_left
    pools.structural_carbon *= share_left
    pools.metabolic_carbon *= share_left
    pools.structural_nitrogen *= share_left
    pools.metabolic_nitrogen *= share_left


@optional_process
def erode(hru: Hru, nitrogen_left: Lanes, phosphorus_left: Lanes) -> None:
    """Leave these shares of the top layer's organic nutrients."""
    soil, pools = hru.soil[0].pools, hru.organic.layers[0].pools
    pools.structural_nitrogen *= nitrogen_left
    pools.metabolic_nitrogen *= nitrogen_left
    pools.slow_nitrogen *= nitrogen_left
    pools.passive_nitrogen *= nitrogen_left
    pools.humus_nitrogen *= nitrogen_left
    pools.manure_nitrogen *= nitrogen_left
    # SWAT takes the manure's loss of phosphorus from each of the three organic pools once more.
    lost = (1 - phosphorus_left) * pools.manure_phosphorus / (soil.fresh_phosphorus + soil.humic_phosphorus + 1e-3)
    left = maximum(1 - lost, 0.0)
    soil.fresh_phosphorus, soil.humic_phosphorus = left * soil.fresh_phosphorus, left * soil.humic_phosphorus
    pools.manure_phosphorus *= left * phosphorus_left


@optional_process
def mix(hru: Hru, lanes: Mask, efficiency: Lanes, depth: Lanes, day: int, by_implement: bool) -> None:
    """Follow `mix_soil`, and let the disturbed layers decay faster."""
    if not hru.organic.model:
        return
    efficiency, mass = where(lanes, efficiency, 0.0), spread(1e-20)
    for layer in hru.soil:
        mass += mixed_share(layer, efficiency, depth) * layer.mass
    for pool in range(len(lanes_of(hru.organic.layers[0].pools))):
        mixed = spread(0.0)
        for position, layer in enumerate(hru.soil):
            mixed += mixed_share(layer, efficiency, depth) * lanes_of(hru.organic.layers[position].pools)[pool]
        for position, layer in enumerate(hru.soil):
            pools = lanes_of(hru.organic.layers[position].pools)
            pools[pool] += mixed_share(layer, efficiency, depth) * (mixed / mass * layer.mass - pools[pool])
    for position, layer in enumerate(hru.soil):
        organic, share = hru.organic.layers[position], mixed_share(layer, efficiency, depth)
        if hru.organic.model == CENTURY:
            reached = mixed_share(layer, spread(1.0), depth) if position else spread(1.0)
            organic.disturbance = where(lanes, 0.6 * reached, organic.disturbance)
            organic.disturbed_until = where(lanes, day + _DISTURBED_DAYS, organic.disturbed_until)
        elif by_implement:
            stirred = disturbance_after(organic.disturbance, share, layer.clay)
            organic.disturbance = where(share > 0, stirred, organic.disturbance)


@optional_process
def set_aside(hru: Hru, lanes: Mask, putting_back: bool) -> None:
    """Save some lanes of the pools before an operation that is not due in them, or put them back after it."""
    for organic in hru.organic.layers:
        own, spare = lanes_of(organic.pools), lanes_of(organic.spare_pools)
        target, source = (own, spare) if putting_back else (spare, own)
        for row in range(len(target)):
            target[row] = where(lanes, source[row], target[row])
