"""HRUs: surface, plants, aquifers and impoundments."""

import numpy as np

from suite.hydro.equations.curves import response
from suite.hydro.equations.erosion import topographic_factor
from suite.hydro.equations.runoff import concentration_hours, urban_curve_number
from suite.hydro.equations.soil_water import equivalent_depth, kirkham_factor, starting_wetness
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swat2012.engine.management.irrigation import OUTSIDE
from suite.hydro.swat2012.engine.setup import soils
from suite.hydro.swat2012.engine.setup.crops import FIRST_ROUGHNESS_MM, Crops
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, positive
from suite.hydro.swat2012.engine.setup.water_bodies import set_up_impoundments
from suite.hydro.swat2012.engine.state import Hru
from suite.hydro.swat2012.txtinout.databases import Urban
from suite.hydro.swat2012.weather.climate import Climate

DRAIN_DESIGN = {"RE": 0, "SDRAIN": 0, "DRAIN_CO": 10, "LATKSATF": 0, "SSTMAXD": 20}
"""The inputs of an .sdr file, with the defaults of their basin-wide values."""


def set_up_hrus(values: Values, crops: Crops, climate: Climate) -> tuple[Array, list[Array]]:
    """Return the HRUs and their soils, without the spans that lead to snow and random numbers."""
    project = values.project
    subbasin, old = project.hru_subbasin, project.behaviours
    share = values.positive("hru", "HRU_FR", 1e-7)
    km2 = values["sub", "SUB_KM"][subbasin] * share

    hrus = allocate(Hru, len(subbasin))
    yearly_rain = project.inputs["wgn"]["PCPMM"].sum(axis=1)[subbasin, None]
    wetness = values.positive("bsn", "FFCB", starting_wetness(yearly_rain))
    temperature = climate.starting_soil_temperature(project.period[0].day_of_year)[subbasin, None]
    layers, conductivity = soils.set_up_soils(values, hrus, wetness, temperature)

    length, slope, roughness, channel_km, channel_slope, channel_n = flow_path(values)
    channel_km = channel_km * share
    hours = concentration_hours(length, slope, roughness, channel_km, channel_slope, channel_n, km2)
    lateral_days = values.positive("hru", "LAT_TTIME", 10.4 * soils.lateral_length(values) / conductivity)
    epco = np.where(values["hru", "EPCO"] > 1e-4, values["hru", "EPCO"], values["bsn", "EPCO"])
    stones = np.exp(-0.053 * np.minimum(values["sol", "ROCK"][:, 0], 98))
    practice = np.clip(values["mgt", "USLE_P"], 0, 1)
    erodibility = 11.8 * stones * values["sol", "USLE_K"] * topographic_factor(length, slope)
    sorption = values.of_hru("PSP", 0.4)
    fill(
        hrus,
        share=share[:, 0],
        withdrawal_share=share[:, 0],
        runoff_kept=1,
        subsurface_flow_kept=1,
        hectares=100 * km2[:, 0],
        basin_share=km2[:, 0] / project.inputs["sub"]["SUB_KM"].sum(),
        cover=np.maximum(values["hru", "RSDIN"], 0),
        canopy_capacity=values["hru", "CANMX"],
        soil_albedo=np.maximum(values["sol", "SOL_ALB"], 0.1),
        concentration_hours=hours,
        runoff_response=response(
            values.of_hru("SURLAG", 4) / hours * (24 / project.steps_a_day if project.steps_a_day else 1)
        ),
        lateral_response=response(1 / lateral_days),
        tributary_area=values["sub", "CH_W1"][subbasin] * channel_km,
        uptake_compensation=np.minimum(positive(epco, 1), 1),
        rooting_limit=values["sol", "SOL_ZMX"],
        humus_decay=values.of_hru("CMN", 0.0003),
        denitrification_rate=values.of_hru("CDN", 1.4),
        nitrate_in_runoff=values.of_hru("NPERCO", 0.2),
        phosphorus_balance=sorption / (1 - sorption),
        erodibility=erodibility * practice,
        nitrogen_enrichment=project.inputs["hru"]["ERORGN"],
        phosphorus_enrichment=project.inputs["hru"]["ERORGP"],
        retention_adjustment=values.of_hru("R2ADJ", 1) if old.retention_is_adjusted else 1,
        tiles_feed_wetland=old.wetlands_take_tiles_and_baseflow & (project.inputs["hru"]["IWETILE"] == 1),
        baseflow_feeds_wetland=old.wetlands_take_tiles_and_baseflow & (project.inputs["hru"]["IWETGW"] == 1),
        biological_mixing=values.positive("mgt", "BIOMIX", 0.2),
    )
    _set_up_curve_number(values, hrus)
    _set_up_tiles(values, hrus)
    _set_up_pothole(values, hrus)
    hrus["hillslope"]["slope"] = slope
    if project.practices:
        overland_hours = concentration_hours(length, slope, roughness, 0, channel_slope, channel_n, km2)
        fill(
            hrus["hillslope"],
            length=length,
            practice_factor=practice,
            erodibility=erodibility,
            overland_hours=overland_hours,
        )
    _set_up_aquifers(values, hrus["aquifer"])
    _set_up_management(values, crops, hrus)
    set_up_impoundments(values, hrus, share)
    return hrus, layers


def flow_path(values: Values) -> tuple[Array, Array, Array, Array, Array, Array]:
    """Return each HRU's slope length [m], slope and Manning's n, and the same of its subbasin's tributary [km]."""
    subbasin = values.project.hru_subbasin
    hill = values.positive("hru", "SLSUBBSN", 50), soils.slope(values), values["hru", "OV_N"]
    channel = values.positive("sub", "CH_S1", 1e-4)[subbasin], np.clip(values["sub", "CH_N1"], 0.005, 0.7)[subbasin]
    return *hill, values["sub", "CH_L1"][subbasin], *channel


def _set_up_curve_number(values: Values, hrus: Array) -> None:
    project, mgt = values.project, values.project.inputs["mgt"]
    urban = (mgt["IURBAN"] > 0) & (mgt["URBLU"] != 0)
    kinds = np.array([project.urban.get(number, Urban()) for number in mgt["URBLU"].tolist()])
    impervious, connected = (np.where(shares >= 1, 0.99, positive(shares, 0.05)) * urban for shares in kinds.T[:2])
    pervious, paved = np.clip(values["mgt", "CN2"], 35, 98), positive(kinds[:, 2:], 98)
    hrus["first_curve_number"] = urban_curve_number(pervious, paved, impervious[:, None], connected[:, None])
    hrus["connected_impervious"] = connected


def _set_up_tiles(values: Values, hrus: Array) -> None:
    project, drains = values.project, hrus["drains"]
    depth, drain_hours, lag_hours = soils.tile_depth(values), values["mgt", "TDRAIN"], values["mgt", "GDRAIN"]
    impervious_depth = soils.impervious_depth(values)
    fill(hrus, has_tiles=(depth > 0).any(axis=1), tile_depth=depth, impervious_depth=impervious_depth)
    fill(
        drains,
        hours=np.where(drain_hours > 0.001, drain_hours, 24),
        lag_hours=np.where(lag_hours > 0.001, lag_hours, 96),
        phosphorus_bypass=np.minimum(values["sol", "SOL_CRK"] / 3, 1),
    )
    if project.inputs["bsn"].one("ITDRN") == 1:
        radius, spacing, capacity, factor, storage = (drain_design(values, name) for name in DRAIN_DESIGN)
        fill(
            drains,
            spacing=spacing,
            equivalent_depth=equivalent_depth(impervious_depth - depth, spacing, radius),
            kirkham_factor=kirkham_factor(impervious_depth - depth, impervious_depth, spacing, radius),
            capacity=capacity,
            conductivity_factor=factor,
            depression_storage=storage,
            roughness=FIRST_ROUGHNESS_MM,
        )


def drain_design(values: Values, name: str) -> Array:
    """Return one of `DRAIN_DESIGN`. An HRU with an .sdr file of its own inherits only the spacing from the basin."""
    project, own = values.project, values["sdr", name]
    inherits = np.array([not file or name == "SDRAIN" for file in project.inputs["sdr"].files])
    if project.behaviours.drains_inherit_in_first_subbasin_only:
        inherits = np.arange(len(own)) < project.inputs["sub"]["HRUTOT"].max()
    return np.where(inherits[:, None], positive(own, values.positive("bsn", f"{name}_BSN", DRAIN_DESIGN[name])), own)


def _set_up_pothole(values: Values, hrus: Array) -> None:
    share = np.clip(values["hru", "POT_FR"], 0, 1)
    hrus["has_pothole"] = (share > 0).any(axis=1)
    volumes = {"volume": "POT_VOL", "capacity": "POT_VOLX", "tile_flow": "POT_TILE"}
    if share.any():
        fill(
            hrus["pothole"],
            drained_share=share,
            impounding=True,
            **{field: values["hru", name] for field, name in volumes.items()},
        )


def _set_up_aquifers(values: Values, aquifers: Array) -> None:
    threshold = values["gw", "GWQMN"]
    fill(
        aquifers,
        threshold=threshold,
        above_threshold=values["gw", "SHALLST"] - threshold,
        revap_floor=values["gw", "REVAPMN"] - threshold,
        revap_share=values["gw", "GW_REVAP"],
        recharge_response=response(1 / np.maximum(values["gw", "GW_DELAY"], 0.1)),
        deep_share=values["gw", "RCHRG_DP"],
        baseflow_response=response(values["gw", "ALPHA_BF"]),
        deep_response=0
        if values.project.behaviours.deep_aquifer_gives_no_flow
        else response(values["gw", "ALPHA_BF_D"]),
        deep_storage=values.positive("gw", "DEEPST", 1000),
    )


def _set_up_management(values: Values, crops: Crops, hrus: Array) -> None:
    growing, heat_units = values["mgt", "IGRO"] == 1, values["mgt", "PHU_PLT"]
    fill(hrus, **crops.of_hrus)
    point(hrus["schedule"], crops.operations, crops.schedule_lengths, crops.schedule_starts)
    fill(
        hrus["stand"],
        growing=growing,
        heat_fraction=0.1 * growing,
        heat_units=np.where(heat_units > 0.1, heat_units, np.inf),
        leaf_area=values["mgt", "LAI_INIT"],
        biomass=values["mgt", "BIO_INIT"],
        age=crops.first_ages,
        water_stress=1,
        rough_height=-1,
    )
    hrus["auto_fertiliser"]["target"] = crops.first_nitrogen_targets
    hrus["grazing"]["least_biomass"] = values["mgt", "BIO_MIN"]
    if crops.irrigators:
        diversion = values["mgt", "DIVMAX"]
        fill(
            hrus["irrigation"],
            source=values.positive("mgt", "IRRSC", OUTSIDE),
            number=values.positive("mgt", "IRRNO", np.arange(1, len(hrus) + 1)[:, None]),
            least_flow=86400 * values["mgt", "FLOWMIN"],
            flow_share=values.positive("mgt", "FLOWFR", 1),
            greatest_diversion=np.where(diversion == 0, hrus["field_capacity"], diversion),
        )
