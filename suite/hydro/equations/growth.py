"""Plant growth and yield, and what roots take from the soil.

A heat fraction is the share of the heat units to maturity. Wetness is soil water as a share of field capacity.
A stress of 1 is none.
"""

import numpy as np

from suite.hydro.equations.curves import s_curve, s_curve_shape
from suite.hydro.lanes import Lanes, any_lane, clip, equation, exp, maximum, minimum, moderate_exp, sqrt, where


@equation
def temperature_stress(temperature: Lanes, base: Lanes, best: Lanes) -> Lanes:
    """Return 1 at the best temperature [°C], falling to 0 at the base and as far above the best. SWAT: tstr."""
    margin = minimum(temperature - base, 2 * best - base - temperature)
    ratio = (best - temperature) / (margin + 1e-6)
    return where((margin > 0) & (ratio * ratio <= 200), exp(-0.1054 * ratio * ratio), 0.0)


@equation
def intercepted_light(solar: Lanes, extinction: Lanes, leaf_area: Lanes) -> Lanes:
    """Return photosynthetically active radiation [MJ/m²] by Beer's law. SWAT: grow. SWAT+: pl_community."""
    return 0.5 * solar * (1 - exp(-extinction * (leaf_area + 0.05)))


@equation
def radiation_use(best: Lanes, least: Lanes, decline_per_kpa: Lanes, vapour_deficit_kpa: Lanes) -> Lanes:
    """Return the radiation-use efficiency [kg/ha per MJ/m²], which falls in dry air. SWAT: grow."""
    return where(vapour_deficit_kpa > 1, maximum(best - decline_per_kpa * (vapour_deficit_kpa - 1), least), best)


@equation
def expanded_leaf_area(leaf_area: Lanes, greatest: Lanes, curve_gain: Lanes, stress: Lanes) -> Lanes:
    """Return the leaf area index after a day's rise along the optimal curve, slowed by stress and near the top.

    SWAT: grow.
    """
    leaf_area = minimum(leaf_area, greatest)
    return minimum(leaf_area + curve_gain * greatest * (1 - exp(5 * (leaf_area - greatest))) * sqrt(stress), greatest)


@equation
def harvest_index(best: Lanes, least: Lanes, heat_fraction: Lanes, late_et_mm: Lanes, late_pet_mm: Lanes) -> Lanes:
    """Return the yield as a share of the shoot, which rises with the season and falls with late drought.

    SWAT: grow, harvkillop.
    """
    potential = best * s_curve(100 * heat_fraction, 11.1, 0.1)
    water_use = where(late_pet_mm < 10, 100.0, 100 * late_et_mm / late_pet_mm)
    return minimum(least + (potential - least) * s_curve(water_use, 6.13, 0.0883), best)


@equation
def roots_between(top: Lanes, bottom: Lanes) -> Lanes:
    """Return the share of the roots between two depths, given as shares of the root depth.

    SWAT: rootfr. SWAT+: pl_rootfr.
    """
    return (1.15 / 11.7 * (exp(minimum(-11.7 * top, 20.0)) - exp(-11.7 * bottom)) + 0.022 * (bottom - top)) / 0.12029


@equation
def uptake_above(relative_depth: Lanes, distribution: Lanes) -> Lanes:
    """Return the share of the demand met above a depth, given as a share of the root depth. SWAT: swu, nup, npup."""
    return (1 - exp(-distribution * relative_depth)) / (1 - exp(-distribution))


@equation
def dry_soil_factor(wetness: Lanes) -> Lanes:
    """Return the share of its demand that a layer gives, which falls below a quarter of field capacity. SWAT: swu."""
    return moderate_exp(5 * minimum(4 * wetness - 1, 0.0))


@equation
def aeration_stress(saturation_share: Lanes, threshold: Lanes) -> Lanes:
    """Return the factor for a profile that is this far from field capacity to saturation.

    SWAT: swu, with a threshold of 0.85. SWAT+: pl_waterup, with the plant's own.
    """
    return 1 - s_curve(maximum(100 * (saturation_share - threshold) / (1.0001 - threshold), 0.0), 2.9014, 0.03867)


@equation
def optimal_nutrient_share(heat_fraction: Lanes, young: Lanes, mature: Lanes, shape_1: Lanes, shape_2: Lanes) -> Lanes:
    """Return the nitrogen or phosphorus [kg/kg] that a plant of this age should hold. SWAT: nup, npup."""
    return young + s_curve(heat_fraction, shape_1, shape_2) * (mature - young)


@equation
def nutrient_stress(content: Lanes, optimum: Lanes) -> Lanes:
    """Return the stress of a plant that holds this much nitrogen or phosphorus [kg/ha]: 0 at half the optimum.

    SWAT: nuts. SWAT+: nuts.
    """
    scaled = 200 * (content / (optimum + 1e-4) - 0.5)
    stress: Lanes = 1.0
    short = (scaled < 99) & (optimum > 1e-6)
    if any_lane(short):
        stress = where(short, s_curve(maximum(scaled, 0.0), 3.535, 0.02597), 1.0)
    return stress


@equation
def fixation_share(heat_fraction: Lanes, wetness: Lanes, soil_nitrate: Lanes) -> Lanes:
    """Return the share of its unmet demand that a legume can fix, with this much nitrate [kg/ha] in the soil.

    SWAT: nfix. SWAT+: pl_nfix.
    """
    stage = clip(minimum(6.67 * heat_fraction - 1, 3.75 - 5 * heat_fraction), 0.0, 1.0)
    return where(soil_nitrate > 300, 0.0, stage * minimum(wetness / 0.85, 1.0))


def nutrient_curve(young: Lanes, middle: Lanes, mature: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return a nutrient's share [kg/kg] at maturity, and the shape of its fall through the share at mid-season.

    SWAT: readplant.
    """
    middle = np.minimum(middle, young - 1e-4)
    mature = np.where(middle - mature < 1e-4, 0.75 * mature, mature)
    return mature, *s_curve_shape(0.5, (young - middle) / (young - mature), 1.0, 1 - 1e-5 / (young - mature))
