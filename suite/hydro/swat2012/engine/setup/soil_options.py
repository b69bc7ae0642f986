"""The first state of septic systems and of the carbon models."""

import numpy as np

from suite.hydro.equations.carbon import LITTER_CARBON
from suite.hydro.equations.curves import s_curve
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swat2012.engine.optional_state import OrganicLayer, SepticSystem
from suite.hydro.swat2012.engine.setup.layering import TOP_LAYER_MM, Profiles, biozone_thickness
from suite.hydro.swat2012.engine.setup.values import Array, fill, positive
from suite.hydro.swat2012.txtinout.databases import EffluentEntry

_BIOZONE = {
    "oxygen_decay": ("COEFF_BOD_DC", 1, 9.33),
    "bacterial_yield": ("COEFF_BOD_CONV", 1, 0.42),
    "clogging": ("COEFF_FC1", 1, 30),
    "clogging_exponent": ("COEFF_FC2", 1, 0.7),
    "plaque_yield": ("COEFF_PLQ", 1, 0.1),
    "mortality": ("COEFF_MRT", 0.01, 0.025),
    "respiration": ("COEFF_RSP", 0.01, 0.0156),
    "sloughing": ("COEFF_SLG1", 0.001, 4e-8),
    "sloughing_exponent": ("COEFF_SLG2", 1, 1.5),
    "nitrification": ("COEFF_NITR", 0.01, 0.086),
    "denitrification": ("COEFF_DENITR", 0.01, 0.00432),
}
"""For each field of a system: its input, the factor by which SWAT scales that, and its default once scaled."""


def set_up_septic_systems(
    soil: Profiles,
    hrus: Array,
    layers: Array,
    contents: tuple[Array, Array, Array],
    conductivity: Array,
    gradient: Array,
) -> Array:
    """Give the HRUs their systems, and return those. ``contents`` are the layers' `water_contents`."""
    project, has_system = soil.values.project, soil.biozone > 0
    sep = {name: column[has_system] for name, column in project.inputs["sep"].values.items()}
    systems = allocate(SepticSystem, has_system.sum())
    if not len(systems):
        return systems
    rows, last = (soil.starts + soil.biozone)[has_system], (soil.starts + soil.counts - 1)[has_system]
    biozone, thickness = layers[rows], biozone_thickness(project)[has_system]
    wilting, capacity, porosity = (each[rows] for each in contents)
    flow, *contained = np.array([project.effluents[kind] for kind in sep["ISEP_TYP"].tolist()]).T
    fill(systems["effluent"], **dict(zip(EffluentEntry._fields[1:], 0.01 * np.array(contained), strict=True)))
    for field, (name, factor, default) in _BIOZONE.items():
        systems[field] = np.where(factor * sep[name] > 1e-6, factor * sep[name], default)
    fill(
        systems,
        failing=sep["ISEP_OPT"][:, None] == 2,
        porosity=porosity,
        clean_capacity=(capacity - wilting) * thickness[:, None],
        clean_drainable=(porosity - capacity) * thickness[:, None],
        conductivity=conductivity[rows],
        gradient=gradient[has_system],
        sorbing_soil=0.016 * (layers["bottom"][last] - biozone["top"]) * (1 - porosity),
        anaerobic_share=biozone["anaerobic_surplus"] / biozone["field_capacity"],
        per_mobile_share=biozone["per_mobile_pores"] * (biozone["field_capacity"] + biozone["drainable"]),
        position=soil.biozone[has_system],
        has_fixed_sorption=project.inputs["bsn"]["SOL_P_MODEL"] == 1,
        first_stamp=1000 * sep["ISEP_IYR"],
        loading=1000 * flow * sep["SEP_CAP"] / sep["BZ_AREA"],
        field_hectares=sep["BZ_AREA"] / 1e4,
        thickness=thickness,
        days_to_repair=sep["ISEP_TFAIL"],
        volume_per_mass=0.1 / positive(sep["BIO_BD"], 1000),
        warmth_base=positive(project.inputs["bsn"]["THBACT"], 1.07),
        phosphorus_partition=sep["COEFF_PDISTRB"],
        greatest_sorption=sep["COEFF_PSORPMAX"],
        solution_slope=sep["COEFF_SOLPSLP"],
        solution_intercept=sep["COEFF_SOLPINTC"],
        nitrate_in_runoff=soil.values.of_hru("NPERCO", 0.2)[has_system],
    )
    layers["phosphorus_leaching"][rows] = 0
    point(hrus["septic"], systems, has_system.astype(int))
    return systems


def set_up_organic_matter(soil: Profiles, hrus: Array, layers: Array, contents: tuple[Array, Array, Array]) -> Array:
    """Give the HRUs the layers of their carbon model, and return those."""
    project, own = soil.values.project, soil.values.project.inputs["hru"]
    model = project.inputs["bsn"].one("CSWAT")
    if not model:
        return allocate(OrganicLayer, 0)
    layers["anaerobic_surplus"] = np.inf  # the carbon models have their own denitrification
    organic, mass, (wilting, _, porosity) = allocate(OrganicLayer, len(layers)), layers["mass"], contents
    is_top, thickness = (soil.position == 0)[:, None], layers["bottom"] - layers["top"]
    depth = layers["middle"][np.where(soil.counts[soil.hru] > 1, np.arange(len(layers)) + is_top[:, 0], -1)]
    fill(
        organic,
        porosity=porosity,
        wilting_water=wilting * thickness,
        aeration=0.9 * (1 - 0.8 * s_curve(np.where(soil.counts[soil.hru, None] > 1, depth, 0), 18.40961, 0.023683632)),
        mass=mass * np.where(is_top, TOP_LAYER_MM / thickness, 1),
        disturbed_until=-1,
    )
    fill(organic["pools"], sand=soil["SAND"] * mass, humus_nitrogen=1e4 * mass * layers["carbon"] / 11)
    _fill_century(soil, layers, organic)

    placed = allocate(OrganicLayer, soil.rooms.sum())
    placed[soil.places] = organic
    matter = hrus["organic"]
    point(matter["layers"], placed, soil.counts, soil.places[soil.starts])
    fill(
        matter,
        model=model,
        climate_exponent=positive(own["CF"], 1),
        humification=positive(own["CFH"], 1),
        humus_decay=positive(own["CFDEC"], 0.055),
        has_first_grazing=project.behaviours.century_has_first_grazing,
    )
    return placed


def _fill_century(soil: Profiles, layers: Array, organic: Array) -> None:
    """Share out the soil's carbon and nitrogen as after a century of cultivation, and halve the residue."""
    carbon = 1e4 * layers["carbon"] / layers["parts_per_million"] * (1 - np.minimum(soil["ROCK"], 98) / 100)
    nitrogen, litter = (
        layers["pools"]["active_nitrogen"] + layers["pools"]["stable_nitrogen"],
        layers["pools"]["residue"] / 2,
    )
    passive = 0.96 * (0.7 - 0.4 * np.exp(-2.77))
    for pool, share in {"microbial": 0.04, "slow": 0.96 - passive, "passive": passive}.items():
        organic[f"{pool}_carbon"], organic["pools"][f"{pool}_nitrogen"] = share * carbon, share * nitrogen
    fill(
        organic["pools"],
        structural=litter,
        metabolic=litter,
        lignin=0.8 * litter,
        structural_carbon=LITTER_CARBON * litter,
        metabolic_carbon=LITTER_CARBON * litter,
        lignin_carbon=0.8 * LITTER_CARBON * litter,
        structural_nitrogen=LITTER_CARBON * litter / 150,
        metabolic_nitrogen=LITTER_CARBON * litter / 10,
    )
