"""The river network and the whole basin as the engine holds them. Volumes are m³, and flows m³ a day."""

from suite.hydro.lanes import Lanes, Link, Mask, Span, Struct
from suite.hydro.swat2012.engine.state import Date, Day, Hru, Impoundment, Layer, Plant, Subbasin
from suite.hydro.swat2012.revisions import Behaviours


class Wave(Struct):
    """The last step of sub-daily variable storage routing. Flows are m³/s, and storage is that for one step."""

    inflow: Lanes
    outflow: Lanes
    stored: Lanes
    travel_hours: Lanes  # 0 before the first outflow
    filling: Mask
    idle_days: Lanes  # since it was last fed


class Reach(Struct):
    """Lengths are m, except the reach's own in km."""

    storage: Lanes
    bank_storage: Lanes
    depth_steps: Lanes  # yesterday's answer, where today's search starts
    bottom_width: Lanes
    side_slope: Lanes
    bankfull_width: Lanes
    bankfull_depth: Lanes
    bankfull_area: Lanes
    bankfull_perimeter: Lanes
    bankfull_flow: Lanes  # m³/s
    bank_length: Lanes  # both banks, for each m of depth
    resistance: Lanes  # Manning's n over the root of the slope
    roughness: Lanes  # Manning's n
    slope: Lanes
    water_depth: Lanes  # today's
    greatest_depth: Lanes  # to which it can degrade
    length: Lanes
    conductivity: Lanes  # mm/h
    bank_revap: Lanes  # m³ for each mm of PET and m of width
    bank_response: Lanes
    steps_a_day: Lanes  # Muskingum
    inflow_weight: Lanes
    past_inflow_weight: Lanes
    past_outflow_weight: Lanes
    past_inflow: Lanes
    past_outflow: Lanes
    first_outflow: Lanes  # of a sub-daily run
    next_outflow: Lanes  # m³/s in its next step, if no more water came
    floodplain_roughness: Lanes
    wave: Wave
    wave_ahead: Wave
    outflow: Lanes  # today's
    erodibility: float  # CH_COV1
    width_to_depth: float
    degrades: bool
    is_canal: bool
    subbasin: Link[Subbasin]


class ReservoirMonth(Struct):
    target: Lanes
    least_release: Lanes
    greatest_release: Lanes
    withdrawal: Lanes
    target_follows_soil: Mask


class Reservoir(Impoundment):
    """Its normal and full volumes are those at the principal and the emergency spillway."""

    principal_area: Lanes
    spillway_release: Lanes
    least_target_release: Lanes
    spill_days: Lanes
    return_share: Lanes
    weir: float
    area_slope: float
    stage_linear: float
    stage_quadratic: float
    weir_steps: int
    rule: int  # IRESCO
    first_day: int
    months: Span[ReservoirMonth]
    subbasin: Link[Subbasin]


class WaterTransfer(Struct):
    source: int  # its position among the reaches or reservoirs
    from_reservoir: bool
    destination: int  # its number
    rule: int
    amount: float  # a share, or m³ a day
    first_month: int  # from 0
    last_month: int


class PlantUpdate(Struct):
    harvest_index: Lanes
    greatest_leaf_area: Lanes
    number: float


class Step(Struct):
    """A command of fig.fig. A hydrograph has one value for each day of the stretch, or each sub-daily step."""

    code: int
    position: int  # among the commands of its kind
    number: int
    entering_share: float  # of the inflow; the rest passes a reach by
    inflow: Span[Lanes]
    other_inflow: Span[Lanes]
    outflow: Span[Lanes]
    record: Span[float]  # for every day of the run
    irrigated: Span[Link[Hru]]
    result: Span[Lanes]  # m³/s for every day of the run, where the reach was asked for


class Handover(Struct):
    """A daily series that one part of a divided block keeps for the river. See `setup.division`."""

    of_stretch: Span[Lanes]
    of_run: Span[Lanes]


class Stretch(Struct):
    """Days that each HRU goes through before the next HRU starts, so that its state stays in the cache."""

    first: int
    days: int
    ends_year: int  # the year's number in the run, from 1; otherwise 0
    ends_southern_year: bool
    land_use: Span[float]  # the HRUs' new shares, from its first day
    plant_updates: Span[PlantUpdate]


class Balance(Struct):
    """One day over the whole basin, in mm, and for stresses in days."""

    precipitation: Lanes
    pet: Lanes
    et: Lanes
    snowmelt: Lanes
    surface_runoff: Lanes
    lateral_flow: Lanes
    tile_flow: Lanes
    groundwater_flow: Lanes
    deep_aquifer_flow: Lanes
    percolation: Lanes
    revap: Lanes
    water_yield: Lanes
    soil_water_change: Lanes
    water_stress_days: Lanes
    temperature_stress_days: Lanes
    nitrogen_stress_days: Lanes
    phosphorus_stress_days: Lanes


class Revision(Behaviours, Struct):
    """The behaviours, for compiled code."""


class Model(Struct):
    full_snow_cover: Lanes
    snow_cover_shape_1: Lanes
    snow_cover_shape_2: Lanes
    frozen_retention: Lanes
    retention_cap: Lanes
    tile_capacity: Lanes
    nitrogen_distribution: Lanes
    phosphorus_distribution: Lanes
    reach_evaporation: Lanes
    deep_seepage_share: Lanes
    bankfull_time_weight: Lanes  # Muskingum
    low_flow_time_weight: Lanes
    muskingum_x: Lanes
    paved_room: Lanes  # mm that paved ground can still hold in a sub-daily run; SWAT has one store for the basin
    greatest_paved_room: Lanes
    slow_flow_following_rain: Lanes
    last_pet: Lanes  # of the HRU, reach or reservoir that ran last
    rests_on_rounding: Mask  # see `irrigate_on_land`
    last_curve_number: Lanes  # that any HRU's operation gave, and the day on which it did
    last_curve_number_day: Lanes
    last_leaf_area: Lanes  # that any HRU's planting gave a transplant
    last_biomass: Lanes
    last_roughness: Lanes  # that any HRU's tillage left, and the day on which it did
    last_roughness_day: Lanes
    shading_leaf_area: Lanes  # from which a pothole does not evaporate
    co2_rise: float  # ppmv a year, times the year's number
    co2_acceleration: float  # the same, times its square
    fixation_weight: float
    greatest_fixation: float
    least_residue_decay: float
    residue_cover_coefficient: float
    revision: Revision
    pet_method: int
    retention_method: int
    steps_a_day: int  # 0 in a daily run
    step_water: Span[Lanes]  # what reaches the ground of the HRU that ran last
    step_release: Span[Lanes]  # the runoff that leaves its unpaved ground
    step_evaporation: Span[Lanes]  # of the reach that last flowed at that time of day
    muskingum: bool
    has_cracks: bool
    tracks_water_table: bool
    drains_by_spacing: bool
    storage_from_roughness: bool
    random_storms: bool
    cover_from_residue: bool
    dynamic_phosphorus: bool
    calendar_years: bool  # whether management years end on 31 December
    is_irrigated: bool
    stop: bool
    dates: Span[Date]
    stretches: Span[Stretch]
    steps: Span[Step]
    received: Span[Handover]
    handed_on: Span[Handover]
    subbasins: Span[Subbasin]
    subbasin_by_number: Span[Link[Subbasin]]
    hrus: Span[Hru]
    reaches: Span[Reach]
    reservoirs: Span[Reservoir]
    transfers: Span[WaterTransfer]
    transferred: Span[Lanes]  # m³ on their way, by the destination's number
    plants: Span[Plant]
    days: Span[Day]
    balance: Span[Balance]
    spare_hru: Link[Hru]
    spare_soil: Span[Layer]
