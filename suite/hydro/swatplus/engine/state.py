"""An HRU as the engine holds it. Water is in mm, matter in kg/ha, and a heat fraction is a share of maturity."""

from suite.hydro.equations.subbasin_balance import Recording
from suite.hydro.lanes import Lanes, Link, Mask, Span, Struct
from suite.hydro.swatplus.engine.rules import Schedule, Table, Use


class Date(Struct):
    day_of_year: int
    month: int
    month_and_day: float  # 100 times the month, plus the day
    year: int
    melt_season: float
    last_day: int  # of this year, or of the run if that ends earlier
    co2: float


class Station(Struct):
    """Spans hold a value for each day of the run, unless they say otherwise."""

    rain: Span[float]  # and one for the day after
    maximum_temperature: Span[float]
    minimum_temperature: Span[float]
    solar: Span[float]
    humidity: Span[float]
    wind: Span[float]
    pet: Span[float]  # by Hargreaves, whatever the project's method
    heat_fraction: Span[float]  # of the year's heat units above 0 °C
    rain_to_pet: Span[float]  # over the last 30 days
    half_hour_share: Span[float]
    clear_sky: Span[float]  # by day of the year, from 0
    short_day: Span[float]  # likewise; 1 where plants go dormant
    yearly_temperature: float
    per_yearly_heat: float
    wet_nitrate: float  # kg/ha that come with each mm of rain
    wet_ammonium: float
    dry_nitrate: float  # kg/ha a day
    dry_ammonium: float


class Day(Struct):
    """What the processes of one HRU pass on to each other within a day."""

    rain: Lanes
    temperature: Lanes
    maximum_temperature: Lanes
    half_range: Lanes
    vapour_deficit: Lanes
    pet: Lanes
    transpiration: Lanes
    nitrogen_taken: Lanes  # by all plants so far
    phosphorus_taken: Lanes
    nitrogen_fixed: Lanes
    solar: float
    index: int
    date: Link[Date]


class Layer(Struct):
    """Water counts from the wilting point."""

    water: Lanes
    temperature: Lanes
    percolation: Lanes
    lateral_flow: Lanes
    nitrate: Lanes
    ammonium: Lanes
    active_nitrogen: Lanes
    stable_nitrogen: Lanes
    humus_phosphorus: Lanes
    labile_phosphorus: Lanes
    active_phosphorus: Lanes
    stable_phosphorus: Lanes
    bottom: Lanes
    middle: Lanes
    field_capacity: Lanes
    per_field_capacity: Lanes
    saturation: Lanes
    evaporation_share: Lanes
    percolation_share: Lanes
    lateral_share: Lanes
    per_mobile_pores: Lanes
    denitrification_rate: Lanes
    phosphorus_binding: Lanes
    volatility: Lanes
    thickness: Lanes
    conductivity: Lanes  # mm/h
    water_table_factor: Lanes
    cracks: Lanes
    greatest_cracks: Lanes
    crack_flow: Lanes
    kilograms_a_ppm: Lanes  # the rest serve the second model of mineral phosphorus
    availability_base: Lanes
    availability_rise: Lanes
    stabilising_rate: Lanes
    availability: Lanes
    stable_ratio: Lanes
    days_in_surplus: Lanes


class Species(Struct):
    """A row of plants.plt, with its curves."""

    base_temperature: Lanes
    per_temperature_range: Lanes
    extinction: Lanes
    radiation_use: Lanes
    least_radiation_use: Lanes
    radiation_use_decline: Lanes
    aeration_threshold: Lanes
    leaf_shape_1: Lanes
    leaf_shape_2: Lanes
    decline_start: Lanes
    decline_exponent: Lanes
    least_leaf_area: Lanes
    height: Lanes
    root_depth: Lanes
    young_root_share: Lanes
    mature_root_share: Lanes
    young_nitrogen: Lanes
    mature_nitrogen: Lanes
    nitrogen_shape_1: Lanes
    nitrogen_shape_2: Lanes
    young_phosphorus: Lanes
    mature_phosphorus: Lanes
    phosphorus_shape_1: Lanes
    phosphorus_shape_2: Lanes
    seed_nitrogen: Lanes
    seed_phosphorus: Lanes
    fixation: Lanes
    harvest_index: Lanes
    least_harvest_index: Lanes
    residue_decay: Lanes
    leaf_area: Lanes
    leaf_age_exponent: Lanes
    years_to_maturity: Lanes
    greatest_shoot: Lanes
    die_off: Lanes
    wet_leaf_life: Lanes  # months
    dry_leaf_life: Lanes
    population_shape_1: Lanes
    population_shape_2: Lanes
    least_cover_factor: Lanes
    co2_shape_1: Lanes
    co2_shape_2: Lanes
    litter_spread: Lanes
    litter_shelter: Lanes
    is_perennial: bool
    is_annual: bool
    is_tuber: bool
    overwinters: bool
    follows_day_length: bool
    follows_rain: bool


class Matter(Struct):
    mass: Lanes
    nitrogen: Lanes
    phosphorus: Lanes


class Residue(Struct):
    mass: Lanes
    carbon: Lanes
    nitrogen: Lanes
    phosphorus: Lanes
    decay_rate: Lanes  # in the soil, where it changes only when something is added


class Growth(Struct):
    """All that a plant loses when it is killed."""

    whole: Matter
    shoot: Matter
    root: Matter
    seed: Matter
    leaf_mass: Lanes
    stem_mass: Lanes
    heat: Lanes
    leaf_area: Lanes
    leaf_curve: Lanes
    peak_leaf_area: Lanes
    peak_heat: Lanes
    days_shedding: Lanes
    height: Lanes
    root_depth: Lanes
    root_share: Lanes
    seed_share: Lanes
    seed_curve: Lanes
    late_transpiration: Lanes
    late_pet: Lanes
    nitrogen_share: Lanes
    phosphorus_share: Lanes


class Plant(Struct):
    """A member of an HRU's community, whether or not it is in the ground. A stress of 1 is none."""

    growth: Growth
    growing: Mask
    dormant: Mask
    water_stress: Lanes
    aeration_stress: Lanes
    nitrogen_stress: Lanes
    phosphorus_stress: Lanes
    nitrogen_demand: Lanes
    phosphorus_demand: Lanes
    lifetime_heat: Lanes
    per_season_heat: Lanes
    per_lifetime_heat: Lanes
    potential_leaf_area: Lanes
    harvest_index: Lanes
    age: Lanes
    greatest_leaf_area: Lanes  # this and the next three follow a perennial's age
    aged_nitrogen_share: Lanes
    aged_phosphorus_share: Lanes
    aged_root_share: Lanes
    litter: Residue
    buried: Span[Residue]  # for each layer
    species: Link[Species]
    first_maturity: float  # the share of its years to maturity at the start


class WaterBody(Struct):
    """A reservoir, or the water that stands on a wetland HRU. Volumes are m³, heights m, and the area ha."""

    volume: Lanes
    principal: Lanes
    emergency: Lanes
    area: Lanes
    depth: Lanes
    weir_height: Lanes
    conductivity: Lanes  # mm/h
    evaporation_factor: Lanes
    release: Link[Table]


class Dissolved(Struct):
    """The nutrients in the water that stands on an HRU [kg/ha]."""

    nitrate: Lanes
    ammonium: Lanes
    phosphorus: Lanes


class Wetland(Struct):
    pool: WaterBody
    dissolved: Dissolved
    seeped: Dissolved  # today
    seepage: Lanes  # mm
    evaporation: Lanes  # mm, as last computed
    area_factor: Lanes
    head_linear: Lanes
    head_quadratic: Lanes
    spill_volume: Lanes  # of a paddy
    is_paddy: bool
    first_day_of_spill_volume: int
    holds_nutrients: bool
    nitrogen_settling: float  # a day, for each mg/L above the least, at 20 °C
    phosphorus_settling: float
    nitrogen_warming_factor: float  # for each °C
    phosphorus_warming_factor: float
    least_nitrogen: float  # mg/L
    least_phosphorus: float


class Drains(Struct):
    """Lengths are mm."""

    depth: Lanes
    reference_depth: Lanes  # decides which layer loses nutrients to them
    daily_share: Lanes
    capacity: Lanes
    response: Lanes
    stored: Lanes
    spacing: Lanes
    radius: Lanes
    conductivity_factor: Lanes
    puddle_depth: Lanes
    water_table_depth: Lanes
    last_soil_water: Lanes


class Outlet(Struct):
    """Where an object sends water: the m³ that arrive for each mm that an HRU yields, or each m³ of anything else.

    The outflow of an aquifer, a channel or a reservoir counts as ``surface``, and a channel's hydrograph as
    ``lateral``.
    """

    target: Span[Lanes]
    surface: float
    lateral: float
    tile: float
    recharge: float


class RunOn(Struct):
    """What arrives [m³] at an HRU or its routing unit on each day of a stretch."""

    surface: Span[Lanes]
    lateral: Span[Lanes]
    tile: Span[Lanes]
    millimetres_a_m3: float


class LandUsePeriod(Struct):
    """What an HRU takes on with a land use, at the start of the run or when a scenario table changes it."""

    curve_number: Lanes
    erodibility: Lanes
    canopy_capacity: Lanes
    rotation_year: Lanes
    plants: Span[Plant]
    schedule: Link[Schedule]
    first_day: int
    paved_share: float
    uses_drains: bool


class Hru(Struct):
    soil_water: Lanes
    snow: Lanes
    canopy_water: Lanes
    surface_store: Lanes
    lateral_store: Lanes
    leaf_area: Lanes  # this and the next three are the community's, as SWAT+ last summed them
    shoot_mass: Lanes
    litter_mass: Lanes
    height: Lanes
    cover: Lanes  # shoots and litter, as yesterday ended
    heat_fraction: Lanes  # above 0 °C
    irrigation: Lanes
    irrigation_runoff: Lanes
    extra_rain: Lanes
    warming: Lanes
    pressure: Lanes
    pet_factor: Lanes
    soil_albedo: Lanes
    damping_depth: Lanes
    damping_range: Lanes
    per_thermal_capacity: Lanes
    canopy_capacity: Lanes  # for each unit of leaf area
    snowfall_temperature: Lanes
    melt_temperature: Lanes
    melt_factor: Lanes
    melt_factor_swing: Lanes
    pack_lag: Lanes
    full_snow_cover: Lanes
    snow_cover_shape_1: Lanes
    snow_cover_shape_2: Lanes
    dry_retention: Lanes
    retention_shape_1: Lanes
    retention_shape_2: Lanes
    field_capacity: Lanes
    saturation: Lanes
    root_zone: Lanes
    uptake_compensation: Lanes
    surface_response: Lanes
    lateral_response: Lanes
    humus_rate: Lanes
    phosphorus_balance: Lanes
    nitrate_runoff_factor: Lanes
    phosphorus_runoff_factor: Lanes
    tile_nitrate_factor: Lanes
    concentration_hours: Lanes
    erodibility: Lanes
    topsoil_tonnes: Lanes
    nitrogen_enrichment: Lanes
    phosphorus_enrichment: Lanes
    due_date: Lanes  # of the next scheduled operation
    due_heat: Lanes
    next_operation: Lanes
    skipping: Mask
    grazing_days: Lanes
    rotation_year: Lanes
    planted_on: Lanes  # this and the next two are days of the run, from which tables count
    harvested_on: Lanes
    irrigated_on: Lanes
    irrigation_total: Lanes
    curve_number: Lanes
    wet_anchor: Lanes
    biomixing: Lanes
    slope: Lanes
    drains: Drains
    wetland: Wetland
    soil: Span[Layer]
    plants: Span[Plant]
    run_on: Span[RunOn]
    outlets: Span[Outlet]
    uses: Span[Use]  # for each action of its tables
    chosen_days: Span[int]  # for each table, the day of the year that it drew
    periods: Span[Link[LandUsePeriod]]
    periods_begun: int
    next_period_day: int
    schedule: Link[Schedule]
    station: Link[Station]
    evaporating_layers: int
    soil_group: int
    hectares: float
    paved_share: float
    basin_share: float
    recording: Recording
    is_wetland: bool
    is_drained: bool
    uses_drains: bool
    is_southern: bool
