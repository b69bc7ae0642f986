"""Ponds, wetlands, reaches and reservoirs."""

import numpy as np
import pandas as pd

from suite.hydro.equations.curves import response
from suite.hydro.equations.routing import area_exponent
from suite.hydro.lanes import Lanes
from suite.hydro.lanes.structs import addresses, allocate, point
from suite.hydro.swat2012.engine.model import Reach, Reservoir, ReservoirMonth
from suite.hydro.swat2012.engine.processes.impoundments import PRINCIPAL_TARGET
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, positive
from suite.hydro.swat2012.engine.state import Subbasin
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.network import Code, subbasins_before
from suite.hydro.swat2012.weather.climate import swat_months

_UNIT_M3 = 1e4
_STEEPEST_AREA_CURVE = 0.9


def two_levels(normal_m3: Array, full_m3: Array, normal_ha: Array, full_ha: Array) -> tuple[Array, Array, Array, Array]:
    """Fill in whichever of the two volumes and areas are missing."""
    normal_m3, full_m3 = positive(normal_m3, 0.9 * full_m3), positive(full_m3, 1.11 * normal_m3)
    normal_ha = positive(normal_ha, 0.08 * normal_m3 / _UNIT_M3)
    return normal_m3, full_m3, normal_ha, positive(full_ha, 1.5 * normal_ha)


def outside_flood_season(first_month: Array, last_month: Array) -> Array:
    """Say for each month whether it lies strictly between two, which may straddle the new year."""
    after, before = np.arange(1, 13) > first_month[:, None], np.arange(1, 13) < last_month[:, None]
    return np.where((last_month > first_month)[:, None], after & before, after | before)


def set_up_impoundments(values: Values, hrus: Array, share: Array) -> None:
    """Give each HRU its share of its subbasin's ponds and wetlands."""
    subbasin, steps = values.project.hru_subbasin, values.project.steps_a_day
    for name, x, normal, full in (("pond", "PND", "P", "E"), ("wetland", "WET", "N", "MX")):
        if not (values["pnd", f"{x}_FR"] > 0).any():
            continue
        given = [_UNIT_M3 * values["pnd", f"{x}_{level}VOL"] for level in (normal, full)]
        levels = two_levels(given[0], given[1], values["pnd", f"{x}_{normal}SA"], values["pnd", f"{x}_{full}SA"])
        normal_m3, full_m3, normal_ha, full_ha = levels
        exponent, volume = area_exponent(*levels), _UNIT_M3 * values["pnd", f"{x}_VOL"]
        if name == "pond":
            volume = np.minimum(np.minimum(volume, given[0]), normal_m3 + 0.1 * (full_m3 - normal_m3))
            from_full, days = exponent <= _STEEPEST_AREA_CURVE, values.positive("pnd", "NDTARG", 15)
        else:
            volume = np.minimum(positive(np.where(volume > given[0], 0.95 * given[0], volume), normal_m3), full_m3)
            from_full, days = ~np.isnan(exponent), np.full_like(volume, 10)
        exponent = np.fmin(exponent, _STEEPEST_AREA_CURVE)
        # Unlike a reservoir's, the whole ratio is raised to the power.
        coefficient = np.where(from_full, full_ha / full_m3, normal_ha / normal_m3) ** exponent
        by_steps = name == "pond" and steps > 0
        ignores_small = by_steps or (name == "pond" and values.project.behaviours.small_ponds_are_ignored)
        least_share = 0.01 if ignores_small else 1e-6
        exists = (values["pnd", f"{x}_FR"] > least_share) & (given[0] + given[1] > 0)
        shared = {"volume": volume, "normal_volume": normal_m3, "full_volume": full_m3}
        fill(hrus[name], **{field: np.where(exists, value, 0)[subbasin] * share for field, value in shared.items()})
        fill(
            hrus[name],
            drained_share=np.where(exists, np.minimum(values["pnd", f"{x}_FR"], 1), 0)[subbasin],
            area_coefficient=np.where(exists, coefficient, 0)[subbasin],
            area_exponent=exponent[subbasin],
            evaporation_share=0.6 if by_steps else values.positive("pnd", f"{x}EVCOEFF", 0.6)[subbasin],
            seepage=24 / (steps if by_steps else 1) * values["pnd", f"{x}_K"][subbasin],
            release_days=days[subbasin],
        )


def set_up_reaches(values: Values, subbasins: Array) -> Array:
    """Return the reaches. `shape_reach` derives the rest of them."""
    project, rte = values.project, values.project.inputs["rte"]
    own = pd.Index(project.numbers(Code.SUBBASIN)).get_indexer(project.numbers(Code.ROUTE))
    depth, side = values["rte", "CH_D"], values.positive("rte", "CH_SIDE", 2)
    length, slope = values.positive("rte", "CH_L2", 0.001), values.positive("rte", "CH_S2", 1e-4)
    hru_counts = project.inputs["sub"]["HRUTOT"]
    last_hru, first_hru = np.cumsum(hru_counts)[own] - 1, (np.cumsum(hru_counts) - hru_counts)[own]
    # SWAT takes a reach for a headwater if its inflow's hydrograph has its number, and routes no sediment there.
    headwater = np.array([each.number == each.inflow for each in project.commands if each.code == Code.ROUTE])
    cover = np.where(rte["CH_EQN"] > 0, np.minimum(positive(rte["CH_COV1"], 1), 25), np.clip(rte["CH_COV1"], 0, 1))
    reaches = allocate(Reach, len(own))
    fill(
        reaches,
        depth_steps=1,
        side_slope=side,
        bankfull_width=values["rte", "CH_W2"],
        bankfull_depth=depth,
        bank_length=2 * np.hypot(1, side),
        roughness=np.clip(values["rte", "CH_N2"], 0.01, 0.7),
        floodplain_roughness=np.clip(values["sub", "CH_N1"], 0.005, 0.7)[own],
        slope=slope,
        length=length,
        conductivity=values["rte", "CH_K2"],
        bank_revap=values["gw", "GW_REVAP"][last_hru] * length,
        bank_response=response(values.positive("rte", "ALPHA_BNK", values["gw", "ALPHA_BF"][first_hru])),
        steps_a_day=1,
        degrades=(project.inputs["bsn"]["IDEG"] == 1) & (~headwater | (project.inputs["cio"]["I_SUBW"] != 0)),
        greatest_depth=depth + 1000 * length * slope,
        erodibility=cover,
        width_to_depth=positive(rte["CH_WDR"], 3.5),
        is_canal=rte["ICANAL"] == 1,
        subbasin=addresses(subbasins, own),
    )
    fill(reaches["wave"], idle_days=np.inf)
    return reaches


def set_up_reservoirs(values: Values, subbasins: Array) -> tuple[Array, Array]:
    """Return the reservoirs and their months."""
    project, res = values.project, values.project.inputs["res"]
    reservoirs, months = allocate(Reservoir, len(res)), allocate(ReservoirMonth, 12 * len(res))
    if not len(res):
        return reservoirs, months
    principal, emergency = _UNIT_M3 * values["res", "RES_PVOL"], _UNIT_M3 * values["res", "RES_EVOL"]
    principal = np.where((principal + emergency <= 0) & (principal <= 0), 60000 * _UNIT_M3, principal)
    levels = two_levels(principal, emergency, values["res", "RES_PSA"], values["res", "RES_ESA"])
    principal, emergency, principal_ha, emergency_ha = levels
    from_full, exponent = (
        area_exponent(*levels) <= _STEEPEST_AREA_CURVE,
        np.fmin(area_exponent(*levels), _STEEPEST_AREA_CURVE),
    )
    own = pd.Index(project.numbers(Code.SUBBASIN)).get_indexer(np.maximum(res["RES_SUB"], 1))
    volume, old = _UNIT_M3 * np.maximum(values["res", "RES_VOL"], 0), project.behaviours
    days = values.positive("res", "NDTARGR", 15)
    by_principal = (res["IRESCO"] == PRINCIPAL_TARGET)[:, None]
    month_of_run = np.asarray(project.days.year) * 12 + swat_months(project.days) + 1
    fill(
        reservoirs,
        volume=np.minimum(volume, principal + 0.1 * (emergency - principal)) if old.reservoir_starts_low else volume,
        normal_volume=principal,
        full_volume=emergency,
        principal_area=principal_ha,
        area_coefficient=np.where(from_full, emergency_ha / emergency**exponent, principal_ha / principal**exponent),
        area_exponent=exponent,
        evaporation_share=0.6 if project.steps_a_day else values.positive("res", "EVRSV", 0.6),
        seepage=24 / (project.steps_a_day or 1) * values["res", "RES_K"],
        spillway_release=86400 * values["res", "RES_RR"],
        least_target_release=np.where(by_principal, values["res", "OFLOWMN_FPS"] * principal, 0),
        release_days=days,
        spill_days=days[project.numbers(Code.ROUTRES).argmax()] if old.spill_takes_last_reservoirs_days else days,
        return_share=values["res", "WURTNF"],
        weir=positive(res["WEIRC"], 1) * positive(res["WEIRK"], 150000) * positive(res["WEIRW"], 2),
        area_slope=positive(res["ACOEF"], 1),
        stage_linear=positive(res["BCOEF"], 1.75),
        stage_quadratic=positive(res["CCOEF"], 1),
        weir_steps=min(
            next((steps for steps in res["NOSTEP"][::-1] if steps > 0), 24), 86400
        ),  # SWAT keeps one for all
        rule=res["IRESCO"],
        first_day=np.searchsorted(month_of_run, res["IYRES"] * 12 + np.minimum(res["MORES"], 13)),
        subbasin=addresses(subbasins, own),
    )
    point(reservoirs["months"], months, np.full(len(res), 12))

    may_fill = outside_flood_season(res["IFLOD1R"], res["IFLOD2R"])[..., None]
    target = positive(_UNIT_M3 * values["res", "STARG"], np.where(may_fill, emergency[:, None], principal[:, None]))
    # Under IRESCO 4 SWAT multiplies by the principal volume twice, so the target is never reached.
    target = np.where(by_principal[:, None], (values.positive("res", "STARG_FPS", 1) * principal**2)[:, None], target)
    fill(
        months.reshape(-1, 12),
        target=target,
        target_follows_soil=(old.reservoir_target_follows_soil or project.steps_a_day > 0)
        & ~may_fill
        & ~by_principal[:, None]
        & (values["res", "STARG"] <= 0),
        least_release=86400 * values["res", "OFLOWMN"],
        greatest_release=86400 * values.positive("res", "OFLOWMX", np.inf),
        withdrawal=_UNIT_M3 * values["res", "WURESN"],
    )
    return reservoirs, months


def hide_later_subbasins(project: Swat2012Data, subbasins: Array, reaches: Array, reservoirs: Array) -> list[Array]:
    """A reach or reservoir that runs before its subbasin finds no PET or rain there. Return what it points to."""
    parts = []
    for code, bodies in ((Code.ROUTE, reaches), (Code.ROUTRES, reservoirs)):
        own = (bodies["subbasin"] - addresses(subbasins)) // subbasins.itemsize
        if len(early := np.flatnonzero(own >= subbasins_before(project.commands, code))):
            copies, zeros = allocate(Subbasin, len(early)), allocate(Lanes, subbasins["pet"]["count"][0])
            copies[:] = subbasins[own[early]]
            for name in ("pet", "rain"):
                point(copies[name], zeros, len(zeros), 0)
            bodies["subbasin"][early] = addresses(copies, np.arange(len(early)))
            parts += [copies, zeros]
    return parts
