"""Flow through a reach by variable storage and Muskingum, and through ponds, wetlands and reservoirs."""

import numpy as np

from suite.hydro.lanes import Lanes, equation, minimum, power, sqrt, where

RADIUS_EXPONENT = 0.6666


def manning_flow(area_m2: Lanes, radius_m: Lanes, resistance: Lanes) -> Lanes:
    """Return m³/s. ``resistance`` is Manning's n over the root of the slope. SWAT: qman. SWAT+: qman."""
    return area_m2 * radius_m**RADIUS_EXPONENT / resistance


@equation
def storage_coefficient(length_km: Lanes, velocity: Lanes) -> Lanes:
    """Return the share of a reach's water that leaves in a day, at a velocity [m/s]. SWAT: rtday."""
    return 24 * velocity / (length_km / 3.6 + 24 * velocity)


@equation
def manual_storage_coefficient(length_km: Lanes, velocity: Lanes) -> Lanes:
    """Return that share as the theory manual has it: 1 up to a travel time of 12 hours. SWAT: rtday of revision 637."""
    return minimum(48 * velocity / (length_km / 1.8 + 24 * velocity), 1.0)


@equation
def muskingum_weights(
    storage_hours: Lanes, inflow_weight: Lanes, step_hours: float
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return the step [h], for 0 a stable one, and the weights of its inflow and the last inflow and outflow.

    The arguments are Muskingum's K and X. SWAT: rtmusk.
    """
    longest, shortest = 2 * storage_hours * (1 - inflow_weight), 2 * storage_hours * inflow_weight
    stable = where(longest >= 24, 24.0, where(longest >= 12, 12.0, where(longest >= 6, 6.0, 1.0)))
    hours = where(step_hours > 0, step_hours, stable)
    total = longest + hours
    return hours, (hours - shortest) / total, (hours + shortest) / total, (longest - hours) / total


@equation
def share_loss(loss: Lanes, outflow: Lanes, storage: Lanes) -> tuple[Lanes, Lanes]:
    """Return the outflow and storage [m³] left after a loss that they bear in proportion. A still reach loses nothing.

    SWAT: rtday, rtmusk.
    """
    left = where(outflow > 0, 1 - minimum(loss / (outflow + storage), 1.0), 1.0)
    return outflow * left, storage * left


def area_exponent(normal_m3: Lanes, full_m3: Lanes, normal_ha: Lanes, full_ha: Lanes) -> Lanes:
    """Return the power of volume that joins the two areas, or NaN where they do not both rise.

    SWAT: impnd_init, readres.
    """
    rise = np.log10(full_m3 / normal_m3)
    exponent = np.log10(full_ha / normal_ha) / np.where(rise > 1e-4, rise, 0.001)
    return np.where((full_ha > normal_ha) & (full_m3 > normal_m3), exponent, np.nan)


@equation
def surface_area(volume: Lanes, coefficient: Lanes, exponent: Lanes) -> Lanes:
    """Return the area [ha] of a water body of this volume [m³]. SWAT: pond, wetlan, res."""
    return where(volume > 0, coefficient * power(volume, exponent), 0.0)


@equation
def pond_target(principal: Lanes, emergency: Lanes, soil_wetness: Lanes) -> Lanes:
    """Return the volume [m³] aimed at in the flood season: the wetter the soil, the more room is kept. SWAT: pond."""
    return principal + 0.5 * (1 - minimum(soil_wetness, 1.0)) * (emergency - principal)


@equation
def weir_head(fullness: Lanes, linear: Lanes, quadratic: Lanes) -> Lanes:
    """Return the head [m] over the crest, at a volume given as a share of the principal volume. SWAT: res."""
    discriminant = linear * linear + 4 * quadratic * (1 - fullness)
    return where(discriminant < 1e-6, 0.0, linear - (linear + sqrt(discriminant)) / (2 * quadratic))
