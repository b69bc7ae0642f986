"""A subbasin's day: elevation bands, the energy terms and potential evapotranspiration."""

from suite.hydro.equations.atmosphere import (
    CROP_ALBEDO,
    SNOW_ALBEDO,
    latent_heat,
    net_longwave,
    net_radiation,
    psychrometric_constant,
    saturation_slope,
    saturation_vapour_pressure,
    scaled_rain,
)
from suite.hydro.equations.evaporation import (
    drying_power,
    hargreaves,
    penman_monteith,
    priestley_taylor,
    reference_crop,
)
from suite.hydro.lanes import Lanes, Mask, clip, maximum, narrow, process, spread, where, widen
from suite.hydro.swat2012.engine.model import Model
from suite.hydro.swat2012.engine.processes.snow import prepare_band
from suite.hydro.swat2012.engine.state import Day, Subbasin

PRIESTLEY_TAYLOR, PENMAN_MONTEITH, HARGREAVES = 0, 1, 2


@process
def canopy_demand(day: Day, albedo: Lanes, air_conductance: Lanes, resistance: Lanes) -> Lanes:
    """Return a canopy's evapotranspiration [mm] in the day's weather, by `penman_monteith`."""
    radiation = net_radiation(day.solar, albedo, day.net_longwave)
    return penman_monteith(
        radiation,
        day.saturation_slope,
        day.psychrometric,
        day.latent_heat,
        day.drying_power,
        air_conductance,
        resistance,
    )


@process
def prepare_day(model: Model, subbasin: Subbasin, day: Day, index: int) -> None:
    """Fill in everything that the subbasin's HRUs share on this day of the run."""
    weather, date = subbasin.weather[index], model.dates[index]
    day.index, day.date, day.weather = index, date, weather

    day.short_day = weather.spare_daylight < subbasin.dormancy_margin
    month = subbasin.months[date.month]
    gauge_rain = weather.rain * month.rain_factor
    if len(subbasin.rain_scales) and weather.reading > 0:
        scaled = spread(weather.reading)
        for scale in subbasin.rain_scales:
            if scale.first <= date.stamp <= scale.last:
                scaled = scaled_rain(scaled, scale.factor, 10.0)
        gauge_rain *= scaled / weather.reading

    rain: Lanes = 0.0
    precise_mean = widen(0.0)
    warming: Lanes = 0.0
    covered = widen(0.0)
    wet = (gauge_rain > 0.0100001) | (not subbasin.banded)
    for band in subbasin.bands:
        rain += where(wet, band.share * maximum(gauge_rain + band.extra_rain, 0.0), 0.0)
        precise_mean += band.precise_share * (weather.mean_temperature + widen(band.warming + month.warming))
        warming += band.share * (band.warming + month.warming)
        covered += band.precise_share
    mean = narrow(precise_mean)
    day.rain, day.mean_temperature, day.precise_temperature = rain, mean, precise_mean
    day.half_range = 0.5 * narrow(covered) * (weather.maximum_temperature - weather.minimum_temperature)
    day.frost = narrow(covered) * weather.minimum_temperature + warming <= subbasin.yearly_temperature - 15

    liquid: Lanes = 0.0
    snowing: Mask = False
    for position, band in enumerate(subbasin.bands):
        share = where(rain > 0, maximum(gauge_rain + band.extra_rain, 0.0) / rain, 0.0 if subbasin.banded else 1.0)
        cold = prepare_band(band, day.bands[position], day, month.warming, share, subbasin.banded)
        liquid += where(cold, 0.0, band.share * share)
        snowing |= cold
    day.liquid_share, day.snowing = liquid, snowing

    saturated = saturation_vapour_pressure(mean)
    humidity = clip(weather.humidity + month.extra_humidity, 0.01, 0.99)
    day.solar = maximum(weather.solar + month.extra_solar, 0.0)
    day.vapour_deficit = saturated * (1 - humidity)
    day.latent_heat = latent_heat(mean)
    if model.pet_method == HARGREAVES:
        day.pet = day.pet_over_snow = subbasin.hargreaves_factor * hargreaves(
            weather.clear_sky, mean, 2 * day.half_range, day.latent_heat
        )
    elif model.pet_method > HARGREAVES:
        day.pet = day.pet_over_snow = date.measured_pet
    else:
        day.net_longwave = net_longwave(mean, saturated * humidity, day.solar, weather.clear_sky)
        day.saturation_slope = saturation_slope(mean, saturated)
        day.psychrometric = psychrometric_constant(subbasin.pressure, day.latent_heat)
        if model.pet_method == PRIESTLEY_TAYLOR:
            for_crop = net_radiation(day.solar, CROP_ALBEDO, day.net_longwave)
            for_snow = net_radiation(day.solar, SNOW_ALBEDO, day.net_longwave)
            day.pet = priestley_taylor(for_crop, day.saturation_slope, day.psychrometric, day.latent_heat)
            day.pet_over_snow = priestley_taylor(for_snow, day.saturation_slope, day.psychrometric, day.latent_heat)
        else:
            air, canopy = reference_crop(weather.wind, subbasin.co2)
            day.drying_power = drying_power(mean, day.vapour_deficit, day.psychrometric)
            day.pet = canopy_demand(day, CROP_ALBEDO, air, canopy)
            day.pet_over_snow = canopy_demand(day, SNOW_ALBEDO, air, canopy)
