"""The land as the engine holds it. Water is in mm, depths in mm, biomass and nutrients in kg/ha, temperature in °C."""

from suite.hydro.equations.subbasin_balance import Recording
from suite.hydro.lanes import Double, Lanes, Link, Mask, Precise, Span, Struct
from suite.hydro.swat2012.engine.optional_state import OrganicMatter, SepticSystem


class WeatherDay(Struct):
    """A subbasin's weather on one day, before elevation bands, RADINC and HUMINC."""

    rain: float
    maximum_temperature: float
    minimum_temperature: float
    mean_temperature: Double
    solar: float  # MJ/m²
    clear_sky: float  # MJ/m²
    humidity: float
    wind: float  # m/s
    spare_daylight: float  # hours above the shortest day's
    reading: float  # the gauge's rain before any change; 0 where it is generated


class Date(Struct):
    stamp: int  # YYYYDDD
    day_of_year: int
    month: int  # from 0
    melt_season: float  # 1 on 21 June, −1 on 21 December
    measured_pet: float
    deposition_step: int


class Band(Struct):
    """An elevation band. A subbasin without bands has one that covers it."""

    warming: Lanes
    extra_rain: Lanes  # on a wet day
    snowfall_temperature: Precise
    melt_temperature: Lanes
    melt_factor: Lanes  # mm/°C a day, the year's mean
    melt_factor_swing: Lanes
    pack_lag: Lanes
    pack_temperature: Lanes
    share: Lanes
    precise_share: Precise
    sublimates: bool


class BandDay(Struct):
    snow_share: Lanes  # snowfall in the band for each mm of the subbasin's throughfall
    potential_melt: Lanes
    thawing: Mask


class Day(Struct):
    """What all the HRUs of a subbasin share on one day."""

    rain: Lanes
    liquid_share: Lanes
    snowing: Mask
    mean_temperature: Lanes
    precise_temperature: Precise
    half_range: Lanes
    solar: Lanes  # MJ/m²
    short_day: Mask  # enough for dormancy
    frost: Mask  # a night so cold for the place that nothing grows
    pet: Lanes
    pet_over_snow: Lanes
    vapour_deficit: Lanes  # kPa
    net_longwave: Lanes  # MJ/m²
    saturation_slope: Lanes  # kPa/°C
    psychrometric: Lanes  # kPa/°C
    latent_heat: Lanes  # MJ/kg
    drying_power: Lanes
    index: int
    weather: Link[WeatherDay]
    date: Link[Date]
    bands: Span[BandDay]


class Pools(Struct):
    """What tillage mixes."""

    nitrate: Lanes
    ammonium: Lanes
    fresh_nitrogen: Lanes
    active_nitrogen: Lanes
    stable_nitrogen: Lanes
    solution_phosphorus: Lanes
    fresh_phosphorus: Lanes
    humic_phosphorus: Lanes
    active_phosphorus: Lanes
    stable_phosphorus: Lanes
    residue: Lanes


class Layer(Struct):
    """A soil layer. Capacities count from the wilting point.

    Its water is held as a surplus over field capacity, negative when drier. That keeps float32's precision where
    drainage ends and where an SDNCO of 1 starts denitrification.
    """

    pools: Pools
    surplus: Lanes
    temperature: Lanes
    warmth: Lanes  # today's factor of temperature on decomposition; 0 while frozen
    activity: Lanes  # that of temperature and moisture together
    percolation: Lanes  # today's
    lateral_flow: Lanes  # today's
    field_capacity: Lanes
    per_field_capacity: Lanes
    drainable: Lanes  # the surplus at saturation
    anaerobic_surplus: Lanes  # at which denitrification starts
    middle: Lanes
    evaporation_share: Lanes
    percolation_share: Lanes  # of the water above field capacity, in a day
    lateral_share: Lanes
    retained_share: Lanes
    water_uptake_above: Lanes  # share of the plant's demand down to the layer's bottom; 0 below the roots
    nitrogen_uptake_above: Lanes
    phosphorus_uptake_above: Lanes
    per_mobile_pores: Lanes  # 1 over the pore water that nitrate can enter
    phosphorus_leaching: Lanes  # per mm
    volatilisation: Lanes
    holds_tile: Mask
    parts_per_million: Lanes  # in a kg/ha
    sorption_base: Lanes
    sorption_slope: Lanes
    sorption: Lanes
    stable_ratio: Lanes
    labile: Lanes  # today's active phosphorus, with the solution that is in balance with it
    known_ratio: Lanes  # the stable ratio when it was last computed in full
    per_known_labile: Lanes  # 1 over the labile phosphorus then
    stabilisation_rate: Lanes
    days_in_surplus: Lanes
    carbon: Lanes  # %
    clay: Lanes  # %
    mass: Lanes
    top: Lanes
    bottom: Lanes
    conductivity: Lanes  # mm/h
    water_table_rise: Lanes  # for each mm of water
    tracked_surplus: Lanes  # when the water table last moved
    crack_capacity: Lanes  # of a dry layer
    crack_volume: Lanes
    crack_flow: Lanes  # today's, through the layer's base


class Plant(Struct):
    """A species, from plant.dat."""

    number: Lanes
    exists: Mask
    annual: Mask
    cool_season_annual: Mask
    perennial: Mask
    tree: Mask
    legume: Mask
    base_temperature: Lanes
    best_temperature: Lanes
    listed_radiation_use: Lanes  # kg/ha per MJ/m², at 330 ppmv of CO₂
    radiation_use: Lanes  # at the subbasin's, once planted
    least_radiation_use: Lanes
    radiation_use_decline: Lanes  # per kPa
    extinction: Lanes
    leaf_shape_1: Lanes
    leaf_shape_2: Lanes
    greatest_leaf_area: Lanes
    least_leaf_area: Lanes
    senescence: Lanes  # the heat fraction at which leaf area starts to fall
    greatest_height: Lanes  # m
    greatest_root_depth: Lanes
    root_share_young: Lanes
    root_share_mature: Lanes
    stomatal_conductance: Lanes  # m/s
    conductance_decline: Lanes  # per kPa
    nitrogen_young: Lanes  # shares of biomass
    nitrogen_mature: Lanes
    nitrogen_shape_1: Lanes
    nitrogen_shape_2: Lanes
    phosphorus_young: Lanes
    phosphorus_mature: Lanes
    phosphorus_shape_1: Lanes
    phosphorus_shape_2: Lanes
    residue_decay: Lanes
    log_cover_factor: Lanes
    years_to_mature: Lanes
    greatest_tree_biomass: Lanes
    co2_shape_1: Lanes
    co2_shape_2: Lanes
    harvest_index: Lanes
    least_harvest_index: Lanes
    nitrogen_in_yield: Lanes
    phosphorus_in_yield: Lanes
    nitrogen_in_harvest: Lanes  # kg/ha for each kg/ha of nominal yield: the first target of automatic fertilising
    leaf_fall: Lanes
    die_off: Lanes


class Stand(Struct):
    """The plants now on an HRU."""

    growing: Mask
    dormant: Mask
    heat_fraction: Lanes
    heat_units: Lanes  # to maturity
    biomass: Lanes
    leaf_area: Lanes
    peak_leaf_area: Lanes
    leaf_curve: Lanes
    height: Lanes  # m
    rough_height: Lanes  # the height for which wind_conductance was computed
    wind_conductance: Lanes  # aerodynamic conductance for each m/s of wind
    root_depth: Lanes
    root_share: Lanes
    nitrogen: Lanes
    phosphorus: Lanes
    nitrogen_share: Lanes  # the optimum for its age
    phosphorus_share: Lanes
    water_stress: Lanes  # 1 is none
    last_growth_fraction: Lanes
    late_et: Lanes  # sums over the second half of the season
    late_pet: Lanes
    age: Lanes  # years
    full_grown: Mask
    target_biomass: Lanes
    target_harvest_index: Lanes


class Fertiliser(Struct):
    """Shares of the mass applied."""

    nitrate: Lanes
    ammonium: Lanes
    organic_nitrogen: Lanes
    mineral_phosphorus: Lanes
    organic_phosphorus: Lanes


class AutoFertiliser(Struct):
    threshold: Lanes
    by_growth_stage: Mask
    most_at_once: Lanes
    most_a_year: Lanes
    this_year: Lanes
    efficiency: Lanes
    surface_share: Lanes
    target: Lanes
    last_harvest: Lanes
    fertiliser: Fertiliser


class Grazing(Struct):
    active: Mask
    days_left: Lanes
    eaten: Lanes  # a day
    trampled: Lanes
    manure: Lanes
    least_biomass: Lanes
    fertiliser: Fertiliser


class Spreading(Struct):
    """Continuous fertilising."""

    active: Mask
    days_left: Lanes
    interval: Lanes
    days_since: Lanes
    amount: Lanes
    fertiliser: Fertiliser


class Watering(Struct):
    """Irrigation as an operation asks for it. `management.irrigation` numbers the sources."""

    source: Lanes
    number: Lanes
    depth: Lanes
    efficiency: Lanes
    runoff_share: Lanes


class Irrigation(Struct):
    scheduled: Watering
    automatic: Watering
    scheduled_today: Mask
    wanted_automatically: Mask
    trigger: Lanes  # 1 plant stress, 2 soil deficit, 3 always
    threshold: Lanes
    interval: Lanes
    days_waited: Lanes
    source: Lanes  # the one now in force
    number: Lanes
    infiltrating: Lanes
    running_off: Lanes
    least_flow: Lanes  # m³ a day
    flow_share: Lanes
    greatest_diversion: Lanes  # mm if positive, and 10⁴ m³ if negative


class ScheduledOperation(Struct):
    """A line of the schedule, with SWAT's defaults filled in and its database entries looked up."""

    action: int
    day: float
    heat_fraction: Double  # infinite if there is none
    whole_1: float  # MGT1 to MGT10
    whole_2: float
    whole_3: float
    value_4: Lanes
    value_5: Lanes
    value_6: Lanes
    value_7: Lanes
    value_8: Lanes
    whole_10: float
    curve_number: Lanes
    plants_water: bool
    plant: Link[Plant]
    fertiliser: Link[Fertiliser]


class Aquifer(Struct):
    """``above_threshold`` is shallow storage less GWQMN, which keeps float32 precise where baseflow starts."""

    above_threshold: Lanes
    threshold: Lanes
    revap_floor: Lanes
    revap_share: Lanes
    recharge: Lanes
    recharge_response: Lanes
    deep_share: Lanes
    baseflow: Lanes
    baseflow_response: Lanes
    deep_flow: Lanes
    deep_response: Lanes
    deep_storage: Lanes


class Impoundment(Struct):
    """Standing water. Volumes are m³, and the area in ha is a power of the volume."""

    drained_share: Lanes  # of the HRU, for its part of its subbasin's ponds or wetlands
    volume: Lanes
    normal_volume: Lanes
    full_volume: Lanes
    area_coefficient: Lanes
    area_exponent: Lanes
    evaporation_share: Lanes
    seepage: Lanes  # mm a day, or a step where it is balanced in steps
    release_days: Lanes


class Pothole(Struct):
    """A closed depression, or a paddy. Its water is in mm over the HRU."""

    drained_share: Lanes
    impounding: Mask
    volume: Lanes
    capacity: Lanes
    tile_flow: Lanes  # at most, a day
    conductivity: Lanes  # mm/h
    seepage: Lanes  # yesterday's


class Drains(Struct):
    """What tile drains need seldom, or only with the newer routines."""

    hours: Lanes  # to drain the soil to field capacity
    lag_hours: Lanes
    phosphorus_bypass: Lanes
    spacing: Lanes
    equivalent_depth: Lanes
    kirkham_factor: Lanes
    capacity: Lanes  # mm a day
    conductivity_factor: Lanes
    depression_storage: Lanes
    roughness: Lanes
    water_table_depth: Lanes


class Hillslope(Struct):
    """What conservation practices start from."""

    slope: Lanes
    length: Lanes  # m
    practice_factor: Lanes
    erodibility: Lanes  # without that factor
    overland_hours: Lanes
    free_percolation: Lanes  # the bottom layer's daily shares, each if it were alone
    free_lateral_flow: Lanes


class Monsoon(Struct):
    """A tropical stand, which waits for the rains. The sums are over the last 30 days."""

    tropical: Mask
    waiting: Mask
    perennial: Mask
    days_left: Lanes
    trigger: Lanes  # rain over PET
    rain: Lanes
    pet: Lanes


class DatedPractice(Struct):
    """A line of an .ops file."""

    leak: Lanes  # the `leakage_share` of new drains
    curve_number: Lanes
    practice_factor: Lanes
    value_1: Lanes  # slope length, Manning's n, or drain depth
    drain_hours: Lanes
    lag_hours: Lanes
    impervious_depth: Lanes
    equivalent_depth: Lanes
    kirkham_factor: Lanes
    day: int  # of the run
    code: int
    runoff_kept: float
    subsurface_flow_kept: float


class WettingFront(Struct):
    """For Green-Ampt infiltration. A storm of more than 12 mm leaves the next day a soaked surface."""

    conductivity: Lanes  # of the top layer, mm/h
    suction: Lanes  # mm, times the moisture deficit of a dry soil
    soaked: Mask
    capacity: Lanes  # mm/h, at the end of that storm


class Hru(Struct):
    soil_water: Lanes
    field_capacity: Lanes
    clogged_capacity: Lanes  # what a biozone has added to its layer's field capacity; SWAT's total leaves it out
    saturation: Lanes
    cover: Lanes
    bare_share: Lanes
    cover_insulation: Lanes
    canopy_water: Lanes
    canopy_capacity: Lanes
    snow: Lanes
    soil_albedo: Lanes
    damping_depth: Lanes
    damping_range: Lanes
    per_thermal_capacity: Lanes
    per_damping_depth: Lanes  # at yesterday's soil water
    greatest_retention: Lanes
    retention_shape_1: Lanes
    retention_shape_2: Lanes
    retention: Lanes  # carried from day to day, with ICN 1 or 2
    retention_adjustment: Lanes
    runoff_store: Lanes
    runoff_response: Lanes
    lateral_store: Lanes
    lateral_response: Lanes
    uptake_compensation: Lanes
    rooting_limit: Lanes
    base_heat_fraction: Lanes
    position: Lanes  # in the schedule
    next_day: Lanes
    next_heat_fraction: Lanes
    year_is_over: Mask
    humus_decay: Lanes
    denitrification_rate: Lanes
    nitrate_in_runoff: Lanes
    phosphorus_in_runoff: Lanes  # per mm
    phosphorus_past_tiles: Lanes
    phosphorus_balance: Lanes
    storms: Lanes  # random numbers used
    concentration_hours: Lanes
    erodibility: Lanes
    tributary_area: Lanes  # width [m] × length [km]
    aquifer: Aquifer
    stand: Stand
    plant: Plant
    auto_fertiliser: AutoFertiliser
    impervious_depth: Lanes
    tile_depth: Lanes
    tile_share: Lanes
    tile_store: Lanes
    tile_response: Lanes
    wetland: Impoundment
    pond: Impoundment
    grazing: Grazing
    spreading: Spreading
    irrigation: Irrigation
    biological_mixing: Lanes
    first_curve_number: Lanes
    pothole: Pothole
    drains: Drains
    hillslope: Hillslope
    monsoon: Monsoon
    front: WettingFront
    precise_heat_fraction: Precise
    soil: Span[Layer]
    band_snow: Span[Lanes]
    schedule: Span[ScheduledOperation]
    storm_draws: Span[float]
    recent_weather: Span[Lanes]  # rain and PET of 30 days, where the schedule waits for a monsoon
    practices: Span[DatedPractice]
    practices_made: int
    septic: Span[SepticSystem]  # one or none
    organic: OrganicMatter
    first_plant: Link[Plant]
    share: float  # of the subbasin
    withdrawal_share: float
    runoff_kept: float
    subsurface_flow_kept: float
    basin_share: float
    recording: Recording
    hectares: float
    connected_impervious: float
    nitrogen_enrichment: float
    phosphorus_enrichment: float
    is_water: bool
    is_drained: bool  # whether no lane had water above field capacity when it last percolated
    has_tiles: bool
    has_pothole: bool
    tiles_feed_wetland: bool
    baseflow_feeds_wetland: bool
    is_irrigated: bool
    is_grazed_or_spread: bool


class Month(Struct):
    """A subbasin's settings for one month. Withdrawals are m³ a day."""

    from_ponds: Lanes
    from_reach: Lanes
    from_shallow_aquifer: Lanes
    from_deep_aquifer: Lanes
    rain_factor: Lanes  # what parameters change in the weather
    warming: Lanes
    step_rain_factor: Lanes  # all of RFINC
    extra_solar: Lanes
    extra_humidity: Lanes
    half_hour_share: float
    ponds_may_fill: bool


class Deposition(Struct):
    ammonium_in_rain: float  # kg/ha per mm
    nitrate_in_rain: float
    dry_ammonium: float  # a day
    dry_nitrate: float
    position: int  # of the layer that receives it
    replaces: bool  # what that layer held


class RainScale(Struct):
    factor: Lanes
    first: int  # YYYYDDD
    last: int


class Subbasin(Struct):
    dormancy_margin: Lanes  # hours
    co2: Lanes  # ppmv
    retention_weight: Lanes
    tributary_conductivity: Lanes  # mm/h
    field_capacity: Lanes
    weather: Span[WeatherDay]
    slow_flow: Lanes  # in a sub-daily run: today's lateral, tile and shallow groundwater flow
    step_rain: Span[float]  # its gauge's, for every step of the run
    half_hour_shares: Span[float]  # for every day of the run, where the rain of the steps is generated
    todays_rain: Span[Lanes]  # by step, after every change
    rain_of_steps: Lanes  # their sum, which SWAT does not hold to the day's rain
    step_runoff: Span[Lanes]  # today's
    unit_hydrograph: Span[Lanes]
    arriving_runoff: Span[Lanes]  # in today's steps and later ones
    rain_scales: Span[RainScale]
    bands: Span[Band]
    hrus: Span[Hru]
    months: Span[Month]
    deposition: Span[Deposition]
    pet: Span[Lanes]  # means over the HRUs, for each day of the stretch
    rain: Span[Lanes]
    wetness: Span[Lanes]  # soil water as a share of field capacity
    hectares: float
    land_share: float
    pressure: float  # kPa
    yearly_temperature: float
    per_base_heat_unit: float
    hargreaves_factor: float
    banded: bool
    southern: bool
    has_wetlands: bool
    has_ponds: bool
    withdraws: bool
    follows_a_reach: bool  # in fig.fig
