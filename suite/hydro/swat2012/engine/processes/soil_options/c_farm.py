"""C-FARM (CSWAT 1): residue and manure decay into one pool of humus, as far as the mineral nutrients allow."""

from suite.hydro.equations.carbon import (
    affordable_decay,
    c_farm_moisture,
    carbon_saturation,
    humified_share,
    microbial_warmth,
    new_humus_ratio,
)
from suite.hydro.lanes import Lanes, Mask, any_lane, maximum, minimum, power, process, sqrt, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.optional_state import OrganicLayer
from suite.hydro.swat2012.engine.processes.soil_options.aeration import air_share, denitrify
from suite.hydro.swat2012.engine.processes.soil_water import water, wetness
from suite.hydro.swat2012.engine.state import Hru, Layer, Pools

RESIDUE_CARBON = 0.43


@process
def release_nitrogen(pools: Pools, amount: Lanes) -> None:
    """Add to the ammonium. A negative amount takes ammonium first, and then nitrate."""
    ammonium = pools.ammonium + amount
    pools.nitrate += where(amount < 0, minimum(ammonium, 0.0), 0.0)
    pools.ammonium = where(amount < 0, maximum(ammonium, 0.0), ammonium)


@process
def decay(model: Model, hru: Hru, layer: Layer, organic: OrganicLayer, thawed: Mask, climate: Lanes) -> None:
    """Decay a layer's residue, manure and humus. Each release is kg of a nutrient for a kg of carbon."""
    pools, own, per_percent = layer.pools, organic.pools, 1e4 * layer.mass
    saturation, humus = carbon_saturation(layer.carbon, layer.clay), layer.carbon * per_percent
    humified = humified_share(saturation, layer.clay)
    humus_phosphorus = where(pools.humic_phosphorus < 0.01, own.humus_nitrogen / 25, pools.humic_phosphorus) / humus
    if model.revision.c_farm_caps_humic_phosphorus:
        pools.humic_phosphorus = where(thawed, minimum(pools.humic_phosphorus, 25.0), pools.humic_phosphorus)
    mineral, dissolved, nitrate_ppm = (
        pools.nitrate + pools.ammonium,
        pools.solution_phosphorus,
        pools.nitrate / layer.mass,
    )

    residue, residue_kept = RESIDUE_CARBON * pools.residue, humified * hru.organic.humification
    per_nitrogen = where(pools.fresh_nitrogen < 0.01, 15.0, residue / pools.fresh_nitrogen)
    per_phosphorus = where(pools.fresh_phosphorus < 0.01, 400.0, residue / pools.fresh_phosphorus)
    if model.revision.c_farm_residue_is_always_rich:
        per_nitrogen = per_phosphorus = minimum(per_nitrogen, 15.0)
    else:
        per_nitrogen, per_phosphorus = maximum(per_nitrogen, 15.0), maximum(per_phosphorus, 400.0)
    residue_bound = residue_kept / new_humus_ratio(per_nitrogen / 110, nitrate_ppm)
    is_there = thawed & (pools.residue > 1e-5)
    residue_nitrogen = where(is_there, 1 / per_nitrogen - residue_bound, 0.0)
    residue_phosphorus = where(is_there, 1 / per_phosphorus - residue_kept * humus_phosphorus, 0.0)
    from_residue = affordable_decay(where(is_there, 0.05 * climate * residue, 0.0), residue_nitrogen, mineral)
    from_residue = affordable_decay(from_residue, residue_phosphorus, dissolved)

    is_there = thawed & (own.manure_carbon > 1e-5)
    if not model.revision.c_farm_manure_needs_no_phosphorus:
        is_there &= own.manure_phosphorus > 1e-5
    manure, manure_kept = where(is_there, own.manure_carbon, 1.0), 1.6 * humified
    manure_bound = manure_kept / new_humus_ratio(manure / (55 * maximum(own.manure_nitrogen, 1e-11)), nitrate_ppm)
    manure_nitrogen = own.manure_nitrogen / manure - manure_bound
    manure_phosphorus = own.manure_phosphorus / manure - manure_kept * humus_phosphorus
    # SWAT takes this much from the manure, even where a lack of phosphorus then lets less of it decay.
    manure_lost = affordable_decay(where(is_there, 0.025 * climate * manure, 0.0), manure_nitrogen, mineral)
    from_manure = affordable_decay(manure_lost, manure_phosphorus, dissolved)

    pace = affordable_decay(1 + 0 * climate, from_residue * residue_nitrogen + from_manure * manure_nitrogen, mineral)
    pace = affordable_decay(pace, from_residue * residue_phosphorus + from_manure * manure_phosphorus, dissolved)
    from_residue, from_manure = pace * from_residue, pace * from_manure
    humus_share = hru.organic.humus_decay / 365 * sqrt(saturation) * (1 + organic.disturbance) * climate
    humus_gain = residue_kept * from_residue + manure_kept * from_manure - humus_share * humus

    release_nitrogen(pools, from_residue * residue_nitrogen + from_manure * manure_nitrogen)
    pools.ammonium += humus_share * own.humus_nitrogen
    pools.solution_phosphorus += from_residue * residue_phosphorus + from_manure * manure_phosphorus
    pools.solution_phosphorus += humus_share * humus * humus_phosphorus
    pools.humic_phosphorus += humus_gain * humus_phosphorus
    own.humus_nitrogen += from_residue * residue_bound + from_manure * manure_bound - humus_share * own.humus_nitrogen
    layer.carbon += humus_gain / per_percent

    left = 1 - from_residue / maximum(residue, 1e-6)
    pools.residue *= left
    pools.fresh_nitrogen *= left
    pools.fresh_phosphorus *= left
    left = 1 - pace * manure_lost / manure
    own.manure_carbon *= left
    own.manure_nitrogen *= left
    own.manure_phosphorus *= left


@process
def turn_over(model: Model, hru: Hru) -> None:
    """Advance every thawed layer by a day. The top 10 mm take the warmth and wetness of the layer below."""
    for position, layer in enumerate(hru.soil):
        deciding, pores = hru.soil[max(position, 1)], hru.organic.layers[max(position, 1)]
        thawed, organic = deciding.temperature > 0, hru.organic.layers[position]
        if not any_lane(thawed):
            continue
        warmth, air = where(thawed, microbial_warmth(deciding.temperature), 0.0), air_share(deciding, pores)
        favour = warmth * c_farm_moisture(wetness(deciding), air, pores.porosity)
        climate = where(favour > 0, minimum(power(favour, hru.organic.climate_exponent), 1.0), 0.0)
        denitrify(hru, layer, warmth, air)
        saturation = deciding.field_capacity + deciding.drainable + pores.wilting_water
        organic.disturbance *= where(thawed, 1 - 0.02 * (water(deciding) + pores.wilting_water) / saturation, 1.0)
        decay(model, hru, layer, organic, thawed, climate)
