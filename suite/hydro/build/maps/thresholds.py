"""QSWAT's rules for dropping small HRUs. Each takes and returns a table with `LEVELS` and ``area_ha``."""

import logging

import numpy as np
import pandas as pd

from suite.hydro.build.maps.settings import Maps

LEVELS = ["subbasin", "land_use", "soil", "slope_class"]

log = logging.getLogger(__name__)


def select_hrus(hrus: pd.DataFrame, maps: Maps) -> pd.DataFrame:
    """Apply the one rule that the keys name."""
    exempt = maps.exempt_land_uses
    if maps.dominant_hru:
        return hrus.loc[hrus.groupby("subbasin")["area_ha"].idxmax()]
    if maps.dominant_classes:
        return dominant_classes(hrus)
    if maps.target_hrus:
        return reduce_to_count(hrus, maps.target_hrus, exempt)
    if maps.least_hru_ha or maps.least_hru_percent:
        least_ha = maps.least_hru_ha or _of_subbasin(hrus, hrus["area_ha"]) * maps.least_hru_percent / 100
        return drop_smallest(hrus, least_ha, exempt)
    if any(maps.hru_thresholds_ha):
        return apply_area_thresholds(hrus, maps.hru_thresholds_ha, exempt)
    return apply_thresholds(hrus, maps.hru_thresholds_percent, exempt)


def apply_thresholds(
    hrus: pd.DataFrame, thresholds_percent: tuple[float, float, float], exempt: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Drop small classes as QSWAT does: a land use of its subbasin, a soil of its land use, a slope of its soil.

    The largest class always stays, and those that stay share the dropped area. An exempt land use keeps its own.
    """
    for depth, percent in enumerate(thresholds_percent, 1):
        parents = [hrus[level] for level in LEVELS[:depth]]
        own_ha = hrus.groupby(LEVELS[: depth + 1])["area_ha"].transform("sum")
        fixed = hrus["land_use"].isin(exempt if depth == 1 else ())
        least_ha = np.minimum(
            hrus["area_ha"].groupby(parents).transform("sum") * percent / 100,
            own_ha.mask(fixed, 0).groupby(parents).transform("max"),
        )
        kept, free_ha = own_ha >= least_ha * (1 - 1e-9), hrus["area_ha"].mask(fixed, 0)
        growth = free_ha.groupby(parents).transform("sum") / free_ha.where(kept, 0).groupby(parents).transform("sum")
        hrus = hrus.assign(area_ha=hrus["area_ha"] * growth.mask(fixed, 1))[kept | fixed]
    return hrus


def apply_area_thresholds(
    hrus: pd.DataFrame, thresholds_ha: tuple[float, float, float], exempt: tuple[str, ...] = ()
) -> pd.DataFrame:
    """Drop each land use, soil and slope class of which its subbasin has too little. These thresholds do not nest."""
    kept = pd.Series(True, hrus.index)
    for level, least_ha in zip(LEVELS[1:], thresholds_ha, strict=True):
        own_ha = hrus.groupby(["subbasin", level])["area_ha"].transform("sum")
        kept &= own_ha >= _of_subbasin(hrus, own_ha, "max").clip(upper=least_ha * (1 - 1e-9))
    is_emptied = ~_of_subbasin(hrus, kept & ~hrus["land_use"].isin(exempt), "any")
    return _keeping(hrus, kept | (is_emptied & _is_largest(hrus, exempt)), exempt)


def drop_smallest(hrus: pd.DataFrame, least_ha: float | pd.Series, exempt: tuple[str, ...] = ()) -> pd.DataFrame:
    """Drop a subbasin's smallest HRU and share its area, until none is too small. So one can grow past the limit."""
    free_ha = _free_ha(hrus, exempt)
    left_ha = free_ha.sort_values(ascending=False, kind="stable").groupby(hrus["subbasin"]).cumsum()
    at_its_turn_ha = free_ha * _of_subbasin(hrus, free_ha) / left_ha.reindex(hrus.index)
    return _keeping(hrus, (at_its_turn_ha >= least_ha * (1 - 1e-9)) | _is_largest(hrus, exempt), exempt)


def reduce_to_count(hrus: pd.DataFrame, count: int, exempt: tuple[str, ...] = ()) -> pd.DataFrame:
    """Drop the HRUs with the smallest shares of their subbasins, until the basin has so many."""
    needed = _is_largest(hrus, exempt) | hrus["land_use"].isin(exempt)
    if needed.sum() > count:
        log.warning("The subbasins and the exempt land uses need %d HRUs, more than 'target_hrus'.", needed.sum())
    shares = (hrus["area_ha"] / _of_subbasin(hrus, hrus["area_ha"])).mask(needed, np.inf)
    return _keeping(hrus, needed | (shares.rank(method="first", ascending=False) <= count), exempt)


def dominant_classes(hrus: pd.DataFrame) -> pd.DataFrame:
    """Give each subbasin one HRU of its commonest land use, soil and slope class, which need not occur together."""
    table = hrus.groupby("subbasin")[["area_ha"]].sum()
    for level in LEVELS[1:]:
        table[level] = hrus.pivot_table("area_ha", "subbasin", level, "sum").idxmax(axis=1)
    in_class = hrus[hrus["slope_class"] == hrus["subbasin"].map(table["slope_class"])]
    weights = in_class["area_ha"] / _of_subbasin(in_class, in_class["area_ha"])
    table["slope"] = (weights * in_class["slope"]).groupby(in_class["subbasin"]).sum()
    return table.reset_index()[hrus.columns]


def _of_subbasin(hrus: pd.DataFrame, values: pd.Series, statistic: str = "sum") -> pd.Series:
    return values.groupby(hrus["subbasin"]).transform(statistic)


def _free_ha(hrus: pd.DataFrame, exempt: tuple[str, ...]) -> pd.Series:
    return hrus["area_ha"].mask(hrus["land_use"].isin(exempt), 0)


def _is_largest(hrus: pd.DataFrame, exempt: tuple[str, ...]) -> pd.Series:
    return _free_ha(hrus, exempt).groupby(hrus["subbasin"]).rank(method="first", ascending=False) == 1


def _keeping(hrus: pd.DataFrame, kept: pd.Series, exempt: tuple[str, ...]) -> pd.DataFrame:
    """Those that stay share the dropped area. An exempt land use stays, and keeps its own."""
    is_exempt, free_ha = hrus["land_use"].isin(exempt), _free_ha(hrus, exempt)
    growth = _of_subbasin(hrus, free_ha) / _of_subbasin(hrus, free_ha.where(kept, 0))
    return hrus.assign(area_ha=hrus["area_ha"] * growth.mask(is_exempt, 1))[kept | is_exempt]
