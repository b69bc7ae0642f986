"""Mineral phosphorus: sorption between the solution, active and stable pools, and losses with water."""

from suite.hydro.equations.curves import NEAR_ONE, power_near_one
from suite.hydro.equations.nutrients import STABLE_RATIO_EXPONENT, fixed_rate_sorption, sorption_rate, stable_ratio
from suite.hydro.lanes import Lanes, any_lane, clip, maximum, minimum, process, where
from suite.hydro.swat2012.engine.processes.soil_water import wetness
from suite.hydro.swat2012.engine.state import Hru, Layer, Pools


@process
def exchange(pools: Pools, sorbed: Lanes, stabilised: Lanes) -> None:
    """Move phosphorus from solution to the active pool, and from there to the stable one."""
    pools.solution_phosphorus -= sorbed
    pools.stable_phosphorus += stabilised
    # The rates are too small to overdraw the other two.
    pools.active_phosphorus = maximum(pools.active_phosphorus + sorbed - stabilised, 0.0)


@process
def sorb_at_fixed_rates(pools: Pools, balance: Lanes) -> None:
    """SOL_P_MODEL 1. ``balance`` is the solution pool at equilibrium, as a share of the active one."""
    sorbed, stabilised = fixed_rate_sorption(
        pools.solution_phosphorus, pools.active_phosphorus, pools.stable_phosphorus, balance, 0.0006
    )
    exchange(pools, sorbed, stabilised)


@process
def follow_availability(hru: Hru, day: int) -> None:
    """SOL_P_MODEL 0. Let the availability index follow the dissolved phosphorus, smoothed over 30 days."""
    weight = 1 / 30 if day else 1.0
    for layer in hru.soil:
        availability = clip(layer.sorption_base + layer.sorption_slope * layer.pools.solution_phosphorus, 0.1, 0.7)
        layer.sorption += (availability - layer.sorption) * weight
        layer.labile = layer.pools.active_phosphorus / (1 - layer.sorption)


@process
def follow_stable_ratio(hru: Hru, day: int) -> None:
    """SOL_P_MODEL 0. Let the stable pool's equilibrium follow the labile phosphorus, smoothed over 100 days.

    A power is costly, and the labile pool changes slowly. So the ratio is scaled from the last one computed in full.
    """
    weight, is_renewed = 1 / 100 if day else 1.0, day % 32 == 0
    for layer in hru.soil:
        change = layer.labile * layer.per_known_labile - 1
        far = ~(change * change <= NEAR_ONE * NEAR_ONE)
        if is_renewed or any_lane(far):
            far |= is_renewed
            layer.known_ratio = where(far, stable_ratio(layer.labile * layer.parts_per_million), layer.known_ratio)
            layer.per_known_labile = where(far, 1 / layer.labile, layer.per_known_labile)
            change = where(far, 0.0, change)
        ratio = clip(layer.known_ratio * power_near_one(change, STABLE_RATIO_EXPONENT), 0.7, 10.0)
        layer.stable_ratio += (ratio - layer.stable_ratio) * weight


@process
def sorb_dynamically(layer: Layer) -> None:
    """SOL_P_MODEL 0. Move the pools towards the equilibria that follow from the soil's own content."""
    pools, labile, days = layer.pools, layer.labile, layer.days_in_surplus
    surplus = pools.solution_phosphorus - labile * layer.sorption
    sorbing = surplus >= 0
    layer.days_in_surplus = where(sorbing, days + 1, 0.0)
    rate = maximum(where(~sorbing, 0.748264 * 0.79 - 0.748264 * 1.08 * layer.sorption, 0.0), 0.1)
    fresh = sorbing & (days <= 5)
    if any_lane(fresh):
        rate = where(fresh, sorption_rate(layer.sorption, days), rate)
    stabilised = layer.stabilisation_rate * (layer.stable_ratio * labile - pools.stable_phosphorus)
    total = (pools.solution_phosphorus + pools.active_phosphorus + pools.stable_phosphorus) * layer.parts_per_million
    pace = where(total < 10000, clip(wetness(layer), 0.25, 1.0), 0.0)
    exchange(pools, surplus * (rate * pace), stabilised * pace)


@process
def leach_phosphorus(hru: Hru, runoff: Lanes) -> None:
    """Carry dissolved phosphorus off. SWAT passes it down from the top layer only; what leaves the others is gone."""
    top = hru.soil[0]
    left = top.pools.solution_phosphorus * (1 - minimum(runoff * hru.phosphorus_in_runoff, 1.0))
    leached = left * minimum(top.percolation * top.phosphorus_leaching, 0.5)
    top.pools.solution_phosphorus = left - leached
    hru.soil[1].pools.solution_phosphorus += leached * hru.phosphorus_past_tiles
    for position in range(1, len(hru.soil)):
        layer = hru.soil[position]
        layer.pools.solution_phosphorus *= 1 - minimum(layer.percolation * layer.phosphorus_leaching, 0.2)
