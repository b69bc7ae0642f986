"""Century (CSWAT 2): structural and metabolic litter decay into microbes, and those into slow and passive humus."""

from suite.hydro.equations.carbon import (
    LITTER_CARBON,
    century_moisture,
    microbial_warmth,
    soil_nitrogen_ratios,
    surface_nitrogen_ratios,
)
from suite.hydro.lanes import (
    Lanes,
    Mask,
    any_lane,
    exp,
    maximum,
    minimum,
    optional_process,
    process,
    spread,
    sqrt,
    where,
)
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.optional_state import OrganicLayer
from suite.hydro.swat2012.engine.processes.soil_options.aeration import air_share, denitrify
from suite.hydro.swat2012.engine.processes.soil_water import wetness
from suite.hydro.swat2012.engine.state import Hru, Layer, Pools

_TO_MICROBES = 0.45
"""The share that microbes take of the carbon from passive humus, and from litter other than lignin."""
_LIGNIN_TO_SLOW = 0.7


@process
def total_carbon(organic: OrganicLayer) -> Lanes:
    """Return kg/ha, without the microbes."""
    return (
        organic.pools.structural_carbon + organic.pools.metabolic_carbon + organic.slow_carbon + organic.passive_carbon
    )


@process
def release_phosphorus(pools: Pools, litter_share: Lanes, humus_share: Lanes) -> None:
    """Mineralise these shares of the fresh and the humic phosphorus. A fifth of the fresh becomes humus."""
    fresh, humic = litter_share * pools.fresh_phosphorus, 1.4 * humus_share * pools.humic_phosphorus
    pools.fresh_phosphorus -= fresh
    pools.humic_phosphorus += 0.2 * fresh - humic
    pools.solution_phosphorus += 0.8 * fresh + humic


@process
def slowed(rate: Lanes, release: Lanes, affordable: Lanes) -> Lanes:
    """Slow a pool's decay if it binds nitrogen."""
    return rate * where(release < 0, affordable, 1.0)


@process
def decay(model: Model, layer: Layer, organic: OrganicLayer, is_top: bool, activity: Lanes, earlier: Lanes) -> Lanes:
    """Move a day's carbon and nitrogen between a layer's pools. Return the decay of cellulose [kg/ha of carbon].

    A pool's rate is the share of it that decays, and its release the nitrogen beyond what its products need.
    """
    pools, own = layer.pools, organic.pools
    mineral, sand = pools.nitrate + pools.ammonium, own.sand / layer.mass
    if is_top:
        in_microbes, in_slow, in_passive = surface_nitrogen_ratios(
            own.structural_nitrogen + own.metabolic_nitrogen, pools.residue
        )
        structural, metabolic, microbial, respired = (
            0.0107 * activity,
            0.0405 * activity,
            0.0164 * activity,
            spread(0.55),
        )
    else:
        in_microbes, in_slow, in_passive = soil_nitrogen_ratios(mineral / layer.mass)
        structural, metabolic = 0.0132 * activity, 0.0507 * activity
        microbial, respired = 0.02 * (0.25 + 0.0075 * sand) * activity, 0.17 + 0.0068 * sand
    lignin = minimum(own.lignin / (own.structural + 1e-5), 0.8)
    structural, slow, passive = structural * exp(-3 * lignin), 5.48e-4 * activity, 1.2e-5 * activity
    microbes_to_passive, slow_to_passive = 0.003 + 0.00032 * layer.clay, maximum(0.05 - 0.00009 * layer.clay, 0.001)
    microbes_to_slow, slow_to_microbes = 1 - microbes_to_passive - respired, 0.4 - slow_to_passive

    # What each pool would release if all of it decayed.
    feeding = _TO_MICROBES * in_microbes
    of_structural = own.structural_nitrogen - own.structural_carbon * (
        (1 - lignin) * feeding + lignin * _LIGNIN_TO_SLOW * in_slow
    )
    of_metabolic = own.metabolic_nitrogen - own.metabolic_carbon * feeding
    of_microbes = own.microbial_nitrogen - organic.microbial_carbon * (
        microbes_to_passive * in_passive + microbes_to_slow * in_slow
    )
    of_slow = own.slow_nitrogen - organic.slow_carbon * (slow_to_microbes * in_microbes + slow_to_passive * in_passive)
    of_passive = own.passive_nitrogen - organic.passive_carbon * feeding
    supply, demand = mineral, spread(1e-20)
    for release in (
        structural * of_structural,
        metabolic * of_metabolic,
        microbial * of_microbes,
        slow * of_slow,
        passive * of_passive,
    ):
        supply, demand = supply + maximum(release, 0.0), demand + maximum(-release, 0.0)
    affordable = minimum(maximum(supply, 1e-5) / demand, 1.0)
    structural, metabolic = slowed(structural, of_structural, affordable), slowed(metabolic, of_metabolic, affordable)
    microbial, slow = slowed(microbial, of_microbes, affordable), slowed(slow, of_slow, affordable)
    passive = slowed(passive, of_passive, affordable)

    from_structural, from_metabolic = structural * own.structural_carbon, metabolic * own.metabolic_carbon
    cellulose = from_structural * (1 - lignin)
    released = structural * of_structural + metabolic * of_metabolic + microbial * of_microbes
    released += slow * of_slow + passive * of_passive
    if model.revision.century_repeats_cellulose_decay:
        repeated = where(of_structural < 0, cellulose, where(activity > 0, earlier, 0.0))
        released, cellulose = released + (cellulose - repeated) * feeding, repeated
    released = maximum(released, -pools.nitrate)
    pools.ammonium += maximum(released, 0.0)
    pools.nitrate += minimum(released, 0.0)
    release_phosphorus(
        pools,
        (from_structural + from_metabolic) / (own.structural_carbon + own.metabolic_carbon + 1e-6),
        (slow * own.slow_nitrogen + passive * own.passive_nitrogen) / (own.slow_nitrogen + own.passive_nitrogen + 1e-6),
    )

    from_lignin = minimum(from_structural * lignin, own.lignin_carbon)
    from_microbes, from_slow = microbial * organic.microbial_carbon, slow * organic.slow_carbon
    from_passive = passive * organic.passive_carbon
    to_microbes = _TO_MICROBES * (from_passive + from_metabolic + cellulose) + slow_to_microbes * from_slow
    to_slow = _LIGNIN_TO_SLOW * from_lignin + microbes_to_slow * from_microbes
    to_passive = slow_to_passive * from_slow + microbes_to_passive * from_microbes
    own.metabolic -= minimum(from_metabolic / LITTER_CARBON, metabolic * own.metabolic)
    own.structural = maximum(own.structural - from_structural / LITTER_CARBON, 0.0)
    own.lignin = maximum(own.lignin - from_lignin / LITTER_CARBON, 0.0)
    own.metabolic_carbon -= from_metabolic
    own.structural_carbon -= from_structural
    own.lignin_carbon -= from_lignin
    organic.microbial_carbon += to_microbes - from_microbes
    organic.slow_carbon += to_slow - from_slow
    organic.passive_carbon += to_passive - from_passive

    # Each pool's loss of nitrogen. What their sum differs from the release by is spread over them.
    structural, metabolic = structural * own.structural_nitrogen, metabolic * own.metabolic_nitrogen
    microbial = microbial * own.microbial_nitrogen - in_microbes * to_microbes
    slow, passive = (
        slow * own.slow_nitrogen - in_slow * to_slow,
        passive * own.passive_nitrogen - in_passive * to_passive,
    )
    sizes = size(structural) + size(metabolic) + size(microbial) + size(slow) + size(passive)
    spare = (structural + metabolic + microbial + slow + passive - released) / (sizes + 1e-10)
    own.structural_nitrogen = maximum(own.structural_nitrogen - structural + spare * size(structural), 0.001)
    own.metabolic_nitrogen = maximum(own.metabolic_nitrogen - metabolic + spare * size(metabolic), 0.001)
    own.microbial_nitrogen += spare * size(microbial) - microbial
    own.slow_nitrogen += spare * size(slow) - slow
    own.passive_nitrogen += spare * size(passive) - passive
    return cellulose


@process
def size(amount: Lanes) -> Lanes:
    return maximum(amount, -amount)


@process
def turn_over(model: Model, hru: Hru, day: int) -> None:
    """Advance every thawed layer by a day. Its litter then stands for its residue, whatever operations did to that."""
    cellulose = spread(0.0)
    for position, layer in enumerate(hru.soil):
        organic, thawed = hru.organic.layers[position], layer.temperature > 0
        warmth = where(thawed, microbial_warmth(layer.temperature), 0.0)
        tilled = 1 + where(organic.disturbed_until >= day, organic.disturbance, 0.0)
        activity = sqrt(warmth * century_moisture(wetness(layer))) * organic.aeration * tilled
        denitrify(hru, layer, warmth, air_share(layer, organic))
        cellulose = where(thawed, decay(model, layer, organic, position == 0, activity, cellulose), cellulose)
        layer.pools.residue = where(thawed, organic.pools.structural + organic.pools.metabolic, layer.pools.residue)
        carbon = (total_carbon(organic) + organic.microbial_carbon) / (1e4 * organic.mass)
        layer.carbon = where(thawed, carbon, layer.carbon)


@process
def holding_depth(layer: Layer, organic: OrganicLayer, carbon: Lanes) -> Lanes:
    """Return the water [mm] that would hold as many microbes as a layer's pores and its carbon [kg/ha] do."""
    return organic.porosity * (layer.bottom - layer.top) - organic.wilting_water + 0.1 * carbon


@optional_process
def wash_out(hru: Hru, storm: Mask, sediment: Lanes, runoff: Lanes) -> None:
    """Let a storm's sediment [t] carry carbon off, and its water leach microbes down the profile."""
    if not any_lane(storm):
        return
    top, organic = hru.soil[0], hru.organic.layers[0]
    eroded, own = where(storm, minimum(0.001 * sediment / (hru.hectares * top.mass), 0.9), 0.0), organic.pools
    left = 1 - eroded
    organic.slow_carbon, organic.passive_carbon = left * organic.slow_carbon, left * organic.passive_carbon
    own.structural, own.structural_carbon = left * own.structural, left * own.structural_carbon
    own.metabolic, own.metabolic_carbon = left * own.metabolic, left * own.metabolic_carbon
    own.lignin, own.lignin_carbon = left * own.lignin, left * own.lignin_carbon

    carbon, sideways = total_carbon(organic) + organic.microbial_carbon, runoff + top.lateral_flow
    holding = holding_depth(top, organic, carbon)
    leached = where(storm, organic.microbial_carbon * (1 - exp(-(sideways + top.percolation) / holding)), 0.0)
    organic.microbial_carbon = (organic.microbial_carbon - leached) * (1 - eroded * 0.1 * carbon / holding)
    leached *= top.percolation / (top.percolation + 0.5 * sideways + 1e-10)
    for position in range(1, len(hru.soil)):
        layer, organic = hru.soil[position], hru.organic.layers[position]
        microbes, moving = organic.microbial_carbon + leached, layer.percolation + layer.lateral_flow
        leached = where(
            storm, microbes * (1 - exp(-moving / holding_depth(layer, organic, total_carbon(organic)))), 0.0
        )
        organic.microbial_carbon = microbes - leached
