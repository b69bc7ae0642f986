"""Turn a parameter's name into a change, or say why SWAT+ would ignore or misapply it."""

import difflib
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from suite.errors import InputError, naming
from suite.hydro.core.project import Source
from suite.hydro.parameters import name_parts
from suite.hydro.swatplus.parameters import table
from suite.hydro.swatplus.parameters.changes import CHANGE_TYPES, Change, Edit
from suite.hydro.swatplus.parameters.selection import (
    OF_HRUS,
    Selection,
    Selectors,
    items,
    numbered,
    read_selectors,
    require_only,
    spans,
)
from suite.hydro.swatplus.project import AQUIFER, CHANNEL, HRU, RESERVOIR, SwatPlusData
from suite.hydro.swatplus.releases import is_before
from suite.hydro.swatplus.txtinout.calibration import Adjustment, limits_of

_OBJECTS = {"hru": HRU, "sol": HRU, "aqu": AQUIFER, "rte": CHANNEL, "res": RESERVOIR}
_PLANT_ENDINGS = ("", "plt", "plant.dat", "crop.dat")
_MOST_LAYERS = 100
_SEE = "docs/reference/swatplus-parameters.md lists the names that act on flow."


def check_parameters(project: SwatPlusData, names: Iterable[Any], source: Source = None) -> list[Change]:
    """Turn names into changes. A name that SWAT+ would misapply or overwrite, or does not know, is an InputError."""
    changes: list[Change] = []
    reader = Names(project)
    for name in names:
        with naming(source, f"parameter '{name}'"):
            new = reader.change(name)
            for old in changes:
                if old.name == new.name and new.how == "v" and old.places <= new.places:
                    problem = f"It would undo '{old.column}', which changes {old.name} in the same places."
                    raise InputError(problem, remedy="Remove one, or put the wider one first.")
        changes.append(new)
    return changes


class Names:
    """Turns names into changes for one project."""

    def __init__(self, project: SwatPlusData) -> None:
        self.project, self.selection = project, Selection(project)
        self.known = project.inputs.known_parameters

    def change(self, column: Any) -> Change:
        if not (parts := name_parts(column)):
            remedy = "Write it like r__cn2.hru or v__perco, or as in SWAT-CUP, like r__CN2.mgt."
            raise InputError("This is not a parameter name.", remedy=remedy)
        written, file, positions = parts["name"], parts["file"], parts["positions"].strip()
        name = table.FROM_SWAT2012.get(written.upper(), written.lower())
        blank = Change(str(column), parts["how"], name, (-np.inf, np.inf), frozenset())
        if name in table.OF_DECISION_TABLES and file in ("", "dtl", "rdt"):
            change = self._of_tables(blank, read_selectors(parts["braces"], parts["qualifiers"], "table"), positions)
        elif name in table.OF_PLANTS and file in _PLANT_ENDINGS and not positions:
            change = self._of_plants(blank, read_selectors(parts["braces"], parts["qualifiers"], "plant"))
        else:
            name, translated = self._name(written, file)
            selectors = read_selectors(parts["braces"], parts["qualifiers"], "id")
            change = self._of_objects(replace(blank, name=name), selectors, positions, translated)
        if not change.places:
            remedy = "Check its qualifiers. perco and cn3_swf skip tile-drained HRUs, and tile_ names need them."
            raise InputError("It selects nothing in this project.", remedy=remedy)
        return change

    def _name(self, written: str, file: str) -> tuple[str, bool]:
        """Return SWAT+'s name, and whether it was translated. Capitals decide where both programs have the name."""
        self.project.index.require("cal_parms.cal")
        own = {name.lower(): name for name in self.known}.get(written.lower())
        is_own = own is not None and file in ("", self.known[own].word(1, "obj_typ"))
        old = written.upper()
        is_old = old in table.SWAT2012_FILES.get(file, "").split()
        if old in table.NO_COUNTERPART and not (is_own and written == own):
            raise InputError(table.NO_COUNTERPART[old][0], remedy=table.NO_COUNTERPART[old][1])
        if own is not None and is_own:
            return own, False
        if old in table.FROM_SWAT2012 and (not file or is_old):
            own, translated = table.FROM_SWAT2012[old], True
        elif own is not None and not is_old:
            raise InputError(f"'.{file}' is not its type.", remedy=f"Write {own}.{self.known[own].values[1]}.")
        else:
            own, translated = own or written.lower(), False
        if own in self.known:
            return own, translated
        if written == old and file in table.SWAT2012_FILES and not translated:
            raise InputError(f"SWAT+ has no counterpart of {old}.", remedy=_SEE)
        close = difflib.get_close_matches(own, [*self.known, *table.OF_PLANTS, *table.OF_DECISION_TABLES], 3, 0.7)
        remedy = f"Did you mean {' or '.join(dict.fromkeys(close))}?" if close and own not in table.TESTED else _SEE
        raise InputError(f"{own} is not in the project's cal_parms.cal, so SWAT+ would ignore it.", remedy=remedy)

    def _of_objects(self, change: Change, selectors: Selectors, positions: str, translated: bool) -> Change:
        name, kind = change.name, self.known[change.name].word(1, "obj_typ")
        change = replace(change, limits=self._limits(name), idle=self._why_idle(name, kind))
        self._refuse_misapplied(change, kind)
        objects, what = _OBJECTS.get(kind), f"A parameter of the type '{kind}'"
        allowed = [] if objects is None else ["id", "subbasin", *(OF_HRUS if objects == HRU else ())]
        require_only(selectors, [*allowed, "lyr"] if kind == "sol" else allowed, what)
        if positions and (kind != "sol" or "lyr" in selectors):
            raise InputError("Brackets select the layers of a soil parameter.", remedy="Remove them.")
        ids = self.selection.ids(objects, selectors) if objects else {1}
        if translated and kind == "aqu":  # A .gw parameter is one of the shallow aquifer.
            ids &= self.selection.receivers(AQUIFER, self.project.subbasins.index)
        acting = ids
        if name in ("perco", "cn3_swf") or name.startswith("tile_"):
            hrus = self.selection.hrus
            acting = ids & set(hrus.index[hrus["drained"] == name.startswith("tile_")])
        if not acting:
            return change
        if name in table.IN_FILES:
            rows = self.selection.channel_rows(ids) if objects else (0,)
            return replace(change, places=frozenset(ids), edits=(Edit(*table.IN_FILES[name], rows),))
        groups = {(0, 0): ids}
        if positions:
            groups = self.selection.layers(ids, positions, name == "z")
        elif "lyr" in selectors:
            groups = dict.fromkeys(spans(numbered(_MOST_LAYERS, selectors["lyr"], "soil layer")), ids)
        return self._in_calibration_cal(change, kind, groups, len(self.project.objects[objects]) if objects else 1)

    def _in_calibration_cal(
        self, change: Change, kind: str, groups: dict[tuple[int, int], set[int]], count: int
    ) -> Change:
        """Give a change one row for each first and last layer. With `count` ids, a row needs none."""
        row = Adjustment(change.name, kind, CHANGE_TYPES[change.how], np.empty(0), change.limits)
        rows = tuple(
            replace(row, ids=() if len(ids) == count else tuple(sorted(ids)), selectors=(*layers, 0, 0, 0, 0))
            for layers, ids in groups.items()
        )
        deepest = self.selection.hrus["layers"].max() + 1 if kind == "sol" else 1
        places = frozenset(
            (number, layer)
            for (first, last), ids in groups.items()
            for layer in range(first or 1, (last or deepest) + 1)
            for number in ids
        )
        return replace(change, places=places, adjustments=rows)

    def _limits(self, name: str) -> tuple[float, float]:
        low, high = limits_of(self.known[name])
        if name == "chn":
            return table.LEAST_MANNING, high
        if name != "petco" or high >= table.HARGREAVES_BELOW:
            return low, high
        is_adjusted = any(adjustment.name == name for adjustment in self.project.inputs.adjustments)
        if is_adjusted or is_before(self.project.revision, "61"):
            problem = (
                f"Its limits in cal_parms.cal, {low:g} to {high:g}, are those of a Hargreaves coefficient. "
                "Later releases multiply PET by petco, so any change would all but stop evaporation."
            )
            raise InputError(problem, remedy="With release 61 or later, set those limits to 0.7 and 1.3.")
        return table.PET_FACTOR_LIMITS

    def _why_idle(self, name: str, kind: str) -> InputError | None:
        if name in table.IGNORED or kind in table.IGNORED_TYPES:
            return InputError(f"A change of {name} leaves SWAT+'s flow as it is.", remedy=_SEE)
        release, codes = self.project.revision, self.project.inputs["codes.bsn"].iloc[0]
        later = "Remove it, or use release 61.0.2 or later."
        if name in table.IGNORED_BY_RELEASE.get(release, ()):
            return InputError(f"SWAT+ {release} ignores {name}.", remedy=later)
        if release == "61.0.1" and name in table.BYPASSED_IN_61_0_1.get(codes["i_fpwet"], ()):
            problem = f"With i_fpwet {codes['i_fpwet']}, SWAT+ {release} ignores {name} while a channel has inflow."
            return InputError(problem, remedy=later)
        if name in table.SWITCHES and codes[table.SWITCHES[name]] != 1:
            remedy = f"Set {table.SWITCHES[name]} to 1 in codes.bsn."
            return InputError(f"SWAT+ ignores {name} in this project.", remedy=remedy)
        return None

    def _refuse_misapplied(self, change: Change, kind: str) -> None:
        if change.name in table.MISHANDLED:
            raise InputError(
                f"Asked to change {change.name}, SWAT+ {table.MISHANDLED[change.name]}.", remedy="Remove it."
            )
        if kind not in (*_OBJECTS, "bsn", *table.IGNORED_TYPES):
            raise InputError(f"Parameters of the type '{kind}' are not supported.", remedy=_SEE)
        if change.name == "lat_ttime" and change.how != "v":
            problem = "SWAT+ would apply the change to a coefficient derived from lat_ttime, not to the days."
            raise InputError(problem, remedy="Use v__.")

    def _of_plants(self, change: Change, selectors: Selectors) -> Change:
        """Edit plants.plt, for the whole basin. SWAT+ keeps three values for each HRU, and changes those itself."""
        name, inputs = change.name, self.project.inputs
        of_hrus = {key: text for key, text in selectors.items() if key != "plant"}
        allowed = ["id", "subbasin", *OF_HRUS] if name in table.OF_PLANTS_IN_HRUS else ["plant"]
        require_only(selectors, allowed, name)
        ids = self.selection.ids(HRU, of_hrus)
        plants = self.selection.plants(selectors.get("plant"), ids)
        change = replace(change, limits=table.OF_PLANTS[name], idle=self._why_idle(name, "plt"))
        if name == "phu_mat" or of_hrus:
            change = replace(change, limits=limits_of(self.known[self._name(name, "plt")[0]]))
            places = frozenset((number, plant) for number in ids for plant in plants)
            # Without ids, SWAT+ counts plants for HRUs. And its condition 'plant' would look only at an HRU's first.
            [row] = self._in_calibration_cal(change, "plt", {(0, 0): ids}, 0).adjustments
            row = replace(row, conditions=tuple(("crop", plant) for plant in plants))
            return replace(change, places=places, adjustments=(row,))
        rows = tuple(np.flatnonzero(inputs["plants.plt"]["name"].isin(plants)).tolist())
        return replace(change, places=frozenset(rows), edits=(Edit("plants.plt", name, rows),))

    def _of_tables(self, change: Change, selectors: Selectors, positions: str) -> Change:
        column, limits = table.OF_DECISION_TABLES[change.name]
        is_release = column != change.name
        require_only(selectors, ["table", "id"] if is_release else ["table"], change.name)
        if change.name != "drawdown_days" and not (positions and (is_release or selectors)):
            remedy = f"Write it like {change.how}__{change.name}(2){{my_table}}, with the row's number or name."
            raise InputError("It needs a row of a decision table.", remedy=remedy)
        edits = []
        for file, name in self.selection.tables(selectors, is_release):
            tables = self.project.inputs.decision_tables(file)
            found = tables[tables.names.index(name)]
            labels = found.conditions["var"] if column == "lim_const" else found.actions["name"]
            chosen = labels.isin(items(positions)) if positions else found.actions["option"].isin(table.OVER_DAYS)
            if not chosen.any() and positions[:1].isdecimal():
                count = max(len(labels), 5 if is_release else 0)  # calibration.cal names up to five in any table.
                chosen = labels.index.isin(np.array(numbered(count, positions, f"row in {name}:")) - 1)
            edits.append(Edit(f"{file}:{name}", column, tuple(np.flatnonzero(chosen).tolist())))
        places = frozenset((edit.table, row) for edit in edits for row in edit.rows)
        return replace(change, limits=limits, places=places, edits=tuple(edit for edit in edits if edit.rows))
