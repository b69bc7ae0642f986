"""The turnover of nitrogen and phosphorus. Amounts are kg/ha, and wetness is a share of field capacity."""

import numpy as np

from suite.hydro.lanes import (
    Lanes,
    any_lane,
    clip,
    equation,
    exp,
    log,
    maximum,
    minimum,
    moderate_exp,
    power,
    sqrt,
    where,
)

ACTIVE_SHARE = 0.02
"""Of humus nitrogen, at equilibrium."""
STABLE_RATIO_EXPONENT = -0.3833


@equation
def temperature_factor(temperature: Lanes) -> Lanes:
    """Return how soil temperature [°C] scales decomposition, from 0.1 to 1. SWAT: nminrl. SWAT+: nut_nminrl."""
    warmth = maximum(temperature, 0.0)
    return 0.1 + 0.9 * (warmth / (warmth + moderate_exp(9.93 - 0.312 * warmth)))


@equation
def moisture_factor(wetness: Lanes) -> Lanes:
    """Return how soil water as a share of field capacity scales decomposition. SWAT: nminrl. SWAT+: nut_nminrl."""
    return 0.1 + 0.9 * sqrt(maximum(wetness, 0.0))


def anaerobic_wetness(threshold: Lanes) -> Lanes:
    """Return the share of field capacity at which the moisture factor reaches SDNCO.

    SWAT's 0.1 and 0.9 are single-precision and add up to just under 1, so field capacity itself is below an SDNCO of 1.
    SWAT: nminrl.
    """
    root = (threshold - float(np.float32(0.1))) / float(np.float32(0.9))
    return np.where(root > 0, root**2, -1)


@equation
def residue_quality(residue: Lanes, nitrogen: Lanes, phosphorus: Lanes) -> Lanes:
    """Return how a lack of nutrients slows decay. It halves for each 25 of C:N above 25, or 200 of C:P above 200.

    SWAT: nminrl. SWAT+: nut_nminrl.
    """
    short_of_nitrogen = (nitrogen > 1e-4) & (0.58 / 25 * residue > nitrogen)
    short_of_phosphorus = (phosphorus > 1e-4) & (0.58 / 200 * residue > phosphorus)
    quality: Lanes = 1.0
    if any_lane(short_of_nitrogen | short_of_phosphorus):
        for_nitrogen = where(short_of_nitrogen, minimum(0.58 / 25 * residue / nitrogen, 20.0), 1.0)
        for_phosphorus = where(short_of_phosphorus, minimum(0.58 / 200 * residue / phosphorus, 25.0), 1.0)
        quality = moderate_exp(-0.693 * (maximum(for_nitrogen, for_phosphorus) - 1))
    return quality


@equation
def ammonium_losses(ammonium: Lanes, warmth: Lanes, wetness: Lanes, volatility: Lanes) -> tuple[Lanes, Lanes]:
    """Return the ammonium that reacts in a day, and the part of it that becomes nitrate. The rest goes to the air.

    ``warmth`` is 0.041 for each °C above 5, and ``volatility`` falls with depth. SWAT: nitvol. SWAT+: nut_nitvol.
    """
    not_nitrified, not_volatilised = exp(-warmth * minimum(4 * wetness, 1.0)), exp(-warmth * volatility)
    lost = ammonium * (1 - not_nitrified * not_volatilised)
    return lost, lost * (1 - not_nitrified) / (2 - not_nitrified - not_volatilised + 1e-12)


@equation
def dissolved_concentration(nitrate: Lanes, moving_water: Lanes, per_mobile_pores: Lanes) -> Lanes:
    """Return the nitrate [kg/ha] in each mm of the water that leaves a layer. SWAT: nlch. SWAT+: nut_nlch."""
    return nitrate * (1 - exp(-moving_water * per_mobile_pores)) / (moving_water + 1e-10)


@equation
def fixed_rate_sorption(
    solution: Lanes, active: Lanes, stable: Lanes, balance: Lanes, slow_rate: float
) -> tuple[Lanes, Lanes]:
    """Return the day's phosphorus from solution to the active pool, and from that to the stable pool.

    ``balance`` is the solution pool at equilibrium, as a share of the active one.
    SWAT: pminrl, with a ``slow_rate`` of 0.0006 a day. SWAT+: nut_pminrl, with 0.01.
    """
    surplus, stabilised = solution - active * balance, slow_rate * (4 * active - stable)
    return surplus * where(surplus > 0, 0.1, 0.6), stabilised * where(stabilised < 0, 0.1, 1.0)


@equation
def sorption_line(clay: Lanes, carbon: Lanes) -> tuple[Lanes, Lanes]:
    """Return the availability index at no dissolved phosphorus, and its rise for each mg/kg. Arguments are in %.

    SWAT: pminrl2. SWAT+: nut_pminrl2.
    """
    return where(clay > 0, 0.43 - 0.045 * log(clay) - 0.035 * carbon, 0.4), where(clay > 0, 0.001, 0.0)


@equation
def stable_ratio(labile_ppm: Lanes) -> Lanes:
    """Return the stable pool at equilibrium, as a multiple of the active and solution pools.

    SWAT: pminrl2. SWAT+: nut_pminrl2.
    """
    return 25.044 * power(labile_ppm, STABLE_RATIO_EXPONENT)


@equation
def sorption_rate(availability: Lanes, days_in_surplus: Lanes) -> Lanes:
    """Return the share of a surplus that is sorbed in a day (Vadas et al., 2006). After five days it is always 0.1.

    SWAT: pminrl2.
    """
    log_first_day = -0.085558 - 4.603 * availability
    return clip(exp(log_first_day - (0.238 * log_first_day + 1.126) * log(maximum(days_in_surplus, 1.0))), 0.1, 0.5)
