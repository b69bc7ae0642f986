"""SWAT-CUP-style parameter names, such as ``r__CN2.mgt______FRST``, and tables of parameter sets, for both models."""

import re
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.core.project import Project, Source, check_reaches

COLDEST_MONTH_WITH_SNOW = 2.0
"""Snow is calibrated by default where some month's mean temperature is below this [°C]."""
LEAST_SHARE_OF_BASIN = 0.02
"""Snow, tiles, ponds and wetlands are calibrated by default if they act on this share of the area."""

_NAME = re.compile(
    r"(?:\d+:)?(?P<how>[var])__(?P<name>[a-z0-9]+(?:_[a-z0-9]+)*)(?:\((?P<positions>[^)]*)\))?(?P<braces>\{.*\})?"
    r"(?:\.(?P<file>[a-z_]+?(?:\.dat)?))?(?:__(?P<qualifiers>.*))?",
    re.IGNORECASE,
)
_SUBBASINS = 3
"""Their position among a name's qualifiers."""
_UPSTREAM = re.compile(r"\s*upstream of (?:reach )?(\d{1,9})\s*", re.IGNORECASE)


def name_parts(name: Any) -> dict[str, str] | None:
    """Split a name. A part that is absent is empty, and a text that is no name gives None.

    >>> name_parts("R__SOL_K(1).sol__B")
    {'how': 'r', 'name': 'SOL_K', 'positions': '1', 'braces': '', 'file': 'sol', 'qualifiers': 'B'}
    """
    match = _NAME.fullmatch(str(name).strip())
    return match.groupdict("") | {"how": match["how"].lower(), "file": (match["file"] or "").lower()} if match else None


def replacing(names: Iterable[str], parameters: Iterable[str]) -> list[str]:
    """Return the ``v__`` names of these parameters, which are given in capitals."""
    return [
        name
        for name in names
        if (parts := name_parts(name)) and parts["how"] == "v" and parts["name"].upper() in parameters
    ]


def spelt_out(project: Project, name: str) -> str:
    """Turn ``upstream of 7``, in a name's place for subbasins, into their numbers, as SWAT-CUP lists them."""
    head, qualifiers = _qualified(name)
    if not (upstream := _UPSTREAM.fullmatch(qualifiers[_SUBBASINS])):
        return name
    [reach] = check_reaches(project, [int(upstream[1])])
    qualifiers[_SUBBASINS] = _as_list(project.subbasins_above(reach))
    return "__".join([head, *qualifiers]) if qualifiers[_SUBBASINS] else name


def within_subbasins(name: str, subbasins: Collection[int]) -> str | None:
    """Return a name for only those of some subbasins that it selects, if there are any.

    >>> within_subbasins("r__CN2.mgt__B", [3, 1, 2, 7]), within_subbasins("v__ESCO.hru________2-5", [1, 2])
    ('r__CN2.mgt__B______1-3,7', 'v__ESCO.hru________2')
    """
    head, qualifiers = _qualified(name)
    numbers = np.array(list(subbasins), int)
    if qualifiers[_SUBBASINS].strip():
        numbers = numbers[in_list(numbers, qualifiers[_SUBBASINS])]
    qualifiers[_SUBBASINS] = _as_list(numbers.tolist())
    return "__".join([head, *qualifiers]) if len(numbers) else None


def _qualified(name: str) -> tuple[str, list[str]]:
    """Split a name into what it changes and its qualifiers, which reach at least to the subbasins'."""
    match = _NAME.fullmatch(name := name.strip())
    if not match or match["qualifiers"] is None:
        return name, [""] * (_SUBBASINS + 1)
    qualifiers = match["qualifiers"].split("__")
    return name[: match.start("qualifiers") - 2], qualifiers + [""] * (_SUBBASINS + 1 - len(qualifiers))


def _as_list(numbers: Iterable[int]) -> str:
    ordered = np.unique(list(numbers))
    runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs if len(run))


def changed(value: Any, how: str, amount: Any) -> Any:
    """Apply one change. Nothing is clipped.

    >>> changed(80.0, "r", -0.25), changed(80.0, "a", -5.0), changed(80.0, "v", 70.0)
    (60.0, 75.0, 70.0)
    """
    return amount if how == "v" else value + amount if how == "a" else value * (1 + amount)


def own_values(project: Project, names: Iterable[str]) -> dict[str, float]:
    """Return the values that leave a project most nearly as it is: 0 for ``r__`` and ``a__``, the median for ``v__``.

    Names whose values are not known are left out.
    """
    values = {
        name: 0.0 if (parts := name_parts(name)) and parts["how"] != "v" else project.own_value(name) for name in names
    }
    return {name: value for name, value in values.items() if value is not None}


def in_list(numbers: NDArray[Any], text: str) -> NDArray[np.bool_]:
    """Say which numbers are in a list such as ``1,3,7-9``."""
    selected = np.zeros(len(numbers), bool)
    for item in text.split(","):
        if not (span := re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", item)):
            raise InputError(f"'{text}' is not a list of numbers.", remedy="Write it like 1,3,7-9.")
        selected |= (numbers >= int(span[1])) & (numbers <= int(span[2] or span[1]))
    return selected


def parameter_columns(table: pd.DataFrame) -> list[str]:
    """Return a table's columns, but for those that label a set or a search's run."""
    return [column for column in table.columns if column.casefold() not in ("set", "run", "iteration", "goal")]


def check_sets(sets: pd.DataFrame, source: Source = None) -> None:
    """Refuse sets that are absent, share a name or lack a value."""
    if not len(sets):
        raise InputError("There is no parameter set.", source, None, "Give one row for each set.")
    for labels, what in ((sets.index, "set"), (sets.columns, "parameter")):
        if labels.has_duplicates:
            problem = f"The {what} '{labels[labels.duplicated()][0]}' appears twice."
            raise InputError(problem, source, None, "Remove or rename one.")
    if (empty := ~np.isfinite(sets.to_numpy(float))).any():
        row, column = np.argwhere(empty)[0]
        place = f"set '{sets.index[row]}'"
        raise InputError(f"{sets.columns[column]} has no value.", source, place, "Give every set every parameter.")


def checked_sets(sets: pd.DataFrame | None) -> pd.DataFrame:
    """Return the sets that a simulator runs: by default one, ``base``, that changes nothing."""
    sets = pd.DataFrame(index=["base"]) if sets is None else sets
    check_sets(sets)
    return sets


def changes_within(shipped: NDArray[Any], how: str, low: float, high: float) -> tuple[float, float] | None:
    """Return the least and greatest change that keep all values within limits, if any change moves them and does so.

    >>> changes_within(np.array([50.0, 80.0]), "a", 35, 95), changes_within(np.array([0.0]), "r", 0, 1)
    ((-15.0, 15.0), None)
    """
    at_zero = changed(shipped, how, 0.0) + 0 * shipped
    slope = changed(shipped, how, 1.0) - at_zero
    if not (moving := slope != 0).any():
        return None
    reached = np.sort((np.array([[low], [high]]) - at_zero[moving]) / slope[moving], axis=0)
    least, most = float(reached[0].max()), float(reached[1].min())
    return (least, most) if least <= most else None
