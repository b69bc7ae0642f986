"""An HRU's weather, its potential evapotranspiration (PET), and what canopy and snow hold back."""

from suite.hydro.equations.atmosphere import (
    CROP_ALBEDO,
    SNOW_ALBEDO,
    latent_heat,
    net_longwave,
    net_radiation,
    psychrometric_constant,
    saturation_slope,
    saturation_vapour_pressure,
    surface_albedo,
)
from suite.hydro.equations.evaporation import (
    drying_power,
    hargreaves,
    penman_monteith,
    priestley_taylor,
    reference_crop,
)
from suite.hydro.equations.snow import degree_day_melt, snow_cover
from suite.hydro.equations.soil_temperature import (
    bare_surface_temperature,
    cover_insulation,
    damping_depth,
    insulation,
    layer_temperature,
)
from suite.hydro.lanes import Lanes, any_lane, clip, maximum, minimum, process, spread, where
from suite.hydro.swatplus.engine.model import Model
from suite.hydro.swatplus.engine.state import Day, Hru

PRIESTLEY_TAYLOR, PENMAN_MONTEITH, HARGREAVES, MEASURED = range(4)


@process
def start_day(model: Model, hru: Hru, day: Day, index: int) -> None:
    """Bring the station's weather to the HRU's height."""
    station = hru.station
    day.index, day.date, day.solar = index, model.dates[index], station.solar[index]
    warmest, coldest = spread(station.maximum_temperature[index]), spread(station.minimum_temperature[index])
    day.rain = maximum(station.rain[index] + hru.extra_rain, 0.0)
    day.temperature = 0.5 * (warmest + coldest) + hru.warming
    day.maximum_temperature, day.half_range = warmest + hru.warming, 0.5 * (warmest - coldest)


@process
def update_soil_temperature(hru: Hru, day: Day, cover: Lanes, bare_share: Lanes) -> None:
    albedo = surface_albedo(hru.soil_albedo, bare_share, hru.leaf_area, hru.snow)
    bare = bare_surface_temperature(day.temperature, day.half_range, day.solar * (1 - albedo))
    surface = bare + 0.5 * insulation(cover_insulation(cover), hru.snow) * (hru.soil[1].temperature - bare)
    per_depth = 1 / damping_depth(hru.damping_depth, hru.damping_range, hru.soil_water * hru.per_thermal_capacity)
    yearly = spread(hru.station.yearly_temperature)
    for layer in hru.soil:
        layer.temperature = layer_temperature(layer.temperature, surface, yearly, layer.middle * per_depth)


@process
def intercept(hru: Hru, rain: Lanes) -> Lanes:
    """Return what falls through the canopy [mm]. A canopy that has shrunk lets go of its surplus."""
    caught = where(hru.leaf_area >= 0.001, minimum(rain, hru.canopy_capacity * hru.leaf_area - hru.canopy_water), 0.0)
    caught = where(hru.canopy_capacity >= 0, caught, 0.0)
    hru.canopy_water += caught
    return rain - caught


@process
def fall_and_melt(model: Model, hru: Hru, day: Day, throughfall: Lanes) -> tuple[Lanes, Lanes]:
    """Return the water that reaches the ground, and the melt within it [mm]. The pack keeps no warmth overnight."""
    snowfall = where(day.temperature <= hru.snowfall_temperature, throughfall, 0.0)
    pack = hru.snow + snowfall
    melt: Lanes = 0.0
    pack_temperature = hru.pack_lag * day.temperature
    if model.behaviour.shares_pack_temperature:
        pack_temperature += (1 - hru.pack_lag) * model.carried.pack_temperature
        model.carried.pack_temperature = pack_temperature
    if any_lane(pack > 0):
        factor = hru.melt_factor + day.date.melt_season * hru.melt_factor_swing
        potential = degree_day_melt(factor, pack_temperature, day.maximum_temperature, hru.melt_temperature)
        cover = snow_cover(pack, hru.full_snow_cover, hru.snow_cover_shape_1, hru.snow_cover_shape_2)
        melt = where(pack > 0, clip(potential * cover, 0.0, pack), 0.0)
    hru.snow = pack - melt
    return throughfall - snowfall + melt, melt


@process
def find_pet(model: Model, hru: Hru, day: Day) -> None:
    station, temperature = hru.station, day.temperature
    saturated, heat = saturation_vapour_pressure(temperature), latent_heat(temperature)
    vapour = saturated * station.humidity[day.index]
    clear_sky = station.clear_sky[day.date.day_of_year - 1]
    day.vapour_deficit = saturated - vapour
    if model.pet_method == HARGREAVES:
        pet = hargreaves(spread(clear_sky), temperature, 2 * day.half_range, heat)
    elif model.pet_method == MEASURED:  # SWAT+ overwrites the measurement
        pet = spread(station.pet[day.index])
    else:
        albedo = where(hru.snow > 0.5, SNOW_ALBEDO, CROP_ALBEDO)
        radiation = net_radiation(spread(day.solar), albedo, net_longwave(temperature, vapour, day.solar, clear_sky))
        slope, psychrometric = saturation_slope(temperature, saturated), psychrometric_constant(hru.pressure, heat)
        if model.pet_method == PRIESTLEY_TAYLOR:
            pet = priestley_taylor(radiation, slope, psychrometric, heat)
        else:
            air, canopy = reference_crop(maximum(spread(station.wind[day.index]), 0.01), day.date.co2)
            drying = drying_power(temperature, day.vapour_deficit, psychrometric)
            pet = penman_monteith(radiation, slope, psychrometric, heat, drying, air, spread(canopy))
    day.pet = hru.pet_factor * pet
