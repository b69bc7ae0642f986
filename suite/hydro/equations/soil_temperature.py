"""Soil temperature [°C]."""

import numpy as np

from suite.hydro.equations.curves import s_curve
from suite.hydro.lanes import Lanes, any_lane, equation, maximum, minimum, moderate_exp


@equation
def bare_surface_temperature(mean: Lanes, half_range: Lanes, absorbed_solar: Lanes) -> Lanes:
    """Return °C; the surface is warmer than the air when it absorbs more than 14 MJ/m².

    SWAT: solt. SWAT+: stmp_solt.
    """
    return mean + half_range * (absorbed_solar - 14) / 20


@equation
def cover_insulation(cover_kg_ha: Lanes) -> Lanes:
    """Return how far plants and residue shield the surface, from 0 to 1. SWAT: solt. SWAT+: stmp_solt."""
    return s_curve(cover_kg_ha, 7.563, 1.297e-4)


@equation
def insulation(by_cover: Lanes, snow_mm: Lanes) -> Lanes:
    """Return the `cover_insulation`, or that of the snow if it is greater. SWAT: solt. SWAT+: stmp_solt."""
    shielded = by_cover
    if any_lane(snow_mm > 0):
        shielded = maximum(by_cover, s_curve(snow_mm, 6.055, 0.3002))
    return shielded


def greatest_damping_depth(bulk_density: Lanes) -> Lanes:
    """Return mm, for a profile's mean bulk density [g/cm³]. SWAT: solt. SWAT+: stmp_solt."""
    return 1000 + 2500 * bulk_density / (bulk_density + 686 * np.exp(-5.63 * bulk_density))


@equation
def damping_depth(greatest: Lanes, log_range: Lanes, wetness: Lanes) -> Lanes:
    """Return the depth [mm] to which the surface's swings reach: 500 mm in dry soil, ``greatest`` at a wetness of 1.

    SWAT: solt. SWAT+: stmp_solt.
    """
    dryness = (1 - wetness) / (1 + wetness)
    return greatest * moderate_exp(log_range * dryness * dryness)


@equation
def layer_temperature(yesterday: Lanes, surface: Lanes, yearly_mean: Lanes, relative_depth: Lanes) -> Lanes:
    """Move a layer a fifth of the way to a mix of the surface's temperature and the year's.

    Its depth is given as a share of the `damping_depth`. SWAT: solt. SWAT+: stmp_solt.
    """
    depth = minimum(relative_depth, 30.0)
    depth_weight = depth / (depth + moderate_exp(-0.8669 - 2.0775 * depth))
    return yesterday + (0.2 * (surface - yesterday) + depth_weight * (0.2 * (yearly_mean - surface)))
