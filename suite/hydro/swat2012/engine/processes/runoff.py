"""Canopy interception, curve-number runoff, its peak rate, and losses in tributary channels."""

from suite.hydro.equations.runoff import (
    IMPERVIOUS_RETENTION,
    curve_number_runoff,
    dry_and_wet_retention,
    frozen_soil_retention,
    peak_rate,
    random_half_hour_share,
    retention_shape,
    soil_water_retention,
)
from suite.hydro.lanes import Lanes, any_lane, exp, gather, maximum, minimum, process, rare_process, where
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.state import Day, Hru, Subbasin


@process
def set_curve_number(hru: Hru, curve_number: Lanes) -> None:
    """Fit retention against soil water, in the lanes where the curve number is positive."""
    dry, wet = dry_and_wet_retention(curve_number)
    shape_1, shape_2 = retention_shape(dry, wet, hru.field_capacity, hru.saturation)
    given = curve_number > 1e-4
    hru.retention = where(given, hru.retention * dry / hru.greatest_retention, hru.retention)
    hru.greatest_retention = where(given, dry, hru.greatest_retention)
    hru.retention_shape_1 = where(given, shape_1, hru.retention_shape_1)
    hru.retention_shape_2 = where(given, shape_2, hru.retention_shape_2)


@process
def intercept(hru: Hru, rain: Lanes) -> Lanes:
    """Fill the canopy and return the throughfall [mm], which includes what a shrinking canopy drops."""
    full_leaf = hru.plant.greatest_leaf_area
    capacity = hru.canopy_capacity * hru.stand.leaf_area / full_leaf
    caught = where(full_leaf >= 0.001, minimum(rain, capacity - hru.canopy_water), 0.0)
    hru.canopy_water += caught
    return rain - caught


@process
def todays_retention(model: Model, hru: Hru) -> Lanes:
    """Return mm."""
    if model.retention_method <= 0:
        retention = hru.retention_adjustment * soil_water_retention(
            hru.soil_water, hru.greatest_retention, hru.retention_shape_1, hru.retention_shape_2
        )
    else:
        retention = maximum(hru.retention, 3.0)
    frozen = hru.soil[1].temperature <= 0
    if any_lane(frozen):
        retention = where(
            frozen, frozen_soil_retention(retention, hru.greatest_retention, model.frozen_retention), retention
        )
    return maximum(retention, 3.0)


@process
def surface_runoff(model: Model, hru: Hru, water: Lanes) -> Lanes:
    """Return the runoff [mm] that the water reaching the ground makes."""
    runoff = curve_number_runoff(water, todays_retention(model, hru))
    if hru.connected_impervious > 0:
        runoff += hru.connected_impervious * (curve_number_runoff(water, IMPERVIOUS_RETENTION) - runoff)
    return runoff


@process
def carry_retention(model: Model, subbasin: Subbasin, hru: Hru, pet: Lanes, gain: Lanes) -> None:
    """With ICN 1 or 2, retention grows with PET and shrinks by the water that the soil gained [mm]."""
    hru.retention += pet * exp(-subbasin.retention_weight * hru.retention / hru.greatest_retention) - gain
    if model.retention_method == 2:
        hru.retention = minimum(hru.retention, model.retention_cap * hru.greatest_retention)


@rare_process
def wettest_half_hour(model: Model, day: Day, melt: Lanes) -> Lanes:
    """Return the most rain that reaches the ground in half an hour, as a share of the day's precipitation."""
    window, melt_a_step = model.steps_a_day // 48, melt / model.steps_a_day
    most = recent = 0 * melt
    for step in range(model.steps_a_day):
        recent += maximum(model.step_water[step] - melt_a_step, 0.0)
        if step >= window:
            recent -= maximum(model.step_water[step - window] - melt_a_step, 0.0)
        most = maximum(most, recent)
    return where(day.rain > 0.01, minimum(most / day.rain, 0.99), 0.02083)


@process
def storm_peak(model: Model, subbasin: Subbasin, hru: Hru, day: Day, rain: Lanes, melt: Lanes, flow: Lanes) -> Lanes:
    """Return the peak [m³/s] of the runoff reaching the channel. The storm's intensity is drawn at random."""
    share: Lanes = subbasin.months[day.date.month].half_hour_share
    if model.steps_a_day >= 48:
        share = wettest_half_hour(model, day, melt)
    elif model.random_storms:
        share = random_half_hour_share(rain, share, gather(hru.storm_draws, hru.storms))
    return peak_rate(flow, share, hru.concentration_hours, hru.hectares)
