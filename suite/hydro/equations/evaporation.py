"""Potential evapotranspiration (PET), and its division between soil and plants. Water is in mm a day.

Radiation is in MJ/m², latent heat in MJ/kg, and the saturation slope and psychrometric constant in kPa/°C.
"""

from suite.hydro.equations.curves import s_curve
from suite.hydro.lanes import (
    Lanes,
    any_lane,
    clip,
    equation,
    exp,
    log,
    maximum,
    minimum,
    moderate_exp,
    power,
    sqrt,
    where,
)


@equation
def hargreaves(clear_sky: Lanes, mean: Lanes, daily_range: Lanes, latent_heat: Lanes) -> Lanes:
    """Return PET [mm] from clear-sky radiation [MJ/m²] and temperature [°C]. SWAT: etpot. SWAT+: et_pot."""
    extraterrestrial = clear_sky * (37.59 / 30)
    return maximum(0.0023 * extraterrestrial / latent_heat * (mean + 17.8) * sqrt(maximum(daily_range, 0.0)), 0.0)


@equation
def priestley_taylor(radiation: Lanes, slope: Lanes, psychrometric: Lanes, latent_heat: Lanes) -> Lanes:
    """Return PET from the net radiation. SWAT: etpot. SWAT+: et_pot."""
    return maximum(1.28 * (slope / (slope + psychrometric)) * radiation / latent_heat, 0.0)


@equation
def drying_power(temperature: Lanes, vapour_deficit_kpa: Lanes, psychrometric: Lanes) -> Lanes:
    """Return Penman-Monteith's aerodynamic term for a conductance of 1 m/s, at °C. SWAT: etpot. SWAT+: et_pot."""
    return psychrometric * (1710 - 6.85 * temperature) * vapour_deficit_kpa


@equation
def penman_monteith(
    radiation: Lanes,
    slope: Lanes,
    psychrometric: Lanes,
    latent_heat: Lanes,
    drying: Lanes,
    air_conductance: Lanes,
    canopy_resistance: Lanes,
) -> Lanes:
    """Return evapotranspiration from the net radiation and the `drying_power`.

    The aerodynamic conductance is in m/s, and the canopy's resistance in s/m. SWAT: etpot. SWAT+: et_pot.
    """
    damping = slope + psychrometric * (1 + canopy_resistance * air_conductance)
    return maximum((slope * radiation + drying * air_conductance) / (latent_heat * damping), 0.0)


@equation
def open_water_pet(temperature: Lanes, solar: Lanes) -> Lanes:
    """Return the PET of open water at an air temperature [°C]: Priestley-Taylor without long-wave loss.

    SWAT: water_hru.
    """
    kelvin = temperature + 273.15
    slope = exp(21.255 - 5304 / kelvin) * 5304 / (kelvin * kelvin)
    return 1.28 * solar * (0.92 / 2.44) * slope / (slope + 0.68)


@equation
def wind_conductance(height_m: Lanes) -> Lanes:
    """Return a canopy's aerodynamic conductance [m/s] for each m/s of wind at 10 m, by the logarithmic profile.

    SWAT: etpot. SWAT+: et_pot.
    """
    height = where(height_m < 0.01, 1.0, 100 * height_m)  # cm, as are the rest
    reference: Lanes = 170.0
    wind_factor: Lanes = 0.17**0.2
    roughness = 0.123 * height
    tall = height > 100
    if any_lane(tall):
        reference = where(tall, height + 100, reference)
        wind_factor = where(tall, power(reference / 1000, 0.2), wind_factor)
        roughness = where(height > 200, 0.058 * power(height, 1.19), roughness)
    momentum = log((reference - 0.667 * height) / roughness)
    return 0.41**2 * wind_factor / (momentum * (momentum + 2.302585))  # vapour's roughness is a tenth of momentum's


@equation
def co2_conductance(co2: Lanes) -> Lanes:
    """Return the factor by which CO₂ [ppmv] scales leaf conductance. SWAT: etpot. SWAT+: et_pot."""
    return 1.4 - 0.4 * co2 / 330


@equation
def reference_crop(wind_speed: Lanes, co2_ppmv: Lanes) -> tuple[Lanes, Lanes]:
    """Return the aerodynamic conductance [m/s] and canopy resistance [s/m] of alfalfa that is 40 cm tall.

    The wind [m/s] is brought from 10 m down to 1.7 m. SWAT: etpot. SWAT+: et_pot.
    """
    return wind_speed * (0.17**0.2 / 114), 49 / co2_conductance(co2_ppmv)


@equation
def stomatal_opening(vapour_deficit_kpa: Lanes, decline_per_kpa: Lanes) -> Lanes:
    """Return the share of its greatest conductance that a leaf keeps in dry air. SWAT: etpot. SWAT+: et_pot."""
    return where(vapour_deficit_kpa > 1, maximum(1 - decline_per_kpa * (vapour_deficit_kpa - 1), 0.1), 1.0)


@equation
def canopy_resistance(leaf_conductance: Lanes, leaf_area: Lanes, co2_ppmv: Lanes) -> Lanes:
    """Return s/m, from one leaf's conductance [m/s] and the leaf area index. SWAT: etpot."""
    return 2 / (leaf_conductance * (leaf_area + 0.01) * co2_conductance(co2_ppmv))


@equation
def transpiration_demand(pet: Lanes, leaf_area: Lanes) -> Lanes:
    """Return the plants' demand, which reaches PET at a leaf area index of 3. SWAT: etact. SWAT+: et_act."""
    return pet * clip(leaf_area / 3, 0.0, 1.0)


@equation
def share_demand(pet: Lanes, soil: Lanes, plant: Lanes) -> tuple[Lanes, Lanes]:
    """Cut soil and plant demand [mm] down to PET, of which the soil's is a part.

    SWAT scales the soil's demand by PET / (soil + plant) three times over, and the plants get the rest. SWAT: etact.
    """
    cubed = plant * plant * plant
    cut = pet * pet * (pet * soil) / (soil * (plant * (plant + pet) + pet * pet) + (cubed + 1e-30))
    over = soil + plant > pet
    return where(over, cut, soil), where(over, pet - cut, plant)


def evaporation_above(depth_mm: Lanes) -> Lanes:
    """Return the share of the soil's demand that falls above a depth. SWAT: etact. SWAT+: et_act."""
    return s_curve(depth_mm, 2.374, 0.00713)


@equation
def layer_evaporation(demand: Lanes, water: Lanes, wetness: Lanes) -> Lanes:
    """Return what a layer gives [mm]: less as it dries below field capacity, and at most 0.8 of its water.

    SWAT: etact. SWAT+: et_act.
    """
    return minimum(demand * moderate_exp(2.5 * minimum(wetness - 1, 0.0)), 0.8 * water)
