"""pySWATPlus's parameter dictionaries and the rows of a calibration.cal, under our names."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, FiniteFloat, PositiveInt, ValidationError

from suite.errors import InputError
from suite.hydro.parameters import name_parts
from suite.hydro.swatplus.parameters import table
from suite.hydro.swatplus.parameters.selection import OF_HRUS, spans
from suite.hydro.swatplus.txtinout.calibration import Adjustment, known_parameters, limits_of, read_adjustments
from suite.hydro.swatplus.txtinout.text import read_rows

# Our prefix for each type of change, and what its values are divided by.
_TYPES = {"absval": ("v", 1), "abschg": ("a", 1), "pctchg": ("r", 100), "relchg": ("r", 1)}
_LAST_LAYER = 99


class _Dictionary(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)

    name: str
    change_type: Annotated[
        Literal["absval", "abschg", "pctchg", "relchg"], BeforeValidator(lambda word: str(word).strip().lower())
    ]
    value: FiniteFloat | None = None
    lower_bound: FiniteFloat | None = None
    upper_bound: FiniteFloat | None = None
    units: list[PositiveInt] | None = None
    conditions: dict[Literal["hsg", "texture", "plant", "landuse"], list[str]] | None = None


def from_pyswatplus(parameters: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """Return a number for each dictionary with a ``value``, and a range for each with bounds.

    >>> from_pyswatplus([
    ...     {"name": "cn2", "change_type": "pctchg", "value": -10, "units": [1, 2, 3, 7]},
    ...     {"name": "esco", "change_type": "absval", "lower_bound": 0, "upper_bound": 1, "conditions": {"hsg": ["B"]}},
    ... ])
    {'r__cn2{id=1-3,7}': -0.1, 'v__esco{hsg=B}': (0.0, 1.0)}
    """
    found: dict[str, Any] = {}
    for number, given in enumerate(parameters, 1):
        place = f"dictionary {number}"
        try:
            entry = _Dictionary.model_validate(given)
        except ValidationError as error:
            first = error.errors()[0]
            problem = f"{' '.join(map(str, first['loc'][:2])) or 'It is no dictionary'}: {first['msg']}."
            raise InputError(problem, None, place, "Write it as for pySWATPlus.") from None
        how, divisor = _TYPES[entry.change_type]
        selectors = {"id": _id_list(entry.units or ())}
        selectors |= {key: ",".join(values) for key, values in (entry.conditions or {}).items()}
        name = _free_name(f"{how}__{entry.name}{_braces(selectors)}", found)
        match entry.value, entry.lower_bound, entry.upper_bound:
            case float(value), None, None:
                found[name] = value / divisor
            case None, float(low), float(high):
                found[name] = low / divisor, high / divisor
            case _:
                raise InputError("It needs 'value', or else both 'lower_bound' and 'upper_bound'.", None, place)
    return found


def read_calibration_cal(path: Path) -> dict[str, float]:
    """Return the changes that SWAT+ would make from a file."""
    values, skipped = from_adjustments(read_adjustments(read_rows(path), {}))
    if skipped:
        lines = ", ".join(str(each.rows[0].line) for each in skipped[:10])
        logging.getLogger(__name__).warning("%s, line %s: SWAT+ applies such a row nowhere, nor do we.", path, lines)
    if not values:
        raise InputError("The file makes no change.", path, None, "Check the count on its second line.")
    return values


def read_ranges_of_calibration_cal(path: Path) -> dict[str, tuple[float, float]]:
    """Give each change of a file a range, which holds its value. docs/reference/swatplus-parameters.md has the rule."""
    usual = {name.partition(".")[0]: ends for name, ends in table.USUAL_RANGES.items()}
    limits_file = path.with_name("cal_parms.cal")
    known = known_parameters(read_rows(limits_file)) if limits_file.is_file() else {}
    ranges = {}
    for column, value in read_calibration_cal(path).items():
        parts = name_parts(column) or {}
        how, name = parts.get("how"), parts.get("name", "")
        if f"{how}__{name}" in usual:
            low, high = usual[f"{how}__{name}"]
        elif name in table.IGNORED or (name in known and known[name].word(1, "obj_typ") in table.IGNORED_TYPES):
            low = high = value
        elif how != "v":
            low, high = sorted((0.0, max(2 * value, (value - 1) / 2) if how == "r" else 2 * value))
        elif name in known:
            low, high = limits_of(known[name])
            low = table.LEAST_MANNING if name == "chn" else low
        else:
            remedy = "Keep the project's cal_parms.cal beside this file, or write the ranges in the study."
            raise InputError(f"No limits are known for {name}.", path, None, remedy)
        ranges[column] = min(low, value), max(high, value)
    return ranges


def from_adjustments(adjustments: Sequence[Adjustment]) -> tuple[dict[str, float], list[Adjustment]]:
    """Return the rows of a calibration.cal as values, and those that select nothing."""
    values, skipped = dict[str, float](), []
    for each in adjustments:
        if each.change_type not in _TYPES:
            raise each.rows[0].fault(f"'{each.change_type}' is no type of change.", f"Use {', '.join(_TYPES)}.")
        if (selected := _selection_of(each)) is None:
            skipped.append(each)
            continue
        how, divisor = _TYPES[each.change_type]
        values[_free_name(f"{how}__{each.name}{selected}", values)] = float(each.values[0]) / divisor
    return values, skipped


def _selection_of(row: Adjustment) -> str | None:
    """Return the brackets and braces that select what a row does, or None if that is nothing."""
    selectors, brackets = {"id": _id_list(row.ids)}, ""
    if row.name in table.OF_DECISION_TABLES:
        # Its five columns from lyr1 on stand for a table's first five actions.
        if not (actions := [number for number, flag in enumerate(row.selectors[:5], 1) if flag]):
            return None
        brackets = f"({_id_list(actions)})"
    elif row.name in table.OF_SOIL_LAYERS and any(row.selectors[:2]):
        selectors["lyr"] = f"{max(row.selectors[0], 1)}-{row.selectors[1] if row.selectors[1] > 0 else _LAST_LAYER}"
    if row.name in table.OF_PLANTS_IN_HRUS and not row.conditions:
        return None
    for variable, target in row.conditions:
        key = {"res_typ": "table"}.get(variable, variable)
        if variable == "crop":  # Ours, for any of several plants.
            selectors["plant"] = ",".join(filter(None, (selectors.get("plant"), target)))
        elif key not in (*OF_HRUS, "table"):
            raise row.rows[0].fault(f"The condition '{variable}' is not supported.", "Give the objects' ids instead.")
        elif selectors.setdefault(key, target) != target:  # All conditions must hold.
            return None
    return brackets + _braces(selectors)


def _id_list(numbers: Iterable[int]) -> str:
    return ",".join(str(first) if first == last else f"{first}-{last}" for first, last in spans(numbers))


def _braces(selectors: Mapping[str, str]) -> str:
    text = ";".join(f"{key}={listed}" for key, listed in selectors.items() if listed)
    return f"{{{text}}}" if text else ""


def _free_name(name: str, taken: Mapping[str, Any]) -> str:
    """A change may be made twice. SWAT-CUP's numbered form, ``2:r__cn2``, tells the two apart."""
    return f"{len(taken) + 1}:{name}" if name in taken else name
