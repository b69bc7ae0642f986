"""What changes on a given date, and the stretches of days between such changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from suite.hydro.equations.soil_water import equivalent_depth, kirkham_factor, leakage_share
from suite.hydro.lanes.structs import allocate, point
from suite.hydro.swat2012.engine.model import PlantUpdate, Stretch
from suite.hydro.swat2012.engine.setup.crops import alternates_with_water
from suite.hydro.swat2012.engine.setup.hrus import drain_design
from suite.hydro.swat2012.engine.setup.soils import soil_depth
from suite.hydro.swat2012.engine.setup.values import Array, Values, fill, positive
from suite.hydro.swat2012.engine.state import DatedPractice
from suite.hydro.swat2012.project import LAST_CALENDAR_START, Swat2012Data
from suite.hydro.swat2012.txtinout.dated import LAND_USE, DatedChange, Practice, reached, read_shares

_COLUMNS = {
    Practice.TERRACES: {"practice_factor": 4, "curve_number": 5, "value_1": 6},
    Practice.DRAINS: {"value_1": 4, "drain_hours": 5, "lag_hours": 6, "impervious_depth": 7},
    Practice.CONTOURING: {"curve_number": 4, "practice_factor": 5},
    Practice.STRIP_CROPPING: {"value_1": 4, "curve_number": 5, "practice_factor": 7},
    Practice.FIRE: {"curve_number": 4},
}
"""Which of MGT1 to MGT10 gives each field of a `DatedPractice`."""


@dataclass(frozen=True)
class Changes:
    """The changes that a run reaches. Those of the whole basin stand under the day of the run on which they come.

    Attributes:
        practices: In the order of their HRUs, without what depends on the soil.
    """

    practices: Array
    practice_hrus: Array
    land_use: dict[int, Array]
    plant_updates: dict[int, Array]


def fields_of(code: int, numbers: Sequence[Any], changes_flow: bool = True) -> dict[str, Any]:
    """Return what a line of an .ops file puts into a `DatedPractice`. It is empty if the line leaves the HRU alone."""
    if code == Practice.GENERIC and changes_flow:
        # No parameter changes these, so all lanes have the same.
        applies, *removed = (np.ravel(numbers[column])[0] for column in (1, 3, 10))
        kept = [1 - (applies == 1) * percent / 100 for percent in removed]
        return {"runoff_kept": kept[0], "subsurface_flow_kept": kept[1]}
    return {name: numbers[column] for each in _COLUMNS if each == code for name, column in _COLUMNS[each].items()}


def set_up_changes(values: Values, is_water: Array) -> Changes:
    """Read the land-use updates, and sort the practices. SWAT passes over those of open water."""
    project = values.project

    def day_of_run(change: DatedChange) -> int:
        return (pd.Timestamp(change.year, 1, 1) - project.period[0]).days + change.day - 1

    changed = {int(name.removeprefix("mgt")): new for (kind, name), new in values.changed.items() if kind == "ops"}
    made = {
        (hru, practice.line)
        for hru, practice in project.practices
        if not is_water[hru] or alternates_with_water(project, hru)
    }
    rows, hrus = [], []
    updates: dict[int, dict[float, dict[str, Any]]] = defaultdict(dict)
    for row, (hru, practice) in enumerate(project.all_practices):
        if (hru, practice.line) not in made:
            continue
        numbers = [changed[at][row] if at in changed else own for at, own in enumerate(practice.values)]
        if practice.code == Practice.PLANT_UPDATE:
            update = {"number": numbers[1], "harvest_index": numbers[4], "greatest_leaf_area": numbers[5]}
            updates[day_of_run(practice)][numbers[1]] = update
        elif fields := fields_of(practice.code, numbers, not project.behaviours.generic_practice_leaves_flow):
            rows.append(fields | {"day": day_of_run(practice), "code": practice.code})
            hrus.append(hru)
    practices = _as_structs(DatedPractice, rows)
    practices["impervious_depth"] = positive(practices["impervious_depth"], 6000)
    plant_updates = {day: _as_structs(PlantUpdate, list(species.values())) for day, species in updates.items()}
    land_use = {
        day_of_run(update): positive(np.array(read_shares(project.files, update.file, len(is_water)), "f4"), 1e-7)
        for update in reached(project.dated_changes.get(LAND_USE, []), project.period)
    }
    return Changes(practices, np.array(hrus, int), land_use, plant_updates)


def _as_structs(kind: type, rows: list[dict[str, Any]]) -> Array:
    structs = allocate(kind, len(rows))
    for at, fields in enumerate(rows):
        fill(structs[at : at + 1], **fields)
    return structs


def set_up_practices(values: Values, changes: Changes, hrus: Array) -> Array:
    """Give the HRUs their practices, and return those."""
    practices, of_hru = allocate(DatedPractice, len(changes.practices)), changes.practice_hrus
    if len(practices):
        practices[:] = changes.practices
        practices["leak"] = leakage_share((practices["impervious_depth"] - soil_depth(values)[of_hru]) / 1000)
        spacing, radius = (drain_design(values, name)[of_hru] for name in ("SDRAIN", "RE"))
        impervious_depth = practices["impervious_depth"]
        below_drains = impervious_depth - practices["value_1"]
        practices["equivalent_depth"] = equivalent_depth(below_drains, spacing, radius)
        practices["kirkham_factor"] = kirkham_factor(below_drains, impervious_depth, spacing, radius)
        hrus["has_tiles"][of_hru[practices["code"] == Practice.DRAINS]] = True
        point(hrus["practices"], practices, np.bincount(of_hru, minlength=len(hrus)))
    return practices


def set_up_stretches(project: Swat2012Data, changes: Changes, dates: Array, longest: int) -> Array:
    """Cut the run at the end of each management year, and before each change of the whole basin."""
    year, day_of_year = dates["stamp"] // 1000 - project.period[0].year + 1, dates["day_of_year"]
    ends_year = np.append(year[1:] != year[:-1], False)
    ends_southern_year = (day_of_year == LAST_CALENDAR_START) & (day_of_year[0] > LAST_CALENDAR_START)
    before_change = np.isin(np.arange(1, len(year) + 1), [*changes.land_use, *changes.plant_updates])
    is_last = ends_year | ends_southern_year | before_change | (day_of_year % longest == 0)
    last = np.append(np.flatnonzero(is_last[:-1]), len(year) - 1)
    stretches, first = allocate(Stretch, len(last)), np.append(0, last[:-1] + 1)
    fill(stretches, first=first, days=np.diff(last, prepend=-1))
    fill(stretches, ends_year=(year * ends_year)[last], ends_southern_year=ends_southern_year[last])
    for name, by_day in (("land_use", changes.land_use), ("plant_updates", changes.plant_updates)):
        for day, items in by_day.items():
            at = np.searchsorted(first, day)
            point(stretches[name][at : at + 1], items)
    return stretches
