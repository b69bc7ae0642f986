"""The sun's course, radiation and the properties of air. Temperatures are °C, and radiation is MJ/m² a day."""

import numpy as np

from suite.hydro.lanes import Lanes, Mask, ceil, equation, exp, maximum, sqrt, where


@equation
def saturation_vapour_pressure(temperature: Lanes) -> Lanes:
    """Return kPa at a temperature [°C]. SWAT: ee. SWAT+: ee."""
    return exp((16.78 * temperature - 116.9) / (temperature + 237.3))


@equation
def saturation_slope(temperature: Lanes, saturated_kpa: Lanes) -> Lanes:
    """Return the rise of saturation vapour pressure with temperature [kPa/°C]. SWAT: etpot. SWAT+: et_pot."""
    return 4098 * saturated_kpa / ((temperature + 237.3) * (temperature + 237.3))


@equation
def latent_heat(temperature: Lanes) -> Lanes:
    """Return the latent heat of vaporisation [MJ/kg]. SWAT: etpot. SWAT+: et_pot."""
    return 2.501 - 2.361e-3 * temperature


def air_pressure(elevation_m: Lanes) -> Lanes:
    """Return the mean air pressure [kPa]. SWAT: etpot. SWAT+: et_pot."""
    return 101.3 - elevation_m * (0.01152 - 0.544e-6 * elevation_m)


@equation
def psychrometric_constant(pressure_kpa: Lanes, latent_heat: Lanes) -> Lanes:
    """Return kPa/°C, at a latent heat in MJ/kg. SWAT: etpot. SWAT+: et_pot."""
    return (1.013e-3 / 0.622) * pressure_kpa / latent_heat


@equation
def net_longwave(temperature: Lanes, vapour_pressure_kpa: Lanes, solar: Lanes, clear_sky: float) -> Lanes:
    """Return the net long-wave radiation, negative for a loss. SWAT: etpot. SWAT+: et_pot."""
    cloud_factor = 0.9 * solar / clear_sky + 0.1 if clear_sky >= 1e-4 else 0.0
    squared = (temperature + 273.15) * (temperature + 273.15)
    return -(0.34 - 0.139 * sqrt(vapour_pressure_kpa)) * cloud_factor * 4.9e-9 * squared * squared


@equation
def net_radiation(solar: Lanes, albedo: Lanes, longwave: Lanes) -> Lanes:
    """Return the absorbed sunlight plus the `net_longwave`. SWAT: etpot. SWAT+: et_pot."""
    return solar * (1 - albedo) + longwave


CROP_ALBEDO, SNOW_ALBEDO = 0.23, 0.8


@equation
def bare_soil_share(cover_kg_ha: Lanes) -> Lanes:
    """Return the share of the ground that plants and residue leave bare. SWAT: albedo. SWAT+: albedo."""
    return exp(-5e-5 * (cover_kg_ha + 0.1))


@equation
def surface_albedo(soil_albedo: Lanes, bare_share: Lanes, leaf_area: Lanes, snow: Lanes) -> Lanes:
    """Return the albedo of plants and bare soil together, or that of snow if there is more than 0.5 mm of it.

    SWAT: albedo. SWAT+: albedo.
    """
    vegetated = where(leaf_area > 0, CROP_ALBEDO + (soil_albedo - CROP_ALBEDO) * bare_share, soil_albedo)
    return where(snow > 0.5, SNOW_ALBEDO, vegetated)


@equation
def scaled_rain(rain_mm: Lanes, factor: Lanes, parts: float) -> Lanes:
    """Return a gauge's rain times a factor, in whole ``parts`` of a mm. A wet day stays wet, and a gap a gap."""
    return where(rain_mm > 0, maximum(ceil(parts * rain_mm * factor - 0.499) / parts, 1 / parts), rain_mm)


def dormancy_margin(latitude_degrees: Lanes, given_hours: Lanes) -> Lanes:
    """Return by how many hours a day may exceed the shortest and still be dormant. Below 0, the latitude decides."""
    by_latitude = np.where(np.abs(latitude_degrees) >= 20, np.minimum((np.abs(latitude_degrees) - 20) / 20, 1), -1)
    return np.where(given_hours < -1e-6, by_latitude, given_hours)


def sun(latitude_degrees: float, dormancy_hours: float) -> tuple[Lanes, Mask]:
    """Return `daylight`'s radiation, and whether the day is short enough for dormancy."""
    clear_sky, spare_hours = daylight(latitude_degrees)
    return clear_sky, spare_hours < dormancy_margin(latitude_degrees, dormancy_hours)


def daylight(latitude_degrees: float) -> tuple[Lanes, Lanes]:
    """Return clear-sky radiation [MJ/m²] and the hours of daylight above the shortest day's, for days 1 to 366.

    SWAT: clgen, readwgn. SWAT+: cli_clgen.
    """
    day, latitude = np.arange(1, 367), latitude_degrees / 57.296
    declination = np.arcsin(0.4 * np.sin((day - 82) / 58.09))
    sunset = np.arccos(np.clip(-np.tan(latitude) * np.tan(declination), -1, 1))
    height = sunset * np.sin(latitude) * np.sin(declination) + np.cos(latitude) * np.cos(declination) * np.sin(sunset)
    shortest_hours = 7.6394 * np.arccos(min(0.4348 * abs(np.tan(latitude)), 1))
    return 30 * (1 + 0.033 * np.cos(day / 58.09)) * height, 7.6394 * sunset - shortest_hours
