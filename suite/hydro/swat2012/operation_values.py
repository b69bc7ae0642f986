"""The values of scheduled operations as parameters, such as ``r__AUTO_EFF{[],11,AUTO_NSTRS=0.6}.mgt``.

A column, such as ``mgt7``, runs over the operations of all HRUs, one schedule after another. The practices of
.ops files have such columns too.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from suite.errors import InputError
from suite.hydro.parameters import in_list
from suite.hydro.swat2012.parameter_table import OPERATION_VALUES, PRACTICE_VALUES, Parameter
from suite.hydro.swat2012.project import Swat2012Data
from suite.hydro.swat2012.txtinout.dated import PRACTICE_COLUMNS
from suite.hydro.swat2012.txtinout.fortran import fixed
from suite.hydro.swat2012.txtinout.schedule import OPERATION_COLUMNS

BY_NAME = {parameter.name: parameter for parameter in OPERATION_VALUES}
PRACTICES_BY_NAME = {parameter.name: parameter for parameter in PRACTICE_VALUES}
_NUMBERS = ("PLANT_ID", "FERT_ID", "TILL_ID", "AFERT_ID", "WSTRS_ID")
"""What MGT1 holds, by which a condition can also select."""
_SELECTOR = re.compile(r"\{(?:\[([^]]*)]|([^,]*))(?:,(\d+)(?:,(.*))?)?}")
_EXAMPLE = "Give the rotation's years, the operation's code and any conditions, as in CNOP{[],1,PLANT_ID=19}."


def select(project: Swat2012Data, parameter: Parameter, braces: str) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    """Yield each column that holds this value, and the operations in it that the braces select."""
    if not (found := _SELECTOR.fullmatch(braces.replace(" ", "") or "{}")):
        raise InputError(f"'{braces}' selects no operation.", remedy=_EXAMPLE)
    table, columns = project.operations, OPERATION_VALUES[parameter]
    if found[3] and int(found[3]) not in columns:
        codes = " or ".join(map(str, columns))
        raise InputError(f"Operation {found[3]} has no {parameter.name}.", remedy=f"Name operation {codes}.")
    chosen = np.array(table["action"].isin([int(found[3])] if found[3] else columns))
    if years := found[1] or found[2]:
        if ((project.period[0].year - project.inputs["cio"].one("IYR")) % table["years"][chosen]).any():
            problem = "The run starts in another year of the rotation than file.cio does, so its years are ambiguous."
            raise InputError(problem, remedy="Select by a condition, such as PLANT_ID=19, or start as file.cio does.")
        chosen &= in_list(table["year"].to_numpy(), years)
    for condition in filter(None, (found[4] or "").upper().split(",")):
        chosen &= _meets(table, condition)
    for column in sorted(set(columns.values())):
        codes_here = [code for code, number in columns.items() if number == column]
        yield f"mgt{column}", chosen & table["action"].isin(codes_here).to_numpy()


def _meets(table: pd.DataFrame, condition: str) -> NDArray[np.bool_]:
    name, _, text = condition.partition("=")
    if (name not in _NUMBERS and name not in BY_NAME) or not re.fullmatch(r"\d+\.?\d*|\.\d+", text):
        raise InputError(f"'{condition}' is not a condition on an operation's value.", remedy=_EXAMPLE)
    if name in _NUMBERS:
        return np.asarray(table["mgt1"] == float(text))
    columns = OPERATION_VALUES[BY_NAME[name]].items()
    return np.any([(table["action"] == code) & np.isclose(table[f"mgt{at}"], float(text)) for code, at in columns], 0)


def place(kind: str, column: str) -> tuple[int, int]:
    """Return where a column starts in a line of an .ops file, or else of a schedule, and its width."""
    columns = PRACTICE_COLUMNS if kind == "ops" else OPERATION_COLUMNS
    *before, (skip, width, _) = columns[: 4 + int(column.removeprefix("mgt"))]
    return sum(gap + size for gap, size, _ in before) + skip, width


def write_value(line: str, kind: str, column: str, value: float) -> str:
    """Put a value into the line of an operation or a practice."""
    start, width = place(kind, column)
    return line.ljust(start)[:start] + fixed(value, width) + line[start + width :]
