"""Each HRU's layers, and what the HRU takes from them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.hydro.equations.curves import s_curve
from suite.hydro.equations.evaporation import evaporation_above
from suite.hydro.equations.nutrients import sorption_line, stable_ratio
from suite.hydro.equations.soil_temperature import greatest_damping_depth
from suite.hydro.equations.soil_water import PARTICLE_DENSITY, drainage_shares, starting_wetness, water_contents
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swatplus.engine.setup.layout import Layout
from suite.hydro.swatplus.engine.setup.parameters import Numbers, Parameters, in_single_precision, positive_or
from suite.hydro.swatplus.engine.state import Layer
from suite.hydro.swatplus.weather.climate import Climate

_EVAPORATION_DEPTH_MM = 500
_NUTRIENT_DEFAULTS = {"exp_co": 0.001, "lab_p": 5, "nitrate": 7, "fr_hum_act": 0.02, "hum_c_n": 10, "hum_c_p": 80}


def _above(layout: Layout, values: Numbers) -> Numbers:
    """Return the value of the layer above, or 0 for a top layer."""
    above = np.roll(values, 1, axis=0)
    above[layout.top_layer] = 0
    return above


def set_up_soils(values: Parameters, climates: list[Climate], hrus: NDArray[Any]) -> NDArray[Any]:
    """Return the layers. ``climates`` has that of each HRU."""
    layout = values.layout
    owner, top = layout.hru_of_layer, layout.top_layer
    base = top + layout.layer_counts - 1
    layers = allocate(Layer, len(owner))
    point(hrus["soil"], layers, layout.layer_counts)

    bottom = layers["bottom"] = values["z"]
    upper = _above(layout, bottom)
    thickness = layers["thickness"] = bottom - upper
    middle = layers["middle"] = (bottom + upper) / 2
    wilting, capacity, porosity = water_contents(values["clay"], values["bd"], values["awc"])
    held = layers["field_capacity"] = (capacity - wilting) * thickness
    saturation = layers["saturation"] = (porosity - wilting) * thickness
    layers["per_field_capacity"], layers["conductivity"] = 1 / held, values["k"]
    hrus["field_capacity"], hrus["saturation"] = np.add.reduceat(held, top), np.add.reduceat(saturation, top)
    hrus["root_zone"] = values.before["z"][base]
    hrus["soil_albedo"] = values["alb"][top]

    usual = {climate: (climate.months["pcp_ave"].sum(), climate.months["tmp_max_ave"][11]) for climate in set(climates)}
    yearly_rain, december = np.array([usual[climate] for climate in climates]).T[..., None]
    wetness = positive_or(values.basin("sw_init"), starting_wetness(yearly_rain), 1e-6)
    layers["water"], layers["temperature"] = held * wetness[owner], december[owner]
    hrus["soil_water"] = hrus["field_capacity"] * wetness
    hrus["drains"]["last_soil_water"] = hrus["soil_water"] * values["soil_was_changed"]

    density = PARTICLE_DENSITY * (1 - np.add.reduceat(porosity * thickness, top) / bottom[base])
    deepest = hrus["damping_depth"] = greatest_damping_depth(density)
    hrus["damping_range"] = np.log(500 / deepest)
    hrus["per_thermal_capacity"] = 1 / ((0.356 - 0.144 * density) * bottom[base])

    above = evaporation_above(bottom)
    share = above - _above(layout, above) * (1 - values["esco"][owner])
    layers["evaporation_share"] = np.where(upper < _EVAPORATION_DEPTH_MM, share, 0)
    hrus["evaporating_layers"] = np.add.reduceat((upper < _EVAPORATION_DEPTH_MM).any(axis=1), top)

    position = (np.arange(len(owner)) - top[owner])[:, None]
    gradient = np.where(position == 0, 0, (values["latq_co"] * values["slope"] / values["lat_len"])[owner])
    leak = np.where(position == layout.layer_counts[owner, None] - 1, _leakage_share(values["perco"])[owner], 1)
    drainable = saturation - held
    down, sideways = drainage_shares(drainable, thickness, values["k"], np.where(drainable > 0, gradient, 0), leak)
    layers["percolation_share"], layers["lateral_share"] = down, sideways
    drained_pores = porosity - capacity
    layers["water_table_factor"] = 437.13 * drained_pores**2 - 95.08 * drained_pores + 8.257

    cracks = layers["greatest_cracks"] = 0.916 * values["crack_share"][owner] * np.exp(-0.0012 * bottom) * thickness
    layers["cracks"] = cracks * (1 - wetness * values["soil_was_changed"])[owner]

    layers["per_mobile_pores"] = 1 / ((1 - values["anion_excl"][owner]) * saturation)
    layers["volatility"] = 0.15 * (1 - s_curve(middle, 4.706, 0.0305))
    layers["phosphorus_binding"] = 0.1 * values["pperco_h"][owner] * values["bd"]
    topsoil = values["bd"][top] * bottom[top]
    hrus["phosphorus_runoff_factor"] = 1 / (topsoil * values["phoskd_h"] + 1)
    hrus["topsoil_tonnes"] = 10 * topsoil * hrus["hectares"][:, None]
    _set_up_nutrients(values, layers)
    return layers


def _leakage_share(perco: Numbers) -> Numbers:
    """Return the share of the bottom layer's percolation that leaves the soil."""
    logarithm = in_single_precision(np.log, perco.astype(np.float32) - 1e-6)
    steepness = 1.0052 * in_single_precision(np.log, -logarithm) + 5.6862
    return np.where(perco > 1e-6, in_single_precision(np.exp, -steepness).clip(max=1), 0)


def _set_up_nutrients(values: Parameters, layers: NDArray[Any]) -> None:
    layout = values.layout
    owner, soil = layout.hru_of_layer, values if layout.release.changes_before_nutrients else values.before
    given = {
        name: values.column("nutrients.sol", name, layout.nutrients[owner], default)
        for name, default in _NUTRIENT_DEFAULTS.items()
    }
    for name in ("lab_p", "nitrate", "fr_hum_act"):
        given[name] = positive_or(given[name], _NUTRIENT_DEFAULTS[name], 1e-9)
    carbon = layout.inputs.soil_layers["carbon"].to_numpy(float)[layout.layer_rows, None]
    carbon[layout.top_layer] = carbon[layout.top_layer].clip(min=0.001)
    with_depth = np.exp(-np.where(given["exp_co"] > 0.005, 0.001, given["exp_co"]) * soil["z"])
    kilograms_a_ppm = layers["kilograms_a_ppm"] = soil["bd"] * (soil["z"] - _above(layout, soil["z"])) / 100
    if not layout.release.starts_with_nutrients:
        return
    layers["denitrification_rate"] = values["cdn"] * carbon / 100
    layers["nitrate"] = given["nitrate"] * with_depth * kilograms_a_ppm
    humus_carbon, active_share = 1e4 * kilograms_a_ppm * carbon, given["fr_hum_act"]
    layers["active_nitrogen"] = active_share * humus_carbon / given["hum_c_n"]
    layers["stable_nitrogen"] = (1 - active_share) * humus_carbon / given["hum_c_n"]
    layers["humus_phosphorus"] = (1 - active_share) * humus_carbon / given["hum_c_p"]

    labile_ppm, availability = given["lab_p"] * with_depth, soil["psp_h"][owner]
    varies = layout.codes["soil_p"] == 1
    if varies:
        base, rise = layers["availability_base"], layers["availability_rise"] = sorption_line(soil["clay"], carbon)
        availability = np.clip(base + rise * labile_ppm, 0.1, 0.7)
        layers["stabilising_rate"] = np.clip(0.0023 * values["cal"] + 0.005, 0.002, 0.05)
    active_ppm = labile_ppm * (1 - availability) / availability
    mobile_ppm = labile_ppm + active_ppm
    stable_ppm = stable_ratio(mobile_ppm).clip(1, 7) * mobile_ppm if varies else 4 * active_ppm
    for name, ppm in {"labile": labile_ppm, "active": active_ppm, "stable": stable_ppm}.items():
        layers[f"{name}_phosphorus"] = ppm * kilograms_a_ppm
