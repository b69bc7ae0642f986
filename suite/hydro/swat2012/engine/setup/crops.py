"""Species and schedules. All blocks share them, unless a parameter changes them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from suite.hydro.equations.curves import s_curve_shape
from suite.hydro.equations.growth import nutrient_curve
from suite.hydro.lanes.structs import addresses, allocate
from suite.hydro.swat2012.engine.management.irrigation import OUTSIDE
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, is_defined_at_zero, positive
from suite.hydro.swat2012.engine.state import Fertiliser, Plant, ScheduledOperation
from suite.hydro.swat2012.parameters import OPERATIONS
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout import databases, schedule
from suite.hydro.swat2012.txtinout.schedule import Action

FIRST_ROUGHNESS_MM = 20
IRRIGATIONS = (Action.IRRIGATE, Action.AUTO_IRRIGATE)
_DEFAULTS: dict[tuple[Action, str], Any] = {
    (Action.IRRIGATE, "mgt6"): 1.0,
    (Action.AUTO_IRRIGATE, "mgt1"): 1,
    (Action.AUTO_IRRIGATE, "mgt3"): 1,
    (Action.AUTO_IRRIGATE, "mgt5"): 1.0,
    (Action.AUTO_IRRIGATE, "mgt6"): 25.4,
    (Action.FERTILISE, "mgt5"): 0.2,
    (Action.AUTO_FERTILISE, "mgt5"): 250.0,
    (Action.AUTO_FERTILISE, "mgt6"): 350.0,
    (Action.AUTO_FERTILISE, "mgt7"): 1.3,
    (Action.AUTO_FERTILISE, "mgt8"): 0.8,
    (Action.HARVEST, "mgt4"): 1.0,
}
"""What SWAT puts in place of a 0 in an operation's column."""


def first_plant(project: Swat2012Data, hru: int) -> int:
    """Return the plant that an HRU starts with: the last that its schedule plants, or else the .mgt file's own."""
    planted = [operation.mgt1 for operation in project.schedules[hru] if operation.action == Action.PLANT]
    return planted[-1] if planted else int(project.inputs["mgt"]["PLANT_ID"][hru])


def plants_water(project: Swat2012Data, operation: schedule.Operation) -> bool:
    return schedule.plants(operation) and project.plants[operation.mgt1].name == "WATR"


def starts_as_water(project: Swat2012Data, hru: int) -> bool:
    return (first := first_plant(project, hru)) > 0 and project.plants[first].name == "WATR"


def alternates_with_water(project: Swat2012Data, hru: int) -> bool:
    """Say whether an HRU's schedule can turn it from land into open water, or back."""
    is_water = starts_as_water(project, hru)
    return any(plants_water(project, each) != is_water for each in project.schedules[hru] if schedule.plants(each))


def fertiliser_of(operation: schedule.Operation) -> int:
    """Return the number of the fertiliser that an operation applies, or 0."""
    if operation.action in (Action.FERTILISE, Action.AUTO_FERTILISE):
        return operation.mgt1
    return operation.mgt2 if operation.action in (Action.GRAZE, Action.CONTINUOUS_FERTILISE) else 0


def with_source(project: Swat2012Data, hru: int) -> tuple[schedule.Operation, ...]:
    """Return an HRU's schedule with each irrigation's source filled in. Its number defaults to the HRU's own."""
    source, number = (int(project.inputs["mgt"][name][hru]) for name in ("IRRSC", "IRRNO"))
    return tuple(
        operation._replace(
            mgt2=next(each for each in (operation.mgt2, source, OUTSIDE) if each > 0),
            mgt10=next(each for each in (operation.mgt10, number, hru + 1) if each > 0),
        )
        if operation.action in IRRIGATIONS
        else operation
        for operation in project.schedules[hru]
    )


@dataclass(frozen=True)
class Crops:
    """The tables, and for each HRU its place in them."""

    plants: Array
    fertilisers: Array
    operations: Array
    schedule_starts: Array
    schedule_lengths: Array
    of_hrus: dict[str, Array]
    """The fields of `Hru` that follow from its schedule."""
    first_ages: Array
    first_nitrogen_targets: Array
    is_land: Array
    awaits_monsoon: Array
    irrigators: dict[tuple[int, int], list[int]]
    """The HRUs that draw on each source and number."""

    def curves_exist(self, project: Swat2012Data) -> Array:
        """Say for each plant and lane whether its curves can pass through the points that its values give."""
        shapes = [name for name in self.plants.dtype.names or () if "_shape_" in name]
        are_finite = np.isfinite([self.plants[name] for name in shapes]).all(axis=0)
        return np.asarray(are_finite & is_defined_at_zero(project, self.plants["leaf_shape_1"]))


@np.errstate(all="ignore")
def set_up_crops(values: Values) -> Crops:
    """Build the tables."""
    project = values.project
    mgt = project.inputs["mgt"]
    plant_row = {number: row for row, number in enumerate([0, *project.plants])}
    plants = _plants(values)
    fertiliser_row = {number: row for row, number in enumerate([0, *project.fertilisers])}
    fertilisers = _fertilisers([databases.FertiliserEntry(), *project.fertilisers.values()])

    schedules = [with_source(project, hru) for hru in range(len(mgt))]
    # HRUs with equal schedules share their rows, unless a parameter can tell them apart.
    edited = any(kind == OPERATIONS for kind, _ in values.changed)
    keys = [(operations, hru if edited else 0) for hru, operations in enumerate(schedules)]
    starts: dict[tuple[object, int], int] = {}
    listed: list[schedule.Operation] = []
    for key in dict.fromkeys(keys):
        starts[key] = len(listed)
        listed += [*key[0], schedule.Operation()]
    listed.append(schedule.Operation())
    table = _operations(values, listed)
    table["plant"] = addresses(plants, [plant_row[each.mgt1 if schedule.plants(each) else 0] for each in listed])
    table["plants_water"] = [plants_water(project, each) for each in listed]
    table["fertiliser"] = addresses(fertilisers, [fertiliser_row.get(fertiliser_of(each), 0) for each in listed])

    irrigators: dict[tuple[int, int], list[int]] = {}
    for hru, operations in enumerate(schedules):
        for source in {(each.mgt2, each.mgt10) for each in operations if each.action in IRRIGATIONS}:
            irrigators.setdefault(source, []).append(hru)

    def uses(*actions: Action) -> Array:
        return np.array([any(each.action in actions for each in operations) for operations in schedules])

    first = [max(first_plant(project, hru), 0) for hru in range(len(mgt))]
    standing = plants[[plant_row[number] for number in np.where(mgt["IGRO"] == 1, mgt["PLANT_ID"], 0).tolist()]]
    nominal_yield = np.where(standing["harvest_index"] < 1, 350, 1000)
    return Crops(
        plants=plants,
        fertilisers=fertilisers,
        operations=table,
        schedule_starts=np.array([starts[key] for key in keys]),
        schedule_lengths=np.array([len(operations) + 1 for operations in schedules]),
        of_hrus={
            "first_plant": addresses(plants, [plant_row[number] for number in first]),
            "is_water": np.array([starts_as_water(project, hru) for hru in range(len(mgt))]),
            "is_irrigated": uses(*IRRIGATIONS),
            "is_grazed_or_spread": uses(Action.GRAZE, Action.CONTINUOUS_FERTILISE),
        },
        first_ages=standing["years_to_mature"][:, :1].copy(),
        first_nitrogen_targets=nominal_yield * standing["nitrogen_in_harvest"],
        is_land=np.array(
            [
                project.plants[number].values["BIO_E"] > 1e-6
                if number
                else not project.behaviours.plantless_hru_is_water
                for number in first
            ]
        ),
        awaits_monsoon=uses(Action.MONSOON_PLANT, Action.MONSOON_RESTART)
        & (not project.behaviours.has_no_monsoon_operations),
        irrigators=irrigators,
    )


def _operations(values: Values, listed: list[schedule.Operation]) -> Array:
    """Make the changes, fill in SWAT's defaults, give the curve number a field of its own, and look up the tillages."""
    project, old = values.project, values.project.behaviours
    of = dict(zip(schedule.Operation._fields, np.array(listed, float).T[..., None], strict=True))
    for (kind, column), changed in values.changed.items():
        if kind == OPERATIONS:  # each schedule is followed by one empty row
            rows = np.arange(len(changed)) + project.operations["hru"].to_numpy()
            of[column] = np.repeat(of[column], changed.shape[1], axis=1)
            of[column][rows] = changed
    action = of["action"]
    if old.has_no_monsoon_operations:
        action = np.where(np.isin(action, (Action.MONSOON_PLANT, Action.MONSOON_RESTART)), Action.NOTHING, action)
    planting, tilling = np.isin(action, (Action.PLANT, Action.MONSOON_PLANT)), action == Action.TILL
    curve_number = np.select([planting, tilling | (action == Action.HARVEST_AND_KILL)], [of["mgt9"], of["mgt4"]])

    of["mgt4"] = np.where(planting & (of["mgt4"] < 700), 1700, of["mgt4"])
    of["mgt5"] = np.where((action == Action.AUTO_IRRIGATE) & (of["mgt5"] > 1), 1, of["mgt5"])
    for (code, column), default in (_DEFAULTS | {(Action.GRAZE, "mgt6"): 0.95 * of["mgt4"]}).items():
        of[column] = np.where((action == code) & (of[column] < 1e-6), default, of[column])
    tillages = [project.tillages.get(each.mgt1, databases.Tillage()) for each in listed]
    efficiency, depth, roughness = np.array(tillages).T[..., None]
    for column, value in {
        "mgt4": efficiency,
        "mgt5": np.where((depth > 0) & (depth < 10), 11, depth),
        "mgt6": FIRST_ROUGHNESS_MM if old.tillage_leaves_roughness else roughness,
    }.items():
        of[column] = np.where(tilling, value, of[column])

    table = allocate(ScheduledOperation, len(listed))
    heat_fraction = positive(of["heat_fraction"][:, 0], np.inf).astype("f4" if old.single_precision else "f8")
    fill(table, action=action[:, 0], day=of["day"][:, 0], heat_fraction=heat_fraction, curve_number=curve_number)
    fill(table, **{f"whole_{number}": of[f"mgt{number}"][:, 0] for number in (1, 2, 3, 10)})
    fill(table, **{f"value_{number}": of[f"mgt{number}"] for number in range(4, 9)})
    return table


def _fertilisers(entries: list[databases.FertiliserEntry]) -> Array:
    nitrogen, phosphorus, organic_nitrogen, organic_phosphorus, ammonia = np.array(entries).T[..., None]
    table = allocate(Fertiliser, len(entries))
    fill(
        table,
        nitrate=nitrogen * (1 - ammonia),
        ammonium=nitrogen * ammonia,
        mineral_phosphorus=phosphorus,
        organic_nitrogen=organic_nitrogen,
        organic_phosphorus=organic_phosphorus,
    )
    return table


def _plants(values: Values) -> Array:
    """Return the table of species, whose first row is no plant."""
    project, count = values.project, len(values.project.plants) + 1
    names = list(project.inputs["plant"].values)
    columns = np.broadcast_arrays(*(values["plant", name] for name in names))
    of = {name: np.pad(column, ((1, 0), (0, 0))) for name, column in zip(names, columns, strict=True)}
    kind, grows = of["IDC"], of["BIO_E"] > 0
    enriched_co2 = np.where(of["CO2HI"] == 330, 660, of["CO2HI"])
    leaf = s_curve_shape(of["FRGRW1"], of["LAIMX1"], of["FRGRW2"], of["LAIMX2"])
    co2 = s_curve_shape(330.0, of["BIO_E"] / 100, enriched_co2, of["BIOEHI"] / 100)
    nitrogen_mature, *nitrogen = nutrient_curve(of["BN1"], of["BN2"], of["BN3"])
    phosphorus_mature, *phosphorus = nutrient_curve(of["BP1"], of["BP2"], of["BP3"])

    table = allocate(Plant, count)
    for name, shape in {"leaf": leaf, "co2": co2, "nitrogen": nitrogen, "phosphorus": phosphorus}.items():
        table[f"{name}_shape_1"], table[f"{name}_shape_2"] = np.where(grows, shape, 0)
    fill(
        table,
        number=np.array([0, *project.plants])[:, None],
        exists=np.arange(count)[:, None] > 0,
        annual=np.isin(kind, (1, 2, 4, 5)),
        cool_season_annual=np.isin(kind, (2, 5)),
        perennial=np.isin(kind, (3, 6)),
        tree=kind == 7,
        legume=np.isin(kind, (1, 2, 3)),
        base_temperature=of["T_BASE"],
        best_temperature=of["T_OPT"],
        listed_radiation_use=of["BIO_E"],
        least_radiation_use=0.27 * of["BIO_E"],
        radiation_use_decline=of["WAVP"],
        extinction=positive(of["EXT_COEF"], 0.65),
        greatest_leaf_area=np.clip(of["BLAI"], 0, 13),
        least_leaf_area=of["ALAI_MIN"],
        senescence=of["DLAI"],
        greatest_height=of["CHTMX"],
        greatest_root_depth=1000 * of["RDMX"],
        root_share_young=positive(of["RSR1"], 0.4),
        root_share_mature=positive(of["RSR2"], 0.2),
        stomatal_conductance=of["GSI"],
        conductance_decline=np.where(grows, (1 - of["FRGMAX"]) / (of["VPDFR"] - 1), 0),
        nitrogen_young=of["BN1"],
        nitrogen_mature=nitrogen_mature,
        phosphorus_young=of["BP1"],
        phosphorus_mature=phosphorus_mature,
        residue_decay=positive(of["RSDCO_PL"], values.positive("bsn", "RSDCO", 0.05)),
        log_cover_factor=np.where(grows, np.log(np.where(of["USLE_C"] < 1e-4, 0.001, np.minimum(of["USLE_C"], 1))), 0),
        years_to_mature=of["MAT_YRS"],
        greatest_tree_biomass=1000 * of["BMX_TREES"],
        harvest_index=of["HVSTI"],
        least_harvest_index=of["WSYF"],
        nitrogen_in_yield=of["CNYLD"],
        phosphorus_in_yield=of["CPYLD"],
        nitrogen_in_harvest=of["CNYLD"] * of["BIO_E"],
        leaf_fall=of["BIO_LEAF"],
        die_off=positive(of["BM_DIEOFF"], 1),
    )
    return table
