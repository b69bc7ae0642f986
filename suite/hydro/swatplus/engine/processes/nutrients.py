"""Nitrogen and phosphorus in the soil. They matter to flow because a lack of them slows growth."""

from suite.hydro.equations.nutrients import (
    ACTIVE_SHARE,
    ammonium_losses,
    dissolved_concentration,
    fixed_rate_sorption,
    moisture_factor,
    residue_quality,
    sorption_rate,
    stable_ratio,
    temperature_factor,
)
from suite.hydro.lanes import Lanes, Mask, any_lane, clip, exp, maximum, minimum, process, rare_process, sqrt, where
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.state import Hru, Layer, Plant, Residue

_CARBON_SHARE = 0.58  # that `residue_quality` takes residue to have


@process
def decay_rate(plant: Plant, residue: Residue) -> Lanes:
    """Return the share of a residue that would decay in a day in warm, moist soil."""
    quality = residue_quality(residue.carbon / _CARBON_SHARE, residue.nitrogen, residue.phosphorus)
    return plant.species.residue_decay * quality


@process
def _decay(residue: Residue, share: Lanes) -> tuple[Lanes, Lanes]:
    nitrogen, phosphorus = share * residue.nitrogen, share * residue.phosphorus
    residue.carbon -= share * residue.carbon
    residue.nitrogen -= nitrogen
    residue.phosphorus -= phosphorus
    return nitrogen, phosphorus


@process
def decay_litter(model: Model, hru: Hru, day_of_stretch: int) -> None:
    top, last = hru.soil[0], model.decays[day_of_stretch + 1]
    if model.behaviour.repeats_litter_decay:
        last.nitrogen = where(last.is_of_today, last.nitrogen, model.decays[day_of_stretch].nitrogen)
        last.phosphorus = where(last.is_of_today, last.phosphorus, model.decays[day_of_stretch].phosphorus)
    thawed = top.temperature > 0
    if any_lane(thawed):
        activity = sqrt(temperature_factor(top.temperature) * moisture_factor(top.water * top.per_field_capacity))
        for plant in hru.plants:
            litter = plant.litter
            share = where(thawed, clip(decay_rate(plant, litter) * activity, model.least_decay, 1.0), 0.0)
            litter.mass -= share * litter.mass
            nitrogen, phosphorus = _decay(litter, share)
            top.nitrate += 0.8 * nitrogen
            top.active_nitrogen += 0.2 * nitrogen
            top.labile_phosphorus += 0.8 * phosphorus
            if model.behaviour.repeats_litter_decay:
                last.nitrogen = where(thawed, nitrogen, last.nitrogen)
                last.phosphorus = where(thawed, phosphorus, last.phosphorus)
                last.is_of_today |= thawed
    model.carried.decay = last
    hru.litter_mass = total_litter(hru)


@process
def total_litter(hru: Hru) -> Lanes:
    total: Lanes = 0.0
    for plant in hru.plants:
        total += plant.litter.mass
    return total


@process
def mineralise(model: Model, hru: Hru) -> None:
    """Decay humus and buried residue, and denitrify. The top 10 mm take the warmth and water of the layer below."""
    for position in range(1, len(hru.soil)):
        layer = hru.soil[position]
        thawed = layer.temperature > 0
        if any_lane(thawed):
            warmth = temperature_factor(layer.temperature)
            moisture = moisture_factor(layer.water * layer.per_field_capacity)
            activity = where(thawed, sqrt(warmth * moisture), 0.0)
            anaerobic = thawed & (moisture >= model.denitrification_threshold)
            for each in range(0 if position == 1 else position, position + 1):
                _mineralise_layer(model, hru, each, thawed, activity)
                if any_lane(anaerobic):
                    denitrified = hru.soil[each]
                    denitrified.nitrate *= where(anaerobic, exp(-denitrified.denitrification_rate * warmth), 1.0)


@process
def _mineralise_layer(model: Model, hru: Hru, position: int, thawed: Mask, activity: Lanes) -> None:
    layer = hru.soil[position]
    active, stable = layer.active_nitrogen, layer.stable_nitrogen
    # A nutrients.sol in the layout of Editor 1 gives negative stable pools, which these limits empty on the first day.
    stabilised = where(thawed, 1e-5 * (active * (1 / ACTIVE_SHARE - 1) - stable), 0.0)
    active, stable = active - stabilised, where(thawed, maximum(stable + stabilised, 1e-6), stable)
    freed = minimum(hru.humus_rate * activity, 1.0) * active
    humus_phosphorus = layer.humus_phosphorus
    freed_phosphorus = minimum(1.4 * freed * humus_phosphorus / maximum(active + stable, 1e-6), humus_phosphorus)
    freed_phosphorus = where(thawed, freed_phosphorus, 0.0)
    nitrogen: Lanes = 0.0
    phosphorus: Lanes = 0.0
    if model.behaviour.repeats_litter_decay:
        nitrogen = where(thawed, model.carried.decay.nitrogen, 0.0)
        phosphorus = where(thawed, model.carried.decay.phosphorus, 0.0)
    elif not model.behaviour.older_residue:
        for plant in hru.plants:
            buried = plant.buried[position]
            released = _decay(buried, where(thawed, clip(buried.decay_rate * activity, model.least_decay, 1.0), 0.0))
            nitrogen, phosphorus = nitrogen + released[0], phosphorus + released[1]
    layer.active_nitrogen, layer.stable_nitrogen = active - freed + 0.2 * nitrogen, stable
    layer.nitrate += freed + 0.8 * nitrogen
    layer.humus_phosphorus += 0.2 * phosphorus - freed_phosphorus
    layer.labile_phosphorus += 0.8 * phosphorus + freed_phosphorus


@process
def nitrify_and_sorb(model: Model, hru: Hru) -> None:
    for layer in hru.soil:
        warmth = 0.041 * (layer.temperature - 5)
        reacting = (layer.ammonium > 1e-5) & (warmth >= 0.001)
        if any_lane(reacting):
            wetness = layer.water * layer.per_field_capacity
            lost, nitrified = ammonium_losses(layer.ammonium, warmth, wetness, layer.volatility)
            layer.ammonium -= where(reacting, lost, 0.0)
            layer.nitrate += where(reacting, nitrified, 0.0)
        if not model.sorbs:
            continue
        if model.varies_sorption:
            sorbed, stabilised = _varying_sorption(layer)
        else:
            sorbed, stabilised = fixed_rate_sorption(
                layer.labile_phosphorus, layer.active_phosphorus, layer.stable_phosphorus, hru.phosphorus_balance, 0.01
            )
            sorbed = minimum(sorbed, layer.labile_phosphorus)
        layer.stable_phosphorus = maximum(layer.stable_phosphorus + stabilised, 0.0)
        layer.active_phosphorus = maximum(layer.active_phosphorus + sorbed - stabilised, 0.0)
        layer.labile_phosphorus = maximum(layer.labile_phosphorus - sorbed, 0.0)


@rare_process
def _varying_sorption(layer: Layer) -> tuple[Lanes, Lanes]:
    """Return what `fixed_rate_sorption` does, at rates that follow the soil and the time (Vadas and White, 2010)."""
    labile, active = maximum(layer.labile_phosphorus, 1e-6), maximum(layer.active_phosphorus, 1e-6)
    today = clip(layer.availability_base + layer.availability_rise * labile / layer.kilograms_a_ppm, 0.1, 0.7)
    layer.availability = availability = where(layer.availability > 0, (29 * layer.availability + today) / 30, today)
    in_balance = active * availability / (1 - availability)
    surplus = labile - in_balance
    release_rate = clip(0.748264 * (0.79 - 1.08 * availability), 0.1, 1.0)
    sorbed = surplus * where(surplus >= 0, sorption_rate(availability, layer.days_in_surplus), release_rate)
    layer.days_in_surplus = where(surplus >= 0, layer.days_in_surplus + 1, 0.0)
    today = clip(stable_ratio((active + in_balance) / layer.kilograms_a_ppm), 0.7, 10.0)
    layer.stable_ratio = where(layer.stable_ratio > 0, (99 * layer.stable_ratio + today) / 100, today)
    stabilised = layer.stabilising_rate * (layer.stable_ratio * (active + in_balance) - layer.stable_phosphorus)
    wetness = clip(layer.water * layer.per_field_capacity, 0.25, 1.0)
    wetness = where(labile + active + layer.stable_phosphorus < 10_000 * layer.kilograms_a_ppm, wetness, 0.0)
    return sorbed * wetness, stabilised * wetness


@process
def leach(hru: Hru, runoff: Lanes, tile_flow: Lanes) -> None:
    """Let nitrate and labile phosphorus leave with the day's water."""
    top = hru.soil[0]
    top.labile_phosphorus *= maximum(1 - runoff * hru.phosphorus_runoff_factor, 0.0)
    nitrate_arriving: Lanes = 0.0
    phosphorus_arriving: Lanes = 0.0
    draining = tile_flow > 0
    for position, layer in enumerate(hru.soil):
        nitrate, phosphorus = layer.nitrate + nitrate_arriving, layer.labile_phosphorus + phosphorus_arriving
        moving = layer.percolation + layer.lateral_flow + runoff
        nitrate_arriving = phosphorus_arriving = 0.0
        drained = draining & (hru.drains.reference_depth < layer.bottom)
        if any_lane((moving > 0) | drained):
            concentration = dissolved_concentration(nitrate, moving, layer.per_mobile_pores)
            nitrate = maximum(nitrate - runoff * hru.nitrate_runoff_factor * concentration, 0.0)
            per_binding = 1 / (0.01 * layer.water + layer.phosphorus_binding)
            phosphorus_arriving = 0.001 * phosphorus * (1 - exp(-layer.percolation * per_binding))
            phosphorus -= phosphorus_arriving
            if any_lane(drained):
                tile_here = where(drained, tile_flow, 0.0)
                layer.nitrate = nitrate
                concentration = where(drained, _drain_nitrate(hru, position, tile_here), concentration)
                nitrate = layer.nitrate
                phosphorus *= 1 - 0.001 * (1 - exp(-tile_here * per_binding))
                draining &= ~drained
            nitrate = maximum(nitrate - concentration * layer.lateral_flow, 0.0)
            nitrate_arriving = minimum(concentration * layer.percolation, nitrate)
            nitrate -= nitrate_arriving
        layer.nitrate, layer.labile_phosphorus = maximum(nitrate, 1e-4), phosphorus
        runoff = 0.0


@rare_process
def _drain_nitrate(hru: Hru, first: int, tile_flow: Lanes) -> Lanes:
    """Take the drains' nitrate from their layer and those below it, and return its concentration."""
    nitrate: Lanes = 0.0
    pores: Lanes = 0.0
    for position in range(first, len(hru.soil)):
        nitrate += hru.soil[position].nitrate
        pores += 1 / hru.soil[position].per_mobile_pores
    concentration = dissolved_concentration(nitrate, tile_flow, 1 / pores)
    owed = concentration * hru.tile_nitrate_factor * tile_flow
    for position in range(first, len(hru.soil)):
        layer = hru.soil[position]
        taken = minimum(owed, maximum(layer.nitrate, 0.0))
        layer.nitrate -= taken
        owed -= taken
    return concentration
