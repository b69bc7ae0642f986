"""Runoff by curve number or by Green and Ampt, its peak and delay, and losses in tributaries. Water is in mm."""

import numpy as np

from suite.hydro.equations.curves import s_curve, s_curve_shape, triangular
from suite.hydro.lanes import Lanes, clip, equation, exp, log, maximum, minimum, power, where

IMPERVIOUS_RETENTION = 25400 / 98 - 254


@equation
def curve_number_runoff(water: Lanes, retention: Lanes) -> Lanes:
    """Return runoff [mm]: Q = (P − 0.2 S)² / (P + 0.8 S) once P exceeds 0.2 S.

    SWAT: surq_daycn. SWAT+: sq_daycn.

    >>> float(curve_number_runoff(water=45.0, retention=100.0))
    5.0
    """
    excess = maximum(water - 0.2 * retention, 0.0)
    return excess * excess / (water + 0.8 * retention)


@equation
def dry_and_wet_retention(curve_number: Lanes) -> tuple[Lanes, Lanes]:
    """Return the retention [mm] at wilting point and at field capacity, for the curve number of average moisture.

    SWAT: curno. SWAT+: curno.
    """
    deficit = 100 - curve_number
    dry = maximum(curve_number - 20 * s_curve(deficit, 2.533, 0.0636), 0.4 * curve_number)
    wet = curve_number * exp(0.006729 * deficit)
    return 254 * (100 / dry - 1), 254 * (100 / wet - 1)


@equation
def retention_shape(dry: Lanes, wet: Lanes, wet_soil_water: Lanes, saturation: Lanes) -> tuple[Lanes, Lanes]:
    """Return the shape with which retention falls to ``wet`` at ``wet_soil_water``, and to 2.54 mm at saturation.

    SWAT: curno, where that soil water is field capacity. SWAT+: curno, where cn3_swf moves it towards saturation.
    """
    return s_curve_shape(wet_soil_water, 1 - wet / dry, saturation, 1 - 2.54 / dry)


@equation
def soil_water_retention(soil_water: Lanes, dry: Lanes, shape_1: Lanes, shape_2: Lanes) -> Lanes:
    """Return the retention of a profile that holds this much above wilting point. SWAT: dailycn. SWAT+: sq_dailycn."""
    dryness = exp(clip(shape_1 - shape_2 * soil_water, -20.0, 20.0))
    return where(soil_water + dryness > 0.001, dry * dryness / (soil_water + dryness), dry)


@equation
def frozen_soil_retention(retention: Lanes, dry: Lanes, coefficient_per_mm: Lanes) -> Lanes:
    """Return what is left of the retention when the soil is frozen. SWAT: dailycn. SWAT+: sq_dailycn."""
    return dry * (1 - exp(-coefficient_per_mm * retention))


def urban_curve_number(pervious: Lanes, paved: Lanes, impervious_share: Lanes, connected_share: Lanes) -> Lanes:
    """Return the composite curve number. Below 30% paving, what is not connected to drains counts half.

    SWAT: readmgt.
    """
    share = np.where(impervious_share < 0.3, (impervious_share + connected_share) / 2, impervious_share)
    return pervious + share * (paved - pervious)


def concentration_hours(
    slope_length_m: Lanes,
    slope: Lanes,
    overland_n: Lanes,
    channel_km: Lanes,
    channel_slope: Lanes,
    channel_n: Lanes,
    km2: Lanes,
) -> Lanes:
    """Return the time of concentration: overland flow, and then the tributary.

    SWAT: hydroinit. SWAT+: time_conc_init.
    """
    overland = 0.0556 * (slope_length_m * overland_n) ** 0.6 / slope**0.3
    return overland + 0.62 * channel_km * channel_n**0.75 / (km2**0.125 * channel_slope**0.375)


@equation
def random_half_hour_share(rain: Lanes, mean_share: Lanes, draw: Lanes) -> Lanes:
    """Return the share of a day's rain that falls in its wettest half hour, for a uniform draw. SWAT: alph."""
    return triangular(0.02083, mean_share, 1 - exp(-125 / (rain + 5)), draw)


@equation
def peak_rate(runoff: Lanes, half_hour_share: Lanes, concentration_hours: Lanes, hectares: Lanes) -> Lanes:
    """Return the peak [m³/s] of a day's runoff [mm], by the modified rational formula. SWAT: pkq."""
    within_concentration = 1 - power(1 - half_hour_share, 2 * concentration_hours)
    return within_concentration * runoff / concentration_hours * hectares / 360


@equation
def tributary_outflow(volume: Lanes, peak: Lanes, conductivity: Lanes, bed_area: Lanes) -> tuple[Lanes, Lanes]:
    """Return the volume [m³] and peak [m³/s] that leave an ephemeral channel, by Lane's (1983) regression.

    SWAT: tran.

    Args:
        conductivity: Of the bed [mm/h].
        bed_area: Width [m] × length [km].
    """
    hours = minimum(volume / (peak * 3600), 24.0)
    soaked = 2.6466 * conductivity * hours / volume
    decay = -2.22 * log(1 - soaked)
    unit_loss, slope = 1 - exp(-0.4905 * decay), exp(-decay * bed_area)
    intercept = where(unit_loss > 0.01, -0.2258 * conductivity * hours / unit_loss * (1 - slope), 0.0)
    left = where(decay * bed_area <= 30, maximum(intercept + slope * volume, 0.0), 0.0)
    new_peak = where(left > 0, maximum((intercept - (1 - slope) * volume) / (hours * 3600) + slope * peak, 0.0), 0.0)
    # SWAT leaves alone a flow too small for the regression.
    return where(soaked < 1, minimum(left, volume), volume), where(soaked < 1, new_peak, peak)


def wetting_front_suction(porosity: Lanes, clay: Lanes, sand: Lanes) -> Lanes:
    """Return mm, from the porosity and the texture in % (Rawls and Brakensiek, 1985). SWAT: soil_phys."""
    by_texture = 0.001583 * clay**2 + 0.000344 * sand * clay - 0.0000136 * sand**2 * clay
    linear = -7.32561 - 0.049837 * sand - 0.003479 * clay**2 - 0.000799 * sand**2
    quadratic = 3.809479 + 0.001608 * sand**2 + 0.001602 * clay**2
    return 10 * np.exp(6.5309 + by_texture + porosity * (linear + porosity * quadratic))


@equation
def effective_conductivity(saturated: Lanes, curve_number: Lanes) -> Lanes:
    """Return the conductivity [mm/h] under a land cover (Nearing and others, 1996). SWAT: surq_greenampt."""
    return maximum(56.82 * power(saturated, 0.286) / (1 + 0.051 * exp(0.062 * curve_number)) - 2, 0.001)


@equation
def ponded_infiltration(guess: Lanes, before: Lanes, by_gravity: Lanes, suction: Lanes) -> Lanes:
    """Improve a guess at the storm's infiltration [mm] after one more step under water. SWAT: surq_greenampt.

    ``by_gravity`` is the conductivity times the step, and ``suction`` that of the front times the moisture deficit.
    """
    return before + by_gravity + suction * log((guess + suction) / (before + suction))


def unit_hydrograph(base_hours: Lanes, step_minutes: int, gamma_shape: Lanes | None, longest: int) -> Lanes:
    """Return the share of a step's runoff that arrives in each later step, along a new first axis. SWAT: hydroinit.

    It is a triangle, or with ``gamma_shape`` a gamma curve of at most ``longest`` steps. It peaks at 3/8 of the base.
    """
    base = np.ceil(base_hours * 60 / step_minutes)
    peak = np.maximum(np.floor(0.375 * base_hours * 60 / step_minutes), 1)
    base = np.where(base == peak, base + 1, base)
    step = np.arange(1, (base.max() if gamma_shape is None else longest) + 1).reshape(-1, *[1] * base.ndim)
    if gamma_shape is None:
        flow, lasts = np.maximum(np.where(step < peak, step / peak, (base - step) / (base - peak)), 0), step <= base
    else:
        flow = (step / peak * np.exp(1 - step / peak)) ** gamma_shape
        lasts = np.logical_and.accumulate(np.concatenate([flow[:1] >= 0, flow[:-1] > 1e-4]))
    shares = lasts * (flow + np.concatenate([0 * flow[:1], flow[:-1]]))
    return (shares / shares.sum(axis=0))[: lasts.sum(axis=0).max()]
