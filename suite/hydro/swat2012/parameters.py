"""What SWAT-CUP-style names do to a SWAT2012 project. The engine and the file editor both use these edits."""

import difflib
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError, naming
from suite.hydro.core.project import Source
from suite.hydro.parameters import changed, changes_within, in_list, name_parts
from suite.hydro.swat2012 import operation_values
from suite.hydro.swat2012.parameter_table import OTHER_NAMES, PARAMETERS, PRACTICE_VALUES, RAIN_SCALE, Parameter
from suite.hydro.swat2012.project import HRU_FILES, Swat2012Data
from suite.hydro.swat2012.txtinout.fortran import as_written
from suite.hydro.swat2012.txtinout.layout import LAYOUTS
from suite.hydro.swat2012.txtinout.network import Code
from suite.hydro.swat2012.txtinout.schedule import plants

_QUALIFIERS = ("group", "texture", "land_use", "subbasin", "slope")
_EXAMPLE = "Write it as in SWAT-CUP, such as r__CN2.mgt, v__ALPHA_BF.gw or r__SOL_K(1).sol."
OPERATIONS = "operations"
_PLANT_FILES = ("plant.dat", "crop.dat")
_REMEDIES = {
    "tmp": "To shift the temperature, use a__TMPINC().sub.",
    "ops": f"These values of .ops files can, without braces: {', '.join(operation_values.PRACTICES_BY_NAME)}.",
}


@dataclass(frozen=True)
class Edit:
    """What a name does to one input: replace (v), add (a) or scale (r), at the places where ``selected`` holds.

    Attributes:
        file: The kind of file, or `OPERATIONS`.
        name: The input's. That of an operation or a practice is its column, and that of a `RAIN_SCALE` is `column`.
        shipped: The input as the project has it. For a `RAIN_SCALE` that is 1 for each subbasin.
        days: The first and the last day that a `RAIN_SCALE` acts on, as YYYYDDD.
    """

    column: str
    how: str
    file: str
    name: str
    selected: NDArray[np.bool_]
    parameter: Parameter
    shipped: NDArray[Any]
    days: tuple[int, int] = (0, 0)


NO_THICKNESS = "SOL_Z leaves a soil or a layer without thickness"


def apply_edits(
    project: Swat2012Data, edits: Sequence[Edit], sets: pd.DataFrame, clip: bool = True
) -> dict[tuple[str, str], NDArray[Any]]:
    """Return the inputs that the sets change, by kind of file and name. A last axis runs over the sets.

    A changed value is clipped to the project's `value_limits`, if it has any, and to what is possible.
    """
    values: dict[tuple[str, str], NDArray[Any]] = {}
    amounts = dict(zip(sets.columns.tolist(), sets.to_numpy(float, copy=True).T, strict=True))
    for edit in edits:
        old = values.get((edit.file, edit.name), edit.shipped[..., None])
        new = changed(old, edit.how, amounts[edit.column])
        if clip:
            low, high = edit.parameter.possible
            if edit.parameter is not RAIN_SCALE and edit.parameter.name in project.value_limits:
                new = np.clip(new, *project.value_limits[edit.parameter.name])
            # Some inputs are shipped outside on purpose, as -1 for none, and a change of 0 must leave them so.
            new = np.where(new == old, old, np.clip(new, low, high))
        if edit.file in (OPERATIONS, "ops"):
            new = as_written(new, operation_values.place(edit.file, edit.name)[1])
        elif edit.file == "wgn":
            new = np.where(new == old, old, as_written(new, LAYOUTS["wgn"].fields[edit.name].columns[0][1]))
        new = np.where(edit.selected[..., None], new, old)
        values[edit.file, edit.name] = np.rint(new) if edit.shipped.dtype.kind == "i" else new
    return values


def tell_clipping(project: Swat2012Data, sets: pd.DataFrame) -> None:
    """Give a notice of the columns whose least or greatest change is clipped somewhere."""
    clipped = {}
    for edit in check_parameters(project, sets.columns):
        ends = sets[[edit.column]].agg(["min", "max"])
        asked, given = (apply_edits(project, [edit], ends, clip)[edit.file, edit.name] for clip in (False, True))
        if (differs := asked != given).any():
            clipped[edit.column] = f"{edit.column} ({asked[differs][0]:.4g} becomes {given[differs][0]:.4g})"
    if clipped:
        limits = "SWAT-CUP's limits" if project.value_limits else "what is physically possible"
        logging.getLogger(__name__).warning("Some values are clipped to %s: %s.", limits, ", ".join(clipped.values()))


def tell_band_shares(project: Swat2012Data, sets: pd.DataFrame) -> None:
    """Warn where the shares of the elevation bands no longer add up to 1."""
    if edits := [edit for edit in check_parameters(project, sets.columns) if edit.name == "ELEVB_FR"]:
        totals = apply_edits(project, edits, sets)["sub", "ELEVB_FR"][project.banded].clip(0).sum(axis=1)
        if abs((farthest := totals.flat[np.abs(totals - 1).argmax()]) - 1) > 0.01:
            message = "With %s, a subbasin's bands add up to %.3g. SWAT multiplies its precipitation and °C by that."
            logging.getLogger(__name__).warning(message, edits[0].column, farthest)


def layer_counts(depths: NDArray[Any]) -> NDArray[np.int64]:
    """Count each soil's layers, which run along the second axis and end at the first depth that does not increase."""
    return np.logical_and.accumulate(np.diff(depths, axis=1, prepend=0) > 0, axis=1).sum(axis=1)


def misread_layers(project: Swat2012Data, depths: NDArray[Any]) -> NDArray[Any]:
    """Say for each soil whether SWAT would find no layer in it, or one whose thickness is not positive."""
    counts = layer_counts(depths)
    listed = np.logical_and.accumulate(depths > 0.001, axis=1).sum(axis=1)
    return np.asarray((counts == 0) | (project.behaviours.layers_end_at_zero_depth & (listed > counts)))


def check_parameters(project: Swat2012Data, names: Iterable[Any], source: Source = None) -> list[Edit]:
    """Turn names into edits. A name that is malformed, unknown, repeated or selects nothing is an InputError."""
    edits: list[Edit] = []
    for name in names:
        with naming(source, f"parameter '{name}'"):
            new = list(_edits(project, name))
        for old in edits:
            same = (old.file, old.name) == (new[0].file, new[0].name)
            if same and new[0].how == "v" and not (old.selected & ~new[0].selected).any():
                problem = f"It overwrites all that '{old.column}' changes, which would then have no effect."
                raise InputError(problem, source, f"parameter '{name}'", "Remove one, or put the wider one first.")
        edits += new
    return edits


def check_ranges(project: Swat2012Data, ranges: pd.DataFrame, source: Source = None) -> None:
    """Refuse a range that is nowhere near physical values, as when ``r__`` and ``v__`` are mixed up."""
    for edit in check_parameters(project, ranges.columns, source):
        limits, shipped = edit.parameter, edit.shipped[edit.selected]
        values = apply_edits(project, [edit], ranges, clip=False)[edit.file, edit.name][edit.selected]
        if values.any() and _far_outside(values, limits) and not _far_outside(shipped, limits):
            problem = (
                f"Its range gives {limits.name} from {values.min():.4g} to {values.max():.4g}, "
                f"but physical values are {limits.low:g} to {limits.high:g}."
            )
            remedy = "v__ sets the value, a__ adds to it, and r__ multiplies it by one plus the number."
            raise InputError(problem, source, f"parameter '{edit.column}'", remedy)


def change_limits(project: Swat2012Data, ranges: Mapping[str, tuple[float, float]]) -> dict[str, tuple[float, float]]:
    """Return for each name the least and greatest change that keep every value it selects within physical limits."""
    limits = {}
    for name, ends in ranges.items():
        edit = check_parameters(project, [name])[0]
        parameter, shipped = edit.parameter, edit.shipped[edit.selected]
        limits[name] = changes_within(shipped, edit.how, parameter.low, parameter.high) or ends
    return limits


def _far_outside(values: NDArray[Any], limits: Parameter) -> bool:
    return bool(values.max() < min(limits.low / 2, 3 * limits.low) or values.min() > 3 * limits.high)


def _edits(project: Swat2012Data, column: Any) -> Iterator[Edit]:
    parts = name_parts(column)
    if not parts or not parts["file"]:
        raise InputError("This is not a parameter name.", remedy=_EXAMPLE)
    how, name, braces, chosen = parts["how"], parts["name"].upper(), parts["braces"], parts["positions"].strip()
    file = "plant" if parts["file"] in _PLANT_FILES else parts["file"]
    if f"{name}({chosen})" in OTHER_NAMES:
        name, chosen = f"{name}({chosen})", ""
    name = OTHER_NAMES.get(name, name)
    qualifiers = parts["qualifiers"].split("__")
    if (name, file) == RAIN_SCALE[:2]:
        yield _rain_edit(project, column, how, chosen, braces)
        return
    if file == "mgt" and name in operation_values.BY_NAME and (braces or (name, file) not in PARAMETERS):
        yield from _operation_edits(project, column, how, operation_values.BY_NAME[name], braces, qualifiers)
        return
    if file == "ops" and name in operation_values.PRACTICES_BY_NAME and not braces.strip("{} "):
        yield _practice_edit(project, column, how, operation_values.PRACTICES_BY_NAME[name], qualifiers)
        return
    if (name, file) not in PARAMETERS or (braces and file != "plant"):
        problem = f"{name}{braces}.{parts['file']} is not among the flow parameters that can be changed."
        raise InputError(problem, remedy=_instead(name, file, bool(braces)))

    values, parameter = project.inputs[file][name], PARAMETERS[name, file]
    selected = (
        _plants_selected(project, braces, qualifiers) if file == "plant" else _files_selected(project, file, qualifiers)
    )
    if file in ("sno", "sdr"):  # SWAT runs without these, and then there is nothing to write into
        selected &= np.array(project.inputs[file].files) != ""
    if values.ndim == 2:
        positions = np.arange(1, values.shape[1] + 1)
        selected = selected[:, None] & (in_list(positions, chosen) if chosen else positions > 0)
        if file in ("sol", "chm"):
            selected &= positions <= layer_counts(project.inputs["sol"]["SOL_Z"])[:, None]
        if name in ("ELEVB", "ELEVB_FR"):
            selected &= project.banded[:, None] & (project.inputs["sub"]["ELEVB_FR"] > 0)
    elif chosen not in ("", "1"):
        raise InputError(f"{name} has one value a file, so it takes no layer numbers.", remedy="Remove the brackets.")
    if not selected.any():
        raise InputError("It selects nothing in this project.", remedy="Check its file, layers and qualifiers.")
    yield Edit(column, how, file, name, selected, parameter, values)
    # SWAT ignores these .bsn values wherever the .hru file has its own, so the change goes there too.
    if file == "bsn" and name in project.inputs["hru"].values:
        yield Edit(column, how, "hru", name, project.inputs["hru"][name] > 0, parameter, project.inputs["hru"][name])


def _operation_edits(
    project: Swat2012Data, column: str, how: str, parameter: Parameter, braces: str, qualifiers: list[str]
) -> list[Edit]:
    in_hrus = _files_selected(project, "mgt", qualifiers)[project.operations["hru"].to_numpy(int)]
    edits = [
        Edit(column, how, OPERATIONS, name, chosen & in_hrus, parameter, project.operations[name].to_numpy(float))
        for name, chosen in operation_values.select(project, parameter, braces)
        if (chosen & in_hrus).any()
    ]
    if not edits:
        raise InputError("No schedule has such an operation.", remedy="Check its code, conditions and qualifiers.")
    return edits


def _practice_edit(project: Swat2012Data, column: str, how: str, parameter: Parameter, qualifiers: list[str]) -> Edit:
    ((code, at),), in_hrus = PRACTICE_VALUES[parameter].items(), _files_selected(project, "ops", qualifiers)
    selected = np.array([in_hrus[hru] and each.code == code for hru, each in project.all_practices], bool)
    if not selected.any():
        raise InputError(f"No .ops file has a practice with the code {code}.", remedy="Check its name and qualifiers.")
    shipped = np.array([each.values[at] for _, each in project.all_practices])
    return Edit(column, how, "ops", f"mgt{at}", selected, parameter, shipped)


def _rain_edit(project: Swat2012Data, column: str, how: str, gauges: str, braces: str) -> Edit:
    """A subbasin is selected by the number of its gauge in the project, whatever rain it is then given."""
    days = re.fullmatch(r"(?:\{\s*(?:(\d{7})\s*(?:-\s*(\d{7}))?)?\s*})?", braces)
    if how != "r" or not days:
        remedy = "Write it like r__Precipitation(1,3){1990001-2000365}.pcp. Empty brackets select all gauges or days."
        raise InputError("Rain can only be scaled, over one span of days.", remedy=remedy)
    of_subbasins = project.inputs["sub"]["IRGAGE"]
    selected = in_list(of_subbasins, gauges) if gauges else np.ones(len(of_subbasins), bool)
    if not selected.any():
        raise InputError("No subbasin uses such a gauge.", remedy="Check the numbers against IRGAGE.")
    span = (int(days[1]), int(days[2] or days[1])) if days[1] else (0, 9999366)
    return Edit(column, how, "pcp", column, selected, RAIN_SCALE, np.ones(len(selected)), span)


def _instead(name: str, file: str, braces: bool) -> str:
    """Say what to do about a name that cannot be changed."""
    if file in _REMEDIES:
        return _REMEDIES[file]
    if braces and file == "mgt":
        return f"These values of operations can: {', '.join(operation_values.BY_NAME)}."
    if name in ("GWHT", "GW_SPYLD"):
        return "SWAT2012 reads it, but its flow does not depend on it. Leave it out."
    *known, asked = (f"{each}.{'plant.dat' if kind == 'plant' else kind}" for each, kind in [*PARAMETERS, (name, file)])
    close = [each for each in known if each.startswith(f"{name}.")]
    close = close or difflib.get_close_matches(asked, known, 3, 0.85)
    if close:
        return f"Did you mean {' or '.join(close)}?"
    return "docs/reference/parameters.md lists those that can. Those of sediment and water quality are not among them."


def _plants_selected(project: Swat2012Data, braces: str, qualifiers: list[str]) -> NDArray[np.bool_]:
    """Select among the plants that the project grows, by their numbers in plant.dat. Without braces, all of them."""
    if any(map(str.strip, qualifiers)):
        raise InputError("A plant is the same wherever it grows.", remedy="Select plants by number, as in BLAI{12}.")
    mgt, numbers = project.inputs["mgt"], np.array(list(project.plants), int)
    sown = [each.mgt1 for schedule in set(project.schedules) for each in schedule if plants(each)]
    grown = np.isin(numbers, [*sown, *mgt["PLANT_ID"][mgt["IGRO"] == 1]]) & (project.inputs["plant"]["BIO_E"] > 0)
    selected = grown & in_list(numbers, braces[1:-1]) if braces[1:-1].strip() else grown
    if not selected.any():
        listed = ", ".join(f"{number} ({project.plants[number].name})" for number in numbers[grown][:30])
        raise InputError("No HRU grows such a plant.", remedy=f"The project grows: {listed or 'nothing'}.")
    return selected


def _files_selected(project: Swat2012Data, file: str, qualifiers: list[str]) -> NDArray[np.bool_]:
    if any(qualifiers[len(_QUALIFIERS) :]):
        raise InputError("It has more than five qualifiers.", remedy="Count the underscores: two before each.")
    if file in HRU_FILES:
        table = project.hrus
    elif file == "res":
        table = pd.DataFrame({"subbasin": project.inputs["res"]["RES_SUB"]})
    elif file == "bsn":
        table = pd.DataFrame(index=[0])
    else:
        table = pd.DataFrame({"subbasin": project.numbers(Code.ROUTE if file == "rte" else Code.SUBBASIN)})
    selected = np.ones(len(table), bool)
    for qualifier, text in zip(_QUALIFIERS, qualifiers, strict=False):
        if not text.strip():
            continue
        label = qualifier.replace("_", " ")
        if qualifier not in table:
            remedy = "Count the underscores: 2 lead to the soil group, 4 texture, 6 land use, 8 subbasins and 10 slope."
            raise InputError(f"A .{file} parameter cannot be selected by {label} ('{text}').", remedy=remedy)
        have = table[qualifier].astype(str).str.upper().str.replace(" ", "")
        matches = {
            item: in_list(table[qualifier].to_numpy(), item) if qualifier == "subbasin" else (have == item).to_numpy()
            for item in text.upper().replace(" ", "").split(",")
        }
        if absent := ",".join(item for item, found in matches.items() if not found.any()):
            if qualifier == "subbasin" or not np.any(list(matches.values())):
                remedy = f"The project has: {', '.join(list(dict.fromkeys(have))[:30])}."
                raise InputError(f"No .{file} file has the {label} '{absent}'.", remedy=remedy)
            logging.getLogger(__name__).warning(
                "No .%s file has the %s '%s'. The others in '%s' are changed.", file, label, absent, text
            )
        selected &= np.any(list(matches.values()), axis=0)
    return selected
