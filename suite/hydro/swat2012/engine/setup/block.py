"""Put a block of parameter sets together as one `Model`."""

from dataclasses import dataclass, replace

import numpy as np

from suite.hydro.equations.curves import s_curve_shape
from suite.hydro.lanes import Lanes, lane_count
from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.swat2012.engine import state
from suite.hydro.swat2012.engine.management.irrigation import OUTSIDE, REACH, RESERVOIR
from suite.hydro.swat2012.engine.management.monsoon import WINDOW_DAYS
from suite.hydro.swat2012.engine.management.transfers import ALL_BUT, AMOUNT, SHARE
from suite.hydro.swat2012.engine.model import Balance, Model, Step, WaterTransfer
from suite.hydro.swat2012.engine.setup.changes import Changes, set_up_changes, set_up_practices, set_up_stretches
from suite.hydro.swat2012.engine.setup.crops import Crops, set_up_crops
from suite.hydro.swat2012.engine.setup.hrus import set_up_hrus
from suite.hydro.swat2012.engine.setup.layering import MOST_LAYERS
from suite.hydro.swat2012.engine.setup.sub_daily import set_up_steps_of_day
from suite.hydro.swat2012.engine.setup.subbasins import PreparedWeather, follow_a_reach, set_up_subbasins
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, positive
from suite.hydro.swat2012.engine.setup.water_bodies import hide_later_subbasins, set_up_reaches, set_up_reservoirs
from suite.hydro.swat2012.parameters import OPERATIONS
from suite.hydro.swat2012.project import LAST_CALENDAR_START, Swat2012Data
from suite.hydro.swat2012.txtinout.network import RECORDS, Code

STRETCH_DAYS = 122


@dataclass(frozen=True)
class BasinTables:
    """What depends on neither weather nor parameters.

    Attributes:
        commands: A row for each command that moves water: code, position, number, and its three hydrographs.
            Hydrograph 0 is always dry, and stands for those that a command does not read.
        entering_shares: For each row, the share of its inflow that does not pass it by.
        records: m³ for the rows that have a record: of a release by day, and of an inflow by step of the run.
    """

    crops: Crops
    changes: Changes
    commands: Array
    entering_shares: list[float]
    transfers: Array
    records: dict[int, Array]


def set_up_tables(project: Swat2012Data) -> BasinTables:
    """Renumber the hydrographs densely, and read the recorded flows."""
    rows: list[tuple[int, ...]] = []
    records, seen, shares = {}, dict.fromkeys(Code, 0), []
    hydrographs: dict[int, int] = {}
    for at, command in enumerate(project.commands):
        if command.code in (Code.SAVE, Code.SAVECONC, Code.AUTOCAL):
            continue
        if at in project.records:
            record, steps = project.records[at].read(project.days), project.steps_a_day
            if command.code == Code.RECHOUR and not steps:
                record = record.reshape(len(project.days), -1).sum(axis=1)
            elif command.code in RECORDS and steps:
                record = record.repeat(steps) / steps
            records[len(rows)] = record.astype("f4")
        inflows = [*(hydrographs[number] for number in command.inflows), 0, 0][:2]
        rows.append((command.code, seen[command.code], command.number, *inflows, len(rows) + 1))
        shares.append(1 - command.overland_fraction)
        seen[command.code] += 1
        if command.makes_output:
            hydrographs[command.output] = len(rows)
    crops = set_up_crops(Values(project, {}))
    changes = set_up_changes(Values(project, {}), crops.of_hrus["is_water"])
    return BasinTables(crops, changes, np.array(rows), shares, _set_up_transfers(project), records)


@dataclass(frozen=True)
class Block:
    """A model ready to run. ``flow`` is by reach, day and lane; ``spans`` and ``parts`` are what the model points to.

    ``lost_a_curve`` marks the lanes whose parameters leave a plant without one. SWAT would compute on with NaN.
    With ``has_independent_subbasins``, nothing passes from one subbasin's land to another's, or back from the river.
    """

    model: Array
    flow: Array
    balance: Array
    hrus: Array
    spans: dict[str, Array]
    parts: tuple[object, ...]
    lost_a_curve: Array
    has_independent_subbasins: bool

    def stayed_finite(self) -> Array:
        """Say for each lane whether a finished run's flow and main stores are finite."""
        hrus = self.hrus
        stores = hrus["soil_water"] + hrus["cover"] + hrus["greatest_retention"]
        return np.isfinite(self.flow).all(axis=(0, 1)) & np.isfinite(stores[hrus["is_water"] == 0]).all(axis=0)


@np.errstate(all="ignore")
def set_up_block(
    values: Values, tables: BasinTables, weather: PreparedWeather, reaches: list[int], keep_balance: bool
) -> Block:
    """Return the first state of a block."""
    project, days = values.project, len(values.project.days)
    lost_a_curve = np.zeros(lane_count.get(), bool)
    if tables.changes.plant_updates or any(
        key[0] in ("plant", OPERATIONS) or key[1] == "RSDCO" for key in values.changed
    ):
        had_curves, tables = tables.crops.curves_exist(project), replace(tables, crops=set_up_crops(values))
        lost_a_curve |= (had_curves & ~tables.crops.curves_exist(project)).any(axis=0)
    if any(kind == "ops" for kind, _ in values.changed):
        tables = replace(tables, changes=set_up_changes(values, tables.crops.of_hrus["is_water"]))
    # Where water returns to the land from other HRUs or from the network, all must advance a day at a time.
    coupled = bool(
        any(source != OUTSIDE for source, _ in tables.crops.irrigators)
        or (values["res", "RES_K"] > 0).any()
        or len(tables.transfers)
        or tables.crops.awaits_monsoon.any()
        or (tables.crops.irrigators and follow_a_reach(project).any())
    )
    stretch_days = 1 if coupled or project.steps_a_day else STRETCH_DAYS
    hrus, soils = set_up_hrus(values, tables.crops, weather.climate)
    subbasins, *subbasin_parts = set_up_subbasins(values, weather, hrus, tables.crops.is_land, stretch_days)
    if project.steps_a_day:
        subbasin_parts += set_up_steps_of_day(values, weather, subbasins)
    reservoirs, months = set_up_reservoirs(values, subbasins)
    channels = set_up_reaches(values, subbasins)
    subbasin_parts += (hidden := hide_later_subbasins(project, subbasins, channels, reservoirs))
    flow = allocate(Lanes, len(reaches) * days)
    steps, *step_parts = _set_up_steps(tables, hrus, project.steps_a_day or stretch_days, flow, reaches)

    no_subbasin, numbers = allocate(state.Subbasin, 1), project.numbers(Code.SUBBASIN)
    by_number = np.full(numbers.max() + 1, addresses(no_subbasin))
    by_number[numbers] = addresses(subbasins, np.arange(len(numbers)))
    spans = {
        "dates": weather.dates,
        "stretches": set_up_stretches(project, tables.changes, weather.dates, stretch_days),
        "steps": steps,
        "subbasins": subbasins,
        "subbasin_by_number": by_number,
        "hrus": hrus,
        "reaches": channels,
        "reservoirs": reservoirs,
        "transfers": tables.transfers,
        "transferred": allocate(Lanes, tables.transfers["destination"].max(initial=-1) + 1),
        "plants": tables.crops.plants,
        "step_evaporation": allocate(Lanes, project.steps_a_day),
        "step_release": allocate(Lanes, project.steps_a_day),
        "step_water": allocate(Lanes, project.steps_a_day),
        "balance": allocate(Balance, days if keep_balance else 0),
    }
    model = _set_up_basin(values, tables)
    for name, items in spans.items():
        point(model[name], items)
    workspace = set_up_workspace(model, subbasins)
    parts = (*subbasin_parts, *step_parts, *workspace, *soils, months, no_subbasin, tables, weather)
    parts += (tables.crops.fertilisers, tables.crops.operations, set_up_practices(values, tables.changes, hrus))
    parts += (_set_up_monsoon(project, hrus, tables.crops.awaits_monsoon),)
    # At a year's end, every HRU takes the CNOP and the roughness of the basin's last operation.
    shares_values = tables.crops.operations["curve_number"].any() or model["storage_from_roughness"].any()
    sums_or_changes_basin = keep_balance or tables.changes.land_use or tables.changes.plant_updates
    independent = stretch_days > 1 and not (shares_values or sums_or_changes_basin or hidden)
    by_reach = flow.reshape(len(reaches), days, -1)
    return Block(model, by_reach, spans["balance"], hrus, spans, parts, lost_a_curve, independent)


def set_up_workspace(models: Array, subbasins: Array) -> tuple[Array, ...]:
    """Give each model the memory that all its HRUs use in turn, and return that."""
    count, length, most_bands = len(models), subbasins["pet"]["count"][0], subbasins["bands"]["count"].max()
    today, bands = allocate(state.Day, count * length), allocate(state.BandDay, count * length * most_bands)
    spare_hrus, spare_soil = allocate(state.Hru, count), allocate(state.Layer, count * MOST_LAYERS)
    point(today["bands"], bands, np.full(len(today), most_bands))
    point(models["days"], today, np.full(count, length))
    point(models["spare_soil"], spare_soil, np.full(count, MOST_LAYERS))
    models["spare_hru"] = addresses(spare_hrus, np.arange(count))
    return today, bands, spare_hrus, spare_soil


def _set_up_basin(values: Values, tables: BasinTables) -> Array:
    model, bsn, old = allocate(Model, 1), values.project.inputs["bsn"], values.project.behaviours
    fill(model["revision"], **vars(old))
    shape_1, shape_2 = s_curve_shape(values.positive("bsn", "SNO50COV", 0.5), 0.5, 0.95, 0.95)
    full, low = values["bsn", "MSK_CO1"], values["bsn", "MSK_CO2"]
    # In a sub-daily run SWAT does not scale the two weights to a sum of 1.
    unset, total = (full <= 0) & (low <= 0), 1 if values.project.steps_a_day else full + low
    fill(
        model,
        full_snow_cover=values.positive("bsn", "SNOCOVMX", 1),
        snow_cover_shape_1=shape_1,
        snow_cover_shape_2=shape_2,
        frozen_retention=values.positive("bsn", "CN_FROZ", 0.000862),
        retention_cap=values.positive("bsn", "SMXCO", 1),
        tile_capacity=values.positive("bsn", "DRAIN_CO_BSN", 10),
        nitrogen_distribution=values.positive("bsn", "N_UPDIS", 20),
        phosphorus_distribution=values.positive("bsn", "P_UPDIS", 20),
        reach_evaporation=values.positive("bsn", "EVRCH", 0.6),
        deep_seepage_share=values["bsn", "TRNSRCH"],
        bankfull_time_weight=np.where(unset, 0.75, full / total),
        low_flow_time_weight=np.where(unset, 0.25, low / total),
        muskingum_x=values.positive("bsn", "MSK_X", 0.2),
        paved_room=values["bsn", "IABSTR"],
        greatest_paved_room=values["bsn", "IABSTR"],
        last_roughness_day=-1,
        shading_leaf_area=values.positive("bsn", "EVLAI", 3),
        co2_rise=0 if old.has_no_co2_trend else bsn["CO2_X"],
        co2_acceleration=0 if old.has_no_co2_trend else bsn["CO2_X2"],
        steps_a_day=values.project.steps_a_day,
        slow_flow_following_rain=values["bsn", "BFLO_DIST"],
        has_cracks=bsn["ICRK"] == 1,
        tracks_water_table=bsn["IWTDN"] != 0,
        drains_by_spacing=bsn["ITDRN"] == 1,
        storage_from_roughness=bsn["ISMAX"] == 1,
        fixation_weight=positive(bsn["FIXCO"], 0.5),
        greatest_fixation=positive(bsn["NFIXMX"], 20),
        least_residue_decay=positive(bsn["DECR_MIN"], 0.01),
        residue_cover_coefficient=positive(bsn["RSD_COVCO"], 0.3),
        pet_method=bsn["IPET"],
        retention_method=bsn["ICN"],
        muskingum=bsn["IRTE"] == 1,
        random_storms=bsn["ISED_DET"] == 0,
        cover_from_residue=bsn["ICFAC"] > 0,
        dynamic_phosphorus=bsn["SOL_P_MODEL"] == 0,
        calendar_years=values.project.period[0].day_of_year <= LAST_CALENDAR_START,
        is_irrigated=bool(tables.crops.irrigators),
    )
    return model


def _set_up_transfers(project: Swat2012Data) -> Array:
    commands = [(command.number, command.transfer) for command in project.commands if command.transfer]
    transfers = allocate(WaterTransfer, len(commands))
    for row, (source, transfer) in enumerate(commands):
        moves_water = transfer.rule in (SHARE, ALL_BUT, AMOUNT) and not transfer.finds_no_water
        in_m3s = transfer.rule != SHARE and not project.behaviours.transfer_amount_is_daily
        fill(
            transfers[row : row + 1],
            source=project.numbers(Code.ROUTRES if transfer.from_reservoir else Code.ROUTE).tolist().index(source),
            from_reservoir=transfer.from_reservoir,
            destination=transfer.destination,
            rule=transfer.rule if moves_water else SHARE,
            amount=transfer.amount * (86400 if in_m3s else 1) if moves_water else 0,
            first_month=transfer.first_month - 1,
            last_month=transfer.last_month - 1,
        )
    return transfers


def _set_up_monsoon(project: Swat2012Data, hrus: Array, awaits: Array) -> Array:
    """Return the last days' weather of the HRUs that wait for a monsoon. SWAT starts both with December's rain."""
    december = project.inputs["wgn"]["PCPMM"][project.hru_subbasin, 11, None]
    recent = allocate(Lanes, 2 * WINDOW_DAYS * awaits.sum())
    if len(recent):
        recent[:] = np.repeat(december[awaits] / WINDOW_DAYS, 2 * WINDOW_DAYS, axis=0)
        fill(hrus["monsoon"], rain=december, pet=december)
        point(hrus["recent_weather"], recent, 2 * WINDOW_DAYS * awaits)
    return recent


def _set_up_steps(tables: BasinTables, hrus: Array, length: int, flow: Array, reaches: list[int]) -> tuple[Array, ...]:
    """Return the steps, whose hydrographs have this length, followed by all that they point to."""
    code, position, number, *hydrographs = tables.commands.T
    steps, buffers = allocate(Step, len(code)), allocate(Lanes, (len(code) + 1) * length)
    fill(steps, code=code, position=position, number=number, entering_share=tables.entering_shares)
    for name, hydrograph in zip(("inflow", "other_inflow", "outflow"), hydrographs, strict=True):
        point(steps[name], buffers, length, hydrograph * length)
    for row, record in tables.records.items():
        point(steps["record"][row : row + 1], record)

    def step_of(command: Code, wanted: int) -> slice:
        rows = np.flatnonzero((code == command) & (number == wanted))
        return slice(rows[0], rows[0] + 1) if len(rows) else slice(0)

    days = len(flow) // len(reaches)
    for row, reach in enumerate(reaches):
        point(steps["result"][step_of(Code.ROUTE, reach)], flow, days, row * days)
    for row, transfer in zip(np.flatnonzero(code == Code.TRANSFER).tolist(), tables.transfers, strict=True):
        if not transfer["from_reservoir"]:  # it changes the flow that its source reports
            steps["result"][row] = steps["result"][step_of(Code.ROUTE, number[row])][0]
    links = []
    for (source, wanted), irrigated in tables.crops.irrigators.items():
        if source in (REACH, RESERVOIR):
            links.append(addresses(hrus, irrigated))
            point(steps["irrigated"][step_of(Code.ROUTE if source == REACH else Code.ROUTRES, wanted)], links[-1])
    return steps, buffers, *links
