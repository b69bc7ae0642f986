"""Put a block together: the `Model`, and all the memory that it points to."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from suite.hydro.equations.random_numbers import table_seed
from suite.hydro.equations.snow import melt_season
from suite.hydro.lanes import Lanes, Mask
from suite.hydro.lanes.structs import addresses, allocate, dtype, point
from suite.hydro.swatplus.engine.model import Balance, Behaviour, Decay, Kind, Model, Routing, Step
from suite.hydro.swatplus.engine.rules import Operation, Use
from suite.hydro.swatplus.engine.setup.graph import OUTLET, Graph, Node
from suite.hydro.swatplus.engine.setup.hrus import set_up_hrus, set_up_periods, set_up_wetlands
from suite.hydro.swatplus.engine.setup.layout import Layout
from suite.hydro.swatplus.engine.setup.management import Management, filled
from suite.hydro.swatplus.engine.setup.parameters import Edits, Parameters
from suite.hydro.swatplus.engine.setup.plants import ENRICHED_PPMV, Stands, co2_ppmv
from suite.hydro.swatplus.engine.setup.soils import set_up_soils
from suite.hydro.swatplus.engine.setup.tables import weir
from suite.hydro.swatplus.engine.setup.water_bodies import set_up_aquifers, set_up_channels, set_up_reservoirs
from suite.hydro.swatplus.engine.state import Date, Outlet, RunOn, Station
from suite.hydro.swatplus.project import AQUIFER, CHANNEL, EXCO, HRU, RECALL, RESERVOIR, UNIT
from suite.hydro.swatplus.txtinout.calibration import Adjustment
from suite.hydro.swatplus.weather import BasinWeather
from suite.hydro.swatplus.weather.air import co2_by_year

STRETCH_DAYS = 61
"""An HRU goes through this many days at once, while it is in the processor's cache."""
_HRUS_IN_THE_CACHE = 100
"""More HRUs than this take four times as long day by day. Among so many it matters little whose decay one repeats."""
_KINDS = {HRU: Kind.HRU, AQUIFER: Kind.AQUIFER, CHANNEL: Kind.CHANNEL, RESERVOIR: Kind.RESERVOIR}
_KINDS |= {RECALL: Kind.RECORD, EXCO: Kind.RECORD, OUTLET: Kind.JUNCTION}


class Plan:
    """What all blocks of a project share, whatever their weather and parameters."""

    def __init__(self, layout: Layout, records: dict[tuple[str, int], NDArray[np.float64]], lags_snow: bool) -> None:
        """``records`` has the daily inflow [m³] of point sources, by .con file and id.

        ``lags_snow`` says whether some set may give an HRU a lag of snow temperature other than 1.
        """
        graph = Graph(layout)
        self.layout, self.graph = layout, graph
        self.management = Management(layout, {}, layout.inputs.adjustments)
        self.records = {(kind, number - 1): flow.astype(np.float32) for (kind, number), flow in records.items()}
        coupled = self.management.coupled | {(AQUIFER, aquifer) for aquifer in graph.fed_channels}
        coupled |= {(CHANNEL, channel) for listed in graph.fed_channels.values() for channel in listed}
        if layout.routing in (Routing.MUSKINGUM, Routing.BY_SPEED):
            coupled |= {node for node in graph.order if node[0] == CHANNEL}
        if (layout.release.shares_pack_temperature and lags_snow) or self._carries_over_between_hrus():
            coupled |= {node for node in graph.order if node[0] == HRU}
        in_turn = graph.downstream_of(coupled)
        working = [node for node in graph.order if self._works(node)]
        self.nodes = sorted(working, key=lambda node: node in in_turn)
        self.ahead_count = sum(node not in in_turn for node in working)
        self.kinds = np.array([_KINDS[kind] for kind, _ in self.nodes])
        self.positions = np.array([position for _, position in self.nodes])
        self.inflow_rows = np.array([graph.inflow_of.get(node, 0) for node in self.nodes])
        outlets = [graph.outlets[node] for node in self.nodes]
        self.outlet_counts = np.array([len(each) for each in outlets])
        self.outlet_rows = np.array([row for each in outlets for row in each], int)
        self.outlet_weights = np.array([weights for each in outlets for weights in each.values()]).reshape(-1, 4)
        self.hru_turns = graph.hru_turns

    def _carries_over_between_hrus(self) -> bool:
        """Say whether some HRU works with the decay, the growth or the evaporation of the one before it."""
        layout = self.layout
        drains_ponds = layout.codes["tiledrain"] == 1 and bool(((layout.wetland >= 0) & (layout.drains >= 0)).any())
        shares_decay = layout.release.repeats_litter_decay and len(layout.hrus) <= _HRUS_IN_THE_CACHE
        return shares_decay or self.management.transplants or drains_ponds

    def _works(self, node: Node) -> bool:
        """SWAT+ passes over a reservoir that nothing drains into."""
        kind, _ = node
        if kind in (RECALL, EXCO):
            return node in self.records
        return kind != UNIT and (kind != RESERVOIR or bool(self.graph.sources[node]))


@dataclass(frozen=True)
class PreparedWeather:
    weather: BasinWeather
    stations: NDArray[Any]


def prepare_weather(weather: BasinWeather) -> PreparedWeather:
    stations = allocate(Station, len(weather.stations))
    names = [each.name for each in fields(weather.stations[0]) if each.name in (dtype(Station).names or ())]
    for position, given in enumerate(weather.stations):
        station, climate = stations[position : position + 1], given.climate
        series = {name: getattr(given, name) for name in names} | dict(
            zip(("clear_sky", "short_day"), climate.sun, strict=True)
        )
        for name, values in series.items():
            point(station[name], values)
        station["wet_ammonium"], station["wet_nitrate"], station["dry_ammonium"], station["dry_nitrate"] = (
            given.deposition
        )
        station["yearly_temperature"] = climate.mean_temperature.mean()
        station["per_yearly_heat"] = 1 / climate.yearly_heat_units if climate.yearly_heat_units > 0.01 else 0
    return PreparedWeather(weather, stations)


@dataclass(frozen=True)
class Block:
    """``flow`` is by reach, day and lane [m³/s]."""

    model: NDArray[Any]
    flow: NDArray[np.float32]
    balance: NDArray[Any]
    hrus: NDArray[Any]
    memory: list[Any]

    def stayed_finite(self) -> NDArray[np.bool_]:
        """Say for each lane whether it ran well. Comparisons can hide a NaN in the soil from the flow."""
        return np.asarray(np.isfinite(self.flow).all(axis=(0, 1)) & np.isfinite(self.hrus["soil_water"]).all(axis=0))


def set_up_block(
    plan: Plan,
    prepared: PreparedWeather,
    edits: Edits,
    adjustments: Sequence[Adjustment],
    reaches: list[int],
    balance: bool,
) -> Block:
    layout, weather, days = plan.layout, prepared.weather, len(plan.layout.project.days)
    stations = [weather.stations[position] for position in weather.station_of[HRU]]
    climates = [station.climate for station in stations]
    with np.errstate(all="ignore"):  # a value that is not finite shows in the flow of its own lane
        values = Parameters(layout, edits)
        stands = Stands(values, climates)
        values.adjust(adjustments)
        changes_tables = any(".dtl" in file for file, _ in edits) or any(
            each.object_type == "rdt" for each in adjustments
        )
        management = Management(layout, edits, adjustments) if changes_tables else plan.management
        hrus = set_up_hrus(values, stations)
        periods, links = set_up_periods(values, hrus)
        memory = [prepared, management, periods, links, set_up_soils(values, climates, hrus), stands.set_up(periods)]
        set_up_wetlands(values, hrus, plan.hru_turns)
        channels, ratings = set_up_channels(values)
        aquifers, fed = set_up_aquifers(values, plan.graph, channels)
        reservoirs = set_up_reservoirs(values, hrus)
        model = _set_up_model(values)
    hrus["station"], periods["schedule"] = addresses(prepared.stations, weather.station_of[HRU]), management.schedule_of
    hrus["wetland"]["pool"]["release"][layout.wetland >= 0] = management.wetland_tables
    reservoirs["pool"]["release"] = management.reservoir_tables
    uses, chosen_days = allocate(Use, management.use_counts.sum()), allocate(int, management.table_counts.sum())
    point(hrus["uses"], uses, management.use_counts)
    point(hrus["chosen_days"], chosen_days, management.table_counts)

    spans = {
        "hrus": hrus,
        "aquifers": aquifers,
        "channels": channels,
        "reservoirs": reservoirs,
        "dates": _dates(values),
        "inflows": allocate(Lanes, plan.graph.inflow_count * STRETCH_DAYS),
        "decays": allocate(Decay, STRETCH_DAYS + 1),
        "holding": allocate(Mask, management.widest),
        "drawn": allocate(float, management.widest),
        "balance": allocate(Balance, days if balance else 0),
    }
    flow = allocate(Lanes, len(reaches) * days)
    steps, *connections = _connect(plan, prepared, hrus, spans["inflows"])
    for position, reach in enumerate(reaches):
        step = plan.nodes.index((CHANNEL, reach - 1))
        point(steps["result"][step : step + 1], flow, days, position * days)
    spans |= {"steps_ahead": steps[: plan.ahead_count], "steps_in_turn": steps[plan.ahead_count :]}
    for name, items in spans.items():
        point(model[name], items)
    memory += [spans, connections, ratings, fed, uses, chosen_days]
    return Block(model, flow.reshape(len(reaches), days, -1), spans["balance"], hrus, memory)


def _set_up_model(values: Parameters) -> NDArray[Any]:
    layout, model = values.layout, allocate(Model, 1)
    given = {"frozen_soil_coefficient": "cn_froz", "phosphorus_distribution": "p_uptake", "least_decay": "rsd_decay"}
    for field, column in (given | {"greatest_fixation": "n_fix_max", "storage_factor": "scoef"}).items():
        model[field] = values.basin(column)
    model["nitrogen_distribution"], model["denitrification_threshold"] = values["n_updis"], values["sdnco"]
    model["peak_factor"], model["litter_cover_coefficient"] = values["prf"] / (6578.6 * 35.3), values["rsd_covco"]
    switches = {"has_cracks": "crack", "uses_half_hour_rain": "sed_det", "uses_hooghoudt": "tiledrain"}
    for field, code in (switches | {"varies_sorption": "soil_p"}).items():
        model[field] = layout.codes[code] == 1
    model["uses_half_hour_rain"] *= not layout.release.older_network  # which overwrites that peak rate
    model["routing"], model["uses_muskingum"] = layout.routing, layout.codes["rte_cha"] == 1
    model["mineralises"] = layout.codes["carbon"] == 0
    # Without its first nutrients a soil has no mass either, and the second model of phosphorus then stands still.
    model["sorbs"] = layout.codes["soil_p"] != 1 or layout.release.starts_with_nutrients
    model["co2_varies"] = co2_ppmv(values) > ENRICHED_PPMV and not co2_by_year(layout.inputs).empty
    model["tracks_water_table"] = layout.codes["wtable"] != 0
    model["pet_method"], model["ignored_stresses"] = layout.codes["pet"], layout.codes["nostress"]
    model["random_state"] = table_seed(int(layout.inputs["parameters.bsn"].at[0, "igen"]))
    model["stretch_days"] = STRETCH_DAYS
    for name in dtype(Behaviour).names or ():
        model["behaviour"][name] = getattr(layout.release, name)
    weirs = layout.inputs["weir.res"]
    model["paddy_weir"] = filled(Operation, [weir(weirs.iloc[0]) if len(weirs) else {}])
    return model


def _dates(values: Parameters) -> NDArray[Any]:
    days = values.layout.project.days
    dates = allocate(Date, len(days))
    dates["day_of_year"], dates["month"], dates["year"] = days.day_of_year, days.month, days.year
    dates["month_and_day"], dates["melt_season"] = 100 * days.month + days.day, melt_season(dates["day_of_year"])
    dates["last_day"] = np.where(days.year == days[-1].year, days[-1].day_of_year, 365 + days.is_leap_year)
    listed = co2_by_year(values.layout.inputs)
    # SWAT+ counts rows from the first year, whatever years the others give.
    dates["co2"] = (
        co2_ppmv(values) if listed.empty else listed.iloc[(dates["year"] - listed.index[0]).clip(0, len(listed) - 1)]
    )
    return dates


def _connect(plan: Plan, prepared: PreparedWeather, hrus: NDArray[Any], inflows: NDArray[Any]) -> list[NDArray[Any]]:
    """Return the steps, and the other memory that joins them."""
    steps, outlets = allocate(Step, len(plan.nodes)), allocate(Outlet, len(plan.outlet_rows))
    steps["kind"], steps["position"] = plan.kinds, plan.positions
    for kind in (AQUIFER, CHANNEL, RESERVOIR):
        of_kind = plan.kinds == _KINDS[kind]
        steps["station"][of_kind] = addresses(
            prepared.stations, prepared.weather.station_of[kind][plan.positions[of_kind]]
        )
    point(steps["inflow"], inflows, STRETCH_DAYS, plan.inflow_rows * STRETCH_DAYS)
    if plan.graph.has_hydrographs:
        point(steps["hydrograph"], inflows, STRETCH_DAYS, (plan.inflow_rows + 1) * STRETCH_DAYS)
    point(steps["outlets"], outlets, plan.outlet_counts)
    point(outlets["target"], inflows, STRETCH_DAYS, plan.outlet_rows * STRETCH_DAYS)
    for part, name in enumerate(("surface", "lateral", "tile", "recharge")):
        outlets[name] = plan.outlet_weights[:, part]
    is_hru = plan.kinds == Kind.HRU
    hrus["outlets"][plan.positions[is_hru]] = steps["outlets"][is_hru]
    for step in np.flatnonzero(plan.kinds == Kind.RECORD):
        point(steps["record"][step : step + 1], plan.records[plan.nodes[step]])

    counts = np.array([len(sources) for sources in plan.graph.run_on.values()])
    rows, shares = np.array([each for sources in plan.graph.run_on.values() for each in sources]).reshape(-1, 2).T
    run_on = allocate(RunOn, len(rows))
    point(hrus["run_on"], run_on, counts)
    run_on["millimetres_a_m3"] = shares / (10 * np.repeat(hrus["hectares"], counts))
    for part, name in enumerate(("surface", "lateral", "tile")):
        point(run_on[name], inflows, STRETCH_DAYS, (rows.astype(int) + part) * STRETCH_DAYS)
    return [steps, outlets, run_on]
