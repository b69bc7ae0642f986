"""Soil temperature, which decides where the ground is frozen and how fast nutrients turn over."""

from suite.hydro.equations.atmosphere import bare_soil_share
from suite.hydro.equations.soil_temperature import (
    bare_surface_temperature,
    cover_insulation,
    damping_depth,
    insulation,
    layer_temperature,
)
from suite.hydro.lanes import Lanes, process
from suite.hydro.swat2012.engine.state import Day, Hru


@process
def follow_cover(hru: Hru) -> None:
    """Derive what the next day's energy balance needs of the plants and residue."""
    hru.bare_share, hru.cover_insulation = bare_soil_share(hru.cover), cover_insulation(hru.cover)


@process
def follow_soil_water(hru: Hru) -> None:
    """Derive how deep the next day's warmth will reach."""
    wetness = hru.soil_water * hru.per_thermal_capacity
    hru.per_damping_depth = 1 / damping_depth(hru.damping_depth, hru.damping_range, wetness)


@process
def update_soil_temperature(hru: Hru, day: Day, albedo: Lanes, yearly_temperature: float) -> None:
    """Advance each layer's temperature by a day."""
    bare = bare_surface_temperature(day.mean_temperature, day.half_range, day.solar * (1 - albedo))
    surface = bare + 0.5 * insulation(hru.cover_insulation, hru.snow) * (hru.soil[1].temperature - bare)
    for layer in hru.soil:
        relative_depth = layer.middle * hru.per_damping_depth
        layer.temperature = layer_temperature(layer.temperature, surface, yearly_temperature, relative_depth)
