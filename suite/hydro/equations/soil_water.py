"""A soil's water capacities, its drainage, and flow to tile drains. Lengths are mm, and conductivity is mm/h."""

import numpy as np

from suite.hydro.equations.curves import response, s_curve
from suite.hydro.lanes import Lanes, clip, equation, maximum, minimum, where

PARTICLE_DENSITY = 2.65  # g/cm³
_PI = 22 / 7  # as SWAT has it for drains


def water_contents(clay_percent: Lanes, bulk_density: Lanes, available: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """Return wilting point, field capacity and porosity as shares of the volume, at a bulk density in g/cm³.

    SWAT: soil_phys. SWAT+: soil_phys_init.
    """
    wilting = np.where(clay_percent * bulk_density > 0, 0.004 * clay_percent * bulk_density, 0.005)
    porosity = 1 - bulk_density / PARTICLE_DENSITY
    too_wet = wilting + available >= porosity
    capacity = np.where(too_wet, porosity - 0.05, wilting + available)
    too_dense = too_wet & (capacity <= available)
    wilting = np.where(too_dense, 0.25 * porosity, capacity - available)
    return wilting, np.where(too_dense, 0.75 * porosity, capacity), porosity


def starting_wetness(yearly_rain_mm: Lanes) -> Lanes:
    """Return the share of field capacity with which a run starts by default. SWAT: readwgn. SWAT+: hydro_init."""
    return yearly_rain_mm / (yearly_rain_mm + np.exp(9.043 - 0.002135 * yearly_rain_mm))


@equation
def kinematic_share(drainable_mm: Lanes, thickness_mm: Lanes, conductivity: Lanes, gradient: Lanes) -> Lanes:
    """Return the share of the water above field capacity that would flow sideways in a day. SWAT: percmicro."""
    return clip(0.024 * 2 * thickness_mm / drainable_mm * conductivity * gradient, 0.0, 1.0)


def drainage_shares(
    drainable_mm: Lanes, thickness_mm: Lanes, conductivity: Lanes, gradient: Lanes, leak: Lanes
) -> tuple[Lanes, Lanes]:
    """Return the shares of the water above field capacity that percolate and that flow sideways in a day.

    SWAT: percmicro.

    Args:
        conductivity: Saturated [mm/h].
        gradient: The slope over the hill's length [1/m].
        leak: The share of percolation that the layer's base lets through.
    """
    down = response(24 / np.maximum(drainable_mm / conductivity, 2)) * leak
    sideways = kinematic_share(drainable_mm, thickness_mm, conductivity, gradient)
    together = np.maximum(down + sideways, 1)
    return down / together, sideways / together


@equation
def leakage_share(gap_m: Lanes) -> Lanes:
    """Return the share of percolation that leaves a soil this far above an impervious layer. SWAT: percmicro."""
    return where(gap_m < 1e-4, 0.0, s_curve(gap_m, 8.833, 2.598))


@equation
def water_table_height(soil_water: Lanes, field_capacity: Lanes, full_mm: Lanes, impervious_depth: Lanes) -> Lanes:
    """Return the perched water table [mm above the impervious layer] of a profile wetter than field capacity.

    It reaches the surface at ``full_mm``. SWAT: percmain, at half of saturation. SWAT+: swr_percmain, at 0.9 of it.
    """
    full = maximum(full_mm, 1.1 * field_capacity)
    return impervious_depth * minimum((soil_water - field_capacity) / (full - field_capacity), 1.0)


@equation
def tile_drainage(excess_mm: Lanes, water_table_mm: Lanes, drain_height_mm: Lanes, daily_share: Lanes) -> Lanes:
    """Return the day's flow [mm] from the water above field capacity, negative if the drains are above the water.

    Heights count from the impervious layer. SWAT: origtile. SWAT+: swr_origtile.
    """
    return (water_table_mm - drain_height_mm) / water_table_mm * excess_mm * daily_share


def equivalent_depth(below_drains: Lanes, spacing: Lanes, radius: Lanes) -> Lanes:
    """Return the depth to the impervious layer, lessened for the flow that converges on a drain (Moody).

    SWAT: drains.
    """
    share = below_drains / spacing
    alpha = 3.55 - 1.6 * share + 2 * (2 / spacing) ** 2
    return np.where(
        share < 0.3, below_drains / (1 + share * (8 / _PI * np.log(below_drains / radius) - alpha)), below_drains
    )


def kirkham_factor(below_drains: Lanes, impervious_depth: Lanes, spacing: Lanes, radius: Lanes) -> Lanes:
    """Return the geometry factor g of a flooded field, from 1 to 12. SWAT: drains."""
    far, near = (_PI * length / (2 * impervious_depth) for length in (2 * below_drains - radius, radius))
    ratio, neighbours = np.tan(far / 2) / np.tan(near / 2), 0
    for drain in (1, 2):
        away = np.cosh(_PI * drain * spacing / (2 * impervious_depth))
        neighbours += np.log(
            (away + np.cos(near)) / (away - np.cos(near)) * (away - np.cos(far)) / (away + np.cos(far))
        )
    return np.clip(np.where(ratio < 1, 1, 2 * np.log(ratio) + 2 * neighbours), 1, 12)


@equation
def hooghoudt_flow(conductivity: Lanes, head: Lanes, equivalent_depth: Lanes, spacing: Lanes) -> Lanes:
    """Return mm a day, with the water table ``head`` above the drains midway between them. SWAT: drains."""
    return 96 * conductivity * head * (2 * equivalent_depth + head) / (spacing * spacing)


@equation
def kirkham_flow(conductivity: Lanes, head: Lanes, factor: Lanes, spacing: Lanes) -> Lanes:
    """Return mm a day from a flooded field, whose water stands ``head`` above the drains. SWAT: drains."""
    return 12.56637 * 24 * conductivity * head / (factor * spacing)


@equation
def depression_storage(roughness_mm: Lanes, slope: Lanes) -> Lanes:
    """Return the water that a rough surface holds (Onstad, 1984). SWAT: depstor, which takes its cm for mm."""
    return 0.1 * roughness_mm * (0.112 + 0.0031 * roughness_mm - 1.2 * slope)


def water_table_rise(drainable_porosity: Lanes) -> Lanes:
    """Return by how many mm the water table rises for each mm of water that a layer gains. SWAT: soil_phys."""
    return 437.13 * drainable_porosity**2 - 95.08 * drainable_porosity + 8.257
