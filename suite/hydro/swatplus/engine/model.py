"""The network and the whole basin as the engine holds them. Volumes are m³, and flows m³ a day."""

from enum import IntEnum, auto

from suite.hydro.lanes import Lanes, Link, Mask, Span, Struct
from suite.hydro.swatplus.engine.rules import Operation
from suite.hydro.swatplus.engine.state import Date, Day, Hru, Outlet, Station, WaterBody


class Kind(IntEnum):
    HRU = auto()
    AQUIFER = auto()
    CHANNEL = auto()
    RESERVOIR = auto()
    RECORD = auto()
    JUNCTION = auto()


class Routing(IntEnum):
    STORAGE = auto()
    MUSKINGUM = auto()
    UNDELAYED = auto()  # this and the next are those of release 61.0.1
    BY_SPEED = auto()


class Line(Struct):
    """A quantity as a function of flow."""

    intercept: Lanes
    slope: Lanes


class RatingSpan(Struct):
    """A straight piece of a rating curve."""

    greatest_flow: Lanes
    hours: Line  # of travel
    depth: Line  # m
    perimeter: Line  # m


class Channel(Struct):
    storage: Lanes
    bed_storage: Lanes  # the part below the banks, from which irrigation draws
    travel_hours: Lanes  # of yesterday's outflow
    baseflow: Lanes  # that aqu_cha.lin has sent, and the channel has not yet taken
    bankfull_volume: Lanes
    rain_volume: Lanes  # for each mm
    evaporation_volume: Lanes  # for each mm of PET
    seepage: Lanes
    is_short: Mask
    inflow_weight: Lanes  # Muskingum
    past_inflow_weight: Lanes
    past_outflow_weight: Lanes
    past_inflow: Lanes
    past_outflow: Lanes
    steps_a_day: Lanes
    width: Lanes  # m; the rest serve release 61.0.1
    depth: Lanes  # which grows as the bed erodes
    side_slope: Lanes
    length: Lanes  # km
    conductivity: Lanes  # mm/h
    resistance: Lanes  # Manning's n over the root of the slope
    shear_a_metre: Lanes
    critical_shear: Lanes
    bed_erodibility: Lanes
    mean_to_peak: float
    rating: Span[RatingSpan]


class FedChannel(Struct):
    """A channel of aqu_cha.lin. An aquifer's are ordered by the area that they drain. Lengths are km."""

    channel: Link[Channel]
    length: float
    length_below: float  # of those that come after it
    takes_it: bool  # a channel that is listed twice follows its last aquifer


class Aquifer(Struct):
    """Water is in mm, and depths in m."""

    storage: Lanes
    flow: Lanes
    bottom: Lanes
    millimetres_a_metre: Lanes
    flow_depth: Lanes
    revap_depth: Lanes
    response: Lanes
    seepage_share: Lanes
    revap_factor: Lanes
    wetted_length: Lanes  # km of channel that each mm of flow reaches
    channels: Span[FedChannel]
    cubic_metres_a_mm: float
    basin_share: float
    stream_share: float  # of its flow, that goes to channels and reservoirs


class Reservoir(Struct):
    pool: WaterBody
    area_coefficient: Lanes
    area_exponent: Lanes
    rising_weight: Lanes
    falling_weight: Lanes
    past_release: Lanes
    first_day: int


class Step(Struct):
    """An object's turn. ``inflow`` is by day of the stretch, and ``record`` and ``result`` by day of the run.

    ``hydrograph`` is the inflow as SWAT+ adds it up for a channel's time steps, which is another volume.
    """

    kind: int
    position: int
    station: Link[Station]
    inflow: Span[Lanes]
    hydrograph: Span[Lanes]
    outlets: Span[Outlet]
    record: Span[float]
    result: Span[Lanes]


class Balance(Struct):
    """One day over the whole basin, in mm."""

    precipitation: Lanes
    pet: Lanes
    et: Lanes
    snowmelt: Lanes
    surface_runoff: Lanes
    lateral_flow: Lanes
    tile_flow: Lanes
    percolation: Lanes
    water_yield: Lanes
    soil_water_change: Lanes
    groundwater_flow: Lanes
    revap: Lanes


class Behaviour(Struct):
    """The fields of `releases.Release` that the daily code asks for."""

    halves_reservoirs: bool
    releases_twice: bool
    repeats_litter_decay: bool
    leaves_least_litter: bool
    fertilises_pools: bool
    cover_factor: int
    older_plants: bool
    older_residue: bool
    older_management: bool
    older_wetlands: bool
    shares_pack_temperature: bool


class Herd(Struct):
    """SWAT+ has one grazing operation for the whole basin: the one that began last."""

    eaten: Lanes
    trampled: Lanes
    least_mass: Lanes
    nitrate: Lanes
    ammonium: Lanes
    phosphorus: Lanes


class Decay(Struct):
    """What the last litter to decay has lost [kg/ha], in whichever HRU."""

    nitrogen: Lanes
    phosphorus: Lanes
    is_of_today: Mask


class Carried(Struct):
    """What SWAT+ carries over from one object to the next by mistake. Where it matters, the objects go day by day."""

    channel_inflow: Lanes
    travel_hours: Lanes
    pack_temperature: Lanes
    et: Lanes
    biomass_gain: Lanes
    decay: Decay


class Model(Struct):
    frozen_soil_coefficient: Lanes
    nitrogen_distribution: Lanes
    phosphorus_distribution: Lanes
    denitrification_threshold: Lanes
    least_decay: Lanes
    greatest_fixation: Lanes
    peak_factor: Lanes
    litter_cover_coefficient: Lanes
    storage_factor: Lanes
    carried: Carried
    is_stuck: Mask
    today: Day
    herd: Herd
    paddy_weir: Operation
    behaviour: Behaviour
    pet_method: int
    ignored_stresses: int
    routing: int
    uses_muskingum: bool
    has_cracks: bool
    co2_varies: bool
    uses_half_hour_rain: bool
    uses_hooghoudt: bool
    tracks_water_table: bool
    mineralises: bool
    sorbs: bool
    varies_sorption: bool
    random_state: int
    stop: bool
    stretch_days: int
    dates: Span[Date]
    hrus: Span[Hru]
    aquifers: Span[Aquifer]
    channels: Span[Channel]
    reservoirs: Span[Reservoir]
    steps_ahead: Span[Step]  # each takes a whole stretch at once
    steps_in_turn: Span[Step]  # these affect each other, and go day by day
    inflows: Span[Lanes]
    decays: Span[Decay]  # for the day before the stretch, and then for each of its days
    holding: Span[Mask]  # which alternatives hold, of the table that was last decided
    drawn: Span[float]  # and its random numbers
    balance: Span[Balance]
