"""Run-on from other objects, curve-number runoff, and the soil that it carries off."""

from suite.hydro.equations.curves import s_curve
from suite.hydro.equations.erosion import enrichment_ratio, musle
from suite.hydro.equations.runoff import (
    IMPERVIOUS_RETENTION,
    curve_number_runoff,
    dry_and_wet_retention,
    frozen_soil_retention,
    peak_rate,
    retention_shape,
    soil_water_retention,
)
from suite.hydro.lanes import Lanes, any_lane, clip, exp, log, maximum, minimum, process, rare_process, spread, where
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.releases import CoverFactor
from suite.hydro.swatplus.engine.state import Day, Hru


@rare_process
def set_curve_number(hru: Hru, curve_number: Lanes) -> None:
    dry, wet = dry_and_wet_retention(curve_number)
    anchor = hru.field_capacity + hru.wet_anchor * (hru.saturation - hru.field_capacity)
    anchor = clip(where(anchor < 0, 10.0, anchor), 0.05, hru.saturation - 0.05)
    hru.curve_number, hru.dry_retention = curve_number, dry
    hru.retention_shape_1, hru.retention_shape_2 = retention_shape(dry, wet, anchor, hru.saturation)


@process
def take_run_on(hru: Hru, day_of_stretch: int) -> Lanes:
    """Spread lateral inflow over the layers, and return the water that runs on to the surface [mm]."""
    surface: Lanes = 0.0
    lateral: Lanes = 0.0
    tile: Lanes = 0.0
    for source in hru.run_on:
        surface += source.millimetres_a_m3 * source.surface[day_of_stretch]
        lateral += source.millimetres_a_m3 * source.lateral[day_of_stretch]
        tile += source.millimetres_a_m3 * source.tile[day_of_stretch]
    lateral = where(lateral > 1e-9, lateral, 0.0)
    per_depth = lateral / hru.soil[len(hru.soil) - 1].bottom
    for layer in hru.soil:
        layer.water += per_depth * layer.thickness
    if not hru.is_wetland:
        tile = tile / (10 * hru.hectares)  # SWAT+ divides it by the area a second time
    return where(surface > 1e-6, surface + tile, 0.0)


@process
def surface_runoff(model: Model, hru: Hru, water: Lanes) -> Lanes:
    """Return the runoff [mm] of the water that reaches the ground."""
    runoff: Lanes = 0.0
    if any_lane(water > 0.1):
        retention = soil_water_retention(
            hru.soil_water, hru.dry_retention, hru.retention_shape_1, hru.retention_shape_2
        )
        frozen = hru.soil[1].temperature <= 0
        if any_lane(frozen):
            left = frozen_soil_retention(retention, hru.dry_retention, model.frozen_soil_coefficient)
            retention = where(frozen, left, retention)
        runoff = curve_number_runoff(water, maximum(retention, 3.0))
        if hru.paved_share > 0:
            runoff += hru.paved_share * (curve_number_runoff(water, spread(IMPERVIOUS_RETENTION)) - runoff)
        runoff = where(water > 0.1, runoff, 0.0)
    return runoff


@rare_process
def sediment_yield(model: Model, hru: Hru, day: Day, runoff: Lanes) -> Lanes:
    """Return tonnes. They matter to flow only through the nutrients that they take."""
    if model.uses_half_hour_rain:
        share = spread(hru.station.half_hour_share[day.index])
        peak = peak_rate(runoff, share, hru.concentration_hours, spread(hru.hectares))
    else:
        peak = model.peak_factor * hru.hectares * runoff / hru.concentration_hours
    tonnes = musle(10 * hru.hectares * runoff, peak, hru.erodibility, maximum(_cover_factor(model, hru), 1e-10))
    return where((runoff > 1e-6) & (peak > 1e-6), tonnes, 0.0)


@process
def _cover_factor(model: Model, hru: Hru) -> Lanes:
    exposed = exp(-model.litter_cover_coefficient * (hru.litter_mass + 1) / 1000)
    if model.behaviour.cover_factor == CoverFactor.MASS_AND_HEIGHT:
        return exposed * clip(1 - s_curve(hru.shoot_mass / 1000, 1.175, 1.748) * exp(-0.328 * hru.height), 1e-10, 1.0)
    if not len(hru.plants):  # no plant lives on its nutrients
        return exposed
    least = hru.plants[len(hru.plants) - 1].species.least_cover_factor
    if model.behaviour.cover_factor == CoverFactor.MASS:
        return exposed * exp(-least * hru.shoot_mass / 1000)
    litter: Lanes = 0.0
    shelter: Lanes = 0.0
    for plant in hru.plants:
        litter += plant.species.litter_spread * (plant.litter.mass + 1) / 1000
        shelter += plant.species.litter_shelter / len(hru.plants)
    canopy = clip(1 - minimum(hru.leaf_area / 3, 1.0) * exp(-0.328 * hru.height), 0.0, 1.0)
    return exp(-100 * shelter * (1 - exp(-litter))) * canopy * clip(1.34 + 0.225 * log(least), 0.0, 1.0)


@rare_process
def erode_nutrients(model: Model, hru: Hru, tonnes: Lanes, runoff: Lanes) -> None:
    top = hru.soil[0]
    enrichment = minimum(enrichment_ratio(0.1 * tonnes / (hru.hectares * runoff + 1e-6)), 3.0)
    eroded = where(tonnes >= 1e-4, tonnes / hru.topsoil_tonnes, 0.0)
    kept = maximum(1 - eroded * where(hru.nitrogen_enrichment > 0.001, hru.nitrogen_enrichment, enrichment), 0.0)
    top.active_nitrogen *= kept
    top.stable_nitrogen *= kept
    if not model.mineralises:
        for plant in hru.plants:
            plant.litter.nitrogen *= kept
    lost = eroded * where(hru.phosphorus_enrichment > 0.001, hru.phosphorus_enrichment, enrichment)
    top.humus_phosphorus *= maximum(1 - lost, 0.0)
    # Each mineral pool loses in proportion to the size of the other.
    active, stable = top.active_phosphorus, top.stable_phosphorus
    top.active_phosphorus = active - minimum(lost * stable, active)
    top.stable_phosphorus = stable - minimum(lost * active, stable)
