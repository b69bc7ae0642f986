"""The limits to which SWAT-CUP's editor clips every value that it writes."""

import re
from collections.abc import Iterable

from suite.hydro.swat2012.parameter_table import OPERATION_VALUES, OTHER_NAMES, PARAMETERS, PRACTICE_VALUES

FILE = "absolute_swat_values.txt"
_ROW = re.compile(r"\s*([A-Za-z][\w()]*)\s+([-+.\deE]+)\s+([-+.\deE]+)(?:\s|$)")


def read_limits(lines: Iterable[str]) -> dict[str, tuple[float, float]]:
    """Read the rows of Absolute_SWAT_Values.txt. A name that stands under several files keeps its first limits.

    >>> read_limits(["// .rte", "CH_K2  -0.01  500  Conductivity", "PLTNFR(1) 0.004 0.07"])
    {'CH_K2': (-0.01, 500.0), 'BN1': (0.004, 0.07)}
    """
    limits: dict[str, tuple[float, float]] = {}
    for row in filter(None, map(_ROW.match, lines)):
        try:
            low, high = sorted((float(row[2]), float(row[3])))
        except ValueError:  # a line of prose
            continue
        limits.setdefault(OTHER_NAMES.get(row[1].upper(), row[1].upper()), (low, high))
    return limits


def usual_lines() -> list[str]:
    """Return such a file with the usual limits, for a project that came without its own."""
    parameters = (*PARAMETERS.values(), *OPERATION_VALUES, *PRACTICE_VALUES)
    return [f"{each.name} {each.low:g} {each.high:g}" for each in parameters]
