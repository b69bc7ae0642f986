"""The state of septic systems and of the carbon models. It is kept apart, so that other projects do not carry it."""

from suite.hydro.lanes import Lanes, Mask, Span, Struct

C_FARM, CENTURY = 1, 2
"""The values of CSWAT."""


class Effluent(Struct):
    """What a septic system's water holds, in kg/ha for each mm."""

    oxygen_demand: float
    solids: float
    ammonium: float
    nitrate: float
    organic_nitrogen: float
    mineral_phosphorus: float
    organic_phosphorus: float


class SepticSystem(Struct):
    """A drain field and its biozone, the soil layer in which bacteria treat the effluent. Masses are kg/ha."""

    failing: Mask
    days_ponded: Lanes  # since effluent first reached the surface
    bacteria: Lanes
    growth: Lanes  # yesterday's
    plaque: Lanes
    oxygen_demand: Lanes
    throughflow: Lanes  # mm, when the working biozone last drained
    sheltered_ammonium: Lanes
    seepage: Lanes  # today's mm out of the profile's base,
    lateral_flow: Lanes  # out of its sides,
    surfacing: Lanes  # and onto its surface
    porosity: Lanes
    clean_capacity: Lanes  # mm, after a repair
    clean_drainable: Lanes
    conductivity: Lanes  # mm/h
    gradient: Lanes  # the slope over the hill's length, 1/m
    sorbing_soil: Lanes  # kg/ha of phosphorus for each mg/kg, from the biozone down
    anaerobic_share: Lanes  # the surplus at which denitrification starts, as a share of field capacity
    per_mobile_share: Lanes  # 1 over the share of the pore water that nitrate can enter
    nitrate_in_runoff: Lanes  # while the system works
    effluent: Effluent
    position: int  # of the biozone
    has_fixed_sorption: bool  # SOL_P_MODEL 1
    first_stamp: int  # YYYYDDD
    loading: float  # mm a day on the drain field
    field_hectares: float
    thickness: float  # mm
    days_to_repair: float
    volume_per_mass: float  # mm for each kg/ha of bacteria or plaque
    warmth_base: float  # THBACT
    oxygen_decay: float
    bacterial_yield: float
    clogging: float
    clogging_exponent: float
    plaque_yield: float
    mortality: float
    respiration: float
    sloughing: float
    sloughing_exponent: float
    nitrification: float
    denitrification: float
    phosphorus_partition: float  # L/kg
    greatest_sorption: float  # mg/kg
    solution_slope: float
    solution_intercept: float


class OrganicPools(Struct):
    """What tillage mixes, in kg/ha."""

    structural: Lanes  # Century's litter, as dry matter
    metabolic: Lanes
    lignin: Lanes
    structural_carbon: Lanes
    metabolic_carbon: Lanes
    lignin_carbon: Lanes
    structural_nitrogen: Lanes
    metabolic_nitrogen: Lanes
    microbial_nitrogen: Lanes
    slow_nitrogen: Lanes
    passive_nitrogen: Lanes
    sand: Lanes  # %, times the layer's mass
    humus_nitrogen: Lanes  # C-FARM's
    manure_carbon: Lanes
    manure_nitrogen: Lanes
    manure_phosphorus: Lanes


class OrganicLayer(Struct):
    """What a carbon model adds to a soil layer."""

    pools: OrganicPools
    spare_pools: OrganicPools  # see `set_aside`
    microbial_carbon: Lanes  # kg/ha
    slow_carbon: Lanes
    passive_carbon: Lanes
    disturbance: Lanes  # by what share tillage has raised the rate of decay
    disturbed_until: Lanes  # the day of the run, in Century
    porosity: Lanes
    wilting_water: Lanes  # mm
    aeration: Lanes  # Century's factor of depth on decay
    mass: Lanes  # as `Layer` has it, except that Century takes any top layer as 10 mm thick


class OrganicMatter(Struct):
    """An HRU's part of a carbon model."""

    model: int  # CSWAT
    climate_exponent: float  # CF
    humification: float  # CFH
    humus_decay: float  # CFDEC, a year
    has_first_grazing: bool
    layers: Span[OrganicLayer]
