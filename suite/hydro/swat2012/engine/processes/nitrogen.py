"""Organic matter and the nitrogen cycle, as far as they feed plants and change the residue cover."""

from suite.hydro.equations.nutrients import (
    ACTIVE_SHARE,
    ammonium_losses,
    dissolved_concentration,
    moisture_factor,
    residue_quality,
    temperature_factor,
)
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, exp, maximum, minimum, process, spread, sqrt, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.soil_water import wetness
from suite.hydro.swat2012.engine.state import Deposition, Hru, Layer, Pools


@process
def mineralise_humus(pools: Pools, thawed: Mask, rate: Lanes) -> None:
    """Exchange active and stable humus, and release nitrate and phosphorus from the active part."""
    active, stable = pools.active_nitrogen, pools.stable_nitrogen
    per_nitrogen = 1.4 / (active + stable + 1e-6)
    stabilised = where(thawed, 1e-5, 0.0) * (active * (1 / ACTIVE_SHARE - 1) - stable)
    nitrogen = (active - stabilised) * minimum(rate, 1.0)
    phosphorus = pools.humic_phosphorus * minimum(nitrogen * per_nitrogen, 1.0)
    pools.stable_nitrogen = stable + stabilised
    pools.active_nitrogen = active - stabilised - nitrogen
    pools.nitrate += nitrogen
    pools.humic_phosphorus -= phosphorus
    pools.solution_phosphorus += phosphorus


@process
def decay_residue(pools: Pools, rate: Lanes) -> None:
    """Decay residue. Four fifths of its nutrients become mineral, and the rest humus."""
    nitrogen, phosphorus = rate * pools.fresh_nitrogen, rate * pools.fresh_phosphorus
    pools.residue -= rate * pools.residue
    pools.fresh_nitrogen -= nitrogen
    pools.fresh_phosphorus -= phosphorus
    pools.nitrate += 0.8 * nitrogen
    pools.active_nitrogen += 0.2 * nitrogen
    pools.solution_phosphorus += 0.8 * phosphorus
    pools.humic_phosphorus += 0.2 * phosphorus


@process
def follow_temperature(hru: Hru) -> None:
    """Set how each layer's temperature scales its decomposition. The top 10 mm take that of the layer below."""
    for position in range(1, len(hru.soil)):
        layer = hru.soil[position]
        thawed = layer.temperature > 0
        layer.warmth = where(thawed, temperature_factor(layer.temperature), 0.0) if any_lane(thawed) else spread(0.0)


@process
def follow_moisture(hru: Hru) -> None:
    """Set how each layer's temperature and wetness together scale its decomposition."""
    for position in range(1, len(hru.soil)):
        layer = hru.soil[position]
        layer.activity = sqrt(layer.warmth * moisture_factor(wetness(layer)))


@process
def decompose(model: Model, hru: Hru) -> None:
    """Mineralise humus in every layer above 0 °C, and decay the residue of the top two."""
    second = hru.soil[1]
    hru.soil[0].warmth, hru.soil[0].activity = second.warmth, second.activity
    for layer in hru.soil:
        thawed = layer.warmth > 0
        if any_lane(thawed):
            mineralise_humus(layer.pools, thawed, hru.humus_decay * layer.activity)
    if any_lane(second.warmth > 0):
        for position in range(2):
            pools = hru.soil[position].pools
            nitrogen = pools.fresh_nitrogen + pools.nitrate
            phosphorus = pools.fresh_phosphorus + pools.solution_phosphorus
            rate = hru.plant.residue_decay * second.activity * residue_quality(pools.residue, nitrogen, phosphorus)
            rate = clip(where(hru.plant.exists, rate, 0.05), model.least_residue_decay, 1.0)
            decay_residue(pools, where(second.warmth > 0, rate, 0.0))


@process
def denitrify(hru: Hru, position: int) -> None:
    """Lose nitrate from a thawed layer that is wet enough. The top 10 mm go by the wetness of the layer below."""
    layer, deciding = hru.soil[position], hru.soil[max(position, 1)]
    anaerobic = deciding.surplus >= deciding.anaerobic_surplus
    if any_lane(anaerobic):
        layer.pools.nitrate *= where(anaerobic, exp(-hru.denitrification_rate * layer.warmth * layer.carbon), 1.0)


@process
def nitrify(layer: Layer) -> None:
    """Split the ammonium that reacts today between nitrate and the air."""
    pools = layer.pools
    if any_lane(pools.ammonium > 1e-5):
        warmth = 0.041 * (layer.temperature - 5)
        reacting = (pools.ammonium > 1e-5) & (warmth >= 0.001)
        if not any_lane(reacting):
            return
        lost, nitrified = ammonium_losses(pools.ammonium, warmth, wetness(layer), layer.volatilisation)
        pools.ammonium -= where(reacting, lost, 0.0)
        pools.nitrate += where(reacting, nitrified, 0.0)


@process
def deposit(deposition: Deposition, hru: Hru, water: Lanes) -> None:
    """Add what the air brings, dry and with the water that reaches the ground [mm]."""
    top = hru.soil[deposition.position].pools
    if deposition.replaces:
        top.ammonium = top.nitrate = 0.0
    top.ammonium += deposition.ammonium_in_rain * water + deposition.dry_ammonium
    top.nitrate += deposition.nitrate_in_rain * water + deposition.dry_nitrate


@process
def leach_nitrate(hru: Hru, runoff: Lanes, tile_flow: Lanes) -> None:
    """Carry nitrate off with runoff, lateral flow, tiles and percolation."""
    arriving: Lanes = 0.0
    for position, layer in enumerate(hru.soil):
        layer.pools.nitrate += arriving
        arriving = 0.0
        sideways = layer.lateral_flow + runoff if position == 0 else layer.lateral_flow
        downwards = layer.percolation + where(layer.holds_tile, tile_flow, 0.0)
        if any_lane(sideways + downwards > 0):
            concentration = dissolved_concentration(layer.pools.nitrate, sideways + downwards, layer.per_mobile_pores)
            lost = concentration * (downwards + (sideways * hru.nitrate_in_runoff if position == 0 else sideways))
            layer.pools.nitrate = maximum(layer.pools.nitrate - lost, 0.0)
            arriving = concentration * layer.percolation
