"""Tillage, fertiliser and irrigation, in the lanes that a mask chooses."""

from suite.hydro.lanes import Lanes, Mask, clip, lanes_of, maximum, process, rare_process, where
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.processes.organs import renew_decay_rates, shrink
from suite.hydro.swatplus.engine.rules import Deed, Operation, Source
from suite.hydro.swatplus.engine.state import Hru, Layer

# The first rows of a `Layer` that tillage mixes: its water, and its eight pools of nutrients.
_WATER, _NITRATE, _AMMONIUM, _ACTIVE_PHOSPHORUS, _LAST_POOL = 0, 4, 5, 10, 11


@rare_process
def _within(layer: Layer, depth: Lanes) -> Lanes:
    """Return how much of a layer [mm] lies above a depth."""
    return clip(depth - (layer.bottom - layer.thickness), 0.0, layer.thickness)


@rare_process
def _mix_row(hru: Hru, row: int, efficiency: Lanes, depth: Lanes, water_depth: Lanes) -> Lanes:
    """Take a share of one content of the layers above a depth, and give it back evenly.

    Return the part of it that standing water [mm] takes. SWAT+ gives that to the layer at the depth as well.
    """
    mixed: Lanes = 0.0
    for layer in hru.soil:
        taken = efficiency * _within(layer, depth) / layer.thickness * lanes_of(layer)[row]
        lanes_of(layer)[row] -= taken
        mixed += taken
    for layer in hru.soil:
        within = _within(layer, depth)
        within += where((within > 0) & (layer.bottom > depth), water_depth, 0.0)
        lanes_of(layer)[row] += mixed * within / (depth + water_depth)
    return mixed * water_depth / (depth + water_depth)


@rare_process
def till(model: Model, hru: Hru, efficiency: Lanes, depth: Lanes) -> None:
    """Mix water, nutrients and residue down to a depth [mm]. Nothing happens in a lane whose efficiency is 0."""
    if model.behaviour.older_residue:
        _turn_litter_to_humus(hru, efficiency, depth)
    else:
        _mix_row(hru, _WATER, efficiency, depth, 0 * depth)
    for row in range(_NITRATE, _LAST_POOL + 1):
        _mix_row(hru, row, efficiency, depth, 0 * depth)
    if model.behaviour.older_residue or model.behaviour.repeats_litter_decay:
        return
    shares: Lanes = 0.0
    for layer in hru.soil:
        shares += efficiency * _within(layer, depth) / layer.thickness
    # SWAT+ drops the buried residue that it mixes. In its place comes a copy of the litter, and then the litter itself.
    for plant in hru.plants:
        litter = lanes_of(plant.litter)
        for row in range(len(litter)):
            copied = shares * litter[row]
            for position, layer in enumerate(hru.soil):
                buried, within = lanes_of(plant.buried[position]), _within(layer, depth)
                sunk = efficiency * within / depth * litter[row]
                buried[row] += copied * within / depth + sunk - efficiency * within / layer.thickness * buried[row]
                litter[row] -= sunk
                if row == 0:
                    hru.litter_mass -= sunk
        renew_decay_rates(plant, efficiency > 0)


@process
def _turn_litter_to_humus(hru: Hru, efficiency: Lanes, depth: Lanes) -> None:
    for plant in hru.plants:
        for position in range(2):
            layer, in_top = hru.soil[position], hru.soil[0].bottom / depth
            share = efficiency * (in_top if position == 0 else 1 - in_top)
            layer.stable_nitrogen += share * plant.litter.nitrogen
            layer.humus_phosphorus += share * plant.litter.phosphorus
        shrink(plant.litter, 1 - efficiency)


@rare_process
def puddle(model: Model, hru: Hru, operation: Operation, chosen: Mask) -> None:
    """Till a paddy. Under water only nutrients are mixed."""
    pool = hru.wetland.pool
    pool.conductivity = where(chosen & (operation.amount > 0), operation.amount, pool.conductivity)
    flooded, depth = pool.depth > 0.001, 0 * pool.depth + operation.depth
    till(model, hru, where(chosen & ~flooded, operation.share, 0.0), depth)
    chosen &= flooded
    efficiency, dissolved, position = where(chosen, operation.share, 0.0), lanes_of(hru.wetland.dissolved), 0
    for row in range(_NITRATE, _LAST_POOL + 1):
        if row in (_NITRATE, _AMMONIUM, _ACTIVE_PHOSPHORUS):
            stirred = _mix_row(hru, row, efficiency, depth, 1000 * maximum(pool.depth, 0.0))
            dissolved[position] = where(chosen, stirred, dissolved[position])
            position += 1
        else:
            _mix_row(hru, row, efficiency, depth, 0 * depth)
    hru.wetland.holds_nutrients = True


@rare_process
def fertilise(model: Model, hru: Hru, operation: Operation, chosen: Mask) -> None:
    """Add fertiliser or manure to the top two layers."""
    fertiliser = operation.fertiliser
    for position in range(2):
        layer = hru.soil[position]
        share = fertiliser.surface_share if position == 0 else 1 - fertiliser.surface_share
        amount = where(chosen, share * operation.amount, 0.0)
        layer.water += amount * fertiliser.water
        layer.nitrate += amount * fertiliser.nitrate
        layer.ammonium += amount * fertiliser.ammonium
        layer.labile_phosphorus += amount * fertiliser.mineral_phosphorus
        nitrogen, phosphorus = amount * fertiliser.organic_nitrogen / 2, amount * fertiliser.organic_phosphorus / 2
        layer.active_nitrogen += nitrogen
        if operation.deed == Deed.SPREAD_MANURE or model.behaviour.older_residue:
            layer.humus_phosphorus += phosphorus
        elif len(hru.plants):
            hru.plants[0].buried[position].nitrogen += nitrogen
            hru.plants[0].buried[position].phosphorus += phosphorus
    if len(hru.plants):
        renew_decay_rates(hru.plants[0], chosen)


@process
def fertilise_pool(hru: Hru, operation: Operation, chosen: Mask) -> None:
    """Dissolve fertiliser in standing water. SWAT+ takes its kg/ha for kg."""
    fertiliser, dissolved = operation.fertiliser, hru.wetland.dissolved
    amount = where(chosen, operation.amount / hru.hectares, 0.0)
    dissolved.nitrate += amount * fertiliser.nitrate
    dissolved.ammonium += amount * fertiliser.ammonium
    dissolved.phosphorus += amount * fertiliser.mineral_phosphorus
    hru.wetland.holds_nutrients = True


@rare_process
def irrigate(model: Model, hru: Hru, operation: Operation, chosen: Mask) -> None:
    """Apply water, or fill a paddy up to a depth. A source that cannot give it all gives nothing."""
    depth = operation.amount
    if operation.deed == Deed.FLOOD:
        depth = maximum(depth - 1000 * hru.wetland.pool.depth, 0.0)
    demand, given = 10 * hru.hectares * depth, chosen
    if operation.source == Source.AQUIFER:
        aquifer = model.aquifers[operation.source_position]
        given &= aquifer.storage * aquifer.cubic_metres_a_mm > demand
        aquifer.storage -= where(given, demand / aquifer.cubic_metres_a_mm, 0.0)
    elif operation.source == Source.CHANNEL:  # SWAT+ forgets the withdrawal when it next routes the channel
        channel = model.channels[operation.source_position]
        given &= channel.bed_storage > demand
        channel.bed_storage -= where(given, demand, 0.0)
    elif operation.source == Source.RESERVOIR:
        pool = model.reservoirs[operation.source_position].pool
        given &= pool.volume > demand
        pool.volume -= where(given, demand, 0.0)
    elif operation.source == Source.EMPTY:
        given = False
    depth = where(given, depth, 0.0)
    hru.irrigation = where(chosen, depth * operation.efficiency, hru.irrigation)
    hru.irrigation_runoff = where(chosen, depth * operation.share, hru.irrigation_runoff)
    hru.irrigation_total += depth * operation.efficiency
