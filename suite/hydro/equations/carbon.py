"""The carbon models C-FARM (Kemanian and Stöckle, 2010) and Century (Zhang et al., 2013). Amounts are kg/ha."""

from suite.hydro.equations.curves import s_curve
from suite.hydro.lanes import Lanes, clip, equation, exp, maximum, minimum, power, sqrt, where

LITTER_CARBON = 0.42
"""Century's share of carbon in litter."""


@equation
def microbial_warmth(temperature: Lanes) -> Lanes:
    """Return how soil temperature [°C] scales decay: 0 at −5 and at 50, and 1 at 35. SWAT: fcgd."""
    return maximum(power(maximum(temperature + 5, 1e-6) / 40, 8 / 3) * (50 - temperature) / 15, 0.0)


@equation
def denitrified_share(rate: Lanes, air: Lanes) -> Lanes:
    """Return the share of nitrate lost in a day from a soil with this share of its volume in air. SWAT: ndenit."""
    scaled = air / 0.04
    return where(air <= 0.1, 1 - exp(-rate / (1 + scaled * scaled * scaled * scaled * scaled)), 0.0)


@equation
def c_farm_moisture(wetness: Lanes, air: Lanes, porosity: Lanes) -> Lanes:
    """Return how drought and a lack of air scale decay. ``wetness`` is a share of field capacity. SWAT: fwf, fof."""
    moist = 0.4 + 0.6 * minimum(wetness, 1.0)
    aerated = where(air >= 0.1, 0.2 + 0.8 * (air - 0.1) / (porosity - 0.1), 2 * air)
    return (5 - 4 * moist) * moist * moist * moist * moist * (0.5 + 0.5 * s_curve(aerated, 0.0, 20.0))


@equation
def carbon_saturation(carbon: Lanes, clay: Lanes) -> Lanes:
    """Return a soil's carbon as a share of what its clay can protect. Both are in %. SWAT: fcx."""
    return carbon / (2.11 + 0.0375 * clay)


@equation
def humified_share(saturation: Lanes, clay: Lanes) -> Lanes:
    """Return the share of decaying residue's carbon that becomes humus. SWAT: fhc."""
    cube = saturation * saturation * saturation
    return (0.18 - 0.09 * exp(-0.055 * clay)) * maximum(1 - cube * cube, 0.0)


@equation
def new_humus_ratio(source_ratio: Lanes, nitrate_ppm: Lanes) -> Lanes:
    """Return the C:N of new humus, from 8.5 to 14. SWAT: fCNnew.

    ``source_ratio`` is the C:N of what decays, over 110 for residue and over 55 for manure.
    """
    poor, rich = source_ratio * source_ratio * source_ratio, nitrate_ppm * nitrate_ppm * nitrate_ppm / 512
    return 8.5 + 5.5 * (1 - 1 / (1 + poor)) * (0.5 + 0.5 / (1 + rich))


@equation
def affordable_decay(decay: Lanes, release: Lanes, available: Lanes) -> Lanes:
    """Lessen a decay that would bind more of a nutrient than is available. ``release`` is for each kg that decays."""
    return where(release < 0, minimum(decay, maximum(available, 0.0) / -release), decay)


@equation
def disturbance_after(disturbance: Lanes, mixed_share: Lanes, clay: Lanes) -> Lanes:
    """Return by what share C-FARM's humus decays faster, once a share of the layer is tilled. SWAT: tillfactor."""
    greatest = 3 + 5 * exp(-0.055 * clay)
    reached = disturbance / greatest
    earlier = power(reached, exp(1.06 * reached - 0.13)) * exp(0.64 + 0.64 * power(reached, 100.0))
    return greatest * s_curve(where(reached > 0.01, earlier, 0.0) + mixed_share, 1.0, 2.0)


@equation
def century_moisture(wetness: Lanes) -> Lanes:
    """Return how soil water as a share of field capacity scales decay. SWAT: carbon_zhang2."""
    return minimum(0.1 + 0.9 * sqrt(maximum(wetness, 0.0)), 1.0)


@equation
def lignin_share(heat_fraction: Lanes) -> Lanes:
    """Return the share of lignin in a plant: 1% half-way through its season, and 9.9% at maturity."""
    return 0.1 * s_curve(heat_fraction, 7.603197, 12.198239)


@equation
def metabolic_share(lignin: Lanes, nitrogen: Lanes) -> Lanes:
    """Return the share of litter that decays readily, from its ratio of lignin to nitrogen."""
    return clip(0.85 - 0.018 * lignin / (nitrogen + 1e-5), 0.01, 0.7)


@equation
def surface_nitrogen_ratios(litter_nitrogen: Lanes, residue: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return the N:C of new microbes, slow humus and passive humus in the top layer. SWAT: carbon_zhang2."""
    percent = 100 * litter_nitrogen / (residue + 0.01)
    microbial = where(percent > 2, 0.1, where(percent > 0.01, 1 / (20.05 - 5.0251 * percent), 0.05))
    return microbial, microbial / (5 * microbial + 1), 0.1 + 0 * percent


@equation
def soil_nitrogen_ratios(mineral_ppm: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return the same for a lower layer, from its mineral nitrogen. SWAT: carbon_zhang2."""
    rich = mineral_ppm > 7.15
    return (
        where(rich, 0.33, 1 / (15 - 1.678 * mineral_ppm)),
        where(rich, 0.083, 1 / (20 - 1.119 * mineral_ppm)),
        where(rich, 0.143, 1 / (10 - 0.42 * mineral_ppm)),
    )
