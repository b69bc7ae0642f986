"""HRUs: the land of a subbasin that has one land use, one soil and one class of slope."""

import logging
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.hydro.build.description import MAX_HRUS, Database, Soil
from suite.hydro.build.forms import look_up
from suite.hydro.build.library import Library
from suite.hydro.build.maps.classes import Classes, Legend, read_classes
from suite.hydro.build.maps.settings import ClassMap, Maps, SoilGrids, SoilMap
from suite.hydro.build.maps.soilgrids import read_soilgrids
from suite.hydro.build.maps.thresholds import LEVELS, select_hrus
from suite.hydro.build.maps.usersoil import read_soil_map
from suite.hydro.build.maps.watershed import Watershed
from suite.wording import listed

NOTED_CHANGE_POINTS = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Land:
    """The two maps, the soils by name, and a table of HRUs with `LEVELS`, ``area_ha`` and the mean ``slope``."""

    land_use: Classes
    soil: Classes
    soils: dict[str, Soil]
    hrus: pd.DataFrame


def divide_land(
    land_use: ClassMap, soil: SoilMap | SoilGrids, maps: Maps, database: Database, watershed: Watershed
) -> Land:
    """Overlay the maps, and apply the thresholds. Each subbasin's HRUs fill it."""
    covers = Library(database).covers
    for name in maps.exempt_land_uses:
        look_up("cover", name, covers, "maps.exempt_land_uses")
    legend = Legend(
        "land use",
        ("LANDUSE_ID",),
        ("SWAT_CODE", "landuse", "cover", "code"),
        lambda name: name.upper() if name.upper() in covers else None,
        "Use one of SWAT's plant or urban codes, or define it under 'covers'.",
    )
    uses = read_classes(land_use, legend, watershed)
    kinds, soils = (
        read_soilgrids(soil.soilgrids, watershed) if isinstance(soil, SoilGrids) else read_soil_map(soil, watershed)
    )
    possible = _overlay(watershed, uses, kinds, maps.slope_classes_percent)
    hrus = select_hrus(possible, maps)
    if len(hrus) > MAX_HRUS:
        problem = f"This gives {len(hrus):,} HRUs, more than {MAX_HRUS:,}."
        raise InputError(problem, None, "key 'maps.hru_thresholds_percent'", "Raise them, or use fewer subbasins.")
    possible, hrus = (_filling(table, 100 * watershed.subbasins["area_km2"]) for table in (possible, hrus))
    _note_changes(possible, hrus)
    return Land(uses, kinds, {name: soils[name] for name in sorted(set(hrus["soil"]))}, hrus.reset_index(drop=True))


def _overlay(watershed: Watershed, uses: Classes, soils: Classes, limits: list[float]) -> pd.DataFrame:
    """Return every combination that occurs. A slope that equals a limit joins the upper class."""
    inside, count = watershed.inside, len(watershed.subbasins)
    slopes, areas_ha, numbers = watershed.slopes[inside], watershed.cell_areas_ha, watershed.numbers[inside]
    parts = [uses.positions[inside], soils.positions[inside]]
    known = (parts[0] >= 0) & (parts[1] >= 0)
    if bare := sorted(set(range(1, count + 1)) - set(pd.unique(numbers[known]))):
        log.warning("Subbasins without land use or soil get the basin's commonest: %s.", listed(bare))
        in_bare = np.isin(numbers, bare)
        for part in parts:
            part[in_bare & (part < 0)] = np.bincount(part[part >= 0]).argmax()
        known |= in_bare
    steepness: np.ndarray = np.searchsorted(np.array(limits, "f4") / np.float32(100 + 1e-4), slopes).astype(np.int8)
    shape = count + 1, len(uses.names), len(soils.names), len(limits) + 1
    codes, keys = pd.factorize(
        np.ravel_multi_index([each[known] for each in (numbers, *parts, steepness)], shape), True
    )
    labels = [f"{low:g}-{high:g}" for low, high in pairwise(np.round([0, *limits, 9999], 2))]
    names = (range(count + 1), uses.names, soils.names, labels)
    table = pd.DataFrame(
        {
            level: np.array(name)[at]
            for level, name, at in zip(LEVELS, names, np.unravel_index(keys, shape), strict=True)
        }
    )
    table["area_ha"] = np.bincount(codes, areas_ha[known])
    table["slope"] = np.bincount(codes, (areas_ha * slopes)[known]) / table["area_ha"]
    return table


def _filling(hrus: pd.DataFrame, subbasins_ha: pd.Series) -> pd.DataFrame:
    shares = hrus["area_ha"] / hrus.groupby("subbasin")["area_ha"].transform("sum")
    return hrus.assign(area_ha=shares * hrus["subbasin"].map(subbasins_ha))


def shares_percent(hrus: pd.DataFrame, level: str) -> pd.Series:
    """Return each class's share of the basin, the largest first."""
    return (100 * hrus.groupby(level)["area_ha"].sum() / hrus["area_ha"].sum()).sort_values(ascending=False)


def _note_changes(mapped: pd.DataFrame, kept: pd.DataFrame) -> None:
    before = shares_percent(mapped, "land_use")
    after = shares_percent(kept, "land_use").reindex(before.index, fill_value=0)
    changed = before.index[(after - before).abs() > NOTED_CHANGE_POINTS]
    if changes := [f"{name} from {before[name]:.0f}% to {after[name]:.0f}%" for name in changed]:
        log.warning("Dropping small HRUs changes the land use: %s.", listed(changes))
