"""Soil layers: their water capacities, daily drainage shares and first nutrients."""

import numpy as np

from suite.hydro.equations.curves import s_curve
from suite.hydro.equations.evaporation import evaporation_above
from suite.hydro.equations.nutrients import ACTIVE_SHARE, anaerobic_wetness, sorption_line, stable_ratio
from suite.hydro.equations.runoff import wetting_front_suction
from suite.hydro.equations.soil_temperature import greatest_damping_depth
from suite.hydro.equations.soil_water import (
    PARTICLE_DENSITY,
    drainage_shares,
    leakage_share,
    water_contents,
    water_table_rise,
)
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swat2012.engine.setup.layering import Profiles
from suite.hydro.swat2012.engine.setup.soil_options import set_up_organic_matter, set_up_septic_systems
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, positive
from suite.hydro.swat2012.engine.state import Layer

_CONDUCTIVITY_BY_GROUP = {"A": 50.0, "B": 20.0, "C": 5.0, "D": 2.0}


def set_up_soils(
    values: Values, hrus: Array, first_wetness: Array, first_temperature: Array
) -> tuple[list[Array], Array]:
    """Give the HRUs their layers. Return all that they now point to, and each HRU's greatest conductivity [mm/h].

    ``first_wetness`` (a share of field capacity) and ``first_temperature`` have a row for each HRU.
    """
    soil = Profiles.of(values)
    hru, is_top = soil.hru, (soil.position == 0)[:, None]
    last = soil.starts + soil.counts - 1
    bottom = soil.bottom
    top = np.where(is_top, 0, np.roll(bottom, 1, axis=0))
    thickness, middle = bottom - top, (top + bottom) / 2
    density = np.minimum(np.where(soil["SOL_BD"] > 1e-6, soil["SOL_BD"], 1.3), 2)
    wilting, capacity, porosity = contents = water_contents(soil["CLAY"], density, np.clip(soil["SOL_AWC"], 0.01, 0.8))
    field_capacity, saturation = (capacity - wilting) * thickness, (porosity - wilting) * thickness

    groups = values.project.inputs["sol"]["HYDGRP"]
    by_group = np.array([_CONDUCTIVITY_BY_GROUP.get(group, 10.0) for group in groups.tolist()])
    conductivity = positive(soil["SOL_K"], by_group[hru, None])
    leak = leakage_share((impervious_depth(values) - bottom[last]) / 1000)
    leak = np.where((soil.position == soil.counts[hru] - 1)[:, None], leak[hru], 1)
    down, sideways = drainage_shares(
        saturation - field_capacity, thickness, conductivity, (slope(values) / lateral_length(values))[hru], leak
    )

    esco = np.where(values["hru", "ESCO"] > 1e-4, values["hru", "ESCO"], values.positive("bsn", "ESCO", 0.95))
    evaporation = evaporation_above(bottom) - esco[hru] * evaporation_above(top)
    excluded = values["sol", "ANION_EXCL"]
    excluded = np.where(excluded > 1e-6, excluded, values.positive("bsn", "ANION_EXCL_BSN", 0.2))
    rock = np.minimum(soil["ROCK"], 98)
    kilograms = density * thickness / 100  # per ha, for each mg/kg

    layers = allocate(Layer, len(hru))
    fill(
        layers,
        surplus=field_capacity * (first_wetness[hru] - 1),
        temperature=first_temperature[hru],
        field_capacity=field_capacity,
        per_field_capacity=1 / field_capacity,
        drainable=saturation - field_capacity,
        anaerobic_surplus=field_capacity * (anaerobic_wetness(values.of_hru("SDNCO", 1.3))[hru] - 1),
        top=top,
        middle=middle,
        bottom=bottom,
        evaporation_share=np.where(top < 500, np.maximum(evaporation, 0), 0),
        percolation_share=down,
        lateral_share=sideways,
        retained_share=np.maximum(1 - down - sideways, 0),
        per_mobile_pores=1 / ((1 - np.where(excluded >= 1, 0.99, excluded)[hru]) * saturation),
        volatilisation=0.15 * (1 - s_curve(middle, 4.706, 0.0305)),
        parts_per_million=1 / kilograms,
        # SWAT has by now overwritten the top layer's rock content with its erosion factor.
        mass=kilograms * (1 - np.where(is_top, np.exp(-0.053 * rock), rock) / 100),
    )
    _set_up_nutrients(soil, layers, bottom, kilograms)
    bsn = values.project.inputs["bsn"]
    if bsn.one("ICRK") == 1:
        dry_volume = values["sol", "SOL_CRK"][hru] * 0.916 * np.exp(-0.0012 * bottom) * thickness
        fill(layers, crack_capacity=dry_volume, crack_volume=dry_volume * (1 - first_wetness[hru]))
    if bsn.one("ITDRN") or bsn.one("IWTDN"):
        rise = water_table_rise((saturation - field_capacity) / thickness)
        fill(layers, conductivity=conductivity, water_table_rise=rise, tracked_surplus=layers["surplus"])
        hrus["drains"]["water_table_depth"] = impervious_depth(values) - values["gw", "SHALLST"] / porosity[last]
        if values.project.behaviours.water_table_has_first_formula:
            room = soil.total(saturation) - first_wetness * soil.total(field_capacity)
            hrus["drains"]["water_table_depth"] = np.where(first_wetness > 1, room / bottom[last], 0)
    if values.project.steps_a_day:
        first = porosity[soil.starts]
        clay = soil["CLAY"][soil.starts]
        suction = wetting_front_suction(first, clay, 100 - clay - soil["SILT"][soil.starts])
        fill(hrus["front"], conductivity=conductivity[soil.starts], suction=0.95 * first * suction)
    if values.project.practices:
        base = (saturation - field_capacity)[last], thickness[last], conductivity[last]
        hrus["hillslope"]["free_percolation"] = drainage_shares(*base, 0, 1)[0]
        hrus["hillslope"]["free_lateral_flow"] = drainage_shares(*base, slope(values) / lateral_length(values), 0)[1]
    hrus["pothole"]["conductivity"] = values.positive("hru", "POT_K", conductivity[soil.starts])

    mean_density = PARTICLE_DENSITY * (1 - soil.total(porosity * thickness) / bottom[last])
    damping_depth = greatest_damping_depth(mean_density)
    fill(
        hrus,
        soil_water=soil.total(field_capacity) * first_wetness,
        field_capacity=soil.total(field_capacity),
        saturation=soil.total(saturation),
        damping_depth=damping_depth,
        damping_range=np.log(500 / damping_depth),
        per_thermal_capacity=1 / ((0.356 - 0.144 * mean_density) * bottom[last]),
        phosphorus_in_runoff=1 / (100 * kilograms[soil.starts] * values.of_hru("PHOSKD", 175)),
    )
    organic = set_up_organic_matter(soil, hrus, layers, contents)
    septic = set_up_septic_systems(soil, hrus, layers, contents, conductivity, slope(values) / lateral_length(values))
    if (soil.rooms > soil.counts).any():
        filled, layers = layers, allocate(Layer, soil.rooms.sum())
        layers[soil.places] = filled
    point(hrus["soil"], layers, soil.counts, soil.places[soil.starts])
    return [layers, organic, septic], np.maximum.reduceat(conductivity, soil.starts)


def _set_up_nutrients(soil: Profiles, layers: Array, bottom: Array, kilograms: Array) -> None:
    values = soil.values
    carbon = np.where(soil["SOL_CBN"] < 1e-6, 0.1, soil["SOL_CBN"])

    def given(name: str, default_ppm: Array | float) -> Array:
        return np.where(soil.chemistry(name) > 1e-4, soil.chemistry(name), default_ppm)

    humus, dissolved = given("SOL_ORGN", 10000 * carbon / 14), given("SOL_SOLP", 5.0)
    if values.project.inputs["bsn"].one("SOL_P_MODEL") == 0:
        base, rise = sorption_line(np.where(soil["CLAY"] > 0, soil["CLAY"], np.nan), carbon)
        active = dissolved / np.clip(base + rise * dissolved, 0.05, 0.9) - dissolved
        stable = np.clip(stable_ratio(active + dissolved), 1, 7) * (active + dissolved)
    else:
        active = dissolved / values.of_hru("PSP", 0.4)[soil.hru] - dissolved
        stable = 4 * active
    residue = np.where((soil.position == 0)[:, None], np.maximum(values["hru", "RSDIN"], 0)[soil.hru], 0)
    fill(
        layers["pools"],
        nitrate=positive(soil.chemistry("SOL_NO3"), 7 * np.exp(-bottom / 1000)) * kilograms,
        active_nitrogen=ACTIVE_SHARE * humus * kilograms,
        stable_nitrogen=(1 - ACTIVE_SHARE) * humus * kilograms,
        humic_phosphorus=given("SOL_ORGP", 0.125 * (1 - ACTIVE_SHARE) * humus) * kilograms,
        solution_phosphorus=dissolved * kilograms,
        active_phosphorus=active * kilograms,
        stable_phosphorus=stable * kilograms,
        residue=residue,
        fresh_nitrogen=0.0055 * residue,
        fresh_phosphorus=0.001 * residue,
    )
    calcium = soil["SOL_PH" if values.project.behaviours.calcium_before_acidity else "SOL_CAL"]
    partition = positive(soil.chemistry("PPERCO_SUB"), values.positive("bsn", "PPERCO", 10))
    fill(
        layers,
        carbon=carbon,
        clay=soil["CLAY"],
        phosphorus_leaching=1 / (1000 * kilograms * partition),
        stabilisation_rate=np.clip(0.0023 * positive(calcium, 2.8) + 0.005, 0.002, 0.05),
    )


def impervious_depth(values: Values) -> Array:
    """Return mm."""
    return values.positive("hru", "DEP_IMP", values.positive("bsn", "DEPIMP_BSN", 6000))


def tile_depth(values: Values) -> Array:
    """Return mm, or 0 without drains."""
    return values.positive("mgt", "DDRAIN", values["bsn", "DDRAIN_BSN"])


def slope(values: Values) -> Array:
    """Return m/m."""
    return np.clip(values["hru", "HRU_SLP"], 1e-4, 1)


def lateral_length(values: Values) -> Array:
    """Return m."""
    return values.positive("hru", "SLSOIL", values.positive("hru", "SLSUBBSN", 50))


def soil_depth(values: Values) -> Array:
    """Return mm."""
    soil = Profiles.of(values)
    return soil.bottom[soil.starts + soil.counts - 1]
