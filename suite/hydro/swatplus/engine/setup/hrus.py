"""Each HRU's weather, snow, runoff, drains and wetland."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.hydro.equations.atmosphere import air_pressure
from suite.hydro.equations.curves import response, s_curve_shape
from suite.hydro.equations.erosion import topographic_factor
from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.swatplus.engine.setup.layout import SOIL_GROUPS, named
from suite.hydro.swatplus.engine.setup.parameters import Numbers, Parameters, positive_or
from suite.hydro.swatplus.engine.state import Hru, LandUsePeriod
from suite.hydro.swatplus.weather import StationWeather

PADDY = "paddy"
"""SWAT+ knows a paddy by this name of its row in hydrology.wet."""
_NEVER_DAYS = 366
_AS_NAMED = {
    **{"pet_factor": "petco", "snowfall_temperature": "snofall_tmp", "melt_temperature": "snomelt_tmp"},
    **{"pack_lag": "snomelt_lag", "uptake_compensation": "epco", "lateral_response": "lat_ttime", "slope": "slope"},
    **{"humus_rate": "cmn_h", "nitrate_runoff_factor": "nperco_h", "tile_nitrate_factor": "nperco_lchtile_h"},
    **{"nitrogen_enrichment": "erorgn", "phosphorus_enrichment": "erorgp"},
    **{"wet_anchor": "cn3_swf", "biomixing": "biomix"},
}


def set_up_hrus(values: Parameters, stations: list[StationWeather]) -> NDArray[Any]:
    """``stations`` has that of each HRU."""
    layout = values.layout
    hrus = allocate(Hru, len(layout.hrus))
    for field, name in _AS_NAMED.items():
        hrus[field] = values[name]
    if layout.release.older_plants:
        hrus["uptake_compensation"] = 0.9
    if layout.is_inert:
        hrus["biomixing"] = 0
    hrus["hectares"], hrus["is_southern"] = layout.hrus["area"], layout.hrus["lat"] < 0
    hrus["basin_share"] = layout.project.hrus["basin_share"]
    hrus["soil_group"] = np.select([layout.soil_group == group for group in SOIL_GROUPS], range(4), -1)
    hrus["planted_on"] = hrus["harvested_on"] = hrus["irrigated_on"] = (
        0 if layout.release.older_management else _NEVER_DAYS
    )
    hrus["phosphorus_balance"] = values["psp_h"] / (1 - values["psp_h"])

    hrus["pressure"] = air_pressure(values["elev"])
    if layout.codes["lapse"] == 1:
        gauges = np.array([(each.rain_elevation_m, each.temperature_elevation_m) for each in stations])
        above_km = (values.before["elev"] - gauges) / 1000
        hrus["extra_rain"], hrus["warming"] = values["plaps"] * above_km[:, :1], -values["tlaps"] * above_km[:, 1:]
    hrus["melt_factor"] = (values["snomelt_max"] + values["snomelt_min"]) / 2
    hrus["melt_factor_swing"] = (values["snomelt_max"] - values["snomelt_min"]) / 2
    hrus["snow"] = values.column("snow.sno", "snow_init", layout.snow)
    hrus["full_snow_cover"] = values.column("snow.sno", "snow_h2o", layout.snow)
    half_cover = values.column("snow.sno", "cov50", layout.snow)
    hrus["snow_cover_shape_1"], hrus["snow_cover_shape_2"] = s_curve_shape(half_cover, 0.5, 0.95, 0.95)

    hours = hrus["concentration_hours"] = _concentration_hours(values)
    hrus["surface_response"] = response(values["surlag"] / hours)
    _set_up_drains(values, hrus)
    return hrus


def set_up_periods(values: Parameters, hrus: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the periods of land use, and the links to them by HRU. calibration.cal changes only the first of each."""
    layout, inputs, listed = values.layout, values.layout.inputs, values.layout.periods
    periods, owner = allocate(LandUsePeriod, len(listed)), layout.hru_of_period
    first, later = periods[: len(hrus)], periods[len(hrus) :]
    first["curve_number"], first["erodibility"] = values["cn2"], values["erodibility"]
    changes = listed.iloc[len(hrus) :]
    land = values.soil_erodibility() * topographic_factor(values["slope_len"], values["slope"])
    later["curve_number"] = values.curve_numbers(changes)
    later["erodibility"] = land[changes["hru"]] * values.support_practice(changes)
    periods["first_day"] = listed["day"]
    periods["rotation_year"] = values.column("plant.ini", "rot_yr_ini", layout.community, 1)
    periods["uses_drains"] = named(listed["tile"], inputs["tiledrain.str"]) >= 0
    urban = pd.Series(named(listed["urban"], inputs["urban.urb"]))
    last_urban = urban.where(urban >= 0).groupby(owner).ffill().fillna(-1).to_numpy(int)  # SWAT+ never lifts a pavement
    periods["paved_share"] = values.column("urban.urb", "frac_dc_imp", last_urban)[:, 0]
    links = addresses(periods, np.argsort(owner, kind="stable"))
    point(hrus["periods"], links, np.bincount(owner))
    return periods, links


def _concentration_hours(values: Parameters) -> Numbers:
    """Overland flow, and then a channel whose length comes from the HRU's area and whose slope is half the land's."""
    # In float32, the last digit of NumPy's powers depends on the processor.
    layout, slope = values.layout, values.before["slope"].astype(float)
    rows = named(layout.uses["ov_mann"], layout.inputs["ovn_table.lum"])
    roughness, hectares = (
        values.column("ovn_table.lum", "ovn_mean", rows, 0.05).astype(float),
        layout.hrus["area"].to_numpy()[:, None],
    )
    overland = 0.0556 * (values.before["slope_len"] * roughness) ** 0.6 / (slope + 0.0001) ** 0.3
    channel = 0.31 * 0.5 * np.sqrt(hectares / 2) * roughness**0.75
    return np.asarray(overland + channel / ((hectares / 100) ** 0.125 * (0.5 * slope + 0.001) ** 0.375))


def _set_up_drains(values: Parameters, hrus: NDArray[Any]) -> None:
    layout, drains = values.layout, hrus["drains"]
    hrus["is_drained"] = layout.drains >= 0
    drains["depth"] = drains["reference_depth"] = values["tile_dep"]
    hours = values["tile_dtime"]
    drains["daily_share"] = np.where(hours < 1, 1, response(24 / hours))
    # Drains below the soil take water from it, and never let it go.
    profile = values.before["z"][layout.top_layer + layout.layer_counts - 1]
    first_depth, lag = values.before["tile_dep"], values["tile_hours"]
    within = (first_depth > 0) & (first_depth < profile)
    within_since = (values["tile_dep"] > 0) & (within | (values["tile_dep"] < profile))
    releases = np.where(values["tile_was_timed"] > 0, within_since, within)
    drains["response"] = np.where(releases & (lag > 0.01), response(24 / lag), 0)
    drains["capacity"], drains["spacing"] = values["tile_drain"], values["tile_dist"]
    drains["radius"] = values["tile_rad"]
    drains["conductivity_factor"] = values.column("tiledrain.str", "lat_ksat", layout.drains)
    drains["puddle_depth"] = 0.348 - 2.4 * values["slope"]  # Onstad's storage, for a random roughness of 20 mm


def set_up_wetlands(values: Parameters, hrus: NDArray[Any], turn: NDArray[np.intp]) -> None:
    """``turn`` is each HRU's place in the order of a day."""
    layout, inputs = values.layout, values.layout.inputs
    chosen = np.flatnonzero(layout.wetland >= 0)
    if not len(chosen):
        return
    listed = inputs["wetland.wet"].iloc[layout.wetland[chosen]]
    rows = inputs.find(listed, "hyd", "hydrology.wet")
    wetlands, pools = hrus["wetland"], hrus["wetland"]["pool"]

    def given(column: str) -> Numbers:
        return values.column("hydrology.wet", column, rows)

    hrus["is_wetland"][chosen], older = True, layout.release.older_wetlands
    is_paddy = wetlands["is_paddy"][chosen] = (listed["hyd"] == PADDY).to_numpy() & (not older)
    for field, column in {
        "area_factor": "vol_area_co",
        "head_linear": "vol_dp_a",
        "head_quadratic": "vol_dp_b",
    }.items():
        wetlands[field][chosen] = given(column)
    settling = named(listed["nut"], inputs["nutrients.res"])
    for nutrient, letter in (("nitrogen", "n"), ("phosphorus", "p")):
        rate, factor, least = (
            values.column("nutrients.res", column, settling, 1)[:, 0]
            for column in (f"{letter}_stl" if older else f"{letter}_sol_stl", f"theta_{letter}", f"{letter}_min_stl")
        )
        wetlands[f"{nutrient}_settling"][chosen], wetlands[f"least_{nutrient}"][chosen] = rate / 365, least
        wetlands[f"{nutrient}_warming_factor"][chosen] = factor
    cubic_metres_a_mm = 10 * hrus["hectares"][chosen, None]
    height: Numbers = given("dp_ps") / 1000
    emergency = cubic_metres_a_mm * given("dp_es")
    if len(inputs["weir.res"]) and not older:  # its first row then sets the height of every wetland
        height = values.column("weir.res", "h", [0])
        emergency = np.maximum(emergency, 1200 * cubic_metres_a_mm * height)
    principal = 1000 * cubic_metres_a_mm * height
    pools["weir_height"][chosen], pools["principal"][chosen], pools["emergency"][chosen] = height, principal, emergency
    volume = pools["volume"][chosen] = principal * layout.first_water(listed, "init", "initial.res")[:, None]
    for nutrient, column in {"nitrate": "no3", "ammonium": "nh3", "phosphorus": "solp"}.items():
        grams = volume * layout.first_water(listed, "init", "initial.res", column)[:, None]
        wetlands["dissolved"][nutrient][chosen] = grams / (1000 * hrus["hectares"][chosen, None])
        wetlands["holds_nutrients"][chosen] |= grams.any(axis=1)
    # SWAT+ looks these up by the row of hydrology.wet, in a list that is ordered by HRU.
    row_of_hru = np.full(max(len(hrus), len(inputs["hydrology.wet"])), -1)
    row_of_hru[chosen] = rows
    pools["conductivity"][chosen] = values.column("hydrology.wet", "k", row_of_hru[rows] if older else rows, 0.01)
    pools["evaporation_factor"][chosen] = positive_or(
        values.column("hydrology.wet", "evap", row_of_hru[rows], 0.7), 0.6
    )
    # A paddy spills all that is above the emergency volume of the last other wetland that had its turn.
    if len(others := chosen[~is_paddy]):
        others = others[np.argsort(turn[others])]
        count_before = np.searchsorted(turn[others], turn[chosen[is_paddy]])
        wetlands["spill_volume"][chosen[is_paddy]] = pools["emergency"][others[count_before - 1]]
        wetlands["first_day_of_spill_volume"][chosen[is_paddy]] = np.where(count_before > 0, 0, 1)
